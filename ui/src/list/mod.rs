//! A windowed, grouped list of conversations with selection, a context menu and keyboard control.
//!
//! The sidebar and the tables each own one, and draw the inside of its rows.

mod keyboard;
mod rows;
mod selection;

use std::collections::BTreeSet;
use std::rc::Rc;

use api::Session;
use sycamore::prelude::*;
use web_sys::MouseEvent;

pub use self::keyboard::step;
pub use self::rows::{Row, RowId, flatten};
pub use self::selection::{Gesture, Selection};
use crate::actions::{self, Targets};
use crate::state::{App, Group, GroupId, Route};
use crate::versions::wording;
use crate::widgets::{Icon, Menu, MenuItem, Viewport};
use crate::{commands, dom, health, keys, live, locale};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// Beside the conversation, which follows the cursor.
    Tree,
    /// In the main pane, which opening a conversation takes over.
    Table,
}

/// Where the user is in a list, which can outlive the list.
#[derive(Clone, Copy)]
pub struct Place {
    pub selection: Signal<Selection>,
    pub viewport: Viewport,
    pub toggled: Signal<BTreeSet<RowId>>,
}

impl Place {
    pub fn for_table() -> Self {
        Self::new(46.0, create_signal(BTreeSet::new()))
    }

    fn new(row_height: f64, toggled: Signal<BTreeSet<RowId>>) -> Self {
        Self { selection: create_signal(Selection::default()), viewport: Viewport::new(row_height), toggled }
    }
}

#[derive(Clone, Copy)]
pub struct List {
    pub app: App,
    pub groups: ReadSignal<Vec<Group>>,
    pub rows: ReadSignal<Vec<Row>>,
    pub selection: Signal<Selection>,
    pub viewport: Viewport,
    kind: Kind,
    toggled: Signal<BTreeSet<RowId>>,
    cursor: ReadSignal<Option<RowId>>,
    /// The owner's own commands for the selection, which join its menu and its shortcuts.
    commands: fn(List) -> Vec<MenuItem>,
}

impl List {
    pub fn new(app: App, kind: Kind, groups: ReadSignal<Vec<Group>>, toggled: Signal<BTreeSet<RowId>>) -> Self {
        let rows = create_selector(move || {
            app.shelf.with(|shelf| {
                groups.with(|groups| toggled.with(|toggled| rows::flatten_families(shelf, groups, toggled)))
            })
        });
        Self::at(app, kind, groups, rows, Place::new(if kind == Kind::Tree { 30.0 } else { 38.0 }, toggled))
    }

    /// `rows` are those of `groups`.
    pub fn table(app: App, groups: ReadSignal<Vec<Group>>, rows: ReadSignal<Vec<Row>>, place: Place) -> Self {
        Self::at(app, Kind::Table, groups, rows, place)
    }

    fn at(app: App, kind: Kind, groups: ReadSignal<Vec<Group>>, rows: ReadSignal<Vec<Row>>, place: Place) -> Self {
        let Place { selection, viewport, toggled } = place;
        let cursor = create_selector(move || {
            rows.with(|rows| selection.with(|selection| selection.cursor(rows)).map(|index| rows[index].id.clone()))
        });
        Self { app, groups, rows, selection, viewport, kind, toggled, cursor, commands: |_| Vec::new() }
    }

    pub fn with_commands(self, commands: fn(List) -> Vec<MenuItem>) -> Self {
        Self { commands, ..self }
    }

    /// The selected conversations, in list order.
    pub fn targets(self) -> Targets {
        self.rows.with(|rows| {
            let ids = self.selection.with(|selection| selection.listed(rows));
            self.app.shelf.with(|shelf| ids.into_iter().filter_map(|id| shelf.session(id)).collect())
        })
    }

    /// The conversation that is open may have no row here, as when it is archived.
    fn targets_or_shown(self) -> Targets {
        match (self.targets(), self.app.route.get_clone()) {
            (none, Route::Conversation(id)) if none.is_empty() => {
                self.app.shelf.with(|it| it.session(&id)).into_iter().collect()
            }
            (targets, _) => targets,
        }
    }

