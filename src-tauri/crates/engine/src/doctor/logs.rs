//! What is wrong inside a log. The rules and the cures are those of `dsh::repair`.

use std::sync::Arc;
use std::time::{Duration, Instant};

use api::Severity::{AfterUpgrade, CannotOpen, CannotStart, Untidy};
use api::{Code, Cure, FindingKind as Kind, Loss, Operation, Remedy};
use dsh::log::{Header, HeaderFault, NEWEST_FORMAT};
use dsh::naming::project_key;
use dsh::records::cache;
use dsh::repair::{self, Effect, Fault, FaultKind, Options};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::records::Sessions;
use super::{Case, Exam, Patient, Treatment, inaccessible};
use crate::catalog::Stored;
use crate::change::goal::Want;
use crate::own::versions::Link;
use crate::problem::{Or, Result};

const RECENT_TURNS: u32 = 20;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Diagnosis {
    faults: Vec<Fault>,
    /// Whether the faults that need no consent can be cured by themselves.
    has_safe_cure: bool,
    /// None when no valid log can be made of it.
    loss: Option<Loss>,
}

fn diagnosis(patient: &Patient<'_>, stored: &Stored) -> Result<Arc<Diagnosis>> {
    stored.diagnosis().unwrap_or_else(|| {
        let diagnosis = diagnose(patient, stored).map(Arc::new);
        stored.set_diagnosis(Some(diagnosis.clone()));
        diagnosis
    })
}

fn diagnose(patient: &Patient<'_>, stored: &Stored) -> Result<Diagnosis> {
    let log = stored.dir.newest();
    let faults =
        if log.format > NEWEST_FORMAT { Vec::new() } else { repair::diagnose(log).or_code(Code::LogDamaged)? };
    let mend = |cure: repair::Cure| {
        let options = || Options { consent: cure == repair::Cure::Consent, header: lost_header(patient, stored) };
        faults
            .iter()
            .any(|it| it.cure == cure && it.kind != FaultKind::Huge)
            .then(|| repair::mend(log, &options()).ok())
            .flatten()
    };
    let loss = mend(repair::Cure::Consent).map(|it| Loss {
        turns: it.loss.turns,
        messages: it.loss.messages,
        events: it.loss.events,
        unreadable_bytes: it.loss.unreadable_bytes,
        versions: it.branches.len(),
    });
    Ok(Diagnosis { has_safe_cure: mend(repair::Cure::Auto).is_some(), loss, faults })
}

/// Returns whether every log has its diagnosis.
pub fn diagnose_for_a_moment(patient: &Patient<'_>) -> bool {
    let deadline = Instant::now() + Duration::from_millis(300);
    let open = || patient.snapshot.sessions.values().filter(|stored| stored.diagnosis().is_none());
    open()
        .take_while(|_| Instant::now() < deadline)
        .par_bridge()
        .for_each(|it| _ = (it.summary(), diagnosis(patient, it)));
    open().next().is_none()
}

/// The findings, and the conversations that have none which a repair would act on.
pub fn examine<'a>(exam: Exam<'a>, sessions: &Sessions<'a>) -> (Vec<Case<'a>>, Vec<(&'a String, &'a Arc<Stored>)>) {
    sessions.par_iter().for_each(|(_, stored)| _ = diagnosis(exam.patient, stored));
    let (mut cases, mut sound) = (Vec::new(), Vec::new());
    for &(id, stored) in sessions {
        let found = examine_one(exam, id, stored);
        if stored.problem().is_none() && found.iter().all(|case| case.finding.outcome != Cure::Auto) {
            sound.push((id, stored));
        }
        cases.extend(found.into_iter().map(|case| case.of(id, stored)));
    }
    (cases, sound)
}

