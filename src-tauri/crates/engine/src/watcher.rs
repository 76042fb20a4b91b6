//! Keeps an engine in step with the disk while a window is open.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use api::{Event, Status};
use notify::{EventKindMask, RecursiveMode, Watcher as _};

use crate::Engine;
use crate::own::Vault;

/// How long a burst of changes is left to finish.
const SETTLE: Duration = Duration::from_millis(60);
/// How often to look for DSH's process, and at the whole home if it cannot be watched.
const TICK: Duration = Duration::from_secs(3);
const RETENTION_TICK: Duration = Duration::from_secs(3600);
/// How long to read logs before showing what was found.
const READ_SLICE: Duration = Duration::from_millis(400);

/// Stops when dropped.
pub struct Watcher(Sender<Signal>);

enum Signal {
    Changed(notify::Result<notify::Event>),
    Stop,
}

impl Watcher {
    pub fn start(engine: Arc<Engine>, on_event: impl Fn(Event) + Send + 'static) -> Self {
        let (sender, signals) = mpsc::channel();
        let changes = sender.clone();
        std::thread::spawn(move || {
            let config = notify::Config::default().with_event_kinds(EventKindMask::CORE).with_follow_symlinks(false);
            let watcher = notify::RecommendedWatcher::new(move |it| _ = changes.send(Signal::Changed(it)), config);
            let watcher = watcher.inspect_err(|error| tracing::warn!(%error, "the home cannot be watched")).ok();
            Loop { engine, on_event, watcher, watched: BTreeSet::new(), is_blind: false, revision: 0 }.run(&signals);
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
    on_event: F,
    watcher: Option<notify::RecommendedWatcher>,
    watched: BTreeSet<PathBuf>,
    /// The system has run out of watches, so changes are found by looking.
    is_blind: bool,
    revision: u64,
}

/// What has to be read again.
#[derive(Default)]
struct Dirty {
    everything: bool,
    records: bool,
    sessions: BTreeSet<PathBuf>,
}

impl<F: Fn(Event)> Loop<F> {
    fn run(mut self, signals: &Receiver<Signal>) {
        let mut dirty = Dirty { everything: true, ..Dirty::default() };
        let (mut next_tick, mut next_expiry) = (Instant::now(), Instant::now());
        let (mut status, mut retention) = (None::<Status>, None);
        loop {
            if Instant::now() >= next_tick {
                next_tick = Instant::now() + TICK;
                dirty.everything |= self.is_blind;
                let now = self.engine.status();
                if now.interrupted && !now.dsh_running {
                    _ = self.engine.recover().inspect_err(|problem| tracing::warn!(%problem, "recovery failed"));
                }
                let days = *self.engine.trash_retention.lock();
                if !now.dsh_running && (Instant::now() >= next_expiry || days != retention) {
                    (next_expiry, retention) = (Instant::now() + RETENTION_TICK, days);
                    _ = self.engine.expire_trash().inspect_err(|problem| tracing::warn!(%problem));
                }
                if status.replace(now.clone()).as_ref() != Some(&now) {
                    (self.on_event)(Event::StatusChanged(now));
                }
            }
            let has_unread = self.catch_up(std::mem::take(&mut dirty));
            let mut until = if has_unread { Instant::now() } else { next_tick };
            loop {
                match signals.recv_timeout(until.saturating_duration_since(Instant::now())) {
                    Ok(Signal::Changed(change)) => self.note(change, &mut dirty),
                    Ok(Signal::Stop) | Err(RecvTimeoutError::Disconnected) => return,
                    Err(RecvTimeoutError::Timeout) => break,
                }
                until = until.min(Instant::now() + SETTLE);
            }
        }
    }

    /// Returns whether logs are still unread.
    fn catch_up(&mut self, dirty: Dirty) -> bool {
        if dirty.everything {
            self.watch_roots();
        }
        let engine = &self.engine;
        let _no_change_in_progress = engine.quiet.read();
        let is_dirty = dirty.everything || dirty.records || !dirty.sessions.is_empty();
        let snapshot = match (dirty.everything, is_dirty) {
            (true, _) => engine.catalog.refresh(),
            (false, true) => engine.catalog.refresh_dirs(dirty.sessions),
            (false, false) => engine.catalog.current(),
        };
        let was_unread = snapshot.sessions.values().any(|stored| !stored.is_read());
        let has_unread = was_unread && !snapshot.read_logs(Some(Instant::now() + READ_SLICE));
        if was_unread || is_dirty {
            let revision = engine.library(u64::MAX).revision;
            // Our own folder holds the history and the trash, which the library's revision does not cover.
            if std::mem::replace(&mut self.revision, revision) != revision || dirty.records {
                (self.on_event)(Event::LibraryChanged);
            }
        }
        has_unread
    }

    /// Roots only: on Windows a watched directory cannot be renamed, and one watch covers its whole tree.
    fn watch_roots(&mut self) {
        let home = &self.engine.home;
        let roots = [
            (home.root().to_owned(), RecursiveMode::NonRecursive),
            (home.sessions(), RecursiveMode::Recursive),
            (home.storages(), RecursiveMode::NonRecursive),
            (Vault::of(home).root().to_owned(), RecursiveMode::NonRecursive),
        ];
        self.watched.retain(|root| root.is_dir());
        for (root, mode) in roots {
            if root.is_dir() && self.watched.insert(root.clone()) {
                // The trailing dot makes a root that is a link stand for its target.
                self.is_blind |= self.watcher.as_mut().is_none_or(|it| it.watch(&root.join("."), mode).is_err());
            }
        }
    }

    fn note(&mut self, change: notify::Result<notify::Event>, dirty: &mut Dirty) {
        let home = &self.engine.home;
        let Ok(change) = change else {
            (self.is_blind, dirty.everything) = (true, true);
            return;
        };
        dirty.everything |= change.need_rescan();
        for path in &change.paths {
            let inside = |root: &Path| path.strip_prefix(root).ok().map(|rest| rest.components().collect::<Vec<_>>());
            match (inside(&home.sessions()).as_deref(), inside(home.root()).as_deref()) {
                (Some([project, session, ..]), _) => {
                    _ = dirty.sessions.insert(home.sessions().join(project).join(session))
                }
                (Some([_]), _) => dirty.everything = true,
                (None, Some([folder, name, ..])) => {
                    dirty.records |=
                        *path == home.registry_file() || folder.as_os_str() == "moorage" && name.as_os_str() != "lock";
                }
                // A root itself, which may be a new directory now.
                _ => {
                    self.watched.remove(path);
                    dirty.everything = true;
                }
            }
        }
    }
}
