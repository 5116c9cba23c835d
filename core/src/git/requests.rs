//! Pull and merge requests, whose own commits a forge keeps after it has squashed them.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;
use std::time::{Duration, Instant};

use gix::bstr::ByteSlice;
use serde::{Deserialize, Serialize};

use super::process::Process;
use super::{ObjectId, RawCommit, Repo};
use crate::cache::{Cache, CacheKind};
use crate::{Error, Result};

const FETCHED: &str = "refs/forewarn/requests/";
const ASKED: CacheKind = CacheKind { name: "requests", slots: 1 };
/// The most that one command fetches. The next goes on from there.
const MAX_FETCHED: usize = 200;
const PATIENCE: Duration = Duration::from_secs(20);
const SECONDS_BEFORE_RETRY: i64 = 300;

/// What a commit's message says that it was squashed from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Request {
    /// On GitHub, Gitea or Azure DevOps.
    Pull(u32),
    /// On GitLab.
    Merge(u32),
    /// The last commit of a branch that `git merge --squash` took.
    Local(ObjectId),
}

/// Evidence to ask a remote for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum WantedRequest {
    /// Whichever request this commit came from.
    Behind(ObjectId),
    Number(u32),
}

impl Request {
    /// For a commit that names no request, this many of the newest are searched.
    pub const RECENT: usize = 30;

    pub fn named_in(message: &[u8]) -> Option<Self> {
        let number = |digits: &[u8]| digits.trim_ascii().to_str().ok()?.parse().ok();
        let subject = message.lines().next()?;
        let bracketed = |piece: &[u8]| match piece.split_once_str(")")?.0 {
            [b'#', digits @ ..] => number(digits).map(Self::Pull),
            [b'!', digits @ ..] => number(digits).map(Self::Merge),
            _ => None,
        };
        let line_after = |words: &str| message.split_once_str(words)?.1.lines().next();
        let on_gitea = || line_after("\nReviewed-on: ")?.rsplit_once_str("/pulls/");
        let on_azure = || subject.strip_prefix(b"Merged PR ")?.split_once_str(":");
        let digits = || on_gitea().map(|parts| parts.1).or_else(|| Some(on_azure()?.0));
        let named = subject.split_str("(").skip(1).filter_map(bracketed).last();
        if let Some(named) = named.or_else(|| number(digits()?).map(Self::Pull)) {
            return Some(named);
        }
        if let Some(line) = line_after("See merge request ") {
            return number(line.rsplit_once_str("!")?.1).map(Self::Merge);
        }
        let head = line_after("Squashed commit of the following:\n\ncommit ")?;
        ObjectId::parse(head.to_str().ok()?).map(Self::Local)
    }

    pub fn number(self) -> Option<u32> {
        match self {
            Self::Pull(number) | Self::Merge(number) => Some(number),
            Self::Local(_) => None,
        }
    }

    /// The number of the request whose head a ref is, under the forge's name or a usual one for
    /// a fetched copy.
    pub fn of_ref(name: &str) -> Option<u32> {
        let name = name.strip_suffix("/head").unwrap_or(name);
        let (folder, number) = name.rsplit_once('/')?;
        let kinds = ["/pull", "/merge-requests", "/pr", "/forewarn/requests"];
        let is_request = kinds.iter().any(|kind| folder.ends_with(kind));
        number.parse().ok().filter(|_| is_request && !name.starts_with("refs/heads/"))
    }
}

