//! The health check and its repairs.

use api::{Change, Code, Cure, Finding, FindingId, Fix, Problem, Severity};
use engine::Engine;
use serde_json::{Value, json};

use crate::args::Options;
use crate::change;
use crate::cures::loss_lines;
use crate::output::{Output, count, title};

pub fn check(engine: &Engine) -> Result<Output, Problem> {
    findings(engine, true)
}

fn findings(engine: &Engine, afresh: bool) -> Result<Output, Problem> {
    let health = engine.ask(api::GetHealth { afresh })?;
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
pub fn fix(engine: &Engine, consent: bool, only: &[FindingId], options: &Options) -> Result<Output, Problem> {
    engine.ask(api::DoubtEarlierChecks {})?;
    let asked = |engine: &Engine| if only.is_empty() { Ok(Change::Sync { consent }) } else { repair_of(engine, only) };
    let repaired = change::run(engine, &asked, options)?;
    Ok(repaired.followed_by(findings(engine, false)?))
}

/// Each with its first remedy, also where that is only offered.
fn repair_of(engine: &Engine, ids: &[FindingId]) -> Result<Change, Problem> {
    let findings = engine.ask(api::GetHealth { afresh: false })?.findings;
    let fix = |id: &FindingId| {
        let remedy = findings
            .iter()
            .find(|finding| finding.id == id.as_str().trim())
            .and_then(|finding| finding.remedies.first());
        let missing =
            || Problem::from(Code::NoSuchFinding).because(format!("no finding with a remedy has the id {id}"));
        Ok(Fix { finding: id.as_str().trim().into(), remedy: *remedy.ok_or_else(missing)? })
    };
    Ok(Change::Repair { fixes: ids.iter().map(fix).collect::<Result<_, Problem>>()? })
}

fn to_json(finding: &Finding) -> Value {
    let mut object = json!(finding);
    object["message"] = format!("{}: {}", finding.kind.english(), finding.detail).into();
    object
}

fn describe(finding: &Finding) -> String {
    let mut lines = vec![format!("  {}: {}", finding.kind.english(), finding.detail), finding.path.clone()];
    lines.extend(finding.session_id.iter().map(|id| format!("{id}  {}", title(finding.title.as_deref()))));
    let flags = match finding.outcome {
        Cure::Auto => "--fix".to_owned(),
        Cure::Consent if finding.loss.as_ref().is_none_or(|loss| !loss.needs_preview) => "--fix --repair".to_owned(),
        Cure::Consent | Cure::Report => format!("--fix --repair --only {}", finding.id),
    };
    lines.extend(finding.remedies.first().map(|remedy| format!("`doctor {flags}` would {}", remedy.english())));
    lines.extend(finding.loss.iter().flat_map(loss_lines));
    lines.join("\n    ") + "\n"
}
