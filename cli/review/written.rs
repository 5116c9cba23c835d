//! The lines of a flagged file that its unaware changes wrote.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::{Range, RangeInclusive};
use std::time::{Duration, Instant};

use forewarn_core::git::{Commit, ObjectId, Repo};
use forewarn_core::staleness::{Explanation, Flag, JudgedChange};
use forewarn_core::{Checkout, RepoPath, Result, text};
use similar::{Algorithm, DiffOp, DiffTag};
use xxhash_rust::xxh3::xxh3_64;

/// A larger file is pointed at as a whole.
const MAX_BYTES: usize = 4 << 20;
/// After this long a diff settles for coarser hunks.
const DIFF_PATIENCE: Duration = Duration::from_secs(1);
const FILES_PER_THREAD: usize = 32;

/// The lines of the versions of one file that have been read.
type Known = RefCell<HashMap<ObjectId, Option<Vec<u64>>>>;

/// What raised one flag.
#[derive(Clone, Debug, Default)]
pub struct Written {
    /// The newest change that did not know of the reversal.
    pub commit: Option<Commit>,
    /// Lines of the judged commit's file, counted from 1. Empty stands for the whole file.
    pub lines: Vec<RangeInclusive<usize>>,
}

impl Written {
    /// One for each of `flags`.
    pub fn of_all(checkout: &Checkout, flags: &[Flag]) -> Result<Vec<Self>> {
        let by_history = || flags.iter().enumerate().filter(|(_, flag)| flag.lines.is_empty());
        let paths: Vec<RepoPath> = by_history().map(|(_, flag)| flag.path.clone()).collect();
        let reasons = if paths.is_empty() { Vec::new() } else { checkout.explain(&paths)? };
        let matching = |flag: &Flag| flag.lines.iter().map(|&line| line..=line).collect();
        let mut all: Vec<_> =
            flags.iter().map(|flag| Self { commit: None, lines: matching(flag) }).collect();
        let mut to_compare = Vec::new();
        for ((index, flag), reasons) in by_history().zip(&reasons) {
            let unaware = unaware_changes(flag, reasons);
            let commits = unaware.iter().map(|change| &change.commit);
            all[index].commit = commits.max_by_key(|one| one.authored).cloned();
            match checkout.flagged_symbols(flag) {
                Some(symbols) => all[index].lines = checkout.symbol_lines(&flag.path, &symbols),
                None => to_compare.push((index, &flag.path, unaware)),
            }
        }
        let files: Vec<_> = to_compare.chunk_by(|one, other| one.1 == other.1).collect();
        let tip = checkout.tip();
        let compared = checkout.repo().read_each(&files, FILES_PER_THREAD, |repo, flags| {
            let known = Known::default();
            let of = |(_, path, changes): &(_, &RepoPath, Vec<_>)| {
                lines_of(repo, tip?, path, changes, &known)
            };
            Ok(flags.iter().map(of).collect::<Vec<_>>())
        });
        for (flags, lines) in compared {
            for ((index, ..), lines) in flags.iter().zip(lines?) {
                all[*index].lines = lines.unwrap_or_default();
            }
        }
        Ok(all)
    }

    /// Where to point first.
    pub fn first_lines(&self) -> RangeInclusive<usize> {
        self.lines.first().cloned().unwrap_or(1..=1)
    }
}

fn unaware_changes<'a>(flag: &Flag, reasons: &'a [Explanation]) -> Vec<&'a JudgedChange> {
    let of_this_flag = reasons.iter().filter(|reason| {
        reason.reversal.id == flag.reversal
            && reason.reversal.source.id_space() == flag.now.source.id_space()
    });
    let changes = of_this_flag.flat_map(|reason| &reason.changes);
    changes.filter(|change| change.finding.flags()).collect()
}

