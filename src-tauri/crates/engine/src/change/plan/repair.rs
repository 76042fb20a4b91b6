//! Plans that cure what the doctor finds.

use std::collections::HashSet;

use api::{Action, Change, Code, Cure, FindingKind, Fix, Remedy, Severity, Tally};

use super::{Entry, Goals, Plan};
use crate::catalog::Snapshot;
use crate::change::goal::Want;
use crate::doctor::{self, Case};
use crate::problem::Result;

/// What the rounds of a repair have taken on so far.
#[derive(Default)]
pub struct Repairs {
    scanned: usize,
    /// By the place of its entry in the report.
    tried: Vec<(Fix, Option<FindingKind>)>,
    /// The conversations whose files it changes or makes. Their records follow without being asked for.
    concerns: HashSet<String>,
    /// The findings that the mending of another has cured. In a preview they are still there to be found.
    covered: HashSet<String>,
}

pub fn next_round(snapshot: &Snapshot, change: &Change, so_far: &Repairs) -> Result<Plan> {
    snapshot.unlisted.first().cloned().map_or(Ok(()), Err)?;
    let (fixes, up_to) = match change {
        Change::Repair { fixes } => (&fixes[..], None),
        _ => (&[][..], Some(if *change == (Change::Sync { consent: true }) { Cure::Consent } else { Cure::Auto })),
    };
    let patient = doctor::Patient::new(snapshot);
    let cases = doctor::examine(&patient)?;
    let tried: HashSet<_> = so_far.tried.iter().map(|(fix, _)| &fix.finding).collect();
    let remedy_for = |case: &Case<'_>| {
        let limit = up_to.or(so_far.concerns.contains(&case.subject.id).then_some(Cure::Auto));
        let recommended = case.finding.remedies.first().filter(|_| Some(case.finding.outcome) <= limit);
        fixes.iter().find(|fix| fix.finding == case.finding.id).map(|fix| fix.remedy).or(recommended.copied())
    };
    let untried =
        cases.iter().filter(|case| !tried.contains(&case.finding.id) && !so_far.covered.contains(&case.finding.id));
    let mut chosen: Vec<_> = untried.filter_map(|case| Some((case, remedy_for(case)?))).collect();
    // One mending cures all the faults of a log, and the one with consent covers the other.
    chosen.sort_by_key(|(case, remedy)| (is_of_records(*remedy), std::cmp::Reverse(case.finding.outcome)));
    // Every other cure may edit a record file, so those are replaced in a round of their own.
    let is_record_file = |case: &Case<'_>| {
        let path = std::path::Path::new(&case.finding.path);
        path.parent() == Some(&snapshot.home.storages()) || path.parent() == Some(snapshot.vault.root())
    };
    if chosen.iter().any(|(case, _)| is_record_file(case)) {
        chosen.retain(|(case, _)| is_record_file(case));
    }

    let (mut entries, mut repairs) = (Vec::new(), Repairs { scanned: snapshot.sessions.len(), ..Repairs::default() });
    let mut mended = HashSet::new();
    for (case, remedy) in chosen {
        let owner =
            snapshot.sessions.get(&case.subject.id).map_or_else(|| case.subject.id.clone(), |stored| stored.id());
        // A conversation's files change once in a round. What has to stand back is found again in the next.
        if repairs.concerns.contains(&owner) {
            if remedy == Remedy::Mend && mended.contains(&owner) {
                repairs.covered.insert(case.finding.id.clone());
            }
            continue;
        }
        let treatment = case.treat(remedy).unwrap_or_else(|| Err(Code::NoSuchFinding.into()));
        if treatment.iter().flat_map(|it| &it.others).any(|other| repairs.concerns.contains(other)) {
            continue;
        }
        mended.extend((remedy == Remedy::Mend).then(|| owner.clone()));
        repairs.concerns.extend((!is_of_records(remedy)).then_some(owner));
        let goals = treatment.map(|treatment| {
            repairs.concerns.extend(treatment.others);
            let stops_dsh = case.finding.severity == Severity::CannotStart && remedy != Remedy::Trash;
            Goals::new(treatment.wants, if stops_dsh { vec![Want::Never] } else { treatment.undo })
        });
        repairs.tried.push((Fix { finding: case.finding.id.clone(), remedy }, Some(case.finding.kind)));
        entries.push(Entry::new(entries.len(), case.subject.clone(), case.name(), goals));
    }
    let is_stale = |fix: &&Fix| tried.is_empty() && cases.iter().all(|case| case.finding.id != fix.finding);
    for fix in fixes.iter().filter(is_stale) {
        repairs.tried.push((fix.clone(), None));
        entries.push(Entry::new(entries.len(), fix.finding.as_str().into(), None, Err(Code::NoSuchFinding.into())));
    }
    let action = if up_to == Some(Cure::Auto) { Action::Sync } else { Action::Repair };
    Ok(Plan { repairs: Some(repairs), ..Plan::new(action, entries) })
}

fn is_of_records(remedy: Remedy) -> bool {
    matches!(remedy, Remedy::Forget | Remedy::Regroup | Remedy::Relist)
}

impl Plan {
    /// Adds a later round, for the report.
    pub fn absorb(&mut self, round: Self) {
        let earlier = self.entries.len();
        self.entries.extend(round.entries.into_iter().map(|entry| Entry { asked: earlier + entry.asked, ..entry }));
        if let (Some(repairs), Some(later)) = (&mut self.repairs, round.repairs) {
            repairs.tried.extend(later.tried);
            repairs.concerns.extend(later.concerns);
            repairs.covered.extend(later.covered);
        }
    }

    pub(super) fn tally(&self) -> Option<Tally> {
        let repairs = self.repairs.as_ref()?;
        let mut tally = Tally { scanned: repairs.scanned, ..Tally::default() };
        for (fix, kind) in self.active().map(|entry| &repairs.tried[entry.asked]) {
            *match (fix.remedy, kind) {
                (Remedy::KeepBoth | Remedy::ShortCopy | Remedy::MakeVersion, _)
                | (_, Some(FindingKind::MissingMembership | FindingKind::LeftByPlugin)) => &mut tally.added,
                (Remedy::Forget | Remedy::SetAside | Remedy::Trash | Remedy::KeepLonger, _) => &mut tally.removed,
                _ => &mut tally.corrected,
            } += 1;
        }
        Some(tally)
    }

    /// Consent is to what was found, so a repair that waits names its findings.
    pub fn as_fixes(&self, entries: &[&Entry]) -> Option<Change> {
        let repairs = self.repairs.as_ref().filter(|_| self.action == Action::Repair)?;
        Some(Change::Repair { fixes: entries.iter().map(|entry| repairs.tried[entry.asked].0.clone()).collect() })
    }
}
