//! What can be done to a workspace itself.

mod add;
mod rename;

use api::{Change, OpenFolder, Workspace, WorkspaceId};

use self::add::add_dialog;
use self::rename::rename_dialog;
use crate::ground::keys::Chord;
use crate::ground::{Icon, ipc};
use crate::model::{App, MenuItem, Toast};
use crate::views::changes;

pub fn add(app: App) {
    app.dialog.set(Some(add_dialog()));
}

pub fn add_item(app: App) -> MenuItem {
    MenuItem::new(Icon::Plus, t!("workspace-add"), move || add(app))
}

/// Opening its folder, renaming it, and moving it one place.
pub fn items(app: App, workspace: &Workspace) -> Vec<MenuItem> {
    let mut items = Vec::new();
    if !workspace.folder_missing {
        let workspace = workspace.clone();
        items.push(MenuItem::new(Icon::Folder, t!("workspace-open-folder"), move || open_folder(app, &workspace)));
    }
    let dialog = rename_dialog(workspace.id.clone(), workspace.title.clone());
    let rename = MenuItem::new(Icon::Pencil, t!("workspace-rename"), move || app.dialog.set(Some(dialog.clone())));
    items.push(rename.shortcut(&Chord::plain("F2")));

    let ids: Vec<_> =
        app.library.with_untracked(|library| library.workspaces().iter().map(|it| it.id.clone()).collect());
    let Some(at) = ids.iter().position(|id| *id == workspace.id) else { return items };
    let step = |icon, label, key, before: Option<WorkspaceId>| {
        let change = Change::MoveWorkspace { workspace: workspace.id.clone(), before };
        MenuItem::new(icon, label, move || changes::request(app, change.clone())).shortcut(&Chord::alt(key))
    };
    if at > 0 {
        items.push(step(Icon::ArrowUp, t!("workspace-move-up"), "ArrowUp", Some(ids[at - 1].clone())));
    }
    if at + 1 < ids.len() {
        items.push(step(Icon::ArrowDown, t!("workspace-move-down"), "ArrowDown", ids.get(at + 2).cloned()));
    }
    items
}

/// It asks nothing, since nothing is deleted and it can be undone.
pub fn remove_item(app: App, workspace: &Workspace) -> MenuItem {
    let change = Change::RemoveWorkspace { workspace: workspace.id.clone() };
    MenuItem::new(Icon::Close, t!("workspace-remove"), move || changes::request(app, change.clone()))
}

fn open_folder(app: App, workspace: &Workspace) {
    let (workspace, path) = (workspace.id.clone(), workspace.path.clone());
    app.attempt(async move {
        if let Err(problem) = ipc::call(OpenFolder { workspace }).await {
            let copy_path = move || app.copy(path.clone(), t!("copied"));
            app.toast.set(Some(Toast::problem(&problem).action(t!("copy-path"), copy_path)));
        }
        Ok(())
    });
}
