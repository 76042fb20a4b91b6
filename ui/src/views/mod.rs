//! A folder for each part of the window, with its dialogs and its stylesheet.

pub mod actions;
pub mod changes;
pub mod cleanup;
pub mod companion;
pub mod conversation;
pub mod health;
pub mod inbox;
pub mod list;
pub mod live;
pub mod palette;
pub mod reply;
pub mod requests;
pub mod review;
pub mod search;
pub mod settings;
pub mod sidebar;
pub mod table;
pub mod text;
pub mod timeline;
pub mod trash;
pub mod troubles;
pub mod versions;
pub mod welcome;
pub mod workspaces;
