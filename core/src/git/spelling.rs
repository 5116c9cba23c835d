//! Names on file systems that take several spellings for one file.

use std::borrow::Cow;

use gix::objs::TreeRefIter;
use gix::utils::str::precompose;

use super::{ObjectId, Repo};
use crate::RepoPath;

impl Repo {
    /// `path` as git spells it, where git's configuration says that this file system overlooks
    /// letter case, or how accents are composed. Scopes are written in git's spelling.
    pub(crate) fn as_tracked(&self, tip: Option<ObjectId>, mut path: RepoPath) -> RepoPath {
        if !path.as_str().is_ascii() && self.is_enabled("core.precomposeUnicode") {
            let names = path.as_str().split('/').map(|name| precompose(name.into()));
            path = RepoPath::new(names.collect::<Vec<_>>().join("/"));
        }
        if !self.is_enabled("core.ignoreCase") {
            return path;
        }
        let mut folder = tip.and_then(|tip| self.root_tree(tip).ok());
        let names = path.as_str().split('/').map(|name| {
            let (name, below) = (folder.and_then(|folder| self.namesake(folder, name)))
                .map_or((Cow::from(name), None), |(name, below)| (name.into(), below));
            folder = below;
            name
        });
        let committed = RepoPath::new(names.collect::<Vec<_>>().join("/"));
        // After `git mv a A`, the new spelling is the right one.
        let is_staged = || {
            let listing = self.run(["--literal-pathspecs", "ls-files", "--", path.as_str()]);
            listing.is_ok_and(|listing| !listing.is_empty())
        };
        if committed == path || is_staged() { path } else { committed }
    }

    /// The name in `tree` that is `name`, or else is in another letter case, and its own tree.
    fn namesake(&self, tree: ObjectId, name: &str) -> Option<(String, Option<ObjectId>)> {
        let object = self.tree(tree).ok()?;
        let entries =
            || TreeRefIter::from_bytes(&object.bytes, tree.0.kind()).map_while(Result::ok);
        let lower = name.to_lowercase();
        let found = entries().find(|entry| entry.filename == name).or_else(|| {
            entries().find(|entry| String::from_utf8_lossy(entry.filename).to_lowercase() == lower)
        })?;
        let below = found.mode.is_tree().then(|| ObjectId(found.oid.to_owned()));
        Some((found.filename.to_string(), below))
    }
}
