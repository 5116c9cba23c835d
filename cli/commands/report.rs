use std::collections::BTreeMap;

use forewarn_core::analysis::{Settlement, ShownFlag, Totals};
use forewarn_core::staleness::{Flag, Migration};
use forewarn_core::text::{self, counted};
use forewarn_core::{Checkout, DecisionSet, RepoPath, Source, Status, View};
use schemars::JsonSchema;
use serde::Serialize;

use super::stats::{gather, word};
use crate::Outcome;
use crate::context::Context;
use crate::failure::Failure;
use crate::records::{MAX_LISTED, by_folder, repository_name};
use crate::ui::{BOLD, Lines, Render};

const MAX_RECENT: usize = 5;

/// Any other ending may be part of a name, as in `notes.acme`.
const KNOWN_EXTENSIONS: &str = "c cc cpp cs css dart ex exs go h hpp hs html java js json jsx kt lua \
    md mjs php proto py rb rs scala scss sh sql svelte swift tf toml ts tsx txt vue xml yaml yml zig";

/// Sum up the ledger and its flags, to share with others
#[derive(clap::Args)]
#[command(after_help = "\
Private decisions are always left out.

Examples:
  forewarn report
  forewarn report --anon --json")]
pub struct Args {
    /// Keep only counts, dates and well-known file extensions
    #[arg(long)]
    anon: bool,
}

/// The state of one repository. With `--anon`, it holds none of the repository's text.
#[derive(Serialize, JsonSchema)]
pub struct Summary {
    /// forewarn's version.
    version: &'static str,
    /// The main work tree's folder name, or `repo`.
    repo: String,
    date: String,
    /// git's version.
    git: Option<String>,
    /// The goal in force, or `set`.
    goal: Option<String>,
    ledger: Counts,
    #[serde(rename = "fires")]
    shown: Totals,
    /// The newest flags that were shown.
    recent: Vec<Recent>,
    /// The flags at HEAD. Null if the history is too short to tell.
    stale: Option<Vec<Flagged>>,
    /// One for each decision with patterns.
    migrations: Vec<Left>,
}

/// What is left to change under one decision.
#[derive(Serialize, JsonSchema)]
struct Left {
    id: Option<String>,
    rule: Option<String>,
    files: usize,
    lines: usize,
    /// Further lines that match, and are waived or validated.
    accepted: usize,
    /// At some commits since the last before the decision, wherever the counts changed.
    progress: Vec<Step>,
}

#[derive(Serialize, JsonSchema)]
struct Step {
    date: String,
    files: usize,
    lines: usize,
}

#[derive(Serialize, JsonSchema)]
struct Counts {
    sources: Vec<Source>,
    in_force: usize,
    proposed: usize,
    /// Re-scopes are not counted.
    reversals: usize,
    validations: usize,
    /// The validations, by anyone, that mark a flag as wrong.
    marked_wrong: usize,
}

#[derive(Serialize, JsonSchema)]
struct Recent {
    date: String,
    file: String,
    how: Settlement,
}

#[derive(Serialize, JsonSchema)]
struct Flagged {
    file: String,
    was: Option<String>,
    now: Option<String>,
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome, Failure> {
    let checkout = context.checkout_viewed(View::PUBLIC)?;
    let (stats, decision_set) = (gather(&checkout, context)?, checkout.decision_set()?);
    let migrations = context.ui.while_busy("Reading the history", || checkout.migrations())?;
    let recent = &stats.shown[stats.shown.len().saturating_sub(MAX_RECENT)..];
    let mut stale: Option<Vec<_>> =
        stats.flags.map(|flags| flags.iter().map(|flag| args.flagged(flag)).collect());
    if let Some(stale) = &mut stale {
        // The order of the real paths would give away something of their names.
        stale.sort_by(|one, other| one.file.cmp(&other.file));
    }
    context.ui.show(&Summary {
        version: env!("CARGO_PKG_VERSION"),
        repo: args.quoted(&repository_name(&checkout)).unwrap_or_else(|| "repo".to_owned()),
        date: context.environment.now().strftime("%F").to_string(),
        git: git_version(&checkout),
        goal: decision_set
            .goal()
            .map(|goal| args.quoted(&goal.text).unwrap_or_else(|| "set".to_owned())),
        ledger: Counts::of(decision_set),
        shown: stats.totals,
        recent: recent.iter().map(|flag| args.recent(flag)).collect(),
        stale,
        migrations: migrations.iter().map(|one| args.left(one)).collect(),
    })?;
    Ok(Outcome::Done)
}

impl Args {
    fn quoted(&self, text: &str) -> Option<String> {
        (!self.anon).then(|| text.to_owned())
    }

    fn file(&self, path: &RepoPath) -> String {
        self.quoted(path.as_str()).unwrap_or_else(|| {
            let ending = path.name().rsplit_once('.').map_or("", |(_, ending)| ending);
            let known =
                KNOWN_EXTENSIONS.split(' ').find(|known| known.eq_ignore_ascii_case(ending));
            known.map_or_else(|| "*".to_owned(), |known| format!("*.{known}"))
        })
    }

