//! The command palette: every command that is on offer, and every conversation by its title.

mod matching;
mod shortcuts;

use std::rc::Rc;

use api::{LibraryTree, Session};
use sycamore::prelude::*;

use self::matching::Fit;
pub use self::shortcuts::shortcuts_dialog;
use crate::commands::{self, Commands, Offer, Screen, Shortcut};
use crate::ground::{Icon, dom, locale};
use crate::model::wording::group_title;
use crate::model::{App, Dialog, MenuItem, Toast, Tone};
use crate::widgets::{Section, modal_layer, picker};

pub fn palette_dialog() -> Dialog {
    Dialog::new(|| view! { Palette() })
}

#[component]
fn Palette() -> View {
    let (app, commands): (App, Commands) = (use_context(), use_context());
    let mut offered = untrack(|| offered(app, commands));
    let items = offered.iter_mut().flat_map(|section| section.items.extract_if(.., |item| item.is_for_all)).collect();
    let for_all = Section { heading: Some(untrack(|| t!("palette-for-all"))), items };
    let close = move || app.dialog.set(None);
    let sections = move |typed: &str| {
        let words = matching::words_of(typed);
        let mut sections: Vec<_> = offered.iter().filter_map(|section| matching::commands(section, &words)).collect();
        let items = app.library.with(|library| {
            matching::conversations(library, &words)
                .iter()
                .map(|session| conversation_item(app, library, session))
                .collect()
        });
        if words.is_empty() {
            sections.insert(0, (Fit::Name, Section { heading: Some(t!("palette-recent")), items }));
        } else if app.library.with(LibraryTree::is_loaded) {
            let text = typed.trim().to_owned();
            let search = MenuItem::new(Icon::Search, t!("palette-search", text = text.clone()), move || {
                app.query.set(text.clone())
            });
            sections.push((Fit::Title, Section { heading: Some(t!("conversations")), items }));
            sections.push((Fit::Note, Section { heading: Some(t!("search")), items: vec![search] }));
        }
        sections.sort_by_key(|(fit, _)| *fit);
        if sections.iter().any(|(_, section)| !section.items.is_empty()) {
            sections.extend(matching::commands(&for_all, &words));
        }
        sections.into_iter().map(|(_, section)| section).collect()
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
                let mut items = guard(items);
                if commands::is_many(targets.len()) {
                    items = items.into_iter().map(|item| item.note(heading.clone()).for_all()).collect();
                }
                selections.push(Section { heading: Some(heading), items });
            }
            Offer::Commands(items) => general.extend(guard(items())),
            Offer::WhileVisible(node, visible, items) => {
                screen.iter_mut().for_each(|it| it.add(*node, *visible, || guard(items())))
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

fn conversation_item(app: App, library: &LibraryTree, session: &Rc<Session>) -> MenuItem {
    let icon = match **session {
        Session { subagent: true, .. } => Icon::Subagent,
        Session { archived: true, .. } => Icon::Archive,
        _ => Icon::Conversation,
    };
    let (id, workspace) = (session.id.clone(), group_title(library, &library.root(session).workspace_id));
    let when = session.updated_at.map(|time| locale::relative(time, app.now.get_untracked()));
    let note = [Some(workspace), when].into_iter().flatten().collect::<Vec<_>>().join(" · ");
    MenuItem::new(icon, locale::title(session.title.as_deref()), move || app.open(&id)).note(note)
}
