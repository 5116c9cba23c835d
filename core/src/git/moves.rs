//! Telling which files a commit moved without changing what they say.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};

use super::{ObjectId, Repo, TreeEntry};
use crate::cache::digest;
use crate::text::without_formatting;
use crate::{RepoPath, Result};

/// Of a commit that adds and removes more files than this, only identical ones are paired.
const MAX_COMPARED: usize = 2_000;

type File = (RepoPath, TreeEntry);

impl Repo {
    /// Between an old and a new root tree, the old name of each new file whose content was in a
    /// file that is now gone. `differs` hears of every changed file, with its old and new entry.
    /// Looking `through_formatting` reads each file that came or went.
    pub(crate) fn moves(
        &self,
        trees: [ObjectId; 2],
        through_formatting: bool,
        mut differs: impl FnMut(&str, [Option<TreeEntry>; 2]),
    ) -> Result<BTreeMap<RepoPath, RepoPath>> {
        let (mut added, mut removed) = (Vec::new(), Vec::new());
        self.diff(trees, &|_| true, &mut |path, old, new| {
            differs(path, [old, new]);
            match (old, new) {
                (None, Some(new)) => added.push((RepoPath::new(path), new)),
                (Some(old), None) => removed.push((RepoPath::new(path), old)),
                _ => {}
            }
        })?;
        if added.is_empty() || removed.is_empty() {
            return Ok(BTreeMap::new());
        }
        let mut moves = pair(&removed, &added);
        if !through_formatting {
            return Ok(moves);
        }
        let sources: BTreeSet<_> = moves.values().collect();
        removed.retain(|(path, _)| !sources.contains(path));
        added.retain(|(path, _)| !moves.contains_key(path));
        moves.extend(self.reformatted_moves(removed, added)?);
        Ok(moves)
    }

    /// Pairs the files that a formatter changed on their way.
    fn reformatted_moves(
        &self,
        mut removed: Vec<File>,
        mut added: Vec<File>,
    ) -> Result<BTreeMap<RepoPath, RepoPath>> {
        // A partial clone would have to fetch each.
        let is_promisor = |name| self.is_enabled(&format!("remote.{name}.promisor"));
        if added.is_empty()
            || removed.is_empty()
            || added.len() + removed.len() > MAX_COMPARED
            || self.gix.remote_names().into_iter().any(is_promisor)
        {
            return Ok(BTreeMap::new());
        }
        let mut first_to_say = HashMap::new();
        for (_, file) in removed.iter_mut().chain(&mut added) {
            self.check_deadline()?;
            if let Some(gist) = self.gist(*file)? {
                *file = *first_to_say.entry(gist).or_insert(*file);
            }
        }
        Ok(pair(&removed, &added))
    }

    /// Stands for a text less its byte order mark and all that a formatter changes. `None` for
    /// anything but a text file.
    pub(crate) fn gist(&self, file: TreeEntry) -> Result<Option<u128>> {
        let bytes = if file.is_regular_file() { self.bounded_blob(file.id)? } else { None };
        Ok(bytes.filter(|bytes| !bytes.contains(&0)).map(|bytes| {
            let text = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&bytes);
            digest(&without_formatting(text))
        }))
    }
}

/// Files with a content of their own show which folders moved where. Identical files follow their
/// folder, or else go to the name that ends most like theirs. An empty file says too little for that.
fn pair(removed: &[File], added: &[File]) -> BTreeMap<RepoPath, RepoPath> {
    let mut by_ending: HashMap<(ObjectId, &str), VecDeque<&RepoPath>> = HashMap::new();
    for (path, file) in removed {
        for (_, ending) in splits(path) {
            by_ending.entry((file.id, ending)).or_default().push_back(path);
        }
    }
    let (mut moves, mut unsure) = (BTreeMap::new(), Vec::new());
    let mut folders: HashMap<&str, BTreeSet<&str>> = HashMap::new();
    for (to, file) in added {
        match by_ending.get(&(file.id, "")) {
            Some(sources) if sources.len() == 1 && !file.is_empty_file() => {
                let from = sources[0];
                let shared = splits(to).find_map(|(new, ending)| {
                    Some((new, splits(from).find(|(_, other)| *other == ending)?.0))
                });
                if let Some((new, old)) = shared {
                    folders.entry(new).or_default().insert(old);
                }
                moves.insert(to.clone(), from.clone());
            }
            Some(_) => unsure.push((to, file)),
            None => {}
        }
    }
    let contents: HashMap<_, _> =
        removed.iter().map(|(path, file)| (path.as_str(), file.id)).collect();
    for (to, file) in unsure {
        let mut with_folder = splits(to).flat_map(|(new, ending)| {
            folders.get(new).into_iter().flatten().map(move |old| format!("{old}{ending}"))
        });
        let from = with_folder.find(|from| contents.get(from.as_str()) == Some(&file.id));
        let from = from.map(RepoPath::new).or_else(|| {
            let key = splits(to)
                .map(|(_, ending)| (file.id, ending))
                .find(|key| by_ending.contains_key(key));
            let sources = by_ending.get_mut(&key.filter(|_| !file.is_empty_file())?)?;
            // Equally likely sources are taken in turn.
            sources.rotate_left(1);
            sources.back().copied().cloned()
        });
        moves.extend(from.map(|from| (to.clone(), from)));
    }
    moves
}

/// Each way to cut a path before a name, the longest ending first, and then the empty ending.
fn splits(path: &RepoPath) -> impl Iterator<Item = (&str, &str)> {
    let text = path.as_str();
    let cuts = [0].into_iter().chain(text.match_indices('/').map(|(at, _)| at + 1));
    cuts.chain([text.len()]).map(|at| text.split_at(at))
}
