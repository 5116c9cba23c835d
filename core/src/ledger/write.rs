//! The text of a new row.
//!
//! A union merge keeps one copy of the lines that two new rows start or end with, and of any four
//! that they share in a run. So a row has a line of its own at both ends and after every three.

use jiff::Timestamp;

use super::FIRST_WORDING;
use super::quoting::{quoted, scalar};
use crate::{Decision, DecisionId, Goal, PatternKind, Revision, Scope, Status, Validation};

const MAX_SHARED_RUN: usize = 3;
/// Starts the last line of a row.
pub(crate) const END_MARK: &str = "  # end ";

/// An id that starts with `prefix`, such as `d_6d0bf686`.
pub(crate) fn random_id(prefix: char) -> DecisionId {
    DecisionId::new(format!("{prefix}_{:08x}", fastrand::u32(..)))
}

/// The lines of one row, without their indent and line ends.
pub(crate) struct NewRow {
    id: String,
    lines: Vec<String>,
    shared_run: usize,
}

impl NewRow {
    pub fn decision(decision: &Decision) -> Self {
        let mut replaced = decision.ends().iter().map(DecisionId::as_str);
        let amended = match &decision.revision {
            Some(Revision::Amends(id)) => Some(id.as_str()),
            _ => None,
        };
        // Readers that know no amendment would take the new wording for a reversal.
        let text = decision.details.get(FIRST_WORDING).unwrap_or(&decision.text);
        Self::new(&decision.id)
            .text("kind", amended.and(Some("amendment")))
            .text("decisionId", amended)
            .text("decision", Some(text))
            .text("why", decision.why.as_deref())
            .scope(&decision.scope)
            .patterns(decision)
            .at(decision.at)
            .text("by", decision.by.as_deref())
            .text("supersedes", replaced.next())
            .list("alsoSupersedes", replaced)
            .flag("retires", matches!(decision.revision, Some(Revision::Retires(_))))
            .flag("mendsScope", decision.revision == Some(Revision::MendsScope))
            .status(decision.status)
            .flag("agent", decision.by_agent)
            .text("head", decision.commits.first().map(String::as_str))
    }

    pub fn validation(validation: &Validation, by_agent: bool) -> Self {
        let other_source = Some(validation.decision_source).filter(|source| !source.is_ledger());
        let matches = validation.matches.iter().map(|(path, lines)| {
            let lines: Vec<_> = lines.iter().map(|line| format!("{line:08x}")).collect();
            format!("{path}:{}", lines.join("+"))
        });
        Self::new(&validation.id)
            .text("kind", Some("validation"))
            .text("decisionId", Some(validation.decision.as_str()))
            .text("decisionSource", other_source.map(crate::Source::name))
            .scope(&validation.scope)
            .list("matches", matches)
            .at(Some(validation.at))
            .text("by", validation.by.as_deref())
            .text("note", validation.note.as_deref())
            .flag("wrong", validation.wrong)
            .flag("agent", by_agent)
            .text("head", validation.head.as_deref())
    }

    pub fn goal(goal: &Goal, by_agent: bool) -> Self {
        Self::new(&goal.id)
            .text("kind", Some("goal"))
            .text("decision", Some(&goal.text))
            .at(goal.at)
            .text("by", goal.by.as_deref())
            .status(goal.status)
            .flag("agent", by_agent)
    }

    /// A decision for trailstone alone, which ends `replaced` as `decision` does. trailstone tells
    /// `Kind` from `kind` and no version of forewarn does, so to those it is of an unknown kind.
    pub fn echo_of_decision(id: &DecisionId, decision: &Decision, replaced: &DecisionId) -> Self {
        Self::new(id)
            .text("Kind", Some("echo"))
            .text("decision", Some(&decision.text))
            .at(decision.at)
            .text("by", decision.by.as_deref())
            .text("supersedes", Some(replaced.as_str()))
            .echoing(&decision.id)
    }

    pub fn echoing(self, original: &DecisionId) -> Self {
        self.text("echoes", Some(original.as_str()))
    }

    /// The id as it is written.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// A row of any keys besides its id. Each value is already written as one line of YAML.
    pub fn of_entries(id: &DecisionId, entries: &[(String, String)]) -> Self {
        entries.iter().fold(Self::new(id), |row, (key, value)| row.line(key, Some(value)))
    }

    pub fn render(&self, indent: &str, line_end: &str) -> String {
        let end = format!("{END_MARK}{}", self.id);
        self.lines.iter().chain([&end]).flat_map(|line| [indent, line, line_end]).collect()
    }

    fn new(id: &DecisionId) -> Self {
        let id = scalar(id.as_str()).into_owned();
        Self { lines: vec![format!("- id: {id}")], id, shared_run: 0 }
    }

    fn line(mut self, key: &str, value: Option<&str>) -> Self {
        let Some(value) = value else { return self };
        if self.shared_run == MAX_SHARED_RUN {
            self.lines.push(format!("  # {}", self.id));
            self.shared_run = 0;
        }
        self.lines.push(format!("  {key}: {value}"));
        self.shared_run += 1;
        self
    }

    fn text(self, key: &str, text: Option<&str>) -> Self {
        self.line(key, text.map(scalar).as_deref())
    }

    /// trailstone splits a list at every comma that a space precedes, even within quotes.
    fn list(self, key: &str, items: impl Iterator<Item = impl AsRef<str>>) -> Self {
        let items: Vec<String> = items.map(|item| quoted(item.as_ref())).collect();
        self.line(key, (!items.is_empty()).then(|| format!("[{}]", items.join(","))).as_deref())
    }

    fn scope(self, scope: &Scope) -> Self {
        self.list("scope", scope.shown())
    }

    fn patterns(self, decision: &Decision) -> Self {
        let listed = PatternKind::KEYS.into_iter().fold(self, |row, (kind, key)| {
            row.list(
                key,
                decision.patterns.iter().filter(|one| one.kind == kind).map(|one| &one.text),
            )
        });
        listed.flag("ownPatterns", decision.details.contains_key(Decision::OWN_PATTERNS))
    }

    fn flag(self, key: &str, is_set: bool) -> Self {
        self.line(key, is_set.then_some("true"))
    }

    fn status(self, status: Status) -> Self {
        self.line("status", (status != Status::Active).then(|| status.name()))
    }

    /// With its milliseconds, the time is a line of the row's own.
    fn at(mut self, at: Option<Timestamp>) -> Self {
        if let Some(at) = at {
            self.lines.push(format!("  at: {at:.3}"));
            self.shared_run = 0;
        }
        self
    }
}
