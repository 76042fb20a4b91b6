//! One filter of a table or of the search.

use sycamore::prelude::*;
use web_sys::MouseEvent;

use crate::commands;
use crate::widgets::{Icon, Menu, MenuItem};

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
    let sections = move || {
        let item = |value: Option<T>, label| {
            MenuItem::new(Icon::tick(value == current()), label, move || choose(value.clone()))
        };
        let ([_, any], values) = (names(), options().into_iter().map(|(value, label)| item(Some(value), label)));
        vec![vec![item(None, any)], values.collect()]
    };
    commands::offer_under(heading, move || {
        let changes = sections().concat().into_iter().skip(current().is_none().into());
        changes.map(|item| item.prefixed(&name())).collect()
    });
    let open = move |event: MouseEvent| menu.set(Some(Menu { at: Menu::place_for(&event), sections: sections() }));
    view! {
        button(class="chip", aria-haspopup="menu", title=name(), data-set=current().map(|_| ""), on:click=open) {
            span(class="clipped") { (label()) } (Icon::Chevron)
        }
    }
}
