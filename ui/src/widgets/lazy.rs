//! Content of about a known height, which is drawn once it comes near the screen of its page.

use js_sys::Array;
use sycamore::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::{Element, IntersectionObserver, IntersectionObserverEntry, IntersectionObserverInit};

use crate::ground::dom;

const MARGIN: &str = "500px 0px";

pub fn lazy(height: f64, draw: impl Fn() -> View + 'static) -> View {
    let (node, is_near) = (create_node_ref(), create_signal(false));
    let room = view! { div(r#ref=node, class="lazy") { (is_near.get().then(|| untrack(&draw))) } };
    dom::set_pixels(node, "min-height", height);
    on_mount(move || {
        let Some(element) = dom::element(node) else { return };
        let (scope, room) = (use_current_scope(), element.clone());
        let callback =
            Closure::<dyn Fn(Array, IntersectionObserver)>::new(move |entries: Array, own: IntersectionObserver| {
                if is_near.is_alive()
                    && entries.iter().any(|it| it.unchecked_into::<IntersectionObserverEntry>().is_intersecting())
                {
                    own.disconnect();
                    scope.run_in(|| {
                        let before = room.get_bounding_client_rect();
                        is_near.set(true);
                        dom::set_pixels(node, "min-height", 0.0);
                        if let Some(page) = own.root().filter(|page| pushes_down(page, &room, before.bottom())) {
                            let growth = room.get_bounding_client_rect().height() - before.height();
                            page.set_scroll_top(page.scroll_top() + growth.round() as i32);
                        }
                    });
                }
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
