//! Files that another program has open, as a virus scanner, a backup or an editor does on Windows.

use std::fs::File;
use std::os::windows::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use api::{Change, Code, FindingKind, Outcome};

use crate::ask::Ask;
use crate::fixture::*;

/// Nothing; reading; and reading, writing and deleting.
const SHARING: [u32; 3] = [0, 1, 7];

fn hold(file: &Path, sharing: u32) -> File {
    File::options().read(true).share_mode(sharing).open(file).unwrap()
}

#[test]
fn a_change_names_the_held_file_and_leaves_the_home_as_it_was() {
    for (is_log, sharing) in [true, false].into_iter().flat_map(|is_log| SHARING.map(|sharing| (is_log, sharing))) {
        let fixture = Fixture::new(4);
        let file = if is_log { fixture.log(CHAT) } else { fixture.home.registry_file() };
        let (members, engine, change) = (fixture.members("alpha"), fixture.engine(), move_to(&[CHAT], "beta"));
        let held = hold(&file, sharing);
        let problem = match engine.apply(&change) {
            Ok(mut report) if report.status != Outcome::Done => report.results.remove(0).problem.unwrap(),
            // From Windows 10 on, a file that is open can be replaced if its holder allows that.
            Ok(_) if !is_log && sharing == 7 => continue,
            other => other.unwrap_err(),
        };
        assert_eq!((problem.code, problem.path.as_deref()), (Code::FileHeld, file.to_str()), "{sharing} {problem}");
        drop(held);
        assert_eq!((fixture.members("alpha"), engine.status().interrupted), (members, false));
        assert_eq!(engine.apply(&change).unwrap().status, Outcome::Done);
        assert!(!engine.is_interrupted());
    }
}

fn problem_of(fixture: &Fixture, change: &Change) -> (Code, PathBuf) {
    let problem = fixture.engine().apply(change).map(|mut report| report.results.remove(0).problem.unwrap());
    let (Ok(problem) | Err(problem)) = problem;
    (problem.code, problem.path.unwrap().into())
}

#[test]
fn a_subagent_whose_log_is_held_is_not_left_behind() {
    for change in [move_to(&[PARENT], "beta"), delete(&[PARENT]), erase(&[PARENT])] {
        let fixture = Fixture::new(4);
        let log = fixture.log(CHILD);
        // As on a first start, when no header is known.
        _ = std::fs::remove_dir_all(fixture.home.root().with_file_name("cache"));
        let held = hold(&log, 0);
        assert_eq!(problem_of(&fixture, &change), (Code::FileHeld, log.clone()));
        drop(held);
        fixture.done(change);
        assert!(!log.exists());
    }
}

#[test]
fn a_held_conversation_holds_up_no_other() {
    let fixture = Fixture::new(4);
    let log = fixture.log(CHAT);
    _ = std::fs::remove_dir_all(fixture.home.root().with_file_name("cache"));
    let _held = hold(&log, 0);
    assert_eq!(fixture.engine().apply(&move_to(&[PARENT], "beta")).unwrap().status, Outcome::Done);
}

#[test]
fn a_held_cache_record_is_neither_absent_nor_stale() {
    let fixture = Fixture::new(4);
    let record = dsh::records::cache::file(&fixture.home, CHAT).unwrap();
    let _held = hold(&record, 0);
    assert_eq!(problem_of(&fixture, &move_to(&[CHAT], "beta")), (Code::FileHeld, record));
    assert_eq!(fixture.engine().health().unwrap().findings, []);
}

#[test]
fn a_held_directory_is_named_where_it_is() {
    const BACKUP_SEMANTICS: u32 = 0x0200_0000;
    let fixture = Fixture::new(4);
    let dir = fixture.dir(CHAT);
    let _held = File::options().read(true).share_mode(3).custom_flags(BACKUP_SEMANTICS).open(&dir).unwrap();
    assert_eq!(problem_of(&fixture, &delete(&[CHAT])), (Code::FileHeld, dir));
}

#[test]
fn the_health_check_takes_a_held_file_for_no_damage_and_forgets_it() {
    for is_log in [true, false] {
        let fixture = Fixture::new(4);
        let file = if is_log { fixture.log(CHAT) } else { fixture.home.registry_file() };
        let (held, engine) = (hold(&file, 0), fixture.engine());
        let findings = engine.health().unwrap().findings;
        let found: Vec<_> = findings.iter().map(|it| (it.kind, Path::new(&it.path))).collect();
        assert_eq!(found, [(FindingKind::Inaccessible, &*file)]);
        drop(held);
        assert_eq!(engine.health().unwrap().findings, []);
    }
}
