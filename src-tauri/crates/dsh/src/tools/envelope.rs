//! The text that `apply_patch` takes: files between `*** Begin Patch` and `*** End Patch`.

use serde_json::Value;

use super::{Editing, FileEdit, Hunk};

pub fn edits_in(arguments: &Value) -> Vec<FileEdit> {
    let texts = arguments.as_object().into_iter().flat_map(|it| it.values()).chain([arguments]);
    let patch = texts.filter_map(Value::as_str).find(|text| text.contains("*** Begin Patch")).unwrap_or_default();
    let (mut edits, mut moves) = (Vec::<FileEdit>::new(), Vec::new());
    let edit = |path: &str, editing| FileEdit { path: path.trim().to_owned(), editing, hunks: Vec::new() };
    for line in patch.lines() {
        if let Some(path) = line.strip_prefix("*** Add File: ") {
            edits.push(edit(path, Editing::Write { text: String::new(), is_new: true }));
        } else if let Some(path) = line.strip_prefix("*** Update File: ") {
            edits.push(edit(path, Editing::Patch));
        } else if let Some(path) = line.strip_prefix("*** Delete File: ") {
            edits.push(edit(path, Editing::Remove));
        } else if let Some(open) = edits.last_mut() {
            match line.strip_prefix("*** Move to: ") {
                Some(path) => moves.extend([edit(&open.path, Editing::Remove), edit(path, Editing::Arrive)]),
                None => add_line(open, line),
            }
        }
    }
    edits.extend(moves);
    edits
}

fn add_line(edit: &mut FileEdit, line: &str) {
    let (mark, rest) = line.split_at_checked(1).unwrap_or((" ", ""));
    match (&mut edit.editing, mark) {
        (Editing::Write { text, .. }, "+") => text.extend([rest, "\n"]),
        (Editing::Patch, "@") => edit.hunks.push(Hunk::default()),
        (Editing::Patch, " " | "+" | "-") => {
            if edit.hunks.is_empty() {
                edit.hunks.push(Hunk::default());
            }
            let Some(hunk) = edit.hunks.last_mut() else { return };
            if mark != "+" {
                hunk.old.extend([rest, "\n"]);
            }
            if mark != "-" {
                hunk.new.extend([rest, "\n"]);
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_patch_adds_updates_moves_and_deletes() {
        let patch = "*** Begin Patch\n*** Add File: a\n+one\n*** Update File: b\n*** Move to: c\n@@ fn\n same\n-old\n+new\n\
                     *** Delete File: d\n*** End Patch";
        let edits = edits_in(&json!({"input": patch}));
        assert_eq!(edits[1].hunks, [Hunk { old: "same\nold\n".into(), new: "same\nnew\n".into() }]);
        let told: Vec<_> = edits.iter().map(|it| (it.path.as_str(), it.editing.clone())).collect();
        let added = Editing::Write { text: "one\n".into(), is_new: true };
        let moved = [("b", Editing::Remove), ("c", Editing::Arrive)];
        assert_eq!(told, [&[("a", added), ("b", Editing::Patch), ("d", Editing::Remove)], &moved[..]].concat());
    }
}
