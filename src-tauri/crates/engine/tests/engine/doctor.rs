//! Faults of layout, records and logs: each is found, cured with no history lost, and then found no more.

use std::fs;
use std::path::{Path, PathBuf};

use api::{Change, Code, Cure, FindingKind as Kind, Fix, Outcome, Remedy, Severity, Tally};
use compose::{HomeBuilder, LogBuilder};
use dsh::Encoding;
use dsh::naming::project_key;
use dsh::records::{Table, cache};
use serde_json::{Value, json};

use crate::ask::Ask;
use crate::fixture::*;
use crate::queue::start_dsh;

const SYNC: Change = Change::Sync { consent: false };
const REPAIR: Change = Change::Sync { consent: true };

fn found(fixture: &Fixture) -> Vec<(Kind, Cure)> {
    fixture.engine().health().unwrap().findings.into_iter().map(|it| (it.kind, it.outcome)).collect()
}

/// All that the user would miss: titles in both lists, places, marks and messages.
fn content(fixture: &Fixture) -> Value {
    let library = fixture.library();
    let row = |it: &api::Session| {
        json!([
            it.id,
            it.title,
            it.cwd,
            it.archived,
            it.pinned,
            fixture.bodies(it.id.as_str()),
            (!it.subagent).then(|| fixture.listed_title(it.id.as_str()))
        ])
    };
    json!([library.workspaces, library.sessions.iter().map(row).collect::<Vec<_>>()])
}

fn move_dir(from: &Path, to: &Path) {
    fs::create_dir_all(to.parent().unwrap()).unwrap();
    fs::rename(from, to).unwrap();
}

fn without_last_frame(log: &Path) {
    edit_file(log, |bytes| bytes.truncate(*frame_offsets(bytes).iter().nth_back(1).unwrap()));
}

fn edit_header(log: &Path, edit: impl FnOnce(&mut Value)) {
    edit_file(log, |bytes| {
        let events = bytes.split_off(frame_offsets(bytes)[1]);
        let mut header = serde_json::from_slice(&zstd::decode_all(&bytes[..]).unwrap()).unwrap();
        edit(&mut header);
        *bytes = [Encoding::Zstd.encode(format!("{header}\n").as_bytes()).unwrap(), events].concat();
    });
}

fn record<'a>(registry: &'a mut Value, workspace: &str) -> &'a mut Value {
    &mut registry["tables"]["workspaces"][HomeBuilder::workspace_id(workspace)]
}

fn push(list: &mut Value, id: &str) {
    list.as_array_mut().unwrap().push(id.into());
}

fn in_alpha(fixture: &Fixture, name: &str) -> PathBuf {
    fixture.home.sessions().join(project_key(Some(&fixture.folder("alpha")))).join(name)
}

/// Puts each conversation in the place of the one before it.
fn rotate(fixture: &Fixture, ring: &[&str]) {
    let aside = in_alpha(fixture, "aside");
    let places: Vec<_> =
        [aside.clone()].into_iter().chain(ring.iter().map(|id| fixture.dir(id))).chain([aside]).collect();
    places.windows(2).for_each(|pair| move_dir(&pair[1], &pair[0]));
}

fn choose(fixture: &Fixture, remedy: Remedy) -> Change {
    let findings = fixture.engine().health().unwrap().findings;
    Change::Repair {
        fixes: vec![Fix { finding: findings.into_iter().find(|it| it.remedies.contains(&remedy)).unwrap().id, remedy }],
    }
}

type Damage = fn(&Fixture);

