//! Requests that no page can send, since they name a path of the caller's choosing or carry a function.

use std::path::{Path, PathBuf};

use api::{Entry, SessionId};

use super::{Answer, Engine};
use crate::export::{self, ExportWords};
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
        transcript::each_entry(&engine.catalog, self.id, self.visit)
    }
}

/// Writes one conversation to the file `out`, or any number into the folder `out`.
pub struct ExportTo<'a> {
    pub ids: &'a [SessionId],
    pub out: &'a Path,
    pub words: &'a ExportWords,
}

impl Answer for ExportTo<'_> {
    /// What became of each.
    type Reply = Vec<Result<PathBuf>>;

    fn answer(self, engine: &Engine, run: &Run<'_>) -> Result<Self::Reply> {
        Ok(export::export(&engine.catalog, &engine.cache, self.ids, self.out, self.words, run))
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
