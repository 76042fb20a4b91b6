//! One conversation: what is known about it, and what was said in it.

mod code;
mod entry;
mod find;
mod header;
mod highlight;
mod landing;
mod markdown;
mod markup;
mod matches;
mod paging;
mod parts;
mod scroller;
mod tools;
mod transcript;

use sycamore::prelude::*;

use self::header::Header;
pub use self::landing::Landing;
use self::transcript::Transcript;
use crate::state::App;
use crate::timeline::Timeline;
use crate::versions::{Reviser, Tab};
use crate::widgets::{Icon, empty_state};

#[component(inline_props)]
pub fn Conversation(id: String) -> View {
    let app: App = use_context();
    let session = app.watch_session(id.clone());
    let reviser = Reviser::new(id.clone(), session);
    let exists = create_selector(move || app.shelf.with(|shelf| shelf.session(&id).is_some()));
    let show_context = create_signal(false);
    provide_context(reviser);
    let shows_timeline = create_selector(move || reviser.versions.tab.get() == Tab::Timeline && reviser.can_revise());
    create_effect(on(app.landing, move || {
        if app.landing.with(Option::is_some) && reviser.versions.tab.get() != Tab::Conversation {
            reviser.versions.tab.set(Tab::Conversation);
        }
    }));
    let body = move || match shows_timeline.get() {
        true => view! { Timeline() },
        false => view! { Transcript(session=session, show_context=show_context) },
    };
    view! {
        (if exists.get() {
            view! { Header(session=session, show_context=show_context) (body()) }
        } else {
            empty_state(Icon::Conversation, t!("conversation-gone"), t!("conversation-gone-advice"))
        })
    }
}
