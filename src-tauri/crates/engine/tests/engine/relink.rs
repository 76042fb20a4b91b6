//! Following a project folder that was renamed, or that came from another machine.

use std::fs;

use api::{Action, Change, Code};
use compose::{HomeBuilder, LogBuilder};

use crate::ask::Ask;
use crate::fixture::*;

fn relink(from: &str, to: &str) -> Change {
    Change::Relink { from: from.to_owned(), to: to.to_owned() }
}

#[test]
fn a_renamed_folder_takes_its_workspace_along_as_one_change() {
    let fixture = Fixture::new(4);
    let (before, old) = (fixture.library().workspaces, fixture.folder("alpha"));
    let new = format!("{old}-renamed");
    assert_eq!(fixture.refused(relink(&old, &new)), Code::FolderMissing);
    fs::rename(&old, &new).unwrap();
    let report = fixture.done(relink(&format!("\"{old}/\""), &format!("{new}/")));
    assert_eq!(report.action, Action::Relink { workspace: "alpha".into(), merged: None });
    assert_eq!(
        (fixture.folder("alpha"), fixture.members("alpha")),
        (new.clone(), [CHAT, FORK, PARENT, OLD, PINNED].map(String::from).into())
    );
    assert_eq!((fixture.session(CHILD).cwd, fixture.listed_title(CHAT)), (Some(new.clone()), Some(title_of(CHAT))));
    assert_eq!(fixture.engine().health().unwrap().findings, []);
    fs::rename(&new, &old).unwrap();
    fixture.undo();
    assert_eq!(fixture.library().workspaces, before);
}

#[test]
fn a_folder_that_has_a_workspace_already_takes_the_conversations_in() {
    let fixture = Fixture::new(3);
    let merge = relink(&HomeBuilder::workspace_id("alpha"), &fixture.folder("beta"));
    let report = apply_as_previewed(&fixture, &fixture.engine(), &merge).unwrap();
    assert_eq!(report.action, Action::Relink { workspace: "beta".into(), merged: Some("alpha".into()) });
    assert_eq!(fixture.engine().history().unwrap()[0].action, report.action);
    assert_eq!(
        (fixture.library().workspaces.len(), fixture.members("beta")),
        (1, [CHAT, FORK, PARENT, OLD, PINNED, OTHER].map(String::from).into())
    );
    fixture.undo();
    assert_eq!([fixture.members("alpha"), fixture.members("beta")], [&[CHAT, FORK, PARENT, OLD, PINNED][..], &[OTHER]]);
}

#[test]
fn conversations_from_another_system_get_a_workspace() {
    let mut new = String::new();
    let fixture = Fixture::build(|builder| {
        new = builder.folder("app").unwrap();
        builder.add(LogBuilder::new(4, CHAT).cwd(r"C:\Users\me\app").prompt("Hi").reply("Hello"));
    });
    assert_eq!(fixture.refused(relink(r"D:\other", &new)), Code::NoSuchWorkspace);
    fixture.done(relink(r"C:\Users\me\app\", &new));
    assert_eq!((fixture.folder("app"), fixture.members("app")), (new, vec![CHAT.to_owned()]));
    fixture.undo();
    assert_eq!(
        (fixture.library().workspaces, fixture.session(CHAT).cwd.as_deref()),
        (vec![], Some(r"C:\Users\me\app"))
    );
}
