//! Requests and their answers, replies, and what is unread.

use std::time::Duration;

use api::{
    Activity, Approval, Asked, AskedCall, Code, Delivery, EngineEvent, Glimpse, Need, News, Problem, Response,
    SessionRef,
};
use compose::LogBuilder;
use dsh::Encoding;
use dsh::lease::Lease;
use moorage_engine::Engine;
use serde_json::json;

use crate::ask::Ask;
use crate::fixture::*;
use crate::stand_in::{Fault, StandIn};
use crate::watching::Watched;

fn waiting(engine: &Engine) -> Vec<api::PendingRequest> {
    engine.ask(api::GetWaits { afresh: true }).unwrap().requests
}

fn code<T>(result: Result<T, Problem>) -> Result<T, Code> {
    result.map_err(|problem| problem.code)
}

fn reply(to: &SessionRef, text: &str) -> api::SendReply {
    api::SendReply { session: to.clone(), text: text.into(), after_turn: None }
}

fn news(engine: &Engine) -> Vec<(String, News)> {
    engine.complete_library().sessions.into_iter().filter_map(|it| Some((it.id.into(), it.news?))).collect()
}

fn now() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}

#[test]
fn a_log_gives_each_request_in_full_while_its_turn_runs() {
    let command = format!("echo \u{202E}{}\nrm -r build", "x".repeat(100_000));
    let long = (0..40).fold(LogBuilder::new(4, CHAT), |log, _| log.prompt("More").reply("Yes")).prompt("Go");
    let escalating = json!({"command": command, "sandbox_permissions": "danger-full-access", "justification": "Why: so", "workdir": "/"});
    let mut log = long.clone();
    for (kind, data) in [
        ("tool/call", json!({"callId": "same", "name": "bash", "arguments": escalating.to_string()})),
        ("tool/call", json!({"callId": "other", "name": "bash", "arguments": r#"{"command":"ls"}"#})),
        ("tool/call", json!({"callId": "same", "name": "bash", "arguments": "not json"})),
        (
            "approval/asked",
            json!({"id": "a", "toolName": "bash", "callId": "same", "reason": "escalate sandbox to danger-full-access: Why: so"}),
        ),
    ] {
        log = log.event(kind, data);
    }
    let named = |name: &str, value: &str| vec![(name.to_owned(), value.to_owned())];
    let calls = vec![
        AskedCall { command: Some(command), arguments: named("workdir", "/") },
        AskedCall { command: None, arguments: named("arguments", "not json") },
    ];
    let (permission, reason) = (Some("danger-full-access".into()), Some("Why: so".into()));
    let question = json!({"id": "q", "question": "Which?", "multi_select": true, "options": [{"label": "A"}]});
    let options = vec![api::Choice { label: "A".into(), description: None }];
    for (log, asked) in [
        (log, Asked::Approval(Approval { tool: "bash".into(), calls, permission, reason })),
        (
            long.clone().call("ask_user_question", json!({"questions": [question]})),
            Asked::Questions(vec![api::Question {
                text: "Which?".into(),
                options,
                takes_several: true,
                ..Default::default()
            }]),
        ),
        (
            long.call("exit_plan_mode", json!({"plan": "# Plan"})),
            Asked::Plan { text: "# Plan".into(), options: Vec::new() },
        ),
    ] {
        let fixture = Fixture::build(|builder| _ = builder.add(log));
        assert_eq!(waiting(&fixture.engine()), []);
        let (_running, engine) = (Lease::take(&fixture.dir(CHAT)).unwrap().unwrap(), fixture.engine());
        let [request] = &waiting(&engine)[..] else { panic!("one request waits") };
        assert!(request.asked == asked && !request.can_answer);
        let respond = api::Respond { request: request.id.clone(), response: Response::Allow };
        assert_eq!(code(engine.ask(respond)), Err(Code::NeedsCompanion));
    }
}

#[test]
fn an_answer_goes_to_its_own_request_and_only_once() {
    let fixture = Fixture::new(4);
    let (dsh, engine) = (StandIn::start(&fixture), fixture.engine());
    for (id, session) in [("first", CHAT), ("second", OTHER)] {
        dsh.load(&fixture, session, &["turn"]);
        dsh.ask_user(id, session, &json!({"toolName": "bash", "calls": [{"command": id}]}));
    }
    assert_eq!(fixture.session(OTHER).activity, Activity::NeedsYou(Need::Approval));
    let respond = |id: &str, response| code(engine.ask(api::Respond { request: id.into(), response }));
    assert_eq!(respond("second", Response::Answers(Vec::new())), Err(Code::BadAnswer));
    assert_eq!(
        [respond("second", Response::Allow), respond("second", Response::Allow)],
        [Ok(()), Err(Code::RequestGone)]
    );
    assert_eq!(waiting(&engine).iter().map(|it| it.asked.text()).collect::<Vec<_>>(), ["first"]);

    dsh.fail("answer", Fault::Refuse("gone"));
    assert_eq!(respond("first", Response::Reject), Err(Code::RequestGone));
    dsh.fail("answer", Fault::CloseAfterwards);
    assert_eq!(respond("first", Response::Reject), Err(Code::AnswerUnconfirmed));
    assert_eq!(respond("first", Response::Allow), Err(Code::RequestGone));
}

#[test]
fn a_reply_arrives_once_whenever_the_connection_drops_and_its_draft_stays_until_then() {
    let fixture = Fixture::new(4);
    let session = fixture.session(CHAT).reference();
    // A new engine each time, as after a crash.
    let send = |to: &SessionRef, text: &str| code(fixture.engine().ask(reply(to, text)));
    let draft = || fixture.engine().ask(api::GetDraft { session: session.clone() }).unwrap();
    let save = |text: &str| code(fixture.engine().ask(api::SaveDraft { session: session.clone(), text: text.into() }));
    save("Go on").unwrap();
    assert_eq!(send(&session, "Go on"), Err(Code::DshNotRunning));

    let dsh = StandIn::start(&fixture);
    for (fault, second_try, count) in
        [(Fault::Close, Delivery::Sent, 1), (Fault::CloseAfterwards, Delivery::SentBefore, 2)]
    {
        save("Go on").unwrap();
        dsh.fail("prompt", fault);
        assert_eq!((send(&session, "Go on"), draft()), (Err(Code::ReplyUnconfirmed), "Go on".into()));
        assert_eq!((send(&session, "Go on"), draft(), dsh.prompt_count()), (Ok(second_try), String::new(), count));
    }
    // Another reply in between, such as Continue, does not make the one in the box a new one.
    save("Boxed").unwrap();
    dsh.fail("prompt", Fault::CloseAfterwards);
    assert_eq!(send(&session, "Boxed"), Err(Code::ReplyUnconfirmed));
    assert_eq!([send(&session, "Continue."), send(&session, "Boxed")], [Ok(Delivery::Sent), Ok(Delivery::SentBefore)]);
    // With nothing in the box, the same words after another reply are meant anew.
    dsh.fail("prompt", Fault::CloseAfterwards);
    assert_eq!(send(&session, "Yes"), Err(Code::ReplyUnconfirmed));
    assert_eq!([send(&session, "No"), send(&session, "Yes")], [Ok(Delivery::Sent); 2]);
    dsh.fail("prompt", Fault::Refuse("unloadable"));
    assert_eq!(send(&session, "Hello?"), Err(Code::DshCannotLoad));

    save("Half a thought").unwrap();
    let longest = "x".repeat(api::REPLY_BYTES);
    assert_eq!((send(&session, &longest), draft()), (Ok(Delivery::Sent), "Half a thought".into()));
    assert_eq!(save(&format!("{longest}x")), Err(Code::ReplyTooLong));
    for (to, text, code) in [
        (CHAT, format!("{longest}x"), Code::ReplyTooLong),
        (CHAT, " \n".into(), Code::EmptyReply),
        (CHILD, "Hi".into(), Code::SubagentTakesNoReply),
        (OLD, "Hi".into(), Code::ArchivedCannotRun),
    ] {
        assert_eq!(send(&refs(&[to])[0], &text), Err(code));
    }
    assert_eq!(dsh.prompt_count(), 8);

    drop(dsh);
    fixture.done(delete(&[CHAT]));
    assert_eq!(draft(), "Half a thought");
    fixture.done(api::Change::EmptyTrash { items: vec![CHAT.into()] });
    assert_eq!((draft(), save("Too late")), (String::new(), Err(Code::NoSuchSession)));
}

#[test]
fn the_same_words_are_a_second_try_only_until_the_conversation_moves_on() {
    for (is_in_box, has_moved_on, after_turns, expected) in [
        (false, false, [None, None], Delivery::SentBefore),
        (false, true, [None, None], Delivery::Sent),
        (true, true, [None, None], Delivery::SentBefore),
        (false, false, [Some(2), Some(2)], Delivery::SentBefore),
        (false, false, [Some(2), Some(3)], Delivery::Sent),
    ] {
        let fixture = Fixture::new(4);
        let (dsh, session) = (StandIn::start(&fixture), fixture.session(CHAT).reference());
        let send = |after_turn| code(fixture.engine().ask(api::SendReply { after_turn, ..reply(&session, "Yes") }));
        if is_in_box {
            fixture.engine().ask(api::SaveDraft { session: session.clone(), text: "Yes".into() }).unwrap();
        }
        dsh.fail("prompt", Fault::CloseAfterwards);
        assert_eq!(send(after_turns[0]), Err(Code::ReplyUnconfirmed));
        let id = dsh.take_requests().into_iter().find(|it| it["op"] == "prompt").unwrap()["requestId"].clone();
        for source in [json!({"kind": "user", "rpcId": id}), json!({"kind": "plugin"})] {
            fixture.append(CHAT, "user/message", &json!({"role": "user", "content": [], "source": source}));
        }
        if has_moved_on {
            fixture.append_prompt(CHAT, "Typed in DSH");
        }
        assert_eq!(send(after_turns[1]), Ok(expected), "{is_in_box} {has_moved_on} {after_turns:?}");
    }
}

#[test]
fn a_reply_is_kept_until_the_log_shows_that_the_model_has_it() {
    let fixture = Fixture::new(4);
    let (_dsh, session) = (StandIn::start(&fixture), fixture.session(CHAT).reference());
    let unsaid = || fixture.engine().ask(api::GetUnsaid { session: session.clone() }).unwrap();
    let states = || unsaid().into_iter().map(|it| (it.text, it.is_dropped)).collect::<Vec<_>>();
    let splice = |start: usize, removed: usize, inserted: &[&serde_json::Value], outcome: Option<&str>| {
        let data = json!({"target": "next-turn", "start": start, "removedCount": removed, "inserted": inserted, "outcome": outcome});
        fixture.append(CHAT, "agent/inbox/spliced", &data);
    };
    let [one, two, three] = [(0, "One"), (1, "Two"), (2, "Three")].map(|(at, text)| {
        fixture.engine().ask(reply(&session, text)).unwrap();
        let message =
            json!({"id": text, "role": "user", "content": [], "source": {"kind": "user", "rpcId": unsaid()[at].id}});
        splice(at, 0, &[&message], None);
        message
    });
    assert_eq!(states(), ["One", "Two", "Three"].map(|text| (text.to_owned(), false)));

    splice(0, 0, &[&json!({"id": "another"})], None);
    splice(2, 1, &[], Some("canceled"));
    splice(0, 2, &[], None);
    assert_eq!(states(), [("Two".into(), true), ("Three".into(), false)]);
    fixture.append(CHAT, "user/message", &one);
    // Several pages later.
    for kind in ["step/start", "user/message"].repeat(100) {
        fixture.append(CHAT, kind, &json!({"role": "user", "content": [], "source": {"kind": "user"}}));
    }
    assert_eq!(states(), [("Two".into(), true), ("Three".into(), false)]);
    splice(0, 1, &[], None);
    fixture.append(CHAT, "turn/end", &json!({}));
    assert_eq!(states(), [("Two".into(), true), ("Three".into(), true)]);
    let dropped = || Vec::from_iter(fixture.engine().ask(api::GetDropped {}).unwrap());
    assert_eq!(dropped(), [(CHAT.into(), "Two".into())]);
    for message in [two, three] {
        let id = message["source"]["rpcId"].as_str().unwrap().into();
        fixture.engine().ask(api::ForgetUnsaid { session: session.clone(), id }).unwrap();
    }
    assert_eq!((states(), dropped()), (vec![], vec![]));
}

#[test]
fn a_reply_that_dsh_took_just_before_it_was_killed_is_not_lost() {
    for is_confirmed in [true, false] {
        let fixture = Fixture::new(4);
        let (dsh, session) = (StandIn::start(&fixture), fixture.session(CHAT).reference());
        let send = || code(fixture.engine().ask(reply(&session, "Go")));
        if !is_confirmed {
            dsh.fail("prompt", Fault::CloseAfterwards);
        }
        assert_eq!(send().is_ok(), is_confirmed);
        let id = dsh.take_requests().into_iter().find(|it| it["op"] == "prompt").unwrap()["requestId"].clone();
        let inserted = json!([{"source": {"kind": "user", "rpcId": id}}]);
        fixture.append(CHAT, "agent/inbox/spliced", &json!({"target": "next-turn", "start": 0, "inserted": inserted}));
        fixture.append(CHAT, "turn/start", &json!({}));
        fixture.append(CHAT, "agent/inbox/spliced", &json!({"target": "next-turn", "start": 0, "removedCount": 1}));
        if is_confirmed {
            let unsaid = fixture.engine().ask(api::GetUnsaid { session: session.clone() }).unwrap();
            assert_eq!(unsaid.iter().map(|it| (&*it.text, it.is_dropped)).collect::<Vec<_>>(), [("Go", true)]);
        } else {
            // As DSH does on loading it again.
            fixture.append(CHAT, "turn/end", &json!({}));
            assert_eq!((send(), dsh.prompt_count()), (Ok(Delivery::Sent), 2));
        }
    }
}

#[test]
fn unread_starts_empty_lasts_and_can_be_set_and_cleared() {
    let fixture = Fixture::new(4);
    let before = fixture.files();
    assert_eq!(news(&Watched::start(fixture.home.root()).engine), []);
    assert!(fixture.files() == before, "it is kept outside the home");

    let fresh = |id| LogBuilder::new(4, id).created_at(now()).prompt("Go");
    let write = |log: &LogBuilder| _ = log.write(&fixture.home, Encoding::Zstd).unwrap();
    let done = fresh("done").reply("Done");
    let helper = done.subagent("helper", "Helper").prompt("Help").reply("Done");
    for log in
        [&done, &helper, &fresh("failed").fail("BAD", "No"), &fresh("killed").flush(), &fresh("stopped").stop("Wor")]
    {
        write(log);
    }
    let failed = ["failed", "killed"].map(|id| (id.to_owned(), News::Failed));
    assert_eq!(news(&fixture.engine()), [&[("done".into(), News::Finished)], &failed[..]].concat());

    let set = |ids: &[&str], unread| {
        fixture.engine().ask(api::SetUnread { ids: ids.iter().map(|&id| id.into()).collect(), unread }).unwrap()
    };
    set(&["done", "failed", "killed", "absent"], false);
    set(&[CHAT, "failed"], true);
    assert_eq!(news(&fixture.engine()), [("failed".into(), News::Failed), (CHAT.into(), News::Finished)]);
    set(&[CHAT, "failed"], false);
    write(&done.prompt("Again").reply("Done again"));
    assert_eq!(news(&fixture.engine()), [("done".into(), News::Finished)]);
}

#[test]
fn what_the_user_watches_in_dsh_is_neither_told_nor_unread() {
    let fixture = Fixture::new(4);
    let dsh = StandIn::start(&fixture);
    dsh.watch("watched");
    let watched = Watched::start(fixture.home.root());
    for id in ["watched", "unseen"] {
        LogBuilder::new(4, id)
            .created_at(now())
            .prompt("Go")
            .reply("Done")
            .write(&fixture.home, Encoding::Zstd)
            .unwrap();
    }
    let told = loop {
        if let EngineEvent::Noticed(notices) = watched.events.recv_timeout(Duration::from_secs(60)).unwrap() {
            break notices.into_iter().map(|it| it.session_id).collect::<Vec<_>>();
        }
    };
    assert_eq!(told, ["unseen"]);
    watched.until(|library| {
        let new = library
            .sessions
            .iter()
            .filter(|it| it.turns > 0 && it.workspace_id.is_none() && it.created_at > Some(now() - 60_000));
        new.map(|it| (it.id.as_str(), it.news)).eq([("unseen", Some(News::Finished)), ("watched", None)])
    });
}

#[test]
fn a_glimpse_is_the_last_thing_said_as_one_plain_line() {
    let asked = || LogBuilder::new(4, CHAT).prompt("Go\n on");
    let tool = Glimpse::Tool { name: "bash".into(), subject: "ls".into() };
    for (log, expected) in [
        (LogBuilder::new(4, CHAT), None),
        (asked().context("Rules"), Some(Glimpse::Prompt("Go on".into()))),
        (asked().call("bash", json!({"command": "ls"})), Some(tool)),
        (asked().reply("- **一**二\n- [three](https://example.com)"), Some(Glimpse::Reply("一二 three".into()))),
        (asked().reply(&"长".repeat(200)), Some(Glimpse::Reply("长".repeat(200)))),
        (asked().reply(&"长".repeat(201)), Some(Glimpse::Reply("长".repeat(200) + "…"))),
        (asked().fail("BAD", "No\nluck"), Some(Glimpse::Ended(api::Ending::Error { message: "No luck".into() }))),
    ] {
        let fixture = Fixture::build(|builder| _ = builder.add(log));
        assert_eq!(fixture.engine().ask(api::GetGlimpse { id: CHAT.into() }).unwrap(), expected);
    }
}
