//! Under the transcript and outside it, where nothing that was said can reach: DSH's requests, and the reply box.

use std::rc::Rc;

use api::{LibraryTree, Session, SessionId};
use sycamore::prelude::*;

use crate::ground::dom;
use crate::model::App;
use crate::views::reply::ReplyBox;
use crate::views::requests::Requests;

/// Toasts keep this far from the window's lower edge.
const HEIGHT: &str = "--dock-height";

#[component(inline_props)]
pub fn Dock(session: ReadSignal<Rc<Session>>, takes_replies: ReadSignal<bool>) -> View {
    let app: App = use_context();
    let (node, id) = (create_node_ref(), session.with_untracked(|session| session.id.clone()));
    let within = id.clone();
    let requests = create_selector(move || {
        let mut requests = app.waits.with(|waits| waits.requests.clone());
        app.library.with(|library| requests.retain(|request| is_or_works_for(library, &request.session_id, &id)));
        requests
    });
    let style = || document().body().map(|body| body.style());
    dom::on_resize(vec![node], move || {
        if let (Some(style), Some(dock)) = (style(), dom::element(node)) {
            style.set_property(HEIGHT, &format!("{}px", dock.offset_height())).ok();
        }
    });
    on_cleanup(move || drop(style().map(|style| style.remove_property(HEIGHT))));
    view! {
        div(r#ref=node, class="dock", data-asking=requests.with(|all| (!all.is_empty()).then_some(""))) {
            Requests(requests=requests, frame=node, within=within)
            (takes_replies.get().then(|| view! { ReplyBox(session=session) }))
        }
    }
}

fn is_or_works_for(library: &LibraryTree, id: &SessionId, parent: &SessionId) -> bool {
    id == parent || library.subagents(parent).iter().any(|subagent| is_or_works_for(library, id, &subagent.id))
}
