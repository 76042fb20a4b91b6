//! Requests that no page can send, since they name a path of the caller's choosing or carry a function.

use std::path::Path;

use api::{Entry, ExportOptions, SessionId};

use super::{Answer, Engine};
use crate::export::{ExportWords, Exporter, Written};
use crate::problem::Result;
use crate::run::Run;
use crate::{transcript, trash};

/// Hands over the whole conversation, with no text clipped, until `visit` returns false.
pub struct EachEntry<'a, F> {
    pub id: &'a SessionId,
    pub visit: F,
}

impl<F: FnMut(Entry) -> bool> Answer for EachEntry<'_, F> {
    type Reply = ();

    fn answer(self, engine: &Engine, _: &Run<'_>) -> Result<()> {
        engine.catalog.reading(self.id, |it| transcript::each_entry(&engine.catalog.current(), it, self.visit))
    }
}

/// Writes one conversation to the file `out`, or any number into the folder `out`.
pub struct ExportTo<'a> {
    pub ids: &'a [SessionId],
    pub out: &'a Path,
    pub options: ExportOptions,
    pub words: &'a ExportWords,
}

impl Answer for ExportTo<'_> {
    /// What became of each.
    type Reply = Vec<Result<Written>>;

    fn answer(self, engine: &Engine, run: &Run<'_>) -> Result<Self::Reply> {
        let Self { ids, out, options, words } = self;
        Ok(Exporter { catalog: &engine.catalog, cache: &engine.cache, options, words }.export(ids, out, run))
    }
}

/// Deletes for good what has been in the trash for longer than the retention, if one is set.
pub struct ExpireTrash;

impl Answer for ExpireTrash {
    type Reply = ();

    fn answer(self, engine: &Engine, _: &Run<'_>) -> Result<()> {
        let days = *engine.trash_retention.lock();
        match days {
            Some(days @ 1..) => trash::expire(engine.changer(), days),
            _ => Ok(()),
        }
    }
}
