//! A call and its result, as the card that fits its tool.

use api::{AnsweredQuestion, Card, FileDiff, PresentedFile, Todo, TodoState, ToolKind, ToolUse};
use dsh::log::Block;
use dsh::tools::{self, FileEdit, FileRead, Tool, items};
use serde_json::Value;

use super::limits::{Limits, clip, clip_diff, part};
use super::name_of;

const SUBJECT_BYTES: usize = 200;

#[derive(Default)]
pub struct Call {
    pub name: String,
    pub arguments: String,
    pub caller: Option<usize>,
    pub result: Option<Vec<Block>>,
    pub failed: bool,
    pub ended_at: Option<i64>,
    pub edits: Vec<FileEdit>,
}

impl Call {
    pub fn shown(self, folder: Option<&str>, limits: Limits) -> ToolUse {
        let parsed = dsh::json::parse::<Value>(&self.arguments).ok();
        let (tool, arguments) = (Tool::named(&self.name), parsed.as_ref().unwrap_or(&Value::Null));
        let output = self.result.as_deref().map(Block::first_text).unwrap_or_default();
        let kind = kind(tool, arguments);
        let card = limits.diff_lines.and_then(|lines| self.card(tool, kind, arguments, folder, limits, lines));
        let subject = match &card {
            Some(Card::Diffs(diffs)) => diffs.iter().map(|it| it.name.as_str()).collect::<Vec<_>>().join(", "),
            _ => subject(kind, arguments, folder),
        };
        ToolUse {
            kind,
            subject: one_line(&subject),
            description: arguments["description"].as_str().map(one_line).unwrap_or_default(),
            bad_exit: tools::bad_exit(output).filter(|_| tool == Tool::Shell).map(str::to_owned),
            card: card.unwrap_or_default(),
            name: self.name,
            arguments: clip(parsed.map_or(self.arguments, |parsed| format!("{parsed:#}")), limits.folded),
            result: self.result.map(|blocks| blocks.into_iter().map(|it| part(it, limits.folded)).collect()),
            failed: self.failed,
            ended_at: self.ended_at,
            caller: self.caller,
        }
    }

    /// None if the call is not as DSH's tool of that name takes it.
    fn card(
        &self,
        tool: Tool,
        kind: ToolKind,
        arguments: &Value,
        folder: Option<&str>,
        limits: Limits,
        diff_lines: usize,
    ) -> Option<Card> {
        let output = self.result.as_deref().map(Block::first_text).unwrap_or_default();
        let folded = |text: &str| clip(text.to_owned(), limits.folded);
        let text = |key: &str| arguments[key].as_str().map(folded);
        let word = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        Some(match kind {
            ToolKind::Shell => Card::Program { language: "sh".into(), text: text("command").or_else(|| text("text"))? },
            ToolKind::Code => Card::Program { language: "ts".into(), text: text("code")? },
            ToolKind::Read => match FileRead::of(output) {
                Some(FileRead { first_line: first, lines, .. }) => {
                    Card::Lines { path: subject(kind, arguments, folder), first, text: folded(&lines.join("\n")) }
                }
                None => Card::Output,
            },
            ToolKind::Edit | ToolKind::Write => {
                let meant = self.edits.is_empty().then(|| FileEdit::all_of(tool, arguments, &Value::Null, ""));
                let diff = |edit: &FileEdit| {
                    let (fate, hunks) = crate::diff::as_told(edit);
                    clip_diff(FileDiff::new(name_of(folder, &edit.path), fate, hunks), diff_lines, limits.folded)
                };
                Card::Diffs(some(meant.as_ref().unwrap_or(&self.edits).iter().map(diff))?)
            }
            ToolKind::WebSearch | ToolKind::WebFetch if !self.failed && !output.is_empty() => {
                Card::Markdown(folded(&tools::web_content(output)))
            }
            ToolKind::Search | ToolKind::WebSearch | ToolKind::WebFetch => Card::Output,
            ToolKind::Plan => Card::Markdown(clip(arguments["plan"].as_str()?.to_owned(), limits.prose)),
            ToolKind::Todos => Card::Todos(some(items(&arguments["todos"]).map(|todo| Todo {
                text: word(&todo["content"]),
                state: match todo["status"].as_str() {
                    Some("completed") => TodoState::Done,
                    Some("in_progress") => TodoState::Doing,
                    _ => TodoState::Open,
                },
            }))?),
            ToolKind::Question => {
                let questions = tools::questions(arguments, output).into_iter();
                Card::Questions(some(questions.map(|(question, answers)| AnsweredQuestion { question, answers }))?)
            }
            ToolKind::Present => Card::Files(some(items(&arguments["files"]).map(|file| PresentedFile {
                name: name_of(folder, &word(&file["path"])),
                description: word(&file["description"]),
            }))?),
            ToolKind::Subagent => Card::Subagent { id: None, task: text("prompt")? },
            ToolKind::Other => return None,
        })
    }
}

fn some<T>(items: impl Iterator<Item = T>) -> Option<Vec<T>> {
    Some(items.collect::<Vec<_>>()).filter(|items| !items.is_empty())
}

fn kind(tool: Tool, arguments: &Value) -> ToolKind {
    match tool {
        Tool::Editor if arguments["command"] == "view" => ToolKind::Read,
        Tool::Editor if arguments["command"] == "create" => ToolKind::Write,
        Tool::Edit | Tool::Editor | Tool::Patch => ToolKind::Edit,
        Tool::Shell => ToolKind::Shell,
        Tool::Code => ToolKind::Code,
        Tool::Read => ToolKind::Read,
        Tool::Search => ToolKind::Search,
        Tool::Write => ToolKind::Write,
        Tool::WebSearch => ToolKind::WebSearch,
        Tool::WebFetch => ToolKind::WebFetch,
        Tool::Todos => ToolKind::Todos,
        Tool::Plan => ToolKind::Plan,
        Tool::Question => ToolKind::Question,
        Tool::Present => ToolKind::Present,
        Tool::Subagent => ToolKind::Subagent,
        Tool::Other => ToolKind::Other,
    }
}

fn subject(kind: ToolKind, arguments: &Value, folder: Option<&str>) -> String {
    let telling = dsh::log::telling_argument(arguments).unwrap_or_default();
    let path = arguments["file_path"].as_str().or(arguments["path"].as_str()).map(|path| name_of(folder, path));
    match (kind, path) {
        (ToolKind::Read | ToolKind::Edit | ToolKind::Write, Some(path)) => path,
        (ToolKind::Search, Some(path)) if arguments["pattern"].is_string() => format!("{} · {path}", one_line(telling)),
        (ToolKind::Plan, _) => prose::markdown::plain(&one_line(telling)).into_owned(),
        _ => telling.to_owned(),
    }
}

pub fn one_line(text: &str) -> String {
    let line = text.trim().lines().next().unwrap_or_default();
    line[..line.floor_char_boundary(SUBJECT_BYTES)].to_owned()
}
