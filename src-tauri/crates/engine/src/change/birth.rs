//! The goal of a new conversation. It fixes every id and time, so recovery makes the same one again.

use std::sync::Arc;

use api::{Code, Operation, Problem, SessionRef};
use dsh::branch::{Branch, NewLog};

use super::extent::Extent;
use super::goal::{Digest, Want};
use crate::catalog::Snapshot;
use crate::own::prompts::Prompt;
use crate::own::trash::Name;
use crate::own::versions::Link;
use crate::problem::{Or, Result};

#[derive(Debug, Clone, PartialEq)]
pub struct Birth {
    pub recipe: Recipe,
    /// What the recipe gave the planner. It is too large for the journal, so recovery follows the recipe again.
    pub log: Option<Arc<NewLog>>,
    pub link: Link,
    pub prompts: Vec<Prompt>,
    /// None leaves it ungrouped.
    pub workspace: Option<String>,
    pub ungrouped_on_purpose: bool,
}

/// Where a new log's bytes come from.
#[derive(Debug, Clone, PartialEq)]
pub enum Recipe {
    /// From the generation in `format`, which stays as it is if DSH migrates the source meanwhile.
    Branch { source: SessionRef, format: u32, branch: Branch },
}

impl Birth {
    /// A conversation that goes where `sibling` is, with no prompt to send. Refused unless DSH would accept its log.
    pub fn beside(snapshot: &Snapshot, sibling: &str, recipe: Recipe, link: Link) -> Result<Self> {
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
    pub fn into_wants(self) -> (Want, Want) {
        let to_send = self.prompts.iter().map(|prompt| Digest::of_prompt(&prompt.content)).collect();
        let extent = self.log.as_ref().map(|log| Extent::Counted { turns: log.summary.turns, prompts: 0, to_send });
        (Want::Born(Box::new(self)), Want::Trashed { item: Name::fresh(), extent, earlier: None })
    }
}

impl Recipe {
    /// The only way to a log that may be published: each is checked against DSH's rules here.
    pub fn follow(&self, snapshot: &Snapshot, must_work: bool) -> Result<Arc<NewLog>> {
        let (made, from) = match self {
            Self::Branch { source, format, branch } => {
                let stored = snapshot.find(source)?;
                let log = stored.dir.logs.iter().rfind(|log| log.format == *format).ok_or(Code::LogMissing)?;
                let header = dsh::log::Header { version: *format, ..stored.sound_header()?.clone() };
                (branch.write(log, &header).or_code(Code::LogDamaged)?, &log.path)
            }
        };
        match made.objection(must_work) {
            Some(objection) => Err(Problem::from(Code::WouldNotOpen).at(from).because(objection)),
            None => Ok(Arc::new(made)),
        }
    }
}
