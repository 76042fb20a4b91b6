//! What DSH asks of the user, as cards. They are drawn from its pending requests, and never from a message.

mod approval;
mod card;
mod guard;
mod plan;
mod questions;
mod sender;

use std::rc::Rc;

use api::{PendingRequest, SessionId};
use gloo_timers::callback::Timeout;
use sycamore::prelude::*;

use crate::ground::dom;
use crate::model::{App, MainPane};

const CARDS: &str = ".request-card";

/// The cards may move when `frame` changes its size. `within` is the conversation that they are shown in.
#[component(inline_props)]
pub fn Requests(requests: ReadSignal<Vec<Rc<PendingRequest>>>, frame: NodeRef, within: Option<SessionId>) -> View {
    let list = create_node_ref();
    let card = move |request| card::card(request, [list, frame], within.as_ref());
    // A card never changes under the user's eyes. It gives way to a new one, which is not yet armed.
    let key = |request: &Rc<PendingRequest>| format!("{request:?}");
    view! { div(r#ref=list, class="requests") { Keyed(list=requests, view=card, key=key) } }
}

/// Focuses the card itself, where no key answers. After the page's last card come those of the inbox.
pub fn go_to_next(app: App) {
    let cards = dom::all(CARDS);
    let focused = document().active_element();
    let next = cards.iter().position(|card| card.contains(focused.as_deref())).map_or(0, |at| at + 1);
    let shows_all = cards.len() == app.waits.with_untracked(|waits| waits.requests.len());
    if let Some(card) = cards.get(next).or(cards.first().filter(|_| shows_all)) {
        card.focus().ok();
        return;
    }
    app.route.set(MainPane::Inbox);
    // After the page has taken the focus.
    Timeout::new(0, || drop(dom::all(CARDS).first().map(|card| card.focus()))).forget();
}
