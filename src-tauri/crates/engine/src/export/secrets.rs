//! Masks the secrets of a conversation, each wherever it occurs.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::HashSet;
use std::ops::Range;

use aho_corasick::{AhoCorasick, MatchKind};
use api::{Body, Card, Ending, Entry, Part};

use super::secret_shapes::{looks_random, places, private_keys};

const MASK: &str = "••••••••";
/// A shorter password may be an ordinary word too, and is masked only where it is named as one.
const LEAST_UNMISTAKABLE: usize = 10;
/// One that has both letters and digits is no ordinary word.
const LEAST_MIXED: usize = 6;
/// Markdown can put these inside a key and still show it whole.
const MARKS: [char; 4] = ['*', '\\', '`', '~'];
/// A title, and the line that stands for a call, are cut and can end inside a secret.
const MOST_CUT_BYTES: usize = 256;

/// A text that is masked wherever it is, with the secret that it is a part of.
pub type Found = (String, String);

pub struct Secrets {
    /// None keeps them all.
    known: Option<(AhoCorasick, Vec<Found>)>,
    masked: RefCell<HashSet<String>>,
}

impl Secrets {
    pub fn kept() -> Self {
        Self { known: None, masked: RefCell::default() }
    }

    pub fn among(mut found: Vec<Found>) -> Self {
        found.sort();
        found.dedup_by(|a, b| a.0 == b.0);
        let finder = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(found.iter().map(|it| &it.0));
        Self {
            known: Some((finder.expect("a log holds fewer than the finder can"), found)),
            masked: RefCell::default(),
        }
    }

    /// How many different ones have been masked.
    pub fn masked(&self) -> usize {
        self.masked.borrow().len()
    }

    pub fn mask_entry(&self, entry: &mut Entry) {
        each_text(entry, &mut |text| self.mask(text));
    }

    /// A colour can change in the middle of a key, so output that holds one loses its colours.
    pub fn mask(&self, text: &mut String) {
        let Some((finder, known)) = &self.known else { return };
        let plain = prose::ansi::plain(text);
        let unmarked = Unmarked::of(&plain);
        let mut found = occurrences(finder, known, &plain);
        if let Some(unmarked) = &unmarked {
            let more = occurrences(finder, known, &unmarked.text).into_iter();
            found.extend(more.map(|(place, secret)| (unmarked.in_source(place), secret)));
        }
        if plain.len() <= MOST_CUT_BYTES {
            let starts = plain.char_indices().map(|(at, _)| at);
            let cut = |at: usize| {
                let (text, secret) = known.get(known.partition_point(|(text, _)| **text < plain[at..]))?;
                (text.starts_with(&plain[at..]) && looks_random(&plain[at..])).then_some((at..plain.len(), &**secret))
            };
            found.splice(..0, starts.filter_map(cut).take(1));
        }
        if found.is_empty() {
            return;
        }
        found.sort_by_key(|(place, _)| (place.start, Reverse(place.end)));
        let (mut masked, mut done) = (String::new(), 0);
        for (place, secret) in found {
            if place.start >= done {
                masked.extend([&plain[done..place.start], MASK]);
                self.masked.borrow_mut().insert(secret.to_owned());
            }
            done = done.max(place.end);
        }
        *text = masked + &plain[done..];
    }
}

fn occurrences<'a>(finder: &AhoCorasick, known: &'a [Found], text: &'a str) -> Vec<(Range<usize>, &'a str)> {
    let named = places(text).into_iter().map(|place| (place.clone(), &text[place]));
    finder.find_iter(text).map(|it| (it.range(), &*known[it.pattern()].1)).chain(named).collect()
}

/// A text without the marks that stand inside its words.
struct Unmarked {
    text: String,
    /// Where in that each was left out.
    gaps: Vec<usize>,
}

impl Unmarked {
    fn of(source: &str) -> Option<Self> {
        let is_of_a_key = |c: char| c.is_ascii_alphanumeric() || "-_".contains(c);
        let (mut text, mut gaps, mut rest) = (String::new(), Vec::new(), source);
        while let Some(at) = rest.find(MARKS) {
            let after = rest[at..].trim_start_matches(MARKS);
            let marks = &rest[at..rest.len() - after.len()];
            text += &rest[..at];
            // Before a letter a backslash is no mark.
            let is_a_mark = !marks.ends_with('\\') || after.starts_with(['-', '_']);
            if is_a_mark && text.ends_with(is_of_a_key) && after.starts_with(is_of_a_key) {
                gaps.extend(std::iter::repeat_n(text.len(), marks.len()));
            } else {
                text += marks;
            }
            rest = after;
        }
        (!gaps.is_empty()).then(|| Self { text: text + rest, gaps })
    }

    fn in_source(&self, Range { start, end }: Range<usize>) -> Range<usize> {
        start + self.gaps.partition_point(|&gap| gap <= start)..end + self.gaps.partition_point(|&gap| gap < end)
    }
}

pub fn find_in_entry(entry: &mut Entry, found: &mut Vec<Found>) {
    // The lines of a private key are apart in a diff, and joined by `\n` in arguments.
    if let Some(tool) = entry.tool() {
        let hunks = tool.diffs().iter().flat_map(|diff| &diff.hunks);
        hunks.for_each(|hunk| find_in(&hunk.lines.iter().map(|line| line.text.as_str()).collect::<String>(), found));
        prose::arguments(&tool.arguments.text).iter().for_each(|(_, value)| find_in(value, found));
    }
    each_text(entry, &mut |text| find_in(&prose::ansi::plain(text), found));
}

