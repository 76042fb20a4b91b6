//! Files and directories that are no session: loose logs, copies, leftovers, and what plugins put away.

use std::path::{Path, PathBuf};

use api::Severity::{CannotStart, Untidy};
use api::{Cure, FindingKind as Kind, Remedy, SessionId};
use dsh::log::{Log, Opening, Overlap};
use dsh::naming::{LOCK_FILE, ends_like_a_log, log_name, parse_log_name};
use dsh::sessions::SessionDir;
use dsh::{Encoding, list_dir};

use super::layout::LayoutCases;
use super::{Case, Exam, copies};
use crate::catalog::Conversation;
use crate::problem::{IoAt, Or};

/// Where plugins keep what they deleted or moved.
const PLUGIN_TRASH: [&str; 3] = ["storages/.dsh-session-cleaner-trash", "dsham-move-backup", "sessions/.trash"];

pub fn loose_log<'a>(exam: Exam<'a>, layout: &mut LayoutCases<'a>, path: PathBuf, encoding: Encoding) {
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    if !ends_like_a_log(&name) {
        return;
    }
    let log = Log {
        path: path.clone(),
        format: 0,
        encoding: if name.ends_with(".zstd") { Encoding::Zstd } else { Encoding::Plain },
    };
    let case = Case::new(
        Kind::LooseLog,
        CannotStart,
        Cure::Consent,
        &path,
        "DSH allows no log directly in a project directory",
    );
    let header =
        Opening::read(&log).ok().and_then(|opening| opening.header).filter(|_| log.encoded_as(Encoding::Zstd).is_ok());
    let Some(header) = header else {
        return layout.cases.push(case.offer(Remedy::SetAside, move || exam.treatment(None).set_aside(&path)));
    };
    let (id, existing) = (header.id.clone(), exam.snapshot.sessions.get(header.id.as_str()));
    let overlap = existing.map(|conversation| copies::overlap(std::slice::from_ref(&log), &conversation.dir.logs));
    let dir =
        existing.map_or_else(|| exam.snapshot.home.session_dir(header.cwd.as_deref(), &id), |it| it.dir.path.clone());
    let is_elsewhere = existing.is_some_and(|conversation| conversation.cwd() != header.cwd.as_deref());
    let remedy = match overlap {
        None => Remedy::PutBack,
        Some(Overlap::Within) => Remedy::KeepLonger,
        Some(Overlap::Beyond) if !is_elsewhere => Remedy::KeepLonger,
        Some(_) => Remedy::KeepBoth,
    };
    let case = case
        .about(SessionId::from(id.as_str()).into(), existing.and_then(|conversation| conversation.title()))
        .offer(remedy, move || {
            let treatment = exam.treatment(Some(&SessionId::from(header.id.as_str())));
            match (remedy, overlap) {
                (Remedy::KeepBoth, _) => copies::keep_both(treatment, &log, &path, encoding),
                (_, Some(Overlap::Within)) => treatment.set_aside(&path),
                _ => {
                    let bytes = if log.encoding == encoding {
                        std::fs::read(&path).io_at(&path)
                    } else {
                        log.encoded_as(encoding).or_io()
                    };
                    treatment.write(&dir.join(log_name(header.version, encoding)), bytes?)?.set_aside(&path)
                }
            }
        });
    layout.add(id.into(), case);
}

pub fn beside_logs<'a>(exam: Exam<'a>, conversation: &'a Conversation) -> impl Iterator<Item = Case<'a>> {
    list_dir(&conversation.dir.path).unwrap_or_default().into_iter().filter_map(move |entry| {
        let (path, name) = (entry.path(), entry.file_name().to_string_lossy().to_lowercase());
        if !name.starts_with("session") || !name.contains(".jsonl") || parse_log_name(&name).is_some() {
            return None;
        }
        if name.ends_with(".tmp") {
            let case = Case::new(Kind::Leftover, Untidy, Cure::Auto, &path, "DSH staged it and never used it");
            let is_abandoned = !exam.is_fresh(crate::clock::modified_at(&path));
            return is_abandoned.then(|| {
                case.offer(Remedy::SetAside, move || exam.treatment(Some(&conversation.id())).set_aside(&path))
            });
        }
        // A backup's name goes on after the log's. A sync client's mark comes before the ending.
        let is_conflict = name.contains("conflict") || ends_like_a_log(&name);
        let copy = Log { path: path.clone(), ..conversation.dir.newest().clone() };
        let has_more = copies::overlap(std::slice::from_ref(&copy), &conversation.dir.logs) != Overlap::Within;
        let detail = if has_more { "it differs from the log" } else { "the log holds all of it" };
        let case = Case::new(Kind::ConflictCopy, Untidy, Cure::Report, &path, detail);
        let treatment = move || exam.treatment(Some(&conversation.id()));
        is_conflict.then(|| match has_more {
            true => case.offer(Remedy::KeepBoth, move || copies::keep_both(treatment(), &copy, &path, copy.encoding)),
            false => case.offer(Remedy::SetAside, move || treatment().set_aside(&path)),
        })
    })
}

