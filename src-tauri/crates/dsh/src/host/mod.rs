//! Finds the DSH processes that work on a home. DSH leaves no pid file, so their command lines are all there is.

mod command_line;
mod visibility;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

pub use command_line::{Launch, Page};
use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, Uid, UpdateKind};
pub use visibility::is_remote;

use crate::{Home, Result};

/// The shipped profiles that have no list of workspaces: a one-off run, and the hosts that editors and scripts start.
const WITHOUT_REGISTRY: [&str; 4] = ["headless", "acp", "sdk", "sdk-minimal"];
/// How far below a launcher, or below an app, its host can be.
const GENERATIONS: usize = 4;
/// A process has no command line for a moment as it starts or exits.
const MOMENT: Duration = Duration::from_millis(50);
const INSTANT: Duration = Duration::from_millis(5);

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Host {
    pub pid: u32,
    pub profile: String,
    /// In epoch milliseconds, to the second.
    pub started_at: i64,
    /// False for a process that cannot be read well enough to tell whether it is a host on this home.
    pub is_certain: bool,
    /// The home as it spells it, where that can be read.
    pub(crate) home: Option<PathBuf>,
    page: Page,
    program: Option<PathBuf>,
    /// An app's processes in which DSH may run in place of its own.
    utilities: Vec<u32>,
}

impl Host {
    /// Whether it holds `workspace.json` in memory. Of a custom profile that must be assumed.
    pub fn owns_registry(&self) -> bool {
        !WITHOUT_REGISTRY.contains(&self.profile.as_str())
    }

    /// Whether a plugin that runs in this process is one of this host's.
    pub fn runs_in(&self, pid: u32) -> bool {
        self.pid == pid || self.utilities.contains(&pid)
    }

    /// DSH's own script or executable, where the command line tells.
    pub fn program(&self) -> Option<&Path> {
        self.program.as_deref()
    }

    /// What opens its page or window, where the command line tells.
    pub fn address(&self) -> Option<String> {
        match self.profile.as_str() {
            "desktop" => Some("dsh://open".to_owned()),
            "web" => self.page.address(),
            _ => None,
        }
    }
}

/// The hosts on `home`, with the processes that may be one.
pub fn find(home: &Home) -> Result<Vec<Host>> {
    let unlisted = |error| crate::Error::Io {
        path: home.root().to_owned(),
        source: std::io::Error::other(format!("the running programs cannot be listed: {error}")),
    };
    let mut system = System::new().map_err(unlisted)?;
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, commands());
    let mut candidates = Vec::new();
    for process in system.processes().values().filter(|process| process.status() != ProcessStatus::Zombie) {
        let launch = Launch::parse(&words_of(process));
        if launch.is_some() || hides_its_arguments(process) {
            candidates.push((process.pid(), launch));
        }
    }
    if candidates.is_empty() {
        return Ok(Vec::new());
    }
    if candidates.iter().any(|(_, launch)| launch.is_none()) {
        std::thread::sleep(MOMENT);
    }

    let own = Pid::from_u32(std::process::id());
    let pids: Vec<_> = candidates.iter().map(|(pid, _)| *pid).chain([own]).collect();
    let always = UpdateKind::Always;
    let details = ProcessRefreshKind::nothing().without_tasks().with_environ(always).with_cwd(always).with_user(always);
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&pids), true, details);
    // One that is just replacing its program, as a launcher does, shows no environment for an instant.
    if pids.iter().any(|&pid| system.process(pid).is_some_and(|process| process.environ().is_empty())) {
        std::thread::sleep(INSTANT);
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&pids), true, details);
    }
    let user = system.process(own).and_then(Process::user_id);

    let mut hosts = Vec::new();
    for (pid, launch) in &candidates {
        let Some(process) = system.process(*pid) else { continue };
        let other_user = process.user_id().filter(|theirs| Some(*theirs) != user);
        let their_home = home_of(launch.as_ref(), &lossy(process.environ()), process.cwd());
        let is_here = match &their_home {
            Some(theirs) => theirs == home.root() || crate::folders::are_same(theirs, home.root()),
            None => other_user.is_none_or(|theirs| may_write(theirs, home)),
        };
        let is_hidden = launch.is_none() || their_home.is_none();
        if !is_here || is_hidden && !still_runs(*pid) {
            continue;
        }
        let is_app = launch.as_ref().is_some_and(|launch| launch.profile == command_line::DESKTOP_APP);
        hosts.push(Host {
            pid: pid.as_u32(),
            profile: launch.as_ref().map(|launch| launch.profile.clone()).unwrap_or_default(),
            started_at: process.start_time().cast_signed().saturating_mul(1000),
            is_certain: launch.is_some() && (their_home.is_some() || other_user.is_none()),
            home: their_home,
            page: launch.as_ref().map(|launch| launch.page.clone()).unwrap_or_default(),
            program: command_line::program(&words_of(process)),
            utilities: if is_app { utilities_of(&system, *pid) } else { Vec::new() },
        });
    }

    // `npx dsh web` and the like look like the host that they start.
    let starts = |launcher: &Host, host: &Host| {
        (&launcher.profile, &launcher.page) == (&host.profile, &host.page)
            && descends_from(&system, Pid::from_u32(host.pid), Pid::from_u32(launcher.pid))
    };
    let all = hosts.clone();
    hosts.retain(|launcher| !all.iter().any(|host| starts(launcher, host)));
    hosts.sort_by_key(|host| host.pid);
    Ok(hosts)
}

