//! Rewrites valid JSON text that is spelled as DSH never spells it.

use std::borrow::Cow;
use std::sync::LazyLock;

use memchr::memmem::Finder;
use serde_json::Value;

/// Below the 128 levels that `serde_json` takes.
const MAX_DEPTH: usize = 100;

static BY_NUMBER: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new("\\u00"));
static SLASH: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new("\\/"));

/// False if every letter and digit of ASCII is spelled as itself.
pub fn may_hide_ascii(text: &[u8]) -> bool {
    BY_NUMBER.find_iter(text).any(|at| needless_escape(&text[at..]).is_some())
}

/// The same value, in which a word of ASCII can be found by its bytes.
pub fn without_needless_escapes(text: &[u8]) -> Cow<'_, [u8]> {
    if !may_hide_ascii(text) && SLASH.find(text).is_none() {
        return Cow::Borrowed(text);
    }
    let (mut plain, mut rest) = (Vec::with_capacity(text.len()), text);
    while let Some(at) = memchr::memchr(b'\\', rest) {
        plain.extend(&rest[..at]);
        rest = &rest[at..];
        let (character, length) = needless_escape(rest).unzip();
        let (escape, after) = rest.split_at(length.unwrap_or(2).min(rest.len()));
        match character {
            Some(character @ (b'"' | b'\\')) => plain.extend([b'\\', character]),
            Some(character) => plain.push(character),
            None => plain.extend(escape),
        }
        rest = after;
    }
    plain.extend(rest);
    Cow::Owned(plain)
}

/// The character that the escape at the start of `text` stands for, and the length of that escape.
fn needless_escape(text: &[u8]) -> Option<(u8, usize)> {
    match *text {
        [b'\\', b'/', ..] => Some((b'/', 2)),
        [b'\\', b'u', b'0', b'0', high @ b'2'..=b'7', low, ..] => {
            Some(((high - b'0') << 4 | char::from(low).to_digit(16)? as u8, 6))
        }
        _ => None,
    }
}

/// With the string that `set_aside` gives in the place of each value that is too deep and each infinite number.
pub fn within_limits(text: &str, set_aside: impl Fn(&str) -> String) -> String {
    let bytes = text.as_bytes();
    let (mut limited, mut copied) = (String::new(), 0);
    let mut replace = |start: usize, end: usize| {
        limited.extend([&text[copied..start], &Value::from(set_aside(&text[start..end])).to_string()]);
        copied = end;
    };
    let (mut at, mut depth, mut deep_from) = (0, 0, 0);
    while let Some(&byte) = bytes.get(at) {
        let start = at;
        at += 1;
        match byte {
            b'"' => {
                while bytes[at] != b'"' {
                    at += if bytes[at] == b'\\' { 2 } else { 1 };
                }
                at += 1;
            }
            b'[' | b'{' => {
                if depth == MAX_DEPTH {
                    deep_from = start;
                }
                depth += 1;
            }
            b']' | b'}' => {
                depth -= 1;
                if depth == MAX_DEPTH {
                    replace(deep_from, at);
                }
            }
            b'-' | b'0'..=b'9' if depth <= MAX_DEPTH => {
                at += bytes[at..].iter().take_while(|byte| b"0123456789.eE+-".contains(byte)).count();
                if text[start..at].parse().is_ok_and(f64::is_infinite) {
                    replace(start, at);
                }
            }
            _ => {}
        }
    }
    limited + &text[copied..]
}

#[cfg(test)]
mod tests {
    use super::without_needless_escapes;

    #[test]
    fn only_needless_escapes_go() {
        let text = br#""\u0061\/\u004A \\u0061 \\/ \u0022\u005c \u001b\n\u00e9""#;
        assert_eq!(&*without_needless_escapes(text), br#""a/J \\u0061 \\/ \"\\ \u001b\n\u00e9""#);
    }
}