/// Damage whose cure gives back exactly what was there.
const CURABLE: [(Kind, Cure, Damage); 27] = [
    (Kind::Misplaced, Cure::Auto, |it| move_dir(&it.dir(OTHER), &in_alpha(it, OTHER))),
    (Kind::Misplaced, Cure::Auto, |it| move_dir(&it.dir(CHILD), &it.dir(CHILD).with_extension("bak"))),
    (Kind::Duplicate, Cure::Auto, |it| copy_dir(&it.dir(CHAT), &in_alpha(it, &format!("{CHAT} (1)")))),
    (Kind::Duplicate, Cure::Auto, |it| {
        let log = it.log(OTHER);
        copy_dir(&it.dir(OTHER), &in_alpha(it, "a longer copy"));
        without_last_frame(&log);
    }),
    (Kind::Duplicate, Cure::Auto, |it| {
        let (copy, alpha) = (in_alpha(it, OTHER), it.folder("alpha"));
        copy_dir(&it.dir(OTHER), &copy);
        edit_header(&copy.join("session.v4.jsonl.zstd"), |header| header["cwd"] = alpha.into());
    }),
    (Kind::WrongEncoding, Cure::Auto, |it| {
        fs::write(it.log(OTHER).with_extension(""), decoded(&it.log(OTHER))).unwrap()
    }),
    (Kind::WrongEncoding, Cure::Auto, |it| {
        let log = it.log(OTHER);
        fs::write(log.with_extension(""), decoded(&log)).unwrap();
        without_last_frame(&log);
    }),
    (Kind::WrongEncoding, Cure::Auto, |it| {
        let log = it.log(OTHER);
        fs::write(log.with_extension(""), decoded(&log)).unwrap();
        fs::remove_file(log).unwrap();
    }),
    (Kind::WrongFormatName, Cure::Auto, |it| move_dir(&it.log(OTHER), &it.dir(OTHER).join("session.v3.jsonl.zstd"))),
    (Kind::LooseLog, Cure::Consent, |it| _ = fs::copy(it.log(CHAT), in_alpha(it, "backup.jsonl.zstd")).unwrap()),
    (Kind::LooseLog, Cure::Consent, |it| {
        let dir = it.dir(OTHER);
        move_dir(&it.log(OTHER), &in_alpha(it, "session.v4.jsonl.zstd"));
        fs::remove_dir(dir).unwrap();
    }),
    (Kind::LeftByPlugin, Cure::Consent, |it| {
        move_dir(&it.dir(OLD), &it.home.storages().join(".dsh-session-cleaner-trash").join(OLD))
    }),
    (Kind::BadHeader, Cure::Consent, |it| edit_header(&it.log(OTHER), |header| header["sandboxMode"] = "ask".into())),
    (Kind::BadHeader, Cure::Consent, |it| edit_header(&it.log(OTHER), |header| header["colour"] = "red".into())),
    (Kind::RegistryEncoding, Cure::Auto, |it| {
        edit_file(&it.home.registry_file(), |bytes| _ = bytes.splice(..0, *b"\xEF\xBB\xBF"))
    }),
    (Kind::RegistryWrongType, Cure::Auto, |it| {
        it.edit_registry(|registry| record(registry, "beta")["sessionIds"] = OTHER.into())
    }),
    (Kind::RegistryWrongType, Cure::Auto, |it| {
        it.edit_registry(|registry| {
            registry["global"]["archivedSessionIds"] = OLD.into();
            *record(registry, "beta") = json!({"sessionIds": [OTHER], "createdAt": 5});
        });
    }),
    (Kind::RegistryContradiction, Cure::Auto, |it| {
        it.edit_registry(|registry| push(&mut record(registry, "alpha")["sessionIds"], OTHER))
    }),
    (Kind::RegistryContradiction, Cure::Auto, |it| {
        it.edit_registry(|registry| push(&mut registry["global"]["workspaceIds"], "none"))
    }),
    (Kind::WorkspaceTwice, Cure::Consent, |it| {
        it.edit_registry(|registry| {
            registry["tables"]["workspaces"]["twin"] = record(registry, "beta").clone();
            push(&mut registry["global"]["workspaceIds"], "twin");
        });
    }),
    (Kind::RegistryUnreadable, Cure::Consent, |it| {
        edit_file(&it.home.registry_file(), |bytes| bytes.truncate(bytes.len() - 40))
    }),
    (Kind::MissingMembership, Cure::Auto, |it| {
        it.edit_registry(|registry| record(registry, "beta")["sessionIds"] = json!([]))
    }),
    (Kind::WrongWorkspace, Cure::Auto, |it| {
        it.edit_registry(|registry| {
            record(registry, "beta")["sessionIds"] = json!([]);
            push(&mut record(registry, "alpha")["sessionIds"], OTHER);
        });
    }),
    (Kind::Ghost, Cure::Auto, |it| {
        it.edit_registry(|registry| push(&mut registry["global"]["pinnedSessionIds"], "session-gone"))
    }),
    (Kind::CacheUnreadable, Cure::Auto, |it| edit_file(&Table::old_cache_file(&it.home), |bytes| bytes.fill(0))),
    (Kind::StaleCache, Cure::Auto, |it| fs::write(cache::file(&it.home, CHAT).unwrap(), "{").unwrap()),
    (Kind::Leftover, Cure::Auto, |it| fs::create_dir(in_alpha(it, "session-never-written")).unwrap()),
];

