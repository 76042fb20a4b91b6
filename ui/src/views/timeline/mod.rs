//! A conversation's turns beside the tree of its versions, or two of those versions side by side.

mod compare;
mod outline;
mod tree;

use sycamore::prelude::*;

use self::compare::Compare;
use self::outline::Outline;
use self::tree::Tree;
use crate::views::versions::OpenConversation;

#[component]
pub fn Timeline() -> View {
    let OpenConversation { compared, .. } = use_context();
    let is_comparing = create_selector(move || compared.with(Option::is_some));
    view! {
        (match is_comparing.get() {
            true => view! { Compare() },
            false => view! { div(class="timeline") { Outline() Tree() } },
        })
    }
}
