//! Versions of a conversation: making them, their waiting prompts, their outline, their differences, and presets.

mod compare;
mod outline;
mod plan;
pub mod presets;
pub mod prompts;

use api::{Comparison, SessionId};
pub use outline::turns;
pub use plan::{add_to_list, version, version_of};

use crate::catalog::Catalog;
use crate::problem::Result;

pub fn compare(catalog: &Catalog, left: &SessionId, right: &SessionId) -> Result<Comparison> {
    let said = |id| {
        let waiting = prompts::waiting(catalog, id)?;
        catalog.reading(id, |conversation| compare::said(conversation, waiting))
    };
    Ok(compare::compare(&said(left)?, &said(right)?))
}
