//! A window follows what the companion pushes, and goes on reading whatever a change waits for.

use std::fs::{self, File};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use api::{Activity, Code, EngineEvent, Outcome, Presets, Spared, Status};
use moorage_engine::{Engine, Timeouts};

use crate::ask::Ask;
use crate::fixture::*;
use crate::live::AMPLE;
use crate::search::{ids, query};
use crate::stand_in::{Fault, StandIn, name};
use crate::watching::Watched;

/// No call runs out of time, so a read that waits for one fails its test.
fn patient(fixture: &Fixture) -> Engine {
    fixture.engine().with_timeouts(Timeouts { question: 10 * AMPLE, work: 10 * AMPLE, reload: AMPLE })
}

fn watch(engine: Engine) -> Watched {
    engine.update_index(&|_| {}).unwrap();
    Watched::with(engine, |_| {})
}

#[track_caller]
fn until_status(watched: &Watched, holds: impl Fn(&Status) -> bool) {
    while !matches!(watched.events.recv_timeout(AMPLE).unwrap(), EngineEvent::StatusChanged(status) if holds(&status)) {
    }
}

fn has_a_job(status: &Status) -> bool {
    status.running.get(CHAT) == Some(&vec![Spared::Job])
}

/// Returns once the window has heard a push, after which it asks nothing.
fn connect(fixture: &Fixture, watched: &Watched) -> StandIn {
    let dsh = StandIn::start(fixture);
    until_status(watched, |status| status.connected);
    dsh.load(fixture, OTHER, &["terminal"]);
    until_status(watched, |status| status.running.contains_key(OTHER));
    dsh
}

/// Fails if any of them waits.
#[track_caller]
fn read_everything(watched: &Watched, trashed: usize) -> Presets {
    let (engine, (sender, done)) = (watched.engine.clone(), mpsc::channel());
    std::thread::spawn(move || {
        assert!(engine.library(0).sessions.iter().any(|it| it.id == CHAT));
        assert!(!engine.outline(CHAT).unwrap().pages.is_empty());
        assert!(!engine.page(CHAT, 0).unwrap().entries.is_empty());
        assert!(!engine.find_in(CHAT, "slow").unwrap().entries.is_empty());
        assert!(ids(&engine.search(&query("zebras")).unwrap()).contains(&CHILD));
        assert!(engine.history().unwrap().len() >= trashed);
        assert_eq!((engine.trash().unwrap().len(), engine.queue().unwrap()), (trashed, vec![]));
        assert!(!engine.status().interrupted);
        _ = sender.send(engine.presets());
    });
    done.recv_timeout(AMPLE).unwrap()
}

#[test]
fn what_is_pushed_reaches_the_window_and_nothing_is_asked_again() {
    let fixture = Fixture::new(4);
    let watched = watch(patient(&fixture));
    until_status(&watched, |status| !status.connected);
    let dsh = connect(&fixture, &watched);
    dsh.load(&fixture, CHAT, &["job"]);
    // In either order.
    let (mut has_status, mut has_row) = (false, false);
    while !(has_status && has_row) {
        match watched.events.recv_timeout(AMPLE).unwrap() {
            EngineEvent::StatusChanged(status) => has_status = has_a_job(&status),
            EngineEvent::LibraryChanged => {
                has_row = watched
                    .engine
                    .library(0)
                    .sessions
                    .iter()
                    .any(|it| it.id == CHAT && it.activity == Activity::Loaded);
            }
            _ => {}
        }
    }
    assert!(has_a_job(&watched.engine.status()));
    assert_eq!(dsh.take_requests().iter().map(name).collect::<Vec<_>>(), ["status", "watch"]);

    dsh.kill();
    until_status(&watched, |status| !status.connected);
    drop(connect(&fixture, &watched));
    until_status(&watched, |status| !status.connected);
}

#[test]
fn a_queued_change_runs_when_the_end_of_the_turn_is_pushed() {
    let fixture = Fixture::new(4);
    let watched = watch(patient(&fixture));
    let dsh = connect(&fixture, &watched);
    dsh.load(&fixture, CHAT, &["turn"]);
    assert_eq!(watched.engine.apply(&move_to(&[CHAT], "beta")).unwrap().status, Outcome::Queued);
    until_status(&watched, |status| status.waiting == 1);
    dsh.load(&fixture, CHAT, &[]);
    until_status(&watched, |status| status.waiting == 0);
    assert_eq!(fixture.members("beta"), [CHAT, OTHER]);
}

