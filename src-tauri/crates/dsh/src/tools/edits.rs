//! What a call did to a file, as far as its arguments and its result tell.

use serde_json::Value;

use super::{Tool, envelope, items};

#[derive(Debug, Clone, PartialEq)]
pub struct FileEdit {
    /// Absolute where the log tells, and else as the model typed it.
    pub path: String,
    pub editing: Editing,
    /// DSH's own account of it, in the order of the file. Calls from code have none before 0.2.
    pub hunks: Vec<Hunk>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Editing {
    Write {
        text: String,
        is_new: bool,
    },
    /// A write of the text that it already had.
    Keep(String),
    Replace {
        old: String,
        new: String,
        everywhere: bool,
    },
    Insert {
        after_line: usize,
        text: String,
    },
    /// Only its hunks say what changed.
    Patch,
    /// Deleted, or moved away.
    Remove,
    /// Moved here, with a text that is not told.
    Arrive,
}

/// Whole lines before and after, with up to three of context and no line numbers. Each ends with a line break.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Hunk {
    pub old: String,
    pub new: String,
}

impl FileEdit {
    /// For a call that has failed or still runs, `meta` is null and `output` empty, which gives what it meant to do.
    pub fn all_of(tool: Tool, arguments: &Value, meta: &Value, output: &str) -> Vec<Self> {
        // DSH reads, compares and reports a file with LF, whatever it has on the disk.
        let text = |key: &str| arguments[key].as_str().map(|text| text.replace("\r\n", "\n"));
        let editing = match (tool, arguments["command"].as_str()) {
            (Tool::Patch, _) => return envelope::edits_in(arguments),
            (Tool::Write, _) => text("content").map(|text| {
                let is_new = meta["operation"] == "create" || output.contains("<content>\nCreated file");
                let is_same = !is_new && meta["diffs"].as_array().is_some_and(Vec::is_empty);
                if is_same { Editing::Keep(text) } else { Editing::Write { text, is_new } }
            }),
            (Tool::Edit, _) => text("old_string").zip(text("new_string")).map(|(old, new)| Editing::Replace {
                old,
                new,
                everywhere: arguments["replace_all"] == true,
            }),
            (Tool::Editor, Some("create")) => text("file_text").map(|text| Editing::Write { text, is_new: true }),
            (Tool::Editor, Some("str_replace")) => text("old_str").map(|old| Editing::Replace {
                old,
                new: text("new_str").unwrap_or_default(),
                everywhere: false,
            }),
            (Tool::Editor, Some("insert")) => {
                let line = crate::json::count(&arguments["insert_line"]).and_then(|line| line.try_into().ok());
                line.zip(text("new_str")).map(|(after_line, text)| Editing::Insert { after_line, text })
            }
            _ => None,
        };
        let typed = arguments["file_path"].as_str().or(arguments["path"].as_str());
        let path = meta["path"].as_str().or_else(|| told_path(output)).or(typed);
        let Some((editing, path)) = editing.zip(path) else { return Vec::new() };
        vec![Self { path: path.to_owned(), editing, hunks: items(&meta["diffs"]).map(Hunk::of).collect() }]
    }
}

impl Hunk {
    fn of(stored: &Value) -> Self {
        // With no line left, `newText` is empty and not null.
        let new = stored["newText"].as_str().filter(|text| !text.is_empty());
        let [old, new] =
            [stored["oldText"].as_str(), new].map(|text| text.map(|it| format!("{it}\n")).unwrap_or_default());
        Self { old, new }
    }
}

/// The absolute path that DSH names to the model.
pub(super) fn told_path(output: &str) -> Option<&str> {
    let line = output.lines().next()?;
    let of_edit = || line.strip_prefix("The file ")?.rsplit_once(" has been ").map(|(path, _)| path);
    let of_write = || line.strip_prefix("<path>")?.strip_suffix("</path>");
    of_write().or_else(of_edit).or_else(|| line.strip_prefix("New file created successfully at: "))
}
