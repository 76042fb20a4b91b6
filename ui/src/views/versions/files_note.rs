//! Says that a version does not roll files back, and which.

use std::collections::BTreeSet;

use api::GetReview;
use sycamore::prelude::*;

use super::OpenConversation;
use super::family::parting;
use crate::ground::{Icon, follow};

const MOST_NAMED: usize = 5;

pub fn strip(OpenConversation { versions, session, draft, .. }: OpenConversation) -> View {
    // The conversation whose later turns the version lacks, and the first of them.
    let left_behind = create_selector(move || {
        let (session, edited) = (session.get_clone(), draft.with(|it| Some(it.as_ref()?.turn)));
        let is_due = versions.files_note_is_due.with(|due| due.get(&session.id).copied());
        let is_due = is_due.unwrap_or(session.is_waiting_to_run());
        let of_source = || Some((session.kinship.as_ref()?.parent.clone()?, parting(&session)));
        edited.map(|turn| (session.id.clone(), turn)).or_else(of_source).filter(|_| is_due)
    });
    let note = move |(id, from)| {
        let review = follow(GetReview { id, by_turn: false }, || ());
        let names = create_selector(move || {
            review.with(|review| {
                let files = review.iter().flatten().flat_map(|review| &review.files);
                files
                    .filter(|file| file.turns.iter().any(|&turn| turn >= from))
                    .map(|file| file.diff.name.clone())
                    .collect::<BTreeSet<_>>()
            })
        });
        let text = move || match names.get_clone() {
            names if names.is_empty() => t!("files-note"),
            names => {
                let rest = (names.len() > MOST_NAMED).then(|| t!("and-more", count = names.len() - MOST_NAMED));
                let names: Vec<_> = names.into_iter().take(MOST_NAMED).chain(rest).collect();
                t!("files-note-named", names = names.join(&t!("list-comma")))
            }
        };
        let dismiss = move |_| {
            versions.files_note_was_read.set(true);
            let id = session.with(|session| session.id.clone());
            versions.files_note_is_due.update(|due| due.insert(id, false));
        };
        let is_shown = create_selector(move || !versions.files_note_was_read.get() | names.with(|it| !it.is_empty()));
        view! {
            (is_shown.get().then(|| view! {
                div(class="standing files-note") {
                    (Icon::Info) p { (text) } button(class="button", on:click=dismiss) { (t!("got-it")) }
                }
            }))
        }
    };
    view! { (left_behind.get_clone().map(|of| untrack(|| note(of)))) }
}
