//! The row of filters above a table, and the menu that orders it.

use sycamore::prelude::*;
use web_sys::MouseEvent;

use super::Table;
use super::query::{Age, Filter, Order, Scope, SortKey, State, Subagents};
use crate::locale;
use crate::widgets::{Icon, Menu, MenuItem, icon_button};

type Options<T> = Vec<(T, String)>;

pub fn filter_bar(table: Table) -> View {
    let filter = table.memory.filter;
    let mut chips = vec![chip(table, || t!("fact-workspace"), |filter| &mut filter.workspace, workspaces)];
    if table.scope == Scope::Everything {
        chips.extend([
            chip(table, || t!("filter-age"), |filter| &mut filter.age, ages),
            chip(table, || t!("fact-size"), |filter| &mut filter.larger_than, sizes),
            chip(table, || t!("blank"), |filter| &mut filter.blank, blanks),
            chip(table, || t!("subagents"), |filter| &mut filter.subagents, subagents),
            chip(table, || t!("filter-state"), |filter| &mut filter.state, states),
        ]);
    }
    let is_set = create_selector(move || filter.with(|filter| *filter != Filter::default()));
    let clear = move || icon_button(Icon::Close, || t!("filter-clear"), move |_| filter.set(Filter::default()));
    view! {
        div(class="filter-bar") {
            div(class="chips", role="group", aria-label=t!("filters")) { (chips) (is_set.get().then(clear)) }
            button(class="button quiet order", aria-haspopup="menu", title=t!("sort"),
                on:click=move |event| order_menu(table, &event)) {
                (Icon::Sort) span { (table.memory.order.get().key.label()) }
            }
        }
    }
}

/// A button that shows one filter's name until it is set, and then its value.
fn chip<T: Clone + PartialEq + 'static>(
    table: Table,
    name: fn() -> String,
    field: fn(&mut Filter) -> &mut Option<T>,
    options: fn(Table) -> Options<T>,
) -> View {
    let filter = table.memory.filter;
    let current = move || field(&mut filter.get_clone()).take();
    let label = move || {
        let chosen = current().and_then(|current| options(table).into_iter().find(|(value, _)| *value == current));
        chosen.map_or_else(name, |(_, label)| label)
    };
    let open = move |event: MouseEvent| {
        let item = |value: Option<T>, label| {
            MenuItem::new(tick(value == current()), label, move || filter.update(|it| *field(it) = value.clone()))
        };
        let values = options(table).into_iter().map(|(value, label)| item(Some(value), label)).collect();
        let sections = vec![vec![item(None, t!("filter-any"))], values];
        table.app.menu.set(Some(Menu { at: Menu::place_for(&event), sections }));
    };
    view! {
        button(class="chip", aria-haspopup="menu", title=name(), data-set=current().map(|_| ""), on:click=open) {
            span(class="clipped") { (label()) } (Icon::Chevron)
        }
    }
}

fn tick(chosen: bool) -> Icon {
    if chosen { Icon::Check } else { Icon::Nothing }
}

fn workspaces(table: Table) -> Options<Option<String>> {
    table.app.shelf.with(|shelf| shelf.group_ids().map(|id| (id.clone(), shelf.group_title(&id))).collect())
}

fn ages(_: Table) -> Options<Age> {
    let recent = [7, 30].map(|days| (Age::Within(days), t!("age-within", days = days)));
    let old = [7, 30, 90, 180, 365].map(|days| (Age::Untouched(days), t!("age-untouched", days = days)));
    recent.into_iter().chain(old).collect()
}

fn sizes(_: Table) -> Options<u64> {
    let option = |bytes| (bytes, t!("size-over", size = locale::size(bytes)));
    [10_000, 100_000, 1_000_000, 10_000_000, 100_000_000].map(option).into()
}

fn blanks(_: Table) -> Options<bool> {
    vec![(true, t!("blank-only")), (false, t!("blank-none"))]
}

fn subagents(_: Table) -> Options<Subagents> {
    vec![
        (Subagents::Only, t!("subagents-only")),
        (Subagents::With, t!("subagents-with")),
        (Subagents::Without, t!("subagents-without")),
    ]
}

fn states(_: Table) -> Options<State> {
    vec![
        (State::NotArchived, t!("state-not-archived")),
        (State::Archived, t!("state-archived")),
        (State::Pinned, t!("pinned")),
        (State::InUse, t!("state-in-use")),
        (State::Waiting, t!("state-waiting")),
        (State::Damaged, t!("state-damaged")),
    ]
}

fn order_menu(table: Table, event: &MouseEvent) {
    let order = table.memory.order;
    let now = order.get();
    let by = |key: SortKey| {
        let icon = if key == now.key { now.arrow() } else { Icon::Nothing };
        MenuItem::new(icon, key.label(), move || order.set(now.by(key)))
    };
    let keys = [SortKey::Updated, SortKey::Created, SortKey::Archived, SortKey::Title, SortKey::Size];
    let regroup = move || order.set(Order { grouped: !now.grouped, ..now });
    let sections = vec![keys.map(by).into(), vec![MenuItem::new(tick(now.grouped), t!("group-by-workspace"), regroup)]];
    table.app.menu.set(Some(Menu { at: Menu::place_for(event), sections }));
}

impl Order {
    pub fn arrow(self) -> Icon {
        if self.descending { Icon::ArrowDown } else { Icon::ArrowUp }
    }
}

impl SortKey {
    pub fn label(self) -> String {
        match self {
            Self::Title => t!("fact-title"),
            Self::Created => t!("fact-created"),
            Self::Updated => t!("fact-updated"),
            Self::Archived => t!("fact-archived"),
            Self::Size => t!("fact-size"),
        }
    }
}
