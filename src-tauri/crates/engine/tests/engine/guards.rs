//! What stops a change, and that it then changes nothing.

use std::fs;
use std::sync::Arc;

use api::{Change, Code, Outcome, SessionRef};

use crate::ask::Ask;
use crate::fixture::*;

#[test]
fn a_missing_target_folder_is_refused() {
    let fixture = Fixture::new(4);
    fs::remove_dir(fixture.folder("beta")).unwrap();
    assert_eq!(fixture.refused(move_to(&[CHAT], "beta")), Code::FolderMissing);
    assert_eq!(fixture.refused(move_to(&[CHAT], "gamma")), Code::NoSuchWorkspace);
}

#[test]
fn a_stale_request_never_acts_on_another_conversation_with_the_id() {
    let fixture = Fixture::new(4);
    let sessions = vec![SessionRef { id: CHAT.into(), created_at: Some(1) }];
    assert_eq!(fixture.refused(Change::DeletePermanently { sessions: sessions.clone() }), Code::DifferentSession);
    assert_eq!(fixture.refused(Change::Archive { sessions }), Code::DifferentSession);
}

#[test]
fn another_backend_makes_the_home_read_only() {
    let fixture = Fixture::new(4);
    fs::create_dir(fixture.home.sessions().join(".segments")).unwrap();
    assert_eq!(fixture.library().problems[0].code, Code::OtherBackend);
    assert_eq!(fixture.refused(delete(&[CHAT])), Code::OtherBackend);
}

#[test]
fn a_registry_with_work_left_for_dsh_is_not_edited() {
    let fixture = Fixture::new(4);
    fixture.edit_registry(|it| {
        it["global"]["pendingMutation"] = serde_json::json!({"operation": "create", "workspaceId": "w"})
    });
    assert_eq!(fixture.refused(move_to(&[CHAT], "beta")), Code::RegistryNotReady);
}

#[test]
fn cancelling_at_any_point_leaves_every_byte() {
    let fixture = Fixture::new(4);
    fixture.done(rename(OTHER, "So that our folder exists"));
    let (before, engine) = (fixture.files(), fixture.engine());
    let cancelled = (1..).take_while(|&at| {
        let cancel = moorage_engine::CancelToken::default();
        let progress = |progress: api::Progress| {
            if progress.done == at {
                cancel.cancel()
            }
        };
        let report = engine
            .change(
                &move_to(&[CHAT, PARENT], "beta"),
                &Run { cancel: cancel.clone(), progress: &progress, ..Run::default() },
            )
            .unwrap();
        assert!(report.status == Outcome::Done || report.status == Outcome::Skipped && fixture.files() == before);
        report.status != Outcome::Done
    });
    assert!(cancelled.count() > 10);
}

#[test]
fn a_file_that_is_busy_for_a_moment_is_tried_again() {
    let (fixture, failures) = (Fixture::new(4), Arc::new(std::sync::Mutex::new(0..3)));
    let left = failures.clone();
    let hook = move |what: &str, _: &std::path::Path| match what {
        "rename" if left.lock().unwrap().next().is_some() => Err(std::io::ErrorKind::ResourceBusy.into()),
        _ => Ok(()),
    };
    let report = fixture.engine().with_write_hook(Box::new(hook)).apply(&delete(&[CHAT])).unwrap();
    assert_eq!((report.status, failures.lock().unwrap().len()), (Outcome::Done, 0));
}

#[test]
fn two_moorages_changing_one_home_lose_nothing() {
    let fixture = Fixture::new(4);
    let work = |id, title| {
        let engine = fixture.engine();
        for change in [
            move_to(&[id], "beta"),
            rename(id, title),
            Change::Archive { sessions: refs(&[id]) },
            delete(&[id]),
            untrash(&[id]),
        ] {
            assert_eq!(engine.apply(&change).unwrap().status, Outcome::Done, "{change:?}");
        }
    };
    let jobs = [(CHAT, "One"), (PARENT, "Two"), (LOOSE, "Three")];
    std::thread::scope(|scope| jobs.into_iter().for_each(|(id, title)| _ = scope.spawn(move || work(id, title))));
    for (id, title) in jobs {
        let row = fixture.session(id);
        assert!(
            row.archived
                && fixture.members("beta").contains(&row.id.to_string())
                && row.title.as_deref() == Some(title)
        );
    }
    assert_eq!((fixture.engine().history().unwrap().len(), fixture.fatal()), (15, vec![]));
}

#[test]
fn backups_keep_to_their_bound() {
    let fixture = Fixture::new(4);
    for _ in 0..12 {
        fixture.done(Change::Archive { sessions: refs(&[CHAT]) });
        fixture.undo();
    }
    assert_eq!(files_under(&fixture.home.root().join("moorage/backups")).len(), 20);
}

/// Windows has no modes, and making a link there takes a privilege.
#[cfg(unix)]
mod unix {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn everything_that_moorage_writes_is_owner_only() {
        let fixture = Fixture::new(4);
        [move_to(&[CHAT], "beta"), Change::Archive { sessions: refs(&[CHAT]) }]
            .into_iter()
            .for_each(|it| _ = fixture.done(it));
        let written = [fixture.home.root().join("moorage"), fixture.dir(CHAT), fixture.home.registry_file()];
        for entry in written.iter().flat_map(walkdir::WalkDir::new).map(Result::unwrap) {
            assert_eq!(entry.path().metadata().unwrap().permissions().mode() & 0o77, 0, "{}", entry.path().display());
        }
    }

    #[test]
    fn linked_sessions_are_staged_and_trashed_beside_their_target() {
        let (fixture, volume) = (Fixture::new(4), tempfile::tempdir().unwrap());
        copy_dir(&fixture.home.sessions(), &volume.path().join("logs"));
        fs::remove_dir_all(fixture.home.sessions()).unwrap();
        symlink(volume.path().join("logs"), fixture.home.sessions()).unwrap();
        let before = files_under(volume.path());
        [move_to(&[PARENT], "beta"), delete(&[PARENT])].into_iter().for_each(|it| _ = fixture.done(it));
        assert_eq!(fs::read_dir(volume.path().join(".moorage-logs/trash")).unwrap().count(), 1);
        (0..2).for_each(|_| fixture.undo());
        assert_eq!(files_under(volume.path()), before);
    }
}

#[test]
fn a_home_that_has_gone_is_not_made_again() {
    let fixture = Fixture::new(4);
    let engine = fixture.engine();
    fs::remove_dir_all(fixture.home.root()).unwrap();
    assert_eq!(engine.install_companion().unwrap_err().code, Code::HomeMissing);
    assert!(engine.apply(&UNDO).is_err() && !fixture.home.root().exists());
}
