//! What the guard and the gate mention, and do not fail on.

use forewarn_core::ops::{self, Departure};
use forewarn_core::staleness::{BranchInFlight, Flag, Selection};
use forewarn_core::text::counted;
use forewarn_core::{Checkout, Decision, RepoPath, Result};
use schemars::JsonSchema;
use serde::Serialize;

use crate::records::{MAX_LISTED, by_folder};
use crate::ui::{BOLD, DIM, Lines, NOTABLE, PLAIN};

/// How many remote branches a reversal looks at.
const NEWEST_BRANCHES: usize = 30;

/// A flag on a file that the change leaves alone.
#[derive(Serialize, JsonSchema)]
pub struct BacklogEntry {
    #[serde(flatten)]
    pub flag: Flag,
    /// Who last changed the file; null if the history cannot tell.
    pub last_author: Option<String>,
}

impl BacklogEntry {
    fn about(&self) -> String {
        let author = self.last_author.as_ref().map(|name| format!(", last changed by {name}"));
        format!(" ({}{})", self.flag.now.id, author.unwrap_or_default())
    }
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Remarks {
    /// With --changed, the flags that do not fail the check.
    pub backlog: Vec<BacklogEntry>,
    /// With --changed, the files that leave a decision's scope.
    pub departures: Vec<Departure>,
}

impl Remarks {
    /// Finding an author can take a walk through all of history, so only the first `named` get one.
    pub fn new(checkout: &Checkout, remarks: ops::Remarks, named: usize) -> Result<Self> {
        let flags = remarks.backlog.unwrap_or_default();
        let paths: Vec<RepoPath> = flags.iter().take(named).map(|flag| flag.path.clone()).collect();
        let mut authors = match checkout.last_authors(&paths) {
            Err(error) if error.is_cannot_tell() => Vec::new(),
            authors => authors?,
        }
        .into_iter();
        let entry = |flag| BacklogEntry { flag, last_author: authors.next().flatten() };
        Ok(Self { backlog: flags.into_iter().map(entry).collect(), departures: remarks.departures })
    }

    /// Lists the first `named` of the backlog.
    pub fn render_backlog(&self, out: &mut Lines, named: usize) {
        for one in self.backlog.iter().take(named) {
            out.spans(&[
                (NOTABLE, "  backlog  "),
                (PLAIN, one.flag.path.as_str()),
                (DIM, &one.about()),
            ]);
        }
        if self.backlog.len() > named {
            out.styled(DIM, format!("  and {} more", self.backlog.len() - named));
        }
    }

    /// The first entries as plain text, and then how many more there are.
    pub fn backlog_lines(&self) -> Vec<String> {
        let listed = self.backlog.iter().take(MAX_LISTED);
        let mut lines: Vec<_> =
            listed.map(|one| format!("{}{}", one.flag.path, one.about())).collect();
        let more = self.backlog.len() - lines.len();
        lines.extend((more > 0).then(|| format!("and {more} more")));
        lines
    }

    /// A sentence for each of the first departures, and then what to do.
    pub fn departure_lines(&self) -> Vec<String> {
        let line = |Departure { path, moved_to, decision }: &Departure| match moved_to {
            Some(to) => format!("Moved to {to}, {path} leaves the scope of {}.", decision.id),
            None => format!("With {path} deleted, a part of the scope of {} is gone.", decision.id),
        };
        let mut lines: Vec<_> = self.departures.iter().take(MAX_LISTED).map(line).collect();
        let more = self.departures.len() - lines.len();
        lines.extend((more > 0).then(|| format!("And {more} more.")));
        if !lines.is_empty() {
            lines.push("`forewarn lint --fix` makes scopes follow moves.".to_owned());
        }
        lines
    }
}

/// The work in flight that `decision` hits, apart from this worktree's. The decision is recorded by
/// now, so an error is only a warning.
pub fn branches_hit_by(
    checkout: &Checkout,
    decision: &Decision,
    warnings: &mut Vec<String>,
) -> Vec<BranchInFlight> {
    if decision.supersedes.is_empty() {
        return Vec::new();
    }
    let selection = Selection { leading_to: vec![decision.id.clone()], ..Selection::default() };
    let mut branches = checkout.branches_hit(&selection, NEWEST_BRANCHES).unwrap_or_else(|error| {
        warnings.push(format!("the branches that it hits are unknown ({error})"));
        Vec::new()
    });
    branches.retain(|branch| branch.worktree.as_deref() != Some(checkout.root()));
    branches
}

pub fn render_branches(out: &mut Lines, branches: &[BranchInFlight]) {
    for BranchInFlight { name, worktree, commit, flags } in branches {
        let place = worktree.as_ref().map(|root| format!(" in {}", root.display()));
        let about = format!(
            "{}, by {}: {}",
            place.unwrap_or_default(),
            commit.author,
            counted(flags.len(), "flag")
        );
        out.spans(&[(PLAIN, "  "), (BOLD, name), (PLAIN, &about)]);
        let mut paths: Vec<_> = flags.iter().map(|flag| &flag.path).collect();
        paths.dedup();
        for line in by_folder(paths) {
            out.line(format!("    {line}"));
        }
    }
}
