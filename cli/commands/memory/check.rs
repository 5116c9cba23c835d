use forewarn_formats::memory::{self, PATH};

use crate::Outcome;
use crate::commands::formats::Findings;
use crate::context::Context;
use crate::failure::Failure;

pub fn run(context: &Context) -> Result<Outcome, Failure> {
    let checkout = context.checkout()?;
    let problems = context.ui.while_busy("Reading citations", || memory::check(&checkout))?;
    let absent =
        || Failure::new(format!("there is no {PATH}")).with_hint("run `forewarn memory init`");
    Findings { problems: problems.ok_or_else(absent)? }.show(context)
}
