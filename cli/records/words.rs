//! Words of a replaced rule that could serve as a pattern.

use forewarn_core::text::{counted, shell_word};
use forewarn_core::{Checkout, Decision, Pattern, PatternKind, Result};
use schemars::JsonSchema;
use serde::Serialize;

use super::reference;
use crate::ui::Lines;

const MAX_SUGGESTED: usize = 3;
const MAX_TRIED: usize = 50;
/// What follows one of these is what a rule is against.
const NEGATIONS: &str = "not no never instead rather without avoid";
const FILLER: &str = "all and any are but can each every for from has have into its may must only \
    our over per shall should than that the their them then they this through use used uses using \
    via when where which will with";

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

/// Words that could narrow the flags of `reversal`.
pub fn render_words(out: &mut Lines, reversal: &Decision, words: &[Word], is_recorded: bool) {
    let Some(first) = words.first() else { return };
    out.blank();
    out.line(
        "With a pattern, only the files that hold the old way are flagged. From the old rule:",
    );
    for Word { word, files } in words {
        out.line(format!("  {word}  in {}", counted(*files, "file")));
    }
    let option = format!("--forbid {}", shell_word(&first.word));
    out.line(if is_recorded {
        format!(
            "If one marks it: forewarn scope {} {option}",
            reference(reversal.source, &reversal.id)
        )
    } else {
        format!("If one marks it, add it as in {option}")
    });
}
