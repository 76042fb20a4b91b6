//! The files outside the store that DSH parses as it starts. The rules are those of `dsh::config`.

use api::Severity::{CannotOpen, CannotStart, Untidy};
use api::{Cure, FindingKind as Kind, Remedy};
use dsh::config::{self, ConfigFile, ConfigFlaw, ConfigRole, Mending};

use super::{Case, Exam, inaccessible};
use crate::problem::Or;

pub fn examine(exam: Exam<'_>) -> Vec<Case<'_>> {
    config::files(&exam.snapshot.home, exam.host_format).into_iter().filter_map(|file| case(exam, file)).collect()
}

fn case(exam: Exam<'_>, file: ConfigFile) -> Option<Case<'_>> {
    let severity = match file.role {
        _ if file.stops(exam.host_format) => CannotStart,
        _ if !file.is_in_use => Untidy,
        ConfigRole::PluginRecords => Untidy,
        _ => CannotOpen,
    };
    let ConfigFlaw { cause, mending } = match file.flaw().or_io() {
        Ok(flaw) => flaw?,
        Err(problem) => return Some(inaccessible(&problem, severity)),
    };
    let cause =
        if file.is_in_use { cause } else { format!("{cause}; this matters only if DSH is started in this profile") };
    let kind = match (&mending, file.role) {
        (Mending::Same(_), _) => Kind::StartupEncoding,
        (_, ConfigRole::Schedule) => Kind::ScheduleUnreadable,
        (_, ConfigRole::BundleManifest | ConfigRole::BundlePatches | ConfigRole::Proxy) => Kind::PackageUnreadable,
        _ => Kind::StartupUnreadable,
    };
    let path = file.path.clone();
    let case = |cure| Case::new(kind, severity, cure, &file.path, &cause);
    let write = |bytes: Vec<u8>| move || exam.treatment(None).write(&path, bytes.clone());
    let aside = if file.role == ConfigRole::Proxy { file.path.parent()?.to_owned() } else { file.path.clone() };
    let set_aside = move || exam.treatment(None).set_aside(&aside);
    Some(match mending {
        _ if is_linked(exam, &file) => case(Cure::Report),
        Mending::Same(bytes) => case(Cure::Auto).offer(Remedy::Rewrite, write(bytes)),
        Mending::Part(bytes) => case(Cure::Consent).offer(Remedy::StartAfresh, write(bytes)),
        Mending::Remove if file.role == ConfigRole::Proxy => case(Cure::Auto).offer(Remedy::SetAside, set_aside),
        Mending::Remove => case(Cure::Consent).offer(Remedy::SetAside, set_aside),
        Mending::EditOrRemove => case(Cure::Report).offer(Remedy::SetAside, set_aside),
        Mending::None => case(Cure::Report),
    })
}

/// Whether a link leads to it, as to a file among the user's dotfiles or a plugin in its author's checkout.
fn is_linked(exam: Exam<'_>, file: &ConfigFile) -> bool {
    let home = &exam.snapshot.home;
    let mut way = file.path.ancestors().take_while(|path| *path != home.root() && *path != home.storages());
    way.any(std::path::Path::is_symlink)
}