fn examine_one<'a>(exam: Exam<'a>, id: &'a str, stored: &'a Stored) -> Vec<Case<'a>> {
    let (log, treatment) = (stored.dir.newest(), move || exam.treatment(Some(id)));
    let format = stored.header().map_or(log.format, |header| header.version.max(log.format));
    if format > NEWEST_FORMAT {
        return vec![Case::new(Kind::TooNew, Untidy, Cure::Report, &log.path, format!("format v{format}"))];
    }
    let diagnosed = diagnosis(exam.patient, stored);
    let (opening, diagnosis) = match (&stored.opening, &diagnosed) {
        (Ok(opening), Ok(diagnosis)) => (opening, diagnosis),
        (Err(problem), _) | (_, Err(problem)) => return vec![inaccessible(problem, CannotOpen)],
    };
    let stops_dsh = opening.fault.as_ref().is_some_and(|fault| fault.stops(exam.host_format));
    let gravest = if stops_dsh { CannotStart } else { CannotOpen };
    if let (Some(_), Some(fault @ (HeaderFault::RetiredKey(_) | HeaderFault::BadShape(_)))) =
        (&opening.header, &opening.fault)
    {
        let rewrite = move || treatment().write(&log.path, log.with_plain_header().or_code(Code::HeaderUnreadable)?);
        return vec![Case::new(Kind::BadHeader, gravest, Cure::Consent, &log.path, fault).offer(Remedy::Mend, rewrite)];
    }
    // What cannot be mended can still be put out of the way. An older generation then takes over.
    let give_up = move |case: Case<'a>| match stored.dir.logs.len() {
        1 => case.offer(Remedy::Trash, move || Ok(treatment().trash())),
        _ => case.offer(Remedy::SetAside, move || uncache(exam, id, treatment().set_aside(&log.path)?)),
    };
    let case = |fault: &Fault| {
        let severity = match fault.effect {
            Effect::Unopenable => gravest,
            Effect::AfterUpgrade if exam.host_format >= NEWEST_FORMAT => CannotOpen,
            Effect::AfterUpgrade => AfterUpgrade,
            Effect::Untidy => Untidy,
        };
        let is_empty = log.path.metadata().is_ok_and(|file| file.len() == 0);
        let kind = if is_empty { Kind::EmptyLog } else { kind_of(fault.kind) };
        let case = |cure| Case::new(kind, severity, cure, &log.path, &fault.detail);
        match (fault.kind, fault.cure, diagnosis.loss) {
            (FaultKind::Huge, ..) => case(Cure::Report).offer(Remedy::ShortCopy, move || {
                treatment().publish(repair::recent_turns(log, RECENT_TURNS).or_code(Code::LogDamaged)?, log.encoding)
            }),
            (_, repair::Cure::Auto, _) if diagnosis.has_safe_cure => {
                case(Cure::Auto).offer(Remedy::Mend, move || mend(exam, id, stored, false))
            }
            (_, repair::Cure::Auto | repair::Cure::Consent, Some(loss)) => {
                let mut case = case(Cure::Consent).offer(Remedy::Mend, move || mend(exam, id, stored, true));
                case.finding.loss = Some(loss);
                case
            }
            (FaultKind::Unreadable, ..) if !is_empty => give_up(case(Cure::Consent)),
            _ if severity <= CannotOpen => give_up(case(if stops_dsh { Cure::Consent } else { Cure::Report })),
            _ => case(Cure::Report),
        }
    };
    diagnosis.faults.iter().map(case).collect()
}

fn mend<'a>(exam: Exam<'a>, id: &str, stored: &Stored, consent: bool) -> Result<Treatment<'a>> {
    let log = stored.dir.newest();
    let mended =
        repair::mend(log, &Options { consent, header: lost_header(exam.patient, stored) }).or_code(Code::LogDamaged)?;
    let mut treatment = exam.treatment(Some(id));
    for branch in mended.branches {
        let (header, turns) = dsh::log::fork_point(&branch, log.encoding).ok_or(Code::HeaderUnreadable)?;
        let (making, ancestors) = (Operation::Recovered.into(), exam.snapshot.ancestors_from(id, turns + 1));
        let link = Link { created_at: header.created_at, making, ancestors, number: None };
        treatment = treatment.publish(branch, log.encoding)?.link(&header.id, link);
    }
    if let Some(link) = mended.edit_marker.and_then(|_| exam.snapshot.link_of(stored)) {
        treatment = treatment.link(id, link);
    }
    uncache(exam, id, treatment.write(&log.path, mended.bytes)?)
}

