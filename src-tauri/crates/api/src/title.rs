//! How long a title is to DSH, for saying so while it is typed.

/// DSH keeps this many bytes of UTF-8.
pub const TITLE_BYTES: usize = 80;
/// Moorage's own limit for a workspace.
pub const WORKSPACE_TITLE_CHARS: usize = 200;

/// The size of the title that DSH makes of this text: one trimmed line without control or direction characters.
pub fn title_bytes(typed: &str) -> usize {
    let invisible = |c: char| {
        (c.is_control() && !c.is_whitespace())
            || matches!(c, '\u{200B}' | '\u{200E}' | '\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2060}'..='\u{206F}' | '\u{FEFF}')
    };
    typed.replace(invisible, "").split_whitespace().collect::<Vec<_>>().join(" ").len()
}
