//! An undo gives back just what its change found, or says what stands in the way. `model` tries this at random.

use std::fs;

use api::{Action, Change, Code, Outcome, Revision};
use compose::{HomeBuilder, LogBuilder};
use dsh::records::Table;
use serde_json::json;

use crate::ask::Ask;
use crate::fixture::*;

fn undo_of(report: &api::Report) -> Change {
    Change::Undo { item: report.history_id }
}

fn relink(workspace: &str, to: &str) -> Change {
    fs::create_dir_all(to).unwrap();
    Change::Relink { from: HomeBuilder::workspace_id(workspace), to: to.to_owned() }
}

fn own_file(fixture: &Fixture, name: &str) -> std::path::PathBuf {
    fixture.home.root().join("moorage").join(name)
}

fn edit_json(file: &std::path::Path, edit: impl FnOnce(&mut serde_json::Value)) {
    let mut document = read_json(file);
    edit(&mut document);
    fs::write(file, document.to_string()).unwrap();
}

#[test]
fn neighbours_that_left_one_by_one_come_back_in_any_order() {
    let ids = [nth("alpha", 1), nth("alpha", 2), nth("alpha", 3)];
    let orders = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];
    let fixture = Fixture::crowded(5);
    let before = fixture.lists();
    for (leaving, returning) in orders.iter().flat_map(|leaving| orders.map(|returning| (leaving, returning))) {
        leaving.iter().for_each(|&at| _ = fixture.apply(delete(&[&ids[at]])));
        returning.iter().for_each(|&at| _ = fixture.apply(untrash(&[&ids[at]])));
        assert_eq!(fixture.lists(), before, "{leaving:?} {returning:?}");
    }
}

#[test]
fn an_older_change_waits_for_the_later_one_of_the_same_thing() {
    let pairs = [
        (rename(CHAT, "One"), rename(CHAT, "Two")),
        (move_to(&[LOOSE], "alpha"), move_to(&[LOOSE], "beta")),
        (Change::Pin { sessions: refs(&[CHAT]) }, Change::Archive { sessions: refs(&[CHAT]) }),
        (delete(&[CHAT]), untrash(&[CHAT])),
        (version(CHAT, Revision::Branch { turn: 1 }, "v"), rename("v", "Mine")),
    ];
    for (first, second) in pairs {
        let fixture = Fixture::new(4);
        let before = fixture.lists();
        let (older, newer) = (fixture.done(first), fixture.done(second));
        assert_eq!(fixture.refused(undo_of(&older)), Code::LaterChange);
        assert_eq!(
            fixture.apply(undo_of(&older)).blocked_by.map(|it| (it.id, it.action)),
            Some((2, newer.action.clone()))
        );
        let offered =
            || fixture.engine().history().unwrap().iter().map(|it| (it.can_undo, it.blocked_by)).collect::<Vec<_>>();
        assert_eq!(offered(), [(true, None), (false, Some(2))]);
        fixture.done(undo_of(&newer));
        assert_eq!(offered(), [(false, None), (true, None)]);
        fixture.done(undo_of(&older));
        assert_eq!((fixture.lists(), fixture.session(CHAT).title), (before, Some(title_of(CHAT))));
    }
}

#[test]
fn an_undo_waits_behind_the_undo_of_a_later_change() {
    let fixture = Fixture::new(4);
    fixture.done(rename(CHAT, "One"));
    fixture.done(rename(CHAT, "Two"));
    let dsh = crate::queue::start_dsh(&fixture);
    assert_eq!([fixture.apply(UNDO).status, fixture.apply(UNDO).status], [Outcome::Queued; 2]);
    drop(dsh);
    fixture.engine().run_queue(false, &Run::default()).unwrap();
    assert_eq!((fixture.session(CHAT).title, fixture.engine().queue().unwrap()), (Some(title_of(CHAT)), vec![]));
}

