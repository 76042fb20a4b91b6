//! DSH's write lease on a session. Whoever holds it is the only writer, from 0.1.3 on.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use sha2::{Digest, Sha256};
#[cfg(unix)]
pub use unix::Lease;
#[cfg(windows)]
pub use windows::Lease;

/// The semaphore that stands for `lock_path` on Windows. The path must be absolute and free of `.` and `..`.
pub fn semaphore_name(lock_path: &str) -> String {
    let path = lock_path.replace('/', "\\");
    let plain = crate::paths::without_verbatim_prefix(&path);
    format!(r"Local\dsh-session-lock-{}", hex::encode(Sha256::digest(plain.to_lowercase())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_path_gives_dshs_semaphore() {
        let expected = r"Local\dsh-session-lock-0a3f33a8bb33cc7e9454bf27ee250ea0d44b40d9054151c1482266143d2c760f";
        for path in [
            r"C:\Users\Me\.dsh\sessions\--C-work--\session-1\session.lock",
            r"\\?\c:\users\me\.dsh\sessions\--C-work--\session-1\session.lock",
            "C:/Users/Me/.dsh/sessions/--C-work--/session-1/session.lock",
        ] {
            assert_eq!(semaphore_name(path), expected);
        }
        assert_eq!(semaphore_name(r"\\?\UNC\nas\home\session.lock"), semaphore_name(r"\\NAS\home\session.lock"));
    }

    #[test]
    fn a_lease_has_one_holder_and_leaves_nothing_behind() {
        let dir = tempfile::tempdir().unwrap();
        assert!(!Lease::is_held(dir.path()).unwrap());
        let lease = Lease::take(dir.path()).unwrap().unwrap();
        assert!(Lease::is_held(dir.path()).unwrap());
        assert!(Lease::take(dir.path()).unwrap().is_none());
        drop(lease);
        assert!(!Lease::is_held(dir.path()).unwrap());
        assert_eq!(std::fs::read_dir(dir.path()).unwrap().count(), 0);
    }
}
