//! Archive, pin, rename and move, and undoing each on the home as it is by then.

use std::fs;

use api::{Action, Change, Code, Destination, Outcome, Position};
use compose::{CacheForm, LogBuilder};
use dsh::records::Table;
use serde_json::json;

use crate::ask::Ask;
use crate::fixture::*;

const ALPHA: [&str; 5] = [CHAT, FORK, PARENT, OLD, PINNED];

#[test]
fn archiving_keeps_the_slot_and_undo_gives_the_pin_back() {
    let fixture = Fixture::new(4);
    fixture.done(Change::Archive { sessions: refs(&[PINNED, CHAT]) });
    let row = fixture.session(PINNED);
    assert!(row.archived && !row.pinned && row.archived_at.is_some() && fixture.session(OLD).archived_at.is_none());
    assert_eq!(fixture.members("alpha"), ALPHA);
    assert_eq!(fixture.refused(Change::Pin { sessions: refs(&[PINNED]) }), Code::ArchivedCannotBePinned);

    fixture
        .edit_registry(|registry| registry["global"]["archivedSessionIds"].as_array_mut().unwrap().push(OTHER.into()));
    fixture.undo();
    assert_eq!(read_json(&fixture.home.registry_file())["global"]["archivedSessionIds"], json!([OLD, OTHER]));
    assert!(fixture.session(PINNED).pinned);
    assert_eq!(fixture.refused(Change::Undo { item: None }), Code::NothingToUndo);
}

#[test]
fn a_home_without_pins_gets_none() {
    let fixture = Fixture::new(3);
    assert_eq!(fixture.refused(Change::Pin { sessions: refs(&[CHAT]) }), Code::NoPins);
    fixture.done(Change::Archive { sessions: refs(&[CHAT]) });
    assert!(!fixture.library().has_pins);
}

#[test]
fn what_moorage_does_not_know_survives_in_the_registry() {
    let fixture = Fixture::new(4);
    fixture.edit_registry(|registry| {
        registry["global"]["defaultWorkspaceId"] = "HALF".into();
        registry["tables"]["colours"] = json!({"a": 0.1});
    });
    edit_file(&fixture.home.registry_file(), |bytes| {
        *bytes = String::from_utf8_lossy(bytes).replace("HALF", "\\ud83d").into()
    });
    let before = fs::read_to_string(fixture.home.registry_file()).unwrap();
    fixture.done(Change::Archive { sessions: refs(&[CHAT]) });
    fixture.undo();
    assert_eq!(fs::read_to_string(fixture.home.registry_file()).unwrap(), before);
}

#[test]
fn a_registry_saved_by_notepad_works_like_a_clean_one() {
    let fixture = Fixture::new(4);
    let saved = |bytes: &mut Vec<u8>| {
        *bytes = format!("\u{FEFF}{}", String::from_utf8_lossy(bytes).replace('\n', "\r\n")).into()
    };
    edit_file(&fixture.home.registry_file(), saved);
    assert_eq!(fixture.members("alpha"), ALPHA);
    fixture.done(Change::Archive { sessions: refs(&[CHAT]) });
}

#[test]
fn a_rename_appends_and_dsh_lists_it() {
    for format in [0, 3, 4] {
        let fixture = Fixture::new(format);
        let before = fs::read(fixture.log(CHAT)).unwrap();
        fixture.done(rename(CHAT, "  新的\ntitle "));
        assert!(fs::read(fixture.log(CHAT)).unwrap().starts_with(&before));
        assert_eq!((fixture.session(CHAT).problem, fixture.listed_title(CHAT).as_deref()), (None, Some("新的 title")));
        assert_eq!(fixture.refused(rename(CHAT, " \u{7}")), Code::EmptyTitle);
        fixture.undo();
        assert_eq!(
            [fixture.session(CHAT).title, fixture.listed_title(CHAT)],
            [Some(title_of(CHAT)), Some(title_of(CHAT))]
        );
    }
}

#[test]
fn a_rename_makes_the_cache_record_that_dsh_lacks() {
    let fixture = Fixture::new(4);
    fs::remove_file(dsh::records::cache::file(&fixture.home, CHAT).unwrap()).unwrap();
    fixture.done(rename(CHAT, "Listed"));
    assert!(dsh::records::cache::file(&fixture.home, CHAT).unwrap().exists());
    assert_eq!(fixture.listed_title(CHAT).as_deref(), Some("Listed"));
}

