//! What goes on in a loaded conversation, and which changes it holds back.

use api::{Code, Spared};
use serde::Deserialize;

/// In the order in which they are given as a reason. A turn has jobs and shells of its own, so it comes before those.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Hold {
    Terminal,
    Turn,
    /// It is a subagent, and its parent's turn runs.
    Parent,
    Prompt,
    Job,
    Shell,
    /// Something that the companion of a later Moorage sees.
    #[serde(other)]
    Unknown,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Intent {
    Archive,
    Unload,
}

impl Hold {
    pub fn prevents(self, intent: Intent) -> bool {
        intent == Intent::Unload || !matches!(self, Self::Terminal | Self::Shell | Self::Parent)
    }

    pub fn code(self) -> Code {
        match self {
            Self::Terminal => Code::TerminalOpen,
            Self::Turn | Self::Parent | Self::Unknown => Code::TurnRunning,
            Self::Prompt => Code::PromptQueued,
            Self::Job => Code::JobRunning,
            Self::Shell => Code::ShellOpen,
        }
    }

    /// None for what the user's word to stop what is running does not cover.
    pub fn spared(self) -> Option<Spared> {
        Spared::of(&self.code().into())
    }
}
