//! The part of a permanent delete that lies outside the conversation: what else goes, and what stays and why.
//!
//! It runs once the logs are gone, so nothing here fails: what cannot be searched is named, and what may be shared stays.

mod cited;
pub mod conversations;
pub mod forks;
pub mod links;
mod other_homes;
pub mod records;
mod temporary;
pub mod uncited;

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use api::{Erasure, Remnant, RemnantKind};
use conversations::{Conversation, Whereabouts};

use super::goal::{Doomed, Item};
use crate::Engine;
use crate::catalog::Snapshot;
use crate::own::trash::Trashed;

/// What [`carry_out`] would say once the logs of `goals` are gone. Writes nothing.
pub fn forecast(engine: &Engine, snapshot: &Snapshot, goals: &[Item], planned: Erasure) -> Erasure {
    let mut leaving = HashSet::new();
    for (_, doomed) in doomed(goals) {
        leaving.extend(doomed.sessions.iter().filter_map(|it| Some(snapshot.find(it).ok()?.dir.path.clone())));
        leaving.extend(doomed.trash_items.iter().map(|item| Trashed::at(&snapshot.vault, item).dir));
    }
    Sweep::new(engine, snapshot, goals, planned, leaving).erasure
}

/// Removes what lies outside the conversations, and looks at what is still there. Needs no free space.
pub fn carry_out(engine: &Engine, goals: &[Item], planned: Erasure) -> Erasure {
    let snapshot = engine.catalog.refresh();
    let Sweep { first, targets, mut erasure, .. } = Sweep::new(engine, &snapshot, goals, planned, HashSet::new());
    for (path, root) in snapshot.vault.stagings().map(|staging| (staging, first)).chain(targets) {
        if !is_there(&path) {
            continue;
        }
        engine.disk.remove(&path).unwrap_or_else(|problem| tracing::warn!(%problem, "a file resisted"));
        if is_there(&path) {
            erasure.remains.push(Remnant::new(root, RemnantKind::NotRemoved).at(&path));
        }
    }
    // Also an id that a second directory still has.
    let ids = doomed(goals).flat_map(|(_, doomed)| doomed.everyone()).map(|session| session.id.as_str()).collect();
    for path in engine.forget(&ids) {
        erasure.remains.push(Remnant::new(first, RemnantKind::NotRemoved).at(&path));
    }
    erasure
}

/// Gives the same answer before the logs are gone, as a forecast, and after.
///
/// A `root` is the id of a conversation that was asked for, under which all that goes with it is reported.
struct Sweep<'a> {
    engine: &'a Engine,
    snapshot: &'a Snapshot,
    goals: &'a [Item],
    /// The root that stands for all, in what is of none in particular.
    first: &'a str,
    /// Each id that no conversation in the home has afterwards, with its root.
    ids: BTreeMap<&'a str, &'a str>,
    survivors: Vec<Conversation<'a>>,
    /// The first thing that could not be read, and that may use any attachment or tool output.
    doubt: Option<String>,
    /// What to remove, with its root.
    targets: BTreeMap<PathBuf, &'a str>,
    erasure: Erasure,
}

impl<'a> Sweep<'a> {
    /// `leaving` are the session directories and trash items that are still there, and are about to go.
    fn new(
        engine: &'a Engine,
        snapshot: &'a Snapshot,
        goals: &'a [Item],
        planned: Erasure,
        leaving: HashSet<PathBuf>,
    ) -> Self {
        let (mut survivors, unlisted) = conversations::all(snapshot);
        survivors.retain(|it| !is_under(&it.dir, &leaving));
        let in_home = survivors.iter().filter(|it| matches!(it.whereabouts, Whereabouts::Home(_)));
        let taken: HashSet<_> = in_home.map(|it| it.id.as_str()).collect();
        let mut ids = BTreeMap::new();
        for (root, doomed) in doomed(goals) {
            ids.extend(doomed.everyone().map(|it| (it.id.as_str(), root)).filter(|(id, _)| !taken.contains(id)));
        }
        let first = goals.first().map_or("", |item| &item.session.id);
        let erasure = of_those_that_go(planned, goals);
        let mut sweep =
            Self { engine, snapshot, goals, first, ids, survivors, doubt: None, targets: BTreeMap::new(), erasure };
        for dir in unlisted {
            sweep.may_use_anything(&dir);
        }
        sweep.name_copies();
        sweep.take_own_copies();
        sweep.take_cited_files();
        sweep.name_what_targets_link_to();
        sweep.settle_remains(leaving);
        sweep
    }

