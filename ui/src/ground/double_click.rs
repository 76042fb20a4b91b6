//! A double click acts once, on every button of the window.
//!
//! Its first click may slide another row under the pointer, open a dialog or close one. So the second is dropped
//! before any handler sees it, if either of the two is on a button.

use sycamore::prelude::*;
use web_sys::{Event, KeyboardEvent, MouseEvent};

use super::dom;

const BUTTONS: &str = "button, [role=button], [role=option], [role=link], .row-warning";
/// Around buttons that only step through something, and are meant to be clicked quickly.
const STEPPERS: &str = "[data-steps]";

fn acts_once(event: &Event) -> bool {
    dom::closest(event, BUTTONS).is_some() && dom::closest(event, STEPPERS).is_none()
}

fn drop_event(event: &Event) {
    event.prevent_default();
    event.stop_propagation();
}

pub fn act_once() {
    // Whether the first click was on a button. None after a key, since the next click is then no part of it.
    let began_on_button = create_signal(None::<bool>);
    let is_dropped = create_signal(false);
    dom::intercept("mousedown", move |event: &MouseEvent| {
        // The system counts the clicks, by the user's own setting for a double click.
        match began_on_button.get() {
            Some(on_button) if event.detail() > 1 => is_dropped.set(on_button || acts_once(event)),
            _ => {
                began_on_button.set(Some(acts_once(event)));
                is_dropped.set(false);
            }
        }
        if is_dropped.get() {
            drop_event(event);
        }
    });
    dom::intercept("click", move |event: &MouseEvent| {
        // A click that a key makes has the count 0.
        if is_dropped.get() && event.detail() > 1 {
            drop_event(event);
        }
    });
    dom::intercept("keydown", move |event: &KeyboardEvent| {
        if !event.repeat() {
            began_on_button.set(None);
        } else if event.key() == "Enter" && acts_once(event) {
            // Held down, it would press whichever button gets the focus next.
            drop_event(event);
        }
    });
}
