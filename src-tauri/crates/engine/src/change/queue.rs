//! Putting a change off until it is safe, and coming back to it.

use std::collections::{HashMap, HashSet};

use api::{Action, Change, Code, Outcome, Position, Problem, QueueItem, Report, SessionResult, Subject};

use super::execute::Executed;
use super::goal::{Item, Want};
use super::journal::Journal;
use super::pass::Pass;
use super::plan::{Entry, Plan};
use super::recover::Recovery;
use crate::catalog::Snapshot;
use crate::own::prompts::Prompts;
use crate::own::queue::{Queue, Queued, Waiting, shelf_deletions};
use crate::own::{Vault, WriteLock, file, history};
use crate::problem::Result;
use crate::{Engine, Run, now};

impl Engine {
    /// Oldest first.
    pub fn queue(&self) -> Result<Vec<QueueItem>> {
        let (snapshot, vault) = (self.catalog.current(), Vault::of(&self.home));
        let half_done = Journal::read(&vault)?.filter(|_| vault.is_interrupted()).and_then(|journal| {
            let subject = |item: &Item| Subject { session_id: item.session.id.clone(), title: item.title.clone() };
            let (subjects, record) = (journal.goals.iter().map(subject).collect(), journal.record?);
            let (undo, reason) = (record.undone.is_some(), Code::HalfDone.into());
            let (at, action) = (record.at, record.action);
            Some(QueueItem { id: None, at, action, undo, subjects, change: None, reason, stuck: false })
        });
        let shelf = shelf_deletions(&self.home, |id| Some(snapshot.sessions.get(id)?.title()));
        let (changes, prompts) = (Queue::read(&vault)?.entries, Prompts::read(&vault)?.to_items(&snapshot));
        Ok(half_done.into_iter().chain(changes.iter().map(Queued::to_item)).chain(prompts).chain(shelf).collect())
    }

    /// Cancels what waits for these conversations: in one queue item, or in all.
    pub fn cancel_queued(&self, ids: &[String], item: Option<u64>, run: &Run<'_>) -> Result<Vec<SessionResult>> {
        let vault = Vault::of(&self.home);
        let mut withdrawn = Vec::new();
        if vault.has_lock_file() {
            let named: HashSet<_> = ids.iter().map(String::as_str).collect();
            let (lock, is_named) = (vault.lock_for(run, &self.disk)?, |id: &str| named.contains(id));
            self.edit_queue(lock.as_ref(), |queue| {
                let changes = queue.withdraw(|entry| item.is_none_or(|id| entry.id == id), is_named).into_iter();
                withdrawn.extend(changes.map(|it| Subject { session_id: it.session.id, title: it.title }));
            })?;
            if item.is_none_or(|id| id == api::PROMPTS_ITEM) {
                withdrawn.extend(self.drop_prompts(lock.as_ref(), is_named)?);
            }
        }
        let titles: HashMap<_, _> = withdrawn.into_iter().map(|it| (it.session_id, it.title)).collect();
        let result = |id: &String| match titles.get(id) {
            Some(title) => result_for(id, title.clone(), run.success(), None),
            None => result_for(id, None, Outcome::Skipped, Some(Code::NotQueued.into())),
        };
        Ok(ids.iter().map(result).collect())
    }

    /// Lets a queue item end terminals and scheduled tasks.
    pub fn let_stop_running(&self, item: u64) -> Result<()> {
        let lock = Vault::of(&self.home).lock(&self.disk)?;
        self.edit_queue(Some(&lock), |queue| {
            queue.entries.iter_mut().filter(|it| it.id == item).for_each(|it| it.stop_running = true)
        })
    }

    /// Applies what is safe now, with a report for each item that was tried. `insist` tries the stuck ones too.
    pub fn run_queue(&self, insist: bool, run: &Run<'_>) -> Result<Vec<Report>> {
        if !Vault::of(&self.home).has_lock_file() {
            return Ok(Vec::new());
        }
        let mut pass = Pass::begin(self, run, insist);
        if let Some(problem) = pass.obstacle.as_ref().filter(|problem| !super::is_temporary(problem)) {
            return Err(problem.clone());
        }
        let mut reports = Vec::new();
        if let Recovery::Spared(report) | Recovery::GivenUp(report) = &pass.recovery {
            reports.push((**report).clone());
        }
        for entry in Queue::read(&pass.vault)?.entries.into_iter().filter(|entry| insist || !entry.is_stuck()) {
            reports.push(pass.run_entry(&entry)?);
            pass.note_half_done();
        }
        if let (Some(lock), None) = (&pass.lock, &pass.obstacle) {
            self.clean_up_after_dsh(lock)?;
        }
        Ok(reports.into_iter().map(|report| pass.as_told(report)).collect())
    }

