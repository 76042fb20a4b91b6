//! The commands that list versions and presets.

use api::{Kinship, Operation, PresetFault, Problem, Session, SessionId};
use engine::Engine;
use serde_json::json;

use crate::output::{Output, date, title};

pub fn versions(engine: &Engine, id: &SessionId) -> Result<Output, Problem> {
    let library = engine.ask(api::ReadLibrary { is_complete: true })?;
    if !library.sessions.iter().any(|it| it.id == *id && it.path.is_some()) {
        return Err(api::Code::NoSuchSession.into());
    }
    let kinship = |session: &Session| session.kinship.clone().unwrap_or_default();
    let family = library.sessions.iter().find(|it| it.id == *id).and_then(|it| Some(&it.kinship.as_ref()?.family));
    let is_member = |it: &&Session| it.id == *id || it.kinship.as_ref().is_some_and(|it| Some(&it.family) == family);
    let mut members: Vec<_> = library.sessions.iter().filter(is_member).map(|it| (it, kinship(it))).collect();
    members.sort_by_key(|(session, _)| std::cmp::Reverse(session.created_at));

    let children = |parent: Option<&SessionId>| -> Vec<_> {
        members.iter().filter(|(_, it)| it.parent.as_ref() == parent).collect()
    };
    let mut rest: Vec<_> = children(None).into_iter().map(|member| (0, member)).collect();
    let (mut rows, mut text) = (Vec::new(), String::new());
    while let Some((depth, (session, kinship))) = rest.pop() {
        rest.extend(children(Some(&session.id)).into_iter().map(|member| (depth + 1, member)));
        let (made, waiting) = (session.created_at.map(date).unwrap_or_default(), session.is_waiting_to_run());
        let (indent, name) = ("  ".repeat(depth), title(session.title.as_deref()));
        let mark = if waiting { "  [waiting to run]" } else { "" };
        text += &format!("{:44}  {made}  {indent}{name}  ({}){mark}\n", session.id, describe(kinship));
        let Kinship { parent, orphan, turn, making, .. } = kinship;
        rows.push(json!({
            "id": session.id, "parent": parent, "operation": making.operation, "title": session.title,
            "createdAt": session.created_at, "turn": (*turn > 0).then_some(turn), "edited": making.edited,
            "byPlugin": making.by_plugin, "orphan": orphan, "waiting": waiting, "preset": session.preset,
        }));
    }
    Ok(Output::new(json!({"versions": rows}), text))
}

fn describe(Kinship { making, turn, .. }: &Kinship) -> String {
    let operation: &str = making.operation.into();
    match making.operation {
        Operation::Original => operation.to_owned(),
        _ => format!("{operation}, differs from turn {turn}"),
    }
}

pub fn presets(engine: &Engine) -> Result<Output, Problem> {
    let (presets, library) = (engine.ask(api::GetPresets {})?, engine.ask(api::ReadLibrary { is_complete: true })?);
    let lines = presets.items.iter().map(|it| {
        let (owner, mark) = (if it.user { "user" } else { "system" }, if it.broken { "  [broken]" } else { "" });
        let name = if it.name == it.id { String::new() } else { title(Some(&it.name)) };
        format!("{:20}  {owner:6}  {name}{mark}", it.id).trim_end().to_owned()
    });
    let unchecked = (!presets.checked).then(|| "Not checked with a running DSH.".to_owned());
    let conversations = library.sessions.iter().filter(|session| !session.subagent);
    let stranded: Vec<_> = conversations.filter_map(|session| Some((session, presets.fault_of(session)?))).collect();
    let complaint = |(session, fault): &(&Session, PresetFault)| {
        let (preset, fault) = (
            session.preset.as_deref().unwrap_or_default(),
            if *fault == PresetFault::Missing { "missing" } else { "broken" },
        );
        format!("{} cannot be resumed: its preset {preset} is {fault}; `continue` gives it another", session.id)
    };
    let row =
        |(session, fault): &(&Session, _)| json!({"sessionId": session.id, "preset": session.preset, "fault": fault});
    let json = json!({"presets": presets.items, "checked": presets.checked, "stranded": stranded.iter().map(row).collect::<Vec<_>>()});
    Ok(Output::new(json, lines.chain(unchecked).collect::<Vec<_>>().join("\n"))
        .complaining(stranded.iter().map(complaint)))
}
