//! How the app starts, starts a second time, and stays when its window is closed.

use std::path::Path;
use std::thread;
use std::time::Duration;

use api::EngineEvent;
use clap::Parser;
use engine::Service;
use tauri::{AppHandle, Manager};

use crate::tray::Tray;
use crate::window;

/// At login the panel that holds the tray may start this much later than Moorage.
const TRAY_PATIENCE_SECONDS: u32 = 8;

/// Read, sort and tidy the conversations of DeepSeek Harness.
#[derive(Parser)]
#[command(version)]
pub struct Arguments {
    /// The DSH home to open this time
    #[arg(long, value_name = "FOLDER")]
    pub home: Option<String>,
    /// Open sample data in a scratch folder that is removed on exit
    #[arg(long, conflicts_with = "home")]
    pub demo: bool,
    /// Start in the tray, where there is one
    #[arg(long, conflicts_with = "demo")]
    pub hidden: bool,
}

impl Arguments {
    /// Exits after `--help`, `--version` or a mistake.
    pub fn read() -> Self {
        Self::try_parse().unwrap_or_else(|message| {
            #[cfg(windows)]
            crate::windows::attach_console();
            message.exit()
        })
    }
}

/// Runs in the first instance, with the command line and the working folder of one that has just given way to it.
pub fn launched_again(app: &AppHandle, words: Vec<String>, folder: String) {
    let Ok(arguments) = Arguments::try_parse_from(words) else { return };
    let app = app.clone();
    thread::spawn(move || {
        // The first instance may itself be still starting, and is then about to show.
        let Some(service) = app.try_state::<Service>() else { return };
        if let Some(typed) = arguments.home {
            let home = engine::settings::typed_path_in(Path::new(&folder), &typed);
            if let Some(opened) = service.visit(&home).transpose() {
                window::send(&app, EngineEvent::HomeOpened(opened.map(Box::new)));
            }
        }
        if !arguments.hidden {
            window::raise(&app);
        }
    });
}

pub fn stays_in_tray(app: &AppHandle) -> bool {
    !app.state::<Service>().startup().settings.quit_on_close && can_watch_from_tray(app)
}

pub fn show_unless_a_tray_comes(app: AppHandle) {
    thread::spawn(move || {
        for _ in 0..TRAY_PATIENCE_SECONDS {
            if can_watch_from_tray(&app) {
                return;
            }
            thread::sleep(Duration::from_secs(1));
        }
        window::raise(&app);
    });
}

fn can_watch_from_tray(app: &AppHandle) -> bool {
    let startup = app.state::<Service>().startup();
    startup.problem.is_none() && !startup.sample && Tray::is_visible(app)
}
