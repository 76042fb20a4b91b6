//! One request and one answer, each a line of JSON, over the companion's socket or named pipe.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::time::Duration;

use api::{Code, Problem, Spared};
use dsh::Home;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};

use super::holds::{Hold, Intent};
use crate::patience;
use crate::problem::Result;

const PROTOCOL: u32 = 1;
const STATUS_PATIENCE: Duration = Duration::from_secs(5);
/// A large home takes DSH many seconds to list, and a batch is many writes.
const WORK_PATIENCE: Duration = Duration::from_secs(180);
const MAX_ANSWER_BYTES: u64 = 64 << 20;

#[derive(Debug, Clone, PartialEq)]
pub struct Connection {
    address: Address,
    /// As of the last [`Self::refresh`].
    pub host: HostState,
}

#[derive(Clone, PartialEq, Deserialize)]
struct Address {
    protocol: u32,
    pid: u32,
    socket: PathBuf,
    secret: String,
}

impl std::fmt::Debug for Address {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "process {}", self.pid)
    }
}

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
pub struct HostState {
    capabilities: Vec<String>,
    #[serde(deserialize_with = "by_id")]
    loaded: HashMap<String, Loaded>,
    /// The record files that it holds in memory.
    domains: Vec<String>,
    pub url: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
struct Loaded {
    id: String,
    /// A companion that [is outdated](Connection::is_outdated) says only this.
    running: bool,
    #[serde(default)]
    holds: Vec<Hold>,
}

fn by_id<'de, D: Deserializer<'de>>(list: D) -> std::result::Result<HashMap<String, Loaded>, D::Error> {
    Ok(Vec::<Loaded>::deserialize(list)?.into_iter().map(|loaded| (loaded.id.clone(), loaded)).collect())
}

#[derive(Deserialize)]
struct Kept {
    busy: Vec<String>,
}

/// A change to what the host holds in memory. Each can be repeated.
#[derive(Debug, Clone, PartialEq, Serialize, strum::IntoStaticStr)]
#[serde(tag = "kind", rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Edit {
    /// In this workspace and no other, just before `before` or else last.
    Place {
        id: String,
        workspace: Option<String>,
        before: Option<String>,
    },
    Archive {
        id: String,
        archived: bool,
        before: Option<String>,
    },
    Pin {
        id: String,
        pinned: bool,
        before: Option<String>,
    },
    Record {
        domain: &'static str,
        id: String,
        record: Option<Value>,
    },
    Rename {
        id: String,
        title: String,
    },
    /// Tells DSH's open pages.
    Announce {
        id: String,
        present: bool,
    },
}

impl Connection {
    /// The companions on this home that answer. A host that was killed leaves its announcement behind.
    pub fn find(home: &Home) -> Vec<Self> {
        let connect = |announcement: std::fs::DirEntry| {
            let address: Address = serde_json::from_slice(&std::fs::read(announcement.path()).ok()?).ok()?;
            let mut connection =
                Some(Self { address, host: HostState::default() }).filter(|it| it.address.protocol == PROTOCOL)?;
            connection.refresh().ok().map(|()| connection)
        };
        let announcements = dsh::list_dir(&super::hosts_dir(home)).unwrap_or_default().into_iter();
        announcements
            .filter(|file| file.path().extension().is_some_and(|it| it == "json"))
            .filter_map(connect)
            .collect()
    }

    pub fn pid(&self) -> u32 {
        self.address.pid
    }

    pub fn refresh(&mut self) -> Result<()> {
        self.host = self.call(json!({"op": "status"}), STATUS_PATIENCE)?;
        Ok(())
    }

    pub fn can(&self, capability: &str) -> bool {
        self.host.capabilities.iter().any(|it| it == capability)
    }

    pub fn holds(&self, domain: &str) -> bool {
        self.host.domains.iter().any(|it| it == domain)
    }

    pub fn has_loaded(&self, id: &str) -> bool {
        self.host.loaded.contains_key(id)
    }

    /// What is going on in it or in its subagents.
    fn holds_on(&self, id: &str) -> impl Iterator<Item = Hold> {
        let loaded = self.host.loaded.get(id);
        let turn = loaded.filter(|it| it.running).map(|_| Hold::Turn);
        loaded.into_iter().flat_map(|it| it.holds.iter().copied()).chain(turn)
    }

    /// Fails with the reason that the companion would refuse for. `may_end` is the user's word to end what is running.
    pub fn require_free(&self, ids: &[impl AsRef<str>], intent: Intent, may_end: bool) -> Result<()> {
        let holds = ids.iter().flat_map(|id| self.holds_on(id.as_ref()));
        let first = holds.filter(|hold| hold.prevents(intent) && !(may_end && hold.spared().is_some())).min();
        first.map_or(Ok(()), |hold| Err(hold.code().into()))
    }

    /// Each conversation in which unloading would end something, with what that is.
    pub fn running(&self) -> impl Iterator<Item = (String, Vec<Spared>)> {
        let spared = |id: &String| (id.clone(), self.holds_on(id).filter_map(Hold::spared).collect::<Vec<_>>());
        self.host.loaded.keys().map(spared).filter(|(_, spared)| !spared.is_empty())
    }

    /// It does not see all that runs in a conversation, and would end some of that by unloading it.
    pub fn is_outdated(&self) -> bool {
        !self.can("holds")
    }

