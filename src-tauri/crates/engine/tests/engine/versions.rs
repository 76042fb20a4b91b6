//! Making versions, and how they are related afterwards.

use std::fs;

use api::{Action, Body, Code, Operation, Outcome, Part, Revision, Role};
use compose::LogBuilder;
use serde_json::json;

use crate::ask::Ask;
use crate::fixture::*;
use crate::queue::start_dsh;

const SOURCE: &str = "session-source";

fn three_turns(format: u32) -> LogBuilder {
    let log = LogBuilder::new(format, SOURCE).prompt("One").reply("First").title("Plan");
    let log = log.prompt_with("Two", &[picture()]).reasoning("Hm").say("Looking").tool("bash", json!({}), "ok");
    log.reply("Second").prompt("Three").reply("Third")
}

fn home_with(logs: impl FnOnce(&str) -> Vec<LogBuilder>) -> Fixture {
    Fixture::build(|builder| {
        let alpha = builder.workspace("alpha").unwrap();
        logs(&alpha).into_iter().for_each(|log| _ = builder.add(log.cwd(&alpha)));
    })
}

fn edit(turn: u32, role: Role, text: &str, keep_later: bool) -> Revision {
    Revision::Edit { turn, role, spot: None, text: text.to_owned(), keep_later }
}

fn retry(turn: u32) -> Revision {
    Revision::Retry { turn, keep_later: false }
}

fn said(fixture: &Fixture, id: &str) -> String {
    let texts = fixture.bodies(id).into_iter().filter_map(|body| match body {
        Body::User(parts) => parts.into_iter().next(),
        Body::Assistant(part) => Some(part),
        Body::Reasoning(text) => Some(Part::Text(text)),
        _ => None,
    });
    texts.filter_map(|it| if let Part::Text(it) = it { Some(it.text) } else { None }).collect::<Vec<_>>().join(" ")
}

/// Each prompt with a plus for each attachment.
fn waiting(fixture: &Fixture, id: &str) -> String {
    let prompts = fixture.engine().waiting_prompts(id).unwrap().into_iter();
    prompts.map(|it| it.text + &"+".repeat(it.attachments)).collect::<Vec<_>>().join(" ")
}

fn parent(fixture: &Fixture, id: &str) -> (Option<String>, u32, bool) {
    fixture.session(id).kinship.map(|it| (it.parent.map(String::from), it.turn, it.orphan)).unwrap()
}

#[test]
fn each_revision_keeps_and_sends_what_it_should() {
    for format in [0, 3, 4] {
        let fixture = home_with(|_| vec![three_turns(format)]);
        let source = fs::read(fixture.log(SOURCE)).unwrap();
        let cases = [
            (edit(2, Role::User, "二", false), "One First", "二+", 2),
            (edit(1, Role::User, "1", true), "", "1 Two+ Three", 1),
            (edit(2, Role::Assistant, "2nd", false), "One First Two Hm Looking 2nd", "", 2),
            (edit(2, Role::Reasoning, "Aha", true), "One First Two Aha Looking Second", "Three", 2),
            (retry(1), "", "One", 1),
            (Revision::Retry { turn: 2, keep_later: true }, "One First", "Two+ Three", 2),
            (Revision::Reroll, "One First Two Hm Looking Second", "Three", 3),
            (Revision::Branch { turn: 1 }, "One First", "", 2),
            (Revision::Continue { preset: "minimal".into() }, "One First Two Hm Looking Second Three Third", "", 4),
        ];
        for (number, (revision, history, prompts, turn)) in (2..).zip(cases) {
            let (id, title) = (format!("v{number}"), Some(format!("Plan (v{number})")));
            let status = fixture.apply(version(SOURCE, revision, &id)).status;
            assert_eq!(status, if prompts.is_empty() { Outcome::Done } else { Outcome::Queued });
            assert_eq!([said(&fixture, &id), waiting(&fixture, &id)], [history, prompts]);
            let row = fixture.session(&id);
            assert_eq!((row.is_waiting_to_run(), row.blank, row.format), (!prompts.is_empty(), false, Some(format)));
            assert_eq!([&row.title, &fixture.listed_title(&id)], [&title; 2]);
            assert_eq!(
                (parent(&fixture, &id), &fixture.members("alpha")[0]),
                ((Some(SOURCE.into()), turn, false), &id)
            );
        }
        assert_eq!(fixture.session("v10").preset.as_deref(), Some("minimal"));
        assert_eq!((fs::read(fixture.log(SOURCE)).unwrap(), fixture.fatal()), (source, vec![]));
    }
}

