//! What a user or DSH can tell about a home, as lines of text that are the same on every machine.

use std::collections::BTreeSet;

use api::{FindingKind, Operation, Session, Subject};
use dsh::Home;
use dsh::records::{Registry, Table, cache};
use moorage_engine::Engine;
use serde_json::Value;

use crate::ask::Ask;

pub type Lines = BTreeSet<String>;

/// The conversations with their places, marks and records, the trash, and what is wrong.
pub fn layout(engine: &Engine) -> Lines {
    let (home, mut lines) = (Home::new(engine.home().to_owned()), Lines::new());
    registry(&home, &mut lines);
    records(&home, &mut lines);
    for session in engine.complete_library().sessions {
        conversation(engine, &session, &mut lines);
    }
    for item in engine.trash().unwrap() {
        assert_eq!(item.problem, None);
        // Undoing a version puts it here, and is exact all the same.
        if !item.session_id.as_str().starts_with("version-") {
            let (id, title, from) = (name(item.session_id.as_str()), or_none(item.title), or_none(item.workspace));
            let archived = if item.archived { ", archived" } else { "" };
            lines.insert(format!("trash {id}: {title}, from {from}, {} subagents{archived}", item.subagents));
        }
    }
    for finding in engine.health().unwrap().findings {
        let id = name(finding.session_id.as_ref().map(|id| id.as_str()).unwrap_or("the home"));
        // These depend on which folders this machine has, and `top` works in the root, which all have.
        let needs_folder = matches!(finding.kind, FindingKind::FolderMissing | FindingKind::MissingMembership);
        // The homes' picture is a few bytes that are no image.
        if (!needs_folder || id == "top") && finding.kind != FindingKind::BadAttachment {
            lines.insert(format!("finding {id}: {:?}", finding.kind));
        }
    }
    lines
}

/// The History and Queue pages.
pub fn lists(engine: &Engine) -> Lines {
    let names = |subjects: &[Subject]| {
        let names: BTreeSet<_> = subjects.iter().map(|it| name(it.session_id.as_str())).collect();
        Vec::from_iter(names).join(" ")
    };
    let mut lines = Lines::new();
    for item in engine.history().unwrap() {
        let undone = item.undone_at.map(|at| format!(", undone at {at}")).unwrap_or_default();
        let (id, action, subjects) = (item.id, as_released(&item.action), names(&item.subjects));
        lines.insert(format!("history {id:02} at {}: {action} of {} ({subjects}){undone}", item.at, item.count));
    }
    for (place, item) in engine.queue().unwrap().into_iter().enumerate() {
        let undo = if item.undo { "undo " } else { "" };
        let state = if item.stuck { "stuck" } else { "waiting" };
        let (action, subjects, reason) = (as_released(&item.action), names(&item.subjects), item.reason.code);
        lines.insert(format!("queue {place:02}: {undo}{action} ({subjects}), {state}, {reason:?}"));
    }
    lines
}

fn registry(home: &Home, lines: &mut Lines) {
    let Ok(Some(registry)) = Registry::read(home) else {
        lines.insert("the registry is unreadable".to_owned());
        return;
    };
    let names = |ids: &[String]| ids.iter().map(|id| format!(" {}", name(id))).collect::<String>();
    let titles: Vec<_> = registry.workspaces.iter().map(|it| it.title.as_str()).collect();
    lines.insert(format!("workspaces: {}", titles.join(" ")));
    for workspace in &registry.workspaces {
        let folder = folder(Some(&workspace.path));
        lines.insert(format!("workspace {} in {folder}:{}", workspace.title, names(&workspace.session_ids)));
    }
    lines.insert(format!("archive:{}", names(&registry.archived)));
    lines.insert(format!("pins:{}", names(&registry.pinned)));
}

