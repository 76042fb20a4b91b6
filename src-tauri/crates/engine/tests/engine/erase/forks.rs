//! Forks whose header does not lead to their source, as DSH makes them from 0.2.2 on.

use api::{Kinship, RemnantKind};
use compose::LogBuilder;

use super::{as_forecast, empty_trash};
use crate::fixture::*;

/// `early` parts from `root` after one turn, `late` and `twin` after two, and `leaf` from `late` after three.
fn family(fork: fn(&LogBuilder, &str) -> LogBuilder) -> Fixture {
    Fixture::build(|builder| {
        let alpha = builder.workspace("alpha").unwrap();
        let turn = |log: LogBuilder, title: &str| log.prompt(title).reply("Yes.").rename(title);
        let one = turn(LogBuilder::new(4, "root").cwd(&alpha), "root");
        let two = turn(one.clone(), "root");
        let late = turn(fork(&two, "late"), "late");
        builder.add(turn(fork(&one, "early"), "early")).add(turn(fork(&two, "twin"), "twin"));
        builder.add(turn(fork(&late, "leaf"), "leaf")).add(late).add(turn(two, "root"));
        builder.add(turn(LogBuilder::new(4, "stranger").cwd(&alpha), "stranger"));
    })
}

fn forks_named(fixture: &Fixture, change: api::Change) -> Vec<String> {
    let remains = as_forecast(fixture, change).remains;
    assert!(remains.iter().all(|it| it.kind == RemnantKind::Fork), "{remains:?}");
    let mut names: Vec<_> = remains.into_iter().filter_map(|it| it.holder).collect();
    names.sort();
    names
}

fn tree(fixture: &Fixture) -> Vec<(String, Option<Kinship>)> {
    fixture.library().sessions.into_iter().map(|session| (session.id.into(), session.kinship)).collect()
}

#[test]
fn every_fork_that_has_its_history_is_named() {
    for fork in [LogBuilder::fork, LogBuilder::fork_without_parent] {
        assert_eq!(forks_named(&family(fork), erase(&["root"])), ["early", "late", "leaf", "twin"]);
        assert_eq!(forks_named(&family(fork), erase(&["late", "root"])), ["early", "leaf", "twin"]);
        assert_eq!(forks_named(&family(fork), erase(&["leaf", "twin", "stranger"])), [""; 0]);

        let fixture = family(fork);
        assert_eq!(forks_named(&fixture, erase(&["late"])), ["leaf"]);
        fixture.done(delete(&["root", "twin"]));
        assert_eq!(forks_named(&fixture, empty_trash("root")), ["early", "leaf", "twin"]);
    }
}

#[test]
fn the_version_tree_is_the_same_without_parents() {
    let [named, unnamed] = [LogBuilder::fork, LogBuilder::fork_without_parent].map(family);
    assert_eq!(tree(&unnamed), tree(&named));
    let leaf = unnamed.session("leaf").kinship.unwrap();
    assert_eq!((leaf.parent.as_ref().map(|id| id.as_str()), leaf.turn, leaf.orphan), (Some("late"), 4, false));

    unnamed.done(erase(&["late"]));
    let leaf = unnamed.session("leaf").kinship.unwrap();
    assert_eq!((leaf.parent.as_ref().map(|id| id.as_str()), leaf.turn, leaf.orphan), (Some("root"), 3, true));

    unnamed.done(erase(&["root"]));
    let [early, twin, leaf] = ["early", "twin", "leaf"].map(|id| unnamed.session(id).kinship.unwrap().family);
    assert_eq!([&twin, &leaf], [&early; 2]);
    assert_eq!(unnamed.session("stranger").kinship, None);
}
