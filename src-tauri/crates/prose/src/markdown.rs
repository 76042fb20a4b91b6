//! Markdown as models write it: with tables, math, and bold next to Chinese punctuation.

use std::borrow::Cow;

use api::is_openable_link;
use comrak::nodes::{ListType, NodeMath, NodeValue, TableAlignment};
use comrak::{Arena, Options, parse_document};
use linkify::{LinkFinder, LinkKind};

use crate::paths::{shielded, unshielded};
use crate::{Kind, Node, text_of};

/// Longer text is shown as it is, because that much Markdown would take seconds to lay out.
pub const MAX_BYTES: usize = 256 * 1024;
/// Anything nested deeper keeps its text and loses its structure.
const MAX_DEPTH: usize = 24;

type Parsed<'a> = comrak::nodes::Node<'a>;

pub fn parse(source: &str) -> Vec<Node> {
    read(source, Around { depth: 0, finds_links: true })
}

/// The text that it shows.
pub fn plain(source: &str) -> Cow<'_, str> {
    let starts_a_block =
        |line: &str| line.trim_start().starts_with(|c: char| c.is_ascii_digit() || "-+=#>".contains(c));
    let has_markup = || source.bytes().any(|byte| b"*_`~$\\[<&|".contains(&byte)) || source.lines().any(starts_a_block);
    if source.len() > MAX_BYTES || !has_markup() {
        return source.into();
    }
    text_of(&read(source, Around { depth: 0, finds_links: false })).into()
}

/// Where its links lead, which their text does not show.
pub fn addresses(source: &str) -> Vec<&str> {
    let may_hide_one = source.contains("](") || source.contains("]:");
    let found = may_hide_one.then(|| LinkFinder::new().kinds(&[LinkKind::Url]).links(source));
    found.into_iter().flatten().map(|link| link.as_str()).collect()
}

#[derive(Clone, Copy)]
struct Around {
    depth: usize,
    finds_links: bool,
}

fn read(source: &str, around: Around) -> Vec<Node> {
    let mut options = Options::default();
    let on = &mut options.extension;
    (on.table, on.strikethrough, on.tasklist, on.cjk_friendly_emphasis) = (true, true, true, true);
    (on.math_dollars, on.math_dollars_block, on.math_latex, on.math_latex_block) = (true, true, true, true);
    let arena = Arena::new();
    let readable = shielded(source);
    let document = parse_document(&arena, &readable, &options);
    if readable != source {
        document.descendants().for_each(|it| unshield(&mut it.data_mut().value));
    }
    children(document, around)
}

fn unshield(value: &mut NodeValue) {
    let text = match value {
        NodeValue::Text(text) => text.to_mut(),
        NodeValue::HtmlInline(text) => text,
        NodeValue::Code(it) => &mut it.literal,
        NodeValue::CodeBlock(it) => &mut it.literal,
        NodeValue::HtmlBlock(it) => &mut it.literal,
        NodeValue::Math(it) => &mut it.literal,
        NodeValue::MathBlock(it) => &mut it.literal,
        NodeValue::Link(it) | NodeValue::Image(it) => &mut it.url,
        _ => return,
    };
    *text = unshielded(text);
}

fn children(parent: Parsed<'_>, around: Around) -> Vec<Node> {
    let mut nodes = Vec::new();
    for (index, child) in parent.children().enumerate() {
        if around.depth < MAX_DEPTH {
            add(child, index, around, &mut nodes);
        } else {
            nodes.push(Node::Text(child.descendants().filter_map(|it| literal(&it.data().value)).collect()));
        }
    }
    nodes
}

fn literal(value: &NodeValue) -> Option<String> {
    Some(match value {
        NodeValue::Text(text) => text.to_string(),
        NodeValue::HtmlInline(text) => text.clone(),
        NodeValue::Code(it) => it.literal.clone(),
        NodeValue::CodeBlock(it) => it.literal.clone(),
        NodeValue::HtmlBlock(it) => it.literal.clone(),
        NodeValue::Math(it) => it.literal.clone(),
        NodeValue::MathBlock(it) => it.literal.clone(),
        NodeValue::SoftBreak | NodeValue::LineBreak | NodeValue::Paragraph => "\n".to_owned(),
        _ => return None,
    })
}

