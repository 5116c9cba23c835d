//! Flags as text, grouped by reversal.

use std::collections::{HashMap, HashSet};

use forewarn_core::settings::Guard;
use forewarn_core::staleness::{Cited, Flag, Report, Selection};
use forewarn_core::text::{clipped, counted};
use forewarn_core::{Checkout, Decision, Environment, RepoPath, Source};

use super::folders::MAX_LISTED;
use super::patterns::with_lines;
use super::{by_folder, reference};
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
    flags_of(checkout, Selection { within: paths.to_vec(), ..Selection::default() }, warnings)
}

fn flags_of(
    checkout: &Checkout,
    selection: Selection,
    warnings: &mut Vec<String>,
) -> Option<Report> {
    let unknown = |error| {
        let Failure { cause, hint, .. } = Failure::from(error);
        warnings.push(format!("flags are unknown ({cause}); {}", hint.unwrap_or_default()));
    };
    checkout.stale(&Selection { include_uncommitted: true, ..selection }).map_err(unknown).ok()
}

/// What `FOREWARN_GUARD` puts in the place of the setting `guard`.
pub fn chosen_guard(environment: &Environment) -> Result<Option<Guard>, Failure> {
    let parse = |typed: &str| {
        serde_json::from_value(typed.trim().to_lowercase().into()).map_err(|_| {
            Failure::new(format!("FOREWARN_GUARD is set to {typed}"))
                .with_hint("set it to changed, all or warn")
        })
    };
    environment.option("GUARD").map(parse).transpose()
}

/// Brings in the requests that the selected files were squashed from. Returns any warning.
pub fn fetch_requests(checkout: &Checkout, selection: &Selection) -> Vec<String> {
    // An error in the history is for the command's own question to report.
    let cause = checkout.fetch_requests(selection).ok().flatten();
    Vec::from_iter(cause.map(|cause| {
        format!("could not fetch the commits of merged requests ({cause}), so each is assumed to have known")
    }))
}

/// As [`all_flags`], for the flags that cite one of `decisions` as the rule now.
pub fn flags_against(
    checkout: &Checkout,
    decisions: &[&Decision],
    warnings: &mut Vec<String>,
) -> Option<Vec<Flag>> {
    if decisions.is_empty() {
        return Some(Vec::new());
    }
    let leading_to = decisions.iter().map(|one| one.id.clone()).collect();
    let selection = Selection { leading_to, ..Selection::default() };
    let mut flags = flags_of(checkout, selection, warnings)?.flags;
    // Two sources may use the same id.
    let wanted: HashSet<_> = decisions.iter().map(|one| (one.source, &one.id)).collect();
    flags.retain(|flag| wanted.contains(&(flag.now.source, &flag.now.id)));
    Some(flags)
}

/// Each reversal with its old and new text, its files, and the commands that settle them.
/// Many files are summed up by folder. Writes nothing if both lists are empty.
pub fn render_flags(out: &mut Lines, flags: &[Flag], behind: &[Flag]) {
    render_groups(out, flags, behind, true);
}

/// As [`render_flags`], naming every file.
pub fn render_each_flag(out: &mut Lines, flags: &[Flag], behind: &[Flag]) {
    render_groups(out, flags, behind, false);
}

fn render_groups(out: &mut Lines, flags: &[Flag], behind: &[Flag], sums_up: bool) {
    for (index, Group { first: flag, flagged, behind }) in grouped(flags, behind).iter().enumerate()
    {
        if index > 0 {
            out.blank();
        }
        if flag.was != flag.now {
            render_cited(out, "was: ", &flag.was);
        }
        render_cited(out, "now: ", &flag.now);
        for (label, paths) in [((BAD, "  flagged  "), flagged), ((NOTABLE, "  behind   "), behind)]
        {
            let lines = if sums_up && paths.len() > MAX_LISTED {
                by_folder(paths.iter().map(|flag| &flag.path))
            } else {
                paths.iter().copied().map(with_lines).collect()
            };
            for line in lines {
                out.spans(&[label, (PLAIN, &line)]);
            }
        }
        if sums_up && flagged.len().max(behind.len()) > MAX_LISTED {
            out.styled(DIM, "  `forewarn stale FOLDER` names each file.");
        }
        if !flag.lines.is_empty() {
            let name = reference(flag.now.source, &flag.now.id);
            out.styled(DIM, format!("  Change those lines. To keep one, write `forewarn:allow {name}` on it or above it;"));
            out.styled(DIM, "  to keep all that a file has now:");
            out.line(format!("    forewarn validate {name} PATH..."));
        } else if !flagged.is_empty() {
            render_next_steps(out, &flag.now, None);
        }
        if !behind.is_empty() {
            out.styled(DIM, "  What is behind is settled on the default branch: merge that first.");
        }
    }
}

/// The files under one reversal.
struct Group<'a> {
    first: &'a Flag,
    flagged: Vec<&'a Flag>,
    behind: Vec<&'a Flag>,
}

/// In the order in which the reversals first come up.
fn grouped<'a>(flags: &'a [Flag], behind: &'a [Flag]) -> Vec<Group<'a>> {
    let (mut groups, mut positions) = (Vec::new(), HashMap::new());
    for (index, flag) in flags.iter().chain(behind).enumerate() {
        let key = (flag.now.source, &flag.was.id, &flag.now.id);
        let position = *positions.entry(key).or_insert_with(|| {
            groups.push(Group { first: flag, flagged: Vec::new(), behind: Vec::new() });
            groups.len() - 1
        });
        let group = &mut groups[position];
        let list = if index < flags.len() { &mut group.flagged } else { &mut group.behind };
        list.push(flag);
    }
    groups
}

/// One end of a reversal, after `label`.
pub fn render_cited(out: &mut Lines, label: &str, cited: &Cited) {
    let (text, id) = (clipped(&cited.text, MAX_QUOTED), format!(" ({})", cited.id));
    let private = if cited.source == Source::Private { " [private]" } else { "" };
    out.spans(&[(BOLD, label), (PLAIN, &text), (DIM, &id), (NOTABLE, private)]);
}

/// How to settle the flags of `now` on any file, or on the one that `typed` names in a command.
pub fn render_next_steps(out: &mut Lines, now: &Cited, typed: Option<&str>) {
    if let Some(origin) = &now.origin {
        out.styled(NOTABLE, format!("  The reversal is on {origin}, and this branch lacks it."));
        out.styled(
            DIM,
            "  Merge it before you commit a fix. Or, once a file holds and is committed:",
        );
    } else if typed.is_some() {
        out.styled(DIM, "  Fix and commit the file if it breaks the new rule. If it holds:");
    } else {
        out.styled(
            DIM,
            "  Fix and commit each file that breaks the new rule. For those that hold:",
        );
    }
    let (name, paths) = (reference(now.source, &now.id), typed.unwrap_or("PATH..."));
    out.line(format!("    forewarn validate {name} {paths}"));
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
