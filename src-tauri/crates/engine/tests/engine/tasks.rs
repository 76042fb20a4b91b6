//! Changes that would stop a scheduled task.

use std::fs;

use api::{Change, Code, Outcome, Report, Spared};
use dsh::records::schedule;
use serde_json::json;

use super::{queued, run, start_dsh};
use crate::ask::Ask;
use crate::fixture::*;

fn schedule(fixture: &Fixture, id: &str, status: &str) {
    let tasks = json!({"tables": {"tasks": {"task": {"sessionId": id, "status": status}}}});
    fs::write(schedule::file(&fixture.home), tasks.to_string()).unwrap();
}

fn archive(ids: &[&str]) -> Change {
    Change::Archive { sessions: refs(ids) }
}

fn insist(fixture: &Fixture, change: &Change) -> Report {
    fixture.engine().change(change, &Run { stop_running: true, ..Run::default() }).unwrap()
}

#[test]
fn what_puts_a_conversation_or_its_subagent_away_needs_the_users_word() {
    for (owner, named) in [(CHAT, CHAT), (CHILD, PARENT)] {
        for change in [archive(&[named]), delete(&[named]), erase(&[named])] {
            let fixture = Fixture::new(4);
            schedule(&fixture, owner, "active");
            let tasks = fs::read(schedule::file(&fixture.home)).unwrap();
            assert_eq!(fixture.refused(change.clone()), Code::TaskScheduled, "{change:?}");
            assert_eq!(insist(&fixture, &change).status, Outcome::Done, "{change:?}");
            assert_eq!(fs::read(schedule::file(&fixture.home)).unwrap(), tasks);
        }
    }
}

#[test]
fn other_changes_other_conversations_and_ended_tasks_are_not_held_back() {
    let fixture = Fixture::new(4);
    schedule(&fixture, CHAT, "active");
    for change in [move_to(&[CHAT], "beta"), rename(CHAT, "Daily"), Change::Pin { sessions: refs(&[CHAT]) }] {
        fixture.done(change);
    }
    let statuses: Vec<_> = fixture.apply(delete(&[OTHER, CHAT, FORK])).results.iter().map(|it| it.status).collect();
    assert_eq!(statuses, [Outcome::Done, Outcome::Refused, Outcome::Done]);
    schedule(&fixture, CHAT, "inactive");
    fixture.done(archive(&[CHAT]));
}

#[test]
fn an_undo_that_puts_a_conversation_away_is_held_back_too() {
    for (away, back) in
        [(archive(&[CHAT]), Change::Restore { sessions: refs(&[CHAT]) }), (delete(&[CHAT]), untrash(&[CHAT]))]
    {
        let (fixture, undo) = (Fixture::new(4), Change::Undo { item: None });
        fixture.done(away);
        fixture.done(back);
        schedule(&fixture, CHAT, "active");
        assert_eq!(fixture.refused(undo.clone()), Code::TaskScheduled);
        assert_eq!(insist(&fixture, &undo).status, Outcome::Done);
    }
}

#[test]
fn a_schedule_that_cannot_be_read_may_hold_a_task_of_any_conversation() {
    let spoilers: [fn(&std::path::Path); 2] = [|it| fs::write(it, "{").unwrap(), |it| fs::create_dir(it).unwrap()];
    for spoil in spoilers {
        let fixture = Fixture::new(4);
        spoil(&schedule::file(&fixture.home));
        let result = fixture.apply(archive(&[CHAT])).results.remove(0);
        assert_eq!(
            (result.status, Spared::of(&result.problem.unwrap())),
            (Outcome::Refused, Some(Spared::PossibleTask))
        );
        fixture.done(move_to(&[CHAT], "beta"));
        assert_eq!(insist(&fixture, &archive(&[CHAT])).status, Outcome::Done);
    }
}

#[test]
fn a_waiting_change_that_meets_a_task_stays_until_the_user_lets_it_go() {
    let fixture = Fixture::new(4);
    let dsh = start_dsh(&fixture);
    queued(&fixture, archive(&[CHAT]));
    schedule(&fixture, CHAT, "active");
    drop(dsh);
    assert_eq!(run(&fixture), [Outcome::Refused]);
    let item = fixture.engine().queue().unwrap().remove(0);
    assert_eq!((item.reason.code, item.needs_user()), (Code::TaskScheduled, true));

    fixture.engine().let_stop_running(item.id.unwrap()).unwrap();
    assert_eq!((run(&fixture), fixture.session(CHAT).archived), (vec![Outcome::Done], true));
}

#[test]
fn the_users_word_waits_with_the_change() {
    let fixture = Fixture::new(4);
    schedule(&fixture, CHAT, "active");
    let dsh = start_dsh(&fixture);
    assert_eq!(insist(&fixture, &archive(&[CHAT])).status, Outcome::Queued);
    drop(dsh);
    assert_eq!((run(&fixture), fixture.session(CHAT).archived), (vec![Outcome::Done], true));
}
