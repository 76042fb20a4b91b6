//! One conversation in the inbox.

use api::{Ending, GetGlimpse, Glimpse, SessionId, Writing, revealed};
use sycamore::prelude::*;
use web_sys::{KeyboardEvent, MouseEvent};

use super::sections::{Section, last_active};
use super::stops::step;
use crate::commands::RowAction;
use crate::ground::keys::Chord;
use crate::ground::{Icon, dom, follow, locale};
use crate::model::wording::group_title;
use crate::model::{App, Menu};
use crate::views::{actions, live};
use crate::widgets::row_button;

pub fn row(app: App, section: Section, id: SessionId) -> View {
    let (node, session) = (create_node_ref(), app.watch_session(id.clone()));
    let mark = match section {
        Section::NotSent => live::draw_mark(("failed", Icon::Alert, t!("reply-dropped"))),
        _ => live::row_mark(create_selector(move || vec![session.get_clone()])),
    };
    let title = create_selector(move || locale::title(session.get_clone().title.as_deref()));
    let workspace = create_selector(move || {
        let group = session.with(|session| session.workspace_id.clone());
        app.library.with(|library| group_title(library, &group))
    });
    let time = create_selector(move || {
        let in_words = if section == Section::Running { locale::started } else { locale::relative };
        Some(in_words(session.with(|session| last_active(session))?, app.now.get()))
    });
    let glimpse = match section {
        Section::NotSent => line(move || app.dropped.with(|all| all.get(&id).cloned()).map(Glimpse::Prompt)),
        Section::Running | Section::Unread => {
            let glimpse = follow(GetGlimpse { id }, move || session.track());
            // A log that cannot be read says so when it is opened.
            line(move || glimpse.get_clone()?.ok()?)
        }
        Section::Recent => View::new(),
    };

    let show_menu = move |at| app.menu.set(Some(Menu { at, sections: actions::menu(app, &vec![session.get_clone()]) }));
    let on_menu = move |event: MouseEvent| {
        event.prevent_default();
        show_menu((event.client_x().into(), event.client_y().into()));
    };
    let on_key = move |event: KeyboardEvent| {
        let (Some(chord), targets) = (Chord::pressed(&event), [session.get_clone()]) else { return };
        if chord.opens_menu() {
            event.prevent_default();
            dom::element(node).inspect(|row| show_menu(Menu::below(row)));
        } else if let Some(action) = RowAction::for_chord(app, &chord, &targets).filter(|_| !event.repeat()) {
            event.prevent_default();
            // The row is about to leave its section, and would take the focus with it.
            if matches!(action, RowAction::MarkRead | RowAction::Archive | RowAction::Delete) {
                step("ArrowDown");
            }
            actions::run(app, action, &targets);
        }
    };
    let mark_read = (section == Section::Unread).then(|| {
        let run = move || actions::run(app, RowAction::MarkRead, &[session.get_clone()]);
        view! { (row_button(Icon::Check, t!("mark-read"), run)) }
    });
    view! {
        li(class="inbox-row", on:contextmenu=on_menu) {
            button(r#ref=node, class="inbox-open", data-stop="", on:keydown=on_key,
                on:click=move |_| app.open(&session.get_clone().id)) {
                span(class="inbox-mark") { (mark) }
                span(class="inbox-title") { (title.get_clone()) }
                small(class="inbox-workspace") { (workspace.get_clone()) }
                small(class="inbox-time") { (time.get_clone().unwrap_or_default()) }
                (glimpse)
            }
            (mark_read)
        }
    }
}

/// It keeps its room while it loads.
fn line(glimpse: impl Fn() -> Option<Glimpse> + 'static) -> View {
    let text = move || glimpse().map(|it| revealed(&in_words(it), Writing::Prose));
    view! { span(class="inbox-glimpse") { (text().unwrap_or_default()) } }
}

fn in_words(glimpse: Glimpse) -> String {
    match glimpse {
        Glimpse::Prompt(text) => t!("glimpse-prompt", text = text),
        Glimpse::Thinking => t!("glimpse-thinking"),
        Glimpse::Tool { name, subject } => format!("{name} {subject}"),
        Glimpse::Reply(text) | Glimpse::Ended(Ending::Error { message: text }) => text,
        Glimpse::Ended(Ending::Stopped) => t!("ended-stopped"),
        Glimpse::Ended(Ending::Interrupted) => t!("ended-interrupted"),
        Glimpse::Ended(Ending::MaxTokens) => t!("ended-max-tokens"),
        Glimpse::Ended(Ending::Blocked) => t!("ended-blocked"),
        Glimpse::Ended(Ending::Other { kind }) => t!("ended-other", kind = kind),
    }
}
