use forewarn_core::text::counted;
use forewarn_core::{Checkout, DecisionSet, Problem, Source, Status, settings};
use forewarn_formats::rule_files::{self, Listed};
use schemars::JsonSchema;
use serde::Serialize;

use crate::Outcome;
use crate::context::Context;
use crate::failure::Failure;
use crate::records::problems_beyond_the_decision_set;
use crate::ui::{BOLD, DIM, Lines, NOTABLE, PLAIN, Render};

const MAX_FILES: usize = 20;

/// List where decisions are kept here, with counts and problems
#[derive(clap::Args)]
#[command(after_help = "\
Commands read every source that they find. Hooks read the ledgers, and the sources named under
`sources` in .trailstone/forewarn.yml, which `forewarn init` fills in. Both read rule
files, such as AGENTS.md, unless `rule_files` is false there.

Example:
  forewarn sources --json")]
pub struct Args {}

/// The sources that are found here or named in the settings.
#[derive(Serialize, JsonSchema)]
pub struct Sources {
    sources: Vec<Found>,
}

/// One source.
#[derive(Serialize, JsonSchema)]
struct Found {
    source: Source,
    /// Whether hooks read it.
    read_by_hooks: bool,
    counts: Counts,
    /// For `rule-files`, which holds no records, the files. Each counts as one in force.
    files: Vec<Listed>,
    problems: Vec<Problem>,
}

/// How many records have each status.
#[derive(Serialize, JsonSchema)]
struct Counts {
    active: usize,
    superseded: usize,
    proposed: usize,
    rejected: usize,
    retired: usize,
    note: usize,
    /// Those in force that govern no file.
    without_scope: usize,
    validations: usize,
}

impl Counts {
    fn of(decision_set: &DecisionSet, source: Source) -> Self {
        let with = |status| decision_set.with_status(status).filter(|one| one.source == source);
        Self {
            active: with(Status::Active).count(),
            superseded: with(Status::Superseded).count(),
            proposed: with(Status::Proposed).count(),
            rejected: with(Status::Rejected).count(),
            retired: with(Status::Retired).count(),
            note: with(Status::Note).count(),
            without_scope: with(Status::Active).filter(|one| one.scope.is_empty()).count(),
            validations: decision_set.validations.iter().filter(|one| one.source == source).count(),
        }
    }

    fn worded(&self) -> String {
        let others = [
            (self.superseded, format!("{} superseded", self.superseded)),
            (self.proposed, format!("{} proposed", self.proposed)),
            (self.rejected, format!("{} rejected", self.rejected)),
            (self.retired, format!("{} retired", self.retired)),
            (self.note, counted(self.note, "note")),
            (self.validations, counted(self.validations, "validation")),
        ];
        let others = others.into_iter().filter(|(count, _)| *count > 0).map(|(_, words)| words);
        [format!("{} in force", self.active)]
            .into_iter()
            .chain(others)
            .collect::<Vec<_>>()
            .join(", ")
    }
}

impl Render for Sources {
    fn render(&self, out: &mut Lines) {
        if self.sources.is_empty() {
            out.line("No decisions are kept here yet. Start a ledger with `forewarn init`.");
        }
        for Found { source, read_by_hooks, counts, files, problems } in &self.sources {
            out.spans(&[(BOLD, &format!("{source:17}")), (PLAIN, &counts.worded())]);
            for file in files.iter().take(MAX_FILES) {
                out.line(format!("  {}, for {}", file.path, file.reach()));
            }
            if files.len() > MAX_FILES {
                out.line(format!("  and {}", counted(files.len() - MAX_FILES, "more file")));
            }
            if counts.without_scope > 0 {
                let count = counts.without_scope;
                out.styled(
                    DIM,
                    format!("  {count} in force without a scope; `forewarn scope` gives one"),
                );
            }
            if !read_by_hooks {
                let fix = format!("`forewarn init` adds it to {}", settings::PATH);
                out.styled(NOTABLE, format!("  hooks do not read it; {fix}"));
            }
            for problem in problems {
                out.spans(&[(NOTABLE, "  problem: "), (PLAIN, &problem.to_string())]);
                problem.fix.iter().for_each(|fix| out.line(format!("    {fix}")));
            }
        }
    }
}

fn answer(checkout: &Checkout) -> Result<Sources, Failure> {
    let decision_set = checkout.readable_decision_set()?;
    let configured = &checkout.settings().sources;
    let problems =
        [decision_set.problems.clone(), problems_beyond_the_decision_set(checkout)?].concat();
    let found = |source: Source| Found {
        source,
        read_by_hooks: source.is_ledger() || configured.contains(&source),
        counts: Counts::of(decision_set, source),
        files: Vec::new(),
        problems: problems.iter().filter(|problem| problem.source == source).cloned().collect(),
    };
    let is_here = |one: &Found| {
        decision_set.sources.contains(&one.source)
            || configured.contains(&one.source)
            || !one.problems.is_empty()
    };
    let others = checkout.sources().filter(|source| *source != rule_files::SOURCE);
    let mut sources: Vec<_> = others.map(found).filter(is_here).collect();
    let all = rule_files::all(checkout)?;
    if !all.is_empty() {
        let mut rules = found(rule_files::SOURCE);
        rules.files = all.iter().filter(|file| file.has_rules()).map(Listed::from).collect();
        rules.problems = all.into_iter().filter_map(|file| file.problem).collect();
        (rules.read_by_hooks, rules.counts.active) = (checkout.is_opted_in(), rules.files.len());
        sources.push(rules);
    }
    Ok(Sources { sources })
}

pub fn run(_args: &Args, context: &Context) -> Result<Outcome, Failure> {
    let checkout = context.checkout()?;
    context.ui.show(&context.ui.while_busy("Looking for decisions", || answer(&checkout))?)?;
    // A ledger that cannot be read fails every command, this one after it has listed the rest.
    checkout.decision_set()?;
    Ok(Outcome::Done)
}
