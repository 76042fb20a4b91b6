//! The messages of a log as they stand once plugins have replaced some and withdrawn others.

use std::collections::{BTreeMap, HashMap};

use super::{Event, Fetcher, Log, Message, Replacement, ReplacementEffect, Replacements};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Standing {
    Current,
    /// This is a plugin's text, in the place of what was said.
    Replaced,
    Withdrawn,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Told {
    pub message: Message,
    pub standing: Standing,
    /// False for the text that takes the place of several messages, and belongs to none of them.
    pub is_the_events_own: bool,
}

pub struct Retelling<'a> {
    replacements: &'a Replacements,
    /// Those that bring a text, by the last message that they cover. Oldest first.
    texts: HashMap<u64, Vec<&'a Replacement>>,
    /// Those that withdraw and that no later one covers, by their first message.
    withdrawals: BTreeMap<u64, &'a Replacement>,
    fetcher: Fetcher<'a>,
}

impl<'a> Retelling<'a> {
    /// `replacements` are those of the whole log.
    pub fn new(log: &'a Log, replacements: &'a Replacements) -> Self {
        let (mut texts, mut withdrawals) = (HashMap::<_, Vec<_>>::new(), BTreeMap::new());
        for replacement in replacements.by_plugins() {
            if replacement.effect == ReplacementEffect::NewText {
                texts.entry(replacement.last).or_default().push(replacement);
            }
            if replacement.withdraws() {
                replacement.put(&mut withdrawals, replacement);
            }
        }
        Self { replacements, texts, withdrawals, fetcher: Fetcher::new(log) }
    }

    /// Whether a plugin's text is told with this event.
    pub fn brings_text(&self, event: &Event<'_>) -> bool {
        self.texts.contains_key(&event.seq)
    }

    /// What is shown in the place of this event, in order. The error says what cannot be read.
    pub fn tell(&mut self, event: &Event<'_>) -> Result<Vec<Told>, String> {
        let own = |message, standing| Told { message, standing, is_the_events_own: true };
        if event.replaces().is_some()
            && self.replacements.made_by(event.seq).is_some_and(|it| it.effect == ReplacementEffect::NewSummary)
        {
            let summary = Message::carried_by(event).map(|it| Message::Compaction(it.into_blocks()));
            return Ok(Vec::from_iter(summary.map(|summary| own(summary, Standing::Replaced))));
        }
        let mut told = match Message::of(event) {
            Ok(Some(message)) if event.appends() => vec![own(message, self.standing(event.seq, event.seq))],
            Ok(message) => Vec::from_iter(message.map(|message| own(message, Standing::Current))),
            Err(_) if self.brings_text(event) => Vec::new(),
            Err(error) => return Err(format!("event {}: {error}", event.seq)),
        };
        for replacement in self.texts.get(&event.seq).into_iter().flatten() {
            let new = self.fetcher.fetch(replacement, Message::carried_by).map_err(|error| error.to_string())?;
            let standing = self.standing(event.seq, replacement.seq);
            if replacement.rewords() && event.appends() && !told.is_empty() {
                let (new, earlier) = reworded(told.remove(0).message, new);
                told.splice(..0, [own(new, standing), own(earlier, standing)]);
            } else {
                let message = match new {
                    Message::Context { blocks, .. } => Message::Prompt(blocks),
                    new => new,
                };
                told.push(Told { message, standing, is_the_events_own: false });
            }
        }
        Ok(told)
    }

    /// Of the text that the event `said_at` put in the place of the message `place`.
    fn standing(&self, place: u64, said_at: u64) -> Standing {
        match self.withdrawals.range(..=place).next_back() {
            Some((_, withdrawal)) if withdrawal.covers(place) && withdrawal.seq > said_at => Standing::Withdrawn,
            _ if said_at == place => Standing::Current,
            _ => Standing::Replaced,
        }
    }
}

/// The new text keeps the speaker of the old one: a plugin can only replace a reply with a message of its own.
fn reworded(mut message: Message, new: Message) -> (Message, Message) {
    let earlier = match &mut message {
        Message::Prompt(blocks)
        | Message::Reply(blocks)
        | Message::Context { blocks, .. }
        | Message::ToolResult { blocks, .. } => std::mem::replace(blocks, new.into_blocks()),
        _ => new.into_blocks(),
    };
    (message, Message::Earlier(earlier))
}
