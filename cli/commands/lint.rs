use forewarn_core::analysis::Severity;
use forewarn_core::text::{clipped, counted};
use forewarn_core::{Decision, ops};
use schemars::JsonSchema;
use serde::Serialize;

use crate::Outcome;
use crate::context::Context;
use crate::failure::Failure;
use crate::review::{Worded, findings};
use crate::ui::{BAD, GOOD, Lines, NOTABLE, PLAIN, Render};

/// Find broken records, dead or sweeping scopes, and old proposals
#[derive(clap::Args)]
#[command(after_help = "\
Every source is checked. The exit status is 1 if there is an error; warnings alone give 0.

Examples:
  forewarn lint
  forewarn lint --fix")]
pub struct Args {
    /// First make scopes follow the files that have moved out of them; this flags no file
    #[arg(long)]
    fix: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Linted {
    /// How many decisions were checked.
    decisions: usize,
    errors: usize,
    warnings: usize,
    /// With --fix, the decisions whose scopes now follow their files.
    fixed: Vec<Decision>,
    /// Errors first.
    findings: Vec<Worded>,
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome, Failure> {
    let (mut checkout, mut fixed) = (context.checkout()?, Vec::new());
    if args.fix {
        fixed = context.ui.while_busy("Following moves", || ops::follow_moves(&checkout))?;
        checkout = checkout.reopen()?;
    }
    let found = context.ui.while_busy("Checking the records", || findings(&checkout))?;
    let errors = found.iter().filter(|one| one.lint.severity == Severity::Error).count();
    context.ui.show(&Linted {
        decisions: checkout.readable_decision_set()?.decisions.len(),
        errors,
        warnings: found.len() - errors,
        fixed,
        findings: found,
    })?;
    Ok(Outcome::findings_if(errors > 0))
}

impl Render for Linted {
    fn render(&self, out: &mut Lines) {
        for Decision { id, text, scope, .. } in &self.fixed {
            let what = format!("{id} \"{}\" now covers {scope}", clipped(text, 80));
            out.spans(&[(GOOD, "fixed: "), (PLAIN, &what)]);
        }
        for finding in &self.findings {
            let label = match finding.lint.severity {
                Severity::Error => (BAD, "error: "),
                Severity::Warning => (NOTABLE, "warning: "),
            };
            out.spans(&[label, (PLAIN, &finding.message)]);
            finding.details.iter().for_each(|detail| out.line(format!("  {detail}")));
            finding.fix.iter().for_each(|fix| out.line(format!("  fix: {fix}")));
            out.blank();
        }
        let checked = counted(self.decisions, "decision");
        if self.findings.is_empty() {
            out.styled(GOOD, format!("Nothing wrong in {checked}."));
        } else {
            let (errors, warnings) =
                (counted(self.errors, "error"), counted(self.warnings, "warning"));
            out.line(format!("{errors} and {warnings} in {checked}."));
        }
    }
}
