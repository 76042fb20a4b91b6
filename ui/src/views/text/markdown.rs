//! Markdown as a tree in which the source can choose text, but never a tag, an attribute or a request.

use std::mem;

use api::is_openable_link;
use linkify::{LinkFinder, LinkKind};
use pulldown_cmark::{Alignment, CodeBlockKind, Event, LinkType, Options, Parser, Tag, TextMergeStream};

/// Anything nested deeper keeps its text and loses its structure.
const MAX_DEPTH: usize = 24;

#[derive(Debug, Clone, PartialEq)]
pub enum MarkdownNode {
    Text(String),
    Checkbox(bool),
    Branch(ElementKind, Vec<MarkdownNode>),
}

#[derive(Debug, Clone, PartialEq)]
pub enum ElementKind {
    Element(&'static str),
    /// Source text that looks like HTML.
    Verbatim,
    NumberedFrom(u64),
    Cell {
        heading: bool,
        align: &'static str,
    },
    Code {
        language: String,
    },
    Link(String),
    /// A link that the window will not open.
    DeadLink(String),
    /// Never loaded.
    Image(String),
}

pub fn parse(source: &str) -> Vec<MarkdownNode> {
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    let mut builder = Builder::default();
    TextMergeStream::new(Parser::new_ext(source, options)).for_each(|event| builder.take(event));
    builder.nodes
}

pub fn text_of(nodes: &[MarkdownNode]) -> String {
    let text = |node: &MarkdownNode| match node {
        MarkdownNode::Text(text) => text.clone(),
        MarkdownNode::Checkbox(_) => String::new(),
        MarkdownNode::Branch(_, children) => text_of(children),
    };
    nodes.iter().map(text).collect()
}

#[derive(Default)]
struct Builder {
    /// The children of the innermost open branch.
    nodes: Vec<MarkdownNode>,
    /// The open branches, each with the siblings before it.
    open: Vec<(ElementKind, Vec<MarkdownNode>)>,
    too_deep: usize,
    columns: Vec<Alignment>,
    in_table_head: bool,
}

impl Builder {
    fn take(&mut self, event: Event) {
        let leaf = |tag, children| MarkdownNode::Branch(ElementKind::Element(tag), children);
        match event {
            Event::Start(_) if self.open.len() == MAX_DEPTH => self.too_deep += 1,
            Event::End(_) if self.too_deep > 0 => self.too_deep -= 1,
            Event::Start(tag) => {
                let kind = self.kind(tag);
                self.open.push((kind, mem::take(&mut self.nodes)));
            }
            Event::End(_) => {
                if let Some((kind, siblings)) = self.open.pop() {
                    let children = mem::replace(&mut self.nodes, siblings);
                    self.nodes.push(MarkdownNode::Branch(kind, children));
                }
            }
            Event::Text(text) => self.text(&text),
            Event::Code(code) => self.nodes.push(leaf("code", vec![MarkdownNode::Text(code.into_string())])),
            Event::SoftBreak | Event::HardBreak => self.nodes.push(leaf("br", Vec::new())),
            Event::Rule => self.nodes.push(leaf("hr", Vec::new())),
            Event::TaskListMarker(done) => self.nodes.push(MarkdownNode::Checkbox(done)),
            Event::Html(text)
            | Event::InlineHtml(text)
            | Event::InlineMath(text)
            | Event::DisplayMath(text)
            | Event::FootnoteReference(text) => self.nodes.push(MarkdownNode::Text(text.into_string())),
        }
    }

    /// Makes links of bare addresses, as people expect of a chat.
    fn text(&mut self, text: &str) {
        let literal = |(kind, _): &(ElementKind, _)| {
            matches!(
                kind,
                ElementKind::Code { .. } | ElementKind::Link(_) | ElementKind::DeadLink(_) | ElementKind::Image(_)
            )
        };
        if self.open.iter().any(literal) {
            return self.nodes.push(MarkdownNode::Text(text.to_owned()));
        }
        // Chinese has no space to end an address with.
        for span in LinkFinder::new().kinds(&[LinkKind::Url]).url_can_be_iri(false).spans(text) {
            let node = MarkdownNode::Text(span.as_str().to_owned());
            self.nodes.push(match span.kind() {
                Some(_) if is_openable_link(span.as_str()) => {
                    MarkdownNode::Branch(ElementKind::Link(span.as_str().into()), vec![node])
                }
                _ => node,
            });
        }
    }

