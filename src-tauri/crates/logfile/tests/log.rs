//! A process has one log, so this is one test.

use std::fs;
use std::path::Path;

use api::{Code, Job, Problem};
use moorage_logfile::{MAX_BYTES, start_in};
use strum::IntoEnumIterator;

const SECRET: &str = "session-1234 项目 Fix the login";

#[test]
fn the_log_is_private_bounded_and_holds_nothing_of_the_users() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path().join("state/moorage");
    start_in(&folder, "test");
    tracing::info!("not a warning");
    assert!(!folder.exists(), "nothing is written while all is well");

    only_codes_kinds_and_places_are_kept(&folder);
    every_code_is_recognised(&folder);
    many_writers_fill_two_files_and_lose_no_recent_line(&folder);
    #[cfg(unix)]
    for entry in fs::read_dir(&folder).unwrap().map(|it| it.unwrap().path()).chain([folder]) {
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&entry.metadata().unwrap()) & 0o077, 0, "{entry:?}");
    }
}

/// Empties the log, and returns its lines from their level on.
fn take_lines(folder: &Path) -> Vec<String> {
    let text = fs::read_to_string(folder.join("moorage.log")).unwrap();
    fs::remove_file(folder.join("moorage.log")).unwrap();
    let rest = |line: &str| {
        let (time, rest) = line.split_once(concat!(" test ", env!("CARGO_PKG_VERSION"), " ")).unwrap();
        time.parse::<jiff::Timestamp>().unwrap();
        rest.to_owned()
    };
    text.lines().map(rest).collect()
}

fn only_codes_kinds_and_places_are_kept(folder: &Path) {
    let error = fs::read(folder.join(SECRET)).unwrap_err();
    let problem = Problem::from(Code::Io).at(folder.join(SECRET)).because(error.to_string());
    let first = line!() + 1;
    tracing::warn!(%problem, job = ?Job::Queue, "the queue could not be run");
    tracing::warn!(%error, title = SECRET, number = 1234, "about {SECRET}");
    tracing::error!(problem = SECRET, job = SECRET, error = SECRET);
    std::thread::Builder::new().name(SECRET.into()).spawn(|| panic!("{SECRET}")).unwrap().join().unwrap_err();

    let at = |offset: u32| format!("src-tauri/crates/logfile/tests/log.rs:{}", first + offset);
    let expected = [
        format!("WARN {} job=Queue code=io error=NotFound", at(0)),
        format!("WARN {} error=NotFound", at(1)),
        format!("ERROR {}", at(2)),
        format!("PANIC {}", at(3)),
    ];
    assert_eq!(take_lines(folder), expected);
}

fn every_code_is_recognised(folder: &Path) {
    for code in Code::iter() {
        for problem in [Problem::from(code), Problem::from(code).at(SECRET).because(SECRET)] {
            tracing::warn!(%problem);
            let lines = take_lines(folder);
            assert!(lines[0].ends_with(&format!(" code={}", <&str>::from(code))), "{code:?}: {lines:?}");
        }
    }
}

fn many_writers_fill_two_files_and_lose_no_recent_line(folder: &Path) {
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| (0..MAX_BYTES / 100).for_each(|_| tracing::warn!("again")));
        }
    });
    let mut names: Vec<_> = fs::read_dir(folder).unwrap().map(|it| it.unwrap().file_name()).collect();
    names.sort();
    assert_eq!(names, ["log.lock", "moorage.log", "moorage.old.log"]);
    let size = |name: &str| folder.join(name).metadata().unwrap().len();
    assert!((MAX_BYTES - 200..=MAX_BYTES).contains(&size("moorage.old.log")));
    assert!((1..=MAX_BYTES).contains(&size("moorage.log")));
}
