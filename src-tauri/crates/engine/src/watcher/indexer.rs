//! Keeps the search index and the saved catalog up to date, on a thread of their own.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::time::{Duration, Instant};

use api::IndexState;

use crate::{Engine, background};

/// A conversation that is being written is indexed no more often than this.
const REST: Duration = Duration::from_secs(1);
/// The catalog is written whole, and is only a head start.
const SAVE_EVERY: Duration = Duration::from_secs(60);

#[derive(Clone)]
pub struct Indexer {
    wake: SyncSender<()>,
    flags: Arc<Flags>,
}

#[derive(Default)]
struct Flags {
    is_working: AtomicBool,
    is_stopped: AtomicBool,
}

impl Indexer {
    pub fn start(engine: Arc<Engine>, tell: impl Fn(IndexState) + Send + Sync + 'static) -> Self {
        let (wake, woken) = mpsc::sync_channel(1);
        let flags = Arc::new(Flags { is_working: true.into(), ..Flags::default() });
        *engine.index.on_loss.lock() = Some(wake.clone());
        let shared = flags.clone();
        std::thread::spawn(move || run(&engine, &woken, &shared, &tell));
        Self { wake, flags }
    }

    pub fn wake(&self) {
        _ = self.wake.try_send(());
    }

    pub fn stop(&self) {
        self.flags.is_stopped.store(true, Ordering::Relaxed);
        self.wake();
    }

    /// When this ends, it tells.
    pub fn is_working(&self) -> bool {
        self.flags.is_working.load(Ordering::Relaxed)
    }
}

fn run(engine: &Engine, woken: &Receiver<()>, flags: &Flags, tell: &(impl Fn(IndexState) + Sync)) {
    let is_stopped = || flags.is_stopped.load(Ordering::Relaxed);
    let (mut saved_at, mut is_unsaved) = (None::<Instant>, false);
    background::give_way();
    // Ready by the time that the window asks, while the watcher is still setting its watches.
    background::run(|| engine.catalog.current());
    loop {
        let signal = if is_unsaved { woken.recv_timeout(SAVE_EVERY) } else { woken.recv().map_err(Into::into) };
        if signal == Err(RecvTimeoutError::Disconnected) || is_stopped() {
            return;
        }
        if signal.is_ok() {
            flags.is_working.store(true, Ordering::Relaxed);
            let state = engine.keep_index(tell, &is_stopped);
            flags.is_working.store(false, Ordering::Relaxed);
            tell(state);
        }
        is_unsaved = saved_at.is_some_and(|at| at.elapsed() < SAVE_EVERY);
        if !is_unsaved && !is_stopped() {
            engine.catalog.save();
            saved_at = Some(Instant::now());
        }
        std::thread::sleep(REST);
    }
}
