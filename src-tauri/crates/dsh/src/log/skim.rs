//! Shortens a very long line as it is read, for those who need its structure and not its text.

/// A line up to this length is left whole. The largest events seen are a few megabytes.
pub const LONGEST_WHOLE: usize = 32 << 20;
/// Past that, about this much of each string is kept.
const KEPT: usize = 1 << 10;

/// The state within one line.
#[derive(Default)]
pub struct Skim {
    pub dropped: usize,
    /// How much of the line has been looked at and kept.
    done: usize,
    /// How much of the open string has been kept.
    string: Option<usize>,
    is_escaped: bool,
    /// The digits that a `\u` still has to come.
    digits: u8,
    is_dropping: bool,
}

impl Skim {
    /// `text` has the line up to `end`, as the last call left it and with more behind. Returns the new end.
    pub fn shorten(&mut self, text: &mut Vec<u8>, end: usize) -> usize {
        for at in self.done..end {
            if self.keeps(text[at]) {
                text[self.done] = text[at];
                self.done += 1;
            }
        }
        self.dropped += text.drain(self.done..end).len();
        self.done
    }

    fn keeps(&mut self, byte: u8) -> bool {
        let Some(length) = self.string else {
            self.string = (byte == b'"').then_some(0);
            return true;
        };
        if self.is_escaped {
            (self.is_escaped, self.digits) = (false, if byte == b'u' { 4 } else { 0 });
        } else if self.digits > 0 {
            self.digits -= 1;
        } else if byte == b'"' {
            (self.string, self.is_dropping) = (None, false);
            return true;
        } else {
            self.is_escaped = byte == b'\\';
            let starts_a_character = byte & 0xC0 != 0x80;
            self.is_dropping |= starts_a_character && length >= KEPT && self.done > LONGEST_WHOLE;
        }
        self.string = Some(length + 1);
        !self.is_dropping
    }
}
