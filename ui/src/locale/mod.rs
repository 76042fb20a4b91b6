//! Every word, date and number that the window shows. All of them follow the language as it changes.

use std::cell::Cell;

use api::{Language, Problem};
use fluent_bundle::{FluentArgs, FluentBundle, FluentResource};
use sycamore::prelude::*;

pub use self::format::{compact, date_time, grouped, relative, size};
use crate::dom;

/// A message from the catalog: `t!("selected", count = 2)`. The key is a literal, so that a test can find it.
macro_rules! t {
    ($key:literal) => { $crate::locale::message($key, None) };
    ($key:literal, $($name:ident = $value:expr),+) => {{
        let mut arguments = fluent_bundle::FluentArgs::new();
        $(arguments.set(stringify!($name), $value);)+
        $crate::locale::message($key, Some(&arguments))
    }};
}

// After the macro, which they use.
mod format;
#[cfg(test)]
mod tests;

struct Catalog {
    tag: &'static str,
    source: &'static str,
}

include!("../../locales/catalogs.rs");

const ENGLISH: Catalog = Catalog { tag: "en", source: ENGLISH_SOURCE };
const CHINESE: Catalog = Catalog { tag: "zh-CN", source: CHINESE_SOURCE };

impl Catalog {
    fn choose(language: Language, system: &str) -> Self {
        if language.is_chinese(system) { CHINESE } else { ENGLISH }
    }

    fn bundle(&self) -> FluentBundle<FluentResource> {
        let mut bundle = FluentBundle::new(self.tag.parse().into_iter().collect());
        // Both languages run left to right, and isolation marks would end up in copied text.
        bundle.set_use_isolating(false);
        bundle.add_resource_overriding(FluentResource::try_new(self.source.into()).unwrap_or_else(|(rest, _)| rest));
        bundle
    }
}

struct Locale {
    bundle: FluentBundle<FluentResource>,
    formats: format::Formats,
}

thread_local! {
    static CURRENT: Cell<Option<Signal<Locale>>> = const { Cell::new(None) };
}

impl Locale {
    fn new(language: Language) -> Self {
        let system = window().navigator().language().unwrap_or_default();
        let catalog = Catalog::choose(language, &system);
        dom::set_root_attribute("lang", catalog.tag);
        // An English speaker's system also knows the region, and so the order of day and month.
        let tag = (catalog.tag != "en" || !system.starts_with("en")).then_some(catalog.tag);
        let mut bundle = catalog.bundle();
        bundle.set_formatter(Some(format::argument));
        Self { bundle, formats: format::Formats::new(tag) }
    }
}

pub fn install() {
    CURRENT.set(Some(create_signal(Locale::new(Language::System))));
}

fn current() -> Signal<Locale> {
    CURRENT.get().expect("the locale is installed before any view is built")
}

pub fn set_language(language: Language) {
    current().set(Locale::new(language));
}

pub fn message(key: &str, arguments: Option<&FluentArgs>) -> String {
    current().with(|Locale { bundle, .. }| match bundle.get_message(key).and_then(|message| message.value()) {
        Some(pattern) => bundle.format_pattern(pattern, arguments, &mut Vec::new()).into_owned(),
        None => key.to_owned(),
    })
}

pub fn problem(problem: &Problem) -> String {
    message(&format!("problem-{}", <&str>::from(problem.code)), None)
}

pub fn title(title: Option<&str>) -> String {
    title.filter(|title| !title.trim().is_empty()).map_or_else(|| t!("untitled"), str::to_owned)
}
