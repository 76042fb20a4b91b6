//! Conversations that DSH lists and cannot continue, because their preset is gone.

use api::{Cure, FindingKind, Presets, Severity};

use super::Case;
use crate::catalog::Snapshot;

pub fn examine<'a>(snapshot: &'a Snapshot, presets: &'a Presets) -> impl Iterator<Item = Case<'a>> {
    snapshot.sessions.iter().filter(|(_, conversation)| conversation.subagent_of().is_none()).filter_map(
        |(id, conversation)| {
            let (preset, log) = (conversation.summary().ok()?.preset.as_deref()?, conversation.dir.newest());
            let detail = match presets.find(preset, log.format) {
                _ if conversation.problem().is_some() => return None,
                Some(offered) if offered.broken => format!("its preset {preset} is broken"),
                Some(_) => return None,
                None if presets.partial => return None,
                None => format!("DSH has no preset {preset}"),
            };
            Some(
                Case::new(FindingKind::PresetMissing, Severity::CannotOpen, Cure::Report, &log.path, detail)
                    .of(id, conversation),
            )
        },
    )
}
