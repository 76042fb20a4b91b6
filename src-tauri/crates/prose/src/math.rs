//! TeX as a tree of MathML. Only tags and attributes that are listed here get into it.

use math_core::{LatexToMathML, MathCoreConfig, MathDisplay};

/// Past these a formula is shown as its source. The converter recurses, at most once for each command or brace, and
/// takes some 4 KB of stack each time.
const MAX_BYTES: usize = 8 << 10;
const MAX_COMMANDS: usize = 150;
const MAX_NESTING: usize = 24;
/// Of elements in the result.
const MAX_DEPTH: usize = 48;
/// In any unit. More room than this is no part of a formula.
const MAX_LENGTH: f64 = 12.0;

const TAGS: [&str; 26] = [
    "math",
    "mrow",
    "mi",
    "mn",
    "mo",
    "mtext",
    "mspace",
    "mfrac",
    "msqrt",
    "mroot",
    "msub",
    "msup",
    "msubsup",
    "munder",
    "mover",
    "munderover",
    "mmultiscripts",
    "mprescripts",
    "mtable",
    "mtr",
    "mtd",
    "mpadded",
    "mphantom",
    "menclose",
    "merror",
    "mstyle",
];
const WORDS: [&str; 14] = [
    "display",
    "displaystyle",
    "mathvariant",
    "stretchy",
    "symmetric",
    "largeop",
    "movablelimits",
    "accent",
    "accentunder",
    "form",
    "fence",
    "separator",
    "notation",
    "scriptlevel",
];
const LENGTHS: [&str; 8] = ["width", "height", "depth", "lspace", "rspace", "minsize", "maxsize", "linethickness"];

#[derive(Debug, Clone, PartialEq)]
pub enum Formula {
    Text(String),
    Element { tag: &'static str, attributes: Vec<(&'static str, String)>, children: Vec<Formula> },
}

/// None if it is not TeX that the converter knows, or is too much.
pub fn typeset(source: &str, is_display: bool) -> Option<Formula> {
    let commands = source.split('\\').skip(1).filter(|rest| rest.starts_with(char::is_alphabetic)).count();
    if source.len() > MAX_BYTES || commands > MAX_COMMANDS || nesting(source) > MAX_NESTING {
        return None;
    }
    let display = if is_display { MathDisplay::Block } else { MathDisplay::Inline };
    let converter = LatexToMathML::new(MathCoreConfig::default()).ok()?;
    let mathml = converter.convert_with_local_state(source, display).ok()?.mathml;
    (depth_of(&mathml) <= MAX_DEPTH).then_some(())?;
    Some(tree(roxmltree::Document::parse(&mathml).ok()?.root_element()))
}

/// Reading the tree recurses too, and so does the browser's layout.
fn depth_of(mathml: &str) -> usize {
    let depths = mathml.split('<').skip(1).scan(0_usize, |depth, rest| {
        let is_empty = rest.split('>').next().is_some_and(|tag| tag.ends_with('/'));
        *depth = if rest.starts_with('/') { depth.saturating_sub(1) } else { *depth + usize::from(!is_empty) };
        Some(*depth)
    });
    depths.max().unwrap_or(0)
}

fn nesting(source: &str) -> usize {
    let depths = source.bytes().scan(0_usize, |depth, byte| {
        *depth = (*depth + usize::from(byte == b'{')).saturating_sub(usize::from(byte == b'}'));
        Some(*depth)
    });
    depths.max().unwrap_or(0)
}

