//! Events that stand in the wrong place, or whose turn or step lacks an end.

use moorage_dsh::repair::Cure::Consent;
use moorage_dsh::repair::Effect::Untidy;
use moorage_dsh::repair::FaultKind;
use serde_json::json;

use crate::support::{FORMATS, Rows, WHOLE, chat, one_turn, refused_from};

#[track_caller]
fn put_in_order(rows: &Rows) -> Rows {
    rows.file().cure(FaultKind::EventOrder, refused_from(4, rows.format()), Consent).0
}

#[test]
fn a_result_after_the_end_of_its_step_moves_into_it() {
    for format in FORMATS {
        let mut rows = Rows::of(&chat(format));
        rows.exchange(rows.at("tool/result", 1), rows.at("step/end", 2));
        assert_eq!(put_in_order(&rows), Rows::of(&chat(format)));
    }
}

#[test]
fn a_missing_bracket_or_call_is_supplied() {
    for format in FORMATS {
        for (kind, nth) in [("step/end", 1), ("step/end", 2), ("step/start", 3), ("turn/start", 2)] {
            let mut rows = Rows::of(&chat(format));
            rows.blank(kind, nth);
            let rows = put_in_order(&rows);
            assert_eq!((rows.said(), rows.data_of("turn/end").len()), (WHOLE.map(str::to_owned).to_vec(), 3));
        }
        let mut rows = Rows::of(&chat(format));
        rows.blank("tool/call", 1);
        assert_eq!(put_in_order(&rows).data_of("tool/call"), Rows::of(&chat(format)).data_of("tool/call"));
    }
}

#[test]
fn a_turn_without_an_end_is_refused_only_where_no_upgrade_ends_it() {
    for format in FORMATS {
        let mut rows = Rows::of(&chat(format));
        rows.blank("turn/end", 1);
        if format < 4 {
            assert_eq!(rows.file().faults(), []);
        } else {
            assert_eq!(put_in_order(&rows).data_of("turn/end")[0]["reason"]["kind"], "interrupted");
        }
    }
}

#[test]
fn a_message_before_the_first_step_waits_for_the_system_prompt() {
    for format in FORMATS {
        let source = if format < 4 { json!({"kind": "plugin", "plugin": "demo"}) } else { json!({"kind": "demo"}) };
        let early =
            json!({"id": "m", "role": "user", "content": [{"type": "text", "text": "early"}], "source": source});
        let log =
            compose::LogBuilder::new(format, "chat").event_with("user/message", early, json!({"surfaceOp": "append"}));
        let rows = put_in_order(&Rows::of(&log.prompt("one").title("Counting").reply("uno")));
        assert_eq!(rows.said(), ["early", "one", "uno"]);
        assert_eq!(rows.data_of("session/title")[0]["messageSeqs"][0], rows.events[rows.at("user/message", 2)]["seq"]);
    }
}

#[test]
fn a_compaction_lapses_at_a_reopening_and_is_ended_otherwise() {
    for format in FORMATS {
        let log = one_turn(format).prompt("two").event("compaction/start", json!({"compactionId": "c", "turn": 2}));
        let log = log.reply("dos");
        assert_eq!(Rows::of(&log.clone().event("session/end-seed", json!({}))).file().faults(), []);
        assert_eq!(put_in_order(&Rows::of(&log)).data_of("compaction/end")[0]["error"], "interrupted");
    }
}

#[test]
fn a_prompt_that_was_sent_leaves_the_queue() {
    for format in FORMATS {
        let mut rows = Rows::of(&chat(format));
        rows.blank("agent/inbox/spliced", 4);
        assert_eq!(rows.file().cure(FaultKind::BrokenInbox, Untidy, Consent).0.queued(), 0);
    }
}

#[test]
fn a_log_that_ends_in_a_step_without_a_number_does_not_open() {
    for format in FORMATS {
        let mut rows = Rows::of(&chat(format));
        rows.nth("step/start", 4)["data"].as_object_mut().unwrap().shift_remove("step");
        let worst = |rows: &Rows| rows.file().faults().into_iter().map(|(_, effect, _)| effect).min();
        assert_eq!(worst(&rows), Some(refused_from(4, format)));
        rows.events.truncate(rows.at("user/message", 3) + 1);
        assert_eq!(worst(&rows), Some(refused_from(0, format)));
        let cured = Rows::decode(&rows.file().mend(true).bytes);
        assert_eq!((cured.file().faults(), cured.sent()), (vec![], rows.sent()));
    }
}
