//! Turns the errors of the disk and of `dsh` into what the user is told.

use std::io::{self, ErrorKind};
use std::path::Path;

use api::{Code, Problem};

pub type Result<T> = std::result::Result<T, Problem>;

pub trait IoAt<T> {
    fn io_at(self, path: &Path) -> Result<T>;
}

impl<T> IoAt<T> for io::Result<T> {
    fn io_at(self, path: &Path) -> Result<T> {
        self.map_err(|error| {
            let code = match error.kind() {
                _ if crate::held::is_held(&error) => Code::FileHeld,
                ErrorKind::StorageFull | ErrorKind::QuotaExceeded => Code::DiskFull,
                ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => Code::ReadOnly,
                _ => Code::Io,
            };
            Problem::from(code).at(path).because(error)
        })
    }
}

pub trait Or<T> {
    /// `malformed` is what it means here that the bytes are not as DSH defines them.
    fn or_code(self, malformed: Code) -> Result<T>;

    /// For a call that only lists or locks files.
    fn or_io(self) -> Result<T>
    where
        Self: Sized,
    {
        self.or_code(Code::Io)
    }
}

impl<T> Or<T> for dsh::Result<T> {
    fn or_code(self, malformed: Code) -> Result<T> {
        self.or_else(|error| match error {
            dsh::Error::Io { path, source } => Err(source).io_at(&path),
            dsh::Error::Malformed { path, cause } => Err(Problem::from(malformed).at(path).because(cause)),
        })
    }
}

/// Fails with `code` unless `condition` holds.
pub fn require(condition: bool, code: Code) -> Result<()> {
    if condition { Ok(()) } else { Err(code.into()) }
}
