//! The one command that the window can call.

use api::{Call, Code, Problem, Request};
use engine::{Mode, Run};
use tauri::ipc::Response;
use tauri::{AppHandle, Manager};

use crate::homes::Homes;
use crate::notifications::Notifier;
use crate::runs::{self, Runs};
use crate::tray::Tray;
use crate::troubles::Troubles;
use crate::{autostart, desktop, export, launch, memory, window};

/// The reply is MessagePack, which the window's wasm reads without JavaScript parsing it first.
#[tauri::command]
pub async fn call(app: AppHandle, request: Request) -> Result<Response, Problem> {
    let answer = tauri::async_runtime::spawn_blocking(move || answer(&app, request));
    let answer = answer.await;
    memory::release_soon();
    answer.map_err(internal)?.map(Response::new)
}

fn answer(app: &AppHandle, request: Request) -> Result<Vec<u8>, Problem> {
    let homes = app.state::<Homes>();
    match request {
        Request::GetLibrary(call) => reply(&call, homes.engine()?.library(call.since)),
        Request::GetFirstRows(call) => reply(&call, homes.engine()?.first_rows(&call.folded)),
        Request::GetStatus(call) => reply(&call, homes.engine()?.status()),
        Request::GetOutline(call) => reply(&call, homes.engine()?.outline(&call.id)?),
        Request::GetPage(call) => reply(&call, homes.engine()?.page(&call.id, call.page)?),
        Request::GetWholeEntry(call) => reply(&call, homes.engine()?.whole_entry(&call.id, call.page, call.entry)?),
        Request::GetImage(call) => reply(&call, homes.engine()?.image(&call.attachment)?),
        Request::GetTurns(call) => reply(&call, homes.engine()?.turns(&call.id)?),
        Request::Compare(call) => reply(&call, homes.engine()?.compare(&call.left, &call.right)?),
        Request::GetPresets(call) => reply(&call, homes.engine()?.presets()),
        Request::GetWaitingPrompts(call) => reply(&call, homes.engine()?.waiting_prompts(&call.id)?),
        Request::SendPrompts(call) => reply(&call, homes.engine()?.send_prompts(&call.id, &Run::default())?),
        Request::Search(call) => reply(&call, homes.engine()?.search(&call.query)?),
        Request::FindIn(call) => reply(&call, homes.engine()?.find_in(&call.id, &call.text)?),
        Request::GetIndexState(call) => reply(&call, homes.engine()?.index_state()),
        Request::RetryIndexing(call) => {
            homes.engine()?.retry_indexing();
            reply(&call, ())
        }
        Request::GetTroubles(call) => reply(&call, app.state::<Troubles>().get()),
        Request::Preview(call) => {
            let run = Run { mode: Mode::Preview, stop_running: call.stop_running, ..Run::default() };
            reply(&call, homes.engine()?.change(&call.change, &run)?)
        }
        Request::Apply(call) => {
            let (engine, stop_running) = (homes.engine()?, call.stop_running);
            reply(&call, runs::run(app, call.run, |run| engine.change(&call.change, &Run { stop_running, ..run }))?)
        }
        Request::Cancel(call) => {
            app.state::<Runs>().token(call.run).cancel();
            reply(&call, ())
        }
        Request::GetHistory(call) => reply(&call, homes.engine()?.history()?),
        Request::GetHealth(call) => {
            let engine = homes.engine()?;
            if call.afresh {
                engine.doubt_earlier_checks();
            }
            reply(&call, engine.health()?)
        }
        Request::GetTrash(call) => reply(&call, homes.engine()?.trash()?),

        Request::GetQueue(call) => reply(&call, homes.engine()?.queue()?),
        Request::CancelQueued(call) => {
            reply(&call, homes.engine()?.cancel_queued(&call.ids, call.item, &Run::default())?)
        }
        Request::RunQueue(call) => reply(&call, homes.engine()?.run_queue(true, &Run::default())?),
        Request::LetStopRunning(call) => reply(&call, homes.engine()?.let_stop_running(call.item)?),
        Request::AssureDshIsClosed(call) => {
            homes.engine()?.assure_dsh_is_closed();
            reply(&call, ())
        }
        Request::SetCompanion(call) => {
            let engine = homes.engine()?;
            if call.installed { engine.install_companion() } else { engine.remove_companion() }?;
            reply(&call, engine.status())
        }
        Request::Release(call) => {
            let run = Run { stop_running: call.stop_running, ..Run::default() };
            reply(&call, homes.engine()?.release(&call.id, &run)?)
        }
        Request::StopTurn(call) => reply(&call, homes.engine()?.stop_turn(&call.id, &Run::default())?),
        Request::OpenDsh(call) => reply(&call, desktop::open_dsh(app, &homes.engine()?.dsh_address()?)?),
        Request::SetShown(call) => {
            app.state::<Notifier>().set_shown(call.id.clone());
            reply(&call, ())
        }
        Request::GetBackground(call) => reply(&call, launch::background(app)?),
        Request::SetStartAtLogin(call) => reply(&call, autostart::set(call.on)?),
        Request::ResumeNotifications(call) => {
            app.state::<Notifier>().set_paused(false);
            app.state::<Tray>().refresh();
            reply(&call, ())
        }

        Request::GetStartup(call) => reply(&call, homes.startup()),
        Request::SaveSettings(call) => {
            window::set_theme(app, call.settings.theme);
            reply(&call, homes.save_settings(call.settings.clone())?)
        }
        Request::GetLayout(call) => reply(&call, engine::settings::load_layout()?),
        Request::SaveLayout(call) => reply(&call, engine::settings::save_layout(&call.layout)?),
        Request::CheckHome(call) => reply(&call, engine::settings::check_home(&call.path)?),
        Request::PickFolder(call) => reply(&call, desktop::pick_folder(app, &call.title)),
        Request::OpenHome(call) => reply(&call, homes.open(&call.path)?),
        Request::OpenSample(call) => reply(&call, homes.open_sample()?),
        Request::CopyText(call) => reply(&call, desktop::copy(app, &call.text)?),
        Request::Reveal(call) => {
            let engine = homes.engine()?;
            let directories: Result<Vec<_>, _> = call.ids.iter().map(|id| engine.directory_of(id)).collect();
            reply(&call, desktop::reveal(app, &directories?)?)
        }
        Request::Export(call) => reply(&call, export::export(app, &call.ids, call.run)?),
        Request::RevealExport(call) => reply(&call, export::reveal_latest(app)?),
        Request::GetDiagnostics(call) => {
            let webview = tauri::webview_version().unwrap_or_else(|_| "unknown".to_owned());
            let no_home =
                |it: Problem| format!("Moorage: {}\nHome: {}\n", env!("CARGO_PKG_VERSION"), <&str>::from(it.code));
            reply(&call, format!("{}Webview: {webview}\n", homes.engine().map_or_else(no_home, |it| it.diagnostics())))
        }
        Request::RevealLog(call) => reply(&call, desktop::reveal(app, &[logfile::path()?])?),
        Request::OpenLink(call) => reply(&call, desktop::open_link(app, &call.url)?),
    }
}

/// Takes the call so that the compiler checks the reply against the type that the window expects.
fn reply<C: Call>(_: &C, reply: C::Reply) -> Result<Vec<u8>, Problem> {
    rmp_serde::to_vec(&reply).map_err(internal)
}

fn internal(error: impl ToString) -> Problem {
    Problem::from(Code::Internal).because(error)
}
