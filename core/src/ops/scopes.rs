//! From the paths that a person types to a scope, and what that scope covers.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use schemars::JsonSchema;
use serde::Serialize;

use super::RecordError;
use crate::analysis::{Files, nearest};
use crate::format::Tree;
use crate::text::clipped;
use crate::{Checkout, Error, RepoPath, Result, Scope};

/// How many unmatched entries get a suggestion. Each costs a pass over all paths.
const MAX_SUGGESTIONS: usize = 10;

/// The scope that `typed` means: paths and globs from the current directory, each of which may
/// be a comma-separated list.
pub fn scope_from(checkout: &Checkout, typed: &[impl AsRef<str>]) -> Result<Scope, RecordError> {
    // A flagged file may have been deleted, and that not be committed yet.
    let is_committed = |typed: &str| {
        let (repo, path) = (checkout.repo(), checkout.path(Path::new(typed)).ok()?);
        repo.file_entry(repo.root_tree(checkout.tip()?).ok()?, path.as_str()).ok()?
    };
    let exists = |typed: &str| {
        checkout.environment().cwd.join(typed).symlink_metadata().is_ok()
            || is_committed(typed).is_some()
    };
    let mut entries = Vec::new();
    for list in typed.iter().map(AsRef::as_ref) {
        let parts: Vec<&str> = Scope::split_list(list).collect();
        if parts.is_empty() {
            // An unset shell variable must not turn into "every file".
            return Err(RecordError::BadScope { entry: list.into(), fault: "it is empty".into() });
        }
        for part in if exists(list) { vec![list] } else { parts } {
            let part = if exists(part) { part.to_owned() } else { part.replace('\\', "/") };
            if let Some(fault) = Scope::fault_in(&part) {
                return Err(RecordError::BadScope { entry: clipped(&part, 60).into(), fault });
            }
            match checkout.path(Path::new(&part))?.as_str() {
                // `**` leaves out dot files, and trailstone does not understand `.`.
                "" => entries.extend([".".to_owned(), "**".to_owned()]),
                path => {
                    let entry =
                        if exists(&part) { Scope::entry_for(path) } else { path.to_owned() };
                    entries.push(if part.ends_with('/') { entry + "/" } else { entry });
                }
            }
        }
    }
    let mut seen = HashSet::new();
    entries.retain(|entry| seen.insert(entry.clone()));
    if entries.len() > Scope::MAX_ENTRIES {
        let limit = format!("{} entries", Scope::MAX_ENTRIES);
        return Err(Error::Limit { what: "the scope".into(), limit }.into());
    }
    Ok(resolved(checkout, Scope::new(entries)))
}

fn resolved(checkout: &Checkout, mut scope: Scope) -> Scope {
    let tree = checkout.tree();
    scope.resolve_brackets(|path| tree.exists(path));
    scope
}

/// The files that a scope takes in.
#[derive(Clone, Debug, Default)]
pub struct Coverage {
    /// Tracked files, and new ones where an entry matches no tracked file.
    pub files: Vec<RepoPath>,
    /// The entries that match nothing.
    pub unmatched: Vec<Unmatched>,
}

/// A scope entry that matches no file.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Unmatched {
    /// As it is recorded.
    pub entry: String,
    /// The file or folder that is spelt most like it.
    pub nearest: Option<String>,
}

/// What `scope` covers in this checkout.
pub fn coverage(checkout: &Checkout, scope: &Scope) -> Result<Coverage> {
    if scope.is_empty() {
        return Ok(Coverage::default());
    }
    let scope = resolved(checkout, scope.clone());
    let tracked = Files::new(checkout.repo().tracked_within(scope.roots())?);
    let mut dead: Vec<Scope> = scope.parts().collect();
    dead.retain(|part| tracked.covered_by(part).is_empty());

    let roots: Vec<RepoPath> = dead.iter().flat_map(Scope::roots).map(RepoPath::new).collect();
    let untracked = Files::new(checkout.repo().uncommitted(&roots)?);
    dead.retain(|part| untracked.covered_by(part).is_empty());
    let covered = [&tracked, &untracked].into_iter().flat_map(|files| files.covered_by(&scope));
    let files: BTreeSet<&RepoPath> = covered.collect();

    let all =
        if dead.is_empty() { Files::default() } else { Files::new(checkout.repo().tracked()?) };
    let unmatched = dead.iter().flat_map(Scope::entries).enumerate().map(|(index, entry)| {
        let nearest = (index < MAX_SUGGESTIONS).then(|| nearest(entry, &all)).flatten();
        Unmatched { entry: entry.to_owned(), nearest }
    });
    Ok(Coverage { files: files.into_iter().cloned().collect(), unmatched: unmatched.collect() })
}