/// Does the first damage of this kind in [`CURABLE`].
fn inflict(fixture: &Fixture, kind: Kind) {
    let (_, _, damage) = CURABLE.into_iter().find(|row| row.0 == kind).unwrap();
    damage(fixture);
}

#[test]
fn a_healthy_home_has_no_findings() {
    for format in [0, 3, 4] {
        let fixture = Fixture::new(format);
        fixture.done(Change::Move { sessions: refs(&[FORK]), to: api::Destination::Ungrouped, position: None });
        edit_file(&fixture.log(OTHER), |bytes| bytes.truncate(bytes.len() - 9));
        [fixture.home.sessions(), fixture.dir(CHAT), in_alpha(&fixture, "")]
            .iter()
            .for_each(|dir| fs::write(dir.join(".DS_Store"), "x").unwrap());
        let before = fixture.files();
        assert_eq!((found(&fixture), fixture.apply(REPAIR).status), (vec![], Outcome::Skipped));
        assert!(fixture.files() == before);
    }
}

#[test]
fn each_fault_is_found_and_cured_without_loss() {
    let healthy = Fixture::new(4);
    let expected = content(&healthy);
    for (index, (kind, cure, damage)) in CURABLE.into_iter().enumerate() {
        let fixture = healthy.copy();
        damage(&fixture);
        let damaged = fixture.files();
        assert_eq!(found(&fixture), [(kind, cure)], "damage {index}");
        let stops_dsh = fixture.engine().health().unwrap().findings[0].severity == Severity::CannotStart;
        assert_eq!(stops_dsh, !dsh::startup::check(&fixture.home, 4).unwrap().is_empty(), "damage {index}");
        if cure == Cure::Consent {
            fixture.apply(SYNC);
        }
        assert!(fixture.files() == damaged, "damage {index}");
        fixture.done(if cure == Cure::Auto { SYNC } else { REPAIR });
        assert_eq!((found(&fixture), content(&fixture)), (vec![], expected.clone()), "damage {index}");
        assert_eq!(fixture.engine().history().unwrap().len(), 1, "damage {index}");

        if stops_dsh {
            fixture.apply(Change::Undo { item: None });
            assert_eq!(fixture.fatal(), Vec::<String>::new(), "damage {index}");
        } else if kind != Kind::StaleCache {
            assert_eq!(fixture.apply(Change::Undo { item: None }).status, Outcome::Done, "damage {index}");
            assert_eq!(found(&fixture), [(kind, cure)], "damage {index}");
        }
    }
}

#[test]
fn several_faults_are_cured_at_once_and_counted() {
    let fixture = Fixture::new(4);
    let expected = content(&fixture);
    for kind in [
        Kind::MissingMembership,
        Kind::Ghost,
        Kind::StaleCache,
        Kind::Leftover,
        Kind::Duplicate,
        Kind::RegistryEncoding,
        Kind::Misplaced,
    ] {
        inflict(&fixture, kind);
    }
    assert_eq!(fixture.done(SYNC).tally, Some(Tally { scanned: 9, added: 1, removed: 3, corrected: 3 }));
    assert_eq!((found(&fixture), content(&fixture)), (vec![], expected));
}

#[test]
fn two_copies_that_differ_are_both_kept() {
    let fixture = Fixture::new(4);
    let (log, copy) = (fixture.log(OTHER), fixture.dir(OTHER).with_file_name("copy"));
    fixture.append_prompt(OTHER, "only in the copy");
    copy_dir(&fixture.dir(OTHER), &copy);
    without_last_frame(&log);
    fixture.append(OTHER, "session/end-seed", &json!({}));
    assert_eq!(found(&fixture), [(Kind::Diverged, Cure::Consent)]);
    fixture.done(choose(&fixture, Remedy::KeepBoth));
    let [new, old] = &fixture.members("beta")[..] else { panic!("{:?}", fixture.members("beta")) };
    assert_eq!((old.as_str(), fixture.listed_title(new)), (OTHER, Some(format!("{} (2)", title_of(OTHER)))));
    assert!(format!("{:?}", fixture.bodies(new)).contains("only in the copy"));
}

