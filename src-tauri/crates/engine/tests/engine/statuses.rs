//! `done` means that all of it holds, and `failed`, `refused` and a cancel that nothing has changed.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use api::{Change, Code, Outcome, RemnantKind};
use compose::LogBuilder;
use dsh::records::{Table, cache};
use moorage_engine::{CancelToken, Engine};

use crate::ask::Ask;
use crate::fixture::*;

fn hooked(fixture: &Fixture, hook: impl Fn(&str, &Path) -> std::io::Result<()> + Send + Sync + 'static) -> Engine {
    fixture.engine().with_write_hook(Box::new(hook))
}

/// A disk on which nothing new can be made, whatever is removed.
fn full(fixture: &Fixture) -> Engine {
    hooked(
        fixture,
        |what, _| if matches!(what, "remove" | "sync") { Ok(()) } else { Err(ErrorKind::StorageFull.into()) },
    )
}

#[test]
fn a_permanent_delete_on_a_disk_that_stays_full_is_done_and_names_the_rest() {
    for (earlier, change) in [
        (None, erase(&[PARENT])),
        (Some(rename(PARENT, "Secret")), erase(&[PARENT])),
        (Some(delete(&[PARENT])), Change::EmptyTrash { items: vec![PARENT.into()] }),
    ] {
        let fixture = Fixture::new(4);
        earlier.into_iter().for_each(|change| _ = fixture.done(change));
        let report = full(&fixture).apply(&change).unwrap();
        assert_eq!((report.status, fixture.fatal()), (Outcome::Done, vec![]), "{report:#?}");
        assert!(fixture.holding("the picture").is_empty() && fixture.holding("Count the zebras").is_empty());
        let remains = report.erasure.unwrap().remains.into_iter().filter(|it| it.kind == RemnantKind::NotRemoved);
        let named: Vec<_> = remains.filter_map(|it| it.path).collect();
        for file in fixture.holding(PARENT) {
            assert!(
                named.iter().any(|it| fixture.home.root().join(&file) == Path::new(it)),
                "{file:?} is not in {named:?}"
            );
        }
    }
}

#[test]
fn what_a_full_disk_left_goes_when_the_delete_is_repeated() {
    let fixture = Fixture::new(4);
    fixture.done(rename(OTHER, "Secret"));
    full(&fixture).apply(&erase(&[OTHER])).unwrap();
    fixture.done(erase(&[OTHER]));
    assert_eq!([fixture.holding(OTHER).len(), fixture.holding("Secret").len()], [0, 0]);
}

#[test]
fn a_cancel_holds_from_before_its_change_begins_and_stops_no_other() {
    let fixture = Fixture::new(4);
    fixture.done(rename(OTHER, "So that our folder exists"));
    let (engine, cancel) = (fixture.engine(), CancelToken::default());
    cancel.cancel();
    assert_eq!(engine.apply(&rename(OTHER, "Not cancelled")).unwrap().status, Outcome::Done);
    let before = fixture.files();
    for change in [erase(&[PARENT]), Change::Pin { sessions: refs(&[CHAT]) }, UNDO] {
        let report = engine.change(&change, &Run { cancel: cancel.clone(), ..Run::default() }).unwrap();
        assert!(report.status == Outcome::Skipped && fixture.files() == before, "{report:#?}");
    }
    let _dsh = crate::queue::start_dsh(&fixture);
    engine.change(&delete(&[CHAT]), &Run { cancel, ..Run::default() }).unwrap();
    assert_eq!(engine.queue().unwrap(), []);
}

