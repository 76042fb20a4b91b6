//! Listing and reading, on sound homes and damaged ones.

use std::fs;

use api::{Body, Code, Ending, Part, Text};
use compose::{CacheForm, LogBuilder};
use dsh::Encoding;
use serde_json::json;

use crate::ask::Ask;
use crate::fixture::*;

fn text(text: &str) -> Text {
    Text { text: text.to_owned(), clipped: 0 }
}

fn prompts(bodies: &[Body]) -> Vec<&str> {
    let parts = bodies.iter().filter_map(|body| if let Body::User(parts) = body { parts.first() } else { None });
    parts.filter_map(|part| if let Part::Text(text) = part { Some(text.text.as_str()) } else { None }).collect()
}

fn three_turns(format: u32) -> LogBuilder {
    LogBuilder::new(format, CHAT)
        .prompt("one")
        .reply("1")
        .title("Counting")
        .prompt("two")
        .reply("2")
        .prompt("three")
        .reply("3")
}

fn home_of(log: LogBuilder) -> Fixture {
    Fixture::build(|builder| {
        let alpha = builder.workspace("alpha").unwrap();
        builder.add(log.cwd(&alpha)).add(LogBuilder::new(4, OTHER).cwd(&alpha).prompt("fine").reply("yes"));
    })
}

#[test]
fn every_format_and_encoding_reads_as_one_conversation() {
    for (format, encoding) in (0..=4).flat_map(|format| [(format, Encoding::Zstd), (format, Encoding::Plain)]) {
        let log = LogBuilder::new(format, CHAT).model("m1").prompt("Hi 你好").context("cwd is /x").reasoning("Hmm.");
        let log =
            log.failed_tool("bash", json!({"command": "false\ntrue"}), "exit 1").reply("**Hello**").title("Greeting");
        let log = log.compact("They said hello.").prompt("More").fail("BAD", "No luck");
        let fixture = Fixture::build(|builder| _ = builder.encoding(encoding).add(log));

        let bodies: Vec<_> =
            fixture.bodies(CHAT).into_iter().filter(|it| !matches!(it, Body::Context { .. })).collect();
        let [
            Body::User(prompt),
            Body::Reasoning(_),
            Body::Tool(tool),
            Body::Assistant(reply),
            Body::Compaction(summary),
            Body::User(_),
            Body::Ended(end),
        ] = &bodies[..]
        else {
            panic!("v{format}: {bodies:#?}")
        };
        assert_eq!((prompt, reply), (&vec![Part::Text(text("Hi 你好"))], &Part::Text(text("**Hello**"))));
        assert_eq!(
            (&*tool.subject, tool.failed, &tool.result),
            ("false", true, &Some(vec![Part::Text(text("exit 1"))]))
        );
        assert_eq!((summary, end), (&text("They said hello."), &Ending::Error { message: "No luck".to_owned() }));
        let row = fixture.session(CHAT);
        assert_eq!(
            (row.title.as_deref(), row.model.as_deref(), row.turns, row.problem),
            (Some("Greeting"), Some("m1"), 2, None)
        );
    }
}

#[test]
fn looking_writes_nothing() {
    let fixture = Fixture::new(4);
    let (before, engine) = (fixture.files(), fixture.engine());
    for session in engine.complete_library().sessions {
        assert!(!fixture.bodies(session.id.as_str()).is_empty());
    }
    assert!(engine.image(&picture().id()).unwrap().starts_with("data:image/png;base64,"));
    assert_eq!(
        (engine.history().unwrap().len(), engine.trash().unwrap().len(), engine.recover().unwrap()),
        (0, 0, api::Recovery::NotNeeded)
    );
    engine.preview(&move_to(&[CHAT], "beta")).unwrap();
    engine.preview(&erase(&[PARENT])).unwrap();
    assert!(fixture.files() == before && !fixture.home.root().join("moorage").exists());
}

#[test]
fn the_cache_answers_first_and_the_log_decides() {
    for layout in [CacheForm::SingleFile, CacheForm::PerRecord] {
        let fixture = Fixture::build(|builder| _ = builder.cache(layout).add(three_turns(0)));
        fixture.append(
            CHAT,
            "session/title",
            &json!({"title": "Newer", "messageSeqs": [], "source": {"kind": "user"}}),
        );
        let engine = fixture.engine();
        let first = engine.library(0);
        assert_eq!((first.sessions[0].title.as_deref(), first.unscanned), (Some("Counting"), 1));
        assert_eq!(engine.complete_library().sessions[0].title.as_deref(), Some("Newer"));
    }
}

#[test]
fn the_newest_generation_is_the_conversation() {
    let fixture = Fixture::build(|builder| {
        _ = builder.add(LogBuilder::new(0, CHAT).prompt("stale").reply("x")).add(three_turns(3))
    });
    assert_eq!(prompts(&fixture.bodies(CHAT)), ["one", "two", "three"]);
}

