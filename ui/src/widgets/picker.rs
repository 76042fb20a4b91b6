//! A list of choices under a field that narrows it. The focus stays in the field.

use sycamore::prelude::*;
use web_sys::{KeyboardEvent, MouseEvent};

use super::search_field;
use crate::ground::dom;
use crate::ground::keys::Chord;
use crate::model::MenuItem;

const LIST_ID: &str = "choices";
const PAGE: usize = 8;

#[derive(Clone)]
pub struct Section {
    pub heading: Option<String>,
    pub items: Vec<MenuItem>,
}

/// `sections` gives the choices for what has been typed.
pub fn picker(
    label: fn() -> String,
    sections: impl Fn(&str) -> Vec<Section> + 'static,
    choose: impl Fn(MenuItem) + Copy + 'static,
) -> View {
    let typed = create_signal(String::new());
    let sections = create_memo(move || sections(&typed.get_clone()));
    let count = create_selector(move || sections.with(|all| all.iter().map(|it| it.items.len()).sum::<usize>()));
    let cursor = create_signal(0_usize);
    let current = create_selector(move || cursor.get().min(count.get().saturating_sub(1)));

    let choose = move |index: usize| {
        sections.with(|all| all.iter().flat_map(|it| &it.items).nth(index).cloned()).map(choose);
    };
    let step = move |to: usize| {
        cursor.set(to);
        document().get_element_by_id(&option_id(current.get())).iter().for_each(dom::bring_into_view);
    };
    let on_key = move |event: KeyboardEvent| {
        match Chord::pressed(&event).as_ref().map(|chord| chord.key.as_str()) {
            Some("ArrowDown") => step(current.get() + 1),
            Some("ArrowUp") => step(current.get().saturating_sub(1)),
            Some("PageDown") => step(current.get() + PAGE),
            Some("PageUp") => step(current.get().saturating_sub(PAGE)),
            Some("Enter") => choose(current.get()),
            _ => return,
        }
        event.prevent_default();
    };
    let option = move |(MenuItem { icon, label, shortcut, note, .. }, index): (MenuItem, usize)| {
        let note = note.map(|note| view! { small(class="clip-start") { bdi { (note) } } });
        let shortcut = shortcut.map(|chord| view! { kbd { (chord.label()) } });
        view! {
            div(id=option_id(index), role="option", aria-selected=dom::aria(current.get() == index),
                on:pointermove=dom::when_moved(move || cursor.set(index)), on:click=move |_| choose(index)) {
                (icon) span { (label) } (note) (shortcut)
            }
        }
    };
    let groups = move || {
        let mut indices = 0..;
        let group = |Section { heading, items }| {
            let options: Vec<_> = items.into_iter().zip(&mut indices).map(option).collect();
            let shown =
                heading.clone().map(|heading| view! { p(class="picker-heading", aria-hidden="true") { (heading) } });
            view! { div(role="group", aria-label=heading) { (shown) (options) } }
        };
        sections.get_clone().into_iter().filter(|it| !it.items.is_empty()).map(group).collect::<Vec<View>>()
    };

    let node = create_node_ref();
    on_mount(move || {
        let Some(field) = dom::element(node).and_then(|picker| picker.query_selector("input").ok()?) else { return };
        for (name, value) in [("role", "combobox"), ("aria-expanded", "true"), ("aria-controls", LIST_ID)] {
            field.set_attribute(name, value).ok();
        }
        create_effect(move || drop(field.set_attribute("aria-activedescendant", &option_id(current.get()))));
    });
    // A press on the list's scrollbar or on a heading would take it out of the field.
    let keep_focus = |event: MouseEvent| {
        if dom::closest(&event, "[role=option]").is_none() {
            event.prevent_default();
        }
    };
    let field = search_field(typed, label);
    view! {
        div(r#ref=node, class="picker", on:keydown=on_key, on:input=move |_| step(0)) {
            (field)
            div(id=LIST_ID, role="listbox", aria-label=label(), on:mousedown=keep_focus) { (groups) }
            ((count.get() == 0).then(|| view! { p(class="hint") { (t!("no-match")) } }))
        }
    }
}

fn option_id(index: usize) -> String {
    format!("choice-{index}")
}
