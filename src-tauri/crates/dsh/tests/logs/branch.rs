//! Versions of a conversation, cut at every turn.

use compose::Attachment;
use moorage_dsh::branch::*;
use moorage_dsh::log::{Block, Events, Log, LogPosition, Message, Opening, Step, Summary};
use moorage_dsh::{Encoding, Home, validity};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

const SPLICED: &str = "agent/inbox/spliced";

#[derive(Debug, Clone, Copy)]
enum TurnKind {
    Plain,
    Tools,
    Image,
    Subagent,
    Stopped,
    Failed,
    Compacted,
    Reforked,
}

fn play(log: compose::LogBuilder, number: usize, kind: TurnKind) -> compose::LogBuilder {
    let (prompt, reply) = (format!("问题 {number}"), format!("answer {number}"));
    match kind {
        TurnKind::Plain => log.prompt(&prompt).reasoning("Hm.").reply(&reply),
        TurnKind::Tools => log.prompt(&prompt).say("Looking.").tool("bash", json!({}), "ok").reply(&reply),
        TurnKind::Image => log.prompt_with(&prompt, &[Attachment::png("a.png", b"png", 1, 1)]).reply(&reply),
        TurnKind::Subagent => {
            let child = log.subagent(&format!("child-{number}"), "Counter");
            log.prompt(&prompt).delegate(&child, "Count", "Nine").reply(&reply)
        }
        TurnKind::Stopped => log.prompt(&prompt).stop(&reply),
        TurnKind::Failed => log.prompt(&prompt).fail("BAD", "No."),
        TurnKind::Compacted => log.prompt(&prompt).reply(&reply).compact("So far."),
        TurnKind::Reforked => log.fork(&format!("fork-{number}")).prompt(&prompt).reply(&reply),
    }
}

struct Scratch(tempfile::TempDir, Encoding);

impl Scratch {
    fn new(encoding: Encoding) -> Self {
        Self(tempfile::tempdir().unwrap(), encoding)
    }

    fn put(&self, log: &compose::LogBuilder) -> Log {
        Log::at(log.write(&Home::new(self.0.path()), self.1).unwrap()).unwrap()
    }

    /// Writes a branch and holds it to everything that is true of all branches.
    fn branch(&self, source: &Log, cut: Cut) -> Log {
        let parent = Opening::read(source).unwrap().header.unwrap();
        let (id, title) = (format!("{}-v", parent.id), "Version".to_owned());
        let branch = Branch { id, created_at: 7, title, preset: Some("minimal".to_owned()), directory: None, cut };
        let made = branch.write(source, &parent).unwrap();
        assert_eq!(validity::check_bytes(&made.bytes, self.1), []);
        assert_eq!(branch.write(source, &parent).unwrap(), made);

        let dir = self.0.path().join(&branch.id);
        std::fs::create_dir_all(&dir).unwrap();
        let log = Log { path: dir.join(source.path.file_name().unwrap()), ..source.clone() };
        std::fs::write(&log.path, &made.bytes).unwrap();
        let opening = Opening::read(&log).unwrap();
        assert_eq!((opening.header.as_ref(), opening.fault), (Some(&made.header), None));
        assert_eq!(made.header.fork_of(), Some(parent.id.as_str()));
        let facts = |it: &Summary| (it.title.clone(), it.turns, it.next_seq, it.inherited, it.last_prompt_at);
        let read = Summary::read(&log, Some(&made.header), None).unwrap();
        assert_eq!(facts(&read), facts(&made.summary));
        assert_eq!((read.preset, read.lineage.own_prompts, read.turn.open_since), (branch.preset, 0, None));
        log
    }
}

/// Each text that a person or the model wrote, with its turn.
fn said(log: &Log) -> Vec<(usize, String)> {
    let (mut said, mut turn) = (Vec::new(), 0);
    let visit = |step: Step<'_>| {
        let Step::Event(_, event) = step else { panic!("damaged") };
        turn += usize::from(event.kind == "turn/start");
        if let Some(Message::Prompt(blocks) | Message::Reply(blocks)) = Message::of(&event).unwrap() {
            said.extend(blocks.into_iter().filter_map(|block| match block {
                Block::Text(text) | Block::Reasoning(text) => Some((turn, text)),
                _ => None,
            }));
        }
        true
    };
    Events::open(log, LogPosition::default(), 0).unwrap().visit(visit).unwrap();
    said
}

