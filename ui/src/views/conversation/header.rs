use std::rc::Rc;

use api::{OpenFolder, Session, SessionId, WorkspaceId};
use sycamore::prelude::*;
use web_sys::MouseEvent;

use super::facts::Facts;
use super::setup::detail_menu;
use crate::commands::{self, RowAction};
use crate::ground::{Icon, ipc, locale};
use crate::model::{App, Menu, MenuItem};
use crate::views::health::ConversationStrip;
use crate::views::live::{HeaderMarks, LiveStrips, open_in_dsh};
use crate::views::versions::{OpenConversation, Tab, VersionBar, VersionStrips};
use crate::views::{actions, table};
use crate::widgets::{icon_button, text_button};

#[component(inline_props)]
pub fn Header(session: ReadSignal<Rc<Session>>) -> View {
    let app: App = use_context();
    let title = move || session.with(|session| locale::title(session.title.as_deref()));
    let has_subagents =
        create_selector(move || session.with(|it| app.library.with(|library| !library.subagents(&it.id).is_empty())));

    let open_menu =
        move |event: MouseEvent, sections| app.menu.set(Some(Menu { at: Menu::place_for(&event), sections }));
    let subagents = move || {
        let item = |subagent: &Rc<Session>| {
            let id = subagent.id.clone();
            MenuItem::new(Icon::Subagent, locale::title(subagent.title.as_deref()), move || app.open(&id))
        };
        let session = session.get_clone();
        app.library.with(|library| library.subagents(&session.id).iter().map(item).collect::<Vec<_>>())
    };
    let list_subagents = move |event| open_menu(event, vec![subagents()]);
    commands::offer_under(
        || t!("subagents"),
        move || subagents().into_iter().map(|item| item.named(&t!("open-subagent"))).collect(),
    );
    let more = move |event| open_menu(event, actions::menu(app, &vec![session.get_clone()]));
    let more = icon_button(Icon::More, || t!("more-actions"), more);
    let has_log = create_selector(move || session.with(|it| it.path.is_some()));
    let in_dsh =
        move || icon_button(Icon::External, || t!("open-in-dsh"), move |_| open_in_dsh(app, &session.get_clone()));
    let back = table::back_button(app);
    let place = create_selector(move || session.with(|it| (it.cwd.clone(), it.workspace_id.clone())));
    let folder = move || {
        let (folder, workspace) = place.get_clone();
        Some(project_folder(app, folder?, workspace))
    };
    let conversation: OpenConversation = use_context();
    let is_reading = create_selector(move || conversation.tab() == Tab::Conversation);
    let tools = view! { (is_reading.get().then(detail_menu)) };

    view! {
        header(class="page-header conversation-header") {
            div(class="page-title") {
                (back)
                h1(title=title) { (title) }
                div(class="title-side") { (folder()) }
                HeaderMarks(session=session)
                (has_subagents.get().then(|| view! {
                    button(class="icon-button", title=t!("subagents"), aria-label=t!("subagents"), aria-haspopup="menu",
                        on:click=list_subagents) { (Icon::Subagent) }
                }))
                Facts(session=session)
                (has_log.get().then(in_dsh))
                (more)
            }
            VersionBar(tools=tools)
        }
        ConversationStrip(session=session)
        Standing(session=session)
        LiveStrips(session=session)
        VersionStrips()
    }
}

/// Only a workspace's folder is opened: an ungrouped conversation's may be anything.
fn project_folder(app: App, folder: String, workspace: Option<WorkspaceId>) -> View {
    let name = folder.rsplit(['/', '\\']).find(|name| !name.is_empty()).unwrap_or(&folder).to_owned();
    let content = view! { (Icon::Folder) span(class="clipped") { (name) } };
    let Some(workspace) = workspace else { return view! { span(class="project", title=folder) { (content) } } };
    let open = move |_| app.attempt(ipc::call(OpenFolder { workspace: workspace.clone() }));
    view! { button(class="project", title=folder, on:click=open) { (content) } }
}

/// Says so when the conversation is archived or works for another, and offers the way out.
#[component(inline_props)]
fn Standing(session: ReadSignal<Rc<Session>>) -> View {
    let app: App = use_context();
    let archived = create_selector(move || session.with(|session| session.archived));
    let parent = create_selector(move || {
        let session = session.get_clone();
        app.library.with(|library| library.parent(&session).map(|parent| (parent.id.clone(), parent.title.clone())))
    });
    let strip = |icon: Icon, text: String, buttons: Vec<View>| {
        view! { div(class="standing") { (icon) p { (text) } (buttons) } }
    };
    let archived_strip = move || {
        let restore = move || actions::run(app, RowAction::Restore, &[session.get_clone()]);
        strip(Icon::Archive, t!("is-archived"), vec![text_button(Icon::Restore, || t!("action-restore"), restore)])
    };
    let subagent_strip = move |(id, title): (SessionId, Option<String>)| {
        let open = move || app.open(&id);
        let command = MenuItem::new(Icon::ArrowUp, t!("open-parent"), open.clone());
        commands::offer(move || vec![command.clone()]);
        let open = text_button(Icon::ArrowUp, || t!("open-parent"), open);
        strip(Icon::Subagent, t!("is-subagent", title = locale::title(title.as_deref())), vec![open])
    };
    view! { (archived.get().then(archived_strip)) (parent.get_clone().map(subagent_strip)) }
}
