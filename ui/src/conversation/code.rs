use api::CopyText;
use gloo_timers::future::TimeoutFuture;
use sycamore::prelude::*;

use super::highlight::highlight;
use crate::ipc;
use crate::state::App;
use crate::widgets::Icon;

const CONFIRMATION_MS: u32 = 1500;

pub fn code_block(app: App, caption: String, language: &str, code: String) -> View {
    let token = |(kind, text): (Option<String>, String)| match kind {
        Some(kind) => view! { span(data-token=kind) { (text) } },
        None => text.into(),
    };
    let tokens: Vec<View> = highlight(language, code.trim_end_matches('\n')).into_iter().map(token).collect();

    let copied = create_signal(false);
    let confirm = move |done| {
        if copied.is_alive() {
            copied.set(done);
        }
    };
    let copy = move |_| {
        let text = code.clone();
        app.attempt(async move {
            ipc::call(CopyText { text }).await?;
            confirm(true);
            TimeoutFuture::new(CONFIRMATION_MS).await;
            confirm(false);
            Ok(())
        });
    };
    view! {
        figure(class="code") {
            figcaption {
                span { (caption) }
                button(class="button quiet", on:click=copy) {
                    (if copied.get() { (Icon::Check, t!("copied")) } else { (Icon::Copy, t!("copy")) })
                }
            }
            pre(tabindex="0") { code { (tokens) } }
        }
    }
}
