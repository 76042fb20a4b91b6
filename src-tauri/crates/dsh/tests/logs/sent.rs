//! What the model is sent and what the page draws, before and after a repair.

use compose::Attachment;
use moorage_dsh::log::WITHDRAWN;
use moorage_dsh::repair::Cure::{self, Consent};
use moorage_dsh::repair::Effect::{AfterUpgrade, Unopenable, Untidy, Until};
use moorage_dsh::repair::{self, DifferenceKind, FaultKind, Installed, Surroundings};
use moorage_dsh::{Home, json};
use serde_json::{Value, json};

use crate::support::{FORMATS, File, Rows, chat, frame, one_turn, refused_from, told, two_turns};

const SENT: [&str; 8] = [
    "1 user: one",
    "1 assistant: uno",
    "2 user: two",
    r#"2 assistant: bash{"command":"ls"}"#,
    "2 tool: listing",
    "2 assistant: dos",
    "3 user: three",
    "3 assistant: tres",
];

pub fn text(text: &str) -> Value {
    json!([{"type": "text", "text": text}])
}

/// The envelope of an event that replaces the messages from one event to another.
pub fn replacing(rows: &Rows, first: usize, last: usize) -> Value {
    let messages = rows.events[first..=last].iter().filter(|event| event.get("surfaceOp").is_some());
    let seqs: Vec<_> = messages.map(|event| &event["seq"]).collect();
    let [start, end] = if rows.format() < 3 { ["start", "end"] } else { ["startSeq", "endSeq"] };
    json!({"surfaceOp": {"op": "replace", start: seqs[0], end: seqs.last()}, "sourceEventSeqs": seqs})
}

fn reply_at_step_0(format: u32, content: Value) -> Value {
    let source = json!({"kind": "model", "provider": "plugin", "model": "rewind"});
    let mut data = json!({"turn": 3, "step": 0, "message": {"id": "m", "role": "assistant", "content": content, "source": source}});
    if format >= 2 {
        data["stream"] = json!([]);
    }
    data
}

pub fn from_plugin(format: u32, content: Value) -> Value {
    let source = if format < 4 { json!({"kind": "plugin", "plugin": "demo"}) } else { json!({"kind": "plugin:demo"}) };
    json!({"id": "m", "role": "user", "content": content, "source": source})
}

/// A plugin has replaced the second and the third turn with a reply, and a fourth has followed.
pub fn rewound(format: u32, content: Value) -> Rows {
    let rows = Rows::of(&chat(format));
    let envelope = replacing(&rows, rows.at("user/message", 2), rows.at("assistant/message", 4));
    Rows::of(
        &chat(format)
            .event_with("assistant/message", reply_at_step_0(format, content), envelope)
            .prompt("four")
            .reply("cuatro"),
    )
}

#[test]
fn a_fraction_of_a_token_or_fewer_than_none_keeps_every_release_from_opening_the_log() {
    let keys = ["inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens"];
    for (format, key) in FORMATS.into_iter().flat_map(|format| keys.map(|key| (format, key))) {
        for count in [json!(1.5), json!(-1)] {
            let mut rows = Rows::of(&chat(format));
            rows.nth("assistant/message", 1)["data"]["usage"][key] = count;
            let (rows, mended) = rows.file().cure(FaultKind::BrokenRule, Unopenable, Consent);
            assert!(rows.data_of("assistant/message")[0]["usage"][key].is_null(), "v{format} {key}");
            assert_eq!((rows.sent(), told(&mended.loss)), (SENT.map(String::from).into(), vec![]));
        }
    }
}

#[test]
fn a_lost_provider_is_taken_from_the_reply_or_else_the_header_before() {
    for format in FORMATS {
        let healthy = Rows::of(&chat(format));
        let header = healthy.data_of("request/header")[0].clone();
        let names = |rows: &Rows| {
            let config = &rows.data_of("request/header").pop().unwrap()["header"]["config"];
            ["provider", "model"].map(|key| config[key].clone())
        };
        let mut answered = healthy.clone();
        answered.nth("request/header", 1)["data"]["header"]["config"] = json!({});
        let mut lost = header.clone();
        lost["header"]["config"] = json!({});
        let unanswered = Rows::of(&chat(format).prompt("four").event("request/header", lost));
        for rows in [answered, unanswered] {
            assert_eq!(names(&rows.file().cure(FaultKind::BrokenRule, Unopenable, Consent).0), names(&healthy));
        }
    }
}

