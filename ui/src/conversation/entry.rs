//! One message, tool call or marker.

use std::collections::HashSet;
use std::rc::Rc;

use api::{Body, Ending, Entry, GetWholeEntry, Part, Role, Text, ToolUse};
use sycamore::prelude::*;

use super::code::code_block;
use super::landing::Lander;
use super::parts::{self, Style};
use crate::state::App;
use crate::versions::{self, Editor, Reviser, Target};
use crate::widgets::{Icon, icon_button};
use crate::{dom, export, health, ipc, locale};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Place {
    pub page: usize,
    pub entry: usize,
}

/// How the reader has set up this transcript. It outlives the pages, which come and go with scrolling.
#[derive(Clone, Copy)]
pub struct Reading {
    pub id: ReadSignal<String>,
    pub show_context: ReadSignal<bool>,
    pub unfolded: Signal<HashSet<Place>>,
    pub lander: Lander,
}

#[component(inline_props)]
pub fn EntryView(entry: Rc<Entry>, place: Place, reading: Reading) -> View {
    let is_context = matches!(entry.body, Body::Context { .. });
    let shown = create_selector(move || !is_context || reading.show_context.get());
    let (turn, reviser): (_, Reviser) = (entry.turn.to_string(), use_context());
    let drawing = Drawing { app: use_context(), reviser, entry: create_signal(entry), place, reading };
    let is_edited = create_selector(move || {
        reviser
            .draft
            .with(|it| it.as_ref().is_some_and(|it| (it.target.page, it.target.entry) == (place.page, place.entry)))
    });
    let content = move || match is_edited.get() {
        true => Some(view! { Editor(reviser=reviser) }),
        false => shown.get().then(|| drawing.body()),
    };
    let found = move || (reading.lander.place() == Some(place)).then_some("");
    view! { div(class="entry", data-turn=turn, data-found=found) { (content()) } }
}

#[derive(Clone, Copy)]
struct Drawing {
    app: App,
    reviser: Reviser,
    /// Clipped, until the reader asks for the whole.
    entry: Signal<Rc<Entry>>,
    place: Place,
    reading: Reading,
}

impl Drawing {
    fn body(self) -> View {
        let entry = self.entry.get_clone();
        match entry.body.clone() {
            Body::User(parts) => {
                let (content, time, turn) = (self.parts(&parts, Style::Plain), entry.time, entry.turn);
                let (tools, arrows) = (self.prompt_tools(&parts, turn), versions::arrows(self.reviser, move || turn));
                view! {
                    article(class="prompt", aria-label=t!("you")) {
                        div(class="bubble") { (content) }
                        div(class="entry-tools") { (tools) p(class="entry-time") { (locale::date_time(time)) } (arrows) }
                    }
                }
            }
            Body::Assistant(part) => {
                let (content, tools) = (self.parts(&[part], Style::Markdown), self.reply_tools());
                view! { article(class="reply", aria-label=t!("assistant")) { (content) (tools) } }
            }
            Body::Reasoning(text) => self.folded_text("fold reasoning", Icon::Reasoning, t!("reasoning"), text),
            Body::Compaction(text) => self.folded_text("fold compaction", Icon::Compact, t!("compaction"), text),
            Body::Tool(tool) => self.tool(tool),
            Body::Context { source, parts } => {
                let summary = summary(Icon::Layers, t!("context"), source);
                self.fold("fold context", summary, move || self.parts(&parts, Style::Output(|| t!("context"))))
            }
            Body::Ended(ending) => marker(ending),
            Body::Damage(problem) => health::notice(self.app, problem, Some(self.reading.id.get_clone_untracked())),
        }
    }

    fn edit_button(self, part: Option<usize>, role: Role) -> View {
        self.reviser.edit_button(Target { page: self.place.page, entry: self.place.entry, part }, role)
    }

    fn copy_button(self) -> View {
        let Place { page, entry } = self.place;
        let copy =
            move |_| export::copy_message(self.app, GetWholeEntry { id: self.reading.id.get_clone(), page, entry });
        icon_button(Icon::Copy, || t!("copy-markdown"), copy)
    }

    /// Each text of a prompt is edited by itself. One with none can be given one.
    fn prompt_tools(self, parts: &[Part], turn: u32) -> View {
        let texts = parts.iter().enumerate().filter(|(_, part)| matches!(part, Part::Text(_))).map(|(at, _)| Some(at));
        let has_text = texts.clone().count() > 0;
        let revising = self.reviser.can_revise().then(|| {
            let edits = texts.chain((!has_text).then_some(None)).map(|part| self.edit_button(part, Role::User));
            View::from((edits.collect::<Vec<_>>(), self.reviser.retry_button(turn)))
        });
        (has_text.then(|| self.copy_button()), revising).into()
    }

