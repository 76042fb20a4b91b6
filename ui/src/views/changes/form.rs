//! A dialog that asks for a change, and stays open on a refusal so that what was typed is not lost.

use api::{Action, Change, Outcome, Problem, Report};
use sycamore::prelude::*;

use crate::model::{App, Field};
use crate::views::changes;

#[derive(Clone, Copy)]
pub struct Form {
    app: App,
    fields: Signal<Vec<Field>>,
    pub saving: Signal<bool>,
    pub refusal: Signal<Option<Problem>>,
}

impl Form {
    /// The drafts of `fields` are forgotten once it is saved or cancelled.
    pub fn new(app: App, fields: Vec<Field>) -> Self {
        Self { app, fields: create_signal(fields), saving: create_signal(false), refusal: create_signal(None) }
    }

    pub fn close(self) {
        self.fields.get_clone().iter().for_each(|field| self.app.drafts.forget(field));
        self.app.dialog.set(None);
    }

    pub fn save(self, change: Change) {
        let (app, fields) = (self.app, self.fields.get_clone());
        self.saving.set(true);
        app.attempt(async move {
            let answer = changes::apply(app, change).await;
            let still_open = self.saving.is_alive();
            match refusal_in(&answer) {
                Some(problem) if still_open => {
                    self.saving.set(false);
                    self.refusal.set(Some(problem));
                    return Ok(());
                }
                None if still_open => self.close(),
                None => fields.iter().for_each(|field| app.drafts.forget(field)),
                Some(_) => {}
            }
            answer.map(|report| changes::announce(app, report))
        });
    }
}

fn refusal_in(answer: &Result<Report, Problem>) -> Option<Problem> {
    match answer {
        Ok(report) => {
            // A title that is unchanged is no reason to stay, but a workspace that was not added is.
            let adds = matches!(report.action, Action::AddWorkspace { .. });
            let stays = |status| status > Outcome::Queued || adds && status == Outcome::Skipped;
            report.results.first().filter(|result| stays(result.status))?.problem.clone()
        }
        Err(problem) => Some(problem.clone()),
    }
}
