use std::path::{Path, PathBuf};

use forewarn_core::format::Tree;
use forewarn_core::staleness::{Explanation, Finding, Flag, JudgedChange, Selection, Verdict};
use forewarn_core::text::shell_word;
use forewarn_core::{Decision, Error, RepoPath, Status};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use crate::Outcome;
use crate::context::Context;
use crate::failure::Failure;
use crate::records::{self, Matches, Warned};
use crate::ui::{BAD, BOLD, DIM, GOOD, Lines, NOTABLE, PLAIN, Render};

/// Explain why a file is or is not flagged
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  forewarn why src/auth/login.ts")]
pub struct Args {
    /// The file
    path: PathBuf,
}

/// The reasons for a file's verdict.
#[derive(Serialize, JsonSchema)]
pub struct Why {
    path: RepoPath,
    /// The worst of its verdicts.
    verdict: Verdict,
    /// Whether it has uncommitted changes, so that `stale` leaves it out.
    uncommitted: bool,
    /// The decisions in force that govern it.
    decisions: Vec<Decision>,
    /// One for each reversal that reaches it.
    reversals: Vec<Explanation>,
    /// One for each decision whose patterns it matches.
    flags: Vec<Flag>,
    /// The lines of those.
    matches: Matches,
    /// The path as a word of a command that is run from the same folder.
    #[serde(skip)]
    typed: String,
}

impl Render for Why {
    fn render(&self, out: &mut Lines) {
        let (style, verdict) = worded(self.verdict);
        out.spans(&[(BOLD, self.path.as_str()), (PLAIN, ": "), (style, verdict)]);
        if !self.flags.is_empty() {
            self.matches.render(out, &[]);
            out.blank();
            records::render_flags(out, &self.flags, &[]);
        } else if self.reversals.is_empty() {
            out.line(match self.decisions.len() {
                0 => "No decision governs it, and no reversal reaches it.",
                _ if self.decisions.iter().any(|one| !one.patterns.is_empty()) => {
                    "No line matches a pattern, unless waived or validated. It is governed by:"
                }
                _ => "No reversal reaches it. It is governed by:",
            });
            self.decisions.iter().for_each(|one| out.line(format!("  {}", records::summary(one))));
        }
        for explanation in &self.reversals {
            out.blank();
            self.render_explanation(out, explanation);
        }
        if self.uncommitted && self.verdict == Verdict::Flagged && self.flags.is_empty() {
            out.blank();
            out.line("It has uncommitted changes, so `forewarn stale` leaves it out for now.");
        }
    }
}

impl Why {
    fn render_explanation(&self, out: &mut Lines, explanation: &Explanation) {
        let Explanation { was, reversal, made, former_path, verdict, changes } = explanation;
        for old in was {
            records::render_cited(out, "was: ", &old.into());
        }
        let label = if reversal.status == Status::Active { "now: " } else { "then: " };
        records::render_cited(out, label, &reversal.into());
        reversal.why.iter().for_each(|why| out.line(format!("  why: {why}")));
        let by = reversal.by.as_ref().map(|by| format!(" by {by}")).unwrap_or_default();
        let origin =
            reversal.origin.as_ref().map(|origin| format!(", on {origin}")).unwrap_or_default();
        let when = made.map_or_else(|| "not committed yet".to_owned(), moment);
        out.line(format!("  reversed: {when}{by}{origin}"));
        if let Some(path) = former_path {
            out.line(format!("  It reaches the file under its former name, {path}."));
        }
        if changes.is_empty() {
            out.line("  The file is not committed yet.");
        }
        for JudgedChange { commit, rewritten_as, finding, .. } in changes {
            let (when, id) = (moment(commit.authored), commit.id.short());
            out.line(format!(
                "  last change: {when} by {}, {id} {}",
                commit.author, commit.subject
            ));
            // Only an amend lets a commit from before the reversal know by where it stands.
            let is_by_place = matches!(
                finding,
                Finding::HeldReversal
                    | Finding::HeldValidation
                    | Finding::OwnProposal
                    | Finding::OwnReversal
            );
            let made = made.map_or(i64::MIN, Timestamp::as_second);
            if is_by_place
                && (commit.authored.as_second() + 1..=commit.committed.as_second()).contains(&made)
            {
                out.line(format!(
                    "  The file was amended into it at {}.",
                    moment(commit.committed)
                ));
            }
            if let Some(copy) = rewritten_as {
                out.line(format!("  A rebase or a squash has since made it {}.", copy.short()));
            }
            out.styled(
                if finding.flags() { NOTABLE } else { DIM },
                format!("  {}", reason(finding)),
            );
        }
        match verdict {
            Verdict::Flagged => {
                records::render_next_steps(out, &reversal.into(), Some(&self.typed));
            }
            Verdict::Behind => {
                out.line("  The default branch has settled it since: merge that first.");
            }
            Verdict::Clear | Verdict::CannotTell => {}
        }
    }
}

