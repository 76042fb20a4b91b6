//! The turns of a log: what went into each, what came out, and where a branch may part from it.

use serde::Deserialize;
use serde_json::Value;

use super::carried::content_of;
use super::{Cut, Rewording};
use crate::inbox::{Awaited, Inbox, SPLICED, Splice};
use crate::log::{
    Event, Events, Log, LogPosition, Message, Replacement, Replacements, Step, is_chunk, is_from_a_person,
};
use crate::{Error, Result};

#[derive(Default)]
pub struct Turns {
    /// The first is turn 1.
    pub all: Vec<Turn>,
    next_seq: u64,
    inbox: Inbox,
    replacements: Replacements,
    /// Where the run of events starts that only queue the next turn.
    queueing_from: Option<u64>,
    /// The seq after the last event that is no part of an unfinished reply or compaction.
    whole_until: u64,
    is_compacting: bool,
}

#[derive(Debug, Default)]
pub struct Turn {
    /// What a person sent. Any but the first steered the turn while it ran.
    pub prompts: Vec<TurnPrompt>,
    /// The content of the queued message that started it, such as a subagent's report.
    trigger: Option<Vec<Value>>,
    /// Its seq, and whether it is withdrawn. It speaks for a turn that no person started.
    first_message: Option<(u64, bool)>,
    pub replies: Vec<TurnReply>,
    start: u64,
    /// The seq of each `step/start`.
    steps: Vec<u64>,
    /// The seq of each `step/end`.
    step_ends: Vec<u64>,
    last_compaction: Option<u64>,
    end: Option<u64>,
    /// For one that will never end, the seq of the first event that a branch leaves out.
    interrupted_at: Option<u64>,
}

#[derive(Debug)]
pub struct TurnPrompt {
    pub id: String,
    /// Blocks as the log has them, from [`crate::json::parse_document`].
    pub content: Vec<Value>,
    /// Counted from 1.
    pub step: usize,
    pub is_withdrawn: bool,
    seq: u64,
    /// Set once a plugin has given it other content.
    original: Option<Vec<Value>>,
}

#[derive(Debug)]
pub struct TurnReply {
    pub id: String,
    /// The type of each block.
    pub blocks: Vec<String>,
    seq: u64,
    /// The seq of the first event with which a plugin replaced or withdrew it.
    replaced_at: Option<u64>,
}

impl Turns {
    /// Any damage is an error: what it hides may belong to any turn.
    pub fn read(log: &Log) -> Result<Self> {
        let (mut turns, mut fault) = (Self::default(), None);
        Events::open(log, LogPosition::default(), 0)?.visit(|step| {
            fault = match step {
                Step::Damage(damage) => Some(damage.to_string()),
                Step::Event(at, event) => {
                    turns.fold(at, &event).err().map(|error| format!("event {}: {error}", event.seq))
                }
            };
            fault.is_none()
        })?;
        fault.map_or(Ok(turns), |cause| Err(Error::malformed(&log.path, cause)))
    }

    /// Says that no DSH is at work on the last turn, if that is open.
    pub fn take_as_interrupted(&mut self) {
        if let Some(turn) = self.all.last_mut().filter(|turn| !turn.is_finished()) {
            turn.interrupted_at = Some(self.whole_until);
        }
    }

    /// Keeps everything. None while the last turn runs.
    pub fn whole(&self) -> Option<Cut> {
        match self.all.last() {
            Some(turn) if !turn.is_finished() => turn.after(),
            _ => Some(Cut { before: self.queueing_from.unwrap_or(self.next_seq), ..Cut::default() }),
        }
    }

    /// The number of the last turn that is still part of the conversation.
    pub fn last_standing(&self) -> Option<usize> {
        self.all.iter().rposition(|turn| !turn.is_withdrawn()).map(|index| index + 1)
    }

    fn fold(&mut self, at: LogPosition, event: &Event<'_>) -> serde_json::Result<()> {
        if let Some(made) = self.replacements.fold(at, event).filter(|it| it.rewords() || it.withdraws()) {
            let content = content_of(&event.document()?);
            let reached = self.all.iter_mut().rev().take_while(|turn| turn.end.is_none_or(|end| end > made.first));
            reached.for_each(|turn| turn.replace(&made, &content));
        }
        let queueing_from = self.queueing_from.take().unwrap_or(event.seq);
        self.next_seq = event.seq + 1;
        match &*event.kind {
            "compaction/start" => self.is_compacting = true,
            "compaction/end" | "turn/start" => self.is_compacting = false,
            _ => {}
        }
        if !self.is_compacting && !is_chunk(&event.kind) {
            self.whole_until = self.next_seq;
        }
        let open = self.all.last_mut().filter(|turn| !turn.is_finished());
        match (&*event.kind, open) {
            ("turn/start", _) => self.all.push(Turn { start: queueing_from, ..Turn::default() }),
            (SPLICED, open) => {
                let splice = Splice::deserialize(event.document()?)?;
                let is_for_a_turn = splice.target == Awaited::NextTurn;
                let taken = self.inbox.apply(splice).into_iter().next();
                match open {
                    Some(turn) if turn.steps.is_empty() && (is_for_a_turn || turn.trigger.is_none()) => {
                        turn.trigger = taken.and_then(|it| it["content"].as_array().cloned()).or(turn.trigger.take());
                    }
                    None if is_for_a_turn => self.queueing_from = Some(queueing_from),
                    _ => {}
                }
            }
            (_, Some(turn)) => turn.fold(event)?,
            (_, None) => {}
        }
        Ok(())
    }
}

