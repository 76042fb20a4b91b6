//! A subagent's own transcript, unfolded at the call that started it.

use std::rc::Rc;

use api::{GetOutline, GetPage, SessionId, Source};
use sycamore::prelude::*;

use super::entry::Drawing;
use super::run;
use super::setup::{Folds, ReaderSetup};
use crate::ground::{Icon, follow};
use crate::widgets::{problem_notice, text_button};

/// The rest is in its own transcript, which draws only what is in sight.
const MOST_PAGES: usize = 3;

pub fn transcript(Drawing { app, reading, .. }: Drawing, id: SessionId) -> View {
    let session = app.watch_session(id.clone());
    let (source, folds) = (create_signal(Source::from(id.clone())), create_signal(Folds::new()));
    let reading = ReaderSetup { source: *source, folds, jumper: None, conversation: None, ..reading };
    let size = create_selector(move || session.with(|session| session.size));
    let outline = follow(GetOutline { of: source.get_clone_untracked() }, move || size.track());
    let count = create_selector(move || outline.with(|it| Some(it.as_ref()?.as_ref().ok()?.pages.len())).unwrap_or(0));
    let page = move |page: usize| {
        let answer = follow(GetPage { of: source.get_clone_untracked(), page }, move || size.track());
        let entries = create_memo(move || {
            answer.get_clone().and_then(Result::ok).unwrap_or_default().entries.into_iter().map(Rc::new).collect()
        });
        let content = run::page(entries, page, reading);
        view! { div { (content) } }
    };
    let problem = move || outline.get_clone()?.err().map(problem_notice);
    let label = move || if count.get() > MOST_PAGES { t!("open-subagent-for-rest") } else { t!("open-subagent") };
    let open = text_button(Icon::Subagent, label, move || app.open(&id));
    view! {
        div(class="subagent-transcript") {
            (problem())
            Indexed(list=move || Vec::from_iter(0..count.get().min(MOST_PAGES)), view=page)
            div(class="subagent-end") { (open) }
        }
    }
}
