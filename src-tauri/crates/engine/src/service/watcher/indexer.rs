//! Keeps the search index and the saved catalog up to date, on a thread of their own.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender};
use std::time::{Duration, Instant};

use super::Signal;
use super::troubles::{RETRY, surviving};
use crate::background;
use crate::service::Engine;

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
    pub(super) fn start(engine: Arc<Engine>, signals: Sender<Signal>) -> Self {
        let (wake, woken) = mpsc::sync_channel(1);
        let flags = Arc::new(Flags { is_working: true.into(), ..Flags::default() });
        *engine.index.on_loss.lock() = Some(wake.clone());
        let shared = flags.clone();
        std::thread::spawn(move || run(&engine, &woken, &shared, &signals));
        Self { wake, flags }
    }

    pub fn wake(&self) {
        _ = self.wake.try_send(());
    }

    pub fn stop(&self) {
        self.flags.is_stopped.store(true, Ordering::Relaxed);
        self.wake();
    }

    pub fn is_stopped(&self) -> bool {
        self.flags.is_stopped.load(Ordering::Relaxed)
    }

    /// When this ends, it tells.
    pub fn is_working(&self) -> bool {
        self.flags.is_working.load(Ordering::Relaxed)
    }
}

fn run(engine: &Engine, woken: &Receiver<()>, flags: &Flags, signals: &Sender<Signal>) {
    let is_stopped = || flags.is_stopped.load(Ordering::Relaxed);
    let tell = |state| _ = signals.send(Signal::Indexing(state));
    let (mut saved_at, mut is_unsaved, mut has_failed) = (None::<Instant>, false, false);
    background::give_way();
    // Ready by the time that the window asks, while the watcher is still setting its watches. If this fails, so does
    // the first round, which says so.
    _ = surviving(|| Ok(background::run(|| engine.catalog.current())));
    loop {
        let signal = match (has_failed, is_unsaved) {
            (true, _) => woken.recv_timeout(RETRY),
            (false, true) => woken.recv_timeout(SAVE_EVERY),
            (false, false) => woken.recv().map_err(Into::into),
        };
        if signal == Err(RecvTimeoutError::Disconnected) || is_stopped() {
            return;
        }
        if signal.is_ok() || has_failed {
            flags.is_working.store(true, Ordering::Relaxed);
            let round = surviving(|| Ok(engine.index.keep_up(&engine.catalog, &tell, &is_stopped)));
            flags.is_working.store(false, Ordering::Relaxed);
            let outcome = round.and_then(|state| {
                let problem = state.problem.clone();
                tell(state);
                problem.map_or(Ok(()), Err)
            });
            if is_stopped() {
                return;
            }
            has_failed = outcome.is_err();
            _ = signals.send(Signal::Indexed(outcome));
        }
        is_unsaved = saved_at.is_some_and(|at| at.elapsed() < SAVE_EVERY);
        if !is_unsaved {
            _ = surviving(|| {
                engine.catalog.save();
                Ok(())
            });
            saved_at = Some(Instant::now());
        }
        std::thread::sleep(REST);
    }
}
