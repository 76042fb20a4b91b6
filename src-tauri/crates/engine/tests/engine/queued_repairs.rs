//! A repair that waited is reported once, under the name that the user knows.

use std::fs;

use api::{Change, Code, Outcome};
use moorage_engine::Run;

use crate::ask::Ask;
use crate::fixture::*;
use crate::queue::start_dsh;
use crate::stand_in::StandIn;

type Told = (String, Option<String>, Outcome, Option<Code>);

fn run(fixture: &Fixture) -> Vec<Told> {
    let reports = fixture.engine().run_queue(true, &Run::default()).unwrap();
    let results = reports.into_iter().flat_map(|report| report.results);
    sorted(results.map(|it| (it.session_id.into(), it.title, it.status, it.problem.map(|it| it.code))).collect())
}

fn sorted(mut told: Vec<Told>) -> Vec<Told> {
    told.sort_by(|a, b| a.0.cmp(&b.0));
    // The records of a mended log follow as a cure of their own.
    told.dedup();
    told
}

fn told(id: &str, status: Outcome, code: Option<Code>) -> Told {
    (id.to_owned(), Some(title_of(id)), status, code)
}

#[test]
fn a_finding_that_has_gone_is_named_by_its_conversation_also_after_a_part_was_done() {
    let fixture = Fixture::new(4);
    let sound = [CHAT, OTHER, LOOSE].map(|id| fs::read(fixture.log(id)).unwrap());
    for id in [CHAT, OTHER, LOOSE] {
        edit_file(&fixture.log(id), |bytes| bytes.extend(b"not a frame"));
    }
    let holds_loose = start_dsh(&fixture);
    assert_eq!(fixture.apply(Change::Sync { consent: true }).status, Outcome::Queued);

    fs::write(fixture.log(OTHER), &sound[1]).unwrap();
    let companion = StandIn::start(&fixture);
    let first = vec![
        told(CHAT, Outcome::Done, None),
        told(OTHER, Outcome::Refused, Some(Code::NoSuchFinding)),
        told(LOOSE, Outcome::Queued, Some(Code::InUse)),
    ];
    assert_eq!(run(&fixture), sorted(first));

    drop((companion, holds_loose));
    fs::write(fixture.log(LOOSE), &sound[2]).unwrap();
    assert_eq!(run(&fixture), [told(LOOSE, Outcome::Refused, Some(Code::NoSuchFinding))]);
    assert_eq!(fixture.engine().queue().unwrap(), []);
}

#[test]
fn a_finding_that_has_gone_is_named_by_its_file() {
    let fixture = Fixture::new(4);
    let (file, dsh) = (fixture.home.registry_file(), start_dsh(&fixture));
    let sound = fs::read(&file).unwrap();
    fs::write(&file, ["\u{feff}".as_bytes(), &sound].concat()).unwrap();
    assert_eq!(fixture.apply(Change::Sync { consent: true }).status, Outcome::Queued);

    drop(dsh);
    fs::write(&file, sound).unwrap();
    let (path, name) = (file.display().to_string(), Some("workspace.json".to_owned()));
    assert_eq!(run(&fixture), [(path, name, Outcome::Refused, Some(Code::NoSuchFinding))]);
}

#[test]
fn cancelling_one_conversation_of_a_repair_names_all_that_are_cancelled_with_it() {
    let fixture = Fixture::new(4);
    for id in [CHAT, OTHER] {
        fs::write(fixture.log(id), [fs::read(fixture.log(id)).unwrap(), b"junk".to_vec()].concat()).unwrap();
    }
    let _dsh = start_dsh(&fixture);
    assert_eq!(fixture.apply(Change::Sync { consent: true }).status, Outcome::Queued);
    let cancelled = fixture.engine().cancel_queued(&[OTHER.into()], None, &Run::default()).unwrap();
    let cancelled: Vec<_> = cancelled.iter().map(|it| (it.session_id.as_str(), it.status)).collect();
    assert_eq!(cancelled, [(OTHER, Outcome::Done), (CHAT, Outcome::Done)]);
}
