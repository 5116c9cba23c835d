//! One log per task.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use forewarn_core::advice::Occasion;
use forewarn_core::{Checkout, Decision, Error, RepoPath, Result, files};
use jiff::civil::Date;

use super::{
    Level, MemoryError, SESSIONS, SOURCE, archive, entries_by_number, number_of, numbering,
};
use crate::markdown::{
    Document, Edits, Line, cell, cells, create_file, edit_file, inline, paths_in, section_named,
    value_among, written_paths,
};
use crate::{next_number, read_text};

const ACTIONS: &str =
    "## Actions\n\n| Action | Confidence | Decisions | Files |\n| --- | --- | --- | --- |";
/// The field that ties a log to a host's session.
const KEY: &str = "Session key";

/// One action.
#[derive(Clone, Debug, Default)]
pub struct LoggedAction {
    /// What was done.
    pub action: String,
    /// How sure the agent was.
    pub confidence: Option<Level>,
    /// The ids of the entries that it followed.
    pub decisions: Vec<String>,
    /// The files that it changed.
    pub files: Vec<RepoPath>,
}

impl LoggedAction {
    fn written(&self) -> String {
        let cited: Vec<String> = self.decisions.iter().map(|id| format!("[{id}]")).collect();
        let files: Vec<String> = self.files.iter().map(shown).collect();
        let signal = self.confidence.map_or("", |level| level.signal);
        let cells = [&self.action, signal, &cited.join(", "), &written_paths(&files)].map(cell);
        format!("| {} |", cells.join(" | "))
    }
}

/// How a task ends.
#[derive(Clone, Copy, Debug)]
pub struct Handoff<'a> {
    /// What is done.
    pub done: &'a str,
    /// What is still open.
    pub open: Option<&'a str>,
    /// What comes next.
    pub next: Option<&'a str>,
}

fn shown(path: &RepoPath) -> String {
    inline(&path.to_string()).replace('`', "'")
}

/// The day and the number of a log called `SES-2026-01-31-001`.
pub(super) fn day_and_number(id: &str) -> Option<(Date, u32)> {
    let (day, number) = id.strip_prefix("SES-")?.rsplit_once('-')?;
    Some((day.parse().ok()?, number.parse().ok()?))
}

pub(super) fn path_of(id: &str) -> RepoPath {
    RepoPath::new(format!("{SESSIONS}/{id}.md"))
}

/// The stem of each regular Markdown file in the sessions folder of the work tree at `root`.
pub(super) fn stems(root: &Path) -> Result<BTreeSet<String>> {
    let folder = files::inside(root, &RepoPath::new(SESSIONS))?;
    if !folder.is_dir() {
        return Ok(BTreeSet::new());
    }
    let listing = fs::read_dir(&folder).map_err(Error::io("list", &folder))?.flatten();
    let regular = listing.filter(|file| file.file_type().is_ok_and(|kind| kind.is_file()));
    Ok(regular
        .filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(".md")?.to_owned()))
        .collect())
}

/// The lines of the table of actions, its header included.
fn table<'a>(document: &'a Document<'a>) -> Option<&'a [Line<'a>]> {
    let actions = section_named(&document.lines, "Actions")?;
    actions.body.split(|line| !line.text().starts_with('|')).find(|lines| !lines.is_empty())
}

/// Whether two texts under one name are the logs of different tasks, as when two clones gave out
/// the same number: the `later` has none of the actions of the `earlier`.
pub(super) fn are_different_logs(earlier: &str, later: &str) -> bool {
    const HEADER_LINES: usize = 2;
    let actions = |text| -> BTreeSet<String> {
        let document = Document::parse(text);
        let rows = table(&document).unwrap_or_default().iter().skip(HEADER_LINES);
        rows.map(|row| row.text().to_owned()).collect()
    };
    let earlier = actions(earlier);
    !earlier.is_empty() && earlier.is_disjoint(&actions(later))
}

