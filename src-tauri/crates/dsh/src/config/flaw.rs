//! What DSH rejects in a file that it parses as it starts, and what can be put in that file's place.

use std::io::Read;

use serde_json::Value;

use super::{ConfigFile, ConfigRole};
use crate::records::{read_bytes, salvage, unit_fault};
use crate::yaml::{self, Unparsed};
use crate::{At, Result, json};

#[derive(Debug, Clone, PartialEq)]
pub struct ConfigFlaw {
    /// It quotes nothing of the file but the names of bundles.
    pub cause: String,
    pub mending: Mending,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Mending {
    /// This says all that the file says.
    Same(Vec<u8>),
    /// This is all that is left of a file that was cut short.
    Part(Vec<u8>),
    /// Nothing of the user's is left in it. DSH starts without the file, with its defaults.
    Remove,
    /// DSH starts without it too, but it has intact text, which its author can put right.
    EditOrRemove,
    None,
}

impl ConfigFile {
    pub fn flaw(&self) -> Result<Option<ConfigFlaw>> {
        // Only its plugin knows more of it, and it can be large.
        if self.role == ConfigRole::PluginRecords && !self.starts_with_mark()? {
            return Ok(None);
        }
        Ok(read_bytes(&self.path)?.and_then(|bytes| self.flaw_in(&bytes)))
    }

    fn starts_with_mark(&self) -> Result<bool> {
        let mut start = Vec::new();
        std::fs::File::open(&self.path).and_then(|file| file.take(3).read_to_end(&mut start)).at(&self.path)?;
        Ok(encoding_rs::Encoding::for_bom(&start).is_some())
    }

    fn flaw_in(&self, bytes: &[u8]) -> Option<ConfigFlaw> {
        let cause = self.rejection(bytes)?;
        let unmarked = salvage::without_byte_order_mark(bytes);
        let whole = unmarked.as_ref().map_or(bytes, String::as_bytes);
        let text = &whole[..whole.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)];
        let kept = |bytes: Vec<u8>| {
            // Zeros in YAML may stand where more lines were.
            if self.is_yaml() && text.len() < whole.len() {
                let cause = format!("{cause}; all before them is kept, and what stood there is gone");
                return Some(ConfigFlaw { cause, mending: Mending::Part(bytes) });
            }
            Some(ConfigFlaw { cause: cause.clone(), mending: Mending::Same(bytes) })
        };
        let Some(inner_cause) = self.rejection(text) else { return kept(text.to_owned()) };
        let mending = match self.role {
            ConfigRole::PluginRecords => return None,
            ConfigRole::Patches if yaml::parse(&String::from_utf8_lossy(text)) == Ok(Value::Null) => {
                return kept([text, if text.is_empty() { b"[]\n" } else { b"\n[]\n" }].concat());
            }
            ConfigRole::Manifest { is_shipped } if salvage::is_cut(whole) => {
                return Some(cut_manifest(text, is_shipped));
            }
            ConfigRole::Schedule if has_no_task(whole) => Mending::Remove,
            ConfigRole::Proxy => Mending::Remove,
            ConfigRole::Patches
            | ConfigRole::Settings
            | ConfigRole::Schedule
            | ConfigRole::Manifest { is_shipped: true } => Mending::EditOrRemove,
            ConfigRole::Manifest { is_shipped: false } | ConfigRole::BundleManifest | ConfigRole::BundlePatches => {
                Mending::None
            }
        };
        // Whoever corrects it needs the line, whatever its encoding.
        Some(ConfigFlaw { cause: if text.is_empty() { cause } else { inner_cause }, mending })
    }

    fn is_yaml(&self) -> bool {
        matches!(self.role, ConfigRole::Patches | ConfigRole::BundlePatches | ConfigRole::Settings)
    }

