//! The rules that a log must keep for DSH to open and continue it, today and after an upgrade.

use std::fmt;
use std::io::{Read, Seek};

use serde_json::Value;

use crate::log::{Line, Log, Position, Reader};
use crate::{Encoding, Result, json};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Rule {
    Frame,
    Seq,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum When {
    /// The DSH that writes the log's format refuses to open or continue it.
    Now,
    /// Only a DSH that migrates it does.
    AfterUpgrade,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Violation {
    pub rule: Rule,
    /// None for the header and for bytes that hold no event.
    pub seq: Option<u64>,
    pub message: String,
    pub when: When,
}

impl fmt::Display for Violation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.seq {
            Some(seq) => write!(out, "event {seq}: {}", self.message),
            None => out.write_str(&self.message),
        }
    }
}

pub fn check(log: &Log) -> Result<Vec<Violation>> {
    read(Reader::open(log, Position::default())?)
}

pub fn check_bytes(bytes: &[u8], encoding: Encoding) -> Vec<Violation> {
    Reader::of_bytes(bytes, encoding).and_then(read).unwrap_or_else(|error| {
        vec![Violation { rule: Rule::Frame, seq: None, message: error.to_string(), when: When::Now }]
    })
}

fn read(mut reader: Reader<impl Read + Seek>) -> Result<Vec<Violation>> {
    let mut next = 0;
    while let Some(line) = reader.next_line()? {
        let (rule, message) = match line {
            Line::Damaged(damage) => (Rule::Frame, damage.to_string()),
            Line::Whole(at, _) if at == Position::default() => continue,
            Line::Whole(_, line) => match json::parse::<Value>(&String::from_utf8_lossy(line)) {
                Err(error) => (Rule::Frame, error.to_string()),
                Ok(event) if *event.get("seq").unwrap_or(&event["seq0"]) == next => {
                    next += 1 + event["data"]["dt"].as_array().map_or(0, Vec::len) as u64;
                    continue;
                }
                Ok(_) => (Rule::Seq, "another event stands in its place".to_owned()),
            },
        };
        return Ok(vec![Violation { rule, seq: Some(next), message, when: When::Now }]);
    }
    Ok(Vec::new())
}
