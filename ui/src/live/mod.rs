//! Working beside a running DSH: what it is doing, what waits for it, and what it needs from the user.

mod commands;
mod companion;
mod held_back;
mod marks;
mod needs_you;
mod queue;
pub mod wording;

pub use self::commands::{menu_items, stop_turns};
pub use self::companion::{CompanionOffer, CompanionSetting, commands};
pub use self::held_back::{HeldBack, StopRunning, spared};
pub use self::marks::{HeaderMarks, LiveStrips, row_marks};
pub use self::needs_you::{NeedsYou, needs_you_count};
pub use self::queue::{ConfirmClosed, QueuePage, heading_of};
