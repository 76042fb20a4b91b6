//! One conversation: what is known about it, and what was said in it.

mod dock;
mod ending;
mod entry;
mod find;
mod header;
mod jump;
mod matches;
mod paging;
mod parts;
mod scroller;
mod tools;
mod transcript;

use api::SessionId;
use sycamore::prelude::*;

use self::dock::Dock;
use self::header::Header;
use self::transcript::Transcript;
use crate::ground::Icon;
use crate::model::App;
use crate::views::timeline::Timeline;
use crate::views::versions::{OpenConversation, Tab};
use crate::widgets::empty_state;

#[component(inline_props)]
pub fn Conversation(id: SessionId) -> View {
    let app: App = use_context();
    let session = app.watch_session(id.clone());
    let conversation = OpenConversation::new(id.clone(), session);
    let exists = create_selector(move || app.library.with(|library| library.session(&id).is_some()));
    let show_context = create_signal(false);
    provide_context(conversation);
    let shows_timeline =
        create_selector(move || conversation.versions.tab.get() == Tab::Timeline && conversation.can_make_versions());
    create_effect(on(app.jump, move || {
        if app.jump.with(Option::is_some) && conversation.versions.tab.get() != Tab::Conversation {
            conversation.versions.tab.set(Tab::Conversation);
        }
    }));
    let takes_replies = create_selector(move || !shows_timeline.get());
    let body = move || match shows_timeline.get() {
        true => view! { Timeline() },
        false => view! { Transcript(session=session, show_context=show_context) },
    };
    view! {
        (if exists.get() {
            view! { Header(session=session, show_context=show_context) (body()) Dock(session=session, takes_replies=takes_replies) }
        } else {
            empty_state(Icon::Conversation, t!("conversation-gone"), t!("conversation-gone-advice"))
        })
    }
}
