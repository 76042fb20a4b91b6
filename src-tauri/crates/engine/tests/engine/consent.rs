//! A repair does what its findings and its preview have shown, and its report says so.

use std::fs;

use api::{Action, Change, Code, Cure, DifferenceKind, Finding, FindingKind as Kind, Fix, Outcome, Remedy, Report};
use moorage_engine::{Mode, Run};
use serde_json::json;

use crate::ask::Ask;
use crate::fixture::*;

const REPAIR: Change = Change::Sync { consent: true };

fn findings(fixture: &Fixture) -> Vec<Finding> {
    fixture.engine().health().unwrap().findings
}

fn kinds(findings: &[Finding]) -> Vec<Kind> {
    findings.iter().map(|finding| finding.kind).collect()
}

/// The cures of logs in a report, with what each says of the history.
fn told(report: &Report) -> Vec<(Option<Kind>, Vec<DifferenceKind>)> {
    let of_logs = report.cures.iter().filter_map(|cured| Some((cured.kind, cured.loss.as_ref()?)));
    of_logs.map(|(kind, loss)| (kind, loss.differences.iter().map(|it| it.kind).collect())).collect()
}

/// Spoils the frame that holds the reply.
fn spoil(fixture: &Fixture, id: &str) {
    edit_file(&fixture.log(id), |bytes| {
        let offsets = frame_offsets(bytes);
        let holds_reply = |frame: &&[usize]| {
            String::from_utf8(zstd::decode_all(&bytes[frame[0]..frame[1]]).unwrap()).unwrap().contains("Done.")
        };
        let start = offsets.windows(2).find(holds_reply).unwrap()[0];
        bytes[start + 40] ^= 0x10;
    });
}

fn lose_prefix(fixture: &Fixture, id: &str) {
    let whole = decoded(&fixture.log(id));
    let lines: Vec<_> = whole.split_inclusive(|&byte| byte == b'\n').collect();
    let marker = lines.iter().position(|line| String::from_utf8_lossy(line).contains("session/end-seed")).unwrap();
    let frames = [lines[0].to_vec(), lines[marker..].concat()].map(|text| dsh::Encoding::Zstd.encode(&text).unwrap());
    fs::write(fixture.log(id), frames.concat()).unwrap();
}

fn misplace(fixture: &Fixture, id: &str) {
    let elsewhere = fixture.home.sessions().join("--elsewhere--");
    fs::create_dir(&elsewhere).unwrap();
    fs::rename(fixture.dir(id), elsewhere.join(id)).unwrap();
}

#[test]
fn the_loss_in_a_misplaced_log_is_shown_before_and_named_after() {
    for by_its_finding in [false, true] {
        let fixture = Fixture::new(4);
        let (place, log) = (fixture.dir(OTHER), fixture.log(OTHER));
        spoil(&fixture, OTHER);
        let damaged = fs::read(&log).unwrap();
        misplace(&fixture, OTHER);
        let found = findings(&fixture);
        assert_eq!(kinds(&found), [Kind::Misplaced, Kind::BadFrame]);
        assert_eq!(found[1].loss.as_ref().unwrap().differences[0].before, OTHER);

        let fixes = vec![Fix { finding: found[1].id.clone(), remedy: Remedy::Mend }];
        let change = if by_its_finding { Change::Repair { fixes } } else { REPAIR };
        let preview = fixture.engine().change(&change, &Run { mode: Mode::Preview, ..Run::default() }).unwrap();
        let report = fixture.done(change);
        assert_eq!(told(&preview), [(Some(Kind::BadFrame), vec![DifferenceKind::Unreadable])]);
        assert_eq!((told(&report), report.cures.len()), (told(&preview), report.results.len()));
        assert_eq!((findings(&fixture), fixture.dir(OTHER)), (vec![], place));
        fixture.undo();
        assert_eq!(fs::read(&log).unwrap(), damaged);
    }
}

#[test]
fn a_loss_that_only_a_cure_uncovers_waits_until_it_has_been_shown() {
    let fixture = Fixture::new(4);
    spoil(&fixture, OTHER);
    let (log, damaged) = (fixture.log(OTHER), fs::read(fixture.log(OTHER)).unwrap());
    fs::rename(&log, log.with_file_name("session.v3.jsonl.zstd")).unwrap();
    assert_eq!(kinds(&findings(&fixture)), [Kind::WrongFormatName]);
    assert_eq!(told(&fixture.done(REPAIR)), []);
    assert_eq!((fs::read(&log).unwrap(), kinds(&findings(&fixture))), (damaged, vec![Kind::BadFrame]));
    assert_eq!(told(&fixture.done(REPAIR)).len(), 1);
}

