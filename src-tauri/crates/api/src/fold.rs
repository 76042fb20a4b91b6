//! The form in which text is compared, so that the window marks what a search has found.

/// Lower case, with `\` as `/`. Every character keeps its length, so an offset holds in the original too.
pub fn fold(text: &str) -> String {
    let ascii = |byte: u8| if byte == b'\\' { b'/' } else { byte.to_ascii_lowercase() };
    let mut folded: Vec<_> = text.bytes().map(ascii).collect();
    // Characters that start with these bytes, Chinese among them, have no case.
    let may_have_case = |byte: &u8| matches!(byte, 0xC2..=0xE2 | 0xEA | 0xEF..);
    if folded.iter().fold(false, |any, byte| any | may_have_case(byte)) {
        for (at, c) in text.char_indices().filter(|&(at, _)| may_have_case(&text.as_bytes()[at])) {
            let lower = if c == 'ς' { 'σ' } else { c.to_lowercase().next().unwrap_or(c) };
            if lower.len_utf8() == c.len_utf8() {
                lower.encode_utf8(&mut folded[at..]);
            }
        }
    }
    String::from_utf8(folded).expect("characters were replaced by others of their length")
}

/// What follows the words of a phrase after its first, if `rest` starts with them. Any white space may part them.
pub fn after_words<'a>(mut rest: &'a str, words: &[String]) -> Option<&'a str> {
    for word in words {
        rest = rest.strip_prefix(char::is_whitespace)?.trim_start().strip_prefix(word.as_str())?;
    }
    Some(rest)
}
