//! `forewarn journal attach` and `transcripts`.

use std::path::PathBuf;

use forewarn_formats::journal::{Fidelity, Journal, Transcript};
use schemars::JsonSchema;
use serde::Serialize;

use crate::commands::formats::{one_of, read_input};
use crate::context::Context;
use crate::failure::Failure;
use crate::ui::{Lines, Render};

/// List the transcripts, with their fidelity and the entries that link to them
#[derive(clap::Args)]
#[command(after_help = "Example:\n  forewarn journal transcripts")]
pub struct Args {}

/// Save a transcript beside the log, and link it from the last entry
#[derive(clap::Args)]
#[command(after_help = "Example:\n  forewarn journal attach export.md --fidelity verbatim")]
pub struct Attach {
    /// The transcript, or - for standard input
    file: PathBuf,
    /// verbatim: exported by the platform; reconstructed: from memory; mixed: exact tool output
    /// in a rewritten narrative
    #[arg(long, value_parser = one_of(Fidelity::ALL, Fidelity::name))]
    fidelity: Fidelity,
    /// Who wrote it, if not the agent under review; without this, one that is not verbatim is
    /// labelled as not independent
    #[arg(long, value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    author: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Listing {
    transcripts: Vec<Transcript>,
}

pub fn run(journal: &Journal<'_>, context: &Context) -> Result<(), Failure> {
    context.ui.show(&Listing { transcripts: journal.transcripts(&super::read(journal, context)?)? })
}

pub fn attach(args: &Attach, journal: &Journal<'_>, context: &Context) -> Result<(), Failure> {
    let text = read_input(&args.file, context)?;
    let transcript = journal.attach(&text, args.fidelity, args.author.as_deref())?;
    context.ui.show(&Listing { transcripts: vec![transcript] })
}

impl Render for Listing {
    fn render(&self, out: &mut Lines) {
        if self.transcripts.is_empty() {
            out.line("There are no transcripts.");
        }
        for transcript in &self.transcripts {
            let fidelity = match (transcript.fidelity, &transcript.stated_fidelity) {
                (Some(level), _) => level.name().to_owned(),
                (None, Some(stated)) => format!("fidelity unknown (\"{stated}\")"),
                (None, None) => "fidelity unknown".to_owned(),
            };
            let label = if transcript.is_self_written { ", not independent" } else { "" };
            out.line(format!("{}: {fidelity}{label}", transcript.file));
            for entry in &transcript.entries {
                out.line(format!("    linked from {entry}"));
            }
        }
    }
}
