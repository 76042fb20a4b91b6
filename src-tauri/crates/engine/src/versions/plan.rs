//! Plans that make a new version of a conversation and leave the source as it is.

use api::{
    Action, Activity, BlockRef, Code, Making, Operation, Problem, Revision, Role, SessionId, SessionRef, WorkspaceId,
};
use dsh::branch::{Branch, Cut, Turn, Turns};
use dsh::log::{Log, normalize_title};
use serde_json::Value;

use crate::catalog::{OlderTurns, Snapshot};
use crate::change::{Plan, PlanEntry, Planned};
use crate::goal::{Ancestor, Goal, Link, NewConversation, Prompt, Recipe};
use crate::host::Hosts;
use crate::problem::{Or, Result, require};

/// The blocks of one prompt.
type Content = Vec<Value>;

/// Where a version leaves its source, and what it is sent from there.
struct Departure {
    cut: Cut,
    /// The first turn that differs.
    turn: u32,
    prompts: Vec<Content>,
}

/// What a version is made of.
struct VersionDraft<'a> {
    log: &'a Log,
    turns: Turns,
    departure: Departure,
    making: Making,
    /// If not the source's.
    preset: Option<String>,
}

pub fn version(
    snapshot: &Snapshot,
    source: &SessionRef,
    revision: &Revision,
    identity: Option<&SessionRef>,
    now: i64,
    hosts: &Hosts,
) -> Plan {
    let making = making_of(revision);
    let id = identity.map_or_else(fresh_id, |it| it.id.clone());
    let created_at = identity.and_then(|it| it.created_at).unwrap_or(now);
    let entry = match planned(snapshot, hosts, source, revision, &id, created_at) {
        Ok(planned) => PlanEntry::new(0, SessionRef { id, created_at: Some(created_at) }, None, Ok(planned)),
        Err(problem) => {
            PlanEntry::new(0, source.clone(), snapshot.find(source).ok().and_then(|it| it.title()), Err(problem))
        }
    };
    Plan::new(Action::Version { operation: making.operation }, vec![entry])
}

pub fn add_to_list(snapshot: &Snapshot, sessions: &[SessionRef], workspace: Option<&WorkspaceId>) -> Plan {
    let goal = Goal::AddedToList { workspace: workspace.cloned() };
    Plan::for_each(Action::AddToList, snapshot, sessions, |_| Ok(Planned::new([goal.clone()], [])))
}

fn making_of(revision: &Revision) -> Making {
    match revision {
        Revision::Edit { role, .. } => Making { edited: Some(*role), ..Operation::Edit.into() },
        Revision::Retry { .. } => Operation::Retry.into(),
        Revision::Reroll => Operation::Reroll.into(),
        Revision::Branch { .. } => Operation::Branch.into(),
        Revision::Continue { .. } => Operation::Continue.into(),
    }
}

fn planned(
    snapshot: &Snapshot,
    hosts: &Hosts,
    source: &SessionRef,
    revision: &Revision,
    id: &SessionId,
    created_at: i64,
) -> Result<Planned> {
    let conversation = snapshot.find(source)?;
    snapshot.require_unique(&source.id)?;
    require(!id.as_str().is_empty() && !snapshot.sessions.contains_key(id), Code::IdExists)?;
    require(conversation.sound_header()?.subagent_of().is_none(), Code::SubagentHasNoVersions)?;
    let log = conversation.dir.newest();
    let mut turns = Turns::read(log).or_code(Code::LogDamaged)?;
    let is_open = conversation.summary()?.turn.open_since.is_some();
    if is_open && hosts.look().activity(&source.id, conversation) == Activity::Interrupted {
        turns.take_as_interrupted();
    }
    let preset = if let Revision::Continue { preset } = revision { Some(preset.clone()) } else { None };
    let draft = VersionDraft { log, departure: part(&turns, revision)?, turns, making: making_of(revision), preset };
    new_version(snapshot, source, draft, id, created_at)
}

