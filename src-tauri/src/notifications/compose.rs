//! Decides whether notices make a notification, and what it says.

use std::collections::HashSet;

use api::{ClickTarget, Notice, NoticeKind, NotificationSettings, SessionId};

use crate::words::{Words, one_line};

/// Windows shows no more than four lines of a body.
const MAX_LINES: usize = 3;

#[derive(Debug, PartialEq)]
pub struct Composed {
    pub heading: String,
    pub body: String,
    pub target: ClickTarget,
    /// The conversation and the time of each request in it. Empty if it also tells what no answer outdates.
    pub requests: Vec<(SessionId, i64)>,
}

impl Composed {
    /// For a server that reads markup, which it does in the body alone.
    #[cfg(any(test, target_os = "linux"))]
    pub fn escaped(self) -> Self {
        Self { body: self.body.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;"), ..self }
    }
}

/// `notices` are oldest first. `watched` is the conversation in the focused window.
pub fn compose(
    notices: &[Notice],
    settings: &NotificationSettings,
    watched: Option<&SessionId>,
    words: &Words,
) -> Option<Composed> {
    let mut seen = HashSet::new();
    let wanted = notices.iter().rev().filter(|notice| is_wanted(notice, settings, watched));
    let mut latest: Vec<_> = wanted.filter(|notice| seen.insert(&notice.session_id)).collect();
    latest.sort_by_key(|notice| (!is_request(notice), notice.kind != NoticeKind::Failed));

    let title = |notice: &Notice| match settings.hide_titles {
        true => t!(words, "notice-hidden-title"),
        false => words.title(notice.title.as_deref()),
    };
    let news = |notice: &Notice| {
        let workspace = notice.workspace.as_deref().map_or_else(|| t!(words, "ungrouped"), one_line);
        t!(words, "notice-news", kind = words.kind(notice.kind), workspace = workspace)
    };
    let first = *latest.first()?;
    let conversation = ClickTarget::Conversation(first.session_id.clone());
    let are_requests = latest.iter().all(|notice| is_request(notice));
    let requests = latest.iter().filter(|_| are_requests).map(|it| (it.session_id.clone(), it.at)).collect();
    if latest.len() == 1 {
        let mut body = news(first);
        if !settings.hide_titles && !first.excerpt.is_empty() {
            body = format!("{body}\n{}", api::revealed(&first.excerpt, api::Writing::Prose));
        }
        return Some(Composed { heading: title(first), body, target: conversation, requests });
    }
    let line = |notice: &&Notice| t!(words, "notice-line", title = title(notice), news = news(notice));
    let mut lines: Vec<_> = latest.iter().take(MAX_LINES).map(line).collect();
    lines.extend((latest.len() > MAX_LINES).then(|| t!(words, "and-more", count = latest.len() - MAX_LINES)));
    Some(Composed {
        heading: t!(words, "notice-several", count = latest.len()),
        body: lines.join("\n"),
        target: if is_request(latest[1]) { ClickTarget::Inbox } else { conversation },
        requests,
    })
}

fn is_request(notice: &Notice) -> bool {
    matches!(notice.kind, NoticeKind::Needs(_))
}

fn is_wanted(notice: &Notice, settings: &NotificationSettings, watched: Option<&SessionId>) -> bool {
    let is_muted = settings.off
        || settings.muted_kinds.contains(&notice.kind)
        || notice.workspace_id.as_ref().is_some_and(|id| settings.muted_workspaces.contains(id));
    let is_brief =
        notice.kind == NoticeKind::Finished && notice.turn_length.max(0) < i64::from(settings.min_turn_seconds) * 1000;
    !is_muted && !is_brief && watched != Some(&notice.session_id)
}

#[cfg(test)]
mod tests {
    use api::NoticeKind::{Failed, Finished, Needs};
    use api::{Language, Need};

    use super::*;

    const APPROVAL: NoticeKind = Needs(Need::Approval);

    fn notice(id: &str, kind: NoticeKind) -> Notice {
        Notice {
            kind,
            session_id: id.into(),
            title: Some(format!("Title {id}")),
            workspace_id: Some("w".into()),
            workspace: Some("alpha".into()),
            turn_length: 10_000,
            at: 7,
            excerpt: String::new(),
        }
    }

    fn told(notices: &[Notice], settings: &NotificationSettings) -> Option<Composed> {
        compose(notices, settings, Some(&"watched".into()), &Words::new(Language::English))
    }

    fn by_default(notices: &[Notice]) -> Composed {
        told(notices, &NotificationSettings::default()).unwrap()
    }

