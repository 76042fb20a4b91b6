//! Faults outside the logs: start-up files, cache records, workspace paths, and what lies in a session's directory.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use api::{Change, Cure, FindingKind as Kind, Fix, Operation, Outcome, Severity};
use compose::{HomeBuilder, LogBuilder};
use dsh::Encoding;
use dsh::records::cache;
use serde_json::{Value, json};

use crate::ask::Ask;
use crate::fixture::*;
use crate::queue::start_dsh;

pub const SYNC: Change = Change::Sync { consent: false };
pub const REPAIR: Change = Change::Sync { consent: true };

pub fn found(fixture: &Fixture) -> Vec<(Kind, Cure)> {
    let before = fixture.files();
    let findings = fixture.engine().health().unwrap().findings;
    assert!(fixture.files() == before, "looking wrote something");
    findings.into_iter().map(|it| (it.kind, it.outcome)).collect()
}

/// As the window asks for it: the first remedy of each finding.
pub fn recommended(fixture: &Fixture) -> Change {
    let findings = fixture.engine().health().unwrap().findings.into_iter();
    Change::Repair { fixes: findings.map(|it| Fix { remedy: it.remedies[0], finding: it.id }).collect() }
}

pub fn put(fixture: &Fixture, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
    let path = fixture.home.root().join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, bytes).unwrap();
    path
}