#[test]
fn an_entry_names_the_block_that_an_edit_changes() {
    let fixture = home_with(|_| vec![three_turns(4)]);
    let entries = fixture.engine().page(SOURCE, 0).unwrap().entries;
    let spot = entries.into_iter().find(|entry| format!("{:?}", entry.body).contains("Looking")).unwrap().spot;
    let text = "Peeking".to_owned();
    fixture.done(version(
        SOURCE,
        Revision::Edit { turn: 2, role: Role::Assistant, spot, text, keep_later: false },
        "v",
    ));
    assert_eq!(said(&fixture, "v"), "One First Two Hm Peeking Second");
}

#[test]
fn a_request_that_makes_no_sense_writes_nothing() {
    let fixture = home_with(|_| {
        let source = three_turns(4).prompt("Four");
        vec![source.subagent(CHILD, "Counter").prompt("Count").reply("Nine"), source, LogBuilder::new(4, OTHER)]
    });
    for (source, revision, code) in [
        (SOURCE, edit(1, Role::User, " \n", false), Code::EmptyEdit),
        (SOURCE, edit(1, Role::Reasoning, "Hm", false), Code::NoSuchText),
        (SOURCE, retry(0), Code::NoSuchTurn),
        (SOURCE, Revision::Branch { turn: 5 }, Code::NoSuchTurn),
        (OTHER, Revision::Reroll, Code::NoSuchTurn),
        (SOURCE, Revision::Continue { preset: "absent".into() }, Code::NoSuchPreset),
        (CHILD, retry(1), Code::SubagentHasNoVersions),
        ("absent", retry(1), Code::NoSuchSession),
    ] {
        assert_eq!(fixture.refused(version(source, revision, "v")), code);
    }
    assert_eq!(fixture.refused(version(SOURCE, retry(1), OTHER)), Code::IdExists);
    edit_file(&fixture.log(SOURCE), |bytes| {
        let at = frame_offsets(bytes)[4] - 9;
        bytes[at] ^= 0xFF;
    });
    assert_eq!(fixture.refused(version(SOURCE, retry(1), "v")), Code::LogDamaged);
}

#[test]
fn beside_a_running_dsh_only_joining_the_workspace_waits() {
    let fixture = Fixture::new(4);
    let (dsh, records) = (start_dsh(&fixture), files_under(&fixture.home.storages()));
    let _loaded = dsh::lease::Lease::take(&fixture.dir(CHAT)).unwrap().unwrap();
    let report = fixture.apply(version(CHAT, Revision::Branch { turn: 1 }, "v"));
    assert_eq!(report.results[0].problem.as_ref().map(|it| it.code), Some(Code::DshRunning));
    assert_eq!((report.status, said(&fixture, "v")), (Outcome::Queued, said(&fixture, CHAT)));
    assert!(files_under(&fixture.home.storages()) == records);

    drop((dsh, _loaded));
    assert_eq!(fixture.engine().run_queue(false, &Run::default()).unwrap()[0].status, Outcome::Done);
    assert_eq!((&*fixture.members("alpha")[0], fixture.listed_title("v").unwrap()), ("v", title_of(CHAT) + " (v3)"));
    fixture.undo();
    assert_eq!(fixture.engine().trash().unwrap()[0].session_id, "v");
}