#[test]
fn a_swap_is_one_change() {
    let logs = |fixture: &Fixture| {
        let mut files = files_under(&fixture.home.sessions());
        files.retain(|path, _| !path.ends_with(dsh::naming::LOCK_FILE));
        files
    };
    for is_a_copy in [false, true] {
        let fixture = Fixture::new(4);
        let (dir, original) = (fixture.dir(PINNED), fixture.copy());
        fixture.done(delete(&[PINNED]));
        if is_a_copy {
            copy_dir(&original.dir(PINNED), &dir);
            fixture.rename_in_dsh(PINNED, "The other");
        } else {
            let other =
                LogBuilder::new(4, PINNED).created_at(5).cwd(&fixture.folder("beta")).prompt("Hi").title("The other");
            other.write(&fixture.home, dsh::Encoding::Zstd).unwrap();
            other.subagent("subagent-of-the-other", "Helper").write(&fixture.home, dsh::Encoding::Zstd).unwrap();
        }
        fixture.edit_registry(|it| it["global"]["archivedSessionIds"] = serde_json::json!([PINNED, OLD]));
        let trash = || fixture.engine().trash().unwrap().into_iter().map(|it| it.title.unwrap()).collect::<Vec<_>>();
        let before = (fixture.lists(), logs(&fixture), trash());

        let swap = Change::RestoreFromTrash { items: vec![PINNED.into()], to: None, replace: true };
        assert_eq!(apply_as_previewed(&fixture, &fixture.engine(), &swap).unwrap().status, Outcome::Done);
        assert_eq!((fixture.lists(), trash()), (original.lists(), vec!["The other".to_owned()]));
        assert_eq!(logs(&fixture), logs(&original));
        assert_eq!(fixture.engine().history().unwrap().len(), 2);
        fixture.undo();
        assert!((fixture.lists(), logs(&fixture), trash()) == before);
    }
}

#[test]
fn a_swap_that_is_refused_moves_nothing_to_the_trash() {
    let fixture = Fixture::new(4);
    fixture.done(delete(&[OTHER]));
    LogBuilder::new(4, OTHER)
        .created_at(5)
        .cwd(&fixture.folder("alpha"))
        .write(&fixture.home, dsh::Encoding::Zstd)
        .unwrap();
    fixture.remove_workspace("beta");
    let swap = Change::RestoreFromTrash { items: vec![OTHER.into()], to: None, replace: true };
    assert_eq!(fixture.refused(swap), Code::WorkspaceGone);
}

#[test]
fn what_dsh_writes_to_a_record_file_during_a_change_is_never_lost() {
    let original = Fixture::new(4);
    let files: [fn(&dsh::Home) -> std::path::PathBuf; 4] =
        [dsh::Home::registry_file, Table::old_cache_file, Table::feedback_file, |home| {
            cache::file(home, CHAT).unwrap()
        }];
    // From before the first rename to just before its own.
    for (file, is_late) in files.into_iter().flat_map(|file| [(file, false), (file, true)]) {
        let fixture = original.copy();
        let (file, has_written) = (file(&fixture.home), AtomicBool::new(false));
        let target = file.clone();
        let engine = hooked(&fixture, move |what, path| {
            if what == "rename" && (path == target || !is_late) && !has_written.swap(true, Ordering::Relaxed) {
                let mut document = read_json(&target);
                document["fromDsh"] = true.into();
                fs::write(&target, document.to_string())?;
            }
            Ok(())
        });
        let report = engine.apply(&move_to(&[CHAT], "beta")).unwrap();
        assert_eq!((report.status, fixture.lists()), (Outcome::Queued, original.lists()), "{file:?}");
        assert_eq!(engine.run_queue(false, &Run::default()).unwrap()[0].status, Outcome::Done);
        assert_eq!((fixture.members("beta").len(), &read_json(&file)["fromDsh"]), (2, &true.into()), "{file:?}");
    }
}

#[test]
fn a_change_that_fails_leaves_the_queue_as_it_was() {
    let fixture = Fixture::new(4);
    let dsh = crate::queue::start_dsh(&fixture);
    fixture.apply(rename(CHAT, "Waiting"));
    drop(dsh);
    let no_staging = hooked(&fixture, |_, path| {
        if path.components().any(|it| it.as_os_str() == "staging") { Err(ErrorKind::Other.into()) } else { Ok(()) }
    });
    assert_eq!(no_staging.apply(&rename(CHAT, "Instead")).unwrap().status, Outcome::Failed);
    assert_eq!(fixture.engine().queue().unwrap().len(), 1);
}

