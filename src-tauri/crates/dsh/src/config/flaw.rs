//! What DSH rejects in a file that it parses as it starts, and what can be put in that file's place.

use std::io::Read;

use serde_json::Value;

use super::{File, Role};
use crate::records::{read_bytes, salvage, unit_fault};
use crate::yaml::{self, Unparsed};
use crate::{At, Result, json};

#[derive(Debug, Clone, PartialEq)]
pub struct Flaw {
    /// It quotes nothing of the file.
    pub cause: String,
    pub mending: Mending,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Mending {
    /// This says all that the file says.
    Same(Vec<u8>),
    /// This is what can be read of it.
    Part(Vec<u8>),
    /// DSH starts without the file, with its defaults.
    Remove,
    /// The same, but the file is text that its author can put right.
    EditOrRemove,
    None,
}

impl File {
    pub fn flaw(&self) -> Result<Option<Flaw>> {
        // Only its plugin knows more of it, and it can be large.
        if self.role == Role::PluginRecords && !self.starts_with_mark()? {
            return Ok(None);
        }
        Ok(read_bytes(&self.path)?.and_then(|bytes| self.flaw_in(&bytes)))
    }

    fn starts_with_mark(&self) -> Result<bool> {
        let mut start = Vec::new();
        std::fs::File::open(&self.path).and_then(|file| file.take(3).read_to_end(&mut start)).at(&self.path)?;
        Ok(encoding_rs::Encoding::for_bom(&start).is_some())
    }

    fn flaw_in(&self, bytes: &[u8]) -> Option<Flaw> {
        let cause = self.rejection(bytes)?;
        let unmarked = salvage::without_byte_order_mark(bytes);
        let text = unmarked.as_ref().map_or(bytes, String::as_bytes);
        let (whole, text) = (text, &text[..text.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)]);
        // Zeros in YAML may stand where more lines were.
        let is_complete = !self.is_yaml() || text.len() == whole.len();
        let kept = |bytes: Vec<u8>| if is_complete { Mending::Same(bytes) } else { Mending::Part(bytes) };
        let says_nothing = || yaml::parse(&String::from_utf8_lossy(text)) == Ok(Value::Null);
        let mending = match self.role {
            _ if self.rejection(text).is_none() => kept(text.to_owned()),
            Role::PluginRecords => return None,
            Role::Patches if says_nothing() => kept([text, if text.is_empty() { b"[]\n" } else { b"\n[]\n" }].concat()),
            Role::Patches | Role::Settings if !text.contains(&0) && str::from_utf8(text).is_ok() => {
                Mending::EditOrRemove
            }
            Role::Patches | Role::Settings | Role::Proxy | Role::Schedule => Mending::Remove,
            Role::Manifest { is_shipped } => match salvage::readable_part(text).filter(has_whole_list_of_bundles) {
                Some(part) => Mending::Part(json::write_pretty(&part).into_bytes()),
                None if is_shipped => Mending::Remove,
                None => Mending::None,
            },
            Role::BundleManifest | Role::BundlePatches => Mending::None,
        };
        Some(Flaw { cause, mending })
    }

    fn is_yaml(&self) -> bool {
        matches!(self.role, Role::Patches | Role::BundlePatches | Role::Settings)
    }

    /// Node reads what is not UTF-8 as U+FFFD, which harms no comment or string.
    fn rejection(&self, bytes: &[u8]) -> Option<String> {
        let text = String::from_utf8_lossy(bytes);
        let cause = match encoding_rs::Encoding::for_bom(bytes) {
            Some((encoding, _)) if encoding != encoding_rs::UTF_8 => "it is saved as UTF-16",
            Some(_) if !self.is_yaml() => "it starts with a byte-order mark",
            _ if text.contains('\0') => "it has zeros in place of text",
            _ if self.role != Role::Settings && text.trim().is_empty() => "it is empty",
            _ if self.is_yaml() => return self.yaml_rejection(&text),
            _ => return self.json_rejection(&text),
        };
        Some(cause.to_owned())
    }

    fn yaml_rejection(&self, text: &str) -> Option<String> {
        let cause = match (yaml::parse(text), self.role) {
            (Err(Unparsed::Unsure), _) | (Ok(Value::Object(_) | Value::Null), Role::Settings) => return None,
            (Err(error), _) => return Some(error.to_string()),
            (Ok(Value::String(word)), Role::Settings) if ["", "~", "null"].contains(&word.as_str()) => return None,
            (Ok(_), Role::Settings) => "it is not a mapping",
            (Ok(Value::Array(patches)), _) if patches.iter().all(|it| it.is_object() || it.is_null()) => return None,
            (Ok(_), _) => "it is not a list of patches",
        };
        Some(cause.to_owned())
    }

