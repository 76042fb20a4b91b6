//! What keeps an undo from putting later work in the trash.

use api::{Code, Problem};

use super::goal::Digest;
use crate::catalog::Stored;
use crate::problem::{Result, require};

/// How far a conversation went when a change brought it into the home.
#[derive(Debug, Clone, PartialEq)]
pub enum Extent {
    /// Its turns and its own prompts, and the text of each prompt that the change itself goes on to send.
    Counted { turns: u32, prompts: usize, to_send: Vec<Digest> },
    /// Where they were not counted: it had no prompt after this time.
    Until(i64),
}

impl Extent {
    /// Refuses if the conversation has had a turn or a prompt that its change did not give it.
    pub fn require_within(&self, stored: &Stored) -> Result<()> {
        let summary = stored.summary()?;
        let (turns, prompts, to_send) = match self {
            Self::Counted { turns, prompts, to_send } => (*turns, *prompts, to_send),
            Self::Until(time) => return require(summary.last_prompt_at <= Some(*time), Code::WorkedOnSince),
        };
        let (mut unsent, mut others) = (to_send.clone(), 0);
        if summary.lineage.own_prompts > prompts {
            for prompt in stored.own_prompts()?.iter().skip(prompts) {
                match unsent.iter().position(|it| it == prompt) {
                    Some(at) => _ = unsent.remove(at),
                    None => others += 1,
                }
            }
        }
        // A turn needs no prompt: a scheduled task starts one too.
        let later = (summary.turns.saturating_sub(turns) as usize).saturating_sub(to_send.len()).max(others);
        match later {
            0 => Ok(()),
            1 => Err(Problem::from(Code::WorkedOnSince).because("1 later turn")),
            _ => Err(Problem::from(Code::WorkedOnSince).because(format!("{later} later turns"))),
        }
    }
}
