//! What only the session bus can say or do on a Linux desktop.

use std::env;
use std::time::Duration;

use zbus::blocking::fdo::DBusProxy;
use zbus::blocking::{Connection, connection};

const PATIENCE: Duration = Duration::from_secs(2);
const NOTIFICATIONS: &str = "org.freedesktop.Notifications";

fn connect() -> zbus::Result<Connection> {
    connection::Builder::session()?.method_timeout(PATIENCE).build()
}

/// An icon can be made on any desktop, but only one with this service shows it.
pub fn has_tray() -> bool {
    let ask = || -> zbus::Result<bool> {
        Ok(DBusProxy::new(&connect()?)?.name_has_owner("org.kde.StatusNotifierWatcher".try_into()?)?)
    };
    ask().unwrap_or(false)
}

/// Whether the notification server reads a body as markup. One that does not answer is taken to.
pub fn reads_markup() -> bool {
    let ask = || -> zbus::Result<Vec<String>> {
        let (name, path) = (Some(NOTIFICATIONS), "/org/freedesktop/Notifications");
        connect()?.call_method(name, path, name, "GetCapabilities", &())?.body().deserialize()
    };
    ask().map_or(true, |capabilities| capabilities.iter().any(|it| it == "body-markup"))
}

/// Hands this launch to a running instance as the single-instance plugin would, and says whether one took it.
///
/// The plugin does so only once the toolkit is starting its threads, and exiting under those can crash libX11.
pub fn hand_over(identifier: &str) -> bool {
    let name = format!("{identifier}.SingleInstance");
    let path = format!("/{}", name.replace('.', "/"));
    let words: Vec<_> = env::args_os().map(|word| word.to_string_lossy().into_owned()).collect();
    let launch = (words, env::current_dir().unwrap_or_default().to_string_lossy().into_owned());
    connect()
        .and_then(|bus| {
            bus.call_method(Some(&*name), &*path, Some("org.SingleInstance.DBus"), "ExecuteCallback", &launch)
        })
        .is_ok()
}
