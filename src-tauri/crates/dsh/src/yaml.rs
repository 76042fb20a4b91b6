//! DSH's YAML files, read as far as their structure goes.

use saphyr_parser::{Event, Parser, ScanError, Span, Tag};
use serde_json::{Map, Value};

const MAX_DEPTH: usize = 64;

/// How the errors start at which DSH's parsers surely stop too. They let much pass that the standard does not.
const SHARED_ERRORS: &[&str] = &[
    "\"-\" is only valid inside a block",
    "block sequence entries are not allowed",
    "did not find expected <document start>",
    "invalid trailing content after double-quoted scalar",
    "mapping values are not allowed",
    "misplaced bracket",
    "simple key expect",
    "unexpected character",
    "while parsing a block collection",
    "while parsing a block mapping",
    "while parsing a flow mapping",
    "while parsing a flow sequence",
    "while parsing a node, did not find expected node content",
    "while parsing a quoted scalar, did not find expected hexadecimal number",
    "while parsing a quoted scalar, found unknown escape character",
    "while parsing node, found unknown anchor",
    "while scanning a plain scalar, found a tab",
    "while scanning a quoted scalar, found unexpected end of stream",
];

/// All that a patch file may have after `!!`.
const PATCH_TAGS: [&str; 8] = ["js", "str", "seq", "map", "null", "bool", "int", "float"];

/// Its message quotes nothing of the file, which may hold a key.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Unparsed {
    #[error("line {0} is not valid YAML")]
    Syntax(usize),
    #[error("line {0} ends a mapping that has one key twice")]
    RepeatedKey(usize),
    #[error("it holds more than one document")]
    SecondDocument,
    #[error("it may be valid")]
    Unsure,
}

fn judge(error: &ScanError, text: &str) -> Unparsed {
    let line = error.marker().line();
    let is_shared = SHARED_ERRORS.iter().any(|shared| error.info().starts_with(shared));
    let lines: Vec<_> = text.lines().take(line).collect();
    let own = lines.last().unwrap_or(&"");
    // After a tag or an anchor js-yaml takes more, such as `!!js a ? b : c`.
    let has_property = words(own).any(|word| word.starts_with(['!', '&']));
    // Between brackets it lets a tab indent.
    let is_harmless_tab =
        error.info().ends_with("tab") && lines.iter().flat_map(|it| it.chars()).map(nesting).sum::<i32>() > 0;
    if !is_shared || has_property || is_harmless_tab || is_read_otherwise(&lines) {
        return Unparsed::Unsure;
    }
    Unparsed::Syntax(line)
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split([' ', '\t', '[', '{', ',']).filter(|word| !word.is_empty())
}

fn nesting(c: char) -> i32 {
    i32::from(matches!(c, '[' | '{')) - i32::from(matches!(c, ']' | '}'))
}

/// Whether js-yaml may give one of these lines a structure that the standard does not, and so all after it too.
fn is_read_otherwise(lines: &[&str]) -> bool {
    let mut follows_empty_entry = false;
    for line in lines.iter().map(|line| line.trim()).filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let words: Vec<_> = words(line).take_while(|word| !word.starts_with('#')).collect();
        // A question mark in a text or an expression comes after the colon of its key.
        let has_explicit_key = line.split(':').next().is_some_and(|start| self::words(start).any(|word| word == "?"))
            || words.windows(2).any(|pair| pair[0] == "?" && pair[1].starts_with(':'));
        // After an empty entry it takes the next dash at any indentation.
        let is_loose_entry = follows_empty_entry && line.starts_with('-');
        if has_explicit_key || is_loose_entry || line.starts_with(['!', '&']) || goes_on_after_brackets(line) {
            return true;
        }
        follows_empty_entry = words.last() == Some(&"-");
    }
    false
}

/// js-yaml takes a key on the line that closes the brackets of an earlier one.
fn goes_on_after_brackets(line: &str) -> bool {
    let mut depth = 0;
    line.char_indices().any(|(at, c)| {
        depth += nesting(c);
        let next = || line[at + 1..].trim_start().chars().next();
        depth < 0 && nesting(c) < 0 && next().is_some_and(|next| !",#]}".contains(next))
    })
}

/// Whether [`parse`] leaves out what an alias stands for.
pub fn has_alias(text: &str) -> bool {
    let mut events = Parser::new_from_str(text.trim_start_matches('\u{FEFF}')).map_while(Result::ok);
    events.any(|(event, _)| matches!(event, Event::Alias(_)))
}

/// As [`parse`], and refuses what js-yaml, which DSH reads patches with, refuses beyond that.
pub fn parse_patches(text: &str) -> Result<Value, Unparsed> {
    let text = text.trim_start_matches('\u{FEFF}');
    let lines: Vec<_> = text.lines().collect();
    let mut events = Parser::new_from_str(text).map_while(Result::ok);
    match events.find(|(event, span)| is_refused_in_patches(event, span, &lines)) {
        Some((_, span)) => Err(Unparsed::Syntax(span.start.line())),
        None => parse(text),
    }
}

fn is_refused_in_patches(event: &Event<'_>, span: &Span, lines: &[&str]) -> bool {
    let mut own_lines = lines.iter().take(span.end.line()).skip(span.start.line().saturating_sub(1));
    match event {
        Event::Scalar(.., Some(tag)) | Event::SequenceStart(_, Some(tag)) | Event::MappingStart(_, Some(tag))
            if is_unknown(tag) =>
        {
            true
        }
        // A control character may be there as an escape, but not as itself.
        Event::Scalar(text, ..) => {
            let mut controls = text.chars().filter(|c| *c < ' ' && !c.is_ascii_whitespace());
            controls.any(|control| own_lines.clone().any(|line| line.contains(control)))
        }
        // A tab between a dash and the first key.
        Event::MappingStart(..) => own_lines.next().is_some_and(|line| {
            let key = line.trim_start_matches([' ', '-', '\t']);
            let before = &line[..line.len() - key.len()];
            before.len() == span.start.col() && before.contains("-\t") && key.starts_with(char::is_alphanumeric)
        }),
        _ => false,
    }
}

fn is_unknown(tag: &Tag) -> bool {
    match tag.is_yaml_core_schema() {
        true => !PATCH_TAGS.contains(&tag.suffix.as_str()),
        false => tag.handle == "!" && !tag.suffix.is_empty(),
    }
}

/// Every scalar is a string and every alias null, as is a text without a document. Tags such as `!!js` are never
/// evaluated.
pub fn parse(text: &str) -> Result<Value, Unparsed> {
    let mut open: Vec<Vec<Value>> = vec![Vec::new()];
    for event in Parser::new_from_str(text.trim_start_matches('\u{FEFF}')) {
        let (event, span) = event.map_err(|error| judge(&error, text))?;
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

/// None if a key is there twice. A null key cannot be told from the text that spells it.
fn mapping(keys_and_values: Vec<Value>) -> Option<Value> {
    let (mut items, mut map) = (keys_and_values.into_iter(), Map::new());
    while let Some((key, value)) = items.next().zip(items.next()) {
        if let Value::String(key) = key
            && !matches!(key.as_str(), "<<" | "" | "~")
            && map.insert(key, value).is_some()
        {
            return None;
        }
    }
    Some(map.into())
}
