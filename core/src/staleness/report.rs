//! What staleness answers with.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::git::Commit;
use crate::text::clipped;
use crate::{Decision, DecisionId, Problem, RepoPath, Source};

/// Every flag holds two rules, so long ones would multiply.
const MAX_CITED: usize = 1_000;

/// A decision as a flag quotes it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Cited {
    /// Its id.
    pub id: DecisionId,
    /// Where it is kept.
    pub source: Source,
    /// The rule, cut after 1,000 characters.
    pub text: String,
    /// The branch that has it, if the judged checkout lacks it.
    pub origin: Option<String>,
}

impl From<&Decision> for Cited {
    fn from(decision: &Decision) -> Self {
        let Decision { id, source, text, origin, .. } = decision;
        Self {
            id: id.clone(),
            source: *source,
            text: clipped(text, MAX_CITED).into_owned(),
            origin: origin.clone(),
        }
    }
}

/// A file that holds what a decision forbids, or was last changed without knowledge of a reversal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Flag {
    /// The file.
    pub path: RepoPath,
    /// The decision that it was written under. Where a pattern replaced no rule, the same as `now`.
    pub was: Cited,
    /// The decision in force now. A validation that names it settles the flag.
    pub now: Cited,
    /// The earliest reversal in that line which the file missed.
    pub reversal: DecisionId,
    /// The lines that a pattern matches, counted from 1. Empty if history raised the flag.
    pub lines: Vec<usize>,
}

/// A matching line that `forewarn:allow` lets stand.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Waiver {
    /// The file.
    pub path: RepoPath,
    /// The matching line.
    pub line: usize,
    /// The decision that forbids it.
    pub decision: Cited,
}

/// The flags of one commit.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Report {
    /// One per path and chain of decisions, sorted by path.
    pub flags: Vec<Flag>,
    /// Files that the default branch has settled or deleted, and that only wait for a merge.
    pub behind: Vec<Flag>,
    /// Where a change is judged, the waivers that it adds.
    pub waivers: Vec<Waiver>,
}

/// Which files to judge.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// Only files within these paths. Empty means all.
    pub within: Vec<RepoPath>,
    /// Only files changed since the merge base with this commit. A change that is stepped over,
    /// such as a formatter's, does not count.
    pub changed_since: Option<crate::git::ObjectId>,
    /// With `changed_since`, also every file under a reversal that was added since.
    pub under_new_reversals: bool,
    /// Only flags whose decision in force is one of these. Empty means all.
    pub leading_to: Vec<DecisionId>,
    /// Also files with uncommitted changes, which are otherwise left out.
    pub include_uncommitted: bool,
}

impl Selection {
    pub(super) fn holds(&self, path: &RepoPath) -> bool {
        self.within.is_empty() || self.within.iter().any(|folder| path.is_within(folder.as_str()))
    }
}

/// Where a path stands against one chain of decisions. The worst of several is the greatest.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// Its latest changes knew the reversal or were validated, or the file is not committed yet.
    Clear,
    /// The default branch has settled it; merge first.
    Behind,
    /// The history is too shallow, incomplete or slow to read.
    CannotTell,
    /// A latest change did not know the reversal.
    Flagged,
}

/// One chain of decisions whose reversals reach a path.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reversed {
    /// The decision that the file was written under; if it is clear, the one replaced last.
    pub was: Decision,
    /// The decision in force now. Its scope may no longer cover the path.
    pub now: Decision,
    /// The reversal that replaced `was`.
    pub reversal: DecisionId,
    /// When the newest reversal that reaches the path was made. `None` for an undated record that
    /// is not committed yet.
    pub made: Option<Timestamp>,
    /// Whether the judged commit holds that reversal.
    pub is_committed_here: bool,
    /// Whether a commit made here now, by this user, would count as knowing it.
    pub commit_would_clear: bool,
    /// Where the path stands.
    pub verdict: Verdict,
}

impl Reversed {
    /// This line as a flag on `path`.
    pub fn flag(&self, path: &RepoPath) -> Flag {
        let (was, now) = (Cited::from(&self.was), Cited::from(&self.now));
        Flag { path: path.clone(), was, now, reversal: self.reversal.clone(), lines: Vec::new() }
    }
}

/// All that bears on one path. A warm hook call reads only this.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PathStatus {
    /// The decisions in force that cover it: most specific scope first, then newest.
    pub governing: Vec<Decision>,
    /// The proposals that cover it, in the same order.
    pub proposed: Vec<Decision>,
    /// The lines of decisions whose reversals reach it, under this name or a former one.
    pub reversed: Vec<Reversed>,
    /// The patterns that its text is judged by.
    pub rules: Vec<super::Rule>,
    /// Ledgers and settings that could not be read.
    pub unreadable: Vec<Problem>,
}

/// The reasons for a verdict.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Explanation {
    /// The replaced decisions.
    pub was: Vec<Decision>,
    /// The decision that replaced them.
    pub reversal: Decision,
    /// When it was made.
    #[schemars(with = "Option<String>")]
    pub made: Option<Timestamp>,
    /// The name under which the reversal reaches the file, if it has moved since.
    pub former_path: Option<RepoPath>,
    /// Where the file stands against this reversal.
    pub verdict: Verdict,
    /// The file's latest changes. Empty if it is not committed.
    pub changes: Vec<JudgedChange>,
}

/// One latest change of a file, and what it knew.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct JudgedChange {
    /// The commit. After a rebase or a squash, the one in which the change was first written.
    pub commit: Commit,
    /// The commit that a rebase or a squash made of it, if it is not in the branch itself.
    pub rewritten_as: Option<crate::git::ObjectId>,
    /// The file's name in that commit.
    pub path: RepoPath,
    /// Why it could or could not have known.
    pub finding: Finding,
}

/// Why a change does or does not raise a flag.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case", tag = "reason")]
pub enum Finding {
    /// The commit itself adds the reversal.
    AddsReversal,
    /// It has an `Honors:` trailer that names the reversal or a successor.
    Honors,
    /// It was written after the reversal, in a checkout that held it.
    HeldReversal,
    /// It was written after the reversal, in a checkout that held a validation of it.
    HeldValidation,
    /// Its author had proposed or went on to ratify the reversal.
    OwnProposal,
    /// Its author made the reversal, and had not committed it yet.
    OwnReversal,
    /// A rebase or a squash put it on top of the reversal, and what it was made from cannot be
    /// found. It is taken to have known.
    Assumed {
        /// The pull or merge request that it names.
        request: Option<u32>,
    },
    /// It never knew of a rule that has since been changed back.
    RuleRestored,
    /// It did not know, but a validation settles it.
    Validated {
        /// The validation's id.
        by: DecisionId,
    },
    /// It was written before the reversal. This raises a flag.
    WrittenBefore,
    /// It was written later, in a checkout that lacked the reversal. This raises a flag.
    WrittenWithout,
}

impl Finding {
    /// Whether this finding flags the file.
    pub fn flags(&self) -> bool {
        matches!(self, Self::WrittenBefore | Self::WrittenWithout)
    }
}
