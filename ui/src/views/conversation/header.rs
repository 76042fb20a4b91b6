use std::rc::Rc;

use api::{Activity, Session, SessionId};
use sycamore::prelude::*;
use web_sys::MouseEvent;

use crate::commands::{self, RowAction};
use crate::ground::{Icon, dom, locale};
use crate::model::wording::group_title;
use crate::model::{App, Menu, MenuItem};
use crate::views::health::ConversationStrip;
use crate::views::live::{HeaderMarks, LiveStrips, open_in_dsh};
use crate::views::versions::{VersionBar, VersionStrips};
use crate::views::{actions, table};
use crate::widgets::{icon_button, text_button};

#[component(inline_props)]
pub fn Header(session: ReadSignal<Rc<Session>>, show_context: Signal<bool>) -> View {
    let app: App = use_context();
    let title = move || session.with(|session| locale::title(session.title.as_deref()));
    let has_subagents =
        create_selector(move || session.with(|it| app.library.with(|library| !library.subagents(&it.id).is_empty())));

    let open_menu =
        move |event: MouseEvent, sections| app.menu.set(Some(Menu { at: Menu::place_for(&event), sections }));
    let subagents = move || {
        let item = |subagent: &Rc<Session>| {
            let id = subagent.id.clone();
            MenuItem::new(Icon::Subagent, locale::title(subagent.title.as_deref()), move || app.open(&id))
        };
        let session = session.get_clone();
        app.library.with(|library| library.subagents(&session.id).iter().map(item).collect::<Vec<_>>())
    };
    let list_subagents = move |event| open_menu(event, vec![subagents()]);
    commands::offer_under(
        || t!("subagents"),
        move || subagents().into_iter().map(|item| item.named(&t!("open-subagent"))).collect(),
    );
    let more = move |event| open_menu(event, actions::menu(app, &vec![session.get_clone()]));
    let more = icon_button(Icon::More, || t!("more-actions"), more);
    commands::offer(move || {
        let label = if show_context.get() { t!("hide-context") } else { t!("show-context") };
        vec![MenuItem::new(Icon::Layers, label, move || show_context.set(!show_context.get()))]
    });
    let has_log = create_selector(move || session.with(|it| it.path.is_some()));
    let in_dsh =
        move || icon_button(Icon::External, || t!("open-in-dsh"), move |_| open_in_dsh(app, &session.get_clone()));
    let back = table::back_button(app);

    view! {
        header(class="page-header conversation-header") {
            div(class="page-title") {
                (back)
                h1(title=title) { (title) }
                HeaderMarks(session=session)
                (has_subagents.get().then(|| view! {
                    button(class="button quiet", aria-haspopup="menu", on:click=list_subagents) {
                        (Icon::Subagent) (t!("subagents"))
                    }
                }))
                button(class="button quiet context-toggle", aria-pressed=dom::aria(show_context.get()),
                    title=t!("context-hint"), on:click=move |_| show_context.set(!show_context.get())) {
                    (Icon::Layers) (t!("context"))
                }
                (has_log.get().then(in_dsh))
                (more)
            }
            (facts(app, &session.get_clone()))
            VersionBar()
        }
        ConversationStrip(session=session)
        Standing(session=session)
        LiveStrips(session=session)
        VersionStrips()
    }
}

fn facts(app: App, session: &Rc<Session>) -> View {
    let fact = |label: String, value: Option<String>| {
        View::from(value.map(|value| view! { div { dt { (label) } dd { (value) } } }))
    };
    let workspace = app.library.with(|library| group_title(library, &library.root(session).workspace_id));
    let tokens = session.tokens;
    let tokens = (tokens.input > 0 || tokens.output > 0)
        .then(|| t!("token-counts", input = locale::compact(tokens.input), output = locale::compact(tokens.output)));
    let facts = vec![
        fact(t!("fact-workspace"), Some(workspace)),
        fact(t!("fact-preset"), session.preset.clone()),
        fact(t!("fact-model"), session.model.clone()),
        fact(t!("fact-turns"), Some(locale::grouped(session.turns as usize))),
        fact(t!("fact-tokens"), tokens),
    ];
    let on_disk = vec![
        fact(t!("fact-created"), session.created_at.map(locale::date_time)),
        fact(t!("fact-updated"), session.updated_at.map(locale::date_time)),
        fact(t!("fact-size"), Some(locale::size(session.size))),
        fact(t!("fact-in-dsh"), (session.activity == Activity::Loaded).then(|| t!("activity-loaded"))),
    ];
    let path = session.path.clone().map(|path| {
        let (session, hint) = (session.clone(), format!("{}\n{path}", RowAction::Reveal.label()));
        let reveal = move |_| actions::run(app, RowAction::Reveal, std::slice::from_ref(&session));
        view! {
            button(class="path", title=hint, on:click=reveal) {
                (Icon::Folder) span(class="clip-start") { bdi { (path) } }
            }
        }
    });
    view! { dl(class="facts") { (facts) } div(class="whereabouts") { dl(class="facts") { (on_disk) } (path) } }
}

/// Says so when the conversation is archived or works for another, and offers the way out.
#[component(inline_props)]
fn Standing(session: ReadSignal<Rc<Session>>) -> View {
    let app: App = use_context();
    let archived = create_selector(move || session.with(|session| session.archived));
    let parent = create_selector(move || {
        let session = session.get_clone();
        app.library.with(|library| library.parent(&session).map(|parent| (parent.id.clone(), parent.title.clone())))
    });
    let strip = |icon: Icon, text: String, buttons: Vec<View>| {
        view! { div(class="standing") { (icon) p { (text) } (buttons) } }
    };
    let archived_strip = move || {
        let restore = move || actions::run(app, RowAction::Restore, &[session.get_clone()]);
        strip(Icon::Archive, t!("is-archived"), vec![text_button(Icon::Restore, || t!("action-restore"), restore)])
    };
    let subagent_strip = move |(id, title): (SessionId, Option<String>)| {
        let open = move || app.open(&id);
        let command = MenuItem::new(Icon::ArrowUp, t!("open-parent"), open.clone());
        commands::offer(move || vec![command.clone()]);
        let open = text_button(Icon::ArrowUp, || t!("open-parent"), open);
        strip(Icon::Subagent, t!("is-subagent", title = locale::title(title.as_deref())), vec![open])
    };
    view! { (archived.get().then(archived_strip)) (parent.get_clone().map(subagent_strip)) }
}
