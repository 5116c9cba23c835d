//! The path that a scope entry which matches nothing was probably meant to be.

use std::collections::BTreeSet;

use super::Files;
use crate::{RepoPath, Scope};

/// A path with the same last name is more likely meant than one that is merely spelt alike.
pub(crate) fn nearest(entry: &str, files: &Files) -> Option<String> {
    let mut paths: BTreeSet<&str> = BTreeSet::new();
    for file in files.all().iter().map(RepoPath::as_str) {
        paths.extend(file.match_indices('/').map(|(end, _)| &file[..=end]).chain([file]));
    }
    let fixed: Vec<&str> = entry.split('/').take_while(|name| !Scope::is_glob(name)).collect();
    let fixed = fixed.join("/");
    let is_folder_wrong = !fixed.is_empty() && !paths.contains(format!("{fixed}/").as_str());
    let wanted = if is_folder_wrong { &fixed } else { entry }.trim_end_matches('/');
    let wanted = RepoPath::new(wanted);
    let has_same_name = |path: &&str| {
        let name = path.trim_end_matches('/').rsplit('/').next();
        name.is_some_and(|name| name.eq_ignore_ascii_case(wanted.name()))
    };
    let id_collisions: BTreeSet<&str> = paths.iter().copied().filter(has_same_name).collect();
    let mut best: Option<(usize, &str)> = None;
    for path in if id_collisions.is_empty() { paths } else { id_collisions } {
        let bare = path.trim_end_matches('/');
        let to_beat = best.map_or(usize::MAX, |(distance, _)| distance);
        if bare.len().abs_diff(wanted.as_str().len()) < to_beat {
            let distance = strsim::osa_distance(bare, wanted.as_str());
            best = if distance < to_beat { Some((distance, path)) } else { best };
        }
    }
    best.map(|(_, path)| path.to_owned())
}
