//! Earlier states of DSH's registry. As it is after a change it is the last good copy, should it become unreadable.

use crate::catalog::Snapshot;
use crate::disk::{Disk, size_of};
use crate::problem::{IoAt, Or, Result};

pub fn keep(disk: &Disk, before: &Snapshot, after: &Snapshot) -> Result<()> {
    if after.registry == before.registry || after.readable_registry().is_none_or(|it| !it.faults().is_empty()) {
        return Ok(());
    }
    let (dir, file) = (after.store.backups(), after.home.registry_file());
    disk.create_dirs(&dir)?;
    // The names order them, so each is greater than the last even if the clock has been set back.
    let newest = dsh::list_dir(&dir).or_io()?.iter().filter_map(number_of).max().unwrap_or(0);
    let number = jiff::Timestamp::now().as_nanosecond().max(newest + 1);
    disk.replace_file(&dir.join(format!("workspace-{number:019}.json")), &std::fs::read(&file).io_at(&file)?)?;
    let mut bytes = 0;
    for (newer, backup) in dsh::list_dir(&dir).or_io()?.iter().rev().enumerate() {
        bytes += size_of(&backup.path());
        if newer >= api::BACKUPS_KEPT || bytes > api::BACKUP_BYTES {
            disk.remove(&backup.path())?;
        }
    }
    Ok(())
}

fn number_of(backup: &std::fs::DirEntry) -> Option<i128> {
    backup.file_name().to_str()?.strip_prefix("workspace-")?.strip_suffix(".json")?.parse().ok()
}
