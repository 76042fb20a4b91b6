//! The frame that every request has: who asks and since when, what is asked, and the ways to answer.

use std::rc::Rc;

use api::{Asked, PendingRequest, Session, SessionId, Writing, revealed};
use sycamore::prelude::*;
use web_sys::KeyboardEvent;

use super::guard::Guard;
use super::sender::{Parts, Sender};
use super::{approval, plan, questions};
use crate::ground::keys::Chord;
use crate::ground::{Icon, dom, focus, locale};
use crate::model::App;
use crate::model::wording::{self, group_title};
use crate::views::companion::companion_dialog;
use crate::views::live::open_in_dsh;
use crate::widgets::{icon_button, text_button};

pub fn card(request: Rc<PendingRequest>, around: [NodeRef; 2], within: Option<&SessionId>) -> View {
    let app: App = use_context();
    let (node, scrolling, content) = (create_node_ref(), create_node_ref(), create_node_ref());
    let guard = Guard::new(app, [&around[..], &[node]].concat());
    let sender = Sender::new(app, request.clone(), guard);
    let session = app.watch_session(request.session_id.clone());
    let Parts { lead, body, below, note, buttons } = match &request.asked {
        Asked::Approval(asked) => approval::parts(sender, asked),
        Asked::Questions(asked) => questions::parts(sender, asked),
        Asked::Plan { text, .. } => plan::parts(sender, text),
    };
    let buttons = if request.can_answer { buttons } else { ways_elsewhere(app, session) };
    let why_not = (!request.can_answer).then(|| view! { span { (why_not_here(app)) } });
    let origin = (within != Some(&request.session_id)).then(|| origin(app, session, within.is_none()));

    let [has_more, is_cut, is_whole] = [false; 3].map(create_signal);
    let measure = move || {
        let Some(it) = dom::element(scrolling) else { return };
        has_more.set(it.scroll_height() - it.client_height() - it.scroll_top() > 4);
        is_cut.set(it.scroll_height() - it.client_height() > 4);
    };
    dom::on_resize(vec![scrolling, content], measure);
    let on_key = move |event: KeyboardEvent| {
        guard.begin_press(event.repeat());
        if Chord::pressed(&event) == Some(Chord::command("Enter")) {
            // Or it would press the button that has the focus. It sends what was typed, and never allows.
            event.prevent_default();
            sender.send_typed();
        }
    };
    let (need, asked_at) = (request.asked.need(), request.asked_at);
    let age = create_selector(move || locale::relative(asked_at, app.now.get()));
    let can_resize = create_selector(move || is_cut.get() | is_whole.get());
    let resize = move || {
        let label = move || if is_whole.get() { t!("request-shrink") } else { t!("request-enlarge") };
        icon_button(Icon::Enlarge, label, move |_| {
            // Or this button would go for a moment, and the focus with it.
            is_cut.set(true);
            is_whole.set(!is_whole.get());
            measure();
        })
    };
    let asked = request.clone();
    let has_lapsed = create_selector(move || session.with(|it| asked.has_lapsed(it)));
    let dismiss = move || {
        let request = request.clone();
        let dismiss = move |_| {
            focus::rest_on_page();
            app.dismiss(&request);
        };
        view! { button(class="button", on:click=dismiss) { (t!("question-dismiss")) } span { (t!("question-lapsed")) } }
    };
    view! {
        div(r#ref=node, class="request-card", role="group", tabindex="-1", aria-label=wording::need(need),
            data-stop="", data-whole=is_whole.get().then_some(""), data-armed=guard.is_armed.get().then_some(""),
            on:pointerdown=move |_| guard.begin_press(false), on:keydown=on_key) {
            div(class="request-head") {
                (Icon::Bell) strong { (wording::need(need)) } (origin)
                time(title=locale::date_time(asked_at)) { (age.get_clone()) }
                (can_resize.get().then(resize))
            }
            (lead)
            div(r#ref=scrolling, class="request-body", tabindex="0", on:scroll=move |_| measure()) {
                div(r#ref=content) { (body) }
            }
            (below)
            div(class="request-foot") {
                p(class="request-note") {
                    (has_lapsed.get().then(&dismiss)) (note) (why_not)
                    strong(class="request-more", hidden=!is_cut.get(), data-shown=has_more.get().then_some("")) {
                        (Icon::ArrowDown) (t!("request-more"))
                    }
                }
                div(r#ref=guard.buttons, class="request-buttons") { (buttons) }
            }
        }
    }
}

/// The conversation that asks, with its workspace or the one that it works for.
fn origin(app: App, session: ReadSignal<Rc<Session>>, is_in_inbox: bool) -> View {
    let title_of = |session: &Session| revealed(&locale::title(session.title.as_deref()), Writing::Prose);
    let title = create_selector(move || title_of(&session.get_clone()));
    let place = create_selector(move || {
        let session = session.get_clone();
        let root = app.library.with(|library| library.root(&session));
        let workspace = app.library.with(|library| group_title(library, &root.workspace_id));
        if !is_in_inbox {
            t!("a-subagent")
        } else if root.id == session.id {
            workspace
        } else {
            t!("news-of-subagent", news = workspace, title = title_of(&root))
        }
    });
    view! {
        button(class="request-title", on:click=move |_| app.open(&session.get_clone().id)) { (title.get_clone()) }
        small(class="request-place") { (place.get_clone()) }
    }
}

fn why_not_here(app: App) -> String {
    match app.status.with(|status| (status.companion_installed, status.connected)) {
        (false, _) => t!("answer-needs-companion"),
        (true, false) => t!("companion-not-loaded"),
        (true, true) => t!("answer-in-dsh"),
    }
}

fn ways_elsewhere(app: App, session: ReadSignal<Rc<Session>>) -> View {
    let is_installed = create_selector(move || app.status.with(|status| status.companion_installed));
    let offer =
        move || text_button(Icon::Plug, || t!("companion-set-up"), move || app.dialog.set(Some(companion_dialog())));
    let open = text_button(Icon::External, || t!("open-in-dsh"), move || open_in_dsh(app, &session.get_clone()));
    view! { ((!is_installed.get()).then(offer)) (open) }
}
