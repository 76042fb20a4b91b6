//! Two versions side by side, with the words that differ marked.

use std::rc::Rc;

use api::{ComparedRow, Comparison, Problem, Role, Session, Span};
use sycamore::futures::spawn_local_scoped;
use sycamore::prelude::*;
use web_sys::MouseEvent;

use crate::commands;
use crate::ground::{Icon, ipc, locale};
use crate::model::{Menu, MenuItem};
use crate::views::versions::{OpenConversation, wording};
use crate::widgets::{empty_state, icon_button, loading, problem_notice};

#[component]
pub fn Compare() -> View {
    let OpenConversation { app, family, compared: pair, .. } = use_context();
    let answer = create_signal(None::<Result<Comparison, Problem>>);
    let sides = create_selector(move || {
        let ids = pair.get_clone()?;
        let [left, right] = family.with(|family| ids.map(|id| family.get(&id).cloned()));
        Some([left?, right?])
    });
    let progress = create_selector(move || Some(sides.get_clone()?.map(|it| (it.id.clone(), it.turns, it.activity))));
    create_effect(on(progress, move || {
        spawn_local_scoped(async move {
            // One of them has been deleted.
            let Some([(left, ..), (right, ..)]) = progress.get_clone() else { return pair.set(None) };
            answer.set(Some(ipc::call(api::Compare { left, right }).await));
        });
    }));

    let choices = move |side: usize| {
        let item = |version: Rc<Session>| {
            let (title, id) = (locale::title(version.title.as_deref()), version.id.clone());
            let pick = move || pair.update(|pair| pair.iter_mut().for_each(|pair| pair[side].clone_from(&id)));
            MenuItem::new(Icon::Branch, title, pick)
        };
        family.get_clone().members.into_iter().map(item).collect::<Vec<_>>()
    };
    commands::offer(move || vec![MenuItem::new(Icon::ArrowLeft, t!("compare-close"), move || pair.set(None))]);
    commands::offer_under(
        || t!("compare"),
        move || {
            let on = |side, name: String| choices(side).into_iter().map(move |item| item.named(&name));
            on(0, t!("compare-left")).chain(on(1, t!("compare-right"))).collect()
        },
    );
    let chooser = move |side: usize, version: &Session| {
        let choose = move |event: MouseEvent| {
            app.menu.set(Some(Menu { at: Menu::place_for(&event), sections: vec![choices(side)] }));
        };
        let (title, making) = (wording::numbered(locale::title(version.title.as_deref())), wording::making(version));
        view! {
            button(class="side", aria-haspopup="menu", on:click=choose) {
                div(class="version-text") { strong { (title) } small { (making) } }
                (Icon::Chevron)
            }
        }
    };
    let choosers = move || sides.get_clone().map(|[left, right]| View::from((chooser(0, &left), chooser(1, &right))));
    let body = move || match answer.get_clone() {
        None => loading(),
        Some(Err(problem)) => problem_notice(problem),
        Some(Ok(comparison)) if comparison.rows.is_empty() => {
            empty_state(Icon::Check, t!("compare-same"), t!("compare-same-advice"))
        }
        Some(Ok(comparison)) => differences(comparison),
    };
    let close = icon_button(Icon::ArrowLeft, || t!("compare-close"), move |_| pair.set(None));
    view! {
        section(class="compare", aria-label=t!("compare")) {
            header(class="compared") { (close) (choosers()) }
            div(class="compared-turns", data-page="", tabindex="0") { (body()) }
        }
    }
}

fn differences(Comparison { same_turns, rows, cut_at }: Comparison) -> View {
    let remark = |text: String| view! { p(class="hint") { (text) } };
    let turn = |rows: &[ComparedRow]| {
        let (heading, rows) = (t!("turn-number", turn = rows[0].turn), rows.iter().map(row).collect::<Vec<_>>());
        view! { div(class="compared-turn") { h2 { (heading) } (rows) } }
    };
    let turns: Vec<_> = rows.chunk_by(|a, b| a.turn == b.turn).map(turn).collect();
    let same = (same_turns > 0).then(|| remark(t!("compare-same-turns", count = same_turns)));
    (same, turns, cut_at.map(|turn| remark(t!("compare-cut", turn = turn)))).into()
}

fn row(row: &ComparedRow) -> View {
    let (kind, speaker) = match row.role {
        Some(Role::User) => ("user", t!("you")),
        Some(Role::Reasoning) => ("reasoning", t!("reasoning")),
        Some(Role::Assistant) => ("assistant", t!("assistant")),
        None => ("tools", t!("compare-tools")),
    };
    let cell = |spans: &[Span], mark: fn(String) -> View| {
        let span = |Span { text, differs }: Span| if differs { mark(text) } else { text.into() };
        let (is_empty, spans) = (spans.is_empty().then_some(""), spans.iter().cloned().map(span).collect::<Vec<_>>());
        view! { p(data-empty=is_empty) { (spans) } }
    };
    let (left, right) =
        (cell(&row.left, |text| view! { del { (text) } }), cell(&row.right, |text| view! { ins { (text) } }));
    view! { div(class="compared", data-speaker=kind) { small { (speaker) } (left) (right) } }
}
