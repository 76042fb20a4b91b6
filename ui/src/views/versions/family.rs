//! The versions of one conversation as a tree.

use std::cmp::Reverse;
use std::iter;
use std::rc::Rc;

use api::{Session, SessionId};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Family {
    /// Oldest first.
    pub members: Vec<Rc<Session>>,
}

/// The first turn that is a version's own; 0 for one with no parent, since all its turns are.
pub fn parting(version: &Session) -> u32 {
    version.kinship.as_ref().filter(|it| it.parent.is_some()).map_or(0, |it| it.turn)
}

impl Family {
    pub fn position(&self, id: &SessionId) -> Option<usize> {
        self.members.iter().position(|member| member.id == *id)
    }

    pub fn get(&self, id: &SessionId) -> Option<&Rc<Session>> {
        self.members.get(self.position(id)?)
    }

    pub fn parent(&self, version: &Session) -> Option<&Rc<Session>> {
        self.get(version.kinship.as_ref()?.parent.as_ref()?)
    }

    /// The nearest ancestor that parted earlier, and so made the last turn that this version inherited.
    pub fn trunk(&self, version: &Session) -> Option<&Rc<Session>> {
        iter::successors(self.parent(version), |it| self.parent(it)).find(|it| parting(it) < parting(version))
    }

    /// Oldest first. The children of None are the roots.
    pub fn children(&self, id: Option<&SessionId>) -> Vec<&Rc<Session>> {
        let has_it = |it: &&Rc<Session>| it.kinship.as_ref().and_then(|it| it.parent.as_ref()) == id;
        self.members.iter().filter(has_it).collect()
    }

    /// Each under its parent. Those that part later come first, so that no two lines of the drawing cross.
    pub fn in_tree_order(&self) -> Vec<Rc<Session>> {
        let (mut ordered, mut rest) = (Vec::new(), self.children(None));
        rest.reverse();
        while let Some(version) = rest.pop() {
            ordered.push(version.clone());
            let mut children = self.children(Some(&version.id));
            children.sort_by_key(|child| Reverse(parting(child)));
            rest.extend(children.into_iter().rev());
        }
        ordered
    }

    /// The versions that share all before `turn` with `id` and each have their own there, and which of them `id` shows.
    pub fn alternatives(&self, id: &SessionId, turn: u32) -> Option<(Vec<SessionId>, usize)> {
        let nearest = |before| iter::successors(self.get(id), |it| self.parent(it)).find(|it| parting(it) < before);
        let (shown, trunk) = (nearest(turn + 1)?, nearest(turn)?);
        let is_alternative = |it: &&Rc<Session>| match it.id == trunk.id {
            true => it.turns >= turn || it.id == shown.id,
            false => parting(it) == turn && self.trunk(it).is_some_and(|theirs| theirs.id == trunk.id),
        };
        let ids: Vec<_> = self.members.iter().filter(is_alternative).map(|it| it.id.clone()).collect();
        let index = ids.iter().position(|it| *it == shown.id)?;
        (ids.len() > 1).then_some((ids, index))
    }
}

#[cfg(test)]
mod tests {
    use api::Kinship;

    use super::*;

    /// a has 3 turns. b and d redo its second, c redoes b's third, e redoes c's second and f goes on after a's end.
    fn family() -> Family {
        let member = |(id, parent, turn): (&str, &str, u32)| {
            let parent = Some(parent.to_owned()).filter(|parent| !parent.is_empty());
            let kinship = Some(Kinship { parent: parent.map(Into::into), turn, ..Kinship::default() });
            Rc::new(Session { id: id.into(), turns: turn.max(3), kinship, ..Session::default() })
        };
        let members = [("a", "", 0), ("b", "a", 2), ("c", "b", 3), ("d", "a", 2), ("e", "c", 2), ("f", "a", 4)];
        Family { members: members.map(member).into() }
    }

    #[test]
    fn the_arrows_at_a_turn_reach_every_version_that_parts_there() {
        let at = |id: &str, turn| family().alternatives(&id.into(), turn).map(|(ids, index)| (ids.concat(), index));
        assert_eq!([at("a", 2), at("c", 2), at("e", 2)], [0, 1, 3].map(|index| Some(("abde".to_owned(), index))));
        assert_eq!(at("c", 3), Some(("bc".to_owned(), 1)));
        assert_eq!([at("a", 1), at("a", 3), at("d", 3), at("f", 4)], [None, None, None, None]);
    }

    #[test]
    fn the_tree_has_each_version_under_its_parent() {
        assert_eq!(family().in_tree_order().iter().map(|it| it.id.as_str()).collect::<String>(), "afbced");
    }
}
