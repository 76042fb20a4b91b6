//! What else is known about a conversation, behind a button in its header.

use std::rc::Rc;

use api::{Activity, Session};
use sycamore::prelude::*;
use web_sys::{Event, KeyboardEvent};

use crate::commands::{self, RowAction};
use crate::ground::{Icon, dom, keys, locale};
use crate::model::wording::group_title;
use crate::model::{App, MenuItem};
use crate::views::actions;

#[component(inline_props)]
pub fn Facts(session: ReadSignal<Rc<Session>>) -> View {
    let (app, is_open): (App, _) = (use_context(), create_signal(false));
    commands::offer(move || vec![MenuItem::new(Icon::Info, t!("facts"), move || is_open.set(true))]);
    dom::intercept("pointerdown", move |event: &Event| {
        if is_open.get_untracked() && dom::closest(event, ".facts-anchor").is_none() {
            is_open.set(false);
        }
    });
    dom::listen("keydown", move |event: &KeyboardEvent| {
        if is_open.get_untracked() && keys::is_key(event, "Escape") {
            is_open.set(false);
        }
    });
    view! {
        div(class="facts-anchor") {
            button(class="icon-button", title=t!("facts"), aria-label=t!("facts"), aria-expanded=dom::aria(is_open.get()),
                on:click=move |_| is_open.set(!is_open.get())) { (Icon::Info) }
            div(class="facts-popover", hidden=!is_open.get()) { (facts(app, &session.get_clone())) }
        }
    }
}

fn facts(app: App, session: &Rc<Session>) -> View {
    let fact = |label: String, value: Option<String>| {
        View::from(value.map(|value| view! { div { dt { (label) } dd { (value) } } }))
    };
    let workspace = app.library.with(|library| group_title(library, &library.root(session).workspace_id));
    let tokens = session.tokens;
    let tokens = (tokens.input > 0 || tokens.output > 0)
        .then(|| t!("token-counts", input = locale::compact(tokens.input), output = locale::compact(tokens.output)));
    let facts = vec![
        fact(t!("fact-workspace"), Some(workspace)),
        fact(t!("export-folder"), session.cwd.clone()),
        fact(t!("fact-preset"), session.preset.clone()),
        fact(t!("fact-model"), session.model.clone()),
        fact(t!("fact-turns"), Some(locale::grouped(session.turns as usize))),
        fact(t!("fact-tokens"), tokens),
        fact(t!("fact-created"), session.created_at.map(locale::date_time)),
        fact(t!("fact-updated"), session.updated_at.map(locale::date_time)),
        fact(t!("fact-size"), Some(locale::size(session.size))),
        fact(t!("fact-in-dsh"), (session.activity == Activity::Loaded).then(|| t!("activity-loaded"))),
    ];
    let path = session.path.clone().map(|path| {
        let (session, hint) = (session.clone(), format!("{}\n{path}", RowAction::Reveal.label()));
        let reveal = move |_| actions::run(app, RowAction::Reveal, std::slice::from_ref(&session));
        view! {
            button(class="path", title=hint, on:click=reveal) {
                (Icon::Folder) span(class="clip-start") { bdi { (path) } }
            }
        }
    });
    view! { dl(class="facts") { (facts) } (path) }
}
