//! The ratings of one conversation: `{session, items}`, in a [`super::Table`].

use serde_json::Value;

use super::cache;
use crate::json;
use crate::log::Header;

/// Whether they are this conversation's, and DSH ignores them because they do not name `cwd`.
pub fn names_another_folder(ratings: &Value, header: &Header, cwd: Option<&str>) -> bool {
    cache::names_another_folder(&ratings["session"], header, cwd)
}

/// Makes them follow their conversation to `cwd`. Those of another conversation stay as they are.
pub fn relocate(ratings: &mut Value, header: &Header, cwd: Option<&str>) {
    if cache::identifies(&ratings["session"], header) {
        json::set_or_remove(&mut ratings["session"], "cwd", cwd);
    }
}

pub fn rate_alike(one: &Value, other: &Value) -> bool {
    one["items"] == other["items"]
}
