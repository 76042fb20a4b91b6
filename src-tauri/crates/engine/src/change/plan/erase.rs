//! Plans that delete for good.

use std::collections::HashMap;
use std::path::PathBuf;

use api::{Action, Code, Erasure, Remnant, RemnantKind, SessionRef};

use super::trash::{deletable, look_up, without_followers};
use super::{Entry, Goals, Plan};
use crate::catalog::{Snapshot, Stored};
use crate::change::goal::{Doomed, Want};
use crate::change::sweep::references_under;
use crate::disk::size_of;
use crate::own::prompts::{Outbox, Prompts};
use crate::own::trash::Trashed;
use crate::problem::Result;

pub fn sessions(snapshot: &Snapshot, sessions: &[SessionRef]) -> Result<Plan> {
    let trash = Trashed::all(&snapshot.vault)?;
    let mut census = Census::new(snapshot, &trash);
    let plan = Plan::for_each(Action::DeletePermanently, snapshot, &without_followers(snapshot, sessions), |session| {
        let trashed = census.trashed_with(session);
        if trashed.is_empty() || snapshot.sessions.contains_key(&session.id) {
            deletable(snapshot, session)?;
        }
        let subagents = snapshot.subagents_of(&session.id).into_iter().map(|(id, stored)| stored.reference(id));
        let family = [session.clone()].into_iter().chain(subagents);
        Ok(census.doom(session, family.collect(), trashed))
    });
    Ok(Plan { erasure: Some(census.erasure), ..plan })
}

pub fn trash_items(snapshot: &Snapshot, names: &[String]) -> Result<Plan> {
    let trash = Trashed::all(&snapshot.vault)?;
    let mut census = Census::new(snapshot, &trash);
    let entry = |(asked, (name, item)): (usize, (&String, Option<&Trashed>))| {
        let Some(item) = item else { return Entry::new(asked, name.into(), None, Err(Code::NotInTrash.into())) };
        let goals = census.doom(&item.session(), Vec::new(), vec![item]);
        Entry::new(asked, item.session(), item.readable().and_then(|manifest| manifest.title.clone()), Ok(goals))
    };
    let entries = look_up(&trash, names).into_iter().enumerate().map(entry).collect();
    Ok(Plan { erasure: Some(census.erasure), ..Plan::new(Action::EmptyTrash, entries) })
}

/// Counts what goes, and notes what only the doomed logs can tell.
struct Census<'a> {
    snapshot: &'a Snapshot,
    /// Each trash item under its conversation's id, and a subagent's under its parent's too.
    trash: HashMap<String, Vec<&'a Trashed>>,
    prompts: Prompts,
    erasure: Erasure,
}

impl<'a> Census<'a> {
    fn new(snapshot: &'a Snapshot, items: &'a [Trashed]) -> Self {
        let mut trash = HashMap::<_, Vec<_>>::new();
        for item in items {
            let parent = item.readable().and_then(|manifest| manifest.subagent_of.clone());
            parent.into_iter().chain([item.session().id]).for_each(|id| trash.entry(id).or_default().push(item));
        }
        Self {
            snapshot,
            trash,
            prompts: Prompts::read(&snapshot.vault).unwrap_or_default(),
            erasure: Erasure::default(),
        }
    }

    /// Copies of it in the trash, and subagents of its that went there before it.
    fn trashed_with(&self, session: &SessionRef) -> Vec<&'a Trashed> {
        let family = self.snapshot.subagents_of(&session.id).into_iter().map(|(id, _)| id).chain([session.id.as_str()]);
        let is_namesake = |item: &&Trashed| {
            let theirs = item.session();
            theirs.id == session.id && session.created_at.is_some() && theirs.created_at != session.created_at
        };
        family.filter_map(|id| self.trash.get(id)).flatten().copied().filter(|item| !is_namesake(item)).collect()
    }

    fn doom(&mut self, root: &SessionRef, sessions: Vec<SessionRef>, trash: Vec<&Trashed>) -> Goals {
        let live = sessions.iter().filter_map(|session| self.snapshot.find(session).ok());
        let dirs: Vec<PathBuf> =
            live.map(|it| it.dir.path.clone()).chain(trash.iter().map(|it| it.dir.clone())).collect();
        let members = trash.iter().filter_map(|item| item.readable()).flat_map(|manifest| &manifest.members);
        let mut cited = references_under(&dirs);
        let waiting = self.prompts.versions.get(&root.id).into_iter().flat_map(Outbox::attachments);
        cited.attachments.extend(waiting.map(str::to_owned));
        let doomed = Doomed {
            sessions,
            trash_items: trash.iter().map(|item| item.id.clone()).collect(),
            trashed: members.map(|member| member.session.clone()).collect(),
            attachments: cited.attachments,
            spill_dirs: cited.spill_dirs,
            temporary_paths: Default::default(),
        };
        let subagents = doomed.everyone().filter(|session| session.id != root.id).count();
        self.erasure.conversations += 1;
        self.erasure.subagents += subagents;
        self.erasure.bytes += dirs.iter().map(|dir| size_of(dir)).sum::<u64>();

        let mut remains = |kind, holder: Option<(&str, &Stored)>| {
            let path = holder.map(|(_, stored)| stored.dir.path.display().to_string());
            let holder = holder.map(|(id, stored)| stored.title().unwrap_or_else(|| id.to_owned()));
            self.erasure.remains.push(Remnant { session_id: root.id.clone(), kind, path, holder });
        };
        if cited.uploaded {
            remains(RemnantKind::Uploaded, None);
        }
        let trashed_parent = || trash.iter().find(|it| it.session() == *root)?.readable()?.subagent_of.as_deref();
        let parent = self.snapshot.find(root).ok().and_then(|stored| stored.subagent_of()).or_else(trashed_parent);
        if let Some((id, stored)) = parent.and_then(|parent| self.snapshot.sessions.get_key_value(parent)) {
            remains(RemnantKind::Mention, Some((id, stored)));
        }
        Goals { subagents, ..Goals::new([Want::Erased(doomed)], []) }
    }
}
