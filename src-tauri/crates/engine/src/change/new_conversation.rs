//! Making a new conversation: its log, its place, and the goal that takes it back.

use std::path::PathBuf;
use std::sync::Arc;

use api::{Code, Operation, Problem, SessionId};
use dsh::Encoding;
use dsh::branch::NewLog;
use dsh::log::Header;

use crate::catalog::Snapshot;
use crate::goal::{Digest, Goal, Link, NewConversation, Recipe, WorkSoFar};
use crate::plain_name::PlainName;
use crate::problem::{Or, Result, require};

impl NewConversation {
    /// A conversation that goes where `sibling` is, with no prompt to send. Refused unless DSH would accept its log.
    pub fn beside(snapshot: &Snapshot, sibling: &SessionId, recipe: Recipe, link: Link) -> Result<Self> {
        let is_member = |workspace: &api::Workspace| workspace.session_ids.iter().any(|id| id == sibling);
        let workspace =
            snapshot.settled_registry().ok().and_then(|_| snapshot.workspaces().into_iter().find(is_member));
        if let Some(missing) = workspace.as_ref().filter(|workspace| workspace.folder_missing) {
            return Err(Problem::from(Code::FolderMissing).at(&missing.path));
        }
        let workspace = workspace.map(|workspace| workspace.id);
        let ungrouped_on_purpose = snapshot.marks.iter().any(|marks| marks.ungrouped.contains(sibling));
        // Health cannot repair an older generation, only the version that is recovered from it.
        let log = Some(recipe.follow(snapshot, link.making.operation != Operation::Recovered)?);
        Ok(Self { recipe, log, link, prompts: Vec::new(), workspace, ungrouped_on_purpose })
    }

    /// The goal, and the one that undoes it.
    pub fn into_goals(self) -> (Goal, Goal) {
        let to_send = self.prompts.iter().map(|prompt| Digest::of_prompt(&prompt.content)).collect();
        let so_far = self.log.as_ref().map(|log| WorkSoFar::Counted { turns: log.summary.turns, prompts: 0, to_send });
        (Goal::Created(Box::new(self)), Goal::Trashed { item: PlainName::fresh(), so_far, earlier: None })
    }
}

impl Recipe {
    /// The only way to a log that may be published: each is checked against DSH's rules here.
    pub fn follow(&self, snapshot: &Snapshot, must_work: bool) -> Result<Arc<NewLog>> {
        let (made, from) = match self {
            Self::Branch { source, format, branch } => {
                let conversation = snapshot.find(source)?;
                let log = conversation.dir.logs.iter().rfind(|log| log.format == *format).ok_or(Code::LogMissing)?;
                let header = Header { version: *format, ..conversation.sound_header()?.clone() };
                (branch.write(log, &header).or_code(Code::LogDamaged)?, &log.path)
            }
        };
        match made.objection(&snapshot.home, must_work) {
            Some(objection) => Err(Problem::from(Code::WouldNotOpen).at(from).because(objection)),
            None => Ok(Arc::new(made)),
        }
    }
}

/// Where DSH expects the log of a conversation that is not there yet.
pub fn place_for_new_log(snapshot: &Snapshot, header: &Header, encoding: Encoding) -> Result<PathBuf> {
    require(!snapshot.sessions.contains_key(header.id.as_str()), Code::IdExists)?;
    let dir = snapshot.home.session_dir(header.cwd.as_deref(), &header.id);
    Ok(dir.join(dsh::naming::log_name(header.version, encoding)))
}
