//! A conversation in pages, read from its log on demand.

use api::{BlockRef, Body, Code, Ending, Entry, Outline, PageSize, Part, Problem, Standing, Text, ToolUse};
use base64::Engine as _;
use dsh::Home;
use dsh::log::{Block, Damage, Events, Message, PageStart, Retelling, Step, Told, TurnEnd};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::catalog::{Catalog, Conversation};
use crate::problem::{IoAt, Or, Result};

/// How much of a text a page carries, so that one huge message cannot stall the window.
#[derive(Clone, Copy)]
pub struct Limits {
    prose: usize,
    folded: usize,
}

impl Limits {
    pub const PAGE: Self = Self { prose: 64 << 10, folded: 16 << 10 };
    pub const NONE: Self = Self { prose: usize::MAX, folded: usize::MAX };
}

const SUBJECT_BYTES: usize = 200;
const MAX_IMAGE_BYTES: u64 = 64 << 20;

/// Hands over the whole conversation, with no text clipped, until `visit` returns false.
pub fn each_entry(catalog: &Catalog, id: &str, mut visit: impl FnMut(Entry) -> bool) -> Result<()> {
    catalog.reading(id, |it| pages_from(it, 0, Limits::NONE, |_, page| page.into_iter().all(&mut visit)))
}

/// The same entry as on its page, with no text clipped.
pub fn whole_entry(conversation: &Conversation, number: usize, entry: usize) -> Result<Entry> {
    page(conversation, number, Limits::NONE)?.into_iter().nth(entry).ok_or_else(|| Code::NoSuchSession.into())
}

pub fn outline(conversation: &Conversation) -> Result<Outline> {
    let summary = conversation.summary()?;
    let ends = summary.pages.iter().skip(1).map(|next| next.seq).chain([u64::MAX]);
    let size = |(page, end): (&PageStart, u64)| PageSize {
        first_turn: page.turn.max(1),
        messages: page.messages,
        bytes: page.bytes,
        replacements: summary.replacements.count_in(page.seq..end),
    };
    Ok(Outline { pages: summary.pages.iter().zip(ends).map(size).collect(), problem: conversation.problem() })
}

pub fn page(conversation: &Conversation, index: usize, limits: Limits) -> Result<Vec<Entry>> {
    let mut page = Vec::new();
    pages_from(conversation, index, limits, |_, entries| {
        page = entries;
        false
    })?;
    Ok(page)
}

/// Hands each page and its index to `visit` until that returns false. It takes one pass, which matters for a
/// migrated log: that is one frame, and reaching any page of it means decoding all before.
pub fn pages_from(
    conversation: &Conversation,
    mut index: usize,
    limits: Limits,
    mut visit: impl FnMut(usize, Vec<Entry>) -> bool,
) -> Result<()> {
    let pages = &conversation.summary()?.pages;
    let Some(start) = pages.get(index) else { return Ok(()) };
    let mut page = Builder {
        entries: Vec::new(),
        open_calls: OpenCalls::default(),
        spot: None,
        standing: Standing::Current,
        turn: start.turn,
        time: 0,
        limits,
    };
    let mut retelling = Retelling::new(conversation.dir.newest(), &conversation.summary()?.replacements);
    let mut events = Events::open(conversation.dir.newest(), start.at, start.seq).or_io()?;
    let mut goes_on = true;
    let read = events.visit(|step| {
        let (Step::Event(at, _) | Step::Damage(Damage { at, .. })) = &step;
        if pages.get(index + 1).is_some_and(|next| *at >= next.at) {
            page.open_calls = OpenCalls::default();
            goes_on = visit(index, std::mem::take(&mut page.entries));
            index += 1;
        }
        match step {
            Step::Damage(damage) => page.damage(conversation.damaged(damage)),
            Step::Event(_, event) => {
                page.time = event.time;
                page.turn += u32::from(event.kind == "turn/start");
                match retelling.tell(&event) {
                    Ok(all) => {
                        for Told { message, standing: told, is_the_events_own } in all {
                            let id = is_the_events_own.then(|| Message::id_in(&event)).flatten();
                            (page.spot, page.standing) =
                                (id.map(|message| BlockRef { message, block: 0 }), standing(told));
                            page.add(message);
                        }
                    }
                    Err(cause) => page.damage(conversation.damaged(cause)),
                }
            }
        }
        goes_on
    });
    read.or_io()?;
    if goes_on {
        visit(index, page.entries);
    }
    Ok(())
}

