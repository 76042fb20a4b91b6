//! What lies behind a link goes where Moorage manages that place, and is named anywhere else.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use api::RemnantKind::{BehindLink, PossiblyShared, ScheduledTask, Shared, Unchecked, UnknownRecord};

use super::elsewhere::{output_notice, ran, spill, spill_notice, whole_output};
use super::{add_second_user_of_the_picture, as_forecast, beside, empty_trash, picture_file, places, put};
use crate::fixture::*;

/// Moves it out of the home, leaves a link, and returns where it is now.
pub fn link_out(fixture: &Fixture, path: &Path) -> PathBuf {
    let outside = beside(fixture, "outside").join(path.file_name().unwrap());
    fs::rename(path, &outside).unwrap();
    symlink(&outside, path).unwrap();
    outside
}

#[test]
fn whatever_is_linked_out_of_the_home_stays_and_is_named() {
    type Case = fn(&Fixture) -> (PathBuf, PathBuf);
    let linked: [Case; 8] = [
        |it| (it.log(PARENT), PathBuf::new()),
        |it| (it.log(CHILD), PathBuf::new()),
        |it| (it.dir(PARENT), PathBuf::new()),
        |it| (picture_file(it), PathBuf::new()),
        |it| (it.home.attachments(), picture_file(it).strip_prefix(it.home.attachments()).unwrap().to_owned()),
        |it| (dsh::records::cache::file(&it.home, PARENT).unwrap(), PathBuf::new()),
        |it| (dsh::records::Table::old_cache_file(&it.home), PathBuf::new()),
        |it| (it.home.registry_file(), PathBuf::new()),
    ];
    for linked in linked {
        let fixture = Fixture::new(4);
        let (link, inside) = linked(&fixture);
        let expected = (BehindLink, link_out(&fixture, &link).join(inside));
        let before = files_under(&beside(&fixture, "outside"));
        assert_eq!(places(&as_forecast(&fixture, erase(&[PARENT]))), [expected]);
        assert_eq!(files_under(&beside(&fixture, "outside")), before);
        assert_eq!(picture_file(&fixture).exists(), link == fixture.home.attachments() || link.is_dir());
    }
}

#[test]
fn a_conversation_in_a_linked_project_is_named() {
    let fixture = Fixture::new(4);
    let outside = link_out(&fixture, fixture.dir(OTHER).parent().unwrap());
    assert_eq!(places(&as_forecast(&fixture, erase(&[OTHER]))), [(BehindLink, outside.join(OTHER))]);
}

#[test]
fn a_relative_link_is_traced_from_the_trash() {
    let fixture = Fixture::new(4);
    let (log, dir) = (fixture.log(OTHER), fixture.dir(OTHER));
    let outside = link_out(&fixture, &log);
    fs::remove_file(&log).unwrap();
    symlink(Path::new("../../../../outside").join(outside.file_name().unwrap()), &log).unwrap();
    symlink(log.file_name().unwrap(), dir.join("latest")).unwrap();
    fixture.done(delete(&[OTHER]));
    assert!(places(&as_forecast(&fixture, empty_trash(OTHER))).contains(&(BehindLink, outside)));
}

#[test]
fn an_attachment_stays_for_a_conversation_behind_a_link() {
    for (is_whole_dir, is_dangling, kind) in
        [(false, false, Shared), (true, false, Shared), (false, true, PossiblyShared)]
    {
        let fixture = Fixture::new(4);
        add_second_user_of_the_picture(&fixture);
        let path = if is_whole_dir { fixture.dir("session-sharer") } else { fixture.log("session-sharer") };
        let outside = link_out(&fixture, &path);
        if is_dangling {
            fs::remove_file(outside).unwrap();
        }
        assert_eq!(places(&as_forecast(&fixture, erase(&[PARENT]))), [(kind, picture_file(&fixture))]);
        assert!(picture_file(&fixture).exists());
    }
}

#[test]
fn the_folders_that_moorage_manages_are_cleared_through_their_links() {
    for name in ["sessions", "storages", "storages/session_projcache", "moorage", "moorage/backups"] {
        let fixture = Fixture::new(4);
        fixture.done(move_to(&[PARENT], "beta"));
        link_out(&fixture, &fixture.home.root().join(name));
        assert_eq!(as_forecast(&fixture, erase(&[PARENT])).remains, [], "{name}");
        for (file, bytes) in files_under(&beside(&fixture, "outside")) {
            assert!(!format!("{} {}", file.display(), String::from_utf8_lossy(&bytes)).contains(PARENT), "{file:?}");
        }
    }
}

#[test]
fn unknown_files_are_searched_through_links_but_credentials_never() {
    let fixture = Fixture::new(4);
    let root = fixture.home.root();
    let [tasks, report, secret] =
        ["storages/schedule.json", "logs/startup.log", ".credentials.yaml"].map(|it| root.join(it));
    [&tasks, &report, &secret].into_iter().for_each(|file| put(file, &super::finished_task(OTHER)));
    [&tasks, &root.join("logs"), &secret].into_iter().for_each(|path| _ = link_out(&fixture, path));
    symlink(&secret, root.join("alias")).unwrap();
    symlink(root, root.join("circle")).unwrap();
    assert_eq!(places(&as_forecast(&fixture, erase(&[OTHER]))), [(UnknownRecord, report), (ScheduledTask, tasks)]);
}

#[test]
fn a_link_to_a_large_folder_is_named_instead_of_read() {
    let fixture = Fixture::new(4);
    let (large, link) = (beside(&fixture, "large"), fixture.home.root().join("data"));
    symlink(&large, &link).unwrap();
    (0..10_000).for_each(|number| fs::write(large.join(number.to_string()), "").unwrap());
    assert_eq!(as_forecast(&fixture, erase(&[OTHER])).remains, []);
    fs::write(large.join("one more"), "").unwrap();
    assert_eq!(places(&as_forecast(&fixture, erase(&[LOOSE]))), [(Unchecked, link.clone())]);
    fs::remove_file(large.join("one more")).unwrap();
    fs::File::create(large.join("0")).unwrap().set_len((256 << 20) + 1).unwrap();
    assert_eq!(places(&as_forecast(&fixture, erase(&[OLD]))), [(Unchecked, link)]);
}

#[test]
fn a_temporary_folder_may_be_a_link_but_nothing_in_it() {
    let fixture = Fixture::new(4);
    let (temp, alias) = (beside(&fixture, "temp"), fixture.home.root().with_file_name("alias"));
    symlink(&temp, &alias).unwrap();
    let (plain, linked) = (whole_output(&alias, 1), whole_output(&alias, 2));
    let long = spill(&alias, "dsh-spill-aB3dE9", "session-loud", "long");
    let behind = [
        (BehindLink, link_out(&fixture, &temp.join("dsh-spill-aB3dE9")).join(dsh::spill::dir_name("session-loud"))),
        (BehindLink, link_out(&fixture, &linked)),
    ];
    _ = ran(&fixture, "session-loud", &[output_notice(&plain), output_notice(&linked), spill_notice(&long)]);
    let erasure = as_forecast(&fixture, erase(&["session-loud"]));
    assert_eq!((places(&erasure), erasure.spill_files, plain.exists()), (behind.to_vec(), 1, false));
    assert_eq!(files_under(&beside(&fixture, "outside")).len(), 2);
}
