//! The changes and exports that the window has under way, so that it can cancel each by its number.

use std::collections::HashMap;

use api::Event;
use engine::{CancelToken, Run};
use parking_lot::Mutex;
use tauri::{AppHandle, Manager};

use crate::window;

#[derive(Default)]
pub struct Runs(Mutex<HashMap<u32, CancelToken>>);

impl Runs {
    /// Calls are answered on several threads, so a cancel can come before its run has begun.
    pub fn token(&self, number: u32) -> CancelToken {
        self.0.lock().entry(number).or_default().clone()
    }
}

pub fn run<T>(app: &AppHandle, number: u32, work: impl FnOnce(Run<'_>) -> T) -> T {
    let runs = app.state::<Runs>();
    let progress = |progress| window::send(app, Event::Progress(progress));
    let result = work(Run { cancel: runs.token(number), progress: &progress, ..Run::default() });
    runs.0.lock().remove(&number);
    result
}
