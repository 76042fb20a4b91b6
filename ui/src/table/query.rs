//! Which conversations a table lists, and in what order.

use std::collections::HashMap;
use std::rc::Rc;

use api::Session;

use crate::state::{Group, GroupId, Shelf};

pub const DAY: i64 = 24 * 60 * 60 * 1000;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Scope {
    Archive,
    Everything,
}

/// In days since the last prompt.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Age {
    Within(i64),
    Untouched(i64),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Subagents {
    /// Lists them by themselves, instead of under their parents.
    Only,
    With,
    Without,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum State {
    NotArchived,
    Archived,
    Pinned,
    InUse,
    Waiting,
    Damaged,
}

/// None lets everything through.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Filter {
    pub workspace: Option<GroupId>,
    pub age: Option<Age>,
    pub larger_than: Option<u64>,
    pub blank: Option<bool>,
    pub subagents: Option<Subagents>,
    pub state: Option<State>,
}

impl Filter {
    pub fn lists_subagents(&self) -> bool {
        self.subagents == Some(Subagents::Only)
    }

    fn passes(&self, shelf: &Shelf, session: &Rc<Session>, now: i64) -> bool {
        let has_age = |age| {
            session.updated_at.map(|time| now.saturating_sub(time)).is_some_and(|since| match age {
                Age::Within(days) => since < days * DAY,
                Age::Untouched(days) => since >= days * DAY,
            })
        };
        let has_subagents = |wanted| match wanted {
            Subagents::Only => session.subagent,
            Subagents::With => !shelf.subagents(&session.id).is_empty(),
            Subagents::Without => !session.subagent && shelf.subagents(&session.id).is_empty(),
        };
        let is_in = |state| match state {
            State::NotArchived => !shelf.root(session).archived,
            State::Archived => shelf.root(session).archived,
            State::Pinned => session.pinned,
            State::InUse => shelf.is_in_use(session),
            State::Waiting => !session.queued.is_empty(),
            State::Damaged => session.problem.is_some(),
        };
        self.workspace.as_ref().is_none_or(|id| shelf.root(session).workspace_id == *id)
            && self.age.is_none_or(has_age)
            && self.larger_than.is_none_or(|bytes| shelf.size_with_subagents(session) > bytes)
            && self.blank.is_none_or(|blank| session.blank == blank)
            && self.subagents.is_none_or(has_subagents)
            && self.state.is_none_or(is_in)
    }
}

