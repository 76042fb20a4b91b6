use api::{Change, Code, Problem};
use sycamore::prelude::*;
use web_sys::KeyboardEvent;

use crate::ground::{dom, keys};
use crate::model::{App, Dialog, Field};
use crate::views::changes::Form;
use crate::widgets::{Modal, folder_field, problem_notice};

pub fn add_dialog() -> Dialog {
    Dialog::new(|| view! { AddWorkspace() })
}

#[component]
fn AddWorkspace() -> View {
    let app: App = use_context();
    let form = Form::new(app, vec![Field::AddedFolder, Field::AddedTitle]);
    let folder = app.drafts.text(Field::AddedFolder, String::new());
    let title = app.drafts.text(Field::AddedTitle, String::new());
    dom::after_change(create_memo(on((folder, title), || ())), move || form.refusal.set(None));
    let ready = move || !form.saving.get() && folder.with(|folder| !folder.trim().is_empty());
    let save = move || {
        if ready() {
            let title = Some(title.get_clone()).filter(|title| !title.trim().is_empty());
            form.save(Change::AddWorkspace { folder: folder.get_clone().trim().to_owned(), title });
        }
    };
    let on_key = move |event: KeyboardEvent| {
        if keys::is_key(&event, "Enter") {
            save();
        }
    };
    let field =
        folder_field("workspace-folder", folder, move || app.pick_folder(t!("relink-pick-title"), folder), save);
    let refusal = |problem: Problem| match problem.code {
        Code::Unchanged => problem_notice(Code::WorkspaceExists.into()),
        _ => problem_notice(problem),
    };
    view! {
        Modal(title=|| t!("workspace-add-heading"), close=move || form.close()) {
            div(class="title-field") {
                label(class="setting-name", r#for="workspace-folder") { (t!("workspace-folder")) }
                div(class="home-controls") { (field) }
                p(id="workspace-folder-verdict", class="hint") { (t!("workspace-add-hint")) }
            }
            div(class="title-field") {
                label(class="setting-name", r#for="workspace-title") { (t!("fact-title")) }
                input(id="workspace-title", r#type="text", class="field", autocomplete="off",
                    placeholder=t!("workspace-title-default"), bind:value=title, on:keydown=on_key)
            }
            (form.refusal.get_clone().map(refusal))
            div(class="modal-buttons") {
                button(class="button", on:click=move |_| form.close()) { (t!("cancel")) }
                button(class="button primary", disabled=!ready(), on:click=move |_| save()) { (t!("workspace-add-yes")) }
            }
        }
    }
}
