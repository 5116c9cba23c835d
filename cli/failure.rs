//! An error as the user reads it: the cause, then the next step.

use std::fmt::Display;

use forewarn_core::Error;

#[derive(Debug)]
pub struct Failure {
    pub cause: String,
    /// Lines that belong to the cause, such as the candidates for an ambiguous phrase.
    pub details: Vec<String>,
    pub hint: Option<String>,
}

impl Failure {
    pub fn new(cause: impl Display) -> Self {
        Self { cause: cause.to_string(), details: Vec::new(), hint: None }
    }

    pub fn with_hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    pub fn with_details(self, details: impl IntoIterator<Item = String>) -> Self {
        Self { details: details.into_iter().collect(), ..self }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::new(&error).with_hint(error.next_step().to_string())
    }
}
