//! The files outside the store that DSH parses as it starts.
//!
//! It also parses `.credentials.yaml` and `.env`, which hold secrets and are never opened here. The other files in a
//! home it writes afresh at each start, or does without.

mod flaw;

use std::path::{Component, Path, PathBuf};

pub use flaw::{ConfigFlaw, Mending};
use serde_json::Value;

use crate::records::{Table, read_bytes, salvage, schedule};
use crate::{Home, json, list_dir, profiles, sessions};

pub const PATCH_FILE: &str = "cordis.patch.yml";
const MANIFEST: &str = "package.json";
/// DSH makes these anew when their manifest is gone.
const SHIPPED_PROFILES: [&str; 5] = ["web", "headless", "acp", "sdk", "sdk-minimal"];
const APP_PROFILE: &str = "desktop";

/// What DSH takes a file for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ConfigRole {
    /// A profile's list of bundles.
    Manifest {
        is_shipped: bool,
    },
    Patches,
    Settings,
    /// Only installing the bundle again brings back its files.
    BundleManifest,
    BundlePatches,
    /// Of a stand-in that DSH's Python wheel makes for one of its packages.
    Proxy,
    Schedule,
    /// In `storages/`, of a plugin that may be gone.
    PluginRecords,
}

#[derive(Debug, Clone, PartialEq)]
pub struct ConfigFile {
    pub path: PathBuf,
    pub role: ConfigRole,
    /// False in a profile that nobody seems to start.
    pub is_in_use: bool,
}

pub struct Bundle {
    pub dir: PathBuf,
    pub patches: Vec<PathBuf>,
}

/// Those that exist, for a DSH that writes `host_format`.
pub fn files(home: &Home, host_format: u32) -> Vec<ConfigFile> {
    let mut files = vec![(home.root().join(PATCH_FILE), ConfigRole::Patches)];
    for profile in profiles::all(home) {
        let is_shipped = SHIPPED_PROFILES.iter().any(|name| profile.ends_with(name));
        files.push((profile.join(MANIFEST), ConfigRole::Manifest { is_shipped }));
        files.push((profile.join(PATCH_FILE), ConfigRole::Patches));
        for Bundle { dir, patches } in bundles(&profile) {
            files.push((dir.join(MANIFEST), ConfigRole::BundleManifest));
            files.extend(patches.into_iter().map(|patch| (patch, ConfigRole::BundlePatches)));
        }
    }
    if host_format < 4 {
        files.push((home.root().join("settings.yaml"), ConfigRole::Settings));
        files.extend(proxies(home).into_iter().map(|dir| (dir.join(MANIFEST), ConfigRole::Proxy)));
    }
    let judged_elsewhere = [home.registry_file(), Table::old_cache_file(home), Table::feedback_file(home)];
    for path in list_dir(&home.storages()).unwrap_or_default().iter().map(|entry| entry.path()) {
        if path == schedule::file(home) {
            files.push((path, ConfigRole::Schedule));
        } else if path.extension() == Some("json".as_ref()) && !judged_elsewhere.contains(&path) {
            files.push((path, ConfigRole::PluginRecords));
        }
    }
    let unused = unused_profiles(home);
    let file = |(path, role): (PathBuf, _)| ConfigFile {
        is_in_use: !unused.iter().any(|it| path.starts_with(it)),
        path,
        role,
    };
    files.into_iter().filter(|(path, _)| path.is_file()).map(file).collect()
}

/// Beside a profile that DSH or its app made, one under another name may be a backup. It is in use if DSH last
/// started in it.
fn unused_profiles(home: &Home) -> Vec<PathBuf> {
    let is_standard = |dir: &PathBuf| SHIPPED_PROFILES.iter().chain(&[APP_PROFILE]).any(|name| dir.ends_with(name));
    let (standard, mut others): (Vec<_>, Vec<_>) = profiles::all(home).into_iter().partition(is_standard);
    let latest = standard.iter().filter_map(|dir| profiles::started_at(dir)).max();
    others.retain(|dir| {
        let is_last = profiles::started_at(dir) > latest && profiles::was_started_again(dir);
        !standard.is_empty() && !is_last
    });
    others
}

impl ConfigFile {
    /// Whether a flaw in it keeps DSH from starting. Otherwise DSH starts without what the file is for.
    pub fn stops(&self, host_format: u32) -> bool {
        match self.role {
            _ if !self.is_in_use => false,
            ConfigRole::Manifest { .. } | ConfigRole::Patches | ConfigRole::Settings | ConfigRole::Proxy => true,
            ConfigRole::BundleManifest | ConfigRole::BundlePatches => host_format < 4,
            ConfigRole::Schedule | ConfigRole::PluginRecords => false,
        }
    }
}

/// The enabled bundles that are installed in `profile`. Those that come with DSH are not in the home.
pub fn bundles(profile: &Path) -> Vec<Bundle> {
    let manifest = read_manifest(profile);
    let dirs = paths_in(&profile.join("node_modules"), &manifest["dsh"]["profile"]["bundles"]);
    let bundle = |dir: PathBuf| Bundle { patches: paths_in(&dir, &read_manifest(&dir)["dsh"]["bundle"]["patch"]), dir };
    dirs.into_iter().filter(|dir| dir.is_dir()).map(bundle).collect()
}

/// Whatever its encoding, so that one flaw does not hide the next.
pub(crate) fn read_text(file: &Path) -> crate::Result<Option<String>> {
    let decode = |bytes: Vec<u8>| {
        salvage::without_byte_order_mark(&bytes).unwrap_or_else(|| String::from_utf8_lossy(&bytes).into())
    };
    Ok(read_bytes(file)?.map(decode))
}

fn read_manifest(dir: &Path) -> Value {
    json::parse(&read_text(&dir.join(MANIFEST)).ok().flatten().unwrap_or_default()).unwrap_or_default()
}

/// Whether a profile or a bundle may have parts that [`bundles`] does not find.
pub(crate) fn has_unreadable_manifest(dir: &Path) -> bool {
    dir.join(MANIFEST).exists() && !read_manifest(dir).is_object()
}

/// `names` is one path or a list. One that leads out of `dir` is left out.
fn paths_in(dir: &Path, names: &Value) -> Vec<PathBuf> {
    let names = names.as_array().map_or(std::slice::from_ref(names), Vec::as_slice);
    let stays_inside =
        |name: &&Path| name.components().all(|it| matches!(it, Component::Normal(_) | Component::CurDir));
    let names = names.iter().filter_map(Value::as_str).map(Path::new).filter(stays_inside);
    names.map(|name| dir.join(name).components().collect()).collect()
}

fn proxies(home: &Home) -> Vec<PathBuf> {
    let inside = |dir: &Path| sessions::subdirectories(dir).unwrap_or_default();
    let is_scope = |dir: &Path| dir.file_name().is_some_and(|name| name.to_string_lossy().starts_with('@'));
    let top = inside(&home.profiles().join("node_modules")).into_iter();
    let packages = top.flat_map(|dir| if is_scope(&dir) { inside(&dir) } else { vec![dir] });
    packages.filter(|dir| dir.join("entry-0.js").exists()).collect()
}
