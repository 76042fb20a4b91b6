//! Which event types each format has.

use super::breach::{Refuser, Rule, Verdict};
use super::event::EventTree;
use super::shapes;
use crate::log::{NEWEST_FORMAT, is_packed};

pub fn knows(format: u32, kind: &str) -> bool {
    match kind {
        "assistant/chunk" => format < 2,
        _ if is_packed(kind) => format < 2,
        "tool/code-dispatch" | "tool/code-dispatch-start" => format < 3,
        "assistant/attempt" | "feedback/message-put" | "feedback/message-delete" => format >= 2,
        "system/message" | "subagent/catalog" | "tool/ptc-dispatch" | "tool/ptc-dispatch-start" => format >= 3,
        "deliverables/presented" | "image/offload" | "workspace/changes" => format >= 3,
        "developer/message" | "job/registered" | "job/settled" | "working-directory/change" => format >= 4,
        _ => shapes::defines(kind) || added_in(format, kind).is_some(),
    }
}

/// Judges an event whose type the format does not have.
pub fn judge_unknown(format: u32, event: &EventTree<'_, '_>) -> Verdict {
    let broken = |refuser| Rule::KnownType.broken(refuser, format!("DSH does not know the type {:?}", event.kind));
    match (event.line["ignorable"].is_true(), format) {
        (true, 3..) => Ok(()),
        (true, _) => Err(broken(Refuser::MIGRATION)),
        (false, NEWEST_FORMAT) => Err(broken(Refuser::Unsure).setting("/ignorable", true)),
        (false, 3) => Err(broken(Refuser::EVERYONE).setting("/ignorable", true)),
        (false, _) => Err(broken(Refuser::EVERYONE)),
    }
}

/// The first release that is known to have a type which an earlier writer of the same format refuses.
pub fn added_in(format: u32, kind: &str) -> Option<[u64; 3]> {
    match (format, kind) {
        (0, "model/selection" | "session-log-deepseek/delivery-accepted" | "subagent/model-selection-policy") => {
            Some([0, 1, 2])
        }
        (3, "image/offload" | "workspace/changes") => Some([0, 1, 6]),
        (4, "workspace-root/change" | "action-cards/decision" | "team/mode" | "agent/retry") => Some([0, 2, 2]),
        _ => None,
    }
}

/// A goal's message from before the first release. The upgrade splits it in two, and no release looks into it.
pub fn is_early_goal(format: u32, event: &EventTree<'_, '_>) -> bool {
    let source = &event.data["source"];
    format == 0 && event.kind == "user/message" && source["kind"].is("goal") && source["change"].exists()
}
