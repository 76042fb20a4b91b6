//! What DeepSeek Harness (DSH) defines: its logs in formats v0 to v4, its record files, its lease and its processes.
//!
//! Differences between formats end here. Nothing in this crate changes an existing home; it reads, and says what
//! bytes a change consists of.

pub mod branch;
mod bulk;
pub mod config;
pub mod content;
mod encoding;
mod error;
pub mod format;
pub mod home;
pub mod host;
pub mod image;
mod inbox;
pub mod json;
pub mod lease;
pub mod log;
pub mod naming;
pub mod paths;
pub mod presets;
pub mod records;
pub mod release;
pub mod repair;
pub mod sessions;
pub mod spill;
pub mod startup;
pub mod validity;
mod yaml;

pub use encoding::Encoding;
pub use error::{At, Error, Result, list_dir};
pub use home::Home;
