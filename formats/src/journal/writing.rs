//! Creating the log and appending entries.

use forewarn_core::{Error, Problem, RepoPath, ops};
use schemars::JsonSchema;
use serde::Serialize;

use super::{Journal, JournalError, MarkerKind, SOURCE};
use crate::markdown::{create_file, edit_file, inline, lines_of};

const PREAMBLE: &str = "# Trail log\n\nThis log is append-only, with the newest entry last.\n\n---";
const TODO: &str = "TODO";

/// What is known of an entry. The rest is written as `TODO`.
#[derive(Clone, Debug, Default)]
#[expect(missing_docs, reason = "each is the field, section or marker of that name")]
pub struct NewEntry<'a> {
    pub slug: &'a str,
    pub target: Option<&'a str>,
    pub operator: Option<&'a str>,
    pub agent: Option<&'a str>,
    pub skill: Option<&'a str>,
    pub outcome: Option<&'a str>,
    pub delta: Option<&'a str>,
    pub interpretation: Option<&'a str>,
    pub examination: Option<&'a str>,
    pub action: Option<&'a str>,
    pub reflection: Option<&'a str>,
    pub decisions: &'a [String],
    pub reversals: &'a [String],
    pub realizations: &'a [String],
}

/// Where a new entry went.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Appended {
    /// The log.
    pub file: RepoPath,
    /// The line of its heading.
    pub first_line: usize,
    /// Its last line.
    pub last_line: usize,
    /// Its date.
    pub date: String,
    /// Its slug.
    pub slug: String,
    /// How many `TODO`s are left to fill in.
    pub todos: usize,
    /// The generated files that were brought up to date.
    pub rebuilt: Vec<RepoPath>,
    /// For each of its reversals that quotes no id, the question of which decision it ends.
    pub questions: Vec<Problem>,
}

/// `text` as paragraphs that cannot open an entry, a section or a fence.
fn paragraphs(text: &str) -> String {
    let line = |line| {
        let line = inline(line);
        let opens_a_block =
            ["#", "```", "~~~", "<", "---", "==="].iter().any(|mark| line.starts_with(mark));
        if opens_a_block { format!("\\{line}") } else { line }
    };
    text.trim().lines().map(line).collect::<Vec<_>>().join("\n")
}

fn given(text: Option<&str>) -> Option<&str> {
    text.filter(|text| !inline(text).is_empty())
}

fn section(title: &str, prose: Option<&str>, marked: Option<(MarkerKind, &[String])>) -> String {
    let mut parts: Vec<String> = given(prose).map(paragraphs).into_iter().collect();
    if let Some((kind, texts)) = marked {
        let texts = texts.iter().filter_map(|text| given(Some(text)));
        parts.extend(texts.map(|text| format!("{} {}", kind.tag(), inline(text))));
        if parts.is_empty() && kind == MarkerKind::Decision {
            parts.push(format!("{} {TODO}", kind.tag()));
        }
    }
    let body = if parts.is_empty() { TODO.to_owned() } else { parts.join("\n\n") };
    format!("### {title}\n\n{body}")
}

impl NewEntry<'_> {
    fn body(&self) -> String {
        let fields = [
            ("target", self.target),
            ("operator", self.operator),
            ("agent", self.agent),
            ("skill", given(self.skill).or(Some("improve"))),
            ("outcome", self.outcome),
            ("delta", self.delta),
        ];
        let field = |(name, value)| format!("- {name}: {}", inline(given(value).unwrap_or(TODO)));
        [
            fields.map(field).join("\n"),
            section("Interpretation of the ask", self.interpretation, None),
            section("Examination", self.examination, None),
            section("Decision", None, Some((MarkerKind::Decision, self.decisions))),
            section("Action", self.action, Some((MarkerKind::Reversal, self.reversals))),
            section(
                "Reflection",
                self.reflection,
                Some((MarkerKind::Realization, self.realizations)),
            ),
        ]
        .join("\n\n")
    }
}

impl Journal<'_> {
    /// Creates the log unless it is there, and has the hooks read it. Says whether it was created.
    pub fn init(&self) -> Result<bool, JournalError> {
        let created = create_file(&self.checkout.file(&self.path)?, PREAMBLE)?;
        ops::turn_on(self.checkout, SOURCE)?;
        Ok(created)
    }

    /// Appends an entry under today's date, creating the log if need be.
    pub fn append(&self, entry: &NewEntry<'_>) -> Result<Appended, JournalError> {
        let slug = inline(given(Some(entry.slug)).ok_or(JournalError::Blank("slug"))?);
        if !self.exists() {
            self.init()?;
        }
        // Someone in another time zone may be a day ahead, and dates must not go back.
        let today = self.checkout.environment().today();
        let last = self.read()?.log.entries.last().map(|last| last.date);
        let date =
            last.filter(|&last| today.tomorrow().is_ok_and(|day| day == last)).unwrap_or(today);
        let text = format!("## {date} — {slug}\n\n{}", entry.body());
        let first_line = edit_file(&self.checkout.file(&self.path)?, |document, edits| {
            edits.append(format!("\n{text}"));
            Ok::<_, Error>(document.lines.len() + 2)
        })?;
        let (_, mut questions) = super::format::read(&self.read()?.log, &self.path);
        questions.retain(|one| one.location.as_ref().and_then(|at| at.line) >= Some(first_line));
        Ok(Appended {
            questions,
            file: self.path.clone(),
            first_line,
            last_line: first_line + lines_of(&text).count() - 1,
            date: date.to_string(),
            slug,
            todos: text.lines().filter(|line| line.ends_with(TODO)).count(),
            rebuilt: self.rebuild()?,
        })
    }
}
