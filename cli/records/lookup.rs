//! From what a person types to one decision, and from things to their names.

use forewarn_core::text::{clipped, counted, shell_word};
use forewarn_core::{Checkout, Decision, DecisionId, DecisionSet, Source, Status, ops};

use super::summary;
use crate::failure::Failure;

const MAX_CANDIDATES: usize = 10;

/// The one decision that an id, a `source:id` or a piece of its text names.
pub fn resolve<'a>(decision_set: &'a DecisionSet, typed: &str) -> Result<&'a Decision, Failure> {
    resolve_preferring(decision_set, typed, |_| true)
}

/// As [`resolve`]; a phrase that fits an old and a current decision means the current one.
pub fn resolve_in_force<'a>(
    decision_set: &'a DecisionSet,
    typed: &str,
) -> Result<&'a Decision, Failure> {
    let is_active = |decision: &Decision| decision.status == Status::Active;
    let mut found = decision_set.find(typed).into_iter().filter(|one| is_active(one)).rev();
    // Whatever is done to one twin is done to all.
    if let Some(last) = found.next()
        && found.all(|one| ops::twins(decision_set, last).any(|twin| twin == one))
    {
        return Ok(last);
    }
    resolve_preferring(decision_set, typed, is_active)
}

/// As [`resolve`]; where several decisions fit, only the `preferred` ones count.
pub fn resolve_preferring<'a>(
    decision_set: &'a DecisionSet,
    typed: &str,
    preferred: impl Fn(&Decision) -> bool,
) -> Result<&'a Decision, Failure> {
    let mut found = decision_set.find(typed);
    if found.iter().any(|decision| preferred(decision)) {
        found.retain(|decision| preferred(decision));
    }
    let shown = clipped(typed, 80);
    let failure = match found[..] {
        [only] => return Ok(only),
        [] if decision_set.decisions.is_empty() => {
            Failure::new(format!("no decision matches \"{shown}\""))
                .with_hint("none is recorded yet; add one with `forewarn decide`")
        }
        [] => Failure::new(format!("no decision matches \"{shown}\"; the closest are:"))
            .with_details(candidates(&by_likeness(decision_set, typed, preferred)))
            .with_hint("give an id, or a piece of the text; `forewarn list --all` shows them all"),
        _ => Failure::new(format!("\"{shown}\" matches {}:", counted(found.len(), "decision")))
            .with_details(candidates(&found))
            .with_hint("give one of these ids"),
    };
    Err(failure)
}

/// How to name a decision in a command that we suggest.
pub fn reference(source: Source, id: &DecisionId) -> String {
    shell_word(&id.reference(source)).into_owned()
}

/// The main work tree's folder name, which is the same from every worktree.
pub fn repository_name(checkout: &Checkout) -> String {
    let root = checkout.repo().main_root().unwrap_or_else(|| checkout.root().to_owned());
    root.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn candidates(decisions: &[&Decision]) -> Vec<String> {
    let rest = decisions.len().saturating_sub(MAX_CANDIDATES);
    let listed = decisions.iter().take(MAX_CANDIDATES).map(|decision| summary(decision));
    listed.chain((rest > 0).then(|| format!("and {rest} more"))).collect()
}

/// Those first that share the most words with `typed`, then the most of their id, then the newest.
fn by_likeness<'a>(
    decision_set: &'a DecisionSet,
    typed: &str,
    preferred: impl Fn(&Decision) -> bool,
) -> Vec<&'a Decision> {
    let typed = typed.to_lowercase();
    let mut all: Vec<&Decision> = decision_set.decisions.iter().collect();
    all.sort_by_cached_key(|decision| {
        let text = decision.text.to_lowercase();
        let words = typed.split_whitespace().filter(|word| word.len() > 2 && text.contains(word));
        let letters = decision.id.as_str().chars().zip(typed.chars()).filter(|(a, b)| a == b);
        std::cmp::Reverse((words.count(), letters.count(), preferred(decision), decision.at))
    });
    all
}
