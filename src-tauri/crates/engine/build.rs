//! Fingerprints the code that decides what the cache holds, so that no change to it can meet an older cache.

use std::hash::{DefaultHasher, Hash, Hasher};

use walkdir::WalkDir;

const SOURCES: [&str; 8] = [
    "../prose/src",
    "../dsh/src",
    "../api/src",
    "src/cache.rs",
    "src/catalog",
    "src/doctor/logs.rs",
    "src/search",
    "src/transcript",
];

fn main() -> std::io::Result<()> {
    let mut hasher = DefaultHasher::new();
    for source in SOURCES {
        println!("cargo:rerun-if-changed={source}");
        for entry in WalkDir::new(source).sort_by_file_name() {
            let path = entry?.into_path();
            if path.is_file() {
                std::fs::read(path)?.hash(&mut hasher);
            }
        }
    }
    println!("cargo:rustc-env=CACHE_FORMAT={:016x}", hasher.finish());
    Ok(())
}
