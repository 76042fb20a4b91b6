//! Which conversations a delete passes over.

use std::collections::HashSet;
use std::rc::Rc;

use crate::{Code, LibraryTree, Outcome, Session, SessionRef, SessionResult, Status};

/// Whether a delete passes over what DSH is using, or waits for it.
#[derive(Clone, Copy, PartialEq)]
pub enum InUse {
    Skip,
    /// Only where a turn runs or waits.
    SkipWorking,
    Include,
}

impl InUse {
    /// For a delete of several. The companion unloads what is idle, as it does for a single one.
    pub fn in_bulk(status: &Status) -> Self {
        if status.connected { Self::SkipWorking } else { Self::Skip }
    }

    pub fn skips(self, library: &LibraryTree, session: &Rc<Session>) -> bool {
        match self {
            Self::Skip => library.is_in_use(session),
            Self::SkipWorking => library.is_at_work(session),
            Self::Include => false,
        }
    }
}

/// What to ask the engine for, and the results of what is not asked for. Versions are skipped together.
pub fn without_those_in_use(
    library: &LibraryTree,
    targets: &[Rc<Session>],
    in_use: InUse,
) -> (Vec<SessionRef>, Vec<SessionResult>) {
    let family = |session: &Session| session.kinship.as_ref().map(|it| it.family.clone());
    let held: HashSet<_> = targets.iter().filter(|it| in_use.skips(library, it)).filter_map(|it| family(it)).collect();
    let is_skipped = |it: &&Rc<Session>| in_use.skips(library, it) || family(it).is_some_and(|it| held.contains(&it));
    let (skipped, free): (Vec<_>, Vec<_>) = targets.iter().partition(is_skipped);
    let result = |session: &Rc<Session>| SessionResult {
        session_id: session.id.clone().into(),
        title: session.title.clone(),
        status: Outcome::Skipped,
        problem: Some(Code::InUse.into()),
        subagents: 0,
    };
    (free.into_iter().map(|session| session.reference()).collect(), skipped.into_iter().map(result).collect())
}

impl SessionResult {
    pub fn is_skipped_in_use(&self) -> bool {
        self.status == Outcome::Skipped && self.problem.as_ref().is_some_and(|it| it.code == Code::InUse)
    }
}

#[cfg(test)]
mod tests {

    use super::*;
    use crate::fixtures::library_of;
    use crate::{Activity, Library, Need};

    #[test]
    fn a_conversation_is_skipped_while_dsh_uses_any_of_its_family() {
        let mut library = library_of(&[("", "a b c d e s>e t>e f")]);
        let activities = [
            ("a", Activity::Loaded),
            ("b", Activity::Running),
            ("c", Activity::NeedsYou(Need::Approval)),
            ("d", Activity::Interrupted),
            ("s", Activity::Running),
        ];
        let sessions =
            activities.map(|(id, activity)| Session { activity, ..(*library.session(&id.into()).unwrap()).clone() });
        library.apply(Library { sessions: sessions.into(), ..Library::default() });
        let targets = ["a", "b", "c", "d", "e", "t", "f"].map(|id| library.session(&id.into()).unwrap());

        let (asked, skipped) = without_those_in_use(&library, &targets, InUse::Skip);
        assert_eq!(asked.iter().map(|it| it.id.as_str()).collect::<String>(), "df");
        assert_eq!(skipped.iter().map(|it| it.session_id.as_str()).collect::<String>(), "abcet");
        let connected = InUse::in_bulk(&Status { connected: true, ..Status::default() });
        let (asked, _) = without_those_in_use(&library, &targets, connected);
        assert_eq!(asked.iter().map(|it| it.id.as_str()).collect::<String>(), "adf");
        assert_eq!(without_those_in_use(&library, &targets, InUse::Include).0.len(), targets.len());

        let version = |it: &Rc<Session>| Rc::new(Session { kinship: Some(Default::default()), ..Session::clone(it) });
        let targets = [version(&targets[1]), version(&targets[3]), targets[6].clone()];
        let (asked, _) = without_those_in_use(&library, &targets, connected);
        assert_eq!(asked.iter().map(|it| it.id.as_str()).collect::<String>(), "f");
    }
}
