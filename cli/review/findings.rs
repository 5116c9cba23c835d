//! What is wrong with the records, in words and with the next step.

use forewarn_core::analysis::{self, Check, DeadEntry, Lint, OutdatedCitation};
use forewarn_core::text::{clipped, counted};
use forewarn_core::{Checkout, Decision, RepoPath, Scope, Status};
use schemars::JsonSchema;
use serde::Serialize;

use super::path_arguments;
use crate::failure::Failure;
use crate::records::{problems_beyond_the_decision_set, reference};

const MAX_QUOTE: usize = 80;

#[derive(Serialize, JsonSchema)]
pub struct Worded {
    #[serde(flatten)]
    pub lint: Lint,
    pub message: String,
    pub details: Vec<String>,
    /// The next step.
    pub fix: Option<String>,
}

/// Every finding, errors first.
pub fn findings(checkout: &Checkout) -> Result<Vec<Worded>, Failure> {
    let found = analysis::lint(checkout, &problems_beyond_the_decision_set(checkout)?)?;
    let here = checkout.path(".".as_ref())?;
    Ok(found.into_iter().map(|lint| worded(lint, &here)).collect())
}

fn worded(lint: Lint, here: &RepoPath) -> Worded {
    let (message, details, fix) = match &lint.check {
        Check::Record { problem } => {
            (problem.to_string(), Vec::new(), problem.fix.as_ref().map(ToString::to_string))
        }
        Check::DeadScope { decision, entries, suggested_scope } => {
            let is_whole = entries.len() == decision.scope.entries().count();
            let part = if is_whole { "the scope" } else { "part of the scope" };
            let are_symbols = entries.iter().all(|one| Scope::split_symbol(&one.entry).is_some());
            let sought = if are_symbols { "definition" } else { "file" };
            let message =
                format!("{}{part} of {} matches no {sought}", place(decision), named(decision));
            (
                message,
                entries.iter().map(whereabouts).collect(),
                Some(rescope(decision, suggested_scope, here)),
            )
        }
        Check::BroadScope { decision, covered, tracked } => (
            format!("{}{} covers {covered} of {tracked} files", place(decision), named(decision)),
            vec!["reversing it would flag them all".to_owned()],
            Some(rescope(decision, &[], here)),
        ),
        Check::OutdatedCitation(OutdatedCitation { location, decision, successors }) => (
            format!("{location}: this cites {}, which is superseded", named(decision)),
            successors.iter().map(|one| format!("now: {}", named(one))).collect(),
            Some("check the code against what is in force, and cite that".to_owned()),
        ),
        Check::OldProposal { id, source, text, days } => (
            format!("proposal {id} \"{}\" has waited {days} days", clipped(text, MAX_QUOTE)),
            Vec::new(),
            Some(format!("forewarn ratify {0}, or forewarn reject {0}", reference(*source, id))),
        ),
    };
    Worded { lint, message, details, fix }
}

fn place(decision: &Decision) -> String {
    decision.location.as_ref().map(|location| format!("{location}: ")).unwrap_or_default()
}

fn named(decision: &Decision) -> String {
    format!("{} \"{}\"", decision.id, clipped(&decision.text, MAX_QUOTE))
}

fn whereabouts(dead: &DeadEntry) -> String {
    match (dead.moved_to.is_empty(), dead.deleted_in) {
        (false, _) => format!("{} moved to {}", dead.entry, dead.moved_to.join(", ")),
        (true, Some(commit)) => format!("{} was deleted in {}", dead.entry, commit.short()),
        (true, None) => {
            let nearest = dead.nearest.as_ref().map(|path| format!("; the nearest path is {path}"));
            let nearest = nearest.unwrap_or_default();
            format!("{} is not there, and git knows of no move{nearest}", dead.entry)
        }
    }
}

fn rescope(decision: &Decision, scope: &[String], here: &RepoPath) -> String {
    let name = reference(decision.source, &decision.id);
    let paths = path_arguments(scope.iter().map(String::as_str), here);
    let paths = if paths.is_empty() { "PATH..." } else { &paths };
    match (decision.source.is_ledger(), decision.status) {
        (true, Status::Proposed) => {
            format!("forewarn reject {name}, and propose it with --scope {paths}")
        }
        (true, _) => format!("forewarn reverse {name} --scope {paths}"),
        (false, _) => format!("forewarn scope {name} {paths}"),
    }
}

/// How many records wait for a scope. Whoever wrote a ledger row was asked for one.
pub fn governing_nothing(checkout: &Checkout) -> Result<usize, Failure> {
    let idle = checkout.readable_decision_set()?.governing_nothing();
    Ok(idle.filter(|one| !one.source.is_ledger()).count())
}

pub fn govern_no_file(count: usize) -> String {
    format!(
        "{} {} no file",
        counted(count, "record"),
        if count == 1 { "governs" } else { "govern" }
    )
}
