//! The filters of the window's tables and of `list`.

use std::rc::Rc;

use crate::{DAY, GroupId, LibraryTree, Session};

/// In days since the last prompt.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Age {
    Within(i64),
    Untouched(i64),
}

#[derive(Debug, Clone, Copy, PartialEq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum SubagentFilter {
    /// Lists them by themselves, instead of under their parents.
    Only,
    With,
    Without,
}

#[derive(Debug, Clone, Copy, PartialEq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum StateFilter {
    NotArchived,
    Archived,
    Pinned,
    InUse,
    Waiting,
    Damaged,
}

/// None lets everything through.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ListFilter {
    pub workspace: Option<GroupId>,
    pub age: Option<Age>,
    pub larger_than: Option<u64>,
    pub blank: Option<bool>,
    pub subagents: Option<SubagentFilter>,
    pub state: Option<StateFilter>,
}

impl ListFilter {
    pub fn lists_subagents(&self) -> bool {
        self.subagents == Some(SubagentFilter::Only)
    }

    /// Whether a conversation is listed. Every word of `text` has to be in its title or its id.
    pub fn matcher<'a>(
        &'a self,
        library: &'a LibraryTree,
        text: &str,
        now: i64,
    ) -> impl Fn(&Rc<Session>) -> bool + use<'a> {
        let text = text.to_lowercase();
        move |session| {
            let parts = [session.title.as_deref(), Some(session.id.as_str())];
            let has_word = |word| parts.iter().flatten().any(|part| part.to_lowercase().contains(word));
            (self.lists_subagents() || library.parent(session).is_none())
                && self.passes(library, session, now)
                && text.split_whitespace().all(has_word)
        }
    }

    fn passes(&self, library: &LibraryTree, session: &Rc<Session>, now: i64) -> bool {
        let has_age = |age| {
            session.updated_at.map(|time| now.saturating_sub(time)).is_some_and(|since| match age {
                Age::Within(days) => since < days * DAY,
                Age::Untouched(days) => since >= days * DAY,
            })
        };
        let has_subagents = |wanted| match wanted {
            SubagentFilter::Only => session.subagent,
            SubagentFilter::With => !library.subagents(&session.id).is_empty(),
            SubagentFilter::Without => !session.subagent && library.subagents(&session.id).is_empty(),
        };
        let is_in = |state| match state {
            StateFilter::NotArchived => !library.root(session).archived,
            StateFilter::Archived => library.root(session).archived,
            StateFilter::Pinned => session.pinned,
            StateFilter::InUse => library.is_in_use(session),
            StateFilter::Waiting => !session.queued.is_empty(),
            StateFilter::Damaged => session.problem.is_some(),
        };
        self.workspace.as_ref().is_none_or(|id| library.root(session).workspace_id == *id)
            && self.age.is_none_or(has_age)
            && self.larger_than.is_none_or(|bytes| library.size_with_subagents(session) > bytes)
            && self.blank.is_none_or(|blank| session.blank == blank)
            && self.subagents.is_none_or(has_subagents)
            && self.state.is_none_or(is_in)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::{NOW, varied_library};

    fn found(filter: &ListFilter, text: &str) -> String {
        let library = varied_library();
        let matches = filter.matcher(&library, text, NOW);
        let mut ids: Vec<_> = library.all().filter(|it| matches(it)).map(|it| it.id.clone()).collect();
        ids.sort();
        ids.concat()
    }

    fn filtered(set: impl FnOnce(&mut ListFilter)) -> String {
        let mut filter = ListFilter::default();
        set(&mut filter);
        found(&filter, "")
    }

    #[test]
    fn every_word_must_be_in_the_title_or_the_id() {
        let by_text = |text| found(&ListFilter::default(), text);
        assert_eq!(["", "FIX", "跳转 a", "fix logout"].map(by_text), ["abcx", "a", "a", ""]);
    }

    #[test]
    fn an_unknown_age_is_neither_old_nor_new() {
        assert_eq!(filtered(|it| it.age = Some(Age::Untouched(90))), "a");
        assert_eq!(filtered(|it| it.age = Some(Age::Within(90))), "bc");
    }

    #[test]
    fn subagents_count_towards_the_size_and_the_state_of_their_parent() {
        assert_eq!(filtered(|it| it.larger_than = Some(50)), "ac");
        assert_eq!(filtered(|it| it.state = Some(StateFilter::InUse)), "a");
    }

    #[test]
    fn each_filter_narrows_the_list() {
        let states = [
            StateFilter::NotArchived,
            StateFilter::Archived,
            StateFilter::Pinned,
            StateFilter::Waiting,
            StateFilter::Damaged,
        ];
        assert_eq!(states.map(|state| filtered(|it| it.state = Some(state))), ["ac", "bx", "c", "", "x"]);
        let kinds = [SubagentFilter::Only, SubagentFilter::With, SubagentFilter::Without];
        assert_eq!(kinds.map(|kind| filtered(|it| it.subagents = Some(kind))), ["st", "a", "bcx"]);
        assert_eq!(filtered(|it| it.workspace = Some(None)), "x");
        assert_eq!(filtered(|it| (it.workspace, it.blank) = (Some(Some("alpha".into())), Some(false))), "a");
    }
}