#[test]
fn a_fork_does_not_count_the_tokens_that_it_inherited() {
    for format in [0, 4] {
        let source = LogBuilder::new(format, CHAT).prompt("one").usage(100, 10).reply("1");
        let fixture = Fixture::build(|builder| _ = builder.add(source.fork(FORK).prompt("two").usage(7, 3).reply("2")));
        assert_eq!(fixture.session(FORK).tokens, api::Tokens { input: 7, output: 3 });
    }
}

#[test]
fn a_log_cut_at_any_byte_is_not_damaged() {
    let fixture = home_of(three_turns(4));
    let (log, mut most) = (fixture.log(CHAT), 0);
    let whole = fs::read(&log).unwrap();
    for length in (frame_offsets(&whole)[1]..=whole.len()).step_by(7) {
        fs::write(&log, &whole[..length]).unwrap();
        let row = fixture.session(CHAT);
        assert!(row.problem.is_none() && row.turns >= most, "cut at {length}: {row:?}");
        most = row.turns;
    }
    assert_eq!(most, 3);
}

#[test]
fn lone_surrogates_and_unknown_events_are_no_obstacle() {
    let log = three_turns(4).event("plugin:demo/note", json!({"x": 1})).prompt("cut HALF").reply("ok");
    let fixture = home_of(log);
    edit_file(&fixture.log(CHAT), |bytes| {
        let events = frame_offsets(bytes)[1];
        let text = String::from_utf8(zstd::decode_all(&bytes.split_off(events)[..]).unwrap()).unwrap();
        bytes.extend(Encoding::Zstd.encode(text.replace("HALF", "\\ud83d").as_bytes()).unwrap());
    });
    assert_eq!(prompts(&fixture.bodies(CHAT)), ["one", "two", "three", "cut \u{FFFD}"]);
    assert_eq!(fixture.session(CHAT).problem, None);
}

#[test]
fn both_sides_of_a_damaged_frame_are_read() {
    let fixture = home_of(three_turns(4));
    edit_file(&fixture.log(CHAT), |bytes| {
        let frames = frame_offsets(bytes);
        let holds_two = |pair: &&[usize]| {
            String::from_utf8(zstd::decode_all(&bytes[pair[0]..pair[1]]).unwrap()).unwrap().contains("\"2\"")
        };
        let end = frames.windows(2).find(holds_two).unwrap()[1];
        bytes[end - 1] ^= 1;
    });
    let bodies = fixture.bodies(CHAT);
    assert_eq!(prompts(&bodies), ["one", "two", "three"]);
    assert_eq!(bodies.iter().filter(|body| matches!(body, Body::Damage(_))).count(), 1);
    let problem = fixture.session(CHAT).problem.unwrap();
    assert_eq!((problem.code, problem.path), (Code::LogDamaged, Some(fixture.log(CHAT).display().to_string())));
}

#[test]
fn a_bad_log_is_a_row_with_its_reason_and_hides_no_other() {
    type Damage = fn(&mut Vec<u8>);
    let kinds: [(Damage, Code); 6] = [
        (Vec::clear, Code::HeaderUnreadable),
        (|bytes| bytes.fill(0), Code::HeaderUnreadable),
        (
            |bytes| *bytes = Encoding::Zstd.encode(&zstd::decode_all(&bytes[..]).unwrap()).unwrap(),
            Code::HeaderUnreadable,
        ),
        (|bytes| bytes.extend([0; 64]), Code::LogDamaged),
        (|bytes| bytes.extend(b"\x50\x2a\x4d\x18\0\0\0\0"), Code::LogDamaged),
        (|bytes| _ = bytes.drain(frame_offsets(bytes)[2]..frame_offsets(bytes)[3]), Code::LogDamaged),
    ];
    for (index, (damage, code)) in kinds.into_iter().enumerate() {
        let fixture = home_of(three_turns(4));
        edit_file(&fixture.log(CHAT), damage);
        assert_eq!(fixture.session(CHAT).problem.map(|it| it.code), Some(code), "kind {index}");
        assert_eq!(fixture.members("alpha"), [CHAT, OTHER]);
        assert_eq!(fixture.session(OTHER).problem, None);
    }
}

#[test]
fn a_newer_format_is_shown_and_left_alone() {
    let fixture = home_of(three_turns(4));
    let text = String::from_utf8(decoded(&fixture.log(CHAT))).unwrap();
    let (header, events) = text.split_at(text.find('\n').unwrap() + 1);
    let frames = [&header.replace("\"version\":4", "\"version\":9"), events]
        .map(|it| Encoding::Zstd.encode(it.as_bytes()).unwrap());
    fs::write(fixture.dir(CHAT).join("session.v9.jsonl.zstd"), frames.concat()).unwrap();
    let row = fixture.session(CHAT);
    assert_eq!(
        (row.format, row.title.as_deref(), row.problem.unwrap().code),
        (Some(9), Some("Counting"), Code::TooNew)
    );
    assert_eq!(fixture.refused(rename(CHAT, "New")), Code::TooNew);
}

