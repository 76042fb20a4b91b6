//! Intact files with events that DSH or its upgrade refuses.

use moorage_dsh::repair::Cure::{Auto, Consent};
use moorage_dsh::repair::Effect::{AfterUpgrade, Unopenable, Untidy};
use moorage_dsh::repair::{self, FaultKind, Installed, Loss, Surroundings};
use moorage_dsh::{Encoding, json, validity};
use serde_json::json;

use crate::support::{FORMATS, File, Rows, WHOLE, chat, frame, one_turn, refused_from};

/// A conversation with every kind of reference after `start`.
fn go_on(start: compose::LogBuilder) -> compose::LogBuilder {
    let log = start.prompt("one").title("Counting").tool("bash", json!({}), "listing").reply("uno");
    let log = log.event("command/run", json!({"commandId": "c", "name": "compact", "source": {"kind": "user"}}));
    let summary = log.next_seq() + 1;
    let log = log.compact("Summary");
    let log = log.event("command/done", json!({"commandId": "c", "kind": "success", "sourceEventSeq": summary}));
    let mut upload = json!({"sessionId": "chat", "throughSeq": log.next_seq() - 1});
    if log.header()["version"] != 0 {
        upload["sessionFormatVersion"] = log.header()["version"].clone();
    }
    log.event("session-log-deepseek/delivery-accepted", upload).fork("fork").prompt("two").reply("dos")
}

#[test]
fn from_v3_on_an_unknown_event_stays_and_becomes_ignorable() {
    for format in [3, 4] {
        let file = Rows::of(&chat(format).event("demo/note", json!({"a": 1}))).file();
        let marked = chat(format).event_with("demo/note", json!({"a": 1}), json!({"ignorable": true}));
        let refused = Surroundings { installed: Installed::Known, ..Surroundings::default() };
        assert_eq!(file.cure_in(&refused, (FaultKind::UnknownEvent, Unopenable, Consent)).0, Rows::of(&marked));
    }
}

#[test]
fn in_the_newest_format_it_may_be_dshs_own_and_the_cure_of_other_faults_leaves_it() {
    for installed in [Installed::Unknown, Installed::Newer] {
        let surroundings = Surroundings { installed, ..Surroundings::default() };
        let log = chat(4).event_with("voice/message", json!({"said": "hi"}), json!({"surfaceOp": "append"}));
        let healthy = Rows::of(&log.prompt("four").reply("cuatro"));
        assert_eq!(validity::check_bytes(&healthy.bytes(), Encoding::Zstd), []);
        let newer = (FaultKind::NewerEvent, Untidy, Consent);
        assert_eq!(healthy.file().faults_in(&surroundings), [newer]);
        let mut rows = healthy.clone();
        rows.nth("turn/start", 2)["by"] = "plugin".into();
        assert_eq!(rows.file().faults_in(&surroundings), [newer, (FaultKind::ExtraMember, Unopenable, Consent)]);
        assert_eq!(Rows::decode(&repair::mend(&rows.file().log, &surroundings).unwrap().bytes), healthy);
    }
}

#[test]
fn a_type_that_a_later_release_added_names_that_release() {
    let needs = |log: compose::LogBuilder| {
        repair::diagnose(&Rows::of(&log).file().log, &Surroundings::default()).unwrap().needs
    };
    let selection = json!({"provider": "p", "model": "m"});
    assert_eq!(needs(chat(0).event("model/selection", selection.clone())), Some(([0, 1, 2], "model/selection".into())));
    assert_eq!(needs(chat(0).event_with("model/selection", selection.clone(), json!({"ignorable": true}))), None);
    assert_eq!(needs(chat(4).event("model/selection", selection)), None);
    assert_eq!(needs(chat(4).event("team/mode", json!({}))), Some(([0, 2, 2], "team/mode".into())));
}

