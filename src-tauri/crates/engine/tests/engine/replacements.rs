//! What plugins have replaced or withdrawn: how it reads, how it is found, and what versions make of it.

use api::{Body, Code, Entry, Part, Revision, Role, Standing};
use compose::LogBuilder;
use dsh::Encoding;
use moorage_engine::Engine;
use serde_json::{Value, json};

use crate::ask::Ask;
use crate::fixture::*;
use crate::relatives::{lose, mend};
use crate::search::search;
use crate::spelling::exported;

const VERSION: &str = "session-version";

fn turns(log: LogBuilder, numbers: std::ops::RangeInclusive<u32>) -> LogBuilder {
    numbers.fold(log, |log, turn| log.prompt(&format!("q{turn}")).reply(&format!("a{turn}")))
}

fn chat(format: u32, count: u32) -> LogBuilder {
    turns(LogBuilder::new(format, CHAT).cwd("/p"), 1..=count)
}

fn home(log: &LogBuilder) -> Fixture {
    Fixture::build(|builder| _ = builder.add(log.clone()))
}

/// Such as `q1 -q2 +new (old)`: withdrawn, a plugin's text, and what that replaced.
fn story(engine: &Engine, id: &str) -> String {
    let text = |parts: &[Part]| if let [Part::Text(it)] = parts { it.text.clone() } else { format!("{parts:?}") };
    let word = |Entry { body, standing, .. }: Entry| {
        let word = match body {
            Body::User(parts) => text(&parts),
            Body::Assistant(part) => text(&[part]),
            Body::Tool(tool) => format!("tool:{}", text(&tool.result?)),
            Body::Compaction(summary) => format!("summary:{}", summary.text),
            Body::Earlier(parts) => return Some(format!("({})", text(&parts))),
            Body::Context { .. } => return None,
            other => format!("{other:?}"),
        };
        Some(format!("{}{word}", ["", "+", "-"][standing as usize]))
    };
    let pages = 0..engine.outline(id).unwrap().pages.len();
    let paged: Vec<_> = pages.flat_map(|page| engine.page(id, page).unwrap().entries).collect();
    let mut whole = Vec::new();
    let keep = |entry| {
        whole.push(entry);
        true
    };
    engine.each_entry(id, keep).unwrap();
    assert_eq!(paged, whole);
    paged.into_iter().filter_map(word).collect::<Vec<_>>().join(" ")
}

/// A replacement of `log.surface()[from..=to]` in any kind of event.
fn marker(log: LogBuilder, kind: &str, [from, to]: [usize; 2], data: Value) -> LogBuilder {
    let (replaced, is_old) = (log.surface()[from..=to].to_vec(), log.header()["version"] == 0);
    let [start, end] = if is_old { ["start", "end"] } else { ["startSeq", "endSeq"] };
    let operation = json!({"op": "replace", start: replaced[0], end: replaced[to - from]});
    log.event_with(kind, data, json!({"sourceEventSeqs": replaced, "surfaceOp": operation})).flush()
}

fn reply(texts: &[&str]) -> Value {
    let content: Vec<_> = texts.iter().map(|text| json!({"type": "text", "text": text})).collect();
    let source = json!({"kind": "model", "provider": "p", "model": "m"});
    json!({"turn": 3, "step": 0, "message": {"id": "m", "role": "assistant", "content": content, "source": source}})
}

/// The last result in the log, with another text.
fn result(log: &LogBuilder, text: &str) -> Value {
    let lines = String::from_utf8(log.bytes(Encoding::Plain).unwrap()).unwrap();
    let line = lines.lines().rfind(|line| line.contains("\"tool/result\"")).unwrap();
    serde_json::from_str::<Value>(&line.replace("\"long\"", &json!(text).to_string())).unwrap()["data"].take()
}

