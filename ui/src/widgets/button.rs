use sycamore::prelude::*;
use web_sys::MouseEvent;

use crate::ground::Icon;

/// A button that shows only an icon. Its label is its tooltip and its accessible name.
pub fn icon_button(
    icon: Icon,
    label: impl Fn() -> String + Copy + 'static,
    click: impl FnMut(MouseEvent) + 'static,
) -> View {
    view! { button(r#type="button", class="icon-button", title=label(), aria-label=label(), on:click=click) { (icon) } }
}

pub fn text_button(icon: Icon, label: impl Fn() -> String + 'static, click: impl Fn() + 'static) -> View {
    view! { button(r#type="button", class="button", on:click=move |_| click()) { (icon) (label) } }
}

/// An icon button in a list's row. The list has the keyboard focus, and does not see the click.
pub fn row_button(icon: Icon, label: String, click: impl Fn() + 'static) -> View {
    let hint = label.clone();
    let click = move |event: MouseEvent| {
        event.stop_propagation();
        click();
    };
    view! { button(class="icon-button", tabindex="-1", title=hint, aria-label=label, on:click=click) { (icon) } }
}