#[test]
fn what_the_user_did_in_dsh_is_not_overwritten() {
    let fixture = Fixture::new(4);
    fixture.done(rename(CHAT, "From Moorage"));
    fixture.rename_in_dsh(CHAT, "From DSH");
    assert_eq!(fixture.refused(UNDO), Code::RenamedSince);

    fixture.done(Change::Restore { sessions: refs(&[OLD]) });
    fixture.edit_registry(|it| it["global"]["pinnedSessionIds"] = json!([OLD]));
    assert_eq!(fixture.refused(UNDO), Code::PinnedSince);

    fixture.done(Change::Unpin { sessions: refs(&[OLD]) });
    fixture.edit_registry(|it| it["global"]["pinnedSessionIds"] = json!([OLD]));
    assert_eq!(fixture.refused(UNDO), Code::PinnedSince);

    fixture.done(version(CHAT, Revision::Branch { turn: 1 }, "v"));
    fixture.rename_in_dsh("v", "The good one");
    assert_eq!(fixture.refused(UNDO), Code::RenamedSince);

    fixture.done(Change::Move { sessions: refs(&[CHAT]), to: workspace("alpha"), position: Some(api::Position::Last) });
    let members = |it: &mut serde_json::Value, ids| {
        it["tables"]["workspaces"][HomeBuilder::workspace_id("alpha")]["sessionIds"] = ids
    };
    fixture.edit_registry(|it| members(it, json!([CHAT, "v", FORK, PARENT, OLD, PINNED])));
    assert_eq!(fixture.refused(UNDO), Code::ReorderedSince);

    fixture.done(relink("alpha", &format!("{}-moved", fixture.folder("alpha"))));
    fixture.remove_workspace("alpha");
    assert_eq!(fixture.refused(UNDO), Code::NoSuchWorkspace);

    let moved = format!("{}-moved", fixture.folder("beta"));
    fixture.done(relink("beta", &moved));
    LogBuilder::new(4, "session-new").cwd(&moved).prompt("Hi").write(&fixture.home, dsh::Encoding::Zstd).unwrap();
    fixture.edit_registry(|it| {
        it["tables"]["workspaces"][HomeBuilder::workspace_id("beta")]["sessionIds"] = json!(["session-new", OTHER])
    });
    assert_eq!(fixture.refused(UNDO), Code::JoinedSince);
}

#[test]
fn work_that_went_on_never_goes_to_the_trash_by_an_undo() {
    for format in [0, 3, 4] {
        let fixture = Fixture::new(format);
        fixture.apply(version(OTHER, Revision::Reroll, "rerolled"));
        // Its own prompt, which is part of the change.
        fixture.go_on("rerolled", OTHER);
        let untouched = fixture.copy();
        (0..3).for_each(|turn| fixture.go_on("rerolled", &format!("Further {turn}")));
        let problem = fixture.apply(UNDO).results[0].problem.clone().unwrap();
        assert_eq!((problem.code, problem.detail().as_deref()), (Code::WorkedOnSince, Some("3 later turns")));
        let shown = &fixture.engine().history().unwrap()[0];
        assert_eq!((shown.can_undo, shown.obstacle), (false, Some(Code::WorkedOnSince)));
        untouched.undo();

        // Of a conversation with two turns, so that each inherits a prompt.
        for (id, typed, status) in
            [("sent", "Another way", Outcome::Done), ("unsent", "Something else", Outcome::Refused)]
        {
            fixture.apply(version(FORK, Revision::Reroll, id));
            fixture.go_on(id, typed);
            assert_eq!(fixture.apply(UNDO).status, status, "{id} in format {format}");
        }

        fixture.done(delete(&[CHAT]));
        fixture.done(untrash(&[CHAT]));
        fixture.append(CHAT, "turn/start", &json!({"turn": 2}));
        assert_eq!(fixture.refused(UNDO), Code::WorkedOnSince);
    }
}

#[test]
fn undoing_a_sync_keeps_the_ratings_of_today() {
    for items in [None, Some(json!([])), Some(json!([{"messageId": "new", "rating": "negative"}]))] {
        let fixture = Fixture::new(0);
        let file = Table::feedback_file(&fixture.home);
        edit_json(&file, |it| it["tables"]["sessions"][CHAT]["session"]["cwd"] = "/elsewhere".into());
        let found = read_json(&file);
        fixture.done(Change::Sync { consent: false });
        items.iter().for_each(|items| edit_json(&file, |it| it["tables"]["sessions"][CHAT]["items"] = items.clone()));
        let today = read_json(&file);
        fixture.undo();
        assert_eq!(read_json(&file), if items.is_some() { today } else { found });
    }
}

#[test]
fn undoing_a_sync_keeps_the_cache_record_that_dsh_has_written_since() {
    let fixture = Fixture::new(4);
    let file = dsh::records::cache::file(&fixture.home, CHAT).unwrap();
    fs::remove_file(&file).unwrap();
    fixture.done(Change::Sync { consent: false });
    let untouched = fixture.copy();
    edit_json(&file, |it| it["record"]["rows"]["turnBoundary"] = json!({"ver": 1, "seq": 9, "val": {}}));
    let written = read_json(&file);
    fixture.undo();
    assert_eq!(read_json(&file), written);
    untouched.undo();
    assert!(!dsh::records::cache::file(&untouched.home, CHAT).unwrap().exists());
}

