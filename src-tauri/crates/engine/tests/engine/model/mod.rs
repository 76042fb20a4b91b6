//! Seeded walks through a home of hundreds: every kind of change, in batches of 1 to 100 and often on the same few
//! conversations, undos in any order, and DSH's own edits in between. After each step the layout is exactly the model's.

mod home;
mod past;

use std::collections::{BTreeMap, BTreeSet};

use api::{Change, Code, Destination, Outcome, Position, Revision, SessionId, SessionRef};
use compose::{HomeBuilder, LogBuilder, START};
use home::{ARCHIVE, Layout, Model, PINS, WORKSPACES};
use moorage_engine::Engine;
use past::Past;
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use rayon::prelude::*;
use serde_json::Value;

use crate::ask::Ask;
use crate::ask::typed;
use crate::fixture::*;

const WORKSPACE_SIZE: usize = 110;
const STEPS: usize = 70;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Route {
    Disk,
    Live,
}

#[test]
fn the_home_follows_the_model_on_disk() {
    walks(Route::Disk, 0..3);
}

#[test]
fn the_home_follows_the_model_through_the_companion() {
    walks(Route::Live, 3..6);
}

/// `MOORAGE_TEST_SEEDS=200` walks that many instead.
fn walks(route: Route, seeds: std::ops::Range<u8>) {
    let seeds = std::env::var("MOORAGE_TEST_SEEDS").map_or(seeds, |count| 0..count.parse().unwrap());
    let walk = |seed: u8| {
        let mut walk = Walk::new(route, seed);
        // Without DSH, relinks and permanent deletes, undoing everything has to end where the walk began.
        let (is_reversible, start) = (seed.is_multiple_of(3), walk.model.layout());
        (0..STEPS).for_each(|_| walk.step(is_reversible));
        while is_reversible && walk.history.iter().any(|it| !it.is_undone) {
            assert!(walk.undo(None), "{}", walk.story);
        }
        if is_reversible {
            walk.model.conversations.retain(|id, _| !id.starts_with("version"));
            walk.model.layout().assert_is(&start, &walk.story);
        }
        walk.seen
    };
    let seen: BTreeSet<_> = seeds.into_par_iter().flat_map_iter(walk).collect();
    for wanted in ["a batch of over 50", "a refusal that names a change", "an undo out of order"] {
        assert!(seen.contains(wanted), "no walk had {wanted}");
    }
}

struct Walk {
    route: Route,
    rng: TestRng,
    engine: Engine,
    fixture: Fixture,
    model: Model,
    history: Vec<Past>,
    /// The steps so far, for a failure to show.
    story: String,
    seen: BTreeSet<&'static str>,
}

