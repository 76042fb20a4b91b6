//! A tool call with its result, and the card that shows it.

use serde::{Deserialize, Serialize};

use crate::{FileDiff, Part, SessionId, Text};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ToolUse {
    pub name: String,
    pub kind: ToolKind,
    /// One line that says what the call is about, such as its command or path.
    pub subject: String,
    /// The model's own words for a command or a program.
    pub description: String,
    /// JSON, indented.
    pub arguments: Text,
    /// None while the call has no answer.
    pub result: Option<Vec<Part>>,
    pub failed: bool,
    /// The code or the signal of a command that did not end well.
    pub bad_exit: Option<String>,
    pub ended_at: Option<i64>,
    /// For a call from the model's code, the entry on the same page that runs it.
    pub caller: Option<usize>,
    pub card: Card,
}

impl ToolUse {
    pub fn went_wrong(&self) -> bool {
        self.failed || self.bad_exit.is_some()
    }

    /// Whether its result says anything that its card does not.
    pub fn shows_result(&self) -> bool {
        self.failed
            || match &self.card {
                Card::Raw | Card::Output | Card::Program { .. } | Card::Subagent { .. } => true,
                Card::Markdown(_) => self.kind == ToolKind::Plan,
                Card::Questions(questions) => questions.iter().any(|it| it.answers.is_none()),
                Card::Lines { .. } | Card::Diffs(_) | Card::Todos(_) | Card::Files(_) => false,
            }
    }

    /// What it did change.
    pub fn diffs(&self) -> &[FileDiff] {
        match &self.card {
            Card::Diffs(diffs) if !self.failed && self.result.is_some() => diffs,
            _ => &[],
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum ToolKind {
    Read,
    Search,
    Edit,
    Write,
    Shell,
    Code,
    WebSearch,
    WebFetch,
    Todos,
    Plan,
    Question,
    Present,
    Subagent,
    #[default]
    Other,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub enum Card {
    /// Its arguments and its result as they are.
    #[default]
    Raw,
    /// Its result alone.
    Output,
    /// A command or a program, above its result.
    Program {
        language: String,
        text: Text,
    },
    Lines {
        path: String,
        first: u32,
        text: Text,
    },
    Diffs(Vec<FileDiff>),
    /// A plan, or what was found on the web.
    Markdown(Text),
    Todos(Vec<Todo>),
    Questions(Vec<AnsweredQuestion>),
    Files(Vec<PresentedFile>),
    /// Without an id its log is gone, or it has not started.
    Subagent {
        id: Option<SessionId>,
        task: Text,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Todo {
    pub text: String,
    pub state: TodoState,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum TodoState {
    Open,
    Doing,
    Done,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct AnsweredQuestion {
    pub question: String,
    /// What the user chose and typed: nothing if they skipped it, and None if the result has no answer.
    pub answers: Option<Vec<String>>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PresentedFile {
    pub name: String,
    pub description: String,
}