/// In no order. Every word of `text` is in the title or the id of each.
pub fn matching(shelf: &Shelf, scope: Scope, filter: &Filter, text: &str, now: i64) -> Vec<Rc<Session>> {
    let text = text.to_lowercase();
    let has_words = |session: &Session| {
        let parts = [session.title.as_ref(), Some(&session.id)];
        let about = || parts.iter().flatten().map(|part| part.to_lowercase());
        text.split_whitespace().all(|word| about().any(|part| part.contains(word)))
    };
    let is_listed = |session: &&Rc<Session>| {
        (filter.lists_subagents() || shelf.parent(session).is_none())
            && (scope == Scope::Everything || session.archived)
            && filter.passes(shelf, session, now)
            && has_words(session)
    };
    shelf.all().filter(is_listed).cloned().collect()
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum SortKey {
    Title,
    Created,
    Updated,
    Archived,
    Size,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Order {
    pub key: SortKey,
    pub descending: bool,
    pub grouped: bool,
}

impl Order {
    /// Titles start from A, and the rest from the newest or largest. The same key again turns the order round.
    pub fn by(self, key: SortKey) -> Self {
        Self { key, descending: if key == self.key { !self.descending } else { key != SortKey::Title }, ..self }
    }

    /// Workspaces come in DSH's order and then Ungrouped. When not grouped, one group holds everything.
    pub fn arrange(self, shelf: &Shelf, sessions: Vec<Rc<Session>>) -> Vec<Group> {
        let value = |session: &Session| match self.key {
            SortKey::Title => session.title.as_ref().map(|title| (0, title.to_lowercase())),
            SortKey::Created => session.created_at.map(|time| (time, String::new())),
            SortKey::Updated => session.updated_at.map(|time| (time, String::new())),
            SortKey::Archived => session.archived_at.map(|time| (time, String::new())),
            SortKey::Size => Some((shelf.size_with_subagents(session).cast_signed(), String::new())),
        };
        let mut valued: Vec<_> = sessions.into_iter().map(|session| (value(&session), session)).collect();
        valued.sort_unstable_by(|(a, first), (b, second)| {
            let unknown_last = a.is_none().cmp(&b.is_none());
            unknown_last.then(if self.descending { b.cmp(a) } else { a.cmp(b) }).then_with(|| first.id.cmp(&second.id))
        });
        let sorted = valued.into_iter().map(|(_, session)| session);
        if !self.grouped {
            // No workspace has this id, so folding one does not fold this.
            return vec![Group { id: Some(String::new()), members: sorted.collect() }];
        }
        let mut members = HashMap::<_, Vec<_>>::new();
        sorted.for_each(|session| members.entry(shelf.root(&session).workspace_id.clone()).or_default().push(session));
        shelf.group_ids().filter_map(|id| Some(Group { members: members.remove(&id)?, id })).collect()
    }
}

/// Enough of an id to tell it from the others by eye.
pub fn short_id(id: &str) -> String {
    id.strip_prefix("session-").unwrap_or(id).chars().take(8).collect()
}

/// The last two names of a path, which tell more than its start.
pub fn short_path(path: &str) -> String {
    let cut = path.rmatch_indices(['/', '\\']).nth(1).map(|(at, _)| at).filter(|at| *at > "C:".len());
    cut.map_or_else(|| path.to_owned(), |at| format!("…{}", &path[at..]))
}

#[cfg(test)]
pub mod tests {
    use api::{Activity, Code, Library};

    use super::*;
    use crate::state::shelf_of;

    const NOW: i64 = 1000 * DAY;

    pub fn shelf() -> Shelf {
        let mut shelf = shelf_of(&[("alpha", "a s>a t>s ~b"), ("beta", "*c"), ("empty", ""), ("", "~x")]);
        let with = |id: &str, size, days: i64| Session {
            size,
            updated_at: Some(NOW - days * DAY),
            ..(*shelf.session(id).unwrap()).clone()
        };
        let sessions = vec![
            Session { title: Some("Fix 登录跳转".into()), ..with("a", 10, 90) },
            with("s", 20, 91),
            Session { activity: Activity::Running, ..with("t", 40, 92) },
            Session { blank: true, title: Some("anchor".into()), ..with("b", 50, 89) },
            with("c", 200, 1),
            Session { problem: Some(Code::LogMissing.into()), updated_at: None, title: None, ..with("x", 0, 0) },
        ];
        let workspaces = shelf.workspaces().to_vec();
        shelf.apply(Library { sessions, workspaces, ..Library::default() });
        shelf
    }

    fn found(scope: Scope, filter: &Filter, text: &str) -> String {
        let mut ids: Vec<_> = matching(&shelf(), scope, filter, text, NOW).iter().map(|it| it.id.clone()).collect();
        ids.sort();
        ids.concat()
    }

    fn filtered(set: impl FnOnce(&mut Filter)) -> String {
        let mut filter = Filter::default();
        set(&mut filter);
        found(Scope::Everything, &filter, "")
    }

    fn arranged(order: Order) -> String {
        let shelf = shelf();
        let groups = order.arrange(&shelf, matching(&shelf, Scope::Everything, &Filter::default(), "", NOW));
        let ids = |group: &Group| group.members.iter().map(|session| session.id.as_str()).collect::<String>();
        groups.iter().map(ids).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn every_word_must_be_in_the_title_or_the_id() {
        let by_text = |text| found(Scope::Everything, &Filter::default(), text);
        assert_eq!(["", "FIX", "跳转 a", "fix logout"].map(by_text), ["abcx", "a", "a", ""]);
        assert_eq!(found(Scope::Archive, &Filter::default(), ""), "bx");
    }

    #[test]
    fn an_unknown_age_is_neither_old_nor_new() {
        assert_eq!(filtered(|it| it.age = Some(Age::Untouched(90))), "a");
        assert_eq!(filtered(|it| it.age = Some(Age::Within(90))), "bc");
    }

    #[test]
    fn subagents_count_towards_the_size_and_the_state_of_their_parent() {
        assert_eq!(filtered(|it| it.larger_than = Some(50)), "ac");
        assert_eq!(filtered(|it| it.state = Some(State::InUse)), "a");
    }

    #[test]
    fn each_filter_narrows_the_list() {
        let states = [State::NotArchived, State::Archived, State::Pinned, State::Waiting, State::Damaged];
        assert_eq!(states.map(|state| filtered(|it| it.state = Some(state))), ["ac", "bx", "c", "", "x"]);
        let kinds = [Subagents::Only, Subagents::With, Subagents::Without];
        assert_eq!(kinds.map(|kind| filtered(|it| it.subagents = Some(kind))), ["st", "a", "bcx"]);
        assert_eq!(filtered(|it| it.workspace = Some(None)), "x");
        assert_eq!(filtered(|it| (it.workspace, it.blank) = (Some(Some("alpha".into())), Some(false))), "a");
    }

    #[test]
    fn what_is_unknown_sorts_last_in_both_directions() {
        let newest = Order { key: SortKey::Updated, descending: true, grouped: false };
        assert_eq!(arranged(newest), "cbax");
        assert_eq!(arranged(newest.by(SortKey::Updated)), "abcx");
        assert_eq!(arranged(newest.by(SortKey::Title)), "bacx");
        assert_eq!(arranged(newest.by(SortKey::Size)), "cabx");
        assert_eq!(arranged(Order { grouped: true, ..newest }), "ba c x");
    }

    #[test]
    fn a_short_path_keeps_its_end() {
        let paths = ["/home/li/项目/文档", r"C:\Users\li\app", "/srv/app", r"D:\work\app"];
        assert_eq!(paths.map(short_path), ["…/项目/文档", r"…\li\app", "/srv/app", r"D:\work\app"]);
    }

    #[test]
    fn a_short_id_drops_what_all_ids_share() {
        assert_eq!(["session-4f2a9c01-77", "子代理"].map(short_id), ["4f2a9c01", "子代理"]);
    }
}
