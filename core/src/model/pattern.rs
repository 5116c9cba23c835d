//! What breaking a decision looks like.

use std::fmt;

use forewarn_syntax::{Notation, fixed_parts};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Scope;

/// Something that a decision forbids in the files that it governs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Pattern {
    /// How the text is read.
    pub kind: PatternKind,
    /// As it was given.
    pub text: String,
    /// The files that it is for, if it names its own. Empty means the decision's.
    pub scope: Scope,
}

/// The ways to write a pattern.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum PatternKind {
    /// Literal text, and a whole word at each end that is a letter, a digit or an underscore.
    Text,
    /// A regular expression in Rust's syntax, tried on each line.
    Regex,
    /// Code in ast-grep's notation, matched in any layout and never in a comment or a string.
    Code,
    /// mneme's `FORBID_LITERAL`: as `Text`, but a hyphen is part of a word, and where the record
    /// has no scope it is for every file.
    Literal,
}

impl PatternKind {
    /// `None` for code, which is not matched line by line.
    pub(crate) fn notation(self) -> Option<Notation> {
        match self {
            Self::Text => Some(Notation::Words),
            Self::Literal => Some(Notation::Slugs),
            Self::Regex => Some(Notation::Regex),
            Self::Code => None,
        }
    }

    /// The kinds that a row can hold, each with its key.
    pub const KEYS: [(Self, &'static str); 3] =
        [(Self::Text, "forbid"), (Self::Regex, "forbidRegex"), (Self::Code, "forbidCode")];
}

impl Pattern {
    /// The most bytes that a pattern may have.
    pub const MAX_BYTES: usize = 1_000;
    /// The most patterns that one decision may have.
    pub const MAX_PER_DECISION: usize = 100;

    /// A pattern for the whole scope of its decision.
    pub fn new(kind: PatternKind, text: impl Into<String>) -> Self {
        Self { kind, text: text.into(), scope: Scope::default() }
    }

    /// Whether it is for every file, in a decision that has `scope`.
    pub(crate) fn is_global(&self, scope: &Scope) -> bool {
        self.kind == PatternKind::Literal && self.scope.is_empty() && scope.is_empty()
    }

    /// Where it reaches besides that `scope`.
    pub(crate) fn roots(&self, scope: &Scope) -> impl Iterator<Item = &str> + use<'_> {
        self.scope.roots().chain(self.is_global(scope).then_some(""))
    }

    /// Why one decision cannot have all of `patterns`, if so.
    pub fn fault_among(patterns: &[Self]) -> Option<String> {
        if patterns.len() > Self::MAX_PER_DECISION {
            return Some(format!(
                "a decision may have at most {} patterns",
                Self::MAX_PER_DECISION
            ));
        }
        patterns.iter().find_map(|pattern| {
            let (fault, text) = (pattern.fault()?, crate::text::clipped(&pattern.text, 60));
            Some(format!("cannot use the pattern `{text}`: {fault}"))
        })
    }

    /// Why it is invalid, would match every line or none, or is past a limit, if so.
    pub fn fault(&self) -> Option<String> {
        if self.text.len() > Self::MAX_BYTES {
            Some(format!("it is longer than {} bytes", Self::MAX_BYTES))
        } else if self.text.trim().is_empty() {
            Some("it is empty or blank".into())
        } else if self.text.contains('\u{8}') {
            Some("it holds a backspace; in YAML, put a `\\b` in single quotes".into())
        } else if let Some(notation) = self.kind.notation() {
            notation.fault_in(&self.text)
        } else {
            fixed_parts(&self.text).is_empty().then(|| "it matches any code".into())
        }
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            PatternKind::Text | PatternKind::Literal => write!(formatter, "`{}`", self.text)?,
            PatternKind::Code => write!(formatter, "code `{}`", self.text)?,
            PatternKind::Regex => write!(formatter, "regex `{}`", self.text)?,
        }
        if self.scope.is_empty() { Ok(()) } else { write!(formatter, " in {}", self.scope) }
    }
}
