//! Hashes this crate's source into every cache key, so that no build reads another's memos.

use std::hash::{DefaultHasher, Hash, Hasher};

fn main() -> std::io::Result<()> {
    let mut hasher = DefaultHasher::new();
    // Some memos hold what was parsed. Outside the workspace, the version pins that crate.
    env!("CARGO_PKG_VERSION").hash(&mut hasher);
    for folder in
        ["src", "../syntax/src"].into_iter().filter(|one| std::path::Path::new(one).is_dir())
    {
        for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
            // A folder reads as nothing.
            std::fs::read(entry?.path()).unwrap_or_default().hash(&mut hasher);
        }
        println!("cargo::rerun-if-changed={folder}");
    }
    println!("cargo::rustc-env=FOREWARN_SOURCE_HASH={:x}", hasher.finish());
    Ok(())
}
