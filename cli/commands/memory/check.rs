use forewarn_core::conventions::memory;
use forewarn_core::sources::memory::PATH;
use forewarn_core::{Problem, text};
use schemars::JsonSchema;
use serde::Serialize;

use crate::Outcome;
use crate::context::Context;
use crate::failure::Failure;
use crate::ui::{BAD, DIM, GOOD, Lines, Render};

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "MemoryCheck")]
pub struct Answer {
    problems: Vec<Problem>,
}

pub fn run(context: &Context) -> Result<Outcome, Failure> {
    let checkout = context.checkout()?;
    let problems = context.ui.while_busy("Reading citations", || memory::check(&checkout))?;
    let absent =
        || Failure::new(format!("there is no {PATH}")).with_hint("run `forewarn memory init`");
    let answer = Answer { problems: problems.ok_or_else(absent)? };
    context.ui.show(&answer)?;
    Ok(Outcome::findings_if(!answer.problems.is_empty()))
}

impl Render for Answer {
    fn render(&self, out: &mut Lines) {
        for problem in &self.problems {
            out.line(problem.to_string());
            if let Some(fix) = &problem.fix {
                out.styled(DIM, format!("  {fix}"));
            }
        }
        match self.problems.len() {
            0 => out.styled(GOOD, "The entries and their citations are in order."),
            count => out.styled(BAD, text::counted(count, "problem")),
        }
    }
}
