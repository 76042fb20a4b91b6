//! For a query that finds nothing: near spellings and other forms of its words, from the words in the index.

use std::cmp::Reverse;

use api::{Query, fold};
use rayon::prelude::*;
use rust_stemmers::{Algorithm, Stemmer};

use super::query::{self, Result};
use super::text::{KEY_BYTES, keys_from};
use super::view::View;
use crate::catalog::Snapshot;
use crate::hash::HashMap;

const MOST_SUGGESTIONS: usize = 3;
const MOST_WORDS: usize = 4;
/// Nearly every shorter word is one slip from another.
const LEAST_LETTERS: usize = 4;
/// From here on a word may have two slips.
const LONG_WORD: usize = 8;

pub fn queries_like(view: &View, snapshot: &Snapshot, query: &Query) -> Result<Vec<String>> {
    let text = fold(&query.text);
    let parts = parts_of(&text);
    let is_word = |at: &usize| parts[*at].starts_with(is_letter) && parts[*at].chars().count() >= LEAST_LETTERS;
    let mut others = Vec::new();
    let mut best: Vec<_> = parts.iter().map(|&part| part.to_owned()).collect();
    for at in (0..parts.len()).filter(is_word).take(MOST_WORDS) {
        let (is_known, near) = words_like(view, parts[at])?;
        if let Some(nearest) = near.first().filter(|_| !is_known) {
            best[at].clone_from(nearest);
        }
        others.extend(near.into_iter().enumerate().map(|(rank, word)| ((is_known, rank), at, word)));
    }
    others.sort();
    let mut found = Vec::new();
    for (_, at, word) in others {
        let candidate = [&best[..at], &[word], &best[at + 1..]].concat().concat();
        let trial = Query { text: candidate.clone(), limit: 0, count_all: false, ..query.clone() };
        if found.len() < MOST_SUGGESTIONS
            && !found.contains(&candidate)
            && query::run(view, snapshot, &trial)?.total > 0
        {
            found.push(candidate);
        }
    }
    Ok(found)
}

/// Whether the index has the word itself, and the best few that are like it.
fn words_like(view: &View, word: &str) -> Result<(bool, Vec<String>)> {
    let stemmer = Stemmer::create(Algorithm::English);
    let (stem, length) = (stemmer.stem(word), word.chars().count());
    let slips = if length < LONG_WORD { 1 } else { 2 };
    let distance = |other: &str| {
        let is_form = other.get(..3) == word.get(..3) && stemmer.stem(other) == stem;
        let near = || Some(strsim::osa_distance(word, other)).filter(|&distance| distance <= slips);
        if is_form { Some(0) } else { (other.chars().count().abs_diff(length) <= slips).then(near)? }
    };
    // A slip at the very start leaves the right first letter in second place, if anywhere.
    let mut starts: Vec<_> = word.chars().take(2).map(String::from).collect();
    starts.dedup();
    let in_segment = |segment: &std::sync::Arc<super::segment::Segment>| {
        let mut near = Vec::new();
        for start in &starts {
            let note = |term: &[u8], postings: &[u8]| {
                // A term as long as a key may have lost its end.
                let other = str::from_utf8(term).ok().filter(|it| it.len() < KEY_BYTES);
                near.extend(other.and_then(|it| Some((distance(it)?, it.to_owned(), postings.len()))));
                Ok(())
            };
            segment.each_term(&keys_from(start.as_bytes()), note).map_err(|_| segment.path.clone())?;
        }
        Ok(near)
    };
    let mut counts = HashMap::<_, usize>::default();
    for (distance, other, count) in view.segments.par_iter().map(in_segment).collect::<Result<Vec<_>>>()?.concat() {
        *counts.entry((distance, other)).or_default() += count;
    }
    let is_known = counts.remove(&(0, word.to_owned())).is_some();
    let mut ranked: Vec<_> =
        counts.into_iter().map(|((distance, other), count)| (distance, Reverse(count), other)).collect();
    ranked.sort();
    Ok((is_known, ranked.into_iter().take(MOST_SUGGESTIONS).map(|(.., other)| other).collect()))
}

fn is_letter(c: char) -> bool {
    super::text::class(c) == super::text::Class::Letter
}

/// The words of a text and what lies between them.
fn parts_of(mut text: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    while !text.is_empty() {
        let is_word = text.starts_with(is_letter);
        let part;
        (part, text) = text.split_at(text.find(|c| is_letter(c) != is_word).unwrap_or(text.len()));
        parts.push(part);
    }
    parts
}
