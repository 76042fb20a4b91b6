//! The browser, the line to the engine, the language and the icons. Nothing here holds any of the home.

#[macro_use]
pub mod locale;

pub mod dom;
pub mod double_click;
pub mod excerpt;
pub mod focus;
mod follow;
mod icon;
pub mod ipc;
pub mod keys;
pub mod layout;
mod serial;

pub use self::follow::follow;
pub use self::icon::Icon;
pub use self::serial::serial;
