//! What DSH waits for the user to answer, and what a conversation was last doing.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Ending, Need, RequestId, SessionId};

/// The most that a reply, or the text of an answer, may have.
pub const REPLY_BYTES: usize = 1 << 20;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Waits {
    /// Oldest first, those of subagents too.
    pub requests: Vec<PendingRequest>,
    /// By conversation, the start of each prompt that is queued behind its turn. Only the companion knows them.
    pub prompts: BTreeMap<SessionId, Vec<String>>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PendingRequest {
    /// No other request has it, also not the same question asked again.
    pub id: RequestId,
    pub session_id: SessionId,
    pub asked_at: i64,
    pub asked: Asked,
    /// A companion holds it. Otherwise it was read from the log, and is answered in DSH.
    pub can_answer: bool,
}

/// Its texts are the model's, and are shown through [`crate::reveal`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Asked {
    Approval(Approval),
    Questions(Vec<Question>),
    /// `text` is Markdown.
    Plan {
        text: String,
        options: Vec<Choice>,
    },
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Approval {
    pub tool: String,
    /// One, unless it cannot be found or the model gave several calls one id. Then any of them may be meant.
    pub calls: Vec<AskedCall>,
    /// The sandbox mode that it asks for, such as `danger-full-access`.
    pub permission: Option<String>,
    pub reason: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct AskedCall {
    pub command: Option<String>,
    /// Every other argument by its name, but for those that only repeat the permission and the reason.
    pub arguments: Vec<(String, String)>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Question {
    pub header: Option<String>,
    pub text: String,
    pub detail: Option<String>,
    pub options: Vec<Choice>,
    pub takes_several: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Choice {
    pub label: String,
    pub description: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Response {
    /// Allows a call once, or approves a plan.
    Allow,
    /// For a plan: keep planning.
    Reject,
    /// One for each question. For a plan, one with the changes to make.
    Answers(Vec<QuestionAnswer>),
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct QuestionAnswer {
    /// Places among the options.
    pub chosen: Vec<usize>,
    pub text: String,
}

impl PendingRequest {
    /// The turn that asked it is over. Only a timed question outlasts that.
    pub fn has_lapsed(&self, asker: &crate::Session) -> bool {
        matches!(self.asked, Asked::Questions(_)) && asker.turn_at > Some(self.asked_at)
    }
}

impl Asked {
    pub fn need(&self) -> Need {
        match self {
            Self::Approval(_) => Need::Approval,
            Self::Questions(_) => Need::Question,
            Self::Plan { .. } => Need::PlanReview,
        }
    }

    /// The whole command, the questions or the plan.
    pub fn text(&self) -> String {
        match self {
            Self::Approval(Approval { tool, calls, .. }) if calls.is_empty() => tool.clone(),
            Self::Approval(Approval { tool, calls, .. }) => {
                calls.iter().map(|call| call.text(tool)).collect::<Vec<_>>().join("\n")
            }
            Self::Questions(questions) => questions.iter().map(|it| it.text.as_str()).collect::<Vec<_>>().join("\n"),
            Self::Plan { text, .. } => text.clone(),
        }
    }

    /// Whether DSH would take this for a whole answer.
    pub fn takes(&self, response: &Response) -> bool {
        match (self, response) {
            (Self::Approval(_) | Self::Plan { .. }, Response::Allow | Response::Reject) => true,
            (Self::Plan { options, .. }, Response::Answers(answers)) => {
                matches!(&answers[..], [only] if only.fits(options.len(), false))
            }
            (Self::Questions(questions), Response::Answers(answers)) => {
                let fits = |(to, answer): (&Question, &QuestionAnswer)| answer.fits(to.options.len(), to.takes_several);
                questions.len() == answers.len() && questions.iter().zip(answers).all(fits)
            }
            _ => false,
        }
    }
}

impl AskedCall {
    fn text(&self, tool: &str) -> String {
        let arguments = self.arguments.iter().map(|(name, value)| format!(" {name}: {value}"));
        self.command.clone().unwrap_or_else(|| format!("{tool}{}", arguments.collect::<String>()))
    }
}

impl QuestionAnswer {
    /// A single choice is one option, or text in its place.
    fn fits(&self, options: usize, takes_several: bool) -> bool {
        let given = self.chosen.len() + usize::from(!self.text.trim().is_empty());
        let is_offered = |(at, option): (usize, &usize)| *option < options && !self.chosen[..at].contains(option);
        (given == 1 || given > 1 && takes_several)
            && self.chosen.iter().enumerate().all(is_offered)
            && self.text.len() <= REPLY_BYTES
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Delivery {
    Sent,
    /// An earlier try had arrived after all, so nothing more was sent.
    SentBefore,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Unsaid {
    pub id: String,
    pub text: String,
    /// DSH no longer has it. Otherwise it is queued.
    pub is_dropped: bool,
}

/// The last thing in a conversation, as one line of plain text.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Glimpse {
    Prompt(String),
    Thinking,
    Tool { name: String, subject: String },
    Reply(String),
    Ended(Ending),
}

/// How DSH was opened.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Opened {
    /// A page that was open shows the conversation now. A browser may not bring that page to the front.
    InOpenPage,
    ByLink,
    /// At whatever it showed last, so the user has to look for the conversation.
    Unlinked,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_has_to_fit_what_was_asked() {
        let options = vec![Choice::default(); 2];
        let question = |takes_several| Question { options: options.clone(), takes_several, ..Question::default() };
        let [one, several] = [false, true].map(|it| Asked::Questions(vec![question(it)]));
        let (approval, plan) =
            (Asked::Approval(Approval::default()), Asked::Plan { text: String::new(), options: options.clone() });
        let answer = |chosen: &[usize], text: &str| QuestionAnswer { chosen: chosen.into(), text: text.into() };
        let only = |chosen, text: &str| Response::Answers(vec![answer(chosen, text)]);
        for (response, expected) in [
            (Response::Allow, [true, true, false, false]),
            (Response::Reject, [true, true, false, false]),
            (only(&[1], ""), [false, true, true, true]),
            (only(&[], &"x".repeat(REPLY_BYTES)), [false, true, true, true]),
            (only(&[0, 1], ""), [false, false, false, true]),
            (only(&[0], "and this"), [false, false, false, true]),
            (only(&[], &"x".repeat(REPLY_BYTES + 1)), [false; 4]),
            (only(&[], " \n"), [false; 4]),
            (only(&[2], ""), [false; 4]),
            (only(&[1, 1], ""), [false; 4]),
            (Response::Answers(vec![answer(&[0], ""); 2]), [false; 4]),
        ] {
            assert_eq!([&approval, &plan, &one, &several].map(|asked| asked.takes(&response)), expected);
        }
    }
}
