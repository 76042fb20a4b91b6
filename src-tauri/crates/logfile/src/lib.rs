//! The log of warnings and panics that the window and the command line share.
//!
//! A problem's path and detail hold ids and project names, and any message may have been formatted from a
//! conversation. So no text that is made at run time is ever written: a [`LogLine`] has no place for any. Its source
//! location says which warning it is.

mod file;
mod line;

use std::io;
use std::path::{Path, PathBuf};

use api::{Code, Problem};
use tracing::level_filters::LevelFilter;
use tracing::{Event, Subscriber};
use tracing_subscriber::Layer;
use tracing_subscriber::layer::{Context, SubscriberExt};

pub use crate::file::MAX_BYTES;
use crate::line::LogLine;

/// Logs every warning and panic of this process from now on. Nothing is written until there is one.
pub fn start(program: &'static str) {
    if let Some(folder) = places::log() {
        start_in(&folder, program);
    }
}

/// The same in another folder. Only the first call of a process counts.
pub fn start_in(folder: &Path, program: &'static str) {
    let log = LogFile { folder: folder.to_owned(), program };
    let subscriber = tracing_subscriber::registry().with(LevelFilter::WARN).with(log.clone());
    if tracing::subscriber::set_global_default(subscriber).is_err() {
        return;
    }
    let print = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        log.write(&LogLine::of_panic(panic));
        print(panic);
    }));
}

/// The log's file, for showing it. It is made if nothing has gone wrong yet.
pub fn path() -> Result<PathBuf, Problem> {
    let folder =
        places::log().ok_or_else(|| Problem::from(Code::Io).because("the system names no folder for a log"))?;
    file::append(&folder, "").map_err(|error: io::Error| Problem::from(Code::Io).at(&folder).because(error))
}

#[derive(Clone)]
struct LogFile {
    folder: PathBuf,
    program: &'static str,
}

impl LogFile {
    fn write(&self, line: &LogLine<'_>) {
        let text = format!("{:.0} {} {} {line}\n", jiff::Timestamp::now(), self.program, env!("CARGO_PKG_VERSION"));
        // There is nowhere left to report that the log cannot be written.
        _ = file::append(&self.folder, &text);
    }
}

impl<S: Subscriber> Layer<S> for LogFile {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        self.write(&LogLine::of_event(event));
    }
}
