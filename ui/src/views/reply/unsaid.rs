//! Above the box: the prompts that wait for a turn, and the replies that DSH has dropped.

use std::rc::Rc;

use api::{ForgetUnsaid, GetUnsaid, Session, Unsaid, Writing, revealed};
use sycamore::prelude::*;

use super::draft::Draft;
use crate::ground::{dom, follow, ipc};
use crate::model::App;

/// More than one line shows.
const SHOWN_CHARS: usize = 200;

pub fn unsaid(app: App, session: ReadSignal<Rc<Session>>, draft: Draft, field: NodeRef) -> View {
    let reference = session.with_untracked(|session| session.reference());
    let id = reference.id.clone();
    let in_dsh = create_selector(move || app.waits.with(|waits| waits.prompts.get(&id).cloned()));
    let forgotten = create_signal(Vec::<String>::new());
    let own = follow(GetUnsaid { session: reference }, move || {
        session.track();
        in_dsh.track();
        draft.sending.track();
    });
    // The transcript says why a log cannot be read.
    let own = create_selector(move || own.get_clone().and_then(Result::ok).unwrap_or_default());
    // The companion knows only of the conversations that DSH has loaded, and there of every prompt.
    let queued = create_selector(move || {
        let own = own.get_clone().into_iter().filter(|it| !it.is_dropped);
        in_dsh.get_clone().unwrap_or_else(|| own.map(|it| it.text).collect())
    });
    let dropped = create_selector(move || {
        let (mut own, forgotten) = (own.get_clone(), forgotten.get_clone());
        own.retain(|it| it.is_dropped && !forgotten.contains(&it.id));
        own
    });
    let queued_row = |text: String| view! { li { span(class="badge state-badge", data-state="queued") { (t!("prompt-queued")) } (line(&text)) } };
    let dropped_row = move |Unsaid { id, text, .. }| {
        let shown = line(&text);
        let forget = move || {
            let call = ForgetUnsaid { session: session.with(|it| it.reference()), id: id.clone() };
            app.attempt(async move { ipc::call(call).await.map(|()| app.refresh_waits()) });
            forgotten.update(|all| all.push(id.clone()));
        };
        let discard = {
            let (forget, text) = (forget.clone(), text.clone());
            move |_| {
                let text = text.clone();
                app.tell_own_step(t!("reply-discarded"), move || draft.append(&text));
                forget();
            }
        };
        let put_back = move |_| {
            draft.append(&text);
            dom::focus(field);
            forget();
        };
        view! {
            li(class="dropped") {
                span(class="badge state-badge", data-state="failed", title=t!("reply-dropped-why")) { (t!("reply-dropped")) }
                (shown)
                button(on:click=put_back) { (t!("reply-put-back")) }
                button(on:click=discard) { (t!("reply-discard")) }
            }
        }
    };
    let is_empty = create_selector(move || queued.with(Vec::len) + dropped.with(Vec::len) == 0);
    let is_held =
        create_selector(move || (queued.with(Vec::is_empty), session.with(|it| it.is_in_a_turn())) == (false, false));
    view! {
        ul(class="queued-prompts", tabindex="0", hidden=is_empty.get()) {
            Indexed(list=dropped, view=dropped_row)
            Indexed(list=queued, view=queued_row)
        }
        (is_held.get().then(|| view! { p(class="reply-hint") { (t!("prompts-held")) } }))
    }
}

fn line(text: &str) -> View {
    let start = revealed(&text.chars().take(SHOWN_CHARS).collect::<String>(), Writing::Prose);
    view! { span(class="clipped") { (start) } }
}
