//! A face's copy of the library, kept current by deltas, with each subagent under its parent.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::iter;
use std::rc::Rc;

use crate::{Activity, Destination, Library, Problem, Session, SessionId, SubjectId, Workspace, WorkspaceId};

/// A longer chain of subagents is taken for a cycle.
const MAX_NESTING: usize = 32;

/// A workspace's id. None is Ungrouped.
pub type GroupId = Option<WorkspaceId>;

/// A workspace, or Ungrouped, with some of its conversations in display order.
#[derive(Debug, Clone, PartialEq)]
pub struct Group {
    pub id: GroupId,
    pub members: Vec<Rc<Session>>,
}

impl Group {
    pub fn destination(id: &GroupId) -> Destination {
        id.clone().map_or(Destination::Ungrouped, Destination::Workspace)
    }
}

#[derive(Default)]
pub struct LibraryTree {
    /// The newest delta, without its sessions. None until the first one.
    head: Option<Library>,
    sessions: HashMap<SessionId, Rc<Session>>,
    /// By parent, oldest first.
    subagents: HashMap<SessionId, Vec<Rc<Session>>>,
}

impl From<Library> for LibraryTree {
    fn from(library: Library) -> Self {
        let mut tree = Self::default();
        tree.apply(library);
        tree
    }
}

impl LibraryTree {
    pub fn apply(&mut self, mut delta: Library) {
        if !self.is_loaded() {
            self.sessions.clear();
        }
        for id in delta.removed.drain(..) {
            self.sessions.remove(&id);
        }
        self.sessions.extend(
            std::mem::take(&mut delta.sessions).into_iter().map(|session| (session.id.clone(), Rc::new(session))),
        );
        self.head = Some(delta);

        let mut subagents: HashMap<_, Vec<_>> = HashMap::new();
        for session in self.sessions.values() {
            if let Some(parent) = self.parent(session) {
                subagents.entry(parent.id.clone()).or_default().push(session.clone());
            }
        }
        for siblings in subagents.values_mut() {
            siblings.sort_by(|a, b| (a.created_at, &a.id).cmp(&(b.created_at, &b.id)));
        }
        self.subagents = subagents;
    }

    /// Until then it holds at most the first rows, which have no revision.
    pub fn is_loaded(&self) -> bool {
        self.revision() > 0
    }

    pub fn has_rows_to_show(&self) -> bool {
        self.head.is_some()
    }

    pub fn is_empty(&self) -> bool {
        self.sessions.is_empty()
    }

    pub fn revision(&self) -> u64 {
        self.head.as_ref().map_or(0, |head| head.revision)
    }

    pub fn has_pins(&self) -> bool {
        self.head.as_ref().is_some_and(|head| head.has_pins)
    }

    pub fn unscanned(&self) -> usize {
        self.head.as_ref().map_or(0, |head| head.unscanned)
    }

    pub fn problems(&self) -> &[Problem] {
        self.head.as_ref().map_or(&[], |head| &head.problems)
    }

    pub fn workspaces(&self) -> &[Workspace] {
        self.head.as_ref().map_or(&[], |head| &head.workspaces)
    }

    pub fn workspace(&self, id: &GroupId) -> Option<&Workspace> {
        self.workspaces().iter().find(|workspace| Some(&workspace.id) == id.as_ref())
    }

    pub fn session(&self, id: &SessionId) -> Option<Rc<Session>> {
        self.sessions.get(id).cloned()
    }

    /// The conversation that a result or an entry is about, if it is about one.
    pub fn conversation_of(&self, subject: &SubjectId) -> Option<Rc<Session>> {
        self.sessions.get(subject.as_str()).cloned()
    }

    /// In no order, subagents included.
    pub fn all(&self) -> impl Iterator<Item = &Rc<Session>> {
        self.sessions.values()
    }

    /// Every workspace in DSH's order, and then Ungrouped.
    pub fn group_ids(&self) -> impl Iterator<Item = GroupId> {
        self.workspaces().iter().map(|workspace| Some(workspace.id.clone())).chain([None])
    }

