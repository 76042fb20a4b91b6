//! What a check that nobody asked for does not take on, so that its memory is bounded whatever a log holds.

use crate::json;
use crate::log::{LONGEST_WHOLE, text_of};

/// From about here on DSH runs out of memory as it opens a log.
pub const HUGE_LINES: u64 = 1_000_000;
/// Of one line. The longest reply that a model gives cites about a third as many chunks.
pub const MOST_VALUES: usize = 1 << 20;
/// A list or an object takes the memory of this many values.
const CONTAINER: usize = 8;

/// Why the line is not judged, if it is not.
pub fn excess(line: &[u8]) -> Option<String> {
    if line.len() > LONGEST_WHOLE {
        Some(format!("has more than {} MiB", LONGEST_WHOLE >> 20))
    } else if line.len() * CONTAINER / 2 > MOST_VALUES
        && values_in(line).saturating_sub(values_in_meta(line)) > MOST_VALUES
    {
        Some("holds too many values".to_owned())
    } else {
        None
    }
}

/// What a tool keeps for DSH's page can be large, and no rule looks inside it.
fn values_in_meta(line: &[u8]) -> usize {
    let line = text_of(line);
    let meta = json::member_text(&line, "data").and_then(|data| json::member_text(data, "meta"));
    meta.map_or(0, |meta| values_in(meta.as_bytes()))
}

fn values_in(line: &[u8]) -> usize {
    let (mut values, mut is_in_string, mut is_escaped) = (0, false, false);
    for byte in line {
        match byte {
            _ if is_escaped => is_escaped = false,
            b'\\' => is_escaped = true,
            b'"' => is_in_string = !is_in_string,
            b',' if !is_in_string => values += 1,
            b'[' | b'{' if !is_in_string => values += CONTAINER,
            _ => {}
        }
    }
    values
}
