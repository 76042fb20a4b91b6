//! Errors as data, so that each face words them in its own language.

use crate::Code;
use crate::Consequence;
use serde::Deserialize;
use serde::Serialize;
use std::fmt;
use std::io;
use std::path::Path;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Spelled", into = "Spelled")]
pub struct Problem {
    pub code: Code,
    /// The file or folder that it is about.
    pub path: Option<String>,
    pub cause: Option<Cause>,
}

/// What lies behind a problem.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    /// An error of the operating system, with its number if it has one.
    System {
        number: Option<i32>,
        message: String,
    },
    Problem(Box<Problem>),
    /// The file is sound, and its format is a later one.
    NewerMoorage,
    /// The number of a change in the history.
    LaterChange(u64),
    /// How many.
    LaterTurns(usize),
    /// A name, or an explanation in English, that only people read.
    Text(String),
}

impl Problem {
    #[must_use]
    pub fn at(self, path: impl AsRef<Path>) -> Self {
        Self { path: Some(path.as_ref().display().to_string()), ..self }
    }

    #[must_use]
    pub fn because(self, cause: impl Into<Cause>) -> Self {
        Self { cause: Some(cause.into()), ..self }
    }

    /// The cause, in English.
    pub fn detail(&self) -> Option<String> {
        self.cause.as_ref().map(Cause::to_string)
    }

    /// Whether it passes by itself, so that a change can wait for that in the queue.
    pub fn is_temporary(&self) -> bool {
        self.code.consequence() == Consequence::Waits
    }
}

impl From<Code> for Problem {
    fn from(code: Code) -> Self {
        Self { code, path: None, cause: None }
    }
}

impl From<Problem> for Cause {
    fn from(problem: Problem) -> Self {
        Self::Problem(Box::new(problem))
    }
}

impl From<io::Error> for Cause {
    fn from(error: io::Error) -> Self {
        Self::System { number: error.raw_os_error(), message: error.to_string() }
    }
}

impl From<String> for Cause {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<&str> for Cause {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.code.english())?;
        [&self.path, &self.detail()].into_iter().flatten().try_for_each(|part| write!(f, ": {part}"))
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::System { message: text, .. } | Self::Text(text) => f.write_str(text),
            Self::Problem(problem) => problem.fmt(f),
            Self::NewerMoorage => f.write_str("a newer Moorage wrote it"),
            Self::LaterChange(number) => write!(f, "change {number}"),
            Self::LaterTurns(1) => f.write_str("1 later turn"),
            Self::LaterTurns(count) => write!(f, "{count} later turns"),
        }
    }
}

impl std::error::Error for Problem {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        match &self.cause {
            Some(Cause::Problem(problem)) => Some(problem),
            _ => None,
        }
    }
}

/// A script gets the cause in words too.
#[derive(Serialize, Deserialize)]
struct Spelled {
    code: Code,
    path: Option<String>,
    detail: Option<String>,
    cause: Option<Cause>,
}

impl From<Problem> for Spelled {
    fn from(problem: Problem) -> Self {
        Self { detail: problem.detail(), code: problem.code, path: problem.path, cause: problem.cause }
    }
}

impl From<Spelled> for Problem {
    fn from(Spelled { code, path, cause, .. }: Spelled) -> Self {
        Self { code, path, cause }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cause_stays_a_value_inside_another_problem_and_a_script_gets_it_in_words() {
        let full = Problem::from(Code::DiskFull).at("journal.json").because(io::Error::from_raw_os_error(28));
        let half_done = Problem::from(Code::HalfDone).because(full.clone());
        let json = serde_json::to_value(&half_done).unwrap();
        assert_eq!(json["detail"], full.to_string());
        assert_eq!(json["cause"]["problem"]["cause"]["system"]["number"], 28);
        assert_eq!(serde_json::from_value::<Problem>(json).unwrap().cause, Some(Cause::Problem(full.into())));
    }
}
