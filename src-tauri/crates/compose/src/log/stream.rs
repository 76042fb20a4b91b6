//! The chunks in which a reply arrived. An upgrade replays them, and they must add up to the message.

use serde_json::{Value, json};

use super::{LogBuilder, merged};

/// The shortest run of deltas that DSH packs into one row.
const PACKED_RUN: usize = 3;

enum StreamRecord {
    Chunk(Value),
    Run { kind: String, data: Value },
}

impl LogBuilder {
    /// From v2 on, returns the `stream` of the message. Before, logs the chunks as events and returns their seqs.
    pub(super) fn stream(&mut self, content: &[Value], usage: &Value) -> (Option<Vec<Value>>, Option<Vec<u64>>) {
        let (records, time, first) = (records(content, usage), self.clock, self.next_seq);
        if self.format >= 2 {
            let embedded = records.into_iter().map(|record| match record {
                StreamRecord::Chunk(chunk) => json!({"type": "chunk", "time": time, "chunk": chunk}),
                StreamRecord::Run { kind, data } => merged(json!({"type": kind, "time0": time}), data),
            });
            return (Some(embedded.collect()), None);
        }
        for record in records {
            match record {
                StreamRecord::Chunk(chunk) => _ = self.push("assistant/chunk", self.in_step(json!({"chunk": chunk}))),
                StreamRecord::Run { kind, data } => {
                    let row = json!({"type": kind, "seq0": self.next_seq, "time0": time, "data": self.in_step(data)});
                    self.push_line(&row.to_string(), PACKED_RUN as u64);
                }
            }
        }
        (None, Some((first..self.next_seq).collect()))
    }
}

fn records(content: &[Value], usage: &Value) -> Vec<StreamRecord> {
    let mut records = Vec::new();
    for (index, block) in content.iter().enumerate() {
        records.extend([
            StreamRecord::Chunk(json!({"type": "block-start", "index": index, "blockType": block["type"]})),
            deltas(index, block),
            StreamRecord::Chunk(json!({"type": "block-end", "index": index, "block": block})),
        ]);
    }
    let finish = if content.iter().any(|block| block["type"] == "tool-call") { "tool-calls" } else { "stop" };
    records.push(StreamRecord::Chunk(json!({"type": "usage", "usage": usage})));
    records.push(StreamRecord::Chunk(json!({"type": "finish", "reason": {"kind": finish}})));
    records
}

fn deltas(index: usize, block: &Value) -> StreamRecord {
    let text = |key: &str| block[key].as_str().unwrap_or_default();
    let members = match text("type") {
        "tool-call" => json!({"id": block["id"], "name": block["name"], "args": split(text("arguments"))}),
        _ => json!({"texts": split(text("text"))}),
    };
    let gaps = [0; PACKED_RUN - 1];
    StreamRecord::Run {
        kind: format!("{}-chunks", text("type")),
        data: merged(json!({"index": index, "dt": gaps}), members),
    }
}

fn split(text: &str) -> [&str; PACKED_RUN] {
    let cut = |piece: usize| text.floor_char_boundary(text.len() * piece / PACKED_RUN);
    std::array::from_fn(|piece| &text[cut(piece)..cut(piece + 1)])
}
