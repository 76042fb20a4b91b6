//! What DSH waits for the user to answer: as its companion holds it, or else as the logs have it.

use std::collections::HashMap;

use api::{Approval, Asked, AskedCall, Choice, Code, PendingRequest, Problem, Question, RequestId, Response, Waits};
use dsh::log::{QuestionOption, Request};
use parking_lot::Mutex;

use crate::catalog::{Catalog, Snapshot};
use crate::clock::milliseconds;
use crate::host::companion::Connection;
use crate::host::{Hosts, Presence};
use crate::problem::{Result, require};
use crate::run::{Mode, Run};
use crate::store::desk::ReadMarks;

#[derive(Default)]
pub struct Requests {
    /// Those that were read from a log, for as long as they wait.
    logged: Mutex<HashMap<RequestId, Asked>>,
}

impl Requests {
    /// By what has been read of the logs so far.
    pub fn waits(&self, snapshot: &Snapshot, presence: &Presence, marks: &ReadMarks) -> Waits {
        let mut requests = self.in_logs(snapshot, presence);
        for held in presence.companions.iter().flat_map(|companion| companion.host.requests.iter().flatten()) {
            let (id, session_id, asked) = (held.id.clone(), held.session_id.clone(), shown(Request::of(&held.request)));
            requests.push(PendingRequest { id, session_id, asked_at: held.at as i64, asked, can_answer: true });
        }
        requests.retain(|it| !marks.has_dismissed(&it.session_id, it.asked_at));
        requests.sort_by_key(|request| request.asked_at);
        Waits { requests, prompts: presence.companions.iter().flat_map(Connection::queued_prompts).collect() }
    }

    pub fn waits_afresh(&self, catalog: &Catalog, hosts: &Hosts, marks: &ReadMarks) -> Waits {
        let (snapshot, presence) = rayon::join(|| catalog.refresh(), || hosts.look());
        // A host whose start is unknown shows only by its leases.
        match presence.hosts.iter().map(|host| host.started_at).min() {
            Some(start) => {
                _ = snapshot.read_some_logs(|it| !it.is_read() && milliseconds(it.dir.modified) >= start, None)
            }
            None => snapshot.read_doubtful_logs(),
        }
        catalog.save();
        self.waits(&snapshot, &presence, marks)
    }

    /// The companion settles it only if it still waits then, so a second try cannot answer twice.
    pub fn respond(
        &self,
        catalog: &Catalog,
        hosts: &Hosts,
        id: &RequestId,
        response: &Response,
        run: &Run<'_>,
    ) -> Result<()> {
        let presence = hosts.as_pushed();
        for companion in &presence.companions {
            let Some(held) = companion.host.requests.iter().flatten().find(|it| it.id == *id) else { continue };
            require(shown(Request::of(&held.request)).takes(response), Code::BadAnswer)?;
            if run.mode == Mode::Preview {
                return Ok(());
            }
            return companion.answer(id, response).map_err(|problem| match problem.code {
                Code::CompanionFailed => Problem::from(Code::AnswerUnconfirmed).because(problem),
                _ => problem,
            });
        }
        let is_logged = self.in_logs(&catalog.current(), &presence).iter().any(|it| it.id == *id);
        let code = if presence.companions.is_empty() { Code::NeedsCompanion } else { Code::CompanionCannot };
        Err(if is_logged { code } else { Code::RequestGone }.into())
    }

    fn in_logs(&self, snapshot: &Snapshot, presence: &Presence) -> Vec<PendingRequest> {
        let mut logged = self.logged.lock();
        let (mut known, mut requests) = (std::mem::take(&mut *logged), Vec::new());
        for (session, conversation) in &snapshot.sessions {
            let Some(summary) = conversation.latest_summary().filter(|it| !it.turn.waits.is_empty()) else { continue };
            if presence.requests_in(session).is_some() || !presence.activity(session, conversation).is_working() {
                continue;
            }
            for wait in &summary.turn.waits {
                let id = RequestId::from(format!("{session}@{}", wait.seq));
                let read = || Request::read(conversation.dir.newest(), summary, wait).map(shown);
                match known.remove(&id).map_or_else(read, Ok) {
                    Ok(asked) => {
                        logged.insert(id.clone(), asked.clone());
                        let session_id = session.clone();
                        requests.push(PendingRequest { id, session_id, asked_at: wait.time, asked, can_answer: false });
                    }
                    // Its row still says that it waits, and opening it names the cause.
                    Err(error) => tracing::warn!(%error, "a request cannot be read"),
                }
            }
        }
        requests
    }
}

fn shown(request: Request) -> Asked {
    let choices = |options: Vec<QuestionOption>| {
        options.into_iter().map(|QuestionOption { label, description }| Choice { label, description }).collect()
    };
    match request {
        Request::Approval { tool, calls, permission, reason } => {
            let calls =
                calls.into_iter().map(|it| AskedCall { command: it.command, arguments: it.arguments }).collect();
            Asked::Approval(Approval { tool, calls, permission, reason })
        }
        Request::Questions(questions) => {
            let question = |dsh::log::Question { header, text, detail, options, takes_several }| Question {
                header,
                text,
                detail,
                options: choices(options),
                takes_several,
            };
            Asked::Questions(questions.into_iter().map(question).collect())
        }
        Request::Plan { text, options } => Asked::Plan { text, options: choices(options) },
    }
}
