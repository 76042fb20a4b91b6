//! The goals that change a log: its title and its folder. The cache and the ratings follow it.

use std::sync::Arc;

use api::{Code, SessionRef};
use dsh::log::{Header, Opening, Rewrite, Summary, Tail, WorkingDirectory};
use dsh::records::cache::{self, Accepted};
use serde_json::Value;

use super::{FileOp, Steps};
use crate::catalog::Stored;
use crate::change::goal::Place;
use crate::companion::Edit;
use crate::own::trash::SessionRecords;
use crate::problem::{Or, Result};

impl<'a> Steps<'a> {
    fn rewritable(&self, session: &SessionRef) -> Result<&'a Arc<Stored>> {
        self.snapshot.duplicate_of(&session.id).cloned().map_or(Ok(()), Err)?;
        self.snapshot.find(session)
    }

    pub(super) fn retitle(&mut self, session: &SessionRef, title: Option<&str>) -> Result<()> {
        let stored = self.rewritable(session)?;
        let (header, summary) = (stored.sound_header()?, stored.summary()?);
        let host =
            self.route.companion().filter(|companion| companion.has_loaded(&header.id) && companion.can("rename"));
        if let (Some(_), Some(title)) = (host, title) {
            if summary.title.as_deref() != Some(title) {
                self.records.tell_host(Edit::Rename { id: header.id.clone(), title: title.to_owned() });
            }
            return Ok(());
        }
        let mut next_seq = summary.next_seq;
        if summary.title.as_deref() != title {
            let tail;
            (tail, next_seq) = match (title, summary.only_titles_from) {
                (Some(title), _) => (Tail::Title(title), next_seq + 1),
                // No event takes a title away, so those that gave it one have to be the last.
                (None, Some((at, seq))) => (Tail::CutAt(at), seq),
                (None, None) => return Err(Code::TitleStays.into()),
            };
            let rewrite = Rewrite::of(stored.dir.newest()).with_tail(summary, tail, self.now);
            self.files.push(FileOp::Rewrite(rewrite.or_code(Code::LogDamaged)?));
            self.touch(stored, None);
        }
        let mut records = self.records.get(&header.id)?;
        let mut listed = Summary::clone(summary);
        (listed.title, listed.next_seq) = (title.map(str::to_owned), next_seq);
        self.ensure_listed(&mut records, header, &listed);
        for record in cache_records(&mut records, header).filter(|it| it["rows"]["title"]["val"].as_str() != title) {
            cache::retitle(record, title, next_seq.cast_signed() - 1);
        }
        self.records.set(&header.id, records)
    }

    pub(super) fn relist(&mut self, session: &SessionRef) -> Result<()> {
        let stored = self.snapshot.find(session)?;
        let (header, mut records) = (stored.sound_header()?, self.records.get(&session.id)?);
        follow(&mut records, header, stored.cwd());
        let summary = stored.summary()?;
        let is_untitled = |record: Option<Accepted>| record.is_some_and(|it| it.has_lost_title(summary));
        match self.records.has_cache_files() {
            true => records.cache_file.take_if(|file| is_untitled(Accepted::of_file(file))),
            false => records.old_cache.take_if(|record| is_untitled(Accepted::of(record))),
        };
        self.ensure_listed(&mut records, header, summary);
        self.records.set(&session.id, records)
    }

    /// DSH lists a conversation under its folder's name unless the cache has a record of it.
    pub(super) fn ensure_listed(&self, records: &mut SessionRecords, header: &Header, summary: &Summary) {
        let (format, has_files) = (self.snapshot.host_format(), self.records.has_cache_files());
        let is_current =
            |record: Option<Accepted>| record.is_some_and(|it| it.mismatch(header, format, has_files).is_none());
        if has_files {
            records.cache_file.take_if(|file| !is_current(Accepted::of_file(file)));
            records.cache_file.get_or_insert_with(|| cache::new_file(header, summary));
        } else {
            records.old_cache.take_if(|record| !is_current(Accepted::of(record)));
            records.old_cache.get_or_insert_with(|| cache::new_record(header, summary));
        }
    }

    pub(super) fn locate(&mut self, session: &SessionRef, place: &Place, own_places: &[(String, Place)]) -> Result<()> {
        let following = Place { working_directory: None, ..place.clone() };
        let subagents = self.snapshot.subagents_of(&session.id).into_iter().map(|(id, stored)| {
            (stored.reference(id), own_places.iter().find(|(theirs, _)| theirs == id).map_or(&following, |it| &it.1))
        });
        for (session, place) in [(session.clone(), place)].into_iter().chain(subagents) {
            self.locate_one(&session, place)?;
        }
        Ok(())
    }

    pub(super) fn locate_one(&mut self, session: &SessionRef, place: &Place) -> Result<()> {
        let stored = self.rewritable(session)?;
        let header = stored.header_wherever_it_lies()?;
        if header.cwd != place.cwd {
            self.rebuild(stored, place)?;
        }
        let mut records = self.records.get(&header.id)?;
        follow(&mut records, header, place.cwd.as_deref());
        self.records.set(&header.id, records)
    }

    /// Takes a session directory to where it belongs in `place`.
    pub(super) fn rebuild(&mut self, stored: &Arc<Stored>, place: &Place) -> Result<()> {
        let (home, cwd, id) = (&self.snapshot.home, place.cwd.as_deref(), &stored.header_wherever_it_lies()?.id);
        let to = home.session_dir(cwd, id);
        if !dsh::store::belongs(home, &stored.dir.path, cwd, id) {
            self.vacate(&to)?;
        }
        self.rebuild_at(stored, place, to)
    }

    /// Gives every generation the new `cwd`. A stale one would stop an older DSH, or this one once the newest is gone.
    pub(super) fn rebuild_at(&mut self, stored: &Arc<Stored>, place: &Place, to: std::path::PathBuf) -> Result<()> {
        let (cwd, working_directory) = (place.cwd.as_deref(), stored.working_directory()?);
        let mut logs = Vec::new();
        for log in &stored.dir.logs {
            // An older generation with no header names no folder, and travels as it is.
            if Opening::read(log).or_io()?.header.is_none() {
                continue;
            }
            let mut rewrite = Rewrite::of(log).with_cwd(cwd).or_code(Code::HeaderUnreadable)?;
            if log == stored.dir.newest()
                && let Some(WorkingDirectory { event, cwd: current }) = working_directory
                && let Some(wanted) = place.working_directory.as_deref().or(cwd).filter(|wanted| wanted != current)
            {
                let tail = Tail::WorkingDirectory(WorkingDirectory { event: event.clone(), cwd: wanted.to_owned() });
                rewrite = rewrite.with_tail(stored.summary()?, tail, self.now).or_code(Code::LogDamaged)?;
            }
            logs.push(rewrite);
        }
        self.touch(stored, Some(to.clone()));
        self.files.push(FileOp::Rebuild { from: stored.dir.path.clone(), to, logs });
        Ok(())
    }
}

/// The records in either layout that are of this very conversation.
fn cache_records<'a>(records: &'a mut SessionRecords, header: &'a Header) -> impl Iterator<Item = &'a mut Value> {
    let in_file = records.cache_file.as_mut().and_then(|file| file.get_mut("record"));
    in_file.into_iter().chain(&mut records.old_cache).filter(|record| cache::identifies(&record["identity"], header))
}

/// DSH ignores a cache record or a rating that names another folder than the header does.
pub(super) fn follow(records: &mut SessionRecords, header: &Header, cwd: Option<&str>) {
    cache_records(records, header).for_each(|record| cache::relocate(record, cwd));
    if let Some(feedback) = records.feedback.as_mut().filter(|it| cache::identifies(&it["session"], header)) {
        dsh::json::set_or_remove(&mut feedback["session"], "cwd", cwd);
    }
}
