//! Architecture decision records.
//!
//! Dialects mix within a folder and within a file, so each field is read wherever it may be.

mod citations;
mod collection;
mod constraints;
mod folders;
mod front_matter;
mod header;
mod markup;
mod name;
mod page;
mod place;
mod recognise;
mod record;
mod sentences;
mod settle;
#[cfg(test)]
mod tests;
mod vocabulary;

use forewarn_core::format::{
    Answer, Format, Instructions, ParseOptions, Refusal, Search, SourceFile,
};
use forewarn_core::{Checkout, Decision, Problem, ProblemKind, Records, RepoPath, Result, Source};

use crate::markdown::links::key;

/// The source of its records.
pub const SOURCE: Source = Source::Format(&Adr);

/// The format.
pub struct Adr;

impl Format for Adr {
    fn name(&self) -> &'static str {
        "adr"
    }

    fn description(&self) -> &'static str {
        "Architecture decision records."
    }

    fn instructions(&self) -> Option<Instructions> {
        Some(Instructions {
            recording: "\
This repository keeps its decisions as ADRs; `forewarn list` shows them. Record a choice of your own
as a new ADR beside the others, laid out as they are, with the status Proposed.",
            otherwise: "",
            in_brief: "as a new ADR beside the others, with the status Proposed.",
            replaces_the_ledger: false,
        })
    }

    fn find(&self, search: &Search<'_>) -> Result<Vec<RepoPath>> {
        folders::find(search)
    }

    fn is_landmark(&self, path: &RepoPath, read: &dyn Fn() -> Option<Vec<u8>>) -> bool {
        recognise::is_record(path, read)
    }

    fn has_landmarks(&self) -> bool {
        true
    }

    fn parse(&self, files: &[SourceFile]) -> Records {
        self.parse_with(files, &ParseOptions::default())
    }

    fn parse_with(&self, files: &[SourceFile], options: &ParseOptions) -> Records {
        let mut problems = Vec::new();
        let layout = collection::Layout {
            packages: folders::packages(files, &mut problems),
            established: folders::established(files, &options.folders),
            is_complete: !options.is_subset,
        };
        let records = record::read_all(files, &options.statuses, &mut problems);
        let decisions = collection::arrange(records, &layout, &mut problems);
        Records { decisions, problems, ..Records::default() }
    }

    fn text_is_a_title(&self) -> bool {
        true
    }

    fn has_a_file_per_record(&self) -> bool {
        true
    }

    fn is_former_file(&self, path: &RepoPath, decision: &Decision) -> bool {
        let file = citations::file_of(decision);
        let (Some(old), Some(new)) = (name::Name::of(path), name::Name::of(&file)) else {
            return false;
        };
        let is_beside = old.folder(path) == new.folder(&file);
        let is_renumbered = !old.slug.is_empty() && old.slug == new.slug;
        old.stem == new.stem || is_beside && (old.id == new.id || is_renumbered)
    }

    fn inherits_scopes(&self) -> bool {
        true
    }

    fn whole_texts(&self, file: &SourceFile, _lines: &[usize]) -> Vec<String> {
        vec![markup::markdown(&file.path, &file.bytes).into_owned()]
    }

    fn spellings(&self, decision: &Decision) -> Vec<String> {
        citations::spellings(decision)
    }

    fn package(&self, decision: &Decision) -> RepoPath {
        citations::package(decision)
    }

    fn has_sequential_ids(&self) -> bool {
        true
    }

    /// A record goes by its file's stem while another in its folder has its id too.
    fn stated_id<'a>(&self, id: &'a str) -> &'a str {
        let untitled = id.rsplit_once('+').map_or(id, |(stated, _)| stated);
        name::Name::numbered(untitled).map_or(untitled, |name| name.id)
    }

    fn is_spelling_of(&self, typed: &str, id: &str) -> bool {
        let unqualified = id.rsplit('/').next().unwrap_or(id);
        key(typed, "adr") == key(id, "adr") || typed == unqualified
    }

    fn settle(
        &self,
        checkout: &Checkout,
        proposal: &Decision,
        answer: Answer,
    ) -> Result<(), Refusal> {
        settle::settle(checkout, proposal, answer)
    }

    fn check(&self, checkout: &Checkout) -> Result<Vec<Problem>> {
        let decisions = checkout.readable_decision_set()?.decisions.iter();
        let own = decisions.filter(|one| one.source == SOURCE && one.origin.is_none());
        let unclear = own.filter_map(|one| {
            let (date, at) = (one.details.get(record::UNCLEAR_DATE)?, one.location.as_ref()?);
            let cause = format!("{date} may be either of two days, so {} has no date", one.id);
            let problem = Problem::new(SOURCE, ProblemKind::Malformed, cause);
            Some(problem.at(&at.file, at.line).fix("write it as YYYY-MM-DD"))
        });
        Ok(unclear.collect())
    }

    fn how_to_change(&self) -> &'static str {
        "change it in the ADR's own file, or write an ADR that supersedes it"
    }
}