#[test]
fn a_change_that_partly_waits_is_undone_as_one() {
    let fixture = Fixture::new(4);
    let (before, _dsh) = (fixture.lists(), crate::stand_in::StandIn::start(&fixture));
    let _in_use = dsh::lease::Lease::take(&fixture.dir(FORK)).unwrap().unwrap();
    let report = fixture.apply(delete(&[CHAT, FORK, OLD]));
    assert!(report.history_id.is_some() && report.queue_id.is_some(), "{report:#?}");
    assert_eq!(apply_as_previewed(&fixture, &fixture.engine(), &UNDO).unwrap().results.len(), 3);
    assert_eq!((fixture.lists(), fixture.engine().queue().unwrap()), (before, vec![]));
}

#[test]
fn the_history_offers_no_undo_whose_original_is_gone() {
    let junk = |fixture: &Fixture| {
        fs::write(fixture.dir(CHAT).join("session.v4.jsonl.zstd.0123456789ab.tmp"), "half").unwrap();
        edit_file(&fixture.log(OTHER), |bytes| bytes.extend([0; 99]));
    };
    for (change, folder) in [(Change::Sync { consent: true }, "originals"), (delete(&[FORK]), "trash")] {
        let fixture = Fixture::new(4);
        junk(&fixture);
        fixture.done(change);
        assert!(fixture.engine().history().unwrap()[0].can_undo);
        fs::remove_dir_all(own_file(&fixture, folder)).unwrap();
        assert!(!fixture.engine().history().unwrap()[0].can_undo);
        assert_eq!(fixture.refused(UNDO), Code::OriginalGone);
    }
}

#[test]
fn what_an_undo_had_to_leave_is_not_called_undone() {
    let ending = |fixture: &Fixture, at: usize| {
        let item = &fixture.engine().history().unwrap()[at];
        (item.undone_at.is_some(), item.partly_undone_at.is_some(), item.can_undo)
    };
    let fixture = Fixture::new(4);
    edit_file(&fixture.home.registry_file(), |bytes| _ = bytes.splice(..0, "\u{FEFF}".bytes()));
    edit_file(&fixture.log(OTHER), |bytes| bytes.extend([0; 99]));
    fixture.done(Change::Sync { consent: true });
    fixture.undo();
    assert_eq!(ending(&fixture, 0), (false, true, false));

    let archived = fixture.done(Change::Archive { sessions: refs(&[CHAT, FORK]) });
    fixture.done(erase(&[FORK]));
    fixture.done(undo_of(&archived));
    assert_eq!(ending(&fixture, 1), (false, true, false));

    fixture.done(rename(LOOSE, "Soon gone"));
    fs::remove_dir_all(fixture.dir(LOOSE)).unwrap();
    assert_eq!(fixture.apply(UNDO).status, Outcome::Skipped);
    assert_eq!(ending(&fixture, 0), (false, false, false));
}

#[test]
fn undo_passes_over_an_expiry_and_stops_at_a_permanent_delete() {
    let fixture = Fixture::new(4);
    fixture.done(rename(CHAT, "Before"));
    fixture.done(delete(&[OLD]));
    fixture.done(rename(FORK, "After"));
    fixture.done(Change::ExpireTrash { items: vec![OLD.into()] });
    assert!(fixture.engine().history().unwrap()[0].automatic);
    fixture.undo();
    fixture.undo();
    assert_eq!([fixture.session(CHAT).title, fixture.session(FORK).title], [CHAT, FORK].map(|id| Some(title_of(id))));

    fixture.done(rename(CHAT, "Again"));
    fixture.done(erase(&[OTHER]));
    assert_eq!(fixture.refused(UNDO), Code::CannotUndo);
}

#[test]
fn the_clock_orders_nothing() {
    const YEAR: i64 = 365 * 86_400_000;
    let shift = |time: &mut serde_json::Value, by: i64| *time = (time.as_i64().unwrap() + by).into();
    let fixture = Fixture::new(4);
    fixture.done(rename(CHAT, "Done first"));
    edit_json(&own_file(&fixture, "history/00000001.json"), |it| shift(&mut it["at"], YEAR));
    let dsh = crate::queue::start_dsh(&fixture);
    fixture.apply(Change::Archive { sessions: refs(&[FORK]) });
    assert_eq!(fixture.apply(UNDO).action, Action::Archive);

    fixture.apply(Change::Archive { sessions: refs(&[FORK]) });
    edit_json(&own_file(&fixture, "queue.json"), |it| shift(&mut it["entries"][0]["at"], 2 * YEAR));
    drop(dsh);
    fixture.done(move_to(&[CHAT], "beta"));
    assert!(matches!(fixture.apply(UNDO).action, Action::Move { .. }));

    fixture.done(delete(&[OTHER]));
    let first = fixture.engine().trash().unwrap().remove(0).id;
    edit_json(&own_file(&fixture, &format!("trash/{first}/item.json")), |it| shift(&mut it["deletedAt"], YEAR));
    LogBuilder::new(4, OTHER)
        .created_at(5)
        .cwd(&fixture.folder("beta"))
        .rename("Deleted last")
        .write(&fixture.home, dsh::Encoding::Zstd)
        .unwrap();
    fixture.done(delete(&[OTHER]));
    assert_eq!(fixture.done(untrash(&[OTHER])).results[0].title.as_deref(), Some("Deleted last"));

    let future = own_file(&fixture, "backups/workspace-4000000000000000000.json");
    fs::write(&future, "{}").unwrap();
    fixture.done(Change::Archive { sessions: refs(&[CHAT]) });
    let newest = files_under(future.parent().unwrap()).pop_last().unwrap().1;
    assert_eq!(newest, fs::read(fixture.home.registry_file()).unwrap());
}

