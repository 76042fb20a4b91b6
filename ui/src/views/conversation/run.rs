//! The entries of a page, with each run of calls folded to one line.

use std::collections::HashSet;
use std::rc::Rc;

use api::{Body, Entry, FileDiff, Page, Standing, ToolKind, ToolUse};
use sycamore::prelude::*;

use super::call::failure;
use super::entry::{entry_view, standing_note};
use super::setup::{Detail, EntryPosition, Fold, ReaderSetup};
use crate::ground::locale;
use crate::views::text::counts;

type Wording = fn(usize) -> String;
type Entries = ReadSignal<Vec<Rc<Entry>>>;

/// A page that grows draws only what has changed, since each part watches its own entries.
pub fn page(entries: Entries, page: usize, reading: ReaderSetup) -> View {
    let groups = create_selector(move || entries.with(|entries| groups(entries)));
    let starts =
        create_selector(move || groups.with(|all| all.iter().map(|it| (it[0], it.len() > 1)).collect::<Vec<_>>()));
    let group = move |(first, is_run): (usize, bool)| {
        let place = EntryPosition { page, entry: first };
        if !is_run {
            return entry(entries, place, reading);
        }
        let members = create_selector(move || {
            groups.with(|all| all.iter().find(|it| it[0] == first).cloned().unwrap_or_default())
        });
        run(entries, members, place, reading)
    };
    view! { Keyed(list=starts, view=group, key=|start| *start) }
}

fn entry(entries: Entries, place: EntryPosition, reading: ReaderSetup) -> View {
    entry_view(create_selector(move || entries.with(|entries| entries.get(place.entry).cloned())), place, reading)
}

fn run(entries: Entries, members: ReadSignal<Vec<usize>>, first: EntryPosition, reading: ReaderSetup) -> View {
    let page = first.page;
    let all = create_selector(move || {
        let members = members.get_clone();
        entries.with(|entries| {
            members.iter().filter_map(|&index| Some((index, entries.get(index)?.clone()))).collect::<Vec<_>>()
        })
    });
    let holds_found = create_selector(move || {
        let (found, members) = (reading.found(), members.get_clone());
        found.is_some_and(|it| it.page == page && members.contains(&it.entry))
    });
    let is_edited = move || {
        reading
            .conversation
            .and_then(|it| it.edited())
            .is_some_and(|it| it.page == page && members.with(|all| all.contains(&it.entry)))
    };
    let is_open = reading.is_unfolded(Fold::Run(first), move || holds_found.get() | is_edited());
    let is_shown = create_selector(move || holds_found.get() | (reading.detail.get() >= Detail::Work));
    // A call that still runs or waits is not folded away.
    let drawn = create_selector(move || {
        let (is_open, all) = (is_open.get(), all.get_clone());
        let is_unanswered = |entry: &Entry| entry.tool().is_some_and(|tool| tool.result.is_none());
        all.iter().filter(|(_, entry)| is_open || is_unanswered(entry)).map(|(index, _)| *index).collect::<Vec<_>>()
    });
    let (turn, standing) =
        all.with_untracked(|all| all.first().map(|(_, it)| (it.turn, it.standing))).unwrap_or_default();
    let content = move || {
        let summary = view! { (line(&all.get_clone())) };
        let (note, button) = (standing_note(standing), reading.fold_button(Fold::Run(first), is_open, summary));
        let member = move |index| entry(entries, EntryPosition { page, entry: index }, reading);
        view! { (note) div(class="fold run") { (button) div(class="run-calls") { Keyed(list=drawn, view=member, key=|index| *index) } } }
    };
    let (turn, is_withdrawn) = (reading.turn_attribute(turn), (standing == Standing::Withdrawn).then_some("withdrawn"));
    view! {
        div(class="entry", data-turn=turn, data-run=first.entry.to_string(), data-standing=is_withdrawn) { (is_shown.get().then(content)) }
    }
}

