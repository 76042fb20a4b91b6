//! Conversations as Markdown files.

mod inert;
mod place;
mod words;

use std::collections::HashSet;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use api::{Body, Ending, Entry, Part, Problem, Progress, Session, SessionId, Standing};
use place::Taken;
pub use words::ExportWords;

use crate::cache::Cache;
use crate::catalog::Catalog;
use crate::disk::{AtomicWrite, Disk};
use crate::problem::{IoAt, Result};
use crate::run::{Mode, Run};
use crate::transcript;

const NAME_BYTES: usize = 120;

/// Writes one conversation to the file `out`, or any number into the folder `out`. Returns what became of each.
///
/// A trailing separator asks for a folder, also for one conversation. A preview gives the same paths and writes nothing.
pub fn export(
    catalog: &Catalog,
    cache: &Cache,
    ids: &[SessionId],
    out: &Path,
    words: &ExportWords,
    run: &Run<'_>,
) -> Vec<Result<PathBuf>> {
    let asks_for_folder = ids.len() > 1 || out.to_string_lossy().ends_with(std::path::is_separator);
    let out = &place::direct(out);
    let is_folder = asks_for_folder || out.is_dir();
    let settings = crate::store::settings::config_dir().ok();
    let taken = Taken::of(&catalog.home, settings.into_iter().chain([cache.root()]), out.is_file());
    let mut chosen = HashSet::new();
    let one = |(done, id): (usize, &SessionId)| {
        run.cancel.check()?;
        (run.progress)(Progress { done, total: ids.len() });
        let name = name_of(catalog, id)?;
        let file = if is_folder { unused(out, &name, &chosen) } else { out.clone() };
        taken.check(&file)?;
        if run.mode == Mode::Apply {
            export_one(catalog, id, &file, words)?;
        } else {
            chosen.insert(file.clone());
        }
        Ok(file)
    };
    ids.iter().enumerate().map(one).collect()
}

/// A file name from its title that is safe on every system.
pub fn name_of(catalog: &Catalog, id: &SessionId) -> Result<String> {
    Ok(file_name(row_of(catalog, id)?.title.as_deref().unwrap_or(id.as_str())))
}

fn row_of(catalog: &Catalog, id: &SessionId) -> Result<Session> {
    catalog.reading(id, |conversation| conversation.summary().map(|_| crate::library::row(id, conversation)))
}

/// Under another name until it is whole.
fn export_one(catalog: &Catalog, id: &SessionId, file: &Path, words: &ExportWords) -> Result<()> {
    let row = row_of(catalog, id)?;
    let dir = file.parent().unwrap_or(file);
    crate::disk::private_dirs().recursive(true).create(dir).io_at(dir)?;
    let fill = |out: &mut File| {
        out.write_all(heading(&row, words).as_bytes())?;
        let (mut speaking, mut written) = (None, Ok(()));
        let read = transcript::each_entry(catalog, id, |Entry { body, standing, .. }| {
            let is_user = matches!(body, Body::User(_));
            let Some(block) = block(body, words) else { return true };
            let goes_on = speaking.replace((is_user, standing)) == Some((false, standing)) && !is_user;
            let speaker = if goes_on { String::new() } else { speaker(is_user, standing, words) };
            written = out.write_all(format!("{speaker}\n{block}\n").as_bytes());
            written.is_ok()
        });
        written.map(|()| read)
    };
    // The user knows the file by its own name, and not by the one that it has until it is whole.
    let named =
        |problem: Problem| if problem.path.iter().any(|it| it.ends_with(".tmp")) { problem.at(file) } else { problem };
    Disk::default().replace(&AtomicWrite::unlocked(file, false), fill, |read| read).map_err(named)
}

