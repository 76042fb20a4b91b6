//! `workspace add`, `rename`, `move` and `remove`.

use api::{Change, Code, Destination, Problem, WorkspaceId};
use engine::{Engine, settings};

use crate::args::{Options, Workspace};
use crate::change;
use crate::output::Output;

pub fn run(engine: &Engine, command: &Workspace, options: &Options) -> Result<Output, Problem> {
    let output = change::run(engine, &|engine| asked(engine, command), options)?;
    match command {
        // It has none while it waits in the queue.
        Workspace::Add { dir, .. } => Ok(output.with("workspaceId", id_of(engine, dir).ok())),
        _ => Ok(output),
    }
}

fn asked(engine: &Engine, command: &Workspace) -> Result<Change, Problem> {
    Ok(match command {
        Workspace::Add { dir, .. } if dir.trim().is_empty() => return Err(Code::NoSuchFolder.into()),
        Workspace::Add { dir, title } => {
            // The queue may apply it from another working folder.
            Change::AddWorkspace { folder: settings::typed_path(dir).display().to_string(), title: title.clone() }
        }
        Workspace::Rename { workspace, title } => {
            Change::RenameWorkspace { workspace: id_of(engine, workspace)?, title: title.clone() }
        }
        Workspace::Move { workspace, before, .. } => Change::MoveWorkspace {
            workspace: id_of(engine, workspace)?,
            before: before.as_ref().map(|before| id_of(engine, before)).transpose()?,
        },
        Workspace::Remove { workspace } => Change::RemoveWorkspace { workspace: id_of(engine, workspace)? },
    })
}

fn id_of(engine: &Engine, typed: &str) -> Result<WorkspaceId, Problem> {
    match change::destination(engine, typed)? {
        Destination::Workspace(id) => Ok(id),
        Destination::Ungrouped => Err(Problem::from(Code::NoSuchWorkspace).because(typed)),
    }
}
