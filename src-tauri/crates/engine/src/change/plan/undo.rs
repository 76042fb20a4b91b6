//! The plan that undoes a change. It gives back what that change found, or says what stands in the way.

use std::cell::LazyCell;

use api::{Action, Code, HistoryItem, Outcome, Problem};

use super::Plan;
use crate::catalog::{Snapshot, works_in};
use crate::change::goal::{Item, Want};
use crate::change::{is_temporary, standing};
use crate::hash::HashSet;
use crate::own::history::{self, Later, Record};
use crate::own::queue::Queue;
use crate::own::trash::Trashed;
use crate::problem::{Result, require};

pub fn undo(snapshot: &Snapshot, id: Option<u64>) -> Result<Plan> {
    let (vault, queue) = (&snapshot.vault, Queue::read(&snapshot.vault)?);
    let record = history::to_undo(vault, id, &queue)?;
    let mut plan = Plan::reaching(record.action.clone(), &record.undo);
    for entry in &mut plan.entries {
        if entry.item.wants == [Want::Never] && record.has_way_back() {
            // A repair without which DSH cannot start stays, and the rest of its change is undone around it.
            entry.problem = Some((Outcome::Skipped, Code::WouldStopDsh.into()));
        }
    }
    // A later change that only waits to be undone is no refusal: this one waits behind it.
    let wait_of = |id: u64| queue.undo_of(id).map(|entry| &entry.reason).filter(|reason| is_temporary(reason));
    let later = history::later_than(vault, record.id)?.in_the_way_of(&record, snapshot);
    if let Some(&id) = later.iter().rfind(|&&id| wait_of(id).is_none()).or(later.last()) {
        plan.blocked_by = Record::read(vault, id)?.map(|record| record.to_item().into());
        let code = refusal_behind(plan.blocked_by.as_deref());
        match wait_of(id) {
            Some(reason) => plan.leave_out_all(Outcome::Queued, reason),
            None => plan.leave_out_all(Outcome::Refused, &Problem::from(code).because(format!("change {id}"))),
        }
    } else if let Err(problem) = require_way_back(snapshot, &record) {
        plan.leave_out_all(Outcome::Refused, &problem);
    }
    for entry in plan.entries.iter_mut().filter(|entry| entry.problem.is_none()) {
        if let Err(problem) = require_as_left(snapshot, &record, &entry.item) {
            entry.leave_out(problem);
        }
    }
    Ok(Plan { undoes: Some(record), ..plan })
}

/// Newest first, each with what its undo would be refused for.
pub fn history(snapshot: &Snapshot) -> Result<Vec<HistoryItem>> {
    let trashed = LazyCell::new(|| {
        let items = Trashed::all(&snapshot.vault).unwrap_or_default();
        items.iter().map(|item| item.session().id).collect::<HashSet<_>>()
    });
    let require_possible = |record: &Record| {
        require_way_back(snapshot, record)?;
        for item in &record.undo {
            let (id, comes_back) = (&item.session.id, matches!(item.wants[..], [Want::Untrashed { .. }]));
            require(
                comes_back || record.unfinished || snapshot.sessions.contains_key(id) || !trashed.contains(id),
                Code::InTrash,
            )?;
            require_as_left(snapshot, record, item)?;
        }
        Ok::<_, Problem>(())
    };
    let (mut items, mut later) = (Vec::<HistoryItem>::new(), Later::default());
    for record in history::readable(&snapshot.vault)? {
        let mut item = record.to_item();
        if record.has_way_back() {
            item.blocked_by = later.in_the_way_of(&record, snapshot).last().copied();
            item.obstacle = match item.blocked_by {
                Some(id) => Some(refusal_behind(items.iter().rfind(|later| later.id == id))),
                None => require_possible(&record).err().map(|problem| problem.code),
            };
            item.can_undo = item.obstacle.is_none();
        }
        later.add(&record);
        items.push(item);
    }
    Ok(items)
}

