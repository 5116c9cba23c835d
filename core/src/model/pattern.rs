//! What breaking a decision looks like.

use std::fmt;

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
        let fault = if self.text.len() > Self::MAX_BYTES {
            return Some(format!("it is longer than {} bytes", Self::MAX_BYTES));
        } else if self.text.trim().is_empty() {
            "it is empty or blank"
        } else if self.kind == PatternKind::Code {
            forewarn_syntax::fixed_parts(&self.text).is_empty().then_some("it matches any code")?
        } else if self.text.contains(['\n', '\r']) {
            SPANS_LINES
        } else if self.kind == PatternKind::Regex {
            return regex_fault(&self.text);
        } else {
            return None;
        };
        Some(fault.to_owned())
    }
}

const SPANS_LINES: &str = "it holds a line break, and each line is searched by itself";

fn regex_fault(text: &str) -> Option<String> {
    use regex_syntax::hir::HirKind;
    let parsed = match regex_syntax::parse(text) {
        Ok(parsed) => parsed,
        Err(regex_syntax::Error::Parse(error)) => return Some(error.kind().to_string()),
        Err(regex_syntax::Error::Translate(error)) => return Some(error.kind().to_string()),
        Err(error) => return Some(error.to_string()),
    };
    let parts = match parsed.kind() {
        HirKind::Concat(parts) => parts.iter().map(regex_syntax::hir::Hir::kind).collect(),
        whole => vec![whole],
    };
    let is_break =
        |part: &&HirKind| matches!(part, HirKind::Literal(text) if text.0.contains(&b'\n'));
    let fault = match parsed.properties().minimum_len() {
        None => "it can match nothing",
        Some(0) => "it matches the empty string",
        _ if parts.iter().any(is_break) => SPANS_LINES,
        // Only counted repeats make a short expression large, and compiling is slow.
        _ if text.contains('{') && regex::Regex::new(text).is_err() => {
            "it compiles to more than 10 MiB"
        }
        _ => return None,
    };
    Some(fault.to_owned())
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_that_cannot_work_says_why() {
        let fault = |kind, text: &str| Pattern::new(kind, text).fault().unwrap_or_default();
        for (text, cause) in [
            ("float(", "unclosed group"),
            ("x*", "empty string"),
            (r"\b", "empty string"),
            ("a|", "empty string"),
            (r"a\nb", "line break"),
            (r"\w{900}{900}", "10 MiB"),
            ("(?<=a)b", "look-around"),
        ] {
            assert!(fault(PatternKind::Regex, text).contains(cause), "{text}");
        }
        assert!(fault(PatternKind::Text, &"x".repeat(1_001)).contains("1000 bytes"));
        assert_eq!(fault(PatternKind::Text, "float("), "");
        assert_eq!(fault(PatternKind::Regex, r"float\(.*price"), "");
    }
}
