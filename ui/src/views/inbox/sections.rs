//! Which conversations the inbox lists, and where.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;

use api::{LibraryTree, News, PendingRequest, Session, SessionId};

use crate::model::App;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Section {
    NotSent,
    Running,
    Unread,
    Recent,
}

impl Section {
    /// One whose reply was not sent may have gone on since, and is then listed as running or unread too.
    fn holds(self, session: &Session, is_dropped: bool) -> bool {
        match self {
            Self::NotSent => is_dropped,
            Self::Running => session.is_in_a_turn(),
            Self::Unread => !session.is_in_a_turn() && session.news.is_some(),
            Self::Recent => !session.is_in_a_turn() && session.news.is_none() && !session.blank && !is_dropped,
        }
    }

    /// The latest first, and failures before all. A card for its request stands in for a conversation's row.
    pub fn members(self, app: App) -> Vec<SessionId> {
        let (requests, dropped) = (app.waits.with(|waits| waits.requests.clone()), app.dropped.get_clone());
        app.library.with(|library| self.among(library, &requests, &dropped))
    }

    fn among(
        self,
        library: &LibraryTree,
        requests: &[Rc<PendingRequest>],
        dropped: &BTreeMap<SessionId, String>,
    ) -> Vec<SessionId> {
        // A later turn runs in spite of a question that has lapsed.
        let asker = |request: &Rc<PendingRequest>| {
            library.session(&request.session_id).filter(|it| self != Self::Running || !request.has_lapsed(it))
        };
        let asking = requests.iter().filter_map(asker);
        let asking: HashSet<_> = asking.map(|session| library.root(&session).id.clone()).collect();
        let listed = library.all().filter(|it| !it.archived && !it.subagent && it.path.is_some());
        let mut members: Vec<_> = listed.filter(|it| self.holds(it, dropped.contains_key(&it.id))).collect();
        members.retain(|session| self == Self::NotSent || !asking.contains(&session.id));
        members.sort_unstable_by_key(|&it| (it.news != Some(News::Failed), Reverse(last_active(it)), &it.id));
        members.into_iter().map(|session| session.id.clone()).collect()
    }
}

pub fn last_active(session: &Session) -> Option<i64> {
    session.turn_at.or(session.updated_at)
}
