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
    /// Only a conversation that is singled out is deleted while DSH uses it.
    pub fn in_use(self) -> InUse {
        if self == Self::One { InUse::Include } else { InUse::Skip }
    }
}

pub fn run(app: App, action: RowAction, targets: &[Rc<Session>]) {
    ask_or_run(app, action, targets, if targets.len() > 1 { Chosen::Selection } else { Chosen::One });
}

fn ask_or_run(app: App, action: RowAction, targets: &[Rc<Session>], chosen: Chosen) {
    let subjects = app.library.with_untracked(|library| action.subjects(library, targets));
    let asked = subjects.clone();
    let go_ahead = Rc::new(move || carry_out(app, action, asked.clone(), chosen));
    match app.library.with_untracked(|library| questions::before(action, chosen, library, &subjects, go_ahead.clone()))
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
    };
    if changes_now && chosen != Chosen::One {
        app.selection_used.set(());
    }
    match action {
        A::Rename => app.dialog.set(Some(rename_dialog(first))),
        A::Pin => changes::request(app, Change::Pin { sessions }),
        A::Unpin => changes::request(app, Change::Unpin { sessions }),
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
        A::Delete => cleanup::delete(app, &subjects, chosen.in_use()),
        A::DeletePermanently => cleanup::delete_permanently(app, &subjects, chosen.in_use()),
        A::Export => export::export(app, ids),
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
    let item = |&action: &RowAction| {
        let targets = targets.clone();
        MenuItem::new(action.icon(), action.label(), move || run(app, action, &targets)).shortcut(&action.shortcut())
    };
    let applying = |section: &[RowAction]| section.iter().filter(|it| it.applies(app, targets)).map(item).collect();
    let mut sections = Vec::from(commands::SECTIONS.map(applying));
    sections.insert(1, live::menu_items(app, targets));
    sections.insert(1, health::menu_items(app, targets));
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
