//! The shell: the window and what only the desktop can do. Everything about conversations is the engine's.

#![windows_subsystem = "windows"]

mod calls;
mod desktop;
mod homes;
mod window;

use clap::Parser;
use tauri::{AppHandle, Manager, RunEvent};

use crate::homes::Homes;

/// Read, sort and tidy the conversations of DeepSeek Harness.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    /// The DSH home to open this time
    #[arg(long, value_name = "FOLDER")]
    home: Option<String>,
    /// Open sample data in a scratch folder that is removed on exit
    #[arg(long, conflicts_with = "home")]
    demo: bool,
}

fn main() -> tauri::Result<()> {
    let arguments = Arguments::parse();
    let app = tauri::Builder::default()
        .plugin(tauri_plugin_clipboard_manager::init())
        .plugin(tauri_plugin_dialog::init())
        .plugin(tauri_plugin_opener::Builder::new().open_js_links_on_click(false).build())
        .invoke_handler(tauri::generate_handler![calls::call])
        .setup(move |app| {
            let homes = Homes::launch(app.handle().clone(), arguments.home.as_deref(), arguments.demo);
            let theme = homes.startup().settings.theme;
            app.manage(homes);
            tauri::async_runtime::spawn(exit_on_signal(app.handle().clone()));
            Ok(window::open(app.handle(), theme)?)
        })
        .build(tauri::generate_context!())?;
    app.run(|app, event| {
        // Tauri ends the process without dropping its state.
        if let RunEvent::Exit = event {
            app.state::<Homes>().close();
        }
    });
    Ok(())
}

/// Makes Ctrl+C and a logout an orderly exit, which removes the sample's scratch folder.
async fn exit_on_signal(app: AppHandle) -> std::io::Result<()> {
    #[cfg(unix)]
    let mut terminate = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())?;
    #[cfg(windows)]
    let mut terminate = tokio::signal::windows::ctrl_shutdown()?;
    tokio::select! {
        interrupt = tokio::signal::ctrl_c() => interrupt?,
        _ = terminate.recv() => {}
    }
    app.exit(0);
    Ok(())
}
