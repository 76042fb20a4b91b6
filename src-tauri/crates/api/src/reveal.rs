//! Shows the characters by which a text could read as something that it is not.

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Piece<'a> {
    Text(&'a str),
    /// It draws nothing, looks like a space, or turns the text around.
    Hidden(char),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Writing {
    /// A program reads it, and tells a wide space from a plain one.
    Code,
    /// Its typography and its emoji are left alone.
    Prose,
}

pub fn reveal(text: &str, writing: Writing) -> Vec<Piece<'_>> {
    let (mut pieces, mut from, mut previous) = (Vec::new(), 0, ' ');
    for (at, c) in text.char_indices() {
        if is_hidden(c, previous) && !(writing == Writing::Prose && is_typography(c, previous)) {
            pieces.extend((from < at).then(|| Piece::Text(&text[from..at])));
            pieces.push(Piece::Hidden(c));
            from = at + c.len_utf8();
        }
        previous = c;
    }
    pieces.extend((from < text.len()).then(|| Piece::Text(&text[from..])));
    pieces
}

/// The same for where there is only plain text.
pub fn revealed(text: &str, writing: Writing) -> String {
    let written = |piece| match piece {
        Piece::Text(text) => text.to_owned(),
        Piece::Hidden(c) => format!("<{}>", code_point(c)),
    };
    reveal(text, writing).into_iter().map(written).collect()
}

pub fn code_point(c: char) -> String {
    format!("U+{:04X}", u32::from(c))
}

fn is_typography(c: char, previous: char) -> bool {
    match c {
        '\u{A0}' | '\u{2000}'..='\u{200A}' | '\u{202F}' | '\u{3000}' => true,
        // They join emoji, and shape Persian and Indic letters. In Latin or Chinese text they do nothing.
        '\u{200C}' | '\u{200D}' => {
            !matches!(previous, '\0'..='\u{5FF}' | '\u{2E80}'..='\u{D7FF}') && !is_hidden(previous, '❤')
        }
        _ => false,
    }
}

fn is_hidden(c: char, previous: char) -> bool {
    match c {
        '\n' | '\t' => false,
        '\0'..='\u{7F}' => c.is_control(),
        // It makes an emoji of the character before it.
        '\u{FE0F}' => previous.is_ascii() || previous == c,
        // Unicode counts these as letters and marks, and they are blank.
        '\u{34F}' | '\u{115F}' | '\u{1160}' | '\u{17B4}' | '\u{17B5}' | '\u{180B}'..='\u{180F}' | '\u{2800}' => true,
        '\u{3164}' | '\u{FE00}'..='\u{FE0E}' | '\u{FFA0}' | '\u{E0100}'..='\u{E01EF}' => true,
        // The standard library escapes what is not printable. After a letter it leaves accents alone.
        _ => format!("a{c}").escape_debug().count() > 2,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_cannot_be_seen_is_spelled_out() {
        let hidden = "\0\r\u{1B}\u{7F}\u{85}\u{A0}\u{AD}\u{34F}\u{61C}\u{115F}\u{180B}\u{200B}\u{200D}\u{200F}\u{2028}\u{202E}\
            \u{2060}\u{2066}\u{2800}\u{3000}\u{3164}\u{FE00}\u{FE0F}\u{FEFF}\u{FFA0}\u{E0041}\u{E0100}";
        for c in hidden.chars() {
            assert_eq!(
                reveal(&format!("a{c}b"), Writing::Code),
                [Piece::Text("a"), Piece::Hidden(c), Piece::Text("b")]
            );
        }
        assert_eq!(revealed("\u{202E}rm\u{200B}", Writing::Prose), "<U+202E>rm<U+200B>");
    }

    #[test]
    fn writing_stays_as_it_is() {
        let text = "ls \"a\\b\" 'c'\n\t项目，cafe\u{301} שלום हिन्दी ❤\u{FE0F} 🙂";
        assert_eq!(reveal(text, Writing::Code), [Piece::Text(text)]);
        let prose = "\u{3000}继续？\u{2003}5\u{A0}kB 👩\u{200D}💻 ❤\u{FE0F}\u{200D}🔥 می\u{200C}خواهم";
        assert_eq!(reveal(prose, Writing::Prose), [Piece::Text(prose)]);
        assert_eq!(
            revealed("a\u{200D}项\u{200D}👩\u{200D}\u{200D}", Writing::Prose),
            "a<U+200D>项<U+200D>👩\u{200D}<U+200D>"
        );
    }
}
