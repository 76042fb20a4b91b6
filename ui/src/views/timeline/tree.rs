//! The versions as lines that run from left to right, turn by turn, and leave their parent's line where they part.

use std::rc::Rc;

use api::{Session, SessionId};
use sycamore::prelude::*;

use crate::ground::{Icon, dom, locale};
use crate::views::versions::family::{Family, parting};
use crate::views::versions::{OpenConversation, continue_dialog, wording};
use crate::widgets::icon_button;

/// The stylesheet has the same height for a row, and leaves the same width for the drawing.
const ROW_HEIGHT: f64 = 64.0;
const WIDTH: f64 = 124.0;
const MARGIN: f64 = 16.0;
const MAX_STEP: f64 = 26.0;
/// Turns that lie closer than this are a plain line.
const MIN_DOT_STEP: f64 = 9.0;

#[component]
pub fn Tree() -> View {
    let conversation @ OpenConversation { app, family, session, .. } = use_context();
    let drawn = move || {
        let family = family.get_clone();
        let versions = family.in_tree_order();
        let drawing = drawing(&family, &versions, &conversation.id());
        let rows: Vec<_> = versions.iter().map(|version| row(conversation, &family, version)).collect();
        let advice = (versions.len() < 2).then(|| view! { p(class="hint") { (t!("no-versions-advice")) } });
        view! { div(class="version-rows", role="list") { (rows) (drawing) } (advice) }
    };
    let open = move |_| app.dialog.set(Some(continue_dialog(session.get_clone())));
    let node = create_node_ref();
    on_mount(move || {
        let current = dom::element(node).and_then(|it| it.query_selector("[aria-current]").ok()?);
        current.iter().for_each(dom::bring_into_view);
    });
    view! {
        section(class="version-tree", aria-label=t!("versions")) {
            header {
                h2(class="panel-heading") {
                    (t!("versions")) span(class="count") { (family.with(|it| it.members.len())) }
                }
                button(class="button quiet", title=t!("action-continue"), on:click=open) {
                    (Icon::Preset) span { (t!("action-continue")) }
                }
            }
            div(r#ref=node, class="version-scroll") { (drawn()) }
        }
    }
}

fn row(conversation: OpenConversation, family: &Family, version: &Session) -> View {
    let (app, id, shown) = (conversation.app, version.id.clone(), conversation.id());
    let current = (id == shown).then_some("true");
    let other = id.clone();
    let compare = move |_| conversation.compare_with(&other);
    let compare = current.is_none().then(|| icon_button(Icon::Compare, || t!("compare-with-this"), compare));

    let (title, making) = (locale::title(version.title.as_deref()), wording::making(version));
    let kinship = version.kinship.clone().unwrap_or_default();
    // Its line leaves an older ancestor's when it parts within what its parent inherited.
    let unseen_parent = family.parent(version).filter(|&parent| Some(parent) != family.trunk(version));
    let marks = [
        unseen_parent.map(|parent| match wording::number(parent) {
            Some(number) => t!("made-from", number = number),
            None => t!("made-from-titled", title = locale::title(parent.title.as_deref())),
        }),
        version.is_waiting_to_run().then(|| t!("waiting-to-run")),
        version.archived.then(|| t!("version-archived")),
        kinship.making.by_plugin.then(|| t!("made-by-plugin")),
        kinship.orphan.then(|| t!("source-is-gone")),
    ];
    let marks: String = marks.into_iter().flatten().map(|mark| format!(" · {mark}")).collect();
    let made_at = version.created_at.unwrap_or_default();
    let hint = format!("{title}\n{making}\n{}{marks}", locale::date_time(made_at));
    let when = move || locale::relative(made_at, app.now.get()) + &marks;
    let title = wording::numbered(title);
    view! {
        div(class="version-row", role="listitem", aria-current=current) {
            button(class="version-text", title=hint, on:click=move |_| app.open(&id)) {
                strong { (title) } span { (making) } small { (when) }
            }
            (compare)
        }
    }
}

fn drawing(family: &Family, versions: &[Rc<Session>], shown: &SessionId) -> View {
    let last_turn = |version: &Session| (version.turns + u32::from(version.is_waiting_to_run())).max(parting(version));
    let longest = versions.iter().map(|version| last_turn(version)).max().unwrap_or_default().max(1);
    let step = ((WIDTH - MARGIN - 8.0) / f64::from(longest)).min(MAX_STEP);
    let x = |turn: u32| MARGIN + f64::from(turn) * step;
    let y =
        |version: &Session| (versions.iter().position(|it| it.id == version.id).unwrap_or(0) as f64 + 0.5) * ROW_HEIGHT;

    // The turns that the open version has from each of its ancestors, which are drawn in the accent colour.
    let mut lineage = Vec::new();
    let mut next = family.get(shown).map(|version| (version, u32::MAX));
    while let Some((version, through)) = next {
        lineage.push((&version.id, through));
        next = family.parent(version).map(|parent| (parent, through.min(parting(version).saturating_sub(1))));
    }

    let (mut lines, mut shown_lines, mut dots) = (String::new(), String::new(), Vec::new());
    for version in versions {
        let (level, start, end) = (y(version), parting(version).saturating_sub(1), last_turn(version));
        let from = family.trunk(version).map(|trunk| y(trunk));
        let bend = step.clamp(4.0, 10.0);
        let line_to = |turn: u32| match from {
            Some(above) => {
                let to = x(turn).max(x(start) + bend);
                format!("M{} {above}V{}q0 {bend} {bend} {bend}H{to}", x(start), level - bend)
            }
            None => format!("M{} {level}H{}", x(start), x(turn)),
        };
        let through = lineage.iter().find(|(id, _)| **id == version.id).map(|&(_, through)| through.min(end));
        lines += &line_to(end);
        shown_lines.extend(through.filter(|&through| through > start).map(line_to));
        for turn in (start + 1..=end).filter(|&turn| step >= MIN_DOT_STEP || turn == end) {
            let kind = if turn > version.turns { "dot open" } else { "dot" };
            let class = if through >= Some(turn) { format!("{kind} shown") } else { kind.to_owned() };
            let (cx, cy) = (x(turn).max(x(start) + bend).to_string(), level.to_string());
            dots.push(view! { circle("class"=class, "cx"=cx, "cy"=cy, "r"="3.5") });
        }
    }
    let (width, height) = (WIDTH.to_string(), (versions.len() as f64 * ROW_HEIGHT).to_string());
    view! {
        svg("class"="version-lines", "width"=width, "height"=height, aria-hidden="true") {
            path(d=lines) path("class"="shown", d=shown_lines) (dots)
        }
    }
}
