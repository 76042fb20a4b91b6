//! Looks at folders outside the home, such as a workspace's. One may be on a share that is offline, and Windows looks
//! for that for many seconds, with no way to set a limit.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, mpsc};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use crate::paths;

/// With this many of its calls stuck, a peer is not called again until one ends.
const MOST_STUCK: usize = 3;
/// For what is only shown, and asked again soon.
const GLANCE: Duration = Duration::from_millis(300);
/// For what a change depends on. The first contact with a share can take seconds.
const PATIENCE: Duration = Duration::from_secs(5);
const LOOK_EVERY: Duration = Duration::from_millis(20);

static STUCK: Mutex<Vec<StuckCall>> = Mutex::new(Vec::new());

struct StuckCall {
    peer: String,
    began: Instant,
    thread: JoinHandle<()>,
}

fn stuck() -> MutexGuard<'static, Vec<StuckCall>> {
    STUCK.lock().expect("nothing panics under this lock")
}

/// When the first of its calls began, if no more may be made.
fn is_stuck_since(peer: &str) -> Option<Instant> {
    let mut calls = stuck();
    calls.retain(|call| !call.thread.is_finished());
    let began: Vec<_> = calls.iter().filter(|call| call.peer == peer).map(|call| call.began).collect();
    if began.len() < MOST_STUCK { None } else { began.into_iter().min() }
}

/// None when `peer` does not answer in time. The call then goes on by itself.
fn within<T: Send + 'static>(patience: Duration, peer: &str, call: impl FnOnce() -> T + Send + 'static) -> Option<T> {
    // Glances may have given up on a server that is only waking.
    while let Some(since) = is_stuck_since(peer) {
        if since.elapsed() >= patience {
            return None;
        }
        std::thread::sleep(LOOK_EVERY);
    }
    let (began, (sender, answer)) = (Instant::now(), mpsc::channel());
    let thread = std::thread::spawn(move || _ = sender.send(call()));
    let note = |_: &_| stuck().push(StuckCall { peer: peer.to_owned(), began, thread });
    answer.recv_timeout(patience).inspect_err(note).ok()
}

/// None when the path is on a share that does not answer in time.
fn ask<T: Send + 'static>(
    patience: Duration,
    path: &Path,
    call: impl FnOnce(&Path) -> T + Send + 'static,
) -> Option<T> {
    let Some(peer) = peer_of(&path.to_string_lossy()) else { return Some(call(path)) };
    let path = path.to_owned();
    within(patience, &peer, move || call(&path))
}

/// The server of a share, or the letter of a mapped drive.
fn peer_of(path: &str) -> Option<String> {
    let plain = paths::comparable(path);
    #[cfg(windows)]
    if let Some(drive) = plain.get(..2).filter(|drive| drive.ends_with(':') && crate::windows::is_mapped(drive)) {
        return Some(drive.to_owned());
    }
    plain.strip_prefix(r"\\").filter(|_| paths::is_unc(path))?.split('\\').next().map(str::to_owned)
}

/// A folder that is out of reach is not missing.
pub fn is_missing(folder: impl AsRef<Path>) -> bool {
    ask(GLANCE, folder.as_ref(), Path::is_dir) == Some(false)
}

/// Nor is it there.
pub fn is_there(folder: impl AsRef<Path>) -> bool {
    look_for(folder) == Some(true)
}

/// Whether it is there. None if it is out of reach.
pub fn look_for(folder: impl AsRef<Path>) -> Option<bool> {
    ask(PATIENCE, folder.as_ref(), Path::is_dir)
}

/// Its [real name](paths::real). None if it is gone or out of reach.
pub fn real(folder: impl AsRef<Path>) -> Option<PathBuf> {
    ask(PATIENCE, folder.as_ref(), |path| paths::real(path).ok())?
}

/// The same in a moment.
pub fn real_at_a_glance(folder: impl AsRef<Path>) -> Option<PathBuf> {
    ask(GLANCE, folder.as_ref(), |path| paths::real(path).ok())?
}

/// Where it [leads](paths::destination). None if it is out of reach.
pub fn destination(folder: impl AsRef<Path>) -> Option<PathBuf> {
    ask(GLANCE, folder.as_ref(), paths::destination)
}

pub fn are_same(one: &Path, other: &Path) -> bool {
    let handle = |path| ask(GLANCE, path, |path| same_file::Handle::from_path(path).ok()).flatten();
    handle(one).is_some_and(|one| Some(one) == handle(other))
}

#[cfg(test)]
mod tests {
    use std::sync::{Arc, Barrier};

    use super::*;

    #[test]
    fn the_folders_of_one_server_share_its_patience() {
        for path in [r"\\NAS\me\app", r"\\nas\other", r"\\?\UNC\nas\me"] {
            assert_eq!(peer_of(path).as_deref(), Some("nas"));
        }
        assert_eq!([r"C:\app", r"\\?\C:\app", r"\\?\Volume{1}\app", "/srv/app"].map(peer_of), [None, None, None, None]);
    }

    #[test]
    fn a_folder_on_a_server_that_hangs_is_neither_missing_nor_there() {
        let (answers, folder) = (Arc::new(Barrier::new(MOST_STUCK + 1)), Path::new(r"\\offline.invalid\me\app"));
        for answers in std::iter::repeat_n(answers.clone(), MOST_STUCK) {
            assert_eq!(ask(GLANCE, folder, move |_| _ = answers.wait()), None);
        }
        assert!(!is_missing(folder) && !is_there(folder) && !are_same(folder, folder));
        assert_eq!([real(folder), real_at_a_glance(folder), destination(folder)], [None, None, None]);
        answers.wait();
    }

    #[test]
    fn a_peer_that_hangs_holds_only_a_few_threads_and_is_called_again_once_it_answers() {
        let (answers, ample) = (Arc::new(Barrier::new(MOST_STUCK + 1)), Duration::from_secs(60));
        for answers in std::iter::repeat_n(answers.clone(), MOST_STUCK) {
            assert_eq!(within(Duration::ZERO, "hung", move || _ = answers.wait()), None);
        }
        assert_eq!([within(GLANCE, "hung", || 1), within(ample, "another", || 2)], [None, Some(2)]);
        std::thread::scope(|threads| {
            let patient = threads.spawn(|| within(ample, "hung", || 3));
            std::thread::sleep(GLANCE);
            answers.wait();
            assert_eq!(patient.join().unwrap(), Some(3));
        });
    }
}
