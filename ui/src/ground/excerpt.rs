//! A text in one line.

const MOST_CHARS: usize = 160;

pub fn opening(text: &str) -> String {
    text.trim_start().lines().next().unwrap_or_default().chars().take(MOST_CHARS).collect()
}

/// The words of its opening, without Markdown's punctuation.
pub fn markdown_opening(markdown: &str) -> String {
    unmarked(&opening(markdown))
}

pub fn unmarked(line: &str) -> String {
    let words = prose::markdown::plain(line).trim().replace('\n', " ");
    // A line that starts a code block is all fence.
    Some(words).filter(|words| !words.is_empty()).unwrap_or_else(|| line.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_opening_is_the_words_of_the_first_line() {
        assert_eq!(markdown_opening("\n## **Use** `psql`\r\nmore"), "Use psql");
        assert_eq!(markdown_opening("```sql\nselect 1"), "```sql");
        assert_eq!(opening(&"码".repeat(500)), "码".repeat(MOST_CHARS));
    }
}
