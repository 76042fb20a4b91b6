//! What a preview of a permanent delete comes to.

use std::collections::HashSet;

use crate::{Change, Outcome, SessionResult, SubjectId};

/// The change is split as the preview had it, so that nothing is erased which the user was told would stay.
#[derive(Debug, Clone, PartialEq)]
pub struct Forecast {
    pub going: Vec<SessionResult>,
    /// They would have to wait for DSH, and so only go to the trash.
    pub waiting: Vec<SessionResult>,
    pub staying: Vec<SessionResult>,
    pub erase: Option<Change>,
    pub trash: Option<Change>,
}

impl Change {
    /// The user has to confirm it, after a [`Forecast`].
    pub fn is_permanent_delete(&self) -> bool {
        matches!(self, Self::DeletePermanently { .. } | Self::EmptyTrash { .. })
    }
}

impl Forecast {
    pub fn new(change: &Change, results: Vec<SessionResult>) -> Self {
        let goes = |result: &SessionResult| result.status == Outcome::Planned && result.problem.is_none();
        let can_wait = matches!(change, Change::DeletePermanently { .. });
        let waits = |result: &SessionResult| can_wait && result.status == Outcome::Planned && !goes(result);
        let only = |wanted: &dyn Fn(&SessionResult) -> bool| -> HashSet<_> {
            results.iter().filter(|result| wanted(result)).map(|result| result.session_id.clone()).collect()
        };
        let (erase, trash) = match change {
            Change::DeletePermanently { sessions } => {
                let those = |ids: HashSet<SubjectId>| {
                    sessions.iter().filter(|it| ids.contains(it.id.as_str())).cloned().collect()
                };
                (Change::DeletePermanently { sessions: those(only(&goes)) }, Some(those(only(&waits))))
            }
            // Two items can hold one id, so these go by their place in the report.
            Change::EmptyTrash { items } => {
                let items = items.iter().zip(&results).filter(|(_, result)| goes(result)).map(|(item, _)| item.clone());
                (Change::EmptyTrash { items: items.collect() }, None)
            }
            other => (other.clone(), None),
        };
        let (going, rest): (Vec<_>, Vec<_>) = results.into_iter().partition(goes);
        let (waiting, mut staying): (Vec<_>, Vec<_>) = rest.into_iter().partition(waits);
        staying.iter_mut().filter(|it| it.status == Outcome::Planned).for_each(|it| it.status = Outcome::Refused);
        Self {
            erase: Some(erase).filter(|_| !going.is_empty()),
            trash: trash.filter(|_| !waiting.is_empty()).map(|sessions| Change::Delete { sessions }),
            going,
            waiting,
            staying,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Code;

    fn named(id: &str) -> crate::SessionRef {
        crate::SessionId::from(id).into()
    }

    fn result(id: &str, status: Outcome, code: Option<Code>) -> SessionResult {
        SessionResult { session_id: id.into(), title: None, status, problem: code.map(Into::into), subagents: 0 }
    }

    #[test]
    fn what_would_wait_is_only_ever_sent_to_the_trash() {
        let change = Change::DeletePermanently { sessions: ["a", "b", "c"].map(named).into() };
        let results = vec![
            result("a", Outcome::Planned, None),
            result("b", Outcome::Planned, Some(Code::TurnRunning)),
            result("c", Outcome::Refused, Some(Code::DifferentSession)),
        ];
        let forecast = Forecast::new(&change, results.clone());
        assert_eq!(forecast.erase, Some(Change::DeletePermanently { sessions: vec![named("a")] }));
        assert_eq!(forecast.trash, Some(Change::Delete { sessions: vec![named("b")] }));
        assert_eq!(forecast.staying, results[2..]);
        assert_eq!(Forecast::new(&change, results[1..].to_vec()).erase, None);
    }

    #[test]
    fn a_trash_item_that_would_wait_stays() {
        let change = Change::EmptyTrash { items: vec!["old".into(), "new".into()] };
        let results = vec![result("a", Outcome::Planned, Some(Code::DshRunning)), result("a", Outcome::Planned, None)];
        let forecast = Forecast::new(&change, results);
        assert_eq!((forecast.erase, forecast.trash), (Some(Change::EmptyTrash { items: vec!["new".into()] }), None));
        assert_eq!(forecast.staying, [result("a", Outcome::Refused, Some(Code::DshRunning))]);
    }
}
