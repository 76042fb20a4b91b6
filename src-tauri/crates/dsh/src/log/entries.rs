//! The entries of a conversation: what a reader is shown, each with its page and its place on that page.
//!
//! Whatever names an entry gets it from here, so that all agree on the place. [`each_page`] reads a log that has a
//! summary, and [`read_on`] reads one while its summary is made. Both hand over entries that borrow their event, so
//! nothing is copied.

use std::cell::OnceCell;

use serde::{Deserialize, Serialize};

use super::event::is_dispatch;
use super::open_calls::{OpenCall, OpenCalls};
use super::retelling::{Retelling, Told};
use super::{
    Block, Event, Events, Header, Log, Message, Replacements, Standing, Step, Summary, TurnEnd, WorkingDirectory,
};
use crate::Result;
use crate::tools::{FileEdit, Tool};

pub struct Entry<'e> {
    pub page: usize,
    /// Its place on the page. A tool's result has that of its call, if the page holds the call.
    pub index: usize,
    pub turn: u32,
    /// For damage, that of the last event that was read.
    pub time: i64,
    pub standing: Standing,
    pub body: Body,
    /// None for damage, and for a plugin's text that takes the place of several messages.
    pub provenance: Option<Provenance<'e>>,
}

pub enum Body {
    Prompt(Vec<Block>),
    Context {
        source: String,
        blocks: Vec<Block>,
    },
    /// What the entry before it said until a plugin replaced it.
    Earlier(Vec<Block>),
    /// One block of a reply, which is neither blank nor a tool call.
    Reply(Block),
    ToolCall {
        name: String,
        arguments: String,
        /// For a call from the model's code, the place of the call that runs it.
        caller: Option<usize>,
    },
    ToolResult {
        tool: Tool,
        blocks: Vec<Block>,
        failed: bool,
        /// A path that is still relative is so to the folder in the log's header.
        edits: Vec<FileEdit>,
    },
    Compaction(Vec<Block>),
    /// Only of a turn that did not end as it should.
    TurnEnd(TurnEnd),
    /// Why the first of one or more lines cannot be read.
    Damage(String),
}

/// Where in the log an entry is from.
#[derive(Clone, Copy)]
pub struct Provenance<'e> {
    pub event: &'e Event<'e>,
    /// Which block of a reply it is.
    pub block: usize,
    message_id: &'e OnceCell<Option<String>>,
}

impl<'e> Provenance<'e> {
    /// The id of the prompt or the reply. It is parsed only if asked for, and once for all blocks.
    pub fn message_id(&self) -> Option<&'e str> {
        self.message_id.get_or_init(|| Message::id_in(self.event)).as_deref()
    }
}

