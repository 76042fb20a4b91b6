use api::{Change, GroupId, PickFolder};
use sycamore::prelude::*;

use crate::commands::Targets;
use crate::ground::{Icon, ipc};
use crate::model::{App, Dialog, MenuItem};
use crate::views::changes::{self, workspace_picker};
use crate::widgets::{Modal, text_button};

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
    let references: Vec<_> = sessions.with(|sessions| sessions.iter().map(|session| session.reference()).collect());
    let references = create_signal(references);
    let request = move |change: Change| {
        changes::request(app, change);
        if count > 1 {
            app.selection_used.set(());
        }
    };
    let into_folder = move |typed: &str| {
        let folder = typed.trim().to_owned();
        let item = MenuItem::new(Icon::Plus, t!("move-to-folder"), {
            let folder = folder.clone();
            move || {
                request(Change::MoveToFolder { sessions: references.get_clone(), folder: folder.clone() });
                close();
            }
        });
        is_folder(&folder).then(|| item.note(folder))
    };
    let picker = workspace_picker(app, is_elsewhere, into_folder, move |to| {
        request(Change::Move { sessions: references.get_clone(), to, position: None });
        close();
    });
    let pick = move || {
        app.attempt(async move {
            let picked = ipc::call(PickFolder { title: t!("relink-pick-title") }).await?;
            if let Some(folder) = picked.filter(|_| references.is_alive()) {
                request(Change::MoveToFolder { sessions: references.get_clone(), folder });
                close();
            }
            Ok(())
        });
    };
    let pick = text_button(Icon::Folder, || t!("move-pick-folder"), pick);
    view! {
        Modal(title=move || t!("move-heading", count = count), close=close) {
            (picker)
            div(class="option") { p(class="hint") { (t!("move-hint")) } (pick) }
        }
    }
}

/// Whether the text is a whole path on some system, and so no workspace's name.
fn is_folder(typed: &str) -> bool {
    match typed.as_bytes() {
        [b'/', ..] | [b'\\', b'\\', ..] | [b'~'] | [b'~', b'/' | b'\\', ..] => true,
        [drive, b':', b'/' | b'\\', ..] => drive.is_ascii_alphabetic(),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::is_folder;

    #[test]
    fn only_a_whole_path_is_taken_for_a_folder() {
        assert!(["/srv/项目", "~", "~/code", r"C:\code", "d:/code", r"\\host\share"].into_iter().all(is_folder));
        assert!(!["", "beta", "~beta", "code/beta", "1:/2", "C:"].into_iter().any(is_folder));
    }
}
