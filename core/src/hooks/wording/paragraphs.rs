//! The words for one topic.

use super::quoting::{bounded, cited, fitting, listed, minute, quoted, reference, word};
use super::{Frame, Writer, unsigned};
use crate::analysis::Related;
use crate::hooks::breaches::Breach;
use crate::hooks::topics::{Reversal, Topic};
use crate::staleness::{Reversed, Verdict};
use crate::text::counted;
use crate::{Decision, Problem, RepoPath, Scope, Status};

const RULE_BYTES: usize = 700;
const ASIDE_BYTES: usize = 400;
const MAX_SUCCESSORS: usize = 3;
const MAX_LINES: usize = 5;

impl Writer<'_> {
    /// The lines for `topic`, and the command that the notice should end with.
    pub(super) fn paragraph(
        &self,
        topic: &Topic<'_>,
        previous: Option<&Topic<'_>>,
        frame: Frame,
    ) -> (String, Option<String>) {
        let paragraph = match (topic, previous) {
            (Topic::Reversal(reversal), Some(Topic::Breach(one)))
                if one.decision == reversal.line().now =>
            {
                let was = format!("  It replaces: {}", cited(&reversal.line().was, ASIDE_BYTES));
                [was].into_iter().chain(provenance(reversal.line())).collect::<Vec<_>>().join("\n")
            }
            (Topic::Reversal(reversal), _) => {
                return (self.reversal(reversal, frame), self.settlement(reversal, frame));
            }
            (Topic::Breach(one), _) => breach(one),
            (Topic::Unreadable(problem), _) => unreadable(problem),
            (Topic::Advice(advice), _) => unsigned(advice).to_owned(),
            (Topic::Governing(decision, paths), Some(Topic::Governing(_, same)))
                if paths == same =>
            {
                rule(decision) + &symbols(&[&decision.scope], paths[0])
            }
            (Topic::Governing(decision, paths), _) => {
                let files = listed(paths.iter().copied(), ASIDE_BYTES);
                format!(
                    "In force for {files}:\n{}{}",
                    rule(decision),
                    symbols(&[&decision.scope], paths[0])
                )
            }
            (Topic::Tied(related, file), Some(Topic::Tied(_, same))) if file.path == same.path => {
                tied(related)
            }
            (Topic::Tied(related, file), _) => {
                let path = listed([&file.path], ASIDE_BYTES);
                let more = (file.total > file.records.len()).then(|| {
                    format!(" (`{} governing {path}` lists all {})", self.program(), file.total)
                });
                format!("Related to {path}{}:\n{}", more.unwrap_or_default(), tied(related))
            }
            (Topic::Related(decision), Some(Topic::Related(_))) => scoped_rule(decision),
            (Topic::Related(decision), _) => {
                format!("Possibly related, matched by words only:\n{}", scoped_rule(decision))
            }
        };
        (paragraph, None)
    }

    /// The end of a turn names every file that it can; elsewhere a few suffice.
    fn room_for_paths(&self, frame: Frame) -> usize {
        self.budget.bytes() / if frame == Frame::TurnEnd { 4 } else { 16 }
    }

    fn reversal(&self, reversal: &Reversal<'_>, frame: Frame) -> String {
        let Reversed { was, now, .. } = reversal.line();
        let paths = || reversal.files.iter().map(|(path, _)| *path);
        let files = listed(paths(), self.room_for_paths(frame));
        let mut lines = if was.says_the_same_as(now) {
            vec![format!("Extended to {files}:")]
        } else {
            vec![format!("Reversed, for {files}:"), format!("  was: {}", cited(was, ASIDE_BYTES))]
        };
        lines.push(format!(
            "  now: {}{}",
            cited(now, RULE_BYTES),
            symbols(&[&was.scope, &now.scope], reversal.files[0].0)
        ));
        if !matches!(frame, Frame::Refusal { is_follower: true, .. }) {
            lines.extend(asides(now));
            lines.extend(provenance(reversal.line()));
            if !paths().any(|path| now.scope.covers(path)) && !now.scope.is_empty() {
                lines.push(format!("  It now covers {} only.", scope(now)));
            }
            lines.extend(self.standing(reversal));
        }
        lines.join("\n")
    }

    fn standing(&self, reversal: &Reversal<'_>) -> Option<String> {
        let any = |verdict| reversal.files.iter().any(|(_, line)| line.verdict == verdict);
        if !reversal.line().now.patterns.is_empty() {
            any(Verdict::Flagged)
                .then(|| "  Flagged: it still has forbidden lines. Add no more.".into())
        } else if any(Verdict::Behind) {
            let branch = self.default_branch.map_or_else(|| "the default branch".into(), word);
            Some(format!(
                "  Behind: {branch} has already settled this. Merge it in before you edit."
            ))
        } else if any(Verdict::Flagged) {
            let meaning = "That means governed by it, not broken";
            Some(format!("  Flagged: last changed without knowing of this. {meaning}."))
        } else {
            any(Verdict::CannotTell)
                .then(|| "  Cannot tell whether it has been applied here.".into())
        }
    }

    fn settlement(&self, reversal: &Reversal<'_>, frame: Frame) -> Option<String> {
        let line = reversal.line();
        let is_flagged = |line: &Reversed| line.verdict == Verdict::Flagged;
        let files =
            reversal.files.iter().filter(|(_, one)| !one.commit_would_clear || is_flagged(one));
        let (paths, left_over) = fitting(files.map(|(path, _)| *path), self.room_for_paths(frame));
        if paths.is_empty() || !line.now.patterns.is_empty() {
            return None;
        }
        let occasion = if line.commit_would_clear {
            "Committing a fix clears the flag. For a file that complies as it is"
        } else {
            "A commit made here will not clear the flag. Once a file complies"
        };
        let more = left_over.map(|more| format!(" (likewise for {more})")).unwrap_or_default();
        let (program, id, paths) = (self.program(), reference(&line.now), paths.join(" "));
        Some(format!("{occasion}{more}, run: {program} validate {id} {paths}"))
    }
}