    fn kind(&mut self, tag: Tag) -> ElementKind {
        ElementKind::Element(match tag {
            Tag::Paragraph => "p",
            // The page has the first level.
            Tag::Heading { level, .. } => ["h2", "h3", "h4", "h5", "h6", "h6"][level as usize - 1],
            Tag::BlockQuote(_) => "blockquote",
            Tag::List(None) => "ul",
            Tag::Item => "li",
            Tag::Emphasis => "em",
            Tag::Strong => "strong",
            Tag::Strikethrough => "del",
            Tag::Table(columns) => {
                self.columns = columns;
                "table"
            }
            Tag::TableHead | Tag::TableRow => {
                self.in_table_head = tag == Tag::TableHead;
                "tr"
            }
            Tag::TableCell => {
                let align = match self.columns.get(self.nodes.len()) {
                    Some(Alignment::Center) => "center",
                    Some(Alignment::Right) => "right",
                    _ => "left",
                };
                return ElementKind::Cell { heading: self.in_table_head, align };
            }
            Tag::List(Some(start)) => return ElementKind::NumberedFrom(start),
            Tag::HtmlBlock => return ElementKind::Verbatim,
            Tag::CodeBlock(CodeBlockKind::Indented) => return ElementKind::Code { language: String::new() },
            Tag::CodeBlock(CodeBlockKind::Fenced(info)) => {
                return ElementKind::Code {
                    language: info.split([' ', ',', ':']).next().unwrap_or_default().to_owned(),
                };
            }
            Tag::Link { link_type: LinkType::Email, dest_url, .. } => {
                return ElementKind::Link(format!("mailto:{dest_url}"));
            }
            Tag::Link { dest_url, .. } if is_openable_link(&dest_url) => {
                return ElementKind::Link(dest_url.into_string());
            }
            Tag::Link { dest_url, .. } => return ElementKind::DeadLink(dest_url.into_string()),
            Tag::Image { dest_url, .. } => return ElementKind::Image(dest_url.into_string()),
            _ => "span",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kinds(nodes: &[MarkdownNode]) -> Vec<ElementKind> {
        let of = |node: &MarkdownNode| match node {
            MarkdownNode::Branch(kind, children) => [vec![kind.clone()], kinds(children)].concat(),
            _ => Vec::new(),
        };
        nodes.iter().flat_map(of).collect()
    }

    #[test]
    fn html_stays_text() {
        let nodes = parse("<script>alert(1)</script>\n\nA <img src=x onerror=alert(1)> B");
        assert_eq!(kinds(&nodes), [ElementKind::Verbatim, ElementKind::Element("p")]);
        assert_eq!(text_of(&nodes), "<script>alert(1)</script>\nA <img src=x onerror=alert(1)> B");
    }

    #[test]
    fn only_web_and_mail_addresses_become_links() {
        let nodes = parse("[a](javascript:alert(1)) <me@example.com> 见https://example.com/a_b。 ftp://example.com");
        let expected = [
            ElementKind::DeadLink("javascript:alert(1)".into()),
            ElementKind::Link("mailto:me@example.com".into()),
            ElementKind::Link("https://example.com/a_b".into()),
        ];
        assert_eq!(kinds(&nodes)[1..], expected);
    }

    #[test]
    fn an_address_in_code_is_not_a_link() {
        assert_eq!(
            kinds(&parse("```sh x\ncurl https://example.com\n```")),
            [ElementKind::Code { language: "sh".into() }]
        );
    }

    #[test]
    fn tables_keep_their_headings_and_alignment() {
        let cells: Vec<_> = kinds(&parse("a|b\n-|-:\n1|2"))
            .into_iter()
            .filter(|kind| matches!(kind, ElementKind::Cell { .. }))
            .collect();
        let expected = [(true, "left"), (true, "right"), (false, "left"), (false, "right")];
        assert_eq!(cells, expected.map(|(heading, align)| ElementKind::Cell { heading, align }));
    }

    #[test]
    fn nesting_is_bounded_and_the_text_survives() {
        let nodes = parse(&format!("{} deep\n\nafter", ">".repeat(50_000)));
        assert_eq!(kinds(&nodes).len(), MAX_DEPTH + 1);
        assert_eq!(text_of(&nodes), "deepafter");
    }
}
