//! A subagent's own transcript, unfolded at the call that started it.

use std::collections::HashSet;
use std::rc::Rc;

use api::{GetOutline, GetPage, SessionId, Source};
use sycamore::prelude::*;

use super::entry::Drawing;
use super::setup::{EntryPosition, Folds, ReaderSetup};
use super::{matches, run};
use crate::ground::{Icon, dom, follow};
use crate::widgets::{problem_notice, text_button};

/// The rest is in its own transcript, which draws only what is in sight.
const MOST_MESSAGES: usize = 96;

pub fn transcript(Drawing { app, reading, place, .. }: Drawing, id: SessionId) -> View {
    let session = app.watch_session(id.clone());
    let (source, folds) = (create_signal(Source::from(id.clone())), create_signal(Folds::new()));
    let jumper = reading.jumper;
    let reading = ReaderSetup { source: *source, folds, jumper: None, conversation: None, ..reading };
    let size = create_selector(move || session.with(|session| session.size));
    let outline = follow(GetOutline { of: source.get_clone_untracked() }, move || size.track());
    // How many of its pages are shown, and whether it has more.
    let extent = create_selector(move || {
        outline.with(|outline| {
            let pages = outline.as_ref()?.as_ref().map_or(&[][..], |it| &it.pages);
            let before = pages.iter().scan(0, |sum, page| Some(std::mem::replace(sum, *sum + page.messages)));
            let count = before.take_while(|&messages| messages < MOST_MESSAGES).count();
            Some((count, count < pages.len()))
        })
    });
    let arrived = create_signal(HashSet::new());
    let is_busy = create_selector(move || {
        let arrived = arrived.with(HashSet::len);
        extent.get().is_none_or(|(count, _)| arrived < count)
    });
    // What was found may be in it.
    dom::after_change(is_busy, move || {
        jumper.filter(|it| it.place() == Some(place) && !is_busy.get()).into_iter().for_each(|it| it.go_there());
    });
    let page = move |page: usize| {
        let answer = follow(GetPage { of: source.get_clone_untracked(), page }, move || size.track());
        let entries = create_memo(move || {
            answer.get_clone().and_then(Result::ok).unwrap_or_default().entries.into_iter().map(Rc::new).collect()
        });
        dom::after_change(entries, move || _ = arrived.update(|all| all.insert(page)));
        let content = run::page(entries, page, reading);
        view! { div { (content) } }
    };
    let problem = move || outline.get_clone()?.err().map(problem_notice);
    let label = move || {
        if extent.get().is_some_and(|(_, has_more)| has_more) {
            t!("open-subagent-for-rest")
        } else {
            t!("open-subagent")
        }
    };
    let open = text_button(Icon::Subagent, label, move || app.open(&id));
    view! {
        div(class="subagent-transcript", data-call=format!("{} {}", place.page, place.entry), aria-busy=dom::aria(is_busy.get())) {
            (problem())
            Indexed(list=move || Vec::from_iter(0..extent.get().map_or(0, |(count, _)| count)), view=page)
            div(class="subagent-end") { (open) }
        }
    }
}

/// The turn and the text of each that is drawn, by its call.
pub fn shown() -> Vec<(EntryPosition, (u32, String))> {
    let of = |element: &web_sys::HtmlElement| {
        let call = element.get_attribute("data-call")?;
        let (page, entry) = call.split_once(' ')?;
        let turn = element.closest("[data-turn]").ok()??.get_attribute("data-turn")?.parse().ok()?;
        let place = EntryPosition { page: page.parse().ok()?, entry: entry.parse().ok()? };
        Some((place, (turn, matches::text_under(element))))
    };
    dom::all(".subagent-transcript:not(.subagent-transcript *)").iter().filter_map(of).collect()
}
