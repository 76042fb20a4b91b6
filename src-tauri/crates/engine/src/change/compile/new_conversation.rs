//! The goals that publish a new conversation and give it its place in DSH's list.

use api::{Action, Change, Code, Problem, SessionId, SessionRef, WorkspaceId};
use dsh::log::{Header, Summary};

use super::Steps;
use crate::change::route::Route;
use crate::change::{lists, place_for_new_log};
use crate::goal::{Goal, NewConversation, Slot};
use crate::id_hash::IdHash;
use crate::problem::{Result, require};
use crate::store::prompts::Outbox;
use crate::store::queue::Waiting;

/// Why a new conversation has to wait for its place in DSH's list, if it does.
pub fn cannot_add_to_list(route: &Route) -> Option<Problem> {
    match route {
        Route::Queue(problem) => Some(problem.clone()),
        Route::Live(host) if !host.can("place") || !host.can("record") => Some(Code::CompanionCannot.into()),
        _ => None,
    }
}

impl Steps<'_> {
    /// DSH holds nothing of a new conversation, so its log is written on every route.
    pub(super) fn publish(&mut self, session: &SessionRef, new: &NewConversation) -> Result<()> {
        let (snapshot, id) = (self.snapshot, &session.id);
        let made;
        let (header, summary) = if snapshot.sessions.contains_key(id) {
            let conversation = snapshot.find(session)?;
            (conversation.sound_header()?, &**conversation.summary()?)
        } else {
            made = new.log.clone().map_or_else(|| new.recipe.follow(snapshot, false), Ok)?;
            self.publish_log(place_for_new_log(snapshot, &made.header, made.encoding)?, made.bytes.clone())?;
            (&made.header, &made.summary)
        };
        self.own.links()?.links.insert(IdHash::of(id.as_str()), new.link.clone());
        if !new.prompts.is_empty() {
            let outbox = Outbox { created_at: header.created_at, prompts: new.prompts.clone() };
            self.own.prompts()?.versions.insert(id.clone(), outbox);
        }
        if new.ungrouped_on_purpose && snapshot.settled_registry().is_ok() {
            self.records.stand(id, &Goal::Ungrouped { on_purpose: true })?;
        }
        let Some(reason) = cannot_add_to_list(self.route) else {
            return self.list(header, summary, new.workspace.as_ref());
        };
        // Queued as part of the same change, so that no crash can leave it out of its workspace for good.
        let (now, queue) = (self.now, self.own.queue()?);
        if !queue.entries.iter().flat_map(|entry| &entry.waiting).any(|it| it.about.conversation() == Some(session)) {
            let change = Change::AddToList { sessions: Vec::new(), workspace: new.workspace.clone() };
            let (about, title) = (session.clone().into(), summary.title.clone());
            let waiting = Waiting { about, title, last_prompt_at: None, trash_item: None };
            queue.push(now, Action::AddToList, &change, vec![waiting], reason);
        }
        Ok(())
    }

    pub(super) fn add_to_list(&mut self, session: &SessionRef, workspace: Option<&WorkspaceId>) -> Result<()> {
        let conversation = self.snapshot.find(session)?;
        require(conversation.subagent_of().is_none(), Code::FollowsParent)?;
        self.list(conversation.sound_header()?, conversation.summary()?, workspace)
    }

    /// A place that it has been given meanwhile stands.
    fn list(&mut self, header: &Header, summary: &Summary, workspace: Option<&WorkspaceId>) -> Result<()> {
        let (snapshot, id) = (self.snapshot, &header.id);
        if let Some(workspace) = workspace {
            let registry = snapshot.settled_registry()?;
            let is_unplaced =
                lists::membership(snapshot, &SessionId::from(id.as_str())) == Goal::Ungrouped { on_purpose: false };
            if is_unplaced && registry.workspace(workspace.as_str()).is_some() {
                self.records.stand(
                    &SessionId::from(id.as_str()),
                    &Goal::Member { workspace: workspace.to_owned(), slot: Slot::First },
                )?;
            }
        }
        // DSH's sidebar hides what has no turn, and a version that redoes the first turn has to be found there.
        let mut listed = summary.clone();
        listed.turns = listed.turns.max(1);
        let mut records = self.records.get(&SessionId::from(id.as_str()))?;
        self.ensure_listed(&mut records, header, &listed);
        self.records.set(&SessionId::from(id.as_str()), records)
    }
}
