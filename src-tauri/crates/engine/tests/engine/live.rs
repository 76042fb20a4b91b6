//! Changes beside a running DSH, through its companion.

use std::sync::mpsc;
use std::time::Duration;

use api::{Change, Code, Outcome, Report};
use moorage_engine::{Engine, Timeouts};
use serde_json::{Value, json};

use crate::ask::Ask;
use crate::fixture::*;
use crate::stand_in::{Fault, StandIn, name};

/// Only a test that fails waits for this long.
pub const AMPLE: Duration = Duration::from_secs(60);

fn outcome(report: &Report) -> (Outcome, Option<Code>) {
    (report.status, report.results[0].problem.as_ref().map(|it| it.code))
}

fn archive(id: &str) -> Change {
    Change::Archive { sessions: refs(&[id]) }
}

/// The requests that change something, and their names.
fn work_of(dsh: &StandIn) -> (Vec<Value>, Vec<String>) {
    let work = dsh.take_requests().into_iter().filter(|request| name(request) != "status");
    work.map(|request| (request.clone(), name(&request).to_owned())).unzip()
}

/// Applies it, and does `meanwhile` just before the companion looks at the first request of this name.
fn apply_with(fixture: &Fixture, dsh: &StandIn, change: Change, before: &str, meanwhile: impl FnOnce()) -> Report {
    let requests = dsh.hold_requests();
    std::thread::scope(|scope| {
        let report = scope.spawn(|| fixture.apply(change));
        let held = std::iter::repeat_with(|| requests.recv_timeout(AMPLE).unwrap()).find(|it| it.name == before);
        dsh.stop_holding();
        meanwhile();
        drop(held);
        report.join().unwrap()
    })
}

#[test]
fn a_move_unloads_the_family_then_edits_and_then_announces() {
    let fixture = Fixture::new(4);
    let dsh = StandIn::start(&fixture);
    [PARENT, CHILD, OTHER].into_iter().for_each(|id| dsh.load(&fixture, id, &[]));
    fixture.done(move_to(&[PARENT], "beta"));

    let (work, names) = work_of(&dsh);
    assert_eq!(names, ["release", "edit", "announce"]);
    assert_eq!(work[0]["ids"], json!([CHILD, PARENT]));
    assert_eq!(
        work[2]["edits"],
        json!([PARENT, CHILD].map(|id| json!({"kind": "announce", "id": id, "present": true})))
    );
    assert_eq!(dsh.loaded(), [OTHER]);
    assert_eq!(fixture.members("beta"), [PARENT, OTHER]);
    assert_eq!(fixture.dir(PARENT).parent(), fixture.dir(OTHER).parent());
}

#[test]
fn an_archive_is_one_edit_and_a_release_is_announced() {
    let fixture = Fixture::new(4);
    let dsh = StandIn::start(&fixture);
    dsh.load(&fixture, CHAT, &[]);
    fixture.done(archive(CHAT));
    assert_eq!(work_of(&dsh).1, ["edit"]);
    assert!(fixture.session(CHAT).archived);
    assert_eq!(dsh.loaded(), [CHAT]);

    fixture.engine().ask(api::Release { id: CHAT.into(), stop_running: false }).unwrap();
    assert_eq!(work_of(&dsh).1, ["release", "announce"]);
    assert!(dsh.loaded().is_empty());
}

#[test]
fn a_change_that_is_refused_for_a_turn_that_has_just_begun_is_taken_back_and_waits() {
    for (change, refused_at) in [(archive(CHAT), "edit"), (move_to(&[CHAT], "beta"), "release")] {
        let fixture = Fixture::new(4);
        let (dsh, engine) = (StandIn::start(&fixture), fixture.engine());
        dsh.load(&fixture, CHAT, &[]);
        let state = || (fixture.lists(), fixture.dir(CHAT));
        let before = state();
        let report = apply_with(&fixture, &dsh, change, refused_at, || dsh.load(&fixture, CHAT, &["turn"]));
        assert_eq!(outcome(&report), (Outcome::Queued, Some(Code::TurnRunning)), "{refused_at}");
        assert_eq!((state(), engine.is_interrupted(), engine.history().unwrap()), (before.clone(), false, vec![]));

        dsh.load(&fixture, CHAT, &[]);
        assert_eq!(outcome(&engine.run_queue(false, &Run::default()).unwrap()[0]), (Outcome::Done, None));
        assert_ne!(state(), before);
    }
}

/// A move whose edit meets `fault`.
fn assert_half_done_and_finished_later(fixture: &Fixture, engine: &Engine, fault: Fault, then: impl FnOnce()) {
    let dsh = StandIn::start(fixture);
    dsh.fail("edit", fault);
    let report = engine.apply(&move_to(&[CHAT], "beta")).unwrap();
    assert_eq!(outcome(&report), (Outcome::Queued, Some(Code::HalfDone)));
    then();
    assert_eq!(fixture.dir(CHAT).parent(), fixture.dir(OTHER).parent());
    assert_eq!((fixture.members("beta"), engine.is_interrupted()), (vec![OTHER.to_owned()], true));

    let engine = fixture.engine();
    engine.run_queue(false, &Run::default()).unwrap();
    assert_eq!(fixture.members("beta"), [CHAT, OTHER]);
    assert_eq!((engine.is_interrupted(), engine.history().unwrap().len(), fixture.fatal()), (false, 1, vec![]));
}

