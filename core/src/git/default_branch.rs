//! Finding the branch that the team's decisions live on.

use std::fs;

use super::refs::{Refs, branch_of};
use super::{ObjectId, Repo};
use crate::Result;

const CUSTOMARY_NAMES: [&str; 3] = ["main", "master", "trunk"];
/// Where our own fetches go. `HEAD` in each names what its remote calls the default branch.
const FETCHED: &str = "refs/forewarn/fetched/";
const FETCHED_UPSTREAM: &str = "refs/forewarn/upstream/";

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
    lookup: Lookup,
    upstream: Option<Box<Self>>,
    /// Of an upstream: whether the local default branch tracks it.
    is_tracked: bool,
    has_left_upstream: bool,
}

/// When to ask the remote for the name of its default branch, which costs a connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Lookup {
    /// The settings name it.
    Never,
    /// The user has chosen it, by tracking it.
    IfMissing,
    Daily,
    /// The name is only a guess, as in a clone of one feature branch.
    First,
}

/// One remote to fetch from.
#[derive(Clone)]
pub(crate) struct FetchTarget<'a> {
    pub(super) remote: String,
    /// Empty if there is not even a guess.
    pub(super) branch: &'a str,
    pub(super) lookup: Lookup,
    pub(super) is_upstream: bool,
    /// Whether its decisions count. An upstream is also fetched to find that out.
    pub is_followed: bool,
    pub tips: [Option<ObjectId>; 2],
}

impl FetchTarget<'_> {
    pub(super) fn refs(&self) -> &'static str {
        if self.is_upstream { FETCHED_UPSTREAM } else { FETCHED }
    }
}

impl DefaultBranch {
    /// In a fork, the branch of the team's repository, unless the fork has gone its own way.
    pub fn upstream(&self) -> Option<&Self> {
        self.upstream.as_deref().filter(|_| !self.has_left_upstream)
    }

    /// Each distinct tip with a name for people, the local one first.
    pub(crate) fn tips(&self) -> Vec<(ObjectId, String)> {
        let remote = format!("{}/{}", self.remote.as_deref().unwrap_or("origin"), self.name);
        let own = [(self.local, &self.name), (self.tracking, &remote), (self.fetched, &remote)];
        let own = own.into_iter().filter_map(|(tip, name)| Some((tip?, name.clone())));
        let mut tips = Vec::new();
        for (tip, name) in own.chain(self.upstream().into_iter().flat_map(Self::tips)) {
            if tips.iter().all(|(known, _)| *known != tip) {
                tips.push((tip, name));
            }
        }
        tips
    }

    /// Stops reading an upstream that is not tracked, if the fork has a commit that it lacks.
    /// Returns whether it did.
    pub(crate) fn leave_upstream_unless_behind(
        &mut self,
        is_ancestor: impl Fn(ObjectId, ObjectId) -> bool,
    ) -> bool {
        let Some(upstream) = self.upstream().filter(|one| !one.is_tracked) else { return false };
        let theirs = || upstream.remote_tips().into_iter().flatten();
        let is_behind = |ours| theirs().any(|tip| tip == ours || is_ancestor(ours, tip));
        self.has_left_upstream = !self.remote_tips().into_iter().flatten().all(is_behind);
        self.has_left_upstream
    }

    fn remote_tips(&self) -> [Option<ObjectId>; 2] {
        [self.fetched, self.tracking]
    }

    fn is_on_remote(&self) -> bool {
        self.remote_tips() != [None; 2]
    }
}

/// What this clone knows of one remote's branches.
struct Remote<'a> {
    refs: &'a Refs<'a>,
    name: Option<&'a str>,
    fetched: &'static str,
}

impl Remote<'_> {
    fn branch(&self, name: &str, lookup: Lookup) -> DefaultBranch {
        let id = |prefix: &str| self.refs.id(&format!("{prefix}{name}"));
        DefaultBranch {
            name: name.to_owned(),
            remote: self.name.map(str::to_owned),
            local: if self.fetched == FETCHED { id("refs/heads/") } else { None },
            tracking: self.name.and_then(|remote| id(&format!("refs/remotes/{remote}/"))),
            fetched: self.name.and_then(|_| id(self.fetched)),
            lookup,
            upstream: None,
            is_tracked: false,
            has_left_upstream: false,
        }
    }

    fn published(&self, name: &str, lookup: Lookup) -> Option<DefaultBranch> {
        Some(self.branch(name, lookup)).filter(DefaultBranch::is_on_remote)
    }

    /// What the remote told our own fetch, or else told git when it cloned.
    fn announced(&self) -> Option<DefaultBranch> {
        let named_in = |prefix: &str| {
            self.published(&self.refs.pointee(&format!("{prefix}HEAD"), prefix)?, Lookup::Daily)
        };
        let remote = self.name?;
        named_in(self.fetched).or_else(|| named_in(&format!("refs/remotes/{remote}/")))
    }
}

