//! A tool call: one line that says what it did, and under it its card or the call as it was made.

use api::{Activity, FileDiff, FileFate, ToolKind, ToolUse};
use sycamore::prelude::*;

use super::cards;
use super::entry::{Drawing, summary};
use super::setup::Fold;
use crate::ground::{Icon, dom};
use crate::views::text::counts;

pub fn view(drawing: Drawing, tool: ToolUse) -> View {
    let Drawing { reading, place, .. } = drawing;
    let state = match &tool {
        ToolUse { bad_exit: Some(status), .. } => Some(failure(t!("tool-exit", status = status.clone()))),
        ToolUse { failed: true, .. } => Some(failure(t!("tool-failed"))),
        ToolUse { result: None, .. } => Some(without_result(drawing)),
        _ => None,
    };
    let (added, removed) = FileDiff::totals(tool.diffs());
    let (icon, words, subject) = sentence(&tool);
    let line = (summary(icon, words, subject), counts(added, removed), state).into();
    let is_for_the_user = matches!(tool.kind, ToolKind::Question | ToolKind::Present) && tool.result.is_some();
    let starts_open = is_for_the_user || !tool.diffs().is_empty();
    let class = match tool.kind {
        ToolKind::Todos | ToolKind::Plan | ToolKind::Question | ToolKind::Subagent | ToolKind::WebSearch => {
            "fold tool worded"
        }
        _ => "fold tool",
    };
    let has_card = tool.card != api::Card::Raw;
    let tool = std::rc::Rc::new(tool);
    drawing.fold(class, starts_open, line, move || {
        let is_raw = reading.is_unfolded(Fold::Raw(place), move || reading.jumper.is_some_and(|it| it.needs_raw(place)));
        let tool = tool.clone();
        let face = move || if is_raw.get() || !has_card { cards::raw(drawing, &tool) } else { cards::card(drawing, &tool) };
        let switch = has_card.then(|| {
            view! {
                button(class="icon-button raw-call", title=t!("tool-raw"), aria-label=t!("tool-raw"),
                    aria-pressed=dom::aria(is_raw.get()), on:click=move |_| reading.toggle(Fold::Raw(place), is_raw)) { (Icon::Code) }
            }
        });
        view! { (switch) (face()) }
    })
}

pub fn failure(text: String) -> View {
    view! { span(class="badge danger") { (text) } }
}

fn sentence(tool: &ToolUse) -> (Icon, String, String) {
    let (subject, described) = (tool.subject.clone(), Some(tool.description.clone()).filter(|it| !it.is_empty()));
    let fate = tool.diffs().first().map(|diff| diff.fate);
    match tool.kind {
        ToolKind::Read => (Icon::File, t!("did-read"), subject),
        ToolKind::Search => (Icon::Search, t!("did-search"), subject),
        ToolKind::Edit if fate.is_none() => (Icon::Pencil, t!("meant-edit"), subject),
        ToolKind::Write if fate.is_none() => (Icon::FilePlus, t!("meant-write"), subject),
        ToolKind::Edit => (Icon::Pencil, t!("did-edit"), subject),
        ToolKind::Write if fate == Some(FileFate::New) => (Icon::FilePlus, t!("did-create"), subject),
        ToolKind::Write => (Icon::FilePlus, t!("did-write"), subject),
        ToolKind::Shell => (Icon::Terminal, described.unwrap_or_else(|| t!("did-command")), subject),
        ToolKind::Code => (Icon::Code, described.unwrap_or_else(|| t!("did-code")), String::new()),
        ToolKind::WebSearch => (Icon::Language, t!("did-web-search"), subject),
        ToolKind::WebFetch => (Icon::Language, t!("did-web-fetch"), subject),
        ToolKind::Todos => (Icon::Checklist, t!("did-todos"), cards::progress(&tool.card)),
        ToolKind::Plan => (Icon::Plan, t!("did-plan"), subject),
        ToolKind::Question => (Icon::Question, t!("did-ask"), subject),
        ToolKind::Present => (Icon::Paperclip, t!("did-present"), subject),
        ToolKind::Subagent => (Icon::Subagent, t!("a-subagent"), subject),
        ToolKind::Other if tool.name.is_empty() => (Icon::Tool, t!("tool-unnamed"), subject),
        ToolKind::Other => (Icon::Tool, tool.name.clone(), subject),
    }
}

/// In the turn that is under way, the result is still to come.
fn without_result(drawing: Drawing) -> View {
    let turn = drawing.entry.with_untracked(|entry| entry.turn);
    let activity = create_selector(move || {
        drawing.reading.conversation?.session.with(|session| (turn >= session.turns).then_some(session.activity))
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