#[test]
fn prompts_wait_until_they_are_sent_pasted_or_cancelled() {
    let fixture = home_with(|_| vec![three_turns(4)]);
    fixture.apply(version(SOURCE, Revision::Retry { turn: 1, keep_later: true }, "v"));
    let queue = || fixture.engine().queue().unwrap().into_iter().map(|it| it.action).collect::<Vec<_>>();
    assert_eq!((fixture.engine().run_queue(true, &Run::default()).unwrap(), queue()), (vec![], vec![Action::Prompt]));
    assert_eq!(fixture.engine().send_prompts("v", &Run::default()).unwrap_err().code, Code::DshNotRunning);
    let reply = || {
        fixture
            .engine()
            .ask(api::SendReply { session: refs(&["v"]).remove(0), text: "Hi".into(), after_turn: None })
            .unwrap_err()
            .code
    };
    assert_eq!(reply(), Code::PromptsWait);

    fixture.undo();
    assert_eq!(queue(), []);
    fixture.done(untrash(&["v"]));
    fixture.go_on("v", "One");
    assert_eq!(waiting(&fixture, "v"), "Two+ Three");
    assert_eq!(
        fixture.engine().cancel_queued(&["v".to_owned()], None, &Run::default()).unwrap()[0].status,
        Outcome::Done
    );
    assert_eq!((waiting(&fixture, "v"), queue()), (String::new(), vec![]));
    assert_eq!(reply(), Code::DshNotRunning);
}

#[test]
fn a_permanent_delete_leaves_nothing_of_a_version_and_all_that_a_version_needs() {
    let fixture = home_with(|_| vec![three_turns(4)]);
    fixture.apply(version(SOURCE, edit(2, Role::User, "A secret", false), "session-version"));
    fixture.done(erase(&[SOURCE]));
    let attachments = || files_under(&fixture.home.attachments()).len();
    assert_eq!((attachments(), waiting(&fixture, "session-version").as_str()), (1, "A secret+"));
    assert_eq!(fixture.holding(SOURCE), [fixture.log("session-version").strip_prefix(fixture.home.root()).unwrap()]);

    fixture.done(erase(&["session-version"]));
    assert_eq!(
        (["A secret", "Plan", "session-version"].map(|it| fixture.holding(it).len()), attachments()),
        ([0; 3], 0)
    );
}

#[test]
fn an_orphan_finds_its_nearest_ancestor_however_the_others_went() {
    let ways: [fn(&Fixture, &str); 3] = [
        |fixture, id| _ = fixture.done(delete(&[id])),
        |fixture, id| _ = fixture.done(erase(&[id])),
        |fixture, id| fs::remove_dir_all(fixture.dir(id)).unwrap(),
    ];
    for remove in ways {
        // The source, DSH's fork, its fork, a version of that, its version, and DSH's fork of the first version.
        let fixture = home_with(|_| {
            let fork = three_turns(4).fork("fork").prompt("Four").reply("Fourth");
            vec![three_turns(4), fork.fork("refork").prompt("Five").reply("Fifth"), fork]
        });
        fixture.done(version("refork", edit(5, Role::Assistant, "5th", false), "edited"));
        fixture.done(version("edited", Revision::Branch { turn: 5 }, "branch"));
        let fork = LogBuilder::new(4, "edited").cwd(&fixture.folder("alpha")).prompt("Alone").reply("Yes").fork("last");
        fork.write(&fixture.home, dsh::Encoding::Zstd).unwrap();
        let some = |id: &str, turn| (Some(id.to_owned()), turn, true);

        remove(&fixture, "edited");
        assert_eq!([parent(&fixture, "branch"), parent(&fixture, "last")], [some("refork", 5), some("refork", 2)]);
        remove(&fixture, "fork");
        assert_eq!(parent(&fixture, "refork"), some(SOURCE, 4));
        remove(&fixture, "refork");
        assert_eq!(parent(&fixture, "branch"), some(SOURCE, 4));
        remove(&fixture, SOURCE);
        let [branch, last] = ["branch", "last"].map(|id| fixture.session(id).kinship.unwrap());
        assert_eq!((branch.parent, branch.family), (None, last.family));
        assert!(said(&fixture, "branch").ends_with("Four Fourth Five 5th"));
    }
}