fn add(parsed: Parsed<'_>, index: usize, around: Around, nodes: &mut Vec<Node>) {
    let value = &parsed.data().value;
    let own_text = || vec![Node::Text(literal(value).unwrap_or_default())];
    let inside = Around { depth: around.depth + 1, ..around };
    let element = |tag| Node::Branch(Kind::Element(tag), children(parsed, inside));
    let address = |kind| Node::Branch(kind, children(parsed, Around { finds_links: false, ..inside }));
    let node = match value {
        NodeValue::Text(text) if around.finds_links => return add_linked(text, nodes),
        NodeValue::Text(_) | NodeValue::HtmlInline(_) => return nodes.extend(own_text()),
        NodeValue::Code(_) => Node::Branch(Kind::Element("code"), own_text()),
        NodeValue::HtmlBlock(_) => Node::Branch(Kind::Verbatim, own_text()),
        NodeValue::CodeBlock(code) => {
            let language = code.info.split([' ', ',', ':']).next().unwrap_or_default().to_owned();
            Node::Branch(Kind::Code { language }, own_text())
        }
        NodeValue::Math(math) if math.latex && is_escaped_bracket(math, parsed) => {
            let [open, close] = if math.display_math { ['[', ']'] } else { ['(', ')'] };
            Node::Text(format!("{open}{}{close}", math.literal))
        }
        NodeValue::Math(math) if is_prose(math, parsed) => Node::Text(format!("${}$", math.literal)),
        NodeValue::Math(math) => Node::Math { source: math.literal.clone(), is_display: math.display_math },
        NodeValue::MathBlock(math) => {
            Node::Branch(Kind::Element("div"), vec![Node::Math { source: math.literal.clone(), is_display: true }])
        }
        NodeValue::SoftBreak | NodeValue::LineBreak => element("br"),
        NodeValue::ThematicBreak(_) => element("hr"),
        NodeValue::Paragraph if is_in_tight_list(parsed) => element("span"),
        NodeValue::Paragraph => element("p"),
        // The page has the first level.
        NodeValue::Heading(it) => element(["h2", "h3", "h4", "h5", "h6", "h6"][usize::from(it.level) - 1]),
        NodeValue::BlockQuote => element("blockquote"),
        NodeValue::List(list) if list.list_type == ListType::Ordered => {
            Node::Branch(Kind::NumberedFrom(list.start), children(parsed, inside))
        }
        NodeValue::List(_) => element("ul"),
        NodeValue::Item(_) => element("li"),
        NodeValue::TaskItem(task) => {
            let mut content = children(parsed, inside);
            match content.first_mut() {
                Some(Node::Branch(Kind::Element("p"), first)) => first.insert(0, Node::Checkbox(task.symbol.is_some())),
                _ => content.insert(0, Node::Checkbox(task.symbol.is_some())),
            }
            Node::Branch(Kind::Element("li"), content)
        }
        NodeValue::Emph(_) => element("em"),
        NodeValue::Strong(_) => element("strong"),
        NodeValue::Strikethrough(_) => element("del"),
        NodeValue::Table(_) => element("table"),
        NodeValue::TableRow(_) => element("tr"),
        NodeValue::TableCell => Node::Branch(cell(parsed, index), children(parsed, inside)),
        NodeValue::Link(link) if is_openable_link(&link.url) => address(Kind::Link(link.url.clone())),
        NodeValue::Link(link) => address(Kind::DeadLink(link.url.clone())),
        NodeValue::Image(link) => address(Kind::Image(link.url.clone())),
        _ => element("span"),
    };
    nodes.push(node);
}

/// The parser keeps `$5 or $10` as text by its spaces. Chinese has none, and neither has `$HOME/$USER`.
fn is_prose(math: &NodeMath, parsed: Parsed<'_>) -> bool {
    let is_chinese = |c: char| matches!(c, '\u{3000}'..='\u{9FFF}' | '\u{FF00}'..='\u{FFEF}');
    let after = parsed.next_sibling().and_then(|next| literal(&next.data().value)).unwrap_or_default();
    let has_chinese_prose = math.literal.contains(is_chinese) && !math.literal.contains(['\\', '{']);
    let runs_on = math.literal.ends_with(['/', ':', '=', '_', '-', '.', ','])
        && after.starts_with(|c: char| c.is_ascii_alphabetic() || c == '{');
    let is_word = |word: &str| word.len() > 1 && word.bytes().all(|byte| byte.is_ascii_lowercase());
    let begins_with_price = math.literal.starts_with(|c: char| c.is_ascii_digit())
        && !math.literal.contains(['\\', '^', '_', '='])
        && math.literal.split(' ').any(is_word);
    !math.latex && !math.display_math && (has_chinese_prose || runs_on || begins_with_price)
}

