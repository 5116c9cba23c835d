//! Long lists of files, summed up by folder.

use std::collections::BTreeMap;

use forewarn_core::RepoPath;
use forewarn_core::text::counted;

/// A longer list is summed up, in at most so many lines.
pub const MAX_LISTED: usize = 20;

/// A line for each of `paths` or, if they are many, for each folder: `src/auth/ (312 files)`.
/// The folders are the deepest that fit.
pub fn by_folder<'a>(paths: impl IntoIterator<Item = &'a RepoPath>) -> Vec<String> {
    let paths: Vec<&str> = paths.into_iter().map(RepoPath::as_str).collect();
    if paths.len() <= MAX_LISTED {
        return paths.into_iter().map(str::to_owned).collect();
    }
    let at_depth = |depth: usize| {
        let mut folders: BTreeMap<&str, (usize, &str)> = BTreeMap::new();
        for path in &paths {
            let end = path.match_indices('/').take(depth).last().map_or(0, |(at, _)| at + 1);
            folders.entry(&path[..end]).or_insert((0, path)).0 += 1;
        }
        folders
    };
    let deepest = paths.iter().map(|path| path.matches('/').count()).max().unwrap_or(0);
    let fitting = (2..=deepest).map(at_depth).take_while(|folders| folders.len() <= MAX_LISTED);
    let mut folders: Vec<_> = fitting.last().unwrap_or_else(|| at_depth(1)).into_iter().collect();
    let mut rest = None;
    if folders.len() > MAX_LISTED {
        folders.sort_by_key(|(_, (count, _))| std::cmp::Reverse(*count));
        let others = folders.split_off(MAX_LISTED - 1);
        let files = counted(others.iter().map(|(_, (count, _))| count).sum(), "file");
        rest = Some(format!("and {files} in {} other folders", others.len()));
    }
    let line = |(folder, (count, only)): (&str, (usize, &str))| match count {
        1 => only.to_owned(),
        _ => format!("{} ({count} files)", if folder.is_empty() { "./" } else { folder }),
    };
    folders.into_iter().map(line).chain(rest).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(paths: impl Iterator<Item = String>) -> Vec<String> {
        by_folder(&paths.map(RepoPath::new).collect::<Vec<_>>())
    }

    #[test]
    fn the_deepest_folders_that_fit_stand_for_their_files() {
        assert_eq!(lines((0..20).map(|n| format!("a/{n}"))).len(), 20);
        let nested = (0..60).map(|n| format!("src/{}/{n}/x.rs", ["api", "db"][n % 2]));
        let odd = ["README".to_owned(), "LICENSE".to_owned(), "docs/a.md".to_owned()];
        assert_eq!(
            lines(nested.chain(odd)),
            ["./ (2 files)", "docs/a.md", "src/api/ (30 files)", "src/db/ (30 files)"]
        );
    }

    #[test]
    fn of_too_many_top_folders_the_largest_are_named() {
        let lines = lines((0..30).map(|n| format!("{n}/a")).chain(["9/b".to_owned()]));
        assert_eq!((lines.len(), &*lines[0]), (20, "9/ (2 files)"));
        assert_eq!(lines[19], "and 11 files in 11 other folders");
    }
}
