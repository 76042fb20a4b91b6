//! The settings and the layout. Their folder comes from the environment, so each file is read in a child process.

use std::fs;
use std::process::Command;

use api::{Language, Need, NoticeKind, Theme};
use moorage_engine::settings;

use crate::pack;

const CHOSEN_FILE: &str = "MOORAGE_TEST_SETTINGS";
const BETA: &str = "a34f6a80-54d5-41e1-9fd5-f055b54b6ec0";

#[test]
fn every_choice_is_kept() {
    if let Ok(name) = std::env::var(CHOSEN_FILE) {
        check_settings(&name);
        check_layout();
        return;
    }
    for name in ["chosen", "light", "untouched"] {
        let user = tempfile::tempdir().unwrap();
        // Where macOS looks. Linux is told to look there too.
        let config = user.path().join("Library/Application Support");
        fs::create_dir_all(config.join("moorage")).unwrap();
        fs::copy(pack::v1().join(format!("settings-{name}.json")), config.join("moorage/settings.json")).unwrap();
        fs::copy(pack::v1().join("layout.json"), config.join("moorage/layout.json")).unwrap();

        let mut child = Command::new(std::env::current_exe().unwrap());
        child.args(["--exact", "settings::every_choice_is_kept"]);
        let output =
            child.env(CHOSEN_FILE, name).env("HOME", user.path()).env("XDG_CONFIG_HOME", &config).output().unwrap();
        let said = String::from_utf8_lossy(&output.stdout);
        assert!(output.status.success() && said.contains(" 1 passed"), "{name}: {said}");
    }
}

fn check_settings(name: &str) {
    let settings = settings::load().unwrap();
    let looks = match name {
        "chosen" => (Language::Chinese, Theme::Dark),
        "light" => (Language::English, Theme::Light),
        _ => (Language::System, Theme::System),
    };
    assert_eq!((settings.language, settings.theme), looks);

    // The one retention of version 1 is now that of the home which the settings name, and of no other.
    let saved = settings::load_saved().unwrap();
    let retentions =
        ["/srv/home", "~/.dsh", "/srv/backup"].map(|home| saved.trash_retention(&settings::typed_path(home)));
    let expected = match name {
        "chosen" => [Some(30), None, None],
        "light" => [None, Some(7), None],
        _ => [None; 3],
    };
    assert_eq!(retentions, expected);
    settings::save(&saved).unwrap();
    assert_eq!(settings::load_saved().unwrap(), saved);

    let (is_chosen, notifications) = (name == "chosen", &settings.notifications);
    let switches = [settings.quit_on_close, settings.companion_declined, notifications.off, notifications.hide_titles];
    assert_eq!(switches, [is_chosen; 4]);
    if is_chosen {
        let needs = [Need::Approval, Need::Question, Need::PlanReview].map(NoticeKind::Needs);
        assert_eq!(settings.home.as_deref(), Some("/srv/home"));
        assert_eq!(notifications.muted_kinds, [&[NoticeKind::Finished, NoticeKind::Failed][..], &needs].concat());
        assert_eq!(notifications.muted_workspaces, [BETA]);
        assert_eq!(notifications.min_turn_seconds, 45);
    } else {
        assert_eq!(settings.home, None);
        assert!(notifications.muted_kinds.is_empty() && notifications.muted_workspaces.is_empty());
        assert_eq!(notifications.min_turn_seconds, 0);
    }
}

fn check_layout() {
    let values = settings::load_layout().unwrap().values;
    let folds = format!(r#"[{{"Group":null}},{{"Group":"{BETA}"}},{{"Session":"session-parent"}}]"#);
    let expected = [
        ("files-note-was-read", "true"),
        ("place", r#"["/srv/home",{"Conversation":"session-chat"}]"#),
        ("sidebar-folds", &folds),
        ("sidebar-width", "312.5"),
    ];
    assert_eq!(values.iter().map(|(key, value)| (key.as_str(), value.as_str())).collect::<Vec<_>>(), expected);
}
