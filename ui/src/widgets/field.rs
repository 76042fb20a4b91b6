use sycamore::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Event, HtmlInputElement, InputEvent};

use super::Icon;
use crate::dom;

/// A filter box. It holds back what an input method is still composing.
pub fn search_field(query: Signal<String>, label: fn() -> String) -> View {
    field("search-field", query, label)
}

/// The same for a search that the engine answers.
pub fn query_field(query: Signal<String>, label: fn() -> String) -> View {
    field("query-field", query, label)
}

/// Puts the caret into the field under `node`, with its text selected.
pub fn focus_field(node: NodeRef) {
    if let Some(input) = dom::element(node).and_then(|it| it.query_selector("input").ok()?) {
        let input = input.unchecked_into::<HtmlInputElement>();
        input.focus().ok();
        input.select();
    }
}

fn field(class: &'static str, query: Signal<String>, label: fn() -> String) -> View {
    let node = create_node_ref();
    let initial = query.get_clone_untracked();
    let commit = move || {
        if let Some(input) = dom::element(node) {
            query.set(input.unchecked_into::<HtmlInputElement>().value());
        }
    };
    create_effect(move || {
        let (text, input) = (query.get_clone(), dom::element(node).map(JsCast::unchecked_into::<HtmlInputElement>));
        input.filter(|input| input.value() != text).inspect(|input| input.set_value(&text));
    });
    let on_input = move |event: Event| {
        if !event.dyn_ref().is_some_and(InputEvent::is_composing) {
            commit();
        }
    };
    view! {
        label(class=class) {
            (Icon::Search)
            input(r#ref=node, r#type="text", value=initial, placeholder=label(), aria-label=label(),
                "spellcheck"="false", autocomplete="off", on:input=on_input, on:compositionend=move |_| commit())
        }
    }
}

pub fn select_all_box(
    selected: impl Fn() -> usize + Copy + 'static,
    listed: impl Fn() -> usize + Copy + 'static,
    select: impl Fn(bool) + 'static,
) -> View {
    let all = move || selected() > 0 && selected() == listed();
    view! {
        input(r#type="checkbox", aria-label=t!("select-all"), prop:checked=all(),
            prop:indeterminate=selected() > 0 && !all(), on:change=move |_| select(!all()))
    }
}
