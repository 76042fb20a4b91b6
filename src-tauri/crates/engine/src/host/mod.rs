//! The DSH programs that are at work on a home, and the companion through which Moorage talks to them.
//!
//! Whoever is about to write [looks](Hosts::look), which asks each companion. Whoever only reads takes
//! [what they have pushed](Hosts::look_without_asking), so a DSH that hangs holds up no reader.

pub mod companion;
mod presence;

use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use api::Code;
use companion::{Announcements, Connection, Pushes, Timeouts};
use dsh::Home;
use parking_lot::Mutex;
pub use presence::Presence;

use crate::problem::{Result, require};

/// How long the user's word holds that a DSH which cannot be seen is closed.
const ASSURANCE: Duration = Duration::from_secs(600);

pub struct Hosts {
    home: Home,
    pub announcements: Announcements,
    pushes: Mutex<Weak<Pushes>>,
    last_seen: Mutex<Option<Presence>>,
    assured_until: Mutex<Option<Instant>>,
}

impl Hosts {
    pub fn new(home: Home, timeouts: Timeouts) -> Self {
        Self {
            announcements: Announcements::new(home.clone(), timeouts),
            home,
            pushes: Mutex::default(),
            last_seen: Mutex::default(),
            assured_until: Mutex::default(),
        }
    }

    /// Has the companions push their status for as long as the result is kept. `wake` is called when there is news.
    pub fn listen(&self, wake: impl Fn() + Send + Sync + 'static) -> Arc<Pushes> {
        let pushes = Arc::new(Pushes::new(wake));
        *self.pushes.lock() = Arc::downgrade(&pushes);
        pushes
    }

    /// Looks for DSH now, and waits for each companion's answer.
    pub fn look(&self) -> Presence {
        self.look_with(|| self.announcements.ask())
    }

    /// The same with the status that each has pushed. If nobody [listens](Self::listen), as in a command, it has to ask.
    pub fn look_without_asking(&self) -> Presence {
        let pushes = self.pushes.lock().upgrade();
        match pushes {
            Some(pushes) => self.look_with(|| pushes.connections(&self.announcements)),
            None => self.look(),
        }
    }

    /// The programs as they were last seen, with what their companions have pushed since. It is much quicker than a look.
    pub fn as_pushed(&self) -> Presence {
        let Some(pushes) = self.pushes.lock().upgrade() else { return self.look() };
        let companions = pushes.connections(&self.announcements);
        if let Some(seen) = self.last_seen.lock().as_mut()
            && seen.companions.iter().map(Connection::pid).eq(companions.iter().map(Connection::pid))
        {
            seen.companions = companions;
            return seen.clone();
        }
        self.look_with(|| companions)
    }

    /// The one DSH that can be sent a prompt.
    pub fn taker(&self) -> Result<Connection> {
        let mut presence = self.look();
        require(presence.is_running(), Code::DshNotRunning)?;
        let companion = presence.companions.pop().ok_or(Code::NeedsCompanion)?;
        require(presence.companions.is_empty(), Code::TwoHosts)?;
        require(companion.can("prompt"), Code::CompanionCannot)?;
        Ok(companion)
    }

    fn look_with(&self, companions: impl FnOnce() -> Vec<Connection>) -> Presence {
        let is_assured = self.assured_until.lock().is_some_and(|until| Instant::now() < until);
        let presence = Presence::look(&self.home, companions, is_assured);
        self.last_seen.lock().insert(presence).clone()
    }

    pub fn last_seen(&self) -> Presence {
        let known = self.last_seen.lock().clone();
        known.unwrap_or_else(|| self.look_without_asking())
    }

    /// For a home where DSH cannot be seen: the user says that it is closed.
    pub fn assure_closed(&self) {
        *self.assured_until.lock() = Some(Instant::now() + ASSURANCE);
    }
}
