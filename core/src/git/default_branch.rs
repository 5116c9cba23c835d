//! Finding the branch that the team's decisions live on.

use std::fs;

use super::refs::branch_of;
use super::{ObjectId, Repo};
use crate::Result;

const CUSTOMARY_NAMES: [&str; 3] = ["main", "master", "trunk"];

/// The branch that the team's decisions live on.
#[derive(Clone, Debug, Hash)]
pub struct DefaultBranch {
    /// Its short name, such as `main`.
    pub name: String,
    /// The configured remote that holds it.
    pub remote: Option<String>,
    /// The local branch's tip.
    pub local: Option<ObjectId>,
    /// The remote-tracking branch's tip.
    pub tracking: Option<ObjectId>,
    /// The tip of our own fetch.
    pub fetched: Option<ObjectId>,
}

impl DefaultBranch {
    /// The private ref that our own fetch writes.
    pub fn fetched_ref(&self) -> String {
        format!("refs/forewarn/fetched/{}", self.name)
    }

    /// Each distinct tip with a name for people, the local one first.
    pub(crate) fn tips(&self) -> Vec<(ObjectId, String)> {
        let remote = format!("{}/{}", self.remote.as_deref().unwrap_or("origin"), self.name);
        let mut tips = Vec::new();
        for (tip, name) in
            [(self.local, &self.name), (self.tracking, &remote), (self.fetched, &remote)]
        {
            if let Some(tip) = tip.filter(|tip| tips.iter().all(|(known, _)| known != tip)) {
                tips.push((tip, name.clone()));
            }
        }
        tips
    }
}

impl Repo {
    /// Finds the default branch. `name` and `remote` come from settings, where given.
    pub(crate) fn default_branch(
        &self,
        name: Option<&str>,
        remote: Option<&str>,
    ) -> Result<Option<DefaultBranch>> {
        let refs = self.refs()?;
        let remote = self.shared_remote(remote);
        let tracked = remote.as_ref().map(|remote| format!("refs/remotes/{remote}/"));
        let called = |name: &str| {
            let mut branch = DefaultBranch {
                name: name.to_owned(),
                remote: remote.clone(),
                local: refs.id(&format!("refs/heads/{name}")),
                tracking: tracked.as_ref().and_then(|prefix| refs.id(&format!("{prefix}{name}"))),
                fetched: None,
            };
            branch.fetched = remote.as_ref().and_then(|_| refs.id(&branch.fetched_ref()));
            branch
        };
        let existing = |name: &str| Some(called(name)).filter(|branch| !branch.tips().is_empty());
        if let Some(name) =
            name.filter(|name| gix::validate::reference::name_partial((*name).into()).is_ok())
        {
            // A single-branch clone lacks it until our fetch brings it.
            return Ok(Some(called(name)));
        }
        let announced =
            || tracked.as_ref().and_then(|prefix| refs.pointee(&format!("{prefix}HEAD"), prefix));
        Ok((announced().and_then(|name| existing(&name)))
            .or_else(|| existing(&self.config("init.defaultBranch")?))
            .or_else(|| CUSTOMARY_NAMES.into_iter().find_map(existing))
            .or_else(|| existing(&self.first_branch()?))
            .or_else(|| existing(&branch_of(self.common_dir())?))
            .or_else(|| existing(&self.worktrees().ok()?.into_iter().next()?.branch?)))
    }

    /// The remote that the team shares. Only a configured one will do: settings are untrusted.
    fn shared_remote(&self, wanted: Option<&str>) -> Option<String> {
        let remotes: Vec<_> = self.gix.remote_names().iter().map(ToString::to_string).collect();
        let mut preferred = wanted.into_iter().chain(["origin", "upstream"]);
        let found = preferred.find_map(|name| remotes.iter().find(|remote| *remote == name));
        found.or(remotes.first()).cloned()
    }

    /// The branch that this repository began with, while its reflog lasts.
    fn first_branch(&self) -> Option<String> {
        let logs = fs::read_dir(self.common_dir().join("logs/refs/heads")).ok()?;
        let began_here = |entry: &fs::DirEntry| {
            let log = fs::read_to_string(entry.path()).unwrap_or_default();
            let first = log.lines().next().and_then(|line| line.split_once('\t'));
            first.is_some_and(|(_, what)| {
                what.starts_with("commit (initial)") || what.starts_with("clone:")
            })
        };
        logs.flatten()
            .filter(began_here)
            .filter_map(|entry| entry.file_name().into_string().ok())
            .min()
    }
}
