//! A hunk as rows to draw: its lines highlighted, numbered and paired, with the words that differ marked.

use std::ops::Range;

use api::{Hunk, LineKind};
use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::highlight::{TAB_WIDTH, highlight, token};
use crate::{Kind, Node};

/// Longer lines have no word marks.
const MAX_COMPARED_BYTES: usize = 1000;
/// Lines that share less of their text are different lines, in which marks would be noise.
const LEAST_SHARED: f64 = 0.4;

/// The lines of a hunk that stand side by side, before and after. A line that stayed is on both sides.
pub type Pair = [Option<usize>; 2];

pub struct Line {
    pub kind: LineKind,
    /// Before and after.
    pub numbers: [Option<u32>; 2],
    pub content: Vec<Node>,
}

/// What is worked out once for a whole hunk. Its lines are drawn a few at a time.
pub struct Layout {
    pub pairs: Vec<Pair>,
    partners: Vec<Option<usize>>,
    numbers: Vec<[Option<u32>; 2]>,
}

impl Layout {
    pub fn of(hunk: &Hunk) -> Self {
        let (mut pairs, mut partners, mut numbers) = (Vec::<Pair>::new(), vec![None; hunk.lines.len()], Vec::new());
        let (mut next, mut unpaired) = (hunk.start, 0);
        for (index, line) in hunk.lines.iter().enumerate() {
            let sides = [line.kind != LineKind::Added, line.kind != LineKind::Removed];
            numbers.push([0, 1].map(|side| next.filter(|_| sides[side]).map(|next| next[side])));
            next = next.map(|next| [0, 1].map(|side| next[side].saturating_add(sides[side].into())));
            match (line.kind, pairs.get_mut(unpaired)) {
                (LineKind::Added, Some([Some(removed), added])) => {
                    (*added, partners[*removed], partners[index]) = (Some(index), Some(index), Some(*removed));
                    unpaired += 1;
                }
                _ => {
                    pairs.push(sides.map(|is_there| is_there.then_some(index)));
                    unpaired = if line.kind == LineKind::Removed { unpaired } else { pairs.len() };
                }
            }
        }
        Self { pairs, partners, numbers }
    }

    /// These lines of the hunk, each cut after `most_bytes`.
    pub fn lines(&self, hunk: &Hunk, indices: &[usize], language: &str, most_bytes: usize) -> Vec<Line> {
        let shown = |index: usize| {
            let text = hunk.lines[index].text.trim_end_matches('\n');
            let kept = &text[..text.floor_char_boundary(most_bytes)];
            kept.replace('\t', &" ".repeat(TAB_WIDTH)) + if kept.len() < text.len() { "…" } else { "" }
        };
        let texts: Vec<_> = indices.iter().map(|&index| shown(index)).collect();
        let line = |((&index, text), tokens): ((&usize, &String), Vec<_>)| {
            let marks = self.partners[index].map(|partner| differing(text, &shown(partner))).unwrap_or_default();
            Line { kind: hunk.lines[index].kind, numbers: self.numbers[index], content: marked(tokens, &marks) }
        };
        indices.iter().zip(&texts).zip(tokens_by_line(language, &texts.join("\n"))).map(line).collect()
    }
}

fn tokens_by_line(language: &str, code: &str) -> Vec<Vec<(Option<String>, String)>> {
    let mut lines = vec![Vec::new()];
    for (kind, text) in highlight(language, code) {
        for (number, piece) in text.split('\n').enumerate() {
            lines.extend((number > 0).then(Vec::new));
            lines.last_mut().into_iter().for_each(|line| line.push((kind.clone(), piece.to_owned())));
        }
    }
    lines
}

/// The bytes of `text` that `other` does not have.
fn differing(text: &str, other: &str) -> Vec<Range<usize>> {
    let longest = text.len().max(other.len());
    if longest > MAX_COMPARED_BYTES {
        return Vec::new();
    }
    let (own, others) = (words(text), words(other));
    let (mut marks, mut at, mut shared) = (Vec::<Range<usize>>::new(), 0, 0);
    for op in capture_diff_slices(Algorithm::Myers, &own, &others) {
        let end = at + own[op.old_range()].iter().map(|word| word.len()).sum::<usize>();
        match marks.last_mut() {
            _ if op.tag() == DiffTag::Equal => shared += text[at..end].trim().len(),
            _ if at == end => {}
            Some(last) if text[last.end..at].trim().is_empty() => last.end = end,
            _ => marks.push(at..end),
        }
        at = end;
    }
    let shortest = text.trim().len().min(other.trim().len());
    if (shared as f64) < LEAST_SHARED * shortest as f64 { Vec::new() } else { marks }
}

