//! Text that is intact is shown, found and exported, whatever shape it is in.

use api::{Body, Part};
use compose::LogBuilder;
use dsh::log::{Summary, WaitKind};
use serde_json::{Value, json};

use crate::ask::Ask;
use crate::fixture::*;
use crate::search::search;
use crate::spelling::{exported, rewrite};

fn home(log: LogBuilder) -> Fixture {
    Fixture::build(|builder| _ = builder.add(log.cwd("/p")))
}

/// The hit leads to an entry that has the word, and the export has it too.
#[track_caller]
fn assert_reaches_the_user(fixture: &Fixture, word: &str, case: &str) {
    let engine = fixture.engine();
    let place = search(&engine, word).hits.first().and_then(|hit| hit.place).unwrap_or_else(|| panic!("{case}"));
    let entry = engine.whole_entry(CHAT, place.page, place.entry).unwrap();
    assert!(format!("{:?}", entry.body).contains(word), "{case}: {entry:?}");
    assert!(exported(fixture, CHAT).contains(word), "{case}");
    assert!(!fixture.bodies(CHAT).iter().any(|body| matches!(body, Body::Damage(_))), "{case}");
}

#[test]
fn content_in_any_shape_is_read() {
    let block = json!({"type": "text", "text": "zebra"});
    let shapes = [
        json!("zebra"),
        json!(["zebra"]),
        block.clone(),
        json!([[null, block]]),
        (0..300).fold(block.to_string(), |inner, _| format!("[{inner}]")).into(),
        json!([{"text": "zebra"}]),
        json!([{"type": "text", "text": ["zebra"]}]),
        json!([{"type": "demo-card", "id": "x", "card": {"title": "A zebra"}, "data": "QUJD".repeat(100)}]),
        json!([{"type": "tool-result", "content": [[block]]}, {"type": "text", "text": "more"}]),
    ];
    for format in [0, 4] {
        let plain = home(LogBuilder::new(format, CHAT).prompt("one").tool("bash", json!({}), "ok").reply("1"));
        for (kind, path) in
            [("user/message", "/data"), ("assistant/message", "/data/message"), ("tool/result", "/data/message")]
        {
            for (nth, shape) in shapes.iter().enumerate() {
                let fixture = plain.copy();
                rewrite(&fixture, CHAT, |mut event| {
                    if event["type"] == kind {
                        let message = event.pointer_mut(path).unwrap();
                        message["content"] = "here".into();
                        message.as_object_mut().unwrap().retain(|key, _| nth % 2 == 0 || key == "content");
                    }
                    let too_deep_for_a_value = shape.as_str().filter(|text| text.starts_with('['));
                    event.to_string().replace("\"here\"", too_deep_for_a_value.unwrap_or(&shape.to_string()))
                });
                assert_reaches_the_user(&fixture, "zebra", &format!("v{format} {kind} {nth}"));
                assert!(!exported(&fixture, CHAT).contains("QUJD"));
            }
        }
    }
}

#[test]
fn a_message_without_a_sound_operation_is_read() {
    for operation in
        [Value::Null, json!("prepend"), json!({"op": "replace"}), json!({"op": "replace", "start": 0, "end": 999})]
    {
        let fixture = home(LogBuilder::new(0, CHAT).prompt("one").reply("zebra"));
        rewrite(&fixture, CHAT, |mut event| {
            if event["type"] == "assistant/message" {
                event["surfaceOp"] = operation.clone();
            }
            event.to_string().replace(r#","surfaceOp":null"#, "")
        });
        assert_reaches_the_user(&fixture, "zebra", &operation.to_string());
    }
}

#[test]
fn calls_without_names_or_ids_keep_their_arguments_and_results() {
    let log = LogBuilder::new(3, CHAT)
        .prompt("one")
        .calls([("bash", json!({"a": "zebra"})), ("bash", json!({"a": "okapi"}))]);
    let fixture = home(log.result("stripes").result("neck").reply("1"));
    rewrite(&fixture, CHAT, |mut event| {
        match event["type"].as_str().unwrap() {
            "assistant/message" if event["data"]["step"] == 1 => {
                event["data"]["message"]["content"] = json!([
                    {"type": "tool-call", "id": "", "name": "", "arguments": r#"{"a":"zebra"}"#},
                    {"type": "tool-call", "arguments": {"a": "okapi"}},
                ]);
            }
            "tool/result" => event["data"]["message"]["source"]["callId"] = "".into(),
            "turn/end" => event["data"]["reason"] = Value::Null,
            _ => {}
        }
        event.to_string()
    });
    let bodies = fixture.bodies(CHAT);
    let [.., Body::Tool(first), Body::Tool(second), Body::Assistant(_)] = &bodies[..] else { panic!("{bodies:?}") };
    for (tool, subject, output) in [(first, "zebra", "stripes"), (second, "okapi", "neck")] {
        assert!(
            tool.subject == subject && matches!(tool.result.as_deref(), Some([Part::Text(it)]) if it.text == output)
        );
        [subject, output].into_iter().for_each(|word| assert_reaches_the_user(&fixture, word, word));
    }
}

#[test]
fn a_timed_question_stays_open_until_its_late_answer() {
    let waits = |log: &LogBuilder| {
        let fixture = home(log.clone());
        Summary::read(&dsh::log::Log::at(fixture.log(CHAT)).unwrap(), None, None).unwrap().turn.waits
    };
    let asked = LogBuilder::new(4, CHAT).prompt("one").await_answer("Which?");
    assert_eq!(waits(&asked.clone().result(r#"{"answers":[]}"#)), []);
    let went_on = asked.result(r#"{"pending":true}"#).reply("I guessed.").prompt("two");
    let [wait] = &waits(&went_on)[..] else { panic!("the question is gone") };
    assert_eq!((wait.kind, wait.outlasts_turn), (WaitKind::Question, true));
    for (call, left) in [(wait.id.as_str(), 0), ("another", 1)] {
        let source = json!({"kind": "user-question-reply", "callId": call});
        let answer = json!({"id": "a", "role": "user", "content": [], "source": source});
        assert_eq!(
            waits(&went_on.clone().event_with("user/message", answer, json!({"surfaceOp": "append"}))).len(),
            left
        );
    }
}
