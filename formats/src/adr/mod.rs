//! Architecture decision records.
//!
//! Dialects mix within a folder and within a file, so each field is read wherever it may be.

mod folders;
mod front_matter;
mod name;
mod record;
mod shelf;
#[cfg(test)]
mod tests;

use forewarn_core::format::{Format, Search, SourceFile};
use forewarn_core::{Records, RepoPath, Result, Source};

use crate::markdown::links::key;

/// The source of its records.
pub const SOURCE: Source = Source::Format(&Adr);

/// The format.
pub struct Adr;

impl Format for Adr {
    fn name(&self) -> &'static str {
        "adr"
    }

    fn description(&self) -> &'static str {
        "Architecture decision records."
    }

    fn find(&self, search: &Search<'_>) -> Result<Vec<RepoPath>> {
        folders::find(search)
    }

    fn parse(&self, files: &[SourceFile]) -> Records {
        let mut problems = Vec::new();
        let packages = folders::packages(files, &mut problems);
        let records = files.iter().filter_map(|file| record::read(file, &mut problems)).collect();
        let decisions = shelf::arrange(records, &packages, &mut problems);
        Records { decisions, problems, ..Records::default() }
    }

    fn text_is_a_title(&self) -> bool {
        true
    }

    fn has_a_file_per_record(&self) -> bool {
        true
    }

    fn has_sequential_ids(&self) -> bool {
        true
    }

    /// A record goes by its file's stem while another in its folder has its id too.
    fn stated_id<'a>(&self, id: &'a str) -> &'a str {
        let untitled = id.rsplit_once('+').map_or(id, |(stated, _)| stated);
        name::Name::of_stem(untitled).map_or(untitled, |name| name.id)
    }

    fn is_spelling_of(&self, typed: &str, id: &str) -> bool {
        key(typed, "adr") == key(id, "adr")
    }

    fn how_to_change(&self) -> &'static str {
        "change it in the ADR's own file, or write an ADR that supersedes it"
    }
}