#[test]
fn each_kind_of_replacement_reads_as_what_it_is() {
    for format in [0, 3, 4] {
        let three = chat(format, 3);
        let tool = chat(format, 1).prompt("q2").tool("bash", json!({}), "long");
        let empty = json!({"id": "e", "role": "user", "content": [], "source": {"kind": "plugin", "plugin": "x"}});
        let context = json!({"id": "c", "content": "now", "source": {"kind": "runtime-context"}});
        let pruning = tool.clone().event("compaction/prune", json!({}));
        let cases = [
            (turns(three.clone().withdraw(2), 4..=4), "q1 a1 -q2 -a2 -q3 -a3 q4 a4"),
            (marker(three.clone(), "assistant/message", [2, 5], reply(&[])), "q1 a1 -q2 -a2 -q3 -a3"),
            (marker(three.clone(), "system/message", [5, 5], reply(&[])), "q1 a1 q2 a2 q3 -a3"),
            (marker(three.clone(), "user/message", [2, 3], empty), "q1 a1 -q2 -a2 q3 a3"),
            (marker(three.clone(), "assistant/message", [3, 3], reply(&["new"])), "q1 a1 q2 +new (a2) q3 a3"),
            (three.clone().replace(2..=2, "new"), "q1 a1 +new (q2) a2 q3 a3"),
            (three.clone().replace(2..=3, "note"), "q1 a1 -q2 -a2 +note q3 a3"),
            (three.clone().replace_last("b").replace_last("c"), "q1 a1 q2 a2 q3 +c (b) (a3)"),
            (three.clone().replace_last("b").withdraw(3), "q1 a1 q2 a2 -q3 -b (a3)"),
            (three.clone().replace(2..=3, "note").withdraw(1), "-q1 -a1 -q2 -a2 -note -q3 -a3"),
            (turns(three.clone().withdraw(3), 4..=4).withdraw(2), "q1 a1 -q2 -a2 -q3 -a3 -q4 -a4"),
            (three.clone().withdraw(3).compact("s"), "q1 a1 q2 a2 -q3 -a3 summary:s"),
            (turns(chat(format, 1).compact("s"), 2..=3).withdraw(3), "q1 a1 summary:s q2 a2 -q3 -a3"),
            (chat(format, 1).compact("s").replace_last("t"), "q1 a1 summary:s +summary:t"),
            (chat(format, 1).prompt("q2").stop("a2").withdraw(2), "q1 a1 -q2 -a2 -Ended(Stopped)"),
            (marker(tool.clone(), "tool/result", [4, 4], result(&tool, "new")), "q1 a1 q2 +tool:new (long)"),
            (marker(pruning, "tool/result", [4, 4], result(&tool, "cut")), "q1 a1 q2 tool:long"),
            (marker(chat(format, 0).prompt("q1").context("then"), "user/message", [1, 1], context), "q1"),
        ];
        for (log, expected) in cases {
            let fixture = home(&log);
            let engine = fixture.engine();
            assert_eq!(story(&engine, CHAT), expected, "v{format}");
            for word in expected.split(' ').filter(|word| !word.contains("summary") && !word.contains("Ended")) {
                let text = word.trim_matches(['+', '-', '(', ')']).trim_start_matches("tool:");
                let place = search(&engine, &format!("\"{text}\"")).hits.first().and_then(|hit| hit.place);
                assert_eq!(place.is_none(), word.starts_with('('), "{word} in {expected}");
                let Some(place) = place else { continue };
                let entry = engine.whole_entry(CHAT, place.page, place.entry).unwrap();
                assert!(format!("{entry:?}").contains(&format!("text: \"{text}\"")), "{word} in {expected}");
                assert_eq!((place.standing, place.turn), (entry.standing, entry.turn));
            }
        }
    }
}

#[test]
fn a_new_system_prompt_is_no_replacement() {
    let log = chat(4, 1);
    let prompt = log.surface()[0] - 1;
    let envelope = json!({"surfaceOp": {"op": "replace", "startSeq": prompt, "endSeq": prompt}});
    let updated = home(&log.clone().event_with("system/message", reply(&["Be brief."]), envelope));
    assert_eq!(updated.engine().page(CHAT, 0), home(&log).engine().page(CHAT, 0));
}

