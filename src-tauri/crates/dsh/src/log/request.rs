//! What DSH asks the user, as a log has it or as a running DSH holds it.

use serde_json::{Value, json};

use super::turn::{CALLS, call_id};
use super::{Event, Events, Log, Step, Summary, Wait, WaitKind};
use crate::tools::items;
use crate::{Result, json};

#[derive(Debug, Clone, PartialEq)]
pub enum Request {
    Approval { tool: String, calls: Vec<Call>, permission: Option<String>, reason: Option<String> },
    Questions(Vec<Question>),
    Plan { text: String, options: Vec<QuestionOption> },
}

#[derive(Debug, Clone, PartialEq)]
pub struct Call {
    pub command: Option<String>,
    pub arguments: Vec<(String, String)>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Question {
    pub header: Option<String>,
    pub text: String,
    pub detail: Option<String>,
    pub options: Vec<QuestionOption>,
    pub takes_several: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct QuestionOption {
    pub label: String,
    pub description: Option<String>,
}

impl Request {
    /// From DSH's own request, with `calls` added to an approval: the arguments of each call that it may be for.
    pub fn of(held: &Value) -> Self {
        match held["questions"].as_array().map(Vec::as_slice) {
            None => approval(held),
            Some([plan]) if plan["intent"]["kind"] == "plan-review" => {
                let Question { text, detail, options, .. } = question(plan);
                Self::Plan { text: detail.unwrap_or(text), options }
            }
            Some(questions) => Self::Questions(questions.iter().map(question).collect()),
        }
    }

    pub fn kind(&self) -> WaitKind {
        match self {
            Self::Approval { .. } => WaitKind::Approval,
            Self::Questions(_) => WaitKind::Question,
            Self::Plan { .. } => WaitKind::PlanReview,
        }
    }

    /// Reads one page, since a page holds whole steps.
    pub fn read(log: &Log, summary: &Summary, wait: &Wait) -> Result<Self> {
        let page = summary.pages.iter().rfind(|page| page.seq <= wait.seq).copied().unwrap_or_default();
        let (mut calls, mut asked) = (Vec::new(), Value::Null);
        Events::open(log, page.at, page.seq)?.visit(|step| {
            let Step::Event(_, event) = step else { return true };
            match &*event.kind {
                "step/start" => calls.clear(),
                "approval/asked" => asked = json::parse_value(event.line).unwrap_or_default()["data"].take(),
                kind if CALLS.contains(&kind) => calls.push((call_id(&event), arguments_of(&event))),
                _ => {}
            }
            event.seq < wait.seq
        })?;
        let last = calls.last().map_or(&Value::Null, |(_, arguments)| arguments);
        Ok(match wait.kind {
            WaitKind::Approval => {
                let id = asked["callId"].as_str();
                let meant = calls.iter().filter(|(call, _)| id.is_some() && call.as_deref() == id);
                let meant: Vec<_> = meant.map(|(_, arguments)| arguments).collect();
                approval(&json!({"toolName": asked["toolName"], "reason": asked["reason"], "calls": meant}))
            }
            WaitKind::Question => Self::Questions(items(&last["questions"]).map(question).collect()),
            WaitKind::PlanReview => Self::Plan { text: text(&last["plan"]).unwrap_or_default(), options: Vec::new() },
        })
    }
}

/// The model's are stored as text.
fn arguments_of(call: &Event<'_>) -> Value {
    let stored = call.value(&["arguments"]);
    stored.as_str().and_then(|text| json::parse_value(text).ok()).unwrap_or(stored)
}

fn approval(held: &Value) -> Request {
    let said = text(&held["reason"]);
    let escalation = said.as_deref().and_then(|it| it.strip_prefix("escalate sandbox to ")?.split_once(": "));
    let (permission, reason) = match escalation {
        Some((mode, why)) => (Some(mode.to_owned()), Some(why.to_owned())),
        None => (None, said.clone()),
    };
    let call = |arguments: &Value| {
        let Some(members) = arguments.as_object() else {
            return Call { command: None, arguments: vec![("arguments".to_owned(), spelled(arguments))] };
        };
        let command = text(&arguments["command"]);
        let is_told = |name: &str, value: &Value| match name {
            "command" => command.is_some(),
            "sandbox_permissions" => permission.as_ref().is_some_and(|it| value == it),
            "justification" => reason.as_ref().is_some_and(|it| value == it),
            _ => false,
        };
        let others = members.iter().filter(|(name, value)| !is_told(name, value));
        Call { arguments: others.map(|(name, value)| (name.clone(), spelled(value))).collect(), command }
    };
    let calls = items(&held["calls"]).map(call).collect();
    Request::Approval { tool: text(&held["toolName"]).unwrap_or_default(), calls, permission, reason }
}

fn question(asked: &Value) -> Question {
    let option = |it: &Value| QuestionOption {
        label: spelled(it.get("label").unwrap_or(it)),
        description: text(&it["description"]),
    };
    Question {
        header: text(&asked["header"]),
        text: text(&asked["question"]).unwrap_or_default(),
        detail: text(&asked["detail"]),
        options: items(&asked["options"]).map(option).collect(),
        // As DSH holds it, and as the model writes it.
        takes_several: asked["multiSelect"] == true || asked["multi_select"] == true,
    }
}

fn text(value: &Value) -> Option<String> {
    value.as_str().filter(|text| !text.is_empty()).map(str::to_owned)
}

fn spelled(value: &Value) -> String {
    value.as_str().map_or_else(|| format!("{value:#}"), str::to_owned)
}
