//! What a repair needs to try the rules on one event at a time.

pub use super::breach::{Breach, Correction, Excuse, Refuser};
pub use super::calls::{Calls, NOT_STARTED};
pub use super::checker::Checker;
pub use super::content::{blocks as content_blocks, judge as judge_content};
pub use super::early::Converter;
pub use super::event::{EventTree, is_surface};
pub use super::lifecycle::{EventRole, Move, Phase};
pub use super::limits::excess;
pub use super::scan::{Scan, is_header};
pub use super::seed::is_seed_marker;
pub use super::shapes::judge_header;
pub use super::surface::{NodeKind, range_keys};
pub use super::tree::{Json, hash, inspect};
pub use super::vocabulary::knows;
