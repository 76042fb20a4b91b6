//! The user's next prompt: kept while it is written, and handed to DSH once.

use std::collections::BTreeMap;

use api::{Activity, Code, Delivery, Problem, SendReply, SessionId, SessionRef, Unsaid};
use dsh::log::Fate;
use parking_lot::Mutex;

use super::glimpse::one_line;
use crate::catalog::Catalog;
use crate::goal::Digest;
use crate::host::Hosts;
use crate::problem::{Or, Result, require};
use crate::run::{Mode, Run};
use crate::store::desk::{Desk, Draft};
use crate::store::prompts::Prompts;

pub struct Replies {
    pub desk: Desk,
    editing: Mutex<()>,
}

impl Replies {
    pub fn new(desk: Desk) -> Self {
        Self { desk, editing: Mutex::default() }
    }

    /// A conversation that is gone gets none, since a permanent delete would no longer find it.
    pub fn save_draft(&self, catalog: &Catalog, session: &SessionRef, text: String) -> Result<()> {
        require(text.len() <= api::REPLY_BYTES, Code::ReplyTooLong)?;
        catalog.current().find(session)?;
        self.edit(session, |draft| {
            // The same words, typed anew, are another reply.
            if text.is_empty() {
                draft.unconfirmed.clear();
            }
            draft.text = text;
        })
    }

    pub fn send(&self, catalog: &Catalog, hosts: &Hosts, reply: &SendReply, run: &Run<'_>) -> Result<Delivery> {
        let SendReply { session, text, after_turn } = reply;
        require(!text.trim().is_empty(), Code::EmptyReply)?;
        require(text.len() <= api::REPLY_BYTES, Code::ReplyTooLong)?;
        let snapshot = catalog.current();
        let conversation = snapshot.find(session)?;
        require(conversation.sound_header()?.subagent_of().is_none(), Code::SubagentTakesNoReply)?;
        snapshot.require_unique(&session.id)?;
        snapshot.require_not_archived(&session.id)?;
        // The reply would overtake them. The queue says why they cannot be read.
        let waiting = Prompts::read(&snapshot.store).unwrap_or_default().to_items(&snapshot);
        let mut versions = waiting.iter().flat_map(|item| &item.subjects);
        require(versions.all(|it| it.session_id.as_str() != session.id.as_str()), Code::PromptsWait)?;
        let (companion, session) = (hosts.taker()?, conversation.reference(&session.id));
        if run.mode == Mode::Preview {
            return Ok(Delivery::Sent);
        }
        // Only so that the texts of earlier replies do not pile up.
        _ = self.unsaid(catalog, hosts, &session);
        // On disk first: DSH takes an id once, so the same id makes it safe to try again, also after a crash.
        let digest = Digest::of(format!("{} {}", after_turn.unwrap_or(0), text.trim()).as_bytes());
        let request_id = self.edit(&session, |draft| {
            // While the box holds a text, the user may still send that one again.
            draft.unconfirmed.retain(|(earlier, _)| *earlier == digest || !draft.text.is_empty());
            let known = draft.unconfirmed.iter().find(|(earlier, _)| *earlier == digest).map(|(_, id)| id.clone());
            known.unwrap_or_else(|| {
                let id = uuid::Uuid::new_v4().to_string();
                draft.unconfirmed.push((digest.clone(), id.clone()));
                id
            })
        })?;
        let sent = companion.prompt(&session.id, &request_id, &[dsh::content::text_block(text)]);
        let delivery = sent.map_err(|problem| match problem.code {
            Code::DshCannotLoad => problem,
            _ => Problem::from(Code::ReplyUnconfirmed).because(problem),
        })?;
        let is_meant_anew = || match fate(catalog, &session, &request_id) {
            // DSH had it, and exited before the model did.
            Ok(Some(Fate::Dropped)) => true,
            // The conversation has moved on, so only a text that is still in the box is a second try.
            Ok(Some(Fate::Followed)) => self.desk.draft(&session).is_ok_and(|it| it.text.trim() != text.trim()),
            _ => false,
        };
        if delivery == Delivery::SentBefore && is_meant_anew() {
            self.edit(&session, |draft| draft.unconfirmed.retain(|(earlier, _)| *earlier != digest))?;
            return self.send(catalog, hosts, reply, run);
        }
        let cleared = self.edit(&session, |draft| {
            if draft.text.trim() == text.trim() {
                draft.text.clear();
            }
            draft.unconfirmed.retain(|(earlier, _)| *earlier != digest && !draft.text.is_empty());
            draft.sent.push((request_id.clone(), text.to_owned()));
        });
        // It has arrived, whatever becomes of the draft.
        cleared.unwrap_or_else(|problem| tracing::warn!(%problem, "a draft that was sent stays"));
        Ok(delivery)
    }

    /// It forgets those that the model has been sent.
    pub fn unsaid(&self, catalog: &Catalog, hosts: &Hosts, session: &SessionRef) -> Result<Vec<Unsaid>> {
        let (mut unsaid, mut said) = (Vec::new(), Vec::new());
        for (id, text) in self.desk.draft(session)?.sent {
            let is_cut_short = || {
                let snapshot = catalog.current();
                snapshot
                    .find(session)
                    .is_ok_and(|it| hosts.last_seen().activity(&session.id, it) == Activity::Interrupted)
            };
            match fate(catalog, session, &id)? {
                Some(Fate::Said | Fate::Followed) => said.push(id),
                Some(Fate::Taken) if !is_cut_short() => {}
                fate => unsaid.push(Unsaid { id, text, is_dropped: fate != Some(Fate::Queued) }),
            }
        }
        if !said.is_empty() {
            self.forget(session, &said)?;
        }
        Ok(unsaid)
    }

    /// A conversation whose draft or log cannot be read says so when it is opened.
    pub fn dropped(&self, catalog: &Catalog, hosts: &Hosts) -> BTreeMap<SessionId, String> {
        let (snapshot, awaiting) = (catalog.current(), self.desk.with_sent_replies());
        let sessions = snapshot.sessions.iter().take_while(|_| !awaiting.is_empty()).map(|(id, it)| it.reference(id));
        let first = |session: SessionRef| {
            let reply = self.unsaid(catalog, hosts, &session).ok()?.into_iter().find(|it| it.is_dropped)?;
            Some((session.id, one_line(&reply.text)))
        };
        sessions.filter(|it| awaiting.contains(&self.desk.draft_dir(it))).filter_map(first).collect()
    }

    pub fn forget(&self, session: &SessionRef, ids: &[String]) -> Result<()> {
        self.edit(session, |draft| draft.sent.retain(|(id, _)| !ids.contains(id)))
    }

    fn edit<T>(&self, session: &SessionRef, edit: impl FnOnce(&mut Draft) -> T) -> Result<T> {
        let _editing = self.editing.lock();
        let mut draft = self.desk.draft(session)?;
        let result = edit(&mut draft);
        self.desk.save_draft(session, &draft).map(|()| result)
    }
}

fn fate(catalog: &Catalog, session: &SessionRef, request_id: &str) -> Result<Option<Fate>> {
    let _no_renames = catalog.locks.read_files();
    let snapshot = catalog.current();
    let conversation = snapshot.find(session)?;
    Fate::read(conversation.dir.newest(), conversation.summary()?, request_id).or_io()
}
