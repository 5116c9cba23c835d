//! From the paths that a person types to a scope, and what that scope covers.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use schemars::JsonSchema;
use serde::Serialize;

use super::RecordError;
use crate::analysis::{Files, is_undefined, nearest, nearest_symbol};
use crate::format::Tree;
use crate::text::clipped;
use crate::{Checkout, Error, RepoPath, Result, Scope};

/// How many unmatched entries get a suggestion. Each costs a pass over all paths.
const MAX_SUGGESTIONS: usize = 10;

/// The scope that `typed` means: paths and globs from the current directory, each of which may
/// be a comma-separated list.
pub fn scope_from(checkout: &Checkout, typed: &[impl AsRef<str>]) -> Result<Scope, RecordError> {
    let exists = |typed: &str| {
        checkout.environment().cwd.join(typed).symlink_metadata().is_ok()
            || checkout.path(Path::new(typed)).is_ok_and(|path| is_committed(checkout, &path))
    };
    let mut entries = Vec::new();
    for list in typed.iter().map(AsRef::as_ref) {
        let parts: Vec<&str> = Scope::split_list(list).collect();
        if parts.is_empty() {
            // An unset shell variable must not turn into "every file".
            return Err(RecordError::BadScope { entry: list.into(), fault: "it is empty".into() });
        }
        for part in if exists(list) { vec![list] } else { parts } {
            let excluded = part.strip_prefix('!').filter(|_| !exists(part));
            let (sign, part) = excluded.map_or(("", part), |part| ("!", part));
            let whole = if exists(part) { part.to_owned() } else { part.replace('\\', "/") };
            let refusal =
                |fault| RecordError::BadScope { entry: clipped(&whole, 60).into(), fault };
            let is_symbol = |(file, _): &(&str, &str)| {
                !exists(&whole) && (file.contains('.') || Scope::is_glob(file) || exists(file))
            };
            let (part, symbol) = match Scope::split_symbol(&whole).filter(is_symbol) {
                Some(_) if excluded.is_some() => {
                    return Err(refusal("only whole files can be excluded".into()));
                }
                Some((file, symbol)) => {
                    (readable(file).map_err(refusal)?.to_owned(), format!("#{symbol}"))
                }
                None if whole.is_empty() => return Err(refusal("it excludes nothing".into())),
                None => (whole.clone(), String::new()),
            };
            if let Some(fault) = Scope::fault_in(&part) {
                return Err(refusal(fault));
            }
            match checkout.path(Path::new(&part))?.as_str() {
                // `**` leaves out dot files, and trailstone does not understand `.`.
                "" => entries.extend([format!("{sign}."), format!("{sign}**")]),
                path => {
                    let entry =
                        if exists(&part) { Scope::entry_for(path) } else { path.to_owned() };
                    let start = if entry.starts_with('!') { "./" } else { "" };
                    let end = if part.ends_with('/') { "/" } else { &symbol };
                    entries.push(format!("{sign}{start}{entry}{end}"));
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

/// A flagged file may have been deleted, and that not be committed yet.
pub(super) fn is_committed(checkout: &Checkout, file: &RepoPath) -> bool {
    let repo = checkout.repo();
    let tree = checkout.tip().and_then(|tip| repo.root_tree(tip).ok());
    tree.is_some_and(|tree| matches!(repo.file_entry(tree, file.as_str()), Ok(Some(_))))
}

/// `files`, if each extension that it spells is of a language whose symbols are known.
fn readable(files: &str) -> Result<&str, String> {
    let spellings = Scope::without_braces(files).unwrap_or_default();
    if spellings.iter().all(|file| forewarn_syntax::Language::of(file).is_some()) {
        return Ok(files);
    }
    Err(format!(
        "a symbol needs files with a known extension, as in `src/**/*.go#Handle*`; {}",
        crate::symbols::languages()
    ))
}

/// The scope that `given` means for a record that has the scope `old`: itself, or if it only
/// excludes, what is left of the old one.
pub fn narrowed(old: &Scope, given: &Scope) -> Result<Scope, RecordError> {
    match given.exclusions().next().filter(|_| old.is_empty()) {
        _ if !given.is_empty() => Ok(given.clone()),
        Some(entry) => Err(RecordError::BadScope {
            entry,
            fault: "no entry takes files in; add one, such as `.`".into(),
        }),
        None => {
            let more = given.shown().filter(|entry| old.exclusions().all(|known| known != *entry));
            Ok(if *given == Scope::default() {
                old.clone()
            } else {
                Scope::new(old.shown().chain(more))
            })
        }
    }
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
    /// Whether its files are there, and only lack its symbol. `nearest` is then a symbol too.
    pub is_symbol: bool,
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
        Unmatched { entry: entry.to_owned(), nearest, is_symbol: false }
    });
    let mut unmatched: Vec<_> = unmatched.collect();
    for part in scope.parts() {
        for (file, symbol) in part.symbols() {
            let holders = [tracked.covered_by(&part), untracked.covered_by(&part)].concat();
            if !holders.is_empty() && is_undefined(checkout, &holders, symbol) {
                let nearest =
                    nearest_symbol(checkout, &holders, symbol).map(|name| format!("{file}#{name}"));
                unmatched.push(Unmatched {
                    entry: format!("{file}#{symbol}"),
                    nearest,
                    is_symbol: true,
                });
            }
        }
    }
    Ok(Coverage { files: files.into_iter().cloned().collect(), unmatched })
}
