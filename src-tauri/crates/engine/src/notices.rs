//! Finds in the logs what is worth telling the user, each thing once.

use std::collections::HashMap;

use api::{Notice, NoticeKind, SessionId};
use dsh::log::{Ended, TurnState, WaitKind};

use crate::catalog::{Conversation, Snapshot};
use crate::host::need;

/// A policy settles an approval within this many milliseconds of its being asked, or not at all.
const APPROVAL_GRACE: i64 = 400;
/// What is older is no news, such as the last turn of a conversation that comes back from the trash.
const STALE: i64 = 5 * 60_000;

pub struct Notices {
    since: i64,
    /// By conversation and event, with the event's time. Neither a move nor a migration changes the key.
    told: HashMap<(SessionId, String), i64>,
    /// When an approval that is still in its grace becomes news.
    pub look_again_at: Option<i64>,
}

impl Notices {
    pub fn since(since: i64) -> Self {
        Self { since, told: HashMap::new(), look_again_at: None }
    }

    pub fn collect(&mut self, snapshot: &Snapshot, now: i64) -> Vec<Notice> {
        self.since = self.since.max(now - STALE);
        self.told.retain(|_, time| *time >= self.since);
        self.look_again_at = None;
        let mut notices = Vec::new();
        for (id, conversation) in &snapshot.sessions {
            let Some(turn) =
                conversation.latest_summary().map(|it| &it.turn).filter(|it| it.last_event_time >= self.since)
            else {
                continue;
            };
            for News { key, kind, time, started } in news(turn, conversation) {
                let due = time + if kind == NoticeKind::Needs(need(WaitKind::Approval)) { APPROVAL_GRACE } else { 0 };
                if due > now && due > time {
                    self.look_again_at = Some(self.look_again_at.map_or(due, |earlier| earlier.min(due)));
                } else if time >= self.since && self.told.insert((id.clone(), key), time).is_none() {
                    notices.push(notice(snapshot, id, conversation, kind, time - started));
                }
            }
        }
        notices
    }
}

struct News {
    key: String,
    kind: NoticeKind,
    time: i64,
    started: i64,
}

fn news<'a>(turn: &'a TurnState, conversation: &'a Conversation) -> impl Iterator<Item = News> + 'a {
    let ended = |Ended { turn, started, time, end }: &Ended| {
        let kind = match (end.kind.as_str(), end.stopped_by.as_deref()) {
            ("completed", _) => NoticeKind::Finished,
            ("error" | "max-tokens" | "blocked", _) | ("aborted", Some("hook")) => NoticeKind::Failed,
            _ => return None,
        };
        Some(News { key: format!("turn {turn}"), kind, time: *time, started: *started })
    };
    let ends = turn.ends.iter().filter(|_| conversation.subagent_of().is_none()).filter_map(ended);
    ends.chain(turn.waits.iter().map(|wait| News {
        key: format!("{} {}", wait.id, wait.time),
        kind: NoticeKind::Needs(need(wait.kind)),
        time: wait.time,
        started: turn.open_since.unwrap_or(wait.time),
    }))
}

fn notice(
    snapshot: &Snapshot,
    id: &SessionId,
    conversation: &Conversation,
    kind: NoticeKind,
    turn_length: i64,
) -> Notice {
    let workspaces = || snapshot.registered_workspaces().iter();
    let parents = std::iter::successors(Some(id.as_str()), |id| snapshot.sessions.get(*id)?.subagent_of());
    // Headers can form a circle.
    let workspace = parents.take(32).find_map(|id| workspaces().find(|it| it.session_ids.iter().any(|it| it == id)));
    let (workspace_id, workspace) = workspace.map(|it| (it.id.as_str().into(), it.title.clone())).unzip();
    Notice { kind, session_id: id.to_owned(), title: conversation.title(), workspace_id, workspace, turn_length }
}
