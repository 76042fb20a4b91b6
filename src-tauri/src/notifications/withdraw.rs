//! Takes a notification back once its requests are answered, where the system allows that.

use std::sync::atomic::{AtomicI32, Ordering};

use api::{GetWaits, SessionId};
use engine::Service;
use parking_lot::Mutex;
use tauri::{AppHandle, Manager};

/// Each by its conversation and the time at which it was asked.
type Requests = Vec<(SessionId, i64)>;

#[derive(Default)]
pub struct Sent {
    last_id: AtomicI32,
    /// Each notification that tells of requests alone, with the conversation and the time of each.
    asking: Mutex<Vec<(i32, Requests)>>,
}

impl Sent {
    pub fn next_id(&self) -> i32 {
        self.last_id.fetch_add(1, Ordering::Relaxed) + 1
    }

    pub fn add(&self, id: i32, requests: Vec<(SessionId, i64)>) {
        if !requests.is_empty() {
            self.asking.lock().push((id, requests));
        }
    }

    pub fn has_requests(&self) -> bool {
        !self.asking.lock().is_empty()
    }

    pub fn withdraw_answered(&self, app: &AppHandle) {
        // One that is sent from here on may tell of a request that these waits do not have yet.
        let known: Vec<_> = self.asking.lock().iter().map(|(id, _)| *id).collect();
        let Ok(waits) = app.state::<Service>().engine().and_then(|it| it.ask(GetWaits { afresh: false })) else {
            return;
        };
        let waits_on =
            |(id, at): &(SessionId, i64)| waits.requests.iter().any(|it| (&it.session_id, it.asked_at) == (id, *at));
        let mut asking = self.asking.lock();
        let answered = asking.extract_if(.., |(id, requests)| known.contains(id) && !requests.iter().any(waits_on));
        let answered: Vec<_> = answered.map(|(id, _)| id).collect();
        let is_last = asking.is_empty();
        drop(asking);
        if !answered.is_empty() {
            withdraw(app, answered, is_last);
        }
    }
}

/// On macOS the library does nothing.
#[cfg(not(windows))]
fn withdraw(app: &AppHandle, ids: Vec<i32>, _: bool) {
    _ = tauri_plugin_notification::NotificationExt::notification(app).remove_active(ids);
}

/// The library gives a toast no tag, so all go together once no request waits. The inbox keeps what the others told.
#[cfg(windows)]
fn withdraw(app: &AppHandle, _: Vec<i32>, is_last: bool) {
    if is_last {
        let history = ::windows::UI::Notifications::ToastNotificationManager::History();
        _ = history.and_then(|history| history.ClearWithId(&app.config().identifier.as_str().into()));
    }
}
