//! Writes valid logs and whole homes from nothing, for the sample and for tests.
//!
//! ```
//! use moorage_dsh::compose::{HomeBuilder, Log};
//! use serde_json::json;
//!
//! let scratch = tempfile::tempdir()?;
//! let mut builder = HomeBuilder::new(scratch.path());
//! let alpha = builder.workspace("alpha")?;
//! let chat = Log::new(4, "session-chat")
//!     .cwd(&alpha)
//!     .prompt("What is here?")
//!     .tool("bash", json!({"command": "ls", "description": "List files"}), "README.md")
//!     .reply("Only a README.")
//!     .title("A look around");
//! let fork = chat.fork("session-fork").prompt("Shorter, please.").reply("A README.");
//! let home = builder.add(fork).add(chat).archive("session-fork").write()?;
//! assert!(home.session_dir(Some(&alpha), "session-chat").join("session.v4.jsonl.zstd").is_file());
//! # std::io::Result::Ok(())
//! ```
//!
//! The same calls give the same bytes. Calls in an order that no conversation can have, such as a reply before any
//! prompt, panic.

mod attachment;
mod home;
mod lineage;
mod log;
mod records;
mod stream;
mod turn;

pub use attachment::Attachment;
pub use home::HomeBuilder;
pub use log::Log;
pub use records::Cache;
use sha2::{Digest, Sha256};

/// When a log is created unless told otherwise, in milliseconds since the epoch.
pub const START: i64 = 1_790_000_000_000;

/// A UUID that looks random and depends on `seed` alone.
pub fn uuid(seed: &str) -> String {
    let digest = Sha256::digest(seed);
    uuid::Builder::from_random_bytes(std::array::from_fn(|index| digest[index])).into_uuid().to_string()
}
