//! Attachments and tool output, which go with the last conversation that cites them.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use api::{Remnant, RemnantKind};
use dsh::log::uploads;
use rayon::prelude::*;

use super::conversations::{list, references_under};
use super::links;
use super::sweep::{Sweep, is_there, to_erase};
use crate::disk::{files_under, size_of};
use crate::goal::About;
use crate::store::prompts::Prompts;

pub(super) struct Cited<'a> {
    kind: CitedKind,
    pub root: &'a About,
    pub paths: BTreeSet<PathBuf>,
    /// Its places that only a link leads to.
    pub behind_link: BTreeSet<PathBuf>,
    /// The spill directories that cite it. Whoever uses one of them uses this too.
    pub also_through: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum CitedKind {
    Attachment,
    ToolOutput,
}

impl<'a> Cited<'a> {
    pub fn new(kind: CitedKind, root: &'a About) -> Self {
        Self { kind, root, paths: BTreeSet::new(), behind_link: BTreeSet::new(), also_through: Vec::new() }
    }
}

impl<'a> Sweep<'a> {
    pub(super) fn take_cited_files(&mut self) {
        self.name_uploaded_images();
        let mut cited = self.tool_output();
        cited.extend(self.attachments());
        cited.retain(|_, it| !it.paths.is_empty() || !it.behind_link.is_empty());
        let names: Vec<_> = cited.keys().map(String::as_str).collect();
        let mut users = self.name_other_records(&names);
        let originals = self.originals();
        self.add_waiting_prompts(&mut users);
        let suspects = self.possible_output();
        let suspects = suspects.iter().map(String::as_str);
        let names: HashSet<_> = names.into_iter().chain(suspects.clone()).collect();
        // Only when there is something to decide are all the other logs read.
        if !names.is_empty() {
            users.extend(self.users_among_logs(&names, originals));
        }
        let output = cited.iter().filter(|(_, it)| it.kind == CitedKind::ToolOutput).map(|(name, _)| name.as_str());
        let undecided = output.chain(suspects).filter(|name| !users.contains_key(*name)).collect();
        let elsewhere = self.needs_of_other_homes(&undecided);
        users.extend(elsewhere.users);
        self.drop_possible_output(|name| cited.contains_key(name) || users.contains_key(name));
        for (name, cited) in cited {
            let user = [&name].into_iter().chain(&cited.also_through).find_map(|name| users.get(name));
            let doubt_elsewhere = elsewhere.doubt.as_ref().filter(|_| cited.kind == CitedKind::ToolOutput);
            let (kind, holder) = match (user, self.doubt.as_ref().or(doubt_elsewhere)) {
                (Some(user), _) => (RemnantKind::Shared, user),
                (None, Some(doubt)) => (RemnantKind::PossiblyShared, doubt),
                (None, None) => {
                    self.take(cited);
                    continue;
                }
            };
            if let Some(path) = cited.paths.first().or(cited.behind_link.first()) {
                self.erasure.remains.push(Remnant::new(cited.root, kind).at(path).held_by(holder));
            }
        }
    }

    fn take(&mut self, Cited { kind, root, paths, behind_link, .. }: Cited<'a>) {
        for path in &behind_link {
            self.remains(root, RemnantKind::BehindLink, path);
        }
        // Removing a link frees nothing.
        let mut real = paths.iter().filter(|path| !path.is_symlink());
        if kind == CitedKind::ToolOutput {
            for path in real {
                self.erasure.bytes += size_of(path);
                self.erasure.spill_files += files_under(path).count();
            }
        } else {
            // Its other paths are hard links to the first.
            if let Some(first) = real.next() {
                self.erasure.bytes += size_of(first);
                self.erasure.attachments += 1;
            }
            self.take_resized_images(root);
        }
        self.targets.extend(paths.into_iter().map(|path| (path, root)));
    }

    /// These copies carry no id, and DSH makes them again.
    fn take_resized_images(&mut self, root: &'a About) {
        let resized = self.snapshot.home.root().join("cache").join("attachments").join("request-images");
        if !is_there(&resized) {
            return;
        }
        match self.outside_the_home(&resized) {
            Some(real) => self.remains(self.first, RemnantKind::BehindLink, &real),
            None => _ = self.targets.entry(resized).or_insert(root),
        }
    }