    /// The versions that are folded under this conversation's row.
    pub fn versions_under(self, id: &str) -> Vec<Rc<Session>> {
        let under = |group: &Group| Some(rows::families(group).remove(id)?.into_iter().cloned().collect());
        self.groups.with(|groups| groups.iter().find_map(under)).unwrap_or_default()
    }

    /// Unfolds the row that this version is under.
    pub fn reveal_version(self, id: &str) {
        let holds = |(head, versions): (&str, Vec<&Rc<Session>>)| {
            versions.iter().any(|it| it.id == id).then(|| head.to_owned())
        };
        let head = self.groups.with_untracked(|groups| groups.iter().flat_map(rows::families).find_map(holds));
        if let Some(head) = head.map(RowId::Session).filter(|head| !self.toggled.with_untracked(|it| it.contains(head)))
        {
            self.toggle(&head);
        }
    }

    pub fn index_of(self, id: &RowId) -> Option<usize> {
        self.rows.with_untracked(|rows| rows.iter().position(|row| row.id == *id))
    }

    pub fn is_selected(self, id: &RowId) -> bool {
        self.selection.with(|selection| id.session().is_some_and(|id| selection.contains(id)))
    }

    pub fn pick(self, id: &RowId, gesture: Gesture) {
        let Some(index) = self.index_of(id) else { return };
        let mut selection = self.selection.get_clone_untracked();
        self.rows.with_untracked(|rows| selection.pick(rows, index, gesture));
        self.selection.set(selection);
    }

    /// Acting on a row outside the selection acts on that row alone.
    pub fn include(self, id: &RowId) {
        self.pick(id, if self.is_selected(id) { Gesture::Pass } else { Gesture::Only });
    }

    pub fn select_all(self, all: bool) {
        let mut selection = self.selection.get_clone_untracked();
        self.rows.with_untracked(|rows| selection.set(if all { rows } else { &[] }));
        self.selection.set(selection);
    }

    pub fn toggle(self, id: &RowId) {
        self.toggled.update(|toggled| toggled.remove(id) || toggled.insert(id.clone()));
    }

    fn members(self, id: &GroupId) -> Targets {
        self.groups
            .with(|groups| groups.iter().find(|it| it.id == *id).map(|it| it.members.clone()).unwrap_or_default())
    }

    /// In a table, a heading's menu acts on all that is listed under it.
    fn show_menu(self, row: &RowId, at: (f64, f64)) {
        self.include(row);
        let Some(id) = row.group() else { return self.show_selection_menu(at) };
        let relink = health::workspace_items(self.app, self.app.shelf.with(|shelf| shelf.workspace(id).cloned()));
        let mut sections = match self.kind {
            Kind::Table => actions::menu_for_all(self.app, &self.members(id)),
            Kind::Tree if relink.is_empty() => return self.show_selection_menu(at),
            Kind::Tree => Vec::new(),
        };
        sections.insert(0, relink);
        self.app.menu.set(Some(Menu { at, sections }));
    }

    pub fn show_selection_menu(self, at: (f64, f64)) {
        let targets = self.targets();
        if !targets.is_empty() {
            self.app.menu.set(Some(Menu { at, sections: self.menu(&targets) }));
        }
    }

    fn menu(self, targets: &Targets) -> Vec<Vec<MenuItem>> {
        let mut sections = actions::menu(self.app, targets);
        sections.insert(1, (self.commands)(self));
        sections
    }

    /// What a click or Enter does.
    fn activate(self, id: &RowId) {
        match id {
            RowId::Group(_) => self.toggle(id),
            RowId::Session(id) => self.app.open(id),
        }
    }

    fn element_id(self, id: &RowId) -> String {
        let list = if self.kind == Kind::Tree { "tree" } else { "table" };
        match id {
            RowId::Group(id) => format!("{list}-group-{}", id.as_deref().unwrap_or_default()),
            RowId::Session(id) => format!("{list}-row-{id}"),
        }
    }

