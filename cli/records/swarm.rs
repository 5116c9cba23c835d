//! The verdicts of parallel worktrees on the same hypotheses.

use std::collections::HashMap;
use std::path::PathBuf;

use forewarn_core::git::ObjectId;
use forewarn_core::trailers::{Commitment, Outcome};
use forewarn_core::{Checkout, Result};
use schemars::JsonSchema;
use serde::Serialize;

/// A column per worktree and a row per hypothesis.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Swarm {
    /// The main worktree first.
    pub worktrees: Vec<Column>,
    /// Contradictions first, then in the order met.
    pub hypotheses: Vec<SwarmRow>,
}

/// One worktree.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Column {
    /// Its branch or, if HEAD is detached, its folder's name.
    pub name: String,
    /// Its top folder.
    pub path: PathBuf,
    /// The commit that it was read from.
    pub head: Option<ObjectId>,
}

/// One hypothesis, matched across worktrees by slug.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(rename = "Row")]
pub struct SwarmRow {
    /// Its slug.
    pub slug: String,
    /// What it claims.
    pub text: String,
    /// The commit that opened it, from which an alternative can branch.
    pub commit: ObjectId,
    /// One per worktree; null where that lacks the slug.
    pub verdicts: Vec<Option<HypothesisStatus>>,
    /// Whether one worktree or merged branch confirmed it and another refuted it.
    pub contradiction: bool,
}

/// Where a hypothesis stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "Standing")]
pub enum HypothesisStatus {
    /// It awaits a verdict.
    Open,
    /// It was replaced or closed with no verdict.
    Closed,
    /// Merged branches gave opposite verdicts.
    Contradiction,
    /// It has this verdict.
    #[serde(untagged)]
    Judged(Outcome),
}

impl HypothesisStatus {
    /// Where `hypothesis` stands.
    pub fn of(hypothesis: &Commitment) -> Self {
        if hypothesis.contradiction {
            return Self::Contradiction;
        }
        let unjudged = if hypothesis.is_active() { Self::Open } else { Self::Closed };
        hypothesis.outcome.map_or(unjudged, Self::Judged)
    }

    /// The word used in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Open => "open",
            Self::Closed => "closed",
            Self::Contradiction => "contradiction",
            Self::Judged(outcome) => outcome.name(),
        }
    }
}

impl Swarm {
    /// Reads each worktree from its own HEAD.
    pub fn of(checkout: &Checkout) -> Result<Self> {
        let worktrees = checkout.repo().worktrees()?;
        let (mut rows, mut places) = (Vec::new(), HashMap::new());
        for (column, worktree) in worktrees.iter().enumerate() {
            let trail = checkout.trail_at(worktree.head)?;
            for hypothesis in trail.commitments.iter().filter(|one| one.is_hypothesis()) {
                let place = *places.entry(hypothesis.slug().to_owned()).or_insert(rows.len());
                if place == rows.len() {
                    rows.push(SwarmRow {
                        slug: hypothesis.slug().to_owned(),
                        text: hypothesis.decision.text.clone(),
                        commit: hypothesis.commit,
                        verdicts: vec![None; worktrees.len()],
                        contradiction: false,
                    });
                }
                rows[place].verdicts[column] = Some(HypothesisStatus::of(hypothesis));
            }
        }
        for row in &mut rows {
            let has = |outcome| row.verdicts.contains(&Some(HypothesisStatus::Judged(outcome)));
            row.contradiction = (has(Outcome::Confirmed) && has(Outcome::Refuted))
                || row.verdicts.contains(&Some(HypothesisStatus::Contradiction));
        }
        rows.sort_by_key(|row| !row.contradiction);
        let columns = worktrees.into_iter().map(|worktree| {
            let folder = worktree.root.file_name().unwrap_or_default().to_string_lossy();
            let name = worktree.branch.unwrap_or_else(|| folder.into_owned());
            Column { name, path: worktree.root, head: worktree.head }
        });
        Ok(Self { worktrees: columns.collect(), hypotheses: rows })
    }
}
