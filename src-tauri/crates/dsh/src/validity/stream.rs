//! A reply must equal the chunks that it arrived in: those it holds, or before v2 the events that it cites.

use serde_json::value::RawValue;

use super::assembly::Assembly;
use super::breach::{Refuser, Rule, Verdict};
use super::event::{EventTree, SeqSpan, extend};
use super::messages::is_whole_run;
use super::tree::{Json, inspect};
use crate::log::is_chunk;

/// The chunk events of a request that has no reply yet.
pub struct Attempt {
    step: [Option<u64>; 2],
    chunks: Vec<SeqSpan>,
    finished: bool,
    assembly: Assembly,
}

fn step_of(event: &EventTree<'_, '_>) -> [Option<u64>; 2] {
    ["turn", "step"].map(|key| event.data[key].count())
}

fn demand(holds: bool, message: &str) -> Verdict {
    if holds { Ok(()) } else { Err(Rule::Stream.broken(Refuser::MIGRATION, message)) }
}

fn agrees(assembly: &Assembly, reply: &EventTree<'_, '_>) -> Verdict {
    assembly
        .difference(reply)
        .map_or(Ok(()), |part| demand(false, &format!("the {part} of a reply differs from its chunks")))
}

/// Every open reads a stream as far as its first delta, to time it. The rest stays unparsed here too.
pub fn judge_opening(event: &EventTree<'_, '_>) -> Verdict {
    // None for a record after which DSH reads on.
    let is_readable = |record: &Json<'_>| match (record["type"].name(), &record["chunk"]) {
        ("chunk", Json::Absent | Json::Null) => Some(false),
        ("chunk", chunk) => chunk["type"].name().ends_with("-delta").then_some(true),
        ("tool-call-chunks", _) => Some(record["name"].exists() || !matches!(record["args"].raw(), "" | "null")),
        _ => Some(!matches!(record["texts"].raw(), "" | "null")),
    };
    if !matches!(event.kind, "assistant/message" | "assistant/attempt") {
        return Ok(());
    }
    match items_of(event.data["stream"].raw()).find_map(|record| inspect(record.get(), is_readable).ok()?) {
        Some(false) => Err(Rule::Stream.broken(Refuser::From(2), "a stream starts with something other than chunks")),
        _ => Ok(()),
    }
}

/// The items of a list that is valid JSON, each passed over only when it is asked for.
fn items_of(list: &str) -> impl Iterator<Item = &RawValue> {
    let mut rest = list.strip_prefix('[');
    std::iter::from_fn(move || {
        let mut values = serde_json::Deserializer::from_str(rest?).into_iter();
        let item = values.next()?.ok();
        rest = rest?[values.byte_offset()..].trim_start().strip_prefix(',');
        item
    })
}

pub fn judge(attempt: Option<&Attempt>, format: u32, seed_length: u64, event: &EventTree<'_, '_>) -> Verdict {
    let attempt = attempt.filter(|attempt| attempt.step == step_of(event));
    let unsplit = |attempt: &Attempt| {
        demand((attempt.chunks[0].0 < seed_length) == (event.seq < seed_length), "the seed ends inside a reply")
    };
    match (format, event.kind) {
        (..2, "assistant/message") => match (event.sources(), attempt) {
            (None, None) => Ok(()),
            (Some(cited), _) if cited.is_empty() => Ok(()),
            (Some(cited), Some(attempt)) if cited == attempt.chunks => {
                unsplit(attempt).and_then(|()| agrees(&attempt.assembly, event))
            }
            _ => demand(false, "a reply does not cite exactly the chunks of its request"),
        },
        (..2, _) if is_chunk(event.kind) => attempt.filter(|attempt| !attempt.finished).map_or(Ok(()), unsplit),
        (2..4, "assistant/message" | "assistant/attempt") => {
            let (stream, mut assembly) = (event.data["stream"].unfolded(), Assembly::default());
            for record in stream.items() {
                let chunk = if record["type"].is("chunk") { &record["chunk"] } else { record };
                demand(record["type"].is("chunk") || is_whole_run(record), "a run has not one time for each chunk")?;
                assembly.push(chunk["type"].name(), chunk);
            }
            if stream.items().is_empty() || event.kind == "assistant/attempt" {
                Ok(())
            } else {
                agrees(&assembly, event)
            }
        }
        _ => Ok(()),
    }
}

pub fn record(attempt: &mut Option<Attempt>, event: &EventTree<'_, '_>) {
    if is_chunk(event.kind) {
        let step = step_of(event);
        attempt.take_if(|attempt| attempt.finished || attempt.step != step);
        let attempt = attempt.get_or_insert_with(|| Attempt {
            step,
            chunks: Vec::new(),
            finished: false,
            assembly: Assembly::default(),
        });
        let chunk = &event.data["chunk"];
        let (kind, chunk) = if chunk.exists() { (chunk["type"].name(), chunk) } else { (event.kind, event.data) };
        extend(&mut attempt.chunks, (event.seq, event.seq + event.count - 1));
        attempt.finished = kind == "finish";
        attempt.assembly.push(kind, chunk);
    } else if matches!(event.kind, "assistant/message" | "step/end" | "turn/end" | "llm/retry" | "llm/retry-started") {
        *attempt = None;
    }
}