fn refusal_behind(later: Option<&HistoryItem>) -> Code {
    if later.is_some_and(|later| later.action == Action::Delete) { Code::InTrash } else { Code::LaterChange }
}

fn require_way_back(snapshot: &Snapshot, record: &Record) -> Result<()> {
    require(record.has_originals(&snapshot.home, &snapshot.vault), Code::OriginalGone)?;
    require_no_newcomer(snapshot, record)
}

/// What the user has done in DSH is in no history, and shows only in the home.
fn require_as_left(snapshot: &Snapshot, record: &Record, item: &Item) -> Result<()> {
    let (id, Ok(stored)) = (&item.session.id, snapshot.find(&item.session)) else { return Ok(()) };
    let require_title = |others: &[&Option<String>]| {
        let now = &stored.summary()?.title;
        if *now == item.title || others.contains(&now) {
            return Ok(());
        }
        Err(Problem::from(Code::RenamedSince).because(now.as_deref().unwrap_or_default()))
    };
    let require_no_pin = || require(record.unfinished || standing::pin(snapshot, id).is_none(), Code::PinnedSince);
    for want in &item.wants {
        match (want, &record.action) {
            (Want::Titled(before), Action::Rename) => {
                require_title(&[before])?;
                let summary = stored.summary()?;
                require(
                    before.is_some() || summary.title.is_none() || summary.only_titles_from.is_some(),
                    Code::TitleStays,
                )?;
            }
            (Want::Trashed { extent, .. }, action) => {
                extent.iter().try_for_each(|extent| extent.require_within(stored))?;
                if matches!(action, Action::Version { .. }) {
                    require_title(&[]).and_then(|()| require_no_pin())?;
                }
            }
            (Want::Member { workspace, .. }, Action::Reorder) => {
                let list = snapshot.standings().members.get(workspace).zip(record.ranks_issued);
                let is_moved = list.is_some_and(|(list, issued)| list.was_placed_after(id, issued));
                require(record.unfinished || !is_moved, Code::ReorderedSince)?;
            }
            (Want::Pinned(_), Action::Unpin) => {
                require(standing::archive_mark(snapshot, id).is_none(), Code::ArchivedCannotBePinned)?;
                require_no_pin()?;
            }
            (Want::Archived { .. } | Want::Pinned(_), _) => require_no_pin()?,
            _ => {}
        }
    }
    Ok(())
}

/// A workspace that goes back to its old folder, or goes altogether, would strand what has joined it since.
fn require_no_newcomer(snapshot: &Snapshot, record: &Record) -> Result<()> {
    let Some(registry) = snapshot.readable_registry() else { return Ok(()) };
    let going: HashSet<_> = record.undo.iter().map(|item| &item.session.id).collect();
    let refills = |id: &String| {
        let mut wants = record.undo.iter().flat_map(|item| &item.wants);
        wants.any(|want| matches!(want, Want::Member { workspace, .. } if workspace == id))
    };
    // Every item of a relink has the same goals for the workspace.
    for want in record.undo.first().into_iter().flat_map(|item| &item.wants) {
        let left = match want {
            // The user has removed it since, and it would come back without its members.
            Want::Workspace { id, record: None, .. } if registry.workspace(id).is_none() && !refills(id) => {
                return Err(Code::NoSuchWorkspace.into());
            }
            Want::Workspace { id, path, .. } => registry.workspace(id).filter(|now| now.path != *path),
            Want::NoWorkspaceIfEmpty(id) => registry.workspace(id),
            _ => None,
        };
        // Undoing a repair gives back a workspace that showed nothing, and the doctor finds that again.
        let Some(workspace) = left.filter(|_| !matches!(record.action, Action::Repair | Action::Sync)) else {
            continue;
        };
        for id in workspace.session_ids.iter().filter(|id| !going.contains(id)) {
            if let Some(stored) = snapshot.sessions.get(id).filter(|stored| works_in(stored, &workspace.path)) {
                return Err(Problem::from(Code::JoinedSince).because(stored.title().unwrap_or_else(|| id.clone())));
            }
        }
    }
    Ok(())
}
