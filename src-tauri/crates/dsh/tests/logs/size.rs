//! Huge logs, and files made to take long.

use moorage_dsh::log::LONGEST_WHOLE;
use moorage_dsh::repair::{self, CHECK_LIMIT, Cure, Effect, FaultKind, MEND_LIMIT, REPEAT_REACH, Surroundings};
use moorage_dsh::validity::{HUGE_LINES, MOST_VALUES};
use serde_json::json;

use crate::support::{FORMATS, File, Rows, chat, event_at, frame, told};

#[test]
fn a_short_copy_has_the_last_turns_and_the_settings() {
    for format in FORMATS {
        let log = chat(format).event("plan/mode", json!({"active": true})).fork("fork");
        let log = log.prompt("four").tool("bash", json!({}), "ok").reply("cuatro").compact("Summary");
        let file = Rows::of(&log.prompt("five").reply("cinco")).file();
        let bytes = repair::recent_turns(&file.log, 2, &Surroundings::default()).unwrap();
        let copy = Rows::decode(&bytes);
        assert_eq!(copy.said(), ["four", "ok", "cuatro", "five", "cinco"]);
        assert_eq!((copy.data_of("plan/mode"), copy.queued()), (vec![&json!({"active": true})], 0));
        assert_eq!(copy.data_of("session/title").last().unwrap()["title"], "Recent turns: Counting");
        assert_eq!(copy.data_of("compaction/summary")[0]["shadowedSeqs"].as_array().unwrap().len(), 4);
        assert_eq!((copy.header.get("parentSession"), &copy.header["cwd"]), (None, &json!("/work")));
        assert_ne!(copy.header["id"], "fork");
        assert_eq!(File::new(format, &bytes).faults(), []);
        assert_eq!(repair::recent_turns(&file.log, 2, &Surroundings::default()).unwrap(), bytes);
        assert_eq!(
            Rows::decode(&repair::recent_turns(&file.log, 99, &Surroundings::default()).unwrap()).said().len(),
            12
        );
    }
}

#[test]
fn a_log_past_the_limit_is_diagnosed_and_not_mended() {
    let log = chat(4);
    let event = event_at(log.next_seq(), "feedback/record", json!({"text": "x".repeat(1 << 20)}));
    let megabyte = frame(&format!("{event}\n"));
    let file = File::new(4, &[Rows::of(&log).bytes(), megabyte.repeat((MEND_LIMIT >> 20) as usize + 1)].concat());
    assert_eq!(
        file.faults(),
        [(FaultKind::RepeatedBatch, Effect::Unopenable, Cure::None), (FaultKind::Huge, Effect::Untidy, Cure::Consent)]
    );
    let error = repair::mend(&file.log, &Surroundings::default()).unwrap_err();
    assert!(error.to_string().ends_with("a log of more than 512 MiB is not mended"), "{error}");
}

#[test]
fn a_file_of_false_frame_starts_is_given_up_on() {
    let false_starts = [0x28, 0xB5, 0x2F, 0xFD, 0xFF].repeat(100_000);
    let file = File::new(4, &[Rows::of(&chat(4)).bytes(), false_starts].concat());
    assert_eq!(file.faults(), [(FaultKind::BadFrame, Effect::Unopenable, Cure::None)]);
}

/// The frames of a healthy log with this many megabytes of text.
fn large(megabytes: u64) -> Vec<Vec<u8>> {
    let log = chat(4);
    let mut frames = log.frames(moorage_dsh::Encoding::Zstd).unwrap();
    let text = "x".repeat((1 << 20) - 1000);
    let filler = |seq| frame(&format!("{}\n", event_at(seq, "feedback/record", json!({"text": text}))));
    frames.extend((0..megabytes).map(|index| filler(log.next_seq() + index)));
    frames
}

#[test]
fn a_check_tries_the_repair_up_to_its_limit_and_past_it_still_names_the_cause() {
    for (megabytes, is_tried) in [((CHECK_LIMIT >> 20) - 1, true), ((CHECK_LIMIT >> 20) + 1, false)] {
        let frames = large(megabytes);
        let mut holed = frames.clone();
        holed.remove(frames.len() - megabytes as usize - 3);
        let file = File::new(4, &holed.concat());
        let diagnosis = repair::diagnose(&file.log, &Surroundings::default()).unwrap();
        assert_eq!(file.faults(), [(FaultKind::Hole, Effect::Unopenable, Cure::Consent)]);
        assert_eq!(diagnosis.loss.is_some(), is_tried);
        assert_eq!(told(&file.mend(true).loss), ["Unreadable 2 listing>"]);

        let repeated = File::new(4, &[frames.concat(), frames[frames.len() - 1].clone()].concat());
        assert_eq!(repeated.faults(), [(FaultKind::RepeatedBatch, Effect::Unopenable, Cure::Auto)]);
        let file = File::new(4, &[frames.concat(), vec![0; 4096]].concat());
        assert_eq!(file.faults(), [(FaultKind::TrailingZeros, Effect::Unopenable, Cure::Auto)]);
        assert_eq!(file.mend(false).bytes, frames.concat());
        let file = File::new(4, &[frames.concat(), vec![0; 4096], vec![1]].concat());
        assert_eq!(file.faults()[0].2, Cure::Consent);
    }
}