#[test]
fn before_v3_an_unknown_event_goes_and_every_reference_follows() {
    for format in [0, 1, 2] {
        for (envelope, effect) in [(json!({}), Unopenable), (json!({"ignorable": true}), AfterUpgrade)] {
            let blank = compose::LogBuilder::new(format, "chat");
            let file = Rows::of(&go_on(blank.clone().event_with("demo/note", json!({}), envelope))).file();
            let (rows, mended) = file.cure(FaultKind::UnknownEvent, effect, Consent);
            assert_eq!((rows, mended.loss), (Rows::of(&go_on(blank)), Loss { events: 1, ..Loss::default() }));
        }
    }
}

#[test]
fn only_the_logs_own_edit_marker_is_handed_back() {
    let mark = |log: compose::LogBuilder, parent: &str| {
        log.event_with("message-edit/version", json!({"sourceSessionId": parent}), json!({"ignorable": true}))
    };
    let child = mark(chat(0).fork("child"), "chat");
    let marker = |log| Rows::of(&log).file().cure(FaultKind::UnknownEvent, AfterUpgrade, Consent).1.edit_marker;
    assert_eq!(marker(mark(child.fork("grandchild"), "child")), Some(json!({"sourceSessionId": "child"})));
    assert_eq!(marker(child.fork("plain-fork")), None);
}

#[test]
fn extra_members_go_and_all_else_stays() {
    for format in [0, 1, 2] {
        let healthy = Rows::of(&chat(format).event("permission/preset", json!({"preset": "read-only"})));
        let mut rows = healthy.clone();
        rows.nth("permission/preset", 1)["data"]["origin"] = "plugin".into();
        rows.nth("user/message", 2)["data"]["source"]["a/b~"] = 1.into();
        rows.nth("agent/inbox/spliced", 1)["data"]["inserted"][0]["content"][0]["style"] = "bold".into();
        assert_eq!(rows.file().cure(FaultKind::ExtraMember, AfterUpgrade, Consent).0, healthy);
    }
    for format in FORMATS {
        let mut rows = Rows::of(&chat(format));
        rows.nth("turn/start", 2)["by"] = "plugin".into();
        rows.header["sandboxMode"] = "read-only".into();
        assert_eq!(rows.file().cure(FaultKind::ExtraMember, Unopenable, Consent).0, Rows::of(&chat(format)));
    }
}

#[test]
fn a_source_gets_the_kind_that_its_format_expects() {
    let with_source = |format, source| {
        let mut rows = Rows::of(&one_turn(format).prompt("two").context("Injected").reply("dos"));
        rows.nth("user/message", 3)["data"]["source"] = source;
        rows
    };
    let (own, plugin) = (json!({"kind": "demo"}), json!({"kind": "plugin", "plugin": "demo"}));
    let in_form = |form| json!({"kind": "plugin", "plugin": "demo", "form": form});
    for format in [0, 1, 2] {
        for refused in [own.clone(), in_form("banner"), in_form("notice")] {
            let (rows, _) = with_source(format, refused).file().cure(FaultKind::SourceKind, AfterUpgrade, Consent);
            assert_eq!(rows, with_source(format, plugin.clone()));
        }
    }
    assert_eq!([3, 4].map(|format| with_source(format, own.clone()).file().faults()), [[], []]);
    let (rows, _) = with_source(4, plugin).file().cure(FaultKind::SourceKind, Unopenable, Consent);
    assert_eq!(rows, with_source(4, json!({"kind": "plugin:demo"})));
}

#[test]
fn an_old_descriptor_gets_the_current_version() {
    let healthy = Rows::of(&chat(0).subagent("child", "Count").prompt("Count the files").reply("Three"));
    let mut rows = healthy.clone();
    rows.nth("subagent/descriptor", 1)["data"]["version"] = 2.into();
    assert_eq!(rows.file().cure(FaultKind::OldDescriptor, AfterUpgrade, Consent).0, healthy);
}

#[test]
fn an_empty_call_id_is_taken_from_where_it_survives() {
    for format in FORMATS {
        let mut rows = Rows::of(&chat(format));
        rows.nth("tool/result", 1)["data"]["message"]["source"]["callId"] = "".into();
        rows.nth("tool/call", 1)["data"]["callId"] = "".into();
        assert_eq!(rows.file().cure(FaultKind::EmptyCallId, Unopenable, Consent).0, Rows::of(&chat(format)));
    }
}

