//! Carries out a [`RowAction`], and puts the menus of conversations together.

pub mod export;
mod move_to;
mod questions;
mod rename;

use std::rc::Rc;

use api::{Change, InUse, Outcome, Reveal, Session};

use self::move_to::move_dialog;
use self::rename::rename_dialog;
use crate::commands::{self, RowAction, RowAction as A, Targets};
use crate::ground::keys::Chord;
use crate::ground::{ipc, locale};
use crate::model::{App, MenuItem, Toast};
use crate::views::versions::continue_dialog;
use crate::views::{changes, cleanup, health, live};

/// How the conversations of an action were chosen.
#[derive(Clone, Copy, PartialEq)]
pub enum Chosen {
    One,
    Selection,
    /// A whole workspace or table, whose rows the user need not have seen.
    All,
}

impl Chosen {
    /// Only a conversation that is singled out is deleted while DSH works in it.
    fn in_use(self, app: App) -> InUse {
        if self == Self::One { InUse::Include } else { app.status.with_untracked(InUse::in_bulk) }
    }
}

/// Rows of a list, of which some may be folded families of versions.
#[derive(Clone)]
pub struct Picked {
    /// Their own conversations, which for a family is the oldest.
    pub rows: Targets,
    /// With the versions that are folded under them.
    pub whole: Targets,
    /// The ones that they open.
    pub in_use: Targets,
}

impl Picked {
    fn plain(targets: &[Rc<Session>]) -> Self {
        Self { rows: targets.to_vec(), whole: targets.to_vec(), in_use: targets.to_vec() }
    }

    pub fn action_for(&self, app: App, chord: &Chord) -> Option<RowAction> {
        RowAction::all().find(|&action| action.shortcut() == *chord && action.applies(app, self.targets_of(action)))
    }

    fn targets_of(&self, action: RowAction) -> &Targets {
        match action {
            A::MoveTo | A::Archive | A::Restore | A::RestoreAndOpen | A::Delete | A::DeletePermanently => &self.whole,
            A::MarkRead => &self.whole,
            A::Pin | A::Unpin => &self.rows,
            A::Rename | A::MarkUnread | A::Continue | A::Export | A::CopyId | A::Reveal => &self.in_use,
        }
    }
}

pub fn run(app: App, action: RowAction, targets: &[Rc<Session>]) {
    run_on_rows(app, action, &Picked::plain(targets));
}

pub fn run_on_rows(app: App, action: RowAction, picked: &Picked) {
    let chosen = if picked.rows.len() > 1 { Chosen::Selection } else { Chosen::One };
    ask_or_run(app, action, picked.targets_of(action), chosen);
}

fn ask_or_run(app: App, action: RowAction, targets: &[Rc<Session>], chosen: Chosen) {
    let subjects = app.library.with_untracked(|library| action.subjects(library, targets));
    let asked = subjects.clone();
    let go_ahead = Rc::new(move || carry_out(app, action, asked.clone(), chosen));
    let in_use = chosen.in_use(app);
    match app
        .library
        .with_untracked(|library| questions::before(action, chosen, in_use, library, &subjects, go_ahead.clone()))
    {
        Some(question) => app.question.set(Some(question)),
        None => go_ahead(),
    }
}

