//! A JSON tree that borrows from its line and leaves the bulk of a log unparsed.

use std::borrow::Cow;
use std::collections::HashSet;
use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Index;

use serde::de::{DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use crate::json;

/// The largest integer that JavaScript counts exactly.
pub const MAX_SAFE: i64 = (1 << 53) - 1;
/// No rule looks deeper, and DSH sets no limit on nesting.
const DEPTH: u32 = 24;

#[derive(Debug, Clone, PartialEq)]
pub enum Json<'a> {
    Absent,
    Null,
    Flag(bool),
    Integer(i64),
    Number(f64),
    Text(Cow<'a, str>),
    List(Vec<Json<'a>>),
    Object(Vec<(Cow<'a, str>, Json<'a>)>),
    /// Valid JSON text, parsed only if a rule asks.
    Raw(&'a str),
}

fn is_bulk(key: &str) -> bool {
    matches!(key, "text" | "texts" | "dt" | "args" | "arguments" | "argumentsDelta" | "stream" | "replayState")
        || matches!(key, "system" | "description" | "parameters" | "meta")
}

/// Hands the tree of `line` to `visit`.
pub fn inspect<T>(line: &str, visit: impl FnOnce(&Json<'_>) -> T) -> serde_json::Result<T> {
    match Json::parse(line) {
        Ok(tree) => Ok(visit(&tree)),
        Err(_) => Ok(visit(&Json::parse(&json::well_formed(line))?)),
    }
}

impl<'a> Json<'a> {
    fn parse(text: &'a str) -> serde_json::Result<Self> {
        let mut parser = serde_json::Deserializer::from_str(text);
        let tree = Level(0).deserialize(&mut parser)?;
        parser.end().map(|()| tree)
    }

    /// Parses what was left raw. A string stays raw, since it may hold half of a surrogate pair.
    pub fn unfolded(&self) -> Cow<'_, Self> {
        match self {
            Self::Raw(raw) if !raw.starts_with('"') => {
                let each = |items: Vec<&'a RawValue>| {
                    let item = |raw: &'a str| {
                        (!raw.starts_with('"')).then(|| Self::parse(raw).ok()).flatten().unwrap_or(Self::Raw(raw))
                    };
                    Self::List(items.into_iter().map(|raw| item(raw.get())).collect())
                };
                let parsed = if raw.starts_with('[') { serde_json::from_str(raw).map(each) } else { Self::parse(raw) };
                parsed.map_or(Cow::Borrowed(self), Cow::Owned)
            }
            _ => Cow::Borrowed(self),
        }
    }

    pub fn exists(&self) -> bool {
        !matches!(self, Self::Absent)
    }

    pub fn is(&self, text: &str) -> bool {
        self.text() == Some(text)
    }

    pub fn is_true(&self) -> bool {
        matches!(self, Self::Flag(true))
    }

    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// Empty unless it is a string.
    pub fn name(&self) -> &str {
        self.text().unwrap_or_default()
    }

    pub fn raw(&self) -> &'a str {
        if let Self::Raw(raw) = self { raw } else { "" }
    }

    pub fn integer(&self) -> Option<i64> {
        if let Self::Integer(integer) = self { Some(*integer) } else { None }
    }

    pub fn count(&self) -> Option<u64> {
        self.integer()?.try_into().ok()
    }

    /// What arithmetic makes of it there.
    pub fn as_javascript_number(&self) -> f64 {
        match self {
            Self::Null => 0.0,
            Self::Flag(flag) => f64::from(*flag),
            Self::Integer(integer) => *integer as f64,
            Self::Number(number) => *number,
            Self::Text(text) => match text.trim() {
                "" => 0.0,
                // Rust would read "inf" and "infinity" too.
                text if text.contains(['i', 'I']) && text.trim_start_matches(['+', '-']) != "Infinity" => f64::NAN,
                text => text.parse().unwrap_or(f64::NAN),
            },
            // A list is first written as text.
            Self::List(items) => match &items[..] {
                [] => 0.0,
                [Self::Flag(_)] | [_, _, ..] => f64::NAN,
                [only] => only.as_javascript_number(),
            },
            Self::Absent | Self::Object(_) | Self::Raw(_) => f64::NAN,
        }
    }

    /// Empty unless it is a list.
    pub fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { &[] }
    }

    /// Empty unless it is an object.
    pub fn members(&self) -> &[(Cow<'a, str>, Self)] {
        if let Self::Object(members) = self { members } else { &[] }
    }

    /// Equal for equal values, whatever the order of keys and the escapes. Rules remember these, not the values.
    pub fn digest(&self) -> u64 {
        self.digest_within(DEPTH)
    }

    pub fn digest_without(&self, keys: &[&str]) -> u64 {
        digest_members(self.members().iter().filter(|(key, _)| !keys.contains(&&**key)), DEPTH)
    }

    fn digest_within(&self, depth: u32) -> u64 {
        match self {
            Self::Absent => 0,
            Self::Null => 1,
            Self::Flag(flag) => hash(flag),
            Self::Integer(integer) => hash(integer),
            Self::Number(number) => hash(number.to_bits()),
            Self::Text(text) => hash(&**text),
            Self::Raw(raw) if raw.starts_with('"') && !raw.contains('\\') => hash(&raw[1..raw.len() - 1]),
            Self::Raw(raw) if raw.starts_with('"') => {
                hash(json::parse_document(raw).unwrap_or_default().as_str().unwrap_or(raw))
            }
            Self::Raw(raw) if depth == 0 => hash(raw),
            Self::Raw(_) => self.unfolded().digest_within(depth - 1),
            Self::List(items) => items.iter().fold(2, |sum, item| hash((sum, item.digest_within(depth)))),
            Self::Object(members) => digest_members(members.iter(), depth),
        }
    }
}