fn worded(verdict: Verdict) -> (anstyle::Style, &'static str) {
    match verdict {
        Verdict::Clear => (GOOD, "not flagged"),
        Verdict::Flagged => (BAD, "flagged"),
        Verdict::Behind => (NOTABLE, "behind"),
        Verdict::CannotTell => (NOTABLE, "cannot tell"),
    }
}

fn moment(at: Timestamp) -> String {
    at.strftime("%Y-%m-%d %H:%M:%S UTC").to_string()
}

fn reason(finding: &Finding) -> String {
    let knew = match finding {
        Finding::WrittenBefore => {
            return "It could not have known: it was written before the reversal.".into();
        }
        Finding::WrittenWithout => {
            return "It could not have known: it was written later, but in a checkout that lacked the reversal.".into();
        }
        Finding::Validated { by } => {
            return format!("It did not know, but the validation {by} settles it.");
        }
        Finding::RuleRestored => {
            return "It never knew this rule, which has since been changed back.".into();
        }
        Finding::Assumed { request } => {
            let missing = request.map_or_else(
                || {
                    "a rebase or a squash made it, and no reflog or ref has what it was made from"
                        .into()
                },
                |number| {
                    format!(
                        "it names request {number}, whose own commits for this file cannot be found"
                    )
                },
            );
            return format!("It is assumed to have known, from where it stands: {missing}.");
        }
        Finding::AddsReversal => "the same commit adds the reversal",
        Finding::Honors => "it says so in an `Honors:` trailer",
        Finding::HeldReversal => "it was written later, in a checkout that held the reversal",
        Finding::HeldValidation => {
            "it was written later, in a checkout that held a validation of the reversal"
        }
        Finding::OwnProposal => "its author proposed or ratified the reversal",
        Finding::OwnReversal => "its author had made the reversal, and not committed it yet",
    };
    format!("It knew: {knew}.")
}

fn answer(args: &Args, context: &Context) -> Result<Warned<Why>, Failure> {
    let checkout = context.checkout()?;
    let decision_set = checkout.decision_set()?;
    let path = checkout.path(&args.path)?;
    let is_submodule =
        |tip| checkout.repo().files(tip, &path).is_ok_and(|all| all == [path.clone()]);
    if checkout.root().join(path.as_str()).is_dir() && !checkout.tip().is_some_and(is_submodule) {
        return Err(Failure::new(format!("{path} is a folder"))
            .with_hint("name one file; `forewarn stale` lists the flagged files of a folder"));
    }
    let paths = std::slice::from_ref(&path);
    let selection = Selection { within: paths.to_vec(), ..Selection::default() };
    let mut warnings = records::fetch_requests(&checkout, &selection);
    let reversals = checkout.explain(paths)?.concat();
    let verdict = reversals.iter().map(|one| one.verdict).max();
    if verdict == Some(Verdict::CannotTell) {
        return Err(Error::Shallow.into());
    }
    let missing = (!checkout.tree().exists(&path))
        .then(|| format!("{path} does not exist; check the spelling"));
    let lead = if args.path.to_string_lossy().starts_with('-') { "." } else { "" };
    let mut flags = Vec::new();
    if decision_set.decisions.iter().any(|one| !one.patterns.is_empty()) {
        flags =
            checkout.stale(&Selection { within: paths.to_vec(), ..Selection::default() })?.flags;
        flags.retain(|flag| !flag.lines.is_empty());
    }
    let why = Why {
        verdict: if flags.is_empty() {
            verdict.unwrap_or(Verdict::Clear)
        } else {
            Verdict::Flagged
        },
        matches: Matches::of(&checkout, &flags),
        flags,
        uncommitted: !checkout.repo().uncommitted(paths)?.is_empty(),
        decisions: decision_set.covering(&path, Status::Active).into_iter().cloned().collect(),
        typed: shell_word(&Path::new(lead).join(&args.path).to_string_lossy()).into_owned(),
        reversals,
        path,
    };
    warnings.extend(missing);
    Warned::new(&checkout, why, warnings)
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome, Failure> {
    context.ui.while_busy("Reading the history", || answer(args, context))?.show(context.ui)
}