#[test]
fn forks_plugin_versions_and_lost_links_all_have_their_place() {
    let fixture = home_with(|_| {
        let first = LogBuilder::new(4, SOURCE).prompt("One").reply("First");
        let marked = |id, kind, data| first.fork(id).event_with(kind, data, json!({"ignorable": true}));
        let effect = json!({"operation": "edit", "targetTurn": 2, "blockKind": "assistant.reasoning"});
        let current = json!({"schemaVersion": 2, "effect": effect, "inverse": {"sessionId": SOURCE}});
        let current = marked("current", "plugin:message-edit/version", current);
        let legacy = json!({"operation": "reroll", "targetTurn": 2, "sourceSessionId": SOURCE});
        vec![three_turns(4), current.fork("fork"), current, marked("legacy", "message-edit/version", legacy)]
    });
    fixture.apply(version(SOURCE, retry(3), "ours"));
    let made = |id| fixture.session(id).kinship.map(|it| (it.making.operation, it.making.by_plugin, it.turn)).unwrap();
    assert_eq!([made(SOURCE), made("fork")], [(Operation::Original, false, 0), (Operation::Fork, false, 2)]);
    assert_eq!([made("current"), made("legacy")], [(Operation::Edit, true, 2), (Operation::Reroll, true, 2)]);
    assert_eq!(fixture.session("current").kinship.unwrap().making.edited, Some(Role::Reasoning));
    assert_eq!(made("ours"), (Operation::Retry, false, 3));
    fs::remove_file(fixture.home.root().join("moorage/versions.json")).unwrap();
    assert_eq!((made("ours"), parent(&fixture, "ours").0), ((Operation::Fork, false, 3), Some(SOURCE.to_owned())));
}

#[test]
fn headers_in_a_circle_still_make_one_tree() {
    let fixture = home_with(|_| vec![LogBuilder::new(4, "a").fork("b"), LogBuilder::new(4, "b").fork("a")]);
    assert_eq!(["a", "b"].iter().filter(|id| parent(&fixture, id).0.is_none()).count(), 1);
}

#[test]
fn a_version_of_a_moved_conversation_works_in_the_new_folder() {
    let fixture = Fixture::build(|builder| {
        let (alpha, _) = (builder.workspace("alpha").unwrap(), builder.workspace("beta").unwrap());
        let log = LogBuilder::new(4, SOURCE).cwd(&alpha).prompt("One").change_directory(&format!("{alpha}/docs"));
        builder.add(log.reply("First").prompt("Two").reply("Second"));
    });
    fixture.done(move_to(&[SOURCE], "beta"));
    fixture.done(version(SOURCE, Revision::Branch { turn: 1 }, "v"));
    assert_eq!(fixture.working_directory("v"), Some(fixture.folder("beta")));
}

#[test]
fn a_comparison_starts_at_the_first_turn_that_differs() {
    let fixture = home_with(|_| vec![three_turns(4)]);
    fixture.done(version(SOURCE, edit(2, Role::Assistant, "Second thoughts", false), "v"));
    let comparison = fixture.engine().compare(SOURCE, "v").unwrap();
    let marked =
        |spans: &[api::Span]| spans.iter().filter(|it| it.differs).map(|it| it.text.trim()).collect::<String>();
    let rows = comparison.rows.iter().map(|row| format!("{} {}/{}", row.turn, marked(&row.left), marked(&row.right)));
    assert_eq!(rows.collect::<Vec<_>>(), ["2 /", "2 /", "2 /", "2 /thoughts", "3 Three/", "3 Third/"]);
    assert_eq!(comparison.same_turns, 1);

    let turn = fixture.engine().turns("v").unwrap().remove(1);
    let texts = [turn.prompt, turn.reply].map(|excerpt| excerpt.unwrap().text);
    assert_eq!((texts, turn.tools, turn.attachments), (["Two".to_owned(), "Second thoughts".to_owned()], 1, 1));
}

