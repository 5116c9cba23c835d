//! Recaps of days, rollups of months, and pruning.
//!
//! A recap holds each log whole and a rollup each recap, so "already merged" is plain equality.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use forewarn_core::files::Lock;
use forewarn_core::{Checkout, Error, RepoPath, Result, digest};
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Serialize;

use super::blocks::{self, Blocks};
use super::sessions::{are_different_logs, day_and_number, mentions, path_of, stems};
use super::{MemoryError, SESSIONS};
use crate::markdown::{Document, edit_file, written_paths};
use crate::read_text;

const LOG_DAYS: i32 = 7;
const RECAP_DAYS: i32 = 30;
/// The block that lists decisions and files. Its name sorts before `SES-`.
const INDEX: &str = "INDEX";

/// A recap or a rollup that is up to date.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Merged {
    /// Where it is.
    pub file: RepoPath,
    /// The logs or recaps that it holds.
    pub holds: Vec<String>,
}

/// What is old enough to go.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Pruned {
    /// The files whose text a recap or a rollup holds.
    pub removed: Vec<RepoPath>,
    /// The files that were never merged, or have changed since.
    pub kept: Vec<RepoPath>,
}

fn recap_of(day: Date) -> String {
    format!("SES-{day}-recap")
}

fn rollup_of(day: Date) -> String {
    format!("SES-{}-rollup", day.strftime("%Y-%m"))
}

fn day_of_recap(stem: &str) -> Option<Date> {
    stem.strip_prefix("SES-")?.strip_suffix("-recap")?.parse().ok()
}

fn text_of(checkout: &Checkout, stem: &str) -> Result<Option<String>> {
    read_text(checkout, &path_of(stem))
}

fn blocks_in(text: &str, stem: &str) -> Result<Blocks, MemoryError> {
    blocks::read(&Document::parse(text), &path_of(stem))
}

fn blocks_of(checkout: &Checkout, stem: &str) -> Result<Blocks, MemoryError> {
    blocks_in(&text_of(checkout, stem)?.unwrap_or_default(), stem)
}

/// The logs of `day` that its recap holds, whether or not they still exist.
pub(super) fn merged_logs(checkout: &Checkout, day: Date) -> Result<Vec<String>> {
    let recap = text_of(checkout, &recap_of(day))?.unwrap_or_default();
    Ok(blocks_in(&recap, "").unwrap_or_default().into_keys().collect())
}

/// Brings the recap of `day`, or of each day that has logs, up to date.
pub fn recap(checkout: &Checkout, day: Option<Date>) -> Result<Vec<Merged>, MemoryError> {
    let days = logs_by_day(&stems(checkout.root())?);
    let wanted =
        days.into_iter().filter(|(one, logs)| day.map_or(!logs.is_empty(), |day| day == *one));
    wanted.map(|(day, logs)| recap_day(checkout, day, &logs)).collect()
}

/// Each day that has a log or a recap, with its logs.
fn logs_by_day(stems: &BTreeSet<String>) -> BTreeMap<Date, Vec<String>> {
    let mut days: BTreeMap<Date, Vec<String>> = BTreeMap::new();
    for stem in stems {
        if let Some((day, _)) = day_and_number(stem) {
            days.entry(day).or_default().push(stem.clone());
        } else if let Some(day) = day_of_recap(stem) {
            days.entry(day).or_default();
        }
    }
    days
}

fn recap_day(checkout: &Checkout, day: Date, logs: &[String]) -> Result<Merged, MemoryError> {
    let stem = recap_of(day);
    // A log may arrive after its day's recap was pruned, and the new recap must not forget the rest.
    if let Some(earlier) = blocks_of(checkout, &rollup_of(day))?.remove(&stem) {
        edit_file(&checkout.file(&path_of(&stem))?, |document, edits| {
            if document.lines.is_empty() {
                edits.append(&earlier.text);
                return Ok(());
            }
            let held = blocks::read(document, &path_of(&stem))?;
            for (name, block) in blocks_in(&earlier.text, &stem)? {
                let free_name = match held.get(&name) {
                    Some(later) => name_if_displaced(&name, &block.text, &later.text),
                    None => Some(name),
                };
                if let Some(name) = free_name {
                    blocks::put(&held, &name, &block.text, edits);
                }
            }
            Ok::<(), MemoryError>(())
        })?;
    }
    merge(checkout, &stem, &format!("Session Recap: {day}"), logs)
}

/// A new name for the log that a block holds, if `later` is another log that has its name.
fn name_if_displaced(name: &str, held: &str, later: &str) -> Option<String> {
    let is_displaced = day_and_number(name).is_some() && are_different_logs(held, later);
    is_displaced.then(|| format!("{name}+{:08x}", digest(held) >> 96))
}

