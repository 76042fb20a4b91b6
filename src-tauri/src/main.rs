//! The shell: the window and what only the desktop can do. Everything about conversations is the engine's.
//!
//! The page's one command ([`calls`]) hands each request to the engine's [`Service`]. That calls back through
//! [`desktop::Shell`] for a dialog or the clipboard, and with its events, which go to the page, the [`Tray`] and the
//! [`Notifier`].

#![windows_subsystem = "windows"]

#[macro_use]
mod words;

mod autostart;
mod calls;
mod desktop;
mod launch;
mod memory;
mod notifications;
#[cfg(target_os = "linux")]
mod nvidia;
#[cfg(target_os = "linux")]
mod session_bus;
mod tray;
mod window;
#[cfg(windows)]
mod windows;

use std::sync::Arc;

use engine::Service;
use launch::Arguments;
use notifications::Notifier;
use tauri::{Manager, RunEvent, WindowEvent};
use tray::Tray;

fn main() -> tauri::Result<()> {
    let arguments = Arguments::read();
    logfile::start("window");
    #[cfg(target_os = "linux")]
    nvidia::work_around();
    memory::limit_hoarding();
    let mut context = tauri::generate_context!();
    if arguments.demo {
        // An instance of its own, so that a look at the sample never ends the watch on a real home.
        context.config_mut().identifier.push_str(".demo");
    }
    #[cfg(windows)]
    {
        windows::register_name(&context.config().identifier);
        windows::require_webview();
    }
    #[cfg(target_os = "linux")]
    if session_bus::hand_over(&context.config().identifier) {
        return Ok(());
    }
    let window_state = tauri_plugin_window_state::Builder::new();
    let app = tauri::Builder::default()
        .plugin(tauri_plugin_single_instance::init(launch::launched_again))
        .plugin(tauri_plugin_notification::init())
        .plugin(tauri_plugin_clipboard_manager::init())
        .plugin(tauri_plugin_dialog::init())
        .plugin(tauri_plugin_opener::Builder::new().open_js_links_on_click(false).build())
        .plugin(window_state.with_state_flags(window::REMEMBERED).skip_initial_state(window::LABEL).build())
        .invoke_handler(tauri::generate_handler![calls::call])
        .on_window_event(|window, event| {
            if let WindowEvent::CloseRequested { api, .. } = event
                && launch::stays_in_tray(window.app_handle())
                && window::put_away(window)
            {
                api.prevent_close();
            }
        })
        .setup(move |app| {
            let (notifier, notices) = Notifier::new();
            let (tray, refreshes) = Tray::new();
            app.manage(notifier);
            app.manage(tray);
            let desktop = Arc::new(desktop::Shell(app.handle().clone()));
            let service = Service::start(desktop, arguments.home.as_deref(), arguments.demo);
            let settings = service.startup().settings;
            app.manage(service);
            #[cfg(unix)]
            tauri::async_runtime::spawn(exit_on_signal(app.handle().clone()));
            window::open(app.handle(), &settings, !arguments.hidden)?;
            notifications::start(app.handle(), notices)?;
            tray::start(app.handle(), refreshes);
            if arguments.hidden {
                launch::show_unless_a_tray_comes(app.handle().clone());
            }
            Ok(())
        })
        .build(context)?;
    app.run(|app, event| {
        #[cfg(target_os = "macos")]
        if let RunEvent::Reopen { .. } = event {
            window::raise(app);
        }
        // Tauri ends the process without dropping its state.
        if let RunEvent::Exit = event {
            app.state::<Service>().close();
        }
    });
    Ok(())
}

/// Makes Ctrl+C and a logout an orderly exit, which removes the sample's scratch folder.
#[cfg(unix)]
async fn exit_on_signal(app: tauri::AppHandle) -> std::io::Result<()> {
    let mut terminate = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())?;
    tokio::select! {
        interrupt = tokio::signal::ctrl_c() => interrupt?,
        _ = terminate.recv() => {}
    }
    app.exit(0);
    Ok(())
}