/// A directory in a project that DSH passes over.
pub fn without_log<'a>(exam: Exam<'a>, layout: &mut LayoutCases<'a>, dir: PathBuf, encoding: Encoding) {
    let is_litter =
        |path: &PathBuf| [LOCK_FILE, ".DS_Store", "Thumbs.db", "desktop.ini"].iter().any(|it| path.ends_with(it));
    let Ok(entries) = list_dir(&dir) else { return };
    let files: Vec<_> = entries.iter().map(|entry| entry.path()).filter(|path| !is_litter(path)).collect();
    if exam.is_fresh(crate::clock::modified_at(&dir)) || exam.leases.is_held(&dir).unwrap_or(true) {
        return;
    }
    let id = dsh::naming::unescape_id(&dir.file_name().unwrap_or_default().to_string_lossy());
    let (owner, aside) = (id.clone(), dir.clone());
    let set_aside = move || exam.treatment(Some(&SessionId::from(owner.as_str()))).set_aside(&aside);
    if files.is_empty() {
        let case = Case::new(Kind::Leftover, Untidy, Cure::Auto, &dir, "it holds no log");
        return layout.cases.push(case.offer(Remedy::SetAside, set_aside));
    }
    // Other programs keep their trash and their state in hidden folders.
    if dir.iter().rev().take(2).any(|name| name.to_string_lossy().starts_with('.')) {
        return;
    }
    let name = |path: &PathBuf| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    if exam.snapshot.sessions.contains_key(id.as_str()) {
        let case = Case::new(Kind::NoLog, Untidy, Cure::Report, &dir, "the conversation's log is in another folder");
        return layout.cases.push(case.offer(Remedy::SetAside, set_aside));
    }
    let case = match renamed_log(exam, &dir, &files, encoding) {
        Some((file, format)) => {
            let case = Case::new(Kind::NoLog, Untidy, Cure::Consent, &dir, format!("{} is a log of it", name(&file)));
            let (owner, to) = (id.clone(), dir.join(log_name(format, encoding)));
            case.offer(Remedy::PutBack, move || {
                exam.treatment(Some(&SessionId::from(owner.as_str()))).relocate(&file, &to)
            })
        }
        None => {
            let more = if files.len() > 1 { format!(" and {} more", files.len() - 1) } else { String::new() };
            let case =
                Case::new(Kind::NoLog, Untidy, Cure::Report, &dir, format!("it holds {}{more}", name(&files[0])));
            case.offer(Remedy::SetAside, set_aside)
        }
    };
    // Its records stay for as long as its directory does, since the log may come back.
    let title = exam.patient.records_of(&SessionId::from(id.as_str())).ok().and_then(|records| records.title());
    layout.add(id.clone().into(), case.about(SessionId::from(id.as_str()).into(), title));
}

/// The fullest of `files` that is a log of this very directory under another name, with its format.
fn renamed_log(exam: Exam<'_>, dir: &Path, files: &[PathBuf], encoding: Encoding) -> Option<(PathBuf, u32)> {
    let as_log = |path: &PathBuf| {
        let log = Log { path: path.clone(), format: 0, encoding };
        let header = path.is_file().then(|| Opening::read(&log).ok()?.header)??;
        let is_sound = Opening::read(&Log { format: header.version, ..log }).ok()?.fault.is_none();
        let belongs = dsh::sessions::belongs(&exam.snapshot.home, dir, header.cwd.as_deref(), &header.id);
        (is_sound && belongs).then(|| (header.version, crate::disk::size_of(path), path.clone()))
    };
    files.iter().filter_map(as_log).max().map(|(format, _, path)| (path, format))
}

pub fn left_by_plugins<'a>(exam: Exam<'a>, layout: &mut LayoutCases<'a>, encoding: Encoding) {
    let snapshot = exam.snapshot;
    let folders = PLUGIN_TRASH
        .iter()
        .map(|trash| trash.split('/').fold(snapshot.home.root().to_owned(), |path, it| path.join(it)));
    let dirs = folders.flat_map(|folder| walkdir::WalkDir::new(folder).max_depth(3).into_iter().flatten());
    for dir in
        dirs.filter(|entry| entry.file_type().is_dir()).filter_map(|entry| SessionDir::read(entry.path()).ok()?)
    {
        let is_fit = dir.logs.iter().all(|log| log.encoding == encoding);
        let conversation = Conversation::read(dir, None);
        let Ok(header) = conversation.sound_header().cloned() else { continue };
        if is_fit
            && !snapshot.sessions.contains_key(header.id.as_str())
            && !layout.unsettled.contains(header.id.as_str())
        {
            let case =
                Case::new(Kind::LeftByPlugin, Untidy, Cure::Consent, &conversation.dir.path, "DSH does not look here");
            let (id, to) = (header.id.clone(), snapshot.home.session_dir(header.cwd.as_deref(), &header.id));
            let case = case.of(&SessionId::from(id.as_str()), &conversation);
            layout.add(
                id.into(),
                case.offer(Remedy::PutBack, move || {
                    exam.treatment(Some(&SessionId::from(header.id.as_str()))).relocate(&conversation.dir.path, &to)
                }),
            );
        }
    }
}
