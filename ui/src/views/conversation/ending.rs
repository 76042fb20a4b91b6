//! How a turn ended, or that it has not, with the ways to go on.

use api::{Activity, Ending, Revision};
use sycamore::prelude::*;

use crate::commands;
use crate::ground::{Icon, locale};
use crate::model::MenuItem;
use crate::views::reply;
use crate::views::versions::OpenConversation;
use crate::widgets::text_button;

pub fn marker(conversation: Option<OpenConversation>, ending: Ending, turn: u32) -> View {
    let text = match ending {
        Ending::Error { message } => {
            let retry = conversation.filter(|it| it.can_make_versions()).map(|it| it.retry_text_button(turn));
            return view! {
                div(class="notice danger ending") {
                    (Icon::Alert)
                    div(class="notice-text") { p { strong { (t!("ended-error")) } } p { (message) } }
                    (retry)
                }
            };
        }
        Ending::Interrupted => {
            let Some(conversation) = conversation else { return line(t!("ended-interrupted")) };
            // A turn that is still open has no such entry. DSH writes it on loading the conversation again.
            let is_last = create_selector(move || turn >= conversation.turns());
            let draw = move || if is_last.get() { interrupted(conversation) } else { line(t!("ended-interrupted")) };
            return view! { (draw()) };
        }
        Ending::Stopped => t!("ended-stopped"),
        Ending::MaxTokens => t!("ended-max-tokens"),
        Ending::Blocked => t!("ended-blocked"),
        Ending::Other { kind } => t!("ended-other", kind = kind),
    };
    line(text)
}

fn line(text: String) -> View {
    view! { p(class="marker") { (Icon::Stop) (text) } }
}

/// After the last entry, while the last turn has no end.
#[component]
pub fn OpenTurn() -> View {
    let conversation @ OpenConversation { app, session, .. } = use_context();
    let state = create_selector(move || session.with(|session| (session.activity, session.turn_at)));
    let draw = move || match state.get() {
        (Activity::Running, started) => {
            let since = move || started.map(|at| locale::started(at, app.now.get()));
            let since = create_selector(move || since().unwrap_or_default());
            view! { p(class="at-work") { (Icon::Spinner) (t!("at-work")) small { (since.get_clone()) } } }
        }
        (Activity::Interrupted, _) => interrupted(conversation),
        _ => View::new(),
    };
    view! { (draw()) }
}

fn interrupted(conversation: OpenConversation) -> View {
    let OpenConversation { app, session, .. } = conversation;
    let reroll = move || conversation.make_version(Revision::Reroll);
    let reroll = conversation.can_make_versions().then(|| text_button(Icon::Retry, || t!("reroll"), reroll));
    let can_go_on = create_selector(move || reply::obstacle(app, &session.get_clone()).is_none());
    let is_sent = create_signal(false);
    let go_on = move || reply::send_once(app, &session.get_clone(), t!("go-on-prompt"), is_sent);
    commands::offer(move || Vec::from_iter(can_go_on.get().then(|| MenuItem::new(Icon::Play, t!("go-on"), go_on))));
    view! {
        div(class="notice ending interrupted") {
            (Icon::Interrupted)
            p(class="notice-text") { (t!("ended-interrupted")) }
            (reroll)
            (can_go_on.get().then(|| text_button(Icon::Play, || t!("go-on"), go_on)))
        }
    }
}
