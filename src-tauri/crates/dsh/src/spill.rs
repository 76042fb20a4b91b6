//! Oversized tool output, which DSH keeps in the system's temporary folder under roots that it makes for each run.
//!
//! A long result goes to `dsh-spill-XXXXXX/session-HASH/`. All that a command printed goes to one file in
//! `dsh-subprocess-XXXXXX/`, and only the result that cites it says whose it is.

use std::path::{Component, Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::{Result, list_dir};

pub(crate) const SPILL: &str = "dsh-spill-";
pub(crate) const OUTPUT: &str = "dsh-subprocess-";
/// DSH's words before a path that it gives to the model.
const NOTICES: [&str; 2] = ["result stored at: ", "full output: "];
/// No system has longer paths by default.
const MAX_PATH: usize = 4096;

pub fn dir_name(session_id: &str) -> String {
    format!("session-{}", hex::encode(&Sha256::digest(session_id)[..6]))
}

/// The spill roots in a temporary folder. Some may be links: anyone can put one in a shared folder.
pub fn roots(temp: &Path) -> Result<Vec<PathBuf>> {
    let is_root = |entry: &std::fs::DirEntry| entry.file_name().to_string_lossy().starts_with(SPILL);
    Ok(list_dir(temp)?.into_iter().filter(is_root).map(|entry| entry.path()).collect())
}

/// The files of whole output in a temporary folder. A root that is closed to us is another user's.
pub fn output_files(temp: &Path) -> Result<Vec<PathBuf>> {
    let is_root = |entry: &std::fs::DirEntry| entry.file_name().to_string_lossy().starts_with(OUTPUT);
    let is_output = |entry: &std::fs::DirEntry| {
        let is_file = entry.file_type().is_ok_and(|kind| kind.is_file());
        is_file && entry.file_name().to_str().is_some_and(|name| output_name_at(name) == Some(name))
    };
    let entries = list_dir(temp)?.into_iter().filter(is_root).flat_map(|it| list_dir(&it.path()).unwrap_or_default());
    Ok(entries.filter(is_output).map(|entry| entry.path()).collect())
}

/// A spill directory or a file of whole output, as a log cites it. Only `temp` is free text.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Citation<'a> {
    /// The whole path.
    pub text: &'a str,
    temp: &'a str,
    pub root: &'a str,
    pub name: &'a str,
}

impl<'a> Citation<'a> {
    /// The path that `text` starts with, if it has one of DSH's two forms.
    pub fn parse(text: &'a str) -> Option<Self> {
        let text = &text[..text.floor_char_boundary(MAX_PATH)];
        let text = text.split(char::is_control).next()?;
        text.match_indices("dsh-").find_map(|(at, _)| Self::with_root_at(text, at))
    }

    fn with_root_at(text: &'a str, at: usize) -> Option<Self> {
        let (temp, rest) = text.split_at(at);
        let (root, rest) = rest.split_once(['/', '\\'])?;
        let (random, name) = match root.strip_prefix(SPILL) {
            Some(random) => (random, dir_name_at(rest)?),
            None => (root.strip_prefix(OUTPUT)?, output_name_at(rest)?),
        };
        let is_random = random.len() == 6 && random.bytes().all(|byte| byte.is_ascii_alphanumeric());
        let name_ends = !rest[name.len()..].starts_with(char::is_alphanumeric);
        let text = &text[..at + root.len() + 1 + name.len()];
        (is_random && name_ends && temp.ends_with(['/', '\\'])).then_some(Self { text, temp, root, name })
    }

    pub fn is_directory(&self) -> bool {
        self.root.starts_with(SPILL)
    }

    /// The temporary folder, if it may be looked at.
    pub fn temp(&self) -> Option<&'a Path> {
        Some(Path::new(self.temp)).filter(|path| is_plain_local(path))
    }
}

/// Whether a path from a log is a plain one on this computer. To look at a share would be to connect to it.
pub fn is_plain_local(path: &Path) -> bool {
    let is_share_or_device = matches!(path.as_os_str().as_encoded_bytes(), [b'/' | b'\\', b'/' | b'\\', ..]);
    path.is_absolute() && !is_share_or_device && path.components().all(|part| part != Component::ParentDir)
}

