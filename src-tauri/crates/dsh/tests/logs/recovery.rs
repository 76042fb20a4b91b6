//! What a log has lost is taken from its parent, its forks, its older generation and its own remains.

use moorage_dsh::Encoding;
use moorage_dsh::repair::Cure::Consent;
use moorage_dsh::repair::Effect::Unopenable;
use moorage_dsh::repair::{FaultKind, Relative, Surroundings};
use serde_json::{Value, json};

use crate::sent::{from_plugin, replacing, rewound, text};
use crate::support::{FORMATS, File, Rows, chat, one_turn, told, two_turns};

#[track_caller]
fn recover(file: &File, relative: Relative, kind: FaultKind) -> (Rows, Vec<String>) {
    let surroundings = Surroundings { relatives: &|| vec![relative.clone()], ..Surroundings::default() };
    let (rows, mended) = file.cure_in(&surroundings, (kind, Unopenable, Consent));
    (rows, told(&mended.loss))
}

#[test]
fn a_fork_takes_its_lost_beginning_from_its_parent() {
    for format in FORMATS {
        let healthy = Rows::of(&two_turns(format).fork("fork").prompt("else").reply("otro"));
        let mut rows = healthy.clone();
        rows.events.drain(..rows.at("session/end-seed", 1));
        let parent = Rows::of(&chat(format)).file();
        let (cured, told) = recover(&rows.file(), Relative::Parent(parent.log.clone()), FaultKind::LostPrefix);
        assert_eq!((cured, told), (healthy, vec!["Recovered 1 >one".to_owned()]));

        let (cured, mended) = rows.file().cure(FaultKind::Hole, Unopenable, Consent);
        assert_eq!(cured.sent(), ["1 user: else", "1 assistant: otro"]);
        assert_eq!(crate::support::told(&mended.loss), ["Unreadable 1 >", "Renumbered 3 3>1"]);
    }
}

#[test]
fn any_inherited_frame_comes_back_from_the_parent_or_a_fork_and_no_other() {
    for format in FORMATS {
        let (parent, fork) = (chat(format), two_turns(format).fork("fork").prompt("else").reply("otro"));
        let shared = Rows::of(&two_turns(format)).events.len();
        let relatives = [(&fork, &parent, Relative::Parent as fn(_) -> _), (&parent, &fork, Relative::Fork)];
        for (damaged, other, relation) in relatives {
            let (healthy, other) = (Rows::of(damaged), Rows::of(other).file());
            for start in (0..healthy.events.len() - 5).step_by(3) {
                let mut rows = healthy.clone();
                rows.events.drain(start..start + 3);
                let surroundings =
                    Surroundings { relatives: &|| vec![relation(other.log.clone())], ..Surroundings::default() };
                let cured = Rows::decode(&moorage_dsh::repair::mend(&rows.file().log, &surroundings).unwrap().bytes);
                assert!(start + 3 > shared || cured == healthy, "v{format} from {start}");
                assert!(
                    cured.said().iter().all(|text| healthy.said().contains(text) || text == "?"),
                    "{:?}",
                    cured.said()
                );
            }
        }
    }
}

#[test]
fn a_parent_that_has_other_events_there_is_not_believed() {
    let healthy = Rows::of(&two_turns(4).fork("fork").prompt("else").reply("otro"));
    let mut rows = healthy.clone();
    rows.events.remove(rows.at("tool/result", 1));
    let rewritten = compose::LogBuilder::new(4, "chat").wait(1).prompt("one").title("Counting").reply("uno");
    let parent = Rows::of(&rewritten.prompt("two").tool("bash", json!({}), "another").reply("dos")).file();
    assert!(
        !recover(&rows.file(), Relative::Parent(parent.log.clone()), FaultKind::Hole)
            .0
            .said()
            .contains(&"another".to_owned())
    );
}

