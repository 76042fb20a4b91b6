//! In format v0, DSH leaves out the oldest images until the rest fit a request, and goes by what their references say. So
//! correcting one reference can change which other images are sent.

use serde_json::Value;

use super::HistoryMessage;

/// Of all images in a request, in base64.
const ROOM: f64 = (20 << 20) as f64;

#[derive(Clone)]
pub struct HistoryImage {
    pub name: String,
    /// NaN if its reference gives none. Nothing fits then.
    length: f64,
    pub is_left_out: bool,
}

impl HistoryImage {
    pub fn of(name: &str, attachment: &Value) -> Self {
        let bytes = match attachment.get("bytes") {
            Some(Value::Null) => 0.0,
            Some(Value::String(text)) if text.is_empty() => 0.0,
            Some(Value::String(text)) => text.parse().unwrap_or(f64::NAN),
            other => other.and_then(Value::as_f64).unwrap_or(f64::NAN),
        };
        Self { name: name.to_owned(), length: (bytes / 3.0).ceil() * 4.0, is_left_out: false }
    }
}

pub(super) fn leave_out_oldest(messages: &mut [HistoryMessage]) {
    let mut total: f64 = messages.iter().flat_map(|message| &message.images).map(|image| image.length).sum();
    for image in messages.iter_mut().flat_map(|message| &mut message.images) {
        if total <= ROOM {
            break;
        }
        total -= image.length;
        image.is_left_out = true;
    }
}

/// The names of the images that `one` sends and `other` has and leaves out.
pub(super) fn sent_only_by(one: &HistoryMessage, other: &HistoryMessage) -> Option<String> {
    let is_left_out = |name: &str| other.images.iter().any(|image| image.name == name && image.is_left_out);
    let sent = one.images.iter().filter(|image| !image.is_left_out && is_left_out(&image.name));
    let names: Vec<_> = sent.map(|image| image.name.as_str()).collect();
    let count = |message: &HistoryMessage| message.images.iter().filter(|image| image.is_left_out).count();
    (!names.is_empty() && count(one) < count(other)).then(|| names.join(" "))
}