fn tree(parsed: roxmltree::Node<'_, '_>) -> Formula {
    let Some(&tag) = TAGS.iter().find(|tag| parsed.has_tag_name(**tag)) else {
        let texts = parsed.descendants().filter(roxmltree::Node::is_text);
        return Formula::Text(texts.filter_map(|it| it.text()).collect());
    };
    let is_small = |length: &str| {
        length.trim_end_matches(char::is_alphabetic).parse::<f64>().is_ok_and(|it| it.abs() <= MAX_LENGTH)
    };
    let words = WORDS.iter().filter_map(|&name| Some((name, parsed.attribute(name)?)));
    let lengths = LENGTHS.iter().filter_map(|&name| Some((name, parsed.attribute(name).filter(|it| is_small(it))?)));
    // The converter aligns a cell with a style, which the window's policy forbids.
    let style = parsed.attribute("style").unwrap_or_default();
    let side = ["left", "right"].into_iter().find(|side| style.contains(&format!("text-align: {side}")));
    let attributes = words.chain(lengths).chain(side.map(|side| ("data-side", side)));
    Formula::Element {
        tag,
        attributes: attributes.map(|(name, value)| (name, value.to_owned())).collect(),
        children: parsed.children().map(tree).collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spelled(formula: &Formula) -> String {
        match formula {
            Formula::Text(text) => text.clone(),
            Formula::Element { tag, attributes, children } => {
                let attributes: String = attributes.iter().map(|(name, value)| format!(" {name}={value}")).collect();
                format!("<{tag}{attributes}>{}", children.iter().map(spelled).collect::<String>())
            }
        }
    }

    #[test]
    fn what_models_write_is_typeset() {
        assert_eq!(spelled(&typeset(r"\frac{a}{2}", true).unwrap()), "<math display=block><mfrac><mi>a<mn>2");
        for source in [
            r"x < y > z \& \text{总价}",
            r"\sum_{i=1}^{n} \left( \sqrt[3]{x_i} \right) \quad \mathbb{R}",
            r"\begin{aligned} a &= b \\ c &\le d \end{aligned}",
            r"f(x) = \begin{cases} 1 & x > 0 \\ 0 & \text{otherwise} \end{cases}",
        ] {
            assert!(typeset(source, true).is_some(), "{source}");
        }
    }

    #[test]
    fn hostile_math_chooses_no_link_colour_or_size() {
        for source in [
            r"\href{javascript:alert(1)}{x}",
            r"\text{<img src=x onerror=alert(1)>}",
            r"\color{white} x \hspace{99999em} \kern{-9999em} y",
            r"\eqref{a} \label{b}",
        ] {
            let drawn = typeset(source, true).as_ref().map(spelled).unwrap_or_default();
            assert!(!["href=", "color", "999", "id=", "<a"].iter().any(|it| drawn.contains(it)), "{drawn}");
        }
    }

    #[test]
    fn past_its_limits_a_formula_stays_source() {
        let nested = |depth| format!("{}x{}", "{".repeat(depth), "}".repeat(depth));
        let commands = |command: &str, count| command.repeat(count) + "x";
        let check = move || {
            for (within, beyond) in [
                (nested(MAX_NESTING), nested(MAX_NESTING + 1)),
                (commands(r"\pi ", MAX_COMMANDS), commands(r"\pi ", MAX_COMMANDS + 1)),
                (commands(r"\sqrt ", MAX_DEPTH - 2), commands(r"\sqrt ", MAX_DEPTH - 1)),
                ("x".repeat(MAX_BYTES), "x".repeat(MAX_BYTES + 1)),
            ] {
                assert!(typeset(&within, false).is_some() && typeset(&beyond, false).is_none());
            }
            for command in
                [r"\hat ", r"\sqrt[", r"\left(", r"\bf x", r"\begin{matrix}", r"\color{red}", r"\frac1", r"\text{$"]
            {
                typeset(&commands(command, MAX_COMMANDS), true);
            }
            for sign in ["^", "x_", "x'^", "(", "&", "$"] {
                typeset(&commands(sign, MAX_BYTES / sign.len() - 1), true);
            }
        };
        // The page and a main thread on Windows have 1 MB, and have used some of it.
        std::thread::Builder::new().stack_size(768 << 10).spawn(check).unwrap().join().unwrap();
    }
}