/// Such as `Linux (Debian GNU/Linux 12) x86_64`.
pub fn system_name() -> String {
    let version = System::long_os_version().unwrap_or_else(|_| std::env::consts::OS.to_owned());
    format!("{version} {}", std::env::consts::ARCH)
}

fn commands() -> ProcessRefreshKind {
    ProcessRefreshKind::nothing().without_tasks().with_cmd(UpdateKind::Always)
}

/// It is named like DSH, and its arguments are closed to us or it has put a title in their place.
fn hides_its_arguments(process: &Process) -> bool {
    let is_named = command_line::is_named_like_dsh(&process.name().to_string_lossy());
    is_named && words_of(process).iter().all(|word| word == "dsh")
}

/// A process that is exiting loses its environment and its command line together, and is not hiding either.
fn still_runs(pid: Pid) -> bool {
    let Ok(mut system) = System::new() else { return true };
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), true, commands().with_memory());
    let Some(process) = system.process(pid).filter(|it| it.status() != ProcessStatus::Zombie) else { return false };
    // Linux shows the size of any process, and that of an exiting one is 0 for as long as freeing it takes.
    let is_exiting = cfg!(target_os = "linux") && process.virtual_memory() == 0;
    !is_exiting && (Launch::parse(&words_of(process)).is_some() || hides_its_arguments(process))
}

/// Whether another user's DSH could use this home.
#[cfg(unix)]
fn may_write(user: &Uid, home: &Home) -> bool {
    use std::os::unix::fs::MetadataExt;
    let is_open = |folder: std::fs::Metadata| folder.uid() == **user || folder.mode() & 0o022 != 0;
    // DSH makes this folder for its owner alone, whatever the mode of the home.
    **user == 0 || home.sessions().metadata().map_or(true, is_open)
}

#[cfg(windows)]
fn may_write(_: &Uid, _: &Home) -> bool {
    true
}

fn descends_from(system: &System, pid: Pid, ancestor: Pid) -> bool {
    let line = std::iter::successors(Some(pid), |&it| system.process(it)?.parent());
    line.skip(1).take(GENERATIONS).any(|it| it == ancestor)
}

fn utilities_of(system: &System, app: Pid) -> Vec<u32> {
    let mut pids = Vec::new();
    for (&pid, process) in system.processes() {
        if descends_from(system, pid, app) && command_line::is_utility_process(&words_of(process)) {
            pids.push(pid.as_u32());
        }
    }
    pids.sort_unstable();
    pids
}

fn words_of(process: &Process) -> Vec<String> {
    #[cfg(windows)]
    if process.cmd().is_empty() && command_line::may_be_dsh(&process.name().to_string_lossy()) {
        return crate::windows::command_line(process.pid().as_u32()).unwrap_or_default();
    }
    lossy(process.cmd())
}

fn lossy(words: &[OsString]) -> Vec<String> {
    words.iter().map(|word| word.to_string_lossy().into_owned()).collect()
}

/// None when the process does not let us see what decides it.
fn home_of(launch: Option<&Launch>, environment: &[String], started_in: Option<&Path>) -> Option<PathBuf> {
    if let Some(home) = launch.and_then(|launch| launch.home.as_ref()) {
        return Some(home.into());
    }
    let variable = |name: &str| {
        let pairs = environment.iter().filter_map(|pair| pair.split_once('='));
        pairs.filter(|(key, _)| *key == name || cfg!(windows) && key.eq_ignore_ascii_case(name)).map(|it| it.1).next()
    };
    if environment.is_empty() {
        return None;
    }
    let user_home = variable(if cfg!(windows) { "USERPROFILE" } else { "HOME" }).map(PathBuf::from);
    let home =
        Home::resolve(variable("DSH_HOME"), &user_home.or_else(std::env::home_dir)?, started_in.unwrap_or("".as_ref()));
    Some(home.root().to_owned()).filter(|root| root.is_absolute())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hosts_home_comes_from_its_own_environment() {
        let launch = Launch { profile: "web".to_owned(), home: None, page: Page::default() };
        let home = |environment: &[&str], cwd: Option<&str>| {
            let environment: Vec<_> = environment.iter().map(ToString::to_string).collect();
            home_of(Some(&launch), &environment, cwd.map(Path::new))
        };
        let (user, folder) =
            if cfg!(windows) { (r"UserProfile=C:\other", r"C:\other") } else { ("HOME=/other", "/other") };
        assert_eq!(home(&[user], None), Some(Path::new(folder).join(".dsh")));
        assert_eq!(home(&[user, "DSH_HOME=a=b"], Some(folder)), Some(Path::new(folder).join("a=b")));
        assert_eq!(home(&[user, "DSH_HOME=relative"], None), None);
        assert_eq!(home(&[], Some(folder)), None);
    }
}
