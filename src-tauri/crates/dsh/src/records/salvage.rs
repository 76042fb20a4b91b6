//! Gets what it can out of a record file that is no longer JSON as DSH reads it.

use serde_json::Value;

use crate::json;

/// The text behind a byte-order mark. Windows PowerShell writes UTF-8 with one, and by default UTF-16.
pub fn without_byte_order_mark(bytes: &[u8]) -> Option<String> {
    let (encoding, length) = encoding_rs::Encoding::for_bom(bytes)?;
    encoding.decode_without_bom_handling_and_without_replacement(&bytes[length..]).map(Into::into)
}

/// Whether it is the start of a document, or nothing, and at most zeros follow. One that ends in a brace or a line
/// break more likely lacks a bracket or a quote further up.
pub fn is_cut(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    let written = text.trim_end_matches('\0');
    let looks_finished = written.len() == text.len() && written.ends_with(['}', '\n']);
    written.trim().is_empty() || !looks_finished && json::parse_document(written).is_err_and(|error| error.is_eof())
}

/// The line of a slip, such as a missing comma, behind which [`readable_part`] would leave out intact text.
pub fn slip(bytes: &[u8]) -> Option<usize> {
    let unmarked = without_byte_order_mark(bytes);
    let bytes = unmarked.as_ref().map_or(bytes, String::as_bytes);
    let text = str::from_utf8(bytes).ok().filter(|text| !text.contains('\0') && !is_cut(bytes))?;
    let (_, is_whole) = read(bytes)?;
    json::parse_document(text).err().filter(|_| !is_whole).map(|error| error.line())
}

/// The document up to where it breaks off, closed there. Commas left before a closing bracket are passed over.
pub fn readable_part(bytes: &[u8]) -> Option<Value> {
    read(bytes).map(|(part, _)| part)
}

/// Also whether that is all of the document.
fn read(bytes: &[u8]) -> Option<(Value, bool)> {
    const TRIES: usize = 16;
    let text = String::from_utf8_lossy(bytes);
    let (mut kept, mut open, mut cuts) = (String::new(), String::new(), Vec::new());
    let (mut in_string, mut escaped) = (false, false);
    for c in text.chars().skip_while(|&c| c != '{').take_while(|&c| c != '\0') {
        match c {
            _ if in_string => (in_string, escaped) = (escaped || c != '"', !escaped && c == '\\'),
            '"' => in_string = true,
            '{' => open.insert(0, '}'),
            '[' => open.insert(0, ']'),
            '}' | ']' if open.starts_with(c) => {
                kept.truncate(kept.trim_end().trim_end_matches(',').len());
                open.remove(0);
            }
            _ => {}
        }
        kept.push(c);
        if !in_string && matches!(c, '"' | '}' | ']' | '{' | '[') {
            cuts.push((kept.len(), open.clone()));
        }
        if open.is_empty() || open.len() > MAX_DEPTH {
            break;
        }
    }
    // Whatever comes after the first thing that is not JSON cannot be trusted to line up.
    let broken_at = json::parse_document(&kept).err().filter(|error| !error.is_eof()).map(|error| {
        kept.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum::<usize>() + error.column()
    });
    let before_the_break = cuts.iter().rev().filter(|(at, _)| broken_at.is_none_or(|broken| *at <= broken));
    before_the_break.take(TRIES).find_map(|(at, closers)| {
        Some((json::parse_document(&format!("{}{closers}", kept.get(..*at)?)).ok()?, closers.is_empty()))
    })
}

/// Well above what a record file has.
const MAX_DEPTH: usize = 64;

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn what_comes_before_the_break_is_kept() {
        for (text, expected) in [
            (r#"{"a": ["x", "y\"}", "z"#, json!({"a": ["x", "y\"}"]})),
            (r#"{"a": "x", "b""#, json!({"a": "x"})),
            ("{\"a\": [\"x\",\n],}\0\0junk", json!({"a": ["x"]})),
            ("{\"a\": \"x\",\n<<<<<<< HEAD\n\"b\": \"y\"}", json!({"a": "x"})),
            (r#"{"a": "x"}{"a": "again"}"#, json!({"a": "x"})),
        ] {
            assert_eq!(readable_part(text.as_bytes()), Some(expected), "{text}");
        }
        assert_eq!(readable_part(&[0; 64]), None);
    }

    #[test]
    fn powershells_encodings_are_read() {
        let utf16: Vec<_> = "\u{FEFF}{\"项\":1}".encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(without_byte_order_mark(&utf16).as_deref(), Some("{\"项\":1}"));
        assert_eq!(without_byte_order_mark("\u{FEFF}{}".as_bytes()).as_deref(), Some("{}"));
        assert_eq!(without_byte_order_mark(b"{}"), None);
    }
}