/// `\[` is also how Markdown writes a bracket that is no link.
fn is_escaped_bracket(math: &NodeMath, parsed: Parsed<'_>) -> bool {
    let source = math.literal.as_str();
    let is_plain = source.chars().all(|c| c.is_alphanumeric() || " ,.:'\"".contains(c));
    let has_a_word = source.split(' ').any(|word| word.chars().filter(|c| c.is_alphabetic()).count() > 3);
    let shares_its_line = || {
        [parsed.previous_sibling(), parsed.next_sibling()]
            .into_iter()
            .flatten()
            .any(|it| matches!(it.data().value, NodeValue::Text(_)))
    };
    is_plain && (has_a_word || math.display_math && source.trim() == source && shares_its_line())
}

fn is_in_tight_list(paragraph: Parsed<'_>) -> bool {
    let list = paragraph.ancestors().nth(2);
    list.is_some_and(|list| matches!(&list.data().value, NodeValue::List(list) if list.tight))
}

fn cell(cell: Parsed<'_>, column: usize) -> Kind {
    let (mut heading, mut align) = (false, "left");
    for around in cell.ancestors().take(3) {
        match &around.data().value {
            NodeValue::TableRow(row) => heading = row.header,
            NodeValue::Table(table) => match table.alignments.get(column) {
                Some(TableAlignment::Center) => align = "center",
                Some(TableAlignment::Right) => align = "right",
                _ => {}
            },
            _ => {}
        }
    }
    Kind::Cell { heading, align }
}