#[test]
fn a_move_that_another_program_began_can_be_finished() {
    let fixture = Fixture::new(4);
    let beta = fixture.dir(OTHER).with_file_name(PARENT);
    move_dir(&fixture.dir(PARENT), &beta);
    fixture.done(choose(&fixture, Remedy::FinishMove));
    assert_eq!(
        (fixture.members("beta"), fixture.session(CHILD).cwd),
        ([PARENT, OTHER].map(String::from).into(), Some(fixture.folder("beta")))
    );
    assert_eq!(found(&fixture), []);
}

#[test]
fn a_misplaced_conversation_makes_way_for_the_one_whose_place_it_has() {
    let fixture = Fixture::new(4);
    let (expected, place, intruder) = (content(&fixture), fixture.dir(OTHER), fixture.dir(LOOSE));
    move_dir(&place, &in_alpha(&fixture, OTHER));
    move_dir(&intruder, &place);
    fixture.done(REPAIR);
    assert_eq!((found(&fixture), content(&fixture)), (vec![], expected));
}

#[test]
fn conversations_in_each_others_places_all_go_back() {
    for (ring, repairs_only_one) in
        [(&[OTHER, LOOSE][..], true), (&[OTHER, LOOSE], false), (&[OTHER, LOOSE, OLD], false)]
    {
        let fixture = Fixture::new(4);
        let expected = content(&fixture);
        rotate(&fixture, ring);
        let finding = fixture.engine().health().unwrap().findings.remove(0).id;
        let one = Change::Repair { fixes: vec![Fix { finding, remedy: Remedy::PutBack }] };
        fixture.done(if repairs_only_one { one } else { SYNC });
        assert_eq!((found(&fixture), content(&fixture)), (vec![], expected), "{ring:?}");
    }
}

/// The disk fails as soon as the change is in the journal.
fn leave_half_done(fixture: &Fixture, change: Change) {
    let journal = fixture.home.root().join("moorage/journal.json");
    let hook = move |_: &str, _: &Path| if journal.exists() { Err(std::io::Error::other("injected")) } else { Ok(()) };
    open(fixture.home.root()).with_write_hook(Box::new(hook)).apply(&change).unwrap();
    assert!(fixture.home.root().join("moorage/journal.json").exists());
}

#[test]
fn a_repair_that_waits_keeps_the_fixes_of_every_round() {
    let damages: [Damage; 4] = [
        |it| rotate(it, &[OTHER, OLD]),
        |it| rotate(it, &[OTHER, OLD, PINNED]),
        |it| {
            let (place, intruder) = (it.dir(OTHER), it.dir(OLD));
            move_dir(&place, &in_alpha(it, OTHER));
            move_dir(&intruder, &place);
        },
        |it| [Kind::BadHeader, Kind::CacheUnreadable].into_iter().for_each(|kind| inflict(it, kind)),
    ];
    for (row, damage) in damages.into_iter().enumerate() {
        for is_behind_another in [false, true] {
            let fixture = Fixture::new(4);
            if is_behind_another {
                leave_half_done(&fixture, Change::Pin { sessions: refs(&[CHAT]) });
            }
            damage(&fixture);
            let recommended = |it: api::Finding| Fix { remedy: it.remedies[0], finding: it.id };
            let fixes = fixture.engine().health().unwrap().findings.into_iter().map(recommended).collect();
            let dsh = start_dsh(&fixture);
            assert_eq!(fixture.apply(Change::Repair { fixes }).status, Outcome::Queued);
            drop(dsh);
            fixture.engine().run_queue(false, &Run::default()).unwrap();
            let left = (found(&fixture), fixture.engine().queue().unwrap());
            assert_eq!(left, (vec![], vec![]), "row {row}, behind another: {is_behind_another}");
        }
    }
}

#[test]
fn what_a_newer_dsh_wrote_makes_way_only_with_consent() {
    let fixture = Fixture::new(4);
    let (place, log) = (fixture.dir(OTHER), fixture.log(LOOSE));
    edit_header(&log, |header| header["version"] = 9.into());
    fs::rename(&log, log.with_file_name("session.v9.jsonl.zstd")).unwrap();
    move_dir(&place, &in_alpha(&fixture, OTHER));
    move_dir(log.parent().unwrap(), &place);
    assert!(found(&fixture).contains(&(Kind::Misplaced, Cure::Consent)), "{:?}", found(&fixture));
    fixture.done(REPAIR);
    assert_eq!((fixture.dir(OTHER), fixture.session(LOOSE).path.is_some()), (place, true));
}