#[test]
fn a_subagent_comes_back_to_where_its_parent_is_by_then() {
    let elsewhere =
        || Change::RestoreFromTrash { items: vec![PARENT.into()], to: Some(workspace("beta")), replace: false };
    let moved = || move_to(&[PARENT], "beta");
    let orders = [
        vec![moved(), untrash(&[CHILD])],
        vec![moved(), Change::Undo { item: Some(1) }],
        vec![moved(), delete(&[PARENT]), untrash(&[CHILD]), untrash(&[PARENT])],
        vec![moved(), delete(&[PARENT]), untrash(&[CHILD, PARENT])],
        vec![delete(&[PARENT]), untrash(&[CHILD]), elsewhere()],
    ];
    for changes in orders {
        let fixture = Fixture::new(4);
        fixture.done(delete(&[CHILD]));
        changes.iter().for_each(|change| _ = fixture.done(change.clone()));
        assert_eq!(fixture.session(CHILD).cwd, Some(fixture.folder("beta")), "{changes:?}");
    }
}

#[test]
fn a_conversation_comes_back_to_the_folder_that_its_workspace_has_by_then() {
    let fixture = Fixture::new(4);
    let (before, moved) = (fixture.lists(), format!("{}-moved", fixture.folder("alpha")));
    fixture.done(delete(&[PARENT]));
    fixture.done(relink("alpha", &moved));
    fixture.done(untrash(&[PARENT]));
    assert_eq!(
        (fixture.lists(), fixture.session(PARENT).cwd, fixture.session(CHILD).cwd),
        (before, Some(moved.clone()), Some(moved))
    );
}

#[test]
fn undoing_a_restore_leaves_the_trash_as_it_was() {
    for to in [None, Some(workspace("beta")), Some(api::Destination::Ungrouped)] {
        let fixture = Fixture::new(4);
        let before = (fixture.lists(), files_under(&fixture.home.sessions()));
        fixture.done(delete(&[PARENT]));
        let in_trash = || {
            fixture
                .engine()
                .trash()
                .unwrap()
                .into_iter()
                .map(|it| (it.id, it.deleted_at, it.workspace))
                .collect::<Vec<_>>()
        };
        let trash = in_trash();
        fixture.done(Change::RestoreFromTrash { items: vec![PARENT.into()], to, replace: false });
        fixture.undo();
        assert_eq!(in_trash(), trash);
        fixture.undo();
        assert!((fixture.lists(), files_under(&fixture.home.sessions())) == before);
    }
}

#[test]
fn undoing_a_merge_puts_the_workspace_back_whole_and_in_its_place() {
    for (from, into) in [("beta", "alpha"), ("gamma", "beta"), ("alpha", "gamma")] {
        let fixture = Fixture::crowded(12);
        let id = HomeBuilder::workspace_id(from);
        fixture.edit_registry(|it| it["tables"]["workspaces"][&id]["colour"] = "teal".into());
        let record = || {
            let mut record = read_json(&fixture.home.registry_file())["tables"]["workspaces"][&id].clone();
            record["updatedAt"].take();
            record
        };
        let before = (fixture.lists(), record());
        fixture.done(relink(from, &fixture.folder(into)));
        fixture.undo();
        assert_eq!((fixture.lists(), record()), before);
    }
}

#[test]
fn without_its_ranks_an_undo_still_works() {
    let fixture = Fixture::new(4);
    let before = fixture.lists();
    fixture.done(move_to(&[CHAT], "beta"));
    fs::write(own_file(&fixture, "order.json"), "{").unwrap();
    fixture.undo();
    assert_eq!(fixture.lists(), before);
}

#[test]
fn behind_a_later_delete_the_history_gives_the_reason_that_the_undo_does() {
    let fixture = Fixture::new(4);
    let item = fixture.done(rename(OTHER, "Renamed")).history_id;
    fixture.done(delete(&[OTHER]));
    let shown = fixture.engine().history().unwrap().pop().unwrap();
    assert_eq!((shown.obstacle, fixture.refused(Change::Undo { item })), (Some(Code::InTrash), Code::InTrash));
}
