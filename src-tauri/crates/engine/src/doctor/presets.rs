//! Conversations that DSH lists and cannot continue, because their preset is gone.

use api::{Cure, FindingKind, PresetFault, Presets, Severity};

use super::Case;
use crate::catalog::Snapshot;

pub fn examine<'a>(snapshot: &'a Snapshot, presets: &'a Presets) -> impl Iterator<Item = Case<'a>> {
    snapshot.sessions.iter().filter(|(_, conversation)| conversation.subagent_of().is_none()).filter_map(
        |(id, conversation)| {
            let (preset, log) = (conversation.summary().ok()?.preset.as_deref()?, conversation.dir.newest());
            let detail = match presets.fault(preset, dsh::presets::renamed(preset, log.format))? {
                _ if conversation.problem().is_some() => return None,
                PresetFault::Broken => format!("its preset {preset} is broken"),
                PresetFault::Missing => format!("DSH has no preset {preset}"),
            };
            Some(
                Case::new(FindingKind::PresetMissing, Severity::CannotOpen, Cure::Report, &log.path, detail)
                    .of(id, conversation),
            )
        },
    )
}
