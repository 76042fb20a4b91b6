//! One filter of a table or of the search.

use sycamore::prelude::*;
use web_sys::MouseEvent;

use crate::commands;
use crate::ground::Icon;
use crate::model::{Menu, MenuItem};

/// A button that shows a filter's name until it is set, and then its value.
///
/// `names` are the filter's own, and that of not filtering. The palette has its values under `heading`.
pub fn filter_chip<T: Clone + PartialEq + 'static>(
    menu: Signal<Option<Menu>>,
    heading: fn() -> String,
    names: impl Fn() -> [String; 2] + Copy + 'static,
    options: impl Fn() -> Vec<(T, String)> + Copy + 'static,
    current: impl Fn() -> Option<T> + Copy + 'static,
    choose: impl Fn(Option<T>) + Copy + 'static,
) -> View {
    let name = move || names().into_iter().next().unwrap_or_default();
    let label = move || {
        let chosen = current().and_then(|current| options().into_iter().find(|(value, _)| *value == current));
        chosen.map_or_else(name, |(_, label)| label)
    };
    let item = move |icon, value: Option<T>, label| MenuItem::new(icon, label, move || choose(value.clone()));
    let values = move || {
        let [_, any] = names();
        [vec![(None, any)], options().into_iter().map(|(value, label)| (Some(value), label)).collect()]
    };
    commands::offer_under(heading, move || {
        let changes = values().concat().into_iter().filter(|(value, _)| *value != current());
        changes.map(|(value, label)| item(Icon::Filter, value, label).prefixed(&name())).collect()
    });
    let open = move |event: MouseEvent| {
        let ticked = |(value, label)| item(Icon::tick(value == current()), value, label);
        let sections = values().map(|values| values.into_iter().map(ticked).collect()).into();
        menu.set(Some(Menu { at: Menu::place_for(&event), sections }));
    };
    view! {
        button(class="chip", aria-haspopup="menu", title=name(), data-set=current().map(|_| ""), on:click=open) {
            span(class="clipped") { (label()) } (Icon::Chevron)
        }
    }
}
