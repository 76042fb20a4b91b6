//! `history` and `trash list`.

use api::Problem;
use engine::Engine;
use indicatif::DecimalBytes;
use serde_json::json;

use crate::output::{Output, count, date, describe, title};

pub fn history(engine: &Engine) -> Result<Output, Problem> {
    let items = engine.history()?;
    let lines = items.iter().map(|item| {
        let subject = match item.subjects.as_slice() {
            [subject] if item.count == 1 => title(subject.title.as_deref()),
            _ => count(item.count, "conversation"),
        };
        let undone = if item.undone_at.is_some() { "  [undone]" } else { "" };
        format!("{:>4}  {}  {}: {subject}{undone}\n", item.id, date(item.at), describe(&item.action))
    });
    let text = if items.is_empty() { "No changes yet".to_owned() } else { lines.collect() };
    Ok(Output::new(json!({"items": items}), text))
}

pub fn trash(engine: &Engine) -> Result<Output, Problem> {
    let items = engine.trash()?;
    let lines = items.iter().map(|item| {
        let size = DecimalBytes(item.size).to_string();
        format!("{:44}  {}  {size:>10}  {}\n", item.session_id, date(item.deleted_at), title(item.title.as_deref()))
    });
    let size: u64 = items.iter().map(|item| item.size).sum();
    let total = format!("{} in the trash, {}", count(items.len(), "conversation"), DecimalBytes(size));
    let text = lines.chain([total]).collect::<String>();
    Ok(Output::new(json!({"items": items, "size": size}), text).complaining(items.iter().flat_map(|it| &it.problem)))
}
