//! Gives a message's content a form that every DSH can send, with all of its text.

use serde_json::{Value, json};

use super::row::{remove, set};
use super::{Installed, Surroundings};
use crate::image::{ImageState, Reference};
use crate::json;
use crate::log::WITHDRAWN;
use crate::validity::Sender;

pub const NO_NAME: &str = "unknown_tool";
const EMPTY: &str = "(This message was empty.)";
/// A longer string without a space in a plugin's block is encoded data, which would only fill the model's context.
const LONGEST_WORD: usize = 4096;

/// Empty unless it is a list.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn text_block(text: impl Into<String>) -> Value {
    json!({"type": "text", "text": text.into()})
}

/// A message that is plainly neither the user's nor the model's.
pub fn note(format: u32, id: &str, content: Vec<Value>) -> Value {
    let source =
        if format < 4 { json!({"kind": "plugin", "plugin": "moorage"}) } else { json!({"kind": "plugin:moorage"}) };
    json!({"id": id, "role": "user", "content": content, "source": source})
}

/// Makes a reply stand without the chunks that it arrived in, which it no longer equals.
pub fn detach_from_chunks(format: u32, reply: &mut Value) {
    set(reply, if format < 2 { "/sourceEventSeqs" } else { "/data/stream" }, json!([]));
    remove(reply, "/data/message/source/replayState");
}

pub struct Reshaper<'a> {
    format: u32,
    surroundings: &'a Surroundings<'a>,
    /// How many of the first images are not read, since a note is sent instead.
    pub offloaded: u64,
}

impl<'a> Reshaper<'a> {
    pub fn new(format: u32, surroundings: &'a Surroundings<'a>) -> Self {
        Self { format, surroundings, offloaded: 0 }
    }

    /// Whether it changed the event, which is a message or puts some in the queue.
    pub fn event(&mut self, event: &mut Value) -> bool {
        let (kind, replaces) = (event["type"].as_str().unwrap_or_default().to_owned(), event["surfaceOp"].is_object());
        let Some(data) = event.get_mut("data").filter(|data| data.is_object()) else { return false };
        let changed = match Sender::of(&kind) {
            None if kind == "agent/inbox/spliced" => {
                let queued = data["inserted"].as_array_mut().into_iter().flatten();
                queued.map(|prompt| self.message(Sender::User, prompt, false)).filter(|&changed| changed).count() > 0
            }
            None => false,
            Some(Sender::User) => self.message(Sender::User, data, replaces),
            Some(speaker) => {
                let is_bare = !data["message"].is_object() && data.get("content").is_some();
                if is_bare {
                    wrap(data);
                }
                data.get_mut("message").is_some_and(|message| self.message(speaker, message, replaces)) || is_bare
            }
        };
        if changed && kind == "assistant/message" && !replaces {
            detach_from_chunks(self.format, event);
        }
        changed
    }

    fn message(&mut self, speaker: Sender, message: &mut Value, replaces: bool) -> bool {
        if !message.is_object() {
            return false;
        }
        let (old, mut blocks) = (&message["content"], Vec::new());
        self.gather(speaker, old, &mut blocks);
        let says = |block: &Value| match block["type"].as_str() {
            Some("text") => block["text"] != "",
            kind => kind == Some("image") || (kind == Some("file") && self.format >= 3),
        };
        if speaker == Sender::User && self.format < 4 && !blocks.iter().any(says) {
            blocks.push(text_block(if replaces { WITHDRAWN } else { EMPTY }));
        }
        if speaker == Sender::Model && self.format < 4 && blocks.iter().all(|block| block["text"] == "") {
            blocks.clear();
        }
        let mut new = Value::from(blocks);
        if speaker == Sender::Tool && self.format < 4 {
            let mut wrapper = match items(old) {
                [wrapper] if wrapper["type"] == "tool-result" => wrapper.clone(),
                _ => {
                    json!({"type": "tool-result", "toolCallId": message["source"]["callId"], "isError": says_it_failed(old)})
                }
            };
            if let Some(failed) = message.as_object_mut().and_then(|members| members.shift_remove("isError")) {
                wrapper["isError"] = failed;
            }
            wrapper["content"] = new;
            new = json!([wrapper]);
        }
        let changed = new != message["content"];
        message["content"] = new;
        changed
    }

    /// Adds the blocks that `value` amounts to.
    pub fn gather(&mut self, speaker: Sender, value: &Value, blocks: &mut Vec<Value>) {
        match value {
            Value::Null => {}
            Value::String(text) => blocks.extend((!text.is_empty()).then(|| text_block(text))),
            Value::Array(inner) => inner.iter().for_each(|value| self.gather(speaker, value, blocks)),
            Value::Object(_) => self.gather_block(speaker, value, blocks),
            other => blocks.push(text_block(other.to_string())),
        }
    }

