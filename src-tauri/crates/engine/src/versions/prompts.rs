//! Showing, sending and dropping the prompts that a version waits for. Nothing but a user's request sends one.

use api::{Code, WaitingPrompt};

use crate::companion::Connection;
use crate::own::prompts::{Prompt, Prompts};
use crate::own::{Vault, WriteLock, file};
use crate::problem::{Result, require};
use crate::{Engine, Run};

impl Engine {
    pub fn waiting_prompts(&self, id: &str) -> Result<Vec<WaitingPrompt>> {
        let shown = |Prompt { content, .. }: Prompt| {
            let texts: Vec<_> = content.iter().filter_map(|block| block["text"].as_str()).collect();
            WaitingPrompt { text: dsh::json::readable(&texts.join("\n\n")), attachments: content.len() - texts.len() }
        };
        Ok(self.unsent(id)?.into_iter().map(shown).collect())
    }

    /// Hands them to the running DSH, in order. If that is cut short, doing it again sends only the rest.
    pub fn send_prompts(&self, id: &str, run: &Run<'_>) -> Result<()> {
        require(!self.unsent(id)?.is_empty(), Code::NotQueued)?;
        let companion = self.taker_of_prompts()?;
        self.send_to(&companion, id, Vault::of(&self.home).lock_for(run, &self.disk)?.as_ref())
    }

    pub(crate) fn taker_of_prompts(&self) -> Result<Connection> {
        let mut presence = self.look_for_dsh();
        require(presence.is_running(), Code::DshNotRunning)?;
        let companion = presence.companions.pop().ok_or(Code::NeedsCompanion)?;
        require(presence.companions.is_empty(), Code::TwoHosts)?;
        require(companion.can("prompt"), Code::CompanionCannot)?;
        Ok(companion)
    }

    /// Without the lock it only looks.
    pub(crate) fn send_to(&self, companion: &Connection, id: &str, lock: Option<&WriteLock>) -> Result<()> {
        let snapshot = self.catalog.refresh();
        // DSH would take the prompts and end each turn as blocked.
        let is_archived = snapshot.readable_registry().is_some_and(|it| it.archived.iter().any(|it| it == id));
        require(!is_archived, Code::ArchivedCannotRun)?;
        if lock.is_none() {
            return Ok(());
        }
        for prompt in Prompts::read(&snapshot.vault)?.waiting_for(snapshot.get(id)?) {
            companion.prompt(id, &prompt.request_id, &prompt.content)?;
        }
        self.drop_prompts(lock, |it| it == id).map(drop)
    }

    /// Returns the ids of the versions whose prompts were still waiting.
    pub(crate) fn drop_prompts(
        &self,
        lock: Option<&WriteLock>,
        names: impl Fn(&str) -> bool,
    ) -> Result<Vec<api::Subject>> {
        let snapshot = self.catalog.current();
        let mut prompts = Prompts::read(&snapshot.vault)?;
        let waiting = prompts.to_items(&snapshot).into_iter().flat_map(|item| item.subjects);
        if prompts.versions.extract_if(.., |id, _| names(id)).count() > 0 && lock.is_some() {
            self.disk.replace_file(&Prompts::path(&snapshot.vault), &file::encode(&prompts))?;
        }
        Ok(waiting.filter(|subject| names(&subject.session_id)).collect())
    }

    fn unsent(&self, id: &str) -> Result<Vec<Prompt>> {
        self.reading(id, |stored| {
            Ok(Prompts::read(&Vault::of(&self.home))?.waiting_for(stored).into_iter().cloned().collect())
        })
    }
}
