//! What the command line adds to the engine: usage, exit status, confirmation and safe output.

use std::path::Path;
use std::process::Command;

use compose::{HomeBuilder, Log};
use serde_json::{Value, json};
use tempfile::TempDir;

const HOSTILE: &str = "<img src=x onerror=alert(1)> \u{1b}]0;owned\u{7} \u{9b}2J ../../up";

fn scratch() -> TempDir {
    let scratch = tempfile::tempdir().unwrap();
    let mut builder = HomeBuilder::new(scratch.path());
    let alpha = builder.workspace("alpha").unwrap();
    for id in ["session-one", "session-two"] {
        let log = Log::new(4, id).cwd(&alpha).prompt(HOSTILE).tool("bash", json!({"command": "ls"}), "```\n<b>");
        builder.add(log.reply("**Done**").title(HOSTILE));
    }
    builder.write().unwrap();
    scratch
}

/// The exit status, stdout and stderr.
fn run(scratch: &Path, words: &[&str]) -> (i32, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_moorage-cli"));
    command.args(words).current_dir(scratch).env("DSH_HOME", scratch.join("home"));
    let output =
        command.envs(["HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"].map(|name| (name, scratch))).output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.code().unwrap(), stdout, stderr)
}

fn json(scratch: &Path, words: &[&str]) -> (i32, Value) {
    let (status, stdout, _) = run(scratch, &[words, &["--json"]].concat());
    (status, serde_json::from_str(&stdout).unwrap())
}

#[test]
fn a_failure_is_one_json_document_too() {
    let scratch = scratch();
    for (words, status, code) in [
        (&["archive"][..], 2, "usage"),
        (&["show", "session-none"], 1, "no-such-session"),
        (&["--home", "nowhere", "list"], 1, "home-missing"),
        (&["--home", "projects", "list"], 1, "not-a-home"),
        (&["move", "session-one", "--to", "nowhere"], 1, "no-such-workspace"),
        (&["undo"], 1, "nothing-to-undo"),
    ] {
        let (exit, answer) = json(scratch.path(), words);
        assert_eq!((exit, &answer["status"], &answer["code"]), (status, &json!("refused"), &json!(code)), "{words:?}");
    }
}

#[test]
fn a_permanent_delete_needs_yes_where_nobody_can_be_asked() {
    let scratch = scratch();
    let (status, answer) = json(scratch.path(), &["delete", "--permanent", "session-one"]);
    assert_eq!((status, &answer["results"][0]["code"]), (1, &json!("not-confirmed")));
    assert_eq!(json(scratch.path(), &["delete", "--permanent", "session-one", "--dry-run"]).1["status"], "planned");
    assert_eq!(json(scratch.path(), &["delete", "--permanent", "session-one", "--yes"]).1["status"], "done");
}

#[test]
fn a_change_that_would_stop_a_task_names_the_flag_that_lets_it() {
    let scratch = scratch();
    let tasks = json!({"tables": {"tasks": {"daily": {"sessionId": "session-one"}}}});
    std::fs::write(scratch.path().join("home/storages/schedule.json"), tasks.to_string()).unwrap();
    let (status, text, _) = run(scratch.path(), &["archive", "session-one", "--yes", "--dsh-is-closed"]);
    assert!(status == 1 && text.contains("pass --stop-running"), "{text}");
    let reason = json(scratch.path(), &["archive", "session-one"]).1["results"][0]["reason"].to_string();
    assert!(reason.contains("pass --stop-running"), "{reason}");
    assert_eq!(json(scratch.path(), &["archive", "session-one", "--stop-running"]).1["status"], "done");
}

#[test]
fn a_conversation_cannot_steer_the_terminal() {
    let scratch = scratch();
    for words in [
        &["list"][..],
        &["show", "session-one"],
        &["show", "session-one", "--json"],
        &["delete", "session-two"],
        &["history"],
        &["trash", "list"],
    ] {
        let (_, stdout, stderr) = run(scratch.path(), words);
        assert!(stdout.contains("owned") && !(stdout + &stderr).contains(['\u{1b}', '\u{7}', '\u{9b}']), "{words:?}");
    }
    let (_, shown) = json(scratch.path(), &["show", "session-one"]);
    assert!(shown["messages"].as_array().unwrap().iter().any(|message| message["text"] == HOSTILE));
}

#[test]
fn an_export_is_inert_and_stays_in_its_folder() {
    let scratch = scratch();
    let (status, answer) =
        json(scratch.path(), &["export", "session-one", "session-none", "session-two", "--out", "out/"]);
    let statuses: Vec<_> =
        answer["results"].as_array().unwrap().iter().map(|result| result["status"].clone()).collect();
    assert_eq!((status, statuses), (1, ["done", "failed", "done"].map(Value::from).into()));
    assert_eq!(std::fs::read_dir(scratch.path().join("out")).unwrap().count(), 2);

    assert_eq!(run(scratch.path(), &["export", "session-one", "--out", "one.md"]).0, 0);
    let text = std::fs::read_to_string(scratch.path().join("one.md")).unwrap();
    assert_eq!((text.matches("<img").count(), text.matches(r"\<img").count()), (2, 2), "{text}");
    assert!(text.contains("````\n```\n<b>\n````") && text.ends_with("\n**Done**\n"), "{text}");
}
