//! Events that name earlier ones: titles, commands, retries, calls made from code, added tools and hidden images.

use std::collections::{BTreeMap, BTreeSet};

use super::breach::{Rule, Verdict};
use super::event::EventTree;
use super::lifecycle::Phase;
use super::surface::Surface;
use super::tree::{Json, hash};

/// Ids are kept as digests.
#[derive(Default)]
pub struct ReferenceRules {
    prompts: BTreeSet<u64>,
    commands: BTreeSet<u64>,
    command_events: BTreeSet<u64>,
    /// The tools of each request header, which many share.
    headers: BTreeMap<u64, u64>,
    tool_sets: BTreeMap<u64, BTreeSet<u64>>,
    provider: u64,
    /// By turn, step, provider and policy: the id of the retries and how many there were.
    retry_chains: BTreeMap<u64, (u64, u64)>,
    /// By id and attempt, until it starts: its turn and step.
    scheduled_retries: BTreeMap<(u64, u64), u64>,
    dispatches: BTreeMap<u64, Dispatch>,
}

struct Dispatch {
    root: u64,
    /// None once it is settled.
    call: Option<u64>,
}

fn digest<const N: usize>(data: &Json<'_>, keys: [&str; N]) -> u64 {
    hash(keys.map(|key| data[key].digest()))
}

fn chain(retry: &Json<'_>) -> u64 {
    digest(retry, ["turn", "step", "provider", "policyKey"])
}

fn attempt(retry: &Json<'_>) -> (u64, u64) {
    (retry["retryId"].digest(), retry["retry"].count().unwrap_or_default())
}

fn dispatched_call(dispatch: &Json<'_>) -> u64 {
    digest(dispatch, ["rootCallId", "parentCallId", "name", "arguments"])
}

fn demand(holds: bool, message: &str) -> Verdict {
    Rule::Reference.demand(holds, message)
}

impl ReferenceRules {
    pub fn judge(&self, phase: Phase, surface: &Surface, event: &EventTree<'_, '_>) -> Verdict {
        let data = event.data;
        match event.kind {
            "session/title" | "session/title-llm-request" => self.judge_title(event),
            "command/run" => {
                let id = &data["commandId"];
                demand(!id.name().is_empty() && !self.commands.contains(&id.digest()), "a command has no id of its own")
            }
            "command/done" => {
                demand(self.commands.contains(&data["commandId"].digest()), "a command ends that never ran")?;
                let source = &data["sourceEventSeq"];
                let fits = source.count().is_some_and(|seq| seq < event.seq && !self.command_events.contains(&seq));
                demand(!source.exists() || (fits && data["kind"].is("success")), "a command cites a wrong event")
                    .map_err(|broken| broken.removing("/data/sourceEventSeq"))
            }
            "llm/retry" => {
                let placed = phase.in_turn
                    && (data["turn"].count(), data["step"].count()) == (Some(phase.turn), Some(phase.step));
                demand(placed && data["provider"].digest() == self.provider, "a retry is not of the last request")?;
                let (id, number) = attempt(data);
                let expected = self.retry_chains.get(&chain(data)).map_or((id, 1), |&(id, last)| (id, last + 1));
                demand((id, number) == expected, "a retry is out of order")
            }
            "llm/retry-started" => {
                let scheduled = self.scheduled_retries.get(&attempt(data)) == Some(&digest(data, ["turn", "step"]));
                demand(scheduled, "a retry starts that was not scheduled")
            }
            "tool/ptc-dispatch-start" | "tool/code-dispatch-start" => {
                let (root, parent) = (data["rootCallId"].digest(), data["parentCallId"].digest());
                let rooted = parent == root || self.dispatches.get(&parent).is_some_and(|it| it.root == root);
                let fresh = !self.dispatches.contains_key(&data["subCallId"].digest());
                demand(rooted && fresh, "a call from code repeats an id or has no parent")
            }
            "tool/ptc-dispatch" | "tool/code-dispatch" => {
                let started = self.dispatches.get(&data["subCallId"].digest()).and_then(|it| it.call);
                demand(started == Some(dispatched_call(data)), "a call from code ends that did not start")
            }
            "developer/message" => {
                let tools = data["headerSeq"].count().and_then(|seq| self.tool_sets.get(self.headers.get(&seq)?));
                let defined = |block: &Json<'_>| tools.is_some_and(|it| it.contains(&block["toolName"].digest()));
                let adds = event.blocks("tool-addition").next().is_some();
                let holds = adds == data["headerSeq"].exists() && event.blocks("tool-addition").all(defined);
                demand(holds, "it adds a tool that its request does not define")
            }
            "image/offload" => {
                let targets = data["targets"].items();
                let visible = targets.iter().all(|it| surface.stretch(&it["seq"], &it["seq"]).is_some());
                demand(visible && !targets.is_empty(), "it hides an image that the model does not see")
            }
            _ => Ok(()),
        }
    }

    fn judge_title(&self, event: &EventTree<'_, '_>) -> Verdict {
        let (data, mut seen) = (event.data, BTreeSet::new());
        let cited = data["messageSeqs"].items();
        let prompts = matches!(data["messageSeqs"], Json::List(_))
            && cited.iter().all(|seq| seq.count().is_some_and(|seq| self.prompts.contains(&seq) && seen.insert(seq)));
        demand(prompts, "a title cites something other than earlier prompts")?;
        if event.kind == "session/title" {
            let sourced = matches!(data["source"], Json::Object(_));
            return demand(sourced && cited.is_empty() == data["source"]["kind"].is("user"), "a title has no origin");
        }
        let is_request = |message: &Json<'_>| {
            message["role"].is("user")
                && ["kind", "plugin"].iter().any(|key| message["source"][key].is("dsh-session-title-llm"))
                && matches!(message["content"].items(), [block] if block["type"].is("text"))
        };
        let asks_once = matches!(data["messages"].items(), [message] if is_request(message));
        demand(asks_once && !cited.is_empty(), "a request for a title is not one message about prompts")
    }

    pub fn record(&mut self, event: &EventTree<'_, '_>) {
        let data = event.data;
        match event.kind {
            "user/message" if data["source"]["kind"].is("user") => _ = self.prompts.insert(event.seq),
            "command/run" | "command/done" => {
                self.commands.insert(data["commandId"].digest());
                self.command_events.insert(event.seq);
            }
            "request/header" => {
                self.provider = data["header"]["config"]["provider"].digest();
                let tools: BTreeSet<_> = data["header"]["tools"].items().iter().map(|it| it["name"].digest()).collect();
                self.headers.insert(event.seq, hash(&tools));
                self.tool_sets.insert(hash(&tools), tools);
            }
            "llm/retry" => {
                self.retry_chains.insert(chain(data), attempt(data));
                self.scheduled_retries.insert(attempt(data), digest(data, ["turn", "step"]));
            }
            "llm/retry-started" => _ = self.scheduled_retries.remove(&attempt(data)),
            "tool/ptc-dispatch-start" | "tool/code-dispatch-start" | "tool/ptc-dispatch" | "tool/code-dispatch" => {
                let call = event.kind.ends_with("-start").then(|| dispatched_call(data));
                self.dispatches
                    .insert(data["subCallId"].digest(), Dispatch { root: data["rootCallId"].digest(), call });
            }
            _ => {}
        }
    }
}
