//! What the git program lists best: commits by path, renames, and the two halves of a status.

use std::hash::Hash;
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::cache::Shelf;
use crate::git::{ObjectId, Repo};
use crate::{Checkout, Error, RepoPath, Result};

const SHELF: Shelf = Shelf { name: "log", slots: 32 };
/// More paths than this would overfill a command line on Windows.
const MAX_PATHSPECS: usize = 100;
/// Keeps the user's configuration from changing what a diff lists.
const PLAIN_DIFF: [&str; 4] = ["-z", "--no-color", "--no-ext-diff", "--no-relative"];

/// A commit and the files that it changed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Logged {
    pub commit: ObjectId,
    /// The values of its `Honors:` trailers.
    pub honors: Vec<String>,
    pub changes: Vec<Change>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Change {
    pub path: RepoPath,
    /// The new name, for a rename.
    pub moved_to: Option<RepoPath>,
}

/// Keeps what a search of the log found, but not in a shallow clone: deepening one changes no id.
pub(super) fn memoised<T: Serialize + DeserializeOwned>(
    checkout: &Checkout,
    subject: &impl Hash,
    inputs: &impl Hash,
    search: impl FnOnce() -> Result<T>,
) -> Result<T> {
    if checkout.repo().is_shallow() {
        return search();
    }
    checkout.cache().slot(SHELF, subject, inputs).memoise(search)
}

impl Repo {
    pub(super) fn unstaged(&self) -> Result<Vec<RepoPath>> {
        let edited =
            self.paths(&[&["diff", "--name-only", "--no-renames"], &PLAIN_DIFF[..]].concat());
        Ok([edited?, self.paths(&["ls-files", "-z", "--others", "--exclude-standard"])?].concat())
    }

    /// The renames that the next commit would hold.
    pub(super) fn staged_renames(&self) -> Result<Vec<Change>> {
        let options = ["diff", "--cached", "--name-status", "-M", "--diff-filter=R"];
        let output = self.run(options.into_iter().chain(PLAIN_DIFF))?;
        let mut fields = fields(output.as_slice());
        Ok(std::iter::from_fn(|| change(&fields.next()?, &mut fields)).collect())
    }

    fn paths(&self, args: &[&str]) -> Result<Vec<RepoPath>> {
        Ok(fields(self.run(args)?.as_slice()).map(RepoPath::new).collect())
    }

    /// Runs one `git log` within `roots` (none means everywhere), newest first, and stops it once
    /// `wants_more` says no. `options` must not hold a repository's text.
    pub(super) fn log(
        &self,
        options: &[String],
        roots: &[&str],
        wants_more: impl FnMut(Logged) -> bool,
    ) -> Result<()> {
        let mut command = self.program();
        command.args(["--literal-pathspecs", "-c", "log.follow=false", "log", "--name-status"]);
        command.args(["--root", "--no-show-signature", "--no-notes"]).args(PLAIN_DIFF);
        command.arg("--format=%H %(trailers:key=Honors,valueonly,unfold,separator=%x20)");
        command.args(options).arg("--").args(pathspecs(roots));
        let failed = |error: std::io::Error| Error::Git(format!("cannot run git log: {error}"));
        let spawned = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        let mut child = spawned.map_err(failed)?;
        let is_read_whole = read_log(&mut child, wants_more);
        if !is_read_whole {
            child.kill().ok();
        }
        let status = child.wait().map_err(failed)?;
        if is_read_whole && !status.success() {
            return Err(Error::Git(format!("git log ended with {status}")));
        }
        Ok(())
    }
}

fn read_log(child: &mut Child, mut wants_more: impl FnMut(Logged) -> bool) -> bool {
    let Some(output) = child.stdout.take() else { return true };
    let mut fields = fields(BufReader::new(output));
    let mut current: Option<Logged> = None;
    while let Some(field) = fields.next() {
        let mut words = field.split([' ', ',', '\n']).filter(|word| !word.is_empty());
        if let Some(commit) = words.next().and_then(ObjectId::parse) {
            let honors = words.map(str::to_owned).collect();
            let finished = current.replace(Logged { commit, honors, changes: Vec::new() });
            if finished.is_some_and(|finished| !wants_more(finished)) {
                return false;
            }
        } else if let Some(current) = &mut current {
            current.changes.extend(change(&field, &mut fields));
        }
    }
    current.map(wants_more);
    true
}

fn fields(output: impl BufRead) -> impl Iterator<Item = String> {
    let fields = output.split(0).map_while(std::result::Result::ok);
    fields.map(|field| String::from_utf8_lossy(&field).into_owned())
}

fn change(status: &str, fields: &mut impl Iterator<Item = String>) -> Option<Change> {
    let path = RepoPath::new(fields.next()?);
    let is_rename = status.trim_start().starts_with('R');
    Some(Change { path, moved_to: is_rename.then(|| fields.next().map(RepoPath::new)).flatten() })
}

/// Few paths that hold all of `roots`. git refuses one that leaves the repository.
fn pathspecs(roots: &[&str]) -> Vec<String> {
    let inside = roots.iter().filter_map(|root| RepoPath::default().join(root));
    let mut paths: Vec<RepoPath> = inside.collect();
    loop {
        paths.sort();
        paths.dedup();
        if paths.len() <= MAX_PATHSPECS {
            return paths.iter().map(ToString::to_string).collect();
        }
        paths = paths.iter().map(RepoPath::parent).collect();
    }
}