/// DSH trusts a cache record up to its seq, which in a changed log is another event.
fn uncache<'a>(exam: Exam<'a>, id: &str, treatment: Treatment<'a>) -> Result<Treatment<'a>> {
    let records = exam.patient.records_of(id)?;
    Ok(treatment.want(Want::Uncached, [Want::Records(Box::new(records))]))
}

/// What the rest of the home says that a lost header was.
fn lost_header(patient: &Patient<'_>, stored: &Stored) -> Option<Header> {
    let snapshot = patient.snapshot;
    if stored.header().is_some() {
        return None;
    }
    let (id, log, project) = (stored.id(), stored.dir.newest(), stored.dir.path.parent()?.file_name()?);
    let older = stored.dir.logs.iter().rev().find_map(|log| dsh::log::Opening::read(log).ok()?.header);
    if let Some(older) = older {
        let is_seeded = (log.format >= 2).then(|| older.is_seeded.unwrap_or(older.seed_length.is_some()));
        return Some(Header {
            version: log.format,
            is_seeded,
            seed_length: older.seed_length.filter(|_| log.format < 2),
            ..older
        });
    }
    let records = patient.records_of(&id).unwrap_or_default();
    let record = records.cache_file.map(|file| file["record"].clone()).or(records.old_cache).unwrap_or_default();
    let workspaces = || snapshot.registered_workspaces().iter();
    let listed = workspaces().filter(|it| it.session_ids.contains(&id)).chain(workspaces()).map(|it| it.path.as_str());
    let mut folders = record["identity"]["cwd"]
        .as_str()
        .into_iter()
        .chain(listed)
        .chain(snapshot.sessions.values().filter_map(|it| it.cwd()));
    let cwd = folders.find(|cwd| project_key(Some(cwd)).as_str() == project)?.to_owned();
    let inherited = record["identity"]["inheritedEventCount"].as_u64().filter(|&count| count > 0);
    Some(Header {
        version: log.format,
        created_at: record["identity"]["createdAt"]
            .as_i64()
            .unwrap_or_else(|| crate::milliseconds(stored.dir.modified)),
        cwd: Some(cwd),
        parent_session: None,
        seed_length: inherited.filter(|_| log.format < 2),
        is_seeded: (log.format >= 2).then_some(inherited.is_some()),
        origin: None,
        agent_preset: cache::preset(&record),
        id,
    })
}

fn kind_of(fault: FaultKind) -> Kind {
    match fault {
        FaultKind::FirstFrame => Kind::FirstFrame,
        FaultKind::PlainUnderZstdName => Kind::PlainUnderZstdName,
        FaultKind::Unreadable => Kind::Unreadable,
        FaultKind::LostHeader => Kind::LostHeader,
        FaultKind::TrailingZeros => Kind::TrailingZeros,
        FaultKind::TrailingJunk => Kind::TrailingJunk,
        FaultKind::BadFrame => Kind::BadFrame,
        FaultKind::ForkedLog => Kind::ForkedLog,
        FaultKind::RepeatedBatch => Kind::RepeatedBatch,
        FaultKind::Hole => Kind::Hole,
        FaultKind::BrokenInbox => Kind::BrokenInbox,
        FaultKind::UnknownEvent => Kind::UnknownEvent,
        FaultKind::ExtraMember => Kind::ExtraMember,
        FaultKind::SourceKind => Kind::SourceKind,
        FaultKind::OldDescriptor => Kind::OldDescriptor,
        FaultKind::EmptyCallId => Kind::EmptyCallId,
        FaultKind::LoneSurrogate => Kind::LoneSurrogate,
        FaultKind::StaleStream => Kind::StaleStream,
        FaultKind::EventOrder => Kind::EventOrder,
        FaultKind::BrokenRule => Kind::BrokenRule,
        FaultKind::Huge => Kind::Huge,
    }
}