    /// Node reads what is not UTF-8 as U+FFFD, which harms no comment or string.
    fn rejection(&self, bytes: &[u8]) -> Option<String> {
        let text = String::from_utf8_lossy(bytes);
        let cause = match encoding_rs::Encoding::for_bom(bytes) {
            Some((encoding, _)) if encoding != encoding_rs::UTF_8 => "it is saved as UTF-16",
            Some(_) if !self.is_yaml() => "it starts with a byte-order mark",
            _ if text.contains('\0') => {
                let line = text.chars().take_while(|&c| c != '\0').filter(|&c| c == '\n').count() + 1;
                return Some(format!("line {line} has zeros in place of text"));
            }
            _ if self.role != ConfigRole::Settings && text.trim().is_empty() => "it is empty",
            _ if self.is_yaml() => return self.yaml_rejection(&text),
            _ => return self.json_rejection(&text),
        };
        Some(cause.to_owned())
    }

    fn yaml_rejection(&self, text: &str) -> Option<String> {
        let parsed = if self.role == ConfigRole::Settings { yaml::parse(text) } else { yaml::parse_patches(text) };
        let cause = match (parsed, self.role) {
            (Err(Unparsed::Unsure), _) | (Ok(Value::Object(_) | Value::Null), ConfigRole::Settings) => return None,
            (Err(error), _) => return Some(error.to_string()),
            (Ok(Value::String(word)), ConfigRole::Settings) if ["", "~", "null"].contains(&word.as_str()) => {
                return None;
            }
            (Ok(_), ConfigRole::Settings) => "it is not a mapping",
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
            ConfigRole::Schedule | ConfigRole::PluginRecords => {
                unit_fault(&document, self.path.file_stem()?.to_str()?)?
            }
            _ if !document.is_object() => "it is not a JSON object",
            ConfigRole::Manifest { .. } if !bundles.is_null() && !bundles.is_array() => "its bundles are not a list",
            _ => return None,
        };
        Some(cause.to_owned())
    }
}

fn cut_manifest(text: &[u8], is_shipped: bool) -> ConfigFlaw {
    let part = salvage::readable_part(text).unwrap_or_default();
    let bundles = part["dsh"]["profile"]["bundles"].as_array().into_iter().flatten();
    let bundles: Vec<_> = bundles.filter_map(Value::as_str).collect();
    let names_a_plugin = part["dependencies"].as_object().is_some_and(|it| !it.is_empty())
        || bundles.iter().any(|name| *name != "@deepseek-ai/dsh-base");
    // A profile needs DSH's base and an app. With less, DSH would start and serve nothing.
    let (rest, mending) = if bundles.len() >= 2 {
        let rest = format!("the bundles {} are kept, and any after them are gone", bundles.join(", "));
        (rest, Mending::Part(json::write_pretty(&part).into_bytes()))
    } else if !is_shipped {
        ("its list of bundles is gone".to_owned(), Mending::None)
    } else if names_a_plugin {
        ("its list of bundles is gone, but it still names plugins".to_owned(), Mending::EditOrRemove)
    } else {
        ("no plugin is left in it, and DSH makes a new one with its own bundles only".to_owned(), Mending::Remove)
    };
    ConfigFlaw { cause: format!("it is {}; {rest}", if text.is_empty() { "blank" } else { "cut short" }), mending }
}

fn has_no_task(schedule: &[u8]) -> bool {
    let part = salvage::readable_part(schedule).unwrap_or_default();
    let mut tables = part["tables"].as_object().into_iter().flat_map(|tables| tables.values());
    salvage::is_cut(schedule) && tables.all(|table| table.as_object().is_some_and(|it| it.is_empty()))
}

#[cfg(test)]
mod tests {
    use super::*;

    const WEB: ConfigRole = ConfigRole::Manifest { is_shipped: true };

    fn mending(role: ConfigRole, bytes: impl AsRef<[u8]>) -> Option<Mending> {
        ConfigFile { path: "schedule.json".into(), role, is_in_use: true }
            .flaw_in(bytes.as_ref())
            .map(|flaw| flaw.mending)
    }

    fn utf16(text: &str) -> Vec<u8> {
        format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
    }

