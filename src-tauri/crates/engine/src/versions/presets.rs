//! The presets that DSH offers: as a running DSH lists them, else from the disk and the last list seen.

use std::path::{Path, PathBuf};

use api::{Code, Preset, PresetFault, Presets, Problem};
use dsh::presets::OnDisk;

use crate::cache::Cache;
use crate::catalog::Catalog;
use crate::disk::{Disk, parent};
use crate::host::companion::Connection;
use crate::problem::Result;

pub fn list(catalog: &Catalog, companions: &[Connection], cache: &Cache) -> Presets {
    let companion = companions.iter().find(|companion| companion.can("presets"));
    if let Some(items) = companion.and_then(|it| it.presets().inspect_err(|problem| tracing::warn!(%problem)).ok()) {
        let presets = Presets { items, checked: true, partial: false };
        remember(&last_seen_file(catalog, cache), &presets)
            .unwrap_or_else(|error| tracing::warn!(%error, "the presets were not kept"));
        return presets;
    }
    let format = catalog.current().host_format();
    let last_seen = std::fs::read(last_seen_file(catalog, cache)).unwrap_or_default();
    let mut items = serde_json::from_slice::<Presets>(&last_seen).unwrap_or_default().items;
    let shipped = dsh::presets::shipped(&catalog.home, format).map(|id| Preset {
        id: id.into(),
        name: id.into(),
        ..Preset::default()
    });
    if items.is_empty() {
        items.extend(shipped);
    }
    let found = dsh::presets::on_disk(&catalog.home, format);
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
fn last_seen_file(catalog: &Catalog, cache: &Cache) -> PathBuf {
    cache.path(&format!("presets-v{}.json", catalog.current().host_format()))
}

fn remember(file: &Path, presets: &Presets) -> Result<()> {
    let disk = Disk::default();
    disk.create_dirs(parent(file))?;
    disk.replace_file(file, serde_json::json!(presets).to_string().as_bytes())
}

/// DSH would list a conversation with another preset and then refuse to resume it.
pub fn require_usable(presets: &Presets, preset: &str) -> Result<()> {
    match presets.fault(preset, None) {
        Some(PresetFault::Broken) => Err(Problem::from(Code::PresetBroken).because(preset)),
        Some(PresetFault::Missing) => Err(Problem::from(Code::NoSuchPreset).because(preset)),
        None => Ok(()),
    }
}
