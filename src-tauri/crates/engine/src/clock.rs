//! Times are milliseconds since the epoch, as DSH's are.

use std::path::Path;
use std::time::SystemTime;

pub fn now() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}

pub fn milliseconds(time: SystemTime) -> i64 {
    jiff::Timestamp::try_from(time).map_or(0, jiff::Timestamp::as_millisecond)
}

pub fn modified_at(path: &Path) -> i64 {
    path.metadata().and_then(|metadata| metadata.modified()).map_or(0, milliseconds)
}
