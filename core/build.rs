//! Hashes this crate's source into every cache key, so that no build reads another's memos.

use std::hash::{DefaultHasher, Hash, Hasher};

fn main() -> std::io::Result<()> {
    let mut hasher = DefaultHasher::new();
    for entry in walkdir::WalkDir::new("src").sort_by_file_name() {
        // A folder reads as nothing.
        std::fs::read(entry?.path()).unwrap_or_default().hash(&mut hasher);
    }
    println!("cargo::rerun-if-changed=src");
    println!("cargo::rustc-env=FOREWARN_SOURCE_HASH={:x}", hasher.finish());
    Ok(())
}
