//! The box in which one text of a conversation is rewritten.

use api::{Revision, Role};
use gloo_timers::callback::Timeout;
use sycamore::prelude::*;
use web_sys::KeyboardEvent;

use super::open::{OpenConversation, OpenEdit};
use crate::commands;
use crate::ground::keys::Chord;
use crate::ground::{Icon, dom};
use crate::model::MenuItem;
use crate::widgets::problem_notice;

#[component(inline_props)]
pub fn Editor(conversation: OpenConversation) -> View {
    let OpenConversation { draft, text, keep_later, refusal, busy, wants_focus, was_redrawn, was_left, .. } =
        conversation;
    let Some(OpenEdit { turn, role, original, attachments, .. }) = draft.get_clone_untracked() else {
        return View::new();
    };
    let is_new = create_selector(move || text.with(|text| !text.trim().is_empty() && *text != original));
    let later = create_selector(move || conversation.turns().saturating_sub(turn));
    let save = move || {
        let (spot, keep_later) = (draft.get_clone().and_then(|it| it.spot), keep_later.get() && later.get() > 0);
        conversation.make_version(Revision::Edit { turn, role, spot, text: text.get_clone(), keep_later });
    };
    let on_key = move |event: KeyboardEvent| {
        match Chord::pressed(&event) {
            Some(chord) if chord == Chord::command("Enter") && is_new.get() => save(),
            Some(chord) if chord == Chord::plain("Escape") => conversation.close_editor(),
            _ => return,
        }
        event.prevent_default();
        event.stop_propagation();
    };
    let heading = move || match role {
        Role::User => t!("editing-prompt", turn = turn),
        Role::Reasoning => t!("editing-reasoning", turn = turn),
        Role::Assistant => t!("editing-reply", turn = turn),
    };
    let note = move || match attachments {
        0 => t!("original-stays"),
        count => t!("attachments-stay", count = count),
    };
    let choice = move |keeps: bool, label: fn(u32) -> String| {
        view! {
            label {
                input(r#type="radio", name="later-turns", prop:checked=keep_later.get() == keeps,
                    on:change=move |_| keep_later.set(keeps))
                (label(later.get()))
            }
        }
    };
    let choices = move || {
        let drop = choice(false, |count| t!("drop-later", count = count));
        let keep = choice(true, |count| t!("keep-later", count = count));
        view! { div(class="later-turns", role="radiogroup", aria-label=t!("later-turns")) { (drop) (keep) } }
    };

    commands::offer(move || {
        let other = !keep_later.get();
        let label = if other { t!("keep-later", count = later.get()) } else { t!("drop-later", count = later.get()) };
        let items = [
            is_new.get().then(|| MenuItem::new(Icon::Branch, t!("make-version"), save)),
            (later.get() > 0).then(|| MenuItem::new(Icon::Retry, label, move || keep_later.set(other))),
            Some(MenuItem::new(Icon::Close, t!("edit-discard"), move || draft.set(None))),
        ];
        items.into_iter().flatten().collect()
    });

    let (form, field) = (create_node_ref(), create_node_ref());
    on_mount(move || {
        // It grows with its text, which WebKit cannot do by style alone.
        create_effect(on(text, move || {
            let Some(element) = dom::element(field) else { return };
            dom::set_pixels(field, "height", 0.0);
            dom::set_pixels(field, "height", (element.scroll_height() + 2).into());
        }));
        create_effect(on(wants_focus, move || {
            if wants_focus.get() {
                wants_focus.set_silent(false);
                // Not while the change is still spreading.
                let is_successor = was_redrawn.replace_silent(false);
                on_mount(move || {
                    dom::focus_in_place(field);
                    dom::element(form).iter().filter(|_| !is_successor).for_each(dom::bring_into_view);
                });
            }
        }));
    });
    on_cleanup(move || {
        let had_focus =
            document().active_element().is_some_and(|it| it.closest(".editor").is_ok_and(|it| it.is_some()));
        if !wants_focus.is_alive() {
            return;
        }
        // If it is only being drawn anew, its successor takes over at once, and typing goes on.
        wants_focus.set_silent(had_focus);
        was_redrawn.set_silent(had_focus);
        let note_absence = move || {
            if wants_focus.is_alive() && document().query_selector(".editor").is_ok_and(|it| it.is_none()) {
                wants_focus.set_silent(false);
                was_left.set(true);
            }
        };
        Timeout::new(0, note_absence).forget();
    });
    let has_later = create_selector(move || later.get() > 0);
    view! {
        div(r#ref=form, class="editor", role="group", aria-label=heading(), on:keydown=on_key) {
            p(class="editor-heading") { strong { (heading) } small { (note) } }
            textarea(r#ref=field, aria-label=heading(), "spellcheck"="false", bind:value=text,
                on:focus=move |_| was_left.set(false))
            (refusal.get_clone().map(problem_notice))
            div(class="editor-footer") {
                (has_later.get().then(choices))
                div(class="editor-buttons") {
                    button(class="button", on:click=move |_| draft.set(None)) { (t!("cancel")) }
                    button(class="button primary", title=Chord::command("Enter").label(),
                        disabled=busy.get() || !is_new.get(), on:click=move |_| save()) { (t!("make-version")) }
                }
            }
        }
    }
}
