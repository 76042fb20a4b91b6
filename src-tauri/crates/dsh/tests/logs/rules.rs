//! What the checker says of healthy logs, and of one broken rule at a time.

use moorage_dsh::Encoding;
use moorage_dsh::validity::When::{AfterUpgrade, Now};
use moorage_dsh::validity::{Rule, When, check, check_bytes};
use serde_json::{Value, json};

use crate::support::{FORMATS, File, Rows, chat, frame, one_turn};

fn first(rows: &Rows) -> Option<(Rule, When)> {
    check_bytes(&rows.bytes(), Encoding::Zstd).first().map(|violation| (violation.rule, violation.when))
}

fn retry(number: u32) -> Value {
    json!({
        "retryId": "r", "turn": 2, "step": 1, "provider": "deepseek-official", "mode": "always", "policyKey": "p",
        "retry": number, "delayMs": 0.5, "failure": {"message": "busy", "code": "429"},
    })
}

#[test]
fn healthy_logs_of_every_format_break_no_rule() {
    for format in FORMATS {
        let log = chat(format).prompt("你好").context("Today").reasoning("Hm").stop("Hel").compact("Summary");
        let child = log.subagent("child", "Count").prompt("Count").reply("Three");
        let log = log.prompt("Delegate").delegate(&child, "Count", "Three").fail("400", "Bad request");
        let retried = one_turn(format).prompt("two").event("llm/retry", retry(1)).event("llm/retry", retry(2));
        let started = json!({"retryId": "r", "turn": 2, "step": 1, "retry": 2});
        let waiting = log.fork("fork").fork("fork of a fork").prompt("Remove it").await_approval("rm x", "Tidy");
        for log in
            [compose::LogBuilder::new(format, "blank"), child, retried.event("llm/retry-started", started), waiting]
        {
            for encoding in [Encoding::Zstd, Encoding::Plain] {
                let file = File::encoded(format, encoding, &log.bytes(encoding).unwrap());
                assert_eq!((check(&file.log).unwrap(), file.faults()), (vec![], vec![]), "v{format} {}", log.id());
            }
        }
    }
}

#[test]
fn what_newer_and_older_releases_write_is_no_damage() {
    assert_eq!(first(&Rows::of(&chat(4).event("workspace-root/change", json!({"cwd": "/elsewhere"})))), None);
    let mut rows = Rows::of(&chat(0));
    rows.nth("turn/start", 1)["data"]["trigger"] = json!({"kind": "message"});
    rows.nth("turn/end", 2)["data"]["reason"] = json!({"kind": "aborted"});
    assert_eq!(first(&rows), None);
}

