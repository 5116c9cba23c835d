//! The extension point: a way to keep decisions in files.
//!
//! Implement [`Format`] and pass it to [`Environment::with_formats`]. Joining, caching, flags and
//! hooks then work for it.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::advice::{Advice, Occasion};
use crate::settings::Settings;
use crate::{
    Checkout, Decision, Environment, Error, Problem, Records, RepoPath, Result, Source, Status,
    ledger, trailers,
};

pub use crate::decisions::id_collisions::{MAX_ID_COLLISIONS, distinct_id};

/// The formats that a program reads besides the ledgers and the trailers.
#[derive(Clone, Copy, Default)]
pub struct Formats {
    /// In reading order.
    pub list: &'static [&'static dyn Format],
    /// Part of every cache key. It must change whenever a parser does.
    pub version: &'static str,
}

impl Formats {
    /// The built-in sources and then these, in reading order.
    pub fn sources(self) -> impl Iterator<Item = Source> + Clone {
        Source::BUILT_IN.into_iter().chain(self.list.iter().copied().map(Source::Format))
    }
}

impl std::fmt::Debug for Formats {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_list().entries(self.sources()).finish()
    }
}

impl Source {
    /// How its records behave.
    pub fn format(self) -> &'static dyn Format {
        match self {
            Self::Ledger | Self::Private => &ledger::Ledger,
            Self::Trailers => &trailers::Trailers,
            Self::Format(format) => format,
        }
    }
}

/// A work tree or a commit. A format reads through this alone, so that its answer can be cached.
pub trait Tree {
    /// The bytes of a file, or `None` if there is none.
    fn read(&self, path: &RepoPath) -> Result<Option<Vec<u8>>>;
    /// Every file below `folder` at any depth, sorted. Empty if there is no such folder.
    fn list(&self, folder: &RepoPath) -> Result<Vec<RepoPath>>;
    /// The files that lie in `folder` itself, sorted.
    fn files_in(&self, folder: &RepoPath) -> Result<Vec<RepoPath>>;
    /// Whether a file or folder is there.
    fn exists(&self, path: &RepoPath) -> bool;
}

/// One file of a format.
#[derive(Clone, Debug)]
pub struct SourceFile {
    /// Where it is.
    pub path: RepoPath,
    /// What it holds.
    pub bytes: Vec<u8>,
}

/// What a format may look at to find its files.
pub struct Search<'a> {
    /// The work tree or commit to search.
    pub tree: &'a dyn Tree,
    /// The top of the checkout, to place an absolute path.
    pub root: &'a std::path::Path,
    /// The team's settings.
    pub settings: &'a Settings,
    /// Only the format's [`variables`](Format::variables) may be read, since caches are keyed by them.
    pub environment: &'a Environment,
    /// The format's [landmarks](Format::is_landmark) in the judged commit and on the default
    /// branch, sorted. `tree` need not hold them all.
    pub landmarks: &'a [RepoPath],
}

/// What a parser may know besides its files.
#[derive(Clone, Debug, Default, Hash, Serialize, Deserialize)]
pub struct ParseOptions {
    /// The setting `adr_statuses`.
    pub statuses: BTreeMap<String, Status>,
    /// The setting `adr_folders`.
    pub folders: Vec<String>,
    /// Whether the files are only those of some records, read from a past commit.
    pub is_subset: bool,
}

/// A format's part of the agents' rule files. Agents are told of only one way to record a decision.
#[derive(Clone, Copy, Debug)]
pub struct Instructions {
    /// Where it is the format that new decisions go to.
    pub recording: &'static str,
    /// Where they go to another. It may be empty.
    pub otherwise: &'static str,
    /// How to record one, in a few words for a notice.
    pub in_brief: &'static str,
    /// Whether a team that has turned it on wants it used rather than a ledger with rows.
    pub replaces_the_ledger: bool,
}

/// A person's answer to a proposal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    /// It binds.
    Ratify,
    /// It is turned down.
    Reject,
}

/// Why a format left its files as they were.
#[derive(Debug, thiserror::Error)]
#[error("{cause}")]
pub struct Refusal {
    /// What stood in the way.
    pub cause: String,
    /// What to do about it.
    pub next_step: String,
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self { cause: error.to_string(), next_step: error.next_step().to_string() }
    }
}

/// A way to keep decisions in files. Only the first four methods have no default.
pub trait Format: Sync {
    /// Its name in settings, in JSON and before an id, such as `adr`.
    fn name(&self) -> &'static str;

    /// What it is, in one sentence for schemas.
    fn description(&self) -> &'static str;

    /// The files that may hold records. Those that do not exist are skipped.
    fn find(&self, search: &Search<'_>) -> Result<Vec<RepoPath>>;

    /// Reads the records, as a pure function of `files`.
    ///
    /// To learn whether a commit held a reversal, staleness passes only the files of the records
    /// concerned, so a record must come out with the same id and links from such a subset.
    fn parse(&self, files: &[SourceFile]) -> Records;

    /// As [`parse`](Self::parse), for a format that settings bear on. The engine calls this one.
    fn parse_with(&self, files: &[SourceFile], _options: &ParseOptions) -> Records {
        self.parse(files)
    }

    /// Whether its files may lie anywhere, so that it has [landmarks](Self::is_landmark).
    fn has_landmarks(&self) -> bool {
        false
    }

    /// Whether [`find`](Self::find) is to hear of this committed file. It is asked once of each
    /// version of every file, so it should `read` only those that the path does not rule out.
    /// No pattern matches in such a file, since it holds records.
    fn is_landmark(&self, _path: &RepoPath, _read: &dyn Fn() -> Option<Vec<u8>>) -> bool {
        false
    }

    /// The environment variables that [`find`](Self::find) reads.
    fn variables(&self) -> &'static [&'static str] {
        &[]
    }

