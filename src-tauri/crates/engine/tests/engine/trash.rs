//! Deleting to the trash, and coming back from it.

use std::fs;

use api::{Change, Code, Destination};
use compose::LogBuilder;
use dsh::Encoding;

use crate::ask::Ask;
use crate::fixture::*;

fn untrash_with(id: &str, to: Option<Destination>, replace: bool) -> Change {
    Change::RestoreFromTrash { items: vec![id.into()], to, replace }
}

#[test]
fn a_conversation_comes_back_exactly_as_it_was() {
    for format in [0, 3, 4] {
        let fixture = Fixture::new(format);
        let (library, logs) = (fixture.library(), files_under(&fixture.home.sessions()));
        let feedback = read_json(&dsh::records::Table::feedback_file(&fixture.home));
        let report = fixture.done(delete(&[CHILD, PARENT, CHAT, OLD, PINNED]));
        assert_eq!(report.results.iter().map(|it| it.subagents).collect::<Vec<_>>(), [1, 0, 0, 0]);
        assert_eq!(fixture.library().sessions.iter().map(|it| &it.id).collect::<Vec<_>>(), [FORK, LOOSE, OTHER]);
        assert!(fixture.holding(OLD).iter().all(|file| file.starts_with("moorage")));

        fixture.done(untrash(&[CHAT, PINNED, PARENT, OLD]));
        assert_eq!((fixture.library(), files_under(&fixture.home.sessions())), (library, logs));
        assert_eq!(fixture.listed_title(OLD), Some(title_of(OLD)));
        assert_eq!(read_json(&dsh::records::Table::feedback_file(&fixture.home)), feedback);
        assert_eq!(fixture.engine().trash().unwrap(), []);
        fixture.undo();
        assert_eq!(fixture.engine().trash().unwrap().len(), 4);
    }
}

#[test]
fn deleting_does_not_depend_on_the_log() {
    let fixture = Fixture::new(4);
    edit_file(&fixture.log(OTHER), |bytes| bytes.fill(7));
    let logs = files_under(&fixture.home.sessions());
    fixture.done(delete(&[OTHER]));
    assert_eq!(fixture.apply(untrash(&[OTHER])).status, api::Outcome::Done);
    assert_eq!((files_under(&fixture.home.sessions()), fixture.members("beta")), (logs, vec![OTHER.to_owned()]));
}

#[test]
fn a_log_that_stops_dsh_stays_in_the_trash() {
    let fixture = Fixture::new(3);
    edit_file(&fixture.log(OTHER), |bytes| bytes.fill(7));
    assert_ne!(fixture.fatal(), Vec::<String>::new());
    fixture.done(delete(&[OTHER]));
    assert_eq!(fixture.refused(Change::Undo { item: None }), Code::WouldStopDsh);
}

#[test]
fn an_archive_entry_without_a_log_can_be_cleaned_up() {
    let fixture = Fixture::new(4);
    fs::remove_dir_all(fixture.dir(OLD)).unwrap();
    assert_eq!(fixture.session(OLD).problem, Some(Code::LogMissing.into()));
    assert_eq!(fixture.refused(Change::Restore { sessions: refs(&[OLD]) }), Code::LogMissing);
    fixture.done(delete(&[OLD]));
    assert!(fixture.holding(OLD).iter().all(|file| file.starts_with("moorage")));
    fixture.undo();
    assert!(fixture.session(OLD).archived);
}

#[test]
fn one_of_two_copies_can_go_without_the_records_of_the_other() {
    let fixture = Fixture::new(4);
    let copy = fixture.dir(OTHER).with_file_name(format!("{OTHER} (1)"));
    copy_dir(&fixture.dir(OTHER), &copy);
    let twins: Vec<_> = fixture.library().sessions.into_iter().filter(|it| it.problem.is_some()).collect();
    assert_eq!(twins.iter().map(|it| it.problem.as_ref().unwrap().code).collect::<Vec<_>>(), [Code::Duplicate; 2]);
    assert_eq!(fixture.refused(move_to(&[OTHER], "alpha")), Code::Duplicate);
    fixture.done(delete(&[twins.iter().find(|it| it.id != OTHER).unwrap().id.as_str()]));
    assert_eq!((fixture.members("beta"), fixture.listed_title(OTHER)), (vec![OTHER.to_owned()], Some(title_of(OTHER))));
    assert_eq!(fixture.refused(Change::Undo { item: None }), Code::IdExists);
}