#[test]
fn pairing_a_call_that_a_crash_left_open_says_how_dshs_note_on_it_changes() {
    for format in FORMATS {
        let mut rows = Rows::of(&chat(format));
        rows.events.truncate(rows.at("tool/call", 1) + 1);
        rows.nth("tool/call", 1)["data"]["callId"] = "another".into();
        let (_, mended) = rows.file().cure(FaultKind::EventOrder, refused_from(4, format), Consent);
        let told = told(&mended.loss);
        let is_the_note =
            |it: &str| it.contains("interrupted before the Harness") && it.contains("interrupted after it");
        assert!(matches!(&told[..], [only] if only.starts_with("Changed 2") && is_the_note(only)), "{told:?}");
    }
}

#[test]
fn withdrawn_turns_stay_withdrawn_and_keep_their_numbers() {
    for format in FORMATS {
        let (rows, mended) =
            rewound(format, json!([])).file().cure(FaultKind::PluginRewind, refused_from(2, format), Consent);
        let placeholder = format!("2 user: {WITHDRAWN}");
        assert_eq!(rows.sent(), [SENT[0], SENT[1], &placeholder, "4 user: four", "4 assistant: cuatro"]);
        assert_eq!(told(&mended.loss), [format!("Added 2 >{WITHDRAWN}")]);
        assert_eq!(rows.said().len(), 9, "the withdrawn messages are still in the log");

        let (rows, mended) =
            rewound(format, text("In short")).file().cure(FaultKind::PluginRewind, refused_from(2, format), Consent);
        assert_eq!(rows.sent()[2], "2 user: In short");
        assert_eq!(told(&mended.loss), ["Changed 2 In short>In short"], "it is no longer the model that says it");
    }
}

#[test]
fn a_withdrawal_stands_however_its_plugin_worded_it() {
    type Rewording = fn(&mut Value, [Value; 2]);
    let rewordings: [Rewording; 6] = [
        |event, _| event["surfaceOp"] = "replace".into(),
        |event, _| _ = event.as_object_mut().unwrap().shift_remove("surfaceOp"),
        |event, _| event["surfaceOp"]["op"] = "withdraw".into(),
        |event, _| {
            let seqs = event.as_object_mut().unwrap().shift_remove("sourceEventSeqs").unwrap();
            event["surfaceOp"] = json!({"op": "replace", "startSeq": seqs[0], "end": seqs[5]});
        },
        |event, [start, end]| {
            event.as_object_mut().unwrap().shift_remove("sourceEventSeqs");
            event["surfaceOp"] = json!({"op": "replace", "start": start, "end": end});
        },
        |event, _| (event["type"], event["data"]) = ("rewind/marker".into(), json!({})),
    ];
    let surroundings = Surroundings { installed: Installed::Known, ..Surroundings::default() };
    for (format, reword) in FORMATS.into_iter().flat_map(|format| rewordings.map(|it| (format, it))) {
        let mut rows = rewound(format, json!([]));
        let expected = Rows::decode(&rows.file().mend(true).bytes).sent();
        let turns = [rows.at("turn/start", 2), rows.at("turn/end", 3)].map(|at| rows.events[at]["seq"].clone());
        reword(rows.nth("assistant/message", 5), turns);
        let mended = repair::mend(&rows.file().log, &surroundings).unwrap();
        assert_eq!((Rows::decode(&mended.bytes).sent(), told(&mended.loss).len()), (expected, 1), "v{format}");
    }
}

#[test]
fn a_replacement_that_names_nothing_is_said_to_and_a_summary_finds_its_place() {
    for format in FORMATS {
        let mut rows = rewound(format, json!([]));
        let marker = rows.nth("assistant/message", 5);
        (marker["surfaceOp"], marker["sourceEventSeqs"]) = (json!({"op": "replace"}), json!([]));
        assert_eq!(told(&rows.file().mend(true).loss), ["Uncertain 3 >"]);

        let healthy = Rows::of(&chat(format).compact("Summary"));
        let mut rows = healthy.clone();
        rows.nth("user/message", 4)
            .as_object_mut()
            .unwrap()
            .retain(|key, _| key != "surfaceOp" && key != "sourceEventSeqs");
        assert_eq!(rows.file().cure(FaultKind::BrokenRule, Unopenable, Consent).0.sent(), healthy.sent());
    }
}

