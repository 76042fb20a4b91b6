use api::{Change, GroupId};
use sycamore::prelude::*;

use crate::commands::Targets;
use crate::model::{App, Dialog};
use crate::views::changes::{self, workspace_picker};
use crate::widgets::Modal;

pub fn move_dialog(sessions: Targets) -> Dialog {
    Dialog::new(move || view! { MoveTo(sessions=sessions) })
}

#[component(inline_props)]
fn MoveTo(sessions: Targets) -> View {
    let app: App = use_context();
    let count = sessions.len();
    let sessions = create_signal(sessions);
    let close = move || app.dialog.set(None);
    let is_elsewhere = move |id: &GroupId| sessions.with(|all| all.iter().any(|session| session.workspace_id != *id));
    let picker = workspace_picker(app, is_elsewhere, move |to| {
        let sessions = sessions.with(|sessions| sessions.iter().map(|session| session.reference()).collect());
        changes::request(app, Change::Move { sessions, to, position: None });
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
