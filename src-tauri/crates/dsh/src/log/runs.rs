//! When a conversation ran commands whose whole output its log may not cite.
//!
//! A command that ends by itself has the path in its result. One that is stopped, dies with DSH or becomes a job does not.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use super::{Event, Line, Log, LogPosition, Reader};
use crate::json;
use crate::spill::SPILL;

const SHELLS: [&str; 2] = ["bash", "pwsh"];
/// DSH's words before the id of a job, in a result that starts one and in the notice that it has finished.
const JOB: &str = "background job ";
/// Far above the timeout at which DSH kills a command or makes it a job, and logs that.
const LONGEST_WAIT: i64 = 24 * 60 * 60 * 1000;

/// In epoch milliseconds. They can overlap, and that of a job that may still run has no end.
pub fn uncited_runs(log: &Log) -> Vec<RangeInclusive<i64>> {
    let Ok(mut reader) = Reader::open(log, LogPosition::default()) else { return Vec::new() };
    let mut runs = Runs::default();
    loop {
        match reader.next_line() {
            Ok(Some(Line::Whole(_, line))) => runs.add_line(&String::from_utf8_lossy(line)),
            Ok(Some(Line::Damaged(_))) => runs.note_damage(),
            Ok(None) => break,
            Err(_) => {
                runs.note_damage();
                break;
            }
        }
    }
    runs.end_all(i64::MAX);
    // What a fork has inherited was run by its source.
    runs.ended.retain(|run| runs.created_at.is_none_or(|created_at| *run.start() >= created_at));
    runs.ended
}

#[derive(Default)]
struct Runs {
    created_at: Option<i64>,
    /// The time of the last line that could be read.
    now: Option<i64>,
    damaged_since: Option<i64>,
    /// The start of each that is under way, by its id.
    calls: HashMap<String, i64>,
    jobs: HashMap<String, i64>,
    ended: Vec<RangeInclusive<i64>>,
}

impl Runs {
    fn add_line(&mut self, line: &str) {
        let Ok(event) = Event::parse(line) else {
            if self.now.is_none() {
                self.created_at = json::parse_value(line).ok().and_then(|header| header["createdAt"].as_i64());
                self.now = self.created_at;
            }
            return;
        };
        self.ended.extend(self.damaged_since.take().map(|start| start..=event.time));
        let text = |member| event.member::<String>(&[member]).unwrap_or_default();
        let is_shell = || SHELLS.contains(&text("name").as_str());
        // Spelled as DSH spells it, so that text can be looked for.
        let plain = || json::parse_value(line).map_or_else(|_| line.to_owned(), |event| event.to_string());
        match &*event.kind {
            "tool/call" if is_shell() => _ = self.calls.insert(text("callId"), event.time),
            "tool/ptc-dispatch-start" | "tool/code-dispatch-start" if is_shell() => {
                self.calls.insert(text("subCallId"), event.time);
            }
            "tool/result" if !self.calls.is_empty() => {
                let call = event.member(&["message", "source", "callId"]).unwrap_or_else(|| text("callId"));
                let line = &plain();
                // Of a long result the log has only the ends, and the notice for the first stream can lie between them.
                let is_cut = line.contains(SPILL) && !line.contains("-stdout.log");
                let may_not_cite = line.contains(r#""isError":true"#) || is_cut;
                // DSH closes a call that it died in with the time of the last event, not that of its death.
                if !line.contains(r#""code":"TOOL_OUTCOME_UNKNOWN""#) {
                    self.end_call(&call, event.time, line, may_not_cite);
                }
            }
            "tool/ptc-dispatch" | "tool/code-dispatch" if !self.calls.is_empty() => {
                self.end_call(&text("subCallId"), event.time, &plain(), true)
            }
            "job/settled" => self.end_job(&text("jobId"), event.time),
            // Before 0.2 only this notice tells of the end.
            "user/message" if !self.jobs.is_empty() && plain().contains("tool-jobs") => {
                jobs_in(&plain()).for_each(|job| self.end_job(job, event.time))
            }
            // DSH has opened it anew, so nothing of it runs any more.
            "session/end-seed" => self.end_all(event.time),
            _ => {}
        }
        self.now = Some(event.time);
    }

    /// Any command may have run in the part that cannot be read.
    fn note_damage(&mut self) {
        self.damaged_since = self.now;
    }

    fn end_call(&mut self, call: &str, time: i64, result: &str, may_not_cite: bool) {
        let Some(start) = self.calls.remove(call) else { return };
        if let Some(job) = jobs_in(result).last() {
            self.jobs.entry(job.to_owned()).or_insert(start);
        } else if may_not_cite {
            self.ended.push(start..=time);
        }
    }

    fn end_job(&mut self, job: &str, time: i64) {
        self.ended.extend(self.jobs.remove(job).map(|start| start..=time));
    }

    fn end_all(&mut self, time: i64) {
        let timed_out = time.min(self.now.unwrap_or_default().saturating_add(LONGEST_WAIT));
        let calls = std::mem::take(&mut self.calls).into_values().chain(self.damaged_since.take());
        self.ended.extend(calls.map(|start| start..=timed_out));
        self.ended.extend(std::mem::take(&mut self.jobs).into_values().map(|start| start..=time));
    }
}

/// The ids, such as `bash-1`, of the commands that `line` calls jobs.
fn jobs_in(line: &str) -> impl Iterator<Item = &str> {
    let ids = line.split(JOB).skip(1).filter_map(|rest| rest.split([' ', ']', '"', '\\']).next());
    ids.filter(|id| id.split_once('-').is_some_and(|(kind, _)| SHELLS.contains(&kind)))
}