/// The same conversation in two formats, with the ids and times that an upgrade keeps.
fn upgraded(write: fn(u32) -> compose::LogBuilder, from: u32, to: u32) -> (Rows, Rows) {
    let (mut old, new) = (Rows::of(&write(from)), Rows::of(&write(to)));
    for kind in [
        "turn/start",
        "step/start",
        "step/end",
        "turn/end",
        "user/message",
        "assistant/message",
        "tool/call",
        "tool/result",
    ] {
        let counterparts = new.events.iter().filter(|event| event["type"] == kind);
        for (old, new) in old.events.iter_mut().filter(|event| event["type"] == kind).zip(counterparts) {
            old["time"] = new["time"].clone();
            for pointer in ["/data/id", "/data/message/id"] {
                if let (Some(old), Some(new)) = (old.pointer_mut(pointer), new.pointer(pointer)) {
                    *old = new.clone();
                }
            }
        }
    }
    (old, new)
}

#[test]
fn a_damaged_upgrade_takes_its_turns_from_the_older_generation() {
    type Write = fn(u32) -> compose::LogBuilder;
    let compacted: Write = |format| two_turns(format).compact("Summary").prompt("three").reply("tres");
    for (from, to) in [(0, 3), (0, 4), (3, 4)] {
        for write in [chat, compacted] {
            let (old, new) = upgraded(write, from, to);
            let older = old.file();
            let mut whole_frame = [&new.header].map(|header| crate::support::frame(&format!("{header}\n"))).concat();
            whole_frame.extend(
                Encoding::Zstd.encode(b"{}\n{}\n").unwrap().iter().map(|byte| if *byte == b'{' { 0 } else { *byte }),
            );
            let (cured, told) = recover(
                &File::new(to, &whole_frame),
                Relative::OlderGeneration(older.log.clone()),
                FaultKind::BadFrame,
            );
            assert_eq!(cured.sent(), new.sent(), "v{from} to v{to}");
            assert!(told.iter().any(|it| it.starts_with("Recovered 1")), "{told:?}");

            let mut rows = new.clone();
            rows.events.drain(rows.at("turn/end", 1)..=rows.at("turn/end", 2));
            let (cured, told) = recover(&rows.file(), Relative::OlderGeneration(older.log.clone()), FaultKind::Hole);
            assert_eq!((cured.sent(), cured.said(), cured.queued()), (new.sent(), new.said(), 0), "v{from} to v{to}");
            assert!(told.iter().all(|it| it.starts_with("Recovered")), "{told:?}");
        }
    }
}

#[test]
fn a_lost_prompt_is_taken_from_the_queue_and_a_lost_reply_from_its_chunks() {
    for format in FORMATS {
        let healthy = Rows::of(&chat(format));
        for first in [healthy.at("turn/start", 2), healthy.at("user/message", 2)] {
            let mut rows = healthy.clone();
            rows.events.drain(first..=rows.at("user/message", 2));
            let (cured, mended) = rows.file().cure(FaultKind::Hole, Unopenable, Consent);
            assert_eq!((cured.sent(), cured.queued()), (healthy.sent(), 0));
            assert!(told(&mended.loss).contains(&"Recovered 2 >two".to_owned()));
        }
        if format < 2 {
            let mut rows = healthy.clone();
            rows.events.remove(rows.at("assistant/message", 3));
            assert_eq!(rows.file().cure(FaultKind::Hole, Unopenable, Consent).0.sent(), healthy.sent());
        }
    }
}

#[test]
fn what_is_recovered_stays_withdrawn_if_it_was() {
    let mut rows = rewound(0, json!([]));
    let whole = Rows::decode(&rows.file().mend(true).bytes);
    rows.events.remove(rows.at("user/message", 2));
    let cured = Rows::decode(&rows.file().mend(true).bytes);
    assert_eq!((cured.sent(), cured.said()), (whole.sent(), whole.said()));
}