    /// By digest.
    fn attachments(&self) -> BTreeMap<String, Cited<'a>> {
        let is_digest = |text: &&String| text.len() == 64 && text.bytes().all(|digit| digit.is_ascii_hexdigit());
        let mut found = BTreeMap::new();
        for (root, to_erase) in to_erase(self.items) {
            for digest in to_erase.attachments.iter().filter(is_digest) {
                let mut cited = Cited::new(CitedKind::Attachment, root);
                for folder in ["objects", "file-objects", "files"] {
                    let path = self.snapshot.home.attachments().join(folder).join(&digest[..2]).join(digest);
                    if !is_there(&path) {
                        continue;
                    }
                    // Another home may have its attachments in the same place.
                    match self.outside_the_home(&path) {
                        Some(real) => cited.behind_link.insert(real),
                        None => cited.paths.insert(path),
                    };
                }
                found.insert(digest.clone(), cited);
            }
        }
        found
    }

    /// Where `path` really is, if a link above it leads out of the home.
    fn outside_the_home(&self, path: &Path) -> Option<PathBuf> {
        let home = dsh::paths::real(self.snapshot.home.root()).ok();
        links::real_place(path).filter(|real| home.is_none_or(|home| !real.starts_with(home)))
    }

    fn name_uploaded_images(&mut self) {
        if to_erase(self.items).all(|(_, to_erase)| to_erase.attachments.is_empty()) {
            return;
        }
        let Ok(expiries) = uploads::expiries(&self.snapshot.home) else {
            return self.unchecked(&uploads::file(&self.snapshot.home));
        };
        for (root, to_erase) in to_erase(self.items) {
            let until = to_erase.attachments.iter().filter_map(|digest| expiries.get(digest)).max().copied();
            if until.is_some_and(|until| until > crate::clock::now()) {
                self.erasure.remains.push(Remnant { until, ..Remnant::new(root, RemnantKind::UploadedImage) });
            }
        }
    }

    /// The originals that stay. An undo can bring one back, so what it cites has to stay too.
    fn originals(&mut self) -> Vec<PathBuf> {
        let (mut originals, mut unlisted) = (Vec::new(), Vec::new());
        for area in self.snapshot.store.areas() {
            for owner in list(&area.join("originals"), &mut unlisted) {
                if !self.targets.contains_key(&owner) {
                    originals.extend(list(&owner, &mut unlisted));
                }
            }
        }
        unlisted.iter().for_each(|dir| self.may_use_anything(dir));
        originals
    }

    /// A version that waits to run has its prompt's attachments in no log yet.
    fn add_waiting_prompts(&mut self, users: &mut HashMap<String, String>) {
        let file = Prompts::path(&self.snapshot.store);
        let Ok(prompts) = Prompts::read(&self.snapshot.store) else { return self.may_use_anything(&file) };
        for (_, outbox) in prompts.versions.iter().filter(|(id, _)| !self.ids.contains_key(id)) {
            users.extend(outbox.attachments().map(|digest| (digest.to_owned(), file.display().to_string())));
        }
    }

    /// For each of `names` that a log cites, the first that does.
    fn users_among_logs(&mut self, names: &HashSet<&str>, originals: Vec<PathBuf>) -> HashMap<String, String> {
        let survivors = self.survivors.iter().map(|it| (it.name(), it.dir.clone(), it.can_be_opened()));
        // Most originals are damaged, which is no reason to keep every attachment for ever.
        let originals = originals.into_iter().map(|dir| (dir.display().to_string(), dir, false));
        let read = |(user, dir, damage_counts): (String, PathBuf, bool)| {
            let cites = references_under(&[dir]);
            let used = cites.attachments.into_iter().chain(cites.temporary_names);
            let used: Vec<_> = used.filter(|name| names.contains(name.as_str())).collect();
            (user, used, cites.incomplete && damage_counts)
        };
        let logs: Vec<_> = survivors.chain(originals).collect();
        let mut users = HashMap::new();
        for (user, used, is_in_doubt) in logs.into_par_iter().map(read).collect::<Vec<_>>() {
            for name in used {
                users.entry(name).or_insert_with(|| user.clone());
            }
            if is_in_doubt {
                self.doubt.get_or_insert(user);
            }
        }
        users
    }
}
