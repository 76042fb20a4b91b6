//! Conversations as Markdown files.

mod inert;

use std::io::Write;
use std::path::{Path, PathBuf};

use api::{Body, Ending, Entry, Part, Session};

use crate::Engine;
use crate::problem::{IoAt, Result};

const NAME_BYTES: usize = 120;

impl Engine {
    /// Writes one conversation to the file `out`, or any number into the folder `out`. Returns what became of each.
    pub fn export(&self, ids: &[String], out: &Path) -> Vec<Result<PathBuf>> {
        let is_folder = ids.len() > 1 || out.is_dir();
        let one = |id: &String| {
            let file = if is_folder { unused(out, &self.export_name(id)?) } else { out.to_owned() };
            self.export_one(id, &file).map(|()| file)
        };
        ids.iter().map(one).collect()
    }

    /// A file name from its title that is safe on every system.
    pub fn export_name(&self, id: &str) -> Result<String> {
        Ok(file_name(self.row(id)?.title.as_deref().unwrap_or(id)))
    }

    fn row(&self, id: &str) -> Result<Session> {
        self.reading(id, |stored| stored.summary().map(|_| crate::catalog::row(id, stored)))
    }

    /// Under another name until it is whole.
    fn export_one(&self, id: &str, file: &Path) -> Result<()> {
        let row = self.row(id)?;
        let dir = file.parent().unwrap_or(file);
        crate::disk::private_dirs().recursive(true).create(dir).io_at(dir)?;
        let mut staged = tempfile::NamedTempFile::new_in(dir).io_at(dir)?;
        staged.write_all(heading(&row).as_bytes()).io_at(file)?;
        let (mut is_user_speaking, mut written) = (None, Ok(()));
        self.each_entry(id, |Entry { body, .. }| {
            let is_user = matches!(body, Body::User(_));
            let Some(block) = block(body) else { return true };
            let speaker = match is_user_speaking.replace(is_user) {
                _ if is_user => "\n## You\n",
                Some(false) => "",
                _ => "\n## Assistant\n",
            };
            written = staged.write_all(format!("{speaker}\n{block}\n").as_bytes());
            written.is_ok()
        })?;
        written.io_at(file)?;
        staged.persist(file).map(drop).map_err(|failure| failure.error).io_at(file)
    }
}

fn heading(row: &Session) -> String {
    let created = row.created_at.and_then(|it| jiff::Timestamp::from_millisecond(it).ok()).map(|it| format!("{it:.0}"));
    let facts = [
        ("ID", Some(&row.id)),
        ("Folder", row.cwd.as_ref()),
        ("Model", row.model.as_ref()),
        ("Created", created.as_ref()),
    ];
    let facts: String =
        facts.into_iter().filter_map(|(name, value)| Some(format!("- {name}: {}\n", inert::plain(value?)))).collect();
    format!("# {}\n\n{facts}", inert::plain(row.title.as_deref().unwrap_or(&row.id)))
}

/// None for injected context, which nobody said.
fn block(body: Body) -> Option<String> {
    let parts = |parts: Vec<Part>, text: &dyn Fn(&str) -> String| {
        parts.iter().map(|it| part(it, text)).collect::<Vec<_>>().join("\n\n")
    };
    let note = |text: &str| format!("*{}*", inert::plain(text.trim()));
    Some(match body {
        Body::Context { .. } => return None,
        Body::User(content) => parts(content, &inert::markdown),
        Body::Assistant(content) => part(&content, &inert::markdown),
        Body::Reasoning(text) => format!("{}\n\n{}", note("Reasoning"), inert::code("", &text.text)),
        Body::Compaction(text) => {
            format!("{}\n\n{}", note("Earlier messages were compacted to this"), inert::code("", &text.text))
        }
        Body::Tool(tool) => {
            let call =
                format!("{}\n\n{}", note(&format!("Tool: {}", tool.name)), inert::code("json", &tool.arguments.text));
            tool.result
                .into_iter()
                .fold(call, |call, result| format!("{call}\n\n{}", parts(result, &|text| inert::code("", text))))
        }
        Body::Ended(Ending::Error { message }) => note(&format!("The turn failed: {message}")),
        Body::Ended(_) => note("The turn did not finish"),
        Body::Damage(_) => note("Part of the log cannot be read here"),
    })
}

fn part(part: &Part, text: &dyn Fn(&str) -> String) -> String {
    match part {
        Part::Text(content) => text(&content.text),
        Part::Image { name, attachment, .. } => {
            format!("*Image: {}*", inert::plain(name.as_ref().unwrap_or(attachment)))
        }
        Part::File { name, .. } => format!("*File: {}*", inert::plain(name)),
        Part::Unknown { kind } => format!("*Not shown: {}*", inert::plain(kind)),
    }
}

fn file_name(title: &str) -> String {
    let title = dsh::log::normalize_title(title);
    let options = sanitize_filename::Options { windows: true, truncate: false, replacement: "_" };
    // A leading dot hides a file, and a leading dash makes it an option.
    let name = sanitize_filename::sanitize_with_options(title.trim_matches(['.', '-', ' ']), options);
    format!("{}.md", if name.is_empty() { "_" } else { &name[..name.floor_char_boundary(NAME_BYTES)] })
}

/// Titles repeat, and an earlier export may be in the folder.
fn unused(dir: &Path, name: &str) -> PathBuf {
    let numbered = (2..).map(|number| format!("{} ({number}).md", name.trim_end_matches(".md")));
    let mut paths = [name.to_owned()].into_iter().chain(numbered).map(|name| dir.join(name));
    paths.find(|path| path.symlink_metadata().is_err()).expect("the numbers never run out")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_never_becomes_an_unsafe_name() {
        for (title, name) in [
            ("修复 login: why?", "修复 login_ why_.md"),
            ("../../etc/passwd", "_.._etc_passwd.md"),
            (r"C:\Windows\x", "C__Windows_x.md"),
            ("CON", "_.md"),
            ("nul.txt", "_.md"),
            ("-rf \u{202E}gpj.exe\n", "rf gpj.exe.md"),
            ("...", "_.md"),
        ] {
            assert_eq!(file_name(title), name);
        }
    }
}
