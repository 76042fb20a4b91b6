//! Deleting for good: the plans, and the sweep of what lies outside the conversations.

mod caches;
mod cited;
mod conversations;
mod forks;
mod links;
mod other_homes;
mod plan;
mod records;
mod sweep;
mod temporary;
mod uncited;

pub use plan::{sessions, trash_items};
pub use sweep::{carry_out, forecast};

use crate::cache::Cache;
use crate::catalog::Catalog;
use crate::disk::Disk;
use crate::search::Index;
use crate::store::desk::Desk;

/// What a sweep looks through and removes from.
#[derive(Clone, Copy)]
pub struct Sweeper<'a> {
    pub catalog: &'a Catalog,
    pub cache: &'a Cache,
    pub index: &'a Index,
    pub disk: &'a Disk,
    pub desk: &'a Desk,
}
