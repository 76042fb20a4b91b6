//! Adding, renaming, placing and removing workspaces, on every route.

use api::{Change, Code, Outcome, Position, WorkspaceId};
use compose::{HomeBuilder, LogBuilder};
use serde_json::json;

use crate::ask::Ask;
use crate::fixture::*;
use crate::queue::start_dsh;
use crate::stand_in::StandIn;

fn id(title: &str) -> WorkspaceId {
    HomeBuilder::workspace_id(title).into()
}

pub fn add(folder: &str) -> Change {
    Change::AddWorkspace { folder: folder.to_owned(), title: None }
}

pub fn retitle(workspace: &str, title: &str) -> Change {
    Change::RenameWorkspace { workspace: id(workspace), title: title.to_owned() }
}

pub fn put(workspace: &str, before: Option<&str>) -> Change {
    Change::MoveWorkspace { workspace: id(workspace), before: before.map(id) }
}

pub fn order(workspace: &str, is_manual: bool, members: &[&str]) -> Change {
    Change::OrderWorkspace {
        workspace: id(workspace),
        is_manual,
        members: members.iter().map(|&it| it.into()).collect(),
    }
}

pub fn remove(workspace: &str) -> Change {
    Change::RemoveWorkspace { workspace: id(workspace) }
}

fn titles(fixture: &Fixture) -> String {
    fixture.library().workspaces.into_iter().map(|it| it.title).collect::<Vec<_>>().join(" ")
}

fn loose_folder(fixture: &Fixture) -> String {
    fixture.session(LOOSE).cwd.unwrap()
}

#[test]
fn each_change_is_made_and_undone_on_disk_live_and_from_the_queue() {
    for route in ["disk", "live", "queue"] {
        let fixture = Fixture::new(4);
        let _live = (route == "live").then(|| StandIn::start(&fixture));
        let apply = |change: Change| {
            let dsh = (route == "queue").then(|| start_dsh(&fixture));
            let (before, report) = (fixture.lists(), fixture.apply(change));
            assert_eq!(report.results.len(), 1, "{report:#?}");
            if dsh.is_some() {
                assert_eq!(
                    (report.status, fixture.lists(), fixture.engine().status().waiting),
                    (Outcome::Queued, before, 1)
                );
                drop(dsh);
                return fixture.engine().run_queue(false, &Run::default()).unwrap().remove(0);
            }
            report
        };
        let mut earlier = Vec::new();
        for (change, expected) in [
            (add(&format!("\"{}/\"", loose_folder(&fixture))), "loose alpha beta"),
            (retitle("beta", " 项目\n two "), "loose alpha 项目 two"),
            (put("beta", Some("alpha")), "loose 项目 two alpha"),
            (put("beta", None), "loose alpha 项目 two"),
            (order("alpha", true, &[PARENT, FORK, CHAT]), "loose alpha 项目 two"),
            (remove("alpha"), "loose 项目 two"),
        ] {
            earlier.push(fixture.library().workspaces);
            let report = apply(change);
            assert_eq!((report.status, titles(&fixture)), (Outcome::Done, expected.to_owned()), "{route}: {report:#?}");
        }
        assert_eq!((fixture.members("loose"), fixture.session(CHAT).workspace_id), (vec![LOOSE.to_owned()], None));
        assert!(fixture.engine().history().unwrap().iter().all(|item| item.count == 1 && item.subjects.len() == 1));
        while let Some(expected) = earlier.pop() {
            let report = apply(UNDO);
            assert_eq!(
                (report.status, fixture.library().workspaces),
                (Outcome::Done, expected),
                "{route}: {report:#?}"
            );
            assert_eq!(fixture.fatal(), Vec::<String>::new());
        }
    }
}

