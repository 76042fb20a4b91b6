//! The tray icon and its menu.

mod attention;

use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread;
use std::time::Duration;

use api::{ClickTarget, Language, NoticeKind};
use attention::{Attention, Lookout};
use engine::Service;
use tauri::image::Image;
use tauri::menu::{CheckMenuItem, MenuBuilder, MenuEvent};
use tauri::tray::{MouseButton, MouseButtonState, TrayIcon, TrayIconBuilder, TrayIconEvent};
use tauri::{AppHandle, Manager, include_image};

use crate::notifications::Notifier;
use crate::window;
use crate::words::Words;

const ID: &str = "moorage";
/// When all is calm, and when something needs the user.
#[cfg(not(target_os = "macos"))]
const ICONS: [Image; 2] = [include_image!("../icons/tray.png"), include_image!("../icons/tray-attention.png")];
#[cfg(target_os = "macos")]
const ICONS: [Image; 2] =
    [include_image!("../icons/tray-template.png"), include_image!("../icons/tray-template-attention.png")];
const MAX_LISTED: usize = 10;
/// A running turn changes the library many times a second.
const REST: Duration = Duration::from_millis(500);

const OPEN: &str = "open";
const PAUSE: &str = "pause";
const QUIT: &str = "quit";
const INBOX: &str = "inbox";
/// Followed by its id.
const CONVERSATION: &str = "conversation:";

pub struct Tray(SyncSender<()>);

/// All that the icon and the menu depend on.
#[derive(PartialEq)]
struct Look {
    attention: Attention,
    language: Language,
    paused: bool,
}

impl Tray {
    /// The receiver is for [`start`].
    pub fn new() -> (Self, Receiver<()>) {
        let (sender, receiver) = mpsc::sync_channel(1);
        (Self(sender), receiver)
    }

    pub fn refresh(&self) {
        _ = self.0.try_send(());
    }

    /// Asked anew each time, since a panel can come and go.
    pub fn is_visible(app: &AppHandle) -> bool {
        #[cfg(target_os = "linux")]
        if !crate::session_bus::has_tray() {
            return false;
        }
        app.tray_by_id(ID).is_some()
    }
}

pub fn start(app: &AppHandle, refreshes: Receiver<()>) {
    let builder = TrayIconBuilder::with_id(ID)
        .icon_templated(ICONS[0].clone())
        .show_menu_on_left_click(cfg!(target_os = "macos"))
        .on_menu_event(on_choice)
        .on_tray_icon_event(on_click);
    // Linux calls the icon by its title, where macOS would write that beside it.
    let builder = if cfg!(target_os = "linux") { builder.title("Moorage") } else { builder };
    // Without an icon, as on Linux with no session bus, closing the window quits.
    let Ok(icon) = builder.build(app) else { return };
    app.state::<Tray>().refresh();
    let app = app.clone();
    thread::spawn(move || {
        let (mut lookout, mut drawn) = (Lookout::default(), None);
        for () in refreshes {
            let service = app.state::<Service>();
            let look = Look {
                attention: service.engine().map(|engine| lookout.look(&engine)).unwrap_or_default(),
                language: service.startup().settings.language,
                paused: app.state::<Notifier>().is_paused(),
            };
            if drawn.as_ref() != Some(&look) {
                drawn = draw(&app, &icon, &look).is_ok().then_some(look);
            }
            thread::sleep(REST);
        }
    });
}

fn draw(app: &AppHandle, icon: &TrayIcon, Look { attention, language, paused }: &Look) -> tauri::Result<()> {
    let words = Words::new(*language);
    let count = attention.count();
    let mut menu = MenuBuilder::new(app);
    for (id, (title, need)) in attention.conversations.iter().take(MAX_LISTED) {
        let (title, news) = (words.title(title.as_deref()), words.kind(NoticeKind::Needs(*need)));
        // A single ampersand marks a menu item's access key.
        let label = t!(words, "notice-line", title = title, news = news).replace('&', "&&");
        menu = menu.text(format!("{CONVERSATION}{id}"), label);
    }
    if count > attention.conversations.len().min(MAX_LISTED) {
        menu = menu.text(INBOX, t!(words, "tray-show-all", count = count));
    }
    if count > 0 {
        menu = menu.separator();
    }
    let pause = CheckMenuItem::with_id(app, PAUSE, t!(words, "tray-pause"), true, *paused, None::<&str>)?;
    let menu = menu.text(OPEN, t!(words, "tray-open")).item(&pause).separator().text(QUIT, t!(words, "tray-quit"));
    icon.set_menu(Some(menu.build()?))?;
    icon.set_icon_templated(Some(ICONS[usize::from(count > 0)].clone()))?;
    icon.set_tooltip(Some(t!(words, "tray-tooltip", count = count)))
}

fn on_choice(app: &AppHandle, event: MenuEvent) {
    match event.id.as_ref() {
        OPEN => window::raise(app),
        QUIT => app.exit(0),
        INBOX => window::show(app, ClickTarget::Inbox),
        PAUSE => {
            let notifier = app.state::<Notifier>();
            notifier.set_paused(!notifier.is_paused());
            app.state::<Tray>().refresh();
        }
        other => {
            if let Some(id) = other.strip_prefix(CONVERSATION) {
                window::show(app, ClickTarget::Conversation(id.into()));
            }
        }
    }
}

fn on_click(icon: &TrayIcon, event: TrayIconEvent) {
    if let TrayIconEvent::Click { button: MouseButton::Left, button_state: MouseButtonState::Up, .. } = event
        && !cfg!(target_os = "macos")
    {
        window::raise(icon.app_handle());
    }
}
