//! The one face of the engine. The window, the command line and the tests all send it the requests of `api`.
//!
//! An [`Engine`] answers those about one home, and is all that the command line needs. A [`Service`] adds what lasts for as
//! long as a window: which home is open, the settings, a [`Watcher`], and the [`Desktop`].

mod answers;
mod desktop;
mod diagnostics;
mod engine;
mod homes;
mod local;
mod watcher;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

pub use answers::Answer;
use api::{Code, EngineEvent, Exported, Opened, Request, SessionId, Trouble, WorkspaceId};
pub use desktop::Desktop;
pub use diagnostics::Diagnose;
pub use engine::Engine;
use homes::Homes;
pub use local::{EachEntry, ExpireTrash, ExportTo};
use parking_lot::Mutex;
pub use watcher::Watcher;

use crate::problem::{Result, require};
use crate::run::{CancelToken, Run};
use crate::{control, export};

pub struct Service {
    desktop: Arc<dyn Desktop>,
    homes: Mutex<Homes>,
    /// The watcher starts before the page does, so its last word is kept here.
    troubles: Arc<Mutex<Vec<Trouble>>>,
    /// The changes and exports that are under way, by the number that the window gave each.
    runs: Mutex<HashMap<u32, CancelToken>>,
    /// The first file of the latest export.
    latest_export: Mutex<Option<PathBuf>>,
}

impl Service {
    /// Opens the sample with `demo`, and else the home that the flag, the environment or the settings name.
    pub fn start(desktop: Arc<dyn Desktop>, home_flag: Option<&str>, demo: bool) -> Self {
        let troubles = Arc::default();
        let homes = Homes::at_launch(homes::listener(&desktop, &troubles), home_flag, demo);
        Self { desktop, homes: Mutex::new(homes), troubles, runs: Mutex::default(), latest_export: Mutex::default() }
    }

    /// The reply is MessagePack, which the window's wasm reads without JavaScript parsing it first.
    pub fn answer(&self, request: Request) -> Result<Vec<u8>> {
        let number = match &request {
            Request::Apply(call) => call.run,
            Request::Export(call) => call.run,
            _ => return answers::dispatch(self, request, &Run::default()),
        };
        let progress = |progress| self.desktop.tell(EngineEvent::Progress(progress));
        let reply = answers::dispatch(
            self,
            request,
            &Run { cancel: self.token(number), progress: &progress, ..Run::default() },
        );
        self.runs.lock().remove(&number);
        reply
    }

    fn cancel(&self, number: u32) {
        self.token(number).cancel();
    }

    /// Requests are answered on several threads, so a cancel can come before its run has begun.
    fn token(&self, number: u32) -> CancelToken {
        self.runs.lock().entry(number).or_default().clone()
    }

    fn troubles(&self) -> Vec<Trouble> {
        self.troubles.lock().clone()
    }

    fn diagnostics(&self) -> String {
        let facts = match self.engine().and_then(|engine| engine.ask(Diagnose)) {
            Ok(facts) => facts,
            Err(problem) => format!("Moorage: {}\nHome: {}\n", env!("CARGO_PKG_VERSION"), <&str>::from(problem.code)),
        };
        format!("{facts}Webview: {}\n", self.desktop.webview_version())
    }

    fn reveal(&self, ids: &[SessionId]) -> Result<()> {
        let snapshot = self.engine()?.catalog.current();
        let mut directories = Vec::new();
        for id in ids {
            directories.push(snapshot.get(id)?.dir.path.clone());
        }
        self.desktop.reveal(&directories)
    }

    fn open_folder(&self, id: &WorkspaceId) -> Result<()> {
        let workspace = self.engine()?.catalog.current().workspaces().into_iter().find(|it| it.id == *id);
        let folder = PathBuf::from(workspace.ok_or(Code::NoSuchWorkspace)?.path);
        // To open anything but a folder could start a program.
        require(folder.is_absolute() && dsh::folders::is_there(&folder), Code::FolderMissing)
            .map_err(|it| it.at(&folder))?;
        self.desktop.open_folder(&folder)
    }

    fn open_dsh(&self, id: Option<&SessionId>, in_new_page: bool) -> Result<Opened> {
        let (opened, address) = control::open_dsh(&self.engine()?.hosts, id, in_new_page)?;
        address.map_or(Ok(()), |address| self.desktop.open_dsh(&address)).map(|()| opened)
    }

    /// Asks the user where, so that the window never names a path. None when the user cancels.
    fn export(&self, ids: &[SessionId], run: &Run<'_>) -> Result<Option<Exported>> {
        let (engine, language) = (self.engine()?, self.startup().settings.language);
        let name = match ids {
            [id] => Some(export::name_of(&engine.catalog, id)?),
            _ => None,
        };
        let earlier = self.latest_export.lock().clone();
        let folder = earlier.as_ref().and_then(|file| file.parent());
        let Some(out) = self.desktop.pick_export_place(language, name.as_deref(), folder) else { return Ok(None) };
        let results = engine.ask_in(run, ExportTo { ids, out: &out, words: &self.desktop.export_words(language) })?;
        *self.latest_export.lock() = results.iter().flatten().next().cloned();
        let problems: Vec<_> = results.into_iter().filter_map(Result::err).collect();
        Ok(Some(Exported { place: out.display().to_string(), written: ids.len() - problems.len(), problems }))
    }

    fn reveal_export(&self) -> Result<()> {
        let file = self.latest_export.lock().clone();
        self.desktop.reveal(file.as_slice())
    }
}