pub(super) fn breach(Breach { decision, path, lines, has_waiver, .. }: &Breach) -> String {
    let (count, path) = (counted(lines.len(), "new line"), word(path.as_str()));
    let mut text = vec![format!("Forbidden, {count}:")];
    text.extend(lines.iter().take(MAX_LINES).map(|(number, line)| {
        let number = number.map(|number| format!(":{number}")).unwrap_or_default();
        format!("  {path}{number}: {}", quoted(line, ASIDE_BYTES / 2))
    }));
    text.push(format!("  rule: {}", cited(decision, RULE_BYTES)));
    text.extend(asides(decision));
    text.extend(
        has_waiver
            .then(|| "  A waiver counts as the line itself: only the user gives one.".to_owned()),
    );
    text.join("\n")
}

/// A further line, if `scopes` take in only some symbols of `path`.
fn symbols(scopes: &[&Scope], path: &RepoPath) -> String {
    let symbols = Scope::symbols_in(scopes.iter().copied(), path).map(|names| names.join(", "));
    symbols.map(|names| format!("\n  only in: {}", quoted(&names, ASIDE_BYTES))).unwrap_or_default()
}

fn rule(decision: &Decision) -> String {
    let head = format!("- {}", cited(decision, RULE_BYTES));
    [head].into_iter().chain(asides(decision)).collect::<Vec<_>>().join("\n")
}

/// By title only, since nothing says that it governs the file.
fn tied(Related { decision, is_cited, successors }: &Related) -> String {
    let titled = |one: &Decision| {
        let file = one.location.as_ref().filter(|_| one.source.format().text_is_a_title());
        let file = file.map(|location| format!(" in {}", word(&location.file)));
        format!("{}{}", cited(one, ASIDE_BYTES), file.unwrap_or_default())
    };
    if decision.status == Status::Active {
        return format!("- {}: {}", if *is_cited { "cited" } else { "names it" }, titled(decision));
    }
    let now = successors.iter().take(MAX_SUCCESSORS).map(|one| format!("\n  now: {}", titled(one)));
    format!("- cited, but superseded: {}{}", cited(decision, ASIDE_BYTES), now.collect::<String>())
}

fn scoped_rule(decision: &Decision) -> String {
    if decision.scope.is_empty() {
        return rule(decision);
    }
    format!("{}\n  for: {}", rule(decision), scope(decision))
}

fn scope(decision: &Decision) -> String {
    quoted(&decision.scope.to_string(), ASIDE_BYTES / 2)
}

/// The reason or, where the text is only a title, the sentence that decides and its file.
fn asides(decision: &Decision) -> impl Iterator<Item = String> {
    let is_title = decision.source.format().text_is_a_title();
    let why = decision.why.as_ref().filter(|_| !is_title);
    let substance = decision.details.get("decision").filter(|_| is_title);
    let file = decision.location.as_ref().filter(|_| is_title);
    let patterns: Vec<_> = decision.patterns.iter().map(ToString::to_string).collect();
    [
        (!patterns.is_empty())
            .then(|| format!("  forbids: {}", quoted(&patterns.join(", "), ASIDE_BYTES))),
        substance.map(|words| format!("  says: {}", quoted(words, ASIDE_BYTES))),
        why.map(|why| format!("  why: {}", quoted(why, ASIDE_BYTES))),
        file.map(|location| format!("  in full: {}", word(&location.file))),
    ]
    .into_iter()
    .flatten()
}

fn provenance(line: &Reversed) -> Option<String> {
    let now = &line.now;
    let agent = if now.by_agent { "an agent of " } else { "" };
    let parts = [
        now.by.as_ref().map(|by| format!("by {agent}{}", quoted(by, 80))),
        line.made.or(now.at).map(|at| format!("on {}", minute(at))),
        now.origin
            .as_ref()
            .map(|from| format!("in {}, which this checkout lacks", quoted(from, 200))),
    ];
    let parts: Vec<_> = parts.into_iter().flatten().collect();
    (!parts.is_empty()).then(|| format!("  made {}", parts.join(" ")))
}

fn unreadable(problem: &Problem) -> String {
    let fix = problem
        .fix
        .as_ref()
        .map(|fix| format!(" To mend it: {}.", bounded(&fix.to_string(), ASIDE_BYTES)));
    format!(
        "A file of records cannot be read, so decisions may be missing. Tell the user: {}.{}",
        quoted(&problem.to_string(), RULE_BYTES),
        fix.unwrap_or_default()
    )
}