#[test]
fn a_companion_that_cannot_push_is_asked() {
    let fixture = Fixture::new(4);
    let (dsh, watched) = (StandIn::start_without_pushes(&fixture), watch(patient(&fixture)));
    until_status(&watched, |status| status.connected);
    dsh.load(&fixture, CHAT, &["job"]);
    until_status(&watched, has_a_job);
    assert!(dsh.take_requests().iter().all(|request| name(request) == "status"));
    dsh.kill();
    until_status(&watched, |status| !status.connected);
}

#[test]
fn a_kept_connection_that_is_closed_is_made_again() {
    let fixture = Fixture::new(4);
    let dsh = StandIn::start(&fixture);
    dsh.fail("watch", Fault::Close);
    let (requests, _watched) = (dsh.hold_requests(), watch(patient(&fixture)));
    let names = [(); 5].map(|()| requests.recv_timeout(AMPLE).unwrap().name);
    assert_eq!(names, ["status", "watch", "status", "status", "watch"]);
}

#[test]
fn a_dsh_that_lets_a_call_run_out_of_time_is_not_connected_until_it_answers() {
    let fixture = Fixture::new(4);
    let watched = watch(fixture.engine().with_timeouts(Timeouts {
        question: Duration::from_secs(2),
        work: AMPLE,
        reload: AMPLE,
    }));
    let dsh = connect(&fixture, &watched);
    let requests = dsh.hold_requests();
    assert!(!watched.engine.presets().checked);
    until_status(&watched, |status| !status.connected);
    drop(requests);
    until_status(&watched, |status| status.connected);
}

#[test]
fn reading_goes_on_while_a_change_waits_for_each_of_its_calls() {
    let fixture = Fixture::new(4);
    fixture.done(delete(&[FORK]));
    let watched = watch(patient(&fixture));
    let dsh = std::sync::Arc::new(connect(&fixture, &watched));
    dsh.load(&fixture, CHAT, &[]);
    let live = read_everything(&watched, 1);
    assert!(live.checked);

    let (requests, engine, changing) = (dsh.hold_requests(), watched.engine.clone(), dsh.clone());
    let change = std::thread::spawn(move || {
        let report = engine.apply(&move_to(&[CHAT], "beta"));
        changing.stop_holding();
        report
    });
    let mut names = Vec::new();
    while let Ok(held) = requests.recv_timeout(AMPLE) {
        let presets = read_everything(&watched, 1);
        assert_eq!((&presets.items, presets.checked), (&live.items, false), "{}", held.name);
        names.push(held.name.clone());
    }
    assert_eq!(names, ["status", "release", "status", "status", "edit", "status", "announce"]);
    assert_eq!(change.join().unwrap().unwrap().status, Outcome::Done);
}

#[test]
fn what_is_written_while_a_change_waits_for_dsh_is_listed_found_and_checked() {
    for (call, is_from_queue) in [("release", false), ("edit", false), ("edit", true)] {
        let fixture = Fixture::new(4);
        let watched = watch(patient(&fixture));
        let dsh = connect(&fixture, &watched);
        let (engine, change) = (watched.engine.clone(), move_to(&[CHAT], "beta"));
        if is_from_queue {
            dsh.load(&fixture, CHAT, &["turn"]);
            assert_eq!(engine.apply(&change).unwrap().status, Outcome::Queued);
        }
        let requests = dsh.hold_requests();
        dsh.load(&fixture, CHAT, &[]);
        let asked = (!is_from_queue).then(|| std::thread::spawn(move || engine.apply(&change)));
        let held = std::iter::repeat_with(|| requests.recv_timeout(AMPLE).unwrap()).find(|it| it.name == call);

        fixture.go_on(FORK, "quokkas");
        fixture.rename_in_dsh(FORK, "Meanwhile");
        watched.until(|library| library.sessions.iter().any(|it| it.title.as_deref() == Some("Meanwhile")));
        let (engine, (sender, read)) = (watched.engine.clone(), mpsc::channel());
        std::thread::spawn(move || _ = sender.send((engine.search(&query("quokkas")), engine.health())));
        let (found, health) = read.recv_timeout(AMPLE).unwrap();
        assert_eq!(ids(&found.unwrap()), [FORK]);
        assert!(health.unwrap().scanned > 0);

        dsh.stop_holding();
        drop((held, requests));
        match asked {
            Some(change) => assert_eq!(change.join().unwrap().unwrap().status, Outcome::Done),
            None => until_status(&watched, |status| status.waiting == 0 && !status.interrupted),
        }
        assert_eq!(fixture.members("beta"), [CHAT, OTHER]);
    }
}

