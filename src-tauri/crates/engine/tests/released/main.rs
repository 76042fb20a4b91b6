//! What a released Moorage stored still opens, restores, undoes and runs. `v1/README.md` describes the files.

#[path = "../engine/ask.rs"]
mod ask;
mod coverage;
mod pack;
// Only on Unix does the environment say where the settings are.
#[cfg(unix)]
mod settings;
mod story;
mod view;

use api::{Change, Code, Outcome, SessionId};
use ask::Ask;
use story::Story;

const UNDO: Change = Change::Undo { item: None };

/// Undoes every change from `oldest` on that is not undone, newest first.
fn undo_back_to(name: &str, oldest: u64) {
    let mut story = Story::open(name);
    story.expect("opened");
    for item in story.engine().history().unwrap() {
        if item.id >= oldest && item.undone_at.is_none() {
            let now = story.engine().history().unwrap();
            assert!(now.iter().any(|it| it.id == item.id && it.can_undo), "{item:?}");
            story.done(&Change::Undo { item: Some(item.id) });
            story.expect(&format!("undo {}", item.id));
        }
    }
    let history = story.engine().history().unwrap();
    assert!(history.iter().all(|item| item.id < oldest || !item.can_undo), "{history:#?}");
    story.end();
}

#[test]
fn each_change_in_the_history_is_undone_exactly() {
    // The first three deleted for good.
    undo_back_to("history", 4);
}

#[test]
fn versions_keep_their_links_and_prompts_and_are_undone() {
    // The first two made a version and deleted it for good, which left its fork a link of its own.
    undo_back_to("versions", 3);
}

#[test]
fn repairs_are_undone_from_their_originals() {
    // DSH could not start without the first.
    undo_back_to("repairs", 2);
}

/// Last deleted first.
const TRASHED: [&str; 9] = ["loose", "top", "far", "n01", "pinned", "n05", "old", "parent", "helper"];

fn restore(names: &[&str]) -> Change {
    let items = names.iter().map(|name| format!("session-{name}").into()).collect();
    Change::RestoreFromTrash { items, to: None, replace: false }
}

#[test]
fn each_trash_item_goes_back_where_it_was() {
    let mut story = Story::open("trash");
    story.expect("opened");
    for name in TRASHED {
        story.done(&restore(&[name]));
        story.expect(&format!("restore {name}"));
    }
    story.end();
}

#[test]
fn the_whole_trash_goes_back_at_once() {
    let mut story = Story::open("trash");
    let mut names = TRASHED;
    names.sort_unstable();
    story.done(&restore(&names));
    story.expect_the_last();
    story.end();
}

#[test]
fn a_change_that_was_cut_short_is_finished_and_can_be_undone() {
    let organizing = ["archive", "restore", "pin", "unpin", "rename", "ungroup", "move", "delete", "relink", "sync"];
    for name in organizing.into_iter().chain(["branch", "retry", "reword", "steer"]) {
        let mut story = Story::open(&format!("stop-{name}"));
        story.recover();
        story.expect("recovered");
        story.done(&UNDO);
        story.expect("undone");
        story.end();
    }
}

#[test]
fn an_undo_a_restore_or_a_permanent_delete_that_was_cut_short_is_finished() {
    for name in ["erase", "empty", "undo-delete", "undo-mend", "untrash-to", "untrash-ungrouped", "enlist", "merge"] {
        let mut story = Story::open(&format!("stop-{name}"));
        story.give_gamma_a_folder();
        story.recover();
        story.expect("recovered");
        story.end();
    }
}

#[test]
fn a_repair_that_was_cut_short_keeps_what_it_rescued() {
    let mut story = Story::open("stop-mend");
    story.recover();
    // A journal holds one round of a repair. The next would have listed the two conversations.
    story.done(&Change::Sync { consent: false });
    story.expect("recovered");
    story.end();
}

fn run_to_the_end(mut story: Story) {
    let reports = story.run_queue(false);
    assert!(reports.iter().all(|report| report.status <= Outcome::Done), "{reports:#?}");
    story.expect("run");
    assert_eq!(story.engine().queue().unwrap(), []);
    story.end();
}

#[test]
fn every_change_that_waited_is_done_in_order() {
    let mut story = Story::open("queue");
    story.give_gamma_a_folder();
    story.expect("opened");
    run_to_the_end(story);
}

#[test]
fn what_waited_for_the_companion_is_done_and_what_dsh_wrote_back_is_removed() {
    let mut story = Story::open("queue-live");
    story.expect("opened");
    run_to_the_end(story);
}

#[test]
fn what_waited_behind_a_half_done_change_follows_it() {
    run_to_the_end(Story::open("queue-half-done"));
}

/// A fix names its finding by a digest of paths, which Windows spells otherwise.
#[cfg(unix)]
#[test]
fn every_repair_that_waited_is_done() {
    for name in ["queue-remedies", "queue-rewrite", "queue-rebuild", "queue-merge"] {
        let mut story = Story::open(name);
        story.expect("opened");
        run_to_the_end(story);
    }
}

#[test]
fn a_repair_of_a_conversation_that_has_gone_since_is_dropped() {
    let mut story = Story::open("queue-short-copy");
    let reports = story.run_queue(false);
    assert_eq!(reports[0].results[0].problem.as_ref().map(|it| it.code), Some(Code::NoSuchFinding));
    story.expect("run");
    assert_eq!(story.engine().queue().unwrap(), []);
    story.end();
}

#[test]
fn what_was_stuck_waits_for_the_user_and_is_done_only_if_it_can_be() {
    let mut story = Story::open("queue-stuck");
    story.give_gamma_a_folder();
    assert_eq!(story.run_queue(false), []);
    story.expect("opened");
    story.run_queue(true);
    story.expect("insisted");
    let reasons: Vec<_> = story.engine().queue().unwrap().iter().map(|item| item.reason.code).collect();
    assert_eq!(reasons, [Code::UsedSince, Code::ArchivedCannotBePinned]);
    story.end();
}

#[test]
fn ten_neighbours_that_were_deleted_together_go_back_in_order() {
    let mut story = Story::open("ten-deleted");
    story.expect("opened");
    story.done(&UNDO);
    story.expect("undone");
    story.end();
}

#[test]
fn ten_neighbours_that_were_moved_together_go_back_in_order() {
    let mut story = Story::open("ten-moved");
    story.expect("opened");
    story.done(&UNDO);
    story.expect("undone");
    story.end();
}

#[test]
fn an_undo_that_locked_the_user_out_is_finished() {
    let mut story = Story::open("ten-locked-out");
    story.recover();
    story.expect("recovered");
    story.done(&Change::Pin { sessions: vec![SessionId::from("session-chat").into()] });
    story.end();
}
