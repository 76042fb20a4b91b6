//! Which home is open, and the settings that go with it.

use std::path::Path;
use std::sync::Arc;

use api::{Code, EngineEvent, Problem, Settings, Startup, Trouble, UpgradeCompanion};
use parking_lot::Mutex;
use tempfile::TempDir;

use super::{Desktop, Engine, Service, Watcher};
use crate::disk::Disk;
use crate::problem::{IoAt, Result};
use crate::sample;
use crate::store::settings::{self, Saved};

pub struct Homes {
    saved: Saved,
    settings_problem: Option<Problem>,
    home: String,
    open: Result<OpenHome>,
}

/// Dropping it stops the watcher and removes the scratch folder.
struct OpenHome {
    _watcher: Watcher,
    engine: Arc<Engine>,
    scratch: Option<Scratch>,
}

struct Scratch(TempDir);

impl Drop for Scratch {
    fn drop(&mut self) {
        // This waits for the watcher to let go of its files, as Windows requires.
        _ = Disk::default().remove(self.0.path());
    }
}

/// Takes the events of a watcher.
type Listener = Box<dyn Fn(EngineEvent) + Send + Sync>;

pub fn listener(desktop: &Arc<dyn Desktop>, troubles: &Arc<Mutex<Vec<Trouble>>>) -> Listener {
    let (desktop, troubles) = (desktop.clone(), troubles.clone());
    Box::new(move |event| {
        if let EngineEvent::TroublesChanged(latest) = &event {
            troubles.lock().clone_from(latest);
        }
        desktop.tell(event);
    })
}

impl Homes {
    pub fn at_launch(listener: Listener, home_flag: Option<&str>, demo: bool) -> Self {
        let loaded = settings::load_saved();
        let saved = loaded.clone().unwrap_or_default();
        let mut home = settings::choose_home(home_flag, &saved.settings);
        let open = if demo { OpenHome::sample(listener) } else { OpenHome::at(&home, listener) };
        if let Ok(open) = &open {
            home = open.engine.home().to_owned();
            open.engine.set_trash_retention(saved.trash_retention(&home));
        }
        Self { saved, settings_problem: loaded.err(), home: home.display().to_string(), open }
    }
}

impl Service {
    pub fn startup(&self) -> Startup {
        let homes = self.homes.lock();
        let trash_retention_days = homes.open.as_ref().ok().and_then(|open| *open.engine.trash_retention.lock());
        Startup {
            settings: Settings { trash_retention_days, ..homes.saved.settings.clone() },
            settings_problem: homes.settings_problem.clone(),
            home: homes.home.clone(),
            problem: homes.open.as_ref().err().cloned(),
            sample: homes.open.as_ref().is_ok_and(|open| open.scratch.is_some()),
            home_variable: settings::home_variable(),
        }
    }

    /// That of the open home, or why none is open.
    pub fn engine(&self) -> Result<Arc<Engine>> {
        self.homes.lock().open.as_ref().map(|open| open.engine.clone()).map_err(Clone::clone)
    }

    /// Opens a home without remembering it. None if it is open already.
    pub fn visit(&self, home: &Path) -> Result<Option<Startup>> {
        if self.engine().is_ok_and(|engine| engine.home() == home) {
            return Ok(None);
        }
        Ok(Some(self.switch_to(OpenHome::at(home, self.listener())?)))
    }

    /// Stops the watcher, and removes the sample's scratch folder.
    pub fn close(&self) {
        self.homes.lock().open = Err(Code::Cancelled.into());
    }

    pub(super) fn open(&self, typed: &str) -> Result<Startup> {
        let path = settings::check_home(typed)?.path;
        let open = OpenHome::at(Path::new(&path), self.listener())?;
        self.change_settings(|saved| saved.settings.home = Some(path))?;
        Ok(self.switch_to(open))
    }

    pub(super) fn open_sample(&self) -> Result<Startup> {
        Ok(self.switch_to(OpenHome::sample(self.listener())?))
    }

    pub(super) fn save_settings(&self, new: Settings) -> Result<()> {
        self.desktop.set_appearance(new.theme, new.zoom);
        let (days, is_sample, engine) = (new.trash_retention_days, self.startup().sample, self.engine().ok());
        self.change_settings(|saved| {
            saved.settings = Settings { home: saved.settings.home.take(), trash_retention_days: None, ..new };
            // The sample's folder is gone by the next start.
            if let Some(engine) = engine.as_ref().filter(|_| !is_sample) {
                saved.set_trash_retention(engine.home(), days);
            }
        })?;
        engine.iter().for_each(|engine| engine.set_trash_retention(days));
        Ok(())
    }

    fn listener(&self) -> Listener {
        listener(&self.desktop, &self.troubles)
    }

    fn change_settings(&self, change: impl FnOnce(&mut Saved)) -> Result<()> {
        let mut homes = self.homes.lock();
        let mut saved = homes.saved.clone();
        change(&mut saved);
        settings::save(&saved)?;
        homes.saved = saved;
        homes.settings_problem = None;
        self.desktop.refresh();
        Ok(())
    }

    fn switch_to(&self, open: OpenHome) -> Startup {
        let mut homes = self.homes.lock();
        homes.home = open.engine.home().display().to_string();
        open.engine.set_trash_retention(homes.saved.trash_retention(open.engine.home()));
        homes.open = Ok(open);
        drop(homes);
        self.desktop.refresh();
        self.startup()
    }
}

impl Drop for OpenHome {
    fn drop(&mut self) {
        // The index or a health check could otherwise write the scratch folder again.
        if self.scratch.is_some() {
            self.engine.close_cache();
        }
    }
}

impl OpenHome {
    fn at(home: &Path, listener: Listener) -> Result<Self> {
        Ok(Self::watching(Engine::open_for_user(home)?, None, listener))
    }

    fn sample(listener: Listener) -> Result<Self> {
        let scratch = TempDir::with_prefix("moorage-sample-").io_at(&std::env::temp_dir())?;
        let engine = Engine::open(&sample::create(scratch.path())?, &scratch.path().join("cache"))?;
        engine.unread.set(&engine.catalog.current(), &sample::unread(), true)?;
        Ok(Self::watching(engine, Some(Scratch(scratch)), listener))
    }

    fn watching(engine: Engine, scratch: Option<Scratch>, listener: Listener) -> Self {
        let engine = Arc::new(engine);
        // A window must not wait for this. A change does, at the lock.
        let upgrading = engine.clone();
        std::thread::spawn(move || {
            if let Err(problem) = upgrading.ask(UpgradeCompanion {}) {
                tracing::warn!(%problem, "the companion could not be upgraded");
            }
        });
        Self { _watcher: Watcher::start(engine.clone(), listener), engine, scratch }
    }
}
