//! One record: a line that opens on its fields, its commits and its text.

use forewarn_core::analysis::{Bearing, RecordCommit};
use forewarn_core::ops::trailers::Commitment;
use forewarn_core::{Decision, RepoPath, Revision, Scope, Source, Status};
use maud::{Markup, html};

use super::parts::{Block, Text, anchor, code, day, first_few, mention};
use super::{Page, markdown};

pub const ALTERNATIVES: &str = "alternatives";

/// Whether its rule lives on in a record that only changed the scope.
pub fn is_restated(page: &Page<'_>, decision: &Decision) -> bool {
    successors(page, decision).any(|new| new.says_the_same_as(decision))
}

fn successors<'a>(page: &Page<'a>, decision: &'a Decision) -> impl Iterator<Item = &'a Decision> {
    let decision_set = page.decision_set;
    decision.superseded_by.iter().filter_map(move |id| decision_set.get(decision.source, id))
}

/// A row that retires a decision repeats its text, and must not be taken for that rule.
pub fn title(decision: &Decision) -> String {
    let verb = match decision.revision {
        Some(Revision::Retires(_)) => "Retire: ",
        Some(Revision::Amends(_)) => "Reword as: ",
        Some(Revision::MendsScope) | None => "",
    };
    format!("{verb}{}", decision.text)
}

/// A scope, for the page's script.
pub fn scope_data(scope: &Scope) -> String {
    serde_json::to_string(&scope.patterns().collect::<Vec<_>>()).unwrap_or_default()
}

pub fn folded(page: &Page<'_>, decision: &Decision) -> Markup {
    let position = page.positions[&(decision.source, &decision.id)];
    let record = page.commitment(decision);
    let kind = record.and_then(|record| record.kind);
    let has_own_file = decision.source.format().text_is_a_title();
    html! {
        details id=(anchor(decision.source, &decision.id)) data-position=(position)
            data-at=[decision.at.map(jiff::Timestamp::as_millisecond)]
            data-status=(decision.status.name()) data-scope=(scope_data(&decision.scope)) {
            summary {
                i.dot.(decision.status.name()) {}
                span.title { (Block(&title(decision))) }
                span.state { (state(page, decision)) }
                span.meta {
                    (code(decision.id.as_str()))
                    span { (kind.map_or(decision.source.name(), |kind| kind.name())) }
                    @if let Some(at) = decision.at { span { (day(at)) } }
                    @if !decision.scope.is_empty() {
                        (code(&decision.scope.to_string()))
                    } @else if decision.status == Status::Active {
                        span { "governs no file" }
                    }
                }
                (page.ties.of(decision))
            }
            dl {
                @if !has_own_file { (prose(decision)) }
                @if !decision.superseded_by.is_empty() { dt { "replaced by" } }
                @for new in successors(page, decision) { dd { (mention(new)) } }
                @if !decision.patterns.is_empty() { dt { "forbids" } }
                @for pattern in &decision.patterns { dd { (code(&pattern.text)) } }
                dt { "recorded" }
                dd { (place(page, decision)) }
                (commits(record, &page.commits[position]))
            }
            @if has_own_file && let Some(place) = &decision.location {
                div.text.own { (text(page, &RepoPath::new(&place.file), &page.texts[position])) }
            }
        }
    }
}

fn state(page: &Page<'_>, decision: &Decision) -> &'static str {
    let record = page.commitment(decision);
    match (decision.status, record.and_then(Commitment::outcome_word)) {
        (Status::Active, _) if record.is_some_and(|record| record.contested) => "contested",
        (Status::Active, _) if record.is_some_and(Commitment::is_hypothesis) => "open",
        (Status::Active, _) => "in force",
        (Status::Retired, Some(outcome)) => outcome,
        (Status::Superseded, _) if is_restated(page, decision) => "earlier version",
        (status, _) => status.name(),
    }
}

fn prose(decision: &Decision) -> Markup {
    html! {
        @if let Some(why) = &decision.why { dt { "why" } dd.own { (Block(why)) } }
        @for (name, value) in decision.details.iter().filter(|(name, _)| *name != ALTERNATIVES) {
            dt { (Text(name)) } dd.own { (Block(value)) }
        }
    }
}

fn place(page: &Page<'_>, decision: &Decision) -> Markup {
    let is_a_tracked_file = !matches!(decision.source, Source::Private | Source::Trailers);
    html! {
        "in " (decision.source.name())
        @if let Some(place) = &decision.location {
            ", "
            @if is_a_tracked_file {
                a href=(page.links.to(&place.file)) rel="noreferrer" { (code(&place.to_string())) }
            } @else {
                (code(&place.to_string()))
            }
        }
        @if let Some(origin) = &decision.origin { ", on " (Text(origin)) }
        @if let Some(author) = &decision.by { ", by " (Text(author)) }
    }
}

/// A link to another record's file leads to that record on the page.
pub fn text(page: &Page<'_>, file: &RepoPath, whole: &str) -> Markup {
    markdown::rendered(whole, |target| {
        let relative =
            target.split('#').next().filter(|path| !path.is_empty() && !path.contains(':'))?;
        let folder = if relative.starts_with('/') { RepoPath::default() } else { file.parent() };
        let path = folder.join(&relative.trim_start_matches('/').replace("%20", " "))?;
        Some(match page.by_file.get(path.as_str()) {
            Some(other) => format!("#{}", anchor(other.source, &other.id)),
            None => page.links.to(path.as_str()),
        })
    })
}

/// Newest first.
fn commits(record: Option<&Commitment>, found: &[RecordCommit]) -> Markup {
    let events = record.iter().flat_map(|record| &record.events).map(|event| {
        let what = format!("{} it", event.relation.name().to_lowercase());
        (event.at, event.commit, what, event.subject.as_str())
    });
    let others = found.iter().map(|RecordCommit { commit, bearing }| {
        let what = match bearing {
            Bearing::Records => "records it",
            Bearing::Edits => "edits it",
            Bearing::Honors => "honors it",
            Bearing::ChangesItsFiles => "changes its files",
        };
        (commit.authored, commit.id, what.to_owned(), commit.subject.as_str())
    });
    let mut all: Vec<_> = events.chain(others).collect();
    all.sort_by_key(|(at, id, ..)| std::cmp::Reverse((*at, *id)));
    all.dedup_by_key(|(_, id, ..)| *id);
    let items = all.iter().map(|(at, id, what, subject)| {
        html! { li { code { (id.short()) } " " (day(*at)) " " (what) ": " (Text(subject)) } }
    });
    html! { @if !all.is_empty() { dt { "commits" } dd { (first_few("commits", 8, items.collect())) } } }
}
