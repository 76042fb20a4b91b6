//! One model of what is said in a conversation, whatever the format of its log.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Event;

#[derive(Debug, Clone, PartialEq)]
pub enum Message {
    /// What a person typed; in a subagent's log, its parent's task.
    Prompt(Vec<Block>),
    Context {
        source: String,
        blocks: Vec<Block>,
    },
    Reply(Vec<Block>),
    ToolResult {
        call_id: String,
        blocks: Vec<Block>,
        failed: bool,
    },
    Compaction(Vec<Block>),
    TurnEnd(TurnEnd),
}

#[derive(Debug, Clone, PartialEq)]
pub enum Block {
    Text(String),
    Reasoning(String),
    /// `arguments` is JSON text, as the model wrote it.
    ToolCall {
        id: String,
        name: String,
        arguments: String,
    },
    Image {
        attachment: String,
        name: Option<String>,
        width: Option<u32>,
        height: Option<u32>,
    },
    File {
        name: String,
        bytes: Option<u64>,
    },
    Unknown(String),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TurnEnd {
    /// An open set: `completed`, `aborted`, `error`, `interrupted` and more.
    pub kind: String,
    pub error: Option<String>,
    /// For `aborted`: `user`, `parent`, `hook` and more.
    pub stopped_by: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Source {
    pub kind: String,
    plugin: Option<String>,
    #[serde(rename = "callId")]
    pub call_id: Option<String>,
}

#[derive(Deserialize)]
struct Stored {
    content: Vec<Value>,
    source: Source,
    #[serde(rename = "isError", default)]
    is_error: bool,
}

impl Message {
    /// The id of a prompt or a reply, which outlives forks and migrations.
    pub fn id_in(event: &Event<'_>) -> Option<String> {
        #[derive(Deserialize)]
        struct Named {
            id: Option<String>,
            message: Option<Box<Named>>,
        }
        let named = matches!(&*event.kind, "user/message" | "assistant/message").then(|| event.data::<Named>())??;
        named.message.map_or(named.id, |message| message.id)
    }

    /// None for an event that says nothing, and for one that only changes what the model sees.
    pub fn of(event: &Event<'_>) -> serde_json::Result<Option<Self>> {
        let wrapped = || event.member::<Stored>(&["message"]);
        Ok(Some(match &*event.kind {
            "compaction/summary" => Self::Compaction(blocks_in(event.try_data::<Value>()?["summary"].clone())),
            "turn/end" => Self::TurnEnd(TurnEnd::of(event)?),
            _ if !event.appends() => return Ok(None),
            "user/message" => match event.try_data::<Stored>()? {
                message if message.source.kind == "user" => Self::Prompt(blocks(message.content)),
                message => context(message),
            },
            "system/message" | "developer/message" => context(wrapped()?),
            "assistant/message" => Self::Reply(blocks(wrapped()?.content)),
            "tool/result" => tool_result(wrapped()?),
            _ => return Ok(None),
        }))
    }
}

impl TurnEnd {
    pub(super) fn of(event: &Event<'_>) -> serde_json::Result<Self> {
        let mut reason = event.try_data::<Value>()?["reason"].clone();
        let error = reason["error"]["message"].as_str().map(str::to_owned);
        let stopped_by = reason["reason"]["kind"].as_str().map(str::to_owned);
        Ok(Self { kind: take(&mut reason, "kind").unwrap_or_default(), error, stopped_by })
    }
}

fn context(message: Stored) -> Message {
    Message::Context { source: message.source.plugin.unwrap_or(message.source.kind), blocks: blocks(message.content) }
}

/// Before v4 the content sits inside one `tool-result` block.
fn tool_result(mut message: Stored) -> Message {
    let call_id = message.source.call_id.unwrap_or_default();
    match message.content.as_mut_slice() {
        [wrapper] if wrapper["type"] == "tool-result" => {
            let failed = wrapper["isError"] == true;
            Message::ToolResult { call_id, blocks: blocks_in(wrapper["content"].take()), failed }
        }
        _ => Message::ToolResult { call_id, blocks: blocks(message.content), failed: message.is_error },
    }
}

fn blocks_in(content: Value) -> Vec<Block> {
    match content {
        Value::Array(content) => blocks(content),
        Value::String(text) => vec![Block::Text(text)],
        _ => Vec::new(),
    }
}

fn blocks(content: Vec<Value>) -> Vec<Block> {
    let read = |mut stored: Value| {
        let kind = take(&mut stored, "type").unwrap_or_default();
        block(&kind, stored).unwrap_or(Block::Unknown(kind))
    };
    content.into_iter().map(read).collect()
}

fn block(kind: &str, mut stored: Value) -> Option<Block> {
    let stored = &mut stored;
    Some(match kind {
        "text" => Block::Text(take(stored, "text")?),
        "reasoning" => Block::Reasoning(take(stored, "text")?),
        "tool-call" => Block::ToolCall {
            id: take(stored, "id")?,
            name: take(stored, "name")?,
            arguments: take(stored, "arguments")?,
        },
        "image" => {
            let image = stored.get_mut("attachment")?;
            let [width, height] = ["width", "height"].map(|side| image[side].as_u64()?.try_into().ok());
            Block::Image { attachment: take(image, "attachmentId")?, name: take(image, "name"), width, height }
        }
        "file" => {
            let file = stored.get_mut("attachment")?;
            Block::File { name: take(file, "name")?, bytes: file["bytes"].as_u64() }
        }
        _ => return None,
    })
}

fn take(object: &mut Value, key: &str) -> Option<String> {
    match object.get_mut(key)?.take() {
        Value::String(text) => Some(text),
        _ => None,
    }
}