/// A version that has the finished turns of an older generation: who it is, its goal, and the goal that undoes it.
pub fn version_of(
    snapshot: &Snapshot,
    source: &SessionId,
    log: &Log,
    older_turns: &OlderTurns,
) -> Result<(SessionRef, Goal, Goal)> {
    let turns = Turns::read(log).or_code(Code::LogDamaged)?;
    let departure =
        Departure { turn: older_turns.shared + 1, ..part(&turns, &Revision::Branch { turn: older_turns.turns })? };
    let draft = VersionDraft { log, turns, departure, making: Operation::Recovered.into(), preset: None };
    let (id, now) = (fresh_id(), crate::clock::now());
    let Planned { mut goals, mut undo, .. } = new_version(snapshot, &source.into(), draft, &id, now)?;
    Ok((SessionRef { id, created_at: Some(now) }, goals.remove(0), undo.remove(0)))
}

fn fresh_id() -> SessionId {
    format!("session-{}", uuid::Uuid::new_v4()).into()
}

fn new_version(
    snapshot: &Snapshot,
    source: &SessionRef,
    draft: VersionDraft<'_>,
    id: &SessionId,
    created_at: i64,
) -> Result<Planned> {
    let VersionDraft { log, turns, departure: Departure { cut, turn, prompts }, making, preset } = draft;
    let conversation = snapshot.find(source)?;
    let summary = conversation.summary()?;
    let ancestors = snapshot.ancestors_from(&source.id, turn);
    let number = next_number(snapshot, &source.id, &ancestors)?;
    let first_prompt = || dsh::content::texts(turns.all.first()?.input().first()?).next().map(dsh::json::readable);
    let title = numbered(&summary.title.clone().or_else(first_prompt).unwrap_or_default(), number);
    let preset = preset.or_else(|| summary.preset.clone());
    let directory = summary.working_directory.clone();
    let branch = Branch { id: id.to_string(), created_at, title: title.clone(), preset, directory, cut };
    let recipe = Recipe::Branch { source: conversation.reference(&source.id), format: log.format, branch };
    let link = Link { created_at, making, ancestors, number: Some(number) };
    let to_send = |(nth, content)| Prompt { request_id: dsh::naming::uuid(&format!("{id} {nth}")), content };
    let prompts = prompts.into_iter().enumerate().map(to_send).collect();
    let (goal, undo) =
        NewConversation { prompts, ..NewConversation::beside(snapshot, &source.id, recipe, link)? }.into_goals();
    Ok(Planned { title: Some(title), ..Planned::new([goal], [undo]) })
}

fn part(turns: &Turns, revision: &Revision) -> Result<Departure> {
    let last = u32::try_from(turns.all.len()).unwrap_or(u32::MAX);
    let unfinished = |number: u32| Problem::from(Code::TurnUnfinished).because(format!("turn {number}"));
    let finished = |number: u32| {
        let absent = || Problem::from(Code::NoSuchTurn).because(format!("turn {number} of {last}"));
        let turn = number.checked_sub(1).and_then(|index| turns.all.get(index as usize)).ok_or_else(absent)?;
        if turn.after().is_some() { Ok(turn) } else { Err(unfinished(number)) }
    };
    let after = |number: u32, keep: bool| {
        let later = turns.all.iter().skip(number as usize).take_while(move |_| keep);
        later.flat_map(|turn| &turn.prompts).filter(|prompt| !prompt.is_withdrawn).map(|prompt| prompt.content.clone())
    };
    match *revision {
        Revision::Edit { turn: number, role, ref spot, ref text, keep_later } => {
            require(!text.trim().is_empty(), Code::EmptyEdit)?;
            let turn = finished(number)?;
            let edited = match role {
                Role::User => edit_prompt(turn, spot.as_ref(), text, keep_later),
                _ => edit_reply(turn, role, spot.as_ref(), text).map(|cut| (cut, Vec::new())),
            };
            let (cut, mut prompts) =
                edited.ok_or_else(|| Problem::from(Code::NoSuchText).because(format!("turn {number}")))?;
            prompts.extend(after(number, keep_later));
            Ok(Departure { cut, turn: number, prompts })
        }
        Revision::Retry { turn: number, keep_later } => {
            let turn = finished(number)?;
            let mut prompts = turn.input();
            require(!prompts.is_empty(), Code::NoPromptToRetry)?;
            prompts.extend(after(number, keep_later));
            Ok(Departure { cut: turn.before(), turn: number, prompts })
        }
        Revision::Reroll => {
            let turn = match turns.last_standing() {
                Some(turn) => u32::try_from(turn).unwrap_or(last),
                None if last == 0 => 1,
                None => return Err(Problem::from(Code::NoPromptToRetry).because("every turn is withdrawn")),
            };
            part(turns, &Revision::Retry { turn, keep_later: false })
        }
        Revision::Branch { turn: number } => {
            let turn = finished(number)?;
            let cut = if number == last { turns.whole() } else { turn.after() };
            Ok(Departure { cut: cut.ok_or_else(|| unfinished(number))?, turn: number + 1, prompts: Vec::new() })
        }
        Revision::Continue { .. } => {
            Ok(Departure { cut: turns.whole().ok_or_else(|| unfinished(last))?, turn: last + 1, prompts: Vec::new() })
        }
    }
}

