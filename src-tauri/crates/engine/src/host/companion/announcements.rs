//! Finds the companions on a home by the files in which they announce themselves.

use std::sync::Arc;
use std::time::{Duration, Instant};

use dsh::Home;
use parking_lot::Mutex;

use super::channel::{Announcement, Channel, Timeouts};
use super::client::Connection;
use super::hosts_dir;

const LOOK_EVERY: Duration = Duration::from_millis(100);

pub struct Announcements {
    home: Home,
    timeouts: Timeouts,
    channels: Mutex<Vec<Arc<Channel>>>,
}

impl Announcements {
    pub fn new(home: Home, timeouts: Timeouts) -> Self {
        Self { home, timeouts, channels: Mutex::default() }
    }

    /// One for each announcement, and the same one for as long as that stands. A killed host leaves its own behind.
    pub(super) fn channels(&self) -> Vec<Arc<Channel>> {
        let mut channels = self.channels.lock();
        let files = dsh::list_dir(&hosts_dir(&self.home)).unwrap_or_default().into_iter().map(|file| file.path());
        let announcements = files
            .filter(|file| file.extension().is_some_and(|it| it == "json"))
            .filter_map(|file| Announcement::read(&file));
        let channel_for = |announcement| match channels.iter().find(|channel| channel.announcement == announcement) {
            Some(known) => known.clone(),
            None => Arc::new(Channel::new(announcement, self.timeouts)),
        };
        *channels = announcements.map(channel_for).collect();
        channels.clone()
    }

    /// The companions that answer now.
    pub fn ask(&self) -> Vec<Connection> {
        self.channels().into_iter().filter_map(|channel| Connection::ask(channel).ok()).collect()
    }

    /// Returns when the host of each of these has announced another companion that answers, or the time is up.
    pub fn wait_until_replaced(&self, earlier: &[Connection]) {
        let deadline = Instant::now() + self.timeouts.reload;
        while !earlier.is_empty() && Instant::now() < deadline {
            let now = self.ask();
            let is_replaced = |old: &Connection| now.iter().any(|new| new.pid() == old.pid() && !new.is_same_as(old));
            if earlier.iter().all(is_replaced) {
                return;
            }
            std::thread::sleep(LOOK_EVERY);
        }
    }
}