    /// Without the lock the edit is made on a copy.
    pub(super) fn edit_queue<T>(&self, lock: Option<&WriteLock>, edit: impl FnOnce(&mut Queue) -> T) -> Result<T> {
        let vault = Vault::of(&self.home);
        let before = Queue::read(&vault)?;
        let mut queue = before.clone();
        let result = edit(&mut queue);
        if lock.is_some() && queue != before {
            self.disk.replace_file(&Queue::path(&vault), &file::encode(&queue))?;
        }
        Ok(result)
    }
}

impl Pass<'_> {
    fn run_entry(&mut self, entry: &Queued) -> Result<Report> {
        let snapshot = self.engine.catalog.refresh();
        let mut plan = match Plan::of(&without_lost_anchor(entry.request(), &snapshot), &snapshot, now()) {
            Ok(plan) => plan,
            Err(problem) => {
                let item =
                    |it: &Waiting| Item { session: it.session.clone(), title: it.title.clone(), wants: Vec::new() };
                let mut plan =
                    Plan::reaching(entry.action.clone(), &entry.waiting.iter().map(item).collect::<Vec<_>>());
                plan.leave_out_all(Outcome::Refused, &problem);
                plan
            }
        };
        plan.stop_running = entry.stop_running;
        let places: HashMap<_, _> =
            entry.waiting.iter().enumerate().rev().map(|(at, it)| (&it.session.id, at)).collect();
        let place_of = |planned: &Entry| places.get(&planned.item.session.id).copied();
        if entry.action == Action::Delete && !entry.is_undo() {
            for planned in plan.entries.iter_mut().filter(|it| it.problem.is_none()) {
                if last_prompt_at(&snapshot, planned)
                    != place_of(planned).and_then(|at| entry.waiting[at].last_prompt_at)
                {
                    planned.leave_out(Code::UsedSince.into());
                }
            }
        }
        let Executed { record, erasure } = self.execute_in_rounds(&entry.request(), &mut plan, &snapshot);
        // The plan knows a finding that no longer holds only by its id.
        for item in plan.entries.iter_mut().filter(|it| it.problem.is_some()).map(|it| &mut it.item) {
            if let Some(Waiting { session, title, .. }) = entry.subject_of(&item.session.id) {
                (item.session, item.title) = (session.clone(), title.clone());
            }
        }

        // Each reason gets an entry of its own, in the place of the old one.
        let mut waits: Vec<_> =
            plan.entries.iter().filter_map(|it| Some((place_of(it)?, still_waits(it)?, it))).collect();
        waits.sort_by_key(|&(at, ..)| at);
        // A fix that is done would be reported again, as one whose finding no longer holds.
        let left: Vec<_> = waits.iter().map(|&(.., planned)| planned).collect();
        let change = plan.as_fixes(&left).unwrap_or_else(|| entry.change.clone());
        let template = Queued { change, waiting: Vec::new(), ..entry.clone() };
        let mut rest: Vec<Queued> = Vec::new();
        for (at, reason, _) in waits {
            let waiting = entry.waiting[at].clone();
            match rest.iter_mut().find(|it| it.reason.code == reason.code || it.is_whole()) {
                Some(same) => same.waiting.push(waiting),
                None => rest.push(Queued { waiting: vec![waiting], reason: reason.clone(), ..template.clone() }),
            }
        }
        self.engine.edit_queue(self.lock.as_ref(), |queue| {
            if let Some(at) = queue.entries.iter().position(|it| it == entry) {
                queue.entries.splice(at..=at, rest);
            }
        })?;
        let history_id = record.filter(|record| record.has_way_back()).map(|record| record.id);
        Ok(Report { history_id, erasure, ..plan.report(Outcome::Done) })
    }

    /// Withdraws what `change` overrules, and queues its entries that have to wait. Returns the new item's id.
    /// `done` is the history's record of the other entries.
    pub(super) fn update_queue(
        &self,
        change: &Change,
        plan: &mut Plan,
        snapshot: &Snapshot,
        done: Option<u64>,
    ) -> Option<u64> {
        let is_pointless = |problem: &Problem| matches!(problem.code, Code::Unchanged | Code::NotInTrash);
        let holds = |entry: &&Entry| {
            entry.problem.as_ref().is_none_or(|(outcome, it)| *outcome == Outcome::Queued || is_pointless(it))
        };
        let meant: HashSet<_> = plan.entries.iter().filter(holds).map(|entry| entry.item.session.id.as_str()).collect();
        // Without the lock, which only a preview goes on without, nothing could be written.
        if meant.is_empty() || self.lock.is_none() && self.obstacle.is_some() {
            return None;
        }
        let edited = self.engine.edit_queue(self.lock.as_ref(), |queue| {
            let withdrawn = queue.withdraw(|entry| overrules(change, &entry.change), |id| meant.contains(id));
            (withdrawn, self.enqueue(queue, change, plan, snapshot, done))
        });
        let (withdrawn, id) = match edited {
            Ok(edited) => edited,
            Err(problem) => {
                plan.give_up_waiting(Outcome::Failed, &problem);
                return None;
            }
        };
        // Cancelling the opposite was all that there was to do.
        let withdrawn: HashSet<_> = withdrawn.into_iter().map(|waiting| waiting.session.id).collect();
        for entry in plan.entries.iter_mut().filter(|entry| withdrawn.contains(&entry.item.session.id)) {
            entry.problem.take_if(|(_, problem)| is_pointless(problem));
        }
        id.filter(|_| self.lock.is_some())
    }

    fn enqueue(
        &self,
        queue: &mut Queue,
        change: &Change,
        plan: &Plan,
        snapshot: &Snapshot,
        done: Option<u64>,
    ) -> Option<u64> {
        let waits = |entry: &&Entry| matches!(entry.problem, Some((Outcome::Queued, _))) && !entry.is_journaled;
        let entries: Vec<_> = plan.as_asked().filter(waits).collect();
        let (_, reason) = entries.first()?.problem.clone()?;
        let change = match &plan.undoes {
            Some(record) => Change::Undo { item: Some(record.id) },
            None => plan.as_fixes(&entries).unwrap_or_else(|| change.clone()),
        };
        let action = if plan.action == Action::DeletePermanently { Action::Delete } else { plan.action.clone() };
        let waiting = |entry: &&Entry| Waiting {
            session: entry.item.session.clone(),
            title: entry.item.title.clone(),
            last_prompt_at: (action == Action::Delete).then(|| last_prompt_at(snapshot, entry)).flatten(),
            trash_item: entry.item.wants.iter().find_map(|want| match want {
                Want::Untrashed { item, .. } => Some(item.as_str().to_owned()),
                _ => None,
            }),
        };
        let queued = queue.push(now(), action.clone(), &change, entries.iter().map(waiting).collect(), reason);
        (queued.after, queued.stop_running) = (history::newest_id(&self.vault).ok(), plan.stop_running);
        queued.rest_of = done;
        Some(queued.id)
    }
}

