use serde_json::{Value, json};

use super::Early;

fn event(seq: usize, kind: &str, data: &Value) -> Value {
    json!({"type": kind, "seq": seq, "time": 1, "data": data})
}

/// Each row is a type and its data, then what they become.
fn assert_converts(rows: &[(&str, Value, &str, Value)]) {
    let (mut early, mut again) = (Early::new("s"), Early::new("s"));
    for (seq, (kind, data, new_kind, new_data)) in rows.iter().enumerate() {
        let (mut found, expected) = (event(seq, kind, data), event(seq, new_kind, new_data));
        let differs = found != expected;
        let is_wanted = early.wants(kind, |path| data.pointer(&format!("/{}", path.join("/"))).is_some());
        assert!(is_wanted || !differs, "{found}");
        assert_eq!((early.convert(&mut found), &found), (differs, &expected));
        assert!(!again.convert(&mut found), "{found}");
    }
}

fn becomes(kind: &str, data: Value, new_data: Value) -> (&str, Value, &str, Value) {
    (kind, data, kind, new_data)
}

#[test]
fn messages_get_the_ids_that_dsh_makes() {
    let user = json!({"kind": "user"});
    let prompt = |id: &str| json!({"content": [], "source": user, "id": id, "role": "user"});
    let source = json!({"provider": "p", "model": "m", "kind": "model"});
    assert_converts(&[
        becomes("user/message", json!({"content": [], "source": user}), prompt("legacy-message:s:0")),
        (
            "steering/message",
            json!({"turn": 1, "content": [], "source": user}),
            "user/message",
            prompt("legacy-message:s:1"),
        ),
        ("steering/message", json!({"turn": 1, "message": prompt("own")}), "user/message", prompt("own")),
        becomes(
            "assistant/message",
            json!({"turn": 1, "content": [], "provenance": {"provider": "p", "model": "m"}}),
            json!({"turn": 1, "message": {"id": "legacy-message:s:3", "role": "assistant", "content": [], "source": source}}),
        ),
        becomes(
            "tool/result",
            json!({"turn": 1, "callId": "c", "content": [], "isError": true}),
            json!({"turn": 1, "message": {
                "id": "legacy-message:s:4",
                "role": "user",
                "content": [{"type": "tool-result", "toolCallId": "c", "content": [], "isError": true}],
                "source": {"kind": "tool", "callId": "c"},
            }}),
        ),
    ]);
}

#[test]
fn a_replacing_result_takes_over_the_id() {
    let mut early = Early::new("s");
    let result = json!({"callId": "c", "content": [], "isError": false});
    early.convert(&mut event(0, "tool/result", &result));
    early.convert(&mut event(1, "tool/result", &json!({"message": {"id": "own"}})));
    for (seq, start, id) in [(2, 0, "legacy-message:s:0"), (3, 2, "legacy-message:s:0"), (4, 1, "own"), (5, 4, "own")] {
        let mut replacing = event(seq, "tool/result", &result);
        replacing["surfaceOp"] = json!({"op": "replace", "start": start, "end": start});
        assert!(early.convert(&mut replacing));
        assert_eq!(replacing["data"]["message"]["id"], id);
    }
}

#[test]
fn turns_start_and_end_as_they_do_today() {
    let end = |from: Value, to: Value| {
        becomes("turn/end", json!({"turn": 1, "reason": from}), json!({"turn": 1, "reason": to}))
    };
    let error = |error: &Value| json!({"kind": "error", "error": error});
    let failure = json!({"message": "no", "code": "AUTH", "status": 401});
    assert_converts(&[
        becomes("turn/start", json!({"turn": 1, "trigger": {"kind": "message"}}), json!({"turn": 1})),
        becomes("request/header", json!({"header": {"messagePrefix": [], "a": 1}}), json!({"header": {"a": 1}})),
        end(json!({"kind": "aborted"}), json!({"kind": "aborted", "reason": {"kind": "legacy"}})),
        end(json!({"kind": "disposed"}), json!({"kind": "aborted", "reason": {"kind": "disposed"}})),
        end(json!({"kind": "error", "step": 0, "failure": failure}), error(&failure)),
        end(json!({"kind": "error", "step": 1, "message": "no"}), error(&json!({"message": "no", "code": "UNKNOWN"}))),
        end(
            json!({"kind": "error", "step": 1, "message": "no", "code": "X"}),
            error(&json!({"message": "no", "code": "X"})),
        ),
    ]);
}

#[test]
fn retries_and_compactions_share_their_ids() {
    let id = "legacy-compaction:s:3";
    let summary = |source: Value| json!({"id": "m", "source": source});
    let unnamed = summary(json!({"kind": "plugin", "plugin": "compact"}));
    assert_converts(&[
        becomes("llm/retry", json!({"step": 1}), json!({"step": 1, "retryId": "legacy-retry:s:0"})),
        becomes("llm/retry", json!({"step": 2}), json!({"step": 2, "retryId": "legacy-retry:s:1"})),
        becomes("llm/retry", json!({"step": 1}), json!({"step": 1, "retryId": "legacy-retry:s:0"})),
        ("compact/start", json!({}), "compaction/start", json!({"compactionId": id})),
        ("compact/summary", json!({}), "compaction/summary", json!({"compactionId": id})),
        becomes(
            "user/message",
            unnamed.clone(),
            summary(json!({"kind": "plugin", "plugin": "compact", "compactionId": id})),
        ),
        ("compact/end", json!({}), "compaction/end", json!({"compactionId": id})),
        becomes("user/message", unnamed.clone(), unnamed),
        ("compact/prune", json!({}), "compaction/prune", json!({})),
    ]);
}

#[test]
fn what_only_resembles_an_early_form_stays() {
    let rows = [
        ("user/message", json!({"content": [], "source": {}, "role": "user"})),
        ("user/message", json!({"content": []})),
        ("assistant/message", json!({"content": []})),
        ("tool/result", json!({"content": [], "callId": "c"})),
        ("steering/message", json!({"turn": 1, "content": [], "source": {}, "more": 1})),
        ("turn/start", json!({"turn": 0, "trigger": {"kind": "message"}})),
        ("turn/end", json!({"turn": 1, "reason": null})),
        ("turn/end", json!({"turn": 1, "reason": {"kind": "error", "message": "no"}})),
        ("turn/end", json!({"turn": 1, "reason": {"kind": "error", "step": 1, "failure": {"message": "no"}}})),
        ("request/header", json!({"header": {"messagePrefix": "text"}})),
        ("llm/retry", json!({"retryId": ""})),
        ("user/message", json!(null)),
    ];
    assert_converts(&rows.map(|(kind, data)| becomes(kind, data.clone(), data)));
}
