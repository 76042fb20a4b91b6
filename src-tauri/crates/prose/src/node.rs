//! The tree, and the text that it shows.

#[derive(Debug, Clone, PartialEq)]
pub enum Node {
    Text(String),
    Checkbox(bool),
    /// TeX, for [`typeset`](crate::typeset).
    Math {
        source: String,
        is_display: bool,
    },
    Branch(Kind, Vec<Node>),
}

#[derive(Debug, Clone, PartialEq)]
pub enum Kind {
    Element(&'static str),
    /// A stretch with one attribute, which the style sheet gives its look.
    Styled {
        attribute: &'static str,
        value: String,
    },
    /// Source text that looks like HTML.
    Verbatim,
    NumberedFrom(usize),
    Cell {
        heading: bool,
        align: &'static str,
    },
    Code {
        language: String,
    },
    Link(String),
    /// A link that is never opened.
    DeadLink(String),
    /// Never loaded.
    Image(String),
}

impl Node {
    pub(crate) fn styled(attribute: &'static str, value: Option<String>, text: String) -> Self {
        match value {
            Some(value) => Self::Branch(Kind::Styled { attribute, value }, vec![Self::Text(text)]),
            None => Self::Text(text),
        }
    }
}

/// With a line break wherever the text is parted on the screen. A formula counts as its source.
pub fn text_of(nodes: &[Node]) -> String {
    let mut text = String::new();
    add_text(nodes, &mut text);
    text
}

fn add_text(nodes: &[Node], text: &mut String) {
    let part = |text: &mut String| text.extend((!text.is_empty() && !text.ends_with('\n')).then_some('\n'));
    for node in nodes {
        match node {
            Node::Text(own) | Node::Math { source: own, .. } => *text += own,
            Node::Checkbox(_) => {}
            Node::Branch(kind, children) if kind.is_inline() => add_text(children, text),
            Node::Branch(_, children) => {
                part(text);
                add_text(children, text);
                part(text);
            }
        }
    }
}

impl Kind {
    fn is_inline(&self) -> bool {
        match self {
            Self::Element(tag) => matches!(*tag, "em" | "strong" | "del" | "code" | "span" | "mark"),
            Self::Styled { .. } | Self::Link(_) | Self::DeadLink(_) | Self::Image(_) => true,
            Self::Verbatim | Self::NumberedFrom(_) | Self::Cell { .. } | Self::Code { .. } => false,
        }
    }
}
