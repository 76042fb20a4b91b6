//! Copies of a home cite the same tool output.

use std::fs;
use std::path::{Path, PathBuf};

use api::RemnantKind::{PossiblyShared, Shared};
use api::{Erasure, Outcome};

use super::elsewhere::{output_notice, ran, spill, spill_notice, whole_output};
use super::{as_forecast, beside};
use crate::ask::Ask;
use crate::fixture::*;

const LOUD: &str = "session-loud";

/// A home, a copy of it that Moorage has listed, and the three files that both use.
fn copied() -> (Fixture, PathBuf, [PathBuf; 3]) {
    let fixture = Fixture::new(4);
    let temp = beside(&fixture, "temp");
    let (cited, only_in_spill) = (whole_output(&temp, 1), whole_output(&temp, 2));
    let long = spill(&temp, "dsh-spill-aB3dE9", LOUD, &output_notice(&only_in_spill));
    _ = ran(&fixture, LOUD, &[output_notice(&cited), spill_notice(&long)]);
    let copy = temp.with_file_name("copy");
    copy_dir(fixture.home.root(), &copy);
    open(&copy).quick_library();
    (fixture, copy, [cited, only_in_spill, long])
}

fn holders(erasure: &Erasure) -> Vec<(api::RemnantKind, &Path)> {
    erasure.remains.iter().map(|it| (it.kind, Path::new(it.holder.as_ref().unwrap()))).collect()
}

fn in_copy(fixture: &Fixture, copy: &Path, path: &Path) -> PathBuf {
    copy.join(path.strip_prefix(fixture.home.root()).unwrap())
}

#[test]
fn tool_output_goes_with_the_last_home_that_has_the_conversation() {
    let (fixture, copy, files) = copied();
    let erasure = as_forecast(&fixture, erase(&[LOUD, PARENT]));
    assert_eq!(holders(&erasure), [(Shared, copy.as_path()); 3]);
    assert_eq!((erasure.spill_files, erasure.attachments), (0, 1));
    assert!(files.iter().all(|file| file.exists()));

    fixture.engine().quick_library();
    let erasure = open(&copy).apply(&erase(&[LOUD])).unwrap().erasure.unwrap();
    assert_eq!((erasure.spill_files, erasure.remains), (3, vec![]));
    assert!(files.iter().all(|file| !file.exists()));
}

#[test]
fn it_counts_wherever_the_other_home_has_it_by_now() {
    for change in [move_to(&[LOUD], "alpha"), delete(&[LOUD])] {
        let (fixture, copy, _) = copied();
        assert_eq!(open(&copy).apply(&change).unwrap().status, Outcome::Done);
        // This drops the other home's catalog, if that is out of date.
        fs::remove_dir_all(in_copy(&fixture, &copy, &fixture.dir(OTHER))).unwrap();
        fixture.done(erase(&[OTHER]));
        assert_eq!(holders(&as_forecast(&fixture, erase(&[LOUD]))), [(Shared, copy.as_path()); 3]);
    }
}

#[test]
fn a_fork_in_the_other_home_counts_too() {
    let (fixture, copy, [cited, ..]) = copied();
    fs::remove_dir_all(in_copy(&fixture, &copy, &fixture.dir(LOUD))).unwrap();
    let fork = ran(&fixture, LOUD, &[output_notice(&cited)]).fork("session-echo");
    fork.write(&dsh::Home::new(&copy), dsh::Encoding::Zstd).unwrap();
    assert_eq!(holders(&as_forecast(&fixture, erase(&[LOUD]))), [(Shared, copy.as_path())]);
    assert!(cited.exists());
}

#[test]
fn a_copy_that_cannot_be_read_may_use_it() {
    let (fixture, copy, files) = copied();
    let log = in_copy(&fixture, &copy, &fixture.log(LOUD));
    edit_file(&log, |bytes| {
        let events = frame_offsets(bytes)[1];
        bytes[events..].fill(1);
    });
    let erasure = as_forecast(&fixture, erase(&[LOUD]));
    assert!(holders(&erasure).contains(&(PossiblyShared, log.parent().unwrap())), "{erasure:?}");
    assert!(files.iter().all(|file| file.exists()));
}

#[test]
fn a_home_that_is_gone_or_is_this_one_keeps_nothing() {
    let (fixture, copy, _) = copied();
    fs::remove_dir_all(&copy).unwrap();
    #[cfg(unix)]
    for is_linked in [true, false] {
        if is_linked {
            std::os::unix::fs::symlink(fixture.home.root(), &copy).unwrap();
        } else {
            fs::remove_file(&copy).unwrap();
        }
        assert_eq!(fixture.engine().preview(&erase(&[LOUD])).unwrap().erasure.unwrap().spill_files, 3);
    }
    assert_eq!(as_forecast(&fixture, erase(&[LOUD])).spill_files, 3);
}