#[test]
fn when_the_workspace_is_gone_the_user_chooses_a_place() {
    let fixture = Fixture::new(4);
    fixture.done(delete(&[PARENT, OLD]));
    fixture.remove_workspace("alpha");
    assert_eq!(fixture.refused(untrash(&[PARENT])), Code::WorkspaceGone);
    assert_eq!(fixture.refused(Change::Undo { item: None }), Code::WorkspaceGone);
    fixture.done(untrash_with(PARENT, Some(workspace("beta")), false));
    assert_eq!(
        (fixture.members("beta"), fixture.session(CHILD).cwd),
        ([PARENT, OTHER].map(String::from).into(), Some(fixture.folder("beta")))
    );
    assert_eq!(fixture.listed_title(PARENT), Some(title_of(PARENT)));
    fixture.done(untrash_with(OLD, Some(Destination::Ungrouped), false));
    assert!(fixture.session(OLD).archived && fixture.session(OLD).workspace_id.is_none());
}

#[test]
fn when_the_id_exists_again_neither_conversation_is_lost() {
    let fixture = Fixture::new(4);
    fixture.done(delete(&[OTHER]));
    let namesake = LogBuilder::new(4, OTHER)
        .created_at(5)
        .cwd(&fixture.folder("alpha"))
        .prompt("Hi")
        .reply("Hello")
        .title("Namesake");
    namesake.write(&fixture.home, Encoding::Zstd).unwrap();
    assert_eq!(fixture.refused(untrash(&[OTHER])), Code::IdExists);
    fixture.done(untrash_with(OTHER, None, true));
    assert_eq!(fixture.session(OTHER).title, Some(title_of(OTHER)));
    assert_eq!(
        fixture.engine().trash().unwrap().iter().map(|it| it.title.as_deref()).collect::<Vec<_>>(),
        [Some("Namesake")]
    );
}

#[test]
fn an_undo_waits_for_a_conversation_that_is_in_the_trash() {
    let fixture = Fixture::new(4);
    let moved = fixture.done(move_to(&[CHAT, FORK], "beta")).history_id;
    fixture.done(delete(&[CHAT]));
    assert_eq!(fixture.refused(Change::Undo { item: moved }), Code::InTrash);
    assert_eq!(fixture.apply(Change::Undo { item: moved }).blocked_by.map(|it| it.id), Some(2));
    assert_eq!(fixture.refused(rename(CHAT, "x")), Code::InTrash);
}

#[test]
fn the_trash_empties_itself_only_under_a_retention() {
    let fixture = Fixture::new(4);
    fixture.done(delete(&[OLD, OTHER]));
    let manifest =
        fixture.home.root().join(fixture.holding(&title_of(OLD)).iter().find(|it| it.ends_with("item.json")).unwrap());
    let mut aged = read_json(&manifest);
    aged["deletedAt"] = (aged["deletedAt"].as_i64().unwrap() - 31 * 86_400_000).into();
    fs::write(manifest, aged.to_string()).unwrap();
    let engine = fixture.engine();
    for (days, left) in [(None, vec![OTHER, OLD]), (Some(90), vec![OTHER, OLD]), (Some(30), vec![OTHER])] {
        engine.set_trash_retention(days);
        engine.expire_trash().unwrap();
        assert_eq!(engine.trash().unwrap().iter().map(|it| &it.session_id).collect::<Vec<_>>(), left);
    }
}

#[test]
fn an_unreadable_trash_item_hides_no_other_and_can_be_emptied() {
    let fixture = Fixture::new(4);
    fixture.done(delete(&[OLD, OTHER]));
    let manifest = fixture.holding(&title_of(OLD)).into_iter().find(|it| it.ends_with("item.json")).unwrap();
    fs::write(fixture.home.root().join(manifest), "{").unwrap();
    let items = fixture.engine().trash().unwrap();
    assert_eq!(
        items.iter().map(|it| it.problem.as_ref().map(|it| it.code)).collect::<Vec<_>>(),
        [None, Some(Code::OwnDataUnreadable)]
    );
    fixture.done(Change::EmptyTrash { items: items.into_iter().map(|it| it.id).collect() });
    for phrase in [title_of(OLD).as_str(), OLD] {
        assert_eq!(fixture.holding(phrase), Vec::<std::path::PathBuf>::new());
    }
}
