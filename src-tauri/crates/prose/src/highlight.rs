//! Source code as a run of tokens.

use synoptic::TokOpt;

use crate::Node;

/// Past these, code is shown without colour rather than late.
const MAX_BYTES: usize = 16 * 1024;
const MAX_LINE_BYTES: usize = 1000;
pub(crate) const TAB_WIDTH: usize = 4;

/// `language` is the word after a Markdown fence, or a file's extension.
pub fn parse(language: &str, code: &str) -> Vec<Node> {
    highlight(language, code).into_iter().map(|(kind, text)| token(kind, text)).collect()
}

pub fn language_of(path: &str) -> &str {
    path.rsplit(['.', '/', '\\']).next().unwrap_or_default()
}

pub(crate) fn token(kind: Option<String>, text: String) -> Node {
    Node::styled("data-token", kind, text)
}

/// Each piece of text with its kind, such as `keyword`.
pub(crate) fn highlight(language: &str, code: &str) -> Vec<(Option<String>, String)> {
    let affordable = code.len() <= MAX_BYTES && code.lines().all(|line| line.len() <= MAX_LINE_BYTES);
    let language = language.to_lowercase();
    let highlighter =
        (affordable && !language.is_empty()).then(|| synoptic::from_extension(extension(&language), TAB_WIDTH));
    let Some(mut highlighter) = highlighter.flatten() else { return vec![(None, code.to_owned())] };

    let lines: Vec<_> = code.split('\n').map(|line| line.replace('\t', &" ".repeat(TAB_WIDTH))).collect();
    highlighter.run(&lines);
    let mut tokens: Vec<(Option<String>, String)> = Vec::new();
    for (number, line) in lines.iter().enumerate() {
        let line_break = (number > 0).then(|| TokOpt::None("\n".into()));
        for token in line_break.into_iter().chain(highlighter.line(number, line)) {
            match (token, tokens.last_mut()) {
                (TokOpt::None(text), Some((None, plain))) => *plain += &text,
                (TokOpt::None(text), _) => tokens.push((None, text)),
                (TokOpt::Some(text, kind), _) => tokens.push((Some(kind), text)),
            }
        }
    }
    tokens
}

/// The highlighter knows languages by file extension.
fn extension(language: &str) -> &str {
    match language {
        "rust" => "rs",
        "python" | "python3" => "py",
        "javascript" | "jsx" | "mjs" | "cjs" => "js",
        "typescript" => "ts",
        "shell" | "zsh" | "console" | "powershell" | "pwsh" | "ps1" | "dockerfile" => "sh",
        "csharp" | "c#" => "cs",
        "golang" => "go",
        "kotlin" => "kt",
        "haskell" => "hs",
        "jsonc" | "jsonl" | "json5" => "json",
        "vue" | "svelte" => "html",
        "scss" | "less" => "css",
        "ini" => "toml",
        "patch" => "diff",
        "latex" => "tex",
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keywords_and_strings_get_their_kinds() {
        let tokens = highlight("Rust", "let name = \"项目\";");
        assert!(tokens.contains(&(Some("keyword".into()), "let".into())), "{tokens:?}");
        assert!(tokens.contains(&(Some("string".into()), "\"项目\"".into())), "{tokens:?}");
    }

    #[test]
    fn no_language_loses_or_adds_text() {
        let code = "/* 注释 🙂\n*/ f\"{a}\\\" `x ${y + `z`}` 'é\n\n<a b=\"c\"> # -- \"\"\" $(x) }\r\n+ \\";
        let languages =
            "rs py js ts sh cs go kt hs json html css toml diff tex c cpp java php rb lua sql yaml md xml nope";
        for language in languages.split(' ') {
            for (start, _) in code.char_indices().step_by(5) {
                let text: String = highlight(language, &code[start..]).into_iter().map(|(_, text)| text).collect();
                assert_eq!(text, code[start..], "{language}");
            }
        }
    }

    #[test]
    fn very_long_code_stays_plain() {
        let code = "let a = 1;\n".repeat(MAX_BYTES);
        assert_eq!(highlight("rust", &code), [(None, code)]);
    }
}
