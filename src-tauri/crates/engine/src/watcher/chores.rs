//! What a window does by itself once it is safe: recover, apply the queue, and expire the trash.

use std::time::{Duration, Instant};

use api::{Event, Outcome, QueueItem, Status};

use crate::live::Presence;
use crate::{Engine, Run};

/// An update restarts DSH, so its exit is not trusted at once.
const QUIET_AFTER_EXIT: Duration = Duration::from_secs(5);
/// What could not be done is tried again this often, even if nothing seems to have changed.
const RETRY: Duration = Duration::from_secs(30);
const EXPIRY: Duration = Duration::from_secs(3600);

/// The queue is part of it, since a new change can wait under the very conditions that an earlier one did.
type Situation = (Presence, Status, Vec<QueueItem>);

#[derive(Default)]
pub struct Chores {
    dsh_last_seen: Option<Instant>,
    last_try: Option<(Situation, Instant)>,
    last_expiry: Option<(Option<u32>, Instant)>,
}

impl Chores {
    pub fn run(&mut self, engine: &Engine, status: &Status, emit: &impl Fn(Event)) {
        if status.dsh_running {
            self.dsh_last_seen = Some(Instant::now());
        }
        let has_just_exited =
            !status.dsh_running && self.dsh_last_seen.is_some_and(|seen| seen.elapsed() < QUIET_AFTER_EXIT);
        if status.obstacle.is_some() || has_just_exited {
            return;
        }
        let situation = (engine.presence(), status.clone(), engine.queue().unwrap_or_default());
        let is_due = |(then, at): &(Situation, Instant)| *then != situation || at.elapsed() > RETRY;
        if self.last_try.as_ref().is_none_or(is_due) && has_work(engine, &situation) {
            match engine
                .run_queue(false, &Run { progress: &|progress| emit(Event::Progress(progress)), ..Run::default() })
            {
                Ok(reports) => {
                    let was_tried = |report: &api::Report| report.results.iter().any(|it| it.status != Outcome::Queued);
                    reports.into_iter().filter(was_tried).map(Event::QueueRan).for_each(emit);
                }
                Err(problem) => tracing::warn!(%problem, "the queue could not be run"),
            }
            self.last_try = Some((situation, Instant::now()));
        }
        let days = *engine.trash_retention.lock();
        if self.last_expiry.is_none_or(|(then, at)| then != days || at.elapsed() > EXPIRY) {
            self.last_expiry = Some((days, Instant::now()));
            engine.expire_trash().unwrap_or_else(|problem| tracing::warn!(%problem, "the trash could not be expired"));
        }
    }
}

fn has_work(engine: &Engine, (_, status, queue): &Situation) -> bool {
    let may_be_written_back =
        || engine.catalog.current().marks.as_ref().is_ok_and(|marks| !marks.deleted_live.is_empty());
    let is_waiting = queue.iter().any(|item| item.id.is_some() && !item.stuck);
    status.interrupted || is_waiting || !status.dsh_running && may_be_written_back()
}
