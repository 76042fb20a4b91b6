//! What a query finds, and where it says that it is.

use api::{Body, Destination, Filters, Found, Part, Query, Speaker};
use compose::{LogBuilder, START};
use moorage_engine::Engine;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::json;

use crate::ask::Ask;
use crate::fixture::*;

pub fn query(text: &str) -> Query {
    Query { text: text.to_owned(), limit: 50, count_all: true, ..Query::default() }
}

pub fn search(engine: &Engine, text: &str) -> Found {
    engine.search_afresh(&query(text), &|_| {}).unwrap()
}

pub fn ids(found: &Found) -> Vec<&str> {
    let mut ids: Vec<_> = found.hits.iter().map(|hit| hit.session_id.as_str()).collect();
    ids.sort_unstable();
    assert_eq!(found.total, ids.len());
    ids
}

fn saying(prompts: &[(&str, &str)]) -> Fixture {
    Fixture::build(|builder| {
        prompts.iter().for_each(|(id, text)| _ = builder.add(LogBuilder::new(4, id).cwd("/p").prompt(text)))
    })
}

#[test]
fn words_phrases_prefixes_and_chinese_find_exactly_their_conversations() {
    let fixture = saying(&[
        ("a", "Why does the Redirect\nloop? 用户登录失败了"),
        ("b", "a loop, then a redirect; 请用Rust重写 src/auth.rs 录登"),
        ("c", "call check_token() in C:\\Users\\me\\auth.rs 登，录 ÉTÉ"),
        ("d", "check the token => internationalization1 c++ ログイン"),
        ("e", "internationalization2 登"),
    ]);
    let engine = fixture.engine();
    for (text, expected) in [
        ("redirect LOOP", "a b"),
        ("\"redirect loop\"", "a"),
        ("“redirect lo", "a"),
        ("\"redirect lo\"", ""),
        ("loop redi", "a b"),
        ("redi loop", ""),
        ("direct", ""),
        ("登录", "a"),
        ("登", "a b c e"),
        ("了", "a"),
        ("户登录失", "a"),
        ("用户失败", ""),
        ("rust", "b"),
        ("用rust重", "b"),
        ("check_token", "c"),
        ("token check", "c d"),
        ("auth.rs", "b c"),
        ("src/auth", "b"),
        ("users/me\\auth.rs", "c"),
        ("été", "c"),
        ("グイ", "d"),
        ("=>", "d"),
        ("c++", "d"),
        ("internationalization2", "e"),
        ("internationaliza", "d e"),
        ("", ""),
        ("\"\" \"", ""),
    ] {
        assert_eq!(ids(&search(&engine, text)).join(" "), expected, "{text}");
    }
}

#[test]
fn any_text_is_a_query_and_any_stretch_of_words_is_found() {
    let mut runner = TestRunner::new(Config { cases: 24, rng_seed: RngSeed::Fixed(7), ..Config::default() });
    let words = prop::collection::vec("[a-cA-CİßΣς登录😀_/\\\\.*():\u{0}-]{1,20}", 1..40);
    let test = |(words, typed): (Vec<String>, String)| {
        let fixture = saying(&[("a", &words.join(" "))]);
        let engine = fixture.engine();
        search(&engine, &typed);
        let stretch = words[words.len() / 3..].join(" ");
        for text in [format!("\"{stretch}\""), stretch] {
            let hit = search(&engine, &text).hits.remove(0);
            prop_assert!(!hit.snippet.matches.is_empty());
            prop_assert!(hit.snippet.matches.into_iter().all(|range| hit.snippet.text.get(range).is_some()));
        }
        Ok(())
    };
    runner.run(&(words, ".{0,40}"), test).unwrap();
}

#[test]
fn a_hit_and_the_transcript_agree_on_the_entry_when_call_ids_repeat() {
    let appended = |log: LogBuilder, kind, message| {
        log.event_with(kind, json!({"message": message}), json!({"surfaceOp": "append"}))
    };
    for id in ["call_0", ""] {
        let call = |word: &str| json!({"type": "tool-call", "id": id, "name": "bash", "arguments": {"command": word}});
        let calls = |log, words: &[&str]| {
            appended(log, "assistant/message", json!({"content": Vec::from_iter(words.iter().copied().map(call))}))
        };
        let result = |log, word: &str| appended(log, "tool/result", json!({"toolCallId": id, "content": word}));
        // The first call is answered only after those of a later reply, and the last result has no call.
        let log = calls(calls(LogBuilder::new(4, CHAT).cwd("/p").prompt("Go"), &["runa"]), &["runb", "runc"]);
        let log = ["outb", "outc", "outa", "outd"].into_iter().fold(log, result);
        let fixture = Fixture::build(|builder| _ = builder.add(log));
        let engine = fixture.engine();
        let place_of = |word: &str| search(&engine, word).hits[0].place.unwrap();
        for (command, output) in [("runa", "outa"), ("runb", "outb"), ("runc", "outc"), ("", "outd")] {
            let place = place_of(output);
            let Body::Tool(tool) = engine.whole_entry(CHAT, place.page, place.entry).unwrap().body else {
                panic!("{output} is found in an entry that is no tool's")
            };
            assert_eq!(tool.subject, command);
            assert!(format!("{:?}", tool.result).contains(output), "{output}: {tool:?}");
            assert!(command.is_empty() || place_of(command) == place, "{command}");
        }
    }
}

