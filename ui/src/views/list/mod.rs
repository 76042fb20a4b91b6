//! A windowed, grouped list of conversations with selection, a context menu and keyboard control.
//!
//! The sidebar and the tables each own one, and draw the inside of its rows.

mod keyboard;
mod rows;
mod selection;
mod view;

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;
use std::{iter, slice};

use api::{Group, GroupId, Session, SessionId};
use sycamore::prelude::*;

pub use self::keyboard::enters;
pub use self::rows::{ListRow, flatten};
pub use self::selection::{Gesture, Selection};
pub use self::view::{menu_button, selecting, title_cell};
use crate::commands::{self, Targets};
use crate::ground::{dom, focus};
use crate::model::{App, MainPane, Menu, MenuItem, RowId, versions};
use crate::views::actions::{self, Picked};
use crate::views::health;
use crate::widgets::Viewport;

#[derive(Clone, Copy, PartialEq)]
pub enum ListKind {
    /// Beside the conversation, which follows the cursor.
    Tree,
    /// In the main pane, which opening a conversation takes over.
    Table,
}

/// Where the user is in a list, which can outlive the list.
#[derive(Clone, Copy)]
pub struct ListMemory {
    pub selection: Signal<Selection>,
    pub viewport: Viewport,
    pub toggled: Signal<BTreeSet<RowId>>,
}

impl ListMemory {
    pub fn for_table() -> Self {
        Self::new(46.0, create_signal(BTreeSet::new()))
    }

    fn new(row_height: f64, toggled: Signal<BTreeSet<RowId>>) -> Self {
        Self { selection: create_signal(Selection::default()), viewport: Viewport::new(row_height), toggled }
    }
}

#[derive(Clone, Copy)]
pub struct ConversationList {
    pub app: App,
    pub groups: ReadSignal<Vec<Group>>,
    pub rows: ReadSignal<Vec<ListRow>>,
    pub selection: Signal<Selection>,
    pub viewport: Viewport,
    /// For a moment, without changing what the user has folded.
    pub only_headings: Signal<bool>,
    kind: ListKind,
    toggled: Signal<BTreeSet<RowId>>,
    cursor: ReadSignal<Option<RowId>>,
    /// The owner's own commands for the selection, which join its menu and its shortcuts.
    commands: fn(ConversationList) -> Vec<MenuItem>,
    /// The same for a group's heading.
    heading_menu: HeadingMenu,
}

type HeadingMenu = fn(ConversationList, &GroupId) -> Vec<Vec<MenuItem>>;

impl ConversationList {
    pub fn new(app: App, kind: ListKind, groups: ReadSignal<Vec<Group>>, toggled: Signal<BTreeSet<RowId>>) -> Self {
        let only_headings = create_signal(false);
        let rows = create_selector(move || {
            let mut rows = groups.with(|groups| {
                app.library.with(|library| toggled.with(|toggled| rows::flatten_families(library, groups, toggled)))
            });
            if only_headings.get() {
                rows.retain(|row| row.depth == 0);
                rows.iter_mut().for_each(|row| row.open = false);
            }
            rows
        });
        let memory = ListMemory::new(if kind == ListKind::Tree { 30.0 } else { 38.0 }, toggled);
        Self { only_headings, ..Self::at(app, kind, groups, rows, memory) }
    }

    /// `rows` are those of `groups`.
    pub fn table(app: App, groups: ReadSignal<Vec<Group>>, rows: ReadSignal<Vec<ListRow>>, memory: ListMemory) -> Self {
        Self::at(app, ListKind::Table, groups, rows, memory)
    }

    fn at(
        app: App,
        kind: ListKind,
        groups: ReadSignal<Vec<Group>>,
        rows: ReadSignal<Vec<ListRow>>,
        memory: ListMemory,
    ) -> Self {
        let ListMemory { selection, viewport, toggled } = memory;
        let cursor = create_selector(move || {
            rows.with(|rows| selection.with(|selection| selection.cursor(rows)).map(|index| rows[index].id.clone()))
        });
        let list = Self {
            app,
            groups,
            rows,
            selection,
            viewport,
            only_headings: create_signal(false),
            kind,
            toggled,
            cursor,
            commands: |_| Vec::new(),
            heading_menu: |_, _| Vec::new(),
        };
        // A table remembers its place while it is away, but not a selection that is too large to take in.
        if commands::is_many(selection.with_untracked(Selection::count)) {
            list.select_all(false);
        }
        dom::after_change(*app.selection_used, move || {
            if selection.with_untracked(Selection::count) > 1 {
                list.select_all(false);
            }
        });
        list
    }

    pub fn with_commands(self, commands: fn(ConversationList) -> Vec<MenuItem>, heading_menu: HeadingMenu) -> Self {
        Self { commands, heading_menu, ..self }
    }

    /// The selected conversations, in list order.
    pub fn targets(self) -> Targets {
        self.rows.with(|rows| {
            let ids = self.selection.with(|selection| selection.listed(rows));
            self.app.library.with(|library| ids.into_iter().filter_map(|id| library.session(id)).collect())
        })
    }

