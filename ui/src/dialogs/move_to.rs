use api::Change;
use sycamore::prelude::*;

use super::workspace_picker;
use crate::actions::Targets;
use crate::state::{App, GroupId};
use crate::widgets::Modal;

#[component(inline_props)]
pub fn MoveTo(sessions: Targets) -> View {
    let app: App = use_context();
    let count = sessions.len();
    let sessions = create_signal(sessions);
    let close = move || app.dialog.set(None);
    let is_elsewhere = move |id: &GroupId| sessions.with(|all| all.iter().any(|session| session.workspace_id != *id));
    let picker = workspace_picker(app, is_elsewhere, move |to| {
        let sessions = sessions.with(|sessions| sessions.iter().map(|session| session.reference()).collect());
        app.change(Change::Move { sessions, to, position: None });
        if count > 1 {
            app.selection_used.set(());
        }
        close();
    });
    view! {
        Modal(title=move || t!("move-heading", count = count), close=close) {
            (picker)
            p(class="hint") { (t!("move-hint")) }
        }
    }
}
