//! Transcripts of sessions, and how far each can be trusted.

use std::collections::BTreeMap;

use forewarn_core::format::Tree;
use forewarn_core::text::slug;
use forewarn_core::{RepoPath, Result, files};
use schemars::JsonSchema;
use serde::Serialize;
use strum::{IntoStaticStr, VariantArray};

use super::{Journal, JournalEntry, JournalError, Reading};
use crate::markdown::{Document, Edits, Field, edit_file, inline, stem_of, unmarked};
use crate::read_text;

const NOT_INDEPENDENT: &str =
    "Written by the agent whose work it describes, so it is not independent.";
/// A transcript states its fidelity within this many lines.
const HEADER_LINES: usize = 30;

/// How a transcript was made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "lowercase")]
pub enum Fidelity {
    /// Exported by the platform.
    Verbatim,
    /// Rewritten from memory: right in substance, loose in wording.
    Reconstructed,
    /// Exact tool output within a rewritten narrative.
    Mixed,
}

impl Fidelity {
    /// The three levels.
    pub const ALL: &[Self] = Self::VARIANTS;

    /// Its name.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// `verbatim-structural` is another word than `verbatim`.
    fn stated_by(text: &str) -> Option<Self> {
        let word = text.split_whitespace().next()?.trim_matches(|c: char| !c.is_alphabetic());
        Self::ALL.iter().copied().find(|level| word.eq_ignore_ascii_case(level.name()))
    }
}

/// A file in `sessions/`, or one that an entry links to.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Transcript {
    /// Where it is.
    pub file: RepoPath,
    /// Its fidelity, if that is one of the three.
    pub fidelity: Option<Fidelity>,
    /// What it, or else its entry, says of its fidelity.
    pub stated_fidelity: Option<String>,
    /// Whether it is labelled as written by the agent under review.
    pub is_self_written: bool,
    /// The entries that link to it.
    pub entries: Vec<String>,
}

impl Journal<'_> {
    /// The file that an entry's `session-file` names, if it is there.
    pub(super) fn linked_file(&self, link: &str) -> Option<RepoPath> {
        let link = link.split_once("](").map_or(link, |(_, target)| target.trim_end_matches(')'));
        let link = unmarked(link).replace('\\', "/");
        let folders = [self.path.parent().parent(), self.path.parent()];
        let mut paths = folders.into_iter().filter_map(|folder| folder.join(&link));
        paths.find(|path| self.checkout.file(path).is_ok_and(|file| file.is_file()))
    }

    /// Every transcript, sorted by path.
    pub fn transcripts(&self, reading: &Reading) -> Result<Vec<Transcript>> {
        let mut kept = self.checkout.tree().list(&self.beside("sessions"))?;
        kept.retain(|path| stem_of(path).is_some());
        let mut links: BTreeMap<RepoPath, Vec<&JournalEntry>> =
            kept.into_iter().map(|path| (path, Vec::new())).collect();
        for entry in &reading.log.entries {
            if let Some(path) = entry.field("session-file").and_then(|link| self.linked_file(link))
            {
                links.entry(path).or_default().push(entry);
            }
        }
        // Some entries name the log itself as their session-file.
        links.remove(&self.path);
        links.into_iter().map(|(file, entries)| self.transcript(file, &entries)).collect()
    }

    fn transcript(&self, file: RepoPath, entries: &[&JournalEntry]) -> Result<Transcript> {
        let text = read_text(self.checkout, &file)?.unwrap_or_default();
        // Without its rules, front matter reads as fields too.
        let header: Vec<&str> =
            text.lines().take(HEADER_LINES).filter(|line| line.trim() != "---").collect();
        let header = header.join("\n");
        let document = Document::parse(&header);
        let own = document.lines.iter().filter_map(Field::on).find(|field| field.is("fidelity"));
        let stated = own
            .map(|field| field.value)
            .or_else(|| entries.iter().find_map(|entry| entry.field("fidelity")));
        Ok(Transcript {
            file,
            fidelity: stated.and_then(Fidelity::stated_by),
            stated_fidelity: stated.map(str::to_owned),
            is_self_written: header.to_lowercase().contains("not independent"),
            entries: entries.iter().map(|entry| entry.key.clone()).collect(),
        })
    }

    /// Saves a transcript and links it from the last entry. One that is not verbatim is labelled
    /// as the agent's own account, unless someone else is named as its `author`.
    pub fn attach(
        &self,
        content: &str,
        fidelity: Fidelity,
        author: Option<&str>,
    ) -> Result<Transcript, JournalError> {
        if content.trim().is_empty() {
            return Err(JournalError::Blank("transcript"));
        }
        let committed = self.as_of(self.checkout.tip())?;
        self.read()?;
        edit_file(&self.checkout.file(&self.path)?, |_, edits| {
            let reading = self.read()?;
            let entry = reading
                .log
                .entries
                .last()
                .ok_or_else(|| JournalError::NoEntry(self.path.clone()))?;
            if committed.log.entries.iter().any(|old| old.key == entry.key) {
                return Err(JournalError::Committed(entry.key.clone()));
            }
            if entry.field("session-file").is_some() {
                return Err(JournalError::HasTranscript(entry.key.clone()));
            }
            let authorship = match author {
                Some(author) => format!("- author: {}\n", inline(author)),
                None if fidelity == Fidelity::Verbatim => String::new(),
                None => format!("\n> {NOT_INDEPENDENT}\n"),
            };
            let (date, title, level) = (entry.date, inline(&entry.slug), fidelity.name());
            let text = format!(
                "# {date} — {title}\n\n- fidelity: {level}\n{authorship}\n---\n\n{content}"
            );
            let name = self.save(entry, &text)?;
            let path = self.beside(&name);
            set_field(
                edits,
                entry,
                "session-file",
                &format!("{}/{name}", self.path.parent().name()),
            );
            set_field(edits, entry, "fidelity", level);
            Ok(self.transcript(path, &[entry])?)
        })
    }

    /// Writes a file in `sessions/` that is named after `entry`. Returns its path from the log's folder.
    fn save(&self, entry: &JournalEntry, text: &str) -> Result<String> {
        let stem = slug(&format!("{} {}", entry.date, entry.slug), 80);
        let tree = self.checkout.tree();
        // A run that was cut short may have saved this very text.
        let is_taken = |path: RepoPath| {
            tree.exists(&path)
                && tree.read(&path).ok().flatten().is_none_or(|old| old != text.as_bytes())
        };
        let mut name = format!("sessions/{stem}.md");
        let mut number = 1;
        while is_taken(self.beside(&name)) {
            number += 1;
            name = format!("sessions/{stem}-{number}.md");
        }
        let file = self.checkout.file(&self.beside(&name))?;
        files::edit(&file, |bytes| {
            *bytes = text.into();
            Ok(name)
        })
    }
}

fn set_field(edits: &mut Edits, entry: &JournalEntry, name: &str, value: &str) {
    let text = format!("- {name}: {value}");
    if let Some(old) = entry.fields.get(name) {
        edits.replace_lines(old.lines.start..=old.lines.end - 1, text);
    } else {
        let last = entry.fields.values().map(|field| field.lines.end - 1).max();
        edits.insert_after(last.unwrap_or(entry.line), text);
    }
}
