//! What a bug report needs. It is made of counts and of our own words, so it holds no text, title, path or id.

use std::collections::BTreeMap;

use api::{Finding, Problem};

use super::{Answer, Engine};
use crate::problem::Result;
use crate::run::Run;

/// Asks for one fact on each line.
pub struct Diagnose;

impl Answer for Diagnose {
    type Reply = String;

    fn answer(self, engine: &Engine, _: &Run<'_>) -> Result<String> {
        let findings = engine
            .ask(api::GetHealth { afresh: false })
            .map_or_else(|it| code(&it), |it| counted(it.findings.iter().map(finding)));
        let (library, status, index) = (
            engine.ask(api::GetLibrary { since: 0 })?,
            engine.ask(api::GetStatus {})?,
            engine.ask(api::GetIndexState {})?,
        );
        let formats = library.sessions.iter().map(|it| it.format.map_or("no log".into(), |it| format!("v{it}")));
        let problems =
            library.sessions.iter().flat_map(|it| &it.problem).chain(&library.problems).chain(&index.problem);
        let companion = match (status.connected, status.companion_installed) {
            (true, _) => "connected",
            (_, true) => "installed",
            _ => "not installed",
        };
        let facts = [
            ("Moorage", env!("CARGO_PKG_VERSION").to_owned()),
            ("System", dsh::host::system_name()),
            ("DSH processes", engine.hosts.last_seen().hosts.len().to_string()),
            ("Companion", companion.to_owned()),
            ("Changes have to wait", status.obstacle.as_ref().map_or("no".into(), code)),
            ("Waiting changes", status.waiting.to_string()),
            ("Interrupted change", if status.interrupted { "yes" } else { "no" }.to_owned()),
            ("Workspaces", library.workspaces.len().to_string()),
            ("Conversations", counted(formats)),
            (
                "Their size",
                format!("{} MB", library.sessions.iter().map(|it| it.size).sum::<u64>().div_ceil(1_000_000)),
            ),
            ("Indexed", format!("{} of {}", index.indexed, index.total)),
            ("Problems", counted(problems.map(code))),
            ("Findings", findings),
        ];
        Ok(facts.map(|(name, fact)| format!("{name}: {fact}\n")).concat())
    }
}

fn code(problem: &Problem) -> String {
    <&str>::from(problem.code).to_owned()
}

fn finding(finding: &Finding) -> String {
    format!("{} ({})", <&str>::from(finding.kind), <&str>::from(finding.severity))
}

fn counted(names: impl Iterator<Item = String>) -> String {
    let mut counts = BTreeMap::<_, usize>::new();
    names.for_each(|name| *counts.entry(name).or_default() += 1);
    let counts: Vec<_> = counts.into_iter().map(|(name, count)| format!("{count} × {name}")).collect();
    if counts.is_empty() { "none".to_owned() } else { counts.join(", ") }
}
