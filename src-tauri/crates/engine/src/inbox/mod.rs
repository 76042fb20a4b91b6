//! Running agents from outside DSH: what waits for the user, what is unread, and answering and replying.

mod glimpse;
mod notices;
mod replies;
mod requests;
mod unread;

pub use glimpse::glimpse;
pub use notices::Notices;
pub use replies::Replies;
pub use requests::Requests;
pub use unread::{Unread, news_of};
