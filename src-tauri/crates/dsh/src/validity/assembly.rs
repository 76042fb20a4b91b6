//! Puts a reply together from its chunks, as an upgrade does to compare it with the logged one.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde_json::Value;

use super::event::EventTree;
use super::tree::Json;
use crate::json;

#[derive(Default)]
pub struct Assembly {
    parts: BTreeMap<u64, Fragment>,
    usage: u64,
    hit_token_limit: bool,
    /// JSON text, empty if there is none.
    replay_state: String,
}

#[derive(Default)]
struct Fragment {
    order: usize,
    kind: String,
    /// JSON strings and lists of them. They are joined undecoded, since a character can be split between two.
    deltas: Vec<String>,
    call_id: Option<String>,
    name: String,
    finished: Option<AssembledBlock>,
}

#[derive(Clone, Copy)]
struct AssembledBlock {
    digest: u64,
    /// Whether an interrupted reply keeps it.
    says_something: bool,
}

impl AssembledBlock {
    fn of(block: &Json<'_>) -> Self {
        let text = block["text"].raw();
        let is_prose = block["type"].is("text") || block["type"].is("reasoning");
        let is_blank = || json::parse::<String>(text).is_ok_and(|text| text.trim().is_empty());
        let starts_with_a_word = text.chars().nth(1).is_some_and(char::is_alphanumeric);
        Self { digest: block.digest(), says_something: is_prose && (starts_with_a_word || !is_blank()) }
    }
}

impl Assembly {
    /// Takes a chunk, or a packed run of deltas. `kind` is the type of either.
    pub fn push(&mut self, kind: &str, chunk: &Json<'_>) {
        match kind {
            "usage" => self.usage = chunk["usage"].digest(),
            "finish" => {
                self.hit_token_limit = chunk["reason"]["kind"].is("max-tokens");
                self.replay_state = chunk["replayState"].raw().to_owned();
            }
            "block-start" => _ = self.part(chunk, chunk["blockType"].name()),
            "block-end" => {
                let kind = chunk["block"]["type"].name();
                let part = self.part(chunk, kind);
                if part.finished.is_none() {
                    (part.kind, part.deltas) = (kind.to_owned(), Vec::new());
                    part.finished = Some(AssembledBlock::of(&chunk["block"]));
                }
            }
            _ => {
                let part = self.part(chunk, kind.trim_end_matches("-delta").trim_end_matches("-chunks"));
                let deltas = ["text", "texts", "argumentsDelta", "args"].map(|key| chunk[key].raw());
                part.deltas.extend(deltas.into_iter().filter(|raw| !raw.is_empty()).map(str::to_owned));
                part.call_id = chunk["id"].text().map(str::to_owned).or(part.call_id.take());
                if !chunk["name"].name().is_empty() {
                    part.name = chunk["name"].name().to_owned();
                }
            }
        }
    }

    fn part(&mut self, chunk: &Json<'_>, kind: &str) -> &mut Fragment {
        let (index, order) = (chunk["index"].count().unwrap_or(u64::MAX), self.parts.len());
        self.parts.entry(index).or_insert_with(|| Fragment { order, kind: kind.to_owned(), ..Fragment::default() })
    }

    /// What of the reply differs from the chunks, if anything.
    pub fn difference(&self, reply: &EventTree<'_, '_>) -> Option<&'static str> {
        let mut parts: Vec<_> = self.parts.iter().collect();
        parts.sort_by_key(|(_, part)| part.order);
        let kept: Vec<_> = parts.iter().map(|(_, part)| !self.hit_token_limit || part.kind != "tool-call").collect();
        let interrupted = reply.data["interrupted"].is_true();
        let blocks = parts.iter().zip(&kept).map(|((index, part), kept)| (part.block(**index), *kept));
        let blocks = blocks.filter(|(block, kept)| if interrupted { block.says_something } else { *kept });
        if !blocks.map(|(block, _)| block.digest).eq(reply.message()["content"].items().iter().map(Json::digest)) {
            Some("content")
        } else if self.usage != reply.data["usage"].digest() {
            Some("usage")
        } else if self.replay_state(&kept) != json::parse_document(reply.message()["source"]["replayState"].raw()).ok()
        {
            Some("replay state")
        } else {
            None
        }
    }

    /// It has an entry for each block, or it does not count.
    fn replay_state(&self, kept: &[bool]) -> Option<Value> {
        let mut state = json::parse_document(&self.replay_state).ok()?;
        if let Some(Value::Array(blocks)) = state.get_mut("blocks") {
            let mut kept = (blocks.len() == kept.len()).then(|| kept.iter())?;
            blocks.retain(|_| kept.next() == Some(&true));
        }
        Some(state)
    }
}

impl Fragment {
    fn block(&self, index: u64) -> AssembledBlock {
        self.finished.unwrap_or_else(|| {
            let mut joined = String::from('"');
            for delta in &self.deltas {
                let delta = Json::Raw(delta);
                for piece in delta.unfolded().items().iter().chain([&delta]) {
                    joined.extend(piece.raw().strip_prefix('"').and_then(|raw| raw.strip_suffix('"')));
                }
            }
            joined.push('"');
            let text = |text: &str| Json::Text(Cow::Owned(text.to_owned()));
            let mut members = vec![("type".into(), text(&self.kind))];
            if self.kind == "tool-call" {
                let id = self.call_id.clone().unwrap_or_else(|| format!("call-{index}"));
                members.extend([("id".into(), text(&id)), ("name".into(), text(&self.name))]);
            }
            members.push((if self.kind == "tool-call" { "arguments" } else { "text" }.into(), Json::Raw(&joined)));
            AssembledBlock::of(&Json::Object(members))
        })
    }
}
