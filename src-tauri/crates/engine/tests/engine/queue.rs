//! Changes that wait for DSH. A held lease stands in for a host without the companion.

use std::fs;

use api::{Action, Change, Code, Outcome};
use dsh::lease::Lease;

use crate::ask::Ask;
use crate::fixture::*;

#[path = "tasks.rs"]
mod tasks;

pub fn start_dsh(fixture: &Fixture) -> Lease {
    Lease::take(&fixture.dir(LOOSE)).unwrap().unwrap()
}

#[track_caller]
fn queued(fixture: &Fixture, change: Change) {
    let dshs = || [fixture.home.sessions(), fixture.home.storages()].map(|dir| files_under(&dir));
    let (before, report) = (dshs(), fixture.apply(change));
    assert!(report.status == Outcome::Queued && report.queue_id.is_some() && dshs() == before, "{report:#?}");
}

fn run(fixture: &Fixture) -> Vec<Outcome> {
    fixture.engine().run_queue(true, &Run::default()).unwrap().into_iter().map(|report| report.status).collect()
}

fn waiting(fixture: &Fixture) -> Vec<(Action, Code, usize)> {
    fixture.engine().queue().unwrap().into_iter().map(|it| (it.action, it.reason.code, it.subjects.len())).collect()
}

#[test]
fn what_waited_is_done_in_order_once_dsh_is_gone() {
    let fixture = Fixture::new(4);
    fixture.done(delete(&[FORK]));
    let dsh = start_dsh(&fixture);
    for change in [
        move_to(&[CHAT, PARENT], "beta"),
        rename(CHAT, "Later"),
        Change::Archive { sessions: refs(&[CHAT]) },
        untrash(&[FORK]),
    ] {
        queued(&fixture, change);
    }
    assert_eq!((fixture.session(CHAT).queued.len(), fixture.engine().status().waiting), (3, 5));
    assert_eq!(run(&fixture), [Outcome::Queued; 4]);
    drop(dsh);
    assert_eq!((run(&fixture), waiting(&fixture)), (vec![Outcome::Done; 4], vec![]));
    let row = fixture.session(CHAT);
    assert_eq!((row.title.as_deref(), row.archived, row.queued), (Some("Later"), true, vec![]));
    assert_eq!([fixture.members("beta"), fixture.members("alpha")], [[CHAT, PARENT, OTHER], [FORK, OLD, PINNED]]);
    assert_eq!(fixture.engine().history().unwrap().len(), 5);
}

#[test]
fn the_report_of_an_undo_that_waited_says_that_it_is_one() {
    let fixture = Fixture::new(4);
    fixture.done(delete(&[FORK]));
    let dsh = start_dsh(&fixture);
    queued(&fixture, Change::Undo { item: None });
    queued(&fixture, rename(CHAT, "Later"));
    drop(dsh);
    let reports = fixture.engine().run_queue(true, &Run::default()).unwrap();
    assert_eq!(reports.iter().map(|report| report.is_undo).collect::<Vec<_>>(), [true, false]);
}

#[test]
fn what_can_never_be_done_is_refused_at_once() {
    let fixture = Fixture::new(4);
    let _dsh = start_dsh(&fixture);
    assert_eq!(fixture.refused(move_to(&[CHILD], "beta")), Code::FollowsParent);
    assert_eq!(fixture.refused(Change::Pin { sessions: refs(&[OLD]) }), Code::ArchivedCannotBePinned);
}

#[test]
fn a_later_request_overrules_a_waiting_one() {
    let fixture = Fixture::new(4);
    let dsh = start_dsh(&fixture);
    [delete(&[CHAT, FORK, PARENT]), move_to(&[PINNED], "beta"), rename(OLD, "First"), rename(OLD, "Second")]
        .into_iter()
        .for_each(|it| queued(&fixture, it));
    [Change::Restore { sessions: refs(&[CHAT]) }, untrash(&[FORK]), move_to(&[PINNED], "alpha")]
        .into_iter()
        .for_each(|it| _ = fixture.done(it));
    assert_eq!(
        fixture.engine().cancel_queued(&[PARENT.to_owned()], None, &Run::default()).unwrap()[0].status,
        Outcome::Done
    );
    drop(dsh);
    assert_eq!(run(&fixture), [Outcome::Done]);
    assert_eq!(fixture.members("alpha"), [CHAT, FORK, PARENT, OLD, PINNED]);
    assert_eq!(fixture.session(OLD).title.as_deref(), Some("Second"));
}

