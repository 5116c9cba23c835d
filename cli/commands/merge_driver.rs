use std::path::PathBuf;

use forewarn_core::{Error, files, ledger};

use crate::Outcome;
use crate::context::Context;
use crate::failure::Failure;

/// Merge the ledger row by row; git runs this after `forewarn install`
#[derive(clap::Args)]
#[command(
    hide = true,
    after_help = "\
The result replaces OURS. Where rows cannot be matched, nothing is written and the exit status is 1.

Example:
  forewarn merge-driver base.yml ours.yml theirs.yml"
)]
pub struct Args {
    /// The common ancestor's version
    base: PathBuf,
    /// This branch's version
    ours: PathBuf,
    /// The other branch's version
    theirs: PathBuf,
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome, Failure> {
    let files =
        [&args.base, &args.ours, &args.theirs].map(|file| context.environment.cwd.join(file));
    let read = |at: usize| {
        Ok::<_, Error>(files::read(&files[at])?.and_then(|bytes| String::from_utf8(bytes).ok()))
    };
    let (base, ours, theirs) = (read(0)?, read(1)?, read(2)?);
    let merged = (|| ledger::merge(&base?, &ours?, &theirs?))();
    if let Some(merged) = &merged {
        // This is git's own scratch file, and git is waiting for us.
        std::fs::write(&files[1], merged).map_err(Error::io("write", &files[1]))?;
    }
    Ok(Outcome::findings_if(merged.is_none()))
}
