use forewarn_core::text::counted;
use forewarn_formats::memory::{self, Merged, Pruned};
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Serialize;

use crate::context::Context;
use crate::failure::Failure;
use crate::ui::{Lines, NOTABLE, Render};

/// Merge each day's session logs into its recap
#[derive(clap::Args)]
#[command(after_help = "Example:\n  forewarn memory recap 2026-05-19")]
pub struct Recap {
    /// Only this day
    #[arg(value_name = "YYYY-MM-DD")]
    day: Option<Date>,
}

/// Merge each month's recaps into its rollup, bringing the recaps up to date first
#[derive(clap::Args)]
#[command(after_help = "Example:\n  forewarn memory rollup 2026-05")]
pub struct Rollup {
    /// Only this month
    #[arg(value_name = "YYYY-MM", value_parser = month)]
    month: Option<Date>,
}

/// Remove logs older than 7 days and recaps older than 30, if they are merged
#[derive(clap::Args)]
#[command(after_help = "Example:\n  forewarn memory rollup && forewarn memory prune")]
pub struct Prune {
    /// Only say what would be removed
    #[arg(long)]
    dry_run: bool,
}

fn month(text: &str) -> Result<Date, &'static str> {
    format!("{text}-01").parse().map_err(|_| "give a month such as 2026-05")
}

#[derive(Serialize, JsonSchema)]
pub struct Merges {
    merged: Vec<Merged>,
}

#[derive(Serialize, JsonSchema)]
pub struct Pruning {
    #[serde(flatten)]
    files: Pruned,
    /// Whether the files were left in place.
    dry_run: bool,
}

impl Recap {
    pub fn answer(&self, context: &Context) -> Result<Merges, Failure> {
        Ok(Merges { merged: memory::recap(&context.checkout()?, self.day)? })
    }
}

impl Rollup {
    pub fn answer(&self, context: &Context) -> Result<Merges, Failure> {
        Ok(Merges { merged: memory::rollup(&context.checkout()?, self.month)? })
    }
}

impl Prune {
    pub fn answer(&self, context: &Context) -> Result<Pruning, Failure> {
        Ok(Pruning {
            files: memory::prune(&context.checkout()?, self.dry_run)?,
            dry_run: self.dry_run,
        })
    }
}

impl Render for Merges {
    fn render(&self, out: &mut Lines) {
        for Merged { file, holds } in &self.merged {
            let noun = if file.name().contains("rollup") { "day" } else { "session" };
            out.line(format!("{file} holds {}", counted(holds.len(), noun)));
        }
        if self.merged.is_empty() {
            out.line("There is no session log to merge.");
        }
    }
}

impl Render for Pruning {
    fn render(&self, out: &mut Lines) {
        let Pruned { removed, kept } = &self.files;
        for file in removed {
            out.line(format!("{} {file}", if self.dry_run { "would remove" } else { "removed" }));
        }
        for file in kept {
            out.styled(NOTABLE, format!("kept {file}: no recap or rollup holds it as it stands"));
        }
        if !kept.is_empty() {
            out.line("Run `forewarn memory rollup`, then prune again. A file that is not UTF-8 always stays.");
        } else if removed.is_empty() {
            out.line("Nothing is old enough to remove.");
        }
    }
}