#[test]
fn a_rename_keeps_the_whole_lines_of_a_torn_frame() {
    let fixture = Fixture::new(4);
    fixture.append_prompt(OTHER, "the last words");
    edit_file(&fixture.log(OTHER), |bytes| bytes.truncate(bytes.len() - 2));
    let before = fixture.bodies(OTHER);
    assert!(format!("{before:?}").contains("the last words"));
    fixture.done(rename(OTHER, "Mended"));
    assert_eq!((fixture.bodies(OTHER), fixture.session(OTHER).title.as_deref()), (before, Some("Mended")));
    assert!(zstd::decode_all(&fs::read(fixture.log(OTHER)).unwrap()[..]).is_ok());
}

#[test]
fn the_first_title_can_be_undone_only_while_nothing_else_has_followed() {
    let fixture = Fixture::build(|builder| _ = builder.cache(CacheForm::SingleFile).add(LogBuilder::new(0, CHAT)));
    let before = fs::read(fixture.log(CHAT)).unwrap();
    fixture.done(rename(CHAT, "First"));
    fixture.done(rename(CHAT, "Second"));
    fixture.undo();
    fixture.undo();
    assert_eq!((fs::read(fixture.log(CHAT)).unwrap(), fixture.listed_title(CHAT)), (before, None));
    fixture.done(rename(CHAT, "Again"));
    fixture.append_prompt(CHAT, "later");
    assert!(!fixture.engine().history().unwrap()[0].can_undo);
    assert_eq!(fixture.refused(UNDO), Code::TitleStays);
}

#[test]
fn a_move_changes_every_header_and_no_later_byte() {
    let fixture = Fixture::new(4);
    let old_dir = fixture.dir(CHAT);
    fs::create_dir(old_dir.join("notes")).unwrap();
    fs::write(old_dir.join("notes/stray.txt"), "mine").unwrap();
    let before = files_under(&old_dir);
    fixture.done(move_to(&[CHAT, OLD], "beta"));

    let (after, beta) = (files_under(&fixture.dir(CHAT)), fixture.folder("beta"));
    assert_eq!((after.keys().collect::<Vec<_>>(), after.len(), old_dir.exists()), (before.keys().collect(), 4, false));
    let [from, to] = [&fixture.folder("alpha"), &beta].map(|folder| json!(folder).to_string());
    for (name, bytes) in after.iter().filter(|(name, _)| name.extension().unwrap() == "zstd") {
        let split = |bytes: &[u8]| {
            let (header, events) = bytes.split_at(frame_offsets(bytes)[1]);
            (String::from_utf8(zstd::decode_all(header).unwrap()).unwrap(), events.to_vec())
        };
        let (header, events) = split(&before[name]);
        assert_eq!(split(bytes), (header.replace(&from, &to), events));
    }
    assert_eq!(
        (fixture.members("beta"), fixture.session(OLD).archived),
        ([CHAT, OLD, OTHER].map(String::from).into(), true)
    );
    assert_eq!(fixture.session(FORK).cwd, Some(fixture.folder("alpha")));
    assert_eq!(fixture.listed_title(CHAT), Some(title_of(CHAT)));
    let table = |file: std::path::PathBuf| read_json(&file)["tables"]["sessions"][CHAT].clone();
    assert_eq!(table(Table::old_cache_file(&fixture.home))["identity"]["cwd"], beta);
    assert_eq!(table(Table::feedback_file(&fixture.home))["session"]["cwd"], beta);

    fixture.undo();
    assert_eq!((files_under(&old_dir), fixture.members("alpha")), (before, ALPHA.map(String::from).into()));
}

