//! What a log cites outside itself. Found in its raw text, so that unknown events and formats count too.

use std::collections::BTreeSet;

use memchr::memmem::Finder;

use super::{Line, Log, Position, Reader};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct References {
    /// SHA-256 digests in hex.
    pub attachments: BTreeSet<String>,
    /// Names as [`crate::spill::dir_name`] gives them.
    pub spill_dirs: BTreeSet<String>,
    /// DSH has sent some of it to DeepSeek.
    pub uploaded: bool,
    /// Part of the log could not be read, so it may cite more.
    pub incomplete: bool,
}

impl References {
    pub fn add_from(&mut self, log: &Log) {
        let Ok(mut reader) = Reader::open(log, Position::default()) else {
            self.incomplete = true;
            return;
        };
        let (digest, spill) = (Finder::new("sha256:"), Finder::new("session-"));
        loop {
            match reader.next_line() {
                Ok(Some(Line::Whole(_, line))) => {
                    self.uploaded |= line.starts_with(br#"{"type":"session-log-deepseek/delivery-accepted""#);
                    self.attachments.extend(hex_after(&digest, line, 64));
                    self.spill_dirs.extend(hex_after(&spill, line, 12).map(|hash| format!("session-{hash}")));
                }
                Ok(Some(Line::Damaged(_))) => self.incomplete = true,
                Ok(None) => return,
                Err(_) => {
                    self.incomplete = true;
                    return;
                }
            }
        }
    }
}

fn hex_after<'a>(prefix: &'a Finder<'_>, line: &'a [u8], length: usize) -> impl Iterator<Item = String> + 'a {
    prefix.find_iter(line).filter_map(move |at| {
        let digits = line[at + prefix.needle().len()..].get(..length)?;
        digits.iter().all(u8::is_ascii_hexdigit).then(|| String::from_utf8_lossy(digits).into_owned())
    })
}
