//! The part of a permanent delete that lies outside the conversation: what else goes, and what stays and why.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use aho_corasick::AhoCorasick;
use api::{Erasure, Remnant, RemnantKind};
use dsh::log::{Log, Opening, References};
use dsh::records::{Table, cache};
use dsh::{Encoding, spill};
use rayon::prelude::*;

use super::compile::leaves_no_namesake;
use super::goal::Item;
use crate::catalog::Snapshot;
use crate::disk::{files_under, size_of};
use crate::own::originals;
use crate::own::prompts::Prompts;
use crate::own::trash::Trashed;
use crate::problem::{Or, Result};

/// What [`carry_out`] would say once the logs of `goals` are gone. Writes nothing.
pub fn forecast(snapshot: &Snapshot, goals: &[Item], erasure: Erasure) -> Result<Erasure> {
    Sweep::new(snapshot, goals, erasure).map(|sweep| sweep.erasure)
}

/// Removes what lies outside the conversations, and looks at what is still there.
pub fn carry_out(engine: &crate::Engine, goals: &[Item], erasure: Erasure) -> Result<Erasure> {
    let snapshot = engine.catalog.current();
    let interrupted = |cause| api::Problem::from(api::Code::Interrupted).because(cause);
    let mut sweep = Sweep::new(&snapshot, goals, erasure).map_err(interrupted)?;
    let root = goals.first().map_or("", |item| &item.session.id);
    let targets: Vec<_> = sweep.targets.drain(..).chain(snapshot.vault.stagings().map(|it| (it, root))).collect();
    for (path, root) in targets.into_iter().filter(|(path, _)| path.symlink_metadata().is_ok()) {
        engine.disk.remove(&path).unwrap_or_else(|problem| tracing::warn!(%problem));
        if path.symlink_metadata().is_ok() {
            sweep.remains(root, RemnantKind::NotRemoved, &path, None);
        }
    }
    for path in engine.forget(&sweep.ids()) {
        sweep.remains(root, RemnantKind::NotRemoved, &path, None);
    }
    Ok(sweep.erasure)
}

/// Gives the same answer before the logs are gone, as a forecast, and after.
pub struct Sweep<'a> {
    snapshot: &'a Snapshot,
    items: &'a [Item],
    /// Each id that goes, with the conversation that was asked for.
    ids: HashMap<&'a str, &'a str>,
    /// The session directories that stay, in the home and in the trash, each with a name to show.
    survivors: Vec<(String, PathBuf, Option<dsh::log::Header>)>,
    originals: Vec<PathBuf>,
    /// What to remove, with the conversation that it is of.
    pub targets: Vec<(PathBuf, &'a str)>,
    pub erasure: Erasure,
}

