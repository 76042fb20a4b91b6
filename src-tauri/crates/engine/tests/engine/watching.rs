//! The watcher follows the disk by itself.

use std::fs;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use api::{Code, EngineEvent, Job, Library};
use compose::LogBuilder;
use moorage_engine::{Engine, Watcher};

use crate::ask::Ask;
use crate::fixture::*;

pub struct Watched {
    pub engine: Arc<Engine>,
    pub events: mpsc::Receiver<EngineEvent>,
    _watcher: Watcher,
}

impl Watched {
    pub fn start(home: &std::path::Path) -> Self {
        Self::with(open(home), |_| {})
    }

    /// `hear` runs on the watcher's thread, before each event is passed on.
    pub fn with(engine: Engine, hear: impl Fn(&EngineEvent) + Send + Sync + 'static) -> Self {
        let (engine, (sender, events)) = (Arc::new(engine), mpsc::channel());
        let emit = move |event| {
            hear(&event);
            _ = sender.send(event);
        };
        Self { _watcher: Watcher::start(engine.clone(), emit), engine, events }
    }

    /// Waits until the window is told that exactly these jobs fail.
    #[track_caller]
    fn until_failing(&self, expected: &[(Job, Code)]) {
        let deadline = std::time::Instant::now() + Duration::from_secs(90);
        let mut told = Vec::new();
        while let Ok(event) = self.events.recv_timeout(deadline.saturating_duration_since(std::time::Instant::now())) {
            if let EngineEvent::TroublesChanged(troubles) = event {
                told = troubles.iter().map(|it| (it.job, it.problem.code)).collect();
                if told == expected {
                    return;
                }
            }
        }
        panic!("{told:?} never became {expected:?}");
    }

    /// Looks only when told of a change, as the window does.
    #[track_caller]
    pub fn until(&self, holds: impl Fn(&Library) -> bool) {
        while self.events.recv_timeout(Duration::from_secs(60)).unwrap() != EngineEvent::LibraryChanged
            || !holds(&self.engine.library(0))
        {}
    }
}

#[test]
fn outside_changes_reach_the_library() {
    let fixture = Fixture::new(4);
    let watched = Watched::start(fixture.home.root());
    let has = |library: &Library, holds: &dyn Fn(&api::Session) -> bool| library.sessions.iter().any(holds);
    watched.until(|library| library.unscanned == 0);

    fixture.append(CHAT, "session/title", &serde_json::json!({"title": "From DSH"}));
    watched.until(|library| has(library, &|it| it.title.as_deref() == Some("From DSH")));
    fixture.edit_registry(|registry| registry["global"]["archivedSessionIds"] = serde_json::json!([FORK]));
    watched.until(|library| has(library, &|it| it.id == FORK && it.archived));
    LogBuilder::new(4, "session-new").cwd("/new/project").write(&fixture.home, dsh::Encoding::Zstd).unwrap();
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
    watched.until(|library| library.unscanned == 0);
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
    LogBuilder::new(4, CHAT).cwd("/project").write(&dsh::Home::new(empty), dsh::Encoding::Zstd).unwrap();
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

#[cfg(unix)]
#[test]
fn a_home_that_disappears_is_a_trouble_until_it_is_back_and_is_then_followed_again() {
    let scratch = tempfile::tempdir().unwrap();
    let (disk, away) = (scratch.path().join("disk"), scratch.path().join("away"));
    let home = dsh::Home::new(disk.join("home"));
    let add = |id: &str| LogBuilder::new(4, id).cwd("/project").write(&home, dsh::Encoding::Zstd).unwrap();
    add(CHAT);
    let watched = Watched::with(Engine::open(home.root(), &scratch.path().join("cache")).unwrap(), |_| {});
    watched.until(|library| library.sessions.len() == 1);

    // No event tells of a parent that is renamed, and a mount point stays behind as an empty folder.
    let ways = [(home.root(), false), (disk.as_path(), false), (home.root(), true)];
    for (round, (folder, leaves_empty_folder)) in ways.into_iter().enumerate() {
        fs::rename(folder, &away).unwrap();
        if leaves_empty_folder {
            fs::create_dir(folder).unwrap();
        }
        watched.until_failing(&[(Job::Home, Code::HomeMissing)]);
        assert_eq!(folder.exists(), leaves_empty_folder);
        fs::rename(&away, folder).unwrap();
        watched.until_failing(&[]);
        watched.until(|library| library.sessions.len() == round + 1);
        add(&format!("session-{round}"));
        watched.until(|library| library.sessions.len() == round + 2);
    }
}

#[test]
fn a_watcher_that_panics_says_so_and_catches_up() {
    let fixture = Fixture::new(4);
    let is_broken = AtomicBool::new(true);
    let watched = Watched::with(fixture.engine(), move |event| {
        assert!(*event != EngineEvent::LibraryChanged || !is_broken.swap(false, Ordering::Relaxed), "on purpose");
    });
    watched.until_failing(&[(Job::Watcher, Code::Internal)]);
    fixture.append(CHAT, "session/title", &serde_json::json!({"title": "Meanwhile"}));
    watched.until_failing(&[]);
    fixture.append(OTHER, "session/title", &serde_json::json!({"title": "Afterwards"}));
    let has = |library: &Library, title| library.sessions.iter().any(|it| it.title.as_deref() == Some(title));
    watched.until(|library| has(library, "Meanwhile") && has(library, "Afterwards"));
}

#[test]
fn an_index_that_cannot_be_written_is_a_trouble_until_it_can() {
    let (fixture, scratch) = (Fixture::new(4), tempfile::tempdir().unwrap());
    let cache = scratch.path().join("cache");
    fs::write(&cache, "in the way").unwrap();
    let watched = Watched::with(Engine::open(fixture.home.root(), &cache).unwrap(), |_| {});
    watched.until_failing(&[(Job::Indexer, Code::Io)]);
    fs::remove_file(&cache).unwrap();
    watched.engine.retry_indexing();
    watched.until_failing(&[]);
    let state = watched.engine.index_state();
    assert!(state.total > 0 && state.indexed == state.total, "{state:?}");
}

#[test]
fn a_queue_that_panics_is_a_trouble_until_it_has_run() {
    let fixture = Fixture::new(4);
    let dsh = crate::queue::start_dsh(&fixture);
    assert_eq!(fixture.apply(rename(CHAT, "Later")).status, api::Outcome::Queued);
    drop(dsh);
    let is_broken = AtomicBool::new(true);
    let engine = fixture.engine().with_write_hook(Box::new(move |_, _| {
        assert!(!is_broken.swap(false, Ordering::Relaxed), "on purpose");
        Ok(())
    }));
    let watched = Watched::with(engine, |_| {});
    watched.until_failing(&[(Job::Queue, Code::Internal)]);
    watched.until_failing(&[]);
    assert_eq!(fixture.session(CHAT).title.as_deref(), Some("Later"));
}

#[test]
fn the_window_measures_a_title_as_dsh_does() {
    for character in ('\0'..='\u{FFFF}').chain(['😀']) {
        let typed = format!("{character}a {character}b{character}");
        assert_eq!(api::title_bytes(&typed), dsh::log::normalize_title(&typed).len(), "{character:?}");
    }
    assert_eq!(dsh::log::normalize_title(&"a".repeat(api::TITLE_BYTES + 1)).len(), api::TITLE_BYTES);
}
