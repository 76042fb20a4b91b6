//! What the user chooses once.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Settings {
    /// None is `~/.dsh`.
    pub home: Option<String>,
    pub language: Language,
    pub theme: Theme,
    /// After how many days the window deletes a trash item permanently. None keeps it until the user says so.
    pub trash_retention_days: Option<u32>,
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

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Theme {
    #[default]
    System,
    Light,
    Dark,
}

/// What a look at a folder says about it as a DSH home.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct HomeCheck {
    /// Absolute, with quotes removed and `~` expanded.
    pub path: String,
    pub conversations: usize,
}
