//! A terminal's output. Colours become a few of the theme's, so no text can be hidden, and other codes are dropped.

use std::borrow::Cow;

use anstream::adapter::WinconBytes;
use anstyle::{AnsiColor, Effects, Style};

use crate::Node;

/// After this many changes of colour the rest is plain.
const MAX_STRETCHES: usize = 5_000;
/// Ends any code that is still open, which would otherwise swallow the lines after it.
const CANCEL: &str = "\u{18}";

pub fn has_codes(output: &str) -> bool {
    output.contains('\u{1B}')
}

pub fn parse(output: &str) -> Vec<Node> {
    if !has_codes(output) {
        return vec![Node::Text(output.to_owned())];
    }
    let mut all = stretches(output).into_iter();
    let styled = |(style, text)| Node::styled("data-ansi", look(style), text);
    let mut nodes: Vec<_> = all.by_ref().take(MAX_STRETCHES).map(styled).collect();
    nodes.extend(Some(all.map(|(_, text)| text).collect::<String>()).filter(|it| !it.is_empty()).map(Node::Text));
    nodes
}

pub fn plain(output: &str) -> Cow<'_, str> {
    if has_codes(output) { stretches(output).into_iter().map(|(_, text)| text).collect() } else { output.into() }
}

fn stretches(output: &str) -> Vec<(Style, String)> {
    WinconBytes::new().extract_next(output.replace('\n', &format!("{CANCEL}\n")).as_bytes()).collect()
}

/// A background is taken for the colour, since it marks a badge such as `FAIL`.
fn look(style: Style) -> Option<String> {
    let colour = style.get_bg_color().or(style.get_fg_color());
    let colour = colour.map(|colour| anstyle_lossy::color_to_ansi(colour, anstyle_lossy::palette::VGA));
    let hue = colour.and_then(|colour| match colour.bright(false) {
        AnsiColor::Red => Some("red"),
        AnsiColor::Green => Some("green"),
        AnsiColor::Yellow => Some("yellow"),
        AnsiColor::Blue => Some("blue"),
        AnsiColor::Magenta => Some("magenta"),
        AnsiColor::Cyan => Some("cyan"),
        _ => (colour == AnsiColor::BrightBlack).then_some("dim"),
    });
    let effects = [(Effects::BOLD, "bold"), (Effects::DIMMED, "dim"), (Effects::UNDERLINE, "underline")];
    let effects = effects.into_iter().filter(|(effect, _)| style.get_effects().contains(*effect)).map(|(_, name)| name);
    Some(effects.chain(hue).collect::<Vec<_>>().join(" ")).filter(|names| !names.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text_of;

    #[test]
    fn colours_get_names_and_other_codes_go() {
        let nodes = parse("\u{1b}[1;31m错\u{1b}[0m \u{1b}[2J\u{1b}]8;;file:///a\u{7}b\u{1b}[38;2;0;170;0mc");
        let styled = |look: &str, text: &str| Node::styled("data-ansi", Some(look.into()), text.into());
        assert_eq!(nodes, [styled("bold red", "错"), Node::Text(" b".into()), styled("green", "c")]);
    }

    #[test]
    fn a_code_that_never_ends_hides_only_its_own_line() {
        assert_eq!(plain("a\u{1b}]0;title\nb\u{1b}[\nc"), "a\nb\nc");
    }

    #[test]
    fn endless_colours_are_bounded_and_keep_their_text() {
        let nodes = parse(&"\u{1b}[31ma\u{1b}[32mb".repeat(MAX_STRETCHES));
        assert_eq!((nodes.len(), text_of(&nodes)), (MAX_STRETCHES + 1, "ab".repeat(MAX_STRETCHES)));
    }
}
