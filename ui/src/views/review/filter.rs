//! Ctrl+F among the changes, which narrows them to the files with some text in their name.

use sycamore::prelude::*;
use web_sys::KeyboardEvent;

use crate::commands::{self, Shortcut};
use crate::ground::{Icon, focus, keys};
use crate::widgets::{focus_field, icon_button, search_field};

#[derive(Clone, Copy)]
pub struct Filter {
    node: NodeRef,
    is_open: Signal<bool>,
    pub text: Signal<String>,
    scope: NodeHandle,
}

impl Filter {
    pub fn new(text: String) -> Self {
        let (is_open, text) = (create_signal(!text.is_empty()), create_signal(text));
        let filter = Self { node: create_node_ref(), is_open, text, scope: use_current_scope() };
        commands::offer(move || {
            let mut item = Shortcut::Find.item(move || filter.open());
            item.label = t!("filter-files");
            vec![item]
        });
        filter
    }

    /// What a name must have, folded as a search folds it.
    pub fn wanted(self) -> String {
        self.text.with(|text| api::fold(text.trim()))
    }

    pub fn button(self) -> View {
        icon_button(Icon::Search, || t!("filter-files"), move |_| self.open())
    }

    pub fn bar(self) -> View {
        let on_key = move |event: KeyboardEvent| {
            if keys::is_key(&event, "Escape") {
                event.prevent_default();
                self.close();
            }
        };
        view! {
            (self.is_open.get().then(|| view! {
                div(r#ref=self.node, class="find-bar", role="search", on:keydown=on_key) {
                    (search_field(self.text, || t!("filter-files")))
                    (icon_button(Icon::Close, || t!("close"), move |_| self.close()))
                }
            }))
        }
    }

    fn open(self) {
        if !self.is_open.get() {
            self.is_open.set(true);
        }
        self.scope.run_in(|| on_mount(move || focus_field(self.node)));
    }

    fn close(self) {
        focus::rest_on_page();
        self.is_open.set(false);
        self.text.set(String::new());
    }
}
