//! A recovery that can go neither on nor back still ends, and never keeps the user from the next change.

use std::fs;
use std::io::ErrorKind;

use api::{Change, Code, Outcome, Recovery};

use crate::ask::Ask;
use crate::crash::die_at;
use crate::fixture::*;

/// The home after `change` has died at the first write at which `is_there` holds.
fn cut_short(original: &Fixture, change: &Change, is_there: impl Fn(&Fixture) -> bool) -> Fixture {
    let crashed = |at| Some(original.copy()).filter(|it| die_at(it, Some(change), at) && is_there(it));
    (0..200).find_map(crashed).unwrap()
}

fn half_moved(original: &Fixture) -> Fixture {
    let has_left =
        |fixture: &Fixture| fixture.library().sessions.iter().any(|it| it.id == PARENT && it.workspace_id.is_none());
    cut_short(original, &move_to(&[PARENT], "beta"), has_left)
}

#[track_caller]
fn assert_given_up(fixture: &Fixture) {
    let Ok(Recovery::GivenUp(report)) = fixture.engine().recover() else { panic!("it was not given up") };
    assert_eq!(report.results[0].problem.as_ref().unwrap().code, Code::LeftUnfinished);
    assert!(!fixture.engine().is_interrupted());
}

#[test]
fn it_goes_back_when_it_cannot_go_on() {
    let original = Fixture::new(4);
    original.done(rename(LOOSE, "Stays"));
    let fixture = half_moved(&original);
    fixture.remove_workspace("beta");
    // Going back is all that an undo then has to do.
    let undone = fixture.copy();
    undone.undo();
    assert_eq!(
        (undone.members("alpha"), undone.session(LOOSE).title.as_deref()),
        (original.members("alpha"), Some("Stays"))
    );

    assert_eq!(fixture.engine().recover(), Ok(Recovery::TakenBack));
    assert_eq!(
        (fixture.members("alpha"), fixture.session(CHILD).cwd),
        (original.members("alpha"), Some(original.folder("alpha")))
    );
    assert_eq!(fixture.listed_title(PARENT), Some(title_of(PARENT)));
}

#[test]
fn its_report_says_whether_it_was_an_undo() {
    let has_journal = |it: &Fixture| it.home.root().join("moorage/journal.json").exists();
    for is_undo in [false, true] {
        let cut = |change: Change| {
            let original = Fixture::new(4);
            if is_undo {
                original.done(change.clone());
            }
            let fixture =
                cut_short(&original, &if is_undo { Change::Undo { item: None } } else { change }, has_journal);
            (original, fixture)
        };
        let (_original, renamed) = cut(rename(OTHER, "From Moorage"));
        renamed.rename_in_dsh(OTHER, "From DSH");
        let Ok(Recovery::Spared(report)) = renamed.engine().recover() else { panic!("it was not spared") };
        assert_eq!(report.is_undo, is_undo);

        let (_original, moved) = cut(move_to(&[PARENT], "beta"));
        fs::write(moved.home.registry_file(), "{").unwrap();
        let Ok(Recovery::GivenUp(report)) = moved.engine().recover() else { panic!("it was not given up") };
        assert_eq!(report.is_undo, is_undo);
    }
}

#[test]
fn it_ends_when_both_workspaces_are_gone() {
    let original = Fixture::new(4);
    let fixture = half_moved(&original);
    ["alpha", "beta"].into_iter().for_each(|title| fixture.remove_workspace(title));
    fixture.done(rename(OTHER, "The next change"));
    let history = fixture.engine().history().unwrap();
    assert_eq!(history.iter().map(|it| it.unfinished).collect::<Vec<_>>(), [false, true]);
    assert_eq!(fixture.library().sessions.len(), original.library().sessions.len());
}

#[test]
fn it_makes_way_for_the_repair_that_it_needs_and_can_be_undone_afterwards() {
    let original = Fixture::new(4);
    let fixture = half_moved(&original);
    let registry = fs::read(fixture.home.registry_file()).unwrap();
    fs::write(fixture.home.registry_file(), &registry[..registry.len() / 2]).unwrap();
    // With nobody waiting it is kept, in case the cause passes.
    assert_eq!(fixture.engine().run_queue(false, &Run::default()).unwrap_err().code, Code::RegistryUnreadable);

    let repaired = fixture.copy();
    assert_eq!(repaired.apply(Change::Sync { consent: true }).status, Outcome::Done);
    assert_eq!(repaired.fatal(), Vec::<String>::new());

    assert_given_up(&fixture);
    fs::write(fixture.home.registry_file(), registry).unwrap();
    fixture.undo();
    assert_eq!((fixture.lists(), fixture.session(CHILD).cwd), (original.lists(), Some(original.folder("alpha"))));
}

