//! Reads DSH's registry only when it has changed.
//!
//! DSH saves it with one rename and no second try, which Windows refuses while anyone has the file open. DSH often
//! saves several times in a row, so there the file is also left alone until it has been still for a moment.

use std::fs::Metadata;
use std::path::Path;
use std::time::{Duration, SystemTime};

use api::Code;
use dsh::Home;
use dsh::records::Registry;

use crate::problem::{Or, Result};

/// Longer than a tick of the clock that files get their times from.
const STILL: Duration = Duration::from_millis(50);
/// The same on FAT, whose times are whole seconds.
const STILL_ON_FAT: Duration = Duration::from_secs(3);
const MOST_WAITS: usize = 4;

#[derive(Default)]
pub struct KeptRegistry(Option<(Stamp, Registry)>);

impl KeptRegistry {
    pub fn read(&mut self, home: &Home) -> Result<Option<Registry>> {
        let file = home.registry_file();
        let mut stamp = Stamp::of(&file);
        if let Some((known, registry)) = &self.0
            && Some(*known) == stamp
        {
            return Ok(Some(registry.clone()));
        }
        let waits = if cfg!(windows) { MOST_WAITS } else { 0 };
        for _ in 0..waits {
            let Some(left) = stamp.and_then(|it| STILL.checked_sub(it.age()?)) else { break };
            std::thread::sleep(left);
            stamp = Stamp::of(&file);
        }
        let telling = stamp.filter(Stamp::would_differ_after_a_write);
        let registry = Registry::read(home).or_code(Code::RegistryUnreadable)?;
        self.0 = telling.zip(registry.clone());
        Ok(registry)
    }
}

#[derive(Clone, Copy, PartialEq)]
struct Stamp {
    size: u64,
    modified: SystemTime,
    /// What else the system notes of a change, and a program cannot set back.
    changed: [i64; 3],
}

impl Stamp {
    /// From the listing of its folder, since on Windows any other look opens the file.
    fn of(file: &Path) -> Option<Self> {
        let mut entries = std::fs::read_dir(file.parent()?).ok()?.flatten();
        let listed = entries.find(|entry| Some(&*entry.file_name()) == file.file_name())?.metadata().ok()?;
        let metadata = if listed.is_symlink() { file.metadata().ok()? } else { listed };
        Some(Self { size: metadata.len(), modified: metadata.modified().ok()?, changed: changed(&metadata) })
    }

    /// None for a time in the future.
    fn age(&self) -> Option<Duration> {
        self.modified.elapsed().ok()
    }

    fn would_differ_after_a_write(&self) -> bool {
        let is_whole_second =
            self.modified.duration_since(SystemTime::UNIX_EPOCH).is_ok_and(|it| it.subsec_nanos() == 0);
        self.age() >= Some(if is_whole_second { STILL_ON_FAT } else { STILL })
    }
}

#[cfg(unix)]
fn changed(file: &Metadata) -> [i64; 3] {
    use std::os::unix::fs::MetadataExt;
    [file.ino().cast_signed(), file.ctime(), file.ctime_nsec()]
}

#[cfg(windows)]
fn changed(_: &Metadata) -> [i64; 3] {
    [0; 3]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn write(home: &Home, archived: &str, modified: SystemTime) {
        let text = format!(
            r#"{{"unit":{{"name":"workspace","version":2}},"global":{{"initialized":true,"workspaceIds":[],"archivedSessionIds":["{archived}"]}},"tables":{{"workspaces":{{}}}}}}"#
        );
        std::fs::create_dir_all(home.storages()).unwrap();
        std::fs::write(home.registry_file(), text).unwrap();
        std::fs::File::options().write(true).open(home.registry_file()).unwrap().set_modified(modified).unwrap();
    }

    #[test]
    fn it_is_read_again_only_when_it_has_changed() {
        let scratch = tempfile::tempdir().unwrap();
        let (home, mut kept) = (Home::new(scratch.path()), KeptRegistry::default());
        assert_eq!(kept.read(&home), Ok(None));
        let long_ago = SystemTime::now() - 2 * STILL_ON_FAT;
        write(&home, "a", long_ago);
        assert_eq!(kept.read(&home).unwrap().unwrap().archived, ["a"]);
        kept.0.as_mut().unwrap().1.archived = vec!["as kept".into()];
        assert_eq!(kept.read(&home).unwrap().unwrap().archived, ["as kept"]);

        write(&home, "b", long_ago + STILL);
        assert_eq!(kept.read(&home).unwrap().unwrap().archived, ["b"]);
        let ahead = SystemTime::now() + 100 * STILL_ON_FAT;
        for id in ["c", "d"] {
            write(&home, id, ahead);
            assert_eq!(kept.read(&home).unwrap().unwrap().archived, [id], "one size and time, and too new to tell");
        }
        std::fs::remove_file(home.registry_file()).unwrap();
        assert_eq!(kept.read(&home), Ok(None));
    }

    #[test]
    fn a_time_in_whole_seconds_takes_longer_to_tell() {
        let now = SystemTime::now();
        let this_second =
            now - Duration::from_nanos(now.duration_since(SystemTime::UNIX_EPOCH).unwrap().subsec_nanos().into());
        let tells = |modified| Stamp { size: 0, modified, changed: [0; 3] }.would_differ_after_a_write();
        assert_eq!([this_second - STILL, this_second, this_second - STILL_ON_FAT].map(tells), [true, false, true]);
    }
}
