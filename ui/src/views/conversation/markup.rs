//! A Markdown tree as DOM nodes. No text is ever parsed as HTML.

use api::{OpenLink, is_openable_link};
use sycamore::prelude::*;
use sycamore::web::custom_element;
use web_sys::{Event, KeyboardEvent};

use super::code::code_block;
use super::markdown::{self, ElementKind, MarkdownNode};
use super::parts::chip;
use crate::ground::{Icon, ipc, keys};
use crate::model::App;

pub fn draw(app: App, source: &str) -> View {
    let content = nodes(app, markdown::parse(source));
    view! { div(class="markdown") { (content) } }
}

fn nodes(app: App, nodes: Vec<MarkdownNode>) -> View {
    let draw = |node| match node {
        MarkdownNode::Text(text) => text.into(),
        MarkdownNode::Checkbox(done) => {
            view! { input(r#type="checkbox", disabled=true, checked=done, aria-label=t!("task")) }
        }
        MarkdownNode::Branch(kind, children) => branch(app, kind, children),
    };
    nodes.into_iter().map(draw).collect::<Vec<View>>().into()
}

fn branch(app: App, kind: ElementKind, children: Vec<MarkdownNode>) -> View {
    let element = |tag, children| custom_element(tag).children(nodes(app, children));
    match kind {
        ElementKind::Element("table") => custom_element("div")
            .attr("class", "table")
            .attr("tabindex", "0")
            .children(element("table", children))
            .into(),
        ElementKind::Element(tag) => element(tag, children).into(),
        ElementKind::Verbatim => element("p", children).attr("class", "plain").into(),
        ElementKind::NumberedFrom(start) => element("ol", children).attr("start", start.to_string()).into(),
        ElementKind::Cell { heading, align } => {
            element(if heading { "th" } else { "td" }, children).attr("data-align", align).into()
        }
        ElementKind::Code { language } => code_block(app, language.clone(), &language, markdown::text_of(&children)),
        ElementKind::Link(url) => link(app, url, nodes(app, children)),
        ElementKind::DeadLink(url) => element("span", children).attr("class", "dead-link").attr("title", url).into(),
        ElementKind::Image(url) => {
            let name =
                Some(markdown::text_of(&children)).filter(|name| !name.is_empty()).unwrap_or_else(|| t!("image"));
            let chip = chip(Icon::Image, name, Some(t!("image-not-loaded")));
            if is_openable_link(&url) { link(app, url, chip) } else { chip }
        }
    }
}

/// It has no `href`, which a web view might follow, drag or look up ahead of a click.
fn link(app: App, url: String, content: View) -> View {
    let title = url.clone();
    let open = move |event: &Event| {
        // An image inside a link is a link too.
        event.stop_propagation();
        app.attempt(ipc::call(OpenLink { url: url.clone() }));
    };
    let open_by_key = open.clone();
    let on_key = move |event: KeyboardEvent| {
        if keys::is_key(&event, "Enter") {
            open_by_key(&event);
        }
    };
    let on_click = move |event: web_sys::MouseEvent| open(&event);
    view! { a(role="link", tabindex="0", title=title, on:click=on_click, on:keydown=on_key) { (content) } }
}
