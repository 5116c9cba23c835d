//! The smallest scope that covers a diff.

use schemars::JsonSchema;
use serde::Serialize;

use super::Files;
use super::symbols::{MAX_SUGGESTED, changed_symbols};
use crate::format::Tree;
use crate::git::ObjectId;
use crate::{Checkout, Error, RepoPath, Result, Scope, ledger};

/// Which changes to cover.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Diff {
    /// Staged, unstaged and untracked.
    Uncommitted,
    /// What the next commit would hold.
    Staged,
    /// Unstaged and untracked.
    Unstaged,
    /// What `TIP` changed since it left `BASE`: `BASE..TIP`, or `BASE` for `BASE..HEAD`.
    Range(String),
}

/// A scope for a diff.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
pub struct Suggestion {
    /// How many changed files it covers.
    pub changed: usize,
    /// How many files the diff deletes. They are left out, since nothing remains to govern.
    pub deleted: usize,
    /// Sorted by path.
    pub entries: Vec<SuggestedEntry>,
    /// A narrower scope, if the diff stays within a few symbols.
    pub symbols: Vec<String>,
}

/// One file or folder of a [`Suggestion`].
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[schemars(rename = "Entry")]
pub struct SuggestedEntry {
    /// The scope entry, from the repository root.
    pub entry: String,
    /// How many changed files it covers.
    pub changed: usize,
    /// How many other files it takes in.
    pub others: usize,
}

impl Suggestion {
    /// The entries as a scope. Empty if nothing changed.
    pub fn scope(&self) -> Scope {
        Scope::new(self.entries.iter().map(|entry| entry.entry.as_str()))
    }
}

/// Proposes the smallest scope that covers `diff`, counting each entry and each other file as one.
pub fn suggest(checkout: &Checkout, diff: &Diff) -> Result<Suggestion> {
    let (mut touched, files) = match diff {
        Diff::Range(range) => committed(checkout, range)?,
        Diff::Uncommitted => {
            working(checkout, checkout.repo().uncommitted(&[RepoPath::default()])?)?
        }
        Diff::Staged => working(checkout, checkout.repo().staged_against(checkout.tip())?)?,
        Diff::Unstaged => working(checkout, checkout.repo().unstaged()?)?,
    };
    touched.retain(|path| !path.is_within(ledger::FOLDER));
    let (kept, deleted): (Vec<_>, Vec<_>) =
        touched.into_iter().partition(|path| files.named(path.as_str()).is_some());
    let changed = Files::new(kept);
    let entries = narrowest(&changed, &files);
    let symbols = symbols_of(checkout, diff, changed.all()).unwrap_or_default();
    Ok(Suggestion { changed: changed.all().len(), deleted: deleted.len(), entries, symbols })
}

fn symbols_of(checkout: &Checkout, diff: &Diff, changed: &[RepoPath]) -> Option<Vec<String>> {
    let (base, tip) = match diff {
        Diff::Range(range) => {
            let (base, tip) = ends(checkout, range).ok()?;
            (checkout.repo().merge_base(base, tip).ok()??, Some(tip))
        }
        _ => (checkout.tip()?, None),
    };
    let mut entries = Vec::new();
    for path in changed.iter().take(MAX_SUGGESTED + 1) {
        let text =
            tip.map_or_else(|| checkout.working_text(path), |tip| checkout.text_at(tip, path))?;
        let symbols = changed_symbols(checkout, path, base, &text)?;
        entries.extend(
            symbols.iter().map(|symbol| format!("{}#{symbol}", Scope::entry_for(path.as_str()))),
        );
    }
    (entries.len() <= MAX_SUGGESTED).then_some(entries)
}

fn ends(checkout: &Checkout, range: &str) -> Result<(ObjectId, ObjectId)> {
    let ends = range.split_once("...").or_else(|| range.split_once(".."));
    let (base, tip) = ends.unwrap_or((range, ""));
    let resolve = |name: &str| checkout.repo().resolve(if name.is_empty() { "HEAD" } else { name });
    Ok((resolve(base)?, resolve(tip)?))
}

/// The paths that `range` touches, and the files at its end.
fn committed(checkout: &Checkout, range: &str) -> Result<(Vec<RepoPath>, Files)> {
    let repo = checkout.repo();
    let (base, tip) = ends(checkout, range)?;
    let files = Files::new(repo.files(tip, &RepoPath::default())?);
    Ok((changed_since_fork(checkout, base, tip)?, files))
}