#[test]
fn what_a_large_log_would_lose_is_shown_by_a_refusal_and_needs_its_finding_named() {
    let fixture = Fixture::new(4);
    fixture.append(OTHER, "feedback/record", &json!({"text": "x".repeat(3 << 20)}));
    spoil(&fixture, OTHER);
    let (found, damaged) = (findings(&fixture), fs::read(fixture.log(OTHER)).unwrap());
    assert!(found[0].loss.as_ref().unwrap().needs_preview);
    let refusal = fixture.apply(REPAIR);
    assert_eq!((refusal.status, fs::read(fixture.log(OTHER)).unwrap()), (Outcome::Refused, damaged));
    assert_eq!(told(&refusal), [(Some(Kind::BadFrame), vec![DifferenceKind::Unreadable])]);
    let report =
        fixture.done(Change::Repair { fixes: vec![Fix { finding: found[0].id.clone(), remedy: Remedy::Mend }] });
    assert_eq!((told(&report), findings(&fixture)), (told(&refusal), vec![]));
}

#[test]
fn a_misplaced_fork_draws_on_its_parent_before_that_is_mended() {
    let fixture = Fixture::new(4);
    let whole = decoded(&fixture.log(FORK));
    lose_prefix(&fixture, FORK);
    misplace(&fixture, FORK);
    edit_file(&fixture.log(CHAT), |bytes| bytes.extend(b"junk"));
    let preview = fixture.engine().change(&REPAIR, &Run { mode: Mode::Preview, ..Run::default() }).unwrap();
    let (mut planned, mut done) = (told(&preview), told(&fixture.done(REPAIR)));
    planned.sort_by_key(|(kind, _)| *kind);
    done.sort_by_key(|(kind, _)| *kind);
    assert_eq!((planned.len(), done, decoded(&fixture.log(FORK))), (2, planned.clone(), whole));
}

#[test]
fn a_finding_follows_the_image_and_the_parent_although_the_log_has_not_changed() {
    let fixture = Fixture::new(4);
    let (engine, image) = (fixture.engine(), fixture.home.attachment_file(&picture().sha256()));
    let found = || engine.health().unwrap().findings;
    assert_eq!(found(), []);
    let bytes = fs::read(&image).unwrap();
    fs::remove_file(&image).unwrap();
    assert_eq!(kinds(&found()), [Kind::BadAttachment]);
    let stale = Change::Repair { fixes: vec![Fix { finding: found()[0].id.clone(), remedy: Remedy::Mend }] };
    fs::write(&image, bytes).unwrap();
    assert_eq!((found(), fixture.refused(stale)), (vec![], Code::NoSuchFinding));

    let whole = decoded(&fixture.log(FORK));
    lose_prefix(&fixture, FORK);
    assert_eq!(kinds(&found()), [Kind::LostPrefix]);
    fixture.done(delete(&[CHAT]));
    assert_eq!(kinds(&found()), [Kind::Hole]);
    fixture.undo();
    assert_eq!(told(&fixture.done(REPAIR)), [(Some(Kind::LostPrefix), vec![DifferenceKind::Recovered])]);
    assert_eq!(decoded(&fixture.log(FORK)), whole);
}

#[test]
fn what_may_be_a_newer_dshs_event_is_rewritten_only_when_chosen() {
    let fixture = Fixture::new(4);
    fixture.append(OTHER, "guard/blocked", &json!({}));
    let (found, log) = (findings(&fixture), fs::read(fixture.log(OTHER)).unwrap());
    assert_eq!((kinds(&found), found[0].outcome), (vec![Kind::NewerEvent], Cure::Report));
    assert_eq!((fixture.apply(REPAIR).status, fs::read(fixture.log(OTHER)).unwrap()), (Outcome::Skipped, log));
    fixture.done(Change::Repair { fixes: vec![Fix { finding: found[0].id.clone(), remedy: Remedy::Mend }] });
    assert_eq!(findings(&fixture), []);
}

#[test]
fn what_went_to_the_trash_is_not_called_repaired() {
    let fixture = Fixture::new(4);
    edit_file(&fixture.log(OTHER), |bytes| bytes.fill(0));
    assert_eq!(fixture.done(REPAIR).action, Action::Delete);
    assert_eq!(fixture.engine().history().unwrap()[0].action, Action::Delete);
    assert_eq!(fixture.done(Change::Undo { item: None }).action, Action::Delete);
}
