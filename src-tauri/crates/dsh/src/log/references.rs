//! What a log cites outside itself. Found in its raw text, so that unknown events and formats count too.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use memchr::memmem::Finder;
use serde_json::Value;

use super::events::text_of;
use super::{Event, Line, Log, LogPosition, Reader, WorkingDirectory};
use crate::{json, spill};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct References {
    /// SHA-256 digests in hex.
    pub attachments: BTreeSet<String>,
    /// The name of each spill directory and file of whole output, wherever the log has one.
    pub temporary_names: BTreeSet<String>,
    /// The whole paths of those that DSH gave it. See [`spill::Citation`].
    pub temporary_paths: BTreeSet<String>,
    /// The checkouts that DSH made for it to work in.
    pub worktrees: BTreeSet<String>,
    /// DSH has sent some of it to DeepSeek.
    pub uploaded: bool,
    /// Part of the log could not be read, so it may cite more.
    pub incomplete: bool,
}

const UPLOADED: &str = "session-log-deepseek/delivery-accepted";

static FINDERS: LazyLock<[Finder<'static>; 6]> =
    LazyLock::new(|| ["sha256:", "session-", spill::SPILL, spill::OUTPUT, ".agents", UPLOADED].map(Finder::new));

impl References {
    pub fn add_from(&mut self, log: &Log) {
        let Ok(mut reader) = Reader::open(log, LogPosition::default()) else {
            self.incomplete = true;
            return;
        };
        loop {
            match reader.next_line() {
                Ok(Some(Line::Whole(_, line))) => self.add_line(line),
                Ok(Some(Line::Damaged(_))) => self.incomplete = true,
                Ok(None) => return,
                Err(_) => {
                    self.incomplete = true;
                    return;
                }
            }
        }
    }

    fn add_line(&mut self, line: &[u8]) {
        let [digest, spill_dir, spill_root, output, agents, upload] = &*FINDERS;
        let line = &*json::without_needless_escapes(line);
        self.uploaded = self.uploaded
            || upload.find(line).is_some() && Event::parse(&text_of(line)).is_ok_and(|event| event.kind == UPLOADED);
        self.attachments.extend(names_at(digest, line, digest_at));
        self.temporary_names.extend(names_at(spill_dir, line, spill::dir_name_at));
        self.temporary_names.extend(names_at(output, line, spill::output_name_at));
        // Paths are escaped, so the few lines that may have one are parsed.
        if [spill_root, output, agents].iter().any(|finder| finder.find(line).is_some())
            && let Ok(event) = json::parse::<Value>(&String::from_utf8_lossy(line))
        {
            self.add_temporary_paths(&event);
            self.worktrees.extend(worktree_entered(&event).map(str::to_owned));
        }
    }

    fn add_temporary_paths(&mut self, value: &Value) {
        match value {
            Value::String(text) => {
                self.temporary_paths.extend(spill::cited_in(text).into_iter().map(|it| it.text.to_owned()));
            }
            Value::Array(items) => items.iter().for_each(|item| self.add_temporary_paths(item)),
            Value::Object(members) => members.values().for_each(|member| self.add_temporary_paths(member)),
            _ => {}
        }
    }
}

/// What `name_at` makes of each place where `start` is found.
fn names_at(start: &Finder<'_>, line: &[u8], name_at: fn(&str) -> Option<&str>) -> Vec<String> {
    const LONGEST_NAME: usize = 96;
    let name = |at: usize| {
        let text = line[at..line.len().min(at + LONGEST_NAME)].utf8_chunks().next()?.valid();
        name_at(text).map(str::to_owned)
    };
    start.find_iter(line).filter_map(name).collect()
}

fn digest_at(text: &str) -> Option<&str> {
    text.strip_prefix("sha256:")?.get(..64).filter(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()))
}

/// The `<repository>/.agents/worktrees/<name>` that this event moves the tools into.
fn worktree_entered(event: &Value) -> Option<&str> {
    if !WorkingDirectory::EVENTS.contains(&event["type"].as_str()?) {
        return None;
    }
    let cwd = event["data"]["cwd"].as_str()?;
    let (_, inside) = cwd.rsplit_once("/.agents/worktrees/").or(cwd.rsplit_once(r"\.agents\worktrees\"))?;
    let name = inside.split(['/', '\\']).next()?;
    Some(&cwd[..cwd.len() - inside.len() + name.len()])
}
