//! The members that headers, envelopes and payloads must have, by format. They are listed in `shapes.json`.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::{Map, Value};

use super::breach::{Breach, Excuse, Refuser, Site};
use super::event::EventTree;
use super::shape::Shape;
use super::tree::Json;
use crate::log::is_packed;

#[derive(Deserialize)]
struct WrittenShapes {
    definitions: Value,
    sets: Vec<Set>,
}

#[derive(Deserialize)]
struct Set {
    formats: (u32, u32),
    /// Whether only the upgrade looks at these.
    #[serde(default)]
    upgrade: bool,
    /// Whether DSH looks only at the last event of each type.
    #[serde(default)]
    latest: bool,
    /// The `data` of events by type. `@header`, `@event` and `@packed` stand for whole lines.
    shapes: Map<String, Value>,
}

struct Demand {
    formats: RangeInclusive<u32>,
    refuser: Refuser,
    latest: bool,
    shape: Shape,
}

static DEMANDS: LazyLock<HashMap<String, Vec<Demand>>> = LazyLock::new(|| {
    let written: WrittenShapes = serde_json::from_str(include_str!("shapes.json")).expect("the shapes are JSON");
    let mut demands = HashMap::<_, Vec<_>>::new();
    for Set { formats: (first, last), upgrade, latest, shapes } in &written.sets {
        let refuser = if *upgrade { Refuser::MIGRATION } else { Refuser::EVERYONE };
        for (kinds, shape) in shapes {
            for kind in kinds.split('|') {
                let shape = Shape::read(shape, &written.definitions);
                demands.entry(kind.to_owned()).or_default().push(Demand {
                    formats: *first..=*last,
                    refuser,
                    latest: *latest,
                    shape,
                });
            }
        }
    }
    demands
});

pub fn defines(kind: &str) -> bool {
    !kind.starts_with('@') && DEMANDS.contains_key(kind)
}

fn demands(format: u32, key: &str) -> impl Iterator<Item = &'static Demand> + use<> {
    DEMANDS.get(key).into_iter().flatten().filter(move |demand| demand.formats.contains(&format))
}

fn judge_line(format: u32, key: &str, subject: &str, line: &Json<'_>) -> impl Iterator<Item = Breach> {
    demands(format, key).filter_map(move |it| Some(it.shape.check(line).err()?.into_breach(subject, it.refuser)))
}

pub fn judge_header(format: u32, header: &Json<'_>) -> impl Iterator<Item = Breach> {
    judge_line(format, "@header", "the header", header).map(|breach| Breach { site: Site::Header, ..breach })
}

pub fn judge_envelope(format: u32, event: &EventTree<'_, '_>) -> impl Iterator<Item = Breach> {
    judge_line(format, if is_packed(event.kind) { "@packed" } else { "@event" }, event.kind, event.line)
}

pub fn judge_payload(format: u32, event: &EventTree<'_, '_>) -> impl Iterator<Item = Breach> {
    demands(format, event.kind).filter_map(|demand| {
        let breach = demand.shape.check(event.data).err()?.inside("data").into_breach(event.kind, demand.refuser);
        let (kind, _) = DEMANDS.get_key_value(event.kind)?;
        Some(if demand.latest { breach.unless(Excuse::Superseded(kind)) } else { breach })
    })
}
