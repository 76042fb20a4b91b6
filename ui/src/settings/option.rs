//! The controls of the settings that are switched on and off.

use sycamore::prelude::*;

/// A line with its label, an optional hint and a switch.
pub fn switch(
    label: impl Fn() -> String + 'static,
    hint: impl Fn() -> Option<String> + 'static,
    is_on: impl Fn() -> bool + Copy + 'static,
    set: impl Fn(bool) + 'static,
) -> View {
    view! {
        label(class="option") {
            div { span { (label) } (hint().map(|hint| view! { p(class="hint") { (hint) } })) }
            input(r#type="checkbox", class="switch", role="switch", prop:checked=is_on(), on:change=move |_| set(!is_on()))
        }
    }
}

pub fn checkbox(
    label: impl Fn() -> String + 'static,
    is_on: impl Fn() -> bool + Copy + 'static,
    set: impl Fn(bool) + 'static,
) -> View {
    view! {
        label(class="tick") {
            input(r#type="checkbox", prop:checked=is_on(), on:change=move |_| set(!is_on()))
            span { (label) }
        }
    }
}
