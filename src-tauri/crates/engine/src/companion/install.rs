//! Installs and removes the companion.

use api::{Code, Problem};
use dsh::Home;

use crate::disk::Disk;
use crate::problem::Result;

pub fn install(home: &Home, _disk: &Disk) -> Result<()> {
    Err(Problem::from(Code::CompanionFailed).at(super::dir(home)).because("this build does not include it"))
}

pub fn remove(home: &Home, disk: &Disk) -> Result<()> {
    disk.remove(&super::dir(home))
}

pub fn is_installed(home: &Home) -> bool {
    super::dir(home).is_dir()
}
