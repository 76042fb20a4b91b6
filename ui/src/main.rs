//! Moorage's window. It knows the `api` crate and nothing behind it.
//!
//! The modules below are its floors, and each uses only those before it.
//!
//! - [`App`](model::App) is a `Copy` handle on the signals that views share: the library, the queue, the
//!   [`MainPane`](model::Route), and the toast, menu and [`Dialog`](model::Dialog) that are open. It keeps them current
//!   through [`ipc::call`](ground::ipc::call).
//! - A view takes `App` from its context and draws what it reads there. It leads to another page by setting the
//!   route, and opens a dialog of its own by setting `App::dialog`. It may embed another view, but never in a circle.
//! - A [`MenuItem`](model::MenuItem) is one command. While a view is shown it [`offer`](commands::offer)s its commands,
//!   which gives them to the palette and to the shortcuts.
//! - [`Window`] starts all this, hands the engine's events to the model, and draws the page that the route names.
//!
//! A click on Archive runs a [`RowAction`](commands::RowAction), which goes to
//! [`changes::request`](views::changes::request) as an [`api::Change`]. The report becomes a toast, `App` fetches what
//! has changed in the library, and the rows that read it are drawn again.
//!
//! A signal's `with` borrows the whole reactive graph. Building a view or setting a signal inside it panics.

#[macro_use]
mod ground;

mod model;

mod widgets;

mod commands;

mod views;

mod shell;

#[cfg(test)]
#[path = "../../src-tauri/crates/api/src/fixtures.rs"]
mod fixtures;

use sycamore::prelude::*;

use self::ground::ipc;
use self::shell::{Window, crash};

fn main() {
    crash::report_panics();
    wasm_bindgen_futures::spawn_local(async {
        let layout = ipc::call(api::GetLayout {}).await.unwrap_or_default();
        sycamore::render(|| view! { Window(layout=layout) });
    });
}
