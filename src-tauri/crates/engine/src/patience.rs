//! Looks at folders on a network share that may be offline. The system has no timeout for that.

use std::path::Path;
use std::sync::{Mutex, mpsc};
use std::thread::JoinHandle;
use std::time::Duration;

/// With this many of its calls stuck, a peer is not called again until one ends.
const MOST_STUCK: usize = 3;
const SHARE_PATIENCE: Duration = Duration::from_millis(300);

static STUCK: Mutex<Vec<(String, JoinHandle<()>)>> = Mutex::new(Vec::new());

/// None when `peer` does not answer in time. The call then goes on by itself.
fn within<T: Send + 'static>(patience: Duration, peer: &str, call: impl FnOnce() -> T + Send + 'static) -> Option<T> {
    let stuck = || STUCK.lock().expect("nothing panics under this lock");
    stuck().retain(|(_, thread)| !thread.is_finished());
    if stuck().iter().filter(|(other, _)| other == peer).count() >= MOST_STUCK {
        return None;
    }
    let (sender, answer) = mpsc::channel();
    let thread = std::thread::spawn(move || _ = sender.send(call()));
    answer.recv_timeout(patience).inspect_err(|_| stuck().push((peer.to_owned(), thread))).ok()
}

/// Windows looks for an offline share for many seconds. A folder there is out of reach, and not missing.
pub fn is_folder_missing(folder: &str) -> bool {
    let path = Path::new(folder).to_owned();
    match dsh::paths::is_unc(folder) {
        true => within(SHARE_PATIENCE, folder, move || path.is_dir()) == Some(false),
        false => !path.is_dir(),
    }
}

#[cfg(test)]
mod tests {
    use std::sync::{Arc, Barrier};

    use super::*;

    #[test]
    fn a_peer_that_hangs_holds_only_a_few_threads_and_is_called_again_once_it_answers() {
        let (answers, ample) = (Arc::new(Barrier::new(MOST_STUCK + 1)), Duration::from_secs(60));
        for answers in std::iter::repeat_n(answers.clone(), MOST_STUCK) {
            assert_eq!(within(Duration::ZERO, "hung", move || _ = answers.wait()), None);
        }
        assert_eq!([within(ample, "hung", || 1), within(ample, "another", || 2)], [None, Some(2)]);
        answers.wait();
        while within(ample, "hung", || 3) != Some(3) {
            std::thread::yield_now();
        }
    }
}
