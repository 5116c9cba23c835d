//! The ledger: a YAML list of decisions, validations and goals, shared with trailstone.

mod as_written;

pub(crate) mod displaced_lines;
pub(crate) mod echoes;
pub(crate) mod edit;
pub(crate) mod fields;
pub(crate) mod layout;
mod merge;
pub(crate) mod quoting;
mod reader;
mod row;
pub(crate) mod row_files;
pub(crate) mod write;

use crate::format::{Format, Search, SourceFile};
use crate::{Fix, Problem, ProblemKind, Records, RepoPath, Result, Source};

pub use merge::merge;
pub(crate) use reader::Versions;
pub use reader::parse;
pub(crate) use row::{RATIFIED_BY, verdict_in};
pub use row_files::is_row_file;

/// The folder whose presence opts a repository in.
pub const FOLDER: &str = ".trailstone";
/// The public ledger.
pub const PATH: &str = ".trailstone/decisions.yml";
/// The folder of the public ledger's row files.
pub const ROW_FOLDER: &str = ".trailstone/decisions.d";
/// Where private rows wait in a work tree, until they can be carried over to the git folder.
pub const PRIVATE_PATH: &str = ".trailstone/private.yml";
/// The most bytes that a decision, a reason, a goal or a note may have.
pub const MAX_TEXT_BYTES: usize = 256 << 10;

/// Among the details of an amended decision: the text that its row states.
pub(crate) const FIRST_WORDING: &str = "first wording";

/// The format.
pub struct Ledger;

impl Format for Ledger {
    fn name(&self) -> &'static str {
        Source::Ledger.name()
    }

    fn description(&self) -> &'static str {
        "`.trailstone/decisions.yml`."
    }

    fn has_exact_dates(&self) -> bool {
        true
    }

    fn find(&self, search: &Search<'_>) -> Result<Vec<RepoPath>> {
        let row_files =
            search.tree.list(&RepoPath::new(ROW_FOLDER))?.into_iter().filter(is_row_file);
        Ok([RepoPath::new(PATH)].into_iter().chain(row_files).collect())
    }

    fn parse(&self, files: &[SourceFile]) -> Records {
        row_files::parse(files)
    }
}

/// Something wrong in a ledger's text.
#[derive(Clone, Debug)]
pub(crate) struct Fault {
    /// Counted from 1.
    pub line: usize,
    pub message: String,
    pub fix: Fix,
}

impl Fault {
    pub fn new(line: usize, message: impl Into<String>, fix: impl Into<Fix>) -> Self {
        Self { line, message: message.into(), fix: fix.into() }
    }

    pub fn into_problem(self, kind: ProblemKind, source: Source, file: &str) -> Problem {
        Problem::new(source, kind, self.message).at(file, Some(self.line)).fix(self.fix)
    }
}
