//! The user's next prompt: kept while it is written, and handed to DSH once.

use api::{Code, Delivery, Problem, SessionRef};
use parking_lot::Mutex;

use crate::catalog::Catalog;
use crate::goal::Digest;
use crate::host::Hosts;
use crate::problem::{Result, require};
use crate::run::{Mode, Run};
use crate::store::desk::{Desk, Draft};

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
            draft.unconfirmed.take_if(|_| text.is_empty());
            draft.text = text;
        })
    }

    pub fn send(
        &self,
        catalog: &Catalog,
        hosts: &Hosts,
        session: &SessionRef,
        text: &str,
        run: &Run<'_>,
    ) -> Result<Delivery> {
        require(!text.trim().is_empty(), Code::EmptyReply)?;
        require(text.len() <= api::REPLY_BYTES, Code::ReplyTooLong)?;
        let snapshot = catalog.current();
        let conversation = snapshot.find(session)?;
        require(conversation.sound_header()?.subagent_of().is_none(), Code::SubagentTakesNoReply)?;
        snapshot.require_unique(&session.id)?;
        snapshot.require_not_archived(&session.id)?;
        let (companion, session) = (hosts.taker()?, conversation.reference(&session.id));
        if run.mode == Mode::Preview {
            return Ok(Delivery::Sent);
        }
        // On disk first: DSH takes an id once, so the same id makes it safe to try again, also after a crash.
        let digest = Digest::of(text.trim().as_bytes());
        let request_id = self.edit(&session, |draft| {
            draft.unconfirmed.take_if(|(earlier, _)| *earlier != digest);
            draft.unconfirmed.get_or_insert_with(|| (digest, uuid::Uuid::new_v4().to_string())).1.clone()
        })?;
        let sent = companion.prompt(&session.id, &request_id, &[dsh::content::text_block(text)]);
        let delivery = sent.map_err(|cause| Problem::from(Code::ReplyUnconfirmed).because(cause))?;
        let cleared = self.edit(&session, |draft| {
            draft.unconfirmed = None;
            if draft.text.trim() == text.trim() {
                draft.text.clear();
            }
        });
        // It has arrived, whatever becomes of the draft.
        cleared.unwrap_or_else(|problem| tracing::warn!(%problem, "a draft that was sent stays"));
        Ok(delivery)
    }

    fn edit<T>(&self, session: &SessionRef, edit: impl FnOnce(&mut Draft) -> T) -> Result<T> {
        let _editing = self.editing.lock();
        let mut draft = self.desk.draft(session)?;
        let result = edit(&mut draft);
        self.desk.save_draft(session, &draft).map(|()| result)
    }
}
