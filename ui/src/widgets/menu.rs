use std::rc::Rc;

use sycamore::prelude::*;
use web_sys::{Element, KeyboardEvent, MouseEvent};

use super::Icon;
use super::modal::modal_layer;
use crate::dom;
use crate::keys::Chord;

/// The least distance from the window's edge.
const MARGIN: f64 = 8.0;

#[derive(Clone)]
pub struct Menu {
    pub at: (f64, f64),
    pub sections: Vec<Vec<MenuItem>>,
}

impl Menu {
    pub fn below(anchor: &Element) -> (f64, f64) {
        let rect = anchor.get_bounding_client_rect();
        (rect.left(), rect.bottom() + 4.0)
    }

    /// Under the button that was clicked, or else at the pointer.
    pub fn place_for(event: &MouseEvent) -> (f64, f64) {
        dom::closest(event, "button")
            .map_or((event.client_x().into(), event.client_y().into()), |button| Self::below(&button))
    }
}

#[derive(Clone)]
pub struct MenuItem {
    pub(super) icon: Icon,
    pub label: String,
    pub(super) shortcut: Option<Chord>,
    pub note: Option<String>,
    pub is_for_all: bool,
    run: Rc<dyn Fn()>,
}

impl MenuItem {
    pub fn new(icon: Icon, label: String, run: impl Fn() + 'static) -> Self {
        Self { icon, label, shortcut: None, note: None, is_for_all: false, run: Rc::new(run) }
    }

    pub fn shortcut(self, chord: &Chord) -> Self {
        Self { shortcut: Some(chord.clone()), ..self }
    }

    /// Shown where a shortcut would be.
    pub fn note(self, note: String) -> Self {
        Self { note: Some(note), ..self }
    }

    /// For the palette, which has no menu around it to say what it is about.
    pub fn prefixed(self, about: &str) -> Self {
        Self { label: t!("choice-of", what = about, choice = self.label.clone()), ..self }
    }

    /// For the palette, where its label, which is a title, becomes the note of what is done with it.
    pub fn named(self, name: &str) -> Self {
        Self { note: Some(self.label.clone()), label: name.to_owned(), ..self }
    }

    /// For the palette, which lists it last: it acts on every row, and must not be what Enter happens to run.
    pub fn for_all(self) -> Self {
        Self { is_for_all: true, ..self }
    }

    /// `wrapper` decides whether it runs.
    pub fn around(self, wrapper: impl Fn(&dyn Fn()) + 'static) -> Self {
        let run = self.run;
        Self { run: Rc::new(move || wrapper(&*run)), ..self }
    }

    pub fn answers(&self, chord: &Chord) -> bool {
        self.shortcut.as_ref() == Some(chord)
    }

    pub fn run(&self) {
        (self.run)();
    }
}

#[component(inline_props)]
pub fn MenuLayer(menu: Signal<Option<Menu>>) -> View {
    view! { (menu.get_clone().map(|open| view! { OpenMenu(open=open, menu=menu) })) }
}

#[component(inline_props)]
fn OpenMenu(open: Menu, menu: Signal<Option<Menu>>) -> View {
    let (layer, list) = (create_node_ref(), create_node_ref());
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
                button(r#ref=node, role="menuitem", tabindex="-1", on:click=move |_| choose(&item),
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
    let content = view! { div(r#ref=list, role="menu", on:keydown=on_key) { (sections) } };
    let view = modal_layer(layer, "menu", close, content);

    on_mount(move || {
        let (Some(list), Some(page)) = (dom::element(list), document().document_element()) else { return };
        let fit = |at: f64, size: i32, room: i32| at.min(f64::from(room - size) - MARGIN).max(MARGIN);
        dom::set_pixels(layer, "left", fit(open.at.0, list.offset_width(), page.client_width()));
        dom::set_pixels(layer, "top", fit(open.at.1, list.offset_height(), page.client_height()));
        create_effect(move || nodes.get(current.get()).into_iter().for_each(|&node| dom::focus(node)));
    });
    view
}
