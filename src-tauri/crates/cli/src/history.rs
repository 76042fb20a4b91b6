//! `history` and `trash list`.

use api::{HistoryItem, Problem};
use engine::Engine;
use indicatif::DecimalBytes;
use serde_json::json;

use crate::output::{Output, count, date, describe, title};

pub fn line(item: &HistoryItem) -> String {
    let subject = match item.subjects.as_slice() {
        [subject] if item.count == 1 => title(subject.title.as_deref()),
        _ => count(item.count, "conversation"),
    };
    let note = match item {
        HistoryItem { undone_at: Some(_), .. } => "  [undone]".to_owned(),
        HistoryItem { partly_undone_at: Some(_), .. } => "  [partly undone]".to_owned(),
        HistoryItem { blocked_by: Some(later), .. } => format!("  [undo {later} first]"),
        HistoryItem { obstacle: Some(code), .. } => format!("  [no undo: {}]", <&str>::from(code)),
        HistoryItem { unfinished: true, .. } => "  [cut short]".to_owned(),
        HistoryItem { automatic: true, .. } => "  [by the retention]".to_owned(),
        _ => String::new(),
    };
    format!("{:>4}  {}  {}: {subject}{note}\n", item.id, date(item.at), describe(&item.action))
}

pub fn history(engine: &Engine) -> Result<Output, Problem> {
    let items = engine.ask(api::GetHistory {})?;
    let lines = items.iter().map(line);
    let text = if items.is_empty() { "No changes yet".to_owned() } else { lines.collect() };
    Ok(Output::new(json!({"items": items}), text))
}

pub fn trash(engine: &Engine) -> Result<Output, Problem> {
    let items = engine.ask(api::GetTrash {})?;
    let lines = items.iter().map(|item| {
        let size = DecimalBytes(item.size).to_string();
        format!("{:44}  {}  {size:>10}  {}\n", item.session_id, date(item.deleted_at), title(item.title.as_deref()))
    });
    let size: u64 = items.iter().map(|item| item.size).sum();
    let total = format!("{} in the trash, {}", count(items.len(), "conversation"), DecimalBytes(size));
    let text = lines.chain([total]).collect::<String>();
    Ok(Output::new(json!({"items": items, "size": size}), text).complaining(items.iter().flat_map(|it| &it.problem)))
}