    #[test]
    fn what_dsh_takes_has_no_flaw() {
        for (role, text) in [
            (ConfigRole::Patches, &b"\xEF\xBB\xBF[]"[..]),
            (ConfigRole::Patches, b"# \xD6\xD0\xCE\xC4\r\n- id: a\r\n  disabled: !!js x()\r\n"),
            (ConfigRole::Patches, b"- &a {id: a}\n- *a\n- {<<: *a, id: b}"),
            (ConfigRole::Patches, b"- id: a\n  config: {\n    b: [\n  1\n  ]\n  }\n"),
            (ConfigRole::Patches, b"- id: a\n  config:\n    b: \"one\n    two\"\n"),
            (ConfigRole::Patches, b"- name: \"x\"#note"),
            (ConfigRole::Patches, b"- config: {list: [a,\n\tb]}"),
            (ConfigRole::Patches, br#"- a: "\ud83d\ude00""#),
            (ConfigRole::Patches, b"- a: !!js a ? b : c"),
            (ConfigRole::Patches, b"# \x1b\n- a: \"\\e\"\n-\t{id: a}\n- b: !!str 1"),
            (ConfigRole::Patches, b"- l: [a\n  ]  b, {c: d\n    e}]\n"),
            (ConfigRole::Patches, b"- l: {a: b\n  } c: d\n"),
            (ConfigRole::Patches, b"[? :  {id: a,\n   c: 1}\n]\n"),
            (ConfigRole::Patches, b"- l: [a\n  , e] s: x\n"),
            (ConfigRole::Patches, b"- u:\n    - \n   - a\n"),
            (ConfigRole::Patches, b"- u: &x\n  !\n    - a\n"),
            (ConfigRole::Patches, b"- l: {c: d\n\t    }\n"),
            (ConfigRole::Patches, b"- d: one\n  ? two\n  \tl: a\n"),
            (ConfigRole::Patches, b"- {: a, '': b}"),
            (ConfigRole::Settings, b"a: !foo b"),
            (ConfigRole::Settings, b""),
            (ConfigRole::Settings, b"---\n"),
            (ConfigRole::Settings, b"\xEF\xBB\xBFa: 1"),
            (WEB, b"{}"),
            (ConfigRole::Schedule, br#"{"unit": {"name": "schedule", "version": 9}, "tables": {}}"#),
            (ConfigRole::PluginRecords, b"\xEF\xBB\xBF{\"of\": \"no unit\"}"),
        ] {
            assert_eq!(mending(role, text), None, "{}", text.escape_ascii());
        }
    }

    #[test]
    fn no_slip_in_a_manifest_costs_any_of_it() {
        let bundles = ["@deepseek-ai/dsh-base", "@deepseek-ai/dsh-web-app", "a", "b"];
        let manifest =
            serde_json::json!({"dependencies": {"a": "1", "b": "2"}, "dsh": {"profile": {"bundles": bundles}}});
        for text in [json::write_pretty(&manifest), manifest.to_string()] {
            let marks = text.match_indices(['{', '}', '[', ']', ',', ':', '"']);
            for (at, mark) in marks {
                for instead in ["", &format!("// {mark}"), &format!(",{mark}"), &mark.repeat(2)] {
                    let slipped = format!("{}{instead}{}", &text[..at], &text[at + 1..]);
                    assert!(matches!(mending(WEB, &slipped), None | Some(Mending::EditOrRemove)), "{slipped}");
                }
            }
        }
    }

    #[test]
    fn the_cause_names_the_line_or_what_is_kept() {
        let cause =
            |bytes: &[u8]| ConfigFile { path: "".into(), role: WEB, is_in_use: true }.flaw_in(bytes).unwrap().cause;
        assert_eq!(cause(&utf16("{\n\"a\": 1\n\"b\": 2}")), "line 3 is not valid JSON");
        assert_eq!(
            cause(br#"{"dsh": {"profile": {"bundles": ["a", "b", "c"#),
            "it is cut short; the bundles a, b are kept, and any after them are gone"
        );
    }

    #[test]
    fn only_what_loses_nothing_is_the_same() {
        let (same, part) = (|it: &str| Mending::Same(it.into()), |it: &str| Mending::Part(it.into()));
        let two = serde_json::json!({"dsh": {"profile": {"bundles": ["a", "b"]}}});
        for (role, bytes, expected) in [
            (WEB, "\u{FEFF}{}".into(), same("{}")),
            (WEB, utf16("{\"名\": 1}"), same("{\"名\": 1}")),
            (WEB, "{}\0\0".into(), same("{}")),
            (WEB, r#"{"dsh": {"profile": {"bundles": ["a", "b", "c"#.into(), part(&json::write_pretty(&two))),
            (WEB, r#"{"dsh": {"profile": {"bundles": ["a", "b",]}}}"#.into(), Mending::EditOrRemove),
            (WEB, r#"{"dsh": {"profile": {"bundles": ["@deepseek-ai/dsh-base", "b"#.into(), Mending::Remove),
            (WEB, r#"{"dependencies": {"a": "1"}, "dsh": {"pro"#.into(), Mending::EditOrRemove),
            (WEB, "{\"dsh\": \0\0\0: {\"bundles\": [\"a\"]}}}".into(), Mending::EditOrRemove),
            (WEB, vec![0; 9], Mending::Remove),
            (WEB, r#"{"dsh": {"profile": {"bundles": ["a", "b"#.into(), Mending::EditOrRemove),
            (WEB, r#"{"dsh": {"profile": {"bundles": "a"}}}"#.into(), Mending::EditOrRemove),
            (WEB, "[]".into(), Mending::EditOrRemove),
            (ConfigRole::Manifest { is_shipped: false }, vec![], Mending::None),
            (ConfigRole::Patches, vec![], same("[]\n")),
            (ConfigRole::Patches, "# - id: a".into(), same("# - id: a\n[]\n")),
            (ConfigRole::Patches, utf16("- id: a"), same("- id: a")),
            (ConfigRole::Patches, vec![0; 9], part("[]\n")),
            (ConfigRole::Patches, "- id: a\n\0".into(), part("- id: a\n")),
            (ConfigRole::Patches, "- id\0: a".into(), Mending::EditOrRemove),
            (ConfigRole::Patches, b"# \xD6\xD0\n- id: a\n b: 1".into(), Mending::EditOrRemove),
            (ConfigRole::Patches, "- a: !foo b".into(), Mending::EditOrRemove),
            (ConfigRole::Patches, "- a: x\x1b[0m".into(), Mending::EditOrRemove),
            (ConfigRole::Patches, "-\tid: a".into(), Mending::EditOrRemove),
            (ConfigRole::Patches, r#"- a: "C:\Users""#.into(), Mending::EditOrRemove),
            (ConfigRole::Patches, "- name: @scope/x".into(), Mending::EditOrRemove),
            (ConfigRole::Schedule, r#"{"tables": {"tasks": {"a": {} "b": {}}}}"#.into(), Mending::EditOrRemove),
            (ConfigRole::Schedule, r#"{"tables": {"tasks": {"a": {}, "b"#.into(), Mending::EditOrRemove),
            (ConfigRole::Schedule, r#"{"tables": {"tasks": {"#.into(), Mending::Remove),
            (ConfigRole::Patches, "[]\n- id: a".into(), Mending::EditOrRemove),
            (ConfigRole::Patches, "- id: a\n b: 1".into(), Mending::EditOrRemove),
            (ConfigRole::Patches, "- id: a\n\tb: 1".into(), Mending::EditOrRemove),
            (ConfigRole::Patches, "- id: a\n  id: b".into(), Mending::EditOrRemove),
            (ConfigRole::Patches, "[]\n---\n[]".into(), Mending::EditOrRemove),
            (ConfigRole::Patches, "id: a".into(), Mending::EditOrRemove),
            (ConfigRole::Patches, "- a".into(), Mending::EditOrRemove),
            (ConfigRole::Settings, "- a".into(), Mending::EditOrRemove),
            (ConfigRole::Settings, vec![0; 9], part("")),
            (ConfigRole::BundlePatches, vec![], Mending::None),
            (ConfigRole::Schedule, "{}".into(), Mending::EditOrRemove),
        ] {
            assert_eq!(mending(role, &bytes), Some(expected), "{}", bytes.escape_ascii());
        }
    }
}
