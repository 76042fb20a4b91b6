//! Adds the companion's row to the text of the user's `cordis.patch.yml`, and takes it out again.
//!
//! The edit is textual, so that comments and layout survive. Each result is parsed and must hold the user's rows
//! unchanged, because DSH does not start on a patch file that is not a list of mappings.

use std::ops::Range;

use saphyr_parser::{Event, Parser};

/// Why the text cannot be edited safely.
type Result<T> = std::result::Result<T, String>;

pub const ID: &str = "moorage-companion";
const BEGIN: &str = "# >>> Moorage's companion. Moorage rewrites the lines from here to the next marker.";
const END: &str = "# <<< Moorage's companion";
/// Stands for an empty list, which no row may follow.
const SHELVED_LIST: &str = "# [] (Moorage puts this back)";
const BOM: &str = "\u{feff}";

/// The text with `row` first in its list, in place of any earlier one. `row` is the lines of one flow mapping.
pub fn with_row(text: &str, row: &[String]) -> Result<String> {
    let text = without_row(text)?;
    let (bom, body) = text.split_at(if text.starts_with(BOM) { BOM.len() } else { 0 });
    let before = PatchList::parse(body)?;
    let newline = if body.contains("\r\n") { "\r\n" } else { "\n" };
    let block = |indent: &str, open: &str, close: &str| {
        let row = row.join(&format!("{newline}{indent}    "));
        format!("{indent}{BEGIN}{newline}{indent}{open}{row}{close}{newline}{indent}{END}{newline}")
    };

    let mut edited = body.to_owned();
    match before.start {
        None => edited.insert_str(0, &block("", "- ", "")),
        Some(at) if body[at..].starts_with("[]") && body[line_start(body, at)..at].trim().is_empty() => {
            edited.replace_range(at..at + 2, SHELVED_LIST);
            edited.insert_str(before.top, &block("", "- ", ""));
        }
        Some(at) if body[at..].starts_with('[') => edited.insert_str(at + 1, &block("  ", "", ",")),
        Some(at) => {
            let line = &body[line_start(body, at)..];
            edited.insert_str(before.top, &block(&line[..line.len() - line.trim_start_matches(' ').len()], "- ", ""));
        }
    }
    let kept = PatchList::parse(&edited).is_ok_and(|after| after.rows.get(1..) == Some(&before.rows[..]));
    if kept { Ok(format!("{bom}{edited}")) } else { Err("a row cannot be added to a list of this form".into()) }
}

/// The text as it would be had the row never been added. It may then hold no list: see [`startable`].
pub fn without_row(text: &str) -> Result<String> {
    let before = PatchList::parse(text)?;
    let mut edited = text.to_owned();
    if let Some(block) = marked(text) {
        edited.replace_range(block, "");
        let is_bare = PatchList::parse(&edited).is_ok_and(|rest| rest.start.is_none());
        edited = edited.replacen(SHELVED_LIST, if is_bare { "[]" } else { "" }, 1);
    }
    let theirs: Vec<_> = before.rows.iter().filter(|row| !is_ours(row)).collect();
    if PatchList::parse(&edited).is_ok_and(|after| after.rows.iter().eq(theirs)) {
        Ok(edited)
    } else {
        Err(format!("the row \"{ID}\" or the comments around it were edited; remove that row by hand"))
    }
}

/// The text with an empty list if it has none.
pub fn startable(text: String) -> Result<String> {
    if PatchList::parse(&text)?.start.is_some() {
        return Ok(text);
    }
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let gap = if text.trim_start_matches(BOM).is_empty() || text.ends_with('\n') { "" } else { newline };
    let text = format!("{text}{gap}[]{newline}");
    PatchList::parse(&text)?;
    Ok(text)
}

/// The module that the row names first.
pub fn module_of(text: &str) -> Option<String> {
    let list = PatchList::parse(text).ok()?;
    values_of(list.rows.iter().find(|row| is_ours(row))?, "name").next().map(str::to_owned)
}

/// From the first marker's indent to the end of the second one's line.
fn marked(text: &str) -> Option<Range<usize>> {
    let begin = text.find(BEGIN)?;
    let end = begin + text[begin..].find(END)?;
    Some(text[..begin].trim_end_matches(' ').len()..text[end..].find('\n').map_or(text.len(), |at| end + at + 1))
}

fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |newline| newline + 1)
}

/// Whether the row inserts the companion and nothing else. A row of the user's may name it too, to turn it off.
fn is_ours(row: &[Event<'_>]) -> bool {
    row.get(1).and_then(scalar) == Some("insert")
        && values_of(row, "id").any(|id| id.starts_with(ID))
        && values_of(row, "name").all(|name| name.contains(ID))
}

fn values_of<'a>(row: &'a [Event<'_>], key: &'a str) -> impl Iterator<Item = &'a str> {
    row.windows(2).filter(move |pair| scalar(&pair[0]) == Some(key)).filter_map(|pair| scalar(&pair[1]))
}

fn scalar<'a>(event: &'a Event<'_>) -> Option<&'a str> {
    if let Event::Scalar(value, ..) = event { Some(value) } else { None }
}

/// A patch file as YAML sees it. Offsets are in bytes, after any BOM.
#[derive(Default)]
struct PatchList<'a> {
    /// The first line after `---`, if the text has one.
    top: usize,
    /// Where the list begins. A text of blanks and comments has none.
    start: Option<usize>,
    rows: Vec<Vec<Event<'a>>>,
}