#[test]
fn a_marker_that_arrives_later_changes_earlier_pages_and_the_index() {
    for format in [0, 4] {
        let log = chat(format, 60).flush();
        let fixture = home(&log);
        let engine = fixture.engine();
        let standing = |text| search(&engine, text).hits.first().map(|hit| hit.place.unwrap().standing);
        assert_eq!(["\"a1\"", "q30", "fresh"].map(standing), [Some(Standing::Current), Some(Standing::Current), None]);
        let before = engine.outline(CHAT).unwrap().pages;
        assert_eq!(before.len(), 15);

        let log = log.replace(1..=1, "fresh").replace(58..=79, dsh::log::WITHDRAWN);
        for log in [log.clone(), turns(log, 61..=62)] {
            log.write(&fixture.home, Encoding::Zstd).unwrap();
            let expected = [None, Some(Standing::Replaced), Some(Standing::Withdrawn), Some(Standing::Current)];
            assert_eq!(["\"a1\"", "fresh", "q30", "q41"].map(standing), expected);
            assert_eq!(story(&engine, CHAT), story(&home(&log).engine(), CHAT));
            let counts: Vec<_> = engine.outline(CHAT).unwrap().pages.iter().map(|page| page.replacements).collect();
            assert_eq!(counts[..15], [1, 0, 0, 0, 0, 0, 0, 1, 1, 1, 0, 0, 0, 0, 0]);
        }
        let outline: Vec<_> = engine.turns(CHAT).unwrap().iter().map(|turn| turn.standing).collect();
        assert_eq!([0, 1, 28, 29, 39, 40].map(|at| outline[at] as u8), [1, 0, 0, 2, 2, 0]);
    }
}

#[test]
fn many_replacements_in_one_frame_are_read_in_any_order() {
    let log = [3, 1, 5, 7].into_iter().fold(chat(4, 4), |log, at| log.replace(at..=at, &format!("n{at}")));
    let fixture = home(&log);
    let text = log.bytes(Encoding::Plain).unwrap();
    let (header, events) = text.split_at(text.iter().position(|&byte| byte == b'\n').unwrap() + 1);
    std::fs::write(fixture.log(CHAT), [header, events].map(|it| Encoding::Zstd.encode(it).unwrap()).concat()).unwrap();
    assert_eq!(story(&fixture.engine(), CHAT), "q1 +n1 (a1) q2 +n3 (a2) q3 +n5 (a3) q4 +n7 (a4)");
}

#[test]
fn an_export_marks_both() {
    let text = exported(&home(&turns(chat(4, 2).withdraw(2), 3..=3).replace_last("new")), CHAT);
    let said = text[text.find("## ").unwrap()..].split_whitespace().collect::<Vec<_>>().join(" ");
    let withdrawn = "## You · Withdrawn q2 ## Assistant · Withdrawn a2";
    assert_eq!(said, format!("## You q1 ## Assistant a1 {withdrawn} ## You q3 ## Assistant · Replaced new"));
}

#[track_caller]
fn assert_version(log: &LogBuilder, revision: Revision, expected: &str, to_send: &[&str]) {
    let fixture = home(log);
    fixture.apply(version(CHAT, revision, VERSION));
    let engine = fixture.engine();
    assert_eq!(story(&engine, VERSION), expected);
    assert_eq!(Vec::from_iter(engine.waiting_prompts(VERSION).unwrap().into_iter().map(|it| it.text)), to_send);
}