#[test]
fn a_failure_after_the_renames_stays_half_done_and_is_finished_later() {
    for fault in [Fault::Close, Fault::Refuse("failed"), Fault::Refuse("unsupported"), Fault::Refuse("busy")] {
        let fixture = Fixture::new(4);
        assert_half_done_and_finished_later(&fixture, &fixture.engine(), fault, || {});
    }
}

#[test]
fn work_that_runs_out_of_time_has_its_connection_closed_and_is_finished_later() {
    let (fixture, (hanging, ended)) = (Fixture::new(4), mpsc::channel());
    let engine =
        fixture.engine().with_timeouts(Timeouts { question: AMPLE, work: Duration::from_secs(2), reload: AMPLE });
    let is_closed = || assert_eq!(ended.recv_timeout(AMPLE), Err(mpsc::RecvTimeoutError::Disconnected));
    assert_half_done_and_finished_later(&fixture, &engine, Fault::Hang(hanging), is_closed);
}

#[test]
fn a_dsh_that_has_stopped_answering_is_not_given_more_work() {
    let fixture = Fixture::new(4);
    let dsh = StandIn::start(&fixture);
    let report = apply_with(&fixture, &dsh, move_to(&[CHAT], "beta"), "edit", || dsh.fail("status", Fault::Close));
    assert_eq!((report.status, work_of(&dsh).1), (Outcome::Done, vec!["edit".to_owned()]));
}

#[test]
fn a_companion_whose_status_runs_out_of_time_is_not_connected_until_it_answers() {
    let fixture = Fixture::new(4);
    let (dsh, engine, (hanging, ended)) = (StandIn::start(&fixture), fixture.engine(), mpsc::channel());
    dsh.fail("status", Fault::Hang(hanging));
    assert!(!engine.status().connected);
    assert_eq!(ended.recv_timeout(AMPLE), Err(mpsc::RecvTimeoutError::Disconnected));
    assert!(engine.status().connected);
}

#[test]
fn an_upgrade_waits_until_dsh_has_announced_the_new_companion() {
    let fixture = Fixture::new(4);
    let engine = fixture.engine();
    engine.install_companion().unwrap();
    let entry = fixture.files().into_keys().find(|path| path.ends_with("index.mjs")).unwrap();
    std::fs::write(fixture.home.root().join(entry), "// An earlier version").unwrap();
    let earlier = StandIn::start_without_pushes(&fixture);
    let requests = earlier.hold_requests();
    std::thread::scope(|scope| {
        let upgrade = scope.spawn(|| engine.ask(api::UpgradeCompanion {}));
        drop(requests.recv_timeout(AMPLE).unwrap());
        let after_the_install = requests.recv_timeout(AMPLE).unwrap();
        assert!(!engine.ask(api::CanUpgradeCompanion {}).unwrap());
        let later = StandIn::start(&fixture);
        drop(after_the_install);
        upgrade.join().unwrap().unwrap();
        assert_eq!(later.take_requests().iter().map(name).collect::<Vec<_>>(), ["status"]);
    });
}

#[test]
fn an_upgrade_that_dsh_never_loads_ends_when_its_time_is_up() {
    let fixture = Fixture::new(4);
    let timeouts = Timeouts { question: AMPLE, work: AMPLE, reload: Duration::from_millis(300) };
    let engine = fixture.engine().with_timeouts(timeouts);
    engine.install_companion().unwrap();
    let entry = fixture.files().into_keys().find(|path| path.ends_with("index.mjs")).unwrap();
    std::fs::write(fixture.home.root().join(entry), "// An earlier version").unwrap();
    let earlier = StandIn::start_without_pushes(&fixture);
    engine.ask(api::UpgradeCompanion {}).unwrap();
    assert!(earlier.take_requests().len() >= 2 && !engine.ask(api::CanUpgradeCompanion {}).unwrap());
}

#[test]
fn a_running_dsh_is_reminded_of_the_patch_file_after_it_was_written() {
    let fixture = Fixture::new(4);
    let (patch, engine) = (fixture.home.root().join("cordis.patch.yml"), fixture.engine());
    engine.install_companion().unwrap();
    let long_ago = std::time::UNIX_EPOCH + Duration::from_secs(1 << 30);
    std::fs::File::options().write(true).open(&patch).unwrap().set_modified(long_ago).unwrap();
    let is_reminded = || engine.install_companion().is_ok() && patch.metadata().unwrap().modified().unwrap() > long_ago;
    assert!(!is_reminded());
    let _dsh = StandIn::start(&fixture);
    assert!(is_reminded());
}