#[test]
fn undoing_a_move_keeps_later_turns_and_takes_later_subagents_along() {
    let fixture = Fixture::new(3);
    let report = fixture.done(move_to(&[PARENT], "beta"));
    assert_eq!((report.results[0].subagents, fixture.session(CHILD).cwd), (1, Some(fixture.folder("beta"))));
    assert_eq!(fixture.refused(move_to(&[CHILD], "alpha")), Code::FollowsParent);
    fixture.append_prompt(PARENT, "said in beta");
    let parent = LogBuilder::new(3, PARENT).cwd(&fixture.folder("beta"));
    parent.subagent("subagent-late", "Late").write(&fixture.home, dsh::Encoding::Zstd).unwrap();
    fixture.undo();
    assert!(format!("{:?}", fixture.bodies(PARENT)).contains("said in beta"));
    for id in [PARENT, CHILD, "subagent-late"] {
        assert_eq!(fixture.session(id).cwd, Some(fixture.folder("alpha")));
    }
}

#[test]
fn tools_never_stay_in_the_old_project() {
    for event in ["working-directory/change", "workspace-root/change"] {
        let fixture = Fixture::new(4);
        let docs = format!("{}/docs", fixture.folder("alpha"));
        fixture.append(CHAT, event, &json!({"cwd": docs}));
        fixture.done(move_to(&[CHAT, FORK], "beta"));
        assert_eq!(
            (fixture.working_directory(CHAT), fixture.working_directory(FORK)),
            (Some(fixture.folder("beta")), None)
        );
        assert_eq!(fixture.holding(event).len(), 1);
        fixture.undo();
        assert_eq!(fixture.working_directory(CHAT), Some(docs));
    }
}

#[test]
fn two_folders_can_share_a_project_directory() {
    let fixture = Fixture::build(|builder| {
        let first = builder.workspace("a-b").unwrap();
        builder.workspace("a/b").unwrap();
        builder.add(LogBuilder::new(4, CHAT).cwd(&first).prompt("Hi").reply("Hello"));
    });
    let dir = fixture.dir(CHAT);
    fixture.done(move_to(&[CHAT], "a/b"));
    assert_eq!((fixture.dir(CHAT), fixture.members("a/b")), (dir, vec![CHAT.to_owned()]));
}

#[test]
fn ungrouping_and_reordering_leave_the_files_alone() {
    let fixture = Fixture::new(4);
    let logs = files_under(&fixture.home.sessions());
    let reorder =
        |ids: &[&str], position| Change::Move { sessions: refs(ids), to: workspace("alpha"), position: Some(position) };
    assert_eq!(fixture.done(reorder(&[PINNED, CHAT], Position::Before(PARENT.into()))).action, Action::Reorder);
    assert_eq!(fixture.members("alpha"), [FORK, PINNED, CHAT, PARENT, OLD]);
    assert_eq!(fixture.apply(reorder(&[OLD], Position::Last)).status, Outcome::Skipped);
    fixture.done(Change::Move { sessions: refs(&[CHAT, FORK]), to: Destination::Ungrouped, position: None });
    assert_eq!(fixture.session(CHAT).workspace_id, None);
    fixture.done(move_to(&[CHAT], "alpha"));
    assert_eq!(fixture.members("alpha"), [CHAT, PINNED, PARENT, OLD]);
    (0..3).for_each(|_| fixture.undo());
    assert_eq!(
        (fixture.members("alpha"), files_under(&fixture.home.sessions())),
        (ALPHA.map(String::from).into(), logs)
    );
}

#[test]
fn a_batch_reports_on_each_and_is_one_change() {
    let fixture = Fixture::new(4);
    edit_file(&fixture.log(FORK), Vec::clear);
    let report = fixture.apply(move_to(&[CHAT, "session-none", OTHER, FORK, LOOSE, CHAT], "beta"));
    let results: Vec<_> = report.results.iter().map(|it| (it.status, it.problem.as_ref().map(|it| it.code))).collect();
    let expected = [
        (Outcome::Done, None),
        (Outcome::Refused, Some(Code::NoSuchSession)),
        (Outcome::Skipped, Some(Code::Unchanged)),
        (Outcome::Refused, Some(Code::HeaderUnreadable)),
        (Outcome::Done, None),
    ];
    assert_eq!((results, report.status), (expected.into(), Outcome::Refused));
    assert_eq!(fixture.members("beta"), [CHAT, LOOSE, OTHER]);
    assert_eq!(fixture.engine().history().unwrap().iter().map(|item| item.count).collect::<Vec<_>>(), [2]);
}