#[test]
fn a_version_brings_withdrawn_turns_back_only_from_inside_them() {
    let retry = |turn| Revision::Retry { turn, keep_later: true };
    let edit =
        |turn| Revision::Edit { turn, role: Role::Assistant, spot: None, text: "mine".into(), keep_later: false };
    for format in [0, 3, 4] {
        let late = chat(format, 5).replace(2..=5, dsh::log::WITHDRAWN);
        assert_version(&late, Revision::Branch { turn: 4 }, "q1 a1 -q2 -a2 -q3 -a3 q4 a4", &[]);
        assert_version(&late, retry(4), "q1 a1 -q2 -a2 -q3 -a3", &["q4", "q5"]);
        assert_version(&late, edit(4), "q1 a1 -q2 -a2 -q3 -a3 q4 mine", &[]);
        assert_version(&late, retry(1), "", &["q1", "q4", "q5"]);
        assert_version(&late, Revision::Branch { turn: 3 }, "q1 a1 q2 a2 q3 a3", &[]);
        assert_version(&late, retry(3), "q1 a1 q2 a2", &["q3", "q4", "q5"]);
        assert_version(&late, edit(3), "q1 a1 q2 a2 q3 mine", &[]);
        assert_version(&chat(format, 3).withdraw(2), Revision::Reroll, "", &["q1"]);

        let in_next_turn = chat(format, 2).prompt("q3").replace(2..=3, dsh::log::WITHDRAWN).reply("a3");
        assert_version(&in_next_turn, Revision::Reroll, "q1 a1 -q2 -a2", &["q3"]);
        let twice = turns(chat(format, 2).withdraw(2), 3..=5).replace(2..=4, "note").compact("s");
        assert_version(&twice, Revision::Branch { turn: 4 }, "q1 a1 -q2 -a2 -q3 -a3 +note q4 a4", &[]);

        let reworded = chat(format, 3).replace(1..=1, "b").replace(1..=1, "c").replace(2..=2, "p");
        assert_version(&reworded, retry(2), "q1 +c (a1)", &["p", "q3"]);
        assert_version(&reworded, edit(1), "q1 mine", &[]);
        let tool = chat(format, 0).prompt("q1").tool("bash", json!({}), "long").reply("a1").prompt("q2");
        let redacted = marker(tool.clone(), "tool/result", [2, 2], result(&tool, "new")).reply("a2");
        assert_version(&redacted, retry(2), "q1 tool:new a1", &["q2"]);
    }
    let rewound = marker(chat(0, 3), "assistant/message", [0, 1], reply(&[]));
    assert_version(&rewound, Revision::Branch { turn: 2 }, "-q1 -a1 q2 a2", &[]);
    let replaced = marker(chat(0, 3), "assistant/message", [1, 1], reply(&["new"]));
    assert_version(&replaced, Revision::Branch { turn: 2 }, "q1 new q2 a2", &[]);
}

#[test]
fn withdrawn_turns_stay_out_wherever_the_stretch_ends() {
    let retry = Revision::Retry { turn: 3, keep_later: false };
    for format in [0, 3, 4] {
        // A turn that no person started, such as a subagent's report starts.
        let begin = |log: LogBuilder| {
            let source =
                if format < 4 { json!({"kind": "plugin", "plugin": "x"}) } else { json!({"kind": "plugin:x"}) };
            let content = json!([{"type": "text", "text": "news"}]);
            let message = json!({"id": "n", "role": "user", "content": content, "source": source});
            let log = log.event("turn/start", json!({"turn": 3})).event("step/start", json!({"turn": 3, "step": 1}));
            log.event_with("user/message", message, json!({"surfaceOp": "append"}))
        };
        let end = |log: LogBuilder| {
            let log = log.event("step/end", json!({"turn": 3, "step": 1}));
            log.event("turn/end", json!({"turn": 3, "reason": {"kind": "completed"}}))
        };
        let withdraw = |log: LogBuilder, news: u64| {
            let replaced = [log.surface()[2], log.surface()[3], news];
            let [start, end] = if format == 0 { ["start", "end"] } else { ["startSeq", "endSeq"] };
            let operation = json!({"op": "replace", start: replaced[0], end: news});
            let data = json!({"id": "w", "role": "user", "content": [], "source": {"kind": "user"}});
            log.event_with("user/message", data, json!({"sourceEventSeqs": replaced, "surfaceOp": operation})).flush()
        };
        let begun = begin(chat(format, 2));
        let news = begun.next_seq() - 1;
        assert_version(&withdraw(end(begun.clone()), news), Revision::Reroll, "", &["q1"]);

        // The stretch ends inside the turn that is run again, before its prompt.
        let content = json!([{"type": "text", "text": "q3"}]);
        let prompt = json!({"id": "q3", "role": "user", "content": content, "source": {"kind": "user"}});
        let asked = end(begun.event_with("user/message", prompt, json!({"surfaceOp": "append"})));
        assert_version(&withdraw(asked, news), retry.clone(), "q1 a1 -q2 -a2", &["q3"]);

        let nothing_left = home(&chat(format, 3).withdraw(1));
        assert_eq!(nothing_left.refused(version(CHAT, Revision::Reroll, VERSION)), Code::NoPromptToRetry);
    }
}

