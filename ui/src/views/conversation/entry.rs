//! One message, tool call or marker.

use std::collections::HashSet;
use std::rc::Rc;

use api::{Activity, Body, Entry, GetWholeEntry, Part, SessionId, Standing, Text, ToolUse};
use sycamore::prelude::*;

use super::ending;
use super::jump::Jumper;
use super::parts::{self, Style};
use super::tools::Tools;
use crate::commands::{self, Visible};
use crate::ground::{Icon, dom, excerpt, ipc, locale};
use crate::model::App;
use crate::views::health;
use crate::views::text::code_block;
use crate::views::versions::{self, Editor, OpenConversation};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct EntryPosition {
    pub page: usize,
    pub entry: usize,
}

/// How the reader has set up this transcript. It outlives the pages, which come and go with scrolling.
#[derive(Clone, Copy)]
pub struct ReaderSetup {
    pub id: ReadSignal<SessionId>,
    pub show_context: ReadSignal<bool>,
    pub unfolded: Signal<HashSet<EntryPosition>>,
    pub jumper: Jumper,
}

#[component(inline_props)]
pub fn EntryView(entry: Rc<Entry>, place: EntryPosition, reading: ReaderSetup) -> View {
    let is_context = matches!(entry.body, Body::Context { .. });
    let visible = match entry.body {
        Body::User(_) => Some(Visible::Turn),
        Body::Assistant(_) | Body::Reasoning(_) | Body::Compaction(_) => Some(Visible::Itself),
        _ => None,
    };
    let shown = create_selector(move || !is_context || reading.show_context.get());
    let (standing, is_earlier) = (entry.standing, matches!(entry.body, Body::Earlier(_)));
    let (turn, conversation): (_, OpenConversation) = (entry.turn.to_string(), use_context());
    let drawing = Drawing { app: use_context(), conversation, entry: create_signal(entry), place, reading };
    let is_edited = create_selector(move || {
        conversation.edited().is_some_and(|it| (it.page, it.entry) == (place.page, place.entry))
    });
    let content = move || match is_edited.get() {
        true => Some(view! { Editor(conversation=conversation) }),
        false => shown.get().then(|| drawing.body()),
    };
    let node = create_node_ref();
    if let Some(visible) = visible {
        commands::offer_while_visible(node, visible, move || drawing.tools().map(Tools::items).unwrap_or_default());
    }
    let found = move || (reading.jumper.place() == Some(place)).then_some("");
    let note = move || standing_note(standing).filter(|_| shown.get() && !is_earlier);
    let standing = match standing {
        Standing::Current => None,
        Standing::Replaced => Some("replaced"),
        Standing::Withdrawn => Some("withdrawn"),
    };
    view! {
        div(r#ref=node, class="entry", data-turn=turn, data-found=found, data-standing=standing) { (note()) (content()) }
    }
}

/// The style sheet shows it once for each run of entries, and at each prompt.
fn standing_note(standing: Standing) -> Option<View> {
    let (name, meaning) = match standing {
        Standing::Current => return None,
        Standing::Replaced => (t!("replaced"), t!("replaced-meaning")),
        Standing::Withdrawn => (t!("withdrawn"), t!("withdrawn-meaning")),
    };
    Some(view! { p(class="plugin-note") { span(class="badge") { (name) } (meaning) } })
}

#[derive(Clone, Copy)]
struct Drawing {
    app: App,
    conversation: OpenConversation,
    /// Clipped, until the reader asks for the whole.
    entry: Signal<Rc<Entry>>,
    place: EntryPosition,
    reading: ReaderSetup,
}

impl Drawing {
    fn body(self) -> View {
        let entry = self.entry.get_clone();
        match entry.body.clone() {
            Body::User(parts) => {
                let (content, time, turn) = (self.parts(&parts, Style::Plain), entry.time, entry.turn);
                let (tools, arrows) =
                    (self.tools().map(Tools::buttons), versions::arrows(self.conversation, move || turn));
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
            Body::Earlier(parts) => {
                let text = parts.iter().find_map(|part| if let Part::Text(it) = part { Some(&it.text) } else { None });
                let opening = text.map(|text| excerpt::markdown_opening(text)).unwrap_or_default();
                let summary = summary(Icon::Clock, t!("earlier-text"), opening);
                self.fold("fold earlier", summary, move || self.parts(&parts, Style::Markdown))
            }
            Body::Ended(how) => ending::marker(self.conversation, how, entry.turn),
            Body::Damage(problem) => health::notice(self.app, problem, Some(self.reading.id.get_clone_untracked())),
        }
    }

    fn tools(self) -> Option<Tools> {
        Tools::of(self.conversation, &self.entry.get_clone_untracked(), self.place)
    }

    fn reply_tools(self) -> Option<View> {
        self.tools().map(Tools::buttons).map(|buttons| view! { div(class="entry-tools") { (buttons) } })
    }

    fn parts(self, parts: &[Part], style: Style) -> View {
        let draw = |part: &Part| match part {
            Part::Text(text) => (parts::draw(self.app, part, style), self.show_all(text)).into(),
            _ => parts::draw(self.app, part, style),
        };
        parts.iter().map(draw).collect::<Vec<View>>().into()
    }

    fn show_all(self, text: &Text) -> Option<View> {
        let EntryPosition { page, entry } = self.place;
        let is_found = move || self.reading.jumper.place() == Some(self.place);
        let fetch = move || {
            let id = self.reading.id.get_clone();
            self.app.attempt(async move {
                let whole = ipc::call(GetWholeEntry { id, page, entry }).await?;
                if self.entry.is_alive() {
                    self.entry.set(Rc::new(whole));
                    if is_found() {
                        self.reading.jumper.go_there();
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
        let Self { place, reading: ReaderSetup { unfolded, .. }, .. } = self;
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
        let opening = excerpt::markdown_opening(&text.text);
        let parts = [Part::Text(text)];
        self.fold(class, summary(icon, name, opening), move || {
            (self.parts(&parts, Style::Markdown), self.reply_tools()).into()
        })
    }

    /// In the turn that is under way, the result is still to come.
    fn without_result(self) -> View {
        let turn = self.entry.with_untracked(|entry| entry.turn);
        let activity = create_selector(move || {
            self.conversation.session.with(|session| (turn >= session.turns).then_some(session.activity))
        });
        let badge = move || match activity.get() {
            Some(Activity::NeedsYou(_)) => {
                view! { span(class="badge tool-state", data-state="needs-you") { (t!("tool-waiting")) } }
            }
            Some(Activity::Running) => {
                view! { span(class="badge tool-state", data-state="running") { (t!("activity-running")) } }
            }
            _ => view! { span(class="badge") { (t!("tool-unanswered")) } },
        };
        view! { (badge()) }
    }

    fn tool(self, tool: ToolUse) -> View {
        let state = match &tool {
            ToolUse { failed: true, .. } => Some(view! { span(class="badge danger") { (t!("tool-failed")) } }),
            ToolUse { result: None, .. } => Some(self.without_result()),
            _ => None,
        };
        let name = if tool.name.is_empty() { t!("tool-unnamed") } else { tool.name.clone() };
        let summary = (summary(Icon::Tool, name, tool.subject.clone()), state).into();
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
