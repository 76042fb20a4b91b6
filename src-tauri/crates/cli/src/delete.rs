//! What `delete` and `trash empty` ask for.

use std::rc::Rc;

use api::{Change, InUse, LibraryTree, Problem, Session, SessionRef};
use engine::Engine;

use crate::args::Options;
use crate::change;
use crate::output::Output;

pub fn delete(
    engine: &Engine,
    named: Vec<SessionRef>,
    permanent: bool,
    skip_in_use: bool,
    options: &Options,
) -> Result<Output, Problem> {
    let (sessions, skipped) = if skip_in_use {
        let library = LibraryTree::from(engine.ask(api::ReadLibrary { is_complete: false })?);
        // An unknown id is asked for all the same, so that the engine refuses it.
        let find = |it: SessionRef| {
            library.session(&it.id).unwrap_or_else(|| Rc::new(Session { id: it.id, ..Session::default() }))
        };
        let targets: Vec<_> = named.into_iter().map(find).collect();
        api::without_those_in_use(&library, &targets, InUse::Skip)
    } else {
        (named, Vec::new())
    };
    let change = if permanent { Change::DeletePermanently { sessions } } else { Change::Delete { sessions } };
    change::run_skipping(engine, &|_| Ok(change.clone()), &skipped, options)
}

pub fn emptying(engine: &Engine, older_than: Option<u32>) -> Result<Change, Problem> {
    let mut items = engine.ask(api::GetTrash {})?;
    if let Some(days) = older_than {
        items = api::expired(&items, days, jiff::Timestamp::now().as_millisecond());
    }
    Ok(Change::EmptyTrash { items: items.into_iter().map(|item| item.id).collect() })
}
