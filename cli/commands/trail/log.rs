use forewarn_core::ops::trailers::{Commitment, Kind};
use forewarn_core::{Goal, Problem};
use schemars::JsonSchema;
use serde::Serialize;

use super::{READING, show_list};
use crate::Outcome;
use crate::context::Context;
use crate::failure::Failure;
use crate::records::column_width;
use crate::ui::{BOLD, DIM, Lines, NOTABLE, PLAIN, Render};

/// List every record, oldest first, and what is wrong in any trailer
#[derive(clap::Args)]
#[command(after_help = "Example:\n  forewarn trail log")]
pub struct Args {}

/// Every trailer record.
#[derive(Serialize, JsonSchema)]
pub struct Log {
    /// The newest `Goal` trailer.
    goal: Option<Goal>,
    /// In ancestry order.
    records: Vec<Commitment>,
    /// What is wrong in any message.
    problems: Vec<Problem>,
}

impl Render for Log {
    fn render(&self, out: &mut Lines) {
        if let Some(goal) = &self.goal {
            out.spans(&[(BOLD, "Goal: "), (PLAIN, &goal.text)]);
        }
        if self.records.is_empty() {
            out.line("No commit opens a record. `forewarn trail commit --help` shows how to.");
        }
        let width = column_width(self.records.iter().map(Commitment::slug));
        for record in &self.records {
            let (kind, status) = (record.kind.map_or("-", Kind::name), record.decision.status);
            out.spans(&[
                (DIM, &record.commit.short()),
                (BOLD, &format!("  {:width$}", record.slug())),
                (DIM, &format!("  {kind:10}  {status:10}  ")),
                (PLAIN, &record.decision.text),
                (NOTABLE, &remark(record).map(|text| format!("  ({text})")).unwrap_or_default()),
            ]);
        }
    }
}

/// What there is to add to a record's status.
pub(super) fn remark(record: &Commitment) -> Option<String> {
    let successors: Vec<_> =
        record.decision.superseded_by.iter().map(ToString::to_string).collect();
    let remarks = [
        record.demoted.clone(),
        record.outcome_word().map(str::to_owned),
        (!successors.is_empty()).then(|| format!("replaced by {}", successors.join(", "))),
        record.contested.then(|| "contested".to_owned()),
        record.decision.origin.as_ref().map(|origin| format!("from {origin}")),
    ];
    remarks.into_iter().flatten().reduce(|all, one| format!("{all}; {one}"))
}

pub fn run(context: &Context) -> Result<Outcome, Failure> {
    let checkout = context.checkout()?;
    let mut trail = context.ui.while_busy(READING, || checkout.trail_activity())?.trail;
    let log = Log { goal: trail.goals.pop(), records: trail.commitments, problems: trail.problems };
    if !context.ui.json {
        log.problems.iter().for_each(|problem| context.ui.warn_of(problem));
    }
    show_list(&log, log.records.is_empty(), &checkout, context)
}
