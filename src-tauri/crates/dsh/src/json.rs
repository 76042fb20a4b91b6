//! JSON as JavaScript writes it: a string may hold half of a surrogate pair, which `serde_json` rejects.

use std::borrow::Cow;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::LazyLock;

use serde::de::{self, DeserializeOwned, DeserializeSeed, IgnoredAny, MapAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

/// Stands in for the `\u` of a lone surrogate while a document is edited. Random, so that no real text holds it.
static STAND_IN: LazyLock<String> = LazyLock::new(|| uuid::Uuid::new_v4().simple().to_string());

/// Tells whether a file is still as it was read. It holds only within one run of the program.
pub fn fingerprint(bytes: &[u8]) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(bytes)
}

/// Parses for reading: a lone surrogate becomes U+FFFD.
pub fn parse<T: DeserializeOwned>(text: &str) -> serde_json::Result<T> {
    serde_json::from_str(&well_formed(text))
}

/// JSON text with U+FFFD for each lone surrogate. Borrowed when it has none.
pub(crate) fn well_formed(text: &str) -> Cow<'_, str> {
    replace_lone_surrogates(text, |_| "\u{FFFD}".to_owned())
}

/// Parses the member at `path`, and looks at nothing that follows it.
pub fn parse_member<T: DeserializeOwned>(text: &str, path: &[&'static str]) -> serde_json::Result<T> {
    let mut found = None;
    let sought = Seek { path, found: &mut found }.deserialize(&mut serde_json::Deserializer::from_str(text));
    match found {
        Some(member) => parse(member.get()),
        None => sought.and_then(|()| Err(de::Error::custom(format!("missing field `{}`", path.join("."))))),
    }
}

/// Leaves its object unfinished, which serde calls an error, so the member goes out by a side door.
struct Seek<'a, 'text> {
    path: &'a [&'static str],
    found: &'a mut Option<&'text RawValue>,
}

impl<'text> DeserializeSeed<'text> for Seek<'_, 'text> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'text>>(self, deserializer: D) -> Result<(), D::Error> {
        if self.path.is_empty() {
            *self.found = Some(de::Deserialize::deserialize(deserializer)?);
            return Ok(());
        }
        deserializer.deserialize_map(self)
    }
}

impl<'text> Visitor<'text> for Seek<'_, 'text> {
    type Value = ();

    fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'text>>(self, mut object: A) -> Result<(), A::Error> {
        while let Some(key) = object.next_key::<&RawValue>()? {
            if key.get().trim_matches('"') == self.path[0] {
                return object.next_value_seed(Seek { path: &self.path[1..], found: self.found });
            }
            object.next_value::<IgnoredAny>()?;
        }
        Ok(())
    }
}

/// Parses for editing: [`write`] and [`write_pretty`] give each lone surrogate back. A byte-order mark is dropped.
pub fn parse_document(text: &str) -> serde_json::Result<Value> {
    let text = text.trim_start_matches('\u{FEFF}');
    serde_json::from_str(&replace_lone_surrogates(text, |digits| format!("{}{digits}", *STAND_IN)))
}

pub fn write(document: &Value) -> String {
    document.to_string().replace(&*STAND_IN, "\\u")
}

/// As DSH writes its record files: two-space indent and a final newline.
pub fn write_pretty(document: &Value) -> String {
    format!("{document:#}\n").replace(&*STAND_IN, "\\u")
}

/// A string from [`parse_document`], for people to read.
pub fn readable(text: &str) -> String {
    let mut pieces = text.split(&*STAND_IN);
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |text, piece| text + "\u{FFFD}" + piece.get(4..).unwrap_or_default())
}

/// DSH leaves an optional key out, and rejects it as null.
pub fn set_or_remove(object: &mut Value, key: &str, text: Option<&str>) {
    match (object.as_object_mut(), text) {
        (Some(object), Some(text)) => _ = object.insert(key.to_owned(), text.into()),
        (Some(object), None) => _ = object.shift_remove(key),
        (None, _) => {}
    }
}

fn replace_lone_surrogates(text: &str, replacement: impl Fn(&str) -> String) -> Cow<'_, str> {
    let unit_at = |at: usize| u16::from_str_radix(text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let mut mended = String::new();
    let (mut copied, mut scanned) = (0, 0);
    for at in memchr::memchr_iter(b'\\', text.as_bytes()) {
        if at < scanned {
            continue;
        }
        scanned = at + 2;
        match unit_at(at) {
            Some(0xD800..0xDC00) if matches!(unit_at(at + 6), Some(0xDC00..0xE000)) => scanned = at + 12,
            Some(0xD800..0xE000) => {
                mended.push_str(&text[copied..at]);
                mended.push_str(&replacement(&text[at + 2..at + 6]));
                copied = at + 6;
            }
            _ => {}
        }
    }
    if copied == 0 { Cow::Borrowed(text) } else { Cow::Owned(mended + &text[copied..]) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_lone_surrogates_are_replaced() {
        let text: String = parse(r#""a\ud83d b\ude00 \ud83d\ude00 \\ud83d \ud83d\ud83d\ude00""#).unwrap();
        assert_eq!(text, "a\u{FFFD} b\u{FFFD} 😀 \\ud83d \u{FFFD}😀");
    }

    #[test]
    fn a_member_is_found_by_its_whole_path() {
        let text = r#"{"b": 1, "x": {"a": {"b": 2}}, "a": {"x": ["b"], "b": "cut \ud83d", "c": 3}, "never read"#;
        assert_eq!(parse_member::<String>(text, &["a", "b"]).unwrap(), "cut \u{FFFD}");
        assert_eq!(parse_member::<u32>(text, &["a", "c"]).unwrap(), 3);
        assert!(parse_member::<u32>(text, &["a", "d"]).is_err());
        assert_eq!(parse_member::<u32>("{}", &["a"]).unwrap_err().to_string(), "missing field `a`");
    }

    #[test]
    fn an_edited_document_keeps_its_lone_surrogates_and_key_order() {
        let mut document = parse_document("\u{FEFF}{\"z\":\"cut \\ud83d\",\"a\":1}").unwrap();
        assert_eq!(readable(document["z"].as_str().unwrap()), "cut \u{FFFD}");
        document["a"] = 2.into();
        assert_eq!(write(&document), r#"{"z":"cut \ud83d","a":2}"#);
    }
}
