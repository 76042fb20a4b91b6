//! Turns that only an older generation has. An older DSH goes on in the log of its own format, and a newer one that
//! has migrated that log never reads it again, not even if its own log is cut short.

use std::time::{Duration, Instant};

use api::{Cure, FindingKind as Kind, Remedy, SessionId, Severity};
use rayon::prelude::*;

use super::logs::uncache;
use super::records::Sessions;
use super::{Case, Exam};
use crate::catalog::{Conversation, Divergence, OlderTurns, Snapshot};
use crate::goal::Goal;

/// Returns whether every older generation has been read.
pub fn read_for_a_moment(snapshot: &Snapshot) -> bool {
    let deadline = Instant::now() + Duration::from_millis(300);
    let unread = || snapshot.sessions.values().filter(|conversation| !conversation.knows_older_turns());
    unread()
        .take_while(|_| Instant::now() < deadline)
        .par_bridge()
        .for_each(|conversation| _ = conversation.older_turns());
    unread().next().is_none()
}

pub fn examine<'a>(exam: Exam<'a>, sound: &Sessions<'a>) -> Vec<Case<'a>> {
    sound.par_iter().for_each(|(_, conversation)| _ = conversation.older_turns());
    // The older log stays as it is, so the cure shows in the version that has its last turn.
    let is_shown = |older_turns: &&OlderTurns| {
        let mut summaries = exam.snapshot.sessions.values().filter_map(|it| it.latest_summary());
        summaries.any(|summary| summary.lineage.has_turn(older_turns.last_turn))
    };
    let mut cases = Vec::new();
    for &(id, conversation) in sound {
        // The latest generation before it is the one that takes over.
        let next = conversation
            .dir
            .logs
            .iter()
            .map(|log| log.format)
            .filter(|&it| it < conversation.dir.newest().format)
            .max();
        if let Some(older_turns) =
            conversation.older_turns().iter().find(|it| it.cause == Divergence::Cut && Some(it.format) == next)
        {
            cases.push(cut(exam, id, conversation, older_turns));
            continue;
        }
        let hidden = conversation.older_turns().iter().filter(|it| !is_shown(it));
        cases.extend(hidden.filter_map(|older_turns| case(exam, id, conversation, older_turns)));
    }
    cases
}

/// Without the newest log, DSH migrates the older one again.
fn cut<'a>(exam: Exam<'a>, id: &'a SessionId, conversation: &'a Conversation, older_turns: &OlderTurns) -> Case<'a> {
    let (log, OlderTurns { format, turns, shared, .. }) = (conversation.dir.newest(), older_turns);
    let detail = match shared {
        0 => format!("it has no turn left, and its log of format v{format} has {turns}"),
        _ => format!("it breaks off in or after turn {shared}, and its log of format v{format} has all {turns}"),
    };
    let case =
        Case::new(Kind::CutGeneration, Severity::CannotOpen, Cure::Consent, &log.path, detail).of(id, conversation);
    case.offer(Remedy::SetAside, move || uncache(exam, id, exam.treatment(Some(id)).set_aside(&log.path)?))
}

fn case<'a>(
    exam: Exam<'a>,
    id: &'a SessionId,
    conversation: &'a Conversation,
    older_turns: &'a OlderTurns,
) -> Option<Case<'a>> {
    let log = conversation.dir.logs.iter().find(|log| log.format == older_turns.format)?;
    if exam.is_fresh(crate::clock::modified_at(&log.path)) {
        return None;
    }
    let turns = match (older_turns.shared + 1, older_turns.turns) {
        (first, last) if first >= last => format!("turn {last}"),
        (first, last) => format!("turns {first} to {last}"),
    };
    let detail = format!("only its log of format v{} has {turns}", log.format);
    let make_version = move || {
        let (session, goal, undo) = crate::versions::version_of(exam.snapshot, id, log, older_turns)?;
        let mut treatment = exam.treatment(Some(id));
        treatment.others.push(session.id.clone());
        let of_it = |goal| Goal::For { session: session.clone(), goals: vec![goal] };
        Ok(treatment.goal(of_it(goal), [of_it(undo)]))
    };
    if older_turns.cause != Divergence::Continued {
        let case = Case::new(Kind::CutGeneration, Severity::CannotOpen, Cure::Consent, &log.path, detail);
        return Some(case.of(id, conversation).offer(Remedy::MakeVersion, make_version));
    }
    // A log that was cut between two turns is just what an earlier upgrade would have written, so this names no cause.
    let case =
        Case::new(Kind::OlderGeneration, Severity::Untidy, Cure::Consent, &log.path, detail).of(id, conversation);
    Some(
        case.offer(Remedy::MakeVersion, make_version)
            .offer(Remedy::SetAside, move || exam.treatment(Some(id)).set_aside(&log.path)),
    )
}