/// The seqs of the events of a conversation that hold this text.
fn seqs_with(fixture: &Fixture, id: &str, text: &str) -> Vec<u64> {
    let log = String::from_utf8(decoded(&fixture.log(id))).unwrap();
    let lines = log.lines().filter(|line| line.contains(text));
    lines.filter_map(|line| serde_json::from_str::<Value>(line).unwrap()["seq"].as_u64()).collect()
}

/// Its story after it has lost the last event with this text, and has been repaired.
fn story_after_losing(fixture: &Fixture, id: &str, text: &str) -> String {
    let seq = seqs_with(fixture, id, text).pop().unwrap();
    lose(fixture, id, seq..seq + 1);
    mend(&fixture.engine(), id);
    story(&fixture.engine(), id)
}

#[test]
fn a_hole_is_filled_from_a_version_or_its_source_only_with_what_the_two_share() {
    for format in [3, 4] {
        let edited = home(&chat(format, 3));
        let revision =
            Revision::Edit { turn: 2, role: Role::Assistant, spot: None, text: "mine".into(), keep_later: false };
        edited.done(version(CHAT, revision, VERSION));
        assert_eq!(story_after_losing(&edited.copy(), CHAT, r#""a1""#), "q1 a1 q2 a2 q3 a3");
        assert_eq!(story_after_losing(&edited.copy(), CHAT, r#""a2""#), "q1 a1 q2 q3 a3");
        assert_eq!(story_after_losing(&edited.copy(), VERSION, r#""q2""#), "q1 a1 q2 mine");
        assert_eq!(story_after_losing(&edited.copy(), VERSION, r#""mine""#), "q1 a1 q2");
    }
}

#[test]
fn a_version_does_not_take_what_its_source_has_in_the_place_of_a_plugins_work() {
    // The version carries the marker from the end of its source, where the source queues its next prompt.
    let fixture = home(&chat(4, 3).replace(2..=3, "note"));
    fixture.apply(version(CHAT, Revision::Reroll, VERSION));
    let seq = seqs_with(&fixture, VERSION, r#""note""#)[0];
    lose(&fixture, VERSION, seq..seq + 1);
    let loss = fixture.engine().health().unwrap().findings.into_iter().find_map(|it| it.loss).unwrap();
    assert!(loss.differences.iter().any(|it| it.kind == api::DifferenceKind::Unreadable), "{loss:?}");
    mend(&fixture.engine(), VERSION);
    assert!(seqs_with(&fixture, VERSION, r#""q3""#).is_empty());

    let tool = chat(4, 0).prompt("q1").tool("bash", json!({}), "long").reply("a1").prompt("q2");
    let fixture = home(&marker(tool.clone(), "tool/result", [2, 2], result(&tool, "new")).reply("a2"));
    fixture.apply(version(CHAT, Revision::Reroll, VERSION));
    assert!(!story_after_losing(&fixture, VERSION, r#""new""#).contains("long"));
}
