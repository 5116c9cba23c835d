//! Decisions and goals as text.

use forewarn_core::text::clipped;
use forewarn_core::{Decision, DecisionId, Goal, Source, Status, Validation};
use jiff::Timestamp;

use super::reference;
use crate::ui::{BOLD, DIM, Lines, NOTABLE, PLAIN};

const MAX_COLUMN_WIDTH: usize = 60;

/// One bounded line: the reference, the text, and the status unless it is in force.
pub fn summary(decision: &Decision) -> String {
    let name = reference(decision.source, &decision.id);
    format!("{name}  {}{}", clipped(&decision.text, 100), marks(decision.status, decision.source))
}

/// The id and the text, with the reason, the scope and the origin below.
pub fn render_decision(out: &mut Lines, decision: &Decision) {
    render_heading(out, &decision.id, &decision.text, &marks(decision.status, decision.source));
    if let Some(why) = &decision.why {
        out.line(format!("  why: {why}"));
    }
    if let Some(revision) = decision.revision.as_ref().filter(|_| !decision.revises().is_empty()) {
        out.styled(NOTABLE, format!("  {revision}"));
    } else if decision.scope.is_empty() {
        out.styled(DIM, "  scope: none");
    } else {
        out.line(format!("  scope: {}", decision.scope));
    }
    super::patterns::render_patterns(out, &decision.patterns);
    let ids = |label: &str, ids: &[DecisionId]| {
        let ids: Vec<&str> = ids.iter().map(DecisionId::as_str).collect();
        (!ids.is_empty()).then(|| format!("{label} {}", ids.join(", ")))
    };
    let facts = [
        byline(decision.at, decision.by.as_deref()),
        decision.by_agent.then(|| "written by an agent".to_owned()),
        ids("supersedes", &decision.supersedes),
        ids("superseded by", &decision.superseded_by),
        decision.session.as_ref().map(|session| format!("for session {session} only")),
        decision.origin.as_ref().map(|origin| format!("from {origin}, not in this checkout yet")),
    ];
    let facts: Vec<String> = facts.into_iter().flatten().collect();
    if !facts.is_empty() {
        out.styled(DIM, format!("  {}", facts.join("; ")));
    }
}

/// Several decisions, with a blank line between them.
pub fn render_decisions(out: &mut Lines, decisions: &[Decision]) {
    for (index, decision) in decisions.iter().enumerate() {
        if index > 0 {
            out.blank();
        }
        render_decision(out, decision);
    }
}

pub fn render_goal(out: &mut Lines, goal: &Goal) {
    let text = format!("Goal: {}", goal.text);
    render_heading(out, &goal.id, &text, &marks(goal.status, goal.source));
    if let Some(byline) = byline(goal.at, goal.by.as_deref()) {
        out.styled(DIM, format!("  {byline}"));
    }
}

/// The date and the author, as far as they are known.
pub fn byline(at: Option<Timestamp>, by: Option<&str>) -> Option<String> {
    let day = at.map(|at| at.strftime("%Y-%m-%d").to_string());
    let known: Vec<&str> = day.as_deref().into_iter().chain(by).collect();
    (!known.is_empty()).then(|| known.join(", "))
}

/// The files that a validation is about.
pub fn checked_files(Validation { scope, .. }: &Validation) -> String {
    if scope.is_empty() { "all files".to_owned() } else { scope.to_string() }
}

/// The width of a column that holds `cells`. One long cell does not push every row aside.
pub fn column_width<'a>(cells: impl Iterator<Item = &'a str>) -> usize {
    cells.map(|cell| cell.chars().count()).max().unwrap_or(0).min(MAX_COLUMN_WIDTH)
}

fn render_heading(out: &mut Lines, id: &DecisionId, text: &str, marks: &str) {
    out.spans(&[(BOLD, id.as_str()), (PLAIN, "  "), (PLAIN, text), (NOTABLE, marks)]);
}

fn marks(status: Status, source: Source) -> String {
    let status = (status != Status::Active).then(|| status.name());
    let source = (source != Source::Ledger).then(|| source.name());
    let marks: Vec<&str> = status.into_iter().chain(source).collect();
    if marks.is_empty() { String::new() } else { format!(" [{}]", marks.join(", ")) }
}