    /// Whether it is the same loaded plugin. Each load makes a new address.
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.address == other.address
    }

    /// Whether it can be trusted with doing this to a conversation that it has loaded.
    pub fn require_able(&self, intent: Intent) -> Result<()> {
        let cause = if self.is_outdated() {
            "DSH still runs an earlier companion, which cannot see all that is running; restart DSH if this lasts"
        } else if intent == Intent::Unload && !self.can("release") {
            "release"
        } else {
            return Ok(());
        };
        Err(Problem::from(Code::CompanionCannot).because(cause))
    }

    /// Unloads those that are idle, and returns the others. Subagents must come before their parent.
    pub fn release(&self, ids: &[&str], may_end: bool) -> Result<Vec<String>> {
        self.require_able(Intent::Unload)?;
        if may_end {
            self.end_jobs(ids)?;
        }
        self.work::<Kept>(json!({"op": "release", "ids": ids, "endTerminals": may_end})).map(|kept| kept.busy)
    }

    /// Why a release has left these loaded. It must have been [refreshed](Self::refresh) since.
    pub fn why_kept(&self, ids: &[impl AsRef<str>], may_end: bool) -> Problem {
        let first = self.require_free(ids, Intent::Unload, may_end);
        // Else it is a job that has not ended when told to, or a turn that is over already.
        first.and_then(|()| self.require_free(ids, Intent::Unload, false)).err().unwrap_or(Code::TurnRunning.into())
    }

    /// Returns when their background jobs, and those of their subagents, have ended.
    pub fn end_jobs(&self, ids: &[&str]) -> Result<()> {
        let ids: Vec<_> = ids.iter().filter(|id| self.holds_on(id).any(|hold| hold == Hold::Job)).collect();
        if ids.is_empty() {
            return Ok(());
        }
        self.work::<IgnoredAny>(json!({"op": "endJobs", "ids": ids})).map(drop)
    }

    pub fn stop(&self, id: &str) -> Result<()> {
        self.work::<IgnoredAny>(json!({"op": "stop", "id": id})).map(drop)
    }

    /// The host takes a `request_id` once, so this can be repeated.
    pub fn prompt(&self, id: &str, request_id: &str, content: &[Value]) -> Result<()> {
        self.work::<IgnoredAny>(json!({"op": "prompt", "id": id, "requestId": request_id, "content": content}))
            .map(drop)
    }

    pub fn presets(&self) -> Result<Vec<api::Preset>> {
        self.call(json!({"op": "presets"}), STATUS_PATIENCE)
    }

    pub fn edit(&self, edits: &[Edit]) -> Result<()> {
        self.work::<IgnoredAny>(json!({"op": "edit", "edits": edits})).map(drop)
    }

    fn work<T: DeserializeOwned>(&self, request: Value) -> Result<T> {
        self.call(request, WORK_PATIENCE)
    }

    fn call<T: DeserializeOwned>(&self, mut request: Value, patience: Duration) -> Result<T> {
        let failed = |cause: &dyn ToString| Problem::from(Code::CompanionFailed).because(cause.to_string());
        request["secret"] = self.address.secret.as_str().into();
        let (socket, line) = (self.address.socket.clone(), dsh::json::write(&request) + "\n");
        let answer = patience::within(patience, &self.address.socket.to_string_lossy(), move || {
            exchange(&socket, &line, patience)
        });
        let answer = answer.ok_or_else(|| failed(&"it did not answer in time"))?.map_err(|error| failed(&error))?;
        let answer: Value =
            dsh::json::parse(&answer).map_err(|_| failed(&"the connection closed without an answer"))?;
        if answer["ok"] == true {
            return T::deserialize(&answer["value"]).map_err(|error| failed(&error));
        }
        let code = match answer["code"].as_str() {
            Some("busy") => Code::TurnRunning,
            Some("unsupported") => Code::CompanionCannot,
            _ => Code::CompanionFailed,
        };
        Err(Problem::from(code).because(answer["message"].as_str().unwrap_or_default()))
    }
}

fn exchange(socket: &std::path::Path, request: &str, patience: Duration) -> io::Result<String> {
    let mut stream = connect(socket, patience)?;
    stream.write_all(request.as_bytes())?;
    let mut answer = String::new();
    BufReader::new(stream.take(MAX_ANSWER_BYTES)).read_line(&mut answer)?;
    Ok(answer)
}

#[cfg(unix)]
fn connect(socket: &std::path::Path, patience: Duration) -> io::Result<impl Read + Write + use<>> {
    let stream = std::os::unix::net::UnixStream::connect(socket)?;
    stream.set_read_timeout(Some(patience)).map(|()| stream)
}

#[cfg(windows)]
fn connect(pipe: &std::path::Path, patience: Duration) -> io::Result<impl Read + Write + use<>> {
    use std::os::windows::fs::OpenOptionsExt;
    const PIPE_BUSY: i32 = 231;
    /// Anyone can take the name of a dead host's pipe, and must not be able to act as this user.
    const SECURITY_IDENTIFICATION: u32 = 1 << 16;
    // Opening any other path would write the request into a file, or reach another machine.
    if !dsh::paths::is_local_pipe(&pipe.to_string_lossy()) {
        return Err(io::ErrorKind::InvalidInput.into());
    }
    let started = std::time::Instant::now();
    loop {
        match std::fs::File::options().read(true).write(true).security_qos_flags(SECURITY_IDENTIFICATION).open(pipe) {
            Err(error) if error.raw_os_error() == Some(PIPE_BUSY) && started.elapsed() < patience => {
                std::thread::sleep(Duration::from_millis(20));
            }
            opened => return opened,
        }
    }
}
