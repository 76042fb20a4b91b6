//! Findings, remedies and losses in the user's words.

use api::{Finding, FindingKind, Loss, Remedy, Severity};

use crate::locale;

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

pub fn is_history_lost(loss: Loss) -> bool {
    loss.turns > 0 || loss.messages > 0
}

pub fn loss(loss: Loss) -> String {
    let mut sentences = vec![match is_history_lost(loss) {
        true if loss.turns == 0 => t!("loss-messages", messages = loss.messages),
        true => t!("loss-turns", turns = loss.turns, messages = loss.messages),
        false => t!("loss-none"),
    }];
    sentences.extend((loss.unreadable_bytes > 0).then(|| t!("loss-bytes", count = loss.unreadable_bytes)));
    sentences.extend((loss.versions > 0).then(|| t!("loss-versions", count = loss.versions)));
    sentences.into_iter().reduce(|first, second| t!("sentences", first = first, second = second)).unwrap_or_default()
}
