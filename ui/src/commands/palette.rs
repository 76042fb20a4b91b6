//! The command palette: every command that is on offer, and every conversation by its title.

use std::cmp::Reverse;
use std::rc::Rc;

use api::Session;
use sycamore::prelude::*;

use super::{Commands, Offer, Shortcut};
use crate::state::{App, Shelf};
use crate::widgets::{Icon, MenuItem, Section, modal_layer, picker};
use crate::{dom, locale};

/// Typing more is quicker than reading more.
const MOST_CONVERSATIONS: usize = 30;
const RECENT_CONVERSATIONS: usize = 4;

#[component]
pub fn Palette() -> View {
    let (app, commands): (App, Commands) = (use_context(), use_context());
    let offered = untrack(|| offered(commands));
    let close = move || app.dialog.set(None);
    let sections = move |typed: &str| {
        let words = words_of(typed);
        let mut sections = offered.clone();
        for Section { items, .. } in &mut sections {
            items.retain(|item| rank(&item.label, &words).is_some());
            items.sort_by_cached_key(|item| rank(&item.label, &words));
        }
        let found = app.shelf.with(|shelf| {
            conversations(shelf, &words).into_iter().map(|session| conversation_item(app, shelf, &session)).collect()
        });
        if words.is_empty() {
            sections.insert(0, Section { heading: Some(t!("palette-recent")), items: found });
        } else if app.shelf.with(Shelf::is_loaded) {
            let text = typed.trim().to_owned();
            let search = MenuItem::new(Icon::Search, t!("palette-search", text = text.clone()), move || {
                app.query.set(text.clone())
            });
            sections.push(Section {
                heading: Some(t!("conversations")),
                items: found.into_iter().chain([search]).collect(),
            });
        }
        sections
    };
    let picker = picker(
        || t!("palette-prompt"),
        sections,
        move |item| {
            close();
            item.run();
        },
    );
    let node = create_node_ref();
    let layer = modal_layer(node, "modal palette", close, picker);
    dom::element(node).map(|dialog| dialog.set_attribute("aria-label", &t!("palette")));
    layer
}

/// What can be done to each selection, and then everything else.
fn offered(commands: Commands) -> Vec<Section> {
    let for_selection = |offer| {
        let Offer::Selection(selection) = offer else { return None };
        let (targets, items) = selection();
        let heading = match &targets[..] {
            [] => return None,
            [session] => locale::title(session.title.as_deref()),
            _ => t!("selected", count = targets.len()),
        };
        Some(Section { heading: Some(heading), items })
    };
    let mut items = commands.items();
    items.retain(|item| !item.answers(&Shortcut::Palette.chord()));
    let others = Section { heading: Some(t!("palette-commands")), items };
    commands.offers().into_iter().filter_map(for_selection).chain([others]).collect()
}

fn words_of(typed: &str) -> Vec<String> {
    typed.split_whitespace().map(str::to_lowercase).collect()
}

/// Lower is better. None unless `text` holds every word.
fn rank(text: &str, words: &[String]) -> Option<bool> {
    let text = text.to_lowercase();
    words.iter().all(|word| text.contains(word)).then(|| words.first().is_some_and(|first| !text.starts_with(first)))
}

/// The best first, and of equals the one that was used last.
fn conversations(shelf: &Shelf, words: &[String]) -> Vec<Rc<Session>> {
    let ranked = |session: &Rc<Session>| {
        let is_named = matches!(words, [word] if word.len() >= 8 && session.id.to_lowercase().contains(word));
        let rank = if is_named { false } else { rank(session.title.as_deref().unwrap_or_default(), words)? };
        Some(((session.subagent, session.archived, rank, Reverse(session.updated_at)), session.clone()))
    };
    let mut found: Vec<_> = shelf.all().filter(|session| session.path.is_some()).filter_map(ranked).collect();
    found.sort_by(|(a, first), (b, second)| (a, &first.id).cmp(&(b, &second.id)));
    let most = if words.is_empty() { RECENT_CONVERSATIONS } else { MOST_CONVERSATIONS };
    found.into_iter().take(most).map(|(_, session)| session).collect()
}

fn conversation_item(app: App, shelf: &Shelf, session: &Rc<Session>) -> MenuItem {
    let icon = match **session {
        Session { subagent: true, .. } => Icon::Subagent,
        Session { archived: true, .. } => Icon::Archive,
        _ => Icon::Conversation,
    };
    let (id, workspace) = (session.id.clone(), shelf.group_title(&shelf.root(session).workspace_id));
    let when = session.updated_at.map(|time| locale::relative(time, app.now.get_untracked()));
    let note = [Some(workspace), when].into_iter().flatten().collect::<Vec<_>>().join(" · ");
    MenuItem::new(icon, locale::title(session.title.as_deref()), move || app.open(&id)).note(note)
}

#[cfg(test)]
mod tests {
    use api::Library;

    use super::*;

    #[test]
    fn conversations_are_found_by_the_words_of_their_title_or_by_id() {
        let titles = ["Fix the login", "Login page", "修复登录页面", "Login, archived", "Old login"];
        let session = |(age, title): (usize, &str)| Session {
            id: format!("session-{age}abc"),
            title: Some(title.to_owned()),
            path: Some(String::new()),
            archived: title.ends_with("archived"),
            updated_at: Some(-(age as i64)),
            ..Session::default()
        };
        let mut shelf = Shelf::default();
        shelf.apply(Library { sessions: titles.into_iter().enumerate().map(session).collect(), ..Library::default() });
        let found = |typed| -> Vec<_> {
            conversations(&shelf, &words_of(typed)).iter().flat_map(|it| it.title.clone()).collect()
        };
        assert_eq!(found("LOG"), ["Login page", "Fix the login", "Old login", "Login, archived"]);
        assert_eq!(found(" login  fix "), ["Fix the login"]);
        assert_eq!(found("登录"), ["修复登录页面"]);
        assert_eq!(found("session-4a"), ["Old login"]);
        assert!(found("session").is_empty());
    }
}
