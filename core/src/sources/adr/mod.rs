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

use super::{Format, Search, SourceFile};
use crate::{Records, RepoPath, Result, Source};

/// The id in a file's stem, which a record goes by while another in its folder has that id too.
pub(super) fn id_in_stem(stem: &str) -> Option<&str> {
    Some(name::Name::of_stem(stem)?.id)
}

/// The format.
pub struct Adr;

impl Format for Adr {
    fn source(&self) -> Source {
        Source::Adr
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
}