#[test]
fn a_result_whose_call_is_lost_too_keeps_its_text() {
    for format in FORMATS {
        let mut rows = Rows::of(&one_turn(format).prompt("two").tool("bash", json!({}), "listing").reply("dos"));
        rows.events.drain(rows.at("user/message", 2) + 1..rows.at("tool/result", 1));
        let (cured, mended) = rows.file().cure(FaultKind::Hole, Unopenable, Consent);
        assert!(cured.sent()[3].starts_with("2 user: [") && cured.sent()[3].ends_with("listing"), "{:?}", cured.sent());
        assert_eq!(mended.loss.messages, 0);
    }
}

#[test]
fn a_message_without_content_gets_it_from_where_the_log_repeats_it() {
    for format in FORMATS {
        let healthy = Rows::of(&two_turns(format).compact("Summary").prompt("three").reply("tres"));
        let summary = healthy.data_of("compaction/summary")[0]["summary"][0]["text"].as_str().unwrap();
        for (kind, nth, said) in
            [("user/message", 4, "three"), ("assistant/message", 4, "tres"), ("user/message", 3, summary)]
        {
            for hollow in [Value::Null, json!([null]), json!([{"type": "text", "text": null}])] {
                let mut rows = healthy.clone();
                *rows.content(kind, nth) = hollow;
                let (cured, mended) = rows.file().cure(FaultKind::WrongShape, Unopenable, Consent);
                assert_eq!((cured.sent().len(), &cured.sent()[1..]), (3, &healthy.sent()[1..]));
                assert!(
                    matches!(&told(&mended.loss)[..], [only] if only.starts_with("Recovered") && only.ends_with(said))
                );
            }
        }
        let mut rows = healthy.clone();
        rows.events.remove(rows.at("user/message", 3));
        let cured = rows.file().cure(FaultKind::Hole, Unopenable, Consent).0.sent();
        assert!(cured[0].ends_with(summary) && cured[1..] == healthy.sent()[1..], "{cured:?}");
    }
}

#[test]
fn text_under_another_key_is_kept() {
    for format in FORMATS {
        let healthy = Rows::of(&chat(format));
        let result = if format < 4 { "/data/message/content/0" } else { "/data/message" };
        for (kind, holder, key) in [("tool/result", result, "output"), ("user/message", "/data", "text")] {
            let mut rows = healthy.clone();
            let holder = rows.nth(kind, 1).pointer_mut(holder).unwrap().as_object_mut().unwrap();
            let text = holder.shift_remove("content").unwrap()[0]["text"].take();
            holder.insert(key.to_owned(), text);
            assert_eq!(rows.file().cure(FaultKind::WrongShape, Unopenable, Consent).0.sent(), healthy.sent());
        }
        let mut rows = healthy.clone();
        rows.nth("assistant/message", 1)["data"]["message"] = "uno".into();
        assert_eq!(Rows::decode(&rows.file().mend(true).bytes).sent(), healthy.sent());
    }
}

#[test]
fn a_prompt_that_was_typed_during_an_earlier_turn_is_taken_from_the_queue() {
    for format in FORMATS {
        let mut healthy = Rows::of(&chat(format));
        // The third prompt is queued before the second turn ends.
        healthy.exchange(healthy.at("turn/end", 2), healthy.at("agent/inbox/spliced", 5));
        let mut rows = healthy.clone();
        rows.events.drain(rows.at("turn/end", 2)..=rows.at("user/message", 3));
        let (cured, _) = rows.file().cure(FaultKind::Hole, Unopenable, Consent);
        assert_eq!((cured.sent(), cured.queued()), (healthy.sent(), 0));
    }
}

#[test]
fn what_a_plugin_withdrew_after_an_upgrade_is_found_among_the_recovered_turns() {
    for (from, to) in [(0, 4), (3, 4)] {
        let (old, mut new) = upgraded(chat, from, to);
        let mut marker = replacing(&new, new.at("user/message", 2), new.at("assistant/message", 3));
        (marker["type"], marker["data"]) = ("user/message".into(), from_plugin(to, text("Gone")));
        new.push(marker);
        let older = old.file();
        // The second hole reaches to the end of what the older log has.
        for end in [new.at("step/end", 4), new.events.len() - 1] {
            let mut rows = new.clone();
            rows.events.drain(rows.at("step/end", 1)..end);
            let (cured, told) = recover(&rows.file(), Relative::OlderGeneration(older.log.clone()), FaultKind::Hole);
            assert_eq!(cured.sent(), new.sent(), "v{from}");
            assert!(told.iter().all(|it| it.starts_with("Recovered")), "{told:?}");
        }
    }
}

