//! What stands over the page: one dialog at a time, and a question above that.

use std::rc::Rc;

use sycamore::prelude::*;

/// A view opens its own by putting one of these into [`App::dialog`](super::App::dialog).
#[derive(Clone)]
pub struct Dialog {
    draw: Rc<dyn Fn() -> View>,
    /// It asks whether to go ahead with a refused change, and so no toast has to report the refusal.
    pub asks_consent: bool,
}

impl Dialog {
    /// `draw` runs in the shell's scope, since a dialog may outlive the view that opened it.
    /// So it must hold no signal of that view, and has only the contexts of the whole window.
    pub fn new(draw: impl FnOnce() -> View + Clone + 'static) -> Self {
        Self { draw: Rc::new(move || draw.clone()()), asks_consent: false }
    }

    pub fn asking_consent(self) -> Self {
        Self { asks_consent: true, ..self }
    }

    pub fn draw(self) -> View {
        (self.draw)()
    }
}

#[derive(Clone)]
pub struct Question {
    pub heading: String,
    pub text: String,
    pub warning: Option<String>,
    /// The label of the button that goes ahead.
    pub yes: String,
    pub go_ahead: Rc<dyn Fn()>,
}