    fn reply_tools(self) -> Option<View> {
        let entry = self.entry.get_clone_untracked();
        if matches!(&entry.body, Body::Assistant(part) if !matches!(part, Part::Text(_))) {
            return None;
        }
        let revising = (entry.spot.is_some() && self.reviser.can_revise()).then(|| match entry.body {
            Body::Reasoning(_) => self.edit_button(None, Role::Reasoning),
            _ => {
                let edit = self.edit_button(None, Role::Assistant);
                (edit, self.reviser.retry_button(entry.turn), self.reviser.branch_button(entry.turn)).into()
            }
        });
        let copy = self.copy_button();
        Some(view! { div(class="entry-tools") { (copy) (revising) } })
    }

    fn parts(self, parts: &[Part], style: Style) -> View {
        let draw = |part: &Part| match part {
            Part::Text(text) => (parts::draw(self.app, part, style), self.show_all(text)).into(),
            _ => parts::draw(self.app, part, style),
        };
        parts.iter().map(draw).collect::<Vec<View>>().into()
    }

    fn show_all(self, text: &Text) -> Option<View> {
        let Place { page, entry } = self.place;
        let is_found = move || self.reading.lander.place() == Some(self.place);
        let fetch = move || {
            let id = self.reading.id.get_clone();
            self.app.attempt(async move {
                let whole = ipc::call(GetWholeEntry { id, page, entry }).await?;
                if self.entry.is_alive() {
                    self.entry.set(Rc::new(whole));
                    if is_found() {
                        self.reading.lander.land();
                    }
                }
                Ok(())
            });
        };
        let label = (text.clipped > 0).then(|| t!("show-all", size = locale::size(text.clipped as u64)))?;
        // What was found may lie in the rest.
        create_effect(move || {
            if is_found() {
                untrack(fetch);
            }
        });
        Some(view! { button(class="button show-all", on:click=move |_| fetch()) { (label) } })
    }

    /// The content is built only while it is unfolded.
    fn fold(self, class: &'static str, summary: View, content: impl Fn() -> View + 'static) -> View {
        let Self { place, reading: Reading { unfolded, .. }, .. } = self;
        let open = create_selector(move || unfolded.with(|unfolded| unfolded.contains(&place)));
        let toggle = move |_| {
            unfolded.update(|unfolded| unfolded.remove(&place) || unfolded.insert(place));
        };
        let content = move || {
            let content = open.get().then(&content)?;
            Some(view! { div(class="fold-content") { (content) } })
        };
        view! {
            div(class=class) {
                button(aria-expanded=dom::aria(open.get()), on:click=toggle) { (Icon::Chevron) (summary) }
                (content)
            }
        }
    }

    fn folded_text(self, class: &'static str, icon: Icon, name: String, text: Text) -> View {
        let opening = text.text.trim_start().lines().next().unwrap_or_default().chars().take(160).collect();
        let parts = [Part::Text(text)];
        self.fold(class, summary(icon, name, opening), move || {
            (self.parts(&parts, Style::Markdown), self.reply_tools()).into()
        })
    }

    fn tool(self, tool: ToolUse) -> View {
        let state = match &tool {
            ToolUse { failed: true, .. } => Some(view! { span(class="badge danger") { (t!("tool-failed")) } }),
            ToolUse { result: None, .. } => Some(view! { span(class="badge") { (t!("tool-unanswered")) } }),
            _ => None,
        };
        let summary = (summary(Icon::Tool, tool.name.clone(), tool.subject.clone()), state).into();
        self.fold("fold tool", summary, move || {
            let arguments = code_block(self.app, t!("tool-arguments"), "json", tool.arguments.text.clone());
            let result = tool.result.as_ref().map(|parts| self.parts(parts, Style::Output(|| t!("tool-result"))));
            (arguments, self.show_all(&tool.arguments), result).into()
        })
    }
}

fn summary(icon: Icon, name: String, subject: String) -> View {
    view! { (icon) span(class="fold-name") { (name) } span(class="fold-subject") { (subject) } }
}

fn marker(ending: Ending) -> View {
    let text = match ending {
        Ending::Error { message } => {
            return view! {
                div(class="notice danger") {
                    (Icon::Alert)
                    div(class="notice-text") { p { strong { (t!("ended-error")) } } p { (message) } }
                }
            };
        }
        Ending::Stopped => t!("ended-stopped"),
        Ending::Interrupted => t!("ended-interrupted"),
        Ending::MaxTokens => t!("ended-max-tokens"),
        Ending::Blocked => t!("ended-blocked"),
        Ending::Other { kind } => t!("ended-other", kind = kind),
    };
    view! { p(class="marker") { (Icon::Stop) (text) } }
}
