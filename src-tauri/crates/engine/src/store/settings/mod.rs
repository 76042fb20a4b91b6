//! The user's settings, and where Moorage keeps its files outside a home.

mod home;

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use api::{Code, Layout, Problem, Settings};
pub use home::{as_typed, check_home, choose_home, home_variable, typed_path, typed_path_in};
pub(crate) use home::{open_home, saved_home};

use super::file;
use crate::disk::{AtomicWrite, Disk, parent};
use crate::problem::{IoAt, Result};

const SETTINGS: &str = "settings.json";
const LAYOUT: &str = "layout.json";

fn config_file(name: &str) -> Result<PathBuf> {
    Ok(config_dir()?.join(name))
}

pub(crate) fn config_dir() -> Result<PathBuf> {
    places::settings().ok_or_else(|| Problem::from(Code::Io).because("the system names no settings folder"))
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Saved {
    /// Without the retention.
    pub settings: Settings,
    /// By the home's real path. Kept here and not in the home, or a copy of it would empty its trash too.
    pub(crate) retentions: BTreeMap<String, u32>,
}

impl Saved {
    pub fn trash_retention(&self, home: &Path) -> Option<u32> {
        self.retentions.get(&key_of(home)).copied()
    }

    pub fn set_trash_retention(&mut self, home: &Path, days: Option<u32>) {
        match days {
            Some(days) => self.retentions.insert(key_of(home), days),
            None => self.retentions.remove(&key_of(home)),
        };
    }
}

pub(crate) fn key_of(home: &Path) -> String {
    dsh::paths::real(home).as_deref().unwrap_or(home).display().to_string()
}

pub fn load() -> Result<Settings> {
    load_saved().map(|saved| saved.settings)
}

pub fn load_saved() -> Result<Saved> {
    Ok(file::read(&config_file(SETTINGS)?)?.unwrap_or_default())
}

pub fn load_layout() -> Result<Layout> {
    Ok(file::read(&config_file(LAYOUT)?)?.unwrap_or_default())
}

pub fn save(saved: &Saved) -> Result<()> {
    write_config(SETTINGS, &file::encode(saved))
}

pub fn save_layout(layout: &Layout) -> Result<()> {
    write_config(LAYOUT, &file::encode(layout))
}

fn write_config(name: &str, content: &[u8]) -> Result<()> {
    write_private(&config_file(name)?, content)
}

/// For a file outside any home, which no lock guards.
pub(crate) fn write_private(path: &Path, content: &[u8]) -> Result<()> {
    let dir = parent(path);
    crate::disk::private_dirs().recursive(true).create(dir).io_at(dir)?;
    Disk::default().replace(&AtomicWrite::unlocked(path, true), |file| file.write_all(content), Ok)
}
