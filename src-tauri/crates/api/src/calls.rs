//! The contract between the window and the shell: every request with its reply, and every event.
//!
//! A request names a conversation by id. None makes the shell open or reveal a path of the window's choosing.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Change, HistoryItem, Library, Outline, Page, Progress, Report, Status, TrashItem};

/// A request, tied to the type of its reply.
pub trait Call: Into<Request> {
    type Reply: Serialize + DeserializeOwned;
}

macro_rules! calls {
    ($($(#[$doc:meta])* $name:ident { $($field:ident: $type:ty),* } -> $reply:ty;)*) => {
        $(
            $(#[$doc])*
            #[derive(Debug, Clone, Serialize, Deserialize)]
            pub struct $name { $(pub $field: $type),* }

            impl Call for $name {
                type Reply = $reply;
            }

            impl From<$name> for Request {
                fn from(call: $name) -> Self {
                    Self::$name(call)
                }
            }
        )*

        #[derive(Debug, Clone, Serialize, Deserialize)]
        pub enum Request { $($name($name)),* }
    };
}

calls! {
    /// The conversations that changed after revision `since`; 0 asks for all of them.
    GetLibrary { since: u64 } -> Library;
    GetStatus {} -> Status;
    /// How a conversation divides into pages.
    GetOutline { id: String } -> Outline;
    GetPage { id: String, page: usize } -> Page;
    /// The same entry as on its page, with no text clipped.
    GetWholeEntry { id: String, page: usize, entry: usize } -> crate::Entry;
    /// An attached image as a `data:` URL.
    GetImage { attachment: String } -> String;
    /// What a change would do. Writes nothing.
    Preview { change: Change } -> Report;
    Apply { change: Change } -> Report;
    /// Stops the change in progress and takes back what it has done so far.
    Cancel {} -> ();
    /// Newest first.
    GetHistory {} -> Vec<HistoryItem>;
    /// Newest first.
    GetTrash {} -> Vec<TrashItem>;
}

/// What the engine announces by itself.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Event {
    /// The library has a newer revision. The history and the trash may have changed with it.
    LibraryChanged,
    StatusChanged(Status),
    Progress(Progress),
}