    fn json_rejection(&self, text: &str) -> Option<String> {
        let document: Value = match json::parse(text) {
            Ok(document) => document,
            Err(error) => return Some(format!("line {} is not valid JSON", error.line())),
        };
        let bundles = &document["dsh"]["profile"]["bundles"];
        let cause = match self.role {
            Role::Schedule | Role::PluginRecords => unit_fault(&document, self.path.file_stem()?.to_str()?)?,
            _ if !document.is_object() => "it is not a JSON object",
            Role::Manifest { .. } if !bundles.is_null() && !bundles.is_array() => "its bundles are not a list",
            _ => return None,
        };
        Some(cause.to_owned())
    }
}

/// A profile needs DSH's base and an app. With less, DSH would start and serve nothing.
fn has_whole_list_of_bundles(manifest: &Value) -> bool {
    manifest["dsh"]["profile"]["bundles"].as_array().is_some_and(|bundles| bundles.len() >= 2)
}

#[cfg(test)]
mod tests {
    use super::*;

    const WEB: Role = Role::Manifest { is_shipped: true };

    fn mending(role: Role, bytes: impl AsRef<[u8]>) -> Option<Mending> {
        File { path: "schedule.json".into(), role }.flaw_in(bytes.as_ref()).map(|flaw| flaw.mending)
    }

    fn utf16(text: &str) -> Vec<u8> {
        format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
    }

    #[test]
    fn what_dsh_takes_has_no_flaw() {
        for (role, text) in [
            (Role::Patches, &b"\xEF\xBB\xBF[]"[..]),
            (Role::Patches, b"# \xD6\xD0\xCE\xC4\r\n- id: a\r\n  disabled: !!js x()\r\n"),
            (Role::Patches, b"- &a {id: a}\n- *a\n- {<<: *a, id: b}"),
            (Role::Patches, b"- id: a\n  config: {\n    b: [\n  1\n  ]\n  }\n"),
            (Role::Patches, b"- id: a\n  config:\n    b: \"one\n    two\"\n"),
            (Role::Settings, b""),
            (Role::Settings, b"---\n"),
            (Role::Settings, b"\xEF\xBB\xBFa: 1"),
            (WEB, b"{}"),
            (Role::Schedule, br#"{"unit": {"name": "schedule", "version": 9}, "tables": {}}"#),
            (Role::PluginRecords, b"\xEF\xBB\xBF{\"of\": \"no unit\"}"),
        ] {
            assert_eq!(mending(role, text), None, "{}", text.escape_ascii());
        }
    }

    #[test]
    fn only_what_loses_nothing_is_the_same() {
        let (same, part) = (|it: &str| Mending::Same(it.into()), |it: &str| Mending::Part(it.into()));
        let two = serde_json::json!({"dsh": {"profile": {"bundles": ["a", "b"]}}});
        for (role, bytes, expected) in [
            (WEB, "\u{FEFF}{}".into(), same("{}")),
            (WEB, utf16("{\"名\": 1}"), same("{\"名\": 1}")),
            (WEB, "{}\0\0".into(), same("{}")),
            (WEB, r#"{"dsh": {"profile": {"bundles": ["a", "b",]}}}"#.into(), part(&json::write_pretty(&two))),
            (WEB, r#"{"dsh": {"profile": {"bundles": ["a", "b"#.into(), Mending::Remove),
            (WEB, r#"{"dsh": {"profile": {"bundles": "a"}}}"#.into(), Mending::Remove),
            (WEB, "[]".into(), Mending::Remove),
            (Role::Manifest { is_shipped: false }, vec![], Mending::None),
            (Role::Patches, vec![], same("[]\n")),
            (Role::Patches, "# - id: a".into(), same("# - id: a\n[]\n")),
            (Role::Patches, utf16("- id: a"), same("- id: a")),
            (Role::Patches, vec![0; 9], part("[]\n")),
            (Role::Patches, "- id: a\n\0".into(), part("- id: a\n")),
            (Role::Patches, "- id\0: a".into(), Mending::Remove),
            (Role::Patches, "[]\n- id: a".into(), Mending::EditOrRemove),
            (Role::Patches, "- id: a\n b: 1".into(), Mending::EditOrRemove),
            (Role::Patches, "- id: a\n\tb: 1".into(), Mending::EditOrRemove),
            (Role::Patches, "- id: a\n  id: b".into(), Mending::EditOrRemove),
            (Role::Patches, "[]\n---\n[]".into(), Mending::EditOrRemove),
            (Role::Patches, "id: a".into(), Mending::EditOrRemove),
            (Role::Patches, "- a".into(), Mending::EditOrRemove),
            (Role::Settings, "- a".into(), Mending::EditOrRemove),
            (Role::Settings, vec![0; 9], part("")),
            (Role::BundlePatches, vec![], Mending::None),
            (Role::Schedule, "{}".into(), Mending::Remove),
        ] {
            assert_eq!(mending(role, &bytes), Some(expected), "{}", bytes.escape_ascii());
        }
    }
}