#[test]
fn an_open_turn_has_versions_once_no_dsh_is_at_it() {
    let going_on = Revision::Continue { preset: "minimal".into() };
    for format in [0, 3, 4] {
        let asked = || three_turns(format).prompt("Four");
        let calls = [("bash", json!({"command": "a"})), ("bash", json!({"command": "b"}))];
        for (log, history) in [(asked(), "Four"), (asked().say("Busy").calls(calls).result("ok"), "Four Busy")] {
            let fixture = home_with(|_| vec![log.flush()]);
            if format > 0 {
                let _running = dsh::lease::Lease::take(&fixture.dir(SOURCE)).unwrap().unwrap();
                for revision in [Revision::Reroll, going_on.clone()] {
                    assert_eq!(fixture.refused(version(SOURCE, revision, "v")), Code::TurnUnfinished);
                }
            }
            fixture.apply(version(SOURCE, Revision::Reroll, "again"));
            assert_eq!(waiting(&fixture, "again"), "Four");
            fixture.done(version(SOURCE, going_on.clone(), "on"));
            assert!(said(&fixture, "on").ends_with(&format!("Third {history}")));
            let bodies = fixture.bodies("on");
            assert_eq!(bodies.last(), Some(&Body::Ended(api::Ending::Interrupted)));
            assert!(!bodies.iter().any(|body| matches!(body, Body::Tool(tool) if tool.result.is_none())));
        }
    }
}

#[test]
fn the_versions_of_one_conversation_wait_together_and_the_rest_goes_ahead() {
    let archive = |ids: &[&str]| api::Change::Archive { sessions: refs(ids) };
    let changes: [fn(&[&str]) -> api::Change; 3] = [archive, delete, |ids| move_to(ids, "beta")];
    for change in changes {
        let fixture = Fixture::new(4);
        let dsh = crate::stand_in::StandIn::start(&fixture);
        dsh.load(&fixture, FORK, &["turn"]);
        let statuses: Vec<_> =
            fixture.apply(change(&[CHAT, PINNED, FORK])).results.iter().map(|it| it.status).collect();
        assert_eq!(statuses, [Outcome::Queued, Outcome::Done, Outcome::Queued]);
        dsh.load(&fixture, FORK, &[]);
        fixture.engine().run_queue(false, &Run::default()).unwrap();
        assert_eq!(fixture.engine().history().unwrap().iter().map(|it| it.count).collect::<Vec<_>>(), [2, 1]);
    }
}

#[test]
fn a_new_prompt_to_one_version_keeps_the_family_from_a_delete_that_waited() {
    let fixture = Fixture::new(4);
    let dsh = start_dsh(&fixture);
    fixture.apply(delete(&[CHAT, FORK]));
    fixture.append_prompt(FORK, "One more thing");
    drop(dsh);
    fixture.engine().run_queue(false, &Run::default()).unwrap();
    assert_eq!(fixture.engine().trash().unwrap().len(), 0);
}

#[test]
fn two_versions_differ_by_the_prompts_that_they_wait_for() {
    let fixture = Fixture::new(4);
    for (id, text) in [("session-red", "Paint it red"), ("session-blue", "Paint it blue")] {
        let edit = Revision::Edit { turn: 1, role: Role::User, spot: None, text: text.into(), keep_later: false };
        fixture.apply(version(CHAT, edit, id));
    }
    let rows = fixture.engine().compare("session-red", "session-blue").unwrap().rows;
    let differing =
        |spans: &[api::Span]| spans.iter().filter(|it| it.differs).map(|it| it.text.clone()).collect::<String>();
    assert_eq!((rows.len(), differing(&rows[0].left), differing(&rows[0].right)), (1, "red".into(), "blue".into()));
}
