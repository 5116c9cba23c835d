//! The formats that forewarn reads besides its ledger and commit trailers.
//!
//! Each folder holds one format's parser, edits, checks and advice. Pass [`FORMATS`] to
//! [`Environment::with_formats`](forewarn_core::Environment::with_formats).

#![warn(missing_docs)]

pub mod adr;
pub mod drift;
pub mod journal;
mod markdown;
pub mod memory;
pub mod rule_files;
pub mod scopes;

/// The parser that the formats read with, for those who show their text.
pub use pulldown_cmark;

use forewarn_core::format::{Formats, Tree};
use forewarn_core::{Checkout, Error, RepoPath, Result, Scope, text};

/// Every format, in reading order.
pub const FORMATS: Formats = Formats {
    list: &[&adr::Adr, &memory::Memory, &drift::Drift, &journal::TrailLog, &rule_files::RuleFiles],
    version: env!("FOREWARN_SOURCE_HASH"),
};

/// The files that a list of paths in the settings names. A leading `/` is the repository's root.
fn watched(checkout: &Checkout, entries: &[String]) -> Scope {
    let mut scope = Scope::new(entries.iter().map(|entry| entry.trim_start_matches('/')));
    scope.resolve_brackets(|path| checkout.root().join(path.as_str()).exists());
    scope
}

/// The number of the record that follows the one with the `highest`.
fn next_number(highest: u32) -> Result<u32> {
    highest.checked_add(1).ok_or_else(|| Error::Limit {
        what: "the next record's number".to_owned(),
        limit: u32::MAX.to_string(),
    })
}

/// The text of a working file, or `None` if there is none.
fn read_text(checkout: &Checkout, path: &RepoPath) -> Result<Option<String>> {
    Ok(checkout.tree().read(path)?.map(|bytes| text::decode(&bytes).into_owned()))
}
