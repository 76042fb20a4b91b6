//! Stopping what DSH is doing in a conversation.

use api::{Code, LibraryTree, SessionId, StopTurn};

use super::{App, Toast, Tone};
use crate::ground::ipc;

/// Stops these conversations and their subagents, any of which keeps a change waiting.
pub fn stop_turns(app: App, ids: &[SessionId]) {
    let busy = app.library.with_untracked(|library| busy_in_families(library, ids));
    app.attempt(async move {
        let mut has_stopped = false;
        for id in busy {
            match ipc::call(StopTurn { id }).await {
                Ok(()) => has_stopped = true,
                // It ended meanwhile, as a subagent's does with its parent's.
                Err(problem) if problem.code == Code::Unchanged => {}
                Err(problem) => return Err(problem),
            }
        }
        app.toast.set(Some(Toast::new(Tone::Neutral, if has_stopped { t!("turn-stopped") } else { t!("turn-over") })));
        Ok(())
    });
}

fn busy_in_families(library: &LibraryTree, ids: &[SessionId]) -> Vec<SessionId> {
    let mut family: Vec<_> = ids.iter().filter_map(|id| library.session(id)).collect();
    let mut busy = Vec::new();
    while let Some(session) = family.pop() {
        family.extend(library.subagents(&session.id).iter().cloned());
        busy.extend(session.is_in_a_turn().then(|| session.id.clone()));
    }
    busy
}
