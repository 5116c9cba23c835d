//! Flags in the formats that code hosts show beside a diff.

mod comment;
mod github;
mod gitlab;
mod markdown;
mod sarif;

use forewarn_core::analysis::changed_since_fork;
use forewarn_core::ledger::PRIVATE_PATH;
use forewarn_core::staleness::{Cited, Flag};
use forewarn_core::text::{clipped, printable};
use forewarn_core::{Checkout, RepoPath};

pub use self::comment::Editor;
use super::written::Written;
use crate::failure::Failure;
use crate::records::reference;
use crate::review::{Stale, untrack_command};
use crate::ui::{escape_workflow_commands, printable_json};

/// The most characters of a decision that an annotation quotes.
const MAX_QUOTE: usize = 500;
/// The most lines of one file that get an annotation each.
const MAX_LINES: usize = 50;

/// A document for a CI system. None holds a private decision.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// GitHub Actions workflow commands
    Github,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// A GitLab Code Quality report
    Gitlab,
    /// For a job summary
    Markdown,
    /// Markdown for a pull request, with the decisions that govern it
    Comment,
}

impl Format {
    /// Only a comment needs the `base` of the change, and the forge's `editor`.
    pub fn document(
        self,
        checkout: &Checkout,
        stale: &Stale,
        base: Option<&str>,
        editor: Option<&Editor>,
    ) -> Result<String, Failure> {
        let flags = &stale.report.flags;
        let written = Written::of_all(checkout, flags)?;
        let flagged: Vec<_> =
            flags.iter().zip(written).map(|(flag, written)| Flagged { flag, written }).collect();
        let annotations = || annotations(stale, &flagged);
        let json = |value: serde_json::Value| printable_json(&format!("{value:#}\n"));
        Ok(escape_workflow_commands(&match self {
            Self::Github => github::document(&annotations(), stale),
            Self::Sarif => json(sarif::document(&annotations())),
            Self::Gitlab => json(gitlab::document(&annotations())),
            Self::Markdown => markdown::document(stale, &flagged),
            Self::Comment => {
                let changed = match base.zip(checkout.tip()) {
                    Some((base, tip)) => {
                        changed_since_fork(checkout, checkout.repo().resolve(base)?, tip)?
                    }
                    None => Vec::new(),
                };
                comment::document(checkout, stale, &flagged, &changed, editor)?
            }
        }))
    }
}

pub fn fit_for_a_log(text: &str) -> String {
    escape_workflow_commands(&printable(text))
}

/// Details are dropped, since each would start a line.
pub fn failure_fit_for_a_log(Failure { cause, hint, .. }: Failure) -> Failure {
    Failure { hint: hint.as_deref().map(fit_for_a_log), ..Failure::new(fit_for_a_log(&cause)) }
}

struct Flagged<'a> {
    flag: &'a Flag,
    written: Written,
}

/// What a format reports of one finding.
struct Annotation {
    rule: Rule,
    path: String,
    written: Written,
    /// The same from run to run, for as long as the finding stands.
    fingerprint: String,
    /// Printable lines, none of which starts with a repository's text.
    message: Vec<String>,
}

#[derive(Clone, Copy)]
struct Rule {
    id: &'static str,
    title: &'static str,
    description: &'static str,
}

const REVERSED: Rule = Rule {
    id: "reversed-decision",
    title: "Written under a reversed decision",
    description: "The file was last changed without knowledge of a reversal that governs it. \
                  That does not mean that it is broken: fix it, or record that it still holds.",
};
const FORBIDDEN: Rule = Rule {
    id: "forbidden-pattern",
    title: "A decision forbids this",
    description: "The line matches a pattern that a decision in force forbids in this file.",
};
const PRIVATE: Rule = Rule {
    id: "private-ledger-tracked",
    title: "The private ledger is tracked",
    description: "Everyone who can read the repository can read its private decisions.",
};

fn annotations(stale: &Stale, flagged: &[Flagged<'_>]) -> Vec<Annotation> {
    let leak = stale.private_ledger_is_tracked.then(|| Annotation {
        rule: PRIVATE,
        path: PRIVATE_PATH.to_owned(),
        written: Written::default(),
        fingerprint: PRIVATE.id.to_owned(),
        message: vec![
            PRIVATE.description.to_owned(),
            format!("Untrack it: {}", untrack_command(PRIVATE_PATH)),
        ],
    });
    leak.into_iter()
        .chain(flagged.iter().flat_map(|one| {
            if one.flag.lines.is_empty() { vec![annotation(one)] } else { on_each_line(one.flag) }
        }))
        .collect()
}

fn on_each_line(flag: &Flag) -> Vec<Annotation> {
    let (now, name) = (&flag.now, reference(flag.now.source, &flag.now.id));
    let message = [
        format!("Forbidden by: {}", quoted(now)),
        format!(
            "Change the line, or keep it with a comment on it or above it: forewarn:allow {name}"
        ),
        format!("To keep all that the file has now: {}", reaffirm_command(flag)),
    ];
    let annotation = |(number, &line): (usize, &usize)| Annotation {
        rule: FORBIDDEN,
        path: flag.path.to_string(),
        written: Written { commit: None, lines: vec![line..=line] },
        fingerprint: format!("{}:{}:{}:{number}", now.source, now.id, flag.path),
        message: message.iter().map(|line| printable(line).into_owned()).collect(),
    };
    flag.lines.iter().take(MAX_LINES).enumerate().map(annotation).collect()
}

fn annotation(Flagged { flag, written }: &Flagged<'_>) -> Annotation {
    let change = written.commit.as_ref().map(|commit| format!(" in {}", commit.id.short()));
    let message = [
        format!("Last changed{} without knowledge of a reversal.", change.unwrap_or_default()),
        format!("Was: {}", quoted(&flag.was)),
        format!("Now: {}", quoted(&flag.now)),
        "Fix the file on a branch that has merged the reversal, or settle the flag.".to_owned(),
        format!("Still holds: {}", reaffirm_command(flag)),
        format!("The new rule is wrong: {}", supersede_command(flag)),
    ];
    Annotation {
        rule: REVERSED,
        path: flag.path.to_string(),
        written: written.clone(),
        fingerprint: format!("{}:{}:{}:{}", flag.now.source, flag.reversal, flag.now.id, flag.path),
        message: message.iter().map(|line| printable(line).into_owned()).collect(),
    }
}

fn quoted(cited: &Cited) -> String {
    format!("{} ({})", clipped(&cited.text, MAX_QUOTE), cited.id)
}

fn reaffirm_command(flag: &Flag) -> String {
    format!(
        "forewarn validate {} {}",
        reference(flag.now.source, &flag.now.id),
        super::path_argument(flag.path.as_str(), &RepoPath::default())
    )
}

fn supersede_command(flag: &Flag) -> String {
    let name = reference(flag.now.source, &flag.now.id);
    if flag.now.source.is_ledger() {
        format!("forewarn reverse {name} \"THE NEW RULE\"")
    } else {
        format!("forewarn show {name} # and supersede it where it is kept")
    }
}

/// Percent-encodes all but slashes, so that it serves as a path or as a value in a query.
fn uri_encoded(text: &str) -> String {
    let spelled = |byte: u8| {
        let is_plain = byte.is_ascii_alphanumeric() || b"-._~/".contains(&byte);
        if is_plain { char::from(byte).to_string() } else { format!("%{byte:02X}") }
    };
    text.bytes().map(spelled).collect()
}