#[test]
fn a_hit_keeps_its_entry_after_a_system_prompt_that_is_damaged_among_other_damage() {
    let log = LogBuilder::new(4, CHAT).cwd("/p").prompt("Go").reply("Done").line("no event");
    let log = log.event_with("system/message", json!({}), json!({"surfaceOp": "append"})).line("no event");
    let fixture = Fixture::build(|builder| _ = builder.add(log.prompt("needle").reply("Found")));
    let engine = fixture.engine();
    let place = search(&engine, "needle").hits[0].place.unwrap();
    let entry = engine.whole_entry(CHAT, place.page, place.entry).unwrap();
    assert!(format!("{entry:?}").contains("needle"), "{entry:?}");
}

#[test]
fn a_hit_names_the_entry_that_shows_it_in_every_format() {
    for format in [0, 3, 4] {
        let mut log = LogBuilder::new(format, CHAT).cwd("/p");
        for turn in 1..=30 {
            log = log.prompt(&format!("ask{turn}x")).context("injected").reasoning(&format!("think{turn}x"));
            log = log.tool(
                "bash",
                json!({"command": format!("cd\nrun{turn}x")}),
                &format!("\u{1b}[32mout{turn}x\u{1b}[0m"),
            );
            log = if turn % 7 == 0 { log.stop(&format!("say{turn}x")) } else { log.reply(&format!("say{turn}x")) };
            log = if turn == 12 { log.compact("summarised").line("no event") } else { log };
        }
        let fixture = Fixture::build(|builder| _ = builder.add(log));
        let engine = fixture.engine();
        assert!(engine.outline(CHAT).unwrap().pages.len() > 2);
        for hidden in ["injected", "summarised", "command"] {
            assert_eq!(search(&engine, hidden).total, 0, "{hidden}");
        }
        for (turn, stem) in (1..=30).flat_map(|turn| ["ask", "think", "run", "out", "say"].map(|stem| (turn, stem))) {
            let word = format!("{stem}{turn}x");
            let hit = engine.search(&query(&word)).unwrap().hits.remove(0);
            let place = hit.place.unwrap();
            assert_eq!(hit.snippet.text[hit.snippet.matches[0].clone()], word);
            let entry = engine.whole_entry(CHAT, place.page, place.entry).unwrap();
            let speaker = match entry.body {
                Body::User(_) => Speaker::User,
                Body::Assistant(Part::Text(_)) => Speaker::Assistant,
                Body::Reasoning(_) => Speaker::Reasoning,
                _ => Speaker::Tool,
            };
            assert!(format!("{entry:?}").contains(&word), "v{format} {word}: {entry:?}");
            assert_eq!((place.turn, entry.turn, place.speaker), (turn, turn, speaker));
        }
        let found = engine.find_in(CHAT, "K2").unwrap().entries;
        let turns: Vec<_> = found.iter().map(|(place, count)| (place.turn, *count)).collect();
        assert_eq!(turns, [2, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29].map(|turn| [(turn, 1); 2]).concat());
        assert_eq!(Some(found[0].0), search(&engine, "ask2x").hits[0].place);
    }
}

