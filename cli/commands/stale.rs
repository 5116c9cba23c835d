use std::path::PathBuf;

use forewarn_core::Checkout;
use forewarn_core::staleness::{Report, Selection};
use schemars::JsonSchema;
use serde::Serialize;

use crate::Outcome;
use crate::context::{Context, repo_paths};
use crate::failure::Failure;
use crate::ui::{Lines, Render};

/// List files last changed without knowledge of a reversal
#[derive(clap::Args)]
pub struct Args {
    /// Look only under these paths
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Judge only what this branch changes or reverses since it left BASE
    #[arg(long, value_name = "BASE")]
    changed: Option<String>,
}

/// The flagged files.
#[derive(Serialize, JsonSchema)]
pub struct Stale {
    #[serde(flatten)]
    pub report: Report,
}

impl Render for Stale {
    fn render(&self, out: &mut Lines) {
        for flag in &self.report.flags {
            out.line(flag.path.as_str());
        }
    }
}

pub fn answer(checkout: &Checkout, selection: &Selection) -> Result<Stale, Failure> {
    Ok(Stale { report: checkout.stale(selection)? })
}

pub fn schemas() -> Vec<(&'static str, schemars::Schema)> {
    vec![("stale", schemars::schema_for!(Stale))]
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome, Failure> {
    let checkout = context.checkout()?;
    for problem in &checkout.book()?.problems {
        context.ui.warn_of(problem);
    }
    let base = args.changed.as_deref().map(|base| checkout.repo().resolve(base));
    let selection = Selection {
        within: repo_paths(&checkout, &args.paths)?,
        changed_since: base.transpose()?,
        include_uncommitted: false,
    };
    let stale = context.ui.while_busy("Reading the history", || answer(&checkout, &selection))?;
    context.ui.show(&stale)?;
    Ok(Outcome::findings_if(!stale.report.flags.is_empty()))
}
