//! The modal dialogs. One is open at a time.

mod move_to;
mod rename;
mod report;

use std::rc::Rc;

use api::{Report, Session};
use sycamore::prelude::*;

use self::move_to::MoveTo;
use self::rename::Rename;
use self::report::ReportDialog;
use crate::actions::Targets;
use crate::live::{CompanionOffer, ConfirmClosed};
use crate::settings::SettingsDialog;
use crate::state::App;

#[derive(Clone)]
pub enum Dialog {
    Settings,
    CompanionOffer,
    ConfirmClosed,
    Rename(Rc<Session>),
    MoveTo(Targets),
    Report(Report),
}

#[component]
pub fn Dialogs() -> View {
    let app: App = use_context();
    view! {
        (app.dialog.get_clone().map(|dialog| match dialog {
            Dialog::Settings => view! { SettingsDialog() },
            Dialog::CompanionOffer => view! { CompanionOffer() },
            Dialog::ConfirmClosed => view! { ConfirmClosed() },
            Dialog::Rename(session) => view! { Rename(session=session) },
            Dialog::MoveTo(sessions) => view! { MoveTo(sessions=sessions) },
            Dialog::Report(report) => view! { ReportDialog(report=report) },
        }))
    }
}
