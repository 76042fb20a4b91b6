//! The workspaces and their conversations, the links to the other pages, and the status bar.

mod drag;
mod placement;
mod resizer;
mod status;

use std::mem::discriminant;
use std::rc::Rc;

use api::{LibraryTree, Session};
use sycamore::prelude::*;
use web_sys::MouseEvent;

use self::drag::Drag;
use self::resizer::Resizer;
use self::status::StatusBar;
use crate::commands::Shortcut;
use crate::ground::keys::Chord;
use crate::ground::{Icon, locale};
use crate::model::{App, MainPane, MenuItem, RowId};
use crate::views::health::Checkup;
use crate::views::list::{self, ConversationList, Gesture, ListKind, ListRow};
use crate::views::live;
use crate::views::palette::palette_dialog;
use crate::views::search::SearchPanel;
use crate::widgets::{icon_button, loading};

#[component]
pub fn Sidebar() -> View {
    let app: App = use_context();
    let groups = create_memo(move || app.library.with(|library| library.groups(|session| !session.archived)));
    let list = ConversationList::new(app, ListKind::Tree, groups, app.sidebar_folds).with_commands(reorder_commands);
    let drag = Drag::new(list);
    follow_route(list);

    let node = create_node_ref();

    let has_rows = create_selector(move || app.library.with(LibraryTree::has_rows_to_show));
    let is_partial = move || (!app.library.with(LibraryTree::is_loaded)).then_some("");
    let sample = move || app.startup.with(|startup| startup.as_ref().is_some_and(|startup| startup.sample));
    let needed = live::needs_you_count(app);
    let needs_you_link = page_link(app, MainPane::NeedsYou, Icon::Bell, || t!("needs-you"), needed);
    let archived = create_selector(move || app.library.with(LibraryTree::archived_count));
    let everything = create_selector(move || app.library.with(LibraryTree::count));
    let table_links = vec![
        page_link(app, MainPane::AllSessions, Icon::Table, || t!("all-sessions"), everything),
        page_link(app, MainPane::Archive, Icon::Archive, || t!("archive"), archived),
        page_link(app, MainPane::Trash, Icon::Trash, || t!("trash-and-history"), *create_signal(0)),
    ];
    let checkup: Checkup = use_context();
    let findings = create_selector(move || checkup.to_attend_to());
    let health_link = page_link(app, MainPane::Health(None), Icon::Pulse, || t!("health"), findings);
    let tree =
        list.view(|| t!("conversations"), move |row, session| cells(list, drag, row, session), drag.target_view());
    let palette =
        icon_button(Icon::Command, || Shortcut::Palette.hint(), move |_| app.dialog.set(Some(palette_dialog())));
    let ghost = drag.ghost_view();
    view! {
        aside(r#ref=node, class="sidebar", data-partial=is_partial, on:keydown=move |event| drag.cancel_on_escape(&event)) {
            header(class="brand") {
                img(src="moorage.svg", alt="") "Moorage"
                (sample().then(|| view! { span(class="badge", title=t!("sample-hint")) { (t!("sample")) } }))
                // The palette is for the list that has the focus, so its button must not take that.
                span(class="palette-button", on:mousedown=|event: MouseEvent| event.prevent_default()) { (palette) }
            }
            SearchPanel()
            nav(aria-label=t!("pages")) {
                div(class="needs-you-link", data-urgent=(needed.get() > 0).then_some("")) { (needs_you_link) }
                (table_links)
                div(class="health-link", data-urgent=checkup.is_grave().then_some("")) { (health_link) }
            }
            div(class="sidebar-list", on:pointerdown=move |event| drag.press(&event)) {
                ((!has_rows.get()).then(loading))
                (tree)
            }
            StatusBar()
            Resizer(sidebar=node)
            (ghost)
        }
    }
}

fn page_link(app: App, route: MainPane, icon: Icon, label: fn() -> String, count: ReadSignal<usize>) -> View {
    let target = route.clone();
    let current = move || (discriminant(&app.route.get_clone().page()) == discriminant(&route)).then_some("page");
    view! {
        button(class="item page-link", aria-current=current, on:click=move |_| app.route.set(target.clone())) {
            (icon) span { (label) } span(class="count", hidden=count.get() == 0) { (locale::grouped(count.get())) }
        }
    }
}

/// On the row of a family: how many versions it has, and whether one that is folded away is waiting to run.
fn version_count(list: ConversationList, session: ReadSignal<Rc<Session>>) -> View {
    let state = create_selector(move || {
        let session = session.get_clone();
        let versions = session.kinship.as_ref().map(|_| list.versions_under(&session.id)).unwrap_or_default();
        (versions.len() + 1, versions.iter().any(|version| version.is_waiting_to_run()))
    });
    let drawn = move |(count, waits): (usize, bool)| {
        let icon = if waits { Icon::Clock } else { Icon::Branch };
        view! { span(class="row-versions", title=t!("version-count", count = count)) { (icon) (count) } }
    };
    view! { (Some(state.get()).filter(|&(count, _)| count > 1).map(drawn)) }
}

fn cells(list: ConversationList, drag: Drag, row: &ListRow, session: ReadSignal<Rc<Session>>) -> View {
    let (app, versions) = (list.app, (row.children > 0).then(|| version_count(list, session)));
    let (title, menu) = (list::title_cell(row, session), list::menu_button());
    // Writing the same text again at each tick of the clock would repaint an idle window.
    let updated = create_selector(move || {
        session.with(|it| it.updated_at).map(|time| locale::relative(time, app.now.get())).unwrap_or_default()
    });
    let carried = move || session.with(|session| drag.carries(&session.id)).then_some("");
    view! {
        div(class="row-cells", data-carried=carried) {
            (title) (versions)
            span(class="row-time") { (updated.get_clone()) }
            (menu)
        }
    }
}

fn reorder_commands(list: ConversationList) -> Vec<MenuItem> {
    let sessions = drag::movable(list);
    let steps =
        [(true, Icon::ArrowUp, t!("move-up"), "ArrowUp"), (false, Icon::ArrowDown, t!("move-down"), "ArrowDown")];
    let command = |(up, icon, label, key)| {
        let placement = list.rows.with(|rows| placement::for_step(rows, &drag::ids_of(&sessions), up))?;
        let sessions = sessions.clone();
        let run = move || {
            list.viewport.scroll_to_row(placement.line.unwrap_or_default().saturating_sub(usize::from(!up)));
            drag::place(list, &sessions, placement.clone());
        };
        Some(MenuItem::new(icon, label, run).shortcut(&Chord::alt(key)))
    };
    steps.into_iter().filter_map(command).collect()
}

/// Keeps the selection on what the main pane shows, when something other than the sidebar changed that.
fn follow_route(list: ConversationList) {
    create_effect(on(list.app.route, move || {
        let shown = match list.app.route.get_clone() {
            MainPane::Conversation(id) => Some(RowId::Session(id)),
            _ => None,
        };
        let shown_id = shown.as_ref().and_then(RowId::session).cloned();
        // Not while the route's own change is still spreading.
        on_mount(move || shown_id.iter().for_each(|id| list.reveal_version(id)));
        on_mount(move || match shown.and_then(|id| Some((list.index_of(&id)?, id))) {
            Some((_, id)) if list.is_selected(&id) => {}
            Some((index, id)) => {
                list.pick(&id, Gesture::Only);
                list.viewport.scroll_to_row(index);
            }
            None => list.select_all(false),
        });
    }));
}
