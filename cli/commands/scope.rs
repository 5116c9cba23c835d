mod suggest;

use forewarn_core::ops::{self, Approval, Draft, Forbid};
use forewarn_core::staleness::Flag;
use forewarn_core::text::counted;
use forewarn_core::{Checkout, Decision, Scope, Status, settings};
use schemars::JsonSchema;
use serde::Serialize;

use super::decide;
use crate::Outcome;
use crate::context::Context;
use crate::failure::Failure;
use crate::records::{self, ForbidArgs, Matches, Warned};
use crate::ui::{BOLD, Lines, PLAIN, Render};

/// Say which files a record governs, or what it forbids there
#[derive(clap::Args)]
#[command(after_help = "\
The scope of a record in another format is kept in .trailstone/forewarn.yml; its own file is not
touched. A ledger decision gets a new row with the same text. The paths replace any given before.
The files that they add are flagged, unless they stand in for entries that matched no file.
Patterns are added to those that it has.

Examples:
  forewarn scope --suggest
  forewarn scope adr:0007 src/storage/ migrations/
  forewarn scope adr:0007 --forbid mongoose
  forewarn scope d_6d0bf686 'src/**/*.sql'")]
#[expect(clippy::struct_excessive_bools, reason = "they are switches")]
pub struct Args {
    /// The record: its id, or a piece of its text
    #[arg(value_name = "REF", required_unless_present = "suggest", add = crate::records::decision_ids())]
    reference: Option<String>,
    /// Files, folders or globs, from the current directory
    #[arg(value_name = "PATH", value_hint = clap::ValueHint::AnyPath, add = records::paths_and_symbols())]
    #[arg(required_unless_present_any = ["suggest", "forbid", "forbid_regex", "forbid_code", "clear_patterns"])]
    paths: Vec<String>,
    #[command(flatten)]
    forbid: ForbidArgs,
    /// Drop the patterns that were given before
    #[arg(long)]
    clear_patterns: bool,
    /// Propose scopes for the records that have none, or for REF, from the files that cite them,
    /// that they name, and that were committed with them
    #[arg(long, conflicts_with_all = ["paths", "forbid", "forbid_regex", "forbid_code", "clear_patterns"])]
    suggest: bool,
    /// Give the records those scopes
    #[arg(long, requires = "suggest", conflicts_with = "paths")]
    accept: bool,
    /// For an agent: your user has agreed to this
    #[arg(long)]
    user_approved: bool,
}

/// A record with its new scope.
#[derive(Serialize, JsonSchema)]
struct Scoped {
    decision: Decision,
    /// How many files the scope covers.
    covered: usize,
    /// The flags in its chain of decisions; null if the history cannot tell.
    flags: Option<Vec<Flag>>,
    /// What its patterns match, if it has any.
    matches: Option<Matches>,
}

impl Render for Scoped {
    fn render(&self, out: &mut Lines) {
        let Decision { id, scope, patterns, status, .. } = &self.decision;
        let covered = counted(self.covered, "file");
        out.spans(&[
            (BOLD, id.as_str()),
            (PLAIN, &format!(" has the scope {scope} (covers {covered})")),
        ]);
        self.matches.as_ref().inspect(|matches| matches.render(out, patterns));
        if *status != Status::Active {
            out.line(format!("  Its status is {status}, so it does not govern them."));
        }
        out.line(format!("  Commit {} to share it.", settings::PATH));
        records::render_baseline(
            out,
            self.flags.as_deref().filter(|_| self.matches.is_none()).unwrap_or_default(),
        );
    }
}

fn give_scope(
    checkout: &Checkout,
    record: &Decision,
    given: &Scope,
    forbid: &Forbid,
    approval: Approval,
) -> Result<Warned<Scoped>, Failure> {
    let scope = &ops::narrowed(&record.scope, given)?;
    let scoped = Decision { scope: scope.clone(), ..record.clone() };
    let coverage = ops::coverage(checkout, scope)?;
    let mut warnings = decide::scope_warnings(&coverage);
    if scope.is_empty() {
        warnings.push("without a scope it governs no file; give it paths too".into());
    }
    forbid.check(checkout, &scoped)?;
    if *given != Scope::default() {
        ops::give_scope(checkout, record, scope, approval)?;
    }
    if !forbid.is_empty() {
        ops::give_patterns(checkout, &scoped, forbid, approval)?;
    }

    let after = checkout.reopen()?;
    if checkout.settings().patterns.is_empty() && !after.settings().patterns.is_empty() {
        warnings.push("teammates must upgrade: an older forewarn stops at `patterns`".into());
    }
    let decision_set = after.decision_set()?;
    let decision = decision_set.get(record.source, &record.id).unwrap_or(record);
    let flags =
        records::flags_against(&after, &decision_set.supersession_chain(decision), &mut warnings);
    let matches = flags
        .as_ref()
        .filter(|_| !decision.patterns.is_empty())
        .and_then(|flags| Matches::on_disk(&after, flags.clone()));
    Warned::new(
        &after,
        Scoped { decision: decision.clone(), covered: coverage.files.len(), flags, matches },
        warnings,
    )
}

pub fn schemas() -> Vec<(&'static str, schemars::Schema)> {
    vec![
        ("scope", schemars::schema_for!(Warned<Scoped>)),
        ("scope-suggest", schemars::schema_for!(Warned<suggest::Suggested>)),
    ]
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome, Failure> {
    let (checkout, ui) = (context.checkout()?, context.ui);
    let Some(reference) = args.reference.as_ref().filter(|_| !args.suggest) else {
        let answer = || suggest::answer(&checkout, args.reference.as_deref(), args.accept);
        return ui.while_busy("Looking for evidence", answer)?.show(ui);
    };
    let decision_set = checkout.decision_set()?;
    let record = records::resolve_in_force(decision_set, reference)?;
    let scope = ops::scope_from(&checkout, &args.paths)?;
    let approval = Approval::relayed_if(args.user_approved);
    let forbid = Forbid { replace: args.clear_patterns, ..args.forbid.given() };
    if record.source.is_ledger() {
        let draft =
            Draft { scope, forbid, supersedes: vec![record.clone()], approval, ..Draft::default() };
        return ui
            .while_busy("Reading the history", || decide::record(&checkout, &draft, false))?
            .show(ui);
    }
    ui.while_busy("Reading the history", || {
        give_scope(&checkout, record, &scope, &forbid, approval)
    })?
    .show(ui)
}
