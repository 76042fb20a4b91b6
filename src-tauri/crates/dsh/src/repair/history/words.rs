//! What one message says.

use serde_json::Value;

use super::images::HistoryImage;
use crate::json;
use crate::repair::content::items;
use crate::repair::row::Row;
use crate::validity::Sender;
use crate::validity::stepwise::hash;

pub struct Wording {
    pub words: String,
    /// Of all that is sent, which is more than the words.
    pub digest: u64,
    pub is_sent: bool,
    pub images: Vec<HistoryImage>,
}

/// All that a message says, as text.
pub fn words_of(format: u32, row: &Row) -> String {
    let event = row.document().unwrap_or_default();
    Wording::in_event(format, super::speaker(format, row).unwrap_or(Sender::User), &event).words
}

impl Wording {
    pub fn in_event(format: u32, speaker: Sender, event: &Value) -> Self {
        let data = &event["data"];
        let is_wrapped = data["message"].is_object() && (speaker != Sender::User || data.get("content").is_none());
        Self::of(format, speaker, if is_wrapped { &data["message"] } else { data })
    }

    pub fn of(format: u32, speaker: Sender, message: &Value) -> Self {
        let (mut content, mut reading) = (&message["content"], Reading::default());
        if let ([wrapper], Sender::Tool, ..4) = (items(content), speaker, format)
            && wrapper["type"] == "tool-result"
        {
            content = &wrapper["content"];
        } else if speaker == Sender::Tool {
            reading.is_refused = true;
        }
        reading.is_refused |= format >= 4 || !content.is_array() || items(content).contains(&Value::Null);
        match content {
            Value::Array(blocks) => blocks.iter().for_each(|block| reading.block(block)),
            other => reading.block(other),
        }
        let Reading { words, unseen, images, .. } = reading;
        let is_empty = words.is_empty() && unseen.is_empty();
        Self {
            digest: hash((speaker, &words, unseen)),
            is_sent: !is_empty || speaker == Sender::Tool || (speaker == Sender::User && format < 4),
            words: json::readable(&words),
            images,
        }
    }
}

#[derive(Default)]
struct Reading {
    /// Whether DSH refuses what it does not understand here, so that what counts is what was meant. Otherwise DSH
    /// passes over it, and it is no part of what is sent.
    is_refused: bool,
    words: String,
    /// Reasoning, and which attachments.
    unseen: String,
    images: Vec<HistoryImage>,
}

impl Reading {
    fn block(&mut self, block: &Value) {
        let plain = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        match block["type"].as_str() {
            Some("text") if block["text"].is_string() => self.words += block["text"].as_str().unwrap_or_default(),
            Some("reasoning") => self.unseen += block["text"].as_str().unwrap_or_default(),
            Some("tool-call") => {
                self.aside(&format!("{}({})", block["name"].as_str().unwrap_or_default(), plain(&block["arguments"])));
            }
            Some(kind @ ("image" | "file")) => {
                let name = format!("[{}]", block["attachment"]["name"].as_str().unwrap_or(kind));
                self.aside(&name);
                self.images.extend((kind == "image").then(|| HistoryImage::of(&name, &block["attachment"])));
                self.unseen += block["attachment"]["attachmentId"].as_str().unwrap_or_default();
            }
            Some("text") if !self.is_refused && !block["text"].is_null() => self.words += &plain(&block["text"]),
            _ if !self.is_refused => {}
            None | Some("text" | "tool-result") => self.inside(block),
            Some(_) if block["text"].is_string() && block.as_object().is_some_and(|it| it.len() == 2) => {
                self.inside(block)
            }
            Some(kind) => self.aside(&format!("[{kind}]")),
        }
    }

    fn inside(&mut self, value: &Value) {
        match value {
            Value::Null => {}
            Value::String(text) => self.words += text,
            Value::Array(blocks) => blocks.iter().for_each(|block| self.block(block)),
            Value::Object(members) => {
                ["text", "content"].iter().filter_map(|key| members.get(*key)).for_each(|inner| self.block(inner));
            }
            other => self.words += &other.to_string(),
        }
    }

    fn aside(&mut self, words: &str) {
        if !self.words.is_empty() {
            self.words.push(' ');
        }
        self.words += words;
    }
}