    #[test]
    fn each_kind_names_the_conversation_and_its_workspace_and_leads_to_it() {
        for (kind, body) in [
            (Finished, "Finished · alpha"),
            (Failed, "Failed · alpha"),
            (APPROVAL, "Needs approval · alpha"),
            (Needs(Need::Question), "Has a question · alpha"),
            (Needs(Need::PlanReview), "Plan ready for review · alpha"),
        ] {
            let Composed { heading, body: said, target, .. } = by_default(&[notice("a", kind)]);
            assert_eq!((&*heading, &*said, target), ("Title a", body, ClickTarget::Conversation("a".into())));
        }
    }

    #[test]
    fn the_start_of_what_was_said_is_told_with_nothing_hidden_unless_titles_are() {
        let asking = [Notice { excerpt: "rm \u{202E}x".into(), ..notice("a", APPROVAL) }];
        assert_eq!(by_default(&asking).body, "Needs approval · alpha\nrm <U+202E>x");
        let settings = NotificationSettings { hide_titles: true, ..NotificationSettings::default() };
        assert_eq!(told(&asking, &settings).unwrap().body, "Needs approval · alpha");
    }

    #[test]
    fn only_what_tells_of_requests_alone_can_be_outdated_by_answers() {
        let requests = |other| by_default(&[notice("a", APPROVAL), notice("b", other)]).requests;
        assert_eq!(requests(APPROVAL), [("b".into(), 7), ("a".into(), 7)]);
        assert_eq!(requests(Finished), []);
    }

    #[test]
    fn it_speaks_the_chosen_language() {
        let nameless = Notice { title: None, workspace: None, ..notice("a", Finished) };
        let message = compose(&[nameless], &NotificationSettings::default(), None, &Words::new(Language::Chinese));
        assert_eq!(message.unwrap().body, "已完成 · 未分组");
    }

    #[test]
    fn each_setting_silences_what_it_names_and_nothing_else() {
        let all = NotificationSettings::default;
        let kinds = |settings| [Finished, Failed, APPROVAL].map(|kind| told(&[notice("a", kind)], &settings).is_some());
        assert_eq!(kinds(NotificationSettings { off: true, ..all() }), [false; 3]);
        assert_eq!(kinds(NotificationSettings { muted_kinds: vec![Failed], ..all() }), [true, false, true]);
        assert_eq!(kinds(NotificationSettings { muted_workspaces: vec!["w".into()], ..all() }), [false; 3]);
        assert_eq!(kinds(NotificationSettings { muted_workspaces: vec!["other".into()], ..all() }), [true; 3]);
        assert_eq!(kinds(NotificationSettings { min_turn_seconds: 10, ..all() }), [true; 3]);
        assert_eq!(kinds(NotificationSettings { min_turn_seconds: 11, ..all() }), [false, true, true]);
        assert_eq!(told(&[notice("watched", APPROVAL)], &all()), None);
    }

    #[test]
    fn hidden_titles_are_in_no_notification() {
        let settings = NotificationSettings { hide_titles: true, ..NotificationSettings::default() };
        assert_eq!(told(&[notice("a", Finished)], &settings).unwrap().heading, "A conversation");
        let group = told(&[notice("a", Finished), notice("b", Failed)], &settings).unwrap();
        assert_eq!(group.body, "A conversation: Failed · alpha\nA conversation: Finished · alpha");
    }

    #[test]
    fn a_group_has_each_conversations_latest_news_with_the_most_pressing_first() {
        let kinds =
            [("a", Finished), ("a", APPROVAL), ("b", Failed), ("c", Finished), ("d", Finished), ("e", Finished)];
        let message = by_default(&kinds.map(|(id, kind)| notice(id, kind)));
        assert_eq!(message.heading, "News from 5 conversations");
        let lines = ["Title a: Needs approval · alpha", "Title b: Failed · alpha", "Title e: Finished · alpha"];
        assert_eq!(message.body, lines.join("\n") + "\nand 2 more");
        assert_eq!(message.target, ClickTarget::Conversation("a".into()));
        assert_eq!(by_default(&[notice("a", APPROVAL), notice("b", APPROVAL)]).target, ClickTarget::Inbox);
    }

    #[test]
    fn names_stay_one_line_of_text() {
        let title = Some(format!("<b>a</b>\0\n{}", "长".repeat(100)));
        let message = by_default(&[Notice { title, workspace: Some("R&D\t<i>".into()), ..notice("a", Finished) }]);
        assert_eq!(message.body, "Finished · R&D <i>");
        let message = message.escaped();
        assert_eq!(message.heading, format!("<b>a</b> {}…", "长".repeat(51)));
        assert_eq!(message.body, "Finished · R&amp;D &lt;i&gt;");
    }
}
