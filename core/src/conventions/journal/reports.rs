//! The log at a glance: the timeline, the markers, and the two files made from them.

use schemars::JsonSchema;
use serde::Serialize;

use super::{Journal, JournalError, Reading};
use crate::sources::markdown::{Document, cell, cells};
use crate::sources::trail_log::{Entry, Marker, MarkerKind, markers};
use crate::text::{counted, decode, printable};
use crate::{RepoPath, files};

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
        let is_wanted = |entry: &&Entry| {
            entry.field("target").unwrap_or_default().to_lowercase().contains(&wanted)
        };
        let run = |(entry, number): (&Entry, usize)| Run {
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

/// A file that is generated from the log.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Report {
    /// `history.md`: the timeline.
    History,
    /// `learning.md`: the realizations and reversals.
    Learning,
}

impl Report {
    pub(super) const ALL: [Self; 2] = [Self::History, Self::Learning];
    /// The markers that `learning.md` holds.
    pub const LESSONS: [MarkerKind; 2] = [MarkerKind::Realization, MarkerKind::Reversal];

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::History => "history",
            Self::Learning => "learning",
        }
    }

    fn note(self) -> String {
        format!(
            "Generated from the trail log by `forewarn journal {} --write`. Do not edit it.",
            self.name()
        )
    }

    fn text(self, reading: &Reading) -> String {
        let (title, body) = match self {
            Self::History => ("History", history(&reading.runs(None))),
            Self::Learning => ("Learning", learning(&reading.markers(&Self::LESSONS))),
        };
        format!("# {title}\n\n{}\n\n{}\n", self.note(), body.join("\n"))
    }

    /// Whether `written` says what the log says. Other tools word these files in their own way.
    pub(super) fn is_current(self, written: &str, reading: &Reading) -> bool {
        if written.contains(&self.note()) {
            return written.lines().eq(self.text(reading).lines());
        }
        match self {
            Self::History => {
                let rows = written.lines().filter(|line| line.starts_with('|')).map(cells);
                let runs =
                    rows.filter_map(|row| Some((row.get(1)?.parse().ok()?, row.get(2)?.clone())));
                runs.eq(reading.log.entries.iter().map(|entry| (entry.date, entry.slug.clone())))
            }
            Self::Learning => reading.markers(&Self::LESSONS).last().is_none_or(|newest| {
                newest.marker.text.split_whitespace().take(8).all(|word| written.contains(word))
                    && newest.slug.as_ref().is_some_and(|slug| written.contains(slug))
            }),
        }
    }
}

/// Any tool's summary says near its top that it is generated; a person's own notes do not.
pub(super) fn is_generated(text: &str) -> bool {
    text.trim().is_empty()
        || text.lines().take(8).any(|line| line.to_lowercase().contains("generated"))
}

fn history(runs: &[Run]) -> Vec<String> {
    let mut lines = vec![
        "| # | Date | Slug | Outcome | Delta |".to_owned(),
        "| --- | --- | --- | --- | --- |".to_owned(),
    ];
    lines.extend(runs.iter().map(|run| {
        let [outcome, delta] =
            [&run.outcome, &run.delta].map(|text| cell(text.as_deref().unwrap_or_default()));
        format!(
            "| {} {} | {} | {} | {outcome} | {delta} |",
            run.sign(),
            run.number,
            run.date,
            cell(&run.slug)
        )
    }));
    for run in runs.iter().filter(|run| !run.markers.is_empty()) {
        lines.push(format!("\n### Run {} — {} — {}\n", run.number, run.date, printable(&run.slug)));
        lines.extend(
            run.markers
                .iter()
                .map(|one| format!("- **{}:** {}", Run::label(one), printable(&one.text))),
        );
    }
    lines.push(format!("\n{}", Totals::of(runs)));
    lines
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

fn learning(lessons: &[Found]) -> Vec<String> {
    let line = |one: &Found| {
        let [date, slug] = [&one.date, &one.slug].map(|text| text.as_deref().unwrap_or_default());
        printable(&format!(
            "- {date} — {slug} — **{}:** {}",
            one.marker.kind.name(),
            one.marker.text
        ))
        .into_owned()
    };
    lessons
        .iter()
        .map(line)
        .chain([format!("\n{}", Found::tally(lessons, &Report::LESSONS))])
        .collect()
}

impl Journal<'_> {
    pub(super) fn report_path(&self, report: Report) -> RepoPath {
        self.beside(&format!("{}.md", report.name()))
    }

    /// Writes a report of the whole log. Returns its file.
    pub fn write(&self, report: Report) -> Result<RepoPath, JournalError> {
        if !self.exists() {
            return Err(JournalError::NoLog(self.path.clone()));
        }
        let path = self.report_path(report);
        // Read under the folder's lock, so that the last writer has seen the last entry.
        files::edit(&self.checkout.file(&path)?, |bytes| {
            if !is_generated(&decode(bytes)) {
                return Err(JournalError::NotGenerated(path.clone()));
            }
            let reading = self.read()?;
            *bytes = report.text(&reading).replace('\n', files::line_end(bytes)).into_bytes();
            Ok(path.clone())
        })
    }

    /// Rewrites the reports that the team already keeps.
    pub(super) fn rebuild(&self) -> Result<Vec<RepoPath>, JournalError> {
        let mut rebuilt = Vec::new();
        for report in Report::ALL {
            if self
                .bytes_of(&self.report_path(report))?
                .is_some_and(|bytes| is_generated(&decode(&bytes)))
            {
                rebuilt.push(self.write(report)?);
            }
        }
        Ok(rebuilt)
    }

    /// The markers of those kinds that contain `phrase`, in the log and then in the transcripts.
    pub fn search(
        &self,
        reading: &Reading,
        kinds: &[MarkerKind],
        phrase: &str,
    ) -> Result<Vec<Found>, JournalError> {
        let mut found = reading.markers(kinds);
        for transcript in self.transcripts(reading)? {
            let bytes = self.bytes_of(&transcript.file)?.unwrap_or_default();
            let marked = markers(&Document::parse(&decode(&bytes)).lines, 0);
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
