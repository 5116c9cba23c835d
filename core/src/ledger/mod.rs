//! The ledger: a YAML list of decisions, validations and goals, shared with trailstone.

mod dates;
pub(crate) mod displaced_lines;
pub(crate) mod edit;
pub(crate) mod fields;
pub(crate) mod layout;
pub(crate) mod quoting;
mod reader;
mod row;
mod schema;
pub(crate) mod write;

use crate::format::{Format, Search, SourceFile};
use crate::{Problem, ProblemKind, Records, RepoPath, Result, Source};

pub(crate) use reader::Versions;
pub use reader::parse;
pub use schema::schema;

/// The folder whose presence opts a repository in.
pub const FOLDER: &str = ".trailstone";
/// The public ledger.
pub const PATH: &str = ".trailstone/decisions.yml";
/// The private ledger, in the main checkout.
pub const PRIVATE_PATH: &str = ".trailstone/private.yml";
/// The most bytes that a decision, a reason, a goal or a note may have.
pub const MAX_TEXT_BYTES: usize = 256 << 10;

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

    fn find(&self, _search: &Search<'_>) -> Result<Vec<RepoPath>> {
        Ok(vec![RepoPath::new(PATH)])
    }

    fn parse(&self, files: &[SourceFile]) -> Records {
        let read = |file: &SourceFile| parse(&file.bytes, Source::Ledger, file.path.as_str());
        files.first().map(read).unwrap_or_default()
    }
}

pub(crate) const RUN_REPAIR: &str = "run `forewarn repair`";

/// Something wrong in a ledger's text.
#[derive(Clone, Debug)]
pub(crate) struct Fault {
    /// Counted from 1.
    pub line: usize,
    pub message: String,
    pub fix: String,
}

impl Fault {
    pub fn new(line: usize, message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { line, message: message.into(), fix: fix.into() }
    }

    pub fn into_problem(self, kind: ProblemKind, source: Source, file: &str) -> Problem {
        Problem::new(source, kind, self.message).at(file, Some(self.line)).fix(self.fix)
    }
}
