use forewarn_core::ops::{self, Draft, Plan, RecordError};
use forewarn_core::{Checkout, Decision, Revision, Source, Status};
use schemars::JsonSchema;
use serde::Serialize;

use super::decide;
use crate::Outcome;
use crate::context::Context;
use crate::failure::Failure;
use crate::records::{self, Warned};
use crate::ui::{BOLD, GOOD, Lines, PLAIN, Render};

/// End a decision with no successor; no file is flagged
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  forewarn retire \"Support IE 11\" --why \"nobody uses it\"")]
pub struct Args {
    #[command(flatten)]
    revision: RevisionArgs,
}

/// What `retire` and `amend` share.
#[derive(clap::Args)]
pub struct RevisionArgs {
    /// The decision in force: its id, or a piece of its text
    #[arg(value_name = "REF", add = crate::records::decision_ids())]
    reference: String,
    /// The reason for this change
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, value_parser = records::free_text)]
    why: Option<String>,
    /// Only propose it: nothing changes until a person runs `forewarn ratify`
    #[arg(long)]
    proposed: bool,
    /// For an agent: your user has agreed to this
    #[arg(long)]
    user_approved: bool,
}

/// A retirement or an amendment that was just recorded.
#[derive(Serialize, JsonSchema)]
pub struct Revised {
    /// The new row.
    decision: Decision,
    /// The decision that it names, as that stands now.
    revised: Decision,
}

impl Render for Revised {
    fn render(&self, out: &mut Lines) {
        let Self { decision, revised } = self;
        if decision.status == Status::Proposed {
            let what = format!(
                " ({}) as a proposal",
                decision.revision.as_ref().map(Revision::to_string).unwrap_or_default()
            );
            out.spans(&[(BOLD, decision.id.as_str()), (GOOD, " recorded"), (PLAIN, &what)]);
            out.line(format!("  It binds once a person runs `forewarn ratify {}`.", decision.id));
        } else {
            let is_amended = matches!(decision.revision, Some(Revision::Amends(_)));
            let done = if is_amended { " amended: " } else { " retired: " };
            out.spans(&[(BOLD, revised.id.as_str()), (GOOD, done), (PLAIN, &revised.text)]);
        }
    }
}

/// Records the row that `plan` makes, and says what came of it.
pub fn revise(
    context: &Context,
    args: &RevisionArgs,
    text: Option<String>,
    plan: fn(&Checkout, &Decision, &Draft) -> Result<Plan, RecordError>,
) -> Result<Outcome, Failure> {
    let checkout = context.checkout_with_records()?;
    let old = records::resolve_in_force(checkout.decision_set()?, &args.reference)?;
    let (why, proposed, approval) =
        (args.why.clone(), args.proposed, ops::Approval::relayed_if(args.user_approved));
    let draft = Draft { text, why, proposed, approval, ..Draft::default() };
    let decision = plan(&checkout, old, &draft)?.record(&checkout)?;

    let after = checkout.reopen()?;
    let revised = after.decision_set()?.get(Source::Ledger, &old.id).unwrap_or(old).clone();
    let warnings = decide::held_back(&draft, &decision).into_iter().collect();
    Warned::after_writing(&after, Revised { decision, revised }, warnings)?.show(context.ui)
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome, Failure> {
    revise(context, &args.revision, None, ops::plan_retirement)
}
