//! A replacement names messages by seqs that a hole has taken. It has to name what now stands in for them.

use std::ops::Range;

use serde_json::Value;

use crate::repair::content::items;
use crate::repair::renumber::places_of_seqs;
use crate::repair::row::set;

pub struct Filling {
    /// Those of the hole, as far as the messages can have had them.
    pub seqs: Range<u64>,
    /// The stand-in seq of each recovered message, with the seq that it probably had.
    pub messages: Vec<(u64, Option<u64>)>,
}

/// Returns whether it is certain which messages were meant.
pub fn extend(format: u32, event: &mut Value, fillings: &[Filling]) -> bool {
    let (list, range, keys) = places_of_seqs(format, event);
    let mut cited = event.pointer(list).map(items).unwrap_or_default().to_vec();
    let span = |entry: &Value| entry.as_u64().or(entry[0].as_u64()).zip(entry.as_u64().or(entry[1].as_u64()));
    let spans: Vec<_> = cited.iter().filter_map(span).collect();
    let ends = keys.map(|key| event.pointer(range).and_then(|range| range[key].as_u64()));
    let (length, mut is_certain) = (cited.len(), true);
    for Filling { seqs, messages } in fillings {
        let in_hole =
            |&(first, last): &(u64, u64)| last.saturating_add(1).min(seqs.end).saturating_sub(first.max(seqs.start));
        let count = spans.iter().map(in_hole).fold(0, u64::saturating_add).min(messages.len() as u64) as usize;
        let named = match ends.map(|end| end.filter(|end| seqs.contains(end))) {
            _ if count == 0 => continue,
            [None, None] => &messages[..],
            [None, Some(_)] => &messages[..count],
            [Some(_), None] => &messages[messages.len() - count..],
            [Some(start), Some(end)] => {
                let distance = |stretch: &[(u64, Option<u64>)]| {
                    Some(stretch[0].1?.abs_diff(start) + stretch[count - 1].1?.abs_diff(end))
                };
                let nearest = messages.windows(count).min_by_key(|stretch| distance(stretch)).unwrap_or(messages);
                is_certain &= distance(nearest) == Some(0) || (count > 1 && count == messages.len());
                nearest
            }
        };
        cited.extend(named.iter().map(|&(seq, _)| Value::from(seq)));
    }
    if cited.len() > length {
        set(event, list, cited);
    }
    is_certain
}
