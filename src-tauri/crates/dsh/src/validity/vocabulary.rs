//! Which event types each format has.

use super::event::{Event, is_packed};
use super::finding::{Refuser, Rule, Verdict};
use super::shapes;

pub fn knows(format: u32, kind: &str) -> bool {
    match kind {
        "assistant/chunk" => format < 2,
        _ if is_packed(kind) => format < 2,
        "tool/code-dispatch" | "tool/code-dispatch-start" => format < 3,
        "assistant/attempt" | "feedback/message-put" | "feedback/message-delete" => format >= 2,
        "system/message" | "subagent/catalog" | "tool/ptc-dispatch" | "tool/ptc-dispatch-start" => format >= 3,
        "deliverables/presented" | "image/offload" | "workspace/changes" => format >= 3,
        "developer/message" | "job/registered" | "job/settled" | "working-directory/change" => format >= 4,
        // Releases after 0.2.1 write these into the same format. A DSH that refuses them is too old.
        "workspace-root/change" | "action-cards/decision" | "team/mode" | "agent/retry" => format >= 4,
        _ => shapes::defines(kind),
    }
}

/// Judges an event whose type the format does not have.
pub fn judge_unknown(format: u32, event: &Event<'_, '_>) -> Verdict {
    let broken = |refuser| Rule::KnownType.broken(refuser, format!("DSH does not know the type {:?}", event.kind));
    match (event.line["ignorable"].is_true(), format) {
        (true, 3..) => Ok(()),
        (true, _) => Err(broken(Refuser::MIGRATION)),
        (false, 3..) => Err(broken(Refuser::EVERYONE).setting("/ignorable", true)),
        (false, _) => Err(broken(Refuser::EVERYONE)),
    }
}

/// Whether it has a form from before the first public release, which DSH converts as it reads.
pub fn is_archaic(format: u32, event: &Event<'_, '_>) -> bool {
    let has = |key: &str| event.data[key].exists();
    let reason = &event.data["reason"];
    format == 0
        && match event.kind {
            "steering/message" | "compact/start" | "compact/summary" | "compact/prune" | "compact/end" => true,
            "turn/start" => has("trigger"),
            "turn/end" => {
                reason["step"].exists()
                    || reason["kind"].is("disposed")
                    || (reason["kind"].is("aborted") && !reason["reason"].exists())
            }
            "user/message" => (has("content") && !has("id") && !has("role")) || event.data["source"]["change"].exists(),
            "assistant/message" | "tool/result" => has("content") && !has("message"),
            "request/header" => event.data["header"]["messagePrefix"].exists(),
            "llm/retry" => has("retry") && !has("retryId"),
            "compaction/start" => has("turn") && !has("compactionId"),
            _ => false,
        }
}
