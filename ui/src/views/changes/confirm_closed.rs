//! The user's word that DSH is closed, where Moorage cannot see that.

use api::AssureDshIsClosed;
use sycamore::prelude::*;

use crate::ground::ipc;
use crate::model::{App, Dialog};
use crate::views::changes;
use crate::widgets::Modal;

pub fn confirm_closed_dialog() -> Dialog {
    Dialog::new(|| view! { ConfirmClosed() })
}

#[component]
fn ConfirmClosed() -> View {
    let app: App = use_context();
    let close = move || app.dialog.set(None);
    let is_second = app.status.with_untracked(|status| status.connected);
    let confirm = move |_| {
        app.attempt(async move {
            ipc::call(AssureDshIsClosed {}).await?;
            changes::run_queue(app).await
        });
        close();
    };
    view! {
        Modal(title=move || if is_second { t!("second-heading") } else { t!("closed-heading") }, close=close) {
            p { (if is_second { t!("second-why") } else { t!("closed-why") }) }
            div(class="modal-buttons") {
                button(class="button", on:click=move |_| close()) { (t!("closed-no")) }
                button(class="button primary", on:click=confirm) {
                    (if is_second { t!("second-no") } else { t!("closed-yes") })
                }
            }
        }
    }
}
