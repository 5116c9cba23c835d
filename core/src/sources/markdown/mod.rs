//! Markdown fields, sections, status words and edits, for every format that is Markdown.
//!
//! Records are written by hand and line by line, so they are read as lines. The Markdown parser
//! only says which lines are code, comments or headings.

mod dates;
mod document;
mod edits;
mod fields;
pub(crate) mod links;
mod scopes;
#[cfg(test)]
mod tests;
mod words;

pub use dates::{first_date, first_moment};
pub use document::{Document, Kind, Line, Section, prose, sections};
pub use edits::{Edits, edit_file};
pub use fields::{Field, fields};
pub(crate) use fields::{same_name, value_among, value_in};
pub(crate) use scopes::{paths_in, scope_of, written_paths};
pub(crate) use words::{KNOWN_STATUSES, unknown_status};
pub use words::{
    after_words, cell, cells, first_word, inline, status_of, unmarked, without_bullet,
};
