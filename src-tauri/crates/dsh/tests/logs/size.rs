//! Huge logs, and files made to take long.

use moorage_dsh::repair::{self, Cure, Effect, FaultKind, MEND_LIMIT, Options};
use serde_json::json;

use crate::support::{FORMATS, File, Rows, chat, event_at, frame};

#[test]
fn a_short_copy_has_the_last_turns_and_the_settings() {
    for format in FORMATS {
        let log = chat(format).event("plan/mode", json!({"active": true})).fork("fork");
        let log = log.prompt("four").tool("bash", json!({}), "ok").reply("cuatro").compact("Summary");
        let file = Rows::of(&log.prompt("five").reply("cinco")).file();
        let bytes = repair::recent_turns(&file.log, 2).unwrap();
        let copy = Rows::decode(&bytes);
        assert_eq!(copy.said(), ["four", "ok", "cuatro", "five", "cinco"]);
        assert_eq!((copy.data_of("plan/mode"), copy.queued()), (vec![&json!({"active": true})], 0));
        assert_eq!(copy.data_of("session/title").last().unwrap()["title"], "Recent turns: Counting");
        assert_eq!(copy.data_of("compaction/summary")[0]["shadowedSeqs"].as_array().unwrap().len(), 4);
        assert_eq!((copy.header.get("parentSession"), &copy.header["cwd"]), (None, &json!("/work")));
        assert_ne!(copy.header["id"], "fork");
        assert_eq!(File::new(format, &bytes).faults(), []);
        assert_eq!(repair::recent_turns(&file.log, 2).unwrap(), bytes);
        assert_eq!(Rows::decode(&repair::recent_turns(&file.log, 99).unwrap()).said().len(), 12);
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
        [(FaultKind::BrokenRule, Effect::Unopenable, Cure::None), (FaultKind::Huge, Effect::Untidy, Cure::Consent)]
    );
    let error = repair::mend(&file.log, &Options { consent: true, header: None }).unwrap_err();
    assert!(error.to_string().ends_with("a log of more than 512 MiB is not mended"), "{error}");
}

#[test]
fn a_file_of_false_frame_starts_is_given_up_on() {
    let false_starts = [0x28, 0xB5, 0x2F, 0xFD, 0xFF].repeat(100_000);
    let file = File::new(4, &[Rows::of(&chat(4)).bytes(), false_starts].concat());
    assert_eq!(file.faults(), [(FaultKind::BadFrame, Effect::Unopenable, Cure::None)]);
}
