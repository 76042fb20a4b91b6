//! The operations on the conversation that is open, and the edit in progress.

use std::rc::Rc;

use api::{Activity, BlockRef, Body, Code, GetWholeEntry, Part, Problem, Revision, Role, Session, SessionId};
use sycamore::prelude::*;
use web_sys::MouseEvent;

use super::family::Family;
use super::{Tab, Versions, unfinished};
use crate::ground::{Icon, ipc};
use crate::model::{App, Menu, MenuItem, Toast, Tone};
use crate::widgets::icon_button;

/// An entry of the transcript and, in a prompt, one of its parts. None is its first text.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Target {
    pub page: usize,
    pub entry: usize,
    pub part: Option<usize>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct OpenEdit {
    pub target: Target,
    pub turn: u32,
    pub role: Role,
    pub spot: Option<BlockRef>,
    pub original: String,
    pub attachments: usize,
}

/// It outlives the entries, so a draft survives scrolling and a log that grows.
#[derive(Clone, Copy)]
pub struct OpenConversation {
    pub app: App,
    pub versions: Versions,
    pub session: ReadSignal<Rc<Session>>,
    pub family: ReadSignal<Family>,
    pub draft: Signal<Option<OpenEdit>>,
    pub text: Signal<String>,
    pub keep_later: Signal<bool>,
    /// The editor takes the focus only on request, and not each time that scrolling draws it again.
    pub wants_focus: Signal<bool>,
    /// It only takes the focus back, and stays where the user has scrolled it to.
    pub was_redrawn: Signal<bool>,
    /// The editor has gone from the page since it last had the focus.
    pub was_left: Signal<bool>,
    /// The user has closed the editor on a changed text, which is kept.
    pub is_put_aside: Signal<bool>,
    pub refusal: Signal<Option<Problem>>,
    pub busy: Signal<bool>,
    /// The ids of the two versions that the timeline shows side by side.
    pub compared: Signal<Option<[SessionId; 2]>>,
}

impl OpenConversation {
    pub fn new(id: SessionId, session: ReadSignal<Rc<Session>>) -> Self {
        let (app, versions): (App, Versions) = (use_context(), use_context());
        let family = create_selector(move || {
            let session = session.get_clone();
            Family { members: app.library.with(|library| library.family(&session)) }
        });
        // A version that is undone or deleted while it is open gives way to the one that it was made from.
        let mut parent = None::<SessionId>;
        create_effect(on(session, move || match session.get_clone() {
            gone if gone.id.as_str().is_empty() => {
                parent.take().into_iter().for_each(|id| versions.arriving.set(Some(id)))
            }
            present => parent = present.kinship.as_ref().and_then(|kinship| kinship.parent.clone()),
        }));
        let compared = create_signal(None);
        create_effect(on(versions.tab, move || compared.set(None)));
        let conversation = Self {
            app,
            versions,
            session,
            family,
            draft: create_signal(None),
            text: create_signal(String::new()),
            keep_later: create_signal(false),
            wants_focus: create_signal(false),
            was_redrawn: create_signal(false),
            was_left: create_signal(false),
            is_put_aside: create_signal(false),
            refusal: create_signal(None),
            busy: create_signal(false),
            compared,
        };
        unfinished::keep(conversation, conversation.key(id));
        conversation
    }

    fn key(self, id: SessionId) -> unfinished::Key {
        (self.app.startup.with_untracked(|it| it.as_ref().map(|it| it.home.clone()).unwrap_or_default()), id)
    }

    pub fn id(self) -> SessionId {
        self.session.with_untracked(|session| session.id.clone())
    }

    pub fn turns(self) -> u32 {
        self.session.with(|session| session.turns)
    }

    /// A subagent has no timeline.
    pub fn tab(self) -> Tab {
        match self.versions.tab.get() {
            Tab::Timeline if !self.can_make_versions() => Tab::Conversation,
            tab => tab,
        }
    }

    /// Notifies as it goes on, but not at every write: a turn that runs would have the whole log read again and again.
    pub fn progress(self) -> ReadSignal<impl PartialEq> {
        let size_at_rest = |session: &Session| (session.activity != Activity::Running).then_some(session.size);
        create_selector(move || {
            let session = self.session.get_clone();
            let subagents: Vec<_> =
                self.app.library.with(|it| it.subagents(&session.id).iter().map(|it| size_at_rest(it)).collect());
            (session.turns, session.updated_at, session.activity, size_at_rest(&session), subagents)
        })
    }

    pub fn can_make_versions(self) -> bool {
        self.session.with_untracked(|session| !session.subagent)
    }

    /// A refusal goes to the editor if that is open, so that the typed text is not lost.
    pub fn make_version(self, revision: Revision) {
        if self.busy.replace(true) {
            return;
        }
        let source = self.session.with_untracked(|session| session.reference());
        let is_edit = matches!(revision, Revision::Edit { .. });
        let key = self.key(self.id());
        self.app.attempt(async move {
            let made = self.versions.make(source, revision).await;
            if is_edit && made.is_ok() {
                // The user may be in another conversation by now.
                self.versions.unfinished.update_silent(|all| all.remove(&key));
            }
            if !self.busy.is_alive() {
                return made;
            }
            self.busy.set(false);
            match made {
                Ok(()) if is_edit => self.draft.set(None),
                Ok(()) => {}
                Err(problem) if is_edit => self.refusal.set(Some(problem)),
                Err(problem) => return Err(problem),
            }
            Ok(())
        });
    }