#[test]
fn turns_that_an_older_dsh_added_later_do_not_fill_a_hole() {
    let (old, _) = upgraded(chat, 0, 4);
    let mut frames = two_turns(4).prompt("else").flush().reply("otro").frames(Encoding::Zstd).unwrap();
    frames.truncate(two_turns(4).frames(Encoding::Zstd).unwrap().len() + 1);
    frames.last_mut().unwrap()[0] = 0;
    let older = old.file();
    let (cured, told) =
        recover(&File::new(4, &frames.concat()), Relative::OlderGeneration(older.log.clone()), FaultKind::TrailingJunk);
    assert_eq!((cured.sent(), told), (Rows::of(&two_turns(4)).sent(), vec!["Unreadable 2 dos>".to_owned()]));
}

#[test]
fn a_prompt_from_the_queue_is_withdrawn_only_by_a_replacement_that_starts_early_in_its_turn() {
    for (offset, is_withdrawn) in [(5, true), (6, false)] {
        let mut rows = Rows::of(&chat(4));
        let start = rows.events[rows.at("turn/start", 2)]["seq"].as_u64().unwrap() + offset;
        let mut marker = replacing(&rows, rows.at("user/message", 3), rows.at("assistant/message", 4));
        marker["surfaceOp"]["startSeq"] = start.into();
        marker["sourceEventSeqs"].as_array_mut().unwrap().insert(0, start.into());
        (marker["type"], marker["data"]) = ("user/message".into(), from_plugin(4, text("Gone")));
        rows.push(marker);
        rows.events.drain(rows.at("turn/start", 2)..=rows.at("turn/end", 2));
        let cured = Rows::decode(&rows.file().mend(true).bytes);
        assert!(cured.said().contains(&"two".to_owned()));
        assert_eq!(cured.sent().contains(&"2 user: two".to_owned()), !is_withdrawn, "{:?}", cured.sent());
    }
}

#[test]
fn the_end_of_an_older_generation_fills_a_hole_of_about_its_size() {
    for (added, is_recovered) in [(3, true), (4, false)] {
        let (old, new) = upgraded(two_turns, 3, 4);
        let settings = (0..added).fold(two_turns(4), |log, _| log.event("plan/mode", json!({"active": false})));
        let mut rows = Rows::of(&settings.prompt("three").reply("tres"));
        rows.events.drain(rows.at("turn/end", 1)..new.events.len() + added);
        let older = old.file();
        let (cured, _) = recover(&rows.file(), Relative::OlderGeneration(older.log.clone()), FaultKind::Hole);
        assert_eq!(cured.said().contains(&"dos".to_owned()), is_recovered, "{added}");
    }
}

#[test]
fn an_event_whose_data_is_null_is_taken_from_elsewhere_or_said_to_be_unreadable() {
    for format in FORMATS {
        let healthy = Rows::of(&chat(format));
        let mend = |kind, nth| {
            let mut rows = healthy.clone();
            rows.nth(kind, nth)["data"] = Value::Null;
            let mended = rows.file().mend(true);
            (Rows::decode(&mended.bytes).sent(), told(&mended.loss))
        };
        assert_eq!(mend("user/message", 2), (healthy.sent(), vec!["Recovered 2 >two".to_owned()]), "v{format}");
        assert_eq!(mend("tool/call", 1), (healthy.sent(), vec![]), "v{format}");
        assert_eq!(mend("turn/start", 3), (healthy.sent(), vec![]), "v{format}");
        let (sent, told) = mend("assistant/message", 1);
        assert!(sent == healthy.sent() || told.contains(&"Unreadable 1 one>".to_owned()), "v{format} {told:?}");
    }
}
