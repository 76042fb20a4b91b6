//! The text, images and files that a message is made of.

use api::{GetImage, Part};
use sycamore::futures::spawn_local_scoped;
use sycamore::prelude::*;

use crate::ground::{Icon, dom, ipc, locale};
use crate::model::App;
use crate::views::text::{MAX_MARKDOWN_BYTES, chip, markdown, output_block, stretches};

#[derive(Clone, Copy)]
pub enum Style {
    Plain,
    Markdown,
    /// What a program wrote, under this caption.
    Output(fn() -> String),
}

pub fn draw(app: App, part: &Part, style: Style) -> View {
    match part.clone() {
        Part::Text(api::Text { text, .. }) => match style {
            Style::Markdown if text.len() <= MAX_MARKDOWN_BYTES => markdown(app, &text),
            Style::Markdown | Style::Plain if text.len() > MAX_MARKDOWN_BYTES => {
                let stretches = stretches(&text);
                view! { p(class="plain") { (stretches) } }
            }
            Style::Markdown | Style::Plain => view! { p(class="plain") { (text) } },
            Style::Output(caption) => output_block(app, caption(), &text),
        },
        Part::Image { attachment, name, height, .. } => {
            let name = name.unwrap_or_else(|| t!("image"));
            view! { Picture(attachment=attachment, name=name, height=height.unwrap_or_default()) }
        }
        Part::File { name, bytes } => chip(Icon::File, name, bytes.map(locale::size)),
        Part::Unknown { kind } => chip(Icon::Info, kind, Some(t!("part-unknown"))),
    }
}

#[component(inline_props)]
fn Picture(attachment: String, name: String, height: u32) -> View {
    let source = create_signal(None);
    let enlarged = create_signal(false);
    spawn_local_scoped(async move { source.set(Some(ipc::call(GetImage { attachment }).await)) });
    let is_drawn = create_signal(false);
    // Holds the image's room until it is decoded, so that the text below it does not jump.
    let label = name.clone();
    let room = move || {
        let is_awaited = !is_drawn.get() && !source.with(|source| matches!(source, Some(Err(_))));
        is_awaited.then(|| {
            let (room, label) = (create_node_ref(), label.clone());
            dom::bind_pixels(room, "height", move || height.into());
            view! { div(r#ref=room, class="picture-room", role="img", aria-label=label) }
        })
    };
    let picture = move || match (source.get_clone(), name.clone()) {
        (None, _) => View::new(),
        (Some(Err(problem)), name) => chip(Icon::Image, name, Some(locale::problem(&problem))),
        (Some(Ok(url)), name) => view! {
            button(class="picture", title=t!("enlarge"), aria-pressed=dom::aria(enlarged.get()), hidden=!is_drawn.get(),
                on:click=move |_| enlarged.set(!enlarged.get())) {
                img(src=url, alt=name, draggable="false",
                    on:load=move |_| is_drawn.set(true), on:error=move |_| is_drawn.set(true))
            }
        },
    };
    view! { (room) (picture) }
}
