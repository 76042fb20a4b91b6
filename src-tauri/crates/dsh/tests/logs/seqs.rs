//! Two writers, repeated batches and holes.

use moorage_dsh::repair::Cure::{Auto, Consent};
use moorage_dsh::repair::Effect::Unopenable;
use moorage_dsh::repair::{FaultKind, Loss};
use moorage_dsh::{Encoding, json};
use serde_json::{Value, json};

use crate::support::{FORMATS, File, Rows, WHOLE, chat, event_at, one_turn, told, two_turns};

/// What a second host appends when it takes the second turn for crashed.
fn closers(seq: u64) -> [Value; 2] {
    [
        event_at(seq, "step/end", json!({"turn": 2, "step": 1})),
        event_at(seq + 1, "turn/end", json!({"turn": 2, "reason": {"kind": "interrupted"}})),
    ]
}

/// The events of `log` after those that it shares with `start`.
fn after(start: &compose::LogBuilder, log: &compose::LogBuilder) -> Vec<Value> {
    Rows::of(log).events.split_off(Rows::of(start).events.len())
}

#[test]
fn closers_of_a_live_turn_go_wherever_they_landed() {
    for format in FORMATS {
        let healthy = Rows::of(&chat(format));
        let result = healthy.at("tool/result", 1);
        for landed in result..=healthy.events.len() {
            let mut rows = healthy.clone();
            rows.events.splice(landed..landed, closers(healthy.events[result]["seq"].as_u64().unwrap()));
            let (rows, mended) = rows.file().cure(FaultKind::ForkedLog, Unopenable, Consent);
            assert_eq!(rows, healthy, "v{format} at {landed}");
            assert_eq!((mended.branches.len(), mended.loss), (0, Loss { events: 2, ..Loss::default() }));
        }
    }
}

#[test]
fn the_other_writers_turns_become_a_fork() {
    for format in FORMATS {
        let start = one_turn(format);
        let other = after(&start, &start.clone().wait(5).prompt("elsewhere").reply("meanwhile"));
        let kept = after(&start, &chat(format));
        let interleaved = [&kept[..4], &other[..2], &kept[4..9], &other[2..], &kept[9..]].concat();
        for written in [[&other[..], &kept].concat(), [&kept[..], &other].concat(), interleaved] {
            let mut rows = Rows::of(&start);
            rows.events.extend(written);
            let (main, mended) = rows.file().cure(FaultKind::ForkedLog, Unopenable, Consent);
            assert_eq!((main, mended.loss.clone()), (Rows::of(&chat(format)), Loss { versions: 1, ..Loss::default() }));
            assert_eq!(rows.file().mend(true), mended, "the same file gives the same bytes");
            let [branch] = &mended.branches[..] else { panic!("{} branches", mended.branches.len()) };
            let branch = Rows::decode(branch);
            assert_eq!(branch.said(), ["one", "uno", "elsewhere", "meanwhile"]);
            assert_eq!(branch.data_of("session/title").last().unwrap()["title"], "Recovered 1: Counting");
            assert_eq!(branch.events[branch.at("session/end-seed", 1)]["seq"], start.next_seq());
            assert_eq!((&branch.header["parentSession"], branch.queued()), (&json!("chat"), 0));
            assert_ne!(branch.header["id"], "chat");
        }
    }
}

#[test]
fn three_writers_on_a_fork_give_two_branches() {
    for format in FORMATS {
        let start = one_turn(format).fork("fork");
        let mut rows = Rows::of(&start.clone().prompt("a").reply("A").prompt("again").reply("A"));
        for text in ["b", "c"] {
            rows.events.extend(after(&start, &start.clone().prompt(text).reply(text)));
        }
        let (main, mended) = rows.file().cure(FaultKind::ForkedLog, Unopenable, Consent);
        let branches: Vec<_> = mended.branches.iter().map(|bytes| Rows::decode(bytes)).collect();
        assert_eq!(main.said()[2..], ["a", "A", "again", "A"]);
        assert_eq!(branches.iter().map(|it| it.said()[2..].concat()).collect::<Vec<_>>(), ["cc", "bb"]);
        assert_ne!(branches[0].header["id"], branches[1].header["id"]);
    }
}

#[test]
fn any_batch_written_twice_is_cured_without_consent() {
    for format in FORMATS {
        let frames = chat(format).frames(Encoding::Zstd).unwrap();
        for (repeated, landed) in (0..frames.len()).flat_map(|index| [(index, index + 1), (index, frames.len())]) {
            let mut frames = frames.clone();
            frames.insert(landed, frames[repeated].clone());
            let (rows, mended) = File::new(format, &frames.concat()).cure(FaultKind::RepeatedBatch, Unopenable, Auto);
            assert_eq!((rows, mended.loss), (Rows::of(&chat(format)), Loss::default()));
        }
    }
}

#[test]
fn a_repeat_may_differ_in_time_and_nothing_else() {
    let mut rows = Rows::of(&chat(4));
    let mut repeat = rows.nth("step/end", 4).clone();
    repeat["time"] = 1.into();
    rows.events.push(repeat);
    assert_eq!(rows.file().cure(FaultKind::RepeatedBatch, Unopenable, Auto).0, Rows::of(&chat(4)));
    rows.events.last_mut().unwrap()["data"]["step"] = 2.into();
    assert_eq!(rows.file().cure(FaultKind::ForkedLog, Unopenable, Consent).0, Rows::of(&chat(4)));
}

