use std::path::PathBuf;

use forewarn_core::analysis::Files;
use forewarn_core::ops::trailers::{Commitment, Kind};
use schemars::JsonSchema;
use serde::Serialize;

use super::{READING, show_list};
use crate::Outcome;
use crate::context::{Context, repo_paths};
use crate::failure::Failure;
use crate::records::column_width;
use crate::ui::{BOLD, DIM, Lines, NOTABLE, PLAIN, Render};

/// List the records in force; prints nothing if there are none
#[derive(clap::Args)]
#[command(after_help = "Example:\n  forewarn trail active --scope billing/money.rs")]
pub struct Args {
    /// Only those that govern this file, or a file in this folder; may be repeated
    #[arg(long, value_name = "PATH")]
    scope: Vec<PathBuf>,
}

/// The trailer records in force.
#[derive(Serialize, JsonSchema)]
pub struct Active {
    /// Oldest first.
    records: Vec<Commitment>,
}

impl Render for Active {
    fn render(&self, out: &mut Lines) {
        let width = column_width(self.records.iter().map(Commitment::slug));
        for record in &self.records {
            let decision = &record.decision;
            let scope = (!decision.scope.is_empty()).then(|| format!("  [{}]", decision.scope));
            let origin = decision.origin.as_ref().map(|origin| format!("  (from {origin})"));
            out.spans(&[
                (BOLD, &format!("{:width$}", record.slug())),
                (DIM, &format!("  {:10}  ", record.kind.map_or("", Kind::name))),
                (PLAIN, &decision.text),
                (DIM, &scope.unwrap_or_default()),
                (DIM, &origin.unwrap_or_default()),
                (NOTABLE, if record.contested { "  contested" } else { "" }),
            ]);
        }
    }
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome, Failure> {
    let checkout = context.checkout()?;
    let paths = repo_paths(&checkout, &args.scope)?;
    let files = Files::in_folders(&checkout, &paths)?;
    let mut records = context.ui.while_busy(READING, || checkout.trail())?.commitments;
    records.retain(|record| {
        let governs = |path| files.reaches(&record.decision.scope, path);
        record.is_active() && (paths.is_empty() || paths.iter().any(governs))
    });
    let is_empty = records.is_empty();
    show_list(&Active { records }, is_empty, &checkout, context)
}
