//! The files in the system's settings folder.

use std::collections::{BTreeMap, BTreeSet};

use api::WorkspaceId;
use serde::{Deserialize, Serialize};

use super::goals::{Digest, IdHash};
use super::{Filed, Form};
use crate::store::desk;
use crate::store::settings::{self, Saved};

#[derive(Serialize, Deserialize)]
pub struct Settings {
    #[serde(flatten)]
    general: General,
    /// By home.
    #[serde(rename = "trashRetentions", default)]
    retentions: BTreeMap<String, u32>,
    #[serde(rename = "trashRetentionDays", skip_serializing)]
    retention_of_version_1: Option<u32>,
}

impl Form for Settings {
    type Working = Saved;

    fn of(saved: &Saved) -> Self {
        Self {
            general: General::of(&saved.settings),
            retentions: saved.retentions.clone(),
            retention_of_version_1: None,
        }
    }

    fn open(self) -> Saved {
        Saved { settings: self.general.open(), retentions: self.retentions }
    }
}

impl Filed for Saved {
    type Form = Settings;
    const VERSION: u64 = 2;

    /// Version 1 had one retention for every home. It goes to the home that the same settings name.
    fn migrate(form: &mut Settings, _: u64) {
        if let Some(days) = form.retention_of_version_1.filter(|&days| days > 0) {
            form.retentions.insert(settings::key_of(&settings::saved_home(form.general.home.as_deref())), days);
        }
    }
}

stored_struct!(General for api::Settings {
    home = "home": Option<String>,
    #[serde(default = "by_default")]
    language = "language": Language,
    #[serde(default = "by_default")]
    theme = "theme": Theme,
    zoom = "zoom": Option<u32>,
    #[serde(default = "by_default")]
    notifications = "notifications": Notifications,
    #[serde(default)]
    quit_on_close = "quitOnClose": bool,
    #[serde(default)]
    companion_declined = "companionDeclined": bool,
} unstored trash_retention_days);

fn by_default<F: Form<Working: Default>>() -> F {
    F::of(&F::Working::default())
}

stored_enum!(Language for api::Language {
    System = "system",
    English = "en",
    Chinese = "zh-CN",
});

stored_enum!(Theme for api::Theme {
    System = "system",
    Light = "light",
    Dark = "dark",
});

stored_struct!(Notifications for api::NotificationSettings {
    #[serde(default)]
    off = "off": bool,
    #[serde(default)]
    muted_kinds = "mutedKinds": Vec<NoticeKind>,
    #[serde(default)]
    muted_workspaces = "mutedWorkspaces": Vec<WorkspaceId>,
    #[serde(default)]
    min_turn_seconds = "minTurnSeconds": u32,
    #[serde(default)]
    hide_titles = "hideTitles": bool,
    quiet_hours = "quietHours": Option<QuietHours>,
});

stored_struct!(QuietHours for api::QuietHours {
    from = "from": u32,
    until = "until": u32,
});

stored_enum!(NoticeKind for api::NoticeKind {
    Finished = "finished",
    Failed = "failed",
    Needs = "needs" (need: Need),
});

stored_enum!(Need for api::Need {
    Approval = "approval",
    Question = "question",
    PlanReview = "plan-review",
});

stored_struct!(Layout for api::Layout {
    values = "values": BTreeMap<String, String>,
});

impl Filed for api::Layout {
    type Form = Layout;
    const VERSION: u64 = 1;
}

stored_struct!(ReadMarks for desk::ReadMarks {
    since = "since": i64,
    read = "read": BTreeMap<IdHash, i64>,
    unread = "unread": BTreeSet<IdHash>,
    #[serde(default)]
    dismissed = "dismissed": BTreeMap<IdHash, BTreeSet<i64>>,
});

impl Filed for desk::ReadMarks {
    type Form = ReadMarks;
    const VERSION: u64 = 1;
}

stored_struct!(Draft for desk::Draft {
    text = "text": String,
    unconfirmed = "unconfirmed": Vec<(Digest, String)>,
    sent = "sent": Vec<(String, String)>,
});

impl Filed for desk::Draft {
    type Form = Draft;
    const VERSION: u64 = 1;
}
