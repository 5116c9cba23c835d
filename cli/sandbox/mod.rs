//! A throwaway repository with a home, a git user and a clock of its own.

pub mod process;

use std::ffi::OsStr;
use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use forewarn_core::Environment;
use forewarn_core::ledger;
use jiff::{SignedDuration, Timestamp};
use serde_json::json;
use tempfile::TempDir;

use crate::failure::Failure;

/// A start for the clock, where replies must be the same in every run.
pub const NEW_YEAR_2026: Timestamp = Timestamp::constant(1_767_225_600, 0);
/// What programs need in order to start at all. No other variable is passed on.
const INHERITED: [&str; 6] = ["PATH", "PATHEXT", "SystemRoot", "TEMP", "TMPDIR", "LANG"];
const GIT_CONFIG: &str = "[user]\nname = You\nemail = you@example.com\n\
                          [gc]\nauto = 0\n[maintenance]\nauto = false\n";

pub struct Sandbox {
    pub repo: PathBuf,
    pub home: PathBuf,
    /// `None` stands for the real clock.
    pub clock: Option<Timestamp>,
    environment: Environment,
    folder: TempDir,
}

impl Sandbox {
    /// The repository's folder exists, but is not yet a repository.
    pub fn new(outer: &Environment, clock: Timestamp) -> io::Result<Self> {
        let folder = tempfile::Builder::new().prefix("forewarn-").tempdir()?;
        let real = dunce::canonicalize(folder.path())?;
        let (repo, home) = (real.join("repo"), real.join("home"));
        fs::create_dir(&repo)?;
        append(&home.join(".gitconfig"), GIT_CONFIG)?;
        let inherited = INHERITED.iter().filter_map(|name| Some((name, outer.var(name)?)));
        let environment = inherited
            .fold(Environment::empty(&repo), |all, (name, value)| all.with(name, value))
            .with_formats(outer.formats())
            .with("HOME", &home)
            .with("USERPROFILE", &home)
            .with("GIT_CONFIG_NOSYSTEM", "1")
            .with("GIT_CEILING_DIRECTORIES", real)
            .with("FOREWARN_FETCH", "0");
        Ok(Self { repo, home, clock: Some(clock), environment, folder })
    }

    pub fn environment(&self) -> &Environment {
        &self.environment
    }

    pub fn now(&self) -> Timestamp {
        self.clock.unwrap_or_else(Timestamp::now)
    }

    /// Moves a pinned clock on.
    pub fn advance(&mut self, seconds: i64) {
        self.clock = self.clock.map(|now| now + SignedDuration::from_secs(seconds));
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = self.environment.command(program);
        if let Some(now) = self.clock {
            let names = ["FOREWARN_NOW", "GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"];
            command.envs(names.map(|name| (name, now.to_string())));
        }
        command
    }

    fn git<S: AsRef<OsStr>>(&self, args: impl IntoIterator<Item = S>) -> io::Result<()> {
        let output = self.command("git").args(args).output();
        let output = output.map_err(|error| io::Error::other(format!("git: {error}")))?;
        let complaint = || io::Error::other(String::from_utf8_lossy(&output.stderr).trim());
        output.status.success().then_some(()).ok_or_else(complaint)
    }

    pub fn init(&self) -> io::Result<()> {
        self.git(["init", "--quiet", "--template=", "--initial-branch=main"])
    }

    pub fn commit_all(&self) -> io::Result<()> {
        self.git(["add", "--all"])?;
        self.git(["commit", "--quiet", "--message=Work"])
    }

    pub fn add_worktree(&self, root: &Path) -> io::Result<()> {
        let args = ["worktree", "add", "--quiet", "-b", "feature"].map(OsStr::new);
        self.git(args.into_iter().chain([root.as_os_str()]))
    }

    /// Appends a row to the ledger. `more` holds its further lines.
    pub fn record(&self, id: &str, text: &str, more: &str) -> io::Result<()> {
        let (text, at) = (json!(text), self.now());
        let row = format!("- id: {id}\n  decision: {text}\n  at: {at:.3}\n  by: You\n{more}");
        append(&self.repo.join(ledger::PATH), &row)
    }

    /// Leaves the folder on disk when this is dropped.
    pub fn keep(&mut self) {
        self.folder.disable_cleanup(true);
    }
}

/// Adds to a file, creating it and its folders if need be.
pub fn append(file: &Path, text: &str) -> io::Result<()> {
    file.parent().map(fs::create_dir_all).transpose()?;
    OpenOptions::new().create(true).append(true).open(file)?.write_all(text.as_bytes())
}

/// What the user reads when a sandbox cannot be made or changed.
pub fn failure(error: impl std::fmt::Display) -> Failure {
    Failure::new(format!("cannot set up a scratch repository: {error}"))
        .with_hint("check that git is on the PATH and that the temporary folder is writable")
}