impl Walk {
    fn new(route: Route, seed: u8) -> Self {
        let fixture = Fixture::crowded(WORKSPACE_SIZE);
        let (engine, model, rng) =
            (fixture.engine(), Model::of(&fixture), TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]));
        let story = format!("seed {seed} on {route:?}");
        Self { route, rng, engine, fixture, model, history: Vec::new(), story, seen: BTreeSet::new() }
    }

    fn below(&mut self, limit: usize) -> usize {
        self.rng.next_u32() as usize % limit
    }

    /// The few that most changes are of: neighbours, one of them with a subagent, and one from elsewhere.
    fn one(&mut self) -> String {
        let at = self.below(5);
        if at == 4 { nth("beta", 1) } else { nth("alpha", at) }
    }

    /// In any order: some of the few, a run of neighbours in one of the lists, or a scattered lot.
    fn batch(&mut self, among: &[String]) -> Vec<String> {
        let mut ids: Vec<_> = (0..=self.below(3)).map(|_| self.one()).collect();
        if !among.is_empty() && self.below(2) == 0 {
            let (size, step) = ([1, 9, 10, 30, 100][self.below(5)], [1, 1, 3][self.below(3)]);
            let start = self.below(2) * self.below(among.len());
            ids = among[start..].iter().step_by(step).take(size).cloned().collect();
        }
        ids.sort();
        ids.dedup();
        if self.below(3) > 0 {
            (1..ids.len()).for_each(|at| ids.swap(at, self.below(at + 1)));
        }
        ids
    }

    fn batch_from(&mut self, list: usize) -> Vec<String> {
        self.batch(&self.model.ids_in(list))
    }

    fn step(&mut self, is_reversible: bool) {
        match self.below(10) {
            0 | 1 => _ = self.undo(None),
            2 | 3 => {
                let standing: Vec<_> = self.history.iter().filter(|it| !it.is_undone).map(|it| it.id).collect();
                if !standing.is_empty() {
                    let id = standing[self.below(standing.len())];
                    self.undo(Some(id));
                }
            }
            4 if !is_reversible => self.edit_in_dsh(),
            _ => self.change(is_reversible),
        }
    }

    fn apply(&mut self, change: &Change, needs_dsh_closed: bool) -> Result<api::Report, api::Problem> {
        let told = format!("{change:?}").replace("SessionRef ", "").replace(", created_at: None", "");
        self.story += &format!("\n{}", &told[..told.floor_char_boundary(300)]);
        let _dsh =
            (self.route == Route::Live && !needs_dsh_closed).then(|| crate::stand_in::StandIn::start(&self.fixture));
        let report = apply_as_previewed(&self.fixture, &self.engine, change);
        self.story += &format!(" -> {:?}", report.as_ref().map(|it| (it.status, it.history_id)).map_err(|it| it.code));
        let is_expected = |it: &&api::SessionResult| !matches!(it.status, Outcome::Queued | Outcome::Failed);
        assert_eq!(report.iter().flat_map(|it| &it.results).find(|it| !is_expected(it)), None, "{}", self.story);
        report
    }

    fn check(&self) {
        Layout::of(&self.fixture, &self.engine).assert_is(&self.model.layout(), &self.story);
        assert!(!self.engine.is_interrupted(), "{}", self.story);
    }

    fn change(&mut self, is_reversible: bool) {
        let mut before = self.model.clone();
        let (list, kind) = (self.below(3), self.below(if is_reversible { 17 } else { 21 }));
        let change = match kind {
            0..=5 => self.mark(kind, list),
            6 => {
                let (id, title) = (self.one(), ["A", "乙", "C"][self.below(3)]);
                if self.model.is_live(&id) {
                    title.clone_into(&mut self.model.get(&id).title);
                }
                rename(&id, title)
            }
            7..=11 => self.relocate(list),
            12 | 13 => {
                let ids = self.batch_from(list);
                self.live(&ids).iter().for_each(|id| self.model.get(id).is_trashed = true);
                Change::Delete { sessions: references(&ids) }
            }
            14 | 15 => self.restore(list),
            16 => self.branch(),
            17 => {
                let old = self.model.folders[list].clone();
                let new = format!("{old}+");
                std::fs::create_dir_all(&new).unwrap();
                for it in self.model.conversations.values_mut().filter(|it| !it.is_trashed && it.cwd == old) {
                    it.cwd.clone_from(&new);
                }
                self.model.folders[list].clone_from(&new);
                self.model.gather(list);
                Change::Relink { from: HomeBuilder::workspace_id(WORKSPACES[list]), to: new }
            }
            18 => {
                self.drop_from_workspace(list);
                before = self.model.clone();
                (0..3).for_each(|list| self.model.gather(list));
                Change::Sync { consent: false }
            }
            _ => {
                let mut ids = self.batch_from(list);
                ids.retain(|id| self.model.conversations.contains_key(id) && id.as_str() > "alpha-002");
                ids.truncate(10);
                self.model.conversations.retain(|id, _| !ids.contains(id));
                self.history.iter_mut().for_each(|past| past.altered.retain(|id, _| !ids.contains(id)));
                if ids.iter().all(|id| before.conversations[id].is_trashed) {
                    Change::EmptyTrash { items: typed(&ids) }
                } else {
                    Change::DeletePermanently { sessions: references(&ids) }
                }
            }
        };
        let needs_dsh_closed = matches!(change, Change::Relink { .. } | Change::Sync { .. });
        let report = self.apply(&change, needs_dsh_closed).unwrap();
        let done = report.results.iter().filter(|it| it.status == Outcome::Done).count();
        if let (Change::NewVersion { .. }, [result]) = (&change, &report.results[..])
            && done > 0
        {
            self.model.get(result.session_id.as_str()).title = result.title.clone().unwrap();
        }
        if done == 0 {
            assert_eq!(self.model.layout(), before.layout(), "nothing was done in {}", self.story);
            self.model = before;
        } else {
            let mut past = Past::between(self.history.len() as u64 + 1, &before, &self.model);
            // A sync also gives DSH's list the titles that it lacks, which the model knows nothing of.
            for result in report.results.iter().filter(|_| matches!(change, Change::Sync { .. })) {
                let it = &self.model.conversations[result.session_id.as_str()];
                past.altered.entry(result.session_id.to_string()).or_insert((it.clone(), it.clone()));
            }
            assert_eq!(report.history_id, Some(past.id).filter(|_| !past.is_final), "{}", self.story);
            self.history.push(past);
        }
        self.seen.extend((done > 50).then_some("a batch of over 50"));
        self.check();
    }

    fn live(&self, ids: &[String]) -> Vec<String> {
        ids.iter().filter(|id| self.model.is_live(id)).cloned().collect()
    }

    fn mark(&mut self, kind: usize, workspace: usize) -> Change {
        let ids = self.batch_from([workspace, workspace, workspace, workspace, ARCHIVE, PINS][kind]);
        for id in self.live(&ids) {
            let was = self.model.conversations[&id].clone();
            (self.model.get(&id).archived, self.model.get(&id).pinned) = match kind {
                0 | 1 => (was.archived.or_else(|| Some(self.model.last(ARCHIVE))), None),
                2 | 3 if was.archived.is_none() => (None, was.pinned.or_else(|| Some(self.model.first(PINS)))),
                4 => (None, was.pinned),
                _ => (was.archived, None),
            };
        }
        let sessions = references(&ids);
        match kind {
            0 | 1 => Change::Archive { sessions },
            2 | 3 => Change::Pin { sessions },
            4 => Change::Restore { sessions },
            _ => Change::Unpin { sessions },
        }
    }

    fn relocate(&mut self, from: usize) -> Change {
        let (ids, to) = (self.batch_from(from), [from, 0, 1, 2, 3][self.below(5)]);
        let (sessions, mut moving) = (references(&ids), self.live(&ids));
        if to == 3 {
            moving.iter().for_each(|id| self.model.get(id).member = None);
            return Change::Move { sessions, to: Destination::Ungrouped, position: None };
        }
        let staying: Vec<_> = self.model.ids_in(to).into_iter().filter(|id| !ids.contains(id)).collect();
        let position = match self.below(4) {
            0 => None,
            1 => Some(Position::Last),
            _ if staying.is_empty() => None,
            // Often near the front, where the few are.
            near => Some(Position::Before(
                staying[self.below(if near == 2 { staying.len().min(4) } else { staying.len() })].clone().into(),
            )),
        };
        if position.is_none() {
            moving.retain(|id| self.model.conversations[id].member.is_none_or(|it| it.list != to));
            moving.reverse();
        }
        for id in moving {
            let place = match &position {
                None => self.model.first(to),
                Some(Position::Last) => self.model.last(to),
                Some(Position::Before(anchor)) => {
                    self.model.before(self.model.conversations[anchor.as_str()].member.unwrap())
                }
            };
            let cwd = self.model.folders[to].clone();
            let it = self.model.get(&id);
            (it.member, it.is_adrift, it.cwd) = (Some(place), false, cwd);
        }
        Change::Move { sessions, to: workspace(WORKSPACES[to]), position }
    }

    fn restore(&mut self, list: usize) -> Change {
        let trashed: Vec<_> =
            self.model.conversations.iter().filter(|(_, it)| it.is_trashed).map(|(id, _)| id.clone()).collect();
        let mut items = self.batch(&trashed);
        items.retain(|id| trashed.contains(id));
        let is_elsewhere = self.below(3) == 0;
        if is_elsewhere {
            items.truncate(1);
        }
        for id in &items {
            if is_elsewhere {
                (self.model.get(id).member, self.model.get(id).is_adrift) = (Some(self.model.first(list)), false);
            }
            self.model.bring_back(id);
        }
        Change::RestoreFromTrash {
            items: typed(&items),
            to: is_elsewhere.then(|| workspace(WORKSPACES[list])),
            replace: self.below(2) == 0,
        }
    }

    fn branch(&mut self) -> Change {
        let (source, id) = (self.one(), format!("version-{:03}", self.story.lines().count()));
        if let Some(it) = self.model.conversations.get(&source).filter(|it| !it.is_trashed).cloned() {
            self.model.add(&id, "", it.member.map(|place| place.list), it.cwd, START + 3_600_000);
            self.model.get(&id).is_adrift = it.is_adrift;
        }
        version(&source, Revision::Branch { turn: 1 }, &id)
    }

    /// Returns whether it was undone.
    fn undo(&mut self, item: Option<u64>) -> bool {
        let is_void = |past: &Past| past.altered.is_empty() && past.relinked.is_none();
        let newest = self.history.iter().rposition(|it| !it.is_undone && (it.is_final || !is_void(it)));
        let at = item.map(|id| id as usize - 1).or(newest);
        let needs_dsh_closed = at.is_some_and(|at| self.history[at].relinked.is_some());
        let offered: Vec<_> =
            self.engine.history().unwrap().into_iter().filter(|it| it.can_undo).map(|it| it.id).collect();
        let report = self.apply(&Change::Undo { item }, needs_dsh_closed);
        let Some(at) = at.filter(|&at| !is_void(&self.history[at])) else {
            assert!(
                matches!(report, Err(api::Problem { code: Code::NothingToUndo | Code::CannotUndo, .. })),
                "{}",
                self.story
            );
            return false;
        };
        let (report, past) = (report.unwrap(), &self.history[at]);
        let later: Vec<_> = self.history[at + 1..].iter().filter(|it| !it.is_undone).collect();
        let is_done = report.status == Outcome::Done;
        let context = format!("{:?} in {}", report.results[0].problem, self.story);
        assert!(report.results.iter().all(|it| it.status == report.status), "{context}");
        assert!(!is_done || !past.must_be_refused(&later), "{context}");
        assert!(is_done || !past.must_succeed(&later, &self.model), "{context}");
        assert_eq!(offered.contains(&past.id), is_done, "offered, {context}");
        if let Some(named) = &report.blocked_by {
            assert!(later.iter().any(|it| it.id == named.id), "{context}");
            self.seen.insert("a refusal that names a change");
        }
        let shown = self.engine.history().unwrap().into_iter().find(|it| it.id == past.id).unwrap();
        assert_eq!(shown.blocked_by, report.blocked_by.map(|it| it.id), "{context}");
        assert_eq!(shown.undone_at.or(shown.partly_undone_at).is_some(), is_done, "{context}");
        if is_done {
            self.seen.extend((!later.is_empty()).then_some("an undo out of order"));
            self.history[at].undo(&mut self.model);
        }
        self.check();
        is_done
    }

    fn edit_in_dsh(&mut self) {
        let (id, list, kind) = (self.one(), self.below(3), self.below(7));
        self.story += &format!("\nin DSH: edit {kind} of {id} or list {list}");
        let text = format!("new-{:03}", self.story.lines().count());
        let Some(was) = self.model.conversations.get(&id).filter(|it| !it.is_trashed).cloned() else { return };
        match kind {
            0 | 1 => {
                let cwd = self.model.folders[list].clone();
                let log = LogBuilder::new(4, &text).cwd(&cwd).prompt("Hi").reply("Hello").title(&text);
                log.write(&self.fixture.home, dsh::Encoding::Zstd).unwrap();
                self.model.add(&text, &text, Some(list), cwd, START);
            }
            2 => {
                self.fixture.rename_in_dsh(&id, &text);
                self.model.get(&id).title = text;
            }
            3 => self.fixture.go_on(&id, &text),
            4 if was.archived.is_none() => {
                (self.model.get(&id).archived, self.model.get(&id).pinned) = (Some(self.model.last(ARCHIVE)), None)
            }
            5 if was.archived.or(was.pinned).is_none() => self.model.get(&id).pinned = Some(self.model.first(PINS)),
            // A drag from far down. Between near neighbours, the list does not tell which of them was dragged.
            _ => {
                let is_fresh = |id: &&String| self.history.iter().all(|it| !it.altered.contains_key(*id));
                let members = self.model.ids_in(list);
                let Some(dragged) = members.iter().skip(3).rfind(is_fresh) else { return };
                self.model.get(dragged).member = Some(self.model.first(list));
            }
        }
        for past in &mut self.history {
            past.edited.extend((was != self.model.conversations[&id]).then(|| id.clone()));
            past.gone_on.extend((kind == 3).then(|| id.clone()));
        }
        self.write_registry();
        self.check();
    }

    /// As a plugin or a lost write might.
    fn drop_from_workspace(&mut self, list: usize) {
        let is_fresh = |id: &String| self.history.iter().all(|it| !it.altered.contains_key(id));
        if let Some(id) = self.model.ids_in(list).into_iter().rfind(is_fresh) {
            (self.model.get(&id).member, self.model.get(&id).is_adrift) = (None, true);
            self.write_registry();
        }
    }

    fn write_registry(&self) {
        let lists: BTreeMap<_, Value> = (0..=PINS).map(|list| (list, self.model.ids_in(list).into())).collect();
        self.fixture.edit_registry(|registry| {
            for (list, title) in WORKSPACES.into_iter().enumerate() {
                registry["tables"]["workspaces"][HomeBuilder::workspace_id(title)]["sessionIds"] = lists[&list].clone();
            }
            registry["global"]["archivedSessionIds"] = lists[&ARCHIVE].clone();
            registry["global"]["pinnedSessionIds"] = lists[&PINS].clone();
        });
    }
}

fn references(ids: &[String]) -> Vec<SessionRef> {
    ids.iter().map(|id| SessionId::from(id.as_str()).into()).collect()
}
