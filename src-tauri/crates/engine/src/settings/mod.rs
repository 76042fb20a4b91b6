//! The user's settings, and where Moorage keeps its files outside a home.

mod home;

use std::io::Write;
use std::path::PathBuf;

use api::{Code, Layout, Problem, Settings};
pub(crate) use home::open_home;
pub use home::{check_home, choose_home, typed_path, typed_path_in};

use crate::disk::Disk;
use crate::own::file;
use crate::problem::{IoAt, Result};

const SETTINGS: &str = "settings.json";
const LAYOUT: &str = "layout.json";

fn config_file(name: &str) -> Result<PathBuf> {
    let dir =
        dirs::config_dir().ok_or_else(|| Problem::from(Code::Io).because("the system names no settings folder"))?;
    Ok(dir.join("moorage").join(name))
}

/// Where the catalog and the search index of every home are kept.
pub fn cache_root() -> Result<PathBuf> {
    let dir = dirs::cache_dir().ok_or_else(|| Problem::from(Code::Io).because("the system names no cache folder"))?;
    Ok(dir.join("moorage"))
}

pub fn load() -> Result<Settings> {
    Ok(file::read(&config_file(SETTINGS)?)?.unwrap_or_default())
}

pub fn load_layout() -> Result<Layout> {
    Ok(file::read(&config_file(LAYOUT)?)?.unwrap_or_default())
}

pub fn save(settings: &Settings) -> Result<()> {
    write_config(SETTINGS, &file::encode(settings))
}

pub fn save_layout(layout: &Layout) -> Result<()> {
    write_config(LAYOUT, &file::encode(layout))
}

fn write_config(name: &str, content: &[u8]) -> Result<()> {
    let path = config_file(name)?;
    let write = || {
        let dir = path.parent().expect("the file is in a folder");
        crate::disk::private_dirs().recursive(true).create(dir)?;
        let mut staged = tempfile::NamedTempFile::new_in(dir)?;
        staged.write_all(content)?;
        staged.as_file().sync_all().map(|()| staged)
    };
    Disk::default().persist(write().io_at(&path)?, &path)
}
