//! A conversation's turns beside the tree of its versions, or two of those versions side by side.

mod compare;
mod outline;
mod tree;

use sycamore::prelude::*;

use self::compare::Compare;
use self::outline::Outline;
use self::tree::Tree;

/// The ids of the versions that are being compared.
type Pair = Signal<Option<[String; 2]>>;

#[component]
pub fn Timeline() -> View {
    let pair: Pair = create_signal(None);
    let is_comparing = create_selector(move || pair.with(Option::is_some));
    view! {
        (match is_comparing.get() {
            true => view! { Compare(pair=pair) },
            false => view! { div(class="timeline") { Outline() Tree(pair=pair) } },
        })
    }
}
