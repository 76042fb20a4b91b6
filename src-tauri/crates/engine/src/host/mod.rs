//! The DSH programs that are at work on a home, and the companion through which Moorage talks to them.

pub mod companion;
mod presence;

use std::time::{Duration, Instant};

use dsh::Home;
use parking_lot::Mutex;
pub use presence::{Presence, need};

/// How long the user's word holds that a DSH which cannot be seen is closed.
const ASSURANCE: Duration = Duration::from_secs(600);

pub struct Hosts {
    home: Home,
    last_seen: Mutex<Option<Presence>>,
    assured_until: Mutex<Option<Instant>>,
}

impl Hosts {
    pub fn new(home: Home) -> Self {
        Self { home, last_seen: Mutex::default(), assured_until: Mutex::default() }
    }

    /// Looks for DSH now.
    pub fn look(&self) -> Presence {
        let is_assured = self.assured_until.lock().is_some_and(|until| Instant::now() < until);
        let presence = Presence::look(&self.home, is_assured);
        self.last_seen.lock().insert(presence).clone()
    }

    pub fn last_seen(&self) -> Presence {
        let known = self.last_seen.lock().clone();
        known.unwrap_or_else(|| self.look())
    }

    /// For a home where DSH cannot be seen: the user says that it is closed.
    pub fn assure_closed(&self) {
        *self.assured_until.lock() = Some(Instant::now() + ASSURANCE);
    }
}