fn heading(row: &Session, words: &ExportWords) -> String {
    let created = row.created_at.and_then(|it| jiff::Timestamp::from_millisecond(it).ok()).map(|it| format!("{it:.0}"));
    let facts = [
        ("ID", Some(row.id.as_str())),
        (&words.folder, row.cwd.as_deref()),
        (&words.model, row.model.as_deref()),
        (&words.created, created.as_deref()),
    ];
    let facts: String =
        facts.into_iter().filter_map(|(name, value)| Some(format!("- {name}: {}\n", inert::plain(value?)))).collect();
    format!("# {}\n\n{facts}", inert::plain(row.title.as_deref().unwrap_or(row.id.as_str())))
}

fn speaker(is_user: bool, standing: Standing, words: &ExportWords) -> String {
    let name = if is_user { &words.you } else { &words.assistant };
    match standing {
        Standing::Current => format!("\n## {name}\n"),
        Standing::Replaced => format!("\n## {name} · {}\n", words.replaced),
        Standing::Withdrawn => format!("\n## {name} · {}\n", words.withdrawn),
    }
}

/// None for injected context, which nobody said, and for what a plugin has put another text in the place of.
fn block(body: Body, words: &ExportWords) -> Option<String> {
    let parts = |parts: Vec<Part>, text: &dyn Fn(&str) -> String| {
        parts.iter().map(|it| part(it, words, text)).collect::<Vec<_>>().join("\n\n")
    };
    let note = |text: &str| format!("*{}*", inert::plain(text.trim()));
    Some(match body {
        Body::Context { .. } | Body::Earlier(_) => return None,
        Body::User(content) => parts(content, &inert::markdown),
        Body::Assistant(content) => part(&content, words, &inert::markdown),
        Body::Reasoning(text) => format!("{}\n\n{}", note(&words.reasoning), inert::code("", &text.text)),
        Body::Compaction(text) => {
            format!("{}\n\n{}", note(&words.compaction), inert::code("", &text.text))
        }
        Body::Tool(tool) => {
            let call = format!(
                "{}\n\n{}",
                note(format!("{}: {}", words.tool, tool.name).trim_end_matches(": ")),
                inert::code("json", &tool.arguments.text)
            );
            tool.result
                .into_iter()
                .fold(call, |call, result| format!("{call}\n\n{}", parts(result, &|text| inert::code("", text))))
        }
        Body::Ended(Ending::Error { message }) => note(&format!("{}: {message}", words.failed)),
        Body::Ended(_) => note(&words.unfinished),
        Body::Damage(_) => note(&words.damage),
    })
}

fn part(part: &Part, words: &ExportWords, text: &dyn Fn(&str) -> String) -> String {
    let (kind, name) = match part {
        Part::Text(content) => return text(&content.text),
        Part::Image { name, attachment, .. } => (&words.image, name.as_ref().unwrap_or(attachment)),
        Part::File { name, .. } => (&words.file, name),
        Part::Unknown { kind } => (&words.not_shown, kind),
    };
    format!("*{kind}: {}*", inert::plain(name))
}

fn file_name(title: &str) -> String {
    let title = dsh::log::normalize_title(title);
    let options = sanitize_filename::Options { windows: true, truncate: false, replacement: "_" };
    // A leading dot hides a file, and a leading dash makes it an option.
    let name = sanitize_filename::sanitize_with_options(title.trim_matches(['.', '-', ' ']), options);
    format!("{}.md", if name.is_empty() { "_" } else { &name[..name.floor_char_boundary(NAME_BYTES)] })
}

/// Titles repeat, and an earlier export may be in the folder.
fn unused(dir: &Path, name: &str, chosen: &HashSet<PathBuf>) -> PathBuf {
    let numbered = (2..).map(|number| format!("{} ({number}).md", name.trim_end_matches(".md")));
    let mut paths = [name.to_owned()].into_iter().chain(numbered).map(|name| dir.join(name));
    paths.find(|path| !chosen.contains(path) && path.symlink_metadata().is_err()).expect("the numbers never run out")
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
