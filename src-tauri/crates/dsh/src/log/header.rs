//! The first line of a log, which says whose it is and where it belongs.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Line, Log, LogPosition, NEWEST_FORMAT, Reader};
use crate::{Encoding, Result, json};

/// What every format allows. Each adds its own key for the seed.
pub(super) const KEYS: [&str; 9] =
    ["type", "version", "id", "createdAt", "cwd", "parentSession", "origin", "agentPreset", "delegationDepth"];

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Header {
    pub version: u32,
    pub id: String,
    pub created_at: i64,
    pub cwd: Option<String>,
    pub parent_session: Option<String>,
    /// In v0 and v1, how many events a fork inherited. Later formats mark the place with an event.
    pub seed_length: Option<u64>,
    pub is_seeded: Option<bool>,
    pub origin: Option<String>,
    pub agent_preset: Option<String>,
}

impl Header {
    /// Of a whole log in memory.
    pub fn of_bytes(log: &[u8], encoding: Encoding) -> Option<Self> {
        match Reader::of_bytes(log, encoding).ok()?.next_line().ok()?? {
            Line::Whole(_, line) => json::parse(&String::from_utf8_lossy(line)).ok(),
            Line::Damaged(_) => None,
        }
    }

    /// The same header as `format` writes it.
    pub fn in_format(self, format: u32) -> Self {
        let (is_seeded, seed_length) = if crate::format::marks_the_seed(format) {
            (Some(self.is_seeded.unwrap_or(self.seed_length.is_some())), None)
        } else {
            (None, self.seed_length)
        };
        Self { version: format, is_seeded, seed_length, ..self }
    }

    /// The conversation that this one works for. A parent without that origin is the source of a fork.
    pub fn subagent_of(&self) -> Option<&str> {
        self.parent_session.as_deref().filter(|_| self.origin.as_deref() == Some("subagent"))
    }

    pub fn fork_of(&self) -> Option<&str> {
        self.parent_session.as_deref().filter(|_| self.subagent_of().is_none())
    }

    /// From DSH 0.2.2 on a fork says only that it is seeded. Its source is known by the turns that they share.
    pub fn is_fork_without_parent(&self) -> bool {
        self.is_seeded == Some(true) && self.parent_session.is_none() && self.origin.as_deref() != Some("subagent")
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum HeaderFault {
    #[error("the log is empty or ends inside its header")]
    Incomplete,
    #[error("{0}")]
    BadFrame(String),
    #[error("the first frame is not a header alone")]
    NotAlone,
    #[error("the first line is not a session header: {0}")]
    BadShape(String),
    #[error("the header has the retired key {0}")]
    RetiredKey(String),
    #[error("the file is named as format {name} and its header says {header}")]
    WrongVersion { name: u32, header: u32 },
}

impl HeaderFault {
    /// Whether a DSH that writes `host_format` cannot start. Otherwise it only hides the conversation.
    pub fn stops(&self, host_format: u32) -> bool {
        match self {
            Self::Incomplete | Self::BadShape(_) => false,
            Self::BadFrame(_) | Self::NotAlone => host_format < 4,
            Self::RetiredKey(_) => true,
            Self::WrongVersion { .. } => host_format > 0,
        }
    }
}

/// What the start of a log holds. A header can be readable and still have a fault.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Opening {
    pub header: Option<Header>,
    pub fault: Option<HeaderFault>,
    /// Where the events start, when the header has a frame of its own.
    pub events_at: Option<u64>,
}

impl Opening {
    pub fn read(log: &Log) -> Result<Self> {
        Self::read_with_line(log).map(|(opening, _)| opening)
    }

    pub(super) fn read_with_line(log: &Log) -> Result<(Self, Value)> {
        let faulty = |fault| Ok((Self { fault: Some(fault), ..Self::default() }, Value::Null));
        let mut reader = Reader::with_buffer(log, LogPosition::default(), 1 << 10)?;
        let parsed = match reader.next_line()? {
            None => return faulty(HeaderFault::Incomplete),
            Some(Line::Damaged(damage)) => return faulty(HeaderFault::BadFrame(damage.cause)),
            Some(Line::Whole(_, line)) => json::parse_document(&String::from_utf8_lossy(line)),
        };
        let parsed = parsed.map(|mut line| {
            // The first releases take -0 for their version.
            if let Some(version) = json::count(&line["version"]) {
                line["version"] = version.into();
            }
            line
        });
        let events_at = reader.boundary();
        let is_alone = log.encoding == Encoding::Plain || events_at.is_some();
        let (header, line) = match parsed.and_then(|line| Ok((Header::deserialize(&line)?, line))) {
            Ok((header, _)) if header.id.is_empty() => return faulty(HeaderFault::BadShape("empty id".to_owned())),
            Ok(parsed) => parsed,
            // DSH counts the frame's lines before it looks at the first.
            Err(_) if !is_alone && reader.torn_at().is_none() => return faulty(HeaderFault::NotAlone),
            Err(error) => return faulty(HeaderFault::BadShape(error.to_string())),
        };
        let fault = if !is_alone {
            Some(if reader.torn_at().is_some() { HeaderFault::Incomplete } else { HeaderFault::NotAlone })
        } else {
            fault_in(&line, &header, log.format)
        };
        Ok((Self { header: Some(header), fault, events_at }, line))
    }
}

fn fault_in(line: &Value, header: &Header, format: u32) -> Option<HeaderFault> {
    if header.version != format {
        return Some(HeaderFault::WrongVersion { name: format, header: header.version });
    }
    if format > NEWEST_FORMAT {
        return None;
    }
    if let Some(key) = ["sandboxMode", "approvalPolicy"].into_iter().find(|key| line.get(key).is_some()) {
        return Some(HeaderFault::RetiredKey(key.to_owned()));
    }
    let unexpected = |(key, value): &(&String, &Value)| {
        format >= 2 && (value.is_null() || !(KEYS.contains(&key.as_str()) || *key == "isSeeded"))
    };
    let cause = if line["type"] != "session" {
        "its type is not \"session\"".to_owned()
    } else if !line["delegationDepth"].is_u64() {
        "it has no delegationDepth".to_owned()
    } else if format >= 2 && header.is_seeded.is_none() {
        "it has no isSeeded".to_owned()
    } else {
        format!("unexpected {}", line.as_object()?.iter().find(unexpected)?.0)
    };
    Some(HeaderFault::BadShape(cause))
}