fn carry_out(app: App, action: RowAction, subjects: Targets, chosen: Chosen) {
    let Some(first) = subjects.first().cloned() else { return };
    let sessions = subjects.iter().map(|session| session.reference()).collect();
    let ids: Vec<_> = subjects.iter().map(|session| session.id.clone()).collect();
    let changes_now = match action {
        A::Pin | A::Unpin | A::Archive | A::Restore | A::RestoreAndOpen | A::Delete => true,
        // These change nothing, or not before their dialog is answered.
        A::Rename | A::MoveTo | A::Continue | A::Export | A::CopyId | A::Reveal | A::DeletePermanently => false,
        A::MarkRead | A::MarkUnread => false,
    };
    if changes_now && chosen != Chosen::One {
        app.selection_used.set(());
    }
    match action {
        A::Rename => app.dialog.set(Some(rename_dialog(first))),
        A::Pin => changes::request(app, Change::Pin { sessions }),
        A::Unpin => changes::request(app, Change::Unpin { sessions }),
        A::MarkRead | A::MarkUnread => app.set_unread(ids, action == A::MarkUnread),
        A::MoveTo => app.dialog.set(Some(move_dialog(subjects))),
        A::Continue => app.dialog.set(Some(continue_dialog(first))),
        A::Archive => changes::request(app, Change::Archive { sessions }),
        A::Restore => changes::request(app, Change::Restore { sessions }),
        A::RestoreAndOpen => app.attempt(async move {
            let report = changes::apply(app, Change::Restore { sessions }).await?;
            let restored = report.results.iter().find(|it| matches!(it.status, Outcome::Done | Outcome::Queued));
            restored.into_iter().for_each(|result| app.open(&result.session_id.known_as_session()));
            changes::conclude(app, report);
            Ok(())
        }),
        A::Delete => cleanup::delete(app, &subjects, chosen.in_use(app)),
        A::DeletePermanently => cleanup::delete_permanently(app, &subjects, chosen.in_use(app)),
        A::Export => app.dialog.set(Some(export::export_dialog(&subjects))),
        A::CopyId => app.copy(ids.join("\n"), t!("copied-id", count = ids.len())),
        A::Reveal => app.attempt(async move {
            if let Err(problem) = ipc::call(Reveal { ids }).await {
                let paths: Vec<_> = subjects.iter().filter_map(|session| session.path.as_deref()).collect();
                let paths = paths.join("\n");
                let copy_paths = move || app.copy(paths.clone(), t!("copied"));
                app.toast.set(Some(Toast::problem(&problem).action(t!("copy-path"), copy_paths)));
            }
            Ok(())
        }),
    }
}

/// The menu sections for these conversations.
pub fn menu(app: App, targets: &Targets) -> Vec<Vec<MenuItem>> {
    menu_for_rows(app, &Picked::plain(targets))
}

pub fn menu_for_rows(app: App, picked: &Picked) -> Vec<Vec<MenuItem>> {
    let shared = Rc::new(picked.clone());
    let item = |&action: &RowAction| {
        let picked = shared.clone();
        MenuItem::new(action.icon(), action.label(), move || run_on_rows(app, action, &picked))
            .shortcut(&action.shortcut())
    };
    let applying = |section: &[RowAction]| {
        section.iter().filter(|it| it.applies(app, picked.targets_of(**it))).map(item).collect()
    };
    let mut sections = Vec::from(commands::SECTIONS.map(applying));
    sections.insert(1, live::menu_items(app, &picked.in_use));
    sections.insert(1, health::menu_items(app, &picked.rows));
    sections
}

/// The menu sections for a whole workspace or a whole table. Each item says how many it acts on.
pub fn menu_for_all(app: App, targets: &Targets) -> Vec<Vec<MenuItem>> {
    let item = |action: RowAction, label: String, targets: &Targets| {
        let subjects = app.library.with_untracked(|library| action.subjects(library, targets));
        let count = subjects.len();
        let run = move || ask_or_run(app, action, &subjects, Chosen::All);
        (count > 0).then(|| MenuItem::new(action.icon(), label, run).note(locale::grouped(count)))
    };
    let lost = targets.iter().filter(|session| session.path.is_none()).cloned().collect();
    let plain = |action: RowAction| item(action, action.label(), targets);
    let sections = [
        vec![plain(A::Restore), plain(A::RestoreAndOpen), plain(A::Archive), plain(A::MoveTo)],
        vec![plain(A::Export), plain(A::CopyId), plain(A::Reveal)],
        vec![
            item(A::Delete, t!("action-clean-up-all"), &lost),
            item(A::Delete, t!("action-delete-all"), targets),
            item(A::DeletePermanently, t!("action-delete-all-permanently"), targets),
        ],
    ];
    sections.map(|section| section.into_iter().flatten().collect()).into()
}