#[test]
fn a_prompt_that_still_waits_is_judged_as_one_that_is_sent() {
    let mut prompt = from_plugin(4, json!([{"type": "plugin:card"}]));
    prompt["source"] = json!({"kind": "user"});
    let queued = chat(4).event("agent/inbox/spliced", json!({"target": "next-turn", "start": 0, "inserted": [prompt]}));
    let (_, mended) = Rows::of(&queued).file().cure(FaultKind::RefusedContent, Unopenable, Consent);
    assert_eq!(told(&mended.loss), ["Added 4 >[card block]", "Lost 4 [plugin:card]>"]);
    let cancel = json!({"target": "next-turn", "start": 0, "removedCount": 1, "inserted": [], "outcome": "canceled"});
    assert_eq!(Rows::of(&queued.event("agent/inbox/spliced", cancel)).file().faults(), []);
}

#[test]
fn a_replaced_reply_is_sent_with_its_new_text_even_under_a_later_compaction() {
    for format in FORMATS {
        let rows = Rows::of(&chat(format));
        let envelope = replacing(&rows, rows.at("assistant/message", 1), rows.at("assistant/message", 1));
        let mut rows =
            Rows::of(&chat(format).event_with("assistant/message", reply_at_step_0(format, text("eins")), envelope));
        let (cured, mended) = rows.file().cure(FaultKind::PluginRewind, refused_from(2, format), Consent);
        assert_eq!((cured.sent(), told(&mended.loss)), (rows.sent(), vec![]));
        assert_eq!(cured.sent()[1], "1 assistant: eins");

        let seqs = [rows.at("user/message", 1), rows.events.len() - 1].map(|at| rows.events[at]["seq"].clone());
        let [start, end] = if format < 3 { ["start", "end"] } else { ["startSeq", "endSeq"] };
        let operation = json!({"op": "replace", start: seqs[0], end: seqs[1]});
        rows.push(json!({"type": "user/message", "data": from_plugin(format, text("Summary")), "surfaceOp": operation, "sourceEventSeqs": seqs}));
        let (cured, mended) = rows.file().cure(FaultKind::PluginRewind, refused_from(2, format), Consent);
        assert_eq!((cured.sent(), told(&mended.loss)), (rows.sent(), vec![]));
    }
}

#[test]
fn an_empty_message_gets_a_placeholder_where_it_would_be_sent() {
    for (format, content) in FORMATS.into_iter().flat_map(|format| [(format, json!([])), (format, text(""))]) {
        let rows = Rows::of(&chat(format));
        let envelope = replacing(&rows, rows.at("user/message", 3), rows.at("assistant/message", 4));
        let file = Rows::of(&chat(format).event_with("user/message", from_plugin(format, content), envelope)).file();
        if format == 4 {
            assert_eq!(file.faults(), []);
            continue;
        }
        let (rows, mended) = file.cure(FaultKind::RefusedContent, Until(4), Consent);
        assert_eq!(rows.sent()[5..], [SENT[5], &format!("3 user: {WITHDRAWN}")]);
        assert_eq!(told(&mended.loss), [format!("Changed 3 >{WITHDRAWN}")]);
    }
}

#[test]
fn a_plugins_block_becomes_text_with_all_that_it_says() {
    for (format, kind) in FORMATS.into_iter().flat_map(|it| ["user/message", "tool/result"].map(|kind| (it, kind))) {
        let mut rows = Rows::of(&chat(format));
        let card = json!({"type": "demo-card", "title": "Weather", "rows": [{"text": "Sunny"}], "png": "A".repeat(4097), "key": "B".repeat(4096)});
        rows.content(kind, 1).as_array_mut().unwrap().push(card);
        let (rows, mended) = rows.file().cure(FaultKind::RefusedContent, refused_from(4, format), Consent);
        let expected =
            format!("[demo-card block]\ntitle: Weather\nSunny\npng: (4097 bytes of data)\nkey: {}", "B".repeat(4096));
        assert_eq!(rows.sent().iter().filter(|line| line.ends_with(&expected)).count(), 1, "{:?}", rows.sent());
        assert_eq!(mended.loss.differences.iter().map(|it| it.kind).collect::<Vec<_>>(), [DifferenceKind::Changed]);
    }
}

