//! The rules that a home must keep for DSH to start.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use crate::log::{HeaderFault, NEWEST_FORMAT, Opening};
use crate::naming::ends_like_a_log;
use crate::records::{Registry, Table};
use crate::sessions::{self, SessionDir};
use crate::{Error, Home, Result, config, list_dir};

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Fatal {
    #[error("{}: {fault}", log.display())]
    Header { log: PathBuf, fault: HeaderFault },
    #[error("{} is not where its header says", .0.display())]
    Misplaced(PathBuf),
    #[error("{} and {} hold the same id", .0.display(), .1.display())]
    Duplicate(PathBuf, PathBuf),
    #[error("some logs are compressed and some are not")]
    MixedEncodings,
    #[error("{} lies directly in a project directory", .0.display())]
    LooseLog(PathBuf),
    #[error("{}: {cause}", file.display())]
    Record { file: PathBuf, cause: String },
}

/// Everything that would stop a DSH that writes `host_format`.
pub fn check(home: &Home, host_format: u32) -> Result<Vec<Fatal>> {
    let mut found = check_records(home, host_format)?;
    let (mut seen, mut encodings) = (HashMap::new(), BTreeSet::new());
    for project in sessions::projects(home)? {
        for entry in list_dir(&project)?.iter().filter(|entry| entry.file_type().is_ok_and(|it| it.is_file())) {
            if ends_like_a_log(&entry.file_name().to_string_lossy()) {
                found.push(Fatal::LooseLog(entry.path()));
            }
        }
        for path in sessions::subdirectories(&project)? {
            let Some(dir) = SessionDir::read(&path)? else { continue };
            encodings.extend(dir.logs.iter().map(|log| log.encoding));
            // The first releases know only the v0 file.
            let log = if host_format == 0 { &dir.logs[0] } else { dir.newest() };
            if log.format > host_format.min(NEWEST_FORMAT) {
                continue;
            }
            match Opening::read(log)? {
                Opening { fault: Some(fault), .. } => {
                    found.extend(fault.stops(host_format).then(|| Fatal::Header { log: log.path.clone(), fault }));
                }
                Opening { header: Some(header), .. } => {
                    if !sessions::belongs(home, &path, header.cwd.as_deref(), &header.id) {
                        found.push(Fatal::Misplaced(path.clone()));
                    }
                    found.extend(seen.insert(header.id, path.clone()).map(|first| Fatal::Duplicate(first, path)));
                }
                Opening { .. } => {}
            }
        }
    }
    found.extend((encodings.len() > 1).then_some(Fatal::MixedEncodings));
    Ok(found)
}

fn check_records(home: &Home, host_format: u32) -> Result<Vec<Fatal>> {
    let mut found = Vec::new();
    let mut judge = |faults: Result<Vec<String>>, file: PathBuf| {
        match faults {
            Ok(faults) => found.extend(faults.into_iter().map(|cause| Fatal::Record { file: file.clone(), cause })),
            Err(Error::Malformed { cause, .. }) => found.push(Fatal::Record { file, cause }),
            Err(error) => return Err(error),
        }
        Ok(())
    };
    judge(Registry::read(home).map(|it| it.map(|it| it.faults()).unwrap_or_default()), home.registry_file())?;
    for file in config::files(home, host_format).into_iter().filter(|file| file.stops(host_format)) {
        judge(file.flaw().map(|flaw| flaw.into_iter().map(|it| it.cause).collect()), file.path)?;
    }
    if host_format == 0 {
        for (file, is_cache) in [(Table::old_cache_file(home), true), (Table::feedback_file(home), false)] {
            judge(Table::read(&file).map(|table| table.and_then(|it| it.fault(is_cache)).into_iter().collect()), file)?;
        }
    }
    Ok(found)
}
