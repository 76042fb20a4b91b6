//! Markdown from a conversation, made safe for any viewer: no HTML, no image that loads, no link that runs.

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag};

/// Escaping one thing can change how the rest parses, so it is repeated. Real text takes one or two passes.
const MOST_PASSES: usize = 6;

pub fn markdown(text: &str) -> String {
    let mut text = without_controls(text.trim_end());
    for _ in 0..MOST_PASSES {
        let escapes = live_marks(&text);
        if escapes.is_empty() {
            return with_fence_closed(text);
        }
        let mut escaped = String::with_capacity(text.len() + escapes.len());
        for (at, c) in text.char_indices() {
            escaped.extend(escapes.contains(&at).then_some('\\').into_iter().chain([c]));
        }
        text = escaped;
    }
    code("", &text)
}

/// A block whose fence is longer than any run of backticks inside it.
pub fn code(language: &str, text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", without_controls(text.trim_end()))
}

/// One line in which nothing is markup.
pub fn plain(text: &str) -> String {
    let escape = |c: char| {
        "\\`*_[]<>!#&|~".contains(c).then_some('\\').into_iter().chain([if c.is_control() { ' ' } else { c }])
    };
    text.chars().flat_map(escape).collect()
}

/// A file is also read with `cat`.
pub fn without_controls(text: &str) -> String {
    text.replace(|c: char| c.is_control() && !matches!(c, '\n' | '\r' | '\t'), "\u{FFFD}")
}

fn parser(text: &str) -> Parser<'_> {
    Parser::new_ext(text, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS)
}

/// Where a backslash has to go.
fn live_marks(text: &str) -> std::collections::HashSet<usize> {
    let is_web =
        |url: &str| ["http://", "https://", "mailto:"].iter().any(|scheme| url.to_lowercase().starts_with(scheme));
    let is_safe = |url: &str| is_web(url) || !url.contains(':');
    let all = |range: std::ops::Range<usize>, mark| {
        text[range.clone()].match_indices(mark).map(move |(at, _)| range.start + at)
    };
    let is_unescaped = |at: &usize| text[..*at].bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 0;
    let parser = parser(text);
    // A definition reaches into the other messages of a file, where it could complete an image.
    let mut marks: Vec<_> =
        parser.reference_definitions().iter().filter_map(|(_, it)| all(it.span.clone(), '[').next()).collect();
    for (event, range) in parser.into_offset_iter() {
        match event {
            Event::Html(_) | Event::InlineHtml(_) => marks.extend(all(range, '<')),
            Event::Start(Tag::Image { .. }) => marks.push(range.start),
            Event::Start(Tag::Link { dest_url, .. }) if !is_safe(&dest_url) => marks.push(range.start),
            _ => {}
        }
    }
    marks.into_iter().filter(is_unescaped).collect()
}

/// A reply that was cut off inside code would swallow what follows, and turn later code into markup.
fn with_fence_closed(text: String) -> String {
    let followed = format!("{text}\n\nend");
    let is_open = |(event, range): &(Event<'_>, std::ops::Range<usize>)| {
        matches!(event, Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_)))) && range.end == followed.len()
    };
    let Some((_, open)) = parser(&followed).into_offset_iter().find(is_open) else { return text };
    let opening = followed[open].trim_start();
    let fence: String = opening.chars().take_while(|&c| opening.starts_with(c)).collect();
    format!("{text}\n{fence}")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    #[test]
    fn ordinary_markdown_and_code_stay_as_they_are() {
        let text =
            "# Title\n\nUse `Vec<T>` and [this](https://example.com).\n\n```html\n<script>a ![b](c)</script>\n```";
        assert_eq!(markdown(text), text);
        assert_eq!(
            markdown("See <b>it</b> ![x](https://example.com/a.png)"),
            r"See \<b>it\</b> \![x](https://example.com/a.png)"
        );
        assert_eq!(markdown("~~~~rust\nfn cut("), "~~~~rust\nfn cut(\n~~~~");
    }

    const PIECES: [&str; 20] = [
        "<script>",
        "</script>",
        "<div>",
        "<!--",
        "```",
        "~~~",
        "`",
        "\n",
        "\n\n",
        "    ",
        "> ",
        "- ",
        "\\",
        "![a]",
        "[a]",
        "(javascript:x)",
        "(https://e.com)",
        ": https://e.com",
        "<javascript:x>",
        "text",
    ];

    proptest! {
        #![proptest_config(Config { cases: 2000, rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Config::default() })]

        #[test]
        fn no_mix_of_messages_comes_alive(messages in prop::collection::vec(prop::collection::vec(prop::sample::select(&PIECES[..]), 0..12), 1..4)) {
            let file: String = messages.iter().map(|pieces| format!("## {}\n\n{}\n\n", plain(&pieces.concat()), markdown(&pieces.concat()))).collect();
            for event in parser(&file) {
                let runs = matches!(&event, Event::Start(Tag::Link { dest_url, .. }) if dest_url.starts_with("javascript"));
                prop_assert!(!runs && !matches!(event, Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Image { .. })), "{}", file);
            }
        }
    }
}
