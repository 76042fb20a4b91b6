//! Titles as DSH keeps them.

use serde_json::{Value, json};

const MAX_BYTES: usize = 80;

/// One line without control or direction characters, trimmed and cut to 80 bytes of UTF-8.
pub fn normalize_title(typed: &str) -> String {
    let invisible = |c: char| {
        (c.is_control() && !c.is_whitespace())
            || matches!(c, '\u{200B}' | '\u{200E}' | '\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2060}'..='\u{206F}' | '\u{FEFF}')
    };
    let title = typed.replace(invisible, "").split_whitespace().collect::<Vec<_>>().join(" ");
    title[..title.floor_char_boundary(MAX_BYTES)].trim_end().to_owned()
}

/// The data of a `session/title` event for a title that the user gave, which DSH then leaves alone.
pub(crate) fn user_title(title: &str) -> Value {
    json!({"title": title, "messageSeqs": [], "source": {"kind": "user"}})
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_is_one_clean_line() {
        assert_eq!(normalize_title("\u{FEFF}  Fix\r\n the\t\u{202E}login\u{7} "), "Fix the login");
        assert_eq!(normalize_title(" \n "), "");
    }

    #[test]
    fn a_long_title_is_cut_between_characters() {
        assert_eq!(normalize_title(&"标".repeat(40)), "标".repeat(26));
    }
}
