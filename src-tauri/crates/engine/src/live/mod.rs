//! A running DSH as Moorage sees it, and the few things that Moorage can ask of it directly.

mod notices;
mod presence;

use std::sync::Arc;
use std::time::{Duration, Instant};

use api::{Code, Status};
pub use notices::Notices;
pub use presence::Presence;

use crate::companion::{Connection, Edit, Intent, install};
use crate::problem::{Result, require};
use crate::{Engine, Mode, Run, Vault};

/// How long the user's word holds that a DSH which cannot be seen is closed.
const ASSURANCE: Duration = Duration::from_secs(600);
/// How long a running DSH is given to load the companion that has replaced its own, and how often it is asked.
const RELOAD_PATIENCE: Duration = Duration::from_secs(20);
const RELOAD_POLL: Duration = Duration::from_millis(100);

impl Engine {
    /// Looks for DSH now.
    pub fn status(&self) -> Status {
        let presence = self.look_for_dsh();
        Status {
            dsh_running: presence.is_running(),
            companion_installed: install::is_installed(&self.home),
            connected: !presence.companions.is_empty(),
            companion_outdated: presence.companions.iter().any(Connection::is_outdated),
            obstacle: presence.obstacle(),
            waiting: self.queue().map_or(0, |items| items.iter().map(|item| item.subjects.len()).sum()),
            interrupted: self.is_interrupted(),
            running: presence.companions.iter().flat_map(Connection::running).collect(),
        }
    }

    pub fn install_companion(&self) -> Result<()> {
        let _lock = Vault::of(&self.home).lock(&self.disk)?;
        install::install(&self.home, &self.disk)
    }

    /// Whether the installed companion is one that [`Self::upgrade_companion`] would replace.
    pub fn can_upgrade_companion(&self) -> bool {
        install::is_outdated(&self.home)
    }

    /// Replaces an installed companion that is not this Moorage's or a later one's, and waits for a running DSH to load
    /// it. Otherwise it writes nothing.
    pub fn upgrade_companion(&self) -> Result<()> {
        if !self.can_upgrade_companion() {
            return Ok(());
        }
        // Held while DSH swaps the two, so that no change loses its companion half way.
        let _lock = Vault::of(&self.home).lock(&self.disk)?;
        if !self.can_upgrade_companion() {
            return Ok(());
        }
        let earlier = Connection::find(&self.home);
        install::install(&self.home, &self.disk)?;
        let deadline = Instant::now() + RELOAD_PATIENCE;
        while Instant::now() < deadline {
            let now = Connection::find(&self.home);
            let is_replaced = |old: &Connection| now.iter().any(|new| new.pid() == old.pid() && !new.is_same_as(old));
            if earlier.iter().all(is_replaced) {
                break;
            }
            std::thread::sleep(RELOAD_POLL);
        }
        Ok(())
    }

    /// For a window, which must not wait for it. A change does, at the lock.
    pub fn upgrade_companion_meanwhile(self: &Arc<Self>) {
        let engine = self.clone();
        std::thread::spawn(move || {
            if let Err(problem) = engine.upgrade_companion() {
                tracing::warn!(%problem, "the companion could not be upgraded");
            }
        });
    }

    pub fn remove_companion(&self) -> Result<()> {
        let _lock = Vault::of(&self.home).lock(&self.disk)?;
        install::remove(&self.home, &self.disk)
    }

    /// Unloads an idle conversation from DSH's memory. Its scheduled tasks load it again when they are due.
    pub fn release(&self, id: &str, run: &Run<'_>) -> Result<()> {
        let snapshot = self.catalog.current();
        snapshot.get(id)?;
        let family: Vec<_> = snapshot.subagents_of(id).into_iter().rev().map(|(id, _)| id).chain([id]).collect();
        let mut companion = self.companion_with(id)?;
        companion.require_free(&family, Intent::Unload, run.stop_running)?;
        if run.mode == Mode::Preview {
            return companion.require_able(Intent::Unload);
        }
        let kept = companion.release(&family, run.stop_running)?;
        if !kept.is_empty() {
            companion.refresh()?;
            return Err(companion.why_kept(&kept, run.stop_running));
        }
        // DSH's page drops the row of a conversation that is unloaded.
        if companion.can("announce") {
            companion.edit(&[Edit::Announce { id: id.to_owned(), present: true }])?;
        }
        self.look_for_dsh();
        Ok(())
    }

    /// Ends the running turn, as DSH's own stop button does.
    pub fn stop_turn(&self, id: &str, run: &Run<'_>) -> Result<()> {
        let companion = self.companion_with(id)?;
        if run.mode == Mode::Apply { companion.stop(id) } else { Ok(()) }
    }

    /// What opens DSH's page or app. With the companion it holds DSH's login token, so it is never shown or kept.
    pub fn dsh_address(&self) -> Result<String> {
        let presence = self.look_for_dsh();
        let announced = presence.companions.iter().filter_map(|companion| companion.host.url.clone());
        let is_local = |url: &String| {
            ["http://127.0.0.1:", "http://localhost:", "http://[::1]:"].iter().any(|it| url.starts_with(it))
        };
        let desktop = presence.hosts.iter().filter(|host| host.profile == "desktop").filter_map(|host| host.address());
        let others = presence.hosts.iter().filter_map(|host| host.address());
        let code = if presence.is_running() { Code::DshAddressUnknown } else { Code::DshNotRunning };
        desktop.chain(announced.filter(is_local)).chain(others).next().ok_or_else(|| code.into())
    }

    /// For a home where DSH cannot be seen: the user says that it is closed.
    pub fn assure_dsh_is_closed(&self) {
        *self.assured_until.lock() = Some(Instant::now() + ASSURANCE);
    }

    pub(crate) fn look_for_dsh(&self) -> Presence {
        let is_assured = self.assured_until.lock().is_some_and(|until| Instant::now() < until);
        let presence = Presence::look(&self.home, is_assured);
        self.presence.lock().insert(presence).clone()
    }

    /// As last seen.
    pub(crate) fn presence(&self) -> Presence {
        let known = self.presence.lock().clone();
        known.unwrap_or_else(|| self.look_for_dsh())
    }

    fn companion_with(&self, id: &str) -> Result<Connection> {
        let presence = self.look_for_dsh();
        require(presence.is_running(), Code::DshNotRunning)?;
        require(!presence.companions.is_empty(), Code::NeedsCompanion)?;
        presence.companions.into_iter().find(|it| it.has_loaded(id)).ok_or_else(|| Code::Unchanged.into())
    }
}
