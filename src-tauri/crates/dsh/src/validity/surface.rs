//! The surface is the list of messages that the model is sent. Events append to it or replace a stretch of it.

use std::ops::RangeInclusive;

use super::breach::{Breach, Refuser, Rule, Verdict};
use super::event::{EventTree, SeqSpan, is_surface};
use super::lifecycle::Phase;
use super::messages::outcome;
use super::tree::{Json, hash};
use super::vocabulary::knows;

#[derive(Default)]
pub struct Surface {
    nodes: Vec<Node>,
    has_stepped: bool,
    /// A digest of the system prompt, in the formats that keep it in the request header.
    prompt: Option<u64>,
}

#[derive(Clone, Copy)]
pub struct Node {
    pub seq: u64,
    pub kind: NodeKind,
    part: CallPart,
}

/// What a message has to do with tool calls. Ids are kept as digests.
#[derive(Clone, Copy, PartialEq)]
enum CallPart {
    /// A reply, with how many calls it makes and the sum of their ids.
    Calls(u32, u32),
    Answer(u32),
    Prompt,
    /// It is not sent, or not between the others.
    Aside,
}

impl CallPart {
    fn of(event: &EventTree<'_, '_>) -> Self {
        let id = |id: &Json<'_>| id.digest() as u32;
        match event.kind {
            "assistant/message" if !event.message()["content"].items().is_empty() => {
                let ids = event.blocks("tool-call").map(|call| id(&call["id"]));
                let (count, sum) = ids.fold((0, 0_u32), |(count, sum), id| (count + 1, sum.wrapping_add(id)));
                Self::Calls(count, sum)
            }
            "tool/result" => Self::Answer(id(&event.message()["source"]["callId"])),
            "user/message" => Self::Prompt,
            _ => Self::Aside,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum NodeKind {
    System,
    /// With a digest of what a replacement must leave as it is.
    Result(u32),
    Other,
}

/// The keys that name the ends of a replaced stretch.
pub fn range_keys(format: u32) -> [&'static str; 2] {
    if format >= 3 { ["startSeq", "endSeq"] } else { ["start", "end"] }
}

fn broken(message: &str) -> Breach {
    Rule::Surface.broken(Refuser::EVERYONE, message)
}

fn node_kind(format: u32, event: &EventTree<'_, '_>) -> NodeKind {
    match event.kind {
        "system/message" => NodeKind::System,
        "tool/result" => {
            let parts = [event.data, event.message(), outcome(format, event.message())];
            NodeKind::Result(hash(parts.map(|part| part.digest_without(&["message", "content", "meta"]))) as u32)
        }
        _ => NodeKind::Other,
    }
}

fn system_prompt(event: &EventTree<'_, '_>) -> Option<u64> {
    Some(event.data["header"]["system"].raw()).filter(|raw| raw.len() > 2).map(hash)
}

impl Surface {
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// Whether the system prompt has its place. An upgrade from before v3 puts it at the start of the first step.
    pub fn has_head(&self, format: u32) -> bool {
        if format < 3 { self.has_stepped } else { self.nodes.first().is_some_and(|it| it.kind == NodeKind::System) }
    }

    /// The positions from the node `start` to the node `end`.
    pub fn stretch(&self, start: &Json<'_>, end: &Json<'_>) -> Option<RangeInclusive<usize>> {
        let position = |seq: u64| self.nodes.iter().rposition(|node| node.seq == seq);
        Some(position(start.count()?)?..=position(end.count()?)?).filter(|stretch| !stretch.is_empty())
    }

    fn replaced(&self, format: u32, event: &EventTree<'_, '_>) -> Option<RangeInclusive<usize>> {
        let (operation, [start, end]) = (&event.line["surfaceOp"], range_keys(format));
        let exact = operation["op"].is("replace") && operation.members().len() == 3;
        self.stretch(&operation[start], &operation[end]).filter(|_| exact)
    }

    pub fn judge_head(&self, format: u32, phase: Phase, event: &EventTree<'_, '_>) -> Verdict {
        let early = "a message comes before the place of the system prompt";
        if format < 3 && event.kind == "request/header" && !phase.in_step && system_prompt(event) != self.prompt {
            return Err(Rule::SystemHead.broken(Refuser::MIGRATION, "the system prompt changes outside a step"));
        }
        match event.kind {
            kind if !is_surface(kind) || self.has_head(format) => Ok(()),
            _ if format < 3 => Err(Rule::SystemHead.broken(Refuser::MIGRATION, early)),
            "system/message" => Rule::SystemHead.demand(self.nodes.is_empty(), early),
            _ if self.nodes.is_empty() => Err(Rule::SystemHead.broken(Refuser::Nobody, early)),
            _ => Ok(()),
        }
    }

    pub fn judge(&self, format: u32, event: &EventTree<'_, '_>) -> Verdict {
        if !is_surface(event.kind) {
            return match ["surfaceOp", "sourceEventSeqs"].into_iter().find(|key| event.line[key].exists()) {
                Some(key) => Err(broken(&format!("only a message may have {key}")).removing(format!("/{key}"))),
                None => Ok(()),
            };
        }
        if !event.line["surfaceOp"]["op"].exists() && !event.appends() {
            return Err(broken("a message neither appends nor replaces").setting("/surfaceOp", "append"));
        }
        let sources = sorted_sources(format, event)?;
        if event.appends() {
            return Ok(());
        }
        let stretch = self.replaced(format, event).ok_or_else(|| broken("it replaces what the model does not see"))?;
        let replaces_head = format >= 3 && *stretch.start() == 0 && self.has_head(format);
        let (replaced, kind) = (&self.nodes[stretch], node_kind(format, event));
        let cited = |node: &Node| {
            sources.get(sources.partition_point(|&(_, last)| last < node.seq)).is_some_and(|span| span.0 <= node.seq)
        };
        let one_for_one = matches!(replaced, [only] if only.kind == kind);
        if !replaced.iter().all(cited) {
            Err(broken("it does not cite all that it replaces"))
        } else if (replaces_head || event.kind == "tool/result") && !one_for_one {
            Err(broken("only its like may replace a system prompt or a tool result"))
        } else if event.kind == "assistant/message" {
            Err(Rule::Rewind.broken(Refuser::MIGRATION, "a reply replaces other messages"))
        } else {
            Ok(())
        }
    }

    /// Whether it ends in a reply that has more calls than results.
    pub fn awaits_results(&self) -> bool {
        let mut answers = 0;
        for node in self.nodes.iter().rev() {
            match node.part {
                CallPart::Calls(calls, _) => return calls > answers,
                CallPart::Answer(_) => answers += 1,
                CallPart::Prompt | CallPart::Aside => {}
            }
        }
        false
    }

    /// The seqs of each reply that lacks a result, with what follows it, and of each result that follows no call.
    /// With `is_waiting` the last reply's calls are under way, and DSH answers them itself after a crash.
    pub fn unpaired(&self, format: u32, is_waiting: bool) -> Vec<Vec<u64>> {
        let (mut unpaired, mut start) = (Vec::new(), 0);
        while let Some(node) = self.nodes.get(start) {
            let (mut end, mut is_paired) = (start + 1, !matches!(node.part, CallPart::Answer(_)));
            if let CallPart::Calls(mut owed, mut sum) = node.part {
                let mut next = end;
                while owed > 0 && next < self.nodes.len() {
                    match self.nodes[next].part {
                        CallPart::Answer(id) => (owed, sum, end) = (owed - 1, sum.wrapping_sub(id), next + 1),
                        CallPart::Aside => {}
                        // The adapter for v4 puts results ahead of the prompts among them.
                        CallPart::Prompt if format >= 4 => {}
                        CallPart::Prompt | CallPart::Calls(..) => break,
                    }
                    next += 1;
                }
                is_paired = if owed == 0 { sum == 0 } else { is_waiting && next == self.nodes.len() };
            }
            if !is_paired {
                unpaired.push(self.nodes[start..end].iter().map(|node| node.seq).collect());
            }
            start = end;
        }
        unpaired
    }

    pub fn record(&mut self, format: u32, event: &EventTree<'_, '_>) {
        match event.kind {
            "step/start" => self.has_stepped = true,
            "request/header" if format < 3 => self.prompt = system_prompt(event),
            // A later DSH may have more kinds of message.
            kind if is_surface(kind) || (format >= 4 && event.line["surfaceOp"].exists() && !knows(format, kind)) => {
                let node = Node { seq: event.seq, kind: node_kind(format, event), part: CallPart::of(event) };
                match self.replaced(format, event) {
                    Some(stretch) => _ = self.nodes.splice(stretch, [node]),
                    None => self.nodes.push(node),
                }
            }
            _ => {}
        }
    }
}

fn sorted_sources(format: u32, event: &EventTree<'_, '_>) -> Result<Vec<SeqSpan>, Breach> {
    let written = &event.line["sourceEventSeqs"];
    if !written.exists() {
        return Ok(Vec::new());
    }
    let wrong = || broken("its sources are not distinct earlier events").removing("/sourceEventSeqs");
    let mut spans = event.sources().ok_or_else(wrong)?;
    // A list with a range in it must be in order already.
    if written.items().iter().all(|entry| entry.count().is_some()) {
        spans.sort_unstable();
    }
    let allowed = if event.kind == "assistant/message" { format < 2 } else { !spans.is_empty() };
    let earlier = spans.last().is_none_or(|&(_, last)| last < event.seq);
    if allowed && earlier && spans.windows(2).all(|pair| pair[0].1 < pair[1].0) { Ok(spans) } else { Err(wrong()) }
}
