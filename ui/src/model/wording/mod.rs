//! The words that several views have for the same things.

mod changes;
mod findings;

use api::{GroupId, LibraryTree};

pub use self::changes::{describe, describe_past, heading_of, need, reason, status, waiting};
pub use self::findings::{Worded, difference, loss, subject};

pub fn group_title(library: &LibraryTree, id: &GroupId) -> String {
    library.workspace(id).map_or_else(|| t!("ungrouped"), |workspace| workspace.title.clone())
}
