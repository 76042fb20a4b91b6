//! Whole command output that no log cites. Only its time hints at whose it is, so it is named and not removed.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use api::{Remnant, RemnantKind};
use dsh::spill::{self, Citation};

use super::conversations::logs_under;
use super::sweep::Sweep;
use crate::goal::About;

/// Some file systems keep whole seconds, and a stopped command may print a last line.
const SLACK: i64 = 1000;

/// The files of whole output in each temporary folder, oldest first. A plan lists each folder once.
#[derive(Default)]
pub struct Outputs(HashMap<PathBuf, Vec<(i64, PathBuf)>>);

impl Outputs {
    /// Those that were made while a log under `dirs` ran a command. The sweep leaves out those that anyone cites.
    pub fn possibly_of(&mut self, root: &About, dirs: &[PathBuf], cited_paths: &BTreeSet<String>) -> Vec<Remnant> {
        let cited = cited_paths.iter().filter_map(|path| Citation::parse(path)?.temp());
        let temps: BTreeSet<_> = cited.map(Path::to_owned).chain([std::env::temp_dir()]).collect();
        for temp in &temps {
            self.0.entry(temp.clone()).or_insert_with(|| list(temp));
        }
        if temps.iter().all(|temp| self.0[temp].is_empty()) {
            return Vec::new();
        }
        let logs = dirs.iter().flat_map(|dir| logs_under(dir).0);
        let mut runs: Vec<_> = logs.flat_map(|log| dsh::log::uncited_runs(&log)).collect();
        runs.sort_by_key(|run| *run.start());
        let mut found = Vec::new();
        for temp in &temps {
            let mut files = self.0[temp].as_slice();
            for run in &runs {
                let (start, end) = (run.start().saturating_sub(SLACK), run.end().saturating_add(SLACK));
                files = &files[files.partition_point(|(made, _)| *made < start)..];
                let (during, later) = files.split_at(files.partition_point(|(made, _)| *made <= end));
                found.extend(during.iter().map(|(_, file)| Remnant::new(root, RemnantKind::PossibleOutput).at(file)));
                files = later;
            }
        }
        found
    }
}

/// A temporary folder that cannot be listed is named by the sweep.
fn list(temp: &Path) -> Vec<(i64, PathBuf)> {
    let dated = |file: PathBuf| {
        let metadata = file.metadata().ok()?;
        // Not every system knows when a file was made, and a copy is made later than it was written.
        let made = metadata.created().into_iter().chain(metadata.modified()).min()?;
        Some((jiff::Timestamp::try_from(made).ok()?.as_millisecond(), super::links::real_place(&file)?))
    };
    let mut files: Vec<_> = spill::output_files(temp).unwrap_or_default().into_iter().filter_map(dated).collect();
    files.sort();
    files
}

impl Sweep<'_> {
    /// The names under which a log would cite the files that the plan suspects.
    pub(super) fn possible_output(&self) -> Vec<String> {
        self.erasure.remains.iter().filter_map(suspected_name).map(str::to_owned).collect()
    }

    pub(super) fn drop_possible_output(&mut self, is_cited: impl Fn(&str) -> bool) {
        self.erasure.remains.retain(|remnant| !suspected_name(remnant).is_some_and(&is_cited));
    }
}

fn suspected_name(remnant: &Remnant) -> Option<&str> {
    let path = remnant.path.as_deref().filter(|_| remnant.kind == RemnantKind::PossibleOutput)?;
    Path::new(path).file_name()?.to_str()
}