#[test]
fn what_makes_no_sense_writes_nothing() {
    let fixture = Fixture::new(4);
    let longest = "长".repeat(api::WORKSPACE_TITLE_CHARS);
    let file = fixture.home.registry_file().display().to_string();
    for (change, code) in [
        (add(" "), Code::NoSuchFolder),
        (add(&file), Code::NoSuchFolder),
        (add(&fixture.folder("beta")), Code::Unchanged),
        (
            Change::AddWorkspace { folder: loose_folder(&fixture), title: Some("beta".into()) },
            Code::WorkspaceTitleTaken,
        ),
        (retitle("alpha", "\t"), Code::EmptyTitle),
        (retitle("alpha", "\u{200B} \u{202E}"), Code::EmptyTitle),
        (retitle("alpha", "beta "), Code::WorkspaceTitleTaken),
        (retitle("alpha", "alpha"), Code::Unchanged),
        (retitle("alpha", &format!("{longest}x")), Code::WorkspaceTitleTooLong),
        (put("alpha", Some("alpha")), Code::Unchanged),
        (put("alpha", Some("beta")), Code::Unchanged),
        (put("beta", None), Code::Unchanged),
        (put("alpha", Some("absent")), Code::NoSuchWorkspace),
        (order("alpha", false, &[]), Code::Unchanged),
        (order("absent", true, &[]), Code::NoSuchWorkspace),
        (remove("absent"), Code::NoSuchWorkspace),
        (Change::MoveToFolder { sessions: refs(&[CHILD]), folder: loose_folder(&fixture) }, Code::FollowsParent),
    ] {
        assert_eq!(fixture.refused(change.clone()), code, "{change:?}");
    }
    fixture.done(retitle("alpha", &longest));
}

#[test]
fn an_undo_loses_nothing_that_was_done_in_dsh_since() {
    let fixture = Fixture::crowded(1);
    fixture.done(retitle("beta", "Ours"));
    fixture.edit_registry(|registry| registry["tables"]["workspaces"][id("beta").as_str()]["title"] = "Theirs".into());
    assert_eq!(fixture.refused(UNDO), Code::RenamedSince);

    fixture.done(put("alpha", Some("gamma")));
    fixture.done(put("gamma", Some("beta")));
    fixture.edit_registry(|registry| registry["global"]["workspaceIds"] = json!(["beta", "alpha", "gamma"].map(id)));
    assert_eq!(fixture.refused(UNDO), Code::ReorderedSince);

    let folder = fixture.folder("alpha");
    let removal = fixture.done(remove("alpha")).history_id;
    let set_folder =
        |path: &str| fixture.edit_registry(|it| it["tables"]["workspaces"][id("gamma").as_str()]["path"] = path.into());
    let own = fixture.folder("gamma");
    set_folder(&folder);
    assert_eq!(fixture.refused(UNDO), Code::WorkspaceExists);
    set_folder(&own);
    fixture.done(add(&folder));
    assert_eq!(fixture.refused(Change::Undo { item: removal }), Code::LaterChange);

    let new = fixture.library().workspaces[0].id.clone();
    let join = |log: LogBuilder| {
        log.clone().cwd(&folder).write(&fixture.home, dsh::Encoding::Zstd).unwrap();
        fixture.edit_registry(|it| {
            it["tables"]["workspaces"][new.as_str()]["sessionIds"] = json!([log.id(), "alpha-000"])
        });
    };
    join(LogBuilder::new(4, "newcomer").prompt("Hello").reply("Hi"));
    assert_eq!(fixture.refused(UNDO), Code::JoinedSince);
    join(LogBuilder::new(4, "blank"));
    fixture.undo();
    fixture.undo();
    assert_eq!((titles(&fixture), fixture.members("alpha")), ("Theirs alpha gamma".into(), vec!["alpha-000".into()]));
}

#[test]
fn a_removal_is_undone_around_a_member_that_is_gone_for_good() {
    let fixture = Fixture::new(4);
    let mut members = fixture.members("alpha");
    let removal = fixture.done(remove("alpha")).history_id;
    fixture.done(erase(&[PINNED]));
    assert_eq!(fixture.holding(PINNED), Vec::<std::path::PathBuf>::new());
    fixture.done(Change::Undo { item: removal });
    members.retain(|id| id != PINNED);
    assert_eq!((titles(&fixture), fixture.members("alpha")), ("alpha beta".into(), members));
}

#[test]
fn a_move_to_a_folder_makes_its_workspace_and_the_undo_takes_both_back() {
    let fixture = Fixture::new(4);
    let (before, folder) = (fixture.lists(), loose_folder(&fixture));
    let to_folder = |ids| Change::MoveToFolder { sessions: refs(ids), folder: folder.clone() };
    fixture.done(to_folder(&[CHAT, OTHER]));
    fixture.done(to_folder(&[FORK]));
    assert_eq!(fixture.members("loose"), [FORK, CHAT, OTHER]);
    assert_eq!(fixture.session(OTHER).cwd, Some(folder.clone()));
    fixture.undo();
    fixture.undo();
    assert_eq!(fixture.lists(), before);
}

