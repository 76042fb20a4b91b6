use api::Destination;
use sycamore::prelude::*;
use web_sys::KeyboardEvent;

use crate::dom;
use crate::keys::Chord;
use crate::state::{App, Group, GroupId, Shelf};
use crate::widgets::{Icon, search_field};

#[derive(Clone, PartialEq)]
struct Choice {
    id: GroupId,
    title: String,
    note: String,
}

fn choices(shelf: &Shelf, offered: &impl Fn(&GroupId) -> bool, filter: &str) -> Vec<Choice> {
    let workspaces = shelf.workspaces().iter().map(|workspace| Choice {
        id: Some(workspace.id.clone()),
        title: workspace.title.clone(),
        note: if workspace.folder_missing { t!("problem-folder-missing") } else { workspace.path.clone() },
    });
    let ungrouped = Choice { id: None, title: t!("ungrouped"), note: t!("ungrouped-note") };
    let filter = filter.trim().to_lowercase();
    let mut choices: Vec<_> = workspaces
        .chain([ungrouped])
        .filter(|choice| offered(&choice.id))
        .filter(|choice| format!("{} {}", choice.title, choice.note).to_lowercase().contains(&filter))
        .collect();
    choices.sort_by_key(|choice| !choice.title.to_lowercase().contains(&filter));
    choices
}

/// A list of workspaces and Ungrouped, under a field that narrows it.
pub fn workspace_picker(
    app: App,
    offered: impl Fn(&GroupId) -> bool + 'static,
    chosen: impl Fn(Destination) + Copy + 'static,
) -> View {
    let filter = create_signal(String::new());
    let choices = create_selector(move || app.shelf.with(|shelf| choices(shelf, &offered, &filter.get_clone())));
    let cursor = create_signal(0_usize);
    let current = create_selector(move || cursor.get().min(choices.with(Vec::len).saturating_sub(1)));

    let choose = move |index: usize| {
        choices.with(|choices| choices.get(index).map(|choice| Group::destination(&choice.id))).map(chosen);
    };
    let step = move |to: usize| {
        cursor.set(to);
        if let Some(option) = document().get_element_by_id(&option_id(current.get())) {
            option.scroll_into_view_with_bool(false);
        }
    };
    let on_key = move |event: KeyboardEvent| {
        match Chord::pressed(&event).as_ref().map(|chord| chord.key.as_str()) {
            Some("ArrowDown") => step(current.get() + 1),
            Some("ArrowUp") => step(current.get().saturating_sub(1)),
            Some("Enter") => choose(current.get()),
            _ => return,
        }
        event.prevent_default();
    };
    let option = move |(index, Choice { id, title, note }): (usize, Choice)| {
        let icon = if id.is_some() { Icon::Folder } else { Icon::Tray };
        view! {
            div(id=option_id(index), role="option", aria-selected=dom::aria(current.get() == index),
                on:pointermove=move |_| cursor.set(index), on:click=move |_| choose(index)) {
                (icon) span { (title) } small(class="clip-start") { bdi { (note) } }
            }
        }
    };

    let picker = create_node_ref();
    on_mount(move || {
        let Some(field) = dom::element(picker).and_then(|picker| picker.query_selector("input").ok()?) else { return };
        for (name, value) in [("role", "combobox"), ("aria-expanded", "true"), ("aria-controls", "destinations")] {
            field.set_attribute(name, value).ok();
        }
        create_effect(move || drop(field.set_attribute("aria-activedescendant", &option_id(current.get()))));
    });
    let search = search_field(filter, || t!("move-filter"));
    view! {
        div(r#ref=picker, class="picker", on:keydown=on_key, on:input=move |_| cursor.set(0)) {
            (search)
            div(id="destinations", role="listbox", aria-label=t!("workspaces")) {
                (choices.get_clone().into_iter().enumerate().map(option).collect::<Vec<View>>())
            }
            (choices.with(Vec::is_empty).then(|| view! { p(class="hint") { (t!("no-match")) } }))
        }
    }
}

fn option_id(index: usize) -> String {
    format!("destination-{index}")
}
