//! `forewarn journal verify`.

use forewarn_core::conventions::journal::Journal;
use forewarn_core::text::counted;
use forewarn_core::{Checkout, Problem};
use schemars::JsonSchema;
use serde::Serialize;

use crate::Outcome;
use crate::context::Context;
use crate::failure::Failure;
use crate::ui::{BAD, DIM, GOOD, Lines, Render};

/// List every fault of the log, its transcripts and its generated files
#[derive(clap::Args)]
#[command(after_help = "Example:\n  forewarn journal verify --against origin/main")]
pub struct Args {
    /// The entries that must be unchanged are those of the merge base with REV [default: HEAD]
    #[arg(long, value_name = "REV")]
    against: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Findings {
    pub problems: Vec<Problem>,
}

pub fn run(args: &Args, checkout: &Checkout, context: &Context) -> Result<Outcome, Failure> {
    let mut base = checkout.tip();
    if let Some(revision) = &args.against {
        let other = checkout.repo().resolve(revision)?;
        let common = base.map(|tip| checkout.repo().merge_base(tip, other)).transpose()?;
        base = common.flatten().or(Some(other));
    }
    Findings { problems: Journal::of(checkout).verify(base)? }.show(context)
}

impl Findings {
    pub fn show(&self, context: &Context) -> Result<Outcome, Failure> {
        context.ui.show(self)?;
        Ok(Outcome::findings_if(!self.problems.is_empty()))
    }
}

impl Render for Findings {
    fn render(&self, out: &mut Lines) {
        for problem in &self.problems {
            out.line(problem.to_string());
            if let Some(fix) = &problem.fix {
                out.styled(DIM, format!("    {fix}"));
            }
        }
        match self.problems.len() {
            0 => out.styled(GOOD, "No faults."),
            count => out.styled(BAD, format!("{}.", counted(count, "fault"))),
        }
    }
}