    fn recent(&self, flag: &ShownFlag) -> Recent {
        let date = flag.at.strftime("%F").to_string();
        Recent { date, file: self.file(&flag.path), how: flag.outcome }
    }

    fn left(&self, Migration { decision, flags, accepted, progress, .. }: &Migration) -> Left {
        let steps = progress.iter().map(|one| Step {
            date: one.at.strftime("%F").to_string(),
            files: one.files,
            lines: one.lines,
        });
        Left {
            id: self.quoted(decision.id.as_str()),
            rule: self.quoted(&decision.text),
            files: flags.len(),
            lines: flags.iter().map(|flag| flag.lines.len()).sum(),
            accepted: *accepted,
            progress: steps.collect(),
        }
    }

    fn flagged(&self, flag: &Flag) -> Flagged {
        let (was, now) = (self.quoted(&flag.was.text), self.quoted(&flag.now.text));
        Flagged { file: self.file(&flag.path), was, now }
    }
}

/// The number alone, since a company's own build may add its name.
fn git_version(checkout: &Checkout) -> Option<String> {
    let output = checkout.repo().run(["version"]).ok()?;
    let output = text::decode(&output);
    let mut numbers = output.split(|c: char| !c.is_ascii_digit() && c != '.');
    Some(numbers.find(|number| !number.is_empty())?.trim_end_matches('.').to_owned())
}

impl Counts {
    fn of(decision_set: &DecisionSet) -> Self {
        let bound = decision_set.decisions.iter().filter(|decision| decision.status.has_bound());
        let reversals =
            bound.filter(|new| decision_set.replaced_by(new).any(|old| !old.says_the_same_as(new)));
        Self {
            sources: decision_set.sources.clone(),
            in_force: decision_set.with_status(Status::Active).count(),
            proposed: decision_set.with_status(Status::Proposed).count(),
            reversals: reversals.count(),
            validations: decision_set.validations.len(),
            marked_wrong: decision_set
                .validations
                .iter()
                .filter(|validation| validation.wrong)
                .count(),
        }
    }
}

impl Render for Summary {
    fn render(&self, out: &mut Lines) {
        let (git, ledger) = (self.git.as_deref().unwrap_or("unknown"), &self.ledger);
        out.styled(
            BOLD,
            format!("{}, {} (forewarn {}, git {git})", self.repo, self.date, self.version),
        );
        out.line(format!("Goal: {}", self.goal.as_deref().unwrap_or("none")));
        out.line(format!(
            "Decisions: {} in force, {} proposed, {}, {} ({} marking a flag wrong)",
            ledger.in_force,
            ledger.proposed,
            counted(ledger.reversals, "reversal"),
            counted(ledger.validations, "validation"),
            ledger.marked_wrong,
        ));
        out.blank();
        self.shown.render(out);
        for recent in &self.recent {
            out.line(format!("  {}  {:7}  {}", recent.date, word(&recent.how), recent.file));
        }
        out.blank();
        for Left { rule, files, lines, accepted, progress, .. } in &self.migrations {
            out.styled(
                BOLD,
                format!("Migration: {}", rule.as_deref().unwrap_or("a decision with patterns")),
            );
            let (lines, files) = (counted(*lines, "line"), counted(*files, "file"));
            out.line(format!("  {lines} left in {files}; {accepted} more waived or validated"));
            for Step { date, files, lines } in progress {
                out.line(format!(
                    "  {date}  {} in {}",
                    counted(*lines, "line"),
                    counted(*files, "file")
                ));
            }
            out.blank();
        }
        let Some(stale) = &self.stale else {
            return out.line("Flagged now: unknown, since history is missing; `forewarn stale` says how to fetch it.");
        };
        out.line(format!("Flagged now: {}", stale.len()));
        let mut by_reversal: BTreeMap<_, Vec<RepoPath>> = BTreeMap::new();
        for Flagged { file, was, now } in stale {
            by_reversal
                .entry(was.as_ref().zip(now.as_ref()))
                .or_default()
                .push(RepoPath::new(file));
        }
        for (texts, files) in by_reversal.iter().take(MAX_LISTED) {
            if let Some((was, now)) = texts {
                if was != now {
                    out.line(format!("  was: {was}"));
                }
                out.line(format!("  now: {now}"));
                for line in by_folder(files) {
                    out.line(format!("    {line}"));
                }
            } else {
                // An anonymous report has only the few known extensions.
                for alike in files.chunk_by(PartialEq::eq) {
                    let times =
                        if alike.len() > 1 { format!(" ({})", alike.len()) } else { String::new() };
                    out.line(format!("  {}{times}", alike[0]));
                }
            }
        }
        if by_reversal.len() > MAX_LISTED {
            let rest = counted(by_reversal.len() - MAX_LISTED, "more decision");
            out.line(format!("  and those of {rest}, which --json lists"));
        }
    }
}
