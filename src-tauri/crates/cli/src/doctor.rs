//! The health check and its repairs.

use api::{Change, Cure, Finding, Problem, Severity};
use engine::Engine;
use serde_json::{Value, json};

use crate::args::Options;
use crate::change;
use crate::output::{Output, count, title};

pub fn check(engine: &Engine) -> Result<Output, Problem> {
    engine.doubt_earlier_checks();
    findings(engine)
}

fn findings(engine: &Engine) -> Result<Output, Problem> {
    let health = engine.health()?;
    let mut text = String::new();
    for group in health.findings.chunk_by(|a, b| a.severity == b.severity) {
        text += match group[0].severity {
            Severity::CannotStart => "DSH cannot start\n",
            Severity::CannotChange => "Moorage cannot make changes\n",
            Severity::CannotOpen => "Cannot be opened or continued\n",
            Severity::AfterUpgrade => "Will not open after a DSH upgrade\n",
            Severity::Untidy => "Untidy\n",
        };
        text.extend(group.iter().map(describe));
        text += "\n";
    }
    text += &format!("Checked {}: {}", count(health.scanned, "conversation"), count(health.findings.len(), "finding"));
    let findings: Vec<_> = health.findings.iter().map(to_json).collect();
    let is_curable = health.findings.iter().any(|finding| finding.outcome != Cure::Report);
    Ok(Output::new(json!({"findings": findings, "scanned": health.scanned}), text).succeeding(!is_curable))
}

/// The report of the repair, and the findings that remain.
pub fn fix(engine: &Engine, consent: bool, options: &Options) -> Result<Output, Problem> {
    engine.doubt_earlier_checks();
    let repaired = change::run(engine, &|_| Ok(Change::Sync { consent }), options)?;
    Ok(repaired.followed_by(findings(engine)?))
}

fn to_json(finding: &Finding) -> Value {
    let mut object = json!(finding);
    object["message"] = format!("{}: {}", finding.kind.english(), finding.detail).into();
    object
}

fn describe(finding: &Finding) -> String {
    let mut lines = vec![format!("  {}: {}", finding.kind.english(), finding.detail), finding.path.clone()];
    lines.extend(finding.session_id.iter().map(|id| format!("{id}  {}", title(finding.title.as_deref()))));
    let flags = if finding.outcome == Cure::Auto { "--fix" } else { "--fix --repair" };
    let remedy = finding.remedies.first().filter(|_| finding.outcome != Cure::Report);
    lines.extend(remedy.map(|remedy| format!("`doctor {flags}` would {}", remedy.english())));
    lines.extend(finding.loss.map(|loss| {
        let lost = [
            (loss.turns as usize, "turn"),
            (loss.messages as usize, "message"),
            (loss.unreadable_bytes as usize, "unreadable byte"),
        ];
        let [turns, messages, bytes] = lost.map(|(number, noun)| count(number, noun));
        format!(
            "leaving out {turns}, {messages} and {bytes}, making {}, and keeping the original",
            count(loss.versions, "version")
        )
    }));
    lines.join("\n    ") + "\n"
}
