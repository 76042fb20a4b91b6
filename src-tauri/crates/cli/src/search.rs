//! `search` and `index`.

use api::{Filters, Hit, Problem, Query, Speaker};
use engine::Engine;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde_json::{Value, json};

use crate::args::{self, SearchArgs};
use crate::change::{destination, with_progress};
use crate::output::{Output, count, title};
use crate::transcript::{mark, marked};

pub fn search(engine: &Engine, search: &SearchArgs) -> Result<Output, Problem> {
    let filters = Filters {
        workspace: search.workspace.as_ref().map(|workspace| destination(engine, workspace)).transpose()?,
        since: search.since.map(start_of),
        until: search.until.map(|day| day.tomorrow().map_or(i64::MAX, start_of)),
        speaker: search.speaker.map(|speaker| match speaker {
            args::SpeakerFlag::User => Speaker::User,
            args::SpeakerFlag::Assistant => Speaker::Assistant,
            args::SpeakerFlag::Reasoning => Speaker::Reasoning,
            args::SpeakerFlag::Tool => Speaker::Tool,
        }),
        archived: search.archived,
        changed: search.changed.clone(),
    };
    let text = [std::slice::from_ref(&search.query), &search.more].concat().join(" ");
    let query = Query { text, filters, limit: search.limit, count_all: true, folds_versions: false };
    let found = with_progress(|run| engine.ask_in(&run, api::SearchAfresh { query: query.clone() }))?;
    let suggestions = if found.total == 0 { engine.ask(api::Suggest { query })? } else { Vec::new() };
    let total = match found.hits.len() {
        shown if shown < found.total => format!("The best {shown} of {}", count(found.total, "conversation")),
        _ => count(found.total, "conversation"),
    };
    let advice = suggestions.iter().map(|query| format!("\nTry: {query}"));
    let text: String = found.hits.iter().map(lines).chain([total]).chain(advice).collect();
    let hits: Value = found.hits.iter().map(hit).collect();
    Ok(Output::new(json!({"total": found.total, "hits": hits, "suggestions": suggestions}), text))
}

pub fn index(engine: &Engine) -> Result<Output, Problem> {
    let state = with_progress(|run| engine.ask_in(&run, api::UpdateIndex {}))?;
    let text = format!("{} in the index", count(state.indexed, "conversation"));
    Ok(Output::new(json!({"indexed": state.indexed, "total": state.total}), text))
}

/// Beyond the range of time, a day lies before or after everything.
fn start_of(day: Date) -> i64 {
    let beyond = if day.year() < 0 { i64::MIN } else { i64::MAX };
    day.to_zoned_datetime(TimeZone::system()).map_or(beyond, |start| start.timestamp().as_millisecond())
}

fn hit(hit: &Hit) -> Value {
    let shown = if hit.place.is_some() { &hit.snippet } else { &hit.title };
    let found = json!({
        "sessionId": hit.session_id,
        "title": Some(&hit.title.text).filter(|title| !title.is_empty()),
        "turn": hit.place.map_or(0, |place| place.turn),
        "role": hit.place.map(|place| place.speaker),
        "snippet": shown.text,
        "matches": shown.matches.iter().map(|range| [range.start, range.end]).collect::<Vec<_>>(),
    });
    marked(found, hit.place.map(|place| place.standing).unwrap_or_default())
}

fn lines(hit: &Hit) -> String {
    let heading = title(Some(&*hit.title.text).filter(|title| !title.is_empty()));
    let snippet =
        hit.place.map(|place| format!("    turn {}{}: {}\n", place.turn, mark(place.standing), hit.snippet.text));
    format!("{:44}  {heading}\n{}", hit.session_id, snippet.unwrap_or_default())
}