#[test]
fn a_hole_of_any_frame_keeps_the_later_turns_and_queues_nothing() {
    for format in FORMATS {
        let log = chat(format).compact("Summary").prompt("four").reply("cuatro");
        let frames = log.frames(Encoding::Zstd).unwrap();
        for lost in 1..frames.len() - 2 {
            let mut frames = frames.clone();
            frames.remove(lost);
            let damaged = Rows::decode(&frames.concat());
            let (rows, mended) = File::new(format, &frames.concat()).cure(FaultKind::Hole, Unopenable, Consent);
            let is_kept = |text: &String| json::write(&json!(rows.events)).contains(&format!("\"{text}\""));
            assert!(damaged.said().iter().all(is_kept), "v{format} {lost}: {:?}", rows.said());
            assert_eq!(rows.sent().last().unwrap().split(": ").last(), Some("cuatro"));
            assert!(told(&mended.loss).iter().any(|it| it.starts_with("Unreadable")));
            assert_eq!(rows.queued(), 0);
        }
    }
}

#[test]
fn a_lost_result_is_said_to_be_unknown_and_a_lost_claim_does_not_run_again() {
    for format in FORMATS {
        let mut rows = Rows::of(&chat(format));
        rows.events.remove(rows.at("tool/result", 1));
        rows.events.remove(rows.at("agent/inbox/spliced", 6));
        let (rows, _) = rows.file().cure(FaultKind::Hole, Unopenable, Consent);
        assert_eq!(rows.said(), ["one", "uno", "two", "?", "dos", "three", "tres"]);
        assert_eq!(
            (&rows.data_of("tool/result")[0]["error"]["code"], rows.queued()),
            (&json!("TOOL_OUTCOME_UNKNOWN"), 0)
        );
    }
}

#[test]
fn a_lost_turn_renumbers_the_later_ones_and_shrinks_their_compaction() {
    for format in FORMATS {
        let mut rows = Rows::of(&chat(format).compact("Summary"));
        rows.events.drain(Rows::of(&one_turn(format)).events.len()..Rows::of(&two_turns(format)).events.len());
        let (rows, mended) = rows.file().cure(FaultKind::Hole, Unopenable, Consent);
        assert_eq!(rows.said().concat(), "oneunothreetres");
        assert_eq!(told(&mended.loss), ["Unreadable 1 uno>", "Renumbered 4 4>3"]);
        assert_eq!(rows.data_of("turn/start"), [&json!({"turn": 1}), &json!({"turn": 2})]);
        assert_eq!(rows.data_of("compaction/summary")[0]["shadowedSeqs"].as_array().unwrap().len(), 4);
    }
}

#[test]
fn a_compaction_claims_no_more_tokens_than_are_left_under_it_before_v3() {
    for format in FORMATS {
        let mut rows = Rows::of(&chat(format).compact("Summary"));
        rows.nth("compaction/summary", 1)["data"]["shadowedTokenCount"] = 5000.into();
        rows.events.drain(Rows::of(&one_turn(format)).events.len()..Rows::of(&two_turns(format)).events.len());
        let (rows, _) = rows.file().cure(FaultKind::Hole, Unopenable, Consent);
        // Four messages of one block: "one", "uno", "three" and "tres".
        let left = if format < 3 { 4 * 8 + 1 + 1 + 2 + 1 } else { 5000 };
        assert_eq!(rows.data_of("compaction/summary")[0]["shadowedTokenCount"], left);
    }
}

#[test]
fn a_compaction_that_leaves_fewer_than_no_tokens_is_found_before_v3() {
    for format in FORMATS {
        let mut rows = Rows::of(&one_turn(format).compact("Summary"));
        // "one", "uno" and the summary.
        let all = 3 * 8 + 1 + 1 + 2;
        rows.nth("compaction/summary", 1)["data"]["shadowedTokenCount"] = all.into();
        assert_eq!(rows.file().faults_in(&Default::default()), []);
        rows.nth("compaction/summary", 1)["data"]["shadowedTokenCount"] = (all + 1).into();
        if format >= 3 {
            assert_eq!(rows.file().faults_in(&Default::default()), []);
            continue;
        }
        let (rows, mended) = rows.file().cure(FaultKind::BrokenRule, moorage_dsh::repair::Effect::Until(3), Consent);
        assert_eq!(rows.data_of("compaction/summary")[0]["shadowedTokenCount"], 2 * 8 + 1 + 1);
        assert_eq!(told(&mended.loss), [""; 0]);
    }
}

#[test]
fn batches_in_the_wrong_order_and_a_stray_seq_lose_nothing() {
    for format in FORMATS {
        let mut frames = chat(format).frames(Encoding::Zstd).unwrap();
        frames.swap(3, 4);
        assert_eq!(
            File::new(format, &frames.concat()).cure(FaultKind::EventOrder, Unopenable, Consent).0.said(),
            WHOLE
        );
        for seq in [1, 9000] {
            let mut rows = Rows::of(&chat(format));
            rows.nth("tool/result", 1)["seq"] = seq.into();
            assert_eq!(rows.file().cure(FaultKind::BrokenRule, Unopenable, Consent).0, Rows::of(&chat(format)));
        }
    }
}
