//! Keeps a Windows path whole. Markdown takes the backslash of `\.git` for an escape, and `__init__` for bold.

use std::borrow::Cow;

/// Noncharacters, which Unicode keeps for such use inside a program.
const BACKSLASH: char = '\u{FDD0}';
const UNDERSCORE: char = '\u{FDD1}';

/// For the parser. What comes out of it goes through [`unshielded`].
pub fn shielded(source: &str) -> Cow<'_, str> {
    if !source.contains('\\') {
        return source.into();
    }
    let is_of_a_path = |c: char| c.is_alphanumeric() || r"\._-:%".contains(c);
    let mut text = String::new();
    for piece in source.split_inclusive(|c| !is_of_a_path(c)) {
        // Around it, underscores are emphasis.
        let word = piece.trim_end_matches(|c| !is_of_a_path(c) || c == '_');
        let start = word.len() - word.trim_start_matches('_').len();
        if is_a_path(&word[start..]) {
            let path = word[start..].replace('_', &UNDERSCORE.to_string());
            let path = ['.', '-', UNDERSCORE]
                .iter()
                .fold(path, |path, c| path.replace(&format!("\\{c}"), &format!("{BACKSLASH}{c}")));
            let rest = &piece[word.len()..];
            match path.strip_suffix('\\').filter(|_| rest == "*") {
                Some(folder) => text.extend([&word[..start], folder, &BACKSLASH.to_string(), rest]),
                None => text.extend([&word[..start], &path, rest]),
            }
        } else {
            text += piece;
        }
    }
    text.into()
}

pub fn unshielded(text: &str) -> String {
    text.replace(BACKSLASH, "\\").replace(UNDERSCORE, "_")
}

/// It has a backslash that escapes nothing, or one that Markdown would not need.
fn is_a_path(word: &str) -> bool {
    let parts_names = |(at, _): (usize, &str)| {
        let (before, after) = (&word[..at], &word[at + 1..]);
        let is_hidden = before.ends_with(char::is_alphabetic)
            && after.strip_prefix('.').is_some_and(|it| it.starts_with(char::is_alphabetic));
        let follows_a_drive = before.len() == 2 && before.ends_with(':') && !after.starts_with('\\');
        is_hidden || follows_a_drive || !before.ends_with('\\') && after.starts_with(char::is_alphanumeric)
    };
    word.match_indices('\\').any(parts_names)
}
