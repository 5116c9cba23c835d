//! Every fault of a log. Reading goes on through all of them; only this complains.

use std::collections::HashMap;

use forewarn_core::format::Tree;
use forewarn_core::git::ObjectId;
use forewarn_core::{Problem, ProblemKind, RepoPath, Result};

use super::reports::is_generated;
use super::{
    Journal, JournalEntry, Reading, Report, SOURCE, dated_heading_level, malformed_heading,
};
use crate::markdown::{Document, is_utf16, lines_of};
use crate::read_text;

const REQUIRED_FIELDS: [&str; 4] = ["target", "agent", "skill", "outcome"];

fn fault(
    path: &RepoPath,
    line: Option<usize>,
    cause: impl Into<String>,
    fix: impl Into<String>,
) -> Problem {
    Problem::new(SOURCE, ProblemKind::Malformed, cause).at(path.as_str(), line).fix(fix)
}

impl Journal<'_> {
    /// The faults of the log and the files beside it. The entries of `base` must be unchanged.
    pub fn verify(&self, base: Option<ObjectId>) -> Result<Vec<Problem>> {
        let Some(bytes) = self.checkout.tree().read(&self.path)? else {
            return Ok(vec![fault(
                &self.path,
                None,
                "there is no log",
                "run `forewarn journal init`",
            )]);
        };
        let reading = Reading::of(&self.path, &bytes);
        let mut faults = reading.log.problems.clone();
        faults.extend(super::format::read(&reading.log, &self.path).1);
        if reading.log.entries.is_empty() {
            faults.push(fault(
                &self.path,
                None,
                "it has no entry",
                "run `forewarn journal new --slug SLUG`",
            ));
        }
        if is_utf16(&bytes) {
            faults.push(fault(&self.path, None, "it is UTF-16", "save it as UTF-8"));
        }
        reading.check_text(&mut faults);
        reading.check_entries(&mut faults);
        reading.check_against(&self.as_of(base)?, &mut faults);
        self.check_transcripts(&reading, &mut faults)?;
        faults.sort_by_key(|one| {
            one.location.as_ref().map(|at| (at.file != self.path.as_str(), at.line))
        });
        for &report in Report::ALL {
            let path = self.report_path(report);
            let Some(written) = read_text(self.checkout, &path)? else { continue };
            if is_generated(&written) && !report.is_current(&written, &reading) {
                let fix = format!("run `forewarn journal {} --write`", report.name());
                faults.push(fault(&path, None, "it does not match the log", fix));
            }
        }
        Ok(faults)
    }

    /// The log as a commit holds it; empty if it holds none.
    pub(super) fn as_of(&self, commit: Option<ObjectId>) -> Result<Reading> {
        let bytes =
            commit.map(|commit| self.checkout.repo().read(commit, &self.path)).transpose()?;
        Ok(Reading::of(&self.path, &bytes.flatten().unwrap_or_default()))
    }

    fn check_transcripts(&self, reading: &Reading, faults: &mut Vec<Problem>) -> Result<()> {
        for entry in &reading.log.entries {
            if let Some(link) =
                entry.field("session-file").filter(|link| self.linked_file(link).is_none())
            {
                let line = entry.fields.get("session-file").map(|field| field.lines.start);
                let cause = format!("its session-file, {link}, is not there");
                faults.push(fault(&self.path, line, cause, "restore the transcript"));
            }
        }
        for transcript in self.transcripts(reading)?.iter().filter(|one| one.fidelity.is_none()) {
            let cause = transcript.stated_fidelity.as_ref().map_or_else(
                || "it states no fidelity".to_owned(),
                |stated| format!("its fidelity, \"{stated}\", is unknown"),
            );
            let fix = "put `fidelity:` and verbatim, reconstructed or mixed at its top";
            faults.push(fault(&transcript.file, None, cause, fix));
        }
        Ok(())
    }
}

impl Reading {
    fn check_text(&self, faults: &mut Vec<Problem>) {
        for (text, line) in lines_of(&self.text).zip(1..) {
            if text.contains('\u{fffd}') {
                let cause = "this line is not valid UTF-8, or holds U+FFFD";
                faults.push(fault(&self.path, Some(line), cause, "retype the damaged character"));
            }
        }
        for entry in &self.log.entries {
            let document = Document::parse(&self.text[entry.span.clone()]);
            let dated = document
                .lines
                .iter()
                .filter(|line| line.level() == Some(3) && dated_heading_level(line.raw).is_some());
            faults.extend(
                dated.map(|line| malformed_heading(&self.path, entry.line + line.number - 1)),
            );
        }
    }

    fn check_entries(&self, faults: &mut Vec<Problem>) {
        let mut previous = None;
        for entry in &self.log.entries {
            let mut report = |line, cause: String, fix: &str| {
                faults.push(fault(&self.path, Some(line), cause, fix));
            };
            if let Some(previous) = previous.replace(entry.date).filter(|&date| date > entry.date) {
                let cause = format!("the date goes back from {previous} to {}", entry.date);
                report(entry.line, cause, "new entries go last");
            }
            for name in REQUIRED_FIELDS {
                if entry.fields.get(name).is_none_or(|field| field.text.is_empty()) {
                    let fix = format!("add `- {name}: ...` below its heading");
                    report(entry.line, format!("{} has no {name}", entry.key), &fix);
                }
            }
            for &line in &entry.todos {
                report(line, "a TODO is left".to_owned(), "fill it in, or remove it");
            }
        }
    }

    /// The last committed entry may grow, and a committed stub may be filled in.
    fn check_against(&self, committed: &Self, faults: &mut Vec<Problem>) {
        let now: HashMap<&str, &JournalEntry> =
            self.log.entries.iter().map(|entry| (entry.key.as_str(), entry)).collect();
        let fix = "restore it with git, and put the correction in a new entry";
        for (old, number) in committed.log.entries.iter().zip(1..) {
            let Some(new) = now.get(old.key.as_str()) else {
                faults.push(fault(
                    &self.path,
                    None,
                    format!("the committed entry {} is gone", old.key),
                    fix,
                ));
                continue;
            };
            let has_content = |line: &&str| !matches!(*line, "" | "---");
            let settled = committed
                .lines(old)
                .zip(old.line..)
                .filter(|(_, line)| old.todos.binary_search(line).is_err());
            let mut old_lines = settled.map(|(text, _)| text).filter(has_content);
            let mut new_lines = self.lines(new).filter(has_content);
            let may_grow = number == committed.log.entries.len() || !old.todos.is_empty();
            let is_intact = if may_grow {
                old_lines.all(|line| new_lines.any(|other| other == line))
            } else {
                old_lines.eq(new_lines)
            };
            if !is_intact {
                let cause = format!("{} was changed after it was committed", old.key);
                faults.push(fault(&self.path, Some(new.line), cause, fix));
            }
        }
    }
}
