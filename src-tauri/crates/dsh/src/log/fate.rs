//! What has become of a prompt that DSH has accepted.

use serde_json::Value;

use super::{Event, Events, Log, Step, Summary};
use crate::Result;
use crate::inbox::{Awaited, SPLICED, Splice};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Fate {
    Queued,
    /// A turn has taken it from the queue, and has not logged it yet.
    Taken,
    /// It is part of the conversation.
    Said,
    /// And the user has sent another since.
    Followed,
    /// DSH empties its queues when it quits, and the user can remove a prompt there.
    Dropped,
}

#[derive(Clone, Copy)]
enum Trace {
    At(Awaited, usize),
    Is(Fate),
}

impl Fate {
    /// Reads back from the log's end until it meets the prompt that was sent under this id. None if it never does.
    pub fn read(log: &Log, summary: &Summary, request_id: &str) -> Result<Option<Self>> {
        let mut back = 1;
        loop {
            let first = summary.pages.len().saturating_sub(back);
            let (page, mut trace) = (summary.pages.get(first).copied().unwrap_or_default(), None);
            Events::open(log, page.at, page.seq)?.visit(|step| {
                if let Step::Event(_, event) = step {
                    trace = follow(trace, &event, request_id);
                }
                !matches!(trace, Some(Trace::Is(Self::Followed)))
            })?;
            match trace {
                Some(Trace::At(..)) => return Ok(Some(Self::Queued)),
                Some(Trace::Is(fate)) => return Ok(Some(fate)),
                None if first == 0 => return Ok(None),
                None => back *= 2,
            }
        }
    }
}

fn follow(trace: Option<Trace>, event: &Event<'_>, request_id: &str) -> Option<Trace> {
    match (&*event.kind, trace) {
        ("user/message", _) if event.value(&["source", "rpcId"]) == request_id => Some(Trace::Is(Fate::Said)),
        ("user/message", Some(Trace::Is(Fate::Said))) if event.value(&["source", "kind"]) == "user" => {
            Some(Trace::Is(Fate::Followed))
        }
        ("turn/end", Some(Trace::Is(Fate::Taken))) => Some(Trace::Is(Fate::Dropped)),
        (SPLICED, _) => {
            let data = crate::json::parse_value(event.line).unwrap_or_default()["data"].take();
            let if_removed = if data["outcome"] == "canceled" { Fate::Dropped } else { Fate::Taken };
            let Some(splice) = Splice::salvaged(data) else { return trace };
            let is_it = |message: &Value| message["source"]["rpcId"] == request_id;
            match (splice.inserted.iter().position(is_it), trace) {
                (Some(at), _) => Some(Trace::At(splice.target, splice.start.saturating_add(at))),
                (None, Some(Trace::At(queue, at))) if queue == splice.target && at >= splice.start => {
                    let is_removed = at - splice.start < splice.removed_count;
                    let moved = || Trace::At(queue, (at - splice.removed_count).saturating_add(splice.inserted.len()));
                    Some(if is_removed { Trace::Is(if_removed) } else { moved() })
                }
                _ => trace,
            }
        }
        _ => trace,
    }
}
