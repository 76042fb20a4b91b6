//! Moorage's own files: each is found when damaged, and cured although it stops other changes.

use std::fs;
use std::path::PathBuf;

use api::{Change, Cure, FindingKind as Kind, Operation, Outcome, Revision};

use crate::ask::Ask;
use crate::doctor_home::{REPAIR, SYNC, found, is_kept, put, recommended, utf16};
use crate::fixture::*;
use crate::queue::start_dsh;

const VERSION: &str = "session-version";
const FILES: [(&str, Kind, Cure); 7] = [
    ("marks.json", Kind::MarksUnreadable, Cure::Consent),
    ("queue.json", Kind::QueueUnreadable, Cure::Consent),
    ("journal.json", Kind::JournalUnreadable, Cure::Auto),
    ("versions.json", Kind::VersionsUnreadable, Cure::Consent),
    ("prompts.json", Kind::PromptsUnreadable, Cure::Consent),
    ("order.json", Kind::OrderUnreadable, Cure::Auto),
    ("history/00000001.json", Kind::HistoryUnreadable, Cure::Consent),
];

fn used() -> Fixture {
    let fixture = Fixture::new(4);
    fixture.done(Change::Archive { sessions: refs(&[CHAT, FORK]) });
    fixture.done(version(OTHER, Revision::Branch { turn: 1 }, VERSION));
    fixture.done(delete(&[PARENT]));
    fixture
}

fn own(fixture: &Fixture, name: &str) -> PathBuf {
    fixture.home.root().join("moorage").join(name)
}

#[track_caller]
fn assert_works(fixture: &Fixture) {
    assert_eq!(
        (found(fixture), fixture.engine().queue().unwrap(), fixture.library().problems),
        (vec![], vec![], vec![])
    );
    fixture.done(move_to(&[PINNED], "beta"));
    fixture.undo();
}

#[test]
fn each_file_is_cured_by_itself_even_while_dsh_runs() {
    let original = used();
    for (name, kind, cure) in FILES {
        for bytes in [&b""[..], &[0; 64], b"[7]"] {
            let fixture = original.copy();
            put(&fixture, &format!("moorage/{name}"), bytes);
            assert_eq!(found(&fixture), [(kind, cure)], "{name}");
            let (dsh, repair) = (bytes.is_empty().then(|| start_dsh(&fixture)), recommended(&fixture));
            assert_eq!(fixture.engine().preview(&repair).unwrap().status, Outcome::Planned, "{name}");
            let subjects: Vec<_> = fixture.done(repair).results.into_iter().map(|it| it.session_id).collect();
            assert_eq!(subjects.iter().map(|it| PathBuf::from(it.as_str())).collect::<Vec<_>>(), [own(&fixture, name)]);
            drop(dsh);
            assert!(is_kept(&fixture, bytes), "{name}");
            assert_works(&fixture);
        }
    }
}

#[test]
fn all_are_cured_at_once_and_before_the_cures_that_need_them() {
    let fixture = used();
    FILES.iter().for_each(|(name, ..)| _ = put(&fixture, &format!("moorage/{name}"), ""));
    fs::remove_dir_all(fixture.dir(OLD)).unwrap();
    fs::write(fixture.log(LOOSE), [0; 64]).unwrap();
    assert_eq!(found(&fixture).len(), FILES.len() + 1);
    fixture.done(REPAIR);
    assert_eq!(fixture.engine().trash().unwrap().len(), 2);
    assert_works(&fixture);
}

#[test]
fn their_cure_survives_a_stop_at_every_write_and_can_be_undone() {
    let fixture = used();
    for name in ["marks.json", "queue.json"] {
        put(&fixture, &format!("moorage/{name}"), "{");
    }
    let cured = crate::crash::stop_at_writes(&fixture, &REPAIR, 3);
    assert_eq!(found(&cured), []);
    cured.undo();
    assert_eq!(found(&cured), found(&fixture));
}

#[test]
fn what_can_still_be_read_is_kept() {
    let fixture = used();
    let marks = fs::read_to_string(own(&fixture, "marks.json")).unwrap();
    fs::write(own(&fixture, "marks.json"), marks.replacen(&format!("\"{FORK}\": "), &format!("\"{FORK}\": -0."), 1))
        .unwrap();
    edit_file(&own(&fixture, "versions.json"), |bytes| bytes.truncate(bytes.len() - 3));
    assert_eq!((found(&fixture).len(), fixture.apply(SYNC).status), (2, Outcome::Skipped));
    fixture.done(REPAIR);
    assert_eq!([CHAT, FORK].map(|id| fixture.session(id).archived_at.is_some()), [true, false]);
    assert_eq!(fixture.session(VERSION).kinship.unwrap().making.operation, Operation::Branch);

    fs::write(own(&fixture, "marks.json"), utf16(&marks)).unwrap();
    assert_eq!(found(&fixture), [(Kind::OwnFileEncoding, Cure::Auto)]);
    fixture.done(SYNC);
    assert_eq!(fs::read_to_string(own(&fixture, "marks.json")).unwrap(), marks);
}

#[test]
fn a_newer_moorages_file_is_not_damage() {
    let original = used();
    for (name, ..) in FILES {
        let fixture = original.copy();
        put(&fixture, &format!("moorage/{name}"), r#"{"version": 99}"#);
        assert_eq!(found(&fixture), [(Kind::NewerMoorage, Cure::Report)], "{name}");
        let before = fixture.files();
        assert_eq!(fixture.apply(REPAIR).status, Outcome::Skipped);
        assert!(fixture.files() == before, "{name}");
    }
}

#[test]
fn a_trash_item_gets_a_record_from_its_logs() {
    for is_gone in [false, true] {
        let fixture = used();
        let record = own(&fixture, "trash").join(fixture.engine().trash().unwrap()[0].id.as_str()).join("item.json");
        if is_gone { fs::remove_file(record) } else { fs::write(record, "") }.unwrap();
        assert_eq!(found(&fixture), [(Kind::TrashRecordUnreadable, Cure::Consent)]);
        fixture.done(REPAIR);
        let item = fixture.engine().trash().unwrap().remove(0);
        assert_eq!((item.session_id.as_str(), item.subagents, item.title), (PARENT, 1, Some(title_of(PARENT))));
        fixture.done(untrash(&[PARENT]));
        assert_eq!((&*fixture.members("alpha")[0], fixture.session(CHILD).subagent), (PARENT, true));
        assert_eq!(fixture.listed_title(PARENT), Some(title_of(PARENT)));
        assert_works(&fixture);
    }
}
