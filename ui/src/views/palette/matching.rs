//! Which commands and conversations the typed words mean, and which of them most.

use std::cmp::Reverse;
use std::rc::Rc;

use api::{LibraryTree, Session};

use crate::model::MenuItem;
use crate::widgets::Section;

/// Of one section. Typing more is quicker than reading more.
const MOST_COMMANDS: usize = 60;
const MOST_CONVERSATIONS: usize = 30;
const RECENT_CONVERSATIONS: usize = 4;

/// The best first. Titles go in notes and never in names, so that typing one opens it and does nothing to it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    Name,
    Title,
    /// The name's start, and the number of its turn.
    Number,
    /// The name's start, and words of its note.
    Note,
}

pub fn words_of(typed: &str) -> Vec<String> {
    typed.split_whitespace().map(str::to_lowercase).collect()
}

/// Lower is better. None unless `text` holds every word.
fn rank(text: &str, words: &[String]) -> Option<bool> {
    let text = text.to_lowercase();
    words.iter().all(|word| text.contains(word)).then(|| words.first().is_some_and(|first| !text.starts_with(first)))
}

fn rank_command(item: &MenuItem, heading: &str, words: &[String]) -> Option<(Fit, bool)> {
    if let Some(rank) = rank(&item.label, words) {
        return Some((Fit::Name, rank));
    }
    let is_its_number = |word: &String| word.parse::<u32>().is_ok() && heading.split(' ').any(|it| it == word);
    let others: Vec<_> = words.iter().filter(|word| !is_its_number(word)).cloned().collect();
    let described = format!("{} {}", item.label, item.note.as_deref().unwrap_or_default());
    let fit = if others.len() < words.len() { Fit::Number } else { Fit::Note };
    (!others.is_empty() && rank(&described, &others) == Some(false)).then_some((fit, false))
}

/// Those of a section that fit, and how well the first does.
pub fn commands(Section { heading, items }: &Section, words: &[String]) -> Option<(Fit, Section)> {
    let ranked = |item| Some((rank_command(item, heading.as_deref().unwrap_or_default(), words)?, item));
    let mut found: Vec<_> = items.iter().filter_map(ranked).collect();
    found.sort_by_key(|(rank, _)| *rank);
    let items = found.iter().take(MOST_COMMANDS).map(|(_, item)| MenuItem::clone(item)).collect();
    Some((found.first()?.0.0, Section { heading: heading.clone(), items }))
}

/// The best first, and of equals the one that was used last.
pub fn conversations(library: &LibraryTree, words: &[String]) -> Vec<Rc<Session>> {
    let ranked = |session: &Rc<Session>| {
        let is_named = matches!(words, [word] if word.len() >= 8 && session.id.as_str().to_lowercase().contains(word));
        let rank = if is_named { false } else { rank(session.title.as_deref().unwrap_or_default(), words)? };
        Some(((session.subagent, session.archived, rank, Reverse(session.updated_at)), session.clone()))
    };
    let mut found: Vec<_> = library.all().filter_map(ranked).collect();
    found.sort_by(|(a, first), (b, second)| (a, &first.id).cmp(&(b, &second.id)));
    let most = if words.is_empty() { RECENT_CONVERSATIONS } else { MOST_CONVERSATIONS };
    found.into_iter().take(most).map(|(_, session)| session).collect()
}

#[cfg(test)]
mod tests {
    use api::Library;

    use super::*;
    use crate::ground::Icon;

    #[test]
    fn a_command_is_picked_out_by_its_note_or_number_only_after_its_name() {
        let item = MenuItem::new(Icon::Pencil, "Edit the prompt".into(), || {}).note("Fix the login".into());
        let fit = |typed| rank_command(&item, "Turn 12", &words_of(typed)).map(|(fit, _)| fit);
        assert_eq!(["prompt", "edit 12", "edit login"].map(fit), [Fit::Name, Fit::Number, Fit::Note].map(Some));
        assert_eq!(["edit 2", "12", "edit turn", "fix the login", "the login"].map(fit), [None; 5]);
    }

    #[test]
    fn conversations_are_found_by_the_words_of_their_title_or_by_id() {
        let titles = ["Fix the login", "Login page", "修复登录页面", "Login, archived", "Old login"];
        let session = |(age, title): (usize, &str)| Session {
            id: format!("session-{age}abc").into(),
            title: Some(title.to_owned()),
            archived: title.ends_with("archived"),
            updated_at: Some(-(age as i64)),
            ..Session::default()
        };
        let mut library = LibraryTree::default();
        library
            .apply(Library { sessions: titles.into_iter().enumerate().map(session).collect(), ..Library::default() });
        let found = |typed| -> Vec<_> {
            conversations(&library, &words_of(typed)).iter().flat_map(|it| it.title.clone()).collect()
        };
        assert_eq!(found("LOG"), ["Login page", "Fix the login", "Old login", "Login, archived"]);
        assert_eq!(found(" login  fix "), ["Fix the login"]);
        assert_eq!(found("登录"), ["修复登录页面"]);
        assert_eq!(found("session-4a"), ["Old login"]);
        assert!(found("session").is_empty());
    }
}
