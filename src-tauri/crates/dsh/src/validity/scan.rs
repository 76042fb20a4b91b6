//! Streams a log through the rules.

use std::io::{Read, Seek};

use super::checker::Checker;
use super::event::Event;
use super::finding::{Excuse, Finding, Refuser, Rule};
use super::seed::is_seed_marker;
use super::tree::{Json, inspect};
use super::{Violation, shapes};
use crate::Result;
use crate::log::{Line, NEWEST_FORMAT, Reader};

/// How often one rule is reported.
const REPORTS: usize = 8;

#[derive(Default)]
pub struct Scan {
    /// As the header says.
    pub format: u32,
    pub findings: Vec<Finding>,
    pub lines: u64,
    pub decoded_bytes: u64,
    /// Whether the last frame or line is incomplete.
    pub torn: bool,
    /// Past lost or doubled events, the rules that relate events to each other say nothing true.
    derailed: bool,
}

pub fn is_header(line: &Json<'_>) -> bool {
    line["type"].is("session") && line["version"].count().is_some() && !line["id"].name().is_empty()
}

fn refusal(rule: Rule, message: impl Into<String>) -> Finding {
    rule.broken(Refuser::EVERYONE, message)
}

impl Scan {
    /// A format newer than Moorage knows is not judged.
    pub fn of(mut reader: Reader<impl Read + Seek>) -> Result<Self> {
        let mut scan = Self::default();
        let Some(mut checker) = scan.read_header(&mut reader)? else { return Ok(scan) };
        while let Some(line) = reader.next_line()? {
            let unreadable = match line {
                Line::Damaged(damage) => Some(damage.to_string()),
                Line::Whole(at, line) => {
                    scan.lines += 1;
                    scan.decoded_bytes += line.len() as u64 + 1;
                    let judge = |line: &Json<'_>| Event::of(line).map(|event| scan.take(&mut checker, &event));
                    let judged = inspect(&String::from_utf8_lossy(line), judge).ok().flatten();
                    judged.is_none().then(|| format!("a line is not an event (at byte {})", at.offset))
                }
            };
            if let Some(message) = unreadable {
                scan.derailed = true;
                scan.report(refusal(Rule::Frame, message));
            }
        }
        scan.torn = reader.torn_at().is_some();
        scan.findings.extend(checker.seed.judge_end(checker.next_seq).err().filter(|_| !scan.derailed));
        let is_sent = |seq| checker.surface.nodes().iter().any(|node| Some(node.seq) == seq);
        scan.findings.retain(|finding| finding.rule != Rule::WellFormedText || is_sent(finding.seq));
        Ok(scan)
    }

    pub fn violations(self) -> Vec<Violation> {
        self.findings.into_iter().filter_map(|finding| finding.into_violation(self.format)).collect()
    }

    fn read_header(&mut self, reader: &mut Reader<impl Read + Seek>) -> Result<Option<Checker>> {
        let mut accept = |header: &Json<'_>| {
            self.format = u32::try_from(header["version"].count().filter(|_| is_header(header))?).unwrap_or(u32::MAX);
            self.findings.extend(shapes::judge_header(self.format, header));
            Some(Checker::new(self.format, header))
        };
        let checker = match reader.next_line()? {
            None => Err(refusal(Rule::Header, "the log is empty or ends inside its header")),
            Some(Line::Damaged(damage)) => Err(refusal(Rule::FirstFrame, damage.to_string())),
            Some(Line::Whole(_, line)) => (inspect(&String::from_utf8_lossy(line), &mut accept).ok().flatten())
                .ok_or_else(|| refusal(Rule::Header, "the first line is not a session header")),
        };
        match checker {
            Err(finding) => self.findings.push(finding),
            Ok(_) if self.format > NEWEST_FORMAT => {}
            Ok(checker) => {
                if reader.boundary().is_none() {
                    self.findings.push(refusal(Rule::FirstFrame, "the first frame is not the header alone"));
                }
                return Ok(Some(checker));
            }
        }
        Ok(None)
    }

    fn take(&mut self, checker: &mut Checker, event: &Event<'_, '_>) {
        if event.seq != checker.next_seq {
            self.derailed = true;
            let message = format!("it stands where event {} belongs", checker.next_seq);
            self.report(Finding { seq: Some(event.seq), ..refusal(Rule::Seq, message) });
        }
        self.findings.retain(|finding| !matches!(finding.excuse, Some(Excuse::Superseded(kind)) if kind == event.kind));
        for finding in if self.derailed { checker.judge_alone(event) } else { checker.judge(event) } {
            self.report(Finding { seq: Some(event.seq), ..finding });
        }
        match event.kind {
            "session/end-seed" => {
                let lapses =
                    |excuse| excuse == Excuse::Reopened || (excuse == Excuse::Inherited && is_seed_marker(event));
                self.findings.retain(|finding| !finding.excuse.is_some_and(lapses));
            }
            "compaction/start" | "compaction/end" => {
                self.findings.iter_mut().for_each(|it| _ = it.excuse.take_if(|excuse| *excuse == Excuse::Reopened));
            }
            _ => {}
        }
        checker.record(event);
    }

    fn report(&mut self, finding: Finding) {
        // The latest is the likeliest to be still among what the model is sent.
        if finding.rule == Rule::WellFormedText {
            self.findings.retain(|earlier| earlier.rule != finding.rule);
        }
        let class =
            |finding: &Finding| (finding.rule, finding.refuser, finding.excuse.filter(|it| *it == Excuse::Inherited));
        if self.findings.iter().filter(|earlier| class(earlier) == class(&finding)).count() < REPORTS {
            self.findings.push(finding);
        }
    }
}