#[test]
fn calls_with_no_id_anywhere_are_paired_by_their_order() {
    for format in FORMATS {
        let log = one_turn(format).prompt("two").calls([("read", json!({})), ("bash", json!({}))]);
        let healthy = Rows::of(&log.result("file").result("listing").reply("dos"));
        let mut text = json::write(&json!(healthy.events));
        for call in healthy.data_of("tool/call") {
            text = text.replace(call["callId"].as_str().unwrap(), "");
        }
        let rows = Rows { events: serde_json::from_str(&text).unwrap(), ..healthy.clone() };
        let (rows, _) = rows.file().cure(FaultKind::EmptyCallId, Unopenable, Consent);
        let answered = rows.data_of("tool/result").into_iter().map(|it| &it["message"]["source"]["callId"]);
        assert!(rows.data_of("tool/call").into_iter().map(|it| &it["callId"]).eq(answered));
        assert_eq!(rows.said(), healthy.said());
    }
}

#[test]
fn half_a_character_is_replaced_while_the_model_is_still_sent_it() {
    for format in FORMATS {
        let cut = |log: compose::LogBuilder| {
            let text = String::from_utf8(log.bytes(Encoding::Plain).unwrap()).unwrap();
            let (header, events) = text.split_at(text.find('\n').unwrap() + 1);
            File::new(format, &[header, &events.replace('§', "\\ud83d")].map(frame).concat())
        };
        let log = one_turn(format).prompt("cut §").tool("bash", json!({}), "§").reply("§ too");
        let (rows, _) = cut(log.clone()).cure(FaultKind::LoneSurrogate, Unopenable, Consent);
        assert_eq!(rows.said()[2..], ["cut \u{FFFD}", "\u{FFFD}", "\u{FFFD} too"]);
        assert_eq!(cut(log.compact("Summary")).faults(), []);

        let named = |name| one_turn(format).prompt("two").tool(name, json!({}), "ok").reply("dos");
        let (rows, _) = cut(named("bash§")).cure(FaultKind::LoneSurrogate, Unopenable, Consent);
        assert_eq!(rows.data_of("tool/call")[0]["name"], "bash\u{FFFD}");
        assert_eq!(cut(named("bash\u{FFFD}")).faults(), []);
    }
}

#[test]
fn an_edited_reply_keeps_its_text_and_loses_its_chunks() {
    for format in FORMATS {
        let mut rows = Rows::of(&chat(format));
        rows.nth("assistant/message", 1)["data"]["message"]["content"][0]["text"] = "edited".into();
        if format == 4 {
            assert_eq!(rows.file().faults(), []);
        } else {
            assert_eq!(rows.file().cure(FaultKind::StaleStream, AfterUpgrade, Consent).0.said(), rows.said());
        }
    }
}

#[test]
fn a_stream_is_read_at_every_open_as_far_as_its_first_delta() {
    for format in [3, 4] {
        let mut rows = Rows::of(&chat(format));
        rows.nth("assistant/message", 1)["data"]["stream"][2] = json!({"time": 1});
        let later = if format == 3 { vec![(FaultKind::StaleStream, AfterUpgrade, Consent)] } else { Vec::new() };
        assert_eq!(rows.file().faults(), later);
        rows.nth("assistant/message", 1)["data"]["stream"][0] = json!({"time": 1});
        assert_eq!(rows.file().cure(FaultKind::StaleStream, Unopenable, Consent).0.said(), WHOLE);
    }
}

#[test]
fn a_chunk_that_counts_tokens_has_both_counts() {
    let mut rows = Rows::of(&chat(0));
    let usage = rows.events.iter_mut().find_map(|event| event.pointer_mut("/data/chunk/usage")).unwrap();
    usage.as_object_mut().unwrap().shift_remove("outputTokens");
    assert_eq!(rows.file().cure(FaultKind::BrokenRule, Unopenable, Consent).0.said(), WHOLE);
}

