//! What `memory`, `drift` and `journal` have in common.

use std::io::Read;
use std::path::Path;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use forewarn_core::text::{counted, decode};
use forewarn_core::{Error, Problem, files};
use schemars::JsonSchema;
use serde::Serialize;

use crate::Outcome;
use crate::context::Context;
use crate::failure::Failure;
use crate::ui::{BAD, DIM, GOOD, Lines, Render};

#[derive(Serialize, JsonSchema)]
pub struct Findings {
    pub problems: Vec<Problem>,
}

impl Findings {
    pub fn show(&self, context: &Context) -> Result<Outcome, Failure> {
        context.ui.show(self)?;
        Ok(Outcome::findings_if(!self.problems.is_empty()))
    }
}

impl Render for Findings {
    fn render(&self, out: &mut Lines) {
        for problem in &self.problems {
            out.line(problem.to_string());
            if let Some(fix) = &problem.fix {
                out.styled(DIM, format!("    {fix}"));
            }
        }
        match self.problems.len() {
            0 => out.styled(GOOD, "No faults."),
            count => out.styled(BAD, format!("{}.", counted(count, "fault"))),
        }
    }
}

/// Values that British and American English spell differently.
const OTHER_SPELLINGS: [(&str, &str); 2] =
    [("public-behaviour", "public-behavior"), ("realization", "realisation")];

/// Parses an argument into one of core's values, by its name.
pub fn one_of<T: Copy + Send + Sync>(
    all: &'static [T],
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    let spellings = move |value: T| {
        let other = OTHER_SPELLINGS.iter().filter(|(ours, _)| *ours == name(value));
        PossibleValue::new(name(value)).aliases(other.map(|(_, theirs)| *theirs))
    };
    PossibleValuesParser::new(all.iter().copied().map(spellings)).try_map(move |typed| {
        let found = all.iter().copied().find(|&value| spellings(value).matches(&typed, true));
        found.ok_or("it is none of the possible values")
    })
}

/// The text of a file that a person named, or of standard input for `-`.
pub fn read_input(file: &Path, context: &Context) -> Result<String, Failure> {
    if file != "-" {
        let missing = || {
            Failure::new(format!("{} is not a file", file.display()))
                .with_hint("give a file, or - for standard input")
        };
        let bytes = files::read(&context.named_file(file)?)?.ok_or_else(missing)?;
        return Ok(decode(&bytes).into_owned());
    }
    let mut bytes = Vec::new();
    let mut input = std::io::stdin().take(files::MAX_BYTES);
    input.read_to_end(&mut bytes).map_err(Error::io("read", "standard input".as_ref()))?;
    if input.limit() == 0 {
        let limit = format!("{} MiB", files::MAX_BYTES >> 20);
        return Err(Error::Limit { what: "standard input".to_owned(), limit }.into());
    }
    Ok(decode(&bytes).into_owned())
}
