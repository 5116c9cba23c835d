//! Giving a decision its patterns, and words that could serve as one.

use std::collections::HashSet;

use forewarn_syntax::{CodePattern, LANGUAGES, Language};
use schemars::JsonSchema;
use serde::Serialize;

use super::RecordError;
use crate::text::clipped;
use crate::{Checkout, Decision, Pattern, PatternKind, Result, Scope, symbols};

const MAX_SUGGESTED: usize = 3;
const MAX_TRIED: usize = 50;
/// What follows one of these is what a rule is against.
const NEGATIONS: &str = "not no never instead rather without avoid";
const FILLER: &str = "all and any are but can each every for from has have into its may must only \
    our over per shall should than that the their them then they this through use used uses using \
    via when where which will with";

/// The patterns to record.
#[derive(Clone, Debug, Default)]
pub struct Forbid {
    /// Those to add.
    pub patterns: Vec<Pattern>,
    /// Whether they take the place of those that the decision has, which are otherwise kept.
    pub replace: bool,
}

impl Forbid {
    /// Whether it leaves the patterns as they are.
    pub fn is_empty(&self) -> bool {
        self.patterns.is_empty() && !self.replace
    }

    /// Gives `decision` these, and those of the records that it only re-scopes.
    pub(super) fn apply(
        &self,
        checkout: &Checkout,
        decision: &mut Decision,
        replaced: &[&Decision],
    ) -> Result<(), RecordError> {
        let rescoped = replaced.iter().filter(|old| old.says_the_same_as(decision));
        let kept: Vec<_> = rescoped.flat_map(|old| old.patterns.clone()).collect();
        if !self.replace {
            decision.forbid(kept);
        } else if !kept.is_empty() {
            decision.details.insert(Decision::OWN_PATTERNS.to_owned(), "true".to_owned());
        }
        self.check(checkout, decision)?;
        decision.forbid(self.patterns.iter().cloned());
        Ok(())
    }

    /// Refuses what could not work as a pattern of `decision`.
    pub fn check(&self, checkout: &Checkout, decision: &Decision) -> Result<(), RecordError> {
        let kept =
            decision.patterns.iter().filter(|old| !self.replace && !self.patterns.contains(old));
        let all: Vec<_> = kept.chain(&self.patterns).cloned().collect();
        if let Some(fault) = Pattern::fault_among(&all) {
            return Err(RecordError::BadPattern(fault));
        }
        for Pattern { text, .. } in self.patterns.iter().filter(|one| one.kind == PatternKind::Code)
        {
            let languages = languages_in(checkout, &decision.scope)?;
            let names: Vec<_> = languages.iter().map(|language| language.name).collect();
            let fault = if languages.is_empty() {
                format!("no file in the scope can be parsed; {}", symbols::languages())
            } else if languages.iter().all(|language| CodePattern::new(language, text).is_none()) {
                format!(
                    "it is not one whole expression, statement or definition in {}",
                    names.join(" or ")
                )
            } else {
                continue;
            };
            return Err(RecordError::BadPattern(format!(
                "cannot use the pattern `{}`: {fault}",
                clipped(text, 60)
            )));
        }
        Ok(())
    }
}

/// Those of the files in `scope` or, while it has none, those that its entries allow.
fn languages_in(checkout: &Checkout, scope: &Scope) -> Result<Vec<&'static Language>> {
    let mut names: Vec<_> =
        super::coverage(checkout, scope)?.files.iter().map(ToString::to_string).collect();
    let has_no_files = names.is_empty();
    names.extend(scope.entries().filter_map(Scope::without_braces).flatten());
    let is_open = |name: &String| {
        name.ends_with('*')
            || !name.rsplit('/').take(1).any(|last| last.contains('.'))
            || name == "."
    };
    let is_any = has_no_files && (names.is_empty() || names.iter().any(is_open));
    let files =
        names.iter().map(|name| Scope::split_symbol(name).map_or(name.as_str(), |(file, _)| file));
    let found: HashSet<_> = files.filter_map(Language::of).map(|language| language.name).collect();
    Ok(LANGUAGES.iter().filter(|language| is_any || found.contains(language.name)).collect())
}

/// A word of a replaced rule that its files hold.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Word {
    /// As a `--forbid` would take it.
    pub word: String,
    /// How many files in scope hold it.
    pub files: usize,
}

/// Up to three words that the rules which `reversal` replaces are for, and that it is not for.
/// Those in the most files come first. Only a person can tell whether one marks the old way.
pub fn suggest_words(checkout: &Checkout, reversal: &Decision) -> Result<Vec<Word>> {
    let replaced = checkout.decision_set()?.replaced_by(reversal);
    let mut seen: Vec<_> = favoured(&reversal.text).map(str::to_lowercase).collect();
    let mut patterns = Vec::new();
    for word in replaced.flat_map(|old| favoured(&old.text)) {
        let lower = word.to_lowercase();
        if word.len() > 2
            && !FILLER.split(' ').any(|filler| filler == lower)
            && !seen.contains(&lower)
        {
            // Prose has `Moment` and `JWT` where code has `moment` and `jwt`.
            let spellings = [word].into_iter().chain((lower != word).then_some(lower.as_str()));
            patterns.extend(spellings.map(|word| Pattern::new(PatternKind::Text, word)));
            seen.push(lower);
        }
    }
    patterns.retain(|pattern| pattern.fault().is_none());
    patterns.truncate(MAX_TRIED);
    let counts = checkout.count_matching(&reversal.scope, &patterns)?;
    let found = patterns.into_iter().zip(counts).filter(|(_, files)| *files > 0);
    let mut words: Vec<_> =
        found.map(|(pattern, files)| Word { word: pattern.text, files }).collect();
    words.sort_by_key(|word| std::cmp::Reverse(word.files));
    words.truncate(MAX_SUGGESTED);
    Ok(words)
}

/// The words of each sentence up to its first negation.
fn favoured(text: &str) -> impl Iterator<Item = &str> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    text.split([';', '\n']).flat_map(|part| part.split(". ")).flat_map(move |sentence| {
        let words =
            sentence.split(move |c| !is_word(c) && c != '-').map(|word| word.trim_matches('-'));
        words.take_while(|word| !NEGATIONS.split(' ').any(|not| not.eq_ignore_ascii_case(word)))
    })
}
