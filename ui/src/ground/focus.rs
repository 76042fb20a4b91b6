//! Where the keyboard is after a navigation. Letters act on the rows of a focused list, and Space presses a focused
//! button, so someone who arrives and types must find the focus on neither.

use sycamore::prelude::*;
use sycamore::web::queue_microtask;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};

fn within(selector: &str) -> Option<Element> {
    document().active_element()?.closest(selector).ok()?
}

/// The list that has the focus, if one has.
pub fn list() -> Option<Element> {
    within(".list")
}

/// Puts the focus on the page, once that is drawn. There typing does nothing, and the arrow keys work.
pub fn rest_on_page() {
    queue_microtask(focus_page);
}

/// The same, unless the user is going through the search's hits.
pub fn after_navigation() {
    queue_microtask(|| {
        if within(".search").is_none() {
            focus_page();
        }
    });
}

fn focus_page() {
    let find = |selector| document().query_selector(selector).ok().flatten();
    if let Some(page) = find("main [data-page]:not([hidden])").or_else(|| find("main")) {
        page.unchecked_into::<HtmlElement>().focus().ok();
    }
}
