//! What is kept of a warning or a panic: where in the source it happened, and members of closed sets.

use std::fmt;
use std::io::{self, ErrorKind};
use std::panic::PanicHookInfo;

use api::{Code, Job, Problem};
use strum::IntoEnumIterator;
use tracing::Event;
use tracing::field::Field;

/// Of a library's path. What comes before them is the folder of whoever built the program.
const LIBRARY_PATH_PARTS: usize = 3;

pub struct LogLine<'a> {
    level: &'static str,
    /// A file and a line, both from the compiler.
    source: (&'a str, u32),
    job: Option<Job>,
    code: Option<Code>,
    os_error: Option<ErrorKind>,
}

impl<'a> LogLine<'a> {
    pub fn of_panic(panic: &'a PanicHookInfo<'_>) -> Self {
        let source = panic.location().map(|at| (at.file(), at.line())).unwrap_or_default();
        Self { level: "PANIC", source, job: None, code: None, os_error: None }
    }

    /// A field arrives as formatted text, in which only what is known beforehand is recognised.
    pub fn of_event(event: &Event<'_>) -> Self {
        let about = event.metadata();
        let source = (about.file().unwrap_or_default(), about.line().unwrap_or_default());
        let mut line = Self { level: about.level().as_str(), source, job: None, code: None, os_error: None };
        event.record(&mut |field: &Field, value: &dyn fmt::Debug| {
            let text = format!("{value:?}");
            match field.name() {
                "job" => line.job = Job::iter().find(|job| text == format!("{job:?}")),
                "problem" => (line.code, line.os_error) = (code_in(&text), os_error_in(&text)),
                "error" => line.os_error = os_error_in(&text),
                _ => {}
            }
        });
        line
    }
}

/// A problem is displayed as its code's sentence, then its path and its detail after colons.
fn code_in(problem: &str) -> Option<Code> {
    Code::iter().find(|&code| match problem.strip_prefix(&Problem::from(code).to_string()) {
        Some(rest) => rest.is_empty() || rest.starts_with(": "),
        None => false,
    })
}

fn os_error_in(error: &str) -> Option<ErrorKind> {
    let (_, rest) = error.rsplit_once("(os error ")?;
    let (number, _) = rest.split_once(')')?;
    Some(io::Error::from_raw_os_error(number.parse().ok()?).kind())
}

impl fmt::Display for LogLine<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (file, line) = self.source;
        let mut parts: Vec<_> = file.split(['/', '\\']).collect();
        if std::path::Path::new(file).has_root() {
            parts.drain(..parts.len().saturating_sub(LIBRARY_PATH_PARTS));
        }
        write!(f, "{} {}:{line}", self.level, parts.join("/"))?;
        if let Some(job) = self.job {
            write!(f, " job={job:?}")?;
        }
        if let Some(code) = self.code {
            write!(f, " code={}", <&str>::from(code))?;
        }
        if let Some(kind) = self.os_error {
            write!(f, " error={kind:?}")?;
        }
        Ok(())
    }
}
