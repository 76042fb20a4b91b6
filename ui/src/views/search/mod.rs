//! The search field in the sidebar, and the results that take the list's place while it holds text.

mod filters;
mod results;

use std::rc::Rc;

use api::{Found, Hit, Problem, Query};
use sycamore::prelude::*;
use web_sys::KeyboardEvent;

use self::filters::Choices;
use crate::commands::{self, Shortcut};
use crate::ground::keys::Chord;
use crate::ground::{Icon, dom, ipc, serial};
use crate::model::{App, Jump, MenuItem};
use crate::widgets::{Viewport, focus_field, icon_button, search_field};

const ROW_HEIGHT: f64 = 90.0;
/// How many more hits are asked for each time the end of the list comes into sight.
const HITS_AT_A_TIME: usize = 24;

#[derive(Clone, Copy)]
struct SearchState {
    app: App,
    text: Signal<String>,
    choices: Choices,
    limit: Signal<usize>,
    /// The latest answer, with the text that it is for.
    answer: Signal<Option<(String, Rc<Found>)>>,
    /// Queries like it, when it has no hit.
    suggestions: Signal<Vec<String>>,
    failure: Signal<Option<Problem>>,
    /// The hit that Enter opens.
    active: Signal<usize>,
    viewport: Viewport,
}

#[component]
pub fn SearchPanel() -> View {
    let app: App = use_context();
    let search = SearchState {
        app,
        text: app.query,
        choices: Choices::new(app),
        limit: create_signal(HITS_AT_A_TIME),
        answer: create_signal(None),
        suggestions: create_signal(Vec::new()),
        failure: create_signal(None),
        active: create_signal(0),
        viewport: Viewport::new(ROW_HEIGHT),
    };
    search.keep_answered();

    let (node, hint) = (create_node_ref(), Shortcut::Search.chord().label());
    let is_searching = create_selector(move || {
        search.text.with(|text| !text.trim().is_empty()) | app.changed_file.with(Option::is_some)
    });
    commands::offer(move || {
        let clear = is_searching.get().then(|| MenuItem::new(Icon::Close, t!("search-clear"), move || search.clear()));
        let by_file =
            MenuItem::new(Icon::Search, t!("search-by-file"), move || app.changed_file.set(Some(String::new())));
        [Shortcut::Search.item(move || focus_field(node)), by_file].into_iter().chain(clear).collect()
    });
    // The palette can start a search too, and the arrow keys should then go through its results.
    create_effect(on(is_searching, move || {
        if is_searching.get() && dom::element(node).is_some_and(|it| it.matches(":focus-within") == Ok(false)) {
            on_mount(move || {
                if app.changed_file.with(Option::is_none) {
                    focus_field(node);
                }
            });
        }
    }));
    let clear = move |_| {
        search.clear();
        focus_field(node);
    };
    let trailing = move || match (is_searching.get(), hint.clone()) {
        (true, _) => icon_button(Icon::Close, || t!("search-clear"), clear),
        (false, hint) => view! { kbd { (hint) } },
    };
    let counts =
        create_selector(move || app.index.with(|it| (it.indexed < it.total).then_some((it.indexed, it.total))));
    let progress = move || {
        let (done, total) = counts.get()?;
        let label = t!("search-indexing", done = done, total = total);
        Some(view! { progress(value=done.to_string(), max=total.to_string(), aria-label=label) })
    };
    view! {
        div(class="search", role="search", on:keydown=move |event| search.on_key(&event)) {
            div(r#ref=node, class="search-box") {
                (search_field(search.text, || t!("search")))
                (trailing)
                (progress)
            }
            (is_searching.get().then(|| view! { results::Results(search=search) }))
        }
    }
}

impl SearchState {
    fn keep_answered(self) {
        let wish = create_selector(move || (self.text.get_clone(), self.choices.filters()));
        create_effect(on(wish, move || {
            batch(|| {
                self.limit.set(HITS_AT_A_TIME);
                self.active.set(0);
            });
        }));
        let ask = serial(move || async move {
            let (text, filters) = wish.get_clone();
            if text.trim().is_empty() && filters.changed.is_none() {
                return self.answer.set(None);
            }
            let query =
                Query { text: text.clone(), filters, limit: self.limit.get(), count_all: false, folds_versions: true };
            let found = ipc::call(api::Search { query: query.clone() }).await;
            let has_no_hit = found.as_ref().is_ok_and(|found| found.total == 0);
            self.failure.set(found.as_ref().err().cloned());
            let answer = found.ok().map(|found| (text, Rc::new(found)));
            if self.answer.with(|shown| *shown != answer) {
                self.suggestions.set(Vec::new());
                self.answer.set(answer);
            }
            // Not for a word that is already longer by now.
            if has_no_hit && self.text.with(|text| *text == query.text) {
                let suggestions = ipc::call(api::Suggest { query }).await.unwrap_or_default();
                if self.suggestions.with(|shown| *shown != suggestions) {
                    self.suggestions.set(suggestions);
                }
            }
        });
        create_effect(on((wish, self.limit, self.app.index, self.app.library), ask));
    }

    fn found(self) -> Rc<Found> {
        self.answer.with(|answer| answer.as_ref().map(|(_, found)| found.clone())).unwrap_or_default()
    }

    fn clear(self) {
        self.text.set(String::new());
        self.choices.reset();
        self.app.jump.set(None);
    }

    fn open(self, index: usize) {
        let Some(Hit { session_id, place, snippet, .. }) = self.found().hits.get(index).cloned() else { return };
        let words = snippet.matches.into_iter().filter_map(|range| Some(snippet.text.get(range)?.to_owned())).collect();
        self.active.set(index);
        self.app.open(&session_id);
        self.app.jump.set(place.map(|place| Jump { id: session_id, place, words, nth: 0, marks_all: false }));
    }

    fn on_key(self, event: &KeyboardEvent) {
        let Some(chord) = Chord::pressed(event).filter(|chord| *chord == Chord::plain(&chord.key)) else { return };
        if dom::closest(event, "[type=date]").is_some() {
            return;
        }
        let (active, last) = (self.active.get(), self.found().hits.len().saturating_sub(1));
        let go_to = |index| {
            self.active.set(index);
            self.viewport.scroll_to_row(index);
        };
        match chord.key.as_str() {
            "Escape" => self.clear(),
            "ArrowDown" => go_to(last.min(active + 1)),
            "ArrowUp" => go_to(active.saturating_sub(1)),
            "Enter" if dom::closest(event, "button").is_none() => self.open(active),
            _ => return,
        }
        event.prevent_default();
    }
}
