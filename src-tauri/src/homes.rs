//! Which home is open, and the settings that go with it.

use std::path::Path;
use std::sync::Arc;

use api::{Code, Event, Problem, Settings, Startup};
use engine::settings::Saved;
use engine::{Engine, Watcher};
use parking_lot::Mutex;
use tauri::{AppHandle, Manager};
use tempfile::TempDir;

use crate::notifications::Notifier;
use crate::tray::Tray;
use crate::window;

pub struct Homes {
    app: AppHandle,
    state: Mutex<State>,
}

struct State {
    saved: Saved,
    settings_problem: Option<Problem>,
    home: String,
    open: Result<OpenHome, Problem>,
}

/// Dropping it stops the watcher and removes the scratch folder.
struct OpenHome {
    _watcher: Watcher,
    engine: Arc<Engine>,
    scratch: Option<TempDir>,
}

impl Homes {
    pub fn launch(app: AppHandle, home_flag: Option<&str>, demo: bool) -> Self {
        let loaded = engine::settings::load_saved();
        let saved = loaded.clone().unwrap_or_default();
        let chosen = engine::settings::choose_home(home_flag, &saved.settings);
        let open = if demo { OpenHome::sample(&app) } else { OpenHome::at(&app, &chosen) };
        let home = open.as_ref().map_or(chosen.as_path(), |open| open.engine.home()).display().to_string();
        open.iter().for_each(|open| open.engine.set_trash_retention(saved.trash_retention(open.engine.home())));
        Self { app, state: Mutex::new(State { saved, settings_problem: loaded.err(), home, open }) }
    }

    pub fn startup(&self) -> Startup {
        let state = self.state.lock();
        let trash_retention_days = state.open.as_ref().ok().and_then(|open| open.engine.trash_retention());
        Startup {
            settings: Settings { trash_retention_days, ..state.saved.settings.clone() },
            settings_problem: state.settings_problem.clone(),
            home: state.home.clone(),
            problem: state.open.as_ref().err().cloned(),
            sample: state.open.as_ref().is_ok_and(|open| open.scratch.is_some()),
        }
    }

    pub fn engine(&self) -> Result<Arc<Engine>, Problem> {
        self.state.lock().open.as_ref().map(|open| open.engine.clone()).map_err(Clone::clone)
    }

    pub fn open(&self, typed: &str) -> Result<Startup, Problem> {
        let path = engine::settings::check_home(typed)?.path;
        let open = OpenHome::at(&self.app, Path::new(&path))?;
        self.change_settings(|saved| saved.settings.home = Some(path))?;
        Ok(self.switch_to(open))
    }

    /// Opens a home without remembering it. None if it is open already.
    pub fn visit(&self, home: &Path) -> Result<Option<Startup>, Problem> {
        if self.engine().is_ok_and(|engine| engine.home() == home) {
            return Ok(None);
        }
        Ok(Some(self.switch_to(OpenHome::at(&self.app, home)?)))
    }

    pub fn open_sample(&self) -> Result<Startup, Problem> {
        Ok(self.switch_to(OpenHome::sample(&self.app)?))
    }

    pub fn save_settings(&self, new: Settings) -> Result<(), Problem> {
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

    pub fn close(&self) {
        self.state.lock().open = Err(Code::Cancelled.into());
    }

    fn change_settings(&self, change: impl FnOnce(&mut Saved)) -> Result<(), Problem> {
        let mut state = self.state.lock();
        let mut saved = state.saved.clone();
        change(&mut saved);
        engine::settings::save(&saved)?;
        state.saved = saved;
        state.settings_problem = None;
        self.app.state::<Tray>().refresh();
        Ok(())
    }

    fn switch_to(&self, open: OpenHome) -> Startup {
        let mut state = self.state.lock();
        state.home = open.engine.home().display().to_string();
        open.engine.set_trash_retention(state.saved.trash_retention(open.engine.home()));
        state.open = Ok(open);
        drop(state);
        self.app.state::<Tray>().refresh();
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
    fn at(app: &AppHandle, home: &Path) -> Result<Self, Problem> {
        Ok(Self::watching(app, Engine::open(home, &engine::settings::cache_root()?)?, None))
    }

    fn watching(app: &AppHandle, engine: Engine, scratch: Option<TempDir>) -> Self {
        let engine = Arc::new(engine);
        engine.upgrade_companion_meanwhile();
        let app = app.clone();
        let watcher = Watcher::start(engine.clone(), move |event| match event {
            Event::Noticed(notices) => app.state::<Notifier>().tell(notices),
            Event::LibraryChanged => {
                app.state::<Tray>().refresh();
                window::send(&app, event);
            }
            _ => window::send(&app, event),
        });
        Self { _watcher: watcher, engine, scratch }
    }

    fn sample(app: &AppHandle) -> Result<Self, Problem> {
        let scratch = TempDir::with_prefix("moorage-sample-")
            .map_err(|error| Problem::from(Code::Io).at(std::env::temp_dir()).because(error))?;
        let home = engine::sample::create(scratch.path())?;
        let engine = Engine::open(&home, &scratch.path().join("cache"))?;
        Ok(Self::watching(app, engine, Some(scratch)))
    }
}
