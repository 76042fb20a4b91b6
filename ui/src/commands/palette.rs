//! The command palette: every command that is on offer, and every conversation by its title.

use std::cmp::Reverse;
use std::rc::Rc;

use api::Session;
use sycamore::prelude::*;

use super::in_sight::Screen;
use super::{Commands, Offer, Shortcut};
use crate::state::{App, Shelf};
use crate::widgets::{Icon, MenuItem, Section, Toast, Tone, modal_layer, picker};
use crate::{dom, locale};

/// Typing more is quicker than reading more.
const MOST_CONVERSATIONS: usize = 30;
const RECENT_CONVERSATIONS: usize = 4;

#[component]
pub fn Palette() -> View {
    let (app, commands): (App, Commands) = (use_context(), use_context());
    let offered = untrack(|| offered(app, commands));
    let close = move || app.dialog.set(None);
    let sections = move |typed: &str| {
        let words = words_of(typed);
        let mut sections = offered.clone();
        for Section { heading, items } in &mut sections {
            let rank = |item: &MenuItem| rank_command(item, heading.as_deref().unwrap_or_default(), &words);
            items.retain(|item| rank(item).is_some());
            items.sort_by_cached_key(rank);
        }
        sections.sort_by_cached_key(|it| it.items.first().is_some_and(|best| rank(&best.label, &words).is_none()));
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

/// What can be done to each selection, then to the page and the app, then to each turn in sight, and the choices last.
fn offered(app: App, commands: Commands) -> Vec<Section> {
    let (mut selections, mut general, mut screen) = (Vec::new(), Vec::new(), Screen::look());
    let mut choices = Vec::<Section>::new();
    for offer in commands.offers() {
        let guard =
            |items: Vec<MenuItem>| items.into_iter().map(|it| while_offered(app, &offer, it)).collect::<Vec<_>>();
        match &*offer {
            Offer::Selection(selection) => {
                let (targets, items) = selection();
                let heading = match &targets[..] {
                    [] => continue,
                    [session] => locale::title(session.title.as_deref()),
                    _ => t!("selected", count = targets.len()),
                };
                selections.push(Section { heading: Some(heading), items: guard(items) });
            }
            Offer::Commands(items) => general.extend(guard(items())),
            Offer::InSight(node, sight, items) => {
                screen.iter_mut().for_each(|it| it.add(*node, *sight, || guard(items())))
            }
            Offer::ForEachTurn(items) => {
                screen.iter_mut().for_each(|it| it.add_to_each_turn(|turn| guard(items(turn))))
            }
            Offer::Choices(heading, items) => {
                let (heading, items) = (Some(heading()), guard(items()));
                match choices.iter_mut().find(|it| it.heading == heading) {
                    // The offers come last first.
                    Some(section) => section.items = [items, section.items.clone()].concat(),
                    None => choices.push(Section { heading, items }),
                }
            }
        }
    }
    general.retain(|item| !item.answers(&Shortcut::Palette.chord()));
    let general = Section { heading: Some(t!("palette-commands")), items: general };
    selections
        .into_iter()
        .chain([general])
        .chain(screen.into_iter().flat_map(Screen::sections))
        .chain(choices)
        .collect()
}

/// A view can go while the palette is open, as when its conversation is deleted, and its commands go with it.
fn while_offered(app: App, offer: &Rc<Offer>, item: MenuItem) -> MenuItem {
    let offer = Rc::downgrade(offer);
    item.around(move |run| match offer.strong_count() {
        0 => app.toast.set(Some(Toast::new(Tone::Neutral, t!("palette-outdated")))),
        _ => run(),
    })
}

fn words_of(typed: &str) -> Vec<String> {
    typed.split_whitespace().map(str::to_lowercase).collect()
}

/// Lower is better. None unless `text` holds every word.
fn rank(text: &str, words: &[String]) -> Option<bool> {
    let text = text.to_lowercase();
    words.iter().all(|word| text.contains(word)).then(|| words.first().is_some_and(|first| !text.starts_with(first)))
}

/// Once the first word has begun its name, the others can say which one: "edit 2" is in turn 2.
fn rank_command(item: &MenuItem, heading: &str, words: &[String]) -> Option<(bool, bool)> {
    let described = || format!("{} {} {heading}", item.label, item.note.as_deref().unwrap_or_default());
    match rank(&item.label, words) {
        Some(rank) => Some((false, rank)),
        None => (rank(&described(), words) == Some(false)).then_some((true, false)),
    }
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
    fn a_command_is_picked_out_by_its_note_or_heading_only_after_its_name() {
        let item = MenuItem::new(Icon::Pencil, "Edit the prompt".into(), || {}).note("Fix the login".into());
        let rank = |typed| rank_command(&item, "Turn 2", &words_of(typed));
        assert!(rank("edit") < rank("prompt") && rank("prompt") < rank("edit login"));
        assert_eq!(rank("edit 2"), rank("edit login"));
        assert_eq!(["edit 3", "fix the login", "the login"].map(rank), [None; 3]);
    }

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
