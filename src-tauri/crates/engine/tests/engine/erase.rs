//! Deleting for good: all of it, nothing else, and an honest account of what stays.

use std::fs;
use std::path::{Path, PathBuf};

use api::{Change, Code, Outcome, RemnantKind, Report};
use dsh::Encoding;
use dsh::compose::Log;

use crate::fixture::*;

const NOWHERE: [PathBuf; 0] = [];

fn remains(report: &Report) -> Vec<(RemnantKind, Option<&str>)> {
    report.erasure.as_ref().unwrap().remains.iter().map(|it| (it.kind, it.holder.as_deref())).collect()
}

fn add_second_user_of_the_picture(fixture: &Fixture) {
    let log = Log::new(4, "session-sharer")
        .cwd(&fixture.folder("beta"))
        .prompt_with("Mine", &[picture()])
        .reply("Yes")
        .title("Sharer");
    log.write(&fixture.home, Encoding::Zstd).unwrap();
}

#[test]
fn nothing_of_it_is_left_in_any_file() {
    for through_trash in [false, true] {
        let fixture = Fixture::new(4);
        let record = dsh::records::cache::file(&fixture.home, PARENT).unwrap();
        fs::copy(&record, record.with_extension("json.bak.202610010800")).unwrap();
        let pin = Change::Pin { sessions: refs(&[PARENT]) };
        for change in
            [move_to(&[PARENT, OLD], "beta"), rename(PARENT, "Secret name"), pin, delete(&[CHILD]), delete(&[FORK])]
        {
            fixture.done(change);
        }
        let change = if through_trash {
            fixture.done(delete(&[PARENT]));
            Change::EmptyTrash { items: vec![PARENT.to_owned(), CHILD.to_owned()] }
        } else {
            erase(&[PARENT])
        };
        let forecast = fixture.engine().preview(&change).unwrap().erasure.unwrap();
        let report = fixture.done(change);
        assert_eq!((report.erasure.as_ref(), report.history_id), (Some(&forecast), None));
        assert_eq!(
            (forecast.conversations + forecast.subagents, forecast.attachments, forecast.remains),
            (2, 1, vec![])
        );
        for phrase in ["zebras", "Secret name", &title_of(PARENT), "Counter", PARENT, CHILD, &picture().sha256()] {
            assert_eq!(fixture.holding(phrase), NOWHERE, "{phrase}");
        }

        assert_eq!(fixture.refused(Change::Undo { item: None }), Code::CannotUndo);
        fixture.done(Change::Undo { item: Some(1) });
        assert_eq!(fixture.members("alpha"), [CHAT, OLD, PINNED]);
    }
}

#[test]
fn forks_stay_and_are_named_even_in_the_trash() {
    let fixture = Fixture::new(4);
    let source = Log::new(4, FORK).cwd(&fixture.folder("alpha")).prompt("x").reply("y");
    source.fork("session-grandchild").rename("Grandchild").write(&fixture.home, Encoding::Zstd).unwrap();
    fixture.done(delete(&["session-grandchild"]));
    let fork = fixture.bodies(FORK);
    let report = fixture.done(erase(&[CHAT]));
    assert_eq!(
        remains(&report),
        [(RemnantKind::Fork, Some(&*title_of(FORK))), (RemnantKind::Fork, Some("Grandchild"))]
    );
    assert_eq!(fixture.bodies(FORK), fork);
}

#[test]
fn an_attachment_goes_with_its_last_user_trash_included() {
    let fixture = Fixture::new(4);
    add_second_user_of_the_picture(&fixture);
    fixture.done(delete(&["session-sharer"]));
    assert_eq!(remains(&fixture.done(erase(&[PARENT]))), [(RemnantKind::Shared, Some("Sharer"))]);
    assert!(fixture.engine().image(&picture().id()).is_ok());
    fixture.done(Change::EmptyTrash { items: vec!["session-sharer".to_owned()] });
    assert_eq!(fixture.holding(&picture().sha256()), NOWHERE);
}

