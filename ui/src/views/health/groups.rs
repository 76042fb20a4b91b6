//! Findings of one kind, and what one repair of them all would do.

use api::{Finding, Fix, Loss, Remedy, SessionId};

/// The findings of each severity and kind, in the engine's order. None is empty.
pub fn of(findings: &[Finding], only: Option<&SessionId>) -> Vec<Vec<Finding>> {
    let is_shown = |finding: &&Finding| only.is_none() || finding.session_id.as_ref() == only;
    let shown: Vec<_> = findings.iter().filter(is_shown).cloned().collect();
    shown.chunk_by(|a, b| (a.severity, a.kind) == (b.severity, b.kind)).map(<[_]>::to_vec).collect()
}

/// The remedies that all of them offer, the recommended one first. None stands for each one's own recommended remedy,
/// where those differ.
pub fn choices(findings: &[Finding]) -> Vec<Option<Remedy>> {
    let Some(first) = findings.first() else { return Vec::new() };
    let shared = first.remedies.iter().filter(|remedy| findings.iter().all(|it| it.remedies.contains(remedy)));
    let differ = findings.iter().any(|finding| finding.remedies.first() != first.remedies.first());
    differ.then_some(None).into_iter().chain(shared.copied().map(Some)).collect()
}

pub fn fixes(findings: &[Finding], choice: Option<Remedy>) -> Vec<Fix> {
    let fix = |it: &Finding| Some(Fix { finding: it.id.clone(), remedy: choice.or(it.remedies.first().copied())? });
    findings.iter().filter_map(fix).collect()
}

/// None unless a log is mended.
pub fn loss<'a>(losses: impl Iterator<Item = &'a Option<Loss>>) -> Option<Loss> {
    losses.flatten().cloned().reduce(|mut sum, loss| {
        sum.turns += loss.turns;
        sum.messages += loss.messages;
        sum.events += loss.events;
        sum.unreadable_bytes += loss.unreadable_bytes;
        sum.versions += loss.versions;
        sum.differences.extend(loss.differences);
        sum.needs_preview |= loss.needs_preview;
        sum
    })
}

#[cfg(test)]
mod tests {
    use api::Remedy::{FinishMove, PutBack, Trash};
    use api::{Cure, FindingKind, Severity};

    use super::*;

    fn finding(session: &str, kind: FindingKind, remedies: &[Remedy]) -> Finding {
        Finding {
            id: session.into(),
            kind,
            severity: Severity::CannotStart,
            outcome: Cure::Consent,
            session_id: Some(session.into()),
            title: None,
            path: String::new(),
            detail: String::new(),
            remedies: remedies.into(),
            loss: None,
        }
    }

    #[test]
    fn findings_are_grouped_by_kind_and_narrowed_to_a_conversation() {
        let kinds = [("a", FindingKind::Hole), ("b", FindingKind::Hole), ("a", FindingKind::Huge)];
        let findings = kinds.map(|(session, kind)| finding(session, kind, &[]));
        let sizes = |only: Option<&str>| {
            of(&findings, only.map(SessionId::from).as_ref()).iter().map(Vec::len).collect::<Vec<_>>()
        };
        assert_eq!([None, Some("a"), Some("b")].map(sizes), [vec![2, 1], vec![1, 1], vec![1]]);
    }

    #[test]
    fn a_group_is_offered_only_what_fits_all_of_it() {
        let group = |lists: [&[Remedy]; 2]| lists.map(|remedies| finding("a", FindingKind::Misplaced, remedies));
        assert_eq!(choices(&group([&[Trash, PutBack], &[Trash, PutBack]])), [Some(Trash), Some(PutBack)]);
        let mixed = group([&[FinishMove, PutBack], &[PutBack]]);
        assert_eq!(choices(&mixed), [None, Some(PutBack)]);
        let remedies = |choice| fixes(&mixed, choice).iter().map(|fix| fix.remedy).collect::<Vec<_>>();
        assert_eq!([None, Some(PutBack)].map(remedies), [[FinishMove, PutBack], [PutBack, PutBack]]);
    }
}
