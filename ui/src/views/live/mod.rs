//! Working beside a running DSH: what it is doing, what waits for it, and what it needs from the user.

mod commands;
mod marks;
mod needs_you;
mod queue;

pub use self::commands::menu_items;
pub use self::marks::{HeaderMarks, LiveStrips, row_marks};
pub use self::needs_you::{NeedsYou, needs_you_count};
pub use self::queue::QueuePage;
