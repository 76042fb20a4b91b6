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
            // Derived data that DSH cannot read either, so it is no reason to refuse a change.
            old_cache: Table::read(&Table::old_cache_file(home)).unwrap_or_default(),
            feedback: Table::read(&Table::feedback_file(home)).or_code(Code::RecordUnreadable)?,
        })
    }

    /// What these two hold of a conversation.
    pub fn rows_of(&self, id: &SessionId) -> SessionRecords {
        let [old_cache, feedback] =
            [&self.old_cache, &self.feedback].map(|table| table.as_ref()?.get(id.as_str()).cloned());
        SessionRecords { cache_file: None, old_cache, feedback }
    }

    /// The same with its own cache file. One that cannot be read counts as absent, as it does for DSH.
    pub fn records_of(&self, home: &Home, id: &SessionId) -> SessionRecords {
        let cache_file = cache::file(home, id.as_str()).and_then(|file| cache::read_file(&file).ok()?);
        SessionRecords { cache_file, ..self.rows_of(id) }
    }
}
