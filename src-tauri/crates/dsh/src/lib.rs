//! What DeepSeek Harness (DSH) defines: its logs in formats v0 to v4, its record files, its lease and its processes.
//!
//! Differences between formats end here: other crates ask [`mod@format`], [`content`] and [`records`], and neither
//! compare a format with a number nor look into DSH's JSON. Nothing in this crate changes an existing home; it reads,
//! and says what bytes a change consists of.
//!
//! # From a home to what a reader sees
//!
//! A [`Home`] names DSH's files, and [`sessions`] finds the directory of each conversation. That holds a
//! [`log::Log`] for each format in which the conversation was written. A log is then read in layers:
//!
//! 1. [`log::Reader`] decodes frames into lines. The first is the [`log::Header`].
//! 2. [`log::Events`] parses each of the others into a [`log::Event`], or reports [`log::Damage`].
//! 3. [`log::Summary`] folds the events into what a list shows, and marks where each page starts.
//! 4. [`log::Message`] is what one event says, whatever its format.
//! 5. [`log::entries`] applies what plugins replaced, pairs tool calls with their results, and gives each
//!    [`log::entries::Entry`] its place. The transcript and search both read from it.
//!
//! # Judging and making logs
//!
//! [`validity`] checks a log against each [`validity::Rule`] and lists the [`validity::Violation`]s. [`repair`] turns
//! them into a [`repair::Diagnosis`] of [`repair::Fault`]s, and works out the mended bytes. [`branch`] cuts a log at
//! one of its [`branch::Turns`] and writes a new one. [`log::Rewrite`] changes a header or a title.
//!
//! # Around the logs
//!
//! [`records`] reads and edits the [`records::Registry`] of workspaces, the cache of titles and the ratings.
//! [`config`], [`presets`], [`startup`] and [`release`] say how DSH is set up, whether it can start and which one it
//! is. [`host`] finds its processes, and [`lease`] says which conversations they hold.

pub mod branch;
mod bulk;
pub mod config;
pub mod content;
mod encoding;
mod error;
pub mod folders;
pub mod format;
pub mod home;
pub mod host;
pub mod image;
mod inbox;
mod interruption;
pub mod json;
pub mod lease;
pub mod log;
pub mod naming;
pub mod paths;
pub mod presets;
pub mod profiles;
pub mod records;
pub mod release;
pub mod repair;
pub mod sessions;
pub mod spill;
pub mod startup;
pub mod tools;
pub mod validity;
#[cfg(windows)]
mod windows;
mod yaml;

pub use encoding::Encoding;
pub use error::{At, Error, Result, list_dir};
pub use home::Home;