/// The paths that `tip` has changed since it left `base`.
pub fn changed_since_fork(
    checkout: &Checkout,
    base: ObjectId,
    tip: ObjectId,
) -> Result<Vec<RepoPath>> {
    let repo = checkout.repo();
    match repo.merge_base(base, tip)? {
        None if repo.is_shallow() => Err(Error::Shallow),
        fork => repo.changed(fork, tip),
    }
}

/// `touched`, and the files in the work tree: the tracked ones, as `touched` adds and deletes.
fn working(checkout: &Checkout, touched: Vec<RepoPath>) -> Result<(Vec<RepoPath>, Files)> {
    let (tree, touched) = (checkout.tree(), Files::new(touched));
    let mut files = checkout.repo().tracked()?;
    files.retain(|path| touched.named(path.as_str()).is_none());
    files.extend(touched.all().iter().filter(|path| tree.exists(path)).cloned());
    Ok((touched.all().to_vec(), Files::new(files)))
}

/// The entries that cover `wanted`, which are among `files`.
pub fn narrowest(wanted: &Files, files: &Files) -> Vec<SuggestedEntry> {
    cover("", wanted, files)
}

fn cover(folder: &str, wanted: &Files, files: &Files) -> Vec<SuggestedEntry> {
    let inside = wanted.below(folder);
    let name_start = if folder.is_empty() { 0 } else { folder.len() + 1 };
    let mut entries = Vec::new();
    let mut rest = inside;
    while let Some(first) = rest.first().map(RepoPath::as_str) {
        if let Some(slash) = first[name_start..].find('/') {
            let subfolder = &first[..name_start + slash];
            entries.extend(cover(subfolder, wanted, files));
            rest = &rest[wanted.below(subfolder).len()..];
        } else {
            entries.push(measured(first.to_owned(), wanted, files));
            rest = &rest[1..];
        }
    }
    let size: usize = entries.iter().map(|entry| 1 + entry.others).sum();
    let others = files.below(folder).len() - inside.len();
    // The root never stands in: it would also govern every file that is added later.
    if entries.len() > 1 && others < size && !folder.is_empty() {
        return vec![SuggestedEntry { entry: format!("{folder}/"), changed: inside.len(), others }];
    }
    entries
}

/// A file whose name holds a wildcard takes in the files that match it.
fn measured(entry: String, wanted: &Files, files: &Files) -> SuggestedEntry {
    let scope = files.scope_of(&entry);
    let others = files.matches(&scope).filter(|path| wanted.named(path.as_str()).is_none()).count();
    SuggestedEntry { entry, changed: 1, others }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entries(changed: &[&str], others: &[&str]) -> Vec<(String, usize)> {
        let files = |names: &[&str]| Files::new(names.iter().copied().map(RepoPath::new).collect());
        let found = narrowest(&files(changed), &files(&[changed, others].concat()));
        found.into_iter().map(|one| (one.entry, one.others)).collect()
    }

    #[test]
    fn a_folder_stands_in_when_it_saves_as_many_entries_as_it_adds_files() {
        assert_eq!(entries(&["s/a/1", "s/a/2"], &["s/a/3"]), [("s/a/".into(), 1)]);
        let apart = [("s/a/1".into(), 0), ("s/a/2".into(), 0)];
        assert_eq!(entries(&["s/a/1", "s/a/2"], &["s/a/3", "s/a/4"]), apart);
    }

    #[test]
    fn a_full_folder_does_not_pull_in_its_neighbour() {
        let found = entries(&["s/a/1", "s/a/2", "s/a/3", "s/a/4", "s/b/1"], &["s/b/2", "s/b/3"]);
        assert_eq!(found, [("s/a/".into(), 0), ("s/b/1".into(), 0)]);
    }

    #[test]
    fn neither_the_root_nor_the_folder_of_one_file_is_suggested() {
        assert_eq!(entries(&["a", "b/c"], &[]), [("a".into(), 0), ("b/c".into(), 0)]);
    }

    #[test]
    fn brackets_in_a_name_take_in_nothing_else() {
        assert_eq!(entries(&["app/[id]/p"], &["app/i/p"]), [("app/[id]/p".into(), 0)]);
    }
}
