//! What a row and a conversation's header show of DSH's work and of the queue.

use std::rc::Rc;

use api::{Action, Activity, LibraryTree, Need, News, QueueItem, QueueMark, Session, WorkspaceId};
use sycamore::prelude::*;

use super::commands::can_cancel;
use crate::ground::Icon;
use crate::model::{App, MainPane, wording};

#[derive(Debug, Clone, Copy, PartialEq)]
enum Mark {
    Waiting(Need),
    Running,
    Failed,
    Interrupted,
    Unread,
    WaitingToRun,
    Queued,
}

impl Mark {
    fn of(session: &Session) -> Option<Self> {
        let news = session.news.map(|news| if news == News::Failed { Self::Failed } else { Self::Unread });
        Self::of_activity(session).or(news).or(Self::of_queue(session))
    }

    fn of_activity(session: &Session) -> Option<Self> {
        match session.activity {
            Activity::NeedsYou(need) => Some(Self::Waiting(need)),
            Activity::Running => Some(Self::Running),
            Activity::Interrupted => Some(Self::Interrupted),
            Activity::Idle | Activity::Loaded => None,
        }
    }

    fn of_queue(session: &Session) -> Option<Self> {
        let mark = if session.is_waiting_to_run() { Self::WaitingToRun } else { Self::Queued };
        (!session.queued.is_empty()).then_some(mark)
    }

    /// A subagent's row is folded away, so what it asks shows on its parent's.
    fn of_subagents(library: &LibraryTree, session: &Session) -> Option<Self> {
        library.subagents(&session.id).iter().find_map(|subagent| match subagent.activity {
            Activity::NeedsYou(need) => Some(Self::Waiting(need)),
            _ => Self::of_subagents(library, subagent),
        })
    }

    /// The most pressing is the lowest.
    fn rank(self) -> u8 {
        match self {
            Self::Waiting(_) => 0,
            Self::Running => 1,
            Self::Failed | Self::Interrupted => 2,
            Self::Unread => 3,
            Self::WaitingToRun | Self::Queued => 4,
        }
    }

    /// Its state for the style sheet, its icon and its word.
    fn look(self) -> (&'static str, Icon, String) {
        match self {
            Self::Waiting(need) => ("needs-you", Icon::Bell, wording::need(need)),
            Self::Running => ("running", Icon::Play, t!("activity-running")),
            Self::Failed => ("failed", Icon::Alert, t!("notice-failed")),
            Self::Interrupted => ("interrupted", Icon::Interrupted, t!("activity-interrupted")),
            Self::Unread => ("unread", Icon::Dot, t!("unread")),
            Self::WaitingToRun => ("queued", Icon::Clock, t!("waiting-to-run")),
            Self::Queued => ("queued", Icon::Clock, t!("activity-queued")),
        }
    }
}

/// The most pressing mark among the conversations that one row stands for.
pub fn row_mark(members: ReadSignal<Vec<Rc<Session>>>) -> View {
    let app: App = use_context();
    let mark = create_selector(move || {
        let members = members.get_clone();
        let marks = |library: &LibraryTree| {
            let all = members.iter().flat_map(|it| [Mark::of(it), Mark::of_subagents(library, it)]);
            all.flatten().min_by_key(|mark| mark.rank())
        };
        app.library.with(marks)
    });
    view! { (mark.get().map(Mark::look).map(draw_mark)) }
}

pub fn draw_mark((state, icon, word): (&'static str, Icon, String)) -> View {
    let label = word.clone();
    view! { span(class="row-mark", data-state=state, role="img", title=word, aria-label=label) { (icon) } }
}

#[component(inline_props)]
pub fn HeaderMarks(session: ReadSignal<Rc<Session>>) -> View {
    let marks = create_selector(move || session.with(|it| [Mark::of_activity(it), Mark::of_queue(it)]));
    let draw = |(state, icon, word): (&'static str, Icon, String)| {
        view! { span(class="badge state-badge", data-state=state) { (icon) (word) } }
    };
    view! { (marks.get().into_iter().flatten().map(Mark::look).map(draw).collect::<Vec<_>>()) }
}

/// Under the header: what waits for DSH.
#[component(inline_props)]
pub fn LiveStrips(session: ReadSignal<Rc<Session>>) -> View {
    let app: App = use_context();
    let queued = create_selector(move || session.with(|session| (session.queued.clone(), session.title.clone())));

    let waiting = move || {
        let (mut queued, title) = queued.get_clone();
        // Waiting prompts are shown where they belong, after the last turn.
        queued.retain(|mark| mark.action != Action::Prompt);
        let QueueMark { action, undo, .. } = queued.first()?;
        let text = match queued.len() {
            1 if *action == Action::Rename => t!("waiting-title"),
            1 => wording::waiting(action, *undo, 1, title.as_deref()),
            count => t!("changes-waiting", count = count),
        };
        let review = move |_| app.route.set(MainPane::Queue);
        let cancel = move |_| app.cancel_queued(vec![session.with(|session| session.id.clone().into())], None);
        let cancel = session
            .with_untracked(|session| can_cancel(session))
            .then(|| view! { button(class="button", on:click=cancel) { (t!("cancel")) } });
        Some(view! {
            div(class="standing waiting") {
                (Icon::Clock) p { (text) } button(class="button", on:click=review) { (t!("details")) } (cancel)
            }
        })
    };
    view! { (waiting()) }
}

/// On the heading of a workspace, what waits to be done to it.
pub fn heading_mark(app: App, id: WorkspaceId) -> View {
    let waiting = create_selector(move || {
        let is_its = |item: &&QueueItem| {
            item.action.is_of_workspace() && item.subjects.iter().any(|it| it.session_id.as_str() == id.as_str())
        };
        Some(wording::heading_of(&app.queue.with(|queue| queue.items.iter().find(is_its).cloned())?))
    });
    view! { (waiting.get_clone().map(|word| draw_mark(("queued", Icon::Clock, word)))) }
}
