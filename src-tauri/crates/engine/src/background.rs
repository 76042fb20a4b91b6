//! Work that nobody is waiting for gives way to work that somebody is.

use std::sync::LazyLock;

use rayon::{ThreadPool, ThreadPoolBuilder};

/// Parallel work inside `work` gets threads of its own, so that a query never queues up behind it.
pub fn run<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    static POOL: LazyLock<ThreadPool> =
        LazyLock::new(|| ThreadPoolBuilder::new().start_handler(|_| give_way()).build().expect("threads can start"));
    POOL.install(work)
}

/// For this thread and those that it starts. Only on Linux: Windows would starve it, and with it the locks it holds.
pub fn give_way() {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::setpriority_process(None, 10);
}
