//! `forewarn journal summary`.

use forewarn_core::RepoPath;
use forewarn_core::text::counted;
use forewarn_formats::journal::Journal;
use schemars::JsonSchema;
use serde::Serialize;

use crate::context::Context;
use crate::failure::Failure;
use crate::ui::{DIM, Lines, Render};

const MAX_LINES: usize = 80;

/// Print the last entry as it is written
#[derive(clap::Args)]
#[command(after_help = "Example:\n  forewarn journal summary")]
pub struct Args {}

#[derive(Serialize, JsonSchema)]
pub struct Summary {
    file: RepoPath,
    /// Where the last entry starts, if there is one.
    line: Option<usize>,
    /// All its lines.
    lines: Vec<String>,
}

pub fn run(journal: &Journal<'_>, context: &Context) -> Result<(), Failure> {
    let reading = super::read(journal, context)?;
    let last = reading.log.entries.last();
    let lines = last.iter().flat_map(|entry| reading.lines(entry)).map(str::to_owned).collect();
    context.ui.show(&Summary {
        file: reading.path.clone(),
        line: last.map(|entry| entry.line),
        lines,
    })
}

impl Render for Summary {
    fn render(&self, out: &mut Lines) {
        let Some(first) = self.line else {
            return out.line(format!("{} has no entries yet.", self.file));
        };
        for line in self.lines.iter().take(MAX_LINES) {
            out.line(line);
        }
        if self.lines.len() > MAX_LINES {
            let rest = counted(self.lines.len() - MAX_LINES, "more line");
            out.styled(DIM, format!("... {rest}, from {}:{}", self.file, first + MAX_LINES));
        }
    }
}
