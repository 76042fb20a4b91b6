//! The background jobs that are failing. The watcher starts before the page does, so its last word is kept here.

use api::Trouble;
use parking_lot::Mutex;

#[derive(Default)]
pub struct Troubles(Mutex<Vec<Trouble>>);

impl Troubles {
    pub fn get(&self) -> Vec<Trouble> {
        self.0.lock().clone()
    }

    pub fn set(&self, troubles: &[Trouble]) {
        *self.0.lock() = troubles.to_vec();
    }
}