/// Prompts that reached the model together with the edited one, and before it, are sent again too.
fn edit_prompt(turn: &Turn, spot: Option<&BlockRef>, text: &str, keep_later: bool) -> Option<(Cut, Vec<Content>)> {
    let at = turn.prompts.iter().position(|prompt| spot.is_none_or(|spot| spot.message == prompt.id))?;
    let prompt = &turn.prompts[at];
    let content = dsh::content::with_text(&prompt.content, spot.map(|spot| spot.block), text)?;
    let earlier =
        turn.prompts[..at].iter().filter(|it| it.step == prompt.step && !it.is_withdrawn).map(|it| it.content.clone());
    let later = turn.prompts[at + 1..].iter().filter(|it| keep_later && !it.is_withdrawn).map(|it| it.content.clone());
    Some((turn.before_prompt(prompt), earlier.chain([content]).chain(later).collect()))
}

fn edit_reply(turn: &Turn, role: Role, spot: Option<&BlockRef>, text: &str) -> Option<Cut> {
    let kind = if role == Role::Reasoning { "reasoning" } else { "text" };
    let mut blocks = turn.replies.iter().flat_map(|reply| (0..reply.blocks.len()).map(move |block| (reply, block)));
    let (reply, block) = blocks.rfind(|&(reply, block)| {
        reply.blocks[block] == kind && spot.is_none_or(|spot| spot.message == reply.id && spot.block == block)
    })?;
    turn.reworded(reply, block, text)
}

/// Its place in the family, forks included, and above every number given so far, also to what is in the trash.
fn next_number(snapshot: &Snapshot, source: &SessionId, ancestors: &[Ancestor]) -> Result<u32> {
    let founder = |ancestors: &[Ancestor]| ancestors.last().map(|it| it.id_hash.clone());
    let links = snapshot.links.as_ref().map_err(Problem::clone)?.links.values();
    let given = links.filter(|link| founder(&link.ancestors) == founder(ancestors)).filter_map(|link| link.number);
    let kinships = snapshot.kinships();
    let family = kinships.get(source).map(|it| &it.family);
    let members = kinships.iter().filter(|(_, it)| Some(&it.family) == family).map(|(id, _)| &snapshot.sessions[*id]);
    let in_titles = members.clone().filter_map(|member| Some(split_number(&member.title()?)?.1));
    let count = (1..).zip(members).map(|(count, _)| count);
    Ok(given.chain(in_titles).chain(count).max().unwrap_or(1).saturating_add(1))
}

fn split_number(title: &str) -> Option<(&str, u32)> {
    let (base, number) = title.strip_suffix(')')?.rsplit_once("(v")?;
    Some((base, number.parse().ok()?))
}

/// DSH cuts a title to 80 bytes, so the source's title makes room for the number.
fn numbered(title: &str, number: u32) -> String {
    let mut base = normalize_title(split_number(title).map_or(title, |(base, _)| base));
    loop {
        let whole = format!("{base} (v{number})").trim_start().to_owned();
        if normalize_title(&whole) == whole || base.pop().is_none() {
            return whole;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::numbered;

    #[test]
    fn a_title_always_ends_with_its_one_number() {
        assert_eq!(numbered("Fix the login", 2), "Fix the login (v2)");
        assert_eq!(numbered("Fix the login (v2)", 10), "Fix the login (v10)");
        assert_eq!(numbered("Read (very) closely (vaguely)", 2), "Read (very) closely (vaguely) (v2)");
        assert_eq!(numbered("", 3), "(v3)");
        assert_eq!(numbered(&"标".repeat(26), 12), format!("{} (v12)", "标".repeat(24)));
    }
}