pub fn standing(told: dsh::log::Standing) -> Standing {
    match told {
        dsh::log::Standing::Current => Standing::Current,
        dsh::log::Standing::Replaced => Standing::Replaced,
        dsh::log::Standing::Withdrawn => Standing::Withdrawn,
    }
}

/// The tool calls on a page that have no result yet. Ids can repeat, and can be empty.
#[derive(Default, Serialize, Deserialize)]
pub struct OpenCalls {
    /// Each with its entry. Those of the latest reply come first, in their order.
    calls: Vec<(String, usize)>,
    of_latest_reply: usize,
}

impl OpenCalls {
    pub fn begin_reply(&mut self) {
        self.of_latest_reply = 0;
    }

    pub fn open(&mut self, id: String, entry: usize) {
        self.calls.insert(self.of_latest_reply, (id, entry));
        self.of_latest_reply += 1;
    }

    /// The entry of the call that a result with this id answers.
    pub fn close(&mut self, id: &str) -> Option<usize> {
        let at = self.calls.iter().position(|(open, _)| open == id)?;
        Some(self.calls.remove(at).1)
    }
}

struct Builder {
    entries: Vec<Entry>,
    open_calls: OpenCalls,
    /// Of the block that is being added.
    spot: Option<BlockRef>,
    standing: Standing,
    turn: u32,
    time: i64,
    limits: Limits,
}

impl Builder {
    fn push(&mut self, body: Body) {
        let is_editable = matches!(body, Body::User(_) | Body::Assistant(Part::Text(_)) | Body::Reasoning(_));
        let spot = self.spot.clone().filter(|_| is_editable);
        let standing = match (&body, self.entries.last()) {
            // The end of a turn is no message, and goes with what it ends.
            (Body::Ended(_), Some(Entry { standing: Standing::Withdrawn, .. })) => Standing::Withdrawn,
            (Body::Damage(_), _) => Standing::Current,
            _ => self.standing,
        };
        self.entries.push(Entry { turn: self.turn, time: self.time, body, spot, standing });
    }

    fn damage(&mut self, problem: Problem) {
        if !matches!(self.entries.last(), Some(Entry { body: Body::Damage(_), .. })) {
            self.push(Body::Damage(problem));
        }
    }

    fn add(&mut self, message: Message) {
        let Limits { prose, folded } = self.limits;
        let parts = |blocks: Vec<Block>, limit| blocks.into_iter().map(|block| part(block, limit)).collect::<Vec<_>>();
        match message {
            Message::Prompt(blocks) => self.push(Body::User(parts(blocks, prose))),
            Message::Context { source, blocks } => self.push(Body::Context { source, parts: parts(blocks, folded) }),
            Message::Earlier(blocks) => self.push(Body::Earlier(parts(blocks, prose))),
            Message::Reply(blocks) => {
                self.open_calls.begin_reply();
                for block in blocks {
                    self.add_reply(block);
                    self.spot.iter_mut().for_each(|spot| spot.block += 1);
                }
            }
            Message::ToolResult { call_id, blocks, failed } => {
                let result = Some(parts(blocks, folded));
                match self.open_calls.close(&call_id).map(|index| &mut self.entries[index]) {
                    Some(Entry { body: Body::Tool(tool), standing, .. }) => {
                        (tool.result, tool.failed, *standing) = (result, failed, self.standing.max(*standing));
                    }
                    _ => self.push(Body::Tool(ToolUse { result, failed, ..ToolUse::default() })),
                }
            }
            Message::Compaction(blocks) => {
                let texts =
                    blocks.into_iter().filter_map(|it| if let Block::Text(text) = it { Some(text) } else { None });
                self.push(Body::Compaction(clip(texts.collect::<Vec<_>>().join("\n\n"), folded)));
            }
            Message::TurnEnd(end) => ending(end).into_iter().for_each(|ending| self.push(Body::Ended(ending))),
        }
    }

