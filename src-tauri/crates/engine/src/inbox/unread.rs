//! Which conversations have ended a turn that the user has not read.

use std::sync::Arc;

use api::{Activity, News, SessionId};
use dsh::log::TurnEnd;
use parking_lot::Mutex;

use crate::catalog::{Conversation, Snapshot};
use crate::id_hash::IdHash;
use crate::problem::Result;
use crate::store::desk::{Desk, ReadMarks};
use crate::store::file;

pub struct Unread {
    desk: Desk,
    /// None until the file is read.
    marks: Mutex<Option<Arc<ReadMarks>>>,
}

impl Unread {
    pub fn new(desk: Desk) -> Self {
        Self { desk, marks: Mutex::default() }
    }

    /// Before the first launch of a window, and after the file is lost, all up to now counts as read.
    pub fn marks(&self) -> Arc<ReadMarks> {
        let read = || {
            let stored =
                self.desk.read_marks().inspect_err(|problem| tracing::warn!(%problem, "the read marks are lost"));
            Arc::new(stored.ok().flatten().unwrap_or(ReadMarks { since: crate::clock::now(), ..ReadMarks::default() }))
        };
        self.marks.lock().get_or_insert_with(read).clone()
    }

    /// Remembers the first launch, so that what happens while the window is closed is unread at the next.
    pub fn begin(&self) -> Result<()> {
        if matches!(self.desk.read_marks(), Ok(Some(_))) { Ok(()) } else { self.save(&self.marks()) }
    }

    pub fn set(&self, snapshot: &Snapshot, ids: &[SessionId], is_unread: bool) -> Result<()> {
        self.edit(|marks| {
            for (id, conversation) in ids.iter().filter_map(|id| snapshot.sessions.get_key_value(id)) {
                let key = IdHash::of(id.as_str());
                if is_unread {
                    marks.unread.insert(key);
                    continue;
                }
                marks.unread.remove(&key);
                let last = conversation.summary().map_or(0, |summary| summary.turn.last_event_time);
                marks.read.extend((last > marks.since).then_some((key, last)));
            }
        })
    }

    pub fn set_dismissed(&self, id: &SessionId, asked_at: i64, is_dismissed: bool) -> Result<()> {
        self.edit(|marks| {
            let times = marks.dismissed.entry(IdHash::of(id.as_str())).or_default();
            times.remove(&asked_at);
            times.extend(is_dismissed.then_some(asked_at));
        })
    }

    fn edit(&self, edit: impl FnOnce(&mut ReadMarks)) -> Result<()> {
        let read = self.marks();
        let mut kept = self.marks.lock();
        let before = kept.get_or_insert(read).clone();
        let marks = Arc::make_mut(kept.insert(before.clone()));
        edit(marks);
        if *marks == *before { Ok(()) } else { self.save(marks) }
    }

    /// Marks those as read that are unread now, and writes nothing while their turns run.
    pub fn set_watched(&self, snapshot: &Snapshot, ids: &[SessionId]) -> Result<()> {
        let marks = self.marks();
        let has_news = |id: &&SessionId| {
            snapshot.sessions.get(*id).is_some_and(|it| news_of(&marks, id, it, Activity::Loaded).is_some())
        };
        let unread: Vec<_> = ids.iter().filter(has_news).cloned().collect();
        if unread.is_empty() { Ok(()) } else { self.set(snapshot, &unread, false) }
    }

    fn save(&self, marks: &ReadMarks) -> Result<()> {
        match self.desk.read_marks() {
            Err(problem) if file::is_newer(&problem) => Err(problem),
            _ => self.desk.save_read_marks(marks),
        }
    }
}

/// None for a turn that the user stopped, and so knows of.
pub fn outcome(end: &TurnEnd) -> Option<News> {
    match (end.kind.as_str(), end.stopped_by.as_deref()) {
        ("completed", _) => Some(News::Finished),
        ("error" | "max-tokens" | "blocked", _) | ("aborted", Some("hook")) => Some(News::Failed),
        _ => None,
    }
}

/// Set while it is unread.
pub fn news_of(marks: &ReadMarks, id: &SessionId, conversation: &Conversation, activity: Activity) -> Option<News> {
    let turn = conversation.latest_summary().map(|summary| &summary.turn);
    let last = turn.and_then(|turn| match activity {
        Activity::Interrupted => Some((turn.last_event_time, News::Failed)),
        _ if turn.open_since.is_some() => None,
        _ => turn.ends.last().and_then(|ended| Some((ended.time, outcome(&ended.end)?))),
    });
    let recent = last.filter(|&(time, _)| time > marks.since);
    if conversation.subagent_of().is_some() || recent.is_none() && marks.unread.is_empty() {
        return None;
    }
    let key = IdHash::of(id.as_str());
    let is_new = recent.is_some_and(|(time, _)| marks.read.get(&key).is_none_or(|&read| time > read));
    (is_new || marks.unread.contains(&key)).then(|| last.map_or(News::Finished, |(_, news)| news))
}
