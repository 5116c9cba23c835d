use std::collections::HashSet;

use forewarn_core::ops::{self, Baseline, Check};
use forewarn_core::staleness::Flag;
use forewarn_core::text::counted;
use forewarn_core::{Checkout, Decision, Scope, Status, Validation};
use schemars::JsonSchema;
use serde::Serialize;

use crate::Outcome;
use crate::context::Context;
use crate::failure::Failure;
use crate::records::{self, ScopeArgs, Warned};
use crate::ui::{BOLD, GOOD, Lines, PLAIN, Render};

/// Record that flagged files were checked and still hold
#[derive(clap::Args)]
#[command(
    override_usage = "forewarn validate [OPTIONS] <REF> [PATH]...\n       \
                      forewarn validate [OPTIONS] --all [PATH]...",
    after_help = "\
A validation settles the commits that this checkout holds. Commit the ledger to share it.
An agent names files one by one; anything wider needs --user-approved.

Examples:
  forewarn validate d_41c7e9a2 src/auth/login.ts --note \"never read the header\"
  forewarn validate \"signed cookie\"
  forewarn validate d_41c7e9a2 src/auth/README.md --wrong
  forewarn validate --all --note baseline"
)]
pub struct Args {
    /// The old or the new decision: its id, or a piece of its text
    #[arg(value_name = "REF", add = crate::records::decision_ids())]
    reference: Option<String>,
    /// The files or folders that were checked; without any, all under that reversal
    #[arg(value_name = "PATH", value_hint = clap::ValueHint::AnyPath)]
    paths: Vec<String>,
    #[command(flatten)]
    scope: ScopeArgs,
    /// Accept the flags of every reversal, as a baseline
    #[arg(long)]
    all: bool,
    /// The flag was a false one: the rule has nothing to do with the file
    #[arg(long)]
    wrong: bool,
    /// What was checked, or why it holds
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, value_parser = records::free_text)]
    note: Option<String>,
    /// For an agent: your user has agreed to this
    #[arg(long)]
    user_approved: bool,
}

/// The validations that were just recorded.
#[derive(Serialize, JsonSchema)]
pub struct Validated {
    validations: Vec<Validation>,
    /// The flags that they settled.
    cleared: Vec<Flag>,
    /// The flags of the same decisions that are left.
    remaining: Vec<Flag>,
}

impl Render for Validated {
    fn render(&self, out: &mut Lines) {
        if self.validations.is_empty() {
            out.line("No file is flagged, so nothing was recorded.");
        }
        for Validation { id, decision, wrong, .. } in &self.validations {
            let what = format!(
                " ({} {decision})",
                if *wrong { "a false flag of" } else { "checked against" }
            );
            out.spans(&[(BOLD, id.as_str()), (GOOD, " recorded"), (PLAIN, &what)]);
        }
        for line in records::by_folder(self.cleared.iter().map(|flag| &flag.path)) {
            out.spans(&[(GOOD, "  cleared  "), (PLAIN, &line)]);
        }
        if !self.remaining.is_empty() {
            out.line(format!(
                "{} left; see `forewarn stale`.",
                counted(self.remaining.len(), "flag")
            ));
        }
    }
}

fn answer(args: &Args, context: &Context) -> Result<Warned<Validated>, Failure> {
    let checkout = context.checkout()?;
    let decision_set = checkout.decision_set()?;
    let given: Vec<String> = args.reference.iter().chain(&args.paths).cloned().collect();
    let (words, paths) = args.scope.sort(&given, usize::from(!args.all), &context.environment.cwd);
    let (reference, more_paths) = match words.split_first() {
        _ if args.all => (None, &words[..]),
        Some((reference, paths)) => (Some(reference), paths),
        None => {
            return Err(Failure::new("no decision is named")
                .with_hint("give the id that `forewarn stale` shows, or --all for every flag"));
        }
    };
    let scope = ops::scope_from(&checkout, &[more_paths, &paths].concat())?;
    let mut warnings = Vec::new();
    // Listing what git tracks takes a fifth of the time in a large repository.
    if !scope.shown().all(|entry| checkout.root().join(entry).is_file()) {
        warnings = super::decide::scope_warnings(&ops::coverage(&checkout, &scope)?);
    }

    let approval = ops::Approval::relayed_if(args.user_approved);
    let check = Check { scope, wrong: args.wrong, note: args.note.clone(), approval };
    let (validations, before) = if let Some(typed) = reference {
        let decision = named(&checkout, typed)?;
        let chain = decision_set.supersession_chain(decision);
        let before = records::flags_against(&checkout, &chain, &mut warnings);
        (ops::validate(&checkout, &[decision], &check)?, before)
    } else {
        let Baseline { validations, flags } = ops::validate_all(&checkout, &check)?;
        (validations, Some(flags))
    };

    let after = checkout.reopen()?;
    let (mut cleared, mut remaining) = (Vec::new(), Vec::new());
    if let Some(before) = before
        && let cited = ops::flagging(decision_set, &before, &Scope::default())
        && let Some(left) = records::flags_against(&after, &cited, &mut warnings)
    {
        let left: HashSet<_> = left.iter().map(|flag| (&flag.path, &flag.now)).collect();
        (remaining, cleared) =
            before.into_iter().partition(|flag| left.contains(&(&flag.path, &flag.now)));
        if cleared.is_empty() && !validations.is_empty() {
            warnings
                .push("this cleared no flag; `forewarn why PATH` explains a file's verdict".into());
        }
    }
    Warned::after_writing(&after, Validated { validations, cleared, remaining }, warnings)
}

/// A phrase that fits both ends of a reversal, as "X, not Y" often does, means that reversal.
fn named<'a>(checkout: &'a Checkout, typed: &str) -> Result<&'a Decision, Failure> {
    let decision_set = checkout.decision_set()?;
    let found = decision_set.find(typed);
    let is_newest_fit = |one: &Decision| {
        decision_set.supersession_chain(one).iter().skip(1).all(|later| !found.contains(later))
    };
    let is_reversal = |one: &Decision| {
        one.status == Status::Superseded || (one.status.has_bound() && !one.supersedes.is_empty())
    };
    records::resolve_preferring(decision_set, typed, |one| is_reversal(one) && is_newest_fit(one))
        .map_err(|failure| {
            if checkout.environment().cwd.join(typed).exists() {
                failure.with_hint(
                    "name the decision before the paths, or give --all for every reversal",
                )
            } else {
                failure
            }
        })
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome, Failure> {
    context.ui.while_busy("Reading the history", || answer(args, context))?.show(context.ui)
}
