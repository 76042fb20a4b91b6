//! Parts that know nothing about conversations.

mod button;
mod field;
mod icon;
mod menu;
mod modal;
mod notice;
mod picker;
mod question;
mod toast;
mod viewport;

pub use button::{icon_button, row_button, text_button};
pub use field::{focus_field, folder_field, search_field, select_all_box};
pub use icon::Icon;
pub use menu::{Menu, MenuItem, MenuLayer};
pub use modal::{Modal, modal_layer};
pub use notice::{empty_state, loading, problem_notice, success, warning};
pub use picker::{Section, picker};
pub use question::{Question, QuestionLayer};
pub use toast::{Toast, ToastLayer, Tone, is_busy};
pub use viewport::Viewport;