impl<'a> Sweep<'a> {
    pub fn new(snapshot: &'a Snapshot, items: &'a [Item], erasure: Erasure) -> Result<Self> {
        let doomed = || items.iter().filter_map(|item| Some((item.session.id.as_str(), item.doomed()?)));
        let ids = doomed().flat_map(|(root, doomed)| {
            doomed.everyone().filter(move |it| leaves_no_namesake(snapshot, doomed, it)).map(move |it| (&*it.id, root))
        });
        let leaving: HashSet<_> = doomed().flat_map(|(_, doomed)| &doomed.sessions).map(|it| &it.id).collect();
        let emptied: HashSet<_> = doomed().flat_map(|(_, doomed)| &doomed.trash_items).collect();
        let staying = snapshot.sessions.iter().filter(|(id, _)| !leaving.contains(id));
        let mut survivors: Vec<_> = staying
            .map(|(id, it)| (it.title().unwrap_or_else(|| id.clone()), it.dir.path.clone(), it.header().cloned()))
            .collect();
        for item in Trashed::all(&snapshot.vault)?.into_iter().filter(|item| !emptied.contains(&item.id)) {
            let name = item.readable().and_then(|it| it.title.clone()).unwrap_or_else(|| item.session().id);
            for dir in dsh::store::subdirectories(&item.dir).or_io()? {
                let header = logs_under(&dir).find_map(|log| Opening::read(&log).ok()?.header);
                survivors.push((name.clone(), dir, header));
            }
        }
        // An undo can bring an original back, so what it cites has to stay.
        let going: HashSet<_> = doomed()
            .flat_map(|(_, it)| it.everyone())
            .flat_map(|it| originals::folders_of(&snapshot.vault, Some(&it.id)))
            .collect();
        let kept =
            originals::all(&snapshot.vault)?.into_iter().filter(|dir| !going.contains(super::stage::parent(dir)));
        let originals = kept.collect();
        let mut sweep =
            Self { snapshot, items, ids: ids.collect(), survivors, originals, targets: Vec::new(), erasure };
        sweep.erasure.remains.retain(|remnant| remnant.path.as_ref().is_none_or(|path| Path::new(path).exists()));
        sweep.forks();
        sweep.own_copies()?;
        let cited = sweep.cited_files()?;
        let mut named_in = sweep.other_records(cited.keys().map(String::as_str).collect());
        // A version that waits to run has its prompt's attachments in no log yet.
        for (_, outbox) in
            Prompts::read(&snapshot.vault)?.versions.iter().filter(|(id, _)| !sweep.ids.contains_key(id.as_str()))
        {
            named_in.extend(outbox.attachments().map(|digest| (digest.to_owned(), Prompts::path(&snapshot.vault))));
        }
        sweep.unless_shared(cited, &named_in);
        Ok(sweep)
    }

