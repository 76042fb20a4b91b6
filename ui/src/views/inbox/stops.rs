//! Moving through the inbox by arrow keys. Each card and row that they stop at has `data-stop`.

use sycamore::prelude::*;

use crate::ground::dom;

/// Whether this is a key that moves the focus.
pub fn step(key: &str) -> bool {
    let (stops, focused) = (dom::all(".inbox [data-stop]"), document().active_element());
    let at = stops.iter().position(|stop| stop.contains(focused.as_deref()));
    let to = match key {
        "ArrowDown" => stops.get(at.map_or(0, |at| at + 1)),
        "ArrowUp" => stops.get(at.unwrap_or(0).saturating_sub(1)),
        "Home" => stops.first(),
        "End" => stops.last(),
        _ => return false,
    };
    if let Some(stop) = to {
        stop.focus().ok();
    }
    true
}
