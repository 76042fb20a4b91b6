//! Content of about a known height, which is drawn once it comes near the screen of its page.

use js_sys::Array;
use sycamore::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::{Element, IntersectionObserver, IntersectionObserverEntry, IntersectionObserverInit};

use crate::ground::dom;

const MARGIN: &str = "500px 0px";

pub fn lazy(height: f64, draw: impl Fn() -> View + 'static) -> View {
    placeholder(height, true, draw)
}

/// The same, and gone again once it is far away, so that a long scroll gets no slower.
pub fn while_near(height: f64, draw: impl Fn() -> View + 'static) -> View {
    placeholder(height, false, draw)
}

fn placeholder(height: f64, stays: bool, draw: impl Fn() -> View + 'static) -> View {
    let (node, is_drawn) = (create_node_ref(), create_signal(false));
    let room = view! { div(r#ref=node, class="lazy") { (is_drawn.get().then(|| untrack(&draw))) } };
    dom::set_pixels(node, "min-height", height);
    on_mount(move || {
        let Some(element) = dom::element(node) else { return };
        let (scope, room) = (use_current_scope(), element.clone());
        let callback =
            Closure::<dyn Fn(Array, IntersectionObserver)>::new(move |entries: Array, own: IntersectionObserver| {
                let is_near = entries.at(-1).unchecked_into::<IntersectionObserverEntry>().is_intersecting();
                if !is_drawn.is_alive() || is_drawn.get_untracked() == is_near || !is_near && is_in_use(&room) {
                    return;
                }
                if stays {
                    own.disconnect();
                }
                scope.run_in(|| {
                    let before = room.get_bounding_client_rect();
                    let pushed = own.root().filter(|page| is_near && pushes_down(page, &room, before.bottom()));
                    dom::set_pixels(node, "min-height", before.height());
                    is_drawn.set(is_near);
                    if is_near {
                        dom::set_pixels(node, "min-height", 0.0);
                    }
                    if let Some(page) = pushed {
                        let growth = room.get_bounding_client_rect().height() - before.height();
                        page.set_scroll_top(page.scroll_top() + growth.round() as i32);
                    }
                });
            });
        let options = IntersectionObserverInit::new();
        options.set_root(element.closest("[data-page]").ok().flatten().as_ref());
        options.set_root_margin(MARGIN);
        let Ok(observer) = IntersectionObserver::new_with_options(callback.as_ref().unchecked_ref(), &options) else {
            return;
        };
        observer.observe(&element);
        on_cleanup(move || {
            observer.disconnect();
            drop(callback);
        });
    });
    room
}

/// Whether what is in sight moves if `room` turns out higher. Whoever measures a part that is out of sight sees to that.
fn pushes_down(page: &Element, room: &Element, bottom: f64) -> bool {
    let edge = page.get_bounding_client_rect().top();
    let measured = room.closest("[data-measured]").ok().flatten();
    bottom <= edge && measured.is_none_or(|part| part.get_bounding_client_rect().bottom() > edge)
}

/// It has the focus, or a part of what is selected.
fn is_in_use(room: &Element) -> bool {
    let selection = window().get_selection().ok().flatten().filter(|it| !it.is_collapsed());
    room.contains(document().active_element().as_deref())
        || selection.is_some_and(|it| it.contains_node_with_allow_partial_containment(room, true) == Ok(true))
}