impl Repo {
    /// Finds the default branch. `name` and `chosen_remote` come from settings, where given.
    pub(crate) fn default_branch(
        &self,
        name: Option<&str>,
        chosen_remote: Option<&str>,
    ) -> Result<Option<DefaultBranch>> {
        let (refs, remotes) = (self.refs()?, self.remotes());
        let shared = shared_remote(&remotes, chosen_remote);
        let origin = Remote { refs: &refs, name: shared, fetched: FETCHED };
        let is_valid = |name: &&str| gix::validate::reference::name_partial((*name).into()).is_ok();
        // A single-branch clone lacks one that the settings name until our fetch brings it.
        let set = name.filter(is_valid).map(|name| origin.branch(name, Lookup::Never));
        let Some(mut branch) = set.or_else(|| origin.announced()).or_else(|| self.guess(&origin))
        else {
            return refs.check().map(|()| None);
        };
        if remotes.len() > 1 {
            let config = |key| self.config(&format!("branch.{}.{key}", branch.name));
            let is_other = |one: &&str| Some(*one) != shared && remotes.iter().any(|x| x == one);
            let tracked_remote = config("remote");
            let tracked = (tracked_remote.as_deref().filter(is_other))
                .filter(|remote| chosen_remote.is_none() || *remote == "upstream");
            let merged = tracked.and_then(|_| config("merge"));
            let merged = merged.as_deref().and_then(|name| name.strip_prefix("refs/heads/"));
            branch.upstream = tracked.or(Some("upstream").filter(is_other)).map(|name| {
                let remote = Remote { refs: &refs, name: Some(name), fetched: FETCHED_UPSTREAM };
                let found = upstream_branch(&remote, &branch, merged);
                Box::new(DefaultBranch { is_tracked: tracked.is_some(), ..found })
            });
        }
        refs.check().map(|()| Some(branch))
    }

    /// A branch that the remote has comes first: a local one may bear a name that it has dropped.
    fn guess(&self, remote: &Remote<'_>) -> Option<DefaultBranch> {
        let configured = self.config("init.defaultBranch");
        let usual = || configured.as_deref().into_iter().chain(CUSTOMARY_NAMES);
        let existing = |name: &str| {
            Some(remote.branch(name, Lookup::First)).filter(|branch| !branch.tips().is_empty())
        };
        (remote.name.and_then(|_| usual().find_map(|name| remote.published(name, Lookup::Daily))))
            .or_else(|| usual().find_map(existing))
            .or_else(|| existing(&self.first_branch()?))
            .or_else(|| existing(&branch_of(self.common_dir())?))
            .or_else(|| existing(&self.worktrees().ok()?.into_iter().next()?.branch?))
    }

    /// The shared remote, even where no default branch is known yet, and then any upstream.
    pub(crate) fn fetch_targets<'a>(
        &self,
        branch: Option<&'a DefaultBranch>,
        chosen_remote: Option<&str>,
    ) -> Vec<FetchTarget<'a>> {
        let target = |remote: &str, of: Option<&'a DefaultBranch>, is_upstream: bool| FetchTarget {
            remote: remote.to_owned(),
            branch: of.map_or("", |branch| &branch.name),
            lookup: of.map_or(Lookup::First, |branch| branch.lookup),
            is_upstream,
            is_followed: !is_upstream || branch.is_some_and(|one| !one.has_left_upstream),
            tips: of.map(DefaultBranch::remote_tips).unwrap_or_default(),
        };
        let Some(branch) = branch else {
            let remotes = self.remotes();
            let shared = shared_remote(&remotes, chosen_remote);
            return Vec::from_iter(shared.map(|remote| target(remote, None, false)));
        };
        let both = [(Some(branch), false), (branch.upstream.as_deref(), true)].into_iter();
        both.filter_map(|(one, is_upstream)| Some(target(one?.remote.as_ref()?, one, is_upstream)))
            .collect()
    }

    fn remotes(&self) -> Vec<String> {
        self.gix.remote_names().iter().map(ToString::to_string).collect()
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

/// The remote that the team shares. Only a configured one will do: settings are untrusted.
fn shared_remote<'a>(remotes: &'a [String], wanted: Option<&str>) -> Option<&'a str> {
    let mut preferred = wanted.into_iter().chain(["origin", "upstream"]);
    let found = preferred.find_map(|name| remotes.iter().find(|remote| *remote == name));
    found.or(remotes.first()).map(String::as_str)
}

/// The branch of `remote` that stands for `own`, which may track one called `tracked`.
fn upstream_branch(
    remote: &Remote<'_>,
    own: &DefaultBranch,
    tracked: Option<&str>,
) -> DefaultBranch {
    match (own.lookup, tracked) {
        (Lookup::Never, _) => remote.branch(tracked.unwrap_or(&own.name), Lookup::Never),
        (_, Some(name)) => {
            let renamed = remote.refs.pointee(&format!("{FETCHED_UPSTREAM}HEAD"), FETCHED_UPSTREAM);
            remote.branch(renamed.as_deref().unwrap_or(name), Lookup::IfMissing)
        }
        (_, None) => remote.announced().unwrap_or_else(|| remote.branch(&own.name, Lookup::Daily)),
    }
}
