//! What only Windows' own calls tell about a process or a folder.
#![expect(unsafe_code, reason = "sysinfo asks for a command line only after it has read the process's memory")]

use std::io;
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::path::Path;
use std::ptr::null_mut;

use windows_sys::Wdk::System::Threading::{NtQueryInformationProcess, ProcessCommandLineInformation};
use windows_sys::Win32::Foundation::{LocalFree, UNICODE_STRING};
use windows_sys::Win32::Storage::FileSystem::{
    FILE_FLAG_BACKUP_SEMANTICS, GetDriveTypeW, GetVolumeInformationByHandleW,
};
use windows_sys::Win32::System::Threading::{OpenProcess, PROCESS_QUERY_LIMITED_INFORMATION};
use windows_sys::Win32::UI::Shell::CommandLineToArgvW;

/// The name of the file system that a folder is on, such as `NTFS`.
pub fn file_system(folder: &Path) -> io::Result<String> {
    // With no access asked for, the handle is in nobody's way.
    let folder = std::fs::File::options().access_mode(0).custom_flags(FILE_FLAG_BACKUP_SEMANTICS).open(folder)?;
    let mut name = [0_u16; 261];
    let (handle, buffer, size) = (folder.as_raw_handle(), name.as_mut_ptr(), name.len() as u32);
    // SAFETY: the handle is open, the buffer has that many units, and the other answers are optional.
    let done = unsafe {
        GetVolumeInformationByHandleW(handle, null_mut(), 0, null_mut(), null_mut(), null_mut(), buffer, size)
    };
    if done == 0 {
        return Err(io::Error::last_os_error());
    }
    Ok(String::from_utf16_lossy(name.split(|&unit| unit == 0).next().unwrap_or_default()))
}

/// Whether a drive such as `z:` stands for a share. That is known without asking the share.
pub fn is_mapped(drive: &str) -> bool {
    const DRIVE_REMOTE: u32 = 4;
    let root: Vec<_> = format!("{drive}\\\0").encode_utf16().collect();
    // SAFETY: the name ends in NUL and outlives the call.
    unsafe { GetDriveTypeW(root.as_ptr()) == DRIVE_REMOTE }
}

/// Also of a process whose memory is closed to us, such as one that was run as administrator.
pub fn command_line(pid: u32) -> Option<Vec<String>> {
    // Given an empty line, Windows would answer with this program's own path.
    split(&query(pid).filter(|line| !line.is_empty())?)
}

fn query(pid: u32) -> Option<Vec<u16>> {
    /// The string's length is a 16-bit count of bytes, and a NUL follows it.
    const BYTES: usize = size_of::<UNICODE_STRING>() + (1 << 16) + 8;
    // SAFETY: the call takes no pointer.
    let handle = unsafe { OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, 0, pid) };
    // SAFETY: the handle was just opened and has no other owner.
    let process = (!handle.is_null()).then(|| unsafe { OwnedHandle::from_raw_handle(handle) })?;
    let mut buffer = vec![0_u64; BYTES / 8];
    let (answer, class) = (buffer.as_mut_ptr(), ProcessCommandLineInformation);
    // SAFETY: the handle is open, and the buffer has that many bytes.
    if unsafe { NtQueryInformationProcess(process.as_raw_handle(), class, answer.cast(), BYTES as u32, null_mut()) } < 0
    {
        return None;
    }
    // SAFETY: on success the buffer starts with this structure, and is aligned for it.
    let line = unsafe { answer.cast::<UNICODE_STRING>().read() };
    // SAFETY: it points at `Length` bytes further on in the buffer.
    (!line.Buffer.is_null())
        .then(|| unsafe { std::slice::from_raw_parts(line.Buffer, usize::from(line.Length) / 2) }.to_vec())
}

fn split(line: &[u16]) -> Option<Vec<String>> {
    let (line, mut count) = ([line, &[0]].concat(), 0);
    // SAFETY: the line ends in NUL and outlives the call.
    let list = unsafe { CommandLineToArgvW(line.as_ptr(), &mut count) };
    if list.is_null() {
        return None;
    }
    // SAFETY: the list has `count` strings that end in NUL, and is freed only after they are copied.
    unsafe {
        let copy = |&word: &*mut u16| {
            let length = (0..).take_while(|&at| *word.add(at) != 0).count();
            String::from_utf16_lossy(std::slice::from_raw_parts(word, length))
        };
        let words = std::slice::from_raw_parts(list, count as usize).iter().map(copy).collect();
        LocalFree(list.cast());
        Some(words)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_tells_the_command_line_of_a_process() {
        assert_eq!(command_line(std::process::id()), Some(std::env::args().collect()));
    }

    #[test]
    fn a_command_line_is_read_as_its_program_reads_it() {
        let line: Vec<_> = r#""C:\Program Files\node.exe" D:\数据\bin.js web"#.encode_utf16().collect();
        assert_eq!(split(&line).unwrap(), [r"C:\Program Files\node.exe", r"D:\数据\bin.js", "web"]);
    }
}
