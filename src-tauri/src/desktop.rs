//! The clipboard, the file manager, the browser and the file dialogs. Each of these blocks.

use std::path::PathBuf;

use api::{Code, Problem};
use tauri::{AppHandle, Manager, Wry};
use tauri_plugin_clipboard_manager::ClipboardExt;
use tauri_plugin_dialog::{DialogExt, FileDialogBuilder};
use tauri_plugin_opener::OpenerExt;

pub fn copy(app: &AppHandle, text: &str) -> Result<(), Problem> {
    app.clipboard().write_text(text).map_err(|error| Problem::from(Code::NoClipboard).because(error))
}

pub fn reveal(app: &AppHandle, paths: &[PathBuf]) -> Result<(), Problem> {
    let Some(first) = paths.first() else { return Ok(()) };
    app.opener().reveal_items_in_dir(paths).map_err(|error| Problem::from(Code::NoFileManager).at(first).because(error))
}

pub fn open_link(app: &AppHandle, url: &str) -> Result<(), Problem> {
    // Parsing also escapes the quotes and spaces that a launcher's command line could take for its own.
    let link = tauri::Url::parse(url).ok().filter(|link| api::is_openable_link(link.as_str()));
    let link = link.ok_or_else(|| Problem::from(Code::LinkRefused).because(url))?;
    app.opener().open_url(link, None::<&str>).map_err(|error| Problem::from(Code::NoBrowser).because(error))
}

pub fn open_dsh(app: &AppHandle, address: &str) -> Result<(), Problem> {
    let address = tauri::Url::parse(address).map_err(|_| Code::DshAddressUnknown)?;
    // The launcher's error quotes its command line, and so DSH's login token.
    app.opener().open_url(address, None::<&str>).map_err(|_| Code::NoBrowser.into())
}

pub fn pick_folder(app: &AppHandle, title: &str) -> Option<String> {
    file_dialog(app, title, None).blocking_pick_folder().map(|folder| folder.to_string())
}

/// It starts in `folder`, or else in the user's own.
pub fn file_dialog(app: &AppHandle, title: &str, folder: Option<PathBuf>) -> FileDialogBuilder<Wry> {
    let mut dialog = app.dialog().file().set_title(title);
    if let Some(folder) = folder.filter(|it| it.is_dir()).or_else(|| app.path().home_dir().ok()) {
        dialog = dialog.set_directory(folder);
    }
    match crate::window::get(app) {
        Some(window) => dialog.set_parent(&window),
        None => dialog,
    }
}