/// Gathers the entries of each page from `first` on with `add`, and hands the page and its index to `done` until
/// that returns false. It takes one pass, which matters for a migrated log: that is one frame, and reaching any
/// page of it means decoding all before.
pub fn each_page<Page: Default>(
    log: &Log,
    summary: &Summary,
    first: usize,
    mut add: impl FnMut(&mut Page, Entry<'_>),
    mut done: impl FnMut(usize, Page) -> bool,
) -> Result<()> {
    let Some(start) = summary.pages.get(first) else { return Ok(()) };
    let mut entries = Entries {
        retelling: Retelling::new(log, &summary.replacements),
        counter: Counter { page: first, turn: start.turn, ..Counter::default() },
        skips_system_prompts: false,
    };
    let (mut page, mut goes_on) = (Page::default(), true);
    Events::open(log, start.at, start.seq)?.visit(|step| {
        let index = entries.counter.page;
        if let Step::Event(at, _) = &step
            && summary.pages.get(index + 1).is_some_and(|next| *at >= next.at)
        {
            goes_on = done(index, std::mem::take(&mut page));
            entries.counter.turn_page();
        }
        entries.read(&step, &mut |entry| add(&mut page, entry));
        goes_on
    })?;
    if goes_on {
        done(entries.counter.page, page);
    }
    Ok(())
}

/// Where [`read_on`] ended, from which it can go on when the log has grown.
#[derive(Serialize, Deserialize)]
pub struct Cursor {
    pub summary: Summary,
    counter: Counter,
}

/// Hands each entry after `from` to `visit`. None if `go_on` stopped it. System prompts, which are long and say
/// nothing of the conversation, keep their places and are neither parsed nor handed over.
///
/// A replacement comes later in a log than what it changes. So the entries are right only if the cursor's summary
/// turns out to have no others than `replacements`.
pub fn read_on(
    log: &Log,
    header: Option<&Header>,
    from: Option<Cursor>,
    replacements: &Replacements,
    go_on: impl Fn() -> bool,
    mut visit: impl FnMut(Entry<'_>),
) -> Result<Option<Cursor>> {
    let (earlier, counter) = from.map(|it| (it.summary, it.counter)).unzip();
    let mut entries = Entries {
        retelling: Retelling::new(log, replacements),
        counter: counter.unwrap_or_default(),
        skips_system_prompts: true,
    };
    let mut is_whole = true;
    let summary = Summary::read_on(log, header, earlier, |summary, step| {
        if summary.pages.len() > entries.counter.page + 1 {
            entries.counter.turn_page();
        }
        entries.read(step, &mut visit);
        is_whole = go_on();
        is_whole
    })?;
    Ok(is_whole.then_some(Cursor { summary, counter: entries.counter }))
}

/// Turns the steps of a log into entries.
struct Entries<'a> {
    retelling: Retelling<'a>,
    counter: Counter,
    skips_system_prompts: bool,
}

impl Entries<'_> {
    fn read(&mut self, step: &Step<'_>, visit: &mut impl FnMut(Entry<'_>)) {
        let counter = &mut self.counter;
        let event = match step {
            Step::Event(_, event) => event,
            Step::Damage(damage) => return counter.damage(damage, visit),
        };
        counter.time = event.time;
        counter.turn += u32::from(event.kind == "turn/start");
        if is_dispatch(&event.kind) {
            return counter.dispatch(event, visit);
        }
        if WorkingDirectory::EVENTS.contains(&&*event.kind) {
            counter.working_directory = event.member(&["cwd"]);
        }
        let is_system_prompt = event.kind == "system/message" && event.appends() && !self.retelling.brings_text(event);
        if is_system_prompt && self.skips_system_prompts {
            counter.take_place();
            return;
        }
        match self.retelling.tell(event) {
            Ok(all) => {
                let message_id = OnceCell::new();
                for Told { message, standing, is_the_events_own } in all {
                    let provenance =
                        is_the_events_own.then_some(Provenance { event, block: 0, message_id: &message_id });
                    counter.message(message, standing, provenance, visit);
                }
            }
            // It joins no other damage, since a reading that skips it cannot know that it is damaged.
            Err(cause) if is_system_prompt => {
                let index = counter.take_place();
                visit(counter.entry(index, Body::Damage(cause), Standing::Current, None));
            }
            Err(cause) => counter.damage(&cause, visit),
        }
    }
}

/// Gives each entry its place.
#[derive(Default, Serialize, Deserialize)]
struct Counter {
    page: usize,
    turn: u32,
    time: i64,
    on_page: usize,
    open_calls: OpenCalls,
    ends_in_damage: bool,
    /// The latest reply is withdrawn, and with it the calls from its code.
    is_withdrawn: bool,
    working_directory: Option<String>,
}

impl Counter {
    fn turn_page(&mut self) {
        let working_directory = self.working_directory.take();
        *self = Self { page: self.page + 1, turn: self.turn, time: self.time, working_directory, ..Self::default() };
    }

    fn take_place(&mut self) -> usize {
        self.ends_in_damage = false;
        self.on_page += 1;
        self.on_page - 1
    }

