//! The one window, which never shows anything but the app's own page.

use api::{ClickTarget, EngineEvent, Settings, Theme};
use tauri::webview::NewWindowResponse;
use tauri::{AppHandle, Emitter, LogicalSize, Manager, Url, WebviewWindow, WebviewWindowBuilder, Window};
use tauri_plugin_window_state::{AppHandleExt, StateFlags, WindowExt};

pub const LABEL: &str = "main";
/// Whether it shows is for the launch to say.
pub const REMEMBERED: StateFlags = StateFlags::SIZE.union(StateFlags::POSITION).union(StateFlags::MAXIMIZED);

pub fn open(app: &AppHandle, settings: &Settings, visible: bool) -> tauri::Result<()> {
    // The webview and the window's state would make these open to all. Without them the app only remembers less.
    for folder in
        [app.path().app_local_data_dir(), app.path().app_config_dir(), app.path().app_cache_dir()].iter().flatten()
    {
        _ = engine::private_dirs().recursive(true).create(folder);
    }
    let config = app.config().app.windows.first().ok_or(tauri::Error::WindowNotFound)?;
    let window = WebviewWindowBuilder::from_config(app, config)?
        .theme(frame_theme(settings.theme))
        // Until it has its remembered size.
        .visible(false)
        .on_navigation(is_own_page)
        .on_new_window(|_, _| NewWindowResponse::Deny)
        .build()?;
    window.restore_state(REMEMBERED)?;
    if settings.zoom.is_some() {
        set_zoom(app, settings.zoom);
    }
    if visible { window.show() } else { Ok(()) }
}

pub fn get(app: &AppHandle) -> Option<WebviewWindow> {
    app.get_webview_window(LABEL)
}

pub fn send(app: &AppHandle, event: EngineEvent) {
    crate::memory::release_soon();
    // This fails only once the window has gone.
    _ = app.emit(api::EVENT_NAME, event);
}

/// Brings it to the front, from the tray or from behind others. The window manager may refuse any of this.
pub fn raise(app: &AppHandle) {
    if let Some(window) = get(app) {
        _ = [window.show(), window.unminimize(), window.set_focus()];
    }
}

pub fn show(app: &AppHandle, target: ClickTarget) {
    send(app, EngineEvent::Show(target));
    raise(app);
}

pub fn is_focused(app: &AppHandle) -> bool {
    get(app).is_some_and(|window| window.is_focused().unwrap_or(false))
}

/// On Windows the theme that a window was built with overrules the app's, so it is the window's that is set.
pub fn set_theme(app: &AppHandle, theme: Theme) {
    get(app).map(|window| window.set_theme(frame_theme(theme)));
}

/// The least size of the window grows with it, so that the page never has less room than it is made for.
pub fn set_zoom(app: &AppHandle, percent: Option<u32>) {
    let (Some(window), Some(config)) = (get(app), app.config().app.windows.first()) else { return };
    let factor = f64::from(percent.filter(|it| api::ZOOMS.contains(it)).unwrap_or(100)) / 100.0;
    let least = config
        .min_width
        .zip(config.min_height)
        .map(|(width, height)| LogicalSize::new(width * factor, height * factor));
    _ = [window.set_zoom(factor), window.set_min_size(least)];
}

/// Leaves the app running in the tray. Returns whether it could.
pub fn put_away(window: &Window) -> bool {
    // From the tray it may be ended by a shutdown, with no orderly exit.
    _ = window.app_handle().save_window_state(REMEMBERED);
    // Hidden in full screen, it would leave an empty Space behind on macOS.
    if window.is_fullscreen().unwrap_or(false) { window.set_fullscreen(false) } else { window.hide() }.is_ok()
}

/// None follows the system.
fn frame_theme(theme: Theme) -> Option<tauri::Theme> {
    match theme {
        Theme::System => None,
        Theme::Light => Some(tauri::Theme::Light),
        Theme::Dark => Some(tauri::Theme::Dark),
    }
}

fn is_own_page(url: &Url) -> bool {
    let own = if cfg!(windows) { ("http", Some("tauri.localhost")) } else { ("tauri", Some("localhost")) };
    (url.scheme(), url.host_str()) == own && url.port().is_none()
}
