//! Decisions, validations and goals.
//!
//! These types are cached with postcard, so they use no `flatten`, `untagged` or `skip`.

use std::collections::BTreeMap;
use std::fmt;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Pattern, Problem, RepoPath, Scope, Source};

/// Names a record within its source, such as `d_6d0bf686`. Other formats keep their spelling.
#[derive(
    Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(transparent)]
pub struct DecisionId(String);

impl DecisionId {
    /// Wraps an id.
    pub fn new(id: impl Into<String>) -> Self {
        Self(id.into())
    }

    /// The id as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub(crate) fn stated_in(&self, source: Source) -> &str {
        source.format().stated_id(&self.0)
    }

    /// How a command names the record of `source` that has this id.
    pub fn reference(&self, source: Source) -> String {
        // An id that starts with a dash would pass for an option.
        let is_bare = source.is_ledger() && !self.0.starts_with('-');
        if is_bare { self.0.clone() } else { format!("{source}:{self}") }
    }
}

impl fmt::Display for DecisionId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.0)
    }
}

/// Whether a record binds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// In force.
    Active,
    /// Replaced by another decision.
    Superseded,
    /// Waiting for a person; binds nobody.
    Proposed,
    /// Turned down.
    Rejected,
    /// Ended with no replacement.
    Retired,
    /// Listed, but never bound.
    Note,
}

impl Status {
    /// The name used in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Active => "active",
            Self::Superseded => "superseded",
            Self::Proposed => "proposed",
            Self::Rejected => "rejected",
            Self::Retired => "retired",
            Self::Note => "note",
        }
    }

    /// Whether the record binds or once did, so that its `supersedes` has effect.
    pub fn has_bound(self) -> bool {
        matches!(self, Self::Active | Self::Superseded | Self::Retired)
    }
}

impl fmt::Display for Status {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

/// Where a record is written.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Location {
    /// The file, from the repository root; for a trailer, the commit.
    pub file: String,
    /// The line, counted from 1.
    pub line: Option<usize>,
}

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.file)?;
        self.line.map_or(Ok(()), |line| write!(formatter, ":{line}"))
    }
}

/// A change to a decision that is no reversal, and so flags no file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Revision {
    /// That decision keeps its id, and takes this row's text. The row itself is only a note.
    Amends(DecisionId),
    /// Those decisions end with no successor. The row itself is only a note.
    Retires(Vec<DecisionId>),
    /// It supersedes a decision with the same text, whose scope matched no file.
    MendsScope,
}

impl fmt::Display for Revision {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Amends(id) => write!(formatter, "amends {id}"),
            Self::Retires(ids) => {
                let ids: Vec<&str> = ids.iter().map(DecisionId::as_str).collect();
                write!(formatter, "retires {}", ids.join(", "))
            }
            Self::MendsScope => formatter.write_str("mends a scope that matched no file"),
        }
    }
}

/// One recorded choice, from any source.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Decision {
    /// Unique within the source.
    pub id: DecisionId,
    /// The rule.
    pub text: String,
    /// The reason.
    pub why: Option<String>,
    /// The files that it governs. Empty means none.
    pub scope: Scope,
    /// What those files may not hold. With any, they are judged by that and not by their history.
    pub patterns: Vec<Pattern>,
    /// Whether it binds.
    pub status: Status,
    /// Where it is kept.
    pub source: Source,
    /// The decisions of the same source that it replaces.
    pub supersedes: Vec<DecisionId>,
    /// The decisions that replace it. Derived; sources leave it empty.
    pub superseded_by: Vec<DecisionId>,
    /// What it does to other decisions, if it is a ledger row that flags nothing.
    pub revision: Option<Revision>,
    /// When it was written.
    #[schemars(with = "Option<String>")]
    pub at: Option<Timestamp>,
    /// Who wrote it.
    pub by: Option<String>,
    /// Whether an agent wrote it.
    pub by_agent: bool,
    /// The file and line that hold it.
    pub location: Option<Location>,
    /// The branch or worktree that it came from, if this checkout lacks it. Derived.
    pub origin: Option<String>,
    /// For a trailer, the commits that open it. For a private row, the commit it was written on.
    pub commits: Vec<String>,
    /// The one agent session that it concerns, if it is not for everyone.
    pub session: Option<String>,
    /// Fields that only its format has.
    pub details: BTreeMap<String, String>,
}

