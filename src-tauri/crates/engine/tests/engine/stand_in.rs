//! Stands in for a DSH with the companion, as `docs/companion.md` describes it.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::sync::{Arc, mpsc};

use dsh::lease::Lease;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::runtime::{Builder, Runtime};
use tokio::sync::{oneshot, watch};

use crate::fixture::{Fixture, read_json};

const SECRET: &str = "secret";

/// Quits when dropped.
pub struct StandIn {
    _runtime: Runtime,
    dsh: Arc<Mutex<Dsh>>,
    socket: PathBuf,
    announcement: PathBuf,
}

struct Dsh {
    registry: PathBuf,
    can_push: bool,
    /// With what holds each.
    loaded: BTreeMap<String, (Vec<&'static str>, Option<Lease>)>,
    status: watch::Sender<Value>,
    /// What it waits for the user to answer, and the conversation in its focused page.
    asking: Vec<Value>,
    watched: Option<String>,
    /// The id of each prompt that it has taken.
    prompts: Vec<Value>,
    requests: Vec<Value>,
    faults: Vec<(&'static str, Fault)>,
    held: Option<mpsc::Sender<Held>>,
}

pub enum Fault {
    /// Until the caller gives up, which drops the sender.
    Hang(mpsc::Sender<()>),
    Close,
    /// It does what was asked, and the answer is lost.
    CloseAfterwards,
    Refuse(&'static str),
}

/// A request that is not looked at until this is dropped.
pub struct Held {
    pub name: String,
    _go_on: oneshot::Sender<()>,
}

impl StandIn {
    pub fn start(fixture: &Fixture) -> Self {
        Self::serve(fixture, true)
    }

    /// As the companion of an earlier Moorage.
    pub fn start_without_pushes(fixture: &Fixture) -> Self {
        Self::serve(fixture, false)
    }

    fn serve(fixture: &Fixture, can_push: bool) -> Self {
        let dsh = Arc::new(Mutex::new(Dsh {
            registry: fixture.home.registry_file(),
            can_push,
            loaded: BTreeMap::new(),
            status: watch::Sender::default(),
            asking: Vec::new(),
            watched: None,
            prompts: Vec::new(),
            requests: Vec::new(),
            faults: Vec::new(),
            held: None,
        }));
        dsh.lock().push();
        let runtime = Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let name = uuid::Uuid::new_v4().simple().to_string()[..12].to_owned();
        let socket = runtime.block_on(async { listen(fixture, &name, dsh.clone()) });
        let announcement = fixture.home.root().join("moorage-companion/hosts/1.json");
        fs::create_dir_all(announcement.parent().unwrap()).unwrap();
        let staged = announcement.with_extension("new");
        fs::write(&staged, json!({"protocol": 1, "pid": 1, "socket": socket, "secret": SECRET}).to_string()).unwrap();
        fs::rename(staged, &announcement).unwrap();
        Self { _runtime: runtime, dsh, socket, announcement }
    }

    /// Takes its lease, as DSH does. For one that is loaded, only the `holds` change.
    pub fn load(&self, fixture: &Fixture, id: &str, holds: &[&'static str]) {
        let mut dsh = self.dsh.lock();
        let take_lease = || {
            let projects = dsh::sessions::subdirectories(&fixture.home.sessions()).unwrap().into_iter();
            let dir = projects.map(|project| project.join(id)).find(|dir| dir.exists()).unwrap();
            (Vec::new(), Some(Lease::take(&dir).unwrap().unwrap()))
        };
        dsh.loaded.entry(id.to_owned()).or_insert_with(take_lease).0 = holds.to_vec();
        dsh.push();
    }

    /// As the first releases do.
    pub fn load_without_a_lease(&self, id: &str) {
        let mut dsh = self.dsh.lock();
        dsh.loaded.insert(id.to_owned(), (Vec::new(), None));
        dsh.push();
    }

    pub fn ask_user(&self, id: &str, session: &str, request: &Value) {
        let (mut dsh, at) = (self.dsh.lock(), jiff::Timestamp::now().as_millisecond());
        dsh.asking.push(json!({"id": id, "sessionId": session, "at": at, "request": request}));
        dsh.push();
    }

    pub fn watch(&self, session: &str) {
        let mut dsh = self.dsh.lock();
        dsh.watched = Some(session.to_owned());
        dsh.push();
    }

    pub fn prompt_count(&self) -> usize {
        self.dsh.lock().prompts.len()
    }

    pub fn loaded(&self) -> Vec<String> {
        self.dsh.lock().loaded.keys().cloned().collect()
    }

    /// For the next request of this [`name`].
    pub fn fail(&self, name: &'static str, fault: Fault) {
        self.dsh.lock().faults.push((name, fault));
    }

    /// Every request hangs until the test lets it go on. Pushes go on.
    pub fn hold_requests(&self) -> mpsc::Receiver<Held> {
        let (sender, held) = mpsc::channel();
        self.dsh.lock().held = Some(sender);
        held
    }

    pub fn stop_holding(&self) {
        self.dsh.lock().held = None;
    }

    /// Those that have come since this was last asked.
    pub fn take_requests(&self) -> Vec<Value> {
        std::mem::take(&mut self.dsh.lock().requests)
    }

    /// Leaves its announcement behind.
    pub fn kill(mut self) {
        self.announcement.clear();
    }
}

impl Drop for StandIn {
    fn drop(&mut self) {
        // The announcement may be that of the next one by now.
        let is_ours = |text: String| text.contains(&json!(self.socket).to_string());
        if fs::read_to_string(&self.announcement).is_ok_and(is_ours) {
            _ = fs::remove_file(&self.announcement);
        }
        if cfg!(unix) {
            _ = fs::remove_file(&self.socket);
        }
    }
}

/// Its `op`, except that announcing is told from other edits.
pub fn name(request: &Value) -> &str {
    if request["edits"][0]["kind"] == "announce" { "announce" } else { request["op"].as_str().unwrap() }
}

#[cfg(unix)]
fn listen(fixture: &Fixture, name: &str, dsh: Arc<Mutex<Dsh>>) -> PathBuf {
    let socket = fixture.home.root().with_file_name(name);
    let listener = tokio::net::UnixListener::bind(&socket).unwrap();
    tokio::spawn(async move {
        while let Ok((stream, _)) = listener.accept().await {
            tokio::spawn(converse(stream, dsh.clone()));
        }
    });
    socket
}

#[cfg(windows)]
fn listen(_: &Fixture, name: &str, dsh: Arc<Mutex<Dsh>>) -> PathBuf {
    let pipe = PathBuf::from(format!(r"\\.\pipe\moorage-{name}"));
    let path = pipe.clone();
    let instance = move || tokio::net::windows::named_pipe::ServerOptions::new().create(&path).unwrap();
    let mut next = instance();
    tokio::spawn(async move {
        while next.connect().await.is_ok() {
            tokio::spawn(converse(std::mem::replace(&mut next, instance()), dsh.clone()));
        }
    });
    pipe
}

async fn converse(stream: impl AsyncRead + AsyncWrite + Unpin, dsh: Arc<Mutex<Dsh>>) -> std::io::Result<()> {
    let (mut stream, mut line) = (BufReader::new(stream), String::new());
    stream.read_line(&mut line).await?;
    let request: Value = serde_json::from_str(&line)?;
    assert_eq!(request["secret"], SECRET);
    let (go_on, let_go) = oneshot::channel();
    let fault = dsh.lock().receive(&request, go_on);
    _ = let_go.await;
    let answer = match fault {
        Some(Fault::Hang(_until_dropped)) => return stream.read_to_string(&mut line).await.map(drop),
        Some(Fault::Close) => return Ok(()),
        Some(Fault::CloseAfterwards) => {
            _ = dsh.lock().answer(&request);
            return Ok(());
        }
        Some(Fault::Refuse(code)) => Err(code),
        None if request["op"] == "watch" && dsh.lock().can_push => {
            let mut status = dsh.lock().status.subscribe();
            loop {
                let known = json!({"event": "status", "value": *status.borrow_and_update()});
                let unknown = json!({"event": "of a later companion", "value": []});
                stream.write_all(format!("{unknown}\n{known}\n").as_bytes()).await?;
                status.changed().await.unwrap();
            }
        }
        None => dsh.lock().answer(&request),
    };
    let answer = match answer {
        Ok(value) => json!({"ok": true, "value": value}),
        Err(code) => json!({"ok": false, "code": code, "message": "the stand-in says no"}),
    };
    stream.write_all(format!("{answer}\n").as_bytes()).await?;
    // On Windows a pipe that is closed first loses what has not been read.
    stream.read_to_string(&mut line).await.map(drop)
}

impl Dsh {
    fn receive(&mut self, request: &Value, go_on: oneshot::Sender<()>) -> Option<Fault> {
        self.requests.push(request.clone());
        if let Some(held) = &self.held {
            _ = held.send(Held { name: name(request).to_owned(), _go_on: go_on });
        }
        let at = self.faults.iter().position(|(wanted, _)| *wanted == name(request))?;
        Some(self.faults.remove(at).1)
    }

    fn push(&self) {
        let mut capabilities =
            vec!["status", "edit", "release", "holds", "place", "archive", "pin", "record", "announce", "presets"];
        capabilities.extend(["workspace", "arrange", "answer", "prompt"]);
        capabilities.extend(self.can_push.then_some("watch"));
        let loaded = self.loaded.iter();
        let loaded: Vec<_> = loaded
            .map(|(id, (holds, _))| json!({"id": id, "running": holds.contains(&"turn"), "holds": holds}))
            .collect();
        self.status.send_replace(json!({
            "capabilities": capabilities, "loaded": loaded, "domains": [], "url": null,
            "requests": self.asking, "watched": self.watched,
        }));
    }

    fn answer(&mut self, request: &Value) -> Result<Value, &'static str> {
        match request["op"].as_str().unwrap() {
            "status" => Ok(self.status.borrow().clone()),
            "presets" => Ok(json!([{"id": "live", "name": "Live", "description": "", "user": true, "broken": false}])),
            "release" => Ok(self.release(request["ids"].as_array().unwrap())),
            "edit" => self.edit(request["edits"].as_array().unwrap()),
            "answer" => {
                self.asking.remove(self.asking.iter().position(|it| it["id"] == request["id"]).ok_or("gone")?);
                self.push();
                Ok(Value::Null)
            }
            "prompt" => {
                let was_sent = self.prompts.contains(&request["requestId"]);
                self.prompts.extend((!was_sent).then(|| request["requestId"].clone()));
                Ok(json!({"wasSent": was_sent}))
            }
            _ => Err("unsupported"),
        }
    }

    fn release(&mut self, ids: &[Value]) -> Value {
        self.loaded.retain(|id, (holds, _)| !holds.is_empty() || !ids.contains(&json!(id)));
        self.push();
        let busy: Vec<_> = self.loaded.keys().filter(|id| ids.contains(&json!(id))).collect();
        json!({"busy": busy, "terminals": []})
    }

    fn edit(&self, edits: &[Value]) -> Result<Value, &'static str> {
        let is_running = |id: &str| self.loaded.get(id).is_some_and(|(holds, _)| holds.contains(&"turn"));
        if edits.iter().any(|edit| edit["archived"] == true && is_running(edit["id"].as_str().unwrap())) {
            return Err("busy");
        }
        let mut registry = read_json(&self.registry);
        for edit in edits {
            match edit["kind"].as_str().unwrap() {
                "place" => {
                    for (id, workspace) in registry["tables"]["workspaces"].as_object_mut().unwrap() {
                        put(&mut workspace["sessionIds"], edit, edit["workspace"] == *id);
                    }
                }
                "workspace" => put_workspace(&mut registry, edit),
                "arrange" => put(&mut registry["global"]["workspaceIds"], edit, true),
                "archive" => put(&mut registry["global"]["archivedSessionIds"], edit, edit["archived"] == true),
                "pin" => put(&mut registry["global"]["pinnedSessionIds"], edit, edit["pinned"] == true),
                _ => {}
            }
        }
        let staged = self.registry.with_extension("new");
        fs::write(&staged, format!("{registry:#}\n")).unwrap();
        fs::rename(staged, &self.registry).unwrap();
        Ok(Value::Null)
    }
}

fn put(list: &mut Value, edit: &Value, is_in: bool) {
    let list = list.as_array_mut().unwrap();
    list.retain(|id| *id != edit["id"]);
    if is_in {
        list.insert(list.iter().position(|id| *id == edit["before"]).unwrap_or(list.len()), edit["id"].clone());
    }
}

fn put_workspace(registry: &mut Value, edit: &Value) {
    let (id, record) = (edit["id"].as_str().unwrap(), &edit["record"]);
    let all = registry["tables"]["workspaces"].as_object_mut().unwrap();
    match all.get_mut(id) {
        _ if record.is_null() => {
            all.shift_remove(id);
            put(&mut registry["global"]["workspaceIds"], edit, false);
        }
        Some(known) => (known["path"], known["title"]) = (record["path"].clone(), record["title"].clone()),
        None => {
            all.entry(id).or_insert(record.clone())["updatedAt"] = record["createdAt"].clone();
            registry["global"]["workspaceIds"].as_array_mut().unwrap().insert(0, id.into());
        }
    }
}
