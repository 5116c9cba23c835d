//! The rules that a team keeps for its agents: `AGENTS.md` and its like, and the hosts' rule
//! folders. They are not decisions, so they only inform: none flags a file or stops a push.

mod advice;
mod changes;
mod file;
mod front_matter;
mod place;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use forewarn_core::advice::{Advice, Occasion};
use forewarn_core::format::{Format, Search, SourceFile, Tree};
use forewarn_core::{Checkout, Records, RepoPath, Result, Source};

pub use changes::{Line, RuleFileDiff, missed_changes};
pub use file::{Listed, RuleFile};

/// The source that rule files are listed under.
pub const SOURCE: Source = Source::Format(&RuleFiles);

pub(crate) struct RuleFiles;

impl Format for RuleFiles {
    fn name(&self) -> &'static str {
        "rule-files"
    }

    fn description(&self) -> &'static str {
        "AGENTS.md and its like. Hooks read them unless `rule_files` is false."
    }

    fn find(&self, _search: &Search<'_>) -> Result<Vec<RepoPath>> {
        Ok(Vec::new())
    }

    fn parse(&self, _files: &[SourceFile]) -> Records {
        Records::default()
    }

    /// `find` needs none, but patterns ask this to spare the files that quote them.
    fn is_landmark(&self, path: &RepoPath, _read: &dyn Fn() -> Option<Vec<u8>>) -> bool {
        place::locate(path).is_some()
    }

    fn has_rules_for(&self, checkout: &Checkout, paths: &[RepoPath]) -> bool {
        checkout.settings().rule_files
            && advice::outlines(checkout, paths).iter().any(RuleFile::has_rules)
    }

    fn watched_folders(&self, checkout: &Checkout, occasion: &Occasion<'_>) -> Vec<RepoPath> {
        if checkout.settings().rule_files {
            advice::watched_folders(checkout, occasion)
        } else {
            Vec::new()
        }
    }

    fn advise(&self, checkout: &Checkout, occasion: &Occasion<'_>) -> Result<Vec<Advice>> {
        Ok(if checkout.settings().rule_files {
            advice::advise(checkout, occasion)
        } else {
            Vec::new()
        })
    }
}

/// Every rule file that git does not ignore and that has rules or a problem, by path. None if the
/// settings turn them off.
pub fn all(checkout: &Checkout) -> Result<Vec<RuleFile>> {
    if !checkout.settings().rule_files {
        return Ok(Vec::new());
    }
    let paths = if let Some(commit) = checkout.view().commit {
        checkout.repo().files(commit, &RepoPath::default())?
    } else {
        let listing = ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--"];
        let listing = listing.map(str::to_owned).into_iter().chain(place::pathspecs());
        let listing = checkout.repo().run(listing)?;
        String::from_utf8_lossy(&listing).split_terminator('\0').map(RepoPath::new).collect()
    };
    let (tree, paths) = (checkout.tree(), BTreeSet::from_iter(paths));
    let files = paths.iter().filter_map(|path| RuleFile::read(&tree, path));
    Ok(files.filter(|file| file.has_rules() || file.problem.is_some()).collect())
}

/// The rule files that apply to any of `paths`, and those near them that cannot be read. The
/// deepest come first, and in one folder those with globs.
pub fn covering(checkout: &Checkout, paths: &[RepoPath]) -> Vec<RuleFile> {
    let mut files = Vec::new();
    if checkout.settings().rule_files {
        files = covering_in(&checkout.tree(), paths);
        files.retain(|file| file.has_rules() || file.problem.is_some());
    }
    files
}

fn covering_in(tree: &dyn Tree, paths: &[RepoPath]) -> Vec<RuleFile> {
    let folders: BTreeSet<_> = paths
        .iter()
        .flat_map(|path| path.and_parents().skip(usize::from(!path.as_str().is_empty())))
        .collect();
    let mut files: Vec<_> = folders.iter().rev().flat_map(|one| in_folder(tree, one)).collect();
    files.retain(|file| file.problem.is_some() || paths.iter().any(|path| file.covers(path)));
    files
}

/// The rule files that speak for `folder`.
fn in_folder(tree: &dyn Tree, folder: &RepoPath) -> Vec<RuleFile> {
    let paths = place::files_for(tree, folder);
    let mut files: Vec<_> = paths.iter().filter_map(|path| RuleFile::read(tree, path)).collect();
    files.sort_by_key(|file| file.is_always);
    files
}
