use sycamore::prelude::*;
use web_sys::{KeyboardEvent, PointerEvent};

use crate::commands;
use crate::ground::keys::Chord;
use crate::ground::layout::remembered;
use crate::ground::{Icon, dom};
use crate::model::MenuItem;

const MIN_WIDTH: f64 = 200.0;
const MAX_WIDTH: f64 = 560.0;
const KEY_STEP: f64 = 16.0;

/// The sidebar's right edge, which the pointer and the arrow keys move.
#[component(inline_props)]
pub fn Resizer(sidebar: NodeRef) -> View {
    let (node, width) = (create_node_ref(), create_signal(MIN_WIDTH));
    dom::on_resize(vec![sidebar], move || {
        dom::element(sidebar).iter().for_each(|it| width.set(it.offset_width().into()))
    });
    // Until the user chooses one, the stylesheet fits it to the window.
    let chosen = remembered("sidebar-width", None::<f64>);
    on_mount(move || {
        create_effect(move || match chosen.get() {
            Some(chosen) => dom::set_pixels(sidebar, "width", chosen),
            None => drop(dom::element(sidebar).map(|it| it.style().remove_property("width"))),
        });
    });
    let resize = move |to: f64| chosen.set(Some(to.clamp(MIN_WIDTH, MAX_WIDTH)));
    commands::offer(move || {
        let reset = MenuItem::new(Icon::Restore, t!("sidebar-reset"), move || chosen.set(None));
        chosen.get().map(|_| reset).into_iter().collect()
    });
    let grab = move |event: PointerEvent| {
        event.prevent_default();
        dom::element(node).map(|handle| handle.set_pointer_capture(event.pointer_id()));
    };
    let follow = move |event: PointerEvent| {
        if dom::element(node).is_some_and(|handle| handle.has_pointer_capture(event.pointer_id())) {
            resize(event.client_x().into());
        }
    };
    let on_key = move |event: KeyboardEvent| match Chord::pressed(&event)
        .as_ref()
        .filter(|chord| !chord.alt)
        .map(|chord| chord.key.as_str())
    {
        Some("ArrowLeft") => resize(width.get() - KEY_STEP),
        Some("ArrowRight") => resize(width.get() + KEY_STEP),
        _ => {}
    };
    view! {
        div(r#ref=node, class="resizer", role="separator", tabindex="0", aria-orientation="vertical",
            aria-label=t!("sidebar-width"), aria-valuenow=width.get().to_string(),
            aria-valuemin=MIN_WIDTH.to_string(), aria-valuemax=MAX_WIDTH.to_string(),
            on:pointerdown=grab, on:pointermove=follow, on:keydown=on_key, on:dblclick=move |_| chosen.set(None))
    }
}
