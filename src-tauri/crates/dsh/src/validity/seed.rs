//! A fork starts with inherited events. Only its own must speak of itself.

use std::collections::BTreeSet;

use super::breach::{Excuse, Refuser, Rule, Verdict};
use super::event::EventTree;
use super::tree::Json;

pub struct Seed {
    id: String,
    has_parent: bool,
    is_seeded: bool,
    /// How many events are inherited. From v2 on a reader learns that only from the last marker.
    pub length: Option<u64>,
    marked: bool,
    children: BTreeSet<u64>,
}

pub fn is_seed_marker(event: &EventTree<'_, '_>) -> bool {
    event.kind == "session/end-seed" && event.data["inherited"].is_true()
}

impl Seed {
    pub fn new(format: u32, header: &Json<'_>) -> Self {
        let is_seeded = format >= 2 && header["isSeeded"].is_true();
        Self {
            id: header["id"].name().to_owned(),
            has_parent: header["parentSession"].exists(),
            is_seeded,
            length: (!is_seeded).then(|| header["seedLength"].count().unwrap_or_default()),
            marked: false,
            children: BTreeSet::new(),
        }
    }

    pub fn judge(&self, format: u32, event: &EventTree<'_, '_>) -> Verdict {
        let data = event.data;
        let own_only = |verdict: Verdict| match self.length {
            Some(length) if event.seq < length => Ok(()),
            Some(_) => verdict,
            None => verdict.map_err(|broken| broken.unless(Excuse::Inherited)),
        };
        match event.kind {
            "session/end-seed" if format >= 2 && is_seed_marker(event) && !self.is_seeded => Err(Rule::Seed
                .broken(Refuser::EVERYONE, "a log that inherits nothing marks the end of its seed")
                .removing("/data/inherited")),
            "session-log-deepseek/delivery-accepted" => {
                let version = &data["sessionFormatVersion"];
                let version = if version.exists() { version.count() } else { Some(0) };
                let too_new = format < 4 && version == Some(u64::from(format) + 1);
                Rule::Delivery.demand(version.is_some() && !too_new, "an upload is of an impossible format")?;
                if version != Some(format.into()) {
                    return Ok(());
                }
                let earlier = data["throughSeq"].count().is_some_and(|seq| seq < event.seq);
                Rule::Delivery
                    .demand(earlier && !data["sessionId"].name().is_empty(), "an upload covers later events")?;
                let ours = Rule::Delivery.demand(data["sessionId"].is(&self.id), "an upload is of another session");
                // From 0.2.2 on a fork names no parent.
                if self.has_parent || format >= 4 { own_only(ours) } else { ours }
            }
            "subagent/catalog" => {
                let child = &data["childId"];
                let whole = child.text().is_some() && data["childCreatedAt"].count().is_some();
                let listed = whole && data["version"].count().is_some() && data["mode"].text().is_some();
                let needs_label = data["label"].exists() || data["mode"].is("continuable");
                let wrong = "a subagent is listed twice or incompletely";
                if !listed || (needs_label && data["label"].text().is_none()) {
                    return own_only(Err(Rule::Reference.broken(Refuser::From(3), wrong)));
                }
                own_only(Rule::Reference.demand(!self.children.contains(&child.digest()), wrong))
            }
            _ => Ok(()),
        }
    }

    pub fn record(&mut self, event: &EventTree<'_, '_>) {
        if is_seed_marker(event) {
            self.marked = true;
            self.children.clear();
        } else if event.kind == "subagent/catalog" {
            self.children.insert(event.data["childId"].digest());
        }
    }

    pub fn judge_end(&self, events: u64) -> Verdict {
        if (self.is_seeded && !self.marked) || self.length > Some(events) {
            return Err(Rule::Seed.broken(Refuser::EVERYONE, "the inherited events of a fork have no end"));
        }
        Ok(())
    }
}
