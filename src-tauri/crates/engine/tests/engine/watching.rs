//! The watcher follows the disk by itself.

use std::fs;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use api::{Event, Library};
use dsh::compose::Log;
use moorage_engine::{Engine, Watcher};

use crate::fixture::*;

pub struct Watched {
    pub engine: Arc<Engine>,
    pub events: mpsc::Receiver<Event>,
    _watcher: Watcher,
}

impl Watched {
    pub fn start(home: &std::path::Path) -> Self {
        let (engine, (sender, events)) = (Arc::new(open(home)), mpsc::channel());
        Self { _watcher: Watcher::start(engine.clone(), move |event| _ = sender.send(event)), engine, events }
    }

    /// Looks only when told of a change, as the window does.
    #[track_caller]
    pub fn until(&self, holds: impl Fn(&Library) -> bool) {
        while self.events.recv_timeout(Duration::from_secs(60)).unwrap() != Event::LibraryChanged
            || !holds(&self.engine.library(0))
        {}
    }
}

#[test]
fn outside_changes_reach_the_library() {
    let fixture = Fixture::new(4);
    let watched = Watched::start(fixture.home.root());
    let has = |library: &Library, holds: &dyn Fn(&api::Session) -> bool| library.sessions.iter().any(holds);
    watched.until(|library| library.unread == 0);

    fixture.append(CHAT, "session/title", &serde_json::json!({"title": "From DSH"}));
    watched.until(|library| has(library, &|it| it.title.as_deref() == Some("From DSH")));
    fixture.edit_registry(|registry| registry["global"]["archivedSessionIds"] = serde_json::json!([FORK]));
    watched.until(|library| has(library, &|it| it.id == FORK && it.archived));
    Log::new(4, "session-new").cwd("/new/project").write(&fixture.home, dsh::Encoding::Zstd).unwrap();
    watched.until(|library| has(library, &|it| it.id == "session-new"));
    fs::remove_dir_all(fixture.dir(LOOSE)).unwrap();
    watched.until(|library| !has(library, &|it| it.id == LOOSE));

    // A directory that was renamed into place is watched like any other.
    fixture.done(move_to(&[CHAT], "beta"));
    watched.until(|library| library.workspaces.iter().any(|it| it.session_ids == [CHAT, OTHER]));
    fixture.append(CHAT, "session/title", &serde_json::json!({"title": "After the move"}));
    watched.until(|library| has(library, &|it| it.title.as_deref() == Some("After the move")));
}

#[test]
fn a_file_that_appears_in_a_project_directory_is_no_problem() {
    let fixture = Fixture::new(4);
    let watched = Watched::start(fixture.home.root());
    watched.until(|library| library.unread == 0);
    fs::write(fixture.dir(CHAT).with_file_name(".DS_Store"), "x").unwrap();
    fixture.append(CHAT, "session/title", &serde_json::json!({"title": "Later"}));
    watched.until(|library| library.sessions.iter().any(|it| it.title.as_deref() == Some("Later")));
    assert_eq!(watched.engine.library(0).problems, []);
}

#[test]
fn a_home_that_dsh_has_yet_to_fill_is_followed() {
    let scratch = tempfile::tempdir().unwrap();
    let empty = scratch.path().join("home");
    fs::create_dir(&empty).unwrap();
    let watched = Watched::start(&empty);
    watched.until(|library| library.sessions.is_empty());
    Log::new(4, CHAT).cwd("/project").write(&dsh::Home::new(empty), dsh::Encoding::Zstd).unwrap();
    watched.until(|library| library.sessions.len() == 1);
}

#[cfg(target_os = "linux")]
#[test]
fn changes_are_noticed_when_the_system_has_no_watches_left() {
    let script = "echo 0 > /proc/sys/user/max_inotify_watches && exec \"$0\" a_home_that_dsh_has_yet_to_fill";
    let mut in_a_namespace = std::process::Command::new("unshare");
    in_a_namespace.args(["--map-root-user", "sh", "-c", script]).arg(std::env::current_exe().unwrap());
    let output = in_a_namespace.output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("1 passed"), "{output:?}");
}
