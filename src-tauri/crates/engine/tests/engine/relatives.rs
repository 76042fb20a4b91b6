//! What a log recovers from its parent and its forks, whichever of them was repaired first.

use std::fs;
use std::ops::Range;

use api::{Change, Fix, Remedy, SessionId};
use compose::LogBuilder;
use dsh::Encoding;
use moorage_engine::Engine;

use crate::ask::Ask;
use crate::fixture::*;

fn turns(log: LogBuilder, numbers: Range<u32>) -> LogBuilder {
    numbers.fold(log, |log, turn| log.prompt(&format!("q{turn}")).reply(&format!("a{turn}")))
}

fn chat(format: u32, count: u32) -> LogBuilder {
    turns(LogBuilder::new(format, CHAT).cwd("/p"), 1..count + 1)
}

/// The seqs of the turns from `first` to `last`.
fn seqs(format: u32, first: u32, last: u32) -> Range<u64> {
    chat(format, first - 1).next_seq()..chat(format, last).next_seq()
}

pub fn lose(fixture: &Fixture, id: &str, seqs: Range<u64>) {
    let file = fixture.log(id);
    let text = String::from_utf8(decoded(&file)).unwrap();
    let (header, events) = text.split_at(text.find('\n').unwrap() + 1);
    let is_kept = |line: &&str| {
        let event: serde_json::Value = serde_json::from_str(line).unwrap();
        !seqs.contains(&event["seq"].as_u64().or(event["seq0"].as_u64()).unwrap())
    };
    let events: String = events.split_inclusive('\n').filter(is_kept).collect();
    fs::write(file, [header, &events].map(|it| Encoding::Zstd.encode(it.as_bytes()).unwrap()).concat()).unwrap();
}

#[track_caller]
pub fn mend(engine: &Engine, id: &str) {
    let mut findings = engine.health().unwrap().findings.into_iter();
    let finding = findings
        .find(|it| it.session_id.as_ref().map(|id| id.as_str()) == Some(id) && it.remedies.contains(&Remedy::Mend));
    let fixes = vec![Fix { finding: finding.unwrap().id, remedy: Remedy::Mend }];
    assert_eq!(engine.apply(&Change::Repair { fixes }).unwrap().status, api::Outcome::Done);
}

fn prompts(fixture: &Fixture, id: &str) -> String {
    let text = |body| match body {
        api::Body::User(parts) => match &parts[..] {
            [api::Part::Text(it)] => Some(it.text.clone()),
            _ => None,
        },
        _ => None,
    };
    fixture.bodies(id).into_iter().filter_map(text).filter(|it| it.starts_with('q')).collect::<Vec<_>>().join(" ")
}

fn family(format: u32) -> Fixture {
    let fork = turns(chat(format, 5).fork(FORK), 9..10);
    Fixture::build(|builder| _ = builder.add(chat(format, 7)).add(fork))
}

#[test]
fn the_order_of_repairs_does_not_decide_what_is_recovered() {
    for format in [0, 4] {
        for (of_parent, of_fork, parent, fork) in [
            ((2, 2), (1, 5), "q1 q3 q4 q5 q6 q7", "q1 q3 q4 q5 q9"),
            ((2, 2), (2, 4), "q1 q3 q4 q5 q6 q7", "q1 q3 q4 q5 q9"),
            ((1, 4), (2, 2), "q1 q3 q4 q5 q6 q7", "q1 q3 q4 q5 q9"),
            ((2, 4), (2, 4), "q1 q5 q6 q7", "q1 q5 q9"),
            ((2, 3), (3, 4), "q1 q2 q4 q5 q6 q7", "q1 q2 q4 q5 q9"),
            ((2, 2), (4, 4), "q1 q2 q3 q4 q5 q6 q7", "q1 q2 q3 q4 q5 q9"),
        ] {
            for order in [[CHAT, FORK], [FORK, CHAT]] {
                let fixture = family(format);
                lose(&fixture, CHAT, seqs(format, of_parent.0, of_parent.1));
                lose(&fixture, FORK, seqs(format, of_fork.0, of_fork.1));
                let engine = fixture.engine();
                order.iter().for_each(|id| mend(&engine, id));
                let case = format!("v{format} {of_parent:?} {of_fork:?} {order:?}");
                assert_eq!([CHAT, FORK].map(|id| prompts(&fixture, id)), [parent, fork], "{case}");
            }
        }
    }
}

#[test]
fn a_finding_follows_the_original_that_it_draws_on() {
    let fixture = family(4);
    lose(&fixture, CHAT, seqs(4, 2, 2));
    lose(&fixture, FORK, seqs(4, 2, 4));
    let engine = fixture.engine();
    let loss = |engine: &Engine| {
        let mut findings = engine.health().unwrap().findings.into_iter();
        findings.find(|it| it.session_id.as_ref().map(|id| id.as_str()) == Some(FORK)).unwrap().loss.unwrap()
    };
    let before = loss(&engine);
    mend(&engine, CHAT);
    assert_eq!(loss(&engine), before);
    fs::remove_dir_all(fixture.home.root().join("moorage/originals")).unwrap();
    assert_ne!(loss(&engine), before);
    mend(&engine, FORK);
    assert_eq!(prompts(&fixture, FORK), "q1 q5 q9");
}

#[test]
fn an_original_from_before_the_fork_is_not_its_source() {
    let fixture = Fixture::build(|builder| _ = builder.add(chat(4, 3)));
    lose(&fixture, CHAT, seqs(4, 2, 2));
    mend(&fixture.engine(), CHAT);
    let identity = api::SessionRef { id: FORK.into(), created_at: Some(i64::from(u32::MAX) * 1000) };
    let revision = api::Revision::Branch { turn: 2 };
    fixture.apply(Change::NewVersion { source: SessionId::from(CHAT).into(), revision, identity: Some(identity) });
    let (whole, log) = (decoded(&fixture.log(FORK)), dsh::log::Log::at(fixture.log(CHAT)).unwrap());
    lose(&fixture, FORK, 0..dsh::log::Summary::read(&log, None, None).unwrap().next_seq);
    mend(&fixture.engine(), FORK);
    assert_eq!(String::from_utf8(decoded(&fixture.log(FORK))), String::from_utf8(whole));
}

#[test]
fn the_eight_latest_forks_are_read() {
    for (later, expected) in [(7, "q1 q2 q3"), (8, "q1 q3")] {
        let fixture = Fixture::build(|builder| {
            let fork = chat(4, 3).fork(FORK);
            for nth in 0..later {
                builder.add(chat(4, 1).at(fork.now() + 1000).fork(&format!("a-{nth}")));
            }
            builder.add(chat(4, 3)).add(fork);
        });
        lose(&fixture, CHAT, seqs(4, 2, 2));
        mend(&fixture.engine(), CHAT);
        assert_eq!(prompts(&fixture, CHAT), expected);
    }
}
