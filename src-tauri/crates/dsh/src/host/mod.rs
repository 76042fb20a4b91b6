//! Finds the DSH processes that work on a home. DSH leaves no pid file, so their command lines are all there is.

mod command_line;
mod visibility;
#[cfg(windows)]
mod windows;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

pub use command_line::Launch;
use sysinfo::{Process, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind};
pub use visibility::is_remote;

use crate::{Home, Result};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Host {
    pub pid: u32,
    pub profile: String,
    /// In epoch milliseconds, to the second.
    pub started_at: i64,
    port: Option<u16>,
}

impl Host {
    /// Whether it holds `workspace.json` in memory. Of a custom profile that must be assumed.
    pub fn owns_registry(&self) -> bool {
        self.profile != "headless"
    }

    /// What opens its page or window, where the command line tells.
    pub fn address(&self) -> Option<String> {
        match (self.profile.as_str(), self.port.unwrap_or(3080)) {
            ("desktop", _) => Some("dsh://open".to_owned()),
            ("web", port @ 1..) => Some(format!("http://127.0.0.1:{port}/")),
            _ => None,
        }
    }
}

/// The hosts on `home`, with those of this user whose home cannot be told.
pub fn find(home: &Home) -> Result<Vec<Host>> {
    let unlisted = |error| crate::Error::Io {
        path: home.root().to_owned(),
        source: std::io::Error::other(format!("the running programs cannot be listed: {error}")),
    };
    let mut system = System::new().map_err(unlisted)?;
    let commands = ProcessRefreshKind::nothing().without_tasks().with_cmd(UpdateKind::Always);
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, commands);
    let alive = system.processes().values().filter(|process| process.status() != ProcessStatus::Zombie);
    let launches: Vec<_> = alive.filter_map(|it| Some((it.pid(), Launch::parse(&words_of(it))?))).collect();
    if launches.is_empty() {
        return Ok(Vec::new());
    }

    let own = sysinfo::Pid::from_u32(std::process::id());
    let pids: Vec<_> = launches.iter().map(|(pid, _)| *pid).chain([own]).collect();
    let always = UpdateKind::Always;
    let details = ProcessRefreshKind::nothing().without_tasks().with_environ(always).with_cwd(always).with_user(always);
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&pids), true, details);
    let user = system.process(own).and_then(Process::user_id);

    let mut hosts = Vec::new();
    // `npx dsh web` and the like look like the host that they start.
    let is_launcher = |pid, launch: &Launch| {
        let ancestors = |child| std::iter::successors(Some(child), |&it| system.process(it)?.parent()).skip(1).take(4);
        launches.iter().any(|(child, theirs)| theirs == launch && ancestors(*child).any(|ancestor| ancestor == pid))
    };
    for (pid, launch) in launches.iter().filter(|(pid, launch)| !is_launcher(*pid, launch)) {
        let Some(process) = system.process(*pid) else { continue };
        let here = match home_of(launch, &lossy(process.environ()), process.cwd()) {
            Some(theirs) => same_file::is_same_file(theirs, home.root()).unwrap_or(false),
            None => process.user_id().is_none_or(|theirs| Some(theirs) == user) && still_runs(*pid, commands),
        };
        let started_at = process.start_time().cast_signed().saturating_mul(1000);
        hosts.extend(here.then(|| Host {
            pid: pid.as_u32(),
            profile: launch.profile.clone(),
            started_at,
            port: launch.port,
        }));
    }
    hosts.sort_by_key(|host| host.pid);
    Ok(hosts)
}

/// Such as `Linux (Debian GNU/Linux 12) x86_64`.
pub fn system_name() -> String {
    let version = System::long_os_version().unwrap_or_else(|_| std::env::consts::OS.to_owned());
    format!("{version} {}", std::env::consts::ARCH)
}

/// A process that is exiting loses its environment and its command line together, and is not hiding either.
fn still_runs(pid: sysinfo::Pid, commands: ProcessRefreshKind) -> bool {
    System::new().map_or(true, |mut system| {
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), true, commands);
        system.process(pid).is_some_and(|process| !words_of(process).is_empty())
    })
}

fn words_of(process: &Process) -> Vec<String> {
    #[cfg(windows)]
    if process.cmd().is_empty() && command_line::may_be_dsh(&process.name().to_string_lossy()) {
        return windows::command_line(process.pid().as_u32()).unwrap_or_default();
    }
    lossy(process.cmd())
}

fn lossy(words: &[OsString]) -> Vec<String> {
    words.iter().map(|word| word.to_string_lossy().into_owned()).collect()
}

/// None when the process does not let us see what decides it.
fn home_of(launch: &Launch, environment: &[String], started_in: Option<&Path>) -> Option<PathBuf> {
    if let Some(home) = &launch.home {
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
        Home::resolve(variable("DSH_HOME"), &user_home.or_else(dirs::home_dir)?, started_in.unwrap_or("".as_ref()));
    Some(home.root().to_owned()).filter(|root| root.is_absolute())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hosts_home_comes_from_its_own_environment() {
        let launch = Launch { profile: "web".to_owned(), home: None, port: None };
        let home = |environment: &[&str], cwd: Option<&str>| {
            let environment: Vec<_> = environment.iter().map(ToString::to_string).collect();
            home_of(&launch, &environment, cwd.map(Path::new))
        };
        let (user, folder) =
            if cfg!(windows) { (r"UserProfile=C:\other", r"C:\other") } else { ("HOME=/other", "/other") };
        assert_eq!(home(&[user], None), Some(Path::new(folder).join(".dsh")));
        assert_eq!(home(&[user, "DSH_HOME=a=b"], Some(folder)), Some(Path::new(folder).join("a=b")));
        assert_eq!(home(&[user, "DSH_HOME=relative"], None), None);
        assert_eq!(home(&[], Some(folder)), None);
    }
}
