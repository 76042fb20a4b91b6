//! Everything that waits for the user.

use std::rc::Rc;

use api::{Activity, LibraryTree, QueueItem, Session, SessionId};
use sycamore::prelude::*;

use super::commands::open_in_dsh;
use super::queue::queue_card;
use crate::commands;
use crate::ground::{Icon, locale};
use crate::model::wording::{self, group_title};
use crate::model::{App, MenuItem};
use crate::widgets::{empty_state, loading, text_button};

fn undecided(app: App) -> Vec<QueueItem> {
    app.queue.with(|queue| queue.items.iter().filter(|item| item.needs_user()).cloned().collect())
}

pub fn needs_you_count(app: App) -> ReadSignal<usize> {
    create_selector(move || app.library.with(|library| library.asking().len()) + undecided(app).len())
}

#[component]
pub fn NeedsYou() -> View {
    let app: App = use_context();
    let asking = create_selector(move || app.library.with(LibraryTree::asking));
    let changes = create_selector(move || undecided(app));
    let count = needs_you_count(app);
    let state = create_selector(move || (app.library.with(LibraryTree::is_loaded), count.get() > 0));
    view! {
        header(class="page-header") { div(class="page-title") { h1 { (t!("needs-you")) } } }
        (match state.get() {
            (false, _) => loading(),
            (_, false) => empty_state(Icon::Bell, t!("needs-you-empty"), t!("needs-you-empty-advice")),
            _ => view! {
                ul(class="cards") {
                    Keyed(list=asking, view=move |id| request_card(app, app.watch_session(id)), key=SessionId::clone)
                    Indexed(list=changes, view=move |item| queue_card(app, item))
                }
            },
        })
    }
}

fn request_card(app: App, session: ReadSignal<Rc<Session>>) -> View {
    let title = move || session.with(|session| locale::title(session.title.as_deref()));
    let about = move || {
        let session = session.get_clone();
        let Activity::NeedsYou(need) = session.activity else { return String::new() };
        let (root, workspace) = app.library.with(|library| {
            let root = library.root(&session);
            (root.clone(), group_title(library, &root.workspace_id))
        });
        let news = t!("notice-news", kind = wording::need(need), workspace = workspace);
        match root.id == session.id {
            true => news,
            false => t!("news-of-subagent", news = news, title = locale::title(root.title.as_deref())),
        }
    };
    let read = move |_| app.open(&session.get_clone().id);
    let open = move || open_in_dsh(app, &session.get_clone());
    commands::offer(move || vec![MenuItem::new(Icon::External, t!("open-in-dsh"), open).note(title())]);
    let open = text_button(Icon::External, || t!("open-in-dsh"), open);
    view! {
        li(class="card", data-state="needs-you") {
            (Icon::Bell)
            div(class="card-text") { button(class="card-title link", on:click=read) { (title) } p { (about) } }
            div(class="card-buttons") { (open) }
        }
    }
}
