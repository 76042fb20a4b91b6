//! A Markdown tree as DOM nodes. No text is ever parsed as HTML.

use api::{OpenLink, Writing, is_openable_link, revealed};
use prose::{Kind, Node, markdown};
use sycamore::prelude::*;
use sycamore::web::custom_element;
use web_sys::{Event, KeyboardEvent};

use super::code::code_block;
use super::math::math;
use super::visible::visible;
use crate::ground::{Icon, ipc, keys};
use crate::model::App;

#[derive(Clone, Copy)]
struct Drawing {
    app: App,
    /// None where hidden characters stay hidden.
    shows_hidden: Option<Writing>,
}

pub fn markdown(app: App, source: &str) -> View {
    draw(Drawing { app, shows_hidden: None }, source)
}

/// Hidden characters are looked for after parsing, since an entity such as `&#x202E;` makes one.
pub fn visible_markdown(app: App, source: &str) -> View {
    draw(Drawing { app, shows_hidden: Some(Writing::Prose) }, source)
}

/// Text with colours and marks, as code and output are.
pub(super) fn styled(nodes: Vec<Node>) -> View {
    let draw = |node| match node {
        Node::Branch(Kind::Styled { attribute, value }, children) => {
            custom_element("span").attr(attribute, value).children(styled(children)).into()
        }
        Node::Branch(Kind::Element(tag), children) => custom_element(tag).children(styled(children)).into(),
        other => prose::text_of(&[other]).into(),
    };
    nodes.into_iter().map(draw).collect::<Vec<View>>().into()
}

pub fn chip(icon: Icon, name: String, note: Option<String>) -> View {
    let note = note.map(|note| view! { small { (note) } });
    view! { span(class="attachment") { (icon) span { (name) } (note) } }
}

fn draw(drawing: Drawing, source: &str) -> View {
    let content = nodes(drawing, markdown::parse(source));
    view! { div(class="markdown") { (content) } }
}

fn nodes(drawing: Drawing, nodes: Vec<Node>) -> View {
    let draw = |node| match node {
        Node::Text(text) if let Some(writing) = drawing.shows_hidden => visible(&text, writing),
        Node::Text(text) => text.into(),
        Node::Checkbox(done) => {
            view! { input(r#type="checkbox", disabled=true, checked=done, aria-label=t!("task")) }
        }
        // Typesetting can hide text, and the user is about to agree to this one.
        Node::Math { source, .. } if drawing.shows_hidden.is_some() => visible(&format!("${source}$"), Writing::Code),
        Node::Math { source, is_display } => math(source, is_display),
        Node::Branch(kind, children) => branch(drawing, kind, children),
    };
    nodes.into_iter().map(draw).collect::<Vec<View>>().into()
}

fn branch(drawing: Drawing, kind: Kind, children: Vec<Node>) -> View {
    let Drawing { app, shows_hidden } = drawing;
    let text_of = |children: &[Node]| {
        let text = prose::text_of(children);
        if shows_hidden.is_some() { revealed(&text, Writing::Code) } else { text }
    };
    let element = |tag, children| custom_element(tag).children(nodes(drawing, children));
    match kind {
        Kind::Element("table") => custom_element("div")
            .attr("class", "table")
            .attr("tabindex", "0")
            .children(element("table", children))
            .into(),
        Kind::Element("code") => {
            let drawing = Drawing { app, shows_hidden: shows_hidden.and(Some(Writing::Code)) };
            custom_element("code").children(nodes(drawing, children)).into()
        }
        Kind::Element(tag) => element(tag, children).into(),
        Kind::Styled { .. } => styled(vec![Node::Branch(kind, children)]),
        Kind::Verbatim => element("p", children).attr("class", "plain").into(),
        Kind::NumberedFrom(start) => element("ol", children).attr("start", start.to_string()).into(),
        Kind::Cell { heading, align } => {
            element(if heading { "th" } else { "td" }, children).attr("data-align", align).into()
        }
        Kind::Code { language } => code_block(app, revealed(&language, Writing::Code), &language, text_of(&children)),
        Kind::Link(url) => link(app, url, nodes(drawing, children)),
        Kind::DeadLink(url) => element("span", children).attr("class", "dead-link").attr("title", url).into(),
        Kind::Image(url) => {
            let name = Some(text_of(&children)).filter(|name| !name.is_empty()).unwrap_or_else(|| t!("image"));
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
