//! What rows say about a running DSH, and what the user is told.

use std::time::Duration;

use api::{Activity, EngineEvent, Need, NoticeKind};
use compose::LogBuilder;
use dsh::Encoding;
use dsh::lease::Lease;
use serde_json::json;

use crate::fixture::*;
use crate::watching::Watched;

#[test]
fn an_open_turn_is_running_only_while_someone_holds_it() {
    let open = || LogBuilder::new(4, CHAT).prompt("Go");
    let from_code = json!({"subCallId": "s1", "name": "ask_user_question", "arguments": {}});
    for (log, activity) in [
        (open(), Activity::Running),
        (open().await_approval("rm -r build", "To clean"), Activity::NeedsYou(Need::Approval)),
        (open().await_answer("Which?"), Activity::NeedsYou(Need::Question)),
        (open().call("exit_plan_mode", json!({"plan": "# Plan"})), Activity::NeedsYou(Need::PlanReview)),
        (open().event("tool/ptc-dispatch-start", from_code.clone()), Activity::NeedsYou(Need::Question)),
        (
            open().event("tool/ptc-dispatch-start", from_code.clone()).event("tool/ptc-dispatch", from_code),
            Activity::Running,
        ),
        (open().await_answer("Which?").result("That one"), Activity::Running),
        (open().await_answer("Which?").result(r#"{"pending":true}"#), Activity::NeedsYou(Need::Question)),
        (
            open().await_answer("Which?").result(r#"{"pending":true}"#).await_approval("rm -r build", "To clean"),
            Activity::NeedsYou(Need::Approval),
        ),
    ] {
        let fixture = Fixture::build(|builder| _ = builder.add(log));
        assert_eq!(fixture.session(CHAT).activity, Activity::Interrupted);
        let _held = Lease::take(&fixture.dir(CHAT)).unwrap().unwrap();
        assert_eq!(fixture.session(CHAT).activity, activity);
    }
}

#[test]
fn news_is_told_once_and_the_rest_is_not() {
    let fixture = Fixture::new(4);
    let (watched, alpha) = (Watched::start(fixture.home.root()), fixture.folder("alpha"));
    let fresh =
        |id: &str| LogBuilder::new(4, id).cwd(&alpha).created_at(jiff::Timestamp::now().as_millisecond()).prompt("Go");
    let write = |log: &LogBuilder| _ = log.write(&fixture.home, Encoding::Zstd).unwrap();
    let next = || loop {
        if let EngineEvent::Noticed(notices) = watched.events.recv_timeout(Duration::from_secs(60)).unwrap() {
            break notices.into_iter().map(|it| (it.session_id, it.kind, it.workspace, it.excerpt)).collect::<Vec<_>>();
        }
    };

    let finished = fresh(OLD).reply("# Done\n\nIt **works** `now`.");
    write(&finished);
    assert_eq!(next(), [(OLD.into(), NoticeKind::Finished, Some("alpha".to_owned()), "Done It works now.".to_owned())]);

    write(&finished.fork("session-copy"));
    write(&fresh("session-stopped").stop("Wor"));
    write(&fresh(PARENT).subagent("subagent-new", "Helper").prompt("Count").reply("Nine."));
    let decided = json!({"id": "a1", "outcome": "allowed-once"});
    write(
        &fresh("session-policy")
            .event("approval/asked", json!({"id": "a1"}))
            .flush()
            .event("approval/decided", decided),
    );
    [rename(OLD, "Renamed"), move_to(&[OLD], "beta"), delete(&[OLD]), untrash(&[OLD])]
        .into_iter()
        .for_each(|it| _ = fixture.done(it));

    write(&fresh("session-failed").fail("BAD", "No luck"));
    assert_eq!(next(), [("session-failed".into(), NoticeKind::Failed, None, "No luck".to_owned())]);
    let asking = fresh(PARENT).subagent("subagent-asking", "Helper").prompt("Clean");
    let dir = asking.path(&fixture.home, Encoding::Zstd).parent().unwrap().to_owned();
    std::fs::create_dir_all(&dir).unwrap();
    let _running = Lease::take(&dir).unwrap().unwrap();
    write(&asking.await_approval("rm -r build", "To clean"));
    assert_eq!(
        next(),
        [(
            "subagent-asking".into(),
            NoticeKind::Needs(Need::Approval),
            Some("alpha".to_owned()),
            "rm -r build".to_owned()
        )]
    );
}