#[test]
fn a_chunk_counts_whole_tokens() {
    for key in ["inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens"] {
        for count in [json!(1.5), json!(-1)] {
            let mut rows = Rows::of(&chat(0));
            rows.events.iter_mut().find_map(|event| event.pointer_mut("/data/chunk/usage")).unwrap()[key] = count;
            assert_eq!(rows.file().cure(FaultKind::BrokenRule, Unopenable, Consent).0.said(), WHOLE);
        }
    }
}

#[test]
fn a_compaction_replaces_whole_tokens() {
    for format in FORMATS {
        let claiming = |count| {
            let mut rows = Rows::of(&chat(format).compact("Summary"));
            rows.nth("compaction/summary", 1)["data"]["shadowedTokenCount"] = count;
            rows.file()
        };
        for count in [json!(10.5), json!({})] {
            let (rows, _) = claiming(count).cure(FaultKind::BrokenRule, Unopenable, Consent);
            assert_eq!(rows.data_of("compaction/summary")[0]["shadowedTokenCount"], 0);
        }
        for count in [json!("12"), json!(null)] {
            assert!(claiming(count).faults().iter().all(|(_, effect, _)| *effect == AfterUpgrade));
        }
    }
}

#[test]
fn a_wrong_setting_stops_an_open_only_while_it_is_the_last() {
    for format in FORMATS {
        let wrong = chat(format).event("plan/mode", json!({"active": "yes"}));
        assert_eq!(Rows::of(&wrong).file().cure(FaultKind::BrokenRule, Unopenable, Consent).0, Rows::of(&chat(format)));
        let expected = if format < 3 { vec![(FaultKind::BrokenRule, AfterUpgrade, Consent)] } else { Vec::new() };
        assert_eq!(Rows::of(&wrong.event("plan/mode", json!({"active": true}))).file().faults(), expected);
    }
}

#[test]
fn a_splice_is_fitted_to_the_inbox() {
    for format in FORMATS {
        let healthy = Rows::of(&chat(format));
        for (nth, key) in [(3, "start"), (4, "removedCount")] {
            let mut rows = healthy.clone();
            rows.nth("agent/inbox/spliced", nth)["data"][key] = 7.into();
            assert_eq!(rows.file().cure(FaultKind::BrokenInbox, Unopenable, Consent).0, healthy);
        }
        let mut rows = healthy.clone();
        rows.blank("agent/inbox/spliced", 3);
        let (rows, _) = rows.file().cure(FaultKind::BrokenInbox, Unopenable, Consent);
        assert_eq!((rows.said(), rows.queued()), (healthy.said(), 0));
    }
}

#[test]
fn a_copy_under_a_new_id_loses_the_upload_marks_of_the_old() {
    for format in [2, 3, 4] {
        let upload = json!({"sessionId": "other", "throughSeq": 0, "sessionFormatVersion": format});
        let file = Rows::of(&chat(format).event("session-log-deepseek/delivery-accepted", upload)).file();
        assert_eq!(file.cure(FaultKind::BrokenRule, refused_from(4, format), Consent).0, Rows::of(&chat(format)));
    }
}

#[test]
fn several_kinds_are_cured_at_once() {
    let mut rows = Rows::of(&chat(0).event_with("demo/note", json!({}), json!({"ignorable": true})));
    rows.nth("user/message", 2)["data"]["source"] = json!({"kind": "demo"});
    rows.nth("user/message", 2)["data"]["pinned"] = true.into();
    rows.events.insert(rows.at("turn/end", 1), rows.events[1].clone());
    let file = File::new(0, &[rows.bytes(), vec![0; 100]].concat());
    assert_eq!(
        file.faults(),
        [
            (FaultKind::TrailingZeros, Unopenable, Auto),
            (FaultKind::RepeatedBatch, Unopenable, Auto),
            (FaultKind::UnknownEvent, AfterUpgrade, Consent),
            (FaultKind::ExtraMember, AfterUpgrade, Consent),
            (FaultKind::SourceKind, AfterUpgrade, Consent),
        ]
    );
    assert_eq!(File::new(0, &file.mend(false).bytes).faults(), file.faults()[2..]);
    let mended = file.mend(true).bytes;
    assert_eq!(Rows::decode(&mended).said(), WHOLE);
    assert_eq!(File::new(0, &mended).faults(), []);
}
