//! Finds the companions on a home by the files in which they announce themselves.

use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use dsh::Home;
use notify::{EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};
use parking_lot::Mutex;

use super::channel::{Announcement, Channel, Timeouts};
use super::client::Connection;
use super::hosts_dir;

/// How long a running DSH is given to load the companion that has replaced its own.
const RELOAD_PATIENCE: Duration = Duration::from_secs(20);
/// For a folder that cannot be watched, or whose file system reports nothing.
const LOOK_ANYWAY: Duration = Duration::from_secs(2);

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
        if earlier.is_empty() {
            return;
        }
        let (sender, changes) = mpsc::channel();
        let config = notify::Config::default().with_event_kinds(EventKindMask::CORE);
        let mut watcher = RecommendedWatcher::new(sender.clone(), config);
        if let Ok(watcher) = &mut watcher {
            _ = watcher.watch(&hosts_dir(&self.home), RecursiveMode::NonRecursive);
        }
        let deadline = Instant::now() + RELOAD_PATIENCE;
        while let Some(left) = deadline.checked_duration_since(Instant::now()) {
            let now = self.ask();
            let is_replaced = |old: &Connection| now.iter().any(|new| new.pid() == old.pid() && !new.is_same_as(old));
            if earlier.iter().all(is_replaced) {
                return;
            }
            _ = changes.recv_timeout(left.min(LOOK_ANYWAY));
        }
    }
}