#[test]
fn what_is_no_longer_sent_or_may_be_a_newer_dshs_own_is_left_alone() {
    let with_block = |log: compose::LogBuilder, kind: &str| {
        let mut rows = Rows::of(&log);
        rows.content("user/message", 1).as_array_mut().unwrap().push(json!({"type": kind}));
        rows
    };
    assert_eq!(with_block(chat(4).compact("Summary"), "demo-card").file().faults(), []);
    let newer = Surroundings { installed: Installed::Newer, ..Surroundings::default() };
    let audio = with_block(chat(4), "audio");
    assert_eq!(audio.file().faults_in(&newer), [(FaultKind::NewerBlock, Untidy, Consent)]);
    assert_eq!(Rows::decode(&repair::mend(&audio.file().log, &newer).unwrap().bytes), audio);
    with_block(chat(4), "plugin:card").file().cure_in(&newer, (FaultKind::RefusedContent, Unopenable, Consent));
}

#[test]
fn text_in_a_wrong_shape_is_reshaped_and_sent_whole() {
    type Shape = fn(Value) -> Value;
    let shapes: [Shape; 5] = [
        |content| json!([content]),
        |content| content[0]["text"].clone(),
        |content| json!([content[0]["text"]]),
        |content| content[0].clone(),
        |content| json!([{"type": "text", "text": content}]),
    ];
    for (format, shape) in FORMATS.into_iter().flat_map(|format| shapes.map(|shape| (format, shape))) {
        for kind in ["user/message", "assistant/message", "tool/result"] {
            let mut rows = Rows::of(&chat(format));
            *rows.content(kind, 1) = shape(rows.content(kind, 1).take());
            let faults = rows.file().faults();
            assert_eq!(faults.iter().map(|it| it.0).collect::<Vec<_>>(), [FaultKind::WrongShape], "v{format} {kind}");
            let (rows, mended) = rows.file().cure(faults[0].0, faults[0].1, Consent);
            assert_eq!(rows.sent(), SENT);
            // Before v4 DSH passes over what is not a block, so that its text is new to the model.
            assert!(format < 4 || told(&mended.loss).is_empty(), "{:?}", mended.loss);
        }
    }
}

