//! A conversation in pages, read from its log on demand.

use api::{BlockRef, Body, Code, Ending, Entry, Outline, PageSize, Part, Problem, SessionId, Standing, Text, ToolUse};
use base64::Engine as _;
use dsh::Home;
use dsh::log::{Block, PageStart, TurnEnd, entries};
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
    pub const GLIMPSE: Self = Self { prose: 4 << 10, folded: 0 };
    pub const NONE: Self = Self { prose: usize::MAX, folded: usize::MAX };
}

const SUBJECT_BYTES: usize = 200;
const MAX_IMAGE_BYTES: u64 = 64 << 20;

/// Hands over the whole conversation, with no text clipped, until `visit` returns false.
pub fn each_entry(catalog: &Catalog, id: &SessionId, mut visit: impl FnMut(Entry) -> bool) -> Result<()> {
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

/// Hands each page from `first` on, and its index, to `visit` until that returns false.
pub fn pages_from(
    conversation: &Conversation,
    first: usize,
    limits: Limits,
    visit: impl FnMut(usize, Vec<Entry>) -> bool,
) -> Result<()> {
    let (log, summary) = (conversation.dir.newest(), conversation.summary()?);
    entries::each_page(log, summary, first, |page, entry| add(page, entry, conversation, limits), visit).or_io()
}

pub fn standing(told: dsh::log::Standing) -> Standing {
    match told {
        dsh::log::Standing::Current => Standing::Current,
        dsh::log::Standing::Replaced => Standing::Replaced,
        dsh::log::Standing::Withdrawn => Standing::Withdrawn,
    }
}

fn add(page: &mut Vec<Entry>, entry: entries::Entry<'_>, conversation: &Conversation, limits: Limits) {
    let mut standing = standing(entry.standing);
    let body = match (shown(entry.body, conversation, limits), page.get_mut(entry.index)) {
        // A result joins its call.
        (Body::Tool(answer), Some(Entry { body: Body::Tool(call), standing: of_call, .. })) => {
            (call.result, call.failed, *of_call) = (answer.result, answer.failed, standing.max(*of_call));
            return;
        }
        (body, _) => body,
    };
    // The end of a turn is no message, and goes with what it ends.
    if matches!(body, Body::Ended(_)) && page.last().is_some_and(|it| it.standing == Standing::Withdrawn) {
        standing = Standing::Withdrawn;
    }
    let is_editable = matches!(body, Body::User(_) | Body::Assistant(Part::Text(_)) | Body::Reasoning(_));
    let provenance = entry.provenance.filter(|_| is_editable);
    let spot = provenance.and_then(|it| Some(BlockRef { message: it.message_id()?.to_owned(), block: it.block }));
    page.push(Entry { turn: entry.turn, time: entry.time, body, spot, standing });
}

fn shown(body: entries::Body, conversation: &Conversation, Limits { prose, folded }: Limits) -> Body {
    let parts = |blocks: Vec<Block>, limit| blocks.into_iter().map(|block| part(block, limit)).collect::<Vec<_>>();
    match body {
        entries::Body::Prompt(blocks) => Body::User(parts(blocks, prose)),
        entries::Body::Context { source, blocks } => Body::Context { source, parts: parts(blocks, folded) },
        entries::Body::Earlier(blocks) => Body::Earlier(parts(blocks, prose)),
        entries::Body::Reply(Block::Reasoning(text)) => Body::Reasoning(clip(text, folded)),
        entries::Body::Reply(block) => Body::Assistant(part(block, prose)),
        entries::Body::ToolCall { name, arguments } => {
            let parsed = dsh::json::parse::<Value>(&arguments).ok();
            let subject = parsed.as_ref().map(subject).unwrap_or_default();
            let arguments = clip(parsed.map_or(arguments, |parsed| format!("{parsed:#}")), folded);
            Body::Tool(ToolUse { name, subject, arguments, ..ToolUse::default() })
        }
        entries::Body::ToolResult { blocks, failed } => {
            Body::Tool(ToolUse { result: Some(parts(blocks, folded)), failed, ..ToolUse::default() })
        }
        entries::Body::Compaction(blocks) => {
            let texts = blocks.into_iter().filter_map(|it| if let Block::Text(text) = it { Some(text) } else { None });
            Body::Compaction(clip(texts.collect::<Vec<_>>().join("\n\n"), folded))
        }
        entries::Body::TurnEnd(end) => Body::Ended(ending(end)),
        entries::Body::Damage(cause) => Body::Damage(conversation.damaged(cause)),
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

fn ending(end: TurnEnd) -> Ending {
    match end.kind.as_str() {
        "error" => Ending::Error { message: end.error.unwrap_or_default() },
        "aborted" => Ending::Stopped,
        "interrupted" => Ending::Interrupted,
        "max-tokens" => Ending::MaxTokens,
        "blocked" => Ending::Blocked,
        _ => Ending::Other { kind: end.kind },
    }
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
