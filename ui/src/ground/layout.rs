//! What the window remembers from one launch to the next, such as the sidebar's width.

use api::{Layout, SaveLayout};
use serde::Serialize;
use serde::de::DeserializeOwned;
use sycamore::prelude::*;

use super::{dom, ipc, serial};

#[derive(Clone, Copy)]
struct LayoutSignal(Signal<Layout>);

pub fn keep(saved: Layout) {
    let layout = create_signal(saved);
    provide_context(LayoutSignal(layout));
    // A toast at every click would be worse than forgetting, and saving a setting reports the same cause.
    let save = serial(move || async move { drop(ipc::call(SaveLayout { layout: layout.get_clone() }).await) });
    dom::after_change(*layout, save);
}

/// A signal whose value is there again at the next launch.
pub fn remembered<T: Serialize + DeserializeOwned>(key: &'static str, default: T) -> Signal<T> {
    let LayoutSignal(layout) = use_context();
    let saved = layout.with_untracked(|layout| serde_json::from_str(layout.values.get(key)?).ok());
    let signal = create_signal(saved.unwrap_or(default));
    let json = create_selector(move || signal.with(|value| serde_json::to_string(value).unwrap_or_default()));
    dom::after_change(json, move || {
        layout.update(|layout| drop(layout.values.insert(key.to_owned(), json.get_clone())))
    });
    signal
}