#[test]
fn a_check_does_not_try_the_repair_of_a_very_long_line() {
    for (length, is_tried) in [((1 << 20) - 1000, true), (1 << 20, false)] {
        let log = chat(4).event("feedback/record", json!({"text": "x".repeat(length)}));
        let file = File::new(4, &[Rows::of(&log).bytes(), b"junk".to_vec()].concat());
        assert_eq!(repair::diagnose(&file.log, &Surroundings::default()).unwrap().loss.is_some(), is_tried);
    }
}

/// What is found in `chat` followed by these lines, and then by an event that has a member too many.
fn kinds_with(lines: &str, count: u64) -> Vec<FaultKind> {
    let log = chat(4);
    let mut last = event_at(log.next_seq() + count, "plan/mode", json!({"active": true}));
    last["by"] = "plugin".into();
    let file = File::new(4, &[Rows::of(&log).bytes(), frame(lines), frame(&format!("{last}\n"))].concat());
    file.faults().into_iter().map(|(kind, ..)| kind).collect()
}

fn feedback(seq: u64, key: &str, value: &str) -> String {
    format!("{{\"type\":\"feedback/record\",\"seq\":{seq},\"time\":1,\"data\":{{\"{key}\":{value}}}}}\n")
}

#[test]
fn a_check_judges_events_up_to_its_limits_and_past_them_says_so() {
    let seq = chat(4).next_seq();
    let text = |length| feedback(seq, "text", &format!("\"{}\"", "[,\\\"".repeat(length / 4)));
    let numbers = |count| feedback(seq, "list", &format!("[{}0]", "0,".repeat(count)));
    let objects = |count| feedback(seq, "list", &format!("[{}0]", "{},".repeat(count)));
    for (below, above) in [
        (text(LONGEST_WHOLE - 100), text(LONGEST_WHOLE)),
        (numbers(MOST_VALUES - 100), numbers(MOST_VALUES)),
        (objects(MOST_VALUES / 10), objects(MOST_VALUES / 8)),
    ] {
        assert_eq!(kinds_with(&below, 1), [FaultKind::ExtraMember]);
        assert_eq!(kinds_with(&above, 1), [FaultKind::PartlyChecked]);
        assert_eq!(kinds_with(&above, 2), [FaultKind::Hole, FaultKind::PartlyChecked]);
    }
    assert_eq!(kinds_with(&objects(MOST_VALUES / 8).replace("list", "meta"), 1), [FaultKind::ExtraMember]);
    assert_eq!(kinds_with(&numbers(MOST_VALUES).repeat(2), 1), [FaultKind::RepeatedBatch, FaultKind::PartlyChecked]);
}

#[test]
fn a_check_judges_a_million_events_and_no_more() {
    let log = chat(4);
    let lines: String = (log.next_seq()..HUGE_LINES).map(|seq| feedback(seq, "a", "0")).collect();
    assert_eq!(kinds_with(&lines, HUGE_LINES - log.next_seq()), [FaultKind::Huge]);
}

#[test]
fn in_a_large_log_a_repeat_is_known_as_one_within_a_reach() {
    for (since, kind) in [(REPEAT_REACH - 1, FaultKind::RepeatedBatch), (REPEAT_REACH, FaultKind::ForkedLog)] {
        let (log, filler) = (chat(4), format!("\"{}\"", "x".repeat(256)));
        let seqs = (log.next_seq()..).take(since + 1).chain([log.next_seq()]);
        let lines: String = seqs.map(|seq| feedback(seq, "text", &filler)).collect();
        assert_eq!(File::new(4, &[Rows::of(&log).bytes(), frame(&lines)].concat()).faults()[0].0, kind);
    }
}

#[test]
fn junk_at_the_end_is_a_loss_only_if_it_can_have_been_a_frame() {
    for (length, differences) in [(63, vec![]), (64, vec!["Unreadable 3 tres>"])] {
        let file = File::new(4, &[Rows::of(&chat(4)).bytes(), vec![1; length]].concat());
        assert_eq!(told(&file.cure(FaultKind::TrailingJunk, Effect::Unopenable, Cure::Consent).1.loss), differences);
    }
}

#[test]
fn what_a_check_skims_still_counts_against_the_limits_of_a_repair() {
    let seq = chat(4).next_seq();
    let line = |seq, megabytes: usize| frame(&feedback(seq, "text", &format!("\"{}\"", "x".repeat(megabytes << 20))));
    let long: Vec<_> = (0..5).flat_map(|index| line(seq + index, 104)).collect();
    for tail in [[long, b"junk".to_vec()].concat(), line(seq, 132)] {
        let faults = File::new(4, &[Rows::of(&chat(4)).bytes(), tail].concat()).faults();
        assert_eq!(faults[0], (FaultKind::BadFrame, Effect::Unopenable, Cure::None));
    }
}
