//! Planners turn a request into goals and the goals that undo them. They read, and write nothing.

mod erase;
mod organize;
mod relink;
mod repair;
mod trash;
mod undo;
mod version;

use std::collections::HashSet;

use api::{Action, Change, Code, Erasure, HistoryItem, Outcome, Problem, Report, SessionRef, SessionResult};
pub use repair::next_round;
pub use undo::history;
pub use version::version_of;

use super::goal::{Item, Want};
use crate::catalog::Snapshot;
use crate::own::history::{self, Record, Undoing, Undone};
use crate::own::trash::Trashed;
use crate::problem::Result;

pub struct Plan {
    pub action: Action,
    /// In the order that they are carried out.
    pub entries: Vec<Entry>,
    /// For an undo, the change that it undoes.
    pub undoes: Option<Record>,
    /// For an undo, the later change that stands in its way.
    blocked_by: Option<Box<HistoryItem>>,
    is_automatic: bool,
    /// For a permanent delete, what is known before it.
    pub erasure: Option<Erasure>,
    pub repairs: Option<repair::Repairs>,
    /// For a later round of a repair, the record of the earlier ones.
    pub extends: Option<Record>,
    /// If one entry has to wait, all do.
    pub waits_together: bool,
    /// The user has said that it may end terminals and scheduled tasks.
    pub stop_running: bool,
}

pub struct Entry {
    pub item: Item,
    pub undo: Vec<Want>,
    /// Its place in the request, which is its place in the report.
    asked: usize,
    subagents: usize,
    /// Why it is left out.
    pub problem: Option<(Outcome, Problem)>,
    /// It is half done, and waits in the journal and not in the queue.
    pub is_journaled: bool,
}

/// What a planner decides for one conversation.
#[derive(Default)]
struct Goals {
    wants: Vec<Want>,
    undo: Vec<Want>,
    subagents: usize,
    /// If the change gives it a new one.
    title: Option<String>,
}

impl Goals {
    fn new(wants: impl Into<Vec<Want>>, undo: impl Into<Vec<Want>>) -> Self {
        Self { wants: wants.into(), undo: undo.into(), ..Self::default() }
    }
}

impl Entry {
    fn new(asked: usize, session: SessionRef, title: Option<String>, goals: Result<Goals>) -> Self {
        let problem = goals.as_ref().err().cloned();
        let goals = goals.unwrap_or_default();
        let item = Item { session, title: goals.title.or(title), wants: goals.wants };
        let mut entry =
            Self { item, undo: goals.undo, asked, subagents: goals.subagents, problem: None, is_journaled: false };
        problem.into_iter().for_each(|problem| entry.leave_out(problem));
        entry
    }

    pub fn leave_out(&mut self, problem: Problem) {
        let outcome = match problem.code {
            Code::Unchanged => Outcome::Skipped,
            _ if super::is_temporary(&problem) => Outcome::Queued,
            _ => Outcome::Refused,
        };
        self.problem = Some((outcome, problem));
    }
}

impl Plan {
    pub fn of(change: &Change, snapshot: &Snapshot, now: i64) -> Result<Self> {
        let mut plan = match change {
            Change::Archive { sessions } => organize::archive(snapshot, sessions, now),
            Change::Restore { sessions } => organize::restore(snapshot, sessions),
            Change::Pin { sessions } => organize::pin(snapshot, sessions),
            Change::Unpin { sessions } => organize::unpin(snapshot, sessions),
            Change::Rename { session, title } => organize::rename(snapshot, session, title),
            Change::Move { sessions, to, position } => organize::relocate(snapshot, sessions, to, position.as_ref()),
            Change::NewVersion { source, revision, identity } => {
                version::version(snapshot, source, revision, identity.as_ref(), now)
            }
            Change::Enlist { sessions, workspace } => version::enlist(snapshot, sessions, workspace.as_ref()),
            Change::Delete { sessions } => trash::delete(snapshot, sessions),
            Change::RestoreFromTrash { items, to, replace } => trash::restore(snapshot, items, to.as_ref(), *replace)?,
            Change::DeletePermanently { sessions } => erase::sessions(snapshot, sessions)?,
            Change::EmptyTrash { items } => erase::trash_items(snapshot, items)?,
            Change::ExpireTrash { items } => Self { is_automatic: true, ..erase::trash_items(snapshot, items)? },
            Change::Sync { .. } | Change::Repair { .. } => next_round(snapshot, change, &repair::Repairs::default())?,
            Change::Relink { from, to } => relink::relink(snapshot, from, to)?,
            Change::Undo { item } => undo::undo(snapshot, *item)?,
        };
        if snapshot.has_other_backend {
            plan.leave_out_all(Outcome::Refused, &Problem::from(Code::OtherBackend).at(snapshot.home.sessions()));
        }
        Ok(plan)
    }

