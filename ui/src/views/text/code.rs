use std::rc::Rc;

use api::CopyText;
use gloo_timers::future::TimeoutFuture;
use prose::{Node, ansi, highlight};
use sycamore::prelude::*;

use super::markup::styled;
use crate::commands::{self, Visible};
use crate::ground::{Icon, excerpt, ipc};
use crate::model::{App, MenuItem};

const CONFIRMATION_MS: u32 = 1500;
const STRETCH_BYTES: usize = 16 << 10;

pub fn code_block(app: App, caption: String, language: &str, code: String) -> View {
    let content = coloured(&code, |code| highlight::parse(language, code));
    block(app, caption, code, None, content)
}

/// What a program printed, in its colours.
pub fn output_block(app: App, caption: String, output: &str) -> View {
    let plain = ansi::plain(output).into_owned();
    let content = coloured(&plain, |_| ansi::parse(output.trim_end_matches('\n')));
    block(app, caption, plain, None, content)
}

/// Lines of a file, from the one numbered `first`.
pub fn numbered_block(app: App, path: String, first: u32, code: String) -> View {
    let content = coloured(&code, |code| highlight::parse(highlight::language_of(&path), code));
    let numbers: String = code.lines().zip(u64::from(first)..).map(|(_, number)| format!("{number}\n")).collect();
    block(app, path, code, Some(numbers), content)
}

fn coloured(text: &str, parse: impl FnOnce(&str) -> Vec<Node>) -> View {
    match text.trim_end_matches('\n') {
        long if long.len() > 4 * STRETCH_BYTES => stretches(long).into(),
        text => styled(parse(text)),
    }
}

fn block(app: App, caption: String, code: String, numbers: Option<String>, content: View) -> View {
    let copied = create_signal(false);
    let confirm = move |done| {
        if copied.is_alive() {
            copied.set(done);
        }
    };
    let (node, code) = (create_node_ref(), Rc::<str>::from(code));
    let offered = code.clone();
    commands::offer_while_visible(node, Visible::Itself, move || {
        let code = offered.clone();
        let copy = move || app.copy(code.to_string(), t!("copied"));
        vec![MenuItem::new(Icon::Copy, t!("copy-code"), copy).note(excerpt::opening(&offered))]
    });
    let copy = move |_| {
        let text = code.to_string();
        app.attempt(async move {
            ipc::call(CopyText { text }).await?;
            confirm(true);
            TimeoutFuture::new(CONFIRMATION_MS).await;
            confirm(false);
            Ok(())
        });
    };
    view! {
        figure(r#ref=node, class="code") {
            figcaption {
                span { (caption) }
                button(class="button quiet", on:click=copy) {
                    (if copied.get() { (Icon::Check, t!("copied")) } else { (Icon::Copy, t!("copy")) })
                }
            }
            pre(tabindex="0", data-numbers=numbers) { code { (content) } }
        }
    }
}

/// Megabytes of text in one block would freeze the window while they are laid out.
pub fn stretches(mut text: &str) -> Vec<View> {
    let mut views = Vec::new();
    while !text.is_empty() {
        let most = &text[..text.floor_char_boundary(STRETCH_BYTES)];
        let end = most.rfind('\n').filter(|_| most.len() < text.len()).map_or(most.len(), |at| at + 1);
        let stretch = text[..end].to_owned();
        views.push(view! { span(class="stretch") { (stretch) } });
        text = &text[end..];
    }
    views
}