#[test]
fn no_depth_of_nesting_is_a_fault() {
    let (log, nest) = (chat(4), format!("{}{}", "[".repeat(5000), "]".repeat(5000)));
    let line = format!(r#"{{"type":"todo/write","seq":{},"time":1,"data":{{"todos":{nest}}}}}"#, log.next_seq());
    assert_eq!(check_bytes(&log.line(&line).bytes(Encoding::Zstd).unwrap(), Encoding::Zstd), []);
}

#[test]
fn a_character_split_between_two_chunks_is_joined() {
    for format in [0, 3] {
        let mut rows = Rows::of(&one_turn(format).prompt("two").stop("😀"));
        let mut text: String = rows.events.drain(..).map(|event| format!("{event}\n")).collect();
        assert!(text.contains(r#"["","","😀"]"#));
        text = text.replace(r#"["","","😀"]"#, r#"["","\ud83d","\ude00"]"#);
        let unfinished = r#"{"type":"block-start","index":0,"blockType":"text"}"#;
        text = text.replace(r#"{"type":"block-end","index":0,"block":{"type":"text","text":"😀"}}"#, unfinished);
        let verdict = |text: &str| check_bytes(&[rows.bytes(), frame(text)].concat(), Encoding::Zstd);
        assert_eq!(verdict(&text), []);
        assert_eq!(verdict(&text.replace("ude00", "ude01"))[0].rule, Rule::Stream);
    }
}

#[test]
fn a_violation_names_its_event_and_member() {
    let mut rows = Rows::of(&chat(0));
    rows.nth("user/message", 1)["data"]["source"]["origin"] = 1.into();
    let violations = check_bytes(&rows.bytes(), Encoding::Zstd);
    assert_eq!(violations[0].to_string(), "event 4: data/source/origin of user/message is not allowed");
}

#[test]
fn each_rule_is_found_and_says_who_refuses() {
    type Change = fn(&mut Rows);
    // With the first format whose own DSH refuses it.
    let cases: [(Rule, u32, Change); 14] = [
        (Rule::Seq, 0, |rows| _ = rows.events.remove(2)),
        (Rule::Shape, 0, |rows| rows.nth("user/message", 1)["data"]["role"] = "system".into()),
        (Rule::Shape, 0, |rows| rows.nth("turn/start", 1)["time"] = "noon".into()),
        (Rule::Shape, 0, |rows| rows.nth("turn/start", 1)["data"] = "".into()),
        (Rule::Shape, 0, |rows| rows.nth("assistant/message", 1)["data"]["usage"] = json!({})),
        (Rule::Shape, 3, |rows| rows.nth("tool/result", 1)["data"]["error"] = json!({"name": "E", "code": "E"})),
        (Rule::Surface, 0, |rows| rows.nth("turn/start", 1)["surfaceOp"] = "append".into()),
        (Rule::Surface, 0, |rows| {
            rows.nth("tool/result", 1)["sourceEventSeqs"] = json!([[3, 9_007_199_254_740_991_u64]])
        }),
        (Rule::Surface, 0, |rows| rows.nth("user/message", 4)["sourceEventSeqs"] = json!([1])),
        (Rule::Surface, 4, |rows| rows.nth("compaction/summary", 1)["data"]["shadowedSeqs"][1] = 0.into()),
        (Rule::Lifecycle, 4, |rows| rows.nth("step/start", 3)["data"]["step"] = 3.into()),
        (Rule::ToolCall, 4, |rows| rows.nth("tool/call", 1)["data"]["arguments"] = "{}".into()),
        (Rule::Compaction, 4, |rows| rows.nth("compaction/end", 1)["data"]["compactionId"] = "other".into()),
        (Rule::Reference, 4, |rows| rows.nth("session/title", 1)["data"]["messageSeqs"] = json!([1])),
    ];
    for format in FORMATS {
        for (rule, refused_from, change) in cases {
            let mut rows = Rows::of(&chat(format).compact("Summary"));
            change(&mut rows);
            let when = if format >= refused_from { Now } else { AfterUpgrade };
            assert_eq!(first(&rows), Some((rule, when)), "v{format}");
        }
        let skipped = Rows::of(&one_turn(format).prompt("two").event("llm/retry", retry(2)));
        assert_eq!(first(&skipped).unwrap().0, Rule::Reference);
    }
}

#[test]
fn the_first_releases_check_the_end_of_a_turn_themselves() {
    for (format, when) in [(0, Now), (2, AfterUpgrade)] {
        for (key, rule) in [("turn", Rule::Shape), ("extra", Rule::KnownMembers)] {
            let mut rows = Rows::of(&chat(format));
            rows.nth("turn/end", 1)["data"][key] = "".into();
            assert_eq!(first(&rows), Some((rule, when)));
        }
    }
}

#[test]
fn the_header_and_the_seed_must_agree() {
    for format in FORMATS {
        let mut rows = Rows::of(&chat(format).fork("fork"));
        rows.events.truncate(5);
        assert_eq!(first(&rows), Some((Rule::Seed, Now)));
        assert_eq!(File::new(format, &rows.file().mend(true).bytes).faults(), []);
    }
    let mut rows = Rows::of(&chat(4).fork("fork"));
    rows.header["isSeeded"] = false.into();
    assert_eq!(first(&rows), Some((Rule::Seed, Now)));
}

#[test]
fn a_v0_fork_cannot_claim_an_inherited_prompt_after_its_seed() {
    for (format, expected) in [(0, Some((Rule::Inbox, Now))), (4, None)] {
        let prompt = json!({"id": "m", "role": "user", "content": [], "source": {"kind": "user"}});
        let queued =
            chat(format).event("agent/inbox/spliced", json!({"target": "next-turn", "start": 0, "inserted": [prompt]}));
        let cancel =
            json!({"target": "next-turn", "start": 0, "removedCount": 1, "inserted": [], "outcome": "canceled"});
        assert_eq!(first(&Rows::of(&queued.fork("fork").event("agent/inbox/spliced", cancel))), expected);
    }
}