#[test]
fn an_undo_gives_no_workspace_the_title_of_another() {
    let fixture = Fixture::new(4);
    let first = fixture.done(retitle("alpha", "Other")).history_id;
    fixture.done(retitle("beta", "alpha"));
    assert_eq!(fixture.refused(Change::Undo { item: first }), Code::WorkspaceTitleTaken);
}

#[test]
fn a_removal_that_waits_is_cancelled_by_adding_and_strands_no_drop() {
    let fixture = Fixture::new(4);
    fixture.done(add(&loose_folder(&fixture)));
    let (dsh, workspace) = (start_dsh(&fixture), fixture.library().workspaces.remove(0).id);
    let drop_before_beta = Change::MoveWorkspace { workspace, before: Some(id("beta")) };
    for change in [remove("beta"), drop_before_beta, remove("alpha"), add(&fixture.folder("alpha"))] {
        assert!(fixture.apply(change).status <= Outcome::Queued);
    }
    drop(dsh);
    fixture.engine().run_queue(false, &Run::default()).unwrap();
    assert_eq!((titles(&fixture), fixture.engine().status().waiting), ("alpha loose".into(), 0));
}

#[test]
fn an_order_is_undone_whatever_has_become_of_its_members() {
    let fixture = Fixture::crowded(6);
    let state = || (fixture.library().workspaces[0].manual_order, fixture.members("alpha"));
    let members = fixture.members("alpha");
    let ids = |places: &[usize]| places.iter().map(|&at| members[at].as_str()).collect::<Vec<_>>();
    let listed = |is_manual, places: &[usize]| (is_manual, ids(places).into_iter().map(String::from).collect());
    let place = |at, position| Change::Move { sessions: refs(&ids(&[at])), to: workspace("alpha"), position };

    let reorder = fixture.done(place(0, Some(Position::Last))).history_id;
    let ordering = fixture.done(order("alpha", true, &[&ids(&[5, 4, 3, 2, 1, 0])[..], &["absent"]].concat()));
    assert_eq!((state(), ordering.results.len()), (listed(true, &[5, 4, 3, 2, 1, 0]), 1));
    assert_eq!(fixture.refused(Change::Undo { item: reorder }), Code::LaterChange);
    fixture.done(move_to(&ids(&[3]), "beta"));
    fixture.done(Change::DeletePermanently { sessions: refs(&ids(&[2])) });
    fixture.done(place(1, Some(Position::Last)));
    assert_eq!(fixture.holding(&members[2]), [] as [std::path::PathBuf; 0]);

    fixture.done(Change::Undo { item: ordering.history_id });
    assert_eq!(state(), listed(false, &[4, 5, 0, 1]));
    fixture.done(Change::Undo { item: reorder });
    assert_eq!(state(), listed(false, &[0, 4, 5, 1]));
}

#[test]
fn only_an_order_that_moves_a_row_waits_for_dsh_and_it_cancels_no_move() {
    let fixture = Fixture::new(4);
    let state = || (fixture.library().workspaces[0].manual_order, fixture.members("alpha"));
    let members = fixture.members("alpha");
    let mut three = [FORK, PARENT, PINNED];
    three.sort_by_key(|id| members.iter().position(|it| it == id));
    let [a, b, c] = three;
    let dsh = start_dsh(&fixture);
    fixture.done(order("alpha", true, &[a, c]));
    assert_eq!(state(), (true, members.clone()));
    fixture.undo();

    for change in [move_to(&[b], "beta"), order("alpha", true, &[b, a, c]), order("alpha", true, &[c, b, a])] {
        assert_eq!(fixture.apply(change).status, Outcome::Queued);
    }
    assert_eq!((state(), fixture.engine().status().waiting), ((false, members.clone()), 2));
    fixture.done(order("alpha", true, &[]));
    assert_eq!(fixture.engine().status().waiting, 2);
    drop(dsh);
    fixture.done(Change::DeletePermanently { sessions: refs(&[a]) });
    assert_eq!(fixture.holding(a), [] as [std::path::PathBuf; 0]);
    fixture.engine().run_queue(false, &Run::default()).unwrap();
    let (is_manual, left) = state();
    assert_eq!((is_manual, left.len(), left.last().map(String::as_str)), (true, members.len() - 2, Some(c)));
}
