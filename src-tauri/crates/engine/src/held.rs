//! Files that another program has open. On Windows that keeps them from being read, replaced or moved.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

const ACCESS_DENIED: i32 = 5;
const SHARING_VIOLATION: i32 = 32;
const LOCK_VIOLATION: i32 = 33;
const DIR_NOT_EMPTY: i32 = 145;

fn windows_code(error: &io::Error) -> Option<i32> {
    error.raw_os_error().filter(|_| cfg!(windows))
}

/// Whether the error says for certain that the file is held.
pub fn is_held(error: &io::Error) -> bool {
    matches!(windows_code(error), Some(SHARING_VIOLATION | LOCK_VIOLATION))
}

/// Whether the error may pass by itself: a virus scanner or the indexer holds files for a moment.
pub fn may_pass(error: &io::Error) -> bool {
    is_held(error)
        || error.kind() == ErrorKind::ResourceBusy
        || matches!(windows_code(error), Some(ACCESS_DENIED | DIR_NOT_EMPTY))
}

/// A held file at or under `path`. Windows refuses a rename for one as it does for a lack of rights.
#[cfg(windows)]
pub fn find_under(path: &Path) -> Option<PathBuf> {
    use std::os::windows::fs::OpenOptionsExt;
    let open_alone = |file: &Path| std::fs::File::options().read(true).share_mode(0).open(file);
    let files = walkdir::WalkDir::new(path).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    files.map(walkdir::DirEntry::into_path).find(|file| open_alone(file).is_err_and(|error| is_held(&error)))
}

#[cfg(not(windows))]
pub fn find_under(_: &Path) -> Option<PathBuf> {
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_codes_of_windows_count_only_there() {
        for (code, is_certain) in [(5, false), (32, true), (33, true), (145, false)] {
            let error = io::Error::from_raw_os_error(code);
            assert_eq!((may_pass(&error), is_held(&error)), (cfg!(windows), cfg!(windows) && is_certain), "{code}");
        }
        assert!(!may_pass(&io::Error::from_raw_os_error(112)));
    }
}
