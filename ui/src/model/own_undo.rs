//! Undo for a step that changed nothing in the home, and so is in no history.

use std::rc::Rc;

use api::{Outcome, Report};

use super::{App, Toast, Tone};

#[derive(Clone)]
pub struct OwnUndo {
    undo: Rc<dyn Fn()>,
    /// How many changes have to be undone first.
    later: u32,
}

impl App {
    pub fn tell_own_step(self, text: String, undo: impl Fn() + 'static) {
        let undo = Rc::new(move || {
            self.own_undo.set(None);
            self.toast.set(None);
            undo();
        });
        self.own_undo.set(Some(OwnUndo { undo: undo.clone(), later: 0 }));
        self.toast.set(Some(Toast::new(Tone::Done, text).action(t!("undo"), move || undo())));
    }

    /// Returns whether such a step was the latest.
    pub fn undo_own_step(self) -> bool {
        self.own_undo.get_clone_untracked().filter(|it| it.later == 0).map(|it| (it.undo)()).is_some()
    }

    pub(super) fn count_change(self, report: &Report) {
        if report.results.iter().any(|it| matches!(it.status, Outcome::Done | Outcome::Queued)) {
            self.count_changes(if report.is_undo { -1 } else { 1 });
        }
    }

    /// Negative for those that were undone or cancelled.
    pub(super) fn count_changes(self, count: i32) {
        self.own_undo.update(|own| own.iter_mut().for_each(|it| it.later = it.later.saturating_add_signed(count)));
    }
}