    /// Every id that goes, also one that a second directory still has.
    pub fn ids(&self) -> HashSet<&'a str> {
        self.items.iter().filter_map(Item::doomed).flat_map(|doomed| doomed.everyone()).map(|it| &*it.id).collect()
    }

    pub fn remains(&mut self, root: &str, kind: RemnantKind, path: &Path, holder: Option<&String>) {
        let path = Some(path.display().to_string());
        self.erasure.remains.push(Remnant { session_id: root.to_owned(), kind, path, holder: holder.cloned() });
    }

    /// Forks of forks hold the same history.
    fn forks(&mut self) {
        let mut children = HashMap::<_, Vec<_>>::new();
        for (name, dir, header) in &self.survivors {
            if let Some((header, parent)) = header.as_ref().and_then(|it| Some((it, it.fork_of()?))) {
                children.entry(parent.to_owned()).or_default().push((header.id.clone(), name.clone(), dir.clone()));
            }
        }
        let mut sources: Vec<_> = self.ids.iter().map(|(id, root)| ((*id).to_owned(), *root)).collect();
        sources.sort();
        while let Some((source, root)) = sources.pop() {
            for (id, name, dir) in children.remove(&source).unwrap_or_default() {
                self.remains(root, RemnantKind::Fork, &dir, Some(&name));
                sources.push((id, root));
            }
        }
    }

    /// Cache records that DSH set aside, our backups of the registry, and the originals that repairs kept.
    fn own_copies(&mut self) -> Result<()> {
        for entry in dsh::list_dir(&cache::dir(&self.snapshot.home)).or_io()? {
            let name = entry.file_name();
            let owner = name.to_str().and_then(cache::backup_owner).and_then(|id| self.ids.get(id));
            self.targets.extend(owner.map(|root| (entry.path(), *root)));
        }
        let (ids, roots): (Vec<&str>, Vec<&str>) = self.ids.iter().unzip();
        let finder = finder(&ids);
        let vault = &self.snapshot.vault;
        for (id, root) in &self.ids {
            self.targets.extend(originals::folders_of(vault, Some(id)).map(|dir| (dir, *root)));
        }
        let of_the_home = originals::folders_of(vault, None).chain([vault.backups()]);
        for backup in of_the_home.flat_map(|dir| files_under(&dir)).map(walkdir::DirEntry::into_path) {
            self.targets.extend(found_in(&finder, &backup).first().map(|&index| (backup, roots[index])));
        }
        Ok(())
    }

    /// The attachments and spill that exist, under the name by which a log cites them.
    fn cited_files(&self) -> Result<BTreeMap<String, (Vec<PathBuf>, &'a str)>> {
        let roots = spill::roots(&std::env::temp_dir()).or_io()?;
        let spill_paths = |name: &str| roots.iter().map(|root| root.join(name)).collect::<Vec<_>>();
        let attachments = self.snapshot.home.attachments();
        let mut cited = BTreeMap::new();
        for (id, root) in &self.ids {
            let name = spill::dir_name(id);
            cited.insert(name.clone(), (spill_paths(&name), *root));
        }
        for (root, doomed) in self.items.iter().filter_map(|item| Some((item.session.id.as_str(), item.doomed()?))) {
            for digest in doomed.attachments.iter().filter(|digest| is_hex(digest, 64)) {
                let paths =
                    ["objects", "file-objects", "files"].map(|it| attachments.join(it).join(&digest[..2]).join(digest));
                cited.insert(digest.clone(), (paths.into(), root));
            }
            // A fork inherits results that point into the spill of a conversation that may be gone by now.
            for name in
                doomed.spill_dirs.iter().filter(|it| it.strip_prefix("session-").is_some_and(|it| is_hex(it, 12)))
            {
                cited.entry(name.clone()).or_insert_with(|| (spill_paths(name), root));
            }
        }
        for header in self.survivors.iter().filter_map(|(_, _, header)| header.as_ref()) {
            cited.remove(&spill::dir_name(&header.id));
        }
        cited.values_mut().for_each(|(paths, _)| paths.retain(|path| path.symlink_metadata().is_ok()));
        cited.retain(|_, (paths, _)| !paths.is_empty());
        Ok(cited)
    }

    /// Reports the files that name a deleted conversation, and returns which of `cited` they name.
    /// Their schemas are not ours, so they are never edited.
    fn other_records(&mut self, cited: Vec<&str>) -> HashMap<String, PathBuf> {
        let home = &self.snapshot.home;
        let (mut names, roots): (Vec<&str>, Vec<&str>) = self.ids.iter().unzip();
        names.extend(cited);
        let finder = finder(&names);
        let readable = [Table::old_cache_file(home), Table::feedback_file(home)];
        let mut known: Vec<_> = readable.into_iter().filter(|file| Table::read(file).is_ok()).collect();
        known.extend([home.sessions(), home.registry_file(), cache::dir(home), self.snapshot.vault.root().to_owned()]);
        known.extend(["attachments", "profiles", ".credentials.yaml", ".env"].map(|name| home.root().join(name)));
        let is_unknown = |entry: &walkdir::DirEntry| {
            !known.iter().any(|path| path == entry.path())
                && entry.file_name() != "node_modules"
                && entry.file_name() != ".git"
        };
        let walk =
            |dir: PathBuf, depth| walkdir::WalkDir::new(dir).max_depth(depth).into_iter().filter_entry(is_unknown);
        let linked_storages = home.storages().is_symlink().then(|| walk(home.storages(), 5));
        let mut named_in = HashMap::new();
        for entry in walk(home.root().to_owned(), 6).chain(linked_storages.into_iter().flatten()).flatten() {
            let file = entry.path();
            for index in if entry.file_type().is_file() { found_in(&finder, file) } else { Vec::new() } {
                let is_schedule =
                    file.strip_prefix(home.storages()).is_ok_and(|it| it.to_string_lossy().starts_with("schedule"));
                let kind = if is_schedule { RemnantKind::ScheduledTask } else { RemnantKind::UnknownRecord };
                match roots.get(index) {
                    Some(root) => self.remains(root, kind, file, None),
                    None => _ = named_in.insert(names[index].to_owned(), file.to_owned()),
                }
            }
        }
        named_in
    }

    /// Only when there is something to decide are all the other logs read.
    fn unless_shared(&mut self, cited: BTreeMap<String, (Vec<PathBuf>, &'a str)>, named_in: &HashMap<String, PathBuf>) {
        let survivors = if cited.is_empty() { &[][..] } else { &self.survivors };
        let mut others: Vec<_> = survivors
            .par_iter()
            .map(|(name, dir, _)| (name.clone(), references_under(std::slice::from_ref(dir))))
            .collect();
        // Most are damaged, which is no reason to keep every attachment for ever.
        let in_original = |dir: &PathBuf| {
            (dir.display().to_string(), References { incomplete: false, ..references_under(std::slice::from_ref(dir)) })
        };
        others.extend(self.originals.iter().filter(|_| !cited.is_empty()).map(in_original));
        let unlisted = self.snapshot.unlisted.first().and_then(|problem| problem.path.as_ref());
        let doubt = others.iter().find(|(_, cites)| cites.incomplete).map(|(name, _)| name).or(unlisted);
        let real_home = dsh::paths::real(self.snapshot.home.root()).unwrap_or_default();
        for (name, (paths, root)) in cited {
            let is_attachment = is_hex(&name, 64);
            let user = others.iter().find(|(_, it)| it.attachments.contains(&name) || it.spill_dirs.contains(&name));
            let user =
                user.map(|(user, _)| user.clone()).or(named_in.get(&name).map(|file| file.display().to_string()));
            if let Some((kind, holder)) =
                user.as_ref().map(|it| (RemnantKind::Shared, it)).or(doubt.map(|it| (RemnantKind::PossiblyShared, it)))
            {
                self.remains(root, kind, &paths[0], Some(holder));
                continue;
            }
            let leaves_home = |path: &PathBuf| {
                path.parent().and_then(|dir| dsh::paths::real(dir).ok()).is_none_or(|dir| !dir.starts_with(&real_home))
            };
            if is_attachment && paths.iter().any(leaves_home) {
                self.remains(root, RemnantKind::BehindLink, &paths[0], None);
                continue;
            }
            if is_attachment {
                // Its other paths are hard links to the first.
                self.erasure.bytes += size_of(&paths[0]);
                self.erasure.attachments += 1;
                // These resized copies carry no id, and DSH makes them again.
                let resized = self.snapshot.home.root().join("cache").join("attachments").join("request-images");
                self.targets.extend((resized.exists() && !leaves_home(&resized)).then_some((resized, root)));
            } else {
                self.erasure.bytes += paths.iter().map(|dir| size_of(dir)).sum::<u64>();
                self.erasure.spill_files += paths.iter().flat_map(|dir| files_under(dir)).count();
            }
            self.targets.extend(paths.into_iter().map(|path| (path, root)));
        }
    }
}

