//! The names that DSH gives to project directories, session directories and logs.

use std::fmt::Write;

use sha2::{Digest, Sha256};

use crate::Encoding;

pub const LOCK_FILE: &str = "session.lock";
const MAX_PROJECT_KEY: usize = 251;

/// DSH escapes UTF-16 code units, so one emoji gives two escapes.
fn push_escaped(name: &mut String, unit: u16) {
    match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii_alphanumeric() || b"._-".contains(&byte) => name.push(char::from(byte)),
        _ => write!(name, "~{unit:04X}").expect("a String accepts every write"),
    }
}

/// The name of a session's directory.
pub fn escape_id(id: &str) -> String {
    if matches!(id, "." | "..") {
        return "~002E".repeat(id.len());
    }
    let mut name = String::with_capacity(id.len());
    id.encode_utf16().for_each(|unit| push_escaped(&mut name, unit));
    name
}

/// The id that a directory's name stands for.
pub fn unescape_id(name: &str) -> String {
    let mut pieces = name.split('~');
    let mut units: Vec<u16> = pieces.next().unwrap_or_default().encode_utf16().collect();
    for piece in pieces {
        match piece.get(..4).and_then(|digits| u16::from_str_radix(digits, 16).ok()) {
            Some(unit) => units.extend([unit].into_iter().chain(piece[4..].encode_utf16())),
            None => units.extend("~".encode_utf16().chain(piece.encode_utf16())),
        }
    }
    String::from_utf16_lossy(&units)
}

/// The name of the directory that holds the sessions of `cwd`. Different folders can share one.
pub fn project_key(cwd: Option<&str>) -> String {
    let Some(cwd) = cwd else { return "_no-cwd".to_owned() };
    let mut key = String::with_capacity(cwd.len());
    let mut after_separator = false;
    for unit in cwd.encode_utf16() {
        let separator = u8::try_from(unit).is_ok_and(|byte| b"/\\:".contains(&byte));
        if !separator {
            push_escaped(&mut key, unit);
        } else if !after_separator {
            key.push('-');
        }
        after_separator = separator;
    }
    let key = match key.trim_start_matches('-') {
        "" => "root",
        rest => &rest[..rest.len().min(MAX_PROJECT_KEY)],
    };
    format!("--{key}--")
}

pub fn log_name(format: u32, encoding: Encoding) -> String {
    let version = if format == 0 { String::new() } else { format!(".v{format}") };
    let suffix = if encoding == Encoding::Zstd { ".zstd" } else { "" };
    format!("session{version}.jsonl{suffix}")
}

/// Whether DSH refuses to start when a file of this name lies directly in a project directory.
pub fn ends_like_a_log(name: &str) -> bool {
    name.trim_end_matches(".zstd").ends_with(".jsonl")
}

/// The format and encoding of a generation file; None for any name that DSH ignores.
pub fn parse_log_name(name: &str) -> Option<(u32, Encoding)> {
    let (plain, encoding) = name.strip_suffix(".zstd").map_or((name, Encoding::Plain), |rest| (rest, Encoding::Zstd));
    let format = match plain.strip_prefix("session")?.strip_suffix(".jsonl")? {
        "" => 0,
        version => version.strip_prefix(".v")?.parse().ok()?,
    };
    (log_name(format, encoding) == name).then_some((format, encoding))
}

/// A UUID that looks random and depends on `seed` alone.
pub fn uuid(seed: &str) -> String {
    let digest = Sha256::digest(seed);
    uuid::Builder::from_random_bytes(std::array::from_fn(|index| digest[index])).into_uuid().to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn project_keys_match_dsh() {
        for (cwd, key) in [
            ("/home/me/app", "--home-me-app--"),
            (r"C:\Users\me\My App", "--C-Users-me-My~0020App--"),
            (r"\\server\share\app", "--server-share-app--"),
            ("/", "--root--"),
            ("/srv/项目/", "--srv-~9879~76EE---"),
            ("/a/-b", "--a--b--"),
            ("/x/😀", "--x-~D83D~DE00--"),
            ("/a~b", "--a~007Eb--"),
        ] {
            assert_eq!(project_key(Some(cwd)), key);
        }
        assert_eq!(project_key(None), "_no-cwd");
    }

    #[test]
    fn a_long_key_is_cut_even_inside_an_escape() {
        assert_eq!(project_key(Some(&"项".repeat(60))), format!("--{}~--", "~9879".repeat(50)));
    }

    #[test]
    fn an_id_never_names_another_directory() {
        for id in ["..", ".", "../../etc", r"C:\x", "a~b", "😀 会话"] {
            let name = escape_id(id);
            assert!(!name.contains(['/', '\\', ':']) && !matches!(name.as_str(), "." | ".."), "{name}");
            assert_eq!(unescape_id(&name), id);
        }
    }

    #[test]
    fn only_exact_names_are_generations() {
        assert_eq!(parse_log_name("session.jsonl"), Some((0, Encoding::Plain)));
        assert_eq!(parse_log_name("session.v12.jsonl.zstd"), Some((12, Encoding::Zstd)));
        for name in ["session.v0.jsonl.zstd", "session.v04.jsonl", "session.v+4.jsonl", "session.jsonl.zstd.bak"] {
            assert_eq!(parse_log_name(name), None, "{name}");
        }
    }
}
