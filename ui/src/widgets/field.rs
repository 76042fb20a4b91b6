use sycamore::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Event, HtmlInputElement, InputEvent, KeyboardEvent};

use super::text_button;
use crate::ground::{Icon, dom, keys};

/// A search or filter box. It holds back what an input method is still composing.
pub fn search_field(query: Signal<String>, label: fn() -> String) -> View {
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
        label(class="search-field") {
            (Icon::Search)
            input(r#ref=node, r#type="text", value=initial, placeholder=label(), aria-label=label(),
                "spellcheck"="false", autocomplete="off", on:input=on_input, on:compositionend=move |_| commit())
        }
    }
}

/// Puts the caret into the field under `node`, with its text selected.
pub fn focus_field(node: NodeRef) {
    if let Some(input) = dom::element(node).and_then(|it| it.query_selector("input").ok()?) {
        let input = input.unchecked_into::<HtmlInputElement>();
        input.focus().ok();
        input.select();
    }
}

/// A folder, typed or picked. What is said about it goes into the element whose id is this one's with `-verdict`.
pub fn folder_field(
    id: &'static str,
    path: Signal<String>,
    browse: impl Fn() + 'static,
    enter: impl Fn() + 'static,
) -> View {
    let on_key = move |event: KeyboardEvent| {
        if keys::is_key(&event, "Enter") {
            // The same key would go on to press the button that gets the focus back.
            event.prevent_default();
            enter();
        }
    };
    let browse = text_button(Icon::Folder, || t!("home-browse"), browse);
    view! {
        input(id=id, "autofocus"="", r#type="text", class="field", "spellcheck"="false", autocomplete="off",
            aria-describedby=format!("{id}-verdict"), bind:value=path, on:keydown=on_key)
        (browse)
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