impl Decision {
    /// Among the `details` of a re-scope that does not keep the patterns of the row before it.
    pub(crate) const OWN_PATTERNS: &str = "ownPatterns";

    /// An active decision that governs nothing yet.
    pub fn new(source: Source, id: impl Into<String>, text: impl Into<String>) -> Self {
        Self {
            id: DecisionId::new(id),
            text: text.into(),
            why: None,
            scope: Scope::default(),
            patterns: Vec::new(),
            status: Status::Active,
            source,
            supersedes: Vec::new(),
            superseded_by: Vec::new(),
            revision: None,
            at: None,
            by: None,
            by_agent: false,
            location: None,
            origin: None,
            commits: Vec::new(),
            session: None,
            details: BTreeMap::new(),
        }
    }

    /// The id as the record states it; see [`Format::stated_id`](crate::format::Format::stated_id).
    pub(crate) fn stated_id(&self) -> &str {
        self.id.stated_in(self.source)
    }

    /// Paths that every file which it governs, or which its patterns judge, lies within.
    pub(crate) fn roots(&self) -> impl Iterator<Item = &str> {
        self.scope.roots().chain(self.patterns.iter().flat_map(|one| one.roots(&self.scope)))
    }

    /// Adds those of `patterns` that it lacks.
    pub fn forbid(&mut self, patterns: impl IntoIterator<Item = Pattern>) {
        for pattern in patterns {
            if !self.patterns.contains(&pattern) {
                self.patterns.push(pattern);
            }
        }
    }

    /// The decisions that it amends or retires.
    pub fn revises(&self) -> &[DecisionId] {
        match &self.revision {
            Some(Revision::Amends(amended)) => std::slice::from_ref(amended),
            Some(Revision::Retires(retired)) => retired,
            Some(Revision::MendsScope) | None => &[],
        }
    }

    /// The decisions that end once this one binds: those that it supersedes or retires.
    pub fn ends(&self) -> &[DecisionId] {
        match &self.revision {
            Some(Revision::Retires(retired)) => retired,
            _ => &self.supersedes,
        }
    }

    /// Whether `other` states the same rule, so that replacing one by the other only re-scopes.
    pub fn says_the_same_as(&self, other: &Self) -> bool {
        !self.source.format().text_is_a_title() && self.text.trim() == other.text.trim()
    }
}

/// Says that someone checked files against a reversal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Validation {
    /// The row's id.
    pub id: DecisionId,
    /// The replaced or the replacing decision.
    pub decision: DecisionId,
    /// The source of that decision.
    pub decision_source: Source,
    /// The files checked. Empty means all.
    pub scope: Scope,
    /// The lines that a pattern matched then, as fingerprints by file. Only these are accepted.
    pub matches: BTreeMap<RepoPath, Vec<u32>>,
    /// When they were checked.
    #[schemars(with = "String")]
    pub at: Timestamp,
    /// Who checked them.
    pub by: Option<String>,
    /// Whether the flag was a false one.
    pub wrong: bool,
    /// A remark.
    pub note: Option<String>,
    /// The ledger that holds the row.
    pub source: Source,
    /// For a private row, the commit that it was written on.
    pub head: Option<String>,
    /// The file and line that hold it.
    pub location: Option<Location>,
}

/// What the project is for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Goal {
    /// The row's id.
    pub id: DecisionId,
    /// The aim.
    pub text: String,
    /// Active, proposed or rejected.
    pub status: Status,
    /// Where it is kept.
    pub source: Source,
    /// When it was written.
    #[schemars(with = "Option<String>")]
    pub at: Option<Timestamp>,
    /// Who wrote it.
    pub by: Option<String>,
}

/// All that one copy of one source holds, in the order written.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Records {
    /// With each status as the source states it; being superseded by another is derived later.
    pub decisions: Vec<Decision>,
    /// Only the ledgers have these.
    pub validations: Vec<Validation>,
    /// Oldest first.
    pub goals: Vec<Goal>,
    /// What could not be read.
    pub problems: Vec<Problem>,
}
