//! The presets that DSH offers: as a running DSH lists them, else from the disk and the last list seen.

use std::path::PathBuf;

use api::{Preset, Presets};
use dsh::presets::OnDisk;

use crate::Engine;

impl Engine {
    pub fn presets(&self) -> Presets {
        let companion = self.look_for_dsh().companions.into_iter().find(|companion| companion.can("presets"));
        if let Some(items) = companion.and_then(|it| it.presets().inspect_err(|problem| tracing::warn!(%problem)).ok())
        {
            let presets = Presets { items, checked: true, partial: false };
            self.remember(&presets).unwrap_or_else(|error| tracing::warn!(%error, "the presets were not kept"));
            return presets;
        }
        let format = self.catalog.current().host_format();
        let last_seen = std::fs::read(self.last_seen_file()).unwrap_or_default();
        let mut items = serde_json::from_slice::<Presets>(&last_seen).unwrap_or_default().items;
        let shipped = dsh::presets::shipped(&self.home, format).map(|id| Preset {
            id: id.into(),
            name: id.into(),
            ..Preset::default()
        });
        if items.is_empty() {
            items.extend(shipped);
        }
        let found = dsh::presets::on_disk(&self.home, format);
        for OnDisk { id, name, description, broken } in found.presets {
            match items.iter_mut().find(|seen| seen.id == id) {
                // Only a running DSH sees some faults, so one that it reported stands.
                Some(seen) => seen.broken |= broken && seen.user,
                None => items.push(Preset { name: name.unwrap_or(id.clone()), id, description, user: true, broken }),
            }
        }
        Presets { items, checked: false, partial: found.is_partial }
    }

    /// Outside the home, since looking changes nothing there. An upgrade of DSH starts a new list.
    fn last_seen_file(&self) -> PathBuf {
        self.cache.path(&format!("presets-v{}.json", self.catalog.current().host_format()))
    }

    fn remember(&self, presets: &Presets) -> crate::problem::Result<()> {
        let path = self.last_seen_file();
        path.parent().map(|dir| self.disk.create_dirs(dir)).transpose()?;
        self.disk.replace_file(&path, serde_json::json!(presets).to_string().as_bytes())
    }
}
