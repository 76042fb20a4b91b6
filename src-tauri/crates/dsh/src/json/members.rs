//! The members of an object, found without building a tree. Of a repeated key the last counts.

use std::borrow::Cow;

use memchr::memmem;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::spelling::may_hide_ascii;

/// As bytes, since it may hold half of a surrogate pair.
pub struct MemberKey<'a>(pub Cow<'a, [u8]>);

impl<'a> Deserialize<'a> for MemberKey<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_bytes(Self(Cow::Borrowed(&[])))
    }
}

impl<'a> Visitor<'a> for MemberKey<'a> {
    type Value = Self;

    fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("a key")
    }

    fn visit_borrowed_bytes<E>(self, key: &'a [u8]) -> Result<Self, E> {
        Ok(Self(Cow::Borrowed(key)))
    }

    fn visit_bytes<E>(self, key: &[u8]) -> Result<Self, E> {
        Ok(Self(Cow::Owned(key.to_owned())))
    }
}

/// Each key, with the text of its value.
#[derive(Default)]
pub struct Members<'a>(Vec<(MemberKey<'a>, &'a str)>);

impl<'a> Members<'a> {
    pub fn get(&self, key: &str) -> Option<&'a str> {
        self.0.iter().rfind(|(found, _)| *found.0 == *key.as_bytes()).map(|(_, value)| *value)
    }
}

impl<'a> Deserialize<'a> for Members<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::with_capacity(8)))
    }
}

impl<'a> Visitor<'a> for Members<'a> {
    type Value = Self;

    fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut object: A) -> Result<Self, A::Error> {
        while let Some((key, value)) = object.next_entry::<_, &RawValue>()? {
            self.0.push((key, value.get()));
        }
        Ok(self)
    }
}

/// What a short string says. None if it is no string.
pub fn string_of(string: &RawValue) -> Option<Cow<'_, str>> {
    let inner = string.get().strip_prefix('"')?.strip_suffix('"')?;
    if inner.bytes().any(|byte| byte == b'\\') {
        super::parse(string.get()).ok().map(Cow::Owned)
    } else {
        Some(inner.into())
    }
}

/// The text of one member of `object`. Parsing stops as soon as the rest cannot hold `key`, which is a word of ASCII.
pub fn member_text<'a>(object: &'a str, key: &str) -> Option<&'a str> {
    let mut seek = Seek { object, key, found: None };
    if seek.may_be_in(object) {
        _ = serde_json::Deserializer::from_str(object).deserialize_map(&mut seek);
    }
    seek.found
}

/// Leaves its object unfinished, which serde calls an error, so the member goes out by a side door.
struct Seek<'a, 'key> {
    object: &'a str,
    key: &'key str,
    found: Option<&'a str>,
}

impl Seek<'_, '_> {
    fn may_be_in(&self, text: &str) -> bool {
        let text = text.as_bytes();
        memmem::find_iter(text, self.key).any(|at| text.get(at + self.key.len()) == Some(&b'"')) || may_hide_ascii(text)
    }
}

impl<'a> Visitor<'a> for &mut Seek<'a, '_> {
    type Value = ();

    fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut object: A) -> Result<(), A::Error> {
        while let Some((key, value)) = object.next_entry::<MemberKey<'_>, &RawValue>()? {
            if *key.0 == *self.key.as_bytes() {
                let value = *self.found.insert(value.get());
                let end = value.as_ptr().addr() - self.object.as_ptr().addr() + value.len();
                if !self.may_be_in(&self.object[end..]) {
                    break;
                }
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::member_text;

    #[test]
    fn the_last_member_of_that_name_is_found() {
        for (object, found) in [
            (r#"{"x": {"a": 1}, "a": [2], "y": {"a": 3}}"#, Some("[2]")),
            (r#"{"a": 1, "b": "cut \ud83d", "a": 2}"#, Some("2")),
            (r#"{"a": 1, "\ud83d": 0, "\u0061" : 2 }"#, Some("2")),
            (r#"{"a": 1, "never read"#, Some("1")),
            (r#"{"x": "a"}"#, None),
            (r#"["a"]"#, None),
        ] {
            assert_eq!(member_text(object, "a"), found, "{object}");
        }
    }
}