fn lines(log: &Log) -> Vec<Value> {
    let text = std::fs::read_to_string(&log.path).unwrap();
    text.lines().map(|line| moorage_dsh::json::parse(line).unwrap()).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_version_at_every_turn_is_valid_and_holds_just_what_came_before(
        format in prop::sample::select(&[0, 3, 4][..]),
        encoding in prop::sample::select(&[Encoding::Zstd, Encoding::Plain][..]),
        kinds in prop::collection::vec(prop::sample::select(&[
            TurnKind::Plain, TurnKind::Tools, TurnKind::Image, TurnKind::Subagent, TurnKind::Stopped, TurnKind::Failed, TurnKind::Compacted, TurnKind::Reforked,
        ][..]), 1..6),
    ) {
        let scratch = Scratch::new(encoding);
        let blank = compose::LogBuilder::new(format, "source").cwd("/srv/app");
        let source = scratch.put(&(1..).zip(kinds).fold(blank, |log, (number, kind)| play(log, number, kind)));
        let (bytes, all, turns) = (std::fs::read(&source.path).unwrap(), said(&source), Turns::read(&source).unwrap());
        let through = |last| all.iter().filter(|(turn, _)| *turn <= last).cloned().collect::<Vec<_>>();

        prop_assert_eq!(&said(&scratch.branch(&source, turns.whole().unwrap())), &all);
        for (number, turn) in (1..).zip(&turns.all) {
            prop_assert_eq!(&turn.input()[0][0]["text"], &json!(format!("问题 {number}")));
            prop_assert_eq!(said(&scratch.branch(&source, turn.before())), through(number - 1));
            prop_assert_eq!(said(&scratch.branch(&source, turn.after().unwrap())), through(number));
            let texts = turn.replies.iter().flat_map(|reply| {
                let blocks = reply.blocks.iter().enumerate().filter(|(_, kind)| *kind != "tool-call");
                blocks.map(move |(block, _)| (reply, block))
            });
            for (nth, (reply, block)) in texts.enumerate() {
                let mut expected = through(number);
                expected[through(number - 1).len() + 1 + nth].1 = "改了".to_owned();
                let edited = scratch.branch(&source, turn.reworded(reply, block, "改了").unwrap());
                prop_assert_eq!(&said(&edited), &expected);
                let again = Turns::read(&edited).unwrap().whole().unwrap();
                prop_assert_eq!(said(&scratch.branch(&edited, again)), expected);
            }
        }
        prop_assert_eq!(std::fs::read(&source.path).unwrap(), bytes);
    }
}

fn queued(target: &str, kind: &str, text: &str) -> Value {
    let message =
        json!({"id": text, "role": "user", "content": [{"type": "text", "text": text}], "source": {"kind": kind}});
    json!({"target": target, "start": 0, "inserted": [message]})
}

#[test]
fn a_prompt_queued_during_the_last_turn_is_cancelled_where_each_format_needs_it() {
    for (format, expected) in [(0, [SPLICED, "session/end-seed"]), (4, ["session/end-seed", SPLICED])] {
        let scratch = Scratch::new(Encoding::Plain);
        let log = compose::LogBuilder::new(format, "source").prompt("One");
        let source = scratch.put(&log.event(SPLICED, queued("next-turn", "user", "Two")).reply("Done"));
        let lines = lines(&scratch.branch(&source, Turns::read(&source).unwrap().whole().unwrap()));
        let own = &lines[lines.len() - 3..][..2];
        assert_eq!([&own[0]["type"], &own[1]["type"]], expected);
        assert!(own.iter().any(|it| it["data"]["removedCount"] == 1 && it["data"]["outcome"] == "canceled"));
    }
}

#[test]
fn a_retry_holds_no_copy_of_its_prompt_and_keeps_dshs_notices() {
    let scratch = Scratch::new(Encoding::Plain);
    let log = compose::LogBuilder::new(4, "source").prompt("One").reply("Done");
    let log = log.event(SPLICED, queued("next-step", "plan-mode", "Plan now")).prompt("A secret").reply("Oh");
    let source = scratch.put(&log);
    let lines = lines(&scratch.branch(&source, Turns::read(&source).unwrap().all[1].before()));
    assert_eq!(lines[lines.len() - 2]["data"], queued("next-step", "plan-mode", "Plan now"));
    assert!(!json!(lines).to_string().contains("A secret"));
}

#[test]
fn an_edit_stops_before_a_compaction_that_would_hide_it() {
    let scratch = Scratch::new(Encoding::Plain);
    let log = compose::LogBuilder::new(4, "source").prompt("One").say("Looking").tool("bash", json!({}), "ok");
    let source = scratch.put(&log.compact("All of it").reply("Done"));
    let turn = &Turns::read(&source).unwrap().all[0];
    let edited = scratch.branch(&source, turn.reworded(&turn.replies[0], 0, "Peeking").unwrap());
    assert_eq!(said(&edited), [(1, "One".to_owned()), (1, "Peeking".to_owned())]);
}

#[test]
fn a_plugins_marker_is_not_inherited() {
    let scratch = Scratch::new(Encoding::Plain);
    let marker = json!({"operation": "retry", "targetTurn": 1, "sourceSessionId": "older"});
    let log =
        compose::LogBuilder::new(0, "source").event_with("message-edit/version", marker, json!({"ignorable": true}));
    let source = scratch.put(&log.prompt("One").reply("Done"));
    let branch = scratch.branch(&source, Turns::read(&source).unwrap().whole().unwrap());
    assert!(!json!(lines(&branch)).to_string().contains("message-edit"));
}

#[test]
fn an_unknown_event_is_inherited_byte_for_byte() {
    let scratch = Scratch::new(Encoding::Plain);
    let log = compose::LogBuilder::new(4, "source").prompt("One").reply("Done");
    let line = format!(r#"{{"type":"future/mode","seq":{},"time":1,"data":{{"level": 1.0}}}}"#, log.next_seq());
    let source = scratch.put(&log.line(&line).prompt("Two").reply("Done"));
    let (turns, parent) = (Turns::read(&source).unwrap(), Opening::read(&source).unwrap().header.unwrap());
    for cut in [turns.whole().unwrap(), turns.all[1].before()] {
        let (id, title) = ("version".to_owned(), "Version".to_owned());
        let made = Branch { id, created_at: 7, title, preset: None, directory: None, cut }.write(&source, &parent);
        assert!(String::from_utf8(made.unwrap().bytes).unwrap().lines().any(|inherited| inherited == line));
    }
}
