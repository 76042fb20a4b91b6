use std::rc::Rc;

use gloo_timers::future::TimeoutFuture;
use sycamore::futures::spawn_local_scoped;
use sycamore::prelude::*;

use super::icon_button;
use crate::ground::{Icon, dom};
use crate::model::{Toast, Tone, is_busy};

const SHOWN_MS: u32 = 8000;

#[component(inline_props)]
pub fn ToastLayer(toast: Signal<Option<Toast>>) -> View {
    // Redrawing for each step of progress would take the Cancel button from under the pointer.
    let shown = create_selector_with(move || toast.get_clone(), |a, b| is_busy(a) && is_busy(b));
    view! {
        div(class="toast-layer", role="status") {
            (shown.get_clone().map(|shown| view! { ShownToast(shown=shown, toast=toast) }))
        }
    }
}

#[component(inline_props)]
fn ShownToast(shown: Toast, toast: Signal<Option<Toast>>) -> View {
    let node = create_node_ref();
    let dismiss = move || toast.set(None);
    if matches!(shown.tone, Tone::Done | Tone::Neutral | Tone::Waiting) {
        spawn_local_scoped(async move {
            let attended = || dom::element(node).is_some_and(|node| node.matches(":hover, :focus-within") == Ok(true));
            TimeoutFuture::new(SHOWN_MS).await;
            while attended() {
                TimeoutFuture::new(SHOWN_MS / 2).await;
            }
            dismiss();
        });
    }

    let (class, icon) = match shown.tone {
        Tone::Done => ("toast done", Icon::Check),
        Tone::Neutral | Tone::Advice => ("toast", Icon::Info),
        Tone::Waiting => ("toast waiting", Icon::Clock),
        Tone::Busy => ("toast", Icon::Spinner),
        Tone::Problem => ("toast problem", Icon::Alert),
    };
    let text = move || toast.with(|toast| toast.as_ref().map(|toast| toast.text.clone()).unwrap_or_default());
    let detail = shown.detail.map(|detail| view! { p(class="toast-detail") { (detail) } });
    let cause =
        shown.cause.map(|cause| view! { details(class="toast-detail") { summary { (t!("details")) } (cause) } });
    let button = |(label, run): (String, Rc<dyn Fn()>)| {
        let click = move |_| {
            run();
            dismiss();
        };
        view! { button(class="toast-action", on:click=click) { (label) } }
    };
    let actions: Vec<View> = shown.actions.into_iter().map(button).collect();
    let close = icon_button(Icon::Close, || t!("close"), move |_| dismiss());
    view! {
        div(r#ref=node, class=class) {
            (icon) div(class="toast-text") { p { (text) } (detail) (cause) } (actions) (close)
        }
    }
}