pub(super) fn result_for(id: &str, title: Option<String>, status: Outcome, problem: Option<Problem>) -> SessionResult {
    SessionResult { session_id: id.to_owned(), title, status, problem, subagents: 0 }
}

fn last_prompt_at(snapshot: &Snapshot, entry: &Entry) -> Option<i64> {
    snapshot.find(&entry.item.session).ok()?.summary().ok()?.last_prompt_at
}

/// Why it stays in the queue. What is done, has lost its point or is in the journal does not.
fn still_waits(entry: &Entry) -> Option<&Problem> {
    let (_, problem) = entry.problem.as_ref().filter(|_| !entry.is_journaled)?;
    match problem.code {
        Code::Unchanged
        | Code::NoSuchSession
        | Code::DifferentSession
        | Code::InTrash
        | Code::NotInTrash
        | Code::NoSuchFinding
        | Code::NothingToUndo
        | Code::CannotUndo
        | Code::OriginalGone
        | Code::WithTheRest
        | Code::LaterChange
        | Code::WorkedOnSince
        | Code::RenamedSince
        | Code::TitleStays
        | Code::ReorderedSince
        | Code::PinnedSince
        | Code::JoinedSince => None,
        _ => Some(problem),
    }
}

fn overrules(new: &Change, waiting: &Change) -> bool {
    use Change::{Archive, Delete, DeletePermanently, Move, Pin, Rename, Restore, RestoreFromTrash, Undo, Unpin};
    match (new, waiting) {
        (Undo { .. } | Change::Sync { .. } | Change::Repair { .. } | Change::Relink { .. }, _) => new == waiting,
        (Archive { .. } | Restore { .. }, Archive { .. } | Restore { .. })
        | (Pin { .. } | Unpin { .. }, Pin { .. } | Unpin { .. })
        | (Rename { .. }, Rename { .. })
        | (Move { .. }, Move { .. })
        | (Delete { .. } | DeletePermanently { .. } | Restore { .. } | RestoreFromTrash { .. }, Delete { .. })
        | (RestoreFromTrash { .. }, RestoreFromTrash { .. }) => true,
        _ => false,
    }
}

/// The row that a drop aimed at may have left the workspace since.
fn without_lost_anchor(mut change: Change, snapshot: &Snapshot) -> Change {
    if let Change::Move { to: api::Destination::Workspace(id), position, .. } = &mut change {
        let members =
            snapshot.readable_registry().and_then(|it| it.workspace(id)).map_or(&[][..], |it| &it.session_ids);
        position.take_if(|position| matches!(position, Position::Before(anchor) if !members.contains(anchor)));
    }
    change
}
