//! Random damage to rows, values and bytes. Nothing may panic, and whatever holds an event has a cure that works.
//!
//! `PROPTEST_CASES` and `PROPTEST_RNG_SEED` make a longer or another run.

use moorage_dsh::log::{Events, Opening, Position};
use moorage_dsh::repair::{self, Cure, FaultKind, Options};
use moorage_dsh::{Encoding, json, validity};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::support::{File, Rows, chat, frame};

#[derive(Debug, Clone)]
struct Mutation {
    kind: u8,
    at: Index,
    other: Index,
    detail: Index,
}

fn mutations(most: usize) -> impl Strategy<Value = Vec<Mutation>> {
    let one =
        any::<(u8, Index, Index, Index)>().prop_map(|(kind, at, other, detail)| Mutation { kind, at, other, detail });
    prop::collection::vec(one, 0..=most)
}

fn healthy(format: u32) -> Rows {
    let log = chat(format).compact("Summary").fork("fork").prompt("four").context("Today").reasoning("Hm");
    let log = log.calls([("read", json!({})), ("bash", json!({}))]).result("file").failed_result("no").stop("cua");
    Rows::of(&log.prompt("five").call("bash", json!({})))
}

fn pointers(value: &Value, pointer: String, found: &mut Vec<String>) {
    match value {
        Value::Object(members) => members.iter().for_each(|(key, it)| pointers(it, format!("{pointer}/{key}"), found)),
        Value::Array(items) => {
            items.iter().enumerate().for_each(|(at, it)| pointers(it, format!("{pointer}/{at}"), found))
        }
        _ => {}
    }
    found.push(pointer);
}

fn mutate_rows(rows: &mut Vec<Value>, mutation: &Mutation) {
    let (at, other) = (mutation.at.index(rows.len()), mutation.other.index(rows.len()));
    let stretch = at..rows.len().min(at + 1 + mutation.detail.index(8));
    match mutation.kind % 8 {
        0 if rows.len() > 8 => _ = rows.drain(stretch),
        1 => _ = rows.splice(other..other, rows[stretch].to_vec()),
        2 => rows.swap(at, other),
        3 => {
            let seq = rows[at].get("seq").cloned();
            rows[at] = rows[other].clone();
            rows[at].as_object_mut().zip(seq).map(|(row, seq)| row.insert("seq".to_owned(), seq));
        }
        kind => {
            let mut found = Vec::new();
            pointers(&rows[at], String::new(), &mut found);
            let odd = json!([
                null,
                "",
                "x",
                0,
                1,
                7,
                -1,
                1.5,
                9_007_199_254_740_991_u64,
                1e300,
                true,
                [],
                {},
                [[0, 9]],
                "append"
            ]);
            let odd = mutation.other.get(odd.as_array().unwrap()).clone();
            match (kind, rows[at].pointer_mut(mutation.detail.get(&found).as_str()).unwrap()) {
                (4, Value::Object(members)) => _ = members.insert("extra".to_owned(), odd),
                (5, Value::Object(members)) if !members.is_empty() => {
                    members
                        .shift_remove_entry(&members.keys().nth(mutation.other.index(members.len())).unwrap().clone());
                }
                (_, value) => *value = odd,
            }
        }
    }
}

fn mutate_bytes(bytes: &mut Vec<u8>, mutation: &Mutation) {
    let at = mutation.at.index(bytes.len());
    let stretch = at..bytes.len().min(at + 1 + mutation.detail.index(300));
    match mutation.kind % 5 {
        0 => bytes[at] ^= 1 << mutation.detail.index(8),
        1 => bytes[stretch].fill(0),
        2 if at > 0 => _ = bytes.drain(stretch),
        3 => bytes.truncate(at + 1),
        _ => {
            let to = mutation.other.index(bytes.len());
            bytes.splice(to..to, bytes[stretch].to_vec());
        }
    }
}

fn exercise(format: u32, encoding: Encoding, bytes: &[u8]) {
    let file = File::encoded(format, encoding, bytes);
    Events::open(&file.log, Position::default(), 0).unwrap().visit(|_| true).unwrap();
    if let Ok(copy) = repair::recent_turns(&file.log, 2) {
        assert_eq!(validity::check_bytes(&copy, encoding), []);
    }
    let (violations, faults) = (validity::check(&file.log).unwrap(), repair::diagnose(&file.log).unwrap());
    let is_foreign = Opening::read(&file.log).unwrap().header.is_some_and(|header| header.version != format);
    if is_foreign || faults.iter().any(|fault| fault.kind == FaultKind::Unreadable) {
        return;
    }
    assert!(violations.is_empty() || !faults.is_empty(), "{violations:#?} have no fault");
    let header = Opening::read(&healthy(format).file().log).unwrap().header;
    let mended = repair::mend(&file.log, &Options { consent: true, header }).unwrap();
    assert!(faults.iter().all(|fault| fault.cure != Cure::None), "{faults:#?}");
    for bytes in mended.branches.iter().chain([&mended.bytes]) {
        assert_eq!(repair::diagnose(&File::encoded(format, encoding, bytes).log).unwrap(), []);
    }
    let left = File::encoded(format, encoding, &file.mend(false).bytes).faults();
    assert!(left.iter().all(|(_, _, cure)| *cure == Cure::Consent), "{faults:#?} leave {left:#?}");
}

fn config() -> ProptestConfig {
    let mut config = ProptestConfig { failure_persistence: None, max_shrink_iters: 100, ..ProptestConfig::default() };
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(6);
    }
    if std::env::var_os("PROPTEST_CASES").is_none() {
        config.cases = 100;
    }
    config
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn damaged_events_have_a_cure(format in 0..=4_u32, mutations in mutations(6)) {
        let mut rows = healthy(format);
        mutations.iter().for_each(|mutation| mutate_rows(&mut rows.events, mutation));
        exercise(format, Encoding::Zstd, &rows.bytes());
    }

    #[test]
    fn damaged_bytes_have_a_cure(format in 0..=4_u32, in_text in mutations(2), in_frames in mutations(3), plain: bool) {
        let rows = healthy(format);
        let mut text: Vec<u8> = rows.events.iter().flat_map(|event| (json::write(event) + "\n").into_bytes()).collect();
        in_text.iter().for_each(|mutation| mutate_bytes(&mut text, mutation));
        let (header, lines) = (format!("{}\n", rows.header), text.split_inclusive(|&byte| byte == b'\n'));
        let encoding = if plain { Encoding::Plain } else { Encoding::Zstd };
        let mut bytes = if plain { header.into_bytes() } else { frame(&header) };
        bytes.extend(lines.collect::<Vec<_>>().chunks(5).flat_map(|batch| encoding.encode(&batch.concat()).unwrap()));
        in_frames.iter().for_each(|mutation| mutate_bytes(&mut bytes, mutation));
        exercise(format, encoding, &bytes);
    }
}
