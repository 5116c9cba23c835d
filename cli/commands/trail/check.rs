use forewarn_core::ops::trailers::{Finding, FindingKind};
use forewarn_core::text;
use schemars::JsonSchema;
use serde::Serialize;

use super::READING;
use crate::Outcome;
use crate::context::Context;
use crate::failure::Failure;
use crate::ui::{DIM, GOOD, Lines, PLAIN, Render};

const PATHS_SHOWN: usize = 5;

/// Apply the gate to commits that are already made
///
/// Exits with 1 if a commit changes governed files without naming their record, or has a trailer
/// that does not do what it seems to. Merges are skipped.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  forewarn trail check --range origin/main..HEAD")]
pub struct Args {
    /// The commits to check: A..B, or one commit
    #[arg(long, value_name = "A..B", default_value = "HEAD")]
    range: String,
}

/// What the gate holds against some commits.
#[derive(Serialize, JsonSchema)]
pub struct Checked {
    /// Oldest commit first.
    findings: Vec<Finding>,
}

impl Render for Checked {
    fn render(&self, out: &mut Lines) {
        if self.findings.is_empty() {
            out.styled(GOOD, "The gate has no findings.");
        }
        for finding in &self.findings {
            let commit = finding.commit.map(|commit| commit.short()).unwrap_or_default();
            out.spans(&[(DIM, &commit), (PLAIN, "  "), (PLAIN, &sentence(finding))]);
        }
    }
}

/// The cause and the next step, on one line.
pub(super) fn sentence(finding: &Finding) -> String {
    let Finding { slug, paths, message, fix, .. } = finding;
    let Some(slug) = slug.as_ref().filter(|_| finding.kind == FindingKind::Undeclared) else {
        return format!("{message}; {fix}");
    };
    let mut names: Vec<_> = paths.iter().take(PATHS_SHOWN).map(ToString::to_string).collect();
    if paths.len() > PATHS_SHOWN {
        names.push(format!("and {}", text::counted(paths.len() - PATHS_SHOWN, "more file")));
    }
    format!("{slug} (\"{message}\") governs {}; {fix}", names.join(", "))
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome, Failure> {
    let checkout = context.checkout()?;
    let findings = context.ui.while_busy(READING, || checkout.gate_range(&args.range))?;
    let outcome = Outcome::findings_if(!findings.is_empty());
    context.ui.show(&Checked { findings })?;
    Ok(outcome)
}
