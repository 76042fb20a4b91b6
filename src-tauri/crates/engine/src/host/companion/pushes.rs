//! Keeps a connection to each companion and remembers the status that it pushed last, so that reading never asks.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};
use serde::Deserialize;
use serde_json::json;
use tokio::task::JoinHandle;

use super::announcements::Announcements;
use super::channel::{Channel, RUNTIME, receive};
use super::client::{Connection, HostState};

/// A companion that has just been found is waited for this long, or the window would first say that it is missing.
const FIRST_ANSWER: Duration = Duration::from_millis(500);

type Wake = Arc<dyn Fn() + Send + Sync>;

/// Closes its connections when dropped.
pub struct Pushes {
    listeners: Mutex<Vec<Listener>>,
    wake: Wake,
}

struct Listener {
    latest: Arc<Latest>,
    task: JoinHandle<()>,
}

/// What has been heard of one companion.
struct Latest {
    channel: Arc<Channel>,
    heard: Mutex<Heard>,
    has_heard: Condvar,
    wake: Wake,
}

#[derive(PartialEq)]
enum Heard {
    NothingYet { awaited_until: Instant },
    NoAnswer,
    Status(HostState),
}

impl Pushes {
    /// `wake` is called when [`Self::connections`] has news. It must not block.
    pub fn new(wake: impl Fn() + Send + Sync + 'static) -> Self {
        Self { listeners: Mutex::default(), wake: Arc::new(wake) }
    }

    /// The companions as they were last heard of. Any that is not pushing is asked again, and nobody waits for that.
    pub fn connections(&self, announcements: &Announcements) -> Vec<Connection> {
        let mut listeners = self.listeners.lock();
        let channels = announcements.channels();
        listeners.retain(|listener| channels.contains(&listener.latest.channel));
        let all: Vec<_> = channels.into_iter().map(|channel| self.listen_to(channel, &mut listeners)).collect();
        drop(listeners);
        all.iter().filter_map(|latest| latest.connection()).collect()
    }

    fn listen_to(&self, channel: Arc<Channel>, listeners: &mut Vec<Listener>) -> Arc<Latest> {
        let Some(listener) = listeners.iter_mut().find(|listener| listener.latest.channel == channel) else {
            let heard = Mutex::new(Heard::NothingYet { awaited_until: Instant::now() + FIRST_ANSWER });
            let latest = Arc::new(Latest { channel, heard, has_heard: Condvar::new(), wake: self.wake.clone() });
            listeners.push(Listener::start(latest.clone()));
            return latest;
        };
        // A host that hangs keeps its connections open, so only a call finds that out.
        let hangs = channel.take_timeout();
        if hangs {
            listener.latest.hear(Heard::NoAnswer);
        }
        if hangs || listener.task.is_finished() {
            *listener = Listener::start(listener.latest.clone());
        }
        listener.latest.clone()
    }
}

impl Listener {
    fn start(latest: Arc<Latest>) -> Self {
        Self { task: RUNTIME.spawn(latest.clone().fill()), latest }
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.task.abort();
    }
}

impl Latest {
    /// Ends when the connection closes, or after one answer from a companion that cannot push.
    async fn fill(self: Arc<Self>) {
        if !self.ask().await.is_some_and(|host| host.can("watch")) {
            return;
        }
        if let Ok(mut stream) = self.channel.send(json!({"op": "watch"})).await {
            while let Ok(pushed) = receive(&mut stream).await {
                // A later companion may push more than this Moorage knows.
                if pushed["event"] == "status"
                    && let Ok(host) = HostState::deserialize(&pushed["value"])
                {
                    self.hear(Heard::Status(host));
                }
            }
        }
        // It may have gone, or only have dropped this connection.
        self.ask().await;
    }

    async fn ask(&self) -> Option<HostState> {
        let answer = self.channel.exchange(json!({"op": "status"}), self.channel.timeouts.question).await;
        let host = answer.ok().and_then(|value| HostState::deserialize(value).ok());
        self.hear(host.clone().map_or(Heard::NoAnswer, Heard::Status));
        host
    }

    fn hear(&self, news: Heard) {
        let mut heard = self.heard.lock();
        if *heard != news {
            *heard = news;
            self.has_heard.notify_all();
            (self.wake)();
        }
    }

    fn connection(&self) -> Option<Connection> {
        let mut heard = self.heard.lock();
        if let Heard::NothingYet { awaited_until } = *heard {
            self.has_heard.wait_until(&mut heard, awaited_until);
        }
        match &*heard {
            Heard::Status(host) => Some(Connection::new(self.channel.clone(), host.clone())),
            Heard::NothingYet { .. } | Heard::NoAnswer => None,
        }
    }
}