fn is_hex(text: &str, length: usize) -> bool {
    text.len() == length && text.bytes().all(|digit| digit.is_ascii_hexdigit())
}

fn finder(names: &[&str]) -> AhoCorasick {
    AhoCorasick::new(names).expect("ids are far below the automaton's limits")
}

/// The indices of the names in a file's content or path, in order.
fn found_in(finder: &AhoCorasick, file: &Path) -> Vec<usize> {
    let in_content =
        std::fs::File::open(file).into_iter().flat_map(|it| finder.stream_find_iter(it).map_while(std::io::Result::ok));
    let found = in_content.chain(finder.find_iter(file.as_os_str().as_encoded_bytes()));
    let indices: std::collections::BTreeSet<_> = found.map(|found| found.pattern().as_usize()).collect();
    indices.into_iter().collect()
}

/// Every generation, and the copies that people and sync tools leave beside them.
fn logs_under(dir: &Path) -> impl Iterator<Item = Log> {
    files_under(dir).filter(|file| file.file_type().is_file()).filter_map(|file| {
        let name = file.file_name().to_string_lossy();
        let encoding = if name.contains(".zstd") { Encoding::Zstd } else { Encoding::Plain };
        name.contains(".jsonl").then(|| Log { path: file.path().to_owned(), format: 0, encoding })
    })
}

pub fn references_under(dirs: &[PathBuf]) -> References {
    let mut references = References::default();
    dirs.iter().flat_map(|dir| logs_under(dir)).for_each(|log| references.add_from(&log));
    references
}
