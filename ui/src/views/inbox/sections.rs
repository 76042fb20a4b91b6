//! Which conversations the inbox lists, and where.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;

use api::{LibraryTree, News, PendingRequest, Session, SessionId};

type Dropped = BTreeMap<SessionId, String>;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Section {
    NotSent,
    Running,
    Unread,
    Recent,
}

impl Section {
    pub fn of(session: &Session, dropped: &Dropped) -> Option<Self> {
        if session.archived || session.subagent || session.path.is_none() {
            None
        } else if dropped.contains_key(&session.id) {
            Some(Self::NotSent)
        } else if session.is_in_a_turn() {
            Some(Self::Running)
        } else if session.news.is_some() {
            Some(Self::Unread)
        } else {
            (!session.blank).then_some(Self::Recent)
        }
    }

    /// The latest first, and failures before all. One that has a card for its request is not listed as running too.
    pub fn members(self, library: &LibraryTree, requests: &[Rc<PendingRequest>], dropped: &Dropped) -> Vec<SessionId> {
        let asking = requests.iter().filter_map(|request| library.session(&request.session_id));
        let asking: HashSet<_> = asking.map(|session| library.root(&session).id.clone()).collect();
        let mut members: Vec<_> = library.all().filter(|session| Self::of(session, dropped) == Some(self)).collect();
        members.retain(|session| self != Self::Running || !asking.contains(&session.id));
        members.sort_unstable_by_key(|&it| (it.news != Some(News::Failed), Reverse(last_active(it)), &it.id));
        members.into_iter().map(|session| session.id.clone()).collect()
    }
}

pub fn last_active(session: &Session) -> Option<i64> {
    session.turn_at.or(session.updated_at)
}