/// Makes links of bare addresses, as people expect of a chat.
fn add_linked(text: &str, nodes: &mut Vec<Node>) {
    // Chinese has no space to end an address with.
    for span in LinkFinder::new().kinds(&[LinkKind::Url]).url_can_be_iri(false).spans(text) {
        let node = Node::Text(span.as_str().to_owned());
        nodes.push(match span.kind() {
            Some(_) if is_openable_link(span.as_str()) => Node::Branch(Kind::Link(span.as_str().into()), vec![node]),
            _ => node,
        });
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn kinds(nodes: &[Node]) -> Vec<Kind> {
        let of = |node: &Node| match node {
            Node::Branch(kind, children) => [vec![kind.clone()], kinds(children)].concat(),
            _ => Vec::new(),
        };
        nodes.iter().flat_map(of).collect()
    }

    #[test]
    fn html_stays_text() {
        let nodes = parse("<script>alert(1)</script>\n\nA <img src=x onerror=alert(1)> B");
        assert_eq!(kinds(&nodes), [Kind::Verbatim, Kind::Element("p")]);
        assert_eq!(text_of(&nodes), "<script>alert(1)</script>\nA <img src=x onerror=alert(1)> B\n");
    }

    #[test]
    fn only_web_and_mail_addresses_become_links() {
        let nodes = parse("[a](javascript:alert(1)) <me@example.com> 见https://example.com/a_b。 ftp://example.com");
        let expected = [
            Kind::DeadLink("javascript:alert(1)".into()),
            Kind::Link("mailto:me@example.com".into()),
            Kind::Link("https://example.com/a_b".into()),
        ];
        assert_eq!(kinds(&nodes)[1..], expected);
    }

    #[test]
    fn an_address_in_code_is_not_a_link() {
        assert_eq!(kinds(&parse("```sh x\ncurl https://example.com\n```")), [Kind::Code { language: "sh".into() }]);
    }

    #[test]
    fn tables_keep_their_headings_and_alignment() {
        let cells: Vec<_> =
            kinds(&parse("a|b\n-|-:\n1|2")).into_iter().filter(|kind| matches!(kind, Kind::Cell { .. })).collect();
        let expected = [(true, "left"), (true, "right"), (false, "left"), (false, "right")];
        assert_eq!(cells, expected.map(|(heading, align)| Kind::Cell { heading, align }));
    }

    #[test]
    fn nesting_is_bounded_and_the_text_survives() {
        for source in [">".repeat(50_000) + " deep", "*a ".repeat(20_000) + "deep" + &" a*".repeat(20_000)] {
            let nodes = parse(&format!("{source}\n\nafter"));
            assert_eq!(kinds(&nodes).len(), MAX_DEPTH + 1);
            assert!(text_of(&nodes).contains("deep") && text_of(&nodes).ends_with("\nafter\n"));
        }
    }

    #[test]
    fn bold_works_next_to_chinese_punctuation() {
        assert_eq!(plain("**注意：**先备份，再用**“迁移”**脚本"), "注意：先备份，再用“迁移”脚本\n");
    }

    fn formulas(nodes: &[Node]) -> Vec<(String, bool)> {
        let of = |node: &Node| match node {
            Node::Math { source, is_display } => vec![(source.trim().to_owned(), *is_display)],
            Node::Branch(_, children) => formulas(children),
            _ => Vec::new(),
        };
        nodes.iter().flat_map(of).collect()
    }

    #[test]
    fn math_has_either_kind_of_delimiter() {
        let found = formulas(&parse("$a_1$ 和\\(b*c*\\)\n\n$$\nd\n=\ne\n$$\n\n\\[\n\\frac12\n\\]\n\n\\[ f \\] $5x$"));
        let expected =
            [("a_1", false), ("b*c*", false), ("d\n=\ne", true), ("\\frac12", true), ("f", true), ("5x", false)];
        assert_eq!(found, expected.map(|(source, is_display)| (source.to_owned(), is_display)));
    }

    #[test]
    fn prices_and_variables_stay_as_they_are() {
        for text in [
            "It costs $5 or $10.",
            "From $5-$10, or 5$ and 6$",
            "输入每百万$0.27，输出每百万$1.10",
            "月付5$，年付50$。",
            "US$5/month vs. US$50/year",
            "Set $HOME/$USER and $A:$B",
            "Set $A=$B",
            "Name it ${x}_${y}",
        ] {
            assert_eq!((formulas(&parse(text)), plain(text).trim_end()), (Vec::new(), text));
        }
    }

    #[test]
    fn an_escaped_bracket_is_no_formula() {
        assert_eq!(plain(r"arr\[0\] \(see above\) \[TODO\]"), "arr[0] (see above) [TODO]\n");
        assert_eq!(formulas(&parse(r"If \(n\) and \(2x\) then \[a+b\]")).len(), 3);
    }

    #[test]
    fn a_windows_path_stays_whole_and_an_escape_stays_one() {
        for path in
            [r"C:\Users\Me\_build\.cache\-a.txt", r"pkg\sub\__init__.py", r"D:\_x", r"src\.env", r"项目\源码\.git"]
        {
            for (before, after) in [("In ", "."), ("_", "_"), ("**", "**"), ("`", "`"), ("```\n", "\n```")] {
                let shown = plain(&format!("{before}{path}{after}")).into_owned();
                assert_eq!(shown.trim_start_matches("In ").trim_end_matches(['.', '\n']), path);
            }
        }
        assert_eq!(plain(r"**C:\logs\** has C:\logs\*.log"), "C:\\logs\\ has C:\\logs\\*.log\n");
        assert_eq!(plain(r"a\_b 1\. C:\\a\\b\_c"), "a_b 1. C:\\a\\b_c\n");
        assert_eq!(formulas(&parse(r"\(\sum_i a\cdot\_b\)")), [(r"\sum_i a\cdot\_b".to_owned(), false)]);
    }

    const PIECES: [&str; 27] = [
        "word", "词", "，", " ", "\n", "\n\n", "**", "*", "_", "`", "~~", "$", "\\", "[", "](x)", "<", ">", "&amp;",
        "# ", "- ", "+ ", "1. ", "2) ", "|", "---", "===", "    ",
    ];

    proptest! {
        #![proptest_config(Config { cases: 3000, rng_seed: RngSeed::Fixed(18), failure_persistence: None, ..Config::default() })]

        #[test]
        fn the_shortcut_for_plain_text_gives_the_same_words(pieces in prop::collection::vec(prop::sample::select(&PIECES[..]), 0..7)) {
            let source = pieces.concat();
            let (quick, parsed) = (plain(&source), text_of(&parse(&source)));
            prop_assert!(quick.split_whitespace().eq(parsed.split_whitespace()), "{:?}", source);
        }
    }
}
