//! The trail log: an append-only Markdown journal with an entry per working session.

use std::collections::HashSet;
use std::path::Path;

use forewarn_core::advice::{Advice, Occasion};
use forewarn_core::format::{Format, Instructions, Search, SourceFile, Tree};
use forewarn_core::{
    Checkout, Decision, DecisionId, Environment, Location, Problem, ProblemKind, Records, RepoPath,
    Result, Scope, Source, Status, files, text,
};

use super::{Journal, JournalEntry, Log, MarkerKind, doubts};
use crate::drift::possible_paths;
use crate::markdown::{split_digits, start_of};

/// Where a log may be, oldest convention first. A new log gets the first name.
const NAMES: [&str; 3] = ["trail/log.md", ".trail/log.md", ".trail/audit-trail.md"];
const MAX_ID_BYTES: usize = 512;

/// The log that is in use, or else where a new one goes. `TRAIL_ROOT` counts if it is in `root`.
pub(crate) fn locate(tree: &dyn Tree, root: &Path, environment: &Environment) -> RepoPath {
    let folder = environment.var("TRAIL_ROOT").and_then(|folder| {
        let folder = files::real_path(&root.join(folder));
        RepoPath::default().join(&folder.strip_prefix(root).ok()?.to_str()?.replace('\\', "/"))
    });
    let folder = folder.unwrap_or_default();
    let [first, later @ ..] = NAMES.map(|name| folder.join(name).unwrap_or_default());
    later.into_iter().rfind(|path| tree.exists(path)).unwrap_or(first)
}

/// The source of its records.
pub const SOURCE: Source = Source::Format(&TrailLog);

/// The format.
pub struct TrailLog;

impl Format for TrailLog {
    fn name(&self) -> &'static str {
        "trail-log"
    }

    fn description(&self) -> &'static str {
        "A trail log."
    }

    fn instructions(&self) -> Option<Instructions> {
        Some(Instructions {
            recording: include_str!("instructions.md"),
            otherwise: "\
A trail log tells what earlier sessions did: `forewarn journal summary` shows the last. Add an entry
when a hook asks for one, and never change a committed entry.",
            in_brief: "as a `[!DECISION]` in your entry of the trail log; see `forewarn journal new --help`.",
            replaces_the_ledger: false,
        })
    }

    fn find(&self, search: &Search<'_>) -> Result<Vec<RepoPath>> {
        Ok(vec![locate(search.tree, search.root, search.environment)])
    }

    fn whole_texts(&self, file: &SourceFile, lines: &[usize]) -> Vec<String> {
        crate::markdown::sections_at(&file.bytes, lines)
    }

    fn parse(&self, files: &[SourceFile]) -> Records {
        let mut records = Records::default();
        for SourceFile { path, bytes } in files {
            let log = Log::parse(&text::decode(bytes), path);
            let (decisions, problems) = read(&log, path);
            records.decisions.extend(decisions);
            records.problems.extend(problems.into_iter().chain(log.problems));
        }
        records
    }

    fn is_shared(&self) -> bool {
        false
    }

    fn has_prose_scopes(&self) -> bool {
        true
    }

    fn variables(&self) -> &'static [&'static str] {
        &["TRAIL_ROOT"]
    }

    fn how_to_change(&self) -> &'static str {
        "see `forewarn journal --help`"
    }

    fn check(&self, checkout: &Checkout) -> Result<Vec<Problem>> {
        let journal = Journal::of(checkout);
        // A log that has just been started is no fault of the records.
        if !journal.read().is_ok_and(|reading| !reading.log.entries.is_empty()) {
            return Ok(Vec::new());
        }
        journal.verify(checkout.tip())
    }

    fn advise(&self, checkout: &Checkout, occasion: &Occasion<'_>) -> Result<Vec<Advice>> {
        super::advice::advise(checkout, occasion)
    }
}

/// What it takes to give each marker of `entry` a copy of its name, its agent and its targets.
fn repeated_bytes(entry: &JournalEntry) -> u64 {
    const BYTES_PER_PATH: usize = 64;
    let [agent, target] = ["agent", "target"].map(|name| entry.field(name).unwrap_or_default());
    let paths = possible_paths(target).entries().count();
    let each = entry.key.len() + agent.len() + target.len() + paths * BYTES_PER_PATH;
    each as u64 * entry.markers.len() as u64
}

/// The markers of `log` as records, and the faults that this brings out.
pub(super) fn read(log: &Log, path: &RepoPath) -> (Vec<Decision>, Vec<Problem>) {
    let (mut records, mut problems, mut unlinked) = (Vec::new(), Vec::new(), Vec::new());
    let (mut rules, mut open, mut quoted) = (HashSet::new(), HashSet::new(), HashSet::new());
    let mut repeated = 0;
    for entry in &log.entries {
        repeated += repeated_bytes(entry);
        if let Err(error) = files::check_size(&"the fields that its markers repeat", repeated) {
            let problem = Problem::caused_by(&error, SOURCE, ProblemKind::Unreadable);
            problems.push(problem.at(path.as_str(), Some(entry.line)));
            break;
        }
        let scope = possible_paths(entry.field("target").unwrap_or_default());
        for (id, marker) in entry.identified_markers() {
            let mut supersedes = Vec::new();
            if marker.kind == MarkerKind::Reversal {
                supersedes = quoted_ids(&marker.text, &rules);
                let answered = quoted_ids(&marker.text, &open);
                if supersedes.is_empty() && answered.is_empty() {
                    unlinked.push(records.len());
                    open.insert(id.clone());
                }
                quoted.extend(answered.into_iter().chain(supersedes.clone()));
            }
            // A note can replace nothing, so a reversal that names its victim takes over as the rule.
            let binds = marker.kind == MarkerKind::Decision || !supersedes.is_empty();
            if binds {
                rules.insert(id.clone());
            }
            records.push(Decision {
                scope: scope.clone(),
                status: if binds { Status::Active } else { Status::Note },
                // A day is too coarse to order a reversal and commits; the commit that adds it does.
                at: if supersedes.is_empty() { start_of(entry.date) } else { None },
                supersedes,
                by: entry.field("agent").map(str::to_owned),
                by_agent: true,
                location: Some(Location { file: path.to_string(), line: Some(marker.line) }),
                details: [("marker".to_owned(), marker.kind.name().to_owned())].into(),
                ..Decision::new(SOURCE, id, &marker.text)
            });
        }
    }
    problems.extend(doubts::raise(&mut records, &unlinked, &quoted));
    for note in records.iter_mut().filter(|one| one.status == Status::Note) {
        note.scope = Scope::default();
    }
    (records, problems)
}

/// The `known` ids that `text` spells out in full.
fn quoted_ids(text: &str, known: &HashSet<String>) -> Vec<DecisionId> {
    let mut ids = Vec::new();
    for (hash, _) in text.match_indices('#') {
        let number = text[hash + 1..].trim_start_matches("reversal-");
        let (digits, rest) = split_digits(number);
        if digits.is_empty() {
            continue;
        }
        let end = text.len() - rest.len();
        let slashes =
            (hash.saturating_sub(MAX_ID_BYTES)..hash).filter(|&at| text.as_bytes()[at] == b'/');
        let starts = slashes.filter_map(|slash| slash.checked_sub("YYYY-MM-DD".len()));
        let id = starts.filter_map(|start| text.get(start..end)).find(|id| known.contains(*id));
        ids.extend(id.map(DecisionId::new));
    }
    ids.sort_unstable();
    ids.dedup();
    ids
}
