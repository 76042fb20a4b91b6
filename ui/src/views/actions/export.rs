//! Conversations and messages as Markdown.

use api::{Body, Export, Exported, GetWholeEntry, Part, RevealExport, SessionId};

use crate::ground::{ipc, locale};
use crate::model::{App, Toast, Tone};

/// The shell asks where, in the system's own dialog.
pub fn export(app: App, ids: Vec<SessionId>) {
    app.attempt(async move {
        let Some(Exported { place, written, problems }) =
            app.with_progress(|run| ipc::call(Export { ids, run })).await?
        else {
            return Ok(());
        };
        let toast = match problems.first() {
            Some(problem) if written == 0 => return Err(problem.clone()),
            Some(problem) => Toast::new(Tone::Problem, t!("exported", count = written)).detail(t!(
                "some-not-exported",
                count = problems.len(),
                reason = locale::problem(problem)
            )),
            None => Toast::new(Tone::Done, t!("exported", count = written)).detail(place),
        };
        app.toast.set(Some(toast.action(t!("action-reveal"), move || app.attempt(ipc::call(RevealExport {})))));
        Ok(())
    });
}

/// Its text as it was written. What is on a page may be clipped, so the whole is fetched.
pub fn copy_message(app: App, call: GetWholeEntry) {
    app.attempt(async move {
        let parts = match ipc::call(call).await?.body {
            Body::User(parts) => parts,
            Body::Assistant(part) => vec![part],
            Body::Reasoning(text) | Body::Compaction(text) => vec![Part::Text(text)],
            _ => Vec::new(),
        };
        let texts = parts.into_iter().filter_map(|part| if let Part::Text(it) = part { Some(it.text) } else { None });
        app.copy(texts.collect::<Vec<_>>().join("\n\n"), t!("copied-markdown"));
        Ok(())
    });
}
