//! How a record stands to those before and after it, in a line each.

use std::collections::HashMap;

use forewarn_core::{Decision, DecisionId, DecisionSet, Source, Status};
use maud::{Markup, html};

use super::parts::{code, link, mention};

pub struct Ties<'a> {
    decision_set: &'a DecisionSet,
    /// The proposals against each decision.
    challengers: HashMap<(Source, &'a DecisionId), Vec<&'a Decision>>,
}

impl<'a> Ties<'a> {
    pub fn new(decision_set: &'a DecisionSet) -> Self {
        let mut challengers: HashMap<_, Vec<_>> = HashMap::new();
        for proposal in decision_set.with_status(Status::Proposed) {
            for old in proposal.supersedes.iter().chain(proposal.revises()) {
                challengers.entry((proposal.source.id_space(), old)).or_default().push(proposal);
            }
        }
        Self { decision_set, challengers }
    }

    pub fn of(&self, decision: &'a Decision) -> Markup {
        let (verb, scope_verb) = match decision.status {
            Status::Proposed => ("would replace", "would change"),
            Status::Rejected => ("would have replaced", "would have changed"),
            _ => ("replaced", "changed"),
        };
        let (same, mut others): (Vec<_>, Vec<_>) =
            self.decision_set.replaced_by(decision).partition(|old| old.says_the_same_as(decision));
        // A rule that was only re-scoped still stands in place of what it replaced before.
        let mut earlier = same.first().copied().filter(|_| decision.status == Status::Active);
        while let Some(step) = earlier.take() {
            for old in self
                .decision_set
                .replaced_by(step)
                .filter(|old| old.superseded_by.contains(&step.id))
            {
                if old.says_the_same_as(step) { earlier = Some(old) } else { others.push(old) }
            }
        }
        let challengers = self.challengers.get(&(decision.source.id_space(), &decision.id));
        let revised = decision.revises().iter();
        let revised = revised.filter_map(|id| self.decision_set.get(decision.source, id));
        html! {
            @for old in revised { span.tie { "applies to " (mention(old)) } }
            @for old in same {
                span.tie {
                    @if old.scope == decision.scope {
                        "restates " (link(old.source, &old.id, old.id.as_str()))
                    } @else {
                        (scope_verb) " only " (link(old.source, &old.id, "the scope")) ", from "
                        (scope(old)) " to " (scope(decision))
                    }
                }
            }
            @for old in others {
                span.tie { (verb) " " @if decision.status.has_bound() { s { (mention(old)) } } @else { (mention(old)) } }
            }
            @for proposal in challengers.into_iter().flatten() {
                span.tie { "a proposal would change it: " (mention(proposal)) }
            }
        }
    }
}

pub fn scope(decision: &Decision) -> Markup {
    if decision.scope.is_empty() {
        html! { "no file" }
    } else {
        code(&decision.scope.to_string())
    }
}
