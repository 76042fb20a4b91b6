//! The commands that concern a running DSH: the queue and the companion.

use std::collections::HashSet;

use api::{Code, Outcome, Problem, QueueItem, SessionId, SessionResult, SubjectId};
use engine::{Engine, Run};
use serde_json::json;

use crate::args::Options;
use crate::change::{results_output, with_progress};
use crate::output::{Output, date, describe, explain, title, warn};

pub fn queue(engine: &Engine) -> Result<Output, Problem> {
    let items = engine.ask(api::GetQueue {})?;
    let lines = items.iter().flat_map(|item| {
        let undo = if item.undo { "Undo: " } else { "" };
        let subjects = item.subjects.iter().map(|it| format!("  {}  {}\n", it.session_id, title(it.title.as_deref())));
        [format!("{}  {undo}{} ({})\n", date(item.at), describe(&item.action), explain(&item.reason))]
            .into_iter()
            .chain(subjects)
    });
    let text = if items.is_empty() { "Nothing is waiting".to_owned() } else { lines.collect() };
    // One item for each conversation, since `queue cancel` names conversations.
    let flat = |item: &QueueItem| {
        let row = |it: &api::Subject| json!({"sessionId": it.session_id, "title": it.title, "id": item.id, "at": item.at, "action": item.action, "undo": item.undo, "code": item.reason.code, "reason": explain(&item.reason), "stuck": item.stuck});
        item.subjects.iter().map(row).collect::<Vec<_>>()
    };
    Ok(Output::new(json!({"items": items.iter().flat_map(flat).collect::<Vec<_>>()}), text))
}

pub fn run_queue(engine: &Engine, options: &Options) -> Result<Output, Problem> {
    let reports = with_progress(|run| {
        engine.ask_in(&Run { progress: run.progress, ..options.run() }, api::RunQueue { with_stuck: true })
    })?;
    let mut results: Vec<_> = reports.into_iter().flat_map(|report| report.results).collect();
    for item in
        engine.ask(api::GetQueue {})?.iter().filter(|item| item.id.is_none() && item.reason.code == Code::HalfDone)
    {
        let status = if options.dry_run { Outcome::Planned } else { Outcome::Queued };
        let reported: HashSet<_> = results.iter().map(|result| result.session_id.clone()).collect();
        let others = item.subjects.iter().filter(|it| !reported.contains(&it.session_id));
        results.extend(
            others.map(|it| {
                SessionResult::new(it.session_id.clone(), it.title.clone(), status, Some(item.reason.clone()))
            }),
        );
    }
    Ok(results_output(&results))
}

pub fn send(engine: &Engine, id: &SessionId, options: &Options) -> Result<Output, Problem> {
    if !options.dry_run {
        // If recovery is not possible now, a version that is half made has no prompts yet.
        _ = engine.ask(api::Recover {});
    }
    if engine.ask(api::GetWaitingPrompts { id: id.to_owned() })?.is_empty() {
        return Ok(results_output(&[SessionResult::new(id, None, Outcome::Skipped, Some(Code::NotQueued.into()))]));
    }
    Ok(ask_dsh(&[id.to_owned()], options, |id| engine.ask_in(&options.run(), api::SendPrompts { id })))
}

pub fn cancel(engine: &Engine, ids: &[SessionId], options: &Options) -> Result<Output, Problem> {
    Ok(results_output(
        &engine
            .ask_in(&options.run(), api::CancelQueued { ids: ids.iter().map(SubjectId::from).collect(), item: None })?,
    ))
}

pub fn release(engine: &Engine, ids: &[SessionId], options: &Options) -> Output {
    ask_dsh(ids, options, |id| engine.ask_in(&options.run(), api::Release { id, stop_running: options.stop_running }))
}

pub fn stop(engine: &Engine, ids: &[SessionId], options: &Options) -> Output {
    ask_dsh(ids, options, |id| engine.ask_in(&options.run(), api::StopTurn { id }))
}

/// For `release`, `stop` and `queue send`. In a dry run, `ask` only looks.
fn ask_dsh(ids: &[SessionId], options: &Options, ask: impl Fn(SessionId) -> Result<(), Problem>) -> Output {
    let one = |id: &SessionId| match ask(id.clone()) {
        Ok(()) => SessionResult::new(id, None, options.run().success(), None),
        Err(problem) if problem.code == Code::Unchanged => {
            SessionResult::new(id, None, Outcome::Skipped, Some(problem))
        }
        Err(problem) => SessionResult::new(id, None, Outcome::Refused, Some(problem)),
    };
    results_output(&ids.iter().map(one).collect::<Vec<_>>())
}

/// Comes before each changing command. The command goes ahead if this fails, since an earlier companion is not trusted.
pub fn upgrade_companion(engine: &Engine, options: &Options) {
    if !options.dry_run
        && let Err(problem) = engine.ask(api::UpgradeCompanion {})
    {
        warn(&format!("the companion could not be upgraded: {problem}"));
    }
}

pub fn companion_status(engine: &Engine) -> Result<Output, Problem> {
    let (status, can_upgrade) = (engine.ask(api::GetStatus {})?, engine.ask(api::CanUpgradeCompanion {})?);
    let text = match (status.companion_installed, status.connected, status.dsh_running) {
        _ if can_upgrade => "The companion is out of date; the next change upgrades it, as does `companion install`",
        _ if status.companion_outdated => "DSH still runs an earlier companion; restart DSH if this lasts",
        (_, true, _) => "The companion is connected",
        (true, _, true) => "The companion is installed, and DSH has not loaded it yet",
        (true, _, false) => "The companion is installed, and DSH is not running",
        (false, ..) => "The companion is not installed",
    };
    Ok(Output::new(
        json!({"installed": status.companion_installed, "connected": status.connected, "outdated": can_upgrade || status.companion_outdated, "dshRunning": status.dsh_running}),
        text,
    ))
}

pub fn set_companion(engine: &Engine, install: bool, options: &Options) -> Result<Output, Problem> {
    if !options.dry_run {
        engine.ask(api::SetCompanion { installed: install })?;
    }
    let (status, text) = match (options.dry_run, install) {
        (true, true) => (Outcome::Planned, "Would install the companion"),
        (true, false) => (Outcome::Planned, "Would remove the companion"),
        (false, true) => (Outcome::Done, "Installed the companion; DSH loads it without a restart"),
        (false, false) => (Outcome::Done, "Removed the companion"),
    };
    Ok(Output::new(json!({"status": status, "results": []}), text))
}
