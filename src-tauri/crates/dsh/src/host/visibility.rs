//! Whether a DSH that uses a home would be one of this machine's processes.

use std::io;
use std::path::Path;

use crate::Home;

/// True unless the home is on a file system that is known to be local. On any other, such as a network share, sshfs or
/// WSL's, another machine can use it, and neither that DSH nor its leases can be seen.
pub fn is_remote(home: &Home) -> bool {
    // Each can be a link or a mount of its own. Resolving also turns a mapped drive into the share behind it.
    [home.root().to_owned(), home.sessions(), home.storages()].iter().any(|folder| match folder.canonicalize() {
        Ok(real) => !is_local(&real).unwrap_or(false),
        Err(error) => error.kind() != io::ErrorKind::NotFound,
    })
}

#[cfg(target_os = "linux")]
fn is_local(path: &Path) -> io::Result<bool> {
    Ok(is_local_on_linux(rustix::fs::statfs(path)?.f_type as u32))
}

#[cfg(target_os = "macos")]
fn is_local(path: &Path) -> io::Result<bool> {
    const MNT_LOCAL: u32 = 0x1000;
    let mount = rustix::fs::statfs(path)?;
    let name: String = mount.f_fstypename.iter().take_while(|&&c| c != 0).map(|&c| char::from(c as u8)).collect();
    // The flag is not enough, since a FUSE mount can ask for it.
    Ok(mount.f_flags & MNT_LOCAL != 0 && is_local_by_name(&name))
}

#[cfg(windows)]
fn is_local(path: &Path) -> io::Result<bool> {
    // A share gives the name of the file system behind it.
    Ok(!crate::paths::is_unc(&path.to_string_lossy()) && is_local_by_name(&crate::windows::file_system(path)?))
}

#[cfg(not(any(target_os = "linux", target_os = "macos", windows)))]
fn is_local(_: &Path) -> io::Result<bool> {
    Ok(false)
}

/// By the number that statfs(2) gives. Every FUSE file system has the same one, so none of them can be trusted.
#[cfg(any(target_os = "linux", test))]
fn is_local_on_linux(magic: u32) -> bool {
    const LOCAL: [u32; 20] = [
        0xEF53,      // ext2, ext3 and ext4
        0x5846_5342, // XFS
        0x9123_683E, // Btrfs
        0x2FC1_2FC1, // ZFS
        0xCA45_1A4E, // bcachefs
        0xF2F5_2010, // F2FS
        0x3153_464A, // JFS
        0x5265_4973, // ReiserFS
        0x3434,      // NILFS
        0x0102_1994, // tmpfs
        0x8584_58F6, // ramfs
        0x794C_7630, // overlay
        0xF15F,      // eCryptfs
        0x4D44,      // FAT
        0x2011_BAB0, // exFAT
        0x5346_544E, // NTFS
        0x7366_746E, // NTFS, by the ntfs3 driver
        0x482B,      // HFS+
        0x7371_7368, // SquashFS
        0x5346_4846, // The Linux files of WSL 1
    ];
    LOCAL.contains(&magic)
}

/// By the name that macOS or Windows gives it.
#[cfg(any(target_os = "macos", windows, test))]
fn is_local_by_name(name: &str) -> bool {
    const LOCAL: [&str; 10] = ["apfs", "hfs", "zfs", "tmpfs", "msdos", "ntfs", "refs", "fat", "fat32", "exfat"];
    LOCAL.iter().any(|local| local.eq_ignore_ascii_case(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_usual_file_systems_are_local_and_shared_or_unknown_ones_are_not() {
        let [ext4, xfs, btrfs, tmpfs, overlay] = [0xEF53, 0x5846_5342, 0x9123_683E, 0x0102_1994, 0x794C_7630];
        assert!([ext4, xfs, btrfs, tmpfs, overlay].into_iter().all(is_local_on_linux));
        let [fuse, nfs, cifs, v9fs, ceph] = [0x6573_5546, 0x6969, 0xFF53_4D42, 0x0102_1997, 0x00C3_6400];
        assert!(![fuse, nfs, cifs, v9fs, ceph, 0].into_iter().any(is_local_on_linux));

        assert!(["apfs", "hfs", "msdos", "NTFS", "ReFS", "FAT32", "exFAT"].into_iter().all(is_local_by_name));
        assert!(!["smbfs", "nfs", "macfuse", "FUSE-sshfs", "VirtIO-FS", "9P", ""].into_iter().any(is_local_by_name));
    }

    #[test]
    fn a_home_in_the_temporary_folder_is_local() {
        assert!(!is_remote(&Home::new(tempfile::tempdir().unwrap().path())));
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn a_link_to_an_unknown_file_system_makes_the_home_remote() {
        for name in ["sessions", "storages"] {
            let folder = tempfile::tempdir().unwrap();
            std::os::unix::fs::symlink("/proc", folder.path().join(name)).unwrap();
            assert!(is_remote(&Home::new(folder.path())), "{name}");
        }
    }
}