#[test]
fn a_nameless_call_gets_its_name_back_from_wherever_it_survives() {
    for format in FORMATS {
        let healthy = Rows::of(&chat(format));
        let mut rows = healthy.clone();
        rows.content("assistant/message", 2)[0]["name"] = "".into();
        rows.nth("tool/call", 1)["data"]["name"] = "".into();
        assert_eq!(rows.file().cure(FaultKind::NamelessCall, Unopenable, Consent).0, healthy, "from its chunks");

        let events = json::write(&json!(healthy.events)).replace(r#""name":"bash""#, r#""name":"""#);
        let rows = Rows { events: serde_json::from_str(&events).unwrap(), ..healthy };
        let (rows, mended) = rows.file().cure(FaultKind::NamelessCall, Unopenable, Consent);
        assert_eq!(rows.sent()[3..5], [r#"2 assistant: unknown_tool{"command":"ls"}"#, SENT[4]]);
        assert_eq!(told(&mended.loss), [r#"Changed 2 ({"command":"ls"})>unknown_tool({"command":"ls"})"#]);
    }
}

#[test]
fn a_repeated_call_id_is_called_that_and_each_result_stays_with_its_call() {
    for format in FORMATS {
        let in_one_reply = one_turn(format).prompt("two").calls([("read", json!({})), ("bash", json!({}))]);
        let in_two_turns = two_turns(format).prompt("three").tool("read", json!({}), "file").reply("tres");
        let page = if format < 4 { Until(4) } else { Untidy };
        for (log, effect) in
            [(in_one_reply.result("file").result("listing").reply("dos"), Unopenable), (in_two_turns, page)]
        {
            let healthy = Rows::of(&log);
            let [first, second] = [0, 1].map(|at| healthy.data_of("tool/call")[at]["callId"].as_str().unwrap());
            let events = serde_json::from_str(&json::write(&json!(healthy.events)).replace(second, first)).unwrap();
            let (rows, mended) =
                Rows { events, ..healthy.clone() }.file().cure(FaultKind::RepeatedCallId, effect, Consent);
            assert_eq!((rows.sent(), told(&mended.loss)), (healthy.sent(), vec![]));
        }
    }
}

#[test]
fn a_result_with_a_wrong_id_or_no_announcement_is_paired_again() {
    for format in FORMATS {
        let healthy = Rows::of(&chat(format));
        let mut wrong_id = healthy.clone();
        let id = healthy.data_of("tool/call")[0]["callId"].as_str().unwrap();
        let result = wrong_id.nth("tool/result", 1);
        *result = serde_json::from_str(&result.to_string().replace(id, "other")).unwrap();
        assert_eq!(wrong_id.file().cure(FaultKind::EventOrder, Unopenable, Consent).0, healthy);

        let mut unannounced = healthy.clone();
        unannounced.blank("assistant/message", 2);
        let (rows, mended) = unannounced.file().cure(FaultKind::EventOrder, Unopenable, Consent);
        assert_eq!(rows.sent(), SENT);
        assert_eq!(told(&mended.loss), [r#"Recovered 2 >bash({"command":"ls"})"#]);
    }
}

#[test]
fn a_result_that_a_replacement_parted_from_its_call_is_sent_as_text() {
    for format in FORMATS {
        let rows = Rows::of(&chat(format));
        let envelope = replacing(&rows, rows.at("user/message", 2), rows.at("assistant/message", 2));
        let rows = Rows::of(&chat(format).event_with("user/message", from_plugin(format, text("Summary")), envelope));
        let (rows, mended) = rows.file().cure(FaultKind::EventOrder, Unopenable, Consent);
        assert!(rows.sent()[3].starts_with("2 user: [") && rows.sent()[3].ends_with("]\nlisting"), "{:?}", rows.sent());
        assert!(matches!(&told(&mended.loss)[..], [only] if only.starts_with("Changed 2 listing>")));
    }
}

#[test]
fn a_message_between_a_call_and_its_result_follows_the_result() {
    for format in FORMATS {
        let log = one_turn(format).prompt("two").call("bash", json!({}));
        let log = log.event_with("user/message", from_plugin(format, text("Note")), json!({"surfaceOp": "append"}));
        let file = Rows::of(&log.result("listing").reply("dos")).file();
        if format == 4 {
            assert_eq!(file.faults(), []);
        } else {
            let (rows, mended) = file.cure(FaultKind::EventOrder, Unopenable, Consent);
            assert_eq!(rows.sent()[4..6], ["2 tool: listing", "2 user: Note"]);
            assert_eq!(told(&mended.loss), ["Moved 2 Note>"]);
        }
    }
}

#[test]
fn a_reply_that_a_plugin_put_between_two_turns_changes_no_turns_number() {
    for (format, content) in FORMATS.into_iter().flat_map(|format| [(format, json!([])), (format, text("Aside"))]) {
        let log = chat(format).event_with(
            "assistant/message",
            reply_at_step_0(format, content),
            json!({"surfaceOp": "append"}),
        );
        let rows = Rows::of(&log.prompt("four").reply("cuatro"));
        let (cured, mended) = rows.file().cure(FaultKind::EventOrder, refused_from(4, format), Consent);
        assert_eq!((cured.sent(), told(&mended.loss)), (rows.sent(), vec![]));
    }
}

#[test]
fn a_block_without_its_content_stops_the_opening_even_under_a_compaction() {
    for (format, block) in
        FORMATS.into_iter().flat_map(|format| [json!({"type": "text"}), Value::Null].map(|it| (format, it)))
    {
        let healthy = Rows::of(&chat(format).compact("Summary"));
        let mut rows = healthy.clone();
        rows.content("user/message", 1).as_array_mut().unwrap().push(block);
        assert_eq!(rows.file().cure(FaultKind::WrongShape, Unopenable, Consent).0, healthy);
    }
}

#[test]
fn a_number_for_text_stops_the_opening() {
    for format in FORMATS {
        let mut rows = Rows::of(&chat(format));
        rows.content("user/message", 1).as_array_mut().unwrap().push(json!({"type": "text", "text": 0}));
        assert_eq!(rows.file().cure(FaultKind::WrongShape, Unopenable, Consent).0.sent()[0], "1 user: one0");
    }
}

#[test]
fn a_result_that_lies_directly_in_its_event_stays_a_failed_result() {
    let mut rows = Rows::of(&chat(4));
    let data = &mut rows.nth("tool/result", 1)["data"];
    let message = data.as_object_mut().unwrap().shift_remove("message").unwrap();
    (data["content"], data["callId"], data["isError"]) =
        (message["content"].clone(), message["toolCallId"].clone(), true.into());
    let cured = Rows::decode(&rows.file().mend(true).bytes);
    assert_eq!(
        (cured.sent(), &cured.data_of("tool/result")[0]["message"]["isError"]),
        (SENT.map(String::from).to_vec(), &json!(true))
    );
}

#[test]
fn a_message_that_has_lost_its_seq_or_its_type_keeps_its_place() {
    for (format, key) in FORMATS.into_iter().flat_map(|format| [(format, "seq"), (format, "type")]) {
        let mut rows = Rows::of(&chat(format));
        rows.nth("assistant/message", 1)[key] = Value::Null;
        assert_eq!(rows.file().cure(FaultKind::BrokenRule, Unopenable, Consent).0, Rows::of(&chat(format)));
    }
}

#[test]
fn an_open_call_that_a_plugin_withdrew_gets_no_result_of_its_own() {
    for format in FORMATS {
        let log = one_turn(format).prompt("two").call("bash", json!({}));
        let rows = Rows::of(&log);
        let envelope = replacing(&rows, rows.at("user/message", 2), rows.at("assistant/message", 2));
        let rows = Rows::of(&log.event_with("user/message", from_plugin(format, text("Summary")), envelope));
        let (cured, _) = rows.file().cure(FaultKind::EventOrder, Unopenable, Consent);
        assert!(cured.sent().iter().all(|line| !line.contains(" tool: ")) && cured.sent().starts_with(&rows.sent()));
    }
}

#[test]
fn calls_in_a_nested_list_are_paired_like_any_others() {
    for format in FORMATS {
        let mut rows = Rows::of(&chat(format));
        *rows.content("assistant/message", 2) = json!([rows.content("assistant/message", 2)]);
        assert_eq!(Rows::decode(&rows.file().mend(true).bytes).sent(), SENT);
    }
}

#[test]
fn the_page_gets_a_reason_for_every_end_and_an_id_for_every_prompt() {
    for format in FORMATS {
        let healthy = Rows::of(&chat(format));
        let mut rows = healthy.clone();
        rows.nth("turn/end", 2)["data"]["reason"] = Value::Null;
        assert_eq!(rows.file().cure(FaultKind::Undrawable, Unopenable, Consent).0, healthy);

        let mut rows = healthy.clone();
        rows.nth("user/message", 3)["data"]["id"] = rows.nth("user/message", 1)["data"]["id"].clone();
        let (rows, mended) =
            rows.file().cure(FaultKind::Undrawable, if format < 4 { Until(4) } else { Untidy }, Consent);
        assert_eq!((rows.sent(), told(&mended.loss)), (healthy.sent(), vec![]));
    }
}

#[test]
fn an_early_form_hides_no_later_fault() {
    let mut rows = Rows::of(&chat(0));
    let reply = rows.nth("assistant/message", 1);
    let mut message = reply["data"].as_object_mut().unwrap().shift_remove("message").unwrap();
    reply["data"]["content"] = message["content"].take();
    reply["data"]["provenance"] =
        json!({"provider": message["source"]["provider"], "model": message["source"]["model"]});
    reply.as_object_mut().unwrap().shift_remove("sourceEventSeqs");
    let (cured, mended) = rows.file().cure(FaultKind::EarlyForm, AfterUpgrade, Consent);
    assert_eq!((cured.sent(), told(&mended.loss)), (Rows::of(&chat(0)).sent(), vec![]));
    rows.nth("user/message", 3)["data"]["pinned"] = true.into();
    assert_eq!(
        rows.file().faults().iter().map(|it| it.0).collect::<Vec<_>>(),
        [FaultKind::EarlyForm, FaultKind::ExtraMember]
    );
}

#[test]
fn any_spelling_of_the_same_json_is_judged_and_mended_alike() {
    let rows = rewound(0, json!([]));
    let respell = |event: &Value| {
        let line = json::write(event).replacen('{', r#"{"type": "first", "data": 1, "#, 1);
        let numbers =
            event["sourceEventSeqs"].as_array().into_iter().flatten().filter(|_| event["surfaceOp"].is_object());
        numbers.fold(line, |line, seq| line.replace(&format!("\"start\":{seq},"), &format!("\"st\\u0061rt\":{seq}.0,")))
            + "\n"
    };
    let file = File::new(
        0,
        &[frame(&format!("{}\n", rows.header)), frame(&rows.events.iter().map(respell).collect::<String>())].concat(),
    );
    assert_eq!(
        file.cure(FaultKind::PluginRewind, AfterUpgrade, Consent).0.sent(),
        Rows::decode(&rows.file().mend(true).bytes).sent()
    );
}

#[test]
fn a_long_list_of_differences_counts_the_rest() {
    for (turns, listed, rest) in [(200, 200, None), (201, 201, Some(1))] {
        let mut rows = Rows::of(
            &(0..turns).fold(compose::LogBuilder::new(4, "chat"), |log, _| log.prompt(&"é".repeat(200)).reply("ok")),
        );
        for event in rows.events.iter_mut().filter(|event| event["type"] == "user/message") {
            event["data"]["content"].as_array_mut().unwrap().push(json!({"type": "card"}));
        }
        let differences = rows.file().mend(true).loss.differences;
        let last = differences.last().filter(|it| it.kind == DifferenceKind::More);
        assert_eq!((differences.len(), last.map(|it| it.count)), (listed, rest));
        assert_eq!(
            differences[0].after,
            format!("…{} [card block]", "é".repeat(30)),
            "it quotes from shortly before the change"
        );
    }
}

mod images {
    use super::*;

    /// Only its header, which is all that DSH looks at.
    fn png(width: u32, height: u32) -> Vec<u8> {
        [
            &b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"[..],
            &width.to_be_bytes(),
            &height.to_be_bytes(),
            &[8, 2, 0, 0, 0, 0, 0, 0, 0],
        ]
        .concat()
    }

    struct Shot {
        rows: Rows,
        home: Home,
        file: std::path::PathBuf,
        _directory: tempfile::TempDir,
    }

    fn shot(format: u32, bytes: &[u8], go_on: fn(compose::LogBuilder) -> compose::LogBuilder) -> Shot {
        let (directory, image) = (tempfile::tempdir().unwrap(), Attachment::png("shot.png", bytes, 30, 20));
        let home = Home::new(directory.path());
        let file = home.attachment_file(&image.sha256());
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(&file, bytes).unwrap();
        let rows = Rows::of(&go_on(one_turn(format).prompt_with("Look", &[image]).reply("Seen")));
        Shot { rows, home, file, _directory: directory }
    }

    impl Shot {
        fn surroundings(&self) -> Surroundings<'_> {
            Surroundings { home: Some(&self.home), ..Surroundings::default() }
        }

        fn reference(&mut self) -> &mut Value {
            let blocks = self.rows.content("user/message", 2).as_array_mut().unwrap();
            &mut blocks.iter_mut().find(|block| block["type"] == "image").unwrap()["attachment"]
        }

        #[track_caller]
        fn cure(&self) -> (Rows, Vec<String>) {
            let (rows, mended) =
                self.rows.file().cure_in(&self.surroundings(), (FaultKind::BadAttachment, Unopenable, Consent));
            (rows, told(&mended.loss))
        }
    }

    #[test]
    fn a_wrong_reference_is_corrected_from_the_bytes() {
        let wrong = [
            ("mediaType", json!("image/gif")),
            ("mediaType", json!(7)),
            ("bytes", json!(1)),
            ("width", json!(20)),
            ("height", Value::Null),
        ];
        for (format, (key, value)) in FORMATS.into_iter().flat_map(|format| wrong.clone().map(|it| (format, it))) {
            let mut shot = shot(format, &png(30, 20), |log| log);
            let healthy = shot.rows.clone();
            assert_eq!(healthy.file().faults_in(&shot.surroundings()), []);
            shot.reference()[key] = value;
            assert_eq!(shot.cure(), (healthy, vec![]));
        }
    }

    #[test]
    fn images_that_dsh_left_out_for_a_wrong_length_are_listed() {
        let room = (20 << 20) / 4 * 3;
        for (bytes, was_left_out) in [(None, true), (Some(room), false), (Some(room + 1), true)] {
            for format in FORMATS {
                let mut shot = shot(format, &png(30, 20), |log| log);
                let reference = shot.reference().as_object_mut().unwrap();
                reference.shift_remove("bytes");
                reference.extend(bytes.map(|bytes| ("bytes".to_owned(), json!(bytes))));
                let was_left_out = was_left_out && (format == 0 || (format < 4 && bytes.is_none()));
                let expected = if was_left_out { vec!["Added 2 >[shot.png]"] } else { vec![] };
                let effect = if bytes.is_none() && format < 4 { AfterUpgrade } else { Unopenable };
                let (_, mended) =
                    shot.rows.file().cure_in(&shot.surroundings(), (FaultKind::BadAttachment, effect, Consent));
                assert_eq!(told(&mended.loss), expected, "v{format} {bytes:?}");
            }
        }
    }

    #[test]
    fn text_in_a_list_beside_an_image_fails_every_turn() {
        for format in FORMATS {
            let mut shot = shot(format, &png(30, 20), |log| log);
            let healthy = shot.rows.sent();
            let blocks = shot.rows.content("user/message", 2).as_array_mut().unwrap();
            blocks.iter_mut().find(|block| block["type"] == "text").unwrap()["text"] = json!(["Look"]);
            let fault = (FaultKind::WrongShape, Unopenable, Consent);
            assert_eq!(shot.rows.file().cure_in(&shot.surroundings(), fault).0.sent(), healthy);
        }
    }

    #[test]
    fn a_note_takes_the_place_of_bytes_that_cannot_be_had() {
        type Damage = fn(&mut Shot);
        let damages: [Damage; 3] = [
            |shot| std::fs::remove_file(&shot.file).unwrap(),
            |shot| std::fs::write(&shot.file, png(30, 21)).unwrap(),
            |shot| shot.reference()["attachmentId"] = "sha256:../../etc".into(),
        ];
        for (format, damage) in FORMATS.into_iter().flat_map(|format| damages.map(|damage| (format, damage))) {
            let mut shot = shot(format, &png(30, 20), |log| log);
            damage(&mut shot);
            let (rows, told) = shot.cure();
            assert!(
                rows.sent()[2].contains("Look")
                    && rows.sent()[2].contains(r#"[The image "shot.png" is no longer available.]"#)
            );
            assert!(matches!(&told[..], [only] if only.starts_with("Changed 2")), "{told:?}");
        }
        assert_eq!(shot(4, b"not an image", |log| log).cure().1.len(), 1);
    }

    #[test]
    fn an_image_that_is_no_longer_read_may_be_gone() {
        let compacted = shot(4, &png(30, 20), |log| log.compact("Summary"));
        let mut offloaded = shot(4, &png(30, 20), |log| log);
        let seq = offloaded.rows.nth("user/message", 2)["seq"].clone();
        offloaded.rows.push(json!({"type": "image/offload", "data": {"targets": [{"seq": seq, "imageIndexes": [0]}]}}));
        for shot in [compacted, offloaded] {
            std::fs::remove_file(&shot.file).unwrap();
            assert_eq!(shot.rows.file().faults_in(&shot.surroundings()), []);
        }
    }

    #[test]
    fn an_image_that_does_not_open_is_reported_and_kept() {
        let shot = shot(4, &png(30, 20), |log| log);
        std::fs::remove_file(&shot.file).and_then(|()| std::fs::create_dir(&shot.file)).unwrap();
        assert_eq!(
            shot.rows.file().faults_in(&shot.surroundings()),
            [(FaultKind::BadAttachment, Unopenable, Cure::None)]
        );
    }

    #[test]
    fn a_photo_on_its_side_has_the_sides_that_each_release_gives_it() {
        let exif = b"\xFF\xE1\0\x22Exif\0\0MM\0\x2A\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
        let photo = [&b"\xFF\xD8"[..], exif, b"\xFF\xC0\0\x0B\x08\0\x14\0\x1E\x01\x01\x11\0\xFF\xD9"].concat();
        let as_stored = |format| {
            let mut shot = shot(format, &photo, |log| log);
            shot.reference()["mediaType"] = "image/jpeg".into();
            shot
        };
        let old = as_stored(0);
        assert_eq!(old.rows.file().faults_in(&old.surroundings()), []);
        let mut new = as_stored(4);
        new.rows = new.cure().0;
        assert_eq!([new.reference()["width"].clone(), new.reference()["height"].clone()], [20, 30]);
    }
}
