//! The goals that change a log: its title and its folder. The cache and the ratings follow it.

use std::sync::Arc;

use api::{Code, SessionId, SessionRef};
use dsh::log::{Header, Opening, Rewrite, Summary, Tail, WorkingDirectory};
use dsh::records::cache::{self, Accepted};
use serde_json::Value;

use super::{FileOp, Steps};
use crate::catalog::Conversation;
use crate::goal::{Folders, SessionRecords};
use crate::host::companion::Edit;
use crate::problem::{Or, Result};

impl<'a> Steps<'a> {
    fn rewritable(&self, session: &SessionRef) -> Result<&'a Arc<Conversation>> {
        self.snapshot.require_unique(&session.id)?;
        self.snapshot.find(session)
    }

    pub(super) fn retitle(&mut self, session: &SessionRef, title: Option<&str>) -> Result<()> {
        let conversation = self.rewritable(session)?;
        let (header, summary) = (conversation.sound_header()?, conversation.summary()?);
        let host = self
            .route
            .companion()
            .filter(|companion| companion.has_loaded(&SessionId::from(header.id.as_str())) && companion.can("rename"));
        if let (Some(_), Some(title)) = (host, title) {
            if summary.title.as_deref() != Some(title) {
                self.records.tell_host(Edit::Rename { id: header.id.clone().into(), title: title.to_owned() });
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
            let rewrite = Rewrite::of(conversation.dir.newest()).with_tail(summary, tail, self.now);
            self.files.push(FileOp::Rewrite(rewrite.or_code(Code::LogDamaged)?));
            self.touch(conversation, None);
        }
        let mut records = self.records.get(&SessionId::from(header.id.as_str()))?;
        let mut listed = Summary::clone(summary);
        (listed.title, listed.next_seq) = (title.map(str::to_owned), next_seq);
        self.ensure_listed(&mut records, header, &listed);
        for record in cache_records(&mut records, header).filter(|it| cache::title(it) != title) {
            cache::retitle(record, title, next_seq.cast_signed() - 1);
        }
        self.records.set(&SessionId::from(header.id.as_str()), records)
    }

    pub(super) fn cache_title(&mut self, session: &SessionRef) -> Result<()> {
        let conversation = self.snapshot.find(session)?;
        let (header, mut records) = (conversation.sound_header()?, self.records.get(&session.id)?);
        follow(&mut records, header, conversation.cwd());
        let summary = conversation.summary()?;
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

    pub(super) fn locate(
        &mut self,
        session: &SessionRef,
        place: &Folders,
        own_places: &[(SessionId, Folders)],
    ) -> Result<()> {
        self.snapshot.require_subagents_known()?;
        let following = Folders { working_directory: None, ..place.clone() };
        let subagents = self.snapshot.subagents_of(&session.id).into_iter().map(|(id, conversation)| {
            (
                conversation.reference(id),
                own_places.iter().find(|(theirs, _)| theirs == id).map_or(&following, |it| &it.1),
            )
        });
        for (session, place) in [(session.clone(), place)].into_iter().chain(subagents) {
            self.locate_one(&session, place)?;
        }
        Ok(())
    }

    pub(super) fn locate_one(&mut self, session: &SessionRef, place: &Folders) -> Result<()> {
        let conversation = self.rewritable(session)?;
        let header = conversation.header_wherever_it_lies()?;
        if header.cwd != place.cwd {
            self.rebuild(conversation, place)?;
        }
        let mut records = self.records.get(&SessionId::from(header.id.as_str()))?;
        follow(&mut records, header, place.cwd.as_deref());
        self.records.set(&SessionId::from(header.id.as_str()), records)
    }

    /// Takes a session directory to where it belongs in `place`.
    pub(super) fn rebuild(&mut self, conversation: &Arc<Conversation>, place: &Folders) -> Result<()> {
        let (home, cwd, id) = (&self.snapshot.home, place.cwd.as_deref(), &conversation.header_wherever_it_lies()?.id);
        let to = home.session_dir(cwd, id);
        if !dsh::sessions::belongs(home, &conversation.dir.path, cwd, id) {
            self.vacate(&to)?;
        }
        self.rebuild_at(conversation, place, to)
    }

    /// Gives every generation the new `cwd`. A stale one would stop an older DSH, or this one once the newest is gone.
    pub(super) fn rebuild_at(
        &mut self,
        conversation: &Arc<Conversation>,
        place: &Folders,
        to: std::path::PathBuf,
    ) -> Result<()> {
        let (cwd, working_directory) = (place.cwd.as_deref(), conversation.working_directory()?);
        let mut logs = Vec::new();
        for log in &conversation.dir.logs {
            // An older generation with no header names no folder, and travels as it is.
            if Opening::read(log).or_io()?.header.is_none() {
                continue;
            }
            let mut rewrite = Rewrite::of(log).with_cwd(cwd).or_code(Code::HeaderUnreadable)?;
            if log == conversation.dir.newest()
                && let Some(WorkingDirectory { event, cwd: current }) = working_directory
                && let Some(wanted) = place.working_directory.as_deref().or(cwd).filter(|wanted| wanted != current)
            {
                let tail = Tail::WorkingDirectory(WorkingDirectory { event: event.clone(), cwd: wanted.to_owned() });
                rewrite = rewrite.with_tail(conversation.summary()?, tail, self.now).or_code(Code::LogDamaged)?;
            }
            logs.push(rewrite);
        }
        self.touch(conversation, Some(to.clone()));
        self.files.push(FileOp::Rebuild { from: conversation.dir.path.clone(), to, logs });
        Ok(())
    }
}

/// The records in either layout that are of this very conversation.
fn cache_records<'a>(records: &'a mut SessionRecords, header: &'a Header) -> impl Iterator<Item = &'a mut Value> {
    let in_file = records.cache_file.as_mut().and_then(cache::record_in_mut);
    in_file.into_iter().chain(&mut records.old_cache).filter(|record| cache::is_of(record, header))
}

/// DSH ignores a cache record or a rating that names another folder than the header does.
pub(super) fn follow(records: &mut SessionRecords, header: &Header, cwd: Option<&str>) {
    cache_records(records, header).for_each(|record| cache::relocate(record, cwd));
    if let Some(ratings) = &mut records.feedback {
        dsh::records::feedback::relocate(ratings, header, cwd);
    }
}