/// The decisions and the files that the rows among `lines` name.
pub(super) fn mentions(lines: &[Line<'_>]) -> (BTreeSet<String>, BTreeSet<String>) {
    let (mut decisions, mut files) = (BTreeSet::new(), BTreeSet::new());
    for line in lines.iter().filter(|line| line.text().starts_with('|')) {
        if let [_, _, cited, changed] = &cells(line.text())[..] {
            let is_header = changed == "Files" || changed.trim_matches([':', '-']).is_empty();
            decisions.extend(super::check::ids_in(cited).map(str::to_owned));
            files.extend(paths_in(if is_header { "" } else { changed }));
        }
    }
    (decisions, files)
}

fn is_handed_off(document: &Document<'_>) -> bool {
    let handoff = section_named(&document.lines, "Handoff");
    handoff.is_some_and(|section| section.body.iter().any(Line::is_prose))
}

/// Hosts' ids do not belong in a committed file.
fn key_of(session: &str) -> String {
    format!("{:016x}", xxhash_rust::xxh3::xxh3_64(session.as_bytes()))
}

/// Today's and yesterday's logs with no handoff: those of `session`, or all.
fn open_logs(checkout: &Checkout, session: Option<&str>) -> Result<Vec<String>> {
    let today = checkout.environment().today();
    // Only its own session goes on with a log after midnight.
    let first_day = session.and_then(|_| today.yesterday().ok()).unwrap_or(today);
    let key = session.map(key_of);
    let mut open = Vec::new();
    for id in stems(checkout.root())? {
        if day_and_number(&id).is_some_and(|(day, _)| day >= first_day) {
            let text = read_text(checkout, &path_of(&id))?.unwrap_or_default();
            let document = Document::parse(&text);
            let own_key = value_among(&document.lines, KEY).map(|(key, _)| key);
            if !is_handed_off(&document) && (key.is_none() || key == own_key) {
                open.push(id);
            }
        }
    }
    Ok(open)
}

fn create(checkout: &Checkout, agent: &str, session: Option<&str>) -> Result<String> {
    let today = checkout.environment().today();
    let mut taken = stems(checkout.root())?;
    taken.extend(archive::merged_logs(checkout, today)?);
    for worktree in checkout.repo().worktrees()? {
        taken.extend(stems(&worktree.root).unwrap_or_default());
    }
    let numbers = taken.iter().filter_map(|id| day_and_number(id)).filter(|(day, _)| *day == today);
    let number = next_number(numbers.map(|(_, number)| number).max().unwrap_or(0))?;
    let id = format!("SES-{today}-{number:03}");
    let key =
        session.map(|session| format!("**{KEY}:** {}\n", key_of(session))).unwrap_or_default();
    let agent = inline(agent);
    let log =
        format!("# Session Log: {id}\n\n**Date:** {today}\n**Agent:** {agent}\n{key}\n{ACTIONS}");
    let file = checkout.file(&RepoPath::new(SESSIONS))?.join(format!("{id}.md"));
    // The number is free among regular files, but a link may hold the name.
    if file.is_symlink() || !create_file(&file, &log)? {
        return Err(Error::io("create", &file)(std::io::ErrorKind::AlreadyExists.into()));
    }
    Ok(id)
}

/// Starts a log under the day's next number, and returns its file.
pub fn start(checkout: &Checkout, agent: &str) -> Result<RepoPath> {
    let _numbering = numbering(checkout)?;
    Ok(path_of(&create(checkout, agent, None)?))
}

/// The log that `session` names, or the open log of that host session, or the one open log.
fn chosen(checkout: &Checkout, session: Option<&str>) -> Result<Option<String>, MemoryError> {
    let named = session.map(|id| id.trim_end_matches(".md").to_uppercase());
    if let Some(id) = named.filter(|id| id.starts_with("SES-")) {
        let is_there = day_and_number(&id).is_some() && stems(checkout.root())?.contains(&id);
        return if is_there { Ok(Some(id)) } else { Err(MemoryError::UnknownSession(id)) };
    }
    let mut open = open_logs(checkout, session)?;
    if open.len() > 1 && session.is_none() {
        return Err(MemoryError::SeveralSessions(open));
    }
    Ok(open.pop())
}

fn edit_open(
    checkout: &Checkout,
    id: &str,
    change: impl FnOnce(&Document<'_>, &mut Edits),
) -> Result<RepoPath, MemoryError> {
    edit_file(&checkout.file(&path_of(id))?, |document, edits| {
        if document.lines.is_empty() {
            return Err(MemoryError::UnknownSession(id.to_owned()));
        }
        if is_handed_off(document) {
            return Err(MemoryError::HandedOff(id.to_owned()));
        }
        change(document, edits);
        Ok(path_of(id))
    })
}

fn add_row(document: &Document<'_>, edits: &mut Edits, row: &LoggedAction) {
    match table(document).and_then(<[Line]>::last) {
        Some(last) => edits.insert_after(last.number, row.written()),
        None => edits.append(format!("\n{ACTIONS}\n{}", row.written())),
    }
}

/// Adds a row, starting a log for `agent` if none is open. Returns the log's file.
pub fn log(
    checkout: &Checkout,
    session: Option<&str>,
    agent: &str,
    row: &LoggedAction,
) -> Result<RepoPath, MemoryError> {
    if cell(&row.action).is_empty() {
        return Err(MemoryError::Missing(vec!["action"]));
    }
    let entries = entries_by_number(checkout.readable_decision_set()?);
    let spelled_out = |id: &String| {
        let entry = number_of(id).and_then(|number| entries.get(&number));
        entry.map(|one| one.id.to_string()).ok_or_else(|| MemoryError::Unknown(id.clone()))
    };
    let decisions = row.decisions.iter().map(spelled_out).collect::<Result<_, _>>()?;
    let row = LoggedAction { decisions, ..row.clone() };
    let _numbering = numbering(checkout)?;
    let id = chosen(checkout, session)?.map_or_else(|| create(checkout, agent, session), Ok)?;
    edit_open(checkout, &id, |document, edits| add_row(document, edits, &row))
}

/// Ends a log with what is done, what is open and what comes next. Returns its file.
pub fn handoff(
    checkout: &Checkout,
    session: Option<&str>,
    Handoff { done, open, next }: Handoff<'_>,
) -> Result<RepoPath, MemoryError> {
    if inline(done).is_empty() {
        return Err(MemoryError::Missing(vec!["done"]));
    }
    let fields = [("Done", Some(done)), ("Open", open), ("Next", next)].map(|(name, text)| {
        let text = inline(text.unwrap_or_default());
        format!("- **{name}:** {}", if text.is_empty() { "nothing" } else { &text })
    });
    let fields = fields.join("\n");
    let _numbering = numbering(checkout)?;
    let id = chosen(checkout, session)?.ok_or(MemoryError::NoOpenSession)?;
    edit_open(checkout, &id, |document, edits| match section_named(&document.lines, "Handoff") {
        Some(blank) => edits.insert_after(blank.last_line(), format!("\n{fields}")),
        None => edits.append(format!("\n## Handoff\n\n{fields}")),
    })
}

/// Adds a row for the changed files that the session's log does not name yet.
pub(super) fn note_changes(
    checkout: &Checkout,
    occasion: &Occasion<'_>,
    paths: &[RepoPath],
    decisions: &[Decision],
) -> Result<()> {
    let mut files: Vec<RepoPath> =
        paths.iter().filter(|path| !path.is_within(SESSIONS)).cloned().collect();
    if files.is_empty() {
        return Ok(());
    }
    let _numbering = numbering(checkout)?;
    let session = Some(occasion.session);
    let id = open_logs(checkout, session)?
        .pop()
        .map_or_else(|| create(checkout, occasion.host, session), Ok)?;
    edit_file(&checkout.file(&path_of(&id))?, |document, edits| {
        let (_, named) = mentions(&document.lines);
        files.retain(|path| !named.contains(&shown(path)));
        let cited = decisions.iter().filter(|decision| {
            decision.source == SOURCE && files.iter().any(|path| decision.scope.covers(path))
        });
        let decisions = cited.map(|decision| decision.id.to_string()).collect();
        if !files.is_empty() {
            add_row(
                document,
                edits,
                &LoggedAction { action: "Edited".into(), confidence: None, decisions, files },
            );
        }
        Ok(())
    })
}
