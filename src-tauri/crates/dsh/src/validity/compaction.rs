//! A compaction starts, sums up an exact stretch of the surface and ends, all in one turn or between two.

use serde_json::Value;

use super::breach::{Excuse, Rule, Verdict};
use super::event::EventTree;
use super::lifecycle::Phase;
use super::surface::Surface;
use super::tree::Json;

pub struct Compaction {
    pub id: String,
    pub command: Option<String>,
    pub turn: Option<u64>,
    summed_up: bool,
}

impl Compaction {
    fn is_named_by(&self, data: &Json<'_>) -> bool {
        data["compactionId"].is(&self.id) && data["sourceCommandId"].text() == self.command.as_deref()
    }
}

pub fn judge(
    open: Option<&Compaction>,
    format: u32,
    phase: Phase,
    surface: &Surface,
    event: &EventTree<'_, '_>,
) -> Verdict {
    let demand = |holds, message| Rule::Compaction.demand(holds, message);
    let belongs = |data| demand(open.is_some_and(|it| it.is_named_by(data)), "it belongs to no open compaction");
    let data = event.data;
    let in_its_turn = || {
        let named = if phase.in_turn { data["turn"].count() == Some(phase.turn) } else { data["turn"] == Json::Null };
        demand(named, "a compaction names a turn that is not open")
            .map_err(|broken| broken.setting("/data/turn", Value::from(phase.open_turn())))
    };
    match event.kind {
        "turn/start" | "turn/end" => demand(open.is_none(), "a compaction is still open at the edge of a turn")
            .map_err(|broken| broken.unless(Excuse::Reopened)),
        "compaction/start" => {
            demand(open.is_none(), "a compaction starts inside another")?;
            demand(!data["compactionId"].name().is_empty(), "a compaction has no id")?;
            in_its_turn()
        }
        "compaction/summary" => {
            belongs(data)?;
            demand(open.is_some_and(|it| !it.summed_up), "a compaction has two summaries")?;
            covers_a_stretch(format, surface, data)
        }
        "compaction/prune" => covers_a_stretch(format, surface, data),
        "compaction/end" => {
            belongs(data)?;
            in_its_turn()?;
            demand(data["error"].exists() || open.is_some_and(|it| it.summed_up), "a compaction has no summary")
                .map_err(|broken| broken.setting("/data/error", "interrupted"))
        }
        "user/message" if !event.appends() => {
            let source = &data["source"];
            let is_checkpoint = source["kind"].is("compact-checkpoint") || source["plugin"].is("compact");
            if is_checkpoint { belongs(source) } else { Ok(()) }
        }
        _ => Ok(()),
    }
}

fn covers_a_stretch(format: u32, surface: &Surface, data: &Json<'_>) -> Verdict {
    let stretch = surface.stretch(&data["shadowedRange"]["start"], &data["shadowedRange"]["end"]);
    let stretch = stretch.filter(|stretch| *stretch.start() > 0 || format < 3 || !surface.has_head(format));
    let listed = data["shadowedSeqs"].items().iter().map(Json::count);
    let exact = stretch.is_some_and(|stretch| surface.nodes()[stretch].iter().map(|node| Some(node.seq)).eq(listed));
    Rule::Surface.demand(exact, "a compaction covers no exact stretch of messages")
}

pub fn record(open: &mut Option<Compaction>, event: &EventTree<'_, '_>) {
    match (event.kind, open.as_mut()) {
        ("compaction/start", _) => {
            *open = Some(Compaction {
                id: event.data["compactionId"].name().to_owned(),
                command: event.data["sourceCommandId"].text().map(str::to_owned),
                turn: event.data["turn"].count(),
                summed_up: false,
            });
        }
        ("compaction/summary", Some(compaction)) => compaction.summed_up = true,
        ("compaction/end" | "session/end-seed", _) => *open = None,
        _ => {}
    }
}
