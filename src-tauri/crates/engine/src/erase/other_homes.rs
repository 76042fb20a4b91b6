//! A copy of the home has its own attachments, but cites the very same tool output.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use dsh::paths::real;
use dsh::{Home, spill};
use rayon::prelude::*;

use super::conversations::{LogFolder, Whereabouts, list, references_under};
use super::sweep::Sweep;
use crate::store::Store;

/// What other homes need of some tool output.
#[derive(Default)]
pub(super) struct Needs {
    /// By the name of the output, a home that uses it.
    pub users: HashMap<String, String>,
    /// The first place that cannot be read, and may use any of it.
    pub doubt: Option<String>,
}

impl Sweep<'_> {
    pub(super) fn needs_of_other_homes(&self, names: &HashSet<&str>) -> Needs {
        let mut needs = Needs::default();
        if names.is_empty() {
            return needs;
        }
        // One home can have several paths.
        let mut seen: HashSet<_> = real(self.snapshot.home.sessions()).into_iter().collect();
        seen.extend(real(self.snapshot.home.root()));
        for home in self.sweeper.known_homes() {
            if [home.root(), &home.sessions()].iter().filter_map(|path| real(path).ok()).any(|it| !seen.insert(it)) {
                continue;
            }
            let mut unreadable = Vec::new();
            let dirs = conversation_dirs(&home, &mut unreadable);
            let read = |dir: PathBuf| {
                let conversation = LogFolder::at(dir, Whereabouts::Stray)?;
                let cites = references_under(std::slice::from_ref(&conversation.dir));
                let used = cites.temporary_names.into_iter().chain([spill::dir_name(conversation.id.as_str())]);
                let used: Vec<_> = used.filter(|name| names.contains(name.as_str())).collect();
                // Damage to a stranger in another home is no reason to keep anything.
                let is_in_doubt = cites.incomplete && self.ids.contains_key(&conversation.id);
                Some((used, is_in_doubt.then_some(conversation.dir)))
            };
            for (used, damaged) in dirs.into_par_iter().filter_map(read).collect::<Vec<_>>() {
                for name in used {
                    needs.users.entry(name).or_insert_with(|| home.root().display().to_string());
                }
                unreadable.extend(damaged);
            }
            needs.doubt = needs.doubt.or(unreadable.first().map(|dir| dir.display().to_string()));
        }
        needs
    }
}

/// In its projects and in the items of its trash.
fn conversation_dirs(home: &Home, unlisted: &mut Vec<PathBuf>) -> Vec<PathBuf> {
    let mut groups = list(&home.sessions(), unlisted);
    for area in Store::of(home).areas() {
        groups.extend(list(&area.join("trash"), unlisted));
    }
    groups.iter().flat_map(|group| list(group, unlisted)).collect()
}
