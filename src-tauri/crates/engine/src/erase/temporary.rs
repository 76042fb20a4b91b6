//! Finds tool output in our temporary folder, and in every other that the logs cite.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use api::RemnantKind;
use dsh::spill::{self, Citation};

use super::cited::{Cited, CitedKind};
use super::sweep::{Sweep, is_there, to_erase};
use crate::disk::files_under;
use crate::goal::About;

impl<'a> Sweep<'a> {
    /// By the name under which a log cites it.
    pub(super) fn tool_output(&mut self) -> BTreeMap<String, Cited<'a>> {
        let mut wanted: BTreeMap<_, _> =
            self.ids.iter().map(|(id, root)| (spill::dir_name(id.as_str()), *root)).collect();
        let mut citations = Vec::new();
        for (root, to_erase) in to_erase(self.items) {
            // A fork inherits results that point into the spill of a conversation that may be gone by now.
            for name in &to_erase.spill_dirs {
                wanted.entry(name.clone()).or_insert(root);
            }
            citations.extend(to_erase.temporary_paths.iter().filter_map(|path| Some((Citation::parse(path)?, root))));
        }
        let (mut found, ours) = (BTreeMap::new(), std::env::temp_dir());
        let temps: BTreeSet<_> = citations.iter().filter_map(|(it, _)| it.temp()).chain([ours.as_path()]).collect();
        for temp in temps {
            for path in self.spill_dirs_in(temp) {
                if let Some(&root) = path.file_name().and_then(|name| wanted.get(name.to_str()?)) {
                    self.add_output(&mut found, &path, root, None);
                }
            }
        }
        for (citation, root) in citations {
            places(&citation).for_each(|path| self.add_output(&mut found, &path, root, None));
        }
        // A conversation that stays keeps its own, whether or not its log cites it.
        for survivor in &self.survivors {
            found.remove(&spill::dir_name(survivor.id.as_str()));
        }
        self.add_output_cited_by_spill(&mut found);
        found
    }

    fn spill_dirs_in(&mut self, temp: &Path) -> Vec<PathBuf> {
        let Ok(roots) = spill::roots(temp) else {
            self.unchecked(temp);
            return Vec::new();
        };
        // A root that is closed to us is another user's.
        roots.iter().flat_map(|root| dsh::list_dir(root).unwrap_or_default()).map(|entry| entry.path()).collect()
    }

    /// The log has only the two ends of a long result, and the notice of a command's whole output can lie between them.
    fn add_output_cited_by_spill(&mut self, found: &mut BTreeMap<String, Cited<'a>>) {
        let mut inner = Vec::new();
        for (name, cited) in found.iter().filter(|(name, _)| name.starts_with("session-")) {
            for file in cited.paths.iter().flat_map(|dir| files_under(dir)).filter(|it| it.file_type().is_file()) {
                let text = std::fs::read_to_string(file.path()).unwrap_or_default();
                for citation in spill::cited_in(&text).iter().filter(|it| !it.is_directory()) {
                    inner.extend(places(citation).map(|path| (path, cited.root, name.clone())));
                }
            }
        }
        for (path, root, spill_dir) in inner {
            self.add_output(found, &path, root, Some(spill_dir));
        }
    }

    /// `path` is `TEMP/ROOT/NAME`. The temporary folder may be a link, as it is on macOS; the root may not.
    fn add_output(
        &mut self,
        found: &mut BTreeMap<String, Cited<'a>>,
        path: &Path,
        root: &'a About,
        via: Option<String>,
    ) {
        if !is_there(path) {
            return;
        }
        let (Some(name), Some(real)) = (path.file_name(), super::links::real_place(path)) else {
            return self.unchecked(path);
        };
        let cited = found.entry(name.to_string_lossy().into_owned()).or_insert(Cited::new(CitedKind::ToolOutput, root));
        cited.also_through.extend(via);
        if path.parent().is_some_and(Path::is_symlink) {
            cited.behind_link.insert(real);
        } else if name.as_encoded_bytes().ends_with(b".log") && !path.is_symlink() && !path.is_file() {
            // DSH makes nothing but a file under such a name.
            self.remains(root, RemnantKind::UnknownRecord, &real);
        } else {
            cited.paths.insert(real);
        }
    }
}

/// Where the log says, and under our own temporary folder, which may be the same one by another name.
fn places(citation: &Citation<'_>) -> impl Iterator<Item = PathBuf> {
    let temps = citation.temp().map(Path::to_owned).into_iter().chain([std::env::temp_dir()]);
    temps.map(|temp| temp.join(citation.root).join(citation.name))
}