/// Brings the rollup of the month of `day`, or of each month, up to date, and first its recaps.
pub fn rollup(checkout: &Checkout, day: Option<Date>) -> Result<Vec<Merged>, MemoryError> {
    let mut months: BTreeMap<Date, Vec<String>> = BTreeMap::new();
    for (one, logs) in logs_by_day(&stems(checkout.root())?) {
        let month = one.first_of_month();
        if day.is_none_or(|day| day.first_of_month() == month) {
            recap_day(checkout, one, &logs)?;
            months.entry(month).or_default().push(recap_of(one));
        }
    }
    let roll_up = |(month, recaps): (Date, Vec<String>)| {
        let title = format!("Session Rollup: {}", month.strftime("%Y-%m"));
        merge(checkout, &rollup_of(month), &title, &recaps)
    };
    months.into_iter().map(roll_up).collect()
}

/// Puts each of `inputs` into the file `stem`, which keeps what came from others.
fn merge(
    checkout: &Checkout,
    stem: &str,
    title: &str,
    inputs: &[String],
) -> Result<Merged, MemoryError> {
    let file = path_of(stem);
    edit_file(&checkout.file(&file)?, |document, edits| {
        let held = blocks::read(document, &file)?;
        let mut contents: BTreeMap<String, String> =
            held.iter().map(|(name, block)| (name.clone(), block.text.clone())).collect();
        contents.remove(INDEX);
        for input in inputs {
            let Some(text) = text_of(checkout, input)? else { continue };
            let content = blocks::content(input, &text);
            if let Some(old) = contents.insert(input.clone(), content.clone())
                && let Some(name) = name_if_displaced(input, &old, &content)
            {
                contents.insert(name, old);
            }
        }
        if document.lines.is_empty() {
            edits.append(format!(
                "# {title}\n\nThe marked blocks are generated. Write your own notes outside them."
            ));
        }
        blocks::put(&held, INDEX, &index(&contents), edits);
        for (name, content) in &contents {
            blocks::put(&held, name, content, edits);
        }
        Ok(Merged { file: file.clone(), holds: contents.into_keys().collect() })
    })
}

fn index(contents: &BTreeMap<String, String>) -> String {
    let (mut decisions, mut files) = (BTreeSet::new(), BTreeSet::new());
    for content in contents.values() {
        let (cited, changed) = mentions(&Document::parse(content).lines);
        decisions.extend(cited.into_iter().map(|id| format!("[{id}]")));
        files.extend(changed);
    }
    let or_none = |list: String| if list.is_empty() { "none".to_owned() } else { list };
    let decisions = or_none(Vec::from_iter(decisions).join(", "));
    let files = or_none(written_paths(&Vec::from_iter(files)));
    format!("- **Decisions:** {decisions}\n- **Files:** {files}")
}

/// Removes the logs older than 7 days and the recaps older than 30 that are merged as they stand.
pub fn prune(checkout: &Checkout, is_dry_run: bool) -> Result<Pruned, MemoryError> {
    let folder = checkout.file(&RepoPath::new(SESSIONS))?;
    let mut pruned = Pruned::default();
    if !folder.is_dir() {
        return Ok(pruned);
    }
    let _lock = Lock::folder(&folder)?;
    let today = checkout.environment().today();
    let is_older =
        |day: Date, days: i32| today.duration_since(day).as_hours() > i64::from(days) * 24;
    let present = stems(checkout.root())?;
    let regular = |stem: String| {
        if present.contains(&stem) { blocks_of(checkout, &stem) } else { Ok(Blocks::new()) }
    };
    let mut judge = |stem: &str, holders: &[&Blocks]| {
        let text = text_of(checkout, stem)?.unwrap_or_default();
        let content = blocks::content(stem, &text);
        // Bytes that are not UTF-8 do not survive merging.
        let is_held = !text.contains(char::REPLACEMENT_CHARACTER)
            && holders.iter().any(|held| held.get(stem).is_some_and(|block| block.text == content));
        if is_held { &mut pruned.removed } else { &mut pruned.kept }.push(path_of(stem));
        Result::<()>::Ok(())
    };
    for (day, logs) in logs_by_day(&present).into_iter().filter(|(day, _)| is_older(*day, LOG_DAYS))
    {
        let (recap, rolled_up) = (recap_of(day), regular(rollup_of(day))?);
        let in_recap = regular(recap.clone())?;
        let in_rollup = blocks_in(rolled_up.get(&recap).map_or("", |block| &block.text), &recap)?;
        for log in &logs {
            judge(log, &[&in_recap, &in_rollup])?;
        }
        if is_older(day, RECAP_DAYS) && present.contains(&recap) {
            judge(&recap, &[&rolled_up])?;
        }
    }
    for path in pruned.removed.iter().filter(|_| !is_dry_run) {
        let file = folder.join(path.name());
        fs::remove_file(&file).map_err(Error::io("remove", &file))?;
    }
    Ok(pruned)
}
