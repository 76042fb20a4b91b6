//! How much of a text a page carries, so that one huge message cannot stall the window.

use api::{FileDiff, Part, Text};
use dsh::log::Block;

#[derive(Clone, Copy)]
pub struct Limits {
    pub(super) prose: usize,
    pub(super) folded: usize,
    /// None where calls need no cards.
    pub(super) diff_lines: Option<usize>,
}

impl Limits {
    pub const PAGE: Self = Self { prose: 64 << 10, folded: 16 << 10, diff_lines: Some(24) };
    pub const OUTLINE: Self = Self { diff_lines: None, ..Self::PAGE };
    pub const GLIMPSE: Self = Self { prose: 4 << 10, folded: 0, diff_lines: None };
    pub const NONE: Self = Self { prose: usize::MAX, folded: usize::MAX, diff_lines: Some(usize::MAX) };
}

pub fn part(block: Block, limit: usize) -> Part {
    match block {
        Block::Text(text) | Block::Reasoning(text) => Part::Text(clip(text, limit)),
        Block::Image { attachment, name, width, height } => Part::Image { attachment, name, width, height },
        Block::File { name, bytes } => Part::File { name, bytes },
        Block::ToolCall { name, arguments, .. } => Part::Text(clip(format!("{name} {arguments}"), limit)),
        Block::Unknown(kind) => Part::Unknown { kind },
    }
}

pub fn clip(mut text: String, limit: usize) -> Text {
    let kept = text.floor_char_boundary(limit);
    let clipped = text.len() - kept;
    text.truncate(kept);
    Text { text, clipped }
}

pub fn clip_diff(mut diff: FileDiff, most_lines: usize, most_bytes: usize) -> FileDiff {
    let (mut lines, mut bytes) = (0, 0);
    for hunk in &mut diff.hunks {
        hunk.lines.retain(|line| {
            (lines, bytes) = (lines + 1, bytes + line.text.len());
            let fits = lines <= most_lines && bytes <= most_bytes;
            diff.clipped += usize::from(!fits);
            fits
        });
    }
    diff.hunks.retain(|hunk| !hunk.lines.is_empty());
    diff
}
