use api::{Background, Need, NoticeKind, NotificationSettings, ResumeNotifications, Settings, WorkspaceId};
use sycamore::prelude::*;

use super::quiet_hours::quiet_hours;
use crate::ground::{Icon, ipc};
use crate::model::{App, wording};
use crate::widgets::option::{checkbox, choice, switch};

const KINDS: [NoticeKind; 5] = [
    NoticeKind::Finished,
    NoticeKind::Failed,
    NoticeKind::Needs(Need::Approval),
    NoticeKind::Needs(Need::Question),
    NoticeKind::Needs(Need::PlanReview),
];

pub fn notification_settings(
    app: App,
    background: Signal<Option<Background>>,
    save: impl Fn(Settings) + Copy + 'static,
) -> View {
    let current = create_selector(move || app.settings().notifications);
    let change = move |edit: &dyn Fn(&mut NotificationSettings)| {
        let mut settings = app.settings();
        edit(&mut settings.notifications);
        save(settings);
    };
    let master = switch(
        || t!("notify"),
        || Some(t!("notify-hint")),
        move || current.with(|it| !it.off),
        move |on| change(&|it| it.off = !on),
    );
    let kinds = Vec::from(KINDS.map(|kind| {
        checkbox(
            move || kind_name(kind),
            move || current.with(|it| !it.muted_kinds.contains(&kind)),
            move |on| change(&|it| mute(&mut it.muted_kinds, kind, !on)),
        )
    }));
    let length = choice(
        "min-turn",
        || t!("notify-min-turn"),
        [
            (0, || t!("notify-any-length")),
            (10, || t!("seconds", count = 10)),
            (30, || t!("seconds", count = 30)),
            (120, || t!("minutes", count = 2)),
        ],
        move || current.with(|it| it.min_turn_seconds),
        move |seconds| change(&|it| it.min_turn_seconds = seconds),
    );
    let hide_titles = switch(
        || t!("notify-hide-titles"),
        || Some(t!("notify-hide-titles-hint")),
        move || current.with(|it| it.hide_titles),
        move |on| change(&|it| it.hide_titles = on),
    );
    let quiet =
        quiet_hours(move || current.with(|it| it.quiet_hours), move |hours| change(&|it| it.quiet_hours = hours));
    let workspaces = create_selector(move || {
        app.library
            .with(|library| library.workspaces().iter().map(|it| (it.id.clone(), it.title.clone())).collect::<Vec<_>>())
    });
    let workspace = move |(id, title): (WorkspaceId, String)| {
        let id = create_signal(id);
        checkbox(
            move || title.clone(),
            move || current.with(|it| it.muted_workspaces.contains(&id.get_clone())),
            move |on| change(&|it| mute(&mut it.muted_workspaces, id.get_clone(), on)),
        )
    };
    let resume = move |_| {
        background.update(|it| it.iter_mut().for_each(|it| it.notifications_paused = false));
        app.attempt(ipc::call(ResumeNotifications {}));
    };
    let paused = move || {
        view! {
            div(class="notice warning paused") {
                (Icon::Bell) p(class="notice-text") { (t!("notify-paused")) }
                button(class="button", on:click=resume) { (t!("notify-resume")) }
            }
        }
    };
    view! {
        (master)
        (background.get().is_some_and(|it| it.notifications_paused).then(paused))
        fieldset(class="settings-page", prop:disabled=current.with(|it| it.off)) {
            section(class="setting-group divided") {
                h3(class="setting-name") { (t!("notify-kinds")) }
                div(class="ticks") { (kinds) }
            }
            section(class="setting-group") { (length) p(class="hint") { (t!("notify-min-turn-hint")) } }
            section(class="setting-group divided") { (hide_titles) }
            section(class="setting-group divided") { (quiet) }
            section(class="setting-group divided", hidden=workspaces.with(Vec::is_empty)) {
                h3(class="setting-name") { (t!("notify-mute")) }
                div(class="ticks") { Indexed(list=workspaces, view=workspace) }
            }
        }
    }
}

fn kind_name(kind: NoticeKind) -> String {
    match kind {
        NoticeKind::Finished => t!("notice-finished"),
        NoticeKind::Failed => t!("notice-failed"),
        NoticeKind::Needs(need) => wording::need(need),
    }
}

fn mute<T: PartialEq>(muted: &mut Vec<T>, one: T, is_muted: bool) {
    muted.retain(|it| *it != one);
    muted.extend(is_muted.then_some(one));
}