#[test]
fn an_unreadable_registry_gives_a_list_by_folder_and_is_never_overwritten() {
    for content in ["", "{\"unit\":", "[]", "{\"unit\":{\"name\":\"workspace\",\"version\":3},\"tables\":{}}"] {
        let fixture = Fixture::new(4);
        fs::write(fixture.home.registry_file(), content).unwrap();
        assert_eq!(fixture.library().problems[0].code, Code::RegistryUnreadable);
        assert_eq!(fixture.members("beta"), [OTHER]);
        for change in [api::Change::Archive { sessions: refs(&[CHAT]) }, move_to(&[CHAT], "beta"), delete(&[CHAT])] {
            assert_eq!(fixture.refused(change), Code::RegistryUnreadable);
        }
    }
}

#[test]
fn pages_cover_a_long_conversation_once_even_inside_one_frame() {
    let numbers: Vec<_> = (0..150).map(|number| number.to_string()).collect();
    let turn = |log: LogBuilder, number: &String| {
        log.prompt(number).tool("read", json!({"path": number}), &"x".repeat(9000)).reply("ok")
    };
    let fixture = home_of(numbers.iter().fold(LogBuilder::new(4, CHAT), turn));
    let framed = fixture.bodies(CHAT);
    assert_eq!(prompts(&framed), numbers);
    assert!(
        framed.iter().all(|body| !matches!(body, Body::Tool(tool) if tool.result.is_none() || tool.name.is_empty()))
    );
    assert!(fixture.engine().outline(CHAT).unwrap().pages.len() > 10);

    // As a migration writes it.
    edit_file(&fixture.log(CHAT), |bytes| {
        let events = bytes.split_off(frame_offsets(bytes)[1]);
        bytes.extend(zstd::encode_all(&zstd::decode_all(&events[..]).unwrap()[..], 1).unwrap());
    });
    assert_eq!(fixture.bodies(CHAT), framed);
    let mut in_one_pass = Vec::new();
    let collect = |entry: api::Entry| {
        in_one_pass.push(entry.body);
        true
    };
    fixture.engine().each_entry(CHAT, collect).unwrap();
    assert_eq!(in_one_pass, framed);
}

#[test]
fn a_huge_result_is_clipped_on_its_page_and_whole_on_request() {
    let output = "输出".repeat(50_000);
    let fixture = home_of(LogBuilder::new(4, CHAT).prompt("go").tool("bash", json!({}), &output).reply("ok"));
    let result = |body: Body| if let Body::Tool(tool) = body { tool.result } else { None };
    let (index, parts) =
        fixture.bodies(CHAT).into_iter().enumerate().find_map(|(at, it)| Some((at, result(it)?))).unwrap();
    let [Part::Text(clipped)] = &parts[..] else { panic!("{parts:?}") };
    assert!(clipped.text.len() <= 16 << 10 && clipped.text.len() + clipped.clipped == output.len());
    assert_eq!(
        result(fixture.engine().whole_entry(CHAT, 0, index).unwrap().body),
        Some(vec![Part::Text(text(&output))])
    );
}

#[test]
fn an_attachment_id_cannot_name_another_file() {
    let fixture = Fixture::new(4);
    let engine = fixture.engine();
    for id in ["sha256:../../storages/workspace.json", "/etc/passwd", "sha256:", &format!("sha256:{}", "项".repeat(22))]
    {
        assert_eq!(engine.image(id), Err(Code::AttachmentMissing.into()));
    }
}

#[test]
fn only_what_changed_crosses_to_the_window() {
    let fixture = Fixture::new(4);
    let engine = fixture.engine();
    let revision = engine.complete_library().revision;
    fixture.append_prompt(OTHER, "more");
    fs::remove_dir_all(fixture.dir(LOOSE)).unwrap();
    engine.complete_library();
    let delta = engine.library(revision);
    assert_eq!((delta.sessions, delta.removed), (vec![fixture.session(OTHER)], vec![LOOSE.into()]));
    assert_eq!(engine.library(delta.revision).revision, delta.revision);
}

#[test]
fn a_log_that_was_replaced_is_read_from_its_start() {
    let fixture = home_of(three_turns(4));
    let engine = fixture.engine();
    engine.complete_library();
    let other = (0..5)
        .fold(LogBuilder::new(4, CHAT).cwd(&fixture.folder("alpha")), |log, _| log.prompt("different").reply("x"));
    other.write(&fixture.home, Encoding::Zstd).unwrap();
    let row = engine.complete_library().sessions.into_iter().find(|row| row.id == CHAT).unwrap();
    assert_eq!((row.turns, row.problem), (5, None));
}
