//! Leaving a change that can be neither finished nor taken back.
//!
//! That is safe because every state that a change passes through is one in which DSH starts. All that could be lost is a
//! conversation among the staged files, which go with the journal. So those are put back first. The change then enters
//! the history as unfinished, with its way back, and the user can undo it once the cause is gone.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use api::{Action, Code, Erasure, Outcome, Problem, Recovery, Report, SessionResult};
use dsh::sessions::{SessionDir, subdirectories};

use super::recover::{Recoverer, action_of};
use crate::catalog::{Conversation, Snapshot};
use crate::disk::parent;
use crate::goal::{About, HomePath, SessionGoals};
use crate::plain_name::PlainName;
use crate::problem::{Or, Result};
use crate::store::file;
use crate::store::history::Record;
use crate::store::journal::Journal;
use crate::store::trash::Trashed;

impl Recoverer<'_> {
    pub fn give_up(&self, journal: Journal, cause: Problem) -> Result<Recovery> {
        self.route()?;
        if self.put_back_parked_dirs().is_err() {
            self.rescue_staged()?;
        }
        let problem = given_up(cause);

        // What is gone for good must not stay in the index or among the attachments.
        let snapshot = self.changer.catalog.refresh();
        let erased: Vec<_> = journal.items.iter().filter(|item| is_erased(item, &snapshot)).cloned().collect();
        if !erased.is_empty() {
            self.changer.features.sweep(&erased, Erasure::default());
        }

        let action = action_of(journal.record.as_ref());
        let is_undo = journal.record.as_ref().is_some_and(|record| record.undone.is_some());
        if let Some(record) = journal.record
            && let Err(problem) = self.record_as_unfinished(record)
        {
            tracing::warn!(%problem, "an unfinished change is not in the history");
        }
        Journal::close(self.changer.disk, &self.store)?;

        let failed =
            |item: SessionGoals| SessionResult::new(&item.about, item.title, Outcome::Failed, Some(problem.clone()));
        let report = Report::new(action, journal.items.into_iter().map(failed).collect());
        Ok(Recovery::GivenUp(Box::new(Report { is_undo, ..report })))
    }

    /// Without its journal, nothing is known of the change but what it has staged.
    pub fn give_up_unreadable(&self, cause: Problem) -> Result<Recovery> {
        // Only a staged conversation needs DSH out of the way.
        if !self.staged_dirs()?.is_empty() {
            self.route()?;
        }
        self.rescue_staged()?;
        let failed = SessionResult::new(&About::Home, None, Outcome::Failed, Some(given_up(cause)));
        self.set_aside(&self.store.journal())?;
        Journal::close(self.changer.disk, &self.store)?;
        Ok(Recovery::GivenUp(Box::new(Report::new(Action::Repair, vec![failed]))))
    }

    /// An undo that was cut short is still to be done, and can be asked for again.
    fn record_as_unfinished(&self, record: Record) -> Result<()> {
        let path = Record::path(&self.store, record.id);
        self.changer.disk.create_dirs(parent(&path))?;
        self.changer.disk.replace_file(&path, &file::encode(&Record { undone: None, unfinished: true, ..record }))
    }

    /// A conversation that is among the staged files and nowhere in the home goes to where its header says.
    fn rescue_staged(&self) -> Result<()> {
        let catalog = self.changer.catalog;
        let mut present: HashSet<_> = catalog.refresh().sessions.keys().cloned().collect();
        for staged in self.staged_dirs()? {
            let Some(dir) = SessionDir::read(&staged).or_io()? else { continue };
            let conversation = Conversation::read(dir, None);
            let Some(header) = conversation.header() else { continue };
            if present.contains(header.id.as_str()) {
                continue;
            }
            if self.move_to(&staged, &catalog.home.session_dir(header.cwd.as_deref(), &header.id)).is_ok() {
                present.insert(header.id.clone().into());
            } else {
                self.set_aside(&staged)?;
            }
        }
        Ok(())
    }

    /// Among the originals.
    fn set_aside(&self, path: &Path) -> Result<()> {
        let home = &self.changer.catalog.home;
        let beside = if path.is_dir() { home.sessions() } else { self.store.root().to_owned() };
        let names = [PlainName::of(&beside), PlainName::of(path)].into_iter().flatten().collect();
        self.move_to(path, &HomePath::Home(names).kept(None).path(home, &self.store))
    }

    fn move_to(&self, from: &Path, to: &Path) -> Result<()> {
        self.changer.disk.create_dirs(parent(to))?;
        let _paused = self.changer.catalog.locks.pause_files();
        self.changer.disk.rename(from, to)
    }

    fn staged_dirs(&self) -> Result<Vec<PathBuf>> {
        let mut dirs = Vec::new();
        for staging in self.store.stagings() {
            for attempt in subdirectories(&staging).or_io()? {
                dirs.extend(subdirectories(&attempt).or_io()?);
            }
        }
        Ok(dirs)
    }
}

fn given_up(cause: Problem) -> Problem {
    tracing::warn!(problem = %cause, "a recovery was given up");
    Problem::from(Code::LeftUnfinished).because(cause)
}

/// Whether it is a permanent delete whose logs are all gone.
fn is_erased(item: &SessionGoals, snapshot: &Snapshot) -> bool {
    let Some(to_erase) = item.to_erase() else { return false };
    to_erase.sessions.iter().all(|session| snapshot.find(session).is_err())
        && to_erase.trash_items.iter().all(|name| Trashed::folder(&snapshot.store, name).is_none())
}
