//! The list of workspaces and conversations.

mod revisions;
mod rows;

use api::{Library, WorkspaceId};
use parking_lot::Mutex;
pub use revisions::Revisions;
pub use rows::row;

use crate::catalog::Catalog;
use crate::change::queue;
use crate::host::{Hosts, Presence};
use crate::inbox::Unread;
use crate::store::desk::ReadMarks;

/// What changed after revision `since`, as far as it has been read.
pub fn since(catalog: &Catalog, hosts: &Hosts, unread: &Unread, revisions: &Mutex<Revisions>, since: u64) -> Library {
    let mut revisions = revisions.lock();
    revisions.follow(&catalog.current(), hosts.last_seen(), queue::items(catalog), unread.marks());
    revisions.since(since)
}

/// The first rows of the workspaces that are not `folded`, long before a large home is listed. None for a small one.
pub fn first_rows(catalog: &Catalog, folded: &[WorkspaceId]) -> Option<Library> {
    let mut library =
        rows::library(&catalog.first_rows(folded)?, &Presence::default(), &Ok(Vec::new()), &ReadMarks::default());
    // The logs that were not looked for are not missing.
    library.sessions.retain(|session| session.path.is_some());
    if library.sessions.is_empty() { None } else { Some(Library { unscanned: 0, ..library }) }
}

/// The whole library as it is now, with every log read.
pub fn complete(catalog: &Catalog, hosts: &Hosts, unread: &Unread, revisions: &Mutex<Revisions>) -> Library {
    catalog.refresh().read_logs(None);
    hosts.look_without_asking();
    since(catalog, hosts, unread, revisions, 0)
}

/// The whole library as it is now. In a large home, logs that DSH's cache is up to date with stay unscanned.
pub fn quick(catalog: &Catalog, hosts: &Hosts, unread: &Unread) -> Library {
    let (snapshot, presence) = rayon::join(|| catalog.refresh(), || hosts.look_without_asking());
    snapshot.read_doubtful_logs();
    let (library, ()) =
        rayon::join(|| rows::library(&snapshot, &presence, &queue::items(catalog), &unread.marks()), || catalog.save());
    library
}