#[test]
fn a_journal_that_cannot_be_read_loses_no_conversation() {
    let original = Fixture::new(4);
    let ids = |fixture: &Fixture| fixture.library().sessions.into_iter().map(|it| it.id).collect::<Vec<_>>();
    let between_renames = cut_short(&original, &move_to(&[PARENT], "beta"), |it| ids(it) != ids(&original));
    for content in [&b"{"[..], b"", b"\xFF\xFE", br#"{"version": 1, "goals": 7}"#] {
        let fixture = between_renames.copy();
        fs::write(fixture.home.root().join("moorage/journal.json"), content).unwrap();
        assert_given_up(&fixture);
        assert_eq!(ids(&fixture), ids(&original));
        fixture.done(rename(OTHER, "The next change"));
    }
}

#[test]
fn the_journal_of_a_newer_moorage_is_left_to_it() {
    let original = Fixture::new(4);
    let fixture = half_moved(&original);
    fs::write(fixture.home.root().join("moorage/journal.json"), r#"{"version": 99}"#).unwrap();
    assert_eq!(fixture.refused(rename(OTHER, "Not now")), Code::OwnDataUnreadable);
}

#[test]
fn a_folder_that_refuses_writes_holds_up_no_change_elsewhere() {
    let original = Fixture::new(4);
    let fixture = half_moved(&original);
    let sessions = fixture.home.sessions();
    let refuse = move |_: &str, path: &std::path::Path| {
        if path.starts_with(&sessions) { Err(ErrorKind::PermissionDenied.into()) } else { Ok(()) }
    };
    let report = fixture.engine().with_write_hook(Box::new(refuse)).apply(&Change::Pin { sessions: refs(&[OTHER]) });
    assert_eq!((report.unwrap().status, fixture.fatal()), (Outcome::Done, vec![]));
    fixture.done(Change::Undo { item: Some(1) });
    assert_eq!(
        (fixture.members("alpha"), fixture.session(PARENT).cwd),
        (original.members("alpha"), Some(original.folder("alpha")))
    );
}

#[test]
fn it_takes_nothing_that_the_user_did_in_dsh_after_the_crash() {
    let original = Fixture::new(4);
    for change in [erase(&[OTHER, LOOSE]), delete(&[OTHER, LOOSE]), rename(OTHER, "From Moorage")] {
        let fixture = cut_short(&original, &change, |it| it.home.root().join("moorage/journal.json").exists());
        fixture.go_on(OTHER, "said after the crash");
        fixture.rename_in_dsh(OTHER, "From DSH");
        let recovery = fixture.engine().recover().unwrap();
        assert_eq!(
            (fixture.session(OTHER).title.as_deref(), fixture.members("beta")),
            (Some("From DSH"), vec![OTHER.to_owned()])
        );
        assert!(!fixture.engine().is_interrupted() && fixture.engine().trash().unwrap().is_empty());
        match (change, recovery) {
            (Change::Delete { .. }, recovery) => assert_eq!(recovery, Recovery::TakenBack),
            (_, Recovery::Spared(report)) => {
                assert_eq!(report.results.iter().map(|it| &it.session_id).collect::<Vec<_>>(), [OTHER])
            }
            other => panic!("{other:?}"),
        }
    }
}

#[test]
fn an_undo_after_a_crash_never_reaches_the_change_before() {
    let renamed = Fixture::new(4);
    renamed.done(rename(OTHER, "Stays"));
    let (moved, change) = (renamed.copy(), move_to(&[CHAT, FORK], "beta"));
    moved.done(change.clone());
    for (original, killed) in [(&renamed, change), (&moved, UNDO)] {
        for at in (0..).step_by(5) {
            let fixture = original.copy();
            if !die_at(&fixture, Some(&killed), at) {
                break;
            }
            if fixture.home.root().join("moorage/journal.json").exists() {
                let action = fixture.engine().preview(&UNDO).unwrap().action;
                assert_eq!(fixture.done(UNDO).action, action, "write {at}");
                assert_eq!(
                    (fixture.lists(), fixture.session(OTHER).title.as_deref()),
                    (renamed.lists(), Some("Stays")),
                    "write {at}"
                );
            }
        }
    }
}
