//! Citations of records that have been superseded.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::Serialize;

use super::{Files, RelatedIndex};
use crate::{Checkout, Decision, Location, RepoPath, Result, Status};

/// Pages with such a name, or in such a folder, cite old records on purpose.
const OF_THE_PAST: [&str; 7] =
    ["archive", "backlog", "change", "history", "news", "release", "review"];

/// A file that cites a record which has been superseded.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct OutdatedCitation {
    /// The file, and the first line that cites the record.
    pub location: Location,
    /// The record.
    pub decision: Decision,
    /// The records in force that have taken its place.
    pub successors: Vec<Decision>,
}

/// A line that names the successor too is left out.
pub(super) fn outdated_citations(checkout: &Checkout) -> Result<Vec<OutdatedCitation>> {
    let set = checkout.readable_decision_set()?;
    if set.with_status(Status::Superseded).next().is_none() {
        return Ok(Vec::new());
    }
    let tells_history = |path: &RepoPath| {
        let is_past = |name: &str| {
            OF_THE_PAST.iter().any(|word| name.trim_start_matches('.').starts_with(word))
        };
        is_prose(path) && path.as_str().to_lowercase().split('/').any(is_past)
    };
    let (index, mut found) = (RelatedIndex::of(checkout)?, Vec::new());
    for path in Files::tracked_in(checkout)?.all().iter().filter(|path| !tells_history(path)) {
        let (cited, mut seen) = (index.cited_lines(checkout, path)?, HashSet::new());
        for on_line in cited.chunk_by(|one, next| one.0 == next.0) {
            let records = || on_line.iter().map(|(_, position)| &set.decisions[*position]);
            for decision in records().filter(|one| one.status == Status::Superseded) {
                let later = set.supersession_chain(decision);
                let is_explained =
                    records().any(|one| later[1..].iter().any(|new| std::ptr::eq(*new, one)));
                if !is_explained && seen.insert((decision.source, &decision.id)) {
                    found.push(OutdatedCitation {
                        location: Location { file: path.to_string(), line: Some(on_line[0].0) },
                        decision: decision.clone(),
                        successors: set.successors(decision).into_iter().cloned().collect(),
                    });
                }
            }
        }
    }
    Ok(found)
}

/// Whether `path` is a page of prose, by its name.
pub fn is_prose(path: &RepoPath) -> bool {
    let extension = path.name().rsplit_once('.').map(|(_, extension)| extension.to_lowercase());
    matches!(extension.as_deref(), Some("md" | "mdx" | "mdc" | "markdown" | "rst" | "adoc"))
}
