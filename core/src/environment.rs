//! What the process was started with, read once at the edge so that tests can pin it.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::Source;
use crate::format::Formats;

/// The working directory, the variables, the clock and the formats to read.
#[derive(Clone, Debug)]
pub struct Environment {
    /// Where relative paths start.
    pub cwd: PathBuf,
    /// What the `FOREWARN_*` variables ask for, unless the caller has changed it since.
    pub options: Options,
    formats: Formats,
    variables: Vec<(OsString, OsString)>,
}

/// All that a caller can choose about the engine, apart from the team's settings.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Whether the caller is a coding agent, which may not answer for a person.
    pub is_agent: bool,
    /// The host's id for that agent's session.
    pub session: Option<String>,
    /// Whether the remote is never to be fetched from.
    pub never_fetches: bool,
    /// Whether a turn is never asked to record its decisions, whatever the settings say.
    pub never_captures: bool,
    /// A time to stand for the clock.
    pub now: Option<Timestamp>,
    /// Another place for the private ledger.
    pub private_ledger: Option<PathBuf>,
    /// How many milliseconds a hook may take, if not the usual.
    pub hook_deadline_ms: Option<u32>,
}

impl Options {
    fn read(from: &Environment) -> Self {
        Self {
            is_agent: from.switch("AGENT") == Some(true),
            session: from.var("FOREWARN_SESSION").map(str::to_owned),
            never_fetches: from.switch("FETCH") == Some(false),
            never_captures: from.switch("CAPTURE") == Some(false),
            now: from.option("NOW").and_then(|now| now.parse().ok()),
            private_ledger: from.option("PRIVATE").map(PathBuf::from),
            hook_deadline_ms: from.option("DEADLINE_MS").and_then(|time| time.parse().ok()),
        }
    }
}

impl Environment {
    /// The environment of this process.
    pub fn of_process() -> Self {
        let cwd = std::env::current_dir().unwrap_or_default();
        let bare = Self { variables: std::env::vars_os().collect(), ..Self::empty(cwd) };
        Self { options: Options::read(&bare), ..bare }
    }

    /// An environment with no variables.
    pub fn empty(cwd: impl Into<PathBuf>) -> Self {
        Self {
            cwd: cwd.into(),
            options: Options::default(),
            formats: Formats::default(),
            variables: Vec::new(),
        }
    }

    /// Sets one variable. One of ours has the options read afresh.
    pub fn with(mut self, name: &str, value: impl Into<OsString>) -> Self {
        self.variables.retain(|(existing, _)| existing != name);
        self.variables.push((name.into(), value.into()));
        if name.starts_with("FOREWARN_") || name.starts_with("TRAILSTONE_") {
            self.options = Options::read(&self);
        }
        self
    }

    /// Has checkouts read `formats` too.
    pub fn with_formats(self, formats: Formats) -> Self {
        formats.sources().for_each(Source::intern);
        Self { formats, ..self }
    }

    /// The formats that checkouts read.
    pub fn formats(&self) -> Formats {
        self.formats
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

    /// An [`option`](Self::option) that is on unless it has one of git's words for false.
    fn switch(&self, name: &str) -> Option<bool> {
        let word = self.option(name)?.trim();
        Some(!["0", "false", "no", "off"].iter().any(|off| word.eq_ignore_ascii_case(off)))
    }

    /// Whether forewarn may fetch from the remote.
    pub fn may_fetch(&self) -> bool {
        !self.options.never_fetches
    }

    /// Whether this process runs in a coding agent's shell.
    pub fn is_agent(&self) -> bool {
        self.options.is_agent
    }

    /// The user's home folder.
    pub fn home(&self) -> Option<&Path> {
        self.var(if cfg!(windows) { "USERPROFILE" } else { "HOME" }).map(Path::new)
    }

    /// Our folder in the user's cache.
    pub fn cache_folder(&self) -> Option<PathBuf> {
        let named = ["XDG_CACHE_HOME", "LOCALAPPDATA"].iter().find_map(|name| self.var(name));
        let cache = named.map(PathBuf::from).or_else(|| Some(self.home()?.join(".cache")))?;
        cache.is_absolute().then(|| cache.join("forewarn"))
    }

    /// The current time, unless the options pin it.
    pub fn now(&self) -> Timestamp {
        self.options.now.unwrap_or_else(Timestamp::now)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_switch_takes_any_of_gits_words_in_any_case() {
        let words = [(false, ["0", "false", "No", "OFF "]), (true, ["1", "True", "yes", "ON"])];
        for (is_on, words) in words {
            for word in words {
                let with = |name| Environment::empty("").with(name, word);
                assert_eq!(with("FOREWARN_AGENT").is_agent(), is_on, "{word}");
                assert_eq!(with("TRAILSTONE_FETCH").may_fetch(), is_on, "{word}");
                assert_eq!(with("FOREWARN_CAPTURE").options.never_captures, !is_on, "{word}");
            }
        }
    }
}
