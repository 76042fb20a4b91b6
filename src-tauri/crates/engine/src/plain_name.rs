//! A name of a file or a folder that is safe to take from a stored file.

use std::path::{Component, Path};

/// One component of a path, so that a name read from a file cannot lead anywhere else.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct PlainName(String);

impl TryFrom<String> for PlainName {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        match Path::new(&name).components().next() {
            Some(Component::Normal(first)) if first == name.as_str() => Ok(Self(name)),
            _ => Err(format!("{name:?} is not a plain name")),
        }
    }
}

impl PlainName {
    pub fn fresh() -> Self {
        Self(hex::encode(&uuid::Uuid::new_v4().as_bytes()[..6]))
    }

    pub fn of(path: &Path) -> Option<Self> {
        path.file_name()?.to_str()?.to_owned().try_into().ok()
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl AsRef<Path> for PlainName {
    fn as_ref(&self) -> &Path {
        Path::new(&self.0)
    }
}