pub fn utf16(text: &str) -> Vec<u8> {
    format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

pub fn is_kept(fixture: &Fixture, bytes: &[u8]) -> bool {
    files_under(&fixture.home.root().join("moorage/originals")).values().any(|kept| kept == bytes)
}

const MANIFEST: &str = r#"{"dsh": {"profile": {"bundles": ["@deepseek-ai/dsh-base", "mine"]}}}"#;

#[test]
fn each_start_up_file_is_cured_and_its_bytes_are_kept() {
    let marked = |text: &str| format!("\u{FEFF}{text}").into_bytes();
    let unit = |name: &str| json!({"unit": {"name": name, "version": 1}, "tables": {}}).to_string();
    let (tasks, notes, zeros) = (unit("schedule"), unit("notes"), vec![0; 64]);
    let (encoding, unreadable) = ((Kind::StartupEncoding, Cure::Auto), (Kind::StartupUnreadable, Cure::Consent));
    for (name, bytes, finding, stops, cured) in [
        ("profiles/web/package.json", marked(MANIFEST), encoding, true, Some(MANIFEST)),
        ("profiles/web/package.json", zeros.clone(), unreadable, true, None),
        ("profiles/web/cordis.patch.yml", utf16("- id: 名\n"), encoding, true, Some("- id: 名\n")),
        ("profiles/web/node_modules/mine/package.json", marked("{}"), encoding, true, Some("{}")),
        ("profiles/node_modules/@a/b/package.json", vec![], (Kind::PackageUnreadable, Cure::Auto), true, None),
        ("cordis.patch.yml", vec![], encoding, true, Some("[]\n")),
        ("cordis.patch.yml", zeros.clone(), unreadable, true, Some("[]\n")),
        ("settings.yaml", utf16("a: 1"), encoding, true, Some("a: 1")),
        ("storages/schedule.json", marked(&tasks), encoding, false, Some(&tasks)),
        ("storages/schedule.json", zeros, (Kind::ScheduleUnreadable, Cure::Consent), false, None),
        ("storages/notes.json", utf16(&notes), encoding, false, Some(&notes)),
    ] {
        let fixture = Fixture::new(3);
        put(&fixture, "profiles/web/package.json", MANIFEST);
        put(&fixture, "profiles/node_modules/@a/b/entry-0.js", "");
        let file = put(&fixture, name, &bytes);
        assert_eq!(found(&fixture), [finding], "{name}");
        let severity = fixture.engine().health().unwrap().findings[0].severity;
        assert_eq!([severity == Severity::CannotStart, !fixture.fatal().is_empty()], [stops; 2], "{name}");
        if finding.1 == Cure::Consent {
            assert_eq!(fixture.apply(SYNC).status, Outcome::Skipped, "{name}");
        }
        fixture.done(if finding.1 == Cure::Auto { SYNC } else { REPAIR });
        assert_eq!((fs::read_to_string(file).ok().as_deref(), found(&fixture)), (cured, vec![]), "{name}");
        assert!(is_kept(&fixture, &bytes), "{name}");
    }
}

#[test]
fn a_slip_in_yaml_is_left_to_its_author_and_never_quoted() {
    let fixture = Fixture::new(4);
    let file = put(&fixture, "cordis.patch.yml", "- id: a\n  key: sk-secret: b\n");
    // DSH 0.2 does not stop at the first, and the others are never opened.
    for name in ["settings.yaml", ".credentials.yaml", ".env"] {
        put(&fixture, name, [0; 64]);
    }
    let findings = fixture.engine().health().unwrap().findings;
    assert_eq!(found(&fixture), [(Kind::StartupUnreadable, Cure::Report)]);
    assert_eq!(findings[0].detail, "line 2 is not valid YAML");
    assert_eq!(fixture.apply(REPAIR).status, Outcome::Skipped);
    assert!(fixture.apply(recommended(&fixture)).status == Outcome::Done && !file.exists());
}

#[test]
fn a_slip_in_json_is_left_to_its_author() {
    let fixture = Fixture::new(4);
    let registry = format!("{:#}", read_json(&fixture.home.registry_file()));
    for (name, text, kind) in [
        ("profiles/web/package.json", MANIFEST, Kind::StartupUnreadable),
        ("storages/schedule.json", r#"{"unit": {"name": "schedule", "version": 1}}"#, Kind::ScheduleUnreadable),
        ("storages/workspace.json", &registry, Kind::RegistryUnreadable),
    ] {
        for instead in ["", ", // note\n"] {
            let (fixture, slipped) = (fixture.copy(), text.replacen(',', instead, 1));
            let file = put(&fixture, name, &slipped);
            assert_eq!(found(&fixture), [(kind, Cure::Report)], "{slipped}");
            assert!(fixture.engine().health().unwrap().findings[0].detail.starts_with("line "));
            assert_eq!((fixture.apply(REPAIR).status, fs::read_to_string(file).unwrap()), (Outcome::Skipped, slipped));
        }
    }
}

#[test]
fn a_flaw_stops_dsh_only_in_a_profile_that_is_started() {
    let fixture = Fixture::new(4);
    let stops = || {
        let is_said = fixture.engine().health().unwrap().findings[0].severity == Severity::CannotStart;
        assert_eq!(is_said, !fixture.fatal().is_empty());
        is_said
    };
    let start = |profile: &str, in_minutes: u64| {
        let file = fs::File::options().write(true).open(put(&fixture, &format!("profiles/{profile}/cordis.yml"), "[]"));
        file.unwrap().set_modified(SystemTime::now() + Duration::from_secs(60 * in_minutes)).unwrap();
    };
    put(&fixture, "profiles/web.bak/package.json", "");
    assert!(stops(), "it is the only one");
    start("web", 0);
    assert!(!stops(), "it was never started");
    start("web.bak", 0);
    let knows_copies = fixture.home.profiles().metadata().unwrap().created().is_ok();
    assert_eq!(stops(), !knows_copies, "it was just copied");
    start("web.bak", 1);
    assert!(stops(), "it was started last");
    start("web", 2);
    assert!(!stops(), "another was started since");
}

#[test]
fn the_schedule_is_replaced_only_once_dsh_is_closed() {
    let fixture = Fixture::new(4);
    let file = put(&fixture, "storages/schedule.json", "{");
    let dsh = start_dsh(&fixture);
    assert!(fixture.apply(REPAIR).status == Outcome::Queued && file.exists());
    drop(dsh);
    fixture.engine().run_queue(true, &Run::default()).unwrap();
    assert!(!file.exists());
    fixture.undo();
    assert_eq!(fs::read(file).unwrap(), b"{");
}

fn remove(object: &mut Value, key: &str) {
    object.as_object_mut().unwrap().remove(key).unwrap();
}

#[test]
fn a_cache_record_counts_only_if_dsh_takes_a_title_from_it() {
    type Edit = fn(&mut Value);
    let ignored: [(&str, Edit); 12] = [
        (FORK, |it| remove(&mut it["record"]["identity"], "isSeeded")),
        (OTHER, |it| it["record"]["identity"]["isSeeded"] = true.into()),
        (OTHER, |it| it["record"]["identity"]["isSeeded"] = "false".into()),
        (OTHER, |it| it["record"]["identity"]["inheritedEventCount"] = 3.into()),
        (OTHER, |it| it["record"]["identity"]["formatVersion"] = 4.into()),
        (OTHER, |it| it["version"] = 2.into()),
        (OTHER, |it| remove(it, "version")),
        (OTHER, |it| it["record"]["rows"]["more"] = json!({"ver": 1, "seq": -2, "val": 0})),
        (OTHER, |it| it["record"]["rows"]["more"] = json!({"ver": 1, "seq": 0})),
        (OTHER, |it| remove(&mut it["record"]["rows"], "title")),
        (OTHER, |it| it["record"]["rows"]["title"]["val"] = Value::Null),
        (OTHER, |it| it["record"]["rows"]["title"]["ver"] = 0.into()),
    ];
    let taken: [(&str, Edit); 5] = [
        (OTHER, |it| remove(&mut it["record"]["identity"], "isSeeded")),
        (FORK, |it| remove(&mut it["record"]["identity"], "formatVersion")),
        (OTHER, |it| it["version"] = 3.into()),
        (OTHER, |it| it["version"] = 8.into()),
        (OTHER, |it| it["record"]["rows"]["title"] = json!({"ver": 1, "seq": 0, "val": null})),
    ];
    let original = Fixture::new(3);
    for (at, (id, edit)) in ignored.iter().chain(&taken).enumerate() {
        let fixture = original.copy();
        let file = cache::file(&fixture.home, id).unwrap();
        let mut document = read_json(&file);
        edit(&mut document);
        fs::write(&file, document.to_string()).unwrap();
        if at < ignored.len() {
            assert_eq!(found(&fixture), [(Kind::StaleCache, Cure::Auto)], "edit {at}");
            fixture.done(SYNC);
            assert_eq!(read_json(&file)["record"]["identity"]["isSeeded"], *id == FORK);
            assert_eq!(fixture.listed_title(id), Some(title_of(id)), "edit {at}");
        }
        assert_eq!(found(&fixture), [], "edit {at}");
    }
    edit_file(&cache::file(&original.home, OTHER).unwrap(), |bytes| _ = bytes.splice(..0, "\u{FEFF}".bytes()));
    assert_eq!(found(&original), [(Kind::StaleCache, Cure::Auto)]);
    original.done(SYNC);
    assert_eq!(found(&original), []);
}

#[test]
fn an_upgrade_shows_before_the_new_dsh_has_written_anything() {
    let fixture = Fixture::new(0);
    assert!(!fixture.library().has_pins);
    put(&fixture, "profiles/web/cordis.yml", "[]");
    assert!(fixture.library().has_pins);
    fs::create_dir(fixture.home.profiles().join("web/.dsh-module-fallback")).unwrap();
    assert!(!fixture.library().has_pins);
}

fn edit_workspace(fixture: &Fixture, title: &str, key: &str, value: Value) {
    fixture.edit_registry(|it| it["tables"]["workspaces"][HomeBuilder::workspace_id(title)][key] = value);
}

#[test]
fn a_garbled_path_becomes_the_one_that_its_members_agree_on() {
    for has_dropped_them in [false, true] {
        let fixture = Fixture::build(|builder| {
            let cwd = builder.workspace("项目").unwrap();
            [CHAT, OLD]
                .into_iter()
                .for_each(|id| _ = builder.add(LogBuilder::new(4, id).cwd(&cwd).prompt(id).reply("Hi")));
            builder.archive(OLD);
        });
        let (lists, right) = (fixture.lists(), fixture.folder("项目"));
        let garbled = encoding_rs::GBK.decode(right.as_bytes()).0.into_owned();
        assert!(garbled.ends_with("椤圭洰"));
        edit_workspace(&fixture, "项目", "path", garbled.as_str().into());
        if has_dropped_them {
            edit_workspace(&fixture, "项目", "sessionIds", json!([]));
        }
        assert_eq!(found(&fixture), [(Kind::WorkspacePath, Cure::Consent)]);
        assert_eq!(fixture.apply(SYNC).status, Outcome::Skipped);
        fixture.done(recommended(&fixture));
        assert_eq!((fixture.folder("项目"), fixture.members("项目").len(), found(&fixture)), (right, 2, vec![]));
        assert!(has_dropped_them || fixture.lists() == lists);
        fixture.undo();
        assert_eq!(fixture.folder("项目"), garbled);
    }
}

#[test]
fn a_folder_that_is_only_missing_is_not_guessed_at() {
    let fixture = Fixture::new(4);
    fs::remove_dir(fixture.folder("beta")).unwrap();
    edit_workspace(&fixture, "beta", "sessionIds", json!([OTHER, LOOSE]));
    assert_eq!(found(&fixture), [(Kind::FolderMissing, Cure::Report), (Kind::WrongWorkspace, Cure::Auto)]);
}

#[cfg(unix)]
#[test]
fn a_workspace_behind_a_link_takes_nothing_in_until_it_has_the_real_name() {
    let fixture = Fixture::new(4);
    fixture.done(delete(&[LOOSE]));
    let (lists, link) = (fixture.lists(), fixture.folder("alpha"));
    let real = format!("{link}-real");
    fs::rename(&link, &real).unwrap();
    std::os::unix::fs::symlink(&real, &link).unwrap();
    assert_eq!(found(&fixture), [(Kind::WorkspaceAlias, Cure::Auto)]);
    let restore = Change::RestoreFromTrash { items: vec![LOOSE.into()], to: Some(workspace("alpha")), replace: false };
    for change in [move_to(&[OTHER], "alpha"), restore] {
        assert_eq!(fixture.refused(change), api::Code::FolderHasOtherName);
    }
    let dsh = dsh::lease::Lease::take(&fixture.dir(OTHER)).unwrap();
    assert_eq!(fixture.apply(SYNC).status, Outcome::Queued);
    drop(dsh);
    fixture.engine().run_queue(true, &Run::default()).unwrap();
    assert_eq!((fixture.folder("alpha"), fixture.lists(), found(&fixture)), (real.clone(), lists, vec![]));
    fixture.done(move_to(&[OTHER], "alpha"));
    assert_eq!((fixture.session(OTHER).cwd, fixture.members("alpha").len()), (Some(real), 6));
    fixture.undo();
    fixture.undo();
    assert_eq!(fixture.folder("alpha"), link);
}

#[cfg(unix)]
#[test]
fn conversations_that_name_a_link_follow_their_workspace() {
    for then in ["the link dangles", "the link is removed", "DSH drops the members", "the link is corrected"] {
        let fixture = Fixture::new(4);
        let (members, link) = (fixture.members("alpha"), fixture.folder("alpha"));
        let [drive, renamed] = ["drive", "renamed"].map(|name| format!("{link}-{name}"));
        let [old, new] = [&drive, &renamed].map(|dir| format!("{dir}/alpha"));
        fs::create_dir(&drive).unwrap();
        fs::rename(&link, &old).unwrap();
        std::os::unix::fs::symlink("alpha-drive/alpha", &link).unwrap();
        fixture.done(SYNC);
        fs::rename(&drive, &renamed).unwrap();
        match then {
            "the link dangles" => {}
            "DSH drops the members" => edit_workspace(&fixture, "alpha", "sessionIds", json!([])),
            _ => fs::remove_file(&link).unwrap(),
        }
        assert_eq!(found(&fixture), [(Kind::FolderMissing, Cure::Report)], "{then}");
        assert_eq!(fixture.engine().health().unwrap().findings[0].path, old);
        assert_eq!(fixture.apply(REPAIR).status, Outcome::Skipped);
        if then == "the link is corrected" {
            std::os::unix::fs::symlink(&new, &link).unwrap();
        }
        fixture.done(Change::Relink { from: old.clone(), to: new.clone() });
        for id in members.iter().map(String::as_str).chain([CHILD]) {
            assert_eq!(fixture.session(id).cwd.as_ref(), Some(&new), "{then}");
        }
        assert!(members.iter().all(|id| fixture.members("alpha").contains(id)), "{then}");
        assert_eq!(found(&fixture), [], "{then}");
        fs::rename(&renamed, &drive).unwrap();
        fixture.undo();
        assert_eq!((fixture.folder("alpha"), fixture.session(CHAT).cwd), (old, Some(link)), "{then}");
    }
}

#[cfg(unix)]
#[test]
fn two_names_of_one_folder_are_merged_with_consent_whatever_stops_it() {
    let fixture = Fixture::new(4);
    let (lists, link) = (fixture.lists(), fixture.folder("beta"));
    fs::remove_dir(&link).unwrap();
    std::os::unix::fs::symlink(fixture.folder("alpha"), &link).unwrap();
    assert_eq!(found(&fixture), [(Kind::WorkspaceTwice, Cure::Consent)]);
    let merged = crate::crash::stop_at_writes(&fixture, &REPAIR, 3);
    assert_eq!(merged.members("alpha"), [CHAT, FORK, PARENT, OLD, PINNED, OTHER]);
    assert_eq!((merged.library().workspaces.len(), found(&merged)), (1, vec![]));
    merged.undo();
    assert_eq!(merged.lists(), lists);
}

#[test]
fn a_directory_without_a_log_keeps_its_files_and_its_records() {
    let fixture = Fixture::new(4);
    let (lists, dir, log) = (fixture.lists(), fixture.dir(OLD), fixture.log(OLD));
    let bytes = fs::read(&log).unwrap();
    fs::remove_file(&log).unwrap();
    fs::write(dir.join("notes.txt"), "mine").unwrap();
    assert_eq!(found(&fixture), [(Kind::NoLog, Cure::Report)]);
    assert_eq!(fixture.engine().health().unwrap().findings[0].title, Some(title_of(OLD)));
    assert_eq!((fixture.apply(REPAIR).status, fixture.lists()), (Outcome::Skipped, lists.clone()));

    fs::copy(fixture.log(OTHER), dir.join("another's.bak")).unwrap();
    assert_eq!(found(&fixture), [(Kind::NoLog, Cure::Report)]);
    fs::write(log.with_added_extension("bak"), &bytes).unwrap();
    assert_eq!(found(&fixture), [(Kind::NoLog, Cure::Consent)]);
    fixture.done(REPAIR);
    assert_eq!((fs::read(&log).unwrap(), fixture.lists(), found(&fixture)), (bytes, lists, vec![]));
    fixture.undo();
    assert!(!log.exists() && log.with_added_extension("bak").exists() && dir.join("notes.txt").exists());
}

/// Its first `turns` turns. Each generation can go on in its own way from the second.
fn generation(format: u32, cwd: &str, turns: usize) -> LogBuilder {
    let first = LogBuilder::new(format, CHAT).cwd(cwd).prompt("Shared").reply("Yes.").title("Chat");
    (1..turns).fold(first, |log, turn| log.prompt(&format!("Prompt {turn} of v{format}")).reply("Done."))
}

fn overwrite(fixture: &Fixture, log: &LogBuilder, file: &Path) {
    fs::remove_file(file).unwrap();
    log.write(&fixture.home, Encoding::Zstd).unwrap();
}

#[test]
fn turns_that_only_an_older_generation_has_become_a_version() {
    let fixture = Fixture::build(|builder| {
        let cwd = builder.workspace("alpha").unwrap();
        builder.add(generation(0, &cwd, 1)).add(generation(4, &cwd, 2));
    });
    assert_eq!(found(&fixture), []);
    let (cwd, dir) = (fixture.folder("alpha"), fixture.dir(CHAT));
    overwrite(&fixture, &generation(0, &cwd, 3), &dir.join("session.jsonl.zstd"));
    let logs = files_under(&dir);
    assert_eq!(found(&fixture), [(Kind::OlderGeneration, Cure::Consent)]);
    assert_eq!(fixture.apply(SYNC).status, Outcome::Skipped);

    assert_eq!(fixture.done(REPAIR).tally.unwrap().added, 1);
    let version = fixture.session(&fixture.members("alpha")[0]);
    let kinship = version.kinship.unwrap();
    assert_eq!(
        (kinship.parent.as_ref().map(|id| id.as_str()), kinship.making.operation),
        (Some(CHAT), Operation::Recovered)
    );
    assert_eq!((version.turns, fixture.listed_title(version.id.as_str()).as_deref()), (3, Some("Chat (v2)")));
    assert!(format!("{:?}", fixture.bodies(version.id.as_str())).contains("Prompt 2 of v0"));
    assert_eq!((found(&fixture), files_under(&dir) == logs), (vec![], true));
    fixture.undo();
    assert_eq!((fixture.members("alpha").len(), found(&fixture).len()), (1, 1));

    fixture.done(REPAIR);
    overwrite(&fixture, &generation(0, &cwd, 4), &dir.join("session.jsonl.zstd"));
    assert_eq!(found(&fixture), [(Kind::OlderGeneration, Cure::Consent)]);
}

#[test]
fn a_migrated_log_that_was_cut_gives_way_to_the_older_one() {
    let turns =
        |format, cwd: &str| LogBuilder::new(format, CHAT).cwd(cwd).prompt("One").reply("1").prompt("Two").reply("2");
    let whole = Fixture::build(|builder| {
        let cwd = builder.workspace("alpha").unwrap();
        builder.add(turns(0, &cwd)).add(turns(3, &cwd)).add(turns(4, &cwd));
    });
    let bytes = fs::read(whole.log(CHAT)).unwrap();
    let magic = bytes.windows(4).enumerate().filter(|(_, it)| *it == &bytes[..4]);
    let frames: Vec<_> = magic.map(|(at, _)| at).collect();
    for length in [frames[1], frames[1] + 9, frames[frames.len() - 1] + 9] {
        let fixture = whole.copy();
        let (log, bodies) = (fixture.log(CHAT), fixture.bodies(CHAT).len());
        edit_file(&log, |bytes| bytes.truncate(length));
        assert_eq!(found(&fixture), [(Kind::CutGeneration, Cure::Consent)], "{length}");
        assert_eq!(fixture.engine().health().unwrap().findings[0].severity, Severity::CannotOpen);
        fixture.done(REPAIR);
        assert_eq!((log.exists(), fixture.bodies(CHAT).len(), found(&fixture)), (false, bodies, vec![]));
        assert_eq!(fixture.members("alpha"), [CHAT]);
        fixture.undo();
        assert_eq!(fs::read(log).unwrap().len(), length);
    }
}

#[test]
fn a_preset_of_an_installed_bundle_is_not_missing() {
    let fixture = Fixture::build(|builder| {
        let cwd = builder.workspace("alpha").unwrap();
        builder.add(LogBuilder::new(4, CHAT).cwd(&cwd).preset("lean").prompt("Hi").reply("Hello"));
    });
    let patch = "- insert: [{name: '@deepseek-ai/dsh-agent-preset', config: {id: lean, plugins: []}}]";
    put(&fixture, "profiles/web/node_modules/mine/package.json", r#"{"dsh": {"bundle": {"patch": "./a.yml"}}}"#);
    put(&fixture, "profiles/web/node_modules/mine/a.yml", patch);
    assert_eq!(found(&fixture), [(Kind::PresetMissing, Cure::Report)]);
    put(&fixture, "profiles/web/package.json", MANIFEST);
    assert_eq!(found(&fixture), []);
}

#[test]
fn no_preset_is_missing_or_broken_for_a_file_that_moorage_cannot_read() {
    let original = Fixture::build(|builder| {
        let cwd = builder.workspace("alpha").unwrap();
        builder.add(LogBuilder::new(4, CHAT).cwd(&cwd).preset("lean").prompt("Hi").reply("Hello"));
    });
    put(&original, "profiles/web/package.json", MANIFEST);
    put(&original, "profiles/web/node_modules/mine/package.json", r#"{"dsh": {"bundle": {"patch": "a.yml"}}}"#);
    let row = |config: &str| format!("- insert: [{{name: \"@deepseek-ai/dsh-agent-preset\", config: {config}}}]");
    let lenient = row("{id: lean, plugins: []}") + "#note";
    for (file, text, is_missing) in [
        ("cordis.patch.yml", lenient.clone(), false),
        ("profiles/web/cordis.patch.yml", lenient.clone(), false),
        ("profiles/web/node_modules/mine/a.yml", lenient, false),
        ("cordis.patch.yml", "- a: &c {id: lean, plugins: []}\n".to_owned() + &row("*c"), false),
        ("cordis.patch.yml", "- a: &p []\n".to_owned() + &row("{id: lean, plugins: *p}"), false),
        ("cordis.patch.yml", "- id: a\n b: 1\n".to_owned() + &row("{id: other}"), false),
        ("cordis.patch.yml", "- id: a\n b: 1".to_owned(), true),
        ("profiles/web/package.json", "{".to_owned(), false),
        ("profiles/web/node_modules/mine/package.json", "{".to_owned(), false),
        ("cordis.patch.yml", "- &a {id: a}\n- *a".to_owned(), true),
        ("cordis.patch.yml", row("{id: other, plugins: []}"), true),
    ] {
        let fixture = original.copy();
        put(&fixture, file, &text);
        assert_eq!(found(&fixture).contains(&(Kind::PresetMissing, Cure::Report)), is_missing, "{text}");
        assert_eq!(fixture.engine().presets().fault_of(&fixture.session(CHAT)).is_some(), is_missing, "{text}");
    }
}

#[test]
fn a_migrated_log_that_was_cut_between_turns_is_not_blamed_on_an_older_dsh() {
    let one = |format, cwd: &str| LogBuilder::new(format, CHAT).cwd(cwd).prompt("One").reply("1").flush();
    let fixture = Fixture::build(|builder| {
        let cwd = builder.workspace("alpha").unwrap();
        builder.add(one(0, &cwd).prompt("Two").reply("2")).add(one(4, &cwd).prompt("Two").reply("2"));
    });
    let length = one(4, &fixture.folder("alpha")).bytes(Encoding::Zstd).unwrap().len();
    edit_file(&fixture.log(CHAT), |bytes| bytes.truncate(length));
    let findings = fixture.engine().health().unwrap().findings;
    let finding = findings.iter().find(|it| it.kind == Kind::OlderGeneration).unwrap();
    assert_eq!(finding.detail, "only its log of format v0 has turn 2");
    fixture.done(REPAIR);
    assert_eq!((fixture.session(&fixture.members("alpha")[0]).turns, found(&fixture)), (2, vec![]));
}

#[test]
fn a_workspace_whose_folder_has_another_letter_case_gets_the_real_name() {
    let fixture = Fixture::new(4);
    let (lists, written) = (fixture.lists(), fixture.folder("alpha"));
    let real = Path::new(&written).with_file_name("ALPHA").display().to_string();
    // Wine leaves a name as it is if only its case is to change.
    fs::rename(&written, format!("{written}-")).and_then(|()| fs::rename(format!("{written}-"), &real)).unwrap();
    // Where letter case counts, a link makes the old spelling resolve as it does elsewhere.
    #[cfg(unix)]
    if !Path::new(&written).exists() {
        std::os::unix::fs::symlink("ALPHA", &written).unwrap();
    }
    assert_eq!(found(&fixture), [(Kind::WorkspaceAlias, Cure::Auto)]);
    assert_eq!(fixture.refused(move_to(&[OTHER], "alpha")), api::Code::FolderHasOtherName);
    fixture.done(SYNC);
    assert_eq!((fixture.folder("alpha"), fixture.lists(), found(&fixture)), (real.clone(), lists, vec![]));
    fixture.done(move_to(&[OTHER], "alpha"));
    assert_eq!((fixture.session(OTHER).cwd, found(&fixture)), (Some(real), vec![]));
    fixture.undo();
    fixture.undo();
    assert_eq!(fixture.folder("alpha"), written);
}
