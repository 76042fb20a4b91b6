//! What DeepSeek Harness (DSH) defines: its logs in formats v0 to v4, its record files, its lease and its processes.
//!
//! Differences between formats end here. Nothing in this crate changes an existing home; it reads, and says what
//! bytes a change consists of.

pub mod compose;
mod encoding;
pub mod home;
pub mod naming;

pub use encoding::Encoding;
pub use home::Home;
