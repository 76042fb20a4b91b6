//! Agent presets, as far as a home tells. Whether the plugins that one names resolve, only a running DSH knows.

use std::io::Read;
use std::path::Path;

use saphyr_parser::{Event, Parser};
use serde_json::Value;

use crate::{Home, store};

const PRESET_ROW: &str = "@deepseek-ai/dsh-agent-preset";
const PATCH_FILE: &str = "cordis.patch.yml";
const MAX_BYTES: u64 = 4 << 20;
const MAX_DEPTH: usize = 64;

#[derive(Debug, Clone, PartialEq)]
pub struct OnDisk {
    pub id: String,
    pub name: Option<String>,
    pub description: String,
    pub broken: bool,
}

/// What comes with DSH. The release that gave each cache record a file also renamed `code`.
pub fn shipped(home: &Home, host_format: u32) -> [&'static str; 4] {
    let is_early = host_format == 0 && !crate::records::cache::dir(home).is_dir();
    ["standard", if is_early { "code" } else { "ptc" }, "minimal", "cordis"]
}

/// The user's own. They were directories until the releases that write v4, which read rows of a patch file instead.
pub fn on_disk(home: &Home, host_format: u32) -> Vec<OnDisk> {
    let dirs_in = |name: &str| store::subdirectories(&home.root().join(name)).unwrap_or_default();
    if host_format < 4 {
        return dirs_in(".agent-presets").iter().filter_map(|dir| from_directory(dir)).collect();
    }
    let layers = dirs_in("profiles").into_iter().chain([home.root().to_owned()]);
    let patches: Vec<_> = layers.filter_map(|dir| read_yaml(&dir.join(PATCH_FILE))).collect();
    let rows = patches.iter().flat_map(members).flat_map(|patch| members(&patch["insert"]));
    let from_row = |config: &Value| Some(described(config["id"].as_str()?, config, &config["plugins"]));
    rows.filter(|row| row["name"] == PRESET_ROW && row["disabled"] != "true")
        .filter_map(|row| from_row(&row["config"]))
        .collect()
}

fn from_directory(dir: &Path) -> Option<OnDisk> {
    let is_plain = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
    let id = dir.file_name()?.to_str().filter(|id| id.bytes().all(is_plain) && !id.starts_with('-'))?;
    let [about, plugins] =
        ["preset.yml", "agent.cordis.yml"].map(|name| read_yaml(&dir.join(name)).unwrap_or_default());
    Some(described(id, &about, &plugins))
}

fn described(id: &str, about: &Value, plugins: &Value) -> OnDisk {
    let text = |key: &str| about[key].as_str().map(str::to_owned);
    let is_sound = plugins.is_array() && members(plugins).all(|row| row.is_null() || row["name"].is_string());
    OnDisk {
        id: id.to_owned(),
        name: text("name"),
        description: text("description").unwrap_or_default(),
        broken: !is_sound,
    }
}

fn members(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// Every scalar is a string and every alias null. Tags such as `!!js` are never evaluated.
fn read_yaml(file: &Path) -> Option<Value> {
    let mut text = String::new();
    std::fs::File::open(file).ok()?.take(MAX_BYTES).read_to_string(&mut text).ok()?;
    let mut open: Vec<Vec<Value>> = vec![Vec::new()];
    for event in Parser::new_from_str(text.trim_start_matches('\u{FEFF}')) {
        let value = match event.ok().filter(|_| open.len() < MAX_DEPTH)?.0 {
            Event::SequenceStart(..) | Event::MappingStart(..) => {
                open.push(Vec::new());
                continue;
            }
            Event::Scalar(text, ..) => text.into(),
            Event::Alias(_) => Value::Null,
            Event::SequenceEnd => open.pop()?.into(),
            Event::MappingEnd => {
                let mut items = open.pop()?.into_iter();
                let entry = || Some((items.next()?.as_str().unwrap_or_default().to_owned(), items.next()?));
                Value::Object(std::iter::from_fn(entry).collect())
            }
            _ => continue,
        };
        open.last_mut()?.push(value);
    }
    open.pop()?.into_iter().next()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_release_finds_presets_in_its_own_place() {
        let scratch = tempfile::tempdir().unwrap();
        let row = |config: &str| format!("- insert:\n  - name: '{PRESET_ROW}'\n    config: {config}\n");
        let patch = row("{id: lean, name: 精简, plugins: [{name: a, when: !!js 'x()'}]}") + &row("{id: hollow}");
        for (path, text) in [
            (".agent-presets/mine/agent.cordis.yml", "- name: tool\n"),
            (".agent-presets/mine/preset.yml", "name: Mine\n"),
            (".agent-presets/nameless/agent.cordis.yml", "- id: tool\n"),
            (".agent-presets/Not An Id/agent.cordis.yml", "[]"),
            (".agent-presets/torn/agent.cordis.yml", "- [a"),
            ("profiles/web/cordis.patch.yml", &patch),
        ] {
            let path = scratch.path().join(path);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        let found = |format| {
            let all = on_disk(&Home::new(scratch.path()), format).into_iter();
            all.map(|it| format!("{} {:?} {}", it.id, it.name, it.broken)).collect::<Vec<_>>()
        };
        assert_eq!(found(3), ["mine Some(\"Mine\") false", "nameless None true", "torn None true"]);
        assert_eq!(found(4), ["lean Some(\"精简\") false", "hollow None true"]);
    }
}
