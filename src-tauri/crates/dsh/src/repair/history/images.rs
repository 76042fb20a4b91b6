//! Before v4, DSH leaves out the oldest images until the rest fit a request, and goes by what their references say. So
//! correcting one reference can change which other images are sent.

use serde_json::Value;

use super::HistoryMessage;
use crate::validity::tree::inspect;

/// Of all images in a request of the first release, in base64.
const FIRST_ROOM: f64 = (20 << 20) as f64;
/// Later releases shrink each image to this.
const LONGEST: f64 = (1 << 20) as f64;
/// They have room for so many bytes, and make room in steps of so many.
const BYTES: [f64; 2] = [(128 << 20) as f64, (64 << 20) as f64];
/// The same for the number of images.
const COUNT: [usize; 2] = [600, 20];

#[derive(Clone)]
pub struct HistoryImage {
    pub name: String,
    /// NaN if its reference gives none. Nothing fits then.
    bytes: f64,
    pub is_left_out: bool,
}

impl HistoryImage {
    pub fn of(name: &str, attachment: &Value) -> Self {
        let bytes = inspect(&attachment.to_string(), |it| it["bytes"].as_javascript_number()).unwrap_or(f64::NAN);
        Self { name: name.to_owned(), bytes, is_left_out: false }
    }
}

pub(super) fn leave_out_oldest(format: u32, messages: &mut [HistoryMessage]) {
    let lengths: Vec<_> = messages.iter().flat_map(|message| &message.images).map(|image| image.bytes).collect();
    let images = messages.iter_mut().flat_map(|message| &mut message.images);
    images.take(how_many_are_left_out(format, &lengths)).for_each(|image| image.is_left_out = true);
}

fn how_many_are_left_out(format: u32, lengths: &[f64]) -> usize {
    match format {
        4.. => 0,
        _ if lengths.iter().any(|length| length.is_nan()) => lengths.len(),
        0 => {
            let in_base64 = lengths.iter().map(|length| (length / 3.0).ceil() * 4.0);
            let excess = in_base64.clone().sum::<f64>() - FIRST_ROOM;
            how_many_until(in_base64, |removed| removed >= excess)
        }
        _ => {
            let shrunk = lengths.iter().map(|length| length.min(LONGEST));
            let excess = ((shrunk.clone().sum::<f64>() - BYTES[0]) / BYTES[1]).ceil() * BYTES[1];
            let for_bytes = how_many_until(shrunk, |removed| excess <= 0.0 || removed > excess);
            for_bytes.max(lengths.len().saturating_sub(COUNT[0]).next_multiple_of(COUNT[1]))
        }
    }
}

fn how_many_until(lengths: impl Iterator<Item = f64>, is_enough: impl Fn(f64) -> bool) -> usize {
    let (mut count, mut removed) = (0, 0.0);
    for length in lengths {
        if is_enough(removed) {
            break;
        }
        (count, removed) = (count + 1, removed + length);
    }
    count
}

/// The names of the images that `one` sends and `other` has and leaves out.
pub(super) fn sent_only_by(one: &HistoryMessage, other: &HistoryMessage) -> Option<String> {
    let is_left_out = |name: &str| other.images.iter().any(|image| image.name == name && image.is_left_out);
    let sent = one.images.iter().filter(|image| !image.is_left_out && is_left_out(&image.name));
    let names: Vec<_> = sent.map(|image| image.name.as_str()).collect();
    let count = |message: &HistoryMessage| message.images.iter().filter(|image| image.is_left_out).count();
    (!names.is_empty() && count(one) < count(other)).then(|| names.join(" "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn later_releases_make_room_in_steps() {
        let left_out = |count, length| how_many_are_left_out(3, &vec![length; count]);
        assert_eq!([128, 129, 192, 193].map(|count| left_out(count, LONGEST)), [0, 65, 65, 129]);
        assert_eq!(left_out(128, 5.0 * LONGEST), 0, "each is shrunk");
        assert_eq!([600, 601, 620, 621].map(|count| left_out(count, 1.0)), [0, 20, 20, 40]);
        assert_eq!([0, 3, 4].map(|format| how_many_are_left_out(format, &[1.0, f64::NAN, 1.0])), [3, 3, 0]);
    }
}
