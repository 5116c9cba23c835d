//! What the git program lists best: commits by path, renames, and the two halves of a status.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde::{Deserialize, Serialize};

use super::process::Process;
use super::program::pathspecs;
use super::{ObjectId, Repo};
use crate::{Error, RepoPath, Result};

/// Keeps the user's configuration from changing what a diff lists.
const PLAIN_DIFF: [&str; 4] = ["-z", "--no-color", "--no-ext-diff", "--no-relative"];

/// A commit and the files that it changed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Logged {
    pub commit: ObjectId,
    pub changes: Vec<LoggedChange>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct LoggedChange {
    pub path: RepoPath,
    /// The new name, for a rename.
    pub moved_to: Option<RepoPath>,
}

impl Repo {
    pub(crate) fn unstaged(&self) -> Result<Vec<RepoPath>> {
        let edited =
            self.paths(&[&["diff", "--name-only", "--no-renames"], &PLAIN_DIFF[..]].concat());
        Ok([edited?, self.paths(&["ls-files", "-z", "--others", "--exclude-standard"])?].concat())
    }

    /// The renames between the two `sides` of a diff: commits, or `--cached`.
    pub(crate) fn renames(&self, sides: &[&str]) -> Result<Vec<LoggedChange>> {
        let options = ["diff", "--name-status", "-M", "--diff-filter=R"];
        let output = self.run([&options[..], &PLAIN_DIFF, sides, &["--"]].concat())?;
        let mut fields = fields(output.as_slice());
        Ok(std::iter::from_fn(|| change(&fields.next()?, &mut fields)).collect())
    }

    fn paths(&self, args: &[&str]) -> Result<Vec<RepoPath>> {
        Ok(fields(self.run(args)?.as_slice()).map(RepoPath::new).collect())
    }

    /// Starts one `git log` within `roots` (none means everywhere). `options` must not hold a
    /// repository's text.
    pub(crate) fn log(&self, options: &[String], roots: &[&str]) -> Result<Log> {
        let mut command = self.command("git");
        command.args(["-c", "log.follow=false", "-c", "log.diffMerges=separate"]);
        command.args(["--literal-pathspecs", "log", "--name-status"]);
        command.args(["--root", "--no-show-signature", "--no-notes"]).args(PLAIN_DIFF);
        command.arg("--format=%H");
        command.args(options).arg("--").args(pathspecs(roots.iter().copied()));
        self.start(command.stdin(Stdio::piped())).map(Log)
    }

    /// A commit behind `tips` and not behind `searched`, that `remote` is not known to have and
    /// that writes a file in `folder` which `is_it`; and that file.
    pub(crate) fn unpublished_writer(
        &self,
        folder: &RepoPath,
        is_it: impl Fn(&RepoPath) -> bool,
        [tips, searched]: [&[ObjectId]; 2],
        remote: &str,
    ) -> Result<Option<(ObjectId, RepoPath)>> {
        if tips.iter().all(|tip| searched.contains(tip)) {
            return Ok(None);
        }
        let published = format!("--remotes={remote}");
        let search = ["--full-history", "-m", "--no-renames", "--diff-filter=AM"];
        // A push of all tags has more tips than a command line can hold.
        let options = search.into_iter().chain(["--stdin", "--not", &published]);
        let mut log =
            self.log(&options.map(String::from).collect::<Vec<_>>(), &[folder.as_str()])?;
        if let Some(mut input) = log.0.input() {
            let mut lines =
                tips.iter().map(|tip| ("", tip)).chain(searched.iter().map(|tip| ("^", tip)));
            let written = lines.try_for_each(|(not, tip)| writeln!(input, "{not}{tip}"));
            written.map_err(Error::io("run", "git".as_ref()))?;
        }
        let mut found = None;
        log.read(|Logged { commit, changes }| {
            found = changes.into_iter().map(|one| (commit, one.path)).find(|(_, path)| is_it(path));
            found.is_none()
        })?;
        Ok(found)
    }
}

/// A `git log` that works while its caller does, and ends when it is dropped.
pub(crate) struct Log(Process);

impl Log {
    /// Hands over the commits, newest first, until `wants_more` says no.
    pub fn read(mut self, wants_more: impl FnMut(Logged) -> bool) -> Result<()> {
        if read_log(&mut self.0, wants_more) { self.0.finish() } else { Ok(()) }
    }

    /// The ids of all the commits, newest first.
    pub fn commits(self) -> Result<Vec<ObjectId>> {
        let mut commits = Vec::new();
        self.read(|logged| {
            commits.push(logged.commit);
            true
        })?;
        Ok(commits)
    }
}

/// Returns whether the log was read to its end.
fn read_log(output: &mut Process, mut wants_more: impl FnMut(Logged) -> bool) -> bool {
    let mut fields = fields(BufReader::new(output));
    let mut current: Option<Logged> = None;
    while let Some(field) = fields.next() {
        if let Some(commit) = ObjectId::parse(field.trim()) {
            let finished = current.replace(Logged { commit, changes: Vec::new() });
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

fn change(status: &str, fields: &mut impl Iterator<Item = String>) -> Option<LoggedChange> {
    let path = RepoPath::new(fields.next()?);
    let is_rename = status.trim_start().starts_with('R');
    Some(LoggedChange {
        path,
        moved_to: is_rename.then(|| fields.next().map(RepoPath::new)).flatten(),
    })
}
