//! Which conversations the sidebar lists, where, and in what order.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use api::{Action, Group, GroupId, LibraryTree, Position, Session, SessionId};

/// DSH makes a blank conversation for every click on New, and hides it too. `open_draft` is listed all the same.
pub fn groups(library: &LibraryTree, open_draft: Option<&SessionId>) -> Vec<Group> {
    let is_hidden_draft = |it: &Session| it.blank && !it.activity.is_working() && Some(&it.id) != open_draft;
    let mut groups = library.groups(|session| !session.archived && !is_hidden_draft(session));
    let ungrouped = groups.last_mut().map(|group| &mut group.members);
    let guests: Vec<_> =
        ungrouped.into_iter().flat_map(|all| all.extract_if(.., |it| listed_in(library, it).is_some())).collect();
    for guest in guests {
        let id = listed_in(library, &guest);
        if let Some(group) = groups.iter_mut().find(|group| group.id == id) {
            group.members.push(guest);
        }
    }
    for group in groups.iter_mut().filter(|group| !is_manual(library, &group.id)) {
        sort_by_activity(&mut group.members);
    }
    groups
}

pub fn is_manual(library: &LibraryTree, group: &GroupId) -> bool {
    library.workspace(group).is_some_and(|workspace| workspace.manual_order)
}

/// A version that still waits to join its workspace is listed there already, with its family.
pub fn listed_in(library: &LibraryTree, session: &Rc<Session>) -> GroupId {
    if session.workspace_id.is_some() || !session.queued.iter().any(|mark| mark.action == Action::AddToList) {
        return session.workspace_id.clone();
    }
    let source = session.kinship.as_ref().and_then(|it| library.session(it.parent.as_ref()?));
    source.into_iter().chain(library.family(session)).find_map(|it| it.workspace_id.clone())
}

/// Pins stay first, in their own order. A family is as recent as the latest of its versions.
fn sort_by_activity(members: &mut [Rc<Session>]) {
    let mut latest = HashMap::new();
    for member in members.iter().filter(|it| !it.pinned) {
        if let Some(kinship) = &member.kinship {
            let time = latest.entry(kinship.family.clone()).or_insert(None);
            *time = member.updated_at.max(*time);
        }
    }
    let time_of = |it: &Session| it.kinship.as_ref().and_then(|it| *latest.get(&it.family)?).or(it.updated_at);
    members.sort_by_cached_key(|it| (!it.pinned).then(|| Reverse(time_of(it))));
}

/// The order that a workspace shows once `moving` are at `position`. Pins have an order of their own.
pub fn reordered(group: &Group, moving: &[Rc<Session>], position: &Position) -> Vec<SessionId> {
    let is_moving: HashSet<_> = moving.iter().map(|it| &it.id).collect();
    let mut order: Vec<_> = group.members.iter().filter(|it| !is_moving.contains(&it.id)).collect();
    let at = order.iter().position(|it| matches!(position, Position::Before(next) if *next == it.id));
    let at = at.unwrap_or(order.len());
    order.splice(at..at, moving);
    order.into_iter().filter(|it| !it.pinned).map(|it| it.id.clone()).collect()
}

#[cfg(test)]
mod tests {
    use api::{Code, Kinship, Library, QueueMark};

    use super::*;
    use crate::fixtures::library_of;

    /// Each is more recent than the one before. n is a blank draft, and v a version of a that waits for its workspace.
    fn library(manual_order: bool) -> LibraryTree {
        let mut library = library_of(&[("alpha", "*p a b *q c ~z n"), ("", "x v y")]);
        let of = |id: &str| Session::clone(&library.session(&id.into()).unwrap());
        let kinship = |parent: Option<&str>| {
            Some(Kinship { family: "a".into(), parent: parent.map(Into::into), ..Kinship::default() })
        };
        let waits = QueueMark { action: Action::AddToList, undo: false, reason: Code::DshRunning };
        let sessions = vec![
            Session { blank: true, ..of("n") },
            Session { kinship: kinship(None), ..of("a") },
            Session { kinship: kinship(Some("a")), queued: vec![waits], ..of("v") },
        ];
        let workspaces = vec![api::Workspace { manual_order, ..library.workspaces()[0].clone() }];
        let pinned_ids = vec!["p".into(), "q".into()];
        library.apply(Library { revision: 2, sessions, workspaces, pinned_ids, ..Library::default() });
        library
    }

    fn letters(sessions: &[Rc<Session>]) -> String {
        sessions.iter().map(|it| it.id.as_str()).collect()
    }

    #[test]
    fn pins_come_first_and_the_rest_by_activity_unless_the_order_is_manual() {
        let listed = |is_manual: bool, open: Option<SessionId>| -> Vec<_> {
            groups(&library(is_manual), open.as_ref()).iter().map(|it| letters(&it.members)).collect()
        };
        assert_eq!(listed(false, None), ["pqavcb", "yx"]);
        assert_eq!(listed(true, None), ["pqabcv", "yx"]);
        assert_eq!(listed(false, Some("n".into())), ["pqavncb", "yx"]);
    }

    #[test]
    fn a_drag_keeps_the_rest_of_the_order_that_was_shown() {
        let library = library(false);
        let shown = &groups(&library, None)[0];
        let after = |id: &str, position| reordered(shown, &[library.session(&id.into()).unwrap()], &position).join("");
        assert_eq!([after("b", Position::Before("a".into())), after("a", Position::Last)], ["bavc", "vcba"]);
    }
}
