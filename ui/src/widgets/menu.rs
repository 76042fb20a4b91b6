use std::rc::Rc;

use sycamore::prelude::*;
use web_sys::KeyboardEvent;

use super::modal::modal_layer;
use crate::ground::dom;
use crate::ground::keys::Chord;
use crate::model::{Menu, MenuItem};

/// The least distance from the window's edge.
const MARGIN: f64 = 8.0;

#[component(inline_props)]
pub fn MenuLayer(menu: Signal<Option<Menu>>) -> View {
    view! { (menu.get_clone().map(|open| view! { OpenMenu(open=open, menu=menu) })) }
}

#[component(inline_props)]
fn OpenMenu(open: Menu, menu: Signal<Option<Menu>>) -> View {
    let layer = create_node_ref();
    let items = open.sections.concat();
    let nodes: Rc<[NodeRef]> = items.iter().map(|_| create_node_ref()).collect();
    let current = create_signal(0);
    let close = move || menu.set(None);
    let choose = move |item: &MenuItem| {
        close();
        item.run();
    };

    let mut numbered = nodes.iter().copied().enumerate();
    let mut sections = Vec::new();
    for section in open.sections.into_iter().filter(|section| !section.is_empty()) {
        let button = |(item, (index, node)): (MenuItem, (usize, NodeRef))| {
            let MenuItem { icon, label, shortcut, note, .. } = item.clone();
            let shortcut = shortcut.map(|chord| chord.label()).or(note).map(|text| view! { kbd { (text) } });
            view! {
                button(r#ref=node, class="item", role="menuitem", tabindex="-1", on:click=move |_| choose(&item),
                    on:pointermove=dom::when_moved(move || current.set(index))) { (icon) span { (label) } (shortcut) }
            }
        };
        let buttons: Vec<View> = section.into_iter().zip(&mut numbered).map(button).collect();
        sections.push(view! { div(role="group") { (buttons) } });
    }

    let on_key = move |event: KeyboardEvent| {
        let Some(chord) = Chord::pressed(&event) else { return };
        let last = items.len().saturating_sub(1);
        match chord.key.as_str() {
            _ if let Some(item) = items.iter().find(|item| item.answers(&chord)) => choose(item),
            "ArrowDown" => current.set_fn(|&index| if index == last { 0 } else { index + 1 }),
            "ArrowUp" => current.set_fn(|index| index.checked_sub(1).unwrap_or(last)),
            "Home" => current.set(0),
            "End" => current.set(last),
            "Tab" => close(),
            _ => return,
        }
        event.prevent_default();
    };
    let content = view! { div(role="menu", on:keydown=on_key) { (sections) } };
    let view = modal_layer(layer, "menu", close, content);

    on_mount(move || {
        let (Some(frame), Some(page)) = (dom::element(layer), document().document_element()) else { return };
        let fit = |at: f64, size: i32, room: i32| at.min(f64::from(room - size) - MARGIN).max(MARGIN);
        dom::set_pixels(layer, "left", fit(open.at.0, frame.offset_width(), page.client_width()));
        dom::set_pixels(layer, "top", fit(open.at.1, frame.offset_height(), page.client_height()));
        create_effect(move || nodes.get(current.get()).into_iter().for_each(|&node| dom::focus(node)));
    });
    view
}
