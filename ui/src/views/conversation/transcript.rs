//! The scrolling transcript. It draws only the pages near the viewport, opens at its end and follows the log.

use std::collections::HashSet;
use std::rc::Rc;

use api::{Entry, GetOutline, GetPage, Outline, Problem, Session};
use sycamore::futures::spawn_local_scoped;
use sycamore::prelude::*;
use web_sys::MouseEvent;

use super::ending::OpenTurn;
use super::entry::{EntryPosition, EntryView, ReaderSetup};
use super::find::FindBar;
use super::jump::Jumper;
use super::scroller::Scroller;
use crate::commands;
use crate::ground::{Icon, dom, ipc, serial};
use crate::model::{App, MenuItem};
use crate::views::health;
use crate::views::versions::{OpenConversation, Versions, WaitingPrompts};
use crate::widgets::{empty_state, icon_button, loading, problem_notice};

#[component(inline_props)]
pub fn Transcript(session: ReadSignal<Rc<Session>>, show_context: Signal<bool>) -> View {
    let id = create_signal(session.with(|session| session.id.clone()));
    let outline = create_signal(Outline::default());
    let failure = create_signal(None::<Problem>);
    let answered = create_signal(false);
    let wanted_turn = create_signal(use_context::<Versions>().wanted_turn.take_silent());
    let (scroller, unfolded) = (Scroller::new(), create_signal(HashSet::new()));
    let pages = create_selector(move || outline.with(|outline| outline.pages.len()));
    let jumper = Jumper::new(use_context(), id.get_clone(), scroller, unfolded, pages);
    let reading = ReaderSetup { id: *id, show_context: *show_context, unfolded, jumper };

    let ask = serial(move || async move {
        let answer = ipc::call(GetOutline { id: id.get_clone() }).await;
        failure.set(answer.as_ref().err().cloned());
        if let Ok(answer) = answer {
            scroller.fit(&answer.pages);
            if let Some(turn) = wanted_turn.take().filter(|&turn| turn <= session.get_clone().turns) {
                scroller.seek(answer.pages.iter().rposition(|page| page.first_turn < turn).unwrap_or(0), turn);
            }
            outline.set(answer);
        }
        answered.set(true);
        scroller.sync();
    });
    create_effect(on(session, ask));

    let problem = create_selector(move || {
        let own = || session.with(|session| session.problem.clone());
        own().or_else(|| failure.get_clone()).or_else(|| outline.with(|outline| outline.problem.clone()))
    });
    let silent = move |outline: &Outline| outline.pages.iter().all(|page| page.messages == 0);
    let state = create_selector(move || {
        let waits = session.with(|session| session.is_waiting_to_run() || session.activity.is_working());
        (answered.get(), outline.with(silent) && !show_context.get() && !waits, problem.with(Option::is_some))
    });
    let page = move |index| view! { PageView(index=index, outline=*outline, reading=reading, scroller=scroller) };
    let drawn = move || scroller.drawn.get_clone().collect::<Vec<_>>();
    let is_at_end = create_selector(move || {
        answered.get() && scroller.drawn.with(|drawn| drawn.end) >= outline.with(|it| it.pages.len())
    });
    let following = create_selector(move || scroller.following.get());
    let app: App = use_context();
    let notice = move |problem| match session.with(|session| session.problem.is_some().then(|| session.id.clone())) {
        None => problem_notice(problem),
        damaged => health::notice(app, problem, damaged),
    };
    commands::offer(move || vec![MenuItem::new(Icon::ArrowDown, t!("jump-to-end"), move || scroller.follow())]);
    // So that the keys scroll it, when the table that it was opened from or the editor has gone.
    let OpenConversation { draft, is_put_aside, .. } = use_context();
    create_effect(on((draft, is_put_aside), move || on_mount(move || dom::catch_focus(scroller.node))));
    let jump = move |_| scroller.follow();
    view! {
        div(class="banners") { (problem.get_clone().map(notice)) }
        FindBar(session=session, scroller=scroller)
        div(class="transcript-frame") {
            div(r#ref=scroller.node, class="transcript", role="region", tabindex="0", aria-label=t!("transcript"),
                data-turns="", data-page="", on:scroll=move |_| scroller.scrolled(),
                on:keydown=move |event| scroller.on_key(&event),
                on:click=move |event: MouseEvent| scroller.hold_for_unfolding(&event)) {
                div(r#ref=scroller.content, class="pages") {
                    Keyed(list=drawn, view=page, key=|index| *index)
                    (is_at_end.get().then(|| view! { OpenTurn() WaitingPrompts(with_text=true) }))
                }
                (match state.get() {
                    (false, ..) => loading(),
                    (true, true, false) => {
                        empty_state(Icon::Conversation, t!("nothing-said"), t!("nothing-said-advice"))
                    }
                    _ => View::new(),
                })
            }
            ((!following.get()).then(|| icon_button(Icon::ArrowDown, || t!("jump-to-end"), jump)))
        }
    }
}

#[component(inline_props)]
fn PageView(index: usize, outline: ReadSignal<Outline>, reading: ReaderSetup, scroller: Scroller) -> View {
    let node = create_node_ref();
    let entries = create_signal(Vec::<(usize, Rc<Entry>)>::new());
    let failure = create_signal(None::<Problem>);
    let size = create_selector(move || outline.with(|outline| outline.pages.get(index).copied()));

    scroller.reserve(index, node);
    create_effect(on(size, move || {
        spawn_local_scoped(async move {
            let answer = ipc::call(GetPage { id: reading.id.get_clone(), page: index }).await;
            failure.set(answer.as_ref().err().cloned());
            if let Ok(page) = answer {
                entries.set(page.entries.into_iter().map(Rc::new).enumerate().collect());
            }
            scroller.arrived(index, node);
        });
    }));

    let entry = move |(entry, content)| {
        view! { EntryView(entry=content, place=EntryPosition { page: index, entry }, reading=reading) }
    };
    view! {
        section(r#ref=node, class="page") {
            (failure.get_clone().map(problem_notice))
            Indexed(list=entries, view=entry)
        }
    }
}
