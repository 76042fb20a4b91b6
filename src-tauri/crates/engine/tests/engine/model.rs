//! Random sequences of changes and undos, against a model that is only lists.

use std::collections::{BTreeMap, BTreeSet};

use api::{Change, Destination, Outcome, Position};
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::{Config, RngSeed};

use crate::fixture::*;

const IDS: [&str; 7] = [CHAT, FORK, PARENT, OLD, PINNED, OTHER, LOOSE];
const WORKSPACES: [&str; 2] = ["alpha", "beta"];

#[derive(Debug, Clone)]
enum Op {
    Archive(Vec<&'static str>),
    Restore(Vec<&'static str>),
    Pin(&'static str),
    Unpin(Vec<&'static str>),
    Rename(&'static str, &'static str),
    Move(Vec<&'static str>, Option<usize>, Option<&'static str>),
    Delete(Vec<&'static str>),
    Untrash(&'static str),
    Erase(&'static str),
    Undo,
}

fn ops() -> impl Strategy<Value = Vec<Op>> {
    let (one, some) = (|| select(&IDS[..]), || subsequence(&IDS[..], 1..4).prop_shuffle());
    let op = prop_oneof![
        2 => some().prop_map(Op::Archive),
        1 => some().prop_map(Op::Restore),
        2 => one().prop_map(Op::Pin),
        1 => some().prop_map(Op::Unpin),
        1 => (one(), select(&["A", "乙"][..])).prop_map(|(id, title)| Op::Rename(id, title)),
        6 => (some(), prop::option::weighted(0.8, 0..2usize), prop::option::of(one())).prop_map(|(a, b, c)| Op::Move(a, b, c)),
        2 => some().prop_map(Op::Delete),
        3 => one().prop_map(Op::Untrash),
        1 => one().prop_map(Op::Erase),
        7 => Just(Op::Undo),
    ];
    prop::collection::vec(op, 20..30)
}

#[derive(Debug, Clone, PartialEq)]
struct Model {
    members: [Vec<String>; 2],
    archived: BTreeSet<String>,
    pinned: Vec<String>,
    /// The title and folder of each conversation in the home.
    live: BTreeMap<String, (String, String)>,
    trash: BTreeSet<String>,
}

impl Model {
    fn observe(fixture: &Fixture) -> Self {
        let library = fixture.library();
        let (subagents, rows): (Vec<_>, Vec<_>) = library.sessions.iter().partition(|it| it.subagent);
        assert_eq!(subagents.first().map(|it| &it.cwd), rows.iter().find(|it| it.id == PARENT).map(|it| &it.cwd));
        Self {
            members: WORKSPACES
                .map(|title| library.workspaces.iter().find(|it| it.title == title).unwrap().session_ids.clone()),
            archived: rows.iter().filter(|it| it.archived).map(|it| it.id.clone()).collect(),
            pinned: library.pinned_ids.clone(),
            live: rows.iter().map(|it| (it.id.clone(), (it.title.clone().unwrap(), it.cwd.clone().unwrap()))).collect(),
            trash: fixture.engine().trash().unwrap().into_iter().map(|it| it.session_id).collect(),
        }
    }

    fn unlist(&mut self, id: &str) {
        self.members.iter_mut().for_each(|list| list.retain(|it| it != id));
    }

    fn remove(&mut self, id: &str) {
        self.unlist(id);
        self.archived.remove(id);
        self.pinned.retain(|it| it != id);
        self.live.remove(id);
    }

    /// Where the neighbours have changed, a place is a best guess, so the model only demands membership.
    fn unordered(mut self) -> Self {
        self.members.iter_mut().chain([&mut self.pinned]).for_each(|list| list.sort());
        self
    }
}

proptest! {
    #![proptest_config(Config { cases: 24, rng_seed: RngSeed::Fixed(20_270_101), failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_home_follows_the_model(ops in ops()) {
        run(&ops);
    }
}

fn run(ops: &[Op]) {
    let fixture = Fixture::new(4);
    let folders = WORKSPACES.map(|title| fixture.folder(title));
    let mut model = Model::observe(&fixture);
    // The models that undo leads back to, and the model from just before each conversation was deleted.
    let (mut past, mut last_seen) = (Vec::<(Model, BTreeMap<String, Model>)>::new(), BTreeMap::new());
    for op in ops {
        let before = (model.clone(), last_seen.clone());
        let live = |ids: &[&str]| -> Vec<String> {
            ids.iter().filter(|id| before.0.live.contains_key(**id)).map(ToString::to_string).collect()
        };
        let change = match op {
            Op::Archive(ids) => {
                model.archived.extend(live(ids));
                model.pinned.retain(|id| !model.archived.contains(id));
                Change::Archive { sessions: refs(ids) }
            }
            Op::Restore(ids) => {
                model.archived.retain(|id| !ids.contains(&id.as_str()));
                Change::Restore { sessions: refs(ids) }
            }
            Op::Pin(id) => {
                let new: Vec<_> = live(&[id])
                    .into_iter()
                    .filter(|id| !model.archived.contains(id) && !model.pinned.contains(id))
                    .collect();
                model.pinned.splice(..0, new);
                Change::Pin { sessions: refs(&[id]) }
            }
            Op::Unpin(ids) => {
                model.pinned.retain(|id| !ids.contains(&id.as_str()));
                Change::Unpin { sessions: refs(ids) }
            }
            Op::Rename(id, title) => {
                model.live.entry((*id).to_owned()).and_modify(|row| row.0 = (*title).to_owned());
                rename(id, title)
            }
            Op::Move(ids, None, _) => {
                ids.iter().for_each(|id| model.unlist(id));
                Change::Move { sessions: refs(ids), to: Destination::Ungrouped, position: None }
            }
            Op::Move(ids, Some(to), anchor) => {
                let target = &before.0.members[*to];
                let anchor = anchor.filter(|anchor| target.iter().any(|id| id == anchor) && !ids.contains(anchor));
                let moving: Vec<_> =
                    live(ids).into_iter().filter(|id| anchor.is_some() || !target.contains(id)).collect();
                for id in &moving {
                    model.unlist(id);
                    model.live.get_mut(id).unwrap().1.clone_from(&folders[*to]);
                }
                let at = model.members[*to].iter().position(|id| Some(id.as_str()) == anchor).unwrap_or(0);
                model.members[*to].splice(at..at, moving);
                let position = anchor.map(|anchor| Position::Before(anchor.to_owned()));
                Change::Move { sessions: refs(ids), to: workspace(WORKSPACES[*to]), position }
            }
            Op::Delete(ids) => {
                for id in live(ids) {
                    model.remove(&id);
                    model.trash.insert(id.clone());
                    last_seen.insert(id, before.0.clone());
                }
                delete(ids)
            }
            Op::Untrash(id) => {
                if let Some(id) = model.trash.take(*id) {
                    let then = &last_seen[&id];
                    for (now, then) in
                        model.members.iter_mut().zip(&then.members).chain([(&mut model.pinned, &then.pinned)])
                    {
                        now.extend(then.iter().find(|it| **it == id).cloned());
                    }
                    model.archived.extend(then.archived.get(&id).cloned());
                    model.live.insert(id.clone(), then.live[&id].clone());
                }
                untrash(&[id])
            }
            Op::Erase(id) => {
                model.remove(id);
                model.trash.remove(*id);
                erase(&[id])
            }
            Op::Undo => {
                (model, last_seen) = past.pop().unwrap_or_else(|| before.clone());
                Change::Undo { item: None }
            }
        };
        let report = fixture.engine().apply(&change);
        let is_done = report.iter().flat_map(|it| &it.results).any(|it| it.status == Outcome::Done);
        let seen = Model::observe(&fixture);
        if let Op::Untrash(_) = op {
            assert_eq!(seen.clone().unordered(), model.unordered(), "{op:?}: {report:?}");
            model = seen.clone();
        }
        assert_eq!((&seen, is_done, fixture.fatal()), (&model, model != before.0, vec![]), "{op:?}: {report:?}");
        match op {
            Op::Erase(_) if is_done => past.clear(),
            Op::Undo => {}
            _ => past.extend(is_done.then_some(before)),
        }
    }
}