impl RawCommit {
    /// The commits that it undoes, in the words of `git revert`, which a squash keeps.
    pub fn reverted(&self) -> impl Iterator<Item = ObjectId> {
        self.message().split_str("This reverts commit ").skip(1).filter_map(|rest| {
            let hex = rest.split(|byte| !byte.is_ascii_hexdigit()).next()?;
            ObjectId::parse(hex.to_str().ok()?)
        })
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Asked {
    answered: BTreeSet<WantedRequest>,
    last_failure: Option<(i64, String)>,
}

impl Repo {
    /// Fetches those of `wanted` that `remote` has not been asked for yet. The error is its cause.
    pub(crate) fn fetch_requests(
        &self,
        cache: &Cache,
        remote: &str,
        wanted: &BTreeSet<WantedRequest>,
    ) -> Result<(), String> {
        if wanted.is_empty() {
            return Ok(());
        }
        let (slot, now) = (cache.slot(ASKED, &(), &remote), self.environment().now().as_second());
        let mut asked: Asked = slot.load().unwrap_or_default();
        let new = wanted.iter().rev().filter(|one| !asked.answered.contains(one));
        let new: Vec<_> = new.copied().take(MAX_FETCHED).collect();
        match asked.last_failure.take() {
            _ if new.is_empty() => return Ok(()),
            Some((at, cause)) if (now - at).abs() < SECONDS_BEFORE_RETRY => return Err(cause),
            _ => {}
        }
        let outcome = self.fetch_heads(remote, &new).map_err(|error| match error {
            Error::Deadline => "it took too long".to_owned(),
            error => error.to_string().lines().next().unwrap_or_default().to_owned(),
        });
        match &outcome {
            Ok(()) => asked.answered.extend(new),
            Err(cause) => asked.last_failure = Some((now, cause.clone())),
        }
        slot.store(&asked);
        outcome
    }

    fn fetch_heads(&self, remote: &str, wanted: &[WantedRequest]) -> Result<()> {
        let deadline = Instant::now() + PATIENCE;
        let run = |args: &[&str], more: &[String]| {
            let mut git = self.command("git");
            self.never_prompt(
                git.args([
                    "-c",
                    "credential.interactive=false",
                    "-c",
                    "fetch.writeCommitGraph=false",
                ])
                .args(args)
                .args(more),
            );
            let (mut git, mut output) = (Process::start(&mut git, deadline)?, Vec::new());
            git.read_to_end(&mut output).map_err(|_| Error::Deadline)?;
            git.finish().map(|()| String::from_utf8_lossy(&output).into_owned())
        };
        let listing = run(
            &["ls-remote", "--", remote, "refs/pull/*/head", "refs/merge-requests/*/head"],
            &[],
        )?;
        let names = listing.split_whitespace();
        let heads: BTreeMap<_, _> =
            names.filter_map(|name| Some((Request::of_ref(name)?, name))).collect();
        let recent = if wanted.iter().any(|one| matches!(one, WantedRequest::Behind(_))) {
            Request::RECENT
        } else {
            0
        };
        let chosen = heads.iter().rev().enumerate().filter(|(age, (number, _))| {
            *age < recent || wanted.contains(&WantedRequest::Number(**number))
        });
        let refspecs: Vec<_> =
            chosen.map(|(_, (number, name))| format!("+{name}:{FETCHED}{number}")).collect();
        if !refspecs.is_empty() {
            let quietly =
                ["fetch", "--quiet", "--no-tags", "--no-prune", "--no-recurse-submodules"];
            let privately = ["--no-write-fetch-head", "--no-auto-gc", "--refmap=", "--", remote];
            run(&[quietly, privately].concat(), &refspecs)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_forge_names_its_request() {
        let head = ObjectId::parse(&"a".repeat(40)).unwrap();
        let local = format!("Squashed commit of the following:\n\ncommit {head}\nAuthor: Lee");
        let cases = [
            ("Fix (#3) again (#12)\r\n\r\nBody (#4)", Some(Request::Pull(12))),
            ("Fix (!7)", Some(Request::Merge(7))),
            ("Merge branch 'a'\n\nSee merge request team/api!41\n", Some(Request::Merge(41))),
            (&local, Some(Request::Local(head))),
            ("Fix (#12) [skip ci] (really)", Some(Request::Pull(12))),
            ("Fix\n\nReviewed-on: https://example.com/a/b/pulls/9\n", Some(Request::Pull(9))),
            ("Fix\n\nReviewed-on: https://example.com/c/b/+/9\n", None),
            ("Merged PR 8: Fix", Some(Request::Pull(8))),
            ("Fix #12", None),
            ("Fix (#12a)", None),
        ];
        for (message, request) in cases {
            assert_eq!(Request::named_in(message.as_bytes()), request, "{message}");
        }
    }

    #[test]
    fn only_the_head_of_a_request_stands_for_it() {
        let heads = ["refs/pull/5/head", "refs/merge-requests/5/head", "refs/remotes/origin/pr/5"];
        assert_eq!(heads.map(Request::of_ref), [Some(5); 3]);
        let others = ["refs/pull/5/merge", "refs/heads/pr/5", "refs/remotes/origin/fix/5"];
        assert_eq!(others.map(Request::of_ref), [None; 3]);
    }
}
