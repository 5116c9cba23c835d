//! Markdown fields, sections, status words and edits, for every format that is Markdown.
//!
//! Records are written by hand and line by line, so they are read as lines. The Markdown parser
//! only says which lines are code, comments or headings.

mod document;
mod edits;
mod fields;
pub(crate) mod links;
mod scopes;
mod sections;
#[cfg(test)]
mod tests;
mod words;

pub(crate) use document::{Document, Kind, Line, lines_of, without_pasted_codes};
pub(crate) use edits::{Edits, create_file, edit_file, is_utf16};
pub(crate) use fields::{Field, fields, same_name, side_by_side, value_among};
pub(crate) use forewarn_core::dates::{first_date, first_moment, is_ambiguous_date, start_of};
pub(crate) use scopes::{paths_in, scope_of, written_paths};
pub(crate) use sections::{Section, prose, section_named, sections, sections_at};
pub(crate) use words::{
    KNOWN_STATUSES, after_any, after_words, cell, cells, current_part, first_word, folded, inline,
    is_listed, split_digits, status_of, unknown_status, unmarked, without_bullet,
};

/// The name of a Markdown file without its extension; `None` for any other file.
pub(crate) fn stem_of(path: &forewarn_core::RepoPath) -> Option<&str> {
    let (stem, extension) = path.name().rsplit_once('.')?;
    extension.eq_ignore_ascii_case("md").then_some(stem)
}
