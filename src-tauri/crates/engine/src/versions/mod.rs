//! Versions of a conversation once they exist: their waiting prompts, their outline, their differences, and presets.

mod compare;
mod outline;
mod presets;
mod prompts;

use api::{Code, Comparison, Problem, Revision, TurnOutline};

use crate::Engine;
use crate::problem::Result;

impl Engine {
    pub fn turns(&self, id: &str) -> Result<Vec<TurnOutline>> {
        self.reading(id, outline::turns)
    }

    pub fn compare(&self, left: &str, right: &str) -> Result<Comparison> {
        Ok(compare::compare(&self.reading(left, compare::said)?, &self.reading(right, compare::said)?))
    }

    /// DSH would list a conversation with another preset and then refuse to resume it.
    pub(crate) fn require_usable_preset(&self, revision: &Revision) -> Result<()> {
        let Revision::Continue { preset } = revision else { return Ok(()) };
        let presets = self.presets();
        match presets.items.iter().find(|it| it.id == *preset) {
            Some(found) if found.broken => Err(Problem::from(Code::PresetBroken).because(preset)),
            Some(_) => Ok(()),
            None if presets.partial => Ok(()),
            None => Err(Problem::from(Code::NoSuchPreset).because(preset)),
        }
    }
}