fn digest_members<'m, 'a: 'm>(members: impl Iterator<Item = &'m (Cow<'a, str>, Json<'a>)>, depth: u32) -> u64 {
    members.fold(3, |sum: u64, (key, value)| sum.wrapping_add(hash((key, value.digest_within(depth)))))
}

pub fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

impl Index<&str> for Json<'_> {
    type Output = Self;

    fn index(&self, key: &str) -> &Self {
        self.members().iter().find(|(name, _)| name == key).map_or(&Json::Absent, |(_, value)| value)
    }
}

/// Of a repeated key the last counts, as in JavaScript.
fn drop_overridden(members: &mut Vec<(Cow<'_, str>, Json<'_>)>) {
    // Nearly every object is small and repeats no key, and comparing is then faster than hashing.
    let repeats = |at: usize| members[..at].iter().any(|(key, _)| *key == members[at].0);
    if members.len() > 16 || (1..members.len()).any(repeats) {
        let mut seen = HashSet::new();
        members.reverse();
        members.retain(|(key, _)| seen.insert(key.clone()));
        members.reverse();
    }
}

#[derive(Clone, Copy)]
struct Level(u32);

impl<'de> DeserializeSeed<'de> for Level {
    type Value = Json<'de>;

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<Json<'de>, D::Error> {
        if self.0 < DEPTH {
            parser.deserialize_any(self)
        } else {
            <&RawValue as serde::Deserialize>::deserialize(parser).map(|raw| Json::Raw(raw.get()))
        }
    }
}

impl<'de> Visitor<'de> for Level {
    type Value = Json<'de>;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<Json<'de>, E> {
        Ok(Json::Null)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Json<'de>, E> {
        Ok(Json::Flag(flag))
    }

    fn visit_i64<E: serde::de::Error>(self, integer: i64) -> Result<Json<'de>, E> {
        self.visit_f64(integer as f64)
    }

    fn visit_u64<E: serde::de::Error>(self, integer: u64) -> Result<Json<'de>, E> {
        self.visit_f64(integer as f64)
    }

    fn visit_f64<E>(self, number: f64) -> Result<Json<'de>, E> {
        let whole = number.fract() == 0.0 && number.abs() <= MAX_SAFE as f64;
        Ok(if whole { Json::Integer(number as i64) } else { Json::Number(number) })
    }

    fn visit_borrowed_str<E>(self, text: &'de str) -> Result<Json<'de>, E> {
        Ok(Json::Text(text.into()))
    }

    fn visit_str<E>(self, text: &str) -> Result<Json<'de>, E> {
        Ok(Json::Text(text.to_owned().into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Json<'de>, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = list.next_element_seed(Self(self.0 + 1))? {
            items.push(item);
        }
        Ok(Json::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<Json<'de>, A::Error> {
        let mut members = Vec::new();
        while let Some(Json::Text(key)) = object.next_key_seed(Self(0))? {
            let value = object.next_value_seed(Self(if is_bulk(&key) { DEPTH } else { self.0 + 1 }))?;
            members.push((key, value));
        }
        drop_overridden(&mut members);
        Ok(Json::Object(members))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_those_that_javascript_makes() {
        let number = |text| inspect(text, |value| value.as_javascript_number()).unwrap();
        let texts = ["null", "true", "2.5", r#"" ""#, r#"" 1e1 ""#, r#""-Infinity""#, "[]", "[5]", r#"[["7"]]"#];
        assert_eq!(texts.map(number), [0.0, 1.0, 2.5, 0.0, 10.0, f64::NEG_INFINITY, 0.0, 5.0, 7.0]);
        for text in [r#""inf""#, r#""infinity""#, r#""many""#, "[1,2]", "[true]", "{}"] {
            assert!(number(text).is_nan(), "{text}");
        }
    }
}
