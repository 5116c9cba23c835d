//! The log at a glance: the timeline and the markers.

use forewarn_core::RepoPath;
use forewarn_core::text::counted;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Journal, JournalEntry, JournalError, Marker, MarkerKind, Reading, markers};
use crate::markdown::Document;
use crate::read_text;

/// One entry of the timeline.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Run {
    /// Counted from 1, after filtering.
    pub number: usize,
    /// The entry's date.
    pub date: String,
    /// The entry's slug.
    pub slug: String,
    /// What was worked on.
    pub target: Option<String>,
    /// What came of it.
    pub outcome: Option<String>,
    /// What changed.
    pub delta: Option<String>,
    /// Whether it looked and changed nothing.
    pub is_silence: bool,
    /// Its decisions and reversals.
    pub markers: Vec<Marker>,
}

impl Run {
    /// `·` for a silence, `▸` for any other run.
    pub fn sign(&self) -> char {
        if self.is_silence { '·' } else { '▸' }
    }

    /// What a timeline puts before one of its markers.
    pub fn label(marker: &Marker) -> &'static str {
        if marker.kind == MarkerKind::Reversal { "REVERSAL" } else { "decided" }
    }
}

/// How many runs there are.
#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
pub struct Totals {
    /// All of them.
    pub runs: usize,
    /// Those that changed something.
    pub with_changes: usize,
    /// Those that did not.
    pub silences: usize,
}

impl Totals {
    /// Counts `runs`.
    pub fn of(runs: &[Run]) -> Self {
        let silences = runs.iter().filter(|run| run.is_silence).count();
        Self { runs: runs.len(), with_changes: runs.len() - silences, silences }
    }
}

impl std::fmt::Display for Totals {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (runs, silences) = (counted(self.runs, "run"), counted(self.silences, "silence"));
        write!(formatter, "{runs}: {} with changes, {silences}", self.with_changes)
    }
}

/// A marker, and where it was found.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Found {
    /// The log or a transcript.
    pub file: RepoPath,
    /// The marker.
    #[serde(flatten)]
    pub marker: Marker,
    /// In the log, its id.
    pub id: Option<String>,
    /// In the log, its entry's date.
    pub date: Option<String>,
    /// In the log, its entry's slug.
    pub slug: Option<String>,
}

impl Found {
    /// `2 realizations, 1 reversal`.
    pub fn tally(found: &[Self], kinds: &[MarkerKind]) -> String {
        let count = |kind| found.iter().filter(|one| one.marker.kind == kind).count();
        kinds.iter().map(|&kind| counted(count(kind), kind.name())).collect::<Vec<_>>().join(", ")
    }
}

impl Reading {
    /// The entries whose target contains `target`, in any letter case.
    pub fn runs(&self, target: Option<&str>) -> Vec<Run> {
        let wanted = target.unwrap_or_default().to_lowercase();
        let is_wanted = |entry: &&JournalEntry| {
            entry.field("target").unwrap_or_default().to_lowercase().contains(&wanted)
        };
        let run = |(entry, number): (&JournalEntry, usize)| Run {
            number,
            date: entry.date.to_string(),
            slug: entry.slug.clone(),
            target: entry.field("target").map(str::to_owned),
            outcome: entry.field("outcome").map(str::to_owned),
            delta: entry.field("delta").map(str::to_owned),
            is_silence: entry.is_silence(),
            markers: entry
                .markers
                .iter()
                .filter(|one| one.kind != MarkerKind::Realization)
                .cloned()
                .collect(),
        };
        self.log.entries.iter().filter(is_wanted).zip(1..).map(run).collect()
    }

    /// The log's markers of those kinds.
    pub fn markers(&self, kinds: &[MarkerKind]) -> Vec<Found> {
        let mut found = Vec::new();
        for entry in &self.log.entries {
            let wanted =
                entry.identified_markers().filter(|(_, marker)| kinds.contains(&marker.kind));
            found.extend(wanted.map(|(id, marker)| Found {
                file: self.path.clone(),
                marker: marker.clone(),
                id: Some(id),
                date: Some(entry.date.to_string()),
                slug: Some(entry.slug.clone()),
            }));
        }
        found
    }
}

impl Journal<'_> {
    /// The markers of those kinds that contain `phrase`, in the log and then in the transcripts.
    pub fn search(
        &self,
        reading: &Reading,
        kinds: &[MarkerKind],
        phrase: &str,
    ) -> Result<Vec<Found>, JournalError> {
        let mut found = reading.markers(kinds);
        for transcript in self.transcripts(reading)? {
            let text = read_text(self.checkout, &transcript.file)?.unwrap_or_default();
            let marked = markers(&Document::parse(&text).lines, 0);
            let wanted = marked.into_iter().filter(|marker| kinds.contains(&marker.kind));
            found.extend(wanted.map(|marker| Found {
                file: transcript.file.clone(),
                marker,
                id: None,
                date: None,
                slug: None,
            }));
        }
        let phrase = phrase.to_lowercase();
        found.retain(|one| one.marker.text.to_lowercase().contains(&phrase));
        Ok(found)
    }
}
