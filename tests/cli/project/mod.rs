//! Rules that the project keeps about itself.

mod dependencies;
mod layers;
mod manual;

use std::fs;
use std::path::{Path, PathBuf};

fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The files at or below `path` that end in `extension`, each with its text.
fn files(path: &Path, extension: &str) -> Vec<(PathBuf, String)> {
    if path.is_dir() {
        let entries = fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path());
        return entries
            .filter(|entry| !entry.ends_with("node_modules"))
            .flat_map(|entry| files(&entry, extension))
            .collect();
    }
    let is_wanted = path.extension().is_some_and(|found| found == extension);
    is_wanted.then(|| (path.to_owned(), fs::read_to_string(path).unwrap())).into_iter().collect()
}

/// The Rust files at or below `path`, less their comments.
fn code(path: &str) -> Vec<(PathBuf, String)> {
    let uncommented = |text: String| {
        text.lines()
            .filter(|line| !line.trim_start().starts_with("//"))
            .collect::<Vec<_>>()
            .join("\n")
    };
    files(&in_project(path), "rs")
        .into_iter()
        .map(|(file, text)| (file, uncommented(text)))
        .collect()
}

fn names(text: &str, name: &str) -> bool {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == name)
}