    /// The selection, with what its folded families stand for.
    pub fn picked(self) -> Picked {
        let rows = self.targets();
        let mut folded = self.folded_families(&rows);
        let families: Vec<_> =
            rows.iter().map(|row| folded.remove(&row.id).unwrap_or_else(|| vec![row.clone()])).collect();
        let in_use = families.iter().filter_map(|family| versions::in_use(family)).cloned().collect();
        Picked { rows, whole: families.concat(), in_use }
    }

    /// Those of `heads` whose rows stand for other versions too, each with all of them and itself first.
    fn folded_families(self, heads: &[Rc<Session>]) -> HashMap<SessionId, Targets> {
        let is_folded = |head: &&Rc<Session>| {
            head.kinship.is_some() && !self.toggled.with(|toggled| toggled.contains(&RowId::Session(head.id.clone())))
        };
        let heads: Vec<_> = heads.iter().filter(is_folded).collect();
        if self.kind == ListKind::Table || heads.is_empty() {
            return HashMap::new();
        }
        self.groups.with(|groups| {
            let versions: HashMap<_, _> = groups.iter().flat_map(rows::families).collect();
            let family = |head: &Rc<Session>| {
                let members = iter::once(head).chain(versions.get(&head.id)?.iter().copied());
                Some((head.id.clone(), members.cloned().collect()))
            };
            heads.into_iter().filter_map(family).collect()
        })
    }

    /// What a conversation's row stands for: itself, and the versions that are folded away under it.
    pub fn stands_for(self, session: &Rc<Session>) -> Targets {
        self.folded_families(slice::from_ref(session)).remove(&session.id).unwrap_or_else(|| vec![session.clone()])
    }

    /// The conversation that this one's row opens.
    pub fn opens(self, id: &SessionId) -> SessionId {
        let family = self.app.library.with(|library| library.session(id)).map(|it| self.stands_for(&it));
        family.as_deref().and_then(versions::in_use).map_or(id, |it| &it.id).clone()
    }

    /// What the palette offers for this list. While a list has the focus, that is the selection which its keys act
    /// on. Otherwise it is what the main pane shows.
    fn for_palette(self) -> (Targets, Vec<MenuItem>) {
        let has_focus = dom::has_focus(self.viewport.node);
        if !has_focus && focus::list().is_some() {
            return Default::default();
        }
        let targets = self.targets();
        if self.kind == ListKind::Table || has_focus && !targets.is_empty() {
            return (targets, self.menu().concat());
        }
        let MainPane::Conversation(id) = self.app.route.get_clone() else { return Default::default() };
        // It may have no row here, as when it is archived.
        let shown = Vec::from_iter(self.app.library.with(|library| library.session(&id)));
        let sections = if shown == self.picked().whole { self.menu() } else { actions::menu(self.app, &shown) };
        (shown, sections.concat())
    }

    /// The versions that are folded under this conversation's row.
    pub fn versions_under(self, id: &SessionId) -> Vec<Rc<Session>> {
        let under = |group: &Group| Some(rows::families(group).remove(id)?.into_iter().cloned().collect());
        self.groups.with(|groups| groups.iter().find_map(under)).unwrap_or_default()
    }

    /// Unfolds the row that this version is under.
    pub fn reveal_version(self, id: &SessionId) {
        let holds = |(head, versions): (&SessionId, Vec<&Rc<Session>>)| {
            versions.iter().any(|it| it.id == *id).then(|| head.to_owned())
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

    pub fn show_heading_at_cursor(self) {
        let heading = self.cursor.get_clone_untracked().filter(|row| row.group().is_some());
        if let Some(index) = heading.and_then(|row| self.index_of(&row)) {
            self.viewport.scroll_to_row(index);
        }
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
        let relink = health::workspace_items(self.app, self.app.library.with(|library| library.workspace(id).cloned()));
        let mut sections = match self.kind {
            ListKind::Table => actions::menu_for_all(self.app, &self.members(id)),
            ListKind::Tree => (self.heading_menu)(self, id),
        };
        sections.insert(0, relink);
        self.app.menu.set(Some(Menu { at, sections }));
    }

    pub fn show_selection_menu(self, at: (f64, f64)) {
        if !self.targets().is_empty() {
            self.app.menu.set(Some(Menu { at, sections: self.menu() }));
        }
    }

    fn menu(self) -> Vec<Vec<MenuItem>> {
        let mut sections = actions::menu_for_rows(self.app, &self.picked());
        sections.insert(1, (self.commands)(self));
        sections
    }

    /// What a click or Enter does.
    fn activate(self, id: &RowId) {
        match id {
            RowId::Group(_) => self.toggle(id),
            RowId::Session(id) if self.kind == ListKind::Tree => self.app.open_beside_list(&self.opens(id)),
            RowId::Session(id) => self.app.open(id),
            RowId::TrashItem(_) => {}
        }
    }

    fn element_id(self, id: &RowId) -> String {
        let list = if self.kind == ListKind::Tree { "tree" } else { "table" };
        match id {
            RowId::Group(id) => format!("{list}-group-{}", id.clone().unwrap_or_default()),
            RowId::Session(id) => format!("{list}-row-{id}"),
            RowId::TrashItem(id) => format!("{list}-item-{id}"),
        }
    }
}
