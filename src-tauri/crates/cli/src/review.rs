//! `changes` and `touched`.

use std::io::{self, IsTerminal, Write};

use api::{ChangedFile, Extent, FileFate, Hunk, Problem, SessionId, Toucher};
use engine::Engine;
use serde_json::{Value, json};

use crate::change::with_progress;
use crate::output::{Output, count, inert, title};

pub fn changes(
    engine: &Engine,
    id: &SessionId,
    turn: Option<u32>,
    as_patch: bool,
    as_json: bool,
) -> Result<Output, Problem> {
    let mut review = engine.ask(api::GetReview { id: id.clone(), by_turn: turn.is_some() })?;
    review.files.retain(|file| turn.is_none_or(|turn| file.turns.contains(&turn)));
    let commands = review.commands.iter().filter(|(own, _)| turn.is_none_or(|turn| turn == *own));
    let commands: usize = commands.map(|(_, count)| count).sum();
    let json = json!({"files": review.files.iter().map(file).collect::<Value>(), "commands": commands, "problems": review.problems});
    if !as_patch {
        let ran = (commands > 0)
            .then(|| format!("\n{} ran too, and no log says what they changed", count(commands, "command")));
        let text: String =
            review.files.iter().map(line).chain([count(review.files.len(), "file")]).chain(ran).collect();
        return Ok(Output::new(json, text).complaining(review.problems));
    }
    let patch = engine.ask(api::GetPatch { id: id.clone(), extent: Extent { turn, path: None } })?;
    if as_json {
        return Ok(Output::new(json, "").with("patch", patch.text).with("leftOut", patch.left_out));
    }
    // A file or a pipe needs every byte as it is.
    let text = if io::stdout().is_terminal() { inert(&patch.text) } else { patch.text };
    let left_out = patch.left_out.iter().map(|name| {
        format!("{name} is left out: it lies elsewhere, something else changed it too, or the logs tell too little")
    });
    Ok(Output::already(io::stdout().write_all(text.as_bytes())).complaining(left_out).complaining(review.problems))
}

pub fn touched(engine: &Engine, typed: &str) -> Result<Output, Problem> {
    let as_typed = engine::settings::as_typed(typed);
    // The path may be of the system that a home was copied from.
    let is_foreign = as_typed.to_str().is_some_and(engine::is_absolute_anywhere);
    let path = if is_foreign { as_typed } else { engine::settings::typed_path(typed) }.display().to_string();
    let all = with_progress(|run| engine.ask_in(&run, api::FindTouchers { path }))?;
    let line = |it: &Toucher| format!("{:44}  {}  ({})\n", it.session_id, title(it.title.as_deref()), turns(&it.turns));
    let text: String = all.iter().map(line).chain([count(all.len(), "conversation")]).collect();
    Ok(Output::new(json!({"sessions": all}), text))
}

fn file(ChangedFile { path, turns, diff, .. }: &ChangedFile) -> Value {
    let hunk = |hunk: &Hunk| {
        json!({
            "turn": hunk.made_by.as_ref().map(|it| it.turn),
            "sessionId": hunk.made_by.as_ref().map(|it| &it.session_id),
            "oldStart": hunk.start.map(|[old, _]| old),
            "newStart": hunk.start.map(|[_, new]| new),
            "text": hunk.signed(),
        })
    };
    let hunks: Value = diff.hunks.iter().map(hunk).collect();
    json!({"path": path, "state": diff.fate, "added": diff.added, "removed": diff.removed, "turns": turns, "hunks": hunks})
}

fn line(file: &ChangedFile) -> String {
    let fate = match file.diff.fate {
        FileFate::Edited => "",
        FileFate::New => "new, ",
        FileFate::Overwritten => "overwritten, ",
        FileFate::Removed => "removed, ",
    };
    let counts = format!("+{} -{}", file.diff.added, file.diff.removed);
    format!("{counts:12}  {}  ({fate}{})\n", file.diff.name, turns(&file.turns))
}

fn turns(numbers: &[u32]) -> String {
    let all: Vec<_> = numbers.iter().map(u32::to_string).collect();
    format!("{} {}", if all.len() == 1 { "turn" } else { "turns" }, all.join(", "))
}