    fn new(action: Action, entries: Vec<Entry>) -> Self {
        Self {
            action,
            entries,
            undoes: None,
            blocked_by: None,
            is_automatic: false,
            erasure: None,
            repairs: None,
            extends: None,
            waits_together: false,
            stop_running: false,
        }
    }

    /// Goals that were decided earlier.
    pub fn reaching(action: Action, items: &[Item]) -> Self {
        let entry = |(asked, item): (usize, &Item)| {
            Entry::new(asked, item.session.clone(), item.title.clone(), Ok(Goals::new(item.wants.clone(), [])))
        };
        Self::new(action, items.iter().enumerate().map(entry).collect())
    }

    /// One entry for each conversation, however often it was named.
    fn for_each(
        action: Action,
        snapshot: &Snapshot,
        sessions: &[SessionRef],
        mut goals: impl FnMut(&SessionRef) -> Result<Goals>,
    ) -> Self {
        let mut seen = HashSet::new();
        let entry = |(asked, session): (usize, &SessionRef)| {
            let stored = snapshot.find(session).ok();
            let session = stored.map_or_else(|| session.clone(), |stored| stored.reference(&session.id));
            // The history and the trash name it, also when DSH's cache does not.
            stored.filter(|stored| stored.title().is_none()).map(|stored| stored.summary());
            let goals = goals(&session);
            Entry::new(asked, session, stored.and_then(|stored| stored.title()), goals)
        };
        Self::new(action, sessions.iter().filter(|session| seen.insert(&session.id)).enumerate().map(entry).collect())
    }

    pub fn active(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(|entry| entry.problem.is_none())
    }

    pub fn items(&self) -> Vec<Item> {
        self.active().map(|entry| entry.item.clone()).collect()
    }

    pub fn has_work(&self) -> bool {
        self.active().next().is_some()
    }

    pub fn refusal(&self) -> Option<&Problem> {
        self.refusals().next()
    }

    /// Why entries that have something to do were left out, for now or for good.
    pub fn refusals(&self) -> impl Iterator<Item = &Problem> {
        let problems = self.entries.iter().filter_map(|entry| entry.problem.as_ref());
        problems.filter(|(outcome, _)| *outcome != Outcome::Skipped).map(|(_, problem)| problem)
    }

    pub fn leave_out_all(&mut self, outcome: Outcome, problem: &Problem) {
        for entry in self.entries.iter_mut().filter(|entry| entry.problem.is_none()) {
            entry.problem = Some((outcome, problem.clone()));
        }
    }

    /// The history's record once the active entries are done.
    pub fn record(&self, snapshot: &Snapshot, now: i64) -> Result<Record> {
        if let Some(undone) = &self.undoes {
            let left: HashSet<_> =
                self.entries.iter().filter(|it| it.problem.is_some()).map(|it| &it.item.session).collect();
            let whole = distinct(undone.undo.iter().filter(|item| !left.contains(&item.session)));
            let how_much = match (self.has_work(), undone.count.saturating_sub(whole)) {
                (false, _) => Undone::Nothing,
                (true, 0) => Undone::All,
                (true, _) => Undone::Part,
            };
            return Ok(Record { undone: Some(Undoing { at: now, how_much }), ..undone.clone() });
        }
        let undoable = self.active().filter(|entry| !entry.undo.is_empty());
        let mut undo: Vec<_> = undoable.map(|entry| Item { wants: entry.undo.clone(), ..entry.item.clone() }).collect();
        undo.reverse();
        if let Some(earlier) = self.extends.clone() {
            // The records to go back to are those from before the first round.
            let has_records = |item: &Item| item.wants.iter().any(|want| matches!(want, Want::Records(_)));
            undo.retain(|item| {
                !has_records(item) || !earlier.undo.iter().any(|it| it.session.id == item.session.id && has_records(it))
            });
            undo.extend(earlier.undo);
            return Ok(Record { count: distinct(undo.iter()), undo, ..earlier });
        }
        Ok(Record {
            id: history::newest_id(&snapshot.vault)? + 1,
            at: now,
            action: self.action.clone(),
            count: distinct(self.active().map(|entry| &entry.item)),
            undo,
            undone: None,
            ranks_issued: self.ranks_issued(snapshot),
            automatic: self.is_automatic,
            unfinished: false,
        })
    }