    fn gather_block(&mut self, speaker: Sender, block: &Value, blocks: &mut Vec<Value>) {
        let (kind, has_text) = (block["type"].as_str(), block["text"].is_string());
        let keys = || block.as_object().into_iter().flat_map(|members| members.keys());
        let is_shell = keys().all(|key| matches!(&**key, "type" | "text" | "content" | "toolCallId" | "isError"));
        let may_be_newer = |kind: &str| {
            self.format == 4 && self.surroundings.installed == Installed::Newer && !kind.starts_with("plugin:")
        };
        match (kind, speaker) {
            (Some("text"), _) if has_text => blocks.push(block.clone()),
            (Some("reasoning"), Sender::Model) if !has_text => {
                let mut inner = Vec::new();
                self.gather(speaker, &block["text"], &mut inner);
                let text: String = inner.iter().filter_map(|block| block["text"].as_str()).collect();
                blocks.extend((!text.is_empty()).then(|| json!({"type": "reasoning", "text": text})));
            }
            (Some("tool-call"), Sender::Model) => blocks.push(with_arguments_as_text(block)),
            (Some("reasoning"), Sender::User | Sender::Model | Sender::Tool) if has_text => blocks.push(block.clone()),
            (Some("tool-call"), Sender::User | Sender::Tool)
                if block["name"].is_string() && block["arguments"].is_string() =>
            {
                blocks.push(block.clone());
            }
            (Some("image"), _) if speaker.can_show_images() => match self.image(block) {
                Some(image) => blocks.push(image),
                None => add_note(blocks, format!("[{} is no longer available.]", image_name(block))),
            },
            (Some("image"), _) => add_note(blocks, format!("[{} cannot be sent here.]", image_name(block))),
            (Some("file"), _) if block["attachment"].is_object() => blocks.push(block.clone()),
            (Some("tool-addition" | "tool-removal"), Sender::System) if self.format == 4 => blocks.push(block.clone()),
            (None | Some("text" | "tool-result"), _) if is_shell => {
                self.gather(speaker, &block["text"], blocks);
                self.gather(speaker, &block["content"], blocks);
            }
            (Some("tool-result"), _) => self.gather(speaker, &block["content"], blocks),
            (Some(kind), _) if may_be_newer(kind) && !matches!(kind, "text" | "file" | "reasoning" | "tool-call") => {
                blocks.push(block.clone());
            }
            _ if has_text && keys().count() == 2 => self.gather(speaker, &block["text"], blocks),
            _ => add_note(blocks, as_text(block)),
        }
    }

    /// None if its bytes cannot be had.
    fn image(&mut self, block: &Value) -> Option<Value> {
        let is_offloaded = self.offloaded > 0 || block["offloaded"] == true;
        self.offloaded = self.offloaded.saturating_sub(1);
        let (Some(home), false) = (self.surroundings.home, is_offloaded) else { return Some(block.clone()) };
        let stated = &block["attachment"];
        match Reference::stated(|key| stated[key].as_str(), |key| stated[key].as_u64()).check(home, self.format) {
            ImageState::Sound | ImageState::Unreadable(_) => Some(block.clone()),
            ImageState::Lost(_) => None,
            ImageState::Misstated(truth) => {
                let mut block = block.clone();
                block["attachment"]["mediaType"] = truth.media_type.into();
                for (key, value) in Reference::SIZE_KEYS.into_iter().zip(truth.size) {
                    block["attachment"][key] = value.into();
                }
                Some(block)
            }
        }
    }
}

/// Before v4 the text of all blocks is sent as one.
fn add_note(blocks: &mut Vec<Value>, note: String) {
    let follows_text = blocks.last().is_some_and(|block| block["type"] == "text");
    blocks.push(text_block(if follows_text { format!("\n{note}") } else { note }));
}

/// Puts content that lies directly in an event's data into a message.
fn wrap(data: &mut Value) {
    let mut take = |key: &str| data.as_object_mut().and_then(|members| members.shift_remove(key)).unwrap_or_default();
    let mut message = json!({"content": take("content")});
    let source = match (take("callId"), take("provenance"), take("source")) {
        (Value::Null, Value::Null, source) => source,
        (Value::Null, source, _) => source,
        (call, ..) => {
            message["toolCallId"] = call.clone();
            json!({"kind": "tool", "callId": call})
        }
    };
    message["source"] = source;
    for key in ["id", "role"] {
        message[key] = take(key);
    }
    if let failed @ Value::Bool(_) = take("isError") {
        message["isError"] = failed;
    }
    data["message"] = message;
}

fn says_it_failed(content: &Value) -> bool {
    content["isError"] == true || items(content).iter().any(says_it_failed)
}

fn with_arguments_as_text(call: &Value) -> Value {
    let mut call = call.clone();
    call["arguments"] = arguments_as_text(&call["arguments"]).into();
    call["name"] = call["name"].as_str().unwrap_or(NO_NAME).into();
    call
}

pub fn arguments_as_text(arguments: &Value) -> String {
    match arguments {
        Value::Null => "{}".to_owned(),
        Value::String(text) => text.clone(),
        other => json::write(other),
    }
}

fn image_name(block: &Value) -> String {
    block["attachment"]["name"].as_str().map_or_else(|| "An image".to_owned(), |name| format!("The image {name:?}"))
}

/// A block that DSH has no use for, as text that holds all that it says.
pub fn as_text(block: &Value) -> String {
    fn lines(key: &str, value: &Value, found: &mut Vec<String>) {
        match value {
            Value::Null => {}
            Value::Array(inner) => inner.iter().for_each(|value| lines(key, value, found)),
            Value::Object(members) => members.iter().for_each(|(key, value)| lines(key, value, found)),
            Value::String(_) if key == "type" => {}
            Value::String(text)
                if text.len() > LONGEST_WORD && text.is_ascii() && !text.contains(char::is_whitespace) =>
            {
                found.push(format!("{key}: ({} bytes of data)", text.len()));
            }
            Value::String(text) if matches!(key, "" | "text" | "content") => found.push(text.clone()),
            Value::String(text) => found.push(format!("{key}: {text}")),
            other => found.push(format!("{key}: {other}")),
        }
    }
    let kind = block["type"].as_str().filter(|kind| !kind.is_empty()).unwrap_or("untyped");
    let mut found = vec![format!("[{} block]", kind.trim_start_matches("plugin:"))];
    lines("", block, &mut found);
    found.join("\n")
}
