use api::{Destination, Group, GroupId, LibraryTree};
use sycamore::prelude::*;

use crate::ground::Icon;
use crate::model::{App, MenuItem};
use crate::widgets::{Section, picker};

struct Choice {
    id: GroupId,
    title: String,
    note: String,
}

fn choices(library: &LibraryTree, offered: &impl Fn(&GroupId) -> bool, filter: &str) -> Vec<Choice> {
    let workspaces = library.workspaces().iter().map(|workspace| Choice {
        id: Some(workspace.id.clone()),
        title: workspace.title.clone(),
        note: if workspace.folder_missing { t!("problem-folder-missing") } else { workspace.path.clone() },
    });
    let ungrouped = Choice { id: None, title: t!("ungrouped"), note: t!("ungrouped-note") };
    let filter = filter.trim().to_lowercase();
    let mut choices: Vec<_> = workspaces
        .chain([ungrouped])
        .filter(|choice| offered(&choice.id))
        .filter(|choice| format!("{} {}", choice.title, choice.note).to_lowercase().contains(&filter))
        .collect();
    choices.sort_by_key(|choice| !choice.title.to_lowercase().contains(&filter));
    choices
}

/// A list of workspaces and Ungrouped, under a field that narrows it.
/// `last` may have a choice of its own for what is typed there.
pub fn workspace_picker(
    app: App,
    offered: impl Fn(&GroupId) -> bool + 'static,
    last: impl Fn(&str) -> Option<MenuItem> + 'static,
    chosen: impl Fn(Destination) + Copy + 'static,
) -> View {
    let item = move |Choice { id, title, note }| {
        let icon = if id.is_some() { Icon::Folder } else { Icon::Tray };
        MenuItem::new(icon, title, move || chosen(Group::destination(&id))).note(note)
    };
    let sections = move |filter: &str| {
        let choices = app.library.with(|library| choices(library, &offered, filter));
        let items = choices.into_iter().map(item).chain(last(filter)).collect();
        vec![Section { heading: None, items }]
    };
    picker(|| t!("move-filter"), sections, |item| item.run())
}
