//! The lines that a dry run shows. Configs hold keys, so the user's own lines are never among them.

use std::collections::HashSet;

const HIDDEN: &str = "… (a line of yours, whose content stays)";

/// A unified diff without context. `ours` is the text of the parts that are added or removed.
///
/// A neighbour of our entries changes too, when it gains a comma or a one-line object is spread.
/// Such a line is known by a word that is on both sides and is not ours.
pub fn diff(old: &str, new: &str, ours: &str) -> String {
    let diff = similar::TextDiff::from_lines(old, new).unified_diff().context_radius(0).to_string();
    let side = |sign| -> HashSet<&str> {
        diff.lines().filter(|line| line.starts_with(sign)).flat_map(words).collect()
    };
    let theirs = &(&side('-') & &side('+')) - &words(ours).collect();
    let shown = |line: &str| match line.chars().next() {
        Some(sign @ ('-' | '+')) if words(line).any(|word| theirs.contains(word)) => {
            format!("{sign}{HIDDEN}\n")
        }
        _ => format!("{line}\n"),
    };
    diff.lines().map(shown).collect()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}
