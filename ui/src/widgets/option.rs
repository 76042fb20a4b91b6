//! The controls of a dialog with choices.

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

pub type Label = fn() -> String;

/// With its heading beside it.
pub fn choice<T: Copy + PartialEq + 'static, const N: usize>(
    name: &'static str,
    heading: Label,
    options: [(T, Label); N],
    current: impl Fn() -> T + Copy + 'static,
    choose: impl Fn(T) + Copy + 'static,
) -> View {
    let segments = segments(name, heading, options, current, choose);
    view! { div(class="setting") { span(class="setting-name") { (heading) } (segments) } }
}

pub fn segments<T: Copy + PartialEq + 'static, const N: usize>(
    name: &'static str,
    heading: Label,
    options: [(T, Label); N],
    current: impl Fn() -> T + Copy + 'static,
    choose: impl Fn(T) + Copy + 'static,
) -> View {
    let option = |(value, text): (T, Label)| {
        view! {
            label {
                input(r#type="radio", name=name, prop:checked=current() == value, on:change=move |_| choose(value))
                span { (text) }
            }
        }
    };
    let options = Vec::from(options.map(option));
    view! { div(class="segments", role="radiogroup", aria-label=heading()) { (options) } }
}