impl<'a> PatchList<'a> {
    fn parse(text: &'a str) -> Result<Self> {
        let text = text.strip_prefix(BOM).unwrap_or(text);
        let offset = |chars| text.char_indices().nth(chars).map_or(text.len(), |(at, _)| at);
        let (mut list, mut depth, mut documents) = (Self::default(), 0, 0);
        for parsed in Parser::new_from_str(text) {
            let (event, span) = parsed.map_err(|error| format!("it is not valid YAML: {error}"))?;
            let opens = matches!(event, Event::SequenceStart(..) | Event::MappingStart(..));
            let closes = matches!(event, Event::SequenceEnd | Event::MappingEnd);
            match (depth, &event) {
                (0, Event::DocumentStart(_)) if documents > 0 => return Err("it holds several YAML documents".into()),
                (0, Event::DocumentStart(explicit)) => {
                    documents += 1;
                    if *explicit {
                        let at = offset(span.start.index());
                        list.top = text[at..].find('\n').map_or(text.len(), |newline| at + newline + 1);
                    }
                }
                (0, Event::SequenceStart(..)) => list.start = Some(offset(span.start.index())),
                (0, Event::StreamStart | Event::StreamEnd | Event::DocumentEnd) | (1, Event::SequenceEnd) => {}
                (1, Event::MappingStart(..) | Event::Alias(_)) => list.rows.push(vec![event]),
                (0 | 1, _) => return Err("it is not a list of patch rows".into()),
                _ => list.rows.last_mut().expect("a row is open").push(event),
            }
            depth = depth + usize::from(opens) - usize::from(closes);
        }
        Ok(list)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn add(text: &str, version: &str) -> Result<String> {
        with_row(text, &["{ insert: [".into(), format!("{{ id: {ID}, name: ./{ID}/{version} }} ] }}")])
    }

    const FILES: [&str; 17] = [
        "",
        "# Only a comment",
        "[]",
        "[]\n",
        "# 我的补丁\n\n  [] # none yet\n",
        "[ ]\n",
        "[\n  # none yet\n]\n",
        "--- []\n",
        "- id: a\n  disabled: true\n",
        "# 注释\n  - id: a # why\n  - id: b",
        "- id: a\n  config:\n    text: |+\n      kept\n\n",
        "- id: a\n  config:\n    text: |\n      no final newline",
        "%YAML 1.2\n--- # start\n- id: a\n...\n",
        "# 注释\n[{ id: a }, { id: b }]",
        "[ # rows\n  { id: a },\n]\n",
        "- id: a\n  config: &shared\n    path: !!js process.env.X + '/y'\n- id: b\n  config: *shared\n",
        "- id: moorage-companion\n  disabled: true\n",
    ];

    fn variants() -> impl Iterator<Item = String> {
        let endings = FILES.into_iter().flat_map(|file| [file.to_owned(), file.replace('\n', "\r\n")]);
        endings.flat_map(|file| [format!("{BOM}{file}"), file])
    }

    #[test]
    fn every_form_of_file_takes_the_row_and_comes_back_as_it_was() {
        for file in variants() {
            let added = add(&file, "1").unwrap_or_else(|cause| panic!("{file:?}: {cause}"));
            assert_eq!(module_of(&file), None);
            assert_eq!(module_of(&added).as_deref(), Some("./moorage-companion/1"), "{added}");
            assert_eq!(added.starts_with(BOM), file.starts_with(BOM));
            assert!(!file.contains('\r') || !added.replace("\r\n", "").contains('\n'), "{added:?}");
            assert_eq!(add(&added, "2"), add(&file, "2"));
            assert_eq!(without_row(&added).as_ref(), Ok(&file));
        }
    }

    #[test]
    fn rows_added_since_are_kept_and_the_empty_list_stays_away() {
        let edited = add("# Mine\n[]\n", "1").unwrap() + "- id: later\n";
        assert_eq!(without_row(&edited).unwrap(), "# Mine\n\n- id: later\n");
        let edited = format!("- id: earlier\n{}", add("- id: a\n", "1").unwrap());
        assert_eq!(without_row(&edited).unwrap(), "- id: earlier\n- id: a\n");
    }

    #[test]
    fn a_text_without_a_list_gets_one() {
        for (text, expected) in [("", "[]\n"), ("# a", "# a\n[]\n"), ("# a\r\n", "# a\r\n[]\r\n"), ("[]", "[]")] {
            assert_eq!(startable(text.into()).unwrap(), expected);
        }
    }

    #[test]
    fn what_is_not_a_list_of_rows_is_refused() {
        for (file, cause) in [
            ("- id: [a\n", "not valid YAML"),
            ("id: a\n", "not a list"),
            ("- a\n", "not a list"),
            ("- id: a\n---\n- id: b\n", "several YAML documents"),
            ("!!seq\n- id: a\n", "of this form"),
        ] {
            assert!(add(file, "1").unwrap_err().contains(cause), "{file}");
        }
    }

    #[test]
    fn a_block_that_was_edited_is_refused_rather_than_cut_out() {
        let added = add("- id: a\n", "1").unwrap();
        for edited in [
            added.replace(BEGIN, ""),
            added.replace(END, ""),
            added.replace(END, &format!("- id: inside\n{END}")),
            added.replace(" ] }", ", { id: theirs, name: ./theirs.mjs } ] }"),
        ] {
            assert!(without_row(&edited).unwrap_err().contains("by hand"), "{edited}");
            assert!(add(&edited, "2").is_err());
        }
    }
}
