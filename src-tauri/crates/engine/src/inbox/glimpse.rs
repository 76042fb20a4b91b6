//! The last thing in a conversation, in one line.

use api::{Body, Ending, Glimpse, Part, Standing};

use crate::catalog::Conversation;
use crate::problem::Result;
use crate::transcript::{self, Limits};

const LINE_CHARS: usize = 200;

pub fn glimpse(conversation: &Conversation) -> Result<Option<Glimpse>> {
    // A page begins with a step, in which nothing may have been said yet.
    for page in (0..conversation.summary()?.pages.len()).rev().take(2) {
        let entries = transcript::page(conversation, page, Limits::GLIMPSE)?.into_iter().rev();
        if let Some(found) = entries.filter(|it| it.standing != Standing::Withdrawn).find_map(|it| of(it.body)) {
            return Ok(Some(found));
        }
    }
    Ok(None)
}

fn of(body: Body) -> Option<Glimpse> {
    let text = |part| if let Part::Text(text) = part { Some(text.text) } else { None };
    Some(match body {
        Body::User(parts) => Glimpse::Prompt(one_line(&parts.into_iter().find_map(text).unwrap_or_default())),
        Body::Assistant(part) => Glimpse::Reply(Some(plain_line(&text(part)?)).filter(|line| !line.is_empty())?),
        Body::Reasoning(_) => Glimpse::Thinking,
        Body::Tool(tool) => Glimpse::Tool { name: one_line(&tool.name), subject: one_line(&tool.subject) },
        Body::Ended(Ending::Error { message }) => Glimpse::Ended(Ending::Error { message: one_line(&message) }),
        Body::Ended(ending) => Glimpse::Ended(ending),
        Body::Context { .. } | Body::Compaction(_) | Body::Earlier(_) | Body::Damage(_) => return None,
    })
}

/// The start of a Markdown text, without its markup.
pub fn plain_line(markdown: &str) -> String {
    one_line(&prose::markdown::plain(markdown))
}

pub fn one_line(text: &str) -> String {
    let words = text.split_whitespace().take(LINE_CHARS).collect::<Vec<_>>().join(" ");
    match words.char_indices().nth(LINE_CHARS) {
        Some((end, _)) => format!("{}…", &words[..end]),
        None => words,
    }
}
