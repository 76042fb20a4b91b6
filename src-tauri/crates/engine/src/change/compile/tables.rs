//! The two record files that hold a record for each conversation. They can be large, so they are read once.

use api::{Code, SessionId};
use dsh::Home;
use dsh::records::{Table, cache};

use crate::goal::SessionRecords;
use crate::problem::{Or, Result};

pub struct Tables {
    pub old_cache: Option<Table>,
    pub feedback: Option<Table>,
}

impl Tables {
    pub fn read(home: &Home) -> Result<Self> {
        Ok(Self {
            old_cache: unless_held(Table::read(&Table::old_cache_file(home)))?,
            feedback: Table::read(&Table::feedback_file(home)).or_code(Code::RecordUnreadable)?,
        })
    }

    /// What these two hold of a conversation.
    pub fn rows_of(&self, id: &SessionId) -> SessionRecords {
        let [old_cache, feedback] =
            [&self.old_cache, &self.feedback].map(|table| table.as_ref()?.get(id.as_str()).cloned());
        SessionRecords { cache_file: None, old_cache, feedback }
    }

    /// The same with its own cache file.
    pub fn records_of(&self, home: &Home, id: &SessionId) -> Result<SessionRecords> {
        let cache_file =
            cache::file(home, id.as_str()).map_or(Ok(None), |file| unless_held(cache::read_file(&file)))?;
        Ok(SessionRecords { cache_file, ..self.rows_of(id) })
    }
}

/// A cache that cannot be read counts as absent, as it does for DSH. One that is only held will count again.
fn unless_held<T>(read: dsh::Result<Option<T>>) -> Result<Option<T>> {
    match read.or_io() {
        Err(problem) if problem.code == Code::FileHeld => Err(problem),
        read => Ok(read.unwrap_or_default()),
    }
}
