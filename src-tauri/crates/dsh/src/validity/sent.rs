//! The rules that hold only for messages which the model is still sent, and so are judged at the end of the log.

use std::collections::{HashMap, HashSet};

use super::breach::{Breach, Refuser, Rule};
use super::checker::Checker;
use super::content::{self, ContentFlaw, Sender};
use super::event::EventTree;
use crate::image::Reference;

#[derive(Default)]
pub struct Sent {
    pub flaws: Vec<(u64, ContentFlaw)>,
    /// Those that DSH reads from disk at every turn.
    pub images: Vec<SentImage>,
    /// By seq, how many of a message's images are sent as a note instead. DSH gives up the oldest first.
    pub offloaded: HashMap<u64, u64>,
    /// Each is a reply that lacks results, with those that it has, or a result that has no call. As seqs.
    pub unpaired: Vec<Vec<u64>>,
    /// The seq of the splice and the digest of the id, for queued prompts with a flaw or an image.
    queued: Vec<(u64, u64)>,
}

pub struct SentImage {
    pub seq: u64,
    index: u64,
    pub reference: Reference,
    pub has_length: bool,
}

impl Sent {
    pub fn record(&mut self, format: u32, event: &EventTree<'_, '_>) {
        if event.kind == "image/offload" {
            for target in event.data["targets"].items() {
                let last = target["imageIndexes"].items().last().and_then(|index| index.count());
                self.offloaded.extend(target["seq"].count().zip(last.map(|last| last + 1)));
            }
        }
        // A prompt that waits is sent with the next turn.
        for prompt in event.data["inserted"].items().iter().filter(|_| event.kind == "agent/inbox/spliced") {
            let known = self.flaws.len() + self.images.len();
            self.record(format, &EventTree { kind: "user/message", data: prompt, ..*event });
            if self.flaws.len() + self.images.len() > known {
                self.queued.push((event.seq, prompt["id"].digest()));
            }
        }
        let Some(speaker) = Sender::of(event.kind) else { return };
        self.flaws.extend(content::judge(format, event).into_iter().map(|flaw| (event.seq, flaw)));
        let images = content::blocks(format, event).iter().filter(|block| block["type"].is("image"));
        for (index, block) in (0..).zip(images) {
            if speaker.can_show_images() && !block["offloaded"].is_true() {
                let stated = &block["attachment"];
                let reference = Reference::stated(|key| stated[key].text(), |key| stated[key].count());
                let has_length = !stated["bytes"].as_javascript_number().is_nan();
                self.images.push(SentImage { seq: event.seq, index, reference, has_length });
            }
        }
    }

    /// Forgets what has been replaced. Past lost or doubled events, nothing true can be said of pairs.
    pub fn finish(&mut self, checker: &Checker, is_whole: bool) {
        if !self.flaws.is_empty() || !self.images.is_empty() {
            let named = self.flaws.iter().map(|(seq, _)| *seq).chain(self.images.iter().map(|image| image.seq));
            let mut replaced: HashSet<_> = named.collect();
            checker.surface.nodes().iter().for_each(|node| _ = replaced.remove(&node.seq));
            let waiting = self.queued.iter().filter(|(_, id)| is_whole && checker.inbox().holds(*id));
            waiting.for_each(|(seq, _)| _ = replaced.remove(seq));
            self.flaws.retain(|(seq, _)| !replaced.contains(seq));
            let offloaded = |seq| self.offloaded.get(&seq).copied().unwrap_or_default();
            self.images.retain(|image| !replaced.contains(&image.seq) && image.index >= offloaded(image.seq));
        }
        if is_whole {
            self.unpaired = checker.surface.unpaired(checker.format, checker.calls.are_open());
        }
    }

    pub fn breaches(&self) -> impl Iterator<Item = Breach> {
        let unpaired = self.unpaired.iter().map(|seqs| Breach {
            seq: seqs.first().copied(),
            ..Rule::Pairing.broken(Refuser::InUse(0), "the model is sent a tool call and its result apart")
        });
        self.flaws.iter().map(|(seq, flaw)| flaw.clone().into_breach(*seq)).chain(unpaired)
    }
}
