//! What a model or a program wrote, as a tree of [`Node`]s. The source can choose text, but never a tag, an address
//! to load or a script.
//!
//! The window makes DOM nodes of the tree and the export makes HTML, and search reads the text that it shows. It builds
//! for wasm.

pub mod ansi;
mod arguments;
pub mod diff;
pub mod highlight;
pub mod markdown;
mod math;
mod node;
mod paths;

pub use arguments::arguments;
pub use math::{Formula, typeset};
pub use node::{Kind, Node, text_of};
