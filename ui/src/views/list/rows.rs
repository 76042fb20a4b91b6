//! Groups, conversations and subagents as one flat list of rows.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use api::{Group, LibraryTree, Session, SessionId};

use crate::model::RowId;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct ListRow {
    pub id: RowId,
    /// 0 for a group, 1 for its conversations, and more for subagents and folded versions.
    pub depth: usize,
    /// How many rows are directly under it when it is open.
    pub children: usize,
    pub open: bool,
    pub pinned: bool,
}

/// Groups start open and subagents start folded. `toggled` has the rows that the user has set the other way.
pub fn flatten(library: &LibraryTree, groups: &[Group], toggled: &BTreeSet<RowId>) -> Vec<ListRow> {
    flatten_with(library, groups, toggled, |_| Folded::new())
}

/// The same, with the versions of a conversation folded under one row.
pub fn flatten_families(library: &LibraryTree, groups: &[Group], toggled: &BTreeSet<RowId>) -> Vec<ListRow> {
    flatten_with(library, groups, toggled, families)
}

/// The versions under each row that has some, oldest first.
type Folded<'a> = HashMap<&'a SessionId, Vec<&'a Rc<Session>>>;

/// The oldest of a family in this group stands for it. A pinned version keeps the place that its pin gives it.
pub fn families(group: &Group) -> Folded<'_> {
    let mut members: Vec<_> = group.members.iter().filter_map(|it| Some((&it.kinship.as_ref()?.family, it))).collect();
    members.sort_by_key(|&(family, it)| (family, it.created_at, &it.id));
    let families = members
        .chunk_by(|a, b| a.0 == b.0)
        .map(|family| (&family[0].1.id, family[1..].iter().map(|&(_, it)| it).filter(|it| !it.pinned).collect()));
    families.collect()
}

fn flatten_with(
    library: &LibraryTree,
    groups: &[Group],
    toggled: &BTreeSet<RowId>,
    fold: fn(&Group) -> Folded<'_>,
) -> Vec<ListRow> {
    let mut rows = Vec::new();
    for group in groups {
        let id = RowId::Group(group.id.clone());
        let open = !toggled.contains(&id);
        rows.push(ListRow { id, depth: 0, children: group.members.len(), open, pinned: false });
        let folded = fold(group);
        let is_folded: HashSet<_> = folded.values().flatten().map(|version| &version.id).collect();
        let listed = group.members.iter().filter(|session| open && !is_folded.contains(&session.id));
        let mut waiting: Vec<_> = listed.rev().map(|session| (session, 1)).collect();
        while let Some((session, depth)) = waiting.pop() {
            let id = RowId::Session(session.id.clone());
            let (subagents, versions) =
                (library.subagents(&session.id), folded.get(&session.id).map_or(&[][..], Vec::as_slice));
            let children = subagents.len() + versions.len();
            let open = children > 0 && toggled.contains(&id);
            rows.push(ListRow { id, depth, children, open, pinned: session.pinned });
            let below = subagents.iter().chain(versions.iter().copied()).filter(|_| open);
            waiting.extend(below.rev().map(|child| (child, depth + 1)));
        }
    }
    rows
}

/// The index of the row that the one at `index` is directly under.
pub fn parent_of(rows: &[ListRow], index: usize) -> Option<usize> {
    let depth = rows.get(index)?.depth;
    rows[..index].iter().rposition(|row| row.depth < depth)
}

#[cfg(test)]
mod tests {
    use api::Activity;

    use super::*;
    use crate::fixtures::library_of;
    use crate::model::versions::{in_use, namesake};

    fn rows(toggled: &[RowId]) -> Vec<ListRow> {
        let library = library_of(&[("alpha", "a s>a t>s b"), ("", "x")]);
        flatten(&library, &library.groups(|_| true), &toggled.iter().cloned().collect())
    }

    fn sketch(rows: &[ListRow]) -> String {
        let word = |row: &ListRow| format!("{}{}", row.id.session().unwrap_or(&"#".into()), row.depth);
        rows.iter().map(word).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn groups_start_open_and_subagents_folded() {
        assert_eq!(sketch(&rows(&[])), "#0 a1 b1 #0 x1");
    }

    #[test]
    fn subagents_unfold_under_their_parents() {
        let rows = rows(&[RowId::Session("a".into()), RowId::Session("s".into())]);
        assert_eq!(sketch(&rows), "#0 a1 s2 t3 b1 #0 x1");
        assert_eq!([0, 3, 4].map(|index| parent_of(&rows, index)), [None, Some(2), Some(0)]);
    }

    #[test]
    fn versions_fold_under_the_oldest_of_them_unless_they_are_pinned() {
        let mut library = library_of(&[("", "a b *c d x")]);
        let kinship = Some(api::Kinship { family: "one".into(), ..api::Kinship::default() });
        let version =
            |id: &str| Session { kinship: kinship.clone(), ..(*library.session(&id.into()).unwrap()).clone() };
        let sessions = ["a", "b", "c", "d"].map(version).into();
        library.apply(api::Library { sessions, ..api::Library::default() });
        let rows = |toggled: BTreeSet<_>| sketch(&flatten_families(&library, &library.groups(|_| true), &toggled));
        assert_eq!(rows([].into()), "#0 x1 c1 a1");
        assert_eq!(rows([RowId::Session("a".into())].into()), "#0 x1 c1 a1 b2 d2");
    }

    #[test]
    fn the_version_in_use_is_at_work_or_else_the_latest() {
        let version = |id: &str, time, activity| {
            Rc::new(Session { id: id.into(), updated_at: Some(time), activity, ..Session::default() })
        };
        let mut family = vec![version("a", 5, Activity::Loaded), version("b", 9, Activity::Idle)];
        assert_eq!(in_use(&family).unwrap().id, "b");
        family.insert(0, version("c", 1, Activity::Running));
        assert_eq!(in_use(&family).unwrap().id, "c");
    }

    #[test]
    fn a_folded_family_is_named_after_what_it_opens() {
        let named = |titles: [Option<&str>; 2]| {
            let version = |at: usize| {
                Rc::new(Session {
                    title: titles[at].map(Into::into),
                    updated_at: Some(at as i64),
                    ..Session::default()
                })
            };
            namesake(&[version(0), version(1)]).unwrap().title.clone().unwrap()
        };
        let seconds = [Some("Buoy (v2)"), Some("Another way"), None];
        assert_eq!(seconds.map(|second| named([Some("Buoy"), second])), ["Buoy", "Another way", "Buoy"]);
    }

    #[test]
    fn a_collapsed_group_keeps_its_count() {
        let rows = rows(&[RowId::Group(Some("alpha".into()))]);
        assert_eq!(sketch(&rows), "#0 #0 x1");
        assert_eq!(rows[0].children, 2);
    }
}
