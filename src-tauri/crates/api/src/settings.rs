//! What the user chooses once.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{NoticeKind, WorkspaceId};

/// In percent.
pub const ZOOMS: [u32; 6] = [80, 90, 100, 110, 125, 150];

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Settings {
    /// None is `~/.dsh`.
    pub home: Option<String>,
    pub language: Language,
    pub theme: Theme,
    /// One of [`ZOOMS`]. None is 100.
    pub zoom: Option<u32>,
    pub notifications: NotificationSettings,
    /// Even where there is a tray.
    pub quit_on_close: bool,
    /// A change that has to wait no longer offers the companion.
    pub companion_declined: bool,
    /// After how many days the window deletes an item of the open home's trash permanently. None keeps it.
    pub trash_retention_days: Option<u32>,
}

/// The default tells of everything.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct NotificationSettings {
    pub off: bool,
    pub muted_kinds: Vec<NoticeKind>,
    /// By id.
    pub muted_workspaces: Vec<WorkspaceId>,
    /// A shorter turn finishes silently.
    pub min_turn_seconds: u32,
    /// And all that was said.
    pub hide_titles: bool,
    pub quiet_hours: Option<QuietHours>,
}

/// In minutes since local midnight. They may span it, and two equal times are no time at all.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct QuietHours {
    pub from: u32,
    pub until: u32,
}

impl QuietHours {
    pub fn cover(self, minute: u32) -> bool {
        if self.from <= self.until {
            (self.from..self.until).contains(&minute)
        } else {
            !(self.until..self.from).contains(&minute)
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Language {
    #[default]
    #[serde(rename = "system")]
    System,
    #[serde(rename = "en")]
    English,
    #[serde(rename = "zh-CN")]
    Chinese,
}

impl Language {
    /// `system` is the system's language tag.
    pub fn is_chinese(self, system: &str) -> bool {
        self == Self::Chinese || self == Self::System && system.starts_with("zh")
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Theme {
    #[default]
    System,
    Light,
    Dark,
}

/// How the user has arranged the window. Only the window knows the keys, and each value is JSON.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    pub values: BTreeMap<String, String>,
}

/// What a look at a folder says about it as a DSH home.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct HomeCheck {
    /// Absolute, with quotes removed and `~` expanded.
    pub path: String,
    pub conversations: usize,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quiet_hours_include_their_start_and_may_span_midnight() {
        let covered = |from, until| [0, 59, 60, 119, 120, 1439].map(|minute| QuietHours { from, until }.cover(minute));
        assert_eq!(covered(60, 120), [false, false, true, true, false, false]);
        assert_eq!(covered(120, 60), [true, true, false, false, true, true]);
        assert_eq!(covered(60, 60), [false; 6]);
    }
}
