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
    #[expect(clippy::needless_pass_by_value, reason = "suits `map_err(Failure::new)`")]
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
        let hint = match &error {
            Error::NoRepository(_) => "run this in a checkout, name one with -C, or run `git init`",
            Error::OutsideRepository(_) => "give a path inside the repository",
            Error::UnsafeLink(_) => "replace the link with a real file or folder",
            Error::UnknownRevision(_) => "check the name, or fetch it first with `git fetch`",
            Error::Unreadable(problem) => problem.fix.as_deref().unwrap_or("run `forewarn repair`"),
            Error::Shallow => {
                "run `git fetch --unshallow` (in GitHub Actions, set `fetch-depth: 0`)"
            }
            Error::MissingObject(_) => {
                "in a partial clone, run `git fetch --refetch --no-filter`; otherwise `git fsck`"
            }
            Error::Deadline => "run `forewarn stale` once; it saves what it reads",
            Error::Limit { .. } => "make it smaller; docs/limits.md lists the limits",
            Error::Locked(_) => "wait for the other forewarn command to end, then try again",
            Error::Io { .. } => {
                "check the path, its permissions and the free space, then try again"
            }
            Error::Git(_) => "check the repository with `git status` and `git fsck`",
        };
        Self::new(&error).with_hint(hint)
    }
}