/// Each Chinese character is a word, since nothing in the text marks longer ones.
fn words(mut text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    while let Some(first) = text.chars().next() {
        let end = text.find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(text.len()).max(first.len_utf8());
        let word;
        (word, text) = text.split_at(end);
        words.push(word);
    }
    words
}

fn marked(tokens: Vec<(Option<String>, String)>, marks: &[Range<usize>]) -> Vec<Node> {
    let (mut nodes, mut at) = (Vec::new(), 0);
    for (kind, text) in tokens {
        let mut rest = text.as_str();
        while !rest.is_empty() {
            let next = marks.iter().find(|mark| mark.end > at);
            let is_marked = next.is_some_and(|mark| mark.start <= at);
            let edge = next.map_or(usize::MAX, |mark| if is_marked { mark.end } else { mark.start });
            let piece;
            (piece, rest) = rest.split_at(rest.ceil_char_boundary((edge - at).min(rest.len())));
            at += piece.len();
            let node = token(kind.clone(), piece.to_owned());
            match nodes.last_mut() {
                Some(Node::Branch(Kind::Element("mark"), inner)) if is_marked => inner.push(node),
                _ if is_marked => nodes.push(Node::Branch(Kind::Element("mark"), vec![node])),
                _ => nodes.push(node),
            }
        }
    }
    nodes
}

#[cfg(test)]
mod tests {
    use api::DiffLine;

    use super::*;
    use crate::text_of;

    fn hunk(signed: &[&str]) -> Hunk {
        let kinds = [LineKind::Same, LineKind::Removed, LineKind::Added];
        let line = |signed: &&str| DiffLine {
            kind: kinds.into_iter().find(|kind| signed.starts_with(kind.sign())).unwrap(),
            text: format!("{}\n", &signed[1..]),
        };
        Hunk { start: Some([10, 20]), lines: signed.iter().map(line).collect(), made_by: None }
    }

    fn drawn(signed: &[&str], most_bytes: usize) -> Vec<String> {
        let (hunk, all) = (hunk(signed), Vec::from_iter(0..signed.len()));
        let spelled = |node: &Node| match node {
            Node::Branch(Kind::Element("mark"), inner) => format!("<{}>", text_of(inner)),
            other => text_of(std::slice::from_ref(other)),
        };
        let lines = Layout::of(&hunk).lines(&hunk, &all, "rs", most_bytes);
        lines.iter().map(|line| line.content.iter().map(spelled).collect()).collect()
    }

    #[test]
    fn removed_and_added_lines_stand_side_by_side_with_their_numbers() {
        let layout = Layout::of(&hunk(&[" a", "-b", "-c", "+d", " e", "-f", "+g", "+h"]));
        let pairs =
            [[Some(0); 2], [Some(1), Some(3)], [Some(2), None], [Some(4); 2], [Some(5), Some(6)], [None, Some(7)]];
        assert_eq!(layout.pairs, pairs);
        assert_eq!(layout.numbers[3..5], [[None, Some(21)], [Some(13), Some(22)]]);
    }

    #[test]
    fn only_the_words_that_differ_in_like_lines_are_marked() {
        let lines = drawn(&["-let a = \"日志\"; // old", "+let a = \"缓存\"; // new one", " \tb", "-one", "+two"], 100);
        assert_eq!(lines, ["let a = \"<日志>\"; // <old>", "let a = \"<缓存>\"; // <new one>", "    b", "one", "two"]);
    }

    #[test]
    fn long_lines_lose_their_marks_and_then_their_end() {
        let lines = |length| ["-", "+"].map(|sign| format!("{sign}{} {sign}", "a".repeat(length - 2)));
        let last = |length, most| drawn(&lines(length).each_ref().map(String::as_str), most).remove(1);
        assert!(last(MAX_COMPARED_BYTES, usize::MAX).ends_with("<+>"));
        assert!(last(MAX_COMPARED_BYTES + 1, usize::MAX).ends_with(" +"));
        assert_eq!(last(10, 3), "aaa…");
    }
}
