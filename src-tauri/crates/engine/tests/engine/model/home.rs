//! The model of a home. A list keeps every place that it has ever had, so there is one right order at all times.

use std::collections::{BTreeMap, BTreeSet};

use crate::ask::Ask;
use crate::fixture::Fixture;

pub const WORKSPACES: [&str; 3] = ["alpha", "beta", "gamma"];
pub const ARCHIVE: usize = 3;
pub const PINS: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct HitPlace {
    pub list: usize,
    number: usize,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Conversation {
    pub title: String,
    pub cwd: String,
    pub member: Option<HitPlace>,
    /// In no workspace, though nobody took it out.
    pub is_adrift: bool,
    pub archived: Option<HitPlace>,
    pub pinned: Option<HitPlace>,
    pub is_trashed: bool,
    pub created_at: i64,
}

#[derive(Clone)]
pub struct Model {
    pub conversations: BTreeMap<String, Conversation>,
    pub folders: [String; 3],
    lists: [Vec<usize>; 5],
}

#[derive(Debug, PartialEq)]
pub struct Layout {
    lists: Vec<Vec<String>>,
    folders: Vec<String>,
    /// The title and the folder of each conversation in the home.
    rows: BTreeMap<String, (String, String)>,
    trash: BTreeSet<String>,
}

impl Layout {
    pub fn of(fixture: &Fixture, engine: &moorage_engine::Engine) -> Self {
        let library = engine.complete_library();
        let (subagents, rows): (Vec<_>, Vec<_>) = library.sessions.iter().partition(|it| it.subagent);
        let rows: BTreeMap<_, _> =
            rows.iter().map(|it| (it.id.clone(), (it.title.clone().unwrap(), it.cwd.clone().unwrap()))).collect();
        for subagent in subagents {
            assert_eq!(subagent.cwd.as_ref(), Some(&rows[subagent.parent.as_ref().unwrap()].1), "{}", subagent.id);
        }
        Self {
            lists: fixture.lists().into_iter().map(|(_, ids)| ids).collect(),
            folders: library.workspaces.into_iter().map(|it| it.path).collect(),
            rows: rows.into_iter().map(|(id, row)| (id.into(), row)).collect(),
            trash: engine.trash().unwrap().into_iter().map(|it| it.session_id.into()).collect(),
        }
    }

    /// Says only what differs: a whole layout is hundreds of lines.
    #[track_caller]
    pub fn assert_is(&self, expected: &Self, context: &str) {
        for (list, (found, expected)) in self.lists.iter().zip(&expected.lists).enumerate() {
            assert_eq!(found, expected, "list {list} after {context}");
        }
        for id in self.rows.keys().chain(expected.rows.keys()) {
            assert_eq!(self.rows.get(id), expected.rows.get(id), "{id} after {context}");
        }
        assert_eq!(self, expected, "after {context}");
    }
}

impl Model {
    pub fn of(fixture: &Fixture) -> Self {
        let folders = WORKSPACES.map(|title| fixture.folder(title));
        let mut model = Self { conversations: BTreeMap::new(), folders, lists: Default::default() };
        for (list, title) in WORKSPACES.into_iter().enumerate() {
            for id in fixture.members(title).iter().rev() {
                model.add(id, id, Some(list), model.folders[list].clone(), compose::START);
            }
        }
        model
    }

    /// A new conversation, first in its workspace.
    pub fn add(&mut self, id: &str, title: &str, list: Option<usize>, cwd: String, created_at: i64) {
        let (title, member) = (title.to_owned(), list.map(|list| self.first(list)));
        let conversation = Conversation {
            title,
            cwd,
            member,
            is_adrift: false,
            archived: None,
            pinned: None,
            is_trashed: false,
            created_at,
        };
        self.conversations.insert(id.to_owned(), conversation);
    }

    pub fn get(&mut self, id: &str) -> &mut Conversation {
        self.conversations.get_mut(id).unwrap()
    }

    pub fn is_live(&self, id: &str) -> bool {
        self.conversations.get(id).is_some_and(|it| !it.is_trashed)
    }

    pub fn first(&mut self, list: usize) -> HitPlace {
        self.make_place(list, 0)
    }

    pub fn last(&mut self, list: usize) -> HitPlace {
        self.make_place(list, self.lists[list].len())
    }

    pub fn before(&mut self, place: HitPlace) -> HitPlace {
        self.make_place(place.list, self.lists[place.list].iter().position(|&it| it == place.number).unwrap())
    }

    fn make_place(&mut self, list: usize, at: usize) -> HitPlace {
        let number = self.lists[list].len();
        self.lists[list].insert(at, number);
        HitPlace { list, number }
    }

    pub fn ids_in(&self, list: usize) -> Vec<String> {
        let mut holders = BTreeMap::new();
        for (id, it) in self.conversations.iter().filter(|(_, it)| !it.is_trashed) {
            let places = [it.member, it.archived, it.pinned].into_iter().flatten().filter(|place| place.list == list);
            holders.extend(places.map(|place| (place.number, id)));
        }
        self.lists[list].iter().filter_map(|number| holders.get(number)).map(|&id| id.clone()).collect()
    }

    /// Out of the trash, into the folder that its workspace has now.
    pub fn bring_back(&mut self, id: &str) {
        let folder = self.conversations[id].member.map(|place| self.folders[place.list].clone());
        let conversation = self.get(id);
        conversation.is_trashed = false;
        conversation.cwd = folder.unwrap_or(conversation.cwd.clone());
    }

    /// Those that work in a workspace's folder and have dropped out of it go to its front, the newest first.
    pub fn gather(&mut self, list: usize) {
        let is_astray = |it: &Conversation| it.is_adrift && !it.is_trashed && it.cwd == self.folders[list];
        let mut astray: Vec<_> = self
            .conversations
            .iter()
            .filter(|(_, it)| is_astray(it))
            .map(|(id, it)| (it.created_at, id.clone()))
            .collect();
        astray.sort();
        for (_, id) in astray {
            let place = self.first(list);
            (self.get(&id).member, self.get(&id).is_adrift) = (Some(place), false);
        }
    }

    pub fn layout(&self) -> Layout {
        let (trash, live): (Vec<_>, Vec<_>) = self.conversations.iter().partition(|(_, it)| it.is_trashed);
        Layout {
            lists: (0..=PINS).map(|list| self.ids_in(list)).collect(),
            folders: self.folders.to_vec(),
            rows: live.into_iter().map(|(id, it)| (id.clone(), (it.title.clone(), it.cwd.clone()))).collect(),
            trash: trash.into_iter().map(|(id, _)| id.clone()).collect(),
        }
    }
}
