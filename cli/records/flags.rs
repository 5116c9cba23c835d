//! Flags as text, grouped by reversal.

use std::collections::HashMap;

use forewarn_core::staleness::{Cited, Flag, Report, Selection};
use forewarn_core::text::{clipped, counted};
use forewarn_core::{Checkout, RepoPath};

use super::reference;
use crate::failure::Failure;
use crate::ui::{BAD, BOLD, DIM, Lines, NOTABLE, PLAIN};

const MAX_QUOTED: usize = 400;

/// The flags within `paths`, or anywhere, on files with uncommitted changes too. Where the history
/// cannot tell, there is a warning instead: the command's own work is done and should not fail.
pub fn all_flags(
    checkout: &Checkout,
    paths: &[RepoPath],
    warnings: &mut Vec<String>,
) -> Option<Report> {
    let selection =
        Selection { within: paths.to_vec(), include_uncommitted: true, ..Selection::default() };
    let unknown = |error| {
        let Failure { cause, hint, .. } = Failure::from(error);
        warnings.push(format!("flags are unknown ({cause}); {}", hint.unwrap_or_default()));
    };
    checkout.stale(&selection).map_err(unknown).ok()
}

/// Each reversal with its old and new text, its files, and the commands that settle them.
/// Writes nothing if both lists are empty.
pub fn render_flags(out: &mut Lines, flags: &[Flag], behind: &[Flag]) {
    let mut groups: Vec<(&Flag, [Vec<&RepoPath>; 2])> = Vec::new();
    let mut positions = HashMap::new();
    for (list, flag) in [flags, behind]
        .into_iter()
        .enumerate()
        .flat_map(|(list, flags)| flags.iter().map(move |flag| (list, flag)))
    {
        let key = (flag.now.source, &flag.was.id, &flag.now.id);
        let position = *positions.entry(key).or_insert(groups.len());
        if position == groups.len() {
            groups.push((flag, Default::default()));
        }
        groups[position].1[list].push(&flag.path);
    }
    for (index, (flag, [flagged, behind])) in groups.iter().enumerate() {
        if index > 0 {
            out.blank();
        }
        render_cited(out, "was: ", &flag.was);
        render_cited(out, "now: ", &flag.now);
        for path in flagged {
            out.spans(&[(BAD, "  flagged  "), (PLAIN, path.as_str())]);
        }
        for path in behind {
            out.spans(&[(NOTABLE, "  behind   "), (PLAIN, path.as_str())]);
        }
        if !flagged.is_empty() {
            render_next_steps(out, &flag.now);
        }
        if !behind.is_empty() {
            out.styled(DIM, "  What is behind is settled on the default branch: merge that first.");
        }
    }
}

/// One end of a reversal, after `label`.
pub fn render_cited(out: &mut Lines, label: &str, cited: &Cited) {
    let id = format!(" ({})", cited.id);
    out.spans(&[(BOLD, label), (PLAIN, &clipped(&cited.text, MAX_QUOTED)), (DIM, &id)]);
}

fn render_next_steps(out: &mut Lines, now: &Cited) {
    let name = reference(now.source, &now.id);
    out.styled(DIM, "  Fix and commit each file that breaks the new rule. For those that hold:");
    out.line(format!("    forewarn validate {name} PATH..."));
}

/// Flags that adopting forewarn or a scope has raised, and the one command that accepts them.
pub fn render_baseline(out: &mut Lines, flags: &[Flag]) {
    if flags.is_empty() {
        return;
    }
    out.blank();
    render_flags(out, flags, &[]);
    out.blank();
    out.line(format!("To accept {} as a baseline:", counted(flags.len(), "flag")));
    out.line("  forewarn validate --all --note baseline");
}
