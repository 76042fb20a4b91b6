//! A command, and the menu that is open.

use std::rc::Rc;

use web_sys::{Element, MouseEvent};

use crate::ground::keys::Chord;
use crate::ground::{Icon, dom};

#[derive(Clone)]
pub struct Menu {
    pub at: (f64, f64),
    pub sections: Vec<Vec<MenuItem>>,
}

impl Menu {
    pub fn below(anchor: &Element) -> (f64, f64) {
        let rect = anchor.get_bounding_client_rect();
        (rect.left(), rect.bottom() + 4.0)
    }

    /// Under the button that was clicked, or else at the pointer.
    pub fn place_for(event: &MouseEvent) -> (f64, f64) {
        dom::closest(event, "button")
            .map_or((event.client_x().into(), event.client_y().into()), |button| Self::below(&button))
    }
}

#[derive(Clone)]
pub struct MenuItem {
    pub icon: Icon,
    pub label: String,
    pub shortcut: Option<Chord>,
    pub note: Option<String>,
    pub is_for_all: bool,
    run: Rc<dyn Fn()>,
}

impl MenuItem {
    pub fn new(icon: Icon, label: String, run: impl Fn() + 'static) -> Self {
        Self { icon, label, shortcut: None, note: None, is_for_all: false, run: Rc::new(run) }
    }

    pub fn shortcut(self, chord: &Chord) -> Self {
        Self { shortcut: Some(chord.clone()), ..self }
    }

    /// Shown where a shortcut would be.
    pub fn note(self, note: String) -> Self {
        Self { note: Some(note), ..self }
    }

    /// For the palette, which has no menu around it to say what it is about.
    pub fn prefixed(self, about: &str) -> Self {
        Self { label: t!("choice-of", what = about, choice = self.label.clone()), ..self }
    }

    /// For the palette, where its label, which is a title, becomes the note of what is done with it.
    pub fn named(self, name: &str) -> Self {
        Self { note: Some(self.label.clone()), label: name.to_owned(), ..self }
    }

    /// For the palette, which lists it last: it acts on every row, and must not be what Enter happens to run.
    pub fn for_all(self) -> Self {
        Self { is_for_all: true, ..self }
    }

    /// `wrapper` decides whether it runs.
    pub fn around(self, wrapper: impl Fn(&dyn Fn()) + 'static) -> Self {
        let run = self.run;
        Self { run: Rc::new(move || wrapper(&*run)), ..self }
    }

    pub fn answers(&self, chord: &Chord) -> bool {
        self.shortcut.as_ref() == Some(chord)
    }

    pub fn run(&self) {
        (self.run)();
    }
}