/// The places of the entries in the order of reading, each alone or in its run.
fn groups(entries: &[Rc<Entry>]) -> Vec<Vec<usize>> {
    let is_work = |index: usize| match &entries[index].body {
        Body::Reasoning(_) | Body::Context { .. } => true,
        Body::Tool(tool) => {
            !matches!(tool.kind, ToolKind::Plan | ToolKind::Question | ToolKind::Present | ToolKind::Subagent)
        }
        _ => false,
    };
    let joins = |&a: &usize, &b: &usize| {
        is_work(a) && is_work(b) && (entries[a].turn, entries[a].standing) == (entries[b].turn, entries[b].standing)
    };
    let mut groups = Vec::new();
    for stretch in Page::reading_order(entries).chunk_by(joins) {
        let (context, work) = stretch
            .split_at(stretch.iter().take_while(|&&it| matches!(entries[it].body, Body::Context { .. })).count());
        groups.extend(context.iter().map(|&index| vec![index]));
        if work.iter().filter(|&&index| entries[index].tool().is_some()).count() > 1 {
            groups.push(work.to_vec());
        } else {
            groups.extend(work.iter().map(|&index| vec![index]));
        }
    }
    groups
}

fn line(members: &[(usize, Rc<Entry>)]) -> View {
    let calls: Vec<&ToolUse> = members.iter().filter_map(|(_, entry)| entry.tool()).collect();
    let of = |kinds: &'static [ToolKind]| calls.iter().filter(move |call| kinds.contains(&call.kind));
    let diffs = || calls.iter().flat_map(|call| call.diffs());
    let read =
        of(&[ToolKind::Read]).filter(|call| !call.failed).map(|call| &call.subject).collect::<HashSet<_>>().len();
    let parts: [(usize, Wording); 6] = [
        (read, |count| t!("run-read", count = count)),
        (of(&[ToolKind::Search]).count(), |count| t!("run-searched", count = count)),
        (diffs().map(|diff| &diff.name).collect::<HashSet<_>>().len(), |count| t!("run-edited", count = count)),
        (of(&[ToolKind::Shell, ToolKind::Code]).count(), |count| t!("run-ran", count = count)),
        (of(&[ToolKind::WebSearch, ToolKind::WebFetch]).count(), |count| t!("run-web", count = count)),
        (of(&[ToolKind::Other]).count(), |count| t!("run-other", count = count)),
    ];
    let parts: Vec<_> = parts.into_iter().filter(|(count, _)| *count > 0).map(|(count, words)| words(count)).collect();
    let words = if parts.is_empty() { t!("tool-count", count = calls.len()) } else { parts.join(&t!("run-comma")) };
    let (added, removed) = FileDiff::totals(diffs());
    let counts = counts(added, removed);
    let failed = calls.iter().filter(|call| call.went_wrong()).count();
    let failed = (failed > 0).then(|| failure(t!("run-failed", count = failed)));
    let times = members.first().map(|(_, entry)| entry.time).zip(calls.iter().filter_map(|call| call.ended_at).max());
    let duration = times.map(|(start, end)| locale::duration(end.saturating_sub(start).max(0))).unwrap_or_default();
    view! { span(class="fold-name") { (words) } (counts) (failed) span(class="run-time") { (duration) } }
}

#[cfg(test)]
mod tests {
    use api::Text;

    use super::*;

    /// One letter for each: context, thought, call, call from the code at 2, question, and reply.
    fn grouped(letters: &str) -> Vec<Vec<usize>> {
        let tool = |kind, caller| Body::Tool(Box::new(ToolUse { kind, caller, ..ToolUse::default() }));
        let body = |letter| match letter {
            'x' => Body::Context { source: String::new(), parts: Vec::new() },
            't' => Body::Reasoning(Text::default()),
            'c' => tool(ToolKind::Shell, None),
            'n' => tool(ToolKind::Read, Some(2)),
            'q' => tool(ToolKind::Question, None),
            _ => Body::User(Vec::new()),
        };
        let entry =
            |letter| Rc::new(Entry { turn: 1, time: 0, body: body(letter), spot: None, standing: Standing::Current });
        groups(&letters.chars().map(entry).collect::<Vec<_>>())
    }

    #[test]
    fn two_calls_make_a_run_which_words_for_the_user_end() {
        assert_eq!(grouped("tcrc"), [[0], [1], [2], [3]]);
        assert_eq!(grouped("xtcxcqcc"), [vec![0], vec![1, 2, 3, 4], vec![5], vec![6, 7]]);
    }

    #[test]
    fn a_call_from_code_follows_its_caller() {
        assert_eq!(grouped("rtccnn"), [vec![0], vec![1, 2, 4, 5, 3]]);
    }
}
