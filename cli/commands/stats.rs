use forewarn_core::analysis::{self, Settlement, Stats, Totals};
use forewarn_core::text::counted;
use serde::Serialize;

use crate::Outcome;
use crate::context::Context;
use crate::failure::Failure;
use crate::records::{MAX_LISTED, column_width};
use crate::ui::{BOLD, DIM, Lines, Render};

/// Show which flags were raised on this machine, and what became of them
#[derive(clap::Args)]
#[command(after_help = "\
Hooks, the push guard and MCP tools log each flag that they show, in the git folder that all work
trees share. The log never leaves this machine.

A flag is open until its file gets the change that it needed (redone), is validated or waived and so
held as it was (holds), is marked as a false flag (wrong), or is deleted or moved (gone).

Example:
  forewarn stats")]
pub struct Args {}

pub fn run(_args: &Args, context: &Context) -> Result<Outcome, Failure> {
    context.ui.show(&gather(&context.checkout()?, context)?)?;
    Ok(Outcome::Done)
}

pub fn gather(checkout: &forewarn_core::Checkout, context: &Context) -> Result<Stats, Failure> {
    Ok(context.ui.while_busy("Reading the history", || analysis::stats(checkout))?)
}

impl Render for Stats {
    fn render(&self, out: &mut Lines) {
        let earlier = self.shown.len().saturating_sub(MAX_LISTED);
        if earlier > 0 {
            out.styled(DIM, format!("{earlier} earlier ones are listed by --json."));
        }
        let width = column_width(self.shown[earlier..].iter().map(|flag| flag.reversal.as_str()))
            .max("reversal".len());
        let row = |[day, outcome, reversal, path]: [&str; 4]| {
            format!("{day:10}  {outcome:7}  {reversal:width$}  {path}")
        };
        if !self.shown.is_empty() {
            out.styled(DIM, row(["shown", "outcome", "reversal", "file"]));
        }
        for flag in &self.shown[earlier..] {
            let (day, outcome) = (flag.at.strftime("%F").to_string(), word(&flag.outcome));
            out.line(row([&day, &outcome, flag.reversal.as_str(), flag.path.as_str()]));
        }
        if !self.shown.is_empty() {
            out.blank();
        }
        self.totals.render(out);
    }
}

impl Render for Totals {
    fn render(&self, out: &mut Lines) {
        if self.total == 0 {
            out.line("No flag has been shown by a hook, the push guard or an MCP tool yet.");
        } else {
            render_shown(self, out);
        }
        if self.told_early > 0 {
            let files = counted(self.told_early, "unflagged file");
            out.line(format!("Agents were told of a recent reversal for {files}."));
        }
        if self.unknown > 0 {
            out.line("Some outcomes are unknown, since history is missing; `forewarn stale` says how to fetch it.");
        }
    }
}

fn render_shown(totals: &Totals, out: &mut Lines) {
    let places =
        totals.by_surface.iter().map(|(surface, count)| format!("{} {count}", word(surface)));
    let outcomes = [
        (Settlement::Redone, totals.redone),
        (Settlement::Holds, totals.holds),
        (Settlement::Wrong, totals.wrong),
        (Settlement::Open, totals.open),
        (Settlement::Gone, totals.gone),
        (Settlement::Unknown, totals.unknown),
    ];
    let outcomes = outcomes.iter().filter(|(_, count)| *count > 0);
    let outcomes = outcomes.map(|(outcome, count)| format!("{} {count}", word(outcome)));
    let shown = counted(totals.total, "flag");
    out.styled(BOLD, format!("{shown} shown; {} interrupted an agent.", totals.interrupted));
    let overlaps = totals.by_surface.values().sum::<usize>() > totals.total;
    let overlap = if overlaps { " (some in more than one place)" } else { "" };
    out.line(format!("  where:     {}{overlap}", places.collect::<Vec<_>>().join(", ")));
    out.line(format!("  outcome:   {}", outcomes.collect::<Vec<_>>().join(", ")));
    out.line(match totals.precision {
        Some(percent) => {
            let Totals { redone, holds, wrong, .. } = totals;
            format!("  precision: {percent}% ({redone} needed a change, {holds} held as it was, {wrong} marked wrong)")
        }
        None => "  precision: no flag is settled yet".to_owned(),
    });
}

/// A variant's name, as JSON spells it.
pub fn word(variant: &impl Serialize) -> String {
    let value = serde_json::to_value(variant).unwrap_or_default();
    value.as_str().unwrap_or_default().to_owned()
}
