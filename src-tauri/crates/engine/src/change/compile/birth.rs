//! The goals that publish a new conversation and give it its place in DSH's list.

use api::{Action, Change, Code, Problem, SessionRef};
use dsh::log::{Header, Summary};

use super::{FileOp, Steps};
use crate::change::birth::Birth;
use crate::change::goal::Want;
use crate::change::route::Route;
use crate::change::slot::{Print, Slot};
use crate::change::standing;
use crate::own::prompts::Outbox;
use crate::own::queue::Waiting;
use crate::problem::{Result, require};

/// Why a new conversation has to wait for its place in DSH's list, if it does.
pub fn cannot_enlist(route: &Route) -> Option<Problem> {
    match route {
        Route::Queue(problem) => Some(problem.clone()),
        Route::Live(host) if !host.can("place") || !host.can("record") => Some(Code::CompanionCannot.into()),
        _ => None,
    }
}

impl Steps<'_> {
    /// DSH holds nothing of a new conversation, so its log is written on every route.
    pub(super) fn publish(&mut self, session: &SessionRef, birth: &Birth) -> Result<()> {
        let (snapshot, id) = (self.snapshot, &session.id);
        let made;
        let (header, summary) = if snapshot.sessions.contains_key(id) {
            let stored = snapshot.find(session)?;
            (stored.sound_header()?, &**stored.summary()?)
        } else {
            made = birth.log.clone().map_or_else(|| birth.recipe.follow(snapshot, false), Ok)?;
            let dir = snapshot.home.session_dir(made.header.cwd.as_deref(), id);
            self.vacate(&dir)?;
            self.files.push(FileOp::Publish { dir, log: made.clone() });
            (&made.header, &made.summary)
        };
        self.own.links()?.links.insert(Print::of(id), birth.link.clone());
        if !birth.prompts.is_empty() {
            let outbox = Outbox { created_at: header.created_at, prompts: birth.prompts.clone() };
            self.own.prompts()?.versions.insert(id.clone(), outbox);
        }
        if birth.ungrouped_on_purpose && snapshot.settled_registry().is_ok() {
            self.records.stand(id, &Want::Ungrouped { on_purpose: true })?;
        }
        let Some(reason) = cannot_enlist(self.route) else {
            return self.list(header, summary, birth.workspace.as_deref());
        };
        // Queued as part of the same change, so that no crash can leave it out of its workspace for good.
        let (now, queue) = (self.now, self.own.queue()?);
        if !queue.entries.iter().flat_map(|entry| &entry.waiting).any(|it| it.session == *session) {
            let change = Change::Enlist { sessions: Vec::new(), workspace: birth.workspace.clone() };
            let (session, title) = (session.clone(), summary.title.clone());
            let waiting = Waiting { session, title, last_prompt_at: None, trash_item: None };
            queue.push(now, Action::Enlist, &change, vec![waiting], reason);
        }
        Ok(())
    }

    pub(super) fn enlist(&mut self, session: &SessionRef, workspace: Option<&str>) -> Result<()> {
        let stored = self.snapshot.find(session)?;
        require(stored.subagent_of().is_none(), Code::FollowsParent)?;
        self.list(stored.sound_header()?, stored.summary()?, workspace)
    }

    /// A place that it has been given meanwhile stands.
    fn list(&mut self, header: &Header, summary: &Summary, workspace: Option<&str>) -> Result<()> {
        let (snapshot, id) = (self.snapshot, &header.id);
        if let Some(workspace) = workspace {
            let registry = snapshot.settled_registry()?;
            let is_unplaced = standing::membership(snapshot, id) == Want::Ungrouped { on_purpose: false };
            if is_unplaced && registry.workspace(workspace).is_some() {
                self.records.stand(id, &Want::Member { workspace: workspace.to_owned(), slot: Slot::First })?;
            }
        }
        // DSH's sidebar hides what has no turn, and a version that redoes the first turn has to be found there.
        let mut listed = summary.clone();
        listed.turns = listed.turns.max(1);
        let mut records = self.records.get(id)?;
        self.ensure_listed(&mut records, header, &listed);
        self.records.set(id, records)
    }
}
