//! Findings, remedies and losses in the user's words.

use api::{Difference, DifferenceKind, Finding, FindingKind, Loss, Remedy, Sender, Severity};

use crate::ground::locale;

/// What the catalogs have two messages for: a name, and a sentence that explains it.
pub trait Worded: Copy + Into<&'static str> {
    const PREFIX: &'static str;

    fn keys(self) -> [String; 2] {
        let name = format!("{}-{}", Self::PREFIX, self.into());
        [name.clone(), name + "-means"]
    }

    fn name(self) -> String {
        locale::message(&self.keys()[0], None)
    }

    fn meaning(self) -> String {
        locale::message(&self.keys()[1], None)
    }
}

impl Worded for Severity {
    const PREFIX: &'static str = "severity";
}

impl Worded for FindingKind {
    const PREFIX: &'static str = "finding";
}

impl Worded for Remedy {
    const PREFIX: &'static str = "remedy";
}

/// The conversation or workspace that it is about, or else the file.
pub fn subject(finding: &Finding) -> String {
    match finding {
        Finding { title: None, session_id: None, path, .. } => {
            path.rsplit(['/', '\\']).find(|name| !name.is_empty()).unwrap_or(path).to_owned()
        }
        Finding { title, .. } => locale::title(title.as_deref()),
    }
}

/// In a sentence or two. [`difference`] has the particulars.
pub fn loss(loss: &Loss) -> String {
    let mut sentences = Vec::new();
    if loss.turns > 0 {
        sentences.push(t!("loss-turns", turns = loss.turns, messages = loss.messages));
    } else if loss.messages > 0 {
        sentences.push(t!("loss-messages", messages = loss.messages));
    }
    if !loss.differences.is_empty() {
        sentences.push(t!("loss-differs"));
    } else if !loss.needs_preview {
        sentences.push(t!("loss-none"));
    }
    sentences.extend(loss.needs_preview.then(|| t!("loss-needs-preview")));
    sentences.extend((loss.unreadable_bytes > 0).then(|| t!("loss-bytes", count = loss.unreadable_bytes)));
    sentences.extend((loss.versions > 0).then(|| t!("loss-versions", count = loss.versions)));
    sentences.into_iter().reduce(|first, second| t!("sentences", first = first, second = second)).unwrap_or_default()
}

/// What happens, without the words of the messages.
pub fn difference(difference: &Difference) -> String {
    let speaker = match difference.speaker {
        Some(Sender::Model) => "model",
        Some(Sender::Tool) => "tool",
        Some(Sender::System) => "system",
        Some(Sender::User) | None => "user",
    };
    let count = difference.count;
    match difference.kind {
        DifferenceKind::Lost => t!("difference-lost", speaker = speaker),
        DifferenceKind::Added => t!("difference-added", speaker = speaker),
        DifferenceKind::Changed => t!("difference-changed", speaker = speaker),
        DifferenceKind::Moved => t!("difference-moved", speaker = speaker),
        DifferenceKind::Renumbered => t!("difference-renumbered", turn = difference.after.clone()),
        DifferenceKind::Recovered => t!("difference-recovered", count = count),
        DifferenceKind::Unreadable if difference.before.is_empty() => t!("difference-no-start"),
        DifferenceKind::Unreadable => t!("difference-unreadable", speaker = speaker),
        DifferenceKind::Uncertain => t!("difference-uncertain"),
        DifferenceKind::More => t!("difference-more", count = count),
    }
}
