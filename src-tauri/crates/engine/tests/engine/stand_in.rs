//! Stands in for a DSH with the companion, as `docs/companion.md` describes it. It has no conversation loaded.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;

use serde_json::{Value, json};

use crate::fixture::{Fixture, read_json};

/// Quits when dropped.
pub struct StandIn {
    socket: PathBuf,
    announcement: PathBuf,
    thread: Option<JoinHandle<()>>,
}

impl StandIn {
    pub fn start(fixture: &Fixture) -> Self {
        let (socket, registry) = (fixture.home.root().with_file_name("socket"), fixture.home.registry_file());
        let listener = UnixListener::bind(&socket).unwrap();
        let thread = std::thread::spawn(move || {
            for mut stream in listener.incoming().map(Result::unwrap) {
                let mut line = String::new();
                BufReader::new(&stream).read_line(&mut line).unwrap();
                let Ok(request) = serde_json::from_str::<Value>(&line) else { return };
                writeln!(stream, "{}", json!({"ok": true, "value": answer(&request, &registry)})).unwrap();
            }
        });
        let announcement = fixture.home.root().join("moorage-companion/hosts/1.json");
        fs::create_dir_all(announcement.parent().unwrap()).unwrap();
        fs::write(&announcement, json!({"protocol": 1, "pid": 1, "socket": socket, "secret": ""}).to_string()).unwrap();
        Self { socket, announcement, thread: Some(thread) }
    }
}

impl Drop for StandIn {
    fn drop(&mut self) {
        drop(UnixStream::connect(&self.socket));
        _ = self.thread.take().map(JoinHandle::join);
        _ = (fs::remove_file(&self.announcement), fs::remove_file(&self.socket));
    }
}

fn answer(request: &Value, file: &Path) -> Value {
    if request["op"] == "status" {
        let capabilities = ["status", "edit", "release", "holds", "place", "archive", "pin", "record", "announce"];
        return json!({"capabilities": capabilities, "loaded": [], "domains": [], "url": null});
    }
    let mut registry = read_json(file);
    for edit in request["edits"].as_array().unwrap() {
        match edit["kind"].as_str().unwrap() {
            "place" => {
                for (id, workspace) in registry["tables"]["workspaces"].as_object_mut().unwrap() {
                    put(&mut workspace["sessionIds"], edit, edit["workspace"] == *id);
                }
            }
            "archive" => put(&mut registry["global"]["archivedSessionIds"], edit, edit["archived"] == true),
            "pin" => put(&mut registry["global"]["pinnedSessionIds"], edit, edit["pinned"] == true),
            _ => {}
        }
    }
    fs::write(file, format!("{registry:#}\n")).unwrap();
    Value::Null
}

fn put(list: &mut Value, edit: &Value, is_in: bool) {
    let list = list.as_array_mut().unwrap();
    list.retain(|id| *id != edit["id"]);
    if is_in {
        list.insert(list.iter().position(|id| *id == edit["before"]).unwrap_or(list.len()), edit["id"].clone());
    }
}
