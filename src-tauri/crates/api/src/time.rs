//! Times are milliseconds since the epoch.

pub const DAY: i64 = 24 * 60 * 60 * 1000;
