//! Turns that only an older generation has. An older DSH goes on in the log of its own format, and a newer one that
//! has migrated that log never reads it again, not even if its own log is cut short.

use std::time::{Duration, Instant};

use api::{Cure, FindingKind as Kind, Remedy, Severity};
use rayon::prelude::*;

use super::logs::uncache;
use super::records::Sessions;
use super::{Case, Exam};
use crate::catalog::{Cause, Offshoot, Snapshot, Stored};
use crate::change::goal::Want;

/// Returns whether every older generation has been read.
pub fn read_for_a_moment(snapshot: &Snapshot) -> bool {
    let deadline = Instant::now() + Duration::from_millis(300);
    let unread = || snapshot.sessions.values().filter(|stored| !stored.knows_offshoots());
    unread().take_while(|_| Instant::now() < deadline).par_bridge().for_each(|stored| _ = stored.offshoots());
    unread().next().is_none()
}

pub fn examine<'a>(exam: Exam<'a>, sound: &Sessions<'a>) -> Vec<Case<'a>> {
    sound.par_iter().for_each(|(_, stored)| _ = stored.offshoots());
    // The older log stays as it is, so the cure shows in the version that has its last turn.
    let is_shown = |offshoot: &&Offshoot| {
        let mut summaries = exam.snapshot.sessions.values().filter_map(|it| it.latest_summary());
        summaries.any(|summary| summary.lineage.has_turn(offshoot.last_turn))
    };
    let mut cases = Vec::new();
    for &(id, stored) in sound {
        // The latest generation before it is the one that takes over.
        let next = stored.dir.logs.iter().map(|log| log.format).filter(|&it| it < stored.dir.newest().format).max();
        if let Some(offshoot) = stored.offshoots().iter().find(|it| it.cause == Cause::Cut && Some(it.format) == next) {
            cases.push(cut(exam, id, stored, offshoot));
            continue;
        }
        let hidden = stored.offshoots().iter().filter(|it| !is_shown(it));
        cases.extend(hidden.filter_map(|offshoot| case(exam, id, stored, offshoot)));
    }
    cases
}

/// Without the newest log, DSH migrates the older one again.
fn cut<'a>(exam: Exam<'a>, id: &'a str, stored: &'a Stored, offshoot: &Offshoot) -> Case<'a> {
    let (log, Offshoot { format, turns, shared, .. }) = (stored.dir.newest(), offshoot);
    let detail = match shared {
        0 => format!("it has no turn left, and its log of format v{format} has {turns}"),
        _ => format!("it breaks off in or after turn {shared}, and its log of format v{format} has all {turns}"),
    };
    let case = Case::new(Kind::CutGeneration, Severity::CannotOpen, Cure::Consent, &log.path, detail).of(id, stored);
    case.offer(Remedy::SetAside, move || uncache(exam, id, exam.treatment(Some(id)).set_aside(&log.path)?))
}

fn case<'a>(exam: Exam<'a>, id: &'a str, stored: &'a Stored, offshoot: &'a Offshoot) -> Option<Case<'a>> {
    let log = stored.dir.logs.iter().find(|log| log.format == offshoot.format)?;
    if exam.is_fresh(crate::modified_at(&log.path)) {
        return None;
    }
    let turns = match (offshoot.shared + 1, offshoot.turns) {
        (first, last) if first >= last => format!("turn {last}"),
        (first, last) => format!("turns {first} to {last}"),
    };
    let detail = format!("only its log of format v{} has {turns}", log.format);
    let make_version = move || {
        let (session, want, undo) = crate::change::version_of(exam.snapshot, id, log, offshoot)?;
        let mut treatment = exam.treatment(Some(id));
        treatment.others.push(session.id.clone());
        let of_it = |want| Want::For { session: session.clone(), wants: vec![want] };
        Ok(treatment.want(of_it(want), [of_it(undo)]))
    };
    if offshoot.cause != Cause::Continued {
        let case = Case::new(Kind::CutGeneration, Severity::CannotOpen, Cure::Consent, &log.path, detail);
        return Some(case.of(id, stored).offer(Remedy::MakeVersion, make_version));
    }
    // A log that was cut between two turns is just what an earlier upgrade would have written, so this names no cause.
    let case = Case::new(Kind::OlderGeneration, Severity::Untidy, Cure::Consent, &log.path, detail).of(id, stored);
    Some(
        case.offer(Remedy::MakeVersion, make_version)
            .offer(Remedy::SetAside, move || exam.treatment(Some(id)).set_aside(&log.path)),
    )
}