    fn add_reply(&mut self, block: Block) {
        match block {
            Block::Text(text) | Block::Reasoning(text) if text.trim().is_empty() => {}
            Block::Reasoning(text) => self.push(Body::Reasoning(clip(text, self.limits.folded))),
            Block::ToolCall { id, name, arguments } => {
                let parsed = dsh::json::parse::<Value>(&arguments).ok();
                let subject = parsed.as_ref().map(subject).unwrap_or_default();
                let arguments = clip(parsed.map_or(arguments, |parsed| format!("{parsed:#}")), self.limits.folded);
                self.open_calls.open(id, self.entries.len());
                self.push(Body::Tool(ToolUse { name, subject, arguments, ..ToolUse::default() }));
            }
            block => self.push(Body::Assistant(part(block, self.limits.prose))),
        }
    }
}

fn part(block: Block, limit: usize) -> Part {
    match block {
        Block::Text(text) | Block::Reasoning(text) => Part::Text(clip(text, limit)),
        Block::Image { attachment, name, width, height } => Part::Image { attachment, name, width, height },
        Block::File { name, bytes } => Part::File { name, bytes },
        Block::ToolCall { name, arguments, .. } => Part::Text(clip(format!("{name} {arguments}"), limit)),
        Block::Unknown(kind) => Part::Unknown { kind },
    }
}

fn clip(mut text: String, limit: usize) -> Text {
    let kept = text.floor_char_boundary(limit);
    let clipped = text.len() - kept;
    text.truncate(kept);
    Text { text, clipped }
}

fn subject(arguments: &Value) -> String {
    let text = dsh::log::telling_argument(arguments).unwrap_or_default();
    clip(text.trim().lines().next().unwrap_or_default().to_owned(), SUBJECT_BYTES).text
}

pub fn ending(end: TurnEnd) -> Option<Ending> {
    Some(match end.kind.as_str() {
        "completed" | "forked" | "" => return None,
        "error" => Ending::Error { message: end.error.unwrap_or_default() },
        "aborted" => Ending::Stopped,
        "interrupted" => Ending::Interrupted,
        "max-tokens" => Ending::MaxTokens,
        "blocked" => Ending::Blocked,
        _ => Ending::Other { kind: end.kind },
    })
}

/// Only bitmaps: an SVG is a document, and can carry script.
pub fn image(home: &Home, attachment: &str) -> Result<String> {
    let is_digest = |hex: &&str| hex.len() == 64 && hex.bytes().all(|digit| digit.is_ascii_hexdigit());
    let digest = attachment.strip_prefix("sha256:").filter(is_digest).ok_or(Code::AttachmentMissing)?;
    let file = home.attachment_file(digest);
    let missing = || Problem::from(Code::AttachmentMissing).at(&file);
    if !file.metadata().is_ok_and(|metadata| metadata.len() <= MAX_IMAGE_BYTES) {
        return Err(missing());
    }
    let bytes = std::fs::read(&file).io_at(&file)?;
    let kind =
        infer::get(&bytes).filter(|kind| kind.matcher_type() == infer::MatcherType::Image).ok_or_else(missing)?;
    Ok(format!("data:{};base64,{}", kind.mime_type(), base64::engine::general_purpose::STANDARD.encode(bytes)))
}