#[test]
fn an_attachment_stays_when_a_damaged_log_may_cite_it() {
    let fixture = Fixture::new(4);
    edit_file(&fixture.log(OTHER), |bytes| *bytes.last_mut().unwrap() ^= 1);
    assert_eq!(remains(&fixture.done(erase(&[PARENT]))), [(RemnantKind::PossiblyShared, Some(&*title_of(OTHER)))]);
    assert!(fixture.engine().image(&picture().id()).is_ok());
}

#[test]
fn files_of_unknown_schema_are_named_and_untouched() {
    let fixture = Fixture::new(4);
    let content = format!("{{\"sessionId\":\"{OTHER}\"}}");
    let files = ["plugin.json", "schedule.json"].map(|name| fixture.home.storages().join(name));
    files.iter().for_each(|file| fs::write(file, &content).unwrap());
    let mut kinds: Vec<&str> =
        remains(&fixture.done(erase(&[OTHER]))).into_iter().map(|(kind, _)| kind.into()).collect();
    kinds.sort_unstable();
    assert_eq!(kinds, ["scheduled-task", "unknown-record"]);
    assert!(files.iter().all(|file| fs::read_to_string(file).unwrap() == content));
}

#[test]
fn emptying_the_trash_spares_a_conversation_that_has_the_id_now() {
    let fixture = Fixture::new(4);
    fixture.done(delete(&[OTHER]));
    Log::new(4, OTHER).created_at(5).cwd(&fixture.folder("beta")).write(&fixture.home, Encoding::Zstd).unwrap();
    [move_to(&[OTHER], "beta"), rename(OTHER, "Namesake")].into_iter().for_each(|change| _ = fixture.done(change));
    fixture.done(Change::EmptyTrash { items: vec![OTHER.to_owned()] });
    assert_eq!(
        (fixture.members("beta"), fixture.listed_title(OTHER).as_deref()),
        (vec![OTHER.to_owned()], Some("Namesake"))
    );
    assert_eq!(fixture.holding(&title_of(OTHER)), NOWHERE);
}

#[test]
fn it_works_with_no_room_for_even_the_journal() {
    let fixture = Fixture::new(4);
    let log = fixture.log(PARENT);
    let full_until_it_is_gone = move |what: &str, _: &Path| match what {
        "create file" | "create directory" if log.exists() => Err(std::io::ErrorKind::StorageFull.into()),
        _ => Ok(()),
    };
    let engine = fixture.engine().with_write_hook(Box::new(full_until_it_is_gone));
    let before = fixture.files();
    let report = engine.apply(&move_to(&[PARENT], "beta")).unwrap();
    assert_eq!((report.status, report.results[0].problem.as_ref().unwrap().code), (Outcome::Failed, Code::DiskFull));
    assert_eq!(fixture.files(), before);
    assert_eq!(engine.apply(&erase(&[PARENT])).unwrap().status, Outcome::Done);
    for phrase in ["zebras", PARENT, &picture().sha256()] {
        assert_eq!(fixture.holding(phrase), NOWHERE);
    }
}

/// On Windows making a link takes a privilege.
#[cfg(unix)]
#[test]
fn no_link_is_followed_out_of_the_home() {
    use std::os::unix::fs::symlink;
    let fixture = Fixture::new(4);
    let outside = fixture.home.root().with_file_name("outside");
    fs::rename(fixture.home.attachments(), &outside).unwrap();
    symlink(&outside, fixture.home.attachments()).unwrap();
    symlink(&outside, fixture.dir(PARENT).join("link")).unwrap();
    let before = files_under(&outside);
    assert_eq!(remains(&fixture.done(erase(&[PARENT]))), [(RemnantKind::BehindLink, None)]);
    assert_eq!((files_under(&outside).len(), files_under(&outside)), (1, before));
}
