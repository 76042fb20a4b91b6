//! What the window and the command line ask of the engine, and what they get back.
//!
//! Everything here is plain serde data and builds for wasm. Times are epoch milliseconds and sizes are bytes.

mod calls;
mod change;
mod code;
mod erasure;
mod fold;
mod health;
mod history;
mod ids;
mod library;
mod live;
mod problem;
mod search;
mod settings;
mod title;
mod transcript;
mod trouble;
mod versions;

pub use calls::*;
pub use change::*;
pub use code::*;
pub use erasure::*;
pub use fold::*;
pub use health::*;
pub use history::*;
pub use ids::*;
pub use library::*;
pub use live::*;
pub use problem::*;
pub use search::*;
pub use settings::*;
pub use title::*;
pub use transcript::*;
pub use trouble::*;
pub use versions::*;