#[test]
fn a_window_that_opens_beside_a_hung_dsh_reads_everything() {
    let fixture = Fixture::new(4);
    let dsh = StandIn::start(&fixture);
    let (requests, watched) = (dsh.hold_requests(), watch(patient(&fixture)));
    assert!(!read_everything(&watched, 0).checked);
    until_status(&watched, |status| !status.connected);
    drop(requests);
    until_status(&watched, |status| status.connected);
}

#[test]
fn reading_goes_on_while_a_change_waits_for_another_moorage() {
    let fixture = Fixture::new(4);
    let (own_folder, (sender, locked)) = (fixture.home.root().join("moorage"), mpsc::channel());
    // The last thing that a first change does before it waits is to make the folder. The other one is quicker.
    let engine = fixture.engine().with_write_hook(Box::new(move |_, path| {
        if path.ends_with("moorage") && !own_folder.exists() {
            fs::create_dir(&own_folder)?;
            let lock = File::create(own_folder.join("lock"))?;
            lock.lock()?;
            _ = sender.send(lock);
        }
        Ok(())
    }));
    let watched = watch(engine);
    let engine = watched.engine.clone();
    let change = std::thread::spawn(move || engine.apply(&move_to(&[CHAT], "beta")));
    let lock = locked.recv_timeout(AMPLE).unwrap();

    read_everything(&watched, 0);
    fixture.rename_in_dsh(OTHER, "Meanwhile");
    watched.until(|library| library.sessions.iter().any(|it| it.title.as_deref() == Some("Meanwhile")));
    assert!(!change.is_finished());
    if cfg!(unix) {
        // A child that another test is starting shares the descriptor.
        lock.unlock().unwrap();
    }
    drop(lock);
    assert_eq!(change.join().unwrap().unwrap().status, Outcome::Done);
}

#[test]
fn a_turn_that_is_written_while_a_change_waits_for_a_reader_is_kept() {
    let fixture = Fixture::new(0);
    let (engine, journal) = (fixture.engine(), fixture.home.root().join("moorage/journal.json"));
    engine.complete_library();
    let report = std::thread::scope(|threads| {
        let mut change = None;
        let slow_reader = |_| {
            change = Some(threads.spawn(|| engine.apply(&move_to(&[CHAT], "beta"))));
            let started = Instant::now();
            while !journal.exists() {
                assert!(started.elapsed() < AMPLE);
                std::thread::yield_now();
            }
            // Time for a change that looks too early to do so.
            std::thread::sleep(Duration::from_millis(300));
            fixture.go_on(CHAT, "said meanwhile");
            false
        };
        engine.each_entry(OTHER, slow_reader).unwrap();
        change.unwrap().join().unwrap().unwrap()
    });
    assert_eq!(report.results[0].problem.as_ref().map(|it| it.code), Some(Code::InUse));
    assert!(format!("{:?}", fixture.bodies(CHAT)).contains("said meanwhile"));
}

#[test]
fn a_move_is_taken_back_behind_a_reader_if_dsh_has_loaded_the_old_state() {
    let fixture = Fixture::new(4);
    let (dsh, engine, before) = (StandIn::start(&fixture), fixture.engine(), fixture.dir(CHAT));
    engine.complete_library();
    let requests = dsh.hold_requests();
    let report = std::thread::scope(|threads| {
        let change = threads.spawn(|| engine.apply(&move_to(&[CHAT], "beta")));
        let mut after_the_renames =
            std::iter::repeat_with(|| requests.recv_timeout(AMPLE).unwrap()).find(|_| !before.exists());
        dsh.stop_holding();
        dsh.load_without_a_lease(CHAT);
        let slow_reader = |_| {
            drop(after_the_renames.take());
            // Time for the change to come up against this reader.
            std::thread::sleep(Duration::from_millis(300));
            false
        };
        engine.each_entry(OTHER, slow_reader).unwrap();
        change.join().unwrap().unwrap()
    });
    assert_eq!(report.results[0].problem.as_ref().map(|it| it.code), Some(Code::InUse));
    assert_eq!((fixture.dir(CHAT), engine.is_interrupted()), (before, false));
}