    fn remains(&mut self, root: &str, kind: RemnantKind, path: &Path) {
        self.erasure.remains.push(Remnant::new(root, kind).at(path));
    }

    fn unchecked(&mut self, path: &Path) {
        self.remains(self.first, RemnantKind::Unchecked, path);
    }

    /// For a place that holds conversations or prompts, and cannot be read.
    fn may_use_anything(&mut self, path: &Path) {
        self.unchecked(path);
        self.doubt.get_or_insert_with(|| path.display().to_string());
    }

    /// The other directories that have the same conversation. One that only has its id is a stranger.
    fn name_copies(&mut self) {
        let mut gone = BTreeMap::new();
        for (root, doomed) in doomed(self.goals) {
            gone.extend(doomed.everyone().map(|it| (it.id.as_str(), (root, it.created_at))));
        }
        let remains = &mut self.erasure.remains;
        self.survivors.retain(|other| {
            let Some(&(root, ours)) = gone.get(other.id.as_str()) else { return true };
            let theirs = other.header.as_ref().map(|header| header.created_at);
            if ours.zip(theirs).is_some_and(|(ours, theirs)| ours != theirs) {
                return true;
            }
            let is_linked = matches!(other.whereabouts, Whereabouts::BehindLink);
            let kind = if is_linked { RemnantKind::BehindLink } else { RemnantKind::Copy };
            remains.push(Remnant::new(root, kind).at(&other.dir));
            // Nobody opens a copy that DSH does not see, so it needs no attachments.
            other.can_be_opened()
        });
    }

    fn name_what_targets_link_to(&mut self) {
        for (target, root) in &self.targets {
            let behind = links::leading_out_of(target, &[]);
            self.erasure.remains.extend(behind.iter().map(|it| Remnant::new(root, RemnantKind::BehindLink).at(it)));
        }
    }

    /// Leaves out what goes in the same change, and names each fork and each file of possible output once.
    fn settle_remains(&mut self, mut going: HashSet<PathBuf>) {
        going.extend(self.targets.keys().cloned());
        if self.erasure.remains.iter().any(|it| it.kind == RemnantKind::BehindLink) {
            going.extend(going.iter().filter_map(|path| links::real_place(path)).collect::<Vec<_>>());
        }
        let mut seen = HashSet::new();
        self.erasure.remains.retain(|remnant| {
            let path = remnant.path.as_deref().map(Path::new);
            let is_gone = path.is_some_and(|path| is_under(path, &going) || !is_there(path));
            let is_named_once = matches!(remnant.kind, RemnantKind::Fork | RemnantKind::PossibleOutput);
            let root = if is_named_once { "" } else { &remnant.session_id };
            (!is_gone || remnant.kind == RemnantKind::Unchecked)
                && seen.insert(Remnant { session_id: root.to_owned(), ..remnant.clone() })
        });
    }
}

/// A plan is made for all that was asked for, and some of that may have been left out since.
fn of_those_that_go(mut planned: Erasure, goals: &[Item]) -> Erasure {
    let roots: HashSet<_> = doomed(goals).map(|(root, _)| root).collect();
    planned.remains.retain(|remnant| roots.contains(remnant.session_id.as_str()));
    let subagents = |(root, doomed): (&str, &Doomed)| doomed.everyone().filter(|it| it.id != root).count();
    Erasure {
        conversations: doomed(goals).count(),
        subagents: doomed(goals).map(subagents).sum(),
        bytes: roots.iter().filter_map(|root| planned.planned_bytes.get(*root)).sum(),
        remains: planned.remains,
        ..Erasure::default()
    }
}

fn doomed(goals: &[Item]) -> impl Iterator<Item = (&str, &Doomed)> {
    goals.iter().filter_map(|item| Some((item.session.id.as_str(), item.doomed()?)))
}

fn is_under(path: &Path, dirs: &HashSet<PathBuf>) -> bool {
    path.ancestors().any(|it| dirs.contains(it))
}

/// What cannot be looked at may well be there.
fn is_there(path: &Path) -> bool {
    use std::io::ErrorKind::{InvalidFilename, InvalidInput, NotADirectory, NotFound};
    match path.symlink_metadata() {
        Ok(_) => true,
        Err(error) => !matches!(error.kind(), NotFound | NotADirectory | InvalidFilename | InvalidInput),
    }
}
