//! Restoring from the trash, and the choices when a conversation cannot go back to where it was.

use api::{Action, Change, Code, Destination, Report, SessionResult, TrashId};
use sycamore::prelude::*;

use super::workspace_picker;
use crate::ground::locale;
use crate::model::{App, Dialog};
use crate::views::changes;
use crate::widgets::Modal;

/// Trash items that one refusal holds back, and where they were asked to go.
#[derive(Debug, Clone, PartialEq)]
pub struct Conflict {
    /// Otherwise they have no workspace to go to.
    id_is_taken: bool,
    items: Vec<TrashId>,
    first_title: Option<String>,
    to: Option<Destination>,
}

/// None when there is no choice that would get past its problem.
fn id_is_taken(result: &SessionResult) -> Option<bool> {
    match result.problem.as_ref()?.code {
        Code::IdExists => Some(true),
        Code::WorkspaceGone | Code::NoSuchWorkspace | Code::FolderMissing => Some(false),
        _ => None,
    }
}

/// `results` are in the order of `items`.
fn conflicts(items: &[TrashId], results: &[SessionResult], to: Option<&Destination>) -> Vec<Conflict> {
    let conflict = |taken: bool| {
        let held: Vec<_> = items.iter().zip(results).filter(|(_, result)| id_is_taken(result) == Some(taken)).collect();
        let first_title = held.first()?.1.title.clone();
        let items = held.into_iter().map(|(item, _)| item.clone()).collect();
        Some(Conflict { id_is_taken: taken, items, first_title, to: to.cloned() })
    };
    [true, false].into_iter().filter_map(conflict).collect()
}

pub fn restore(app: App, items: Vec<TrashId>) {
    attempt(app, items, None, false, Vec::new());
}

/// An undo of a delete has no choices to offer, so a restore takes over when one is needed. False when none is.
pub fn restore_after_refused_undo(app: App, report: &Report) -> bool {
    let needs_choice = report.action == Action::Delete && report.results.iter().any(|it| id_is_taken(it).is_some());
    if needs_choice {
        // The trash knows an item by its conversation too.
        restore(app, report.results.iter().map(|result| result.session_id.as_str().into()).collect());
    }
    needs_choice
}

/// `pending` are the conflicts that the user has yet to be asked about.
fn attempt(app: App, items: Vec<TrashId>, to: Option<Destination>, replace: bool, mut pending: Vec<Conflict>) {
    app.attempt(async move {
        let report =
            changes::apply(app, Change::RestoreFromTrash { items: items.clone(), to: to.clone(), replace }).await?;
        let found = conflicts(&items, &report.results, to.as_ref());
        // A swap that is refused again has no further choice.
        pending.extend(found.into_iter().filter(|conflict| !(replace && conflict.id_is_taken)));
        if pending.is_empty() {
            changes::conclude(app, report);
        } else if report.results.iter().any(|result| id_is_taken(result).is_none()) {
            changes::announce(app, report);
        }
        if !pending.is_empty() {
            app.dialog.set(Some(conflicts_dialog(pending)));
        }
        Ok(())
    });
}

pub fn conflicts_dialog(conflicts: Vec<Conflict>) -> Dialog {
    Dialog::new(move || view! { ResolveConflict(conflicts=conflicts) })
}

/// Asks about the last of `conflicts`, and then about the others.
#[component(inline_props)]
fn ResolveConflict(conflicts: Vec<Conflict>) -> View {
    let app: App = use_context();
    let mut others = conflicts;
    let Some(Conflict { id_is_taken, items, first_title, to }) = others.pop() else { return View::new() };
    let (count, title) = (items.len(), locale::title(first_title.as_deref()));
    let choice = create_signal((items, to, others));
    let keep = move || {
        let (.., others) = choice.get_clone();
        app.dialog.set((!others.is_empty()).then_some(conflicts_dialog(others)));
    };
    let go = move |place: Option<Destination>| {
        let (items, to, others) = choice.get_clone();
        attempt(app, items, place.or(to), id_is_taken, others);
        app.dialog.set(None);
    };
    let keep_button = view! {
        button(class="button", on:click=move |_| keep()) { (t!("conflict-keep")) }
    };
    if id_is_taken {
        let lead = t!("conflict-id-lead", count = count, title = title);
        return view! {
            Modal(title=|| t!("conflict-id-heading"), close=keep) {
                p { (lead) }
                p(class="hint") { (t!("conflict-swap-hint")) }
                div(class="modal-buttons") {
                    (keep_button)
                    button(class="button primary", on:click=move |_| go(None)) { (t!("conflict-swap")) }
                }
            }
        };
    }
    let lead = t!("conflict-workspace-lead", count = count, title = title);
    let picker = workspace_picker(app, |_| true, |_| None, move |to| go(Some(to)));
    view! {
        Modal(title=|| t!("conflict-workspace-heading"), close=keep) {
            p { (lead) }
            (picker)
            div(class="modal-buttons") { (keep_button) }
        }
    }
}

#[cfg(test)]
mod tests {
    use api::Outcome;

    use super::*;

    #[test]
    fn each_refusal_that_has_a_choice_gathers_its_own_items() {
        let result = |code: Option<Code>| SessionResult {
            session_id: "same".into(),
            title: None,
            status: Outcome::Refused,
            problem: code.map(Into::into),
            subagents: 0,
        };
        let codes = [Some(Code::WorkspaceGone), None, Some(Code::IdExists), Some(Code::Io), Some(Code::WorkspaceGone)];
        let found = conflicts(&["a", "b", "c", "d", "e"].map(TrashId::from), &codes.map(result), None);
        let found: Vec<_> = found.iter().map(|conflict| (conflict.id_is_taken, conflict.items.concat())).collect();
        assert_eq!(found, [(true, "c".to_owned()), (false, "ae".to_owned())]);
    }
}
