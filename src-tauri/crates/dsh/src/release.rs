//! Which release of DSH is installed for a home. DSH records that nowhere, so it is read from what a start leaves behind.

use std::fmt;
use std::path::{Path, PathBuf};

use semver::Version;
use serde_json::Value;

use crate::host::Host;
use crate::records::{Table, cache};
use crate::{Home, list_dir, profiles};

/// Each start of 0.1.2 to 0.1.5 makes this folder in its profile, and each start of 0.2 removes it.
const FALLBACK_DIR: &str = ".dsh-module-fallback";
const WHEEL: &str = "deepseek_harness_runtime_bin-";

/// Ordered by age.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Release {
    version: Version,
    /// False if it can also be an earlier one.
    is_exact: bool,
}

impl Release {
    /// As npm spells it, such as `0.2.1-rc.2`.
    pub fn parse(text: &str) -> Option<Self> {
        Some(Self { version: Version::parse(text).ok()?, is_exact: true })
    }

    /// The newest release whose rules Moorage knows. What it refuses, a later one may have written.
    pub fn newest_known() -> Self {
        Self::parse("0.2.1-rc.2").expect("it is a version")
    }

    /// Whether it precedes that version and all its pre-releases.
    pub fn is_before(&self, major: u64, minor: u64, patch: u64) -> bool {
        (self.version.major, self.version.minor, self.version.patch) < (major, minor, patch)
    }

    /// The format that it writes, which is the newest that it reads. For releases after those known, at least this.
    pub fn newest_format(&self) -> u32 {
        match (self.version.major, self.version.minor, self.version.patch) {
            (0, 0, _) | (0, 1, 0..=2) => 0,
            (0, 1, 3 | 4) => 2,
            (0, 1, 5 | 6) => 3,
            _ => 4,
        }
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", if self.is_exact { "" } else { "≤ " }, self.version)
    }
}

/// The DSH that runs on `home`, or else the one that last started there. None unless that is sure.
pub fn installed(home: &Home, hosts: &[Host]) -> Option<Release> {
    let programs = hosts.iter().filter(|host| host.is_certain).filter_map(|host| host.program());
    let mut running: Vec<_> = programs.filter_map(of_program).collect();
    running.dedup();
    match running.len() {
        0 => last_started(home),
        1 => running.pop(),
        _ => None,
    }
}

/// From the home's files alone. A release from 0.2 on leaves no sign of its version.
pub fn last_started(home: &Home) -> Option<Release> {
    let profile = last_profile(home)?;
    // Releases before 0.2 link or copy their packages here at each start. Later ones leave what they find.
    let linked = of_package(&home.profiles().join("node_modules/@deepseek-ai/dsh-base"), "@deepseek-ai/dsh-base");
    if profile.join(FALLBACK_DIR).is_dir() {
        return linked;
    }
    // From 0.1.2 on, a start splits the cache of one file into a file for each record.
    if cache::dir(home).exists() || !Table::old_cache_file(home).is_file() {
        return None;
    }
    linked.or(Some(Release { version: Version::new(0, 1, 1), is_exact: false }))
}

/// The format of the DSH that last started here. If the home does not tell which that was, the newest that is `written`.
pub fn host_format(home: &Home, written: u32) -> u32 {
    match last_started(home) {
        Some(release) => release.newest_format(),
        // 0.1.6 may leave the same signs, and writes v3.
        None if written < 3 && is_after_0_1_5(home) => crate::log::NEWEST_FORMAT,
        None => written,
    }
}

/// Whether the last start was of a release after 0.1.5, which shows before that has written any log or pin.
pub fn is_after_0_1_5(home: &Home) -> bool {
    last_profile(home).is_some_and(|profile| !profile.join(FALLBACK_DIR).exists()) && cache::dir(home).is_dir()
}

fn last_profile(home: &Home) -> Option<PathBuf> {
    let started = profiles::all(home).into_iter().filter_map(|dir| Some((profiles::started_at(&dir)?, dir)));
    started.max().map(|(_, profile)| profile)
}

/// `program` is DSH's script in its npm package, a link to that, or the executable in its Python wheel.
fn of_program(program: &Path) -> Option<Release> {
    let program = program.canonicalize().ok()?;
    let mut folders = program.ancestors().skip(2);
    of_package(folders.next()?, "@deepseek-ai/dsh").or_else(|| of_wheel(folders.next()?))
}

