//! `forewarn journal markers` and `learning`.

use std::io::IsTerminal;

use forewarn_core::RepoPath;
use forewarn_core::text::clipped;
use forewarn_formats::journal::{Found, Journal, MarkerKind, Report};
use schemars::JsonSchema;
use serde::Serialize;

use crate::commands::formats::one_of;
use crate::context::Context;
use crate::failure::Failure;
use crate::ui::{BOLD, DIM, Lines, PLAIN, Render};

const MAX_LESSON_CHARACTERS: usize = 100;

/// Search the markers of the log and the transcripts, with file and line
#[derive(clap::Args)]
#[command(after_help = "Example:\n  forewarn journal markers cache --kind decision")]
pub struct Args {
    /// Only markers that contain this, in any letter case
    phrase: Option<String>,
    /// Only markers of this kind
    #[arg(long, value_delimiter = ',', value_parser = one_of(MarkerKind::ALL, MarkerKind::name))]
    kind: Vec<MarkerKind>,
}

/// List every realization and reversal
#[derive(clap::Args)]
#[command(after_help = "Example:\n  forewarn journal learning --write")]
pub struct Learning {
    /// Write learning.md beside the log instead
    #[arg(long)]
    write: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Index {
    markers: Vec<Found>,
}

#[derive(Serialize, JsonSchema)]
pub struct Lessons {
    /// With `--write`, the file.
    written: Option<RepoPath>,
    markers: Vec<Found>,
}

pub fn run(args: &Args, journal: &Journal<'_>, context: &Context) -> Result<(), Failure> {
    let kinds = if args.kind.is_empty() { MarkerKind::ALL } else { args.kind.as_slice() };
    let phrase = args.phrase.as_deref().unwrap_or_default();
    context
        .ui
        .show(&Index { markers: journal.search(&super::read(journal, context)?, kinds, phrase)? })
}

pub fn learning(args: &Learning, journal: &Journal<'_>, context: &Context) -> Result<(), Failure> {
    let (written, reading) = super::read_for(Report::Learning, args.write, journal, context)?;
    context.ui.show(&Lessons { written, markers: reading.markers(&Report::LESSONS) })
}

impl Render for Index {
    fn render(&self, out: &mut Lines) {
        if self.markers.is_empty() {
            out.line("No marker matches.");
        }
        for Found { file, marker, id, .. } in &self.markers {
            let place = format!("{file}:{}: ", marker.line);
            let id = id.as_ref().map(|id| format!(" ({id})")).unwrap_or_default();
            out.spans(&[
                (DIM, &place),
                (BOLD, &marker.kind.tag()),
                (PLAIN, " "),
                (PLAIN, &marker.text),
                (DIM, &id),
            ]);
        }
    }
}

impl Render for Lessons {
    fn render(&self, out: &mut Lines) {
        let tally = Found::tally(&self.markers, &Report::LESSONS);
        if let Some(file) = &self.written {
            return out.line(format!("Wrote {file}, with {tally}."));
        }
        // An agent reads through a pipe, and needs the whole lesson.
        let limit =
            if std::io::stdout().is_terminal() { MAX_LESSON_CHARACTERS } else { usize::MAX };
        for Found { marker, date, slug, .. } in &self.markers {
            let [date, slug] = [date, slug].map(|text| text.as_deref().unwrap_or_default());
            out.styled(BOLD, format!("{date}  {slug}"));
            out.line(format!("    {}: {}", marker.kind.name(), clipped(&marker.text, limit)));
        }
        out.line(tally);
    }
}