    pub fn size_with_subagents(&self, session: &Session) -> u64 {
        session.size + self.subagents(&session.id).iter().map(|it| self.size_with_subagents(it)).sum::<u64>()
    }

    /// With their subagents, each counted once.
    pub fn size_of_all(&self, sessions: &[Rc<Session>]) -> u64 {
        let ids: HashSet<_> = sessions.iter().map(|session| &session.id).collect();
        let is_counted_above =
            |it: &Session| self.parent(it).is_some() && self.ancestors(it).any(|up| ids.contains(&up.id));
        sessions.iter().filter(|it| !is_counted_above(it)).map(|it| self.size_with_subagents(it)).sum()
    }

    /// Whether DSH has it open, or the conversation that it works for, or any subagent of that.
    pub fn is_in_use(&self, session: &Rc<Session>) -> bool {
        self.any_under(&self.root(session), |it| it.activity.is_working() || it.activity == Activity::Loaded)
    }

    /// The same for a turn that runs or waits.
    pub fn is_at_work(&self, session: &Rc<Session>) -> bool {
        self.any_under(&self.root(session), Session::is_in_a_turn)
    }

    fn any_under(&self, session: &Session, is_meant: fn(&Session) -> bool) -> bool {
        is_meant(session) || self.subagents(&session.id).iter().any(|it| self.any_under(it, is_meant))
    }

    pub fn subagents(&self, id: &SessionId) -> &[Rc<Session>] {
        self.subagents.get(id).map_or(&[], Vec::as_slice)
    }

    /// All its versions, itself included, oldest first.
    pub fn family(&self, session: &Rc<Session>) -> Vec<Rc<Session>> {
        let Some(ours) = &session.kinship else { return vec![session.clone()] };
        let is_member = |it: &&Rc<Session>| it.kinship.as_ref().is_some_and(|theirs| theirs.family == ours.family);
        let mut members: Vec<_> = self.sessions.values().filter(is_member).cloned().collect();
        members.sort_by(|a, b| (a.created_at, &a.id).cmp(&(b.created_at, &b.id)));
        members
    }

    /// The conversation that a subagent is listed under.
    pub fn parent(&self, session: &Session) -> Option<&Rc<Session>> {
        self.ancestors(session).next().filter(|_| self.ancestors(session).nth(MAX_NESTING).is_none())
    }

    /// The conversation that a subagent works for in the end; for any other, itself.
    pub fn root(&self, session: &Rc<Session>) -> Rc<Session> {
        self.parent(session).and_then(|_| self.ancestors(session).last()).unwrap_or(session).clone()
    }

