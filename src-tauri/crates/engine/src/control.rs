//! The status of a running DSH, and the few things that Moorage can ask of it directly.

use api::{Code, Opened, SessionId, Status};
use dsh::Home;

use crate::catalog::Catalog;
use crate::change::queue;
use crate::disk::Disk;
use crate::host::Hosts;
use crate::host::companion::{Connection, Edit, Intent, install};
use crate::problem::{Result, require};
use crate::run::{Mode, Run};
use crate::store::Store;

pub fn status(catalog: &Catalog, hosts: &Hosts) -> Status {
    let presence = hosts.look_without_asking();
    Status {
        dsh_running: presence.is_running(),
        companion_installed: install::is_installed(&catalog.home),
        connected: !presence.companions.is_empty(),
        companion_outdated: presence.companions.iter().any(Connection::is_outdated),
        obstacle: presence.obstacle(),
        waiting: queue::items(catalog).map_or(0, |items| items.iter().map(|item| item.subjects.len()).sum()),
        // Staged files alone are nothing to warn of. On Windows a link among them stays while its file is held.
        interrupted: catalog.store().journal().exists() && catalog.store().is_interrupted(),
        running: presence.companions.iter().flat_map(Connection::running).collect(),
    }
}

pub fn set_companion(home: &Home, hosts: &Hosts, disk: &Disk, is_wanted: bool) -> Result<()> {
    let _lock = Store::of(home).lock(disk)?;
    if is_wanted {
        install::install(home, disk)?;
    } else {
        install::remove(home, disk)?;
    }
    if hosts.look_without_asking().is_running() {
        install::remind_dsh(home);
    }
    Ok(())
}

/// Whether the installed companion is one that [`upgrade_companion`] would replace.
pub fn can_upgrade_companion(home: &Home) -> bool {
    install::is_outdated(home)
}

/// Replaces an installed companion that is not this Moorage's or a later one's, and waits for a running DSH to load
/// it. Otherwise it writes nothing.
pub fn upgrade_companion(home: &Home, hosts: &Hosts, disk: &Disk) -> Result<()> {
    if !can_upgrade_companion(home) {
        return Ok(());
    }
    // Held while DSH swaps the two, so that no change loses its companion half way.
    let _lock = Store::of(home).lock(disk)?;
    if !can_upgrade_companion(home) {
        return Ok(());
    }
    let earlier = hosts.announcements.ask();
    install::install(home, disk)?;
    if !earlier.is_empty() {
        install::remind_dsh(home);
    }
    hosts.announcements.wait_until_replaced(&earlier);
    Ok(())
}

/// Unloads an idle conversation from DSH's memory. Its scheduled tasks load it again when they are due.
pub fn release(catalog: &Catalog, hosts: &Hosts, id: &SessionId, run: &Run<'_>) -> Result<()> {
    let snapshot = catalog.current();
    snapshot.get(id)?;
    let family: Vec<_> = snapshot.subagents_of(id).into_iter().rev().map(|(id, _)| id).chain([id]).collect();
    let mut companion = companion_with(hosts, id)?;
    companion.require_free(&family, Intent::Unload, run.stop_running)?;
    if run.mode == Mode::Preview {
        return companion.require_able(Intent::Unload);
    }
    let kept = companion.release(&family, run.stop_running)?;
    if !kept.is_empty() {
        companion.refresh()?;
        return Err(companion.why_kept(&kept, run.stop_running));
    }
    // DSH's page drops the row of a conversation that is unloaded.
    if companion.can("announce") {
        companion.edit(&[Edit::Announce { id: id.to_owned(), present: true }])?;
    }
    hosts.look();
    Ok(())
}

/// Ends the running turn, as DSH's own stop button does.
pub fn stop_turn(hosts: &Hosts, id: &SessionId, run: &Run<'_>) -> Result<()> {
    let companion = companion_with(hosts, id)?;
    if run.mode == Mode::Apply { companion.stop(id) } else { Ok(()) }
}

/// Has DSH show a conversation. Returns what is left to open, if anything: its page or its app.
///
/// With the companion that address holds DSH's login token, so it is never shown or kept.
pub fn open_dsh(hosts: &Hosts, id: Option<&SessionId>, in_new_page: bool) -> Result<(Opened, Option<String>)> {
    let presence = hosts.look();
    let is_web_page = |url: &String| url.starts_with("http://") || url.starts_with("https://");
    let page_of = |companion: &Connection| companion.host.url.clone().filter(is_web_page);
    let app = presence.hosts.iter().filter(|host| host.profile == "desktop").find_map(|host| host.address());
    let able = presence.companions.iter().filter(|companion| companion.can("open"));
    if let Some(id) = id
        && let Some(companion) = able.max_by_key(|companion| companion.has_loaded(id))
        && let Ok(shown) = companion.open(id, in_new_page && app.is_none())
    {
        if shown.is_shown {
            return Ok((Opened::InOpenPage, app));
        }
        // The app takes no address.
        if let Some(page) = page_of(companion).filter(|_| app.is_none()) {
            return Ok((Opened::ByLink, Some(page + &shown.fragment)));
        }
    }
    let others = presence.hosts.iter().filter_map(|host| host.address()).filter(is_web_page);
    let address = app.into_iter().chain(presence.companions.iter().filter_map(page_of)).chain(others).next();
    let code = if presence.is_running() { Code::DshAddressUnknown } else { Code::DshNotRunning };
    Ok((Opened::Unlinked, Some(address.ok_or(code)?)))
}

fn companion_with(hosts: &Hosts, id: &SessionId) -> Result<Connection> {
    let presence = hosts.look();
    require(presence.is_running(), Code::DshNotRunning)?;
    require(!presence.companions.is_empty(), Code::NeedsCompanion)?;
    presence.companions.into_iter().find(|it| it.has_loaded(id)).ok_or_else(|| Code::Unchanged.into())
}
