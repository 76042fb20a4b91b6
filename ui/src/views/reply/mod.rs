//! The box under a conversation in which the user carries it on.

mod draft;

use std::rc::Rc;

use api::{Session, revealed};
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
    let queued = create_selector(move || {
        let id = session.with(|session| session.id.clone());
        app.waits.with(|waits| waits.prompts.get(&id).cloned().unwrap_or_default())
    });
    let prompt = |text: String| {
        let text = revealed(&text);
        view! { li { span(class="badge") { (t!("prompt-queued")) } span(class="clipped") { (text) } } }
    };
    let has_queued = create_selector(move || !queued.with(Vec::is_empty));
    let form = form(app, session, draft, field, obstacle, is_shown);
    view! {
        div(class="reply-box") {
            (has_queued.get().then(|| view! { ul(class="queued-prompts", tabindex="0") { Indexed(list=queued, view=prompt) } }))
            (draft.failure.get_clone().map(problem_notice))
            (form)
            (hint())
        }
    }
}

fn form(
    app: App,
    session: ReadSignal<Rc<Session>>,
    draft: Draft,
    field: NodeRef,
    obstacle: ReadSignal<Option<Obstacle>>,
    is_shown: ReadSignal<bool>,
) -> View {
    let is_working = create_selector(move || session.with(|session| session.activity.is_working()));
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
    // It grows with its text, which WebKit cannot do by style alone. Its frame keeps the transcript still meanwhile.
    let frame = create_node_ref();
    let fit = move || {
        let Some(element) = dom::element(field).filter(|_| is_shown.get_untracked()) else { return };
        dom::set_pixels(frame, "min-height", element.offset_height().into());
        dom::set_pixels(field, "height", 0.0);
        dom::set_pixels(field, "height", element.scroll_height().into());
        dom::set_pixels(frame, "min-height", 0.0);
    };
    create_effect(on((draft.text, is_shown), move || on_mount(fit)));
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
        div(class="reply-form", hidden=!is_shown.get()) {
            div(r#ref=frame, class="reply-field") {
                textarea(r#ref=field, rows="1", aria-label=t!("reply"), placeholder=placeholder,
                    bind:value=draft.text, on:keydown=on_key, on:blur=move |_| draft.flush())
            }
            (can_stop.get().then(stop))
            button(class="button primary", title=t!("reply-keys"), disabled=!can_send.get(), on:click=click) {
                (t!("reply-send"))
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
        Obstacle::DshNotRunning => t!("reply-needs-dsh"),
        Obstacle::NoCompanion => t!("reply-needs-companion"),
        Obstacle::NotConnected => t!("companion-not-loaded"),
    };
    let offer = (obstacle == Obstacle::NoCompanion).then(|| {
        view! { button(on:click=move |_| app.dialog.set(Some(companion_dialog()))) { (t!("companion-set-up")) } }
    });
    Some(view! { p(class="reply-hint") { span { (text) } (offer) } })
}
