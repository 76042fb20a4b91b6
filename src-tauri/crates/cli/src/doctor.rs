//! The health check and its repairs.

use api::{Change, Code, Cure, Cured, Difference, DifferenceKind, Finding, Fix, Loss, Problem, Sender, Severity};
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
pub fn fix(engine: &Engine, consent: bool, only: &[String], options: &Options) -> Result<Output, Problem> {
    engine.doubt_earlier_checks();
    let asked = |engine: &Engine| if only.is_empty() { Ok(Change::Sync { consent }) } else { repair_of(engine, only) };
    let repaired = change::run(engine, &asked, options)?;
    Ok(repaired.followed_by(findings(engine)?))
}

/// Each with its first remedy, also where that is only offered.
fn repair_of(engine: &Engine, ids: &[String]) -> Result<Change, Problem> {
    let findings = engine.health()?.findings;
    let fix = |id: &String| {
        let remedy =
            findings.iter().find(|finding| finding.id == id.trim()).and_then(|finding| finding.remedies.first());
        let missing =
            || Problem::from(Code::NoSuchFinding).because(format!("no finding with a remedy has the id {id}"));
        Ok(Fix { finding: id.trim().to_owned(), remedy: *remedy.ok_or_else(missing)? })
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

/// What a result of a repair was about, and what it changed.
pub fn cure_lines(cured: &Cured) -> Vec<String> {
    let about = cured.kind.map(|kind| format!("{}: {}", kind.english(), cured.remedy.english()));
    about.into_iter().chain(cured.loss.iter().flat_map(loss_lines)).collect()
}

fn loss_lines(loss: &Loss) -> Vec<String> {
    if loss.needs_preview {
        return vec!["The log is large: add --dry-run to see what that changes. The original is kept.".to_owned()];
    }
    let left_out = [
        (loss.turns as usize, "turn"),
        (loss.messages as usize, "message"),
        (loss.unreadable_bytes as usize, "unreadable byte"),
    ];
    let left_out: Vec<_> =
        left_out.into_iter().filter(|(number, _)| *number > 0).map(|(number, noun)| count(number, noun)).collect();
    let mut lines = vec![match loss.differences.len() {
        0 => "What the model is sent stays the same. The original is kept.".to_owned(),
        _ => "This changes what the model is sent. The original is kept.".to_owned(),
    }];
    lines.extend(loss.differences.iter().map(|difference| format!("- {}", difference_line(difference))));
    lines.extend((!left_out.is_empty()).then(|| format!("Left out: {}", left_out.join(", "))));
    lines.extend((loss.versions > 0).then(|| format!("What does not fit becomes {}", count(loss.versions, "version"))));
    lines
}

fn difference_line(Difference { kind, turn, speaker, before, after, count: messages }: &Difference) -> String {
    let what = match speaker {
        Some(Sender::Model) => "reply",
        Some(Sender::Tool) => "tool result",
        Some(Sender::System) => "system prompt",
        Some(Sender::User) | None => "message",
    };
    let change = match kind {
        DifferenceKind::More => return format!("and {messages} more"),
        DifferenceKind::Uncertain => {
            "it is not certain which messages were replaced here, so others may be sent".to_owned()
        }
        DifferenceKind::Lost => format!("the {what} \"{before}\" is no longer sent"),
        DifferenceKind::Added => format!("the {what} \"{after}\" is added"),
        DifferenceKind::Changed => format!("the {what} \"{before}\" becomes \"{after}\""),
        DifferenceKind::Moved => format!("the {what} \"{before}\" comes later"),
        DifferenceKind::Renumbered => format!("it becomes turn {after}, and later turns follow"),
        DifferenceKind::Recovered => format!("{} recovered, from \"{after}\" on", count(*messages, "message")),
        DifferenceKind::Unreadable if before.is_empty() => "the beginning cannot be read, and stays lost".to_owned(),
        DifferenceKind::Unreadable => format!("what followed the {what} \"{before}\" cannot be read, and stays lost"),
    };
    format!("Turn {turn}: {change}")
}
