//! What lies where under `sessions/`. Nearly every fault here stops DSH from starting.

use std::collections::HashSet;
use std::sync::Arc;

use api::Severity::CannotStart;
use api::{Code, Cure, FindingKind as Kind, Remedy, SessionId};
use dsh::log::{HeaderFault, Log, NEWEST_FORMAT, Opening, Overlap};
use dsh::naming::{log_name, project_key};
use dsh::{Encoding, list_dir};

use super::{Case, Exam, copies, strays};
use crate::catalog::Conversation;
use crate::disk::is_vacant;
use crate::goal::{Folders, Goal, Slot};
use crate::problem::{Or, Result};

#[derive(Default)]
pub struct LayoutCases<'a> {
    pub cases: Vec<Case<'a>>,
    /// The ids whose files are not yet in order, so that their logs and records are not judged.
    pub unsettled: HashSet<SessionId>,
}

impl<'a> LayoutCases<'a> {
    /// One cure at a time for each id. The others are shown, and come round again.
    pub fn add(&mut self, id: SessionId, case: Case<'a>) {
        self.unsettled.insert(id);
        self.cases.push(case);
    }
}

pub fn examine(exam: Exam<'_>) -> Result<LayoutCases<'_>> {
    let (snapshot, encoding) = (exam.snapshot, home_encoding(exam));
    let mut layout = LayoutCases::default();
    let (firsts, copies): (Vec<_>, Vec<_>) =
        snapshot.sessions.iter().partition(|(key, conversation)| **key == conversation.id());
    for (key, copy) in copies {
        layout.add(copy.id(), duplicate(exam, key, copy, encoding));
    }
    for (id, conversation) in firsts.into_iter().filter(|(id, _)| snapshot.duplicate_of(id).is_none()) {
        let case = wrong_encoding(exam, conversation, encoding)
            .or_else(|| wrong_name(exam, conversation))
            .or_else(|| misplaced(exam, conversation));
        case.into_iter().for_each(|case| layout.add(id.clone(), case.of(id, conversation)));
    }
    let by_path: std::collections::HashMap<_, _> =
        snapshot.sessions.iter().map(|(key, it)| (&it.dir.path, (key, it))).collect();
    for project in dsh::sessions::projects(&snapshot.home).unwrap_or_default() {
        for entry in list_dir(&project).unwrap_or_default() {
            let (path, is_dir) = (entry.path(), entry.file_type().is_ok_and(|kind| kind.is_dir()));
            match by_path.get(&path) {
                Some((key, conversation)) => {
                    layout.cases.extend(strays::beside_logs(exam, conversation).map(|case| case.of(key, conversation)))
                }
                None if is_dir => strays::without_log(exam, &mut layout, path, encoding),
                None => strays::loose_log(exam, &mut layout, path, encoding),
            }
        }
    }
    strays::left_by_plugins(exam, &mut layout, encoding);
    Ok(layout)
}

/// DSH compresses unless it is told not to, so the other way needs most of the logs behind it.
fn home_encoding(exam: Exam<'_>) -> Encoding {
    let sessions = &exam.snapshot.sessions;
    let plain = sessions.values().filter(|it| it.dir.logs.iter().all(|log| log.encoding == Encoding::Plain)).count();
    if 2 * plain > sessions.len() { Encoding::Plain } else { Encoding::Zstd }
}

fn duplicate<'a>(exam: Exam<'a>, key: &SessionId, copy: &'a Conversation, encoding: Encoding) -> Case<'a> {
    let first = &exam.snapshot.sessions[&copy.id()];
    let (treatment, detail) =
        (move || exam.treatment(Some(&copy.id())), format!("the other is {}", first.dir.path.display()));
    let case = |kind, cure| Case::new(kind, CannotStart, cure, &copy.dir.path, &detail).of(key, copy);
    match copies::overlap(&copy.dir.logs, &first.dir.logs) {
        Overlap::Diverged if copy.summary().is_ok_and(|it| it.damage.is_none()) && copy.header().is_some() => {
            case(Kind::Diverged, Cure::Consent)
                .offer(Remedy::KeepBoth, move || {
                    copies::keep_both(treatment(), copy.dir.newest(), &copy.dir.path, encoding)
                })
                .offer(Remedy::Trash, move || Ok(treatment().trash()))
        }
        Overlap::Diverged => case(Kind::Diverged, Cure::Consent).offer(Remedy::Trash, move || Ok(treatment().trash())),
        overlap => {
            // Of two equal ones, the one in the workspace that lists it stays.
            let is_listed = |conversation: &Conversation| {
                let mut workspaces = exam.snapshot.registered_workspaces().iter();
                !conversation.misplaced
                    && workspaces.any(|it| {
                        it.session_ids.contains(&copy.id().to_string()) && Some(&*it.path) == conversation.cwd()
                    })
            };
            let is_equal = || copies::overlap(&first.dir.logs, &copy.dir.logs) == Overlap::Within;
            let keeps_copy = overlap == Overlap::Beyond || is_listed(copy) && !is_listed(first) && is_equal();
            let shorter = if keeps_copy { &first.dir.path } else { &copy.dir.path };
            case(Kind::Duplicate, Cure::Auto).offer(Remedy::KeepLonger, move || treatment().set_aside(shorter))
        }
    }
}

fn wrong_encoding<'a>(exam: Exam<'a>, conversation: &'a Conversation, encoding: Encoding) -> Option<Case<'a>> {
    let odd = conversation.dir.logs.iter().find(|log| log.encoding != encoding && log.format <= NEWEST_FORMAT)?;
    let twin = conversation.dir.logs.iter().find(|log| log.encoding == encoding && log.format == odd.format);
    let (treatment, detail) =
        (move || exam.treatment(Some(&conversation.id())), format!("this home's logs are {encoding:?}"));
    let case = |cure| Case::new(Kind::WrongEncoding, CannotStart, cure, &odd.path, &detail);
    let is_readable = odd.encoded_as(Encoding::Zstd).is_ok();
    Some(match twin.map_or(Overlap::Beyond, |twin| odd.overlap(twin).unwrap_or(Overlap::Diverged)) {
        Overlap::Within => case(Cure::Auto).offer(Remedy::KeepLonger, move || treatment().set_aside(&odd.path)),
        Overlap::Beyond if is_readable => case(Cure::Auto).offer(Remedy::Rewrite, move || {
            let bytes = odd.encoded_as(encoding).or_code(Code::LogDamaged)?;
            let written = treatment().write(&odd.path.with_file_name(log_name(odd.format, encoding)), bytes)?;
            written.set_aside(&odd.path)
        }),
        Overlap::Diverged if is_readable => case(Cure::Consent)
            .offer(Remedy::KeepBoth, move || copies::keep_both(treatment(), odd, &odd.path, encoding)),
        // Compressed data under the plain name.
        _ if twin.is_none() && Opening::read(&Log { encoding, ..odd.clone() }).is_ok_and(|it| it.header.is_some()) => {
            let to = odd.path.with_file_name(log_name(odd.format, encoding));
            case(Cure::Auto).offer(Remedy::PutBack, move || treatment().relocate(&odd.path, &to))
        }
        _ => case(Cure::Consent).offer(Remedy::SetAside, move || treatment().set_aside(&odd.path)),
    })
}

fn wrong_name<'a>(exam: Exam<'a>, conversation: &'a Conversation) -> Option<Case<'a>> {
    let fault @ HeaderFault::WrongVersion { header, .. } = conversation.opening.as_ref().ok()?.fault.as_ref()? else {
        return None;
    };
    let (log, treatment) = (conversation.dir.newest(), move || exam.treatment(Some(&conversation.id())));
    if *header > NEWEST_FORMAT {
        return None;
    }
    let severity = if fault.stops(exam.host_format) { CannotStart } else { api::Severity::CannotOpen };
    let case = |cure| Case::new(Kind::WrongFormatName, severity, cure, &log.path, fault);
    let right = Log { path: log.path.with_file_name(log_name(*header, log.encoding)), format: *header, ..log.clone() };
    let (overlap, to) = (right.path.exists().then(|| log.overlap(&right).unwrap_or(Overlap::Diverged)), right.path);
    Some(match overlap {
        None => case(Cure::Auto).offer(Remedy::PutBack, move || treatment().relocate(&log.path, &to)),
        Some(Overlap::Within) => case(Cure::Auto).offer(Remedy::KeepLonger, move || treatment().set_aside(&log.path)),
        Some(Overlap::Beyond) => case(Cure::Auto).offer(Remedy::KeepLonger, move || treatment().set_aside(&to)),
        Some(Overlap::Diverged) => case(Cure::Consent)
            .offer(Remedy::KeepBoth, move || copies::keep_both(treatment(), log, &log.path, log.encoding)),
    })
}

fn misplaced<'a>(exam: Exam<'a>, conversation: &'a Arc<Conversation>) -> Option<Case<'a>> {
    let header = conversation.header().filter(|header| conversation.misplaced && header.version <= NEWEST_FORMAT)?;
    let (dir, home) = (&conversation.dir.path, &exam.snapshot.home);
    let (treatment, right) = (
        move || exam.treatment(Some(&SessionId::from(header.id.as_str()))),
        home.session_dir(header.cwd.as_deref(), &header.id),
    );
    let detail = format!("its header puts it at {}", right.display());
    let is_intruder = |it: &&Arc<Conversation>| it.dir.path == right && it.misplaced && it.header().is_some();
    let intruder = exam.snapshot.sessions.values().find(is_intruder);
    let is_taken = intruder.is_none() && !is_vacant(&right);
    // One that a newer DSH wrote is not put back in its turn.
    let is_safe = !is_taken && intruder.and_then(|it| it.header()).is_none_or(|it| it.version <= NEWEST_FORMAT);
    let put_back = move || {
        let cleared = match intruder {
            Some(intruder) => treatment().make_way(&intruder.id(), &right)?,
            None if is_taken => treatment().set_aside(&right)?,
            None => treatment(),
        };
        cleared.relocate(dir, &right)
    };
    let names = dir.strip_prefix(home.sessions()).ok()?.iter().map(|name| name.to_string_lossy().to_lowercase());
    let is_trash =
        |name: String| !name.starts_with("--") && ["trash", "deleted", "recycle"].iter().any(|it| name.contains(it));
    if names.into_iter().any(is_trash) {
        let case = Case::new(Kind::InForeignTrash, CannotStart, Cure::Consent, dir, detail);
        return Some(case.offer(Remedy::Trash, move || Ok(treatment().trash())).offer(Remedy::PutBack, put_back));
    }
    let mut workspaces = exam.snapshot.registered_workspaces().iter();
    let lies_in = |path: &str| {
        Some(path) != header.cwd.as_deref() && dir.parent() == Some(&home.sessions().join(project_key(Some(path))))
    };
    let host =
        workspaces.find(|it| lies_in(&it.path) && dsh::folders::is_there(&it.path) && header.subagent_of().is_none());
    let finish = |workspace: &'a dsh::records::Workspace| {
        move || {
            let place = Folders { cwd: Some(workspace.path.clone()), working_directory: None };
            let slot =
                exam.snapshot.list_ranks().members[workspace.id.as_str()].slot_of(&header.id).unwrap_or(Slot::First);
            let located = treatment().goal(Goal::Located { place, subagents: Vec::new() }, []);
            Ok(located.goal(Goal::Member { workspace: workspace.id.clone().into(), slot }, []))
        }
    };
    let case = |cure| Case::new(Kind::Misplaced, CannotStart, cure, dir, &detail);
    Some(match host {
        Some(workspace) if workspace.session_ids.contains(&header.id) => {
            case(Cure::Consent).offer(Remedy::FinishMove, finish(workspace)).offer(Remedy::PutBack, put_back)
        }
        host => {
            let case = case(if is_safe { Cure::Auto } else { Cure::Consent }).offer(Remedy::PutBack, put_back);
            host.into_iter().fold(case, |case, workspace| case.offer(Remedy::FinishMove, finish(workspace)))
        }
    })
}
