//! Two conversations side by side, turn by turn and word by word.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use api::{Body, ComparedRow, Comparison, Part, Role, Span, WaitingPrompt};
use similar::{ChangeTag, TextDiff};

use crate::catalog::Conversation;
use crate::problem::Result;

/// More than this of both sides together is left out, from the next turn on.
const SHOWN_BYTES: usize = 1 << 20;
/// After this long the remaining differences are marked more coarsely.
const PATIENCE: Duration = Duration::from_secs(3);
/// The rows of a turn. None is its tool calls.
const ORDER: [Option<Role>; 4] = [Some(Role::User), Some(Role::Reasoning), None, Some(Role::Assistant)];

/// What each speaker said in each turn.
pub type Said = BTreeMap<(u32, Option<Role>), String>;

/// A prompt that waits counts as the turn that it will begin.
pub fn said(conversation: &Conversation, waiting: Vec<WaitingPrompt>) -> Result<Said> {
    let later_turns = conversation.summary()?.turns + 1..;
    let mut said: Said =
        later_turns.zip(waiting).map(|(turn, it)| ((turn, Some(Role::User)), it.text.trim().to_owned())).collect();
    super::outline::visit(conversation, |entry, _, _| {
        let (role, text) = match entry.body {
            Body::User(parts) => (Some(Role::User), parts.into_iter().map(plain).collect::<Vec<_>>().join("\n")),
            Body::Reasoning(text) => (Some(Role::Reasoning), plain(Part::Text(text))),
            Body::Tool(tool) => (None, format!("{} {}", tool.name, tool.subject)),
            Body::Assistant(part) => (Some(Role::Assistant), plain(part)),
            _ => return,
        };
        let all = said.entry((entry.turn, role)).or_default();
        let gap = if role.is_some() { "\n\n" } else { "\n" };
        all.extend([if all.is_empty() { "" } else { gap }, text.trim()]);
    })?;
    Ok(said)
}

fn plain(part: Part) -> String {
    match part {
        Part::Text(text) if text.clipped > 0 => text.text + "…",
        Part::Text(text) => text.text,
        Part::Image { name, attachment, .. } => format!("[{}]", name.unwrap_or(attachment)),
        Part::File { name, .. } | Part::Unknown { kind: name } => format!("[{name}]"),
    }
}

pub fn compare(left: &Said, right: &Said) -> Comparison {
    let turns: BTreeSet<_> = left.keys().chain(right.keys()).map(|&(turn, _)| turn).collect();
    let is_same = |turn: u32| ORDER.iter().all(|&role| left.get(&(turn, role)) == right.get(&(turn, role)));
    let same_turns = turns.iter().copied().take_while(|&turn| is_same(turn)).last().unwrap_or(0);
    let (mut comparison, mut bytes) = (Comparison { same_turns, ..Comparison::default() }, 0);
    let deadline = Instant::now() + PATIENCE;
    for &turn in turns.range(same_turns + 1..) {
        if bytes > SHOWN_BYTES {
            comparison.cut_at = Some(turn);
            break;
        }
        for role in ORDER {
            let [left, right] = [left, right].map(|said| said.get(&(turn, role)).map_or("", String::as_str));
            bytes += left.len() + right.len();
            if !left.is_empty() || !right.is_empty() {
                let [left, right] = spans(left, right, deadline);
                comparison.rows.push(ComparedRow { turn, role, left, right });
            }
        }
    }
    comparison
}

/// Unicode's word boundaries make each Chinese character a word, since nothing in the text marks longer ones.
fn spans(left: &str, right: &str, deadline: Instant) -> [Vec<Span>; 2] {
    let mut sides = [Vec::new(), Vec::new()];
    for change in TextDiff::configure().deadline(deadline).diff_unicode_words(left, right).iter_all_changes() {
        let (sides, differs) = match change.tag() {
            ChangeTag::Equal => (&mut sides[..], false),
            ChangeTag::Delete => (&mut sides[..1], true),
            ChangeTag::Insert => (&mut sides[1..], true),
        };
        sides.iter_mut().for_each(|side| push(side, change.value(), differs));
    }
    sides
}

fn push(spans: &mut Vec<Span>, text: &str, differs: bool) {
    // A space that two rewritten sentences happen to share is no likeness.
    if let [.., before, gap] = &mut spans[..]
        && differs
        && !gap.differs
        && gap.text.trim().is_empty()
    {
        before.text += &gap.text;
        spans.pop();
    }
    match spans.last_mut() {
        Some(last) if last.differs == differs => last.text += text,
        _ => spans.push(Span { text: text.to_owned(), differs }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn marked(left: &str, right: &str) -> [String; 2] {
        let mark = |span: Span| if span.differs { format!("<{}>", span.text) } else { span.text };
        spans(left, right, Instant::now() + Duration::from_secs(3600)).map(|side| side.into_iter().map(mark).collect())
    }

    #[test]
    fn only_the_words_that_differ_are_marked() {
        assert_eq!(marked("Use a red button.", "Use a rude button."), ["Use a <red> button.", "Use a <rude> button."]);
        assert_eq!(marked("So keep it all", "So drop that all"), ["So <keep it> all", "So <drop that> all"]);
        assert_eq!(marked("日志保存在哪里？", "缓存保存在哪里？"), ["<日志>保存在哪里？", "<缓存>保存在哪里？"]);
        assert_eq!(marked("", "New"), ["", "<New>"]);
    }
}
