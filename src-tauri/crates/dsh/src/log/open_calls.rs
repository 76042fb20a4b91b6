//! The tool calls on a page that have no result yet. Ids can repeat, and can be empty.

use serde::{Deserialize, Serialize};

use super::{Block, Event};
use crate::tools::{FileEdit, Tool};

#[derive(Default, Serialize, Deserialize)]
pub struct OpenCalls {
    /// Those of the latest reply come first, in their order.
    calls: Vec<OpenCall>,
    of_latest_reply: usize,
}

#[derive(Serialize, Deserialize)]
pub struct OpenCall {
    id: String,
    pub entry: usize,
    pub tool: Tool,
    /// Kept only of a tool that edits.
    arguments: Option<String>,
}

impl OpenCalls {
    pub fn begin_reply(&mut self) {
        self.of_latest_reply = 0;
    }

    pub fn open(&mut self, call: OpenCall) {
        self.calls.insert(self.of_latest_reply, call);
        self.of_latest_reply += 1;
    }

    pub fn entry_of(&self, id: &str) -> Option<usize> {
        self.calls.iter().find(|call| call.id == id).map(|call| call.entry)
    }

    /// The call that a result with this id answers.
    pub fn close(&mut self, id: &str) -> Option<OpenCall> {
        let at = self.calls.iter().position(|call| call.id == id)?;
        self.of_latest_reply -= usize::from(at < self.of_latest_reply);
        Some(self.calls.remove(at))
    }
}

impl OpenCall {
    pub fn new(id: String, entry: usize, name: &str, arguments: &str) -> Self {
        let tool = Tool::named(name);
        Self { id, entry, tool, arguments: tool.can_edit().then(|| arguments.to_owned()) }
    }

    pub fn edits(&self, result: &Event<'_>, blocks: &[Block]) -> Vec<FileEdit> {
        let Some(arguments) = &self.arguments else { return Vec::new() };
        let arguments = crate::json::parse_value(arguments).unwrap_or_default();
        FileEdit::all_of(self.tool, &arguments, &result.value(&["meta"]), Block::first_text(blocks))
    }
}
