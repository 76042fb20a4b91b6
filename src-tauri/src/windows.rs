//! What the app needs of Windows before it has a window.
#![expect(unsafe_code, reason = "the standard library has no console or message box")]

use windows_registry::{CURRENT_USER, HSTRING};
use windows_sys::Win32::System::Console::{ATTACH_PARENT_PROCESS, AttachConsole};
use windows_sys::Win32::UI::WindowsAndMessaging::{MB_ICONERROR, MessageBoxW};

use crate::words::Words;

/// A windowed program starts with no console to print to.
pub fn attach_console() {
    // SAFETY: it takes no pointer, and fails harmlessly where the parent has no console.
    unsafe { AttachConsole(ATTACH_PARENT_PROCESS) };
}

/// Windows shows no notification under a name that it does not know, and only the installer's shortcut would tell it.
pub fn register_name(identifier: &str) {
    let key = CURRENT_USER.create(format!(r"Software\Classes\AppUserModelId\{identifier}"));
    // Without it the app only notifies less.
    _ = key.and_then(|key| key.set_string("DisplayName", "Moorage"));
}

/// Says what to install, and exits, if the page cannot be shown.
pub fn require_webview() {
    if tauri::webview_version().is_ok() {
        return;
    }
    let words = Words::new(engine::settings::load().unwrap_or_default().language);
    let message = t!(words, "webview-missing");
    attach_console();
    eprintln!("{message}");
    let [title, text] = ["Moorage", &message].map(HSTRING::from);
    // SAFETY: both strings end in NUL and outlive the call.
    unsafe { MessageBoxW(std::ptr::null_mut(), text.as_ptr(), title.as_ptr(), MB_ICONERROR) };
    std::process::exit(1);
}
