//! Putting a change off until it is safe, and coming back to it.

use std::collections::HashSet;

use api::{Action, Change, Code, Outcome, Position, Problem, QueueItem, Report, SessionResult, Subject};

use super::goal::{Item, Want};
use super::journal::Journal;
use super::plan::{Entry, Plan};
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
            let (undo, reason) = (record.undone_at.is_some(), Code::HalfDone.into());
            Some(QueueItem { id: None, at: record.at, action: record.action, undo, subjects, reason, stuck: false })
        });
        let shelf = shelf_deletions(&self.home, |id| Some(snapshot.sessions.get(id)?.title()));
        let (changes, prompts) = (Queue::read(&vault)?.entries, Prompts::read(&vault)?.to_items(&snapshot));
        Ok(half_done.into_iter().chain(changes.iter().map(Queued::to_item)).chain(prompts).chain(shelf).collect())
    }

    /// Cancels what waits for these conversations: in one queue item, or in all.
    pub fn cancel_queued(&self, ids: &[String], item: Option<u64>) -> Result<Vec<SessionResult>> {
        let vault = Vault::of(&self.home);
        let mut withdrawn = Vec::new();
        if vault.has_lock_file() {
            let (lock, is_named) = (vault.lock(&self.disk)?, |id: &str| ids.iter().any(|it| it == id));
            self.edit_queue(&lock, |queue| {
                let changes = queue.withdraw(|entry| item.is_none_or(|id| entry.id == id), is_named).into_iter();
                withdrawn.extend(changes.map(|it| Subject { session_id: it.session.id, title: it.title }));
            })?;
            if item.is_none_or(|id| id == api::PROMPTS_ITEM) {
                withdrawn.extend(self.drop_prompts(&lock, is_named)?);
            }
        }
        let result = |id: &String| match withdrawn.iter().find(|it| it.session_id == *id) {
            Some(waiting) => result_for(id, waiting.title.clone(), Outcome::Done, None),
            None => result_for(id, None, Outcome::Skipped, Some(Code::NotQueued.into())),
        };
        Ok(ids.iter().map(result).collect())
    }

    /// Lets a queue item end terminals and scheduled tasks.
    pub fn let_stop_running(&self, item: u64) -> Result<()> {
        let lock = Vault::of(&self.home).lock(&self.disk)?;
        self.edit_queue(&lock, |queue| {
            queue.entries.iter_mut().filter(|it| it.id == item).for_each(|it| it.stop_running = true)
        })
    }

    /// Applies what is safe now, with a report for each item that was tried. `insist` tries the stuck ones too.
    pub fn run_queue(&self, insist: bool, run: &Run<'_>) -> Result<Vec<Report>> {
        let vault = Vault::of(&self.home);
        if !vault.has_lock_file() {
            return Ok(Vec::new());
        }
        self.changing(|| {
            let lock = vault.lock(&self.disk)?;
            let mut obstacle = self.recover_or_wait(&lock)?;
            let mut reports = Vec::new();
            for entry in Queue::read(&vault)?.entries.into_iter().filter(|entry| insist || !entry.is_stuck()) {
                reports.push(self.run_entry(&entry, obstacle.as_ref(), &lock, run)?);
                obstacle = obstacle.or_else(|| vault.journal().exists().then(|| Code::HalfDone.into()));
            }
            if obstacle.is_none() {
                self.clean_up_after_dsh(&lock)?;
            }
            Ok(reports)
        })
    }

    fn run_entry(&self, entry: &Queued, obstacle: Option<&Problem>, lock: &WriteLock, run: &Run<'_>) -> Result<Report> {
        let snapshot = self.catalog.refresh();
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
        let waiting = |planned: &Entry| entry.waiting.iter().find(|it| it.session.id == planned.item.session.id);
        for planned in plan
            .entries
            .iter_mut()
            .filter(|it| entry.action == Action::Delete && !entry.is_undo() && it.problem.is_none())
        {
            if last_prompt_at(&snapshot, planned) > waiting(planned).and_then(|it| it.last_prompt_at) {
                planned.leave_out(Code::UsedSince.into());
            }
        }
        let report = self.execute_in_rounds(&entry.request(), &mut plan, &snapshot, obstacle, lock, run);
        self.edit_queue(lock, |queue| {
            // Each reason gets an entry of its own, in the place of the old one.
            let mut rest: Vec<Queued> = Vec::new();
            for (planned, reason) in plan.entries.iter().filter_map(|it| Some((waiting(it)?, still_waits(it)?))) {
                match rest.iter_mut().find(|it| it.reason.code == reason.code || it.is_whole()) {
                    Some(same) => same.waiting.push(planned.clone()),
                    None => {
                        rest.push(Queued { waiting: vec![planned.clone()], reason: reason.clone(), ..entry.clone() })
                    }
                }
            }
            rest.iter_mut().for_each(|it| it.waiting.sort_by_key(|one| entry.waiting.iter().position(|it| it == one)));
            if let Some(at) = queue.entries.iter().position(|it| it == entry) {
                queue.entries.splice(at..=at, rest);
            }
        })?;
        Ok(report)
    }

    /// A request overrules what waits for the same conversations and says otherwise. Returns their ids.
    pub(super) fn overrule_queued(&self, lock: &WriteLock, change: &Change, plan: &Plan) -> Result<HashSet<String>> {
        let is_meant = |entry: &&Entry| {
            entry.problem.as_ref().is_none_or(|(_, it)| matches!(it.code, Code::Unchanged | Code::NotInTrash))
        };
        let ids: HashSet<_> =
            plan.entries.iter().filter(is_meant).map(|entry| entry.item.session.id.as_str()).collect();
        let mut withdrawn = Vec::new();
        self.edit_queue(lock, |queue| {
            withdrawn = queue.withdraw(|entry| overrules(change, &entry.change), |id| ids.contains(id))
        })?;
        Ok(withdrawn.into_iter().map(|waiting| waiting.session.id).collect())
    }

    /// Queues the entries of `plan` that have to wait, and returns the last item's id.
    pub(super) fn enqueue(
        &self,
        lock: &WriteLock,
        change: &Change,
        plan: &Plan,
        snapshot: &Snapshot,
    ) -> Result<Option<u64>> {
        let change =
            plan.undoes.as_ref().map_or_else(|| change.clone(), |record| Change::Undo { item: Some(record.id) });
        let action = if plan.action == Action::DeletePermanently { Action::Delete } else { plan.action.clone() };
        let queued = plan.as_asked().filter(|entry| matches!(entry.problem, Some((Outcome::Queued, _))));
        let queued: Vec<_> = queued.filter_map(|entry| Some((entry, still_waits(entry)?))).collect();
        let change = plan.as_fixes(&queued.iter().map(|(entry, _)| *entry).collect::<Vec<_>>()).unwrap_or(change);
        let waiting = |(entry, _): &(&Entry, _)| Waiting {
            session: entry.item.session.clone(),
            title: entry.item.title.clone(),
            last_prompt_at: (action == Action::Delete).then(|| last_prompt_at(snapshot, entry)).flatten(),
            trash_item: entry.item.wants.iter().find_map(|want| match want {
                Want::Untrashed { item, .. } => Some(item.as_str().to_owned()),
                _ => None,
            }),
        };
        let erased = plan.active().filter_map(|entry| entry.item.doomed()).flat_map(|doomed| doomed.everyone());
        let erased: HashSet<_> = erased.map(|session| session.id.as_str()).collect();
        let mut id = None;
        self.edit_queue(lock, |queue| {
            queue.forget(|id| erased.contains(id));
            if let Some((_, reason)) = queued.first() {
                queue.push(now(), action.clone(), &change, queued.iter().map(waiting).collect(), (*reason).clone());
                if let Some(entry) = queue.entries.last_mut() {
                    entry.stop_running = plan.stop_running;
                    id = Some(entry.id);
                }
            }
        })?;
        Ok(id)
    }

    /// To undo the newest change while it is still waiting is to cancel it.
    pub(super) fn undo_queued(&self, lock: &WriteLock) -> Result<Option<Report>> {
        let vault = Vault::of(&self.home);
        let newest_done = history::readable(&vault)?.find(|record| record.undone_at.is_none()).map(|record| record.at);
        let newest = Queue::read(&vault)?.entries.into_iter().rfind(|it| !it.is_undo() && it.action != Action::Enlist);
        let Some(entry) = newest.filter(|entry| Some(entry.at) >= newest_done) else { return Ok(None) };
        let mut withdrawn = Vec::new();
        self.edit_queue(lock, |queue| withdrawn = queue.withdraw(|it| it.id == entry.id, |_| true))?;
        let results =
            withdrawn.into_iter().map(|it| result_for(&it.session.id, it.title, Outcome::Done, None)).collect();
        Ok(Some(Report {
            status: Outcome::Done,
            action: entry.action,
            results,
            history_id: None,
            queue_id: Some(entry.id),
            tally: None,
            erasure: None,
        }))
    }

    fn edit_queue(&self, _: &WriteLock, edit: impl FnOnce(&mut Queue)) -> Result<()> {
        let vault = Vault::of(&self.home);
        let before = Queue::read(&vault)?;
        let mut queue = before.clone();
        edit(&mut queue);
        if queue == before { Ok(()) } else { self.disk.replace_file(&Queue::path(&vault), &file::encode(&queue)) }
    }
}

fn result_for(id: &str, title: Option<String>, status: Outcome, problem: Option<Problem>) -> SessionResult {
    SessionResult { session_id: id.to_owned(), title, status, problem, subagents: 0 }
}

fn last_prompt_at(snapshot: &Snapshot, entry: &Entry) -> Option<i64> {
    snapshot.find(&entry.item.session).ok()?.summary().ok()?.last_prompt_at
}

/// Why it stays in the queue. What is done, has lost its point or is in the journal does not.
fn still_waits(entry: &Entry) -> Option<&Problem> {
    use Code::{CannotUndo, DifferentSession, InTrash, NoSuchSession, NotInTrash, NothingToUndo, Unchanged};
    let (_, problem) = entry.problem.as_ref().filter(|_| !entry.is_journaled)?;
    Some(problem).filter(|it| {
        !matches!(
            it.code,
            Unchanged
                | NoSuchSession
                | DifferentSession
                | InTrash
                | NotInTrash
                | NothingToUndo
                | CannotUndo
                | Code::NoSuchFinding
        )
    })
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
