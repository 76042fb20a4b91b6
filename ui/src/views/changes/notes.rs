//! Saying that a change took several versions of a conversation, since one row may have stood for them.

use std::collections::HashSet;

use api::Change;
use sycamore::prelude::*;

use crate::ground::locale;
use crate::model::App;
use crate::model::versions::namesake;

/// Worded before the change, while what it deletes is still known.
pub fn family_note(app: App, change: &Change) -> Option<String> {
    let (Change::Archive { sessions }
    | Change::Delete { sessions }
    | Change::Move { sessions, .. }
    | Change::MoveToFolder { sessions, .. }) = change
    else {
        return None;
    };
    let mut versions: Vec<_> =
        app.library.with_untracked(|library| sessions.iter().filter_map(|it| library.session(&it.id)).collect());
    versions.retain(|it| it.kinship.is_some());
    let families: HashSet<_> = versions.iter().filter_map(|it| Some(&it.kinship.as_ref()?.family)).collect();
    if families.len() == versions.len() {
        return None;
    }
    if families.len() > 1 || versions.len() < sessions.len() {
        return Some(t!("with-versions"));
    }
    versions.sort_by_cached_key(|it| (it.created_at, it.id.clone()));
    let named = namesake(&versions)?;
    Some(untrack(|| t!("versions-of-one", title = locale::title(named.title.as_deref()))))
}
