//! Reads the packed homes in `v1/homes/`. `v1/README.md` describes the format.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;

/// By path in the home. None is an empty folder.
pub type Files = BTreeMap<String, Option<Vec<u8>>>;

pub fn v1() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join("released").join("v1")
}

pub fn names() -> Vec<String> {
    let packs = fs::read_dir(v1().join("homes")).unwrap();
    packs.map(|pack| pack.unwrap().path().file_stem().unwrap().to_str().unwrap().to_owned()).collect()
}

pub fn read(name: &str) -> Files {
    let text = fs::read_to_string(v1().join("homes").join(format!("{name}.txt"))).unwrap();
    let mut files = Files::new();
    for entry in text.split("==> ").skip(1) {
        let (heading, body) = entry.split_once('\n').unwrap();
        match heading.split(' ').collect::<Vec<_>>()[..] {
            ["on", other] => files = read(other),
            ["text", path] => _ = files.insert(path.into(), Some(body.into())),
            ["base64", path] => _ = files.insert(path.into(), Some(BASE64_STANDARD.decode(body.trim()).unwrap())),
            ["copy", path, original] => _ = files.insert(path.into(), files[original].clone()),
            ["folder", path] => _ = files.insert(path.into(), None),
            ["gone", path] => _ = files.remove(path).unwrap(),
            _ => panic!("{name} has an unknown entry: {heading}"),
        }
    }
    files
}

pub fn unpack(name: &str, home: &Path) {
    for (path, content) in read(name) {
        let path = path.split('/').fold(home.to_owned(), |path, part| path.join(part));
        match content {
            Some(bytes) => {
                fs::create_dir_all(path.parent().unwrap()).unwrap();
                fs::write(path, bytes).unwrap();
            }
            None => fs::create_dir_all(path).unwrap(),
        }
    }
}
