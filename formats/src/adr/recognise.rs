//! Telling a record from an ordinary page, by where it lies, its name and what it holds.

use forewarn_core::RepoPath;

use super::markup;
use super::name::{Name, words};
use super::page::Page;
use super::place::{self, Kind, Place};
use super::vocabulary::{self, Label, OwnWords};
use crate::markdown::{Document, after_any, is_listed};

/// Besides `ADR`, what may stand before the number of a record that lies anywhere.
const LABELS: &str = "dr ddr edr madr pdr tdr dec decision rfc";
/// A page whose name ends so is about the work, whatever status it has.
const REPORTS: &str = "report notes plan checklist roadmap guide summary review audit analysis \
    implementation tasks status todo";

/// How much a page has to show.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Evidence {
    /// A status, or the sections of a record.
    AnySign,
    /// A status, or where none is needed, the sections of an RFC.
    Proposal { needs_status: bool },
    /// A status that only decisions have, or a decision among other parts of a record.
    Strong,
    /// Such a status, a context and a decision.
    Whole,
}

/// Whether a committed page, wherever it lies, is a record. Most are ruled out by their path.
pub(super) fn is_record(path: &RepoPath, read: &dyn Fn() -> Option<Vec<u8>>) -> bool {
    let Some(name) = Name::of(path) else { return false };
    let folder = name.folder(path);
    let place = Place::of(&folder);
    let label = words(name.label).last().unwrap_or_default();
    let is_about_design = place.kind != Kind::Elsewhere
        || words(name.stem).next().is_some_and(|word| word == "adr")
        || words(folder.as_str()).any(|word| is_listed("architecture design", &word));
    let evidence = match place.kind {
        Kind::Home => Evidence::AnySign,
        _ if !name.is_numbered && is_about_design => Evidence::Whole,
        _ if !name.is_numbered => return false,
        _ if name.is_labelled_adr() => Evidence::AnySign,
        Kind::Proposals { is_merged_if_accepted } => {
            Evidence::Proposal { needs_status: !is_merged_if_accepted }
        }
        Kind::Elsewhere if is_listed(LABELS, &label) => Evidence::Strong,
        Kind::Elsewhere if label.is_empty() && name.number.is_some() => Evidence::Strong,
        Kind::Elsewhere => return false,
    };
    if place::is_foreign(&folder) || place::is_paperwork(&folder, place.kind) {
        return false;
    }
    let says_adr =
        name.is_labelled_adr() || words(place.collection.name()).any(|word| word == "adr");
    (place.kind == Kind::Home && name.is_numbered && says_adr)
        || read().is_some_and(|bytes| shows(evidence, path, name, &bytes))
}

/// Whether the text of a page gives that evidence.
pub(super) fn shows(evidence: Evidence, path: &RepoPath, name: Name<'_>, bytes: &[u8]) -> bool {
    let (text, own) = (markup::markdown(path, bytes), OwnWords::new());
    let document = Document::parse(&text);
    let page = Page::of(&document, &own);
    let status = page.status().map(|one| one.value).filter(|value| {
        vocabulary::status_of(value, &own).is_some() || value.split_whitespace().count() <= 3
    });
    let is_formal = status.as_deref().is_some_and(vocabulary::is_formal);
    let is_a_report = words(name.slug).last().is_some_and(|word| is_listed(REPORTS, &word));
    let (decides, has_context) = (page.has(Label::Decision), page.has(Label::Context));
    let weighs = page.has(Label::Consequences) || page.has(Label::Options);
    let calls_itself_one = || {
        let title = page.title.and_then(|title| after_any(title.text(), "adr"));
        title.is_some_and(|rest| !rest.trim_start().starts_with(char::is_alphabetic))
    };
    // Risks, advisories and solved exercises are accepted too, and have parts of their own.
    let is_of_another_kind = || {
        let has_other_parts = page.fields.iter().any(|one| one.label.is_none())
            || page.sections.iter().any(|(label, _)| label.is_none());
        has_other_parts && !(has_context || weighs) && name.label.is_empty()
    };
    match evidence {
        Evidence::AnySign => {
            (decides && (has_context || weighs || status.is_some() || name.is_numbered))
                || (!is_a_report && (status.is_some() || calls_itself_one()))
                || is_formal && has_context
        }
        Evidence::Proposal { needs_status } => {
            status.is_some() || (!needs_status && page.has(Label::Summary) && has_context)
        }
        Evidence::Whole => is_formal && has_context && decides && !is_a_report,
        Evidence::Strong => {
            (decides && (status.is_some() || has_context && weighs))
                || (!is_a_report
                    && is_formal
                    && name.number.is_some_and(|digits| digits.len() > 2)
                    && !is_of_another_kind())
                || (!is_a_report && calls_itself_one() && (decides || status.is_some()))
        }
    }
}