/// `None` for a whole file: one that a change created, or that cannot be read as lines.
fn lines_of(
    repo: &Repo,
    tip: ObjectId,
    path: &RepoPath,
    changes: &[&JudgedChange],
    known: &Known,
) -> Option<Vec<RangeInclusive<usize>>> {
    // The version that a change wrote is most often today's, or what the file's next flag needs.
    let read = |commit, path: &RepoPath| {
        let file = repo.file_id(commit, path).ok()??;
        let lines = || {
            let bytes = repo.read(commit, path).ok()??;
            (bytes.len() <= MAX_BYTES).then(|| squeezed_lines(&text::decode(&bytes)))?
        };
        known.borrow_mut().entry(file).or_insert_with(lines).clone()
    };
    let mut versions = Vec::new();
    for change in changes {
        let parents = change.commit.parents.iter();
        let before: Vec<_> = parents.filter_map(|&parent| read(parent, &change.path)).collect();
        if before.is_empty() {
            return None;
        }
        versions.push((before, read(change.commit.id, &change.path)?));
    }
    let today = read(tip, path)?;
    let mut marked = vec![false; today.len()];
    for (before, after) in &versions {
        mark(before, after, &today, &mut marked);
    }
    marked.contains(&false).then(|| runs(&marked))
}

/// A digest of each line without its whitespace, which no one reconsiders. `None` for a binary file.
fn squeezed_lines(text: &str) -> Option<Vec<u64>> {
    let (mut squeezed, mut end) = (vec![0; text.len()], 0);
    for byte in text.bytes() {
        // With no branch, since none can be foreseen.
        squeezed[end] = byte;
        end += usize::from(byte > b' ') + usize::from(byte == b'\n');
    }
    // A collision only moves an annotation.
    let lines = str::from_utf8(&squeezed[..end]).ok()?.lines();
    (!text.contains('\0')).then(|| lines.map(|line| xxh3_64(line.as_bytes())).collect())
}

/// Marks the lines of `today` that stem from what `after` has and none of its `parents` had.
fn mark(parents: &[Vec<u64>], after: &[u64], today: &[u64], marked: &mut [bool]) {
    let mut is_new = vec![true; after.len()];
    let mut cuts = Vec::new();
    for parent in parents {
        for (tag, _, new) in diff(parent, after) {
            match tag {
                DiffTag::Equal => is_new[new].fill(false),
                DiffTag::Delete => cuts.push(new.start),
                DiffTag::Insert | DiffTag::Replace => {}
            }
        }
    }
    // A change that only removed lines is shown where they were.
    if !is_new.contains(&true)
        && let Some(last) = after.len().checked_sub(1)
    {
        for cut in cuts {
            is_new[cut.min(last)] = true;
        }
    }
    for (tag, old, new) in diff(after, today) {
        let was_new = &is_new[old];
        if tag == DiffTag::Equal {
            marked[new].iter_mut().zip(was_new).for_each(|(line, was_new)| *line |= was_new);
        } else if was_new.contains(&true) {
            marked[new].fill(true);
        }
    }
}

fn diff(old: &[u64], new: &[u64]) -> Vec<(DiffTag, Range<usize>, Range<usize>)> {
    let deadline = Some(Instant::now() + DIFF_PATIENCE);
    let steps = similar::capture_diff_slices_deadline(Algorithm::Myers, old, new, deadline);
    steps.iter().map(DiffOp::as_tag_tuple).collect()
}

fn runs(marked: &[bool]) -> Vec<RangeInclusive<usize>> {
    let mut end = 0;
    let run = |run: &[bool]| {
        end += run.len();
        run[0].then(|| end - run.len() + 1..=end)
    };
    marked.chunk_by(PartialEq::eq).filter_map(run).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn written(parents: &[&str], after: &str, today: &str) -> Vec<(usize, usize)> {
        let lines = |text: &str| squeezed_lines(&text.replace('/', "\n")).unwrap();
        let parents: Vec<_> = parents.iter().map(|text| lines(text)).collect();
        let mut marked = vec![false; lines(today).len()];
        mark(&parents, &lines(after), &lines(today), &mut marked);
        runs(&marked).into_iter().map(RangeInclusive::into_inner).collect()
    }

    #[test]
    fn lines_are_followed_through_a_formatter() {
        assert_eq!(written(&["a/b/c"], "a/f(x, y)/c/z", "/  a/f(/x,/y)/  c/z"), [(3, 5), (7, 7)]);
    }

    #[test]
    fn a_removal_points_at_the_gap() {
        assert_eq!(written(&["a/b/c"], "a/c", "a/c"), [(2, 2)]);
        assert_eq!(written(&["a/b/c"], "a/b", "a/b"), [(2, 2)]);
    }

    #[test]
    fn a_merge_wrote_only_what_neither_side_had() {
        assert_eq!(written(&["x/a/b", "a/b/y"], "x/a/m/b/y", "x/a/m/b/y"), [(3, 3)]);
    }
}