#[test]
fn another_programs_trash_goes_to_ours_and_can_come_back() {
    let fixture = Fixture::new(4);
    let expected = content(&fixture);
    move_dir(&fixture.dir(OLD), &fixture.home.sessions().join(".trash").join(OLD));
    assert_eq!(found(&fixture), [(Kind::InForeignTrash, Cure::Consent)]);
    fixture.done(REPAIR);
    fixture.done(untrash(&[OLD]));
    assert_eq!(content(&fixture), expected);
}

#[test]
fn a_lost_registry_comes_back_from_the_last_good_copy_or_the_logs() {
    let fixture = Fixture::new(4);
    let without_a_copy = fixture.copy();
    fixture.done(Change::Archive { sessions: refs(&[FORK]) });
    let expected = content(&fixture);
    for home in [&fixture, &without_a_copy] {
        edit_file(&home.home.registry_file(), |bytes| bytes.fill(0));
        home.done(REPAIR);
    }
    assert_eq!(content(&fixture), expected);
    assert_eq!((without_a_copy.members("beta"), without_a_copy.members("alpha").len()), (vec![OTHER.to_owned()], 5));
}

#[test]
fn a_bloated_cache_is_judged_by_its_size() {
    let fixture = Fixture::new(0);
    fs::File::options().write(true).open(Table::old_cache_file(&fixture.home)).unwrap().set_len(500 << 20).unwrap();
    assert_eq!(found(&fixture), [(Kind::CacheBloated, Cure::Consent)]);
    assert_eq!((fixture.apply(REPAIR).status, found(&fixture)), (Outcome::Done, vec![]));
}

#[test]
fn what_is_not_damage_or_not_certain_is_only_reported() {
    let fixture = Fixture::new(4);
    fs::copy(fixture.log(CHAT), fixture.dir(CHAT).join("session.sync-conflict-1.jsonl.zstd")).unwrap();
    let newer = fixture.dir(FORK).join("session.v9.jsonl.zstd");
    fs::copy(fixture.log(FORK), &newer).unwrap();
    edit_header(&newer, |header| header["version"] = 9.into());
    edit_file(&fixture.log(PINNED), Vec::clear);
    fs::remove_dir(fixture.folder("beta")).unwrap();
    fs::remove_dir_all(fixture.dir(PARENT)).unwrap();
    fixture.done(REPAIR);
    let kinds = [Kind::EmptyLog, Kind::FolderMissing, Kind::TooNew, Kind::ConflictCopy, Kind::OrphanSubagent];
    assert_eq!(found(&fixture), kinds.map(|kind| (kind, Cure::Report)));
    assert_eq!([fixture.members("alpha"), fixture.members("beta")], [&[CHAT, FORK, OLD, PINNED][..], &[OTHER]]);
}

#[test]
fn records_are_not_purged_when_every_log_is_gone() {
    let fixture = Fixture::new(4);
    fs::remove_dir_all(fixture.home.sessions()).unwrap();
    assert_eq!(found(&fixture), []);
}

#[test]
fn a_mended_log_keeps_its_original_until_it_is_erased() {
    let fixture = Fixture::new(4);
    edit_file(&fixture.log(OTHER), |bytes| bytes.extend(b"not a frame"));
    let damaged = fs::read(fixture.log(OTHER)).unwrap();
    let stale = choose(&fixture, Remedy::Mend);
    fixture.done(stale.clone());
    assert_eq!((found(&fixture), fixture.listed_title(OTHER)), (vec![], Some(title_of(OTHER))));
    assert_eq!(fixture.refused(stale.clone()), Code::NoSuchFinding);
    fixture.undo();
    assert_eq!(
        (fs::read(fixture.log(OTHER)).unwrap(), fixture.listed_title(OTHER)),
        (damaged.clone(), Some(title_of(OTHER)))
    );

    fixture.done(stale);
    fixture.append(OTHER, "session/end-seed", &json!({}));
    assert_eq!(fixture.refused(Change::Undo { item: None }), Code::ChangedSince);
    assert!(fixture.files().values().any(|bytes| *bytes == damaged));
    fixture.done(erase(&[OTHER]));
    assert!(fixture.files().values().all(|bytes| *bytes != damaged) && fixture.holding(OTHER).is_empty());
}

