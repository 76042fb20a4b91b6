//! One released home, and the steps of `v1/expected.txt` that it has to go through.

use std::collections::VecDeque;
use std::fs;

use api::{Change, Outcome, Report};
use dsh::Home;
use moorage_engine::{Engine, Run};
use tempfile::TempDir;

use crate::ask::Ask;
use crate::pack;
use crate::view::{self, Lines};

pub struct Story {
    name: String,
    scratch: TempDir,
    home: Home,
    steps: VecDeque<Step>,
    /// As of the last step.
    layout: Lines,
}

struct Step {
    title: String,
    changes: Vec<String>,
}

impl Story {
    /// Unpacks the home and checks its history and its queue.
    pub fn open(name: &str) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let home = Home::new(scratch.path().join("home"));
        pack::unpack(name, home.root());
        let mut layout = Lines::new();
        steps_of("base")[0].apply_to(&mut layout);
        let mut story = Self { name: name.to_owned(), scratch, home, steps: steps_of(name), layout };

        let (mut lists, engine) = (Lines::new(), story.engine());
        story.next("lists").apply_to(&mut lists);
        engine.complete_library();
        story.compare("lists", &view::lists(&engine), &lists);
        story
    }

    /// A new one each time, as after a restart.
    pub fn engine(&self) -> Engine {
        Engine::open(self.home.root(), &self.scratch.path().join("cache")).unwrap()
    }

    /// Points the empty workspace `gamma` at a folder that exists, so that conversations can go there.
    pub fn give_gamma_a_folder(&self) {
        let folder = self.scratch.path().join("projects").join("gamma");
        fs::create_dir_all(&folder).unwrap();
        let folder = serde_json::to_string(&dsh::paths::real(folder).unwrap()).unwrap();
        let registry = fs::read_to_string(self.home.registry_file()).unwrap();
        fs::write(self.home.registry_file(), registry.replace("\"/srv/projects/gamma\"", &folder)).unwrap();
    }

    #[track_caller]
    pub fn done(&self, change: &Change) {
        let report = self.engine().change(change, &Run::default()).unwrap();
        assert_eq!(report.status, Outcome::Done, "{}: {report:#?}", self.name);
    }

    pub fn recover(&self) {
        assert_eq!(self.engine().recover(), Ok(api::Recovery::Finished), "{}", self.name);
        assert!(!self.engine().is_interrupted(), "{}", self.name);
    }

    pub fn run_queue(&self, insist: bool) -> Vec<Report> {
        self.engine().run_queue(insist, &Run::default()).unwrap()
    }

    /// The next step has this title, and the home is as that step says.
    #[track_caller]
    pub fn expect(&mut self, title: &str) {
        self.next(title).apply_to(&mut self.layout);
        self.compare(title, &view::layout(&self.engine()), &self.layout);
    }

    /// The home is as it should be after all the remaining steps.
    #[track_caller]
    pub fn expect_the_last(&mut self) {
        while let Some(step) = self.steps.pop_front() {
            step.apply_to(&mut self.layout);
        }
        self.compare("the last step", &view::layout(&self.engine()), &self.layout);
    }

    /// No step was left out, and DSH can start.
    #[track_caller]
    pub fn end(self) {
        assert_eq!(self.steps.front().map(|step| &step.title), None, "{}", self.name);
        let fatal: Vec<_> = dsh::startup::check(&self.home, 4).unwrap().iter().map(ToString::to_string).collect();
        assert!(fatal.is_empty(), "{}: {fatal:?}", self.name);
    }

    #[track_caller]
    fn next(&mut self, title: &str) -> Step {
        assert_eq!(self.steps.front().map(|step| step.title.as_str()), Some(title), "{}", self.name);
        self.steps.pop_front().unwrap()
    }

    #[track_caller]
    fn compare(&self, title: &str, found: &Lines, expected: &Lines) {
        let missing = expected.difference(found).map(|line| format!("\n  missing:    {line}"));
        let unexpected = found.difference(expected).map(|line| format!("\n  unexpected: {line}"));
        let differences: String = missing.chain(unexpected).collect();
        assert!(differences.is_empty(), "{}: {title}{differences}", self.name);
    }
}

impl Step {
    fn apply_to(&self, lines: &mut Lines) {
        for change in &self.changes {
            let fits = match change.split_at(2) {
                ("+ ", line) => lines.insert(line.to_owned()),
                ("- ", line) => lines.remove(line),
                _ => false,
            };
            assert!(fits, "this line of {:?} does not follow from the step before: {change}", self.title);
        }
    }
}

fn steps_of(name: &str) -> VecDeque<Step> {
    let text = fs::read_to_string(pack::v1().join("expected.txt")).unwrap();
    // That repair only moved a conversation to the trash, and is told as that.
    let text = text.replace("Repair of 1 (child)", "Delete of 1 (child)");
    let mut steps = VecDeque::new();
    for section in text.split("## ").skip(1) {
        let mut lines = section.lines();
        let (home, title) = lines.next().unwrap().split_once(": ").unwrap();
        if home == name {
            steps.push_back(Step { title: title.to_owned(), changes: lines.map(str::to_owned).collect() });
        }
    }
    steps
}
