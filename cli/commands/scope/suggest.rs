//! `scope --suggest`.

use forewarn_core::text::counted;
use forewarn_core::{Checkout, Decision, RepoPath, ops, settings};
use forewarn_formats::scopes::{self, ScopeProposal};
use schemars::JsonSchema;
use serde::Serialize;

use crate::failure::Failure;
use crate::records::{self, Warned};
use crate::ui::{DIM, Lines, Render};

const MAX_ENTRIES: usize = 8;

/// Scopes for the records that govern nothing.
#[derive(Serialize, JsonSchema)]
pub struct Suggested {
    suggestions: Vec<ScopeProposal>,
    /// Whether they were written to the settings.
    accepted: bool,
    /// The records that govern nothing, and that nothing ties to a file.
    without_evidence: Vec<Decision>,
}

impl Render for Suggested {
    fn render(&self, out: &mut Lines) {
        for one in &self.suggestions {
            out.line(records::summary(&one.decision));
            let entries: Vec<&str> = one.scope.entries().collect();
            let (shown, rest) = entries.split_at(entries.len().min(MAX_ENTRIES));
            let rest =
                if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
            out.line(format!(
                "  scope: {}{rest} ({})",
                shown.join(", "),
                counted(one.covered, "file")
            ));
            let evidence: [(&str, &[RepoPath]); 3] = [
                ("cited in", &one.citing),
                ("names", &one.named),
                ("committed with", &one.committed_with),
            ];
            let evidence = evidence.iter().filter(|(_, files)| !files.is_empty());
            let evidence =
                evidence.map(|(how, files)| format!("{how} {}", counted(files.len(), "file")));
            out.styled(DIM, format!("  {}", evidence.collect::<Vec<_>>().join("; ")));
            if !self.accepted {
                let name = records::reference(one.decision.source, &one.decision.id);
                out.line(format!("  accept: forewarn scope {name} --suggest --accept"));
            }
            out.blank();
        }
        let (count, left) = (self.suggestions.len(), self.without_evidence.len());
        match (count, self.accepted) {
            (0, _) if left == 0 => {
                out.line("Nothing to suggest: no such record in force lacks a scope.");
            }
            (0, _) => {}
            (_, true) => out.line(format!(
                "Gave {} a scope. Commit {} to share it.",
                counted(count, "record"),
                settings::PATH
            )),
            (_, false) => out.line("Accept them all with `forewarn scope --suggest --accept`."),
        }
        if left > 0 {
            out.line(format!(
                "Nothing ties {} to a file. Use `forewarn scope ID PATH...`.",
                counted(left, "record")
            ));
        }
    }
}

pub fn answer(
    checkout: &Checkout,
    reference: Option<&str>,
    accept: bool,
) -> Result<Warned<Suggested>, Failure> {
    let set = checkout.decision_set()?;
    let only = reference.map(|reference| records::resolve_in_force(set, reference)).transpose()?;
    let is_same =
        |one: &Decision, other: &Decision| (one.source, &one.id) == (other.source, &other.id);
    let is_asked_for = |one: &Decision| only.is_none_or(|only| is_same(one, only));
    let mut suggestions = scopes::propose(checkout)?;
    suggestions.retain(|one| is_asked_for(&one.decision));
    for one in suggestions.iter().filter(|_| accept) {
        ops::give_scope(checkout, &one.decision, &one.scope, ops::Approval::OfTheCaller)?;
    }
    let left = set.governing_nothing().filter(|one| {
        is_asked_for(one)
            && !one.source.is_ledger()
            && !suggestions.iter().any(|other| is_same(one, &other.decision))
    });
    let without_evidence = left.cloned().collect();
    Warned::new(checkout, Suggested { suggestions, accepted: accept, without_evidence }, Vec::new())
}