fn records(home: &Home, lines: &mut Lines) {
    let cached = |record: &Value| {
        format!("{} in {}", record["rows"]["title"]["val"], folder(record["identity"]["cwd"].as_str()))
    };
    for id in cache::ids(home).unwrap() {
        let file = cache::read_file(&cache::file(home, &id).unwrap()).unwrap().unwrap();
        lines.insert(format!("cache {}: {}", name(&id), cached(&file["record"])));
    }
    let old_cache = Table::read(&Table::old_cache_file(home)).unwrap().unwrap();
    for id in old_cache.ids() {
        lines.insert(format!("old cache {}: {}", name(id), cached(old_cache.get(id).unwrap())));
    }
    let ratings = Table::read(&Table::feedback_file(home)).unwrap().unwrap();
    for id in ratings.ids() {
        let record = ratings.get(id).unwrap();
        let folder = folder(record["session"]["cwd"].as_str());
        lines.insert(format!("rating {}: {} in {folder}", name(id), record["items"][0]["rating"]));
    }
}

fn conversation(engine: &Engine, session: &Session, lines: &mut Lines) {
    let id = name(session.id.as_str());
    if session.archived_at.is_some() {
        lines.insert(format!("{id} has the time of its archiving"));
    }
    let Some(dir) = &session.path else { return };
    lines.insert(format!("{id}: {} in {}", or_none(session.title.clone()), folder(session.cwd.as_deref())));
    if let Some(problem) = &session.problem {
        lines.insert(format!("{id} has a problem: {:?}", problem.code));
        return;
    }
    let turns = engine.turns(session.id.as_str()).unwrap().into_iter();
    let said: Vec<_> = turns.flat_map(|turn| [turn.prompt, turn.reply]).flatten().map(|it| it.text).collect();
    lines.insert(format!("{id} says: {}", said.join(" / ")));
    let logs = dsh::sessions::SessionDir::read(dir.as_ref()).unwrap().unwrap();
    if let Some(directory) = dsh::log::Summary::read(logs.newest(), None, None).unwrap().working_directory {
        lines.insert(format!("{id} runs tools in {}", folder(Some(&directory.cwd))));
    }
    if let Some(kinship) = session.kinship.as_ref().filter(|it| it.making.operation != Operation::Original) {
        let (making, parent) = (kinship.making, name(kinship.parent.as_ref().map(|id| id.as_str()).unwrap_or("none")));
        let edited = making.edited.map(|role| format!(" {role:?}")).unwrap_or_default();
        let by = if making.by_plugin { " by the plugin" } else { "" };
        lines
            .insert(format!("{id} is made from {parent} at turn {}: {:?}{edited}{by}", kinship.turn, making.operation));
    }
    for (place, prompt) in engine.waiting_prompts(session.id.as_str()).unwrap().into_iter().enumerate() {
        lines.insert(format!("{id} waits to send {place}: {}, {} attachments", prompt.text, prompt.attachments));
    }
}

/// An id that a repair makes up differs from run to run.
fn name(id: &str) -> String {
    let short = id.trim_start_matches("session-");
    if uuid::Uuid::try_parse(short).is_ok() { "new" } else { short }.to_owned()
}

/// The user's own folder is `~`, and a project's goes by its name wherever it is.
fn folder(path: Option<&str>) -> String {
    let Some(path) = path else { return "no folder".to_owned() };
    if dsh::paths::real(std::env::home_dir().unwrap()).unwrap().as_os_str() == path {
        return "~".to_owned();
    }
    let path = path.replace('\\', "/");
    path.rsplit_once("/projects/").map_or(path.as_str(), |(_, name)| name).to_owned()
}

fn or_none(text: Option<String>) -> String {
    text.map_or_else(|| "none".to_owned(), |text| format!("{text:?}"))
}

/// Without the keys that were added since, and that these files therefore leave empty.
fn as_released(action: &api::Action) -> String {
    format!("{action:?}").replace(", merged: None", "").replace("AddToList", "Enlist")
}
