//! The answer of the `read` tool: a path, numbered lines, and a note on what follows them.

#[derive(Debug, PartialEq)]
pub struct FileRead<'a> {
    pub path: Option<&'a str>,
    pub first_line: u32,
    pub lines: Vec<&'a str>,
    /// These are all its lines, and none is cut. Whether the last one ends with a line break is not told.
    pub is_whole: bool,
}

impl<'a> FileRead<'a> {
    pub fn of(output: &'a str) -> Option<Self> {
        let path = super::edits::told_path(output);
        let content = if path.is_some() { output.split_once("\n<content>\n")?.1 } else { output };
        let (numbered, note) = content.split_once("\n\n").unwrap_or((content, ""));
        let first_line: u32 = numbered.split_once(':')?.0.parse().ok()?;
        let mut lines = Vec::new();
        for (line, number) in numbered.split_terminator('\n').zip(u64::from(first_line)..) {
            let (told, text) = line.split_once(": ")?;
            (told.parse() == Ok(number)).then(|| lines.push(text))?;
        }
        let is_cut = |line: &&str| line.ends_with(" chars)") && line.contains("... (line truncated to ");
        let is_whole = first_line == 1 && note.starts_with("(End of file") && !lines.iter().any(is_cut);
        Some(Self { path, first_line, lines, is_whole })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn output(lines: &str, note: &str) -> String {
        format!("<path>/p/a</path>\n<type>file</type>\n<content>\n{lines}\n\n{note}\n</content>")
    }

    #[test]
    fn a_file_is_whole_only_from_its_first_line_to_its_end_with_nothing_cut() {
        const END: &str = "(End of file - total 2 lines)";
        let whole = output("1: a: b\n2: ", END);
        let expected = FileRead { path: Some("/p/a"), first_line: 1, lines: vec!["a: b", ""], is_whole: true };
        assert_eq!(FileRead::of(&whole), Some(expected));
        for (lines, note) in
            [("2: b", END), ("1: a", "(Showing lines 1-1 of 2.)"), ("1: a... (line truncated to 1 chars)", END)]
        {
            assert!(!FileRead::of(&output(lines, note)).unwrap().is_whole, "{lines}");
        }
        assert_eq!(FileRead::of("1: a\n3: c"), None);
    }
}
