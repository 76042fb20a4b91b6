//! Archived conversations, as a table grouped by workspace.

mod columns;

use std::collections::BTreeSet;

use api::Session;
use sycamore::prelude::*;

use crate::actions::RowAction;
use crate::list::{Kind, List};
use crate::state::{App, Shelf};
use crate::widgets::{Icon, empty_state, loading, search_field, text_button};

/// Outlives the page, so that coming back from a conversation finds everything as it was.
#[derive(Clone, Copy)]
pub struct ArchiveState {
    filter: Signal<String>,
    list: List,
}

impl ArchiveState {
    pub fn new(app: App) -> Self {
        let filter = create_signal(String::new());
        let groups = create_memo(move || {
            let filter = filter.with(|filter| filter.to_lowercase());
            let mut groups =
                app.shelf.with(|shelf| shelf.groups(|session| session.archived && matches(session, &filter)));
            groups.retain(|group| !group.members.is_empty());
            groups
        });
        Self { filter, list: List::new(app, Kind::Table, groups, create_signal(BTreeSet::new())) }
    }
}

/// Every word of the lower-case `filter` is in the title or the id.
fn matches(session: &Session, filter: &str) -> bool {
    let text = || format!("{} {}", session.title.as_deref().unwrap_or_default(), session.id).to_lowercase();
    filter.split_whitespace().all(|word| text().contains(word))
}

#[component(inline_props)]
pub fn Archive(state: ArchiveState) -> View {
    let ArchiveState { filter, list } = state;
    let app = list.app;
    let count = create_selector(move || app.shelf.with(Shelf::archived_count));
    let content =
        create_selector(move || (app.shelf.with(Shelf::is_loaded), count.get() > 0, !list.rows.with(Vec::is_empty)));
    let search = search_field(filter, || t!("archive-filter"));
    view! {
        header(class="page-header") {
            div(class="page-title") {
                h1 { (t!("archive")) small { (t!("conversation-count", count = count.get())) } }
                (search)
            }
        }
        (match content.get() {
            (false, ..) => loading(),
            (_, false, _) => empty_state(Icon::Archive, t!("archive-empty"), t!("archive-empty-advice")),
            (_, _, false) => empty_state(Icon::Search, t!("no-match"), t!("no-match-advice")),
            _ => view! { Table(list=list) },
        })
    }
}

#[component(inline_props)]
fn Table(list: List) -> View {
    let selected = create_selector(move || list.targets().len());
    let any = create_selector(move || selected.get() > 0);
    let listed = move || list.rows.with(|rows| rows.iter().filter(|row| row.depth > 0).count());
    let all = move || any.get() && selected.get() == listed();
    let batch_button = move |action: RowAction| {
        text_button(action.icon(), move || action.label(), move || action.run(list.app, &list.targets()))
    };
    let rows = list.view(|| t!("archive"), move |row, session| columns::cells(list, row, session), View::new());
    view! {
        div(class="table-view") {
            div(class="table-head") {
                input(r#type="checkbox", aria-label=t!("select-all"), prop:checked=all(),
                    prop:indeterminate=any.get() && !all(), on:change=move |_| list.select_all(!all()))
                (if any.get() {
                    let buttons = Vec::from([RowAction::Restore, RowAction::CopyId].map(batch_button));
                    view! { div(class="batch") { span { (t!("selected", count = selected.get())) } (buttons) } }
                } else {
                    columns::headings()
                })
            }
            (rows)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_word_must_be_in_the_title_or_the_id() {
        let session =
            Session { id: "session-4f2a".into(), title: Some("Fix 登录跳转".into()), ..Session::default() };
        assert!(["", "fix", "跳转 4f2a"].iter().all(|filter| matches(&session, filter)));
        assert!(!matches(&session, "fix logout"));
    }
}
