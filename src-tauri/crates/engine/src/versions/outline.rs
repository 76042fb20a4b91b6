//! A conversation as one short item for each turn.

use api::{Body, Entry, Excerpt, Part, Standing, TurnOutline};

use crate::catalog::Conversation;
use crate::problem::Result;
use crate::transcript::{self, Limits};

const EXCERPT_CHARS: usize = 240;

/// Hands over each entry that is part of a turn, with its page and its place there.
pub fn visit(conversation: &Conversation, mut visit: impl FnMut(Entry, usize, usize)) -> Result<()> {
    transcript::pages_from(conversation, 0, Limits::OUTLINE, |page, entries| {
        let in_turns = entries.into_iter().enumerate().filter(|(_, entry)| entry.turn > 0);
        in_turns.for_each(|(index, entry)| visit(entry, page, index));
        true
    })
}

pub fn turns(conversation: &Conversation) -> Result<Vec<TurnOutline>> {
    let mut turns: Vec<TurnOutline> = Vec::new();
    visit(conversation, |Entry { turn, time, body, standing, .. }, page, entry| {
        if turns.last().is_none_or(|last| last.turn != turn) {
            turns.push(TurnOutline { turn, time, page, ..TurnOutline::default() });
        }
        let outline = turns.last_mut().expect("one was just added");
        let excerpt = |text: &str| {
            let words = text.split_whitespace().flat_map(|word| word.chars().chain([' ']));
            Excerpt { text: words.take(EXCERPT_CHARS).collect::<String>().trim_end().to_owned(), page, entry }
        };
        if matches!(body, Body::User(_) | Body::Assistant(_) | Body::Tool(_)) {
            let is_first = outline.prompt.is_none() && outline.reply.is_none() && outline.tools == 0;
            outline.standing = if is_first || outline.standing == standing { standing } else { Standing::Replaced };
        }
        match body {
            Body::User(parts) => {
                let mut texts =
                    parts.iter().filter_map(|it| if let Part::Text(it) = it { Some(&it.text) } else { None });
                outline.attachments += parts.len() - texts.clone().count();
                outline.prompt.get_or_insert_with(|| excerpt(texts.next().map_or("", String::as_str)));
            }
            Body::Assistant(Part::Text(text)) => outline.reply = Some(excerpt(&text.text)),
            Body::Tool(_) => outline.tools += 1,
            Body::Compaction(_) => outline.compacted = true,
            Body::Ended(ending) => outline.ending = Some(ending),
            _ => {}
        }
    })?;
    Ok(turns)
}
