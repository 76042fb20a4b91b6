use sycamore::prelude::*;
use web_sys::{KeyboardEvent, PointerEvent};

use crate::dom;
use crate::keys::Chord;

pub const DEFAULT_WIDTH: f64 = 320.0;
const MIN_WIDTH: f64 = 200.0;
const MAX_WIDTH: f64 = 560.0;
const KEY_STEP: f64 = 16.0;

/// The sidebar's right edge, which the pointer and the arrow keys move.
#[component(inline_props)]
pub fn Resizer(width: Signal<f64>) -> View {
    let node = create_node_ref();
    let resize = move |to: f64| width.set(to.clamp(MIN_WIDTH, MAX_WIDTH));
    let grab = move |event: PointerEvent| {
        event.prevent_default();
        dom::element(node).map(|handle| handle.set_pointer_capture(event.pointer_id()));
    };
    let follow = move |event: PointerEvent| {
        if dom::element(node).is_some_and(|handle| handle.has_pointer_capture(event.pointer_id())) {
            resize(event.client_x().into());
        }
    };
    let on_key = move |event: KeyboardEvent| match Chord::pressed(&event).as_ref().map(|chord| chord.key.as_str()) {
        Some("ArrowLeft") => resize(width.get() - KEY_STEP),
        Some("ArrowRight") => resize(width.get() + KEY_STEP),
        _ => {}
    };
    view! {
        div(r#ref=node, class="resizer", role="separator", tabindex="0", aria-orientation="vertical",
            aria-label=t!("sidebar-width"), aria-valuenow=width.get().to_string(),
            aria-valuemin=MIN_WIDTH.to_string(), aria-valuemax=MAX_WIDTH.to_string(),
            on:pointerdown=grab, on:pointermove=follow, on:keydown=on_key, on:dblclick=move |_| resize(DEFAULT_WIDTH))
    }
}
