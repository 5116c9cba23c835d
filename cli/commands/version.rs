use schemars::JsonSchema;
use serde::Serialize;

use crate::Outcome;
use crate::context::Context;
use crate::failure::Failure;
use crate::ui::{Lines, Render};

/// Print the version number
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  forewarn version")]
pub struct Args {}

#[derive(Serialize, JsonSchema)]
pub struct Version {
    version: &'static str,
}

impl Render for Version {
    fn render(&self, out: &mut Lines) {
        out.line(self.version);
    }
}

pub fn run(_args: &Args, context: &Context) -> Result<Outcome, Failure> {
    context.ui.show(&Version { version: env!("CARGO_PKG_VERSION") })?;
    Ok(Outcome::Done)
}