#[test]
fn a_preview_knows_what_waits() {
    let fixture = Fixture::new(4);
    fixture.done(rename(OTHER, "Done"));
    let (engine, _dsh) = (fixture.engine(), crate::queue::start_dsh(&fixture));
    let statuses = [
        (Change::Archive { sessions: refs(&[CHAT]) }, Outcome::Queued),
        // It only cancels the first.
        (Change::Restore { sessions: refs(&[CHAT]) }, Outcome::Done),
        (delete(&[CHAT]), Outcome::Queued),
        (UNDO, Outcome::Done),
        (UNDO, Outcome::Queued),
        (version(CHAT, api::Revision::Branch { turn: 1 }, "v"), Outcome::Queued),
    ];
    for (change, status) in statuses {
        assert_eq!(apply_as_previewed(&fixture, &engine, &change).unwrap().status, status, "{change:?}");
    }
}

#[test]
fn a_preview_of_the_queue_plans_it_afresh() {
    let fixture = Fixture::new(4);
    let dsh = crate::queue::start_dsh(&fixture);
    fixture.apply(Change::Archive { sessions: refs(&[CHAT]) });
    fixture.apply(move_to(&[FORK], "beta"));
    fixture.apply(version(OTHER, api::Revision::Reroll, "v"));
    drop(dsh);
    fs::remove_dir(fixture.folder("beta")).unwrap();
    let (engine, before) = (fixture.engine(), fixture.files());
    let preview = Run { mode: moorage_engine::Mode::Preview, ..Run::default() };
    let statuses = |run| engine.run_queue(true, run).unwrap().iter().map(|it| it.status).collect::<Vec<_>>();
    assert_eq!(statuses(&preview), [Outcome::Planned, Outcome::Refused, Outcome::Planned]);
    assert_eq!(engine.cancel_queued(&["v".to_owned()], None, &preview).unwrap()[0].status, Outcome::Planned);
    assert_eq!(engine.send_prompts("v", &preview).unwrap_err().code, Code::DshNotRunning);
    assert_eq!(engine.stop_turn(CHAT, &preview).unwrap_err().code, Code::DshNotRunning);
    assert!(fixture.files() == before);
    assert_eq!(statuses(&Run::default()), [Outcome::Done, Outcome::Refused, Outcome::Done]);
}

#[test]
fn archiving_says_which_pins_it_removes() {
    let fixture = Fixture::new(4);
    assert_eq!(fixture.done(Change::Archive { sessions: refs(&[CHAT, PINNED]) }).unpinned, [PINNED]);
}

#[test]
fn a_title_that_dsh_would_cut_is_refused() {
    let fixture = Fixture::new(4);
    for (letter, most) in [("a", 80), ("标", 26)] {
        assert_eq!(fixture.refused(rename(CHAT, &letter.repeat(most + 1))), Code::TitleTooLong);
        fixture.done(rename(CHAT, &format!("  {}\n", letter.repeat(most))));
        assert_eq!(fixture.session(CHAT).title, Some(letter.repeat(most)));
    }
}

#[test]
fn a_waiting_prompt_stays_until_its_own_text_is_sent() {
    let fixture = Fixture::new(4);
    let edit = api::Revision::Edit {
        turn: 1,
        role: api::Role::User,
        spot: None,
        text: "The edit,\nin two lines".into(),
        keep_later: false,
    };
    fixture.apply(version(OTHER, edit, "v"));
    let engine = fixture.engine();
    for (typed, waiting) in [("Something else", 1), ("The edit", 1), ("The edit,\r\nin two lines\n", 0), ("More", 0)] {
        fixture.go_on("v", typed);
        assert_eq!(engine.waiting_prompts("v").unwrap().len(), waiting, "{typed}");
    }
}
