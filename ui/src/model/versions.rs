//! What a folded family of versions stands for.

use std::rc::Rc;

use api::Session;

/// The version that the user means by a folded family: one that is at work, or else the one that was active last.
pub fn in_use(family: &[Rc<Session>]) -> Option<&Rc<Session>> {
    family.iter().max_by_key(|it| (it.activity.is_working(), it.updated_at))
}

/// The version whose title a folded family has: its first, unless the one that it opens has been given another.
pub fn namesake(family: &[Rc<Session>]) -> Option<&Rc<Session>> {
    let [first, opened] = [family.first()?, in_use(family)?];
    let [own, other] = [first, opened].map(|it| it.title.as_deref().map(unnumbered));
    Some(if own == other || other.is_none() { first } else { opened })
}

/// A title without its version's number.
pub fn unnumbered(title: &str) -> &str {
    &title[..title.rfind(" (v").filter(|_| title.ends_with(')')).unwrap_or(title.len())]
}
