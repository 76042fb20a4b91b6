//! Keeps a press that was meant for something else from answering a request.

use gloo_timers::callback::Timeout;
use sycamore::prelude::*;
use web_sys::Event;

use crate::ground::dom;
use crate::model::App;

/// Longer than it takes to notice that something else is under the pointer.
const ARMING_MS: u32 = 600;

#[derive(Clone, Copy)]
pub struct Guard {
    /// Around the buttons that answer.
    pub buttons: NodeRef,
    pub is_armed: Signal<bool>,
    /// Where the buttons were last seen.
    place: Signal<Option<(f64, f64)>>,
    /// The latest press began before the card was armed, or is a key that repeats.
    is_press_stray: Signal<bool>,
    timer: Signal<Option<Timeout>>,
}

impl Guard {
    /// The buttons may move when one of `around` changes its size.
    pub fn new(app: App, around: Vec<NodeRef>) -> Self {
        let guard = Self {
            buttons: create_node_ref(),
            is_armed: create_signal(false),
            place: create_signal(None),
            is_press_stray: create_signal(false),
            timer: create_signal(None),
        };
        let requests = create_selector(move || app.waits.with(|waits| waits.requests.clone()));
        dom::after_change(requests, move || guard.look());
        dom::on_resize(around, move || guard.look());
        dom::intercept("scroll", move |_: &Event| guard.look());
        dom::listen("resize", move |_: &Event| guard.look());
        // The click that brings the window forward was not aimed at anything in it.
        dom::listen("focus", move |_: &Event| guard.start_over());
        dom::listen("blur", move |_: &Event| {
            guard.timer.set(None);
            guard.is_armed.set(false);
        });
        guard
    }

    pub fn begin_press(self, is_repeat: bool) {
        self.look();
        if !self.is_armed.get() && self.timer.with(Option::is_none) {
            self.start_over();
        }
        self.is_press_stray.set(is_repeat || !self.is_armed.get());
    }

    /// Whether the press that ends now may answer.
    pub fn allows(self) -> bool {
        self.look();
        !self.is_press_stray.replace(false) && self.is_armed.get()
    }

    fn look(self) {
        let rect = dom::element(self.buttons).map(|buttons| buttons.get_bounding_client_rect());
        let place = rect.map(|rect| (rect.right().round(), rect.top().round()));
        if self.place.replace_silent(place) != place {
            self.start_over();
        }
    }

    fn start_over(self) {
        self.is_armed.set(false);
        // Dropping a timer cancels it, and so does the end of the card's scope.
        self.timer.set(Some(Timeout::new(ARMING_MS, move || self.is_armed.set(true))));
    }
}
