//! DSH's YAML files, read as far as their structure goes.

use saphyr_parser::{Event, Parser};
use serde_json::{Map, Value};

const MAX_DEPTH: usize = 64;

/// Its message quotes nothing of the file, which may hold a key.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Unparsed {
    #[error("line {0} is not valid YAML")]
    Syntax(usize),
    #[error("line {0} ends a mapping that has one key twice")]
    RepeatedKey(usize),
    #[error("it holds more than one document")]
    SecondDocument,
    /// DSH's parsers let some things pass that the standard does not.
    #[error("it may be valid")]
    Unsure,
}

/// Every scalar is a string and every alias null, as is a text without a document. Tags such as `!!js` are never
/// evaluated.
pub fn parse(text: &str) -> Result<Value, Unparsed> {
    let mut open: Vec<Vec<Value>> = vec![Vec::new()];
    for event in Parser::new_from_str(text.trim_start_matches('\u{FEFF}')) {
        let (event, span) = event.map_err(|error| match error.info().starts_with("invalid indentation") {
            true => Unparsed::Unsure,
            false => Unparsed::Syntax(error.marker().line()),
        })?;
        let value = match event {
            Event::SequenceStart(..) | Event::MappingStart(..) if open.len() == MAX_DEPTH => {
                return Err(Unparsed::Unsure);
            }
            Event::SequenceStart(..) | Event::MappingStart(..) => {
                open.push(Vec::new());
                continue;
            }
            Event::Scalar(text, ..) => text.into(),
            Event::Alias(_) => Value::Null,
            Event::SequenceEnd => open.pop().into(),
            Event::MappingEnd => {
                mapping(open.pop().unwrap_or_default()).ok_or(Unparsed::RepeatedKey(span.start.line()))?
            }
            _ => continue,
        };
        open.last_mut().ok_or(Unparsed::Unsure)?.push(value);
    }
    match open.concat().as_mut_slice() {
        [] => Ok(Value::Null),
        [document] => Ok(document.take()),
        _ => Err(Unparsed::SecondDocument),
    }
}

/// None if a key is there twice.
fn mapping(keys_and_values: Vec<Value>) -> Option<Value> {
    let (mut items, mut map) = (keys_and_values.into_iter(), Map::new());
    while let Some((key, value)) = items.next().zip(items.next()) {
        if let Value::String(key) = key
            && key != "<<"
            && map.insert(key, value).is_some()
        {
            return None;
        }
    }
    Some(map.into())
}
