use api::{Change, WorkspaceId};
use sycamore::prelude::*;
use web_sys::KeyboardEvent;

use crate::ground::keys;
use crate::model::{App, Dialog, Field};
use crate::views::changes::Form;
use crate::widgets::{Modal, focus_field, problem_notice};

pub fn rename_dialog(workspace: WorkspaceId, title: String) -> Dialog {
    Dialog::new(move || view! { RenameWorkspace(workspace=workspace, title=title) })
}

#[component(inline_props)]
fn RenameWorkspace(workspace: WorkspaceId, title: String) -> View {
    let app: App = use_context();
    let draft = Field::WorkspaceTitle(workspace.clone());
    let form = Form::new(app, vec![draft.clone()]);
    let (title, workspace, node) = (app.drafts.text(draft, title), create_signal(workspace), create_node_ref());
    let ready = move || !form.saving.get() && title.with(|title| !title.trim().is_empty());
    let save =
        move || form.save(Change::RenameWorkspace { workspace: workspace.get_clone(), title: title.get_clone() });
    let on_key = move |event: KeyboardEvent| {
        if keys::is_key(&event, "Enter") && ready() {
            save();
        }
    };
    let dialog = view! {
        Modal(title=|| t!("workspace-rename-heading"), close=move || form.close()) {
            div(r#ref=node, class="title-field") {
                input(r#type="text", class="field", aria-label=t!("fact-title"), autocomplete="off",
                    bind:value=title, on:keydown=on_key)
                p(class="hint") { (t!("workspace-rename-hint")) }
            }
            (form.refusal.get_clone().map(problem_notice))
            div(class="modal-buttons") {
                button(class="button", on:click=move |_| form.close()) { (t!("cancel")) }
                button(class="button primary", disabled=!ready(), on:click=move |_| save()) { (t!("rename")) }
            }
        }
    };
    // After the dialog's own mounting, which moves the focus.
    on_mount(move || focus_field(node));
    dialog
}