/// The paths in DSH's notices. One that a command merely printed may be anybody's.
pub fn cited_in(text: &str) -> Vec<Citation<'_>> {
    let mut cited = Vec::new();
    for (at, notice) in NOTICES.iter().flat_map(|notice| text.match_indices(notice)) {
        let mut rest = &text[at + notice.len()..];
        // A background job lists both of its streams.
        while let Some(citation) = Citation::parse(rest) {
            cited.push(citation);
            rest = rest[citation.text.len()..].strip_prefix(", ").unwrap_or_default();
        }
    }
    cited
}

/// The `session-HASH` that `text` starts with.
pub(crate) fn dir_name_at(text: &str) -> Option<&str> {
    let rest = after_hex(text.strip_prefix("session-")?)?;
    Some(&text[..text.len() - rest.len()])
}

/// The `dsh-subprocess-PID-COUNT-RANDOM-STREAM.log` that `text` starts with.
pub(crate) fn output_name_at(text: &str) -> Option<&str> {
    let mut rest = text.strip_prefix(OUTPUT)?;
    for _ in 0..2 {
        let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
        rest = rest[digits..].strip_prefix('-').filter(|_| digits > 0)?;
    }
    let rest = after_hex(rest)?;
    let rest = rest.strip_prefix("-stdout.log").or(rest.strip_prefix("-stderr.log"))?;
    Some(&text[..text.len() - rest.len()])
}

/// What follows six bytes in hex.
fn after_hex(text: &str) -> Option<&str> {
    let (digits, rest) = text.split_at_checked(12)?;
    digits.bytes().all(|digit| digit.is_ascii_hexdigit()).then_some(rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    const DIR: &str = "dsh-spill-aB3dE9/session-0123456789ab";
    const FILE: &str = "dsh-subprocess-aB3dE9/dsh-subprocess-41-2-0123456789ab-stdout.log";

    fn cited(text: &str) -> Vec<&str> {
        cited_in(text).into_iter().map(|citation| citation.text).collect()
    }

    #[test]
    fn notices_give_their_paths_on_every_system() {
        for (temp, separator) in [("/tmp/", "/"), ("/my dsh-temp, 临时/", "/"), (r"C:\Users\张 三\Temp\", r"\")] {
            let [dir, out] = [DIR, FILE].map(|path| format!("{temp}{}", path.replace('/', separator)));
            let err = out.replace("stdout", "stderr");
            assert_eq!(cited(&format!("(Full grep result stored at: {dir}{separator}0a-grep.txt. Use read)")), [&dir]);
            assert_eq!(cited(&format!("tail\n[output truncated; full output: {out}]")), [&out]);
            assert_eq!(cited(&format!("[some output was dropped; full output: {out}, {err}]")), [&out, &err]);
        }
    }

    #[test]
    fn no_other_form_is_a_citation() {
        assert_eq!(cited(&format!("$ find /tmp\n/tmp/{DIR}\n/tmp/{FILE}")), [""; 0]);
        for path in [
            "(unavailable)".to_owned(),
            "/home/me/notes.log".to_owned(),
            format!("\n/tmp/{FILE}"),
            format!("/tmp/my-{FILE}"),
            format!("/tmp/{FILE}s"),
            format!("/tmp/{DIR}c"),
            format!("/tmp/{}", DIR.replace("aB3dE9", "test")),
            format!("/tmp/{}", DIR.replace("session", "../session")),
            format!("/tmp/{}", FILE.replace("41", "")),
            format!("/tmp/{}", FILE.replace("stdout", "notes")),
        ] {
            assert_eq!(cited(&format!("full output: {path}]")), [""; 0], "{path}");
        }
        let of_length = |length: usize| format!("full output: /{}/{DIR}", "x".repeat(length - DIR.len() - 2));
        assert_eq!([MAX_PATH, MAX_PATH + 1].map(|length| cited(&of_length(length)).len()), [1, 0]);
    }

    #[test]
    fn only_a_plain_local_folder_is_looked_at() {
        let local = if cfg!(windows) { r"C:\Temp\" } else { "/tmp/" };
        let is_plain = |temp: &str| Citation::parse(&format!("{temp}{DIR}")).unwrap().temp().is_some();
        assert!(is_plain(local));
        for temp in ["tmp/", &format!("{local}../"), r"\\nas\me\", "//nas/me/", r"\/nas\me\", r"\\?\UNC\nas\me\"] {
            assert!(!is_plain(temp), "{temp}");
        }
    }
}