#[test]
fn titles_ids_the_archive_and_subagents_are_searched_and_filtered() {
    let fixture = Fixture::new(4);
    let engine = fixture.engine();
    let filtered = |text: &str, filters| engine.search_afresh(&Query { filters, ..query(text) }, &|_| {}).unwrap();
    let all = Filters::default;
    assert_eq!(ids(&search(&engine, "zebras")), [PARENT, CHILD]);
    assert_eq!(ids(&search(&engine, "title of chat slow")), [CHAT]);
    assert_eq!(search(&engine, FORK).hits[0].session_id, FORK);
    assert_eq!(ids(&search(&engine, "done")), [LOOSE, OLD, OTHER, PINNED]);
    assert_eq!(ids(&filtered("done", Filters { archived: Some(true), ..all() })), [OLD]);
    assert_eq!(ids(&filtered("done", Filters { archived: Some(false), ..all() })), [LOOSE, OTHER, PINNED]);
    assert_eq!(ids(&filtered("done", Filters { workspace: Some(workspace("beta")), ..all() })), [OTHER]);
    assert_eq!(ids(&filtered("done", Filters { workspace: Some(Destination::Ungrouped), ..all() })), [LOOSE]);
    assert_eq!(ids(&filtered("zebras", Filters { workspace: Some(workspace("alpha")), ..all() })), [PARENT, CHILD]);
    assert_eq!(ids(&filtered("zebras", Filters { speaker: Some(Speaker::User), ..all() })), [CHILD]);
    assert_eq!(ids(&filtered("\"the zebras\"", Filters { speaker: Some(Speaker::Tool), ..all() })), [PARENT]);
    assert_eq!(filtered("title", Filters { speaker: Some(Speaker::User), ..all() }).total, 0);

    fixture.append_prompt(OTHER, "A day later");
    assert_eq!(ids(&filtered("done", Filters { since: Some(START + 86_400_000), ..all() })), [OTHER]);
    assert_eq!(filtered("done", Filters { until: Some(START), ..all() }).total, 0);
    assert_eq!(filtered("done", Filters { until: Some(START + 86_400_000), ..all() }).total, 4);
}

#[test]
fn a_title_ranks_above_a_prompt_and_that_above_tool_output() {
    let fixture = Fixture::build(|builder| {
        let log = |id| LogBuilder::new(4, id).cwd("/p");
        builder.add(log("a-output").prompt("Look").tool("bash", json!({}), "anchor").reply("Seen."));
        builder.add(log("b-prompt").prompt("Drop the anchor").reply("Done."));
        builder.add(log("c-title").prompt("Hello").reply("Hi.").title("Anchor chain"));
    });
    let found = fixture.engine().search_afresh(&Query { limit: 2, ..query("anchor") }, &|_| {}).unwrap();
    assert_eq!(found.hits.iter().map(|hit| &hit.session_id).collect::<Vec<_>>(), ["c-title", "b-prompt"]);
    assert_eq!((found.total, found.hits[0].place, found.hits[0].title.matches.first()), (3, None, Some(&(0..6))));
}

#[test]
fn a_reply_is_searched_as_it_is_shown_and_by_the_addresses_of_its_links() {
    let reply = "Use **the blue**\n*mooring* in [the manual](https://harbour.example/a).\n\n1. 先**备份**再迁移";
    let fixture =
        Fixture::build(|builder| _ = builder.add(LogBuilder::new(4, CHAT).cwd("/p").prompt("Go").reply(reply)));
    let engine = fixture.engine();
    assert_eq!(
        search(&engine, "\"use the blue mooring\"").hits[0].snippet.text,
        "Use the blue mooring in the manual. 先备份再迁移"
    );
    assert_eq!([search(&engine, "备份再").total, search(&engine, "harbour.example").total], [1, 1]);
    let count = |text| engine.find_in(CHAT, text).unwrap().entries.len();
    assert_eq!([count("e moor"), count("**"), count("harbour")], [1, 0, 0]);
}

#[test]
fn the_versions_of_a_conversation_can_be_one_hit() {
    let fixture = Fixture::new(4);
    let engine = fixture.engine();
    assert_eq!(ids(&search(&engine, "slow")), [CHAT, FORK]);
    let found = engine.search(&Query { folds_versions: true, ..query("slow") }).unwrap();
    assert_eq!((found.total, found.hits[0].is_in_other_versions), (1, true));
}

#[test]
fn a_query_with_no_hit_gets_near_spellings_and_other_forms_that_have_some() {
    let fixture = saying(&[("a", "The migration of the database failed"), ("b", "A cat retries logins, анкета")]);
    let engine = fixture.engine();
    search(&engine, "");
    for (text, expected) in [
        ("databse", &["database"][..]),
        ("\"Migrating of\" adtabase", &["\"migration of\" database"]),
        ("retry logins", &["retries logins"]),
        ("анкита", &["анкета"]),
        ("mogratiun", &["migration"]),
        ("foiles", &[]),
        ("cot", &[]),
        ("databse logins", &[]),
    ] {
        assert_eq!(engine.ask(api::Suggest { query: query(text) }).unwrap(), expected, "{text}");
    }
}
