//! Asks where conversations should be written, so that the window never names a path.

use std::path::PathBuf;

use api::{Exported, Problem};
use engine::ExportWords;
use parking_lot::Mutex;
use tauri::{AppHandle, Manager};

use crate::homes::Homes;
use crate::words::Words;
use crate::{desktop, runs};

/// The first file of the latest export.
#[derive(Default)]
pub struct Latest(Mutex<Option<PathBuf>>);

/// None when the user cancels the dialog.
pub fn export(app: &AppHandle, ids: &[String], run: u32) -> Result<Option<Exported>, Problem> {
    let (homes, latest) = (app.state::<Homes>(), app.state::<Latest>());
    let (engine, words) = (homes.engine()?, Words::new(homes.startup().settings.language));
    let earlier = latest.0.lock().as_ref().and_then(|file| Some(file.parent()?.to_owned()));
    let dialog =
        desktop::file_dialog(app, &t!(words, "export-heading"), earlier.or_else(|| app.path().download_dir().ok()));
    let chosen = match ids {
        [id] => dialog.set_file_name(engine.export_name(id)?).add_filter("Markdown", &["md"]).blocking_save_file(),
        _ => dialog.blocking_pick_folder(),
    };
    let Some(out) = chosen.and_then(|it| it.into_path().ok()) else { return Ok(None) };
    let results = runs::run(app, run, |run| engine.export(ids, &out, &export_words(&words), &run));
    *latest.0.lock() = results.iter().flatten().next().cloned();
    let problems: Vec<_> = results.into_iter().filter_map(Result::err).collect();
    Ok(Some(Exported { place: out.display().to_string(), written: ids.len() - problems.len(), problems }))
}

pub fn reveal_latest(app: &AppHandle) -> Result<(), Problem> {
    let file = app.state::<Latest>().0.lock().clone();
    desktop::reveal(app, file.as_slice())
}

fn export_words(words: &Words) -> ExportWords {
    ExportWords {
        you: t!(words, "you"),
        assistant: t!(words, "assistant"),
        reasoning: t!(words, "reasoning"),
        tool: t!(words, "export-tool"),
        compaction: t!(words, "compaction"),
        replaced: t!(words, "replaced"),
        withdrawn: t!(words, "withdrawn"),
        failed: t!(words, "ended-error"),
        unfinished: t!(words, "export-unfinished"),
        damage: t!(words, "problem-log-damaged"),
        image: t!(words, "image"),
        file: t!(words, "export-file"),
        not_shown: t!(words, "export-not-shown"),
        folder: t!(words, "export-folder"),
        model: t!(words, "fact-model"),
        created: t!(words, "fact-created"),
    }
}