fn find_in(text: &str, found: &mut Vec<Found>) {
    let secrets = places(text).into_iter().map(|place| &text[place]);
    let is_mixed =
        |it: &str| it.contains(|c: char| c.is_ascii_digit()) && it.contains(|c: char| c.is_ascii_alphabetic());
    let is_unmistakable = |it: &&str| it.len() >= if is_mixed(it) { LEAST_MIXED } else { LEAST_UNMISTAKABLE };
    found.extend(secrets.filter(is_unmistakable).map(|secret| (secret.into(), secret.into())));
    for lines in private_keys(text) {
        found.extend(lines.iter().map(|line| (line.clone(), lines[0].clone())));
    }
}

/// Every text of an entry that an export can show.
fn each_text(entry: &mut Entry, visit: &mut impl FnMut(&mut String)) {
    let mut texts: Vec<&mut String> = Vec::new();
    let parts = match &mut entry.body {
        Body::User(parts) | Body::Earlier(parts) | Body::Context { parts, .. } => &mut parts[..],
        Body::Assistant(part) => std::slice::from_mut(part),
        Body::Reasoning(text) | Body::Compaction(text) => return visit(&mut text.text),
        Body::Ended(Ending::Error { message }) => return visit(message),
        Body::Ended(_) | Body::Damage(_) => return,
        Body::Tool(tool) => {
            texts.extend([&mut tool.name, &mut tool.subject, &mut tool.description]);
            match &mut tool.card {
                Card::Raw | Card::Output => texts.push(&mut tool.arguments.text),
                Card::Program { text, .. } | Card::Markdown(text) | Card::Subagent { task: text, .. } => {
                    texts.push(&mut text.text)
                }
                Card::Lines { path, text, .. } => texts.extend([path, &mut text.text]),
                Card::Diffs(diffs) => diffs.iter_mut().for_each(|diff| {
                    texts.push(&mut diff.name);
                    texts.extend(diff.hunks.iter_mut().flat_map(|hunk| &mut hunk.lines).map(|line| &mut line.text));
                }),
                Card::Todos(todos) => texts.extend(todos.iter_mut().map(|todo| &mut todo.text)),
                Card::Questions(questions) => questions.iter_mut().for_each(|it| {
                    texts.extend(it.answers.iter_mut().flatten().chain([&mut it.question]));
                }),
                Card::Files(files) => texts.extend(files.iter_mut().flat_map(|it| [&mut it.name, &mut it.description])),
            }
            tool.result.as_deref_mut().unwrap_or_default()
        }
    };
    texts.extend(parts.iter_mut().filter_map(|part| match part {
        Part::Text(text) => Some(&mut text.text),
        Part::Image { name, .. } => name.as_mut(),
        Part::File { name, .. } | Part::Unknown { kind: name } => Some(name),
    }));
    texts.into_iter().for_each(visit);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn masked(text: &str) -> (String, usize) {
        let mut found = Vec::new();
        find_in(text, &mut found);
        let (secrets, mut text) = (Secrets::among(found), text.to_owned());
        secrets.mask(&mut text);
        (text.replace(MASK, "#"), secrets.masked())
    }

    #[test]
    fn a_secret_counts_once_and_is_masked_where_it_is_not_named_unless_it_is_short() {
        for (word, least) in [("abcdefghij", LEAST_UNMISTAKABLE), ("a1bcde", LEAST_MIXED)] {
            let of = |word: &str| masked(&format!("DB_PASSWORD={word} and {word}."));
            assert_eq!(of(&word[..least]), ("DB_PASSWORD=# and #.".into(), 1));
            assert_eq!(of(&word[..least - 1]), (format!("DB_PASSWORD=# and {}.", &word[..least - 1]), 1));
        }
        let [first, second] = ["A1b2", "C3d4"].map(|it| it.repeat(16));
        let key = format!("-----BEGIN RSA PRIVATE KEY-----\n{first}\n{second}\n-----END RSA PRIVATE KEY-----");
        assert_eq!(masked(&key), (key.replace(&first, "#").replace(&second, "#"), 1));
    }

    #[test]
    fn marks_inside_a_key_do_not_hide_it() {
        let text = r"a*b ghp\_abcdefghijklmnopqrst, sk-**9f8e7d6c**5b4a3c2d and *sk-0a1b0a1b*`2c3d` C:\a\b";
        assert_eq!(masked(text), (r"a*b #, # and *#` C:\a\b".into(), 3));
    }

    #[test]
    fn neither_a_colour_nor_a_cut_shows_part_of_one() {
        assert_eq!(masked("sk-\u{1b}[31m0a1b2c3d4e\u{1b}[0m"), ("#".into(), 1));
        let cut = |length| masked(&format!("{:>length$}", "token=0a1b2c3d4e5f and 0a1b2c3d")).0.trim().to_owned();
        assert_eq!([cut(MOST_CUT_BYTES), cut(MOST_CUT_BYTES + 1)], ["token=# and #", "token=# and 0a1b2c3d"]);
    }
}