    /// Whether the default branch's copy reaches other checkouts.
    fn is_shared(&self) -> bool {
        true
    }

    /// Whether scopes are free text, of which only the parts that name real paths count.
    fn has_prose_scopes(&self) -> bool {
        false
    }

    /// Whether [`Decision::at`] is exact to the second. If not, a reversal dates from the commit
    /// that added it.
    fn has_exact_dates(&self) -> bool {
        false
    }

    /// Whether [`Decision::text`] is only a title. A successor may then reuse it for another
    /// choice, and a notice adds the `decision` among the details, and the record's file.
    fn text_is_a_title(&self) -> bool {
        false
    }

    /// Whether each record has a file to itself, by which it is known in other commits.
    fn has_a_file_per_record(&self) -> bool {
        false
    }

    /// Whether `path`, where no record is now, was the file of `decision` before it was moved or
    /// given another title.
    fn is_former_file(&self, _path: &RepoPath, _decision: &Decision) -> bool {
        false
    }

    /// Whether a record with no scope takes that of the records which it replaces.
    fn inherits_scopes(&self) -> bool {
        false
    }

    /// The whole text, as Markdown, of the record that starts on each of `lines` of `file`. Empty
    /// if a record's fields are all that it says.
    fn whole_texts(&self, _file: &SourceFile, _lines: &[usize]) -> Vec<String> {
        Vec::new()
    }

    /// The ways in which a file may cite `decision`. Each is letters, then `-`, `/` or a space, then
    /// a number or a name: `ADR-12`, `adr 12`, `decisions/use-jwt`. Padding and case do not count.
    /// A record that cannot be cited is related to no file.
    fn spellings(&self, decision: &Decision) -> Vec<String> {
        let id = decision.id.as_str();
        let is_one_word = id.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
        // `D-1` stands in many a file that does not mean it.
        let is_telling = id.len() > "D-999".len() && id.contains(['-', '_']);
        Vec::from_iter((is_one_word && is_telling).then(|| id.to_owned()))
    }

    /// The folder whose files `decision` speaks of, where each package keeps records of its own.
    fn package(&self, _decision: &Decision) -> RepoPath {
        RepoPath::default()
    }

    /// Whether ids count up, so that two clones may give one id to different records.
    fn has_sequential_ids(&self) -> bool {
        false
    }

    /// The id as its record states it, without what was added to tell it from another with that id.
    ///
    /// Which of the two keeps the plain id depends on the checkout, so whatever is compared across
    /// checkouts or commits is compared by this.
    fn stated_id<'a>(&self, id: &'a str) -> &'a str {
        id
    }

    /// Whether two records with one stated id and different texts are versions of each other.
    fn are_versions(&self, _one: &Decision, _other: &Decision) -> bool {
        false
    }

    /// What stays the same when a record is given another id.
    fn fingerprint(&self, _decision: &Decision) -> Option<u128> {
        None
    }

    /// Whether `typed` is another spelling of `id`, as `adr 7` is of `0007`.
    fn is_spelling_of(&self, _typed: &str, _id: &str) -> bool {
        false
    }

    /// What [`Decision::session`] holds for the agent session with this id.
    fn session_name<'a>(&self, id: &'a str) -> Cow<'a, str> {
        id.into()
    }

    /// How a notice cites the record with `id`, if the format has a way of its own.
    fn citation(&self, _id: &str) -> Option<String> {
        None
    }

    /// What to tell someone who tries to change one of its records as if it were a ledger row.
    fn how_to_change(&self) -> &'static str {
        "change it in its own file"
    }

    /// Whether each record is for one agent session, so that its flags stop nobody's push.
    fn is_per_session(&self) -> bool {
        false
    }

    /// What agents' rule files should say of it.
    fn instructions(&self) -> Option<Instructions> {
        None
    }

    /// Makes `proposal` bind, or turns it down. The caller has checked that a person agrees, and
    /// that the record is a proposal in this checkout's files.
    fn settle(
        &self,
        _checkout: &Checkout,
        proposal: &Decision,
        _answer: Answer,
    ) -> Result<(), Refusal> {
        let cause = format!("the status of {} cannot be changed from here", proposal.id);
        Err(Refusal { cause, next_step: self.how_to_change().to_owned() })
    }

    /// Faults that take more than parsing to find, for `lint`. It may repeat those of parsing.
    fn check(&self, _checkout: &Checkout) -> Result<Vec<Problem>> {
        Ok(Vec::new())
    }

    /// Whether it has rules for any of `paths` that are not records, so that a write there is
    /// worth a wait for the team's newest.
    fn has_rules_for(&self, _checkout: &Checkout, _paths: &[RepoPath]) -> bool {
        false
    }

    /// The folders in which it wants to hear of what a script has changed.
    fn watched_folders(&self, _checkout: &Checkout, _occasion: &Occasion<'_>) -> Vec<RepoPath> {
        Vec::new()
    }

    /// What it has to tell an agent. Every hook call asks, so it must cost nothing where the
    /// format is not in use.
    fn advise(&self, _checkout: &Checkout, _occasion: &Occasion<'_>) -> Result<Vec<Advice>> {
        Ok(Vec::new())
    }
}
