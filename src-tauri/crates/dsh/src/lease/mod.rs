//! DSH's write lease on a session. Whoever holds it is the only writer, from 0.1.3 on.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};
#[cfg(unix)]
pub use unix::Lease;
#[cfg(windows)]
pub use windows::Lease;

use crate::host::Host;
use crate::{Home, Result};

/// The leases of a home's sessions.
///
/// On Windows a lease is named after the path as its holder spells it, and a junction, a `subst` drive or a short name
/// gives another. So each is taken, and looked for, under every spelling that is in use.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Leases {
    root: PathBuf,
    other_roots: BTreeSet<PathBuf>,
}

impl Leases {
    pub fn of(home: &Home, hosts: &[Host]) -> Self {
        let mut other_roots = BTreeSet::new();
        if cfg!(windows) {
            other_roots
                .extend(hosts.iter().filter_map(|host| host.home.clone()).chain(crate::paths::real(home.root())));
            other_roots.remove(home.root());
        }
        Self { root: home.root().to_owned(), other_roots }
    }

    /// Whether the leases that this host takes can be found.
    pub fn can_see(host: &Host) -> bool {
        !cfg!(windows) || host.home.is_some()
    }

    /// Whether a lease that was taken through these keeps out every host that `later` knows of.
    pub fn cover(&self, later: &Self) -> bool {
        self.other_roots.is_superset(&later.other_roots)
    }

    /// None when someone else holds it.
    pub fn take(&self, session_dir: &Path) -> Result<Option<Lease>> {
        let Some(mut lease) = Lease::take(session_dir)? else { return Ok(None) };
        Ok(self.extend(&mut lease, session_dir)?.then_some(lease))
    }

    /// Extends a lease to where its directory is about to go. False when someone else holds that one.
    pub fn extend(&self, lease: &mut Lease, session_dir: &Path) -> Result<bool> {
        for spelling in self.spellings(session_dir) {
            if !lease.extend_to(&spelling)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub fn is_held(&self, session_dir: &Path) -> Result<bool> {
        for spelling in self.spellings(session_dir) {
            if Lease::is_held(&spelling)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn spellings(&self, dir: &Path) -> impl Iterator<Item = PathBuf> {
        let others = self.other_roots.iter().filter_map(|root| Some(root.join(dir.strip_prefix(&self.root).ok()?)));
        [dir.to_owned()].into_iter().chain(others)
    }
}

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

    #[cfg(windows)]
    #[test]
    fn a_lease_is_taken_and_seen_under_a_hosts_spelling_of_the_home() {
        let [ours, theirs] = [r"C:\my home", r"S:\"].map(PathBuf::from);
        let alone = Leases::of(&Home::new(&ours), &[]);
        let beside = Leases { other_roots: [theirs.clone()].into(), ..alone.clone() };
        assert!(beside.cover(&alone) && !alone.cover(&beside));
        let [dir, their_dir] = [ours, theirs].map(|root| root.join(r"sessions\a\spelled"));
        let dsh = Lease::take(&their_dir).unwrap();
        assert!(beside.is_held(&dir).unwrap() && beside.take(&dir).unwrap().is_none());
        assert!(!alone.is_held(&dir).unwrap(), "what failed to be taken is let go");
        drop(dsh);
        let _lease = beside.take(&dir).unwrap().unwrap();
        assert!(Lease::take(&their_dir).unwrap().is_none());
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