    fn ancestors(&self, session: &Session) -> impl Iterator<Item = &Rc<Session>> + use<'_> {
        let up = |session: &Session| self.sessions.get(session.parent.as_ref().filter(|_| session.subagent)?);
        iter::successors(up(session), move |session| up(session))
    }

    /// Without the subagents that are listed under a parent.
    pub fn count(&self) -> usize {
        self.all().filter(|session| self.parent(session).is_none()).count()
    }

    pub fn archived_count(&self) -> usize {
        self.sessions.values().filter(|session| session.archived && self.parent(session).is_none()).count()
    }

    /// The ids of those that wait for the user, subagents included, with the one prompted last first.
    pub fn asking(&self) -> Vec<SessionId> {
        let mut asking: Vec<_> =
            self.sessions.values().filter(|session| matches!(session.activity, Activity::NeedsYou(_))).collect();
        asking.sort_by_key(|session| (Reverse(session.updated_at), &session.id));
        asking.into_iter().map(|session| session.id.clone()).collect()
    }

    /// Every workspace in DSH's order and then Ungrouped, each with its pins first. Subagents stay with their parents.
    pub fn groups(&self, keep: impl Fn(&Session) -> bool) -> Vec<Group> {
        let listed = |session: &&Rc<Session>| keep(session) && self.parent(session).is_none();
        let mut placed = HashSet::new();
        let mut groups = Vec::new();
        for workspace in self.workspaces() {
            let slots = workspace.session_ids.iter().filter_map(|id| self.sessions.get(id));
            let members = slots.filter(listed).filter(|session| placed.insert(&session.id)).cloned().collect();
            groups.push(Group { id: Some(workspace.id.clone()), members });
        }
        let rest = self.sessions.values().filter(listed).filter(|session| !placed.contains(&session.id));
        let mut members: Vec<_> = rest.cloned().collect();
        members.sort_by(|a, b| (Reverse(a.updated_at), &a.id).cmp(&(Reverse(b.updated_at), &b.id)));
        groups.push(Group { id: None, members });

        let pins: HashMap<_, _> = self.head.iter().flat_map(|head| &head.pinned_ids).zip(0..).collect();
        for group in &mut groups {
            group.members.sort_by_cached_key(|session| pins.get(&session.id).copied().unwrap_or(usize::MAX));
        }
        groups
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::library_of;

    fn listed(library: &LibraryTree) -> Vec<String> {
        let ids = |group: Group| group.members.iter().map(|session| session.id.as_str()).collect::<String>();
        library.groups(|session| !session.archived).into_iter().map(ids).collect()
    }

    #[test]
    fn pins_come_first_and_ungrouped_is_newest_first() {
        let library = library_of(&[("alpha", "a b *c ~d e>a"), ("beta", ""), ("", "*x y z")]);
        assert_eq!(listed(&library), ["cab", "", "xzy"]);
        assert_eq!(library.archived_count(), 1);
    }

    #[test]
    fn a_subagent_without_a_parent_or_in_a_cycle_is_still_listed() {
        let library = library_of(&[("", "a>gone b>c c>b d>d")]);
        assert_eq!(listed(&library), ["dcba"]);
        assert_eq!(library.root(&library.session(&"b".into()).unwrap()).id, "b");
    }

    #[test]
    fn a_subagent_selected_with_its_parent_is_counted_once() {
        let mut library = library_of(&[("", "a s>a t>s b")]);
        let sized = |(id, size)| Session { size, ..(*library.session(&SessionId::from(id)).unwrap()).clone() };
        let sessions = [("a", 1), ("s", 2), ("t", 4), ("b", 8)].map(sized).into();
        library.apply(Library { sessions, ..Library::default() });
        let size_of = |ids: [&str; 2]| library.size_of_all(&ids.map(|id| library.session(&id.into()).unwrap()));
        assert_eq!([["a", "t"], ["s", "b"]].map(size_of), [7, 14]);
    }

    #[test]
    fn subagents_and_archived_conversations_can_need_the_user_too() {
        let mut library = library_of(&[("alpha", "a ~b c>a d")]);
        let asks = Activity::NeedsYou(api::Need::Question);
        let with =
            |(id, activity)| Session { activity, ..Session::clone(&library.session(&SessionId::from(id)).unwrap()) };
        let sessions = [("a", Activity::Running), ("b", asks), ("c", asks)].map(with).into();
        library.apply(Library { sessions, ..Library::default() });
        assert_eq!(library.asking(), ["c", "b"]);
    }

    #[test]
    fn a_delta_changes_only_what_it_names() {
        let mut library = library_of(&[("", "a b c>b d>c")]);
        assert_eq!(library.root(&library.session(&"d".into()).unwrap()).id, "b");
        let renamed = Session { id: "a".into(), title: Some("New".into()), ..Session::default() };
        library.apply(Library {
            revision: 2,
            sessions: vec![renamed],
            removed: vec!["b".into()],
            ..Library::default()
        });
        assert_eq!(listed(&library), ["ca"]);
        assert_eq!(library.session(&"a".into()).unwrap().title.as_deref(), Some("New"));
        assert_eq!(library.revision(), 2);
    }
}
