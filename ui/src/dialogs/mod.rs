//! The modal dialogs. One is open at a time.

mod move_to;
mod rename;
mod report;
mod workspaces;

use std::rc::Rc;

use api::{Finding, Report, Session};
use sycamore::prelude::*;

use self::move_to::MoveTo;
use self::rename::Rename;
use self::report::ReportDialog;
pub use self::report::{outcomes, result_list};
pub use self::workspaces::workspace_picker;
use crate::actions::Targets;
use crate::cleanup::{ConfirmErase, Erasing, Verified};
use crate::commands::{Palette, ShortcutList};
use crate::health::{Relink, Relinking, Repair};
use crate::live::{CompanionOffer, ConfirmClosed, HeldBack, StopRunning};
use crate::settings::{SettingsDialog, SettingsPage};
use crate::state::App;
use crate::trash::{Conflict, ResolveConflict, Retention};
use crate::versions::ContinueDialog;

#[derive(Clone)]
pub enum Dialog {
    Palette,
    Shortcuts,
    Settings(SettingsPage),
    CompanionOffer,
    ConfirmClosed,
    StopRunning(HeldBack),
    Rename(Rc<Session>),
    MoveTo(Targets),
    Continue(Rc<Session>),
    Report(Report),
    Erase(Erasing),
    Erased { report: Report, cancelled_too_late: bool },
    RestoreConflicts(Vec<Conflict>),
    Retention,
    Repair(Vec<Finding>),
    Relink(Relinking),
}

#[component]
pub fn Dialogs() -> View {
    let app: App = use_context();
    view! {
            (app.dialog.get_clone().map(|dialog| match dialog {
                Dialog::Palette => view! { Palette() },
                Dialog::Shortcuts => view! { ShortcutList() },
                Dialog::Settings(page) => view! { SettingsDialog(page=page) },
                Dialog::CompanionOffer => view! { CompanionOffer() },
                Dialog::ConfirmClosed => view! { ConfirmClosed() },
                Dialog::StopRunning(held) => view! { StopRunning(held=held) },
                Dialog::Rename(session) => view! { Rename(session=session) },
                Dialog::MoveTo(sessions) => view! { MoveTo(sessions=sessions) },
                Dialog::Continue(session) => view! { ContinueDialog(session=session) },
                Dialog::Report(report) => view! { ReportDialog(report=report) },
                Dialog::Erase(erasing) => view! { ConfirmErase(erasing=erasing) },
                Dialog::Erased { report, cancelled_too_late } => {
     view! { Verified(report=report, cancelled_too_late=cancelled_too_late) }
    }
                Dialog::RestoreConflicts(conflicts) => view! { ResolveConflict(conflicts=conflicts) },
                Dialog::Retention => view! { Retention() },
                Dialog::Repair(findings) => view! { Repair(findings=findings) },
                Dialog::Relink(relinking) => view! { Relink(relinking=relinking) },
            }))
        }
}
