//! Whether a DSH that uses a home would be one of this machine's processes.

use std::path::Path;

use crate::paths::is_unc;

/// True inside WSL and on a network share, where neither its process nor its leases can be seen.
pub fn is_remote(home: &Path) -> bool {
    // Resolving turns a mapped drive into the share behind it.
    std::fs::canonicalize(home).is_ok_and(|real| is_unc(&real.to_string_lossy()) || is_network_mount(&real))
}

#[cfg(target_os = "linux")]
fn is_network_mount(path: &Path) -> bool {
    // From statfs(2): NFS, SMB in three forms, and 9P, through which WSL sees the Windows drives.
    const REMOTE: [u32; 5] = [0x6969, 0x517B, 0xFF53_4D42, 0xFE53_4D42, 0x0102_1997];
    rustix::fs::statfs(path).is_ok_and(|mount| REMOTE.contains(&(mount.f_type as u32)))
}

#[cfg(target_os = "macos")]
fn is_network_mount(path: &Path) -> bool {
    const MNT_LOCAL: u32 = 0x1000;
    rustix::fs::statfs(path).is_ok_and(|mount| mount.f_flags & MNT_LOCAL == 0)
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
fn is_network_mount(_: &Path) -> bool {
    false
}