    fn entry<'e>(&self, index: usize, body: Body, standing: Standing, provenance: Option<Provenance<'e>>) -> Entry<'e> {
        Entry { page: self.page, index, turn: self.turn, time: self.time, standing, body, provenance }
    }

    fn damage(&mut self, cause: &impl ToString, visit: &mut impl FnMut(Entry<'_>)) {
        if !self.ends_in_damage {
            let index = self.take_place();
            self.ends_in_damage = true;
            visit(self.entry(index, Body::Damage(cause.to_string()), Standing::Current, None));
        }
    }

    fn message(
        &mut self,
        message: Message,
        standing: Standing,
        provenance: Option<Provenance<'_>>,
        visit: &mut impl FnMut(Entry<'_>),
    ) {
        let body = match message {
            Message::Reply(blocks) => return self.reply(blocks, standing, provenance, visit),
            Message::TurnEnd(end) if end.is_ordinary() => return,
            Message::TurnEnd(end) => Body::TurnEnd(end),
            Message::Prompt(blocks) => Body::Prompt(blocks),
            Message::Context { source, blocks } => Body::Context { source, blocks },
            Message::Earlier(blocks) => Body::Earlier(blocks),
            Message::Compaction(blocks) => Body::Compaction(blocks),
            Message::ToolResult { call_id, blocks, failed } => {
                return self.result(&call_id, blocks, failed, standing, provenance, visit);
            }
        };
        let index = self.take_place();
        visit(self.entry(index, body, standing, provenance));
    }

    fn result(
        &mut self,
        call_id: &str,
        blocks: Vec<Block>,
        failed: bool,
        standing: Standing,
        provenance: Option<Provenance<'_>>,
        visit: &mut impl FnMut(Entry<'_>),
    ) {
        let call = self.open_calls.close(call_id);
        let mut edits = match (&call, provenance) {
            (Some(call), Some(Provenance { event, .. })) if !failed => call.edits(event, &blocks),
            _ => Vec::new(),
        };
        for edit in &mut edits {
            edit.path = crate::paths::resolved(self.working_directory.as_deref(), &edit.path);
        }
        let (index, tool) = call.map_or_else(|| (self.take_place(), Tool::Other), |call| (call.entry, call.tool));
        visit(self.entry(index, Body::ToolResult { tool, blocks, failed, edits }, standing, provenance));
    }

    /// The end of a call from code repeats its start, which early releases do not log.
    fn dispatch(&mut self, event: &Event<'_>, visit: &mut impl FnMut(Entry<'_>)) {
        let text = |key: &str| event.member::<String>(&[key]).unwrap_or_default();
        let (id, message_id) = (text("subCallId"), OnceCell::new());
        let provenance = Some(Provenance { event, block: 0, message_id: &message_id });
        let standing = if self.is_withdrawn { Standing::Withdrawn } else { Standing::Current };
        let is_start = event.kind.ends_with("-start");
        if is_start || self.open_calls.entry_of(&id).is_none() {
            let (name, arguments) = (text("name"), event.value(&["arguments"]).to_string());
            let caller = ["rootCallId", "parentCallId"].iter().find_map(|key| self.open_calls.entry_of(&text(key)));
            let index = self.take_place();
            self.open_calls.open(OpenCall::new(id.clone(), index, &name, &arguments));
            visit(self.entry(index, Body::ToolCall { name, arguments, caller }, standing, provenance));
        }
        if !is_start {
            let (blocks, failed) =
                (super::message::blocks(event.value(&["content"])), event.value(&["isError"]) == true);
            self.result(&id, blocks, failed, standing, provenance, visit);
        }
    }

    fn reply(
        &mut self,
        blocks: Vec<Block>,
        standing: Standing,
        provenance: Option<Provenance<'_>>,
        visit: &mut impl FnMut(Entry<'_>),
    ) {
        self.open_calls.begin_reply();
        self.is_withdrawn = standing == Standing::Withdrawn;
        for (at, block) in blocks.into_iter().enumerate() {
            let body = match block {
                Block::Text(text) | Block::Reasoning(text) if text.trim().is_empty() => continue,
                Block::ToolCall { id, name, arguments } => {
                    self.open_calls.open(OpenCall::new(id, self.on_page, &name, &arguments));
                    Body::ToolCall { name, arguments, caller: None }
                }
                block => Body::Reply(block),
            };
            let index = self.take_place();
            visit(self.entry(
                index,
                body,
                standing,
                provenance.map(|provenance| Provenance { block: at, ..provenance }),
            ));
        }
    }
}
