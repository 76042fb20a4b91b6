//! A panic leaves the page unable to react. This says so, and offers a way out that needs no wasm.

use sycamore::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::HtmlDialogElement;

const ID: &str = "crash";

pub fn report_panics() {
    std::panic::set_hook(Box::new(|panic| {
        console_error_panic_hook::hook(panic);
        // Later panics only follow from the first.
        let Some(dialog) = document().get_element_by_id(ID).filter(|it| !it.has_attribute("open")) else { return };
        if let Ok(Some(cause)) = dialog.query_selector(".hint") {
            cause.set_text_content(Some(&panic.to_string()));
        }
        dialog.unchecked_into::<HtmlDialogElement>().show_modal().ok();
    }));
}

/// Built ahead of need, because nothing can be built afterwards.
#[component]
pub fn CrashNotice() -> View {
    view! {
        dialog(id=ID, class="crash", role="alertdialog", aria-label=t!("problem-internal")) {
            h2 { (t!("problem-internal")) }
            p { (t!("crash-advice")) }
            p(class="hint")
            a(class="button primary", href="/") { (t!("reload")) }
        }
    }
}
