//! What the process was started with, read once at the edge so that tests can pin it.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

use jiff::Timestamp;
use jiff::tz::TimeZone;

/// The working directory, the variables and the clock.
#[derive(Clone, Debug)]
pub struct Environment {
    /// Where relative paths start.
    pub cwd: PathBuf,
    variables: Vec<(OsString, OsString)>,
}

impl Environment {
    /// The environment of this process.
    pub fn of_process() -> Self {
        let cwd = std::env::current_dir().unwrap_or_default();
        Self { cwd, variables: std::env::vars_os().collect() }
    }

    /// An environment with no variables.
    pub fn empty(cwd: impl Into<PathBuf>) -> Self {
        Self { cwd: cwd.into(), variables: Vec::new() }
    }

    /// Sets one variable.
    pub fn with(mut self, name: &str, value: impl Into<OsString>) -> Self {
        self.variables.retain(|(existing, _)| existing != name);
        self.variables.push((name.into(), value.into()));
        self
    }

    /// A variable's value. An empty one counts as unset.
    pub fn var(&self, name: &str) -> Option<&str> {
        // Windows spells `PATH` as `Path`.
        let is_named =
            |key: &OsStr| if cfg!(windows) { key.eq_ignore_ascii_case(name) } else { key == name };
        let (_, value) = self.variables.iter().find(|(key, _)| is_named(key))?;
        value.to_str().filter(|value| !value.is_empty())
    }

    /// The value of `FOREWARN_<name>`, or else of `TRAILSTONE_<name>`.
    pub fn option(&self, name: &str) -> Option<&str> {
        self.var(&format!("FOREWARN_{name}")).or_else(|| self.var(&format!("TRAILSTONE_{name}")))
    }

    /// Whether forewarn may fetch from the remote.
    pub fn may_fetch(&self) -> bool {
        self.option("FETCH") != Some("0")
    }

    /// Whether this process runs in a coding agent's shell, as `FOREWARN_AGENT` says.
    pub fn is_agent(&self) -> bool {
        self.option("AGENT").is_some()
    }

    /// The user's home folder.
    pub fn home(&self) -> Option<&Path> {
        self.var(if cfg!(windows) { "USERPROFILE" } else { "HOME" }).map(Path::new)
    }

    /// The current time, unless `FOREWARN_NOW` pins it (RFC 3339).
    pub fn now(&self) -> Timestamp {
        self.option("NOW").and_then(|now| now.parse().ok()).unwrap_or_else(Timestamp::now)
    }

    /// Today's date where the user is.
    pub fn today(&self) -> jiff::civil::Date {
        let zone = TimeZone::try_system_with_tz_env(self.var("TZ").map(str::as_bytes));
        self.now().to_zoned_datetime(zone.unwrap_or(TimeZone::UTC)).date()
    }

    /// A command that runs in exactly this environment.
    #[expect(clippy::disallowed_methods, reason = "the one home of `Command::new`")]
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(self.variables.iter().cloned()).current_dir(&self.cwd);
        command
    }
}