    fn is_changed(self) -> bool {
        self.draft.with(|draft| draft.as_ref().is_some_and(|draft| self.text.with(|text| *text != draft.original)))
    }

    /// Where the editor is drawn.
    pub fn edited(self) -> Option<Target> {
        let target = self.draft.with(|draft| draft.as_ref().map(|draft| draft.target));
        target.filter(|_| !self.is_put_aside.get())
    }

    /// What was typed stays, as an unfinished edit.
    pub fn close_editor(self) {
        if self.is_changed() {
            self.was_left.set(true);
            self.is_put_aside.set(true);
        } else {
            self.draft.set(None);
        }
    }

    pub fn go_on_editing(self) {
        self.is_put_aside.set(false);
        self.was_redrawn.set(false);
        self.wants_focus.set(true);
    }

    /// There is one editor, so what has been typed in it goes only with the user's word.
    pub fn edit(self, target: Target) {
        if !self.is_changed() {
            return self.open_editor(target);
        }
        if self.draft.with(|draft| draft.as_ref().is_some_and(|draft| draft.target == target)) {
            return self.go_on_editing();
        }
        let discard = move || {
            if self.draft.is_alive() {
                self.open_editor(target);
            }
        };
        self.app.toast.set(Some(Toast::new(Tone::Advice, t!("edit-unfinished")).action(t!("edit-discard"), discard)));
    }

    /// What is on a page may be clipped, so the whole text is fetched.
    fn open_editor(self, target: Target) {
        let id = self.id();
        self.app.attempt(async move {
            let entry = ipc::call(GetWholeEntry { of: id.into(), page: target.page, entry: target.entry }).await?;
            let (role, parts) = match entry.body {
                Body::User(parts) => (Role::User, parts),
                Body::Assistant(part) => (Role::Assistant, vec![part]),
                Body::Reasoning(text) => (Role::Reasoning, vec![Part::Text(text)]),
                _ => return Err(Code::NoSuchText.into()),
            };
            let is_text = |part: &Part| matches!(part, Part::Text(_));
            let part = target.part.or_else(|| parts.iter().position(is_text)).unwrap_or(0);
            let original = if let Some(Part::Text(text)) = parts.get(part) { text.text.clone() } else { String::new() };
            let spot = entry.spot.map(|spot| BlockRef { block: spot.block + part, ..spot });
            let attachments = parts.iter().filter(|part| !is_text(part)).count();
            if self.draft.is_alive() {
                self.text.set(original.clone());
                self.refusal.set(None);
                self.was_left.set(false);
                let id = self.id();
                self.versions.files_note_is_due.update(|due| due.insert(id, true));
                self.draft.set(Some(OpenEdit { target, turn: entry.turn, role, spot, original, attachments }));
                self.go_on_editing();
            }
            Ok(())
        });
    }

    pub fn compare_with(self, id: &SessionId) {
        let mut both = [self.id(), id.to_owned()];
        self.family.with(|family| both.sort_by_key(|id| family.position(id)));
        self.versions.tab.set(Tab::Timeline);
        self.compared.set(Some(both));
    }

    pub fn edit_button(self, target: Target, role: Role) -> View {
        icon_button(Icon::Pencil, move || edit_label(role), move |_| self.edit(target))
    }

    pub fn edit_item(self, target: Target, role: Role) -> MenuItem {
        MenuItem::new(Icon::Pencil, edit_label(role), move || self.edit(target))
    }

    /// On the last turn it is a reroll. Elsewhere it asks what becomes of the later turns.
    pub fn retry_button(self, turn: u32) -> View {
        let label = move || if turn >= self.turns() { t!("reroll") } else { t!("retry-turn") };
        icon_button(Icon::Retry, label, move |event| self.retry(turn, &event))
    }

    pub fn retry_text_button(self, turn: u32) -> View {
        view! { button(class="button", on:click=move |event| self.retry(turn, &event)) { (Icon::Retry) (t!("retry")) } }
    }

    fn retry(self, turn: u32, click: &MouseEvent) {
        match &self.retries(turn)[..] {
            [only] => only.run(),
            items => self.app.menu.set(Some(Menu { at: Menu::place_for(click), sections: vec![items.into()] })),
        }
    }

    fn retries(self, turn: u32) -> Vec<MenuItem> {
        // DSH may add a turn between the offer and the choice.
        let retry = move |keep_later| {
            self.make_version(if turn >= self.turns() {
                Revision::Reroll
            } else {
                Revision::Retry { turn, keep_later }
            })
        };
        let item = |label, keep_later| MenuItem::new(Icon::Retry, label, move || retry(keep_later));
        match turn >= self.turns() {
            true => vec![item(t!("retry-turn"), false)],
            false => vec![item(t!("retry-dropping-later"), false), item(t!("retry-keeping-later"), true)],
        }
    }

    /// What the retry and branch buttons do, for the palette.
    pub fn turn_items(self, turn: u32) -> Vec<MenuItem> {
        let branch =
            MenuItem::new(Icon::Branch, t!("branch-from-here"), move || self.make_version(Revision::Branch { turn }));
        self.retries(turn).into_iter().chain([branch]).collect()
    }

    pub fn branch_button(self, turn: u32) -> View {
        icon_button(Icon::Branch, || t!("branch-from-here"), move |_| self.make_version(Revision::Branch { turn }))
    }
}

fn edit_label(role: Role) -> String {
    match role {
        Role::User => t!("edit-prompt"),
        Role::Reasoning => t!("edit-reasoning"),
        Role::Assistant => t!("edit-reply"),
    }
}
