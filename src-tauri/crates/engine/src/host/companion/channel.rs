//! Lines of JSON to and from one companion, over its Unix socket or named pipe.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, mpsc};
use std::time::Duration;

use api::{Code, Problem};
use parking_lot::RwLock;
use serde::Deserialize;
use serde_json::Value;
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::runtime::{Builder, Runtime};

use crate::problem::Result;

const PROTOCOL: u32 = 1;
const MAX_LINE_BYTES: u64 = 64 << 20;

/// Starts with the first call, so a home without a companion costs no thread.
pub static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    let runtime = Builder::new_multi_thread().worker_threads(1).thread_name("companion").enable_all().build();
    runtime.expect("threads can start")
});

/// How long a companion is given to answer.
#[derive(Debug, Clone, Copy)]
pub struct Timeouts {
    /// For its status and its presets.
    pub question: Duration,
    /// A large home takes DSH many seconds to list, and a batch is many writes.
    pub work: Duration,
    /// For a running DSH to load the companion that has replaced its own.
    pub reload: Duration,
}

impl Default for Timeouts {
    fn default() -> Self {
        Self { question: Duration::from_secs(5), work: Duration::from_secs(180), reload: Duration::from_secs(20) }
    }
}

/// How a host says that its companion can be reached. Each load of the plugin makes a new one.
#[derive(PartialEq, Deserialize)]
pub struct Announcement {
    protocol: u32,
    pub pid: u32,
    socket: PathBuf,
    secret: String,
}

impl Announcement {
    pub fn read(file: &Path) -> Option<Self> {
        let announcement: Self = serde_json::from_slice(&std::fs::read(file).ok()?).ok()?;
        (announcement.protocol == PROTOCOL).then_some(announcement)
    }
}

/// The way to one companion, shared by all who call it. Each call has a connection of its own.
pub struct Channel {
    pub announcement: Announcement,
    pub timeouts: Timeouts,
    /// Shared by the calls that wait for an answer.
    in_use: RwLock<()>,
    has_timed_out: AtomicBool,
}

impl PartialEq for Channel {
    fn eq(&self, other: &Self) -> bool {
        self.announcement == other.announcement
    }
}

impl std::fmt::Debug for Channel {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "process {}", self.announcement.pid)
    }
}

impl Channel {
    pub fn new(announcement: Announcement, timeouts: Timeouts) -> Self {
        Self { announcement, timeouts, in_use: RwLock::default(), has_timed_out: false.into() }
    }

    /// Blocks until [`Self::exchange`] has ended. Unlike `block_on`, that is allowed on any thread.
    pub fn call(self: &Arc<Self>, request: Value, timeout: Duration) -> Result<Value> {
        let _waiting = self.in_use.read();
        let (channel, (sender, answer)) = (self.clone(), mpsc::channel());
        RUNTIME.spawn(async move { _ = sender.send(channel.exchange(request, timeout).await) });
        answer.recv().unwrap_or_else(|_| Err(Code::Internal.into()))
    }

    /// One request and the value of its answer. Running out of time closes the connection.
    pub async fn exchange(&self, request: Value, timeout: Duration) -> Result<Value> {
        let answer = async { receive(&mut self.send(request).await?).await };
        let Ok(answer) = tokio::time::timeout(timeout, answer).await else {
            self.has_timed_out.store(true, Ordering::Relaxed);
            return Err(failed("it did not answer in time"));
        };
        let mut answer = answer?;
        if answer["ok"] == true {
            return Ok(answer["value"].take());
        }
        let code = match answer["code"].as_str() {
            Some("busy") => Code::TurnRunning,
            Some("gone") => Code::RequestGone,
            Some("unloadable") => Code::DshCannotLoad,
            Some("unsupported") => Code::CompanionCannot,
            _ => Code::CompanionFailed,
        };
        Err(Problem::from(code).because(answer["message"].as_str().unwrap_or_default()))
    }

    /// Returns the new connection, from which to [`receive`].
    pub async fn send(&self, mut request: Value) -> Result<impl AsyncBufRead + Unpin + use<>> {
        request["secret"] = self.announcement.secret.as_str().into();
        let mut stream = connect(&self.announcement.socket).await.map_err(failed)?;
        stream.write_all((dsh::json::write(&request) + "\n").as_bytes()).await.map_err(failed)?;
        Ok(BufReader::new(stream))
    }

    /// Whether the calls that are under way end within this time.
    pub fn is_free_within(&self, time: Duration) -> bool {
        self.in_use.try_write_for(time).is_some()
    }

    /// Whether a call has run out of time since this was last asked.
    pub fn take_timeout(&self) -> bool {
        self.has_timed_out.swap(false, Ordering::Relaxed)
    }
}

pub async fn receive(stream: &mut (impl AsyncBufRead + Unpin)) -> Result<Value> {
    let mut text = String::new();
    stream.take(MAX_LINE_BYTES).read_line(&mut text).await.map_err(failed)?;
    dsh::json::parse(&text).map_err(|_| failed("the connection closed without an answer"))
}

pub fn failed(cause: impl ToString) -> Problem {
    Problem::from(Code::CompanionFailed).because(cause.to_string())
}

#[cfg(unix)]
async fn connect(socket: &Path) -> io::Result<impl AsyncRead + AsyncWrite + Unpin + use<>> {
    tokio::net::UnixStream::connect(socket).await
}

#[cfg(windows)]
async fn connect(pipe: &Path) -> io::Result<impl AsyncRead + AsyncWrite + Unpin + use<>> {
    use tokio::net::windows::named_pipe::ClientOptions;
    const PIPE_BUSY: i32 = 231;
    /// Anyone can take the name of a dead host's pipe, and must not be able to act as this user.
    const SECURITY_IDENTIFICATION: u32 = 1 << 16;
    // Opening any other path would write the request into a file, or reach another machine.
    if !dsh::paths::is_local_pipe(&pipe.to_string_lossy()) {
        return Err(io::ErrorKind::InvalidInput.into());
    }
    loop {
        match ClientOptions::new().security_qos_flags(SECURITY_IDENTIFICATION).open(pipe) {
            Err(error) if error.raw_os_error() == Some(PIPE_BUSY) => {}
            opened => return opened,
        }
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_read_up_to_the_limit_and_no_further() {
        let is_read = |bytes: u64| {
            let text = format!("{}{{}}\n", " ".repeat(bytes as usize - 2));
            RUNTIME.block_on(receive(&mut text.as_bytes())).is_ok()
        };
        assert_eq!([MAX_LINE_BYTES, MAX_LINE_BYTES + 1].map(is_read), [true, false]);
    }
}
