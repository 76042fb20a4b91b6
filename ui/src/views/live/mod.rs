//! Working beside a running DSH: what it is doing, what waits for it, and what it needs from the user.

mod commands;
mod marks;
mod queue;

pub use self::commands::{menu_items, open_in_dsh};
pub use self::marks::{HeaderMarks, LiveStrips, draw_mark, heading_mark, row_mark};
pub use self::queue::{QueuePage, queue_card};