impl Turn {
    pub fn is_finished(&self) -> bool {
        self.end.is_some()
    }

    fn is_withdrawn(&self) -> bool {
        if self.prompts.is_empty() {
            return self.first_message.is_some_and(|(_, is_withdrawn)| is_withdrawn);
        }
        self.prompts.iter().all(|prompt| prompt.is_withdrawn)
    }

    /// What has to be sent to run it again.
    pub fn input(&self) -> Vec<Vec<Value>> {
        let wanted = self.prompts.iter().filter(|prompt| !prompt.is_withdrawn || self.is_withdrawn());
        let typed: Vec<_> = wanted.map(|prompt| prompt.content.clone()).collect();
        if typed.is_empty() { self.trigger.iter().cloned().collect() } else { typed }
    }

    /// Keeps what happened before it, including a change of mode or a compaction since the last turn.
    pub fn before(&self) -> Cut {
        Cut { before: self.start, keeps_notices: true, ..Cut::default() }
    }

    /// Keeps what happened before the model was sent this prompt.
    pub fn before_prompt(&self, prompt: &TurnPrompt) -> Cut {
        match prompt.step {
            0 | 1 => self.before(),
            step => Cut { before: self.steps[step - 1], ends_turn: true, ..Cut::default() },
        }
    }

    /// None while it runs.
    pub fn after(&self) -> Option<Cut> {
        let before = self.end.map(|end| end + 1).or(self.interrupted_at)?;
        Some(Cut { before, is_interrupted: !self.is_finished(), ..Cut::default() })
    }

    /// Keeps the turn with another text in one block, but not a compaction or a replacement that would hide it from the model.
    pub fn reworded(&self, reply: &TurnReply, block: usize, text: &str) -> Option<Cut> {
        let rewording = Some(Rewording { seq: reply.seq, block, text: text.to_owned() });
        let hidden_at = self.last_compaction.max(reply.replaced_at.filter(|&at| self.end.is_none_or(|end| at < end)));
        let step_end = self.step_ends.iter().find(|&&end| end > reply.seq && hidden_at > Some(end));
        let early = step_end.map(|end| Cut { before: end + 1, ends_turn: true, ..Cut::default() });
        let cut = Cut { rewording, ..early.unwrap_or(self.after()?) };
        reply.replaced_at.is_none_or(|at| at >= cut.before).then_some(cut)
    }

    fn fold(&mut self, event: &Event<'_>) -> serde_json::Result<()> {
        if matches!(&*event.kind, "user/message" | "assistant/message") && event.appends() {
            self.first_message.get_or_insert((event.seq, false));
        }
        match &*event.kind {
            "step/start" => self.steps.push(event.seq),
            "step/end" => self.step_ends.push(event.seq),
            "compaction/summary" => self.last_compaction = Some(event.seq),
            "turn/end" => self.end = Some(event.seq),
            "user/message" if event.appends() && is_from_a_person(event) => {
                let (id, content) = (Message::id_in(event).unwrap_or_default(), content_of(&event.document()?));
                let (seq, step) = (event.seq, self.steps.len());
                self.prompts.push(TurnPrompt { id, content, step, is_withdrawn: false, seq, original: None });
            }
            "assistant/message" if event.appends() => {
                let (id, content) = (Message::id_in(event).unwrap_or_default(), event.value(&["message", "content"]));
                let blocks = types_of(content.as_array().map_or(&[], Vec::as_slice));
                self.replies.push(TurnReply { id, blocks, seq: event.seq, replaced_at: None });
            }
            _ => {}
        }
        Ok(())
    }

    fn replace(&mut self, replacement: &Replacement, content: &[Value]) {
        if let Some((_, is_withdrawn)) = self.first_message.as_mut().filter(|(seq, _)| replacement.covers(*seq)) {
            *is_withdrawn = replacement.withdraws();
        }
        for prompt in self.prompts.iter_mut().filter(|prompt| replacement.covers(prompt.seq)) {
            prompt.is_withdrawn = replacement.withdraws();
            if replacement.rewords() {
                let earlier = std::mem::replace(&mut prompt.content, content.to_vec());
                prompt.original.get_or_insert(earlier);
            }
        }
        for reply in self.replies.iter_mut().filter(|reply| replacement.covers(reply.seq)) {
            reply.replaced_at.get_or_insert(replacement.seq);
            if replacement.rewords() {
                reply.blocks = types_of(content);
            }
        }
    }
}

impl TurnPrompt {
    /// Its blocks before any plugin replaced them.
    pub fn as_sent(&self) -> &[Value] {
        self.original.as_ref().unwrap_or(&self.content)
    }
}

fn types_of(blocks: &[Value]) -> Vec<String> {
    blocks.iter().map(|block| block["type"].as_str().unwrap_or_default().to_owned()).collect()
}
