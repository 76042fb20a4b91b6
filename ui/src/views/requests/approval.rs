//! A call that waits to be allowed.

use api::{Approval, AskedCall, Response, Writing, revealed};
use sycamore::prelude::*;

use super::sender::{Parts, Sender};
use crate::ground::Icon;
use crate::views::text::{visible_code, visible_prose};

pub fn parts(sender: Sender, approval: &Approval) -> Parts {
    let Approval { tool, calls, permission, reason } = approval.clone();
    let is_unbounded = permission.as_deref() == Some("danger-full-access");
    let lead = view! {
        p(class="request-permission", data-unbounded=is_unbounded.then_some("")) {
            (in_words(&tool, permission.as_deref()))
        }
    };
    let count = calls.len();
    let doubt = (count != 1).then(|| {
        let text = move || if count == 0 { t!("call-unknown") } else { t!("call-ambiguous", count = count) };
        view! { p(class="request-doubt") { (Icon::Alert) (text) } }
    });
    let reason = reason.map(|reason| {
        let reason = visible_prose(&reason);
        view! { dl(class="request-facts") { dt { (t!("request-reason")) } dd(class="request-reason") { (reason) } } }
    });
    let lines: usize = calls.iter().filter_map(|call| call.command.as_ref()).map(|it| it.split('\n').count()).sum();
    let note = (lines > 1).then(|| view! { span(class="request-lines") { (t!("command-lines", count = lines)) } });
    let buttons = [
        sender.button(|| false, || t!("request-reject"), || Some(Response::Reject)),
        sender.button(|| true, || t!("request-allow"), || Some(Response::Allow)),
    ];
    Parts {
        lead: (lead, doubt).into(),
        body: (calls.iter().map(call).collect::<Vec<_>>(), reason).into(),
        note: note.into(),
        buttons: Vec::from(buttons).into(),
        ..Parts::default()
    }
}

fn in_words(tool: &str, permission: Option<&str>) -> String {
    let tool = if tool.is_empty() { t!("tool-unnamed") } else { revealed(tool, Writing::Code) };
    match permission {
        Some("danger-full-access") => t!("permission-full", tool = tool),
        Some("workspace-write") => t!("permission-workspace", tool = tool),
        Some(other) => t!("permission-other", tool = tool, permission = revealed(other, Writing::Code)),
        None => t!("permission-none", tool = tool),
    }
}

fn call(call: &AskedCall) -> View {
    let command =
        call.command.as_deref().map(visible_code).map(|text| view! { pre(class="request-command") { (text) } });
    let argument = |(name, value): &(String, String)| {
        let (name, value) = (label(name), visible_code(value));
        view! { dt { (name) } dd(class="request-argument") { (value) } }
    };
    let arguments: Vec<View> = call.arguments.iter().map(argument).collect();
    (command, (!arguments.is_empty()).then(|| view! { dl(class="request-facts") { (arguments) } })).into()
}

/// The arguments of DSH's own tools have words. Any other is shown as the model spelled it.
fn label(argument: &str) -> View {
    let word = match argument {
        "description" => || t!("argument-description"),
        "workdir" => || t!("argument-folder"),
        "file_path" => || t!("argument-file"),
        "content" => || t!("argument-content"),
        "old_string" => || t!("argument-old"),
        "new_string" => || t!("argument-new"),
        _ => {
            let name = visible_code(argument);
            return view! { span(class="request-argument") { (name) } };
        }
    };
    view! { (word()) }
}
