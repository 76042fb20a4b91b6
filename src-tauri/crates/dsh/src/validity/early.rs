//! The rules are about released forms, so an event in an earlier one is converted first, as DSH does.

use super::event::EventTree;
use super::tree::Json;
use crate::json;
use crate::log::Early;

pub struct Converter(Option<Early>);

impl Converter {
    pub fn new(format: u32, header: &Json<'_>) -> Self {
        Self((format == 0).then(|| Early::new(header["id"].name())))
    }

    /// The line in its released form, if it has another. `event` is that line.
    pub fn convert(&mut self, line: &str, event: &EventTree<'_, '_>) -> Option<String> {
        let early = self.0.as_mut()?;
        if !early.wants(event.kind, |path| path.iter().fold(event.data, |value, key| &value[key]).exists()) {
            if event.kind == "tool/result" {
                early.note_result(event.seq, event.message()["id"].name());
            }
            return None;
        }
        let mut document = json::parse_document(line).ok()?;
        early.convert(&mut document).then(|| json::write(&document))
    }
}