    /// Each row that is reordered takes one.
    pub fn ranks_issued(&self, snapshot: &Snapshot) -> Option<i64> {
        match (&self.action, &self.active().next()?.item.wants[..]) {
            (Action::Reorder, [Want::Member { workspace, .. }]) => {
                Some(snapshot.standings().members.get(workspace)?.issued() + self.active().count() as i64)
            }
            _ => None,
        }
    }

    pub fn as_asked(&self) -> impl Iterator<Item = &Entry> {
        let mut entries: Vec<_> = self.entries.iter().collect();
        entries.sort_by_key(|entry| entry.asked);
        entries.into_iter()
    }

    /// `outcome` is that of the entries which were not left out.
    pub fn report(&self, outcome: Outcome) -> Report {
        let result = |entry: &Entry| SessionResult {
            session_id: entry.item.session.id.clone(),
            title: entry.item.title.clone(),
            status: entry.problem.as_ref().map_or(outcome, |(outcome, _)| *outcome),
            problem: entry.problem.as_ref().map(|(_, problem)| problem.clone()),
            subagents: entry.subagents,
        };
        let loses_pin = |entry: &&Entry| {
            let goes_ahead = entry.problem.as_ref().is_none_or(|(outcome, _)| *outcome == Outcome::Queued);
            goes_ahead
                && self.action == Action::Archive
                && entry.undo.iter().any(|want| matches!(want, Want::Pinned(_)))
        };
        Report {
            tally: self.tally(),
            cures: self.cures(),
            unpinned: self.as_asked().filter(loses_pin).map(|entry| entry.item.session.id.clone()).collect(),
            blocked_by: self.blocked_by.clone(),
            ..Report::new(self.told_action(), self.as_asked().map(result).collect())
        }
    }

    /// Leaves out all that was still to be done, for a problem of the whole change.
    pub fn stop(&mut self, problem: &Problem) {
        // Nothing is ever erased later, behind the user's back. And a version that is planned later would be one of
        // another history than the user saw.
        let can_wait = !matches!(self.action, Action::EmptyTrash | Action::Version { .. }) || self.undoes.is_some();
        let outcome = match problem.code {
            Code::Cancelled => Outcome::Skipped,
            _ if super::is_temporary(problem) && can_wait => Outcome::Queued,
            _ if super::is_temporary(problem) => Outcome::Refused,
            Code::Busy => Outcome::Refused,
            _ => Outcome::Failed,
        };
        if problem.code == Code::Cancelled {
            self.give_up_waiting(outcome, problem);
        }
        self.leave_out_all(outcome, problem);
    }

    /// For the entries that were to be queued.
    pub fn give_up_waiting(&mut self, outcome: Outcome, problem: &Problem) {
        for entry in self.entries.iter_mut().filter(|entry| !entry.is_journaled) {
            if matches!(entry.problem, Some((Outcome::Queued, _))) {
                entry.problem = Some((outcome, problem.clone()));
            }
        }
    }

    /// Tells a conversation in the trash from one that is gone. An undo waits for the first and passes over the second.
    pub fn explain_missing(&mut self, snapshot: &Snapshot) -> Result<()> {
        let is_missing = |entry: &&mut Entry| matches!(&entry.problem, Some((_, it)) if it.code == Code::NoSuchSession);
        let missing: Vec<_> = self.entries.iter_mut().filter(is_missing).collect();
        let trash = if missing.is_empty() { Vec::new() } else { Trashed::all(&snapshot.vault)? };
        let trashed: HashSet<_> = trash.iter().map(|item| item.session().id).collect();
        for entry in missing {
            if trashed.contains(&entry.item.session.id) {
                entry.leave_out(Code::InTrash.into());
            } else if self.undoes.is_some() {
                entry.problem = Some((Outcome::Skipped, Code::NoSuchSession.into()));
            }
        }
        Ok(())
    }
}

/// A repair has an item for each cure, and so can have several for one conversation.
fn distinct<'a>(items: impl Iterator<Item = &'a Item>) -> usize {
    items.map(|item| &item.session).collect::<HashSet<_>>().len()
}
