//! `forewarn journal history`.

use forewarn_core::RepoPath;
use forewarn_core::text::clipped;
use forewarn_formats::journal::{Journal, Report, Run, Totals};
use schemars::JsonSchema;
use serde::Serialize;

use crate::context::Context;
use crate::failure::Failure;
use crate::ui::{BOLD, DIM, Lines, Render};

const MAX_MARKER_CHARACTERS: usize = 80;

/// Show the timeline: each run's outcome, delta, decisions and reversals
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  forewarn journal history --target thumbs\n  forewarn journal history --write"
)]
pub struct Args {
    /// Only runs whose target contains this, in any letter case
    #[arg(long, value_name = "TEXT")]
    target: Option<String>,
    /// Write history.md beside the log instead; it always holds every run
    #[arg(long)]
    write: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Timeline {
    /// With `--write`, the file.
    written: Option<RepoPath>,
    /// The filter, if one was given.
    target: Option<String>,
    runs: Vec<Run>,
    totals: Totals,
}

pub fn run(args: &Args, journal: &Journal<'_>, context: &Context) -> Result<(), Failure> {
    let (written, reading) = super::read_for(Report::History, args.write, journal, context)?;
    let target = args.target.clone().filter(|_| !args.write);
    let runs = reading.runs(target.as_deref());
    context.ui.show(&Timeline { written, target, totals: Totals::of(&runs), runs })
}

impl Render for Timeline {
    fn render(&self, out: &mut Lines) {
        if let Some(file) = &self.written {
            return out.line(format!("Wrote {file}, with {}.", self.totals));
        }
        if self.runs.is_empty() {
            return match &self.target {
                Some(target) => out.line(format!("No entry has \"{target}\" in its target.")),
                None => out.line("The log has no entries yet."),
            };
        }
        for run in &self.runs {
            let style = if run.is_silence { DIM } else { BOLD };
            out.styled(
                style,
                format!("{} Run {}  {}  {}", run.sign(), run.number, run.date, run.slug),
            );
            out.line(format!("    outcome: {}", run.outcome.as_deref().unwrap_or("not recorded")));
            if let Some(delta) = &run.delta {
                out.line(format!("    delta: {delta}"));
            }
            for marker in &run.markers {
                out.line(format!(
                    "    {}: {}",
                    Run::label(marker),
                    clipped(&marker.text, MAX_MARKER_CHARACTERS)
                ));
            }
        }
        out.blank();
        out.line(self.totals.to_string());
    }
}