#[test]
fn a_record_file_is_not_replaced_under_a_running_dsh() {
    let fixture = Fixture::new(4);
    inflict(&fixture, Kind::RegistryEncoding);
    let (dsh, damaged) = (start_dsh(&fixture), fs::read(fixture.home.registry_file()).unwrap());
    assert_eq!(fixture.apply(SYNC).status, Outcome::Queued);
    assert_eq!(fs::read(fixture.home.registry_file()).unwrap(), damaged);
    drop(dsh);
    fixture.engine().run_queue(false, &Run::default()).unwrap();
    assert_eq!((found(&fixture), fixture.engine().queue().unwrap()), (vec![], vec![]));
}

fn kinship(fixture: &Fixture, id: &str) -> (Option<String>, api::Operation, u32) {
    let kinship = fixture.session(id).kinship.unwrap();
    (kinship.parent.map(String::from), kinship.making.operation, kinship.turn)
}

#[test]
fn what_the_other_writer_added_becomes_a_version() {
    let mut rival = Vec::new();
    let fixture = Fixture::build(|builder| {
        let alpha = builder.workspace("alpha").unwrap();
        let start = || LogBuilder::new(4, CHAT).cwd(&alpha).prompt("one").reply("1").title("Counting").flush();
        let shared = start().frames(Encoding::Zstd).unwrap().len();
        rival = start().prompt("two").reply("2").prompt("three").reply("3").frames(Encoding::Zstd).unwrap()[shared..]
            .concat();
        builder.add(start().prompt("the other writer's").reply("answer"));
    });
    edit_file(&fixture.log(CHAT), |bytes| bytes.extend(rival));
    assert_eq!(found(&fixture), [(Kind::ForkedLog, Cure::Consent)]);
    fixture.done(REPAIR);
    let [version, _] = &fixture.members("alpha")[..] else { panic!("{:?}", fixture.members("alpha")) };
    assert_eq!(
        (fixture.session(CHAT).turns, kinship(&fixture, version)),
        (3, (Some(CHAT.to_owned()), api::Operation::Recovered, 2))
    );
    assert!(
        format!("{:?}", fixture.bodies(version)).contains("the other writer's")
            && fixture.listed_title(version).is_some()
    );
    fixture.undo();
    assert_eq!(
        (fixture.members("alpha"), found(&fixture)),
        (vec![CHAT.to_owned()], vec![(Kind::ForkedLog, Cure::Consent)])
    );
}

#[test]
fn a_plugins_version_keeps_its_link_when_its_marker_has_to_go() {
    let source = LogBuilder::new(0, CHAT).prompt("one").reply("1");
    let marker = json!({"operation": "retry", "cascade": "truncate", "targetTurn": 2, "sourceSessionId": CHAT});
    let version = source
        .fork(FORK)
        .event_with("message-edit/version", marker, json!({"ignorable": true}))
        .prompt("two")
        .reply("2");
    let fixture = Fixture::build(|builder| _ = builder.add(source).add(version));
    assert_eq!(found(&fixture), [(Kind::UnknownEvent, Cure::Consent)]);
    fixture.done(REPAIR);
    assert!(!String::from_utf8(decoded(&fixture.log(FORK))).unwrap().contains("message-edit"));
    assert_eq!(kinship(&fixture, FORK), (Some(CHAT.to_owned()), api::Operation::Retry, 2));
}

#[test]
fn a_missing_preset_is_reported_and_a_renamed_one_is_not() {
    let fixture = Fixture::build(|builder| {
        builder
            .add(LogBuilder::new(4, CHAT).preset("mine"))
            .add(LogBuilder::new(0, OLD).preset("code"))
            .add(LogBuilder::new(4, OTHER).preset("minimal"));
    });
    let findings = fixture.engine().health().unwrap().findings;
    assert_eq!(
        findings.iter().map(|it| (it.kind, it.session_id.as_ref().map(|id| id.as_str()))).collect::<Vec<_>>(),
        [(Kind::PresetMissing, Some(CHAT))]
    );
}
