//! Keeps an engine in step with the disk and with DSH while a window is open.

mod chores;
mod files;

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use api::{Event, Status};
use chores::Chores;
use files::{Dirty, Files};

use crate::live::Notices;
use crate::{Engine, now};

/// How long a burst of changes is left to finish.
const SETTLE: Duration = Duration::from_millis(60);
/// How often to look for DSH, and at the whole home if it cannot be watched.
const TICK: Duration = Duration::from_secs(3);
/// The same while files are changing.
const BUSY_TICK: Duration = Duration::from_millis(500);
/// How long to read logs before showing what was found.
const READ_SLICE: Duration = Duration::from_millis(400);

/// Stops when dropped.
pub struct Watcher(Sender<Signal>);

enum Signal {
    Changed(notify::Result<notify::Event>),
    Stop,
}

impl Watcher {
    pub fn start(engine: Arc<Engine>, emit: impl Fn(Event) + Send + 'static) -> Self {
        let (sender, signals) = mpsc::channel();
        let (changes, notices) = (sender.clone(), Notices::since(now()));
        std::thread::spawn(move || {
            let files = Files::new(engine.home.clone(), move |change| _ = changes.send(Signal::Changed(change)));
            Loop { engine, emit, files, notices, chores: Chores::default(), status: None, revision: 0 }.run(&signals);
        });
        Self(sender)
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        _ = self.0.send(Signal::Stop);
    }
}

struct Loop<F> {
    engine: Arc<Engine>,
    emit: F,
    files: Files,
    notices: Notices,
    chores: Chores,
    status: Option<Status>,
    revision: u64,
}

impl<F: Fn(Event)> Loop<F> {
    fn run(mut self, signals: &Receiver<Signal>) {
        let mut dirty = Dirty { everything: true, ..Dirty::default() };
        let (mut last_tick, mut next_tick) = (Instant::now(), Instant::now());
        loop {
            let is_tick = Instant::now() >= next_tick;
            dirty.everything |= is_tick && self.files.is_blind && last_tick.elapsed() >= TICK;
            if dirty.records || dirty.hosts || !dirty.sessions.is_empty() {
                next_tick = next_tick.min(last_tick + BUSY_TICK);
            }
            let has_unread = self.catch_up(std::mem::take(&mut dirty));
            if is_tick {
                self.tick();
                (last_tick, next_tick) = (Instant::now(), Instant::now() + TICK);
            }
            let until_news =
                self.notices.look_again_at.map(|at| Duration::from_millis((at - now()).try_into().unwrap_or(0)));
            let pause = if has_unread { Some(Duration::ZERO) } else { until_news };
            let mut until = pause.map_or(next_tick, |pause| next_tick.min(Instant::now() + pause));
            loop {
                match signals.recv_timeout(until.saturating_duration_since(Instant::now())) {
                    Ok(Signal::Changed(change)) => self.files.note(change, &mut dirty),
                    Ok(Signal::Stop) | Err(RecvTimeoutError::Disconnected) => return,
                    Err(RecvTimeoutError::Timeout) => break,
                }
                until = until.min(Instant::now() + SETTLE);
            }
        }
    }

    fn tick(&mut self) {
        let (before, status) = (self.engine.presence(), self.engine.status());
        if self.status.replace(status.clone()).as_ref() != Some(&status) {
            (self.emit)(Event::StatusChanged(status.clone()));
        }
        if self.engine.presence() != before {
            self.publish(false);
        }
        self.chores.run(&self.engine, &status, &self.emit);
    }

    /// Returns whether logs are still unread.
    fn catch_up(&mut self, dirty: Dirty) -> bool {
        if dirty.everything {
            self.files.watch_roots();
        }
        let engine = self.engine.clone();
        let _no_change_in_progress = engine.quiet.read();
        let is_dirty = dirty.everything || dirty.records || !dirty.sessions.is_empty();
        let snapshot = match (dirty.everything, is_dirty) {
            (true, _) => engine.catalog.refresh(),
            (false, true) => engine.catalog.refresh_dirs(dirty.sessions),
            (false, false) => engine.catalog.current(),
        };
        let was_unread = snapshot.sessions.values().any(|stored| !stored.is_read());
        let has_unread = was_unread && !snapshot.read_logs(Some(Instant::now() + READ_SLICE));
        if was_unread || is_dirty || self.notices.look_again_at.is_some() {
            let notices = self.notices.collect(&snapshot, now());
            if !notices.is_empty() {
                (self.emit)(Event::Noticed(notices));
            }
            self.publish(dirty.records);
        }
        has_unread
    }

    /// `always` is for the history, the trash and the queue, which the library's revision does not cover.
    fn publish(&mut self, always: bool) {
        let revision = self.engine.library(u64::MAX).revision;
        if std::mem::replace(&mut self.revision, revision) != revision || always {
            (self.emit)(Event::LibraryChanged);
        }
    }
}