fn of_package(dir: &Path, name: &str) -> Option<Release> {
    let manifest: Value = serde_json::from_slice(&std::fs::read(dir.join("package.json")).ok()?).ok()?;
    Release::parse(manifest["version"].as_str().filter(|_| manifest["name"] == name)?)
}

/// Python spells `0.2.1-rc.2` as `0.2.1rc2`.
fn of_wheel(packages: &Path) -> Option<Release> {
    let names = list_dir(packages).ok()?.into_iter().filter_map(|entry| entry.file_name().into_string().ok());
    let versions: Vec<_> =
        names.filter_map(|name| Some(name.strip_prefix(WHEEL)?.strip_suffix(".dist-info")?.to_owned())).collect();
    let [version] = versions.as_slice() else { return None };
    for (python, npm) in [("rc", "rc"), ("a", "alpha"), ("b", "beta")] {
        if let Some((number, count)) = version.split_once(python) {
            return Release::parse(&format!("{number}-{npm}.{count}"));
        }
    }
    Release::parse(version)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tree(files: &[(&str, &str)]) -> tempfile::TempDir {
        let scratch = tempfile::tempdir().unwrap();
        for (path, text) in files {
            let path = scratch.path().join(path);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        scratch
    }

    #[test]
    fn releases_are_ordered_and_know_their_format() {
        let all = ["0.1.0-rc.8", "0.1.2-rc.1", "0.1.3-alpha.1", "0.1.5-rc.1", "0.1.6", "0.1.7-alpha.1", "0.2.1-rc.10"];
        let all = all.map(|it| Release::parse(it).unwrap());
        assert!(all.is_sorted() && all[5] < Release::newest_known() && Release::newest_known() < all[6]);
        assert_eq!(all.each_ref().map(Release::newest_format), [0, 0, 2, 3, 3, 4, 4]);
        assert!(all[0].is_before(0, 1, 2) && !all[1].is_before(0, 1, 2));
    }

    #[test]
    fn what_an_earlier_release_left_does_not_speak_for_a_later_one() {
        let base = |version| format!(r#"{{"name":"@deepseek-ai/dsh-base","version":"{version}"}}"#);
        let (rc8, later) = (base("0.1.0-rc.8"), base("0.1.5-rc.1"));
        let [rc8, later] = [&rc8, &later].map(|it| ("profiles/node_modules/@deepseek-ai/dsh-base/package.json", &**it));
        let started = ("profiles/web/cordis.yml", "[]");
        let fallback = ("profiles/web/.dsh-module-fallback/any", "");
        let (one_file, split) =
            (("storages/session_projcache.json", ""), ("storages/session_projcache/sessions/a", ""));
        for (files, expected) in [
            (&[started, one_file, rc8][..], Some("0.1.0-rc.8")),
            (&[started, one_file], Some("≤ 0.1.1")),
            (&[started, one_file, split, rc8], None),
            (&[started, split, fallback, later], Some("0.1.5-rc.1")),
            (&[started, split, fallback, rc8], Some("0.1.0-rc.8")),
            (&[started, split, fallback], None),
            (&[started, split, later], None),
            (&[one_file], None),
        ] {
            let scratch = tree(files);
            let home = Home::new(scratch.path());
            assert_eq!(is_after_0_1_5(&home), files.contains(&split) && !files.contains(&fallback), "{files:?}");
            let found = last_started(&home);
            assert_eq!(found.map(|it| it.to_string()).as_deref(), expected, "{files:?}");
        }
    }

    #[test]
    fn a_program_is_of_its_package_or_its_wheel() {
        let scratch = tree(&[
            ("npm/package.json", r#"{"name":"@deepseek-ai/dsh","version":"0.2.2-rc.5"}"#),
            ("npm/lib/bin.js", ""),
            ("fork/package.json", r#"{"name":"my-dsh","version":"9.0.0"}"#),
            ("fork/lib/bin.js", ""),
            ("py/deepseek_harness_runtime_bin-0.2.3a1.dist-info/METADATA", ""),
            ("py/deepseek_harness_runtime/runtime/program", ""),
        ]);
        let of = |path| of_program(&scratch.path().join(path));
        assert_eq!(of("npm/lib/bin.js"), Release::parse("0.2.2-rc.5"));
        assert_eq!(of("py/deepseek_harness_runtime/runtime/program"), Release::parse("0.2.3-alpha.1"));
        assert_eq!(of("fork/lib/bin.js"), None);
    }
}
