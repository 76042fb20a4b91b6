//! Draws a list and its rows.

use std::rc::Rc;

use api::{GroupId, Session};
use sycamore::prelude::*;
use web_sys::MouseEvent;

use super::{ConversationList, Gesture, ListKind, ListRow};
use crate::commands;
use crate::ground::{Icon, dom, keys, locale};
use crate::model::wording::group_title;
use crate::model::{MainPane, Menu, MenuItem, RowId};
use crate::views::versions::wording;
use crate::views::{health, live};

impl ConversationList {
    /// `cells` draws the inside of a conversation's row.
    pub fn view(
        self,
        label: fn() -> String,
        cells: impl Fn(&ListRow, ReadSignal<Rc<Session>>) -> View + 'static,
        overlay: View,
    ) -> View {
        commands::offer_selection(move || self.for_palette());
        commands::offer(move || {
            let listed = self.rows.with(|rows| rows.iter().filter(|row| row.depth > 0).count());
            selecting(label(), listed, self.targets().len(), move |all| {
                self.select_all(all);
                // The next command is for this selection.
                dom::focus(self.viewport.node);
            })
        });
        let rows = self.viewport.rows(self.rows, move |row| {
            let inside = match &row.id {
                RowId::Group(id) => self.group_heading(id.clone(), row.children),
                RowId::Session(id) => cells(&row, self.app.watch_session(id.clone())),
                // The trash draws its own rows.
                RowId::TrashItem(_) => View::default(),
            };
            self.row(row, inside)
        });
        let role = if self.kind == ListKind::Tree { "tree" } else { "treegrid" };
        let active = move || self.cursor.with(|cursor| cursor.as_ref().map(|id| self.element_id(id)));
        view! {
            div(r#ref=self.viewport.node, class="list", role=role, tabindex="0", aria-label=label(),
                aria-multiselectable="true", aria-activedescendant=active,
                on:scroll=move |_| self.viewport.measure(), on:keydown=move |event| self.on_key(&event)) {
                (rows) (overlay)
            }
        }
    }

    fn row(self, row: ListRow, inside: View) -> View {
        let element_id = self.element_id(&row.id);
        let expanded = (row.depth == 0 || row.children > 0).then_some(dom::aria(row.open));
        let level = (row.depth + 1).to_string();
        let role = if self.kind == ListKind::Tree { "treeitem" } else { "row" };
        let class = if row.depth == 0 { "row group" } else { "row" };
        let id = create_signal(row.id);
        let is_cursor = move || self.cursor.with(|cursor| id.with(|id| cursor.as_ref() == Some(id)));

        let is_shown = move || {
            let MainPane::Conversation(shown) = self.app.route.get_clone() else { return false };
            let session = id.get_clone().session().and_then(|id| self.app.library.with(|library| library.session(id)));
            session.is_some_and(|session| self.stands_for(&session).iter().any(|it| it.id == shown))
        };
        let is_shown = create_selector(is_shown);

        let on_click = move |event: MouseEvent| {
            let id = id.get_clone();
            dom::focus(self.viewport.node);
            if dom::closest(&event, ".row-fold").is_some() {
                self.toggle(&id);
            } else if dom::closest(&event, ".row-menu").is_some() {
                self.show_menu(&id, Menu::place_for(&event));
            } else if event.shift_key() {
                self.pick(&id, Gesture::Extend);
            } else if keys::toggles(&event) || dom::closest(&event, ".row-check").is_some() {
                self.pick(&id, Gesture::Toggle);
            } else {
                let selects = self.kind == ListKind::Tree && id.session().is_some();
                self.pick(&id, if selects { Gesture::Only } else { Gesture::Pass });
                self.activate(&id);
            }
        };
        let on_menu = move |event: MouseEvent| {
            event.prevent_default();
            self.show_menu(&id.get_clone(), Menu::place_for(&event));
        };
        view! {
            div(id=element_id, class=class, role=role, aria-level=level, aria-expanded=expanded,
                aria-selected=dom::aria(id.with(|id| self.is_selected(id))), data-cursor=is_cursor().then_some(""),
                aria-current=is_shown.get().then_some("true"), on:click=on_click, on:contextmenu=on_menu) { (inside) }
        }
    }

    fn group_heading(self, id: GroupId, count: usize) -> View {
        let icon = if id.is_some() { Icon::Folder } else { Icon::Tray };
        let menu = menu_button();
        let extras = if self.kind == ListKind::Tree {
            menu
        } else {
            let id = id.clone();
            let size = move || locale::size(self.app.library.with(|library| library.size_of_all(&self.members(&id))));
            view! { span(class="cell") { (size) } span(class="cell-actions") { (menu) } }
        };
        let waiting = id.clone().map(|id| live::heading_mark(self.app, id));
        let facts = create_selector(move || {
            self.app.library.with(|library| {
                let workspace = library.workspace(&id);
                let missing = workspace.filter(|workspace| workspace.folder_missing).cloned();
                (group_title(library, &id), workspace.map(|workspace| workspace.path.clone()), missing)
            })
        });
        let role = (self.kind == ListKind::Table).then_some("gridcell");
        view! {
            div(class="group-heading", role=role, title=facts.get_clone().1) {
                (Icon::Chevron) (icon)
                span(class="row-title") { (facts.get_clone().0) }
                (facts.get_clone().2.map(|workspace| health::workspace_mark(self.app, workspace)))
                (waiting)
                span(class="count") { (locale::grouped(count)) }
                (extras)
            }
        }
    }
}

/// Selecting all and none of the list with this name, where that would change something.
pub fn selecting(
    name: String,
    listed: usize,
    selected: usize,
    select: impl Fn(bool) + Copy + 'static,
) -> Vec<MenuItem> {
    let all = (selected < listed).then(|| MenuItem::new(Icon::Check, t!("select-all"), move || select(true)));
    let none = (selected > 0).then(|| MenuItem::new(Icon::Close, t!("select-none"), move || select(false)));
    all.into_iter().chain(none).map(|item| item.note(name.clone())).collect()
}

/// The title of a row, with the marks that go with it. `marks` come after its pin.
pub fn title_cell(row: &ListRow, session: ReadSignal<Rc<Session>>, marks: View) -> View {
    let mark = match row {
        ListRow { children: 1.., .. } => {
            let hint = move || if session.with(|it| it.kinship.is_some()) { t!("versions") } else { t!("subagents") };
            view! { span(class="row-lead row-fold", title=hint) { (Icon::Chevron) } }
        }
        ListRow { depth: 2.., .. } if !session.with_untracked(|it| it.subagent) => {
            view! { span(class="row-lead") { (Icon::Branch) } }
        }
        ListRow { depth: 2.., .. } => view! { span(class="row-lead") { (Icon::Subagent) } },
        _ => view! { span(class="row-lead") },
    };
    let pin = row.pinned.then(|| view! { span(class="row-pin", role="img", aria-label=t!("pinned")) { (Icon::Pin) } });
    let title = move || session.with(|session| locale::title(session.title.as_deref()));
    let damage = health::row_mark(session);
    let untitled = move || session.with(|session| session.title.is_none().then_some(""));
    view! {
        (mark)
        span(class="row-title", title=title, data-untitled=untitled) { (wording::numbered(title())) }
        (pin)
        (marks)
        (damage)
    }
}

/// The list itself has the keyboard focus, and its own key for the menu.
pub fn menu_button() -> View {
    view! { button(class="icon-button row-menu", tabindex="-1", aria-label=t!("more-actions")) { (Icon::More) } }
}