#[test]
fn undo_cancels_what_waits_and_then_waits_itself() {
    let fixture = Fixture::new(4);
    [rename(CHAT, "Renamed"), move_to(&[CHAT], "beta")].into_iter().for_each(|it| _ = fixture.done(it));
    let dsh = start_dsh(&fixture);
    queued(&fixture, delete(&[OTHER]));
    fixture.undo();
    (0..2).for_each(|_| queued(&fixture, Change::Undo { item: None }));
    drop(dsh);
    assert_eq!(run(&fixture), [Outcome::Done; 2]);
    assert_eq!((fixture.members("beta"), fixture.session(CHAT).title), (vec![OTHER.to_owned()], Some(title_of(CHAT))));
}

#[test]
fn a_waiting_delete_goes_no_further_than_the_trash_and_asks_again_after_a_prompt() {
    let fixture = Fixture::new(4);
    let dsh = start_dsh(&fixture);
    queued(&fixture, erase(&[CHAT, OTHER]));
    fixture.append_prompt(OTHER, "wait, one more thing");
    drop(dsh);
    (0..2).for_each(|_| _ = run(&fixture));
    assert_eq!(fixture.engine().trash().unwrap().iter().map(|it| &it.session_id).collect::<Vec<_>>(), [CHAT]);
    assert_eq!(waiting(&fixture), [(Action::Delete, Code::UsedSince, 1)]);
    fixture.done(delete(&[OTHER]));
    assert_eq!(waiting(&fixture), []);
}

#[test]
fn a_change_that_cannot_be_done_any_more_says_why() {
    let fixture = Fixture::new(4);
    let dsh = start_dsh(&fixture);
    queued(&fixture, move_to(&[CHAT, FORK], "beta"));
    fs::remove_dir(fixture.folder("beta")).unwrap();
    fs::remove_dir_all(fixture.dir(FORK)).unwrap();
    drop(dsh);
    assert_eq!(run(&fixture), [Outcome::Refused]);
    assert_eq!(waiting(&fixture), [(Action::Move { workspace: Some("beta".to_owned()) }, Code::FolderMissing, 1)]);
}

#[test]
fn the_trash_can_be_emptied_while_dsh_runs_and_the_queue_forgets_it() {
    let fixture = Fixture::new(4);
    fixture.done(delete(&[OTHER]));
    let _dsh = start_dsh(&fixture);
    queued(&fixture, untrash(&[OTHER]));
    fixture.done(Change::EmptyTrash { items: vec![OTHER.into()] });
    assert_eq!((fixture.holding(OTHER), fixture.holding(&title_of(OTHER))), (vec![], vec![]));
}

#[test]
fn the_archive_shelf_plugins_deletions_show_as_its_own() {
    let fixture = Fixture::new(4);
    let shelf = fixture.home.root().join(".archive-shelf");
    fs::create_dir(&shelf).unwrap();
    fs::write(shelf.join("pending.json"), format!(r#"{{"version":1,"pending":["{OLD}","session-gone"]}}"#)).unwrap();
    assert_eq!(waiting(&fixture), [(Action::DeletePermanently, Code::QueuedByPlugin, 1)]);
    assert_eq!((fixture.session(OLD).queued[0].reason, run(&fixture)), (Code::QueuedByPlugin, vec![]));
}

#[test]
fn an_open_window_applies_the_queue_by_itself() {
    let fixture = Fixture::new(4);
    let dsh = start_dsh(&fixture);
    queued(&fixture, move_to(&[CHAT], "beta"));
    drop(dsh);
    crate::watching::Watched::start(fixture.home.root())
        .until(|it| it.workspaces.iter().any(|it| it.session_ids == [CHAT, OTHER]));
}