    /// `cells` draws the inside of a conversation's row.
    pub fn view(
        self,
        label: fn() -> String,
        cells: impl Fn(&Row, ReadSignal<Rc<Session>>) -> View + 'static,
        overlay: View,
    ) -> View {
        commands::offer_selection(move || {
            let targets = self.targets_or_shown();
            let items = self.menu(&targets).concat();
            (targets, items)
        });
        let rows = self.viewport.rows(self.rows, move |row| {
            let inside = match &row.id {
                RowId::Group(id) => self.group_heading(id.clone(), row.children),
                RowId::Session(id) => cells(&row, self.app.watch_session(id.clone())),
            };
            self.row(row, inside)
        });
        let role = if self.kind == Kind::Tree { "tree" } else { "treegrid" };
        let active = move || self.cursor.with(|cursor| cursor.as_ref().map(|id| self.element_id(id)));
        view! {
            div(r#ref=self.viewport.node, class="list", role=role, tabindex="0", aria-label=label(),
                aria-multiselectable="true", aria-activedescendant=active,
                on:scroll=move |_| self.viewport.measure(), on:keydown=move |event| self.on_key(&event)) {
                (rows) (overlay)
            }
        }
    }

    fn row(self, row: Row, inside: View) -> View {
        let element_id = self.element_id(&row.id);
        let expanded = (row.depth == 0 || row.children > 0).then_some(dom::aria(row.open));
        let level = (row.depth + 1).to_string();
        let role = if self.kind == Kind::Tree { "treeitem" } else { "row" };
        let class = if row.depth == 0 { "row group" } else { "row" };
        let id = create_signal(row.id);
        let is_cursor = move || self.cursor.with(|cursor| id.with(|id| cursor.as_ref() == Some(id)));

        let is_shown = move || {
            let shows =
                |route: &Route, id: &RowId| matches!(route, Route::Conversation(shown) if id.session() == Some(shown));
            self.app.route.with(|route| id.with(|id| shows(route, id)))
        };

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
                let selects = self.kind == Kind::Tree && id.session().is_some();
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
                aria-current=is_shown().then_some("true"), on:click=on_click, on:contextmenu=on_menu) { (inside) }
        }
    }

    fn group_heading(self, id: GroupId, count: usize) -> View {
        let icon = if id.is_some() { Icon::Folder } else { Icon::Tray };
        let extras = (self.kind == Kind::Table).then(|| {
            let (id, menu) = (id.clone(), menu_button());
            let size = move || locale::size(self.app.shelf.with(|shelf| shelf.size_of_all(&self.members(&id))));
            view! { span(class="cell") { (size) } span(class="cell-actions") { (menu) } }
        });
        let facts = create_selector(move || {
            self.app.shelf.with(|shelf| {
                let workspace = shelf.workspace(&id);
                let missing = workspace.filter(|workspace| workspace.folder_missing).cloned();
                (shelf.group_title(&id), workspace.map(|workspace| workspace.path.clone()), missing)
            })
        });
        let role = (self.kind == Kind::Table).then_some("gridcell");
        view! {
            div(class="group-heading", role=role, title=facts.get_clone().1) {
                (Icon::Chevron) (icon)
                span(class="row-title") { (facts.get_clone().0) }
                (facts.get_clone().2.map(|workspace| health::workspace_mark(self.app, workspace)))
                span(class="count") { (count) }
                (extras)
            }
        }
    }
}

/// The title of a row, with the marks that go with it.
pub fn title_cell(row: &Row, session: ReadSignal<Rc<Session>>) -> View {
    let mark = match row {
        Row { children: 1.., .. } => {
            let hint = move || if session.with(|it| it.kinship.is_some()) { t!("versions") } else { t!("subagents") };
            view! { span(class="row-lead row-fold", title=hint) { (Icon::Chevron) } }
        }
        Row { depth: 2.., .. } if !session.with_untracked(|it| it.subagent) => {
            view! { span(class="row-lead") { (Icon::Branch) } }
        }
        Row { depth: 2.., .. } => view! { span(class="row-lead") { (Icon::Subagent) } },
        _ => view! { span(class="row-lead") },
    };
    let pin = row.pinned.then(|| view! { span(class="row-pin", role="img", aria-label=t!("pinned")) { (Icon::Pin) } });
    let title = move || session.with(|session| locale::title(session.title.as_deref()));
    let damage = health::row_mark(session);
    let untitled = move || session.with(|session| session.title.is_none().then_some(""));
    let marks = live::row_marks(session);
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
