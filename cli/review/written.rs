//! The lines of a flagged file that its unaware changes wrote.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::{Range, RangeInclusive};
use std::time::{Duration, Instant};

use forewarn_core::git::{Commit, ObjectId};
use forewarn_core::staleness::{Explanation, Flag, JudgedChange};
use forewarn_core::{Checkout, RepoPath, Result, text};
use similar::{Algorithm, DiffOp, DiffTag};

/// A larger file is pointed at as a whole.
const MAX_BYTES: usize = 4 << 20;
/// After this long a diff settles for coarser hunks.
const DIFF_PATIENCE: Duration = Duration::from_secs(1);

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
        let by_history = flags.iter().filter(|flag| flag.lines.is_empty());
        let paths: Vec<RepoPath> = by_history.map(|flag| flag.path.clone()).collect();
        let mut reasons = (!paths.is_empty())
            .then(|| checkout.explain(&paths))
            .transpose()?
            .into_iter()
            .flatten();
        let (known, mut last_path) = (Known::default(), None);
        let written = |flag: &Flag| {
            if last_path.replace(flag.path.clone()).as_ref() != Some(&flag.path) {
                known.take();
            }
            if flag.lines.is_empty() {
                return Self::of(checkout, flag, &reasons.next().unwrap_or_default(), &known);
            }
            Self { commit: None, lines: flag.lines.iter().map(|&line| line..=line).collect() }
        };
        Ok(flags.iter().map(written).collect())
    }

    fn of(checkout: &Checkout, flag: &Flag, reasons: &[Explanation], known: &Known) -> Self {
        let of_this_flag = reasons.iter().filter(|reason| {
            reason.reversal.id == flag.reversal
                && reason.reversal.source.id_space() == flag.now.source.id_space()
        });
        let changes = of_this_flag.flat_map(|reason| &reason.changes);
        let unaware: Vec<_> = changes.filter(|change| change.finding.flags()).collect();
        let newest = unaware.iter().map(|change| &change.commit).max_by_key(|one| one.authored);
        let lines = match checkout.flagged_symbols(flag) {
            Some(symbols) => checkout.symbol_lines(&flag.path, &symbols),
            None => lines_of(checkout, &flag.path, &unaware, known).unwrap_or_default(),
        };
        Self { commit: newest.cloned(), lines }
    }

    /// Where to point first.
    pub fn first_lines(&self) -> RangeInclusive<usize> {
        self.lines.first().cloned().unwrap_or(1..=1)
    }
}

/// `None` for a whole file: one that a change created, or that cannot be read as lines.
fn lines_of(
    checkout: &Checkout,
    path: &RepoPath,
    changes: &[&JudgedChange],
    known: &Known,
) -> Option<Vec<RangeInclusive<usize>>> {
    // The version that a change wrote is most often today's, or what the file's next flag needs.
    let read = |commit, path: &RepoPath| {
        let file = checkout.repo().file_id(commit, path).ok()??;
        let lines = || {
            let bytes = checkout.repo().read(commit, path).ok()??;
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
    let today = read(checkout.tip()?, path)?;
    let mut marked = vec![false; today.len()];
    for (before, after) in &versions {
        mark(before, after, &today, &mut marked);
    }
    marked.contains(&false).then(|| runs(&marked))
}

/// A digest of each line without its whitespace, which no one reconsiders. `None` for a binary file.
fn squeezed_lines(text: &str) -> Option<Vec<u64>> {
    // FNV-1a needs no copy of the line, and a collision only moves an annotation.
    let digest = |line: &str| {
        let bytes = line.bytes().filter(|byte| !byte.is_ascii_whitespace());
        bytes.fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| {
            (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
        })
    };
    (!text.contains('\0')).then(|| text.lines().map(digest).collect())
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
