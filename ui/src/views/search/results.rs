//! The hits, best first. Only those in sight are drawn, and more are asked for near the end.

use api::{Marked, Standing};
use sycamore::prelude::*;

use super::filters::speaker_name;
use super::{HITS_AT_A_TIME, ROW_HEIGHT, SearchState};
use crate::ground::{Icon, dom, locale};
use crate::model::MainPane;
use crate::model::wording::group_title;
use crate::widgets::{empty_state, problem_notice};

#[component(inline_props)]
pub(super) fn Results(search: SearchState) -> View {
    let SearchState { app, viewport, .. } = search;
    let rows = create_selector(move || (0..search.found().hits.len()).collect::<Vec<_>>());
    let wish = create_selector(move || (search.text.get_clone(), search.choices.filters()));
    create_effect(on(wish, move || on_mount(move || viewport.scroll_to_row(0))));
    let scrolled = move |_| {
        viewport.measure();
        let Some(list) = dom::element(viewport.node) else { return };
        let is_near_end = f64::from(list.scroll_height() - list.scroll_top() - list.client_height()) < 4.0 * ROW_HEIGHT;
        if is_near_end && rows.with(Vec::len) == search.limit.get() {
            search.limit.set_fn(|limit| limit + HITS_AT_A_TIME);
        }
    };
    let answered = move || search.answer.with(|answer| answer.as_ref().map(|(text, _)| text.clone()));
    let is_empty = create_selector(move || answered().is_some() && rows.with(Vec::is_empty));
    let total = move || match search.found() {
        found if found.is_partial => t!("search-at-least", count = found.total),
        found if found.total > 0 => t!("conversation-count", count = found.total),
        _ => String::new(),
    };
    let indexing = move || {
        let state = app.index.get_clone();
        if state.indexed < state.total {
            t!("search-indexing", done = state.indexed, total = state.total)
        } else {
            String::new()
        }
    };
    let problem = create_selector(move || search.failure.get_clone().or(app.index.with(|it| it.problem.clone())));
    let suggestion = move |text: String| {
        let label = text.clone();
        view! { button(class="chip", on:click=move |_| search.text.set(text.clone())) { span(class="clipped") { (label) } } }
    };
    let suggestions = move || {
        let all: Vec<_> = search.suggestions.get_clone().into_iter().map(suggestion).collect();
        (is_empty.get() && !all.is_empty())
            .then(|| view! { div(class="chips suggestions") { span(class="hint") { (t!("search-try")) } (all) } })
    };
    let (filters, hits) = (search.choices.view(app), viewport.rows(rows, move |index| row(search, index)));
    view! {
        div(class="search-results", data-for=answered) {
            (filters)
            p(class="search-summary", role="status") { span { (total) } span { (indexing) } }
            (problem.get_clone().map(problem_notice))
            (is_empty.get().then(|| empty_state(Icon::Search, t!("no-match"), t!("search-no-match-advice"))))
            (suggestions())
            div(r#ref=viewport.node, class="hits", role="listbox", tabindex="0", aria-label=t!("search-results"),
                aria-activedescendant=format!("hit-{}", search.active.get()), on:scroll=scrolled) { (hits) }
        }
    }
}

fn row(search: SearchState, index: usize) -> View {
    let app = search.app;
    let hit = create_selector(move || search.found().hits.get(index).cloned());
    let id = move || hit.with(|hit| hit.as_ref().map(|hit| hit.session_id.clone())).unwrap_or_default();
    let facts = create_selector(move || {
        let id = id();
        let facts = app.library.with(|library| {
            let session = library.session(&id)?;
            let root = library.root(&session);
            Some((group_title(library, &root.workspace_id), session.updated_at, root.archived, session.subagent))
        });
        facts.unwrap_or_default()
    });
    let content = move || {
        let (hit, (workspace, updated_at, archived, subagent)) = (hit.get_clone()?, facts.get_clone());
        let title = if hit.title.text.is_empty() { locale::title(None).into() } else { marked(&hit.title) };
        let snippet = if hit.place.is_some() { marked(&hit.snippet) } else { hit.session_id.to_string().into() };
        let time = updated_at.map(|time| locale::relative(time, app.now.get_untracked())).unwrap_or_default();
        let speaker = hit.place.map(|place| speaker_name(place.speaker));
        let standing = match hit.place.map(|place| place.standing) {
            Some(Standing::Replaced) => Some(t!("replaced")),
            Some(Standing::Withdrawn) => Some(t!("withdrawn")),
            Some(Standing::Current) | None => None,
        };
        let others = hit.is_in_other_versions.then(|| t!("search-in-other-versions"));
        let marks =
            [standing, others, archived.then(|| t!("search-archived")), subagent.then(|| t!("search-subagent"))];
        let about = [Some(workspace), speaker].into_iter().chain(marks).flatten().collect::<Vec<_>>().join(" · ");
        Some(view! {
            div(class="hit-heading") { span(class="hit-title") { (title) } span(class="row-time") { (time) } }
            p(class="hit-snippet") { (snippet) }
            p(class="hit-about") { (about) }
        })
    };
    let is_open = move || (app.route.get_clone() == MainPane::Conversation(id())).then_some("true");
    view! {
        div(class="hit", id=format!("hit-{index}"), role="option", aria-selected=dom::aria(search.active.get() == index),
            aria-current=is_open, on:click=move |_| search.open(index)) { (content) }
    }
}

fn marked(Marked { text, matches }: &Marked) -> View {
    let (mut views, mut drawn) = (Vec::<View>::new(), 0);
    for range in matches {
        let (before, found) = (text[drawn..range.start].to_owned(), text[range.clone()].to_owned());
        views.push(view! { (before) mark { (found) } });
        drawn = range.end;
    }
    views.push(text[drawn..].to_owned().into());
    views.into()
}
