//! The table's columns after the title.

use std::rc::Rc;

use api::Session;
use sycamore::prelude::*;
use web_sys::MouseEvent;

use crate::actions::RowAction;
use crate::list::{self, List, Row};
use crate::locale;
use crate::widgets::Icon;

#[derive(Clone, Copy)]
enum Column {
    Updated,
    Archived,
    Size,
}

const COLUMNS: [Column; 3] = [Column::Updated, Column::Archived, Column::Size];

impl Column {
    fn heading(self) -> String {
        match self {
            Self::Updated => t!("fact-updated"),
            Self::Archived => t!("fact-archived"),
            Self::Size => t!("fact-size"),
        }
    }

    fn value(self, session: &Session, now: i64) -> String {
        let when = |time: Option<i64>| time.map_or_else(|| "–".into(), |time| locale::relative(time, now));
        match self {
            Self::Updated => when(session.updated_at),
            Self::Archived => when(session.archived_at),
            Self::Size => locale::size(session.size),
        }
    }
}

pub fn headings() -> View {
    let headings = Vec::from(COLUMNS.map(|column| view! { span(class="cell") { (column.heading()) } }));
    view! { span(class="cell-title") { (t!("fact-title")) } (headings) span(class="cell-actions") }
}

pub fn cells(list: List, row: &Row, session: ReadSignal<Rc<Session>>) -> View {
    let app = list.app;
    let cell = |column: Column| {
        view! { span(class="cell", role="gridcell") { (session.with(|session| column.value(session, app.now.get()))) } }
    };
    let (title, cells, menu) = (list::title_cell(row, session), Vec::from(COLUMNS.map(cell)), list::menu_button());
    let restore = move |event: MouseEvent| {
        event.stop_propagation();
        RowAction::Restore.run(app, &[session.get_clone()]);
    };
    let restore = (row.depth == 1).then(|| {
        view! {
            button(class="icon-button", tabindex="-1", title=t!("action-restore"), aria-label=t!("action-restore"),
                on:click=restore) { (Icon::Restore) }
        }
    });
    view! {
        span(class="row-check", aria-hidden="true") { (Icon::Check) }
        span(class="cell-title", role="gridcell") { (title) }
        (cells)
        span(class="cell-actions", role="gridcell") { (restore) (menu) }
    }
}
