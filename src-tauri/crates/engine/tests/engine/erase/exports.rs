//! An export never lands among the files that a delete would have to find, or that DSH needs.

use std::path::{Path, PathBuf};

use api::Code;
use moorage_engine::{ExportWords, Mode};

use super::beside;
use crate::ask::Ask;
use crate::fixture::*;

/// What becomes of each, which the preview must have said too.
#[track_caller]
fn export(fixture: &Fixture, ids: &[&str], out: &Path) -> Vec<Result<PathBuf, Code>> {
    let ids: Vec<_> = ids.iter().map(ToString::to_string).collect();
    let [preview, done] = [Mode::Preview, Mode::Apply].map(|mode| {
        let results = fixture.engine().export(&ids, out, &ExportWords::default(), &Run { mode, ..Run::default() });
        results.into_iter().map(|result| result.map_err(|problem| problem.code)).collect::<Vec<_>>()
    });
    assert_eq!(preview, done);
    done
}

#[track_caller]
fn assert_refused(fixture: &Fixture, out: &Path) {
    let scratch = fixture.home.root().parent().unwrap();
    let everything = || (files_under(scratch), walkdir::WalkDir::new(scratch).into_iter().count());
    let before = everything();
    assert_eq!(export(fixture, &[CHAT], out), [Err(Code::ExportIntoHome)], "{out:?}");
    assert!(everything() == before, "{out:?}");
}

#[test]
fn no_spelling_leads_into_the_home_or_the_cache() {
    let fixture = Fixture::new(4);
    let (home, docs) = (fixture.home.root(), beside(&fixture, "docs"));
    let name = home.file_name().unwrap();
    for out in [
        fixture.log(CHAT),
        fixture.home.registry_file(),
        home.to_owned(),
        home.join("cordis.patch.yml"),
        home.join("moorage").join("journal.json"),
        fixture.home.sessions().join("new").join(""),
        docs.join("..").join(name).join("notes.md"),
        docs.join("new").join("..").join("..").join(name).join("notes.md"),
        home.with_file_name("cache").join("notes.md"),
        home.with_file_name("CACHE").join("notes.md"),
    ] {
        assert_refused(&fixture, &out);
    }
    assert_eq!(export(&fixture, &[CHAT, OTHER], &home.join("new")), [const { Err(Code::ExportIntoHome) }; 2]);
}

#[test]
fn a_place_beside_the_home_is_fine() {
    let fixture = Fixture::new(4);
    let (home, docs) = (fixture.home.root(), beside(&fixture, "docs"));
    let neighbour = home.with_added_extension("md");
    assert_eq!(export(&fixture, &[CHAT], &neighbour), [Ok(neighbour.clone())]);
    let twice = ["Title of chat.md", "Title of chat (2).md"].map(|name| Ok(docs.join(name)));
    assert_eq!(export(&fixture, &[CHAT, CHAT], &home.join("new").join("..").join("..").join("docs")), twice);
    assert_eq!((files_under(&docs).len(), home.join("new").exists()), (2, false));
}

#[cfg(unix)]
#[test]
fn no_link_leads_into_the_home() {
    use std::os::unix::fs::symlink;

    use super::links::link_out;

    let fixture = Fixture::new(4);
    let (home, docs) = (fixture.home.root(), beside(&fixture, "docs"));
    symlink(home, docs.join("home")).unwrap();
    symlink(fixture.home.sessions(), docs.join("sessions")).unwrap();
    symlink(fixture.log(OTHER), docs.join("log.md")).unwrap();
    symlink(home.join("not yet"), docs.join("dangling")).unwrap();
    for out in ["home/notes.md", "sessions/../notes.md", "log.md", "dangling", "dangling/notes.md"] {
        assert_refused(&fixture, &docs.join(out));
    }

    let log = link_out(&fixture, &fixture.log(OTHER));
    let [sessions, storages] = [fixture.home.sessions(), fixture.home.storages()].map(|it| link_out(&fixture, &it));
    let ours = sessions.with_file_name(".moorage-sessions").join("notes.md");
    for out in [log, sessions.join("notes.md"), storages.join("workspace.json"), ours] {
        assert_refused(&fixture, &out);
    }

    symlink("circle/circle", docs.join("circle")).unwrap();
    let ids = [CHAT.to_owned()];
    let failed = fixture.engine().export(&ids, &docs.join("circle/a.md"), &ExportWords::default(), &Run::default());
    assert_eq!(failed[0].as_ref().unwrap_err().code, Code::Io);
    assert!(export(&fixture, &[CHAT], sessions.parent().unwrap())[0].is_ok());
}
