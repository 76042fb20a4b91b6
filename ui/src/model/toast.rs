//! A short message about what has just happened.

use std::rc::Rc;

use api::{Code, Problem};
use sycamore::prelude::*;

use super::MenuItem;
use crate::ground::{Icon, locale};

#[derive(Clone, Copy, PartialEq)]
pub enum Tone {
    Done,
    Neutral,
    Waiting,
    /// Stays until it is replaced or dismissed, since it is needed in another program.
    Advice,
    /// Stays until it is replaced.
    Busy,
    /// Stays until it is replaced or dismissed.
    Problem,
}

#[derive(Clone)]
pub struct Toast {
    pub tone: Tone,
    pub text: String,
    pub detail: Option<String>,
    /// Technical, and so shown only on request.
    pub cause: Option<String>,
    pub actions: Vec<(String, Rc<dyn Fn()>)>,
}

impl Toast {
    pub fn new(tone: Tone, text: String) -> Self {
        Self { tone, text, detail: None, cause: None, actions: Vec::new() }
    }

    pub fn problem(problem: &Problem) -> Self {
        let (detail, cause) = (problem.path.clone(), problem.detail());
        let harmless = matches!(problem.code, Code::NothingToUndo | Code::Cancelled);
        Self {
            detail,
            cause,
            ..Self::new(if harmless { Tone::Neutral } else { Tone::Problem }, locale::problem(problem))
        }
    }

    pub fn detail(self, detail: String) -> Self {
        Self { detail: Some(detail), ..self }
    }

    pub fn action(mut self, label: String, run: impl Fn() + 'static) -> Self {
        self.actions.push((label, Rc::new(run)));
        self
    }

    /// Its buttons come last in the tab order, so the palette has them too.
    pub fn commands(self, shown: Signal<Option<Self>>) -> Vec<MenuItem> {
        let command = |(label, run): (String, Rc<dyn Fn()>)| {
            let run = move || {
                run();
                shown.set(None);
            };
            MenuItem::new(Icon::Info, label, run).note(self.text.clone())
        };
        self.actions.iter().cloned().map(command).collect()
    }
}

pub fn is_busy(toast: &Option<Toast>) -> bool {
    toast.as_ref().is_some_and(|toast| toast.tone == Tone::Busy)
}
