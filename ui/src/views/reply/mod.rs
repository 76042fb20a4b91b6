//! The box under a conversation in which the user carries it on.

mod draft;
mod unsaid;

use std::rc::Rc;

use api::{Code, Session};
use sycamore::prelude::*;
use web_sys::KeyboardEvent;

use self::draft::Draft;
pub use self::draft::{ReplyDrafts, send_once};
use crate::commands::{self, Shortcut};
use crate::ground::keys::Chord;
use crate::ground::{Icon, dom, focus};
use crate::model::{App, stop_turns};
use crate::views::companion::companion_dialog;
use crate::widgets::{problem_notice, text_button};

#[derive(Clone, Copy, PartialEq)]
pub enum Obstacle {
    Subagent,
    NoLog,
    Archived,
    PromptsWait,
    DshNotRunning,
    NoCompanion,
    NotConnected,
}

/// Why no reply can be sent now.
pub fn obstacle(app: App, session: &Session) -> Option<Obstacle> {
    app.status.with(|status| {
        let obstacles = [
            (session.subagent, Obstacle::Subagent),
            (session.path.is_none(), Obstacle::NoLog),
            (session.archived, Obstacle::Archived),
            (session.is_waiting_to_run(), Obstacle::PromptsWait),
            (!status.connected && !status.dsh_running, Obstacle::DshNotRunning),
            (!status.connected && !status.companion_installed, Obstacle::NoCompanion),
            (!status.connected, Obstacle::NotConnected),
        ];
        obstacles.into_iter().find_map(|(applies, obstacle)| applies.then_some(obstacle))
    })
}

#[component(inline_props)]
pub fn ReplyBox(session: ReadSignal<Rc<Session>>) -> View {
    let app: App = use_context();
    let obstacle = create_selector(move || obstacle(app, &session.get_clone()));
    let hint = move || obstacle.get().and_then(|obstacle| hint(app, obstacle));
    if session.with_untracked(|session| session.subagent) {
        return view! { div(class="reply-box") { (hint()) } };
    }
    let draft = use_context::<ReplyDrafts>().of(session.with_untracked(|session| session.reference()));
    let (field, is_wanted) = (create_node_ref(), create_signal(false));
    // Once it is there it stays, so that a connection that drops takes nothing from under the user's hands.
    let mut was_shown = false;
    let is_shown = create_selector(move || {
        was_shown |= obstacle.get().is_none() || is_wanted.get() || draft.text.with(|text| !text.is_empty());
        was_shown
    });
    commands::offer(move || {
        vec![Shortcut::Reply.item(move || {
            is_wanted.set(true);
            dom::focus(field);
        })]
    });
    // What DSH has not confirmed may have arrived, and that stays true.
    dom::after_change(obstacle, move || {
        draft.failure.update(|failure| failure.take_if(|it| it.code != Code::ReplyUnconfirmed));
    });
    let unsaid = unsaid::unsaid(app, session, draft, field);
    let is_command = create_selector(move || draft.text.with(|text| looks_like_command(text)));
    let form = form(app, session, draft, field, obstacle, is_shown);
    view! {
        div(class="reply-box") {
            (unsaid)
            (draft.failure.get_clone().map(problem_notice))
            (form)
            (is_command.get().then(|| view! { p(class="reply-hint") { (t!("reply-is-no-command")) } }))
            (hint())
        }
    }
}

/// A path does not.
fn looks_like_command(text: &str) -> bool {
    let name = text.split_whitespace().next().and_then(|word| word.strip_prefix('/'));
    name.is_some_and(|name| !name.is_empty() && name.chars().all(|c| c.is_ascii_lowercase() || c == '-'))
}

fn form(
    app: App,
    session: ReadSignal<Rc<Session>>,
    draft: Draft,
    field: NodeRef,
    obstacle: ReadSignal<Option<Obstacle>>,
    is_shown: ReadSignal<bool>,
) -> View {
    let is_working = create_selector(move || session.with(|session| session.is_in_a_turn()));
    let can_stop = create_selector(move || is_working.get() && app.status.with(|status| status.connected));
    let can_send = create_selector(move || {
        obstacle.get().is_none() && draft.sending.with(Option::is_none) && draft.text.with(|it| !it.trim().is_empty())
    });
    let send = move || {
        if can_send.get() {
            draft.send();
        }
    };
    let on_key = move |event: KeyboardEvent| {
        let Some(chord) = Chord::pressed(&event) else { return };
        if chord == Chord::plain("Enter") || chord == Chord::command("Enter") {
            event.prevent_default();
            if !event.repeat() {
                send();
            }
        } else if chord == Chord::plain("Escape") {
            focus::rest_on_page();
        }
    };
    let (frame, is_long) = (create_node_ref(), create_signal(false));
    let fit = move || {
        dom::fit_to_text(field, frame);
        let scrolls = dom::element(field).is_some_and(|it| it.scroll_height() > it.client_height() + 1);
        // It stays so until it is empty, since the wider field may hold the text again.
        is_long.set(scrolls || is_long.get() && draft.text.with(|text| !text.is_empty()));
    };
    create_effect(on((draft.text, is_shown), move || on_mount(fit)));
    let is_sending = create_selector(move || draft.sending.with(Option::is_some));
    let stop = move || {
        let stop = move || stop_turns(app, &[session.with(|session| session.id.clone())]);
        text_button(Icon::Stop, || t!("reply-stop"), stop)
    };
    let placeholder = move || if is_working.get() { t!("reply-after-turn") } else { t!("reply-placeholder") };
    let click = move |_| {
        send();
        dom::focus(field);
    };
    view! {
        div(class="reply-form", hidden=!is_shown.get(), data-long=is_long.get().then_some("")) {
            div(r#ref=frame, class="reply-field") {
                textarea(r#ref=field, rows="1", aria-label=t!("reply"), placeholder=placeholder,
                    bind:value=draft.text, on:keydown=on_key, on:blur=move |_| draft.flush())
            }
            (can_stop.get().then(stop))
            button(class="button primary", title=t!("reply-keys"), disabled=!can_send.get(), on:click=click) {
                (if is_sending.get() { t!("reply-sending") } else { t!("reply-send") })
            }
        }
    }
}

fn hint(app: App, obstacle: Obstacle) -> Option<View> {
    let text = match obstacle {
        // The transcript says so itself.
        Obstacle::NoLog => return None,
        Obstacle::Subagent => t!("problem-subagent-takes-no-reply"),
        Obstacle::Archived => t!("reply-archived"),
        Obstacle::PromptsWait => t!("problem-prompts-wait"),
        Obstacle::DshNotRunning => t!("reply-needs-dsh"),
        Obstacle::NoCompanion => t!("reply-needs-companion"),
        Obstacle::NotConnected => t!("companion-not-loaded"),
    };
    let offer = (obstacle == Obstacle::NoCompanion).then(|| {
        view! { button(on:click=move |_| app.dialog.set(Some(companion_dialog()))) { (t!("companion-set-up")) } }
    });
    Some(view! { p(class="reply-hint") { span { (text) } (offer) } })
}
