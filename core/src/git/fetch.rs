//! Fetching a remote's default branch into a private ref.
//!
//! One file for each remote orders all processes. Its first line is a [`Header`], and the rest is
//! the output of `fetch.sh`. No lock is held while git runs, since Windows passes none to a child.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant, SystemTime};

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Repo;
use super::default_branch::{FetchTarget, Lookup};
use crate::cache::digest;
use crate::files::Lock;
use crate::{Problem, text};

const INTERVAL: Duration = Duration::from_secs(30);
/// The longest that a write waits. A remote that takes longer counts as slow.
const SLOW: Duration = Duration::from_secs(2);
const PATIENCE: Duration = Duration::from_secs(5);
const LONGEST_FETCH: Duration = Duration::from_mins(10);
const LOOKUP_INTERVAL: Duration = Duration::from_hours(24);
/// A command line on Windows is short. The next fetch gets the rest.
const MAX_MISSING_FILES: usize = 100;
const QUIET_SSH: &str = "ssh -o BatchMode=yes -o ConnectTimeout=20 -o ServerAliveInterval=20";

/// The newest fetch that forewarn started in a repository.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct LastFetch {
    /// When it started.
    #[schemars(with = "String")]
    pub started: Timestamp,
    /// How it went.
    pub outcome: FetchOutcome,
}

/// How a fetch went.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum FetchOutcome {
    /// It has not ended yet.
    Running,
    /// git reported no error.
    Done,
    /// git's first error, as one printable line.
    Failed(String),
}

/// Who wants a fetch, which decides how fresh it must be and how long to wait for it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Need {
    Background,
    Write,
    TurnEnd,
    /// A person has asked, so even a remote that is being backed off from is tried.
    Command,
}

/// What was known when a fetch started.
#[derive(Serialize, Deserialize)]
struct Header {
    started: SystemTime,
    /// How many times the interval had been doubled.
    doublings: u32,
    refreshed: Option<SystemTime>,
    looked_up: Option<SystemTime>,
    /// A digest of the missing records that were last asked for.
    #[serde(default)]
    sought: Option<u128>,
}

/// One fetch, and what follows from it and from those before.
pub(crate) struct Attempt {
    started: SystemTime,
    has_ended: bool,
    doublings: u32,
    looked_up: Option<SystemTime>,
    sought: Option<u128>,
    pub outcome: FetchOutcome,
    /// When the last fetch that succeeded began.
    pub refreshed: Option<SystemTime>,
}

impl Attempt {
    fn read(path: &Path) -> Option<Self> {
        let (mut file, mut bytes) = (File::open(path).ok()?, Vec::new());
        file.read_to_end(&mut bytes).ok()?;
        let written = file.metadata().ok()?.modified().ok()?;
        let content = String::from_utf8_lossy(&bytes);
        let (header, log) = content.split_once('\n')?;
        let header: Header = serde_json::from_str(header).ok()?;
        let says = |mark| log.lines().any(|line| line.strip_prefix("forewarn: ") == Some(mark));
        let started = header.started.min(written);
        // A sandbox may end the script together with its hook.
        let has_ended = says("ended") || age(started) > time_limit(header.doublings) + SLOW;
        let took = written.duration_since(header.started).unwrap_or_default();
        let is_slow = took > SLOW * (1 + u32::from(says("looked up")));
        // A slow remote is asked every 1 to 4 minutes, and one that fails every 2 to 32.
        let (outcome, doublings) = match (says("fetched"), has_ended) {
            (true, _) if is_slow => (FetchOutcome::Done, (header.doublings + 1).min(3)),
            (true, _) => (FetchOutcome::Done, 0),
            (false, true) => (failure(log), (header.doublings + 1).clamp(2, 6)),
            (false, false) => (FetchOutcome::Running, header.doublings),
        };
        Some(Self {
            started,
            has_ended,
            doublings,
            outcome,
            sought: header.sought,
            looked_up: says("looked up").then_some(started).or(header.looked_up),
            refreshed: says("fetched").then_some(started).or(header.refreshed),
        })
    }

    /// Whether the view is as fresh as an edit needs it.
    pub fn is_fresh(&self) -> bool {
        self.refreshed.is_some_and(|at| age(at) < INTERVAL)
    }

    pub fn summary(self) -> Option<LastFetch> {
        let outcome = if self.has_ended { self.outcome } else { FetchOutcome::Running };
        Some(LastFetch { started: self.started.try_into().ok()?, outcome })
    }

    fn leaves_due(&self, need: Need, sought: Option<u128>) -> bool {
        let is_waived = need == Need::Command
            || (need == Need::TurnEnd && self.doublings == 0)
            || (sought.is_some_and(|_| sought != self.sought)
                && self.outcome == FetchOutcome::Done);
        self.has_ended && (is_waived || age(self.started) >= interval(self.doublings))
    }
}

fn interval(doublings: u32) -> Duration {
    INTERVAL * (1 << doublings.min(6))
}

/// A fetch is ended when the next would be due, so one that only needs long gets more each time.
fn time_limit(doublings: u32) -> Duration {
    interval(doublings).min(LONGEST_FETCH)
}

fn age(time: SystemTime) -> Duration {
    time.elapsed().unwrap_or_else(|ahead| ahead.duration())
}

fn failure(log: &str) -> FetchOutcome {
    let mut lines = log.lines().filter(|line| !line.starts_with("forewarn: "));
    let error = (lines.clone())
        .find_map(|line| line.strip_prefix("fatal: ").or_else(|| line.strip_prefix("error: ")));
    let error = error.or_else(|| lines.next()).unwrap_or("git was ended");
    FetchOutcome::Failed(text::clipped(&text::printable(error), 300).into_owned())
}

/// The fetches from one remote.
pub(crate) struct Fetcher<'a> {
    repo: &'a Repo,
    pub target: FetchTarget<'a>,
    file: PathBuf,
    /// Whether the branch's files are enough, without its history.
    pub needs_no_history: bool,
    /// The records that could not be read, which a partial clone may yet get.
    pub missing: &'a [&'a Problem],
}

/// Starts the fetches that are due, and waits as `need` allows. Returns whether it waited for any.
pub(crate) fn refresh(fetchers: &[Fetcher<'_>], need: Need) -> bool {
    let patience = match need {
        Need::Background => Duration::ZERO,
        Need::Write => SLOW,
        Need::TurnEnd | Need::Command => PATIENCE,
    };
    let (deadline, mut has_waited) = (Instant::now() + patience, false);
    let mut pending: Vec<_> = fetchers.iter().map(|fetcher| (fetcher, false)).collect();
    loop {
        pending.retain_mut(|(fetcher, has_started)| {
            let last = fetcher.last();
            // One that was under way may have asked the remote before the push that matters.
            if !*has_started
                && last.as_ref().is_none_or(|last| last.leaves_due(need, fetcher.sought()))
            {
                *has_started = true;
                return fetcher.start(last.map(|last| last.started)).is_ok();
            }
            last.is_some_and(|last| {
                let is_overdue = need != Need::Command && age(last.started) > patience;
                !last.has_ended && (has_waited || !is_overdue)
            })
        });
        has_waited |= !pending.is_empty();
        if pending.is_empty() || Instant::now() >= deadline {
            return has_waited;
        }
        std::thread::sleep(Duration::from_millis(2));
    }
}

impl<'a> Fetcher<'a> {
    pub fn new(repo: &'a Repo, target: FetchTarget<'a>, state_folder: &Path) -> Self {
        let file = state_folder.join(if target.is_upstream { "fetch-upstream" } else { "fetch" });
        Self { repo, target, file, needs_no_history: false, missing: &[] }
    }

    pub fn is_partial(&self) -> bool {
        self.repo.config(&format!("remote.{}.partialCloneFilter", self.target.remote)).is_some()
    }

    fn sought(&self) -> Option<u128> {
        let causes: Vec<_> = self.missing.iter().map(|problem| &problem.message).collect();
        (!self.missing.is_empty() && self.is_partial()).then(|| digest(&causes))
    }

    pub fn last(&self) -> Option<Attempt> {
        Attempt::read(&self.file)
    }

    /// Starts a fetch, unless another process has started one since that of `seen`.
    fn start(&self, seen: Option<SystemTime>) -> io::Result<()> {
        fs::create_dir_all(self.file.with_file_name(""))?;
        let lock = self.file.with_extension("lock");
        let _lock = Lock::file(File::create(&lock)?, &lock, SLOW / 4).map_err(io::Error::other)?;
        let last = self.last();
        if last.as_ref().is_some_and(|last| Some(last.started) != seen) {
            return Ok(());
        }
        let sought = self.sought().or(last.as_ref().and_then(|last| last.sought));
        let (doublings, refreshed, looked_up) =
            last.map(|last| (last.doublings, last.refreshed, last.looked_up)).unwrap_or_default();
        let header = Header { started: SystemTime::now(), doublings, refreshed, looked_up, sought };
        let next = self.file.with_extension("new");
        fs::write(&next, serde_json::to_string(&header)? + "\n")?;
        fs::rename(&next, &self.file)?;
        let mut log = File::options().append(true).open(&self.file)?;
        let mut script = self.command(&header);
        // A child that kept the hook's own streams open would stall or fail the agent's call.
        script.stdout(log.try_clone()?).stderr(Stdio::null());
        match detached(&mut script).spawn() {
            // The MCP server lives on, and must not collect zombies.
            Ok(mut child) => drop(std::thread::spawn(move || child.wait())),
            Err(error) => writeln!(log, "fatal: cannot start git: {error}\nforewarn: ended")?,
        }
        Ok(())
    }

    fn command(&self, header: &Header) -> Command {
        let FetchTarget { ref remote, branch, lookup, .. } = self.target;
        // The HEAD of a work tree only says what its owner is working on.
        let is_work_tree = self.repo.config(&format!("remote.{remote}.url")).is_some_and(|url| {
            let path = self.repo.root().join(url.strip_prefix("file://").unwrap_or(&url));
            path.ends_with(".git") || path.join(".git").exists()
        });
        let is_due = !is_work_tree && header.looked_up.is_none_or(|at| age(at) > LOOKUP_INTERVAL);
        let lookup = match lookup {
            Lookup::Never => "never",
            Lookup::First if header.looked_up.is_none() || header.doublings > 0 || is_due => {
                "first"
            }
            Lookup::Daily if is_due => "due",
            Lookup::First | Lookup::Daily | Lookup::IfMissing => "missing",
        };
        let clone = if self.is_partial() {
            "partial"
        } else if self.repo.is_shallow() && self.needs_no_history {
            "shallow"
        } else {
            "full"
        };
        let missing = self.missing.iter().filter_map(|one| Some(&one.location.as_ref()?.file));
        let mut shell = self.repo.command(if cfg!(windows) { "git" } else { "/bin/sh" });
        if cfg!(windows) {
            // Only git knows where its own shell is.
            shell.args(["-c", "alias.forewarn-sh=!sh", "forewarn-sh"]);
        }
        shell
            .args(["-c", &include_str!("fetch.sh").replace('\r', ""), "forewarn"])
            .arg(time_limit(header.doublings).as_secs().to_string())
            .args([&self.file, self.repo.common_dir()])
            .args([remote.as_str(), self.target.refs(), branch, lookup, clone])
            .args(missing.take(MAX_MISSING_FILES))
            // It has a deadline of its own, so it may get whatever objects it needs.
            .env_remove("GIT_NO_LAZY_FETCH");
        self.repo.never_prompt(&mut shell);
        shell
    }
}

impl Repo {
    /// Makes a fetch fail rather than ask for a password.
    pub(super) fn never_prompt(&self, git: &mut Command) {
        git.envs([("GIT_ASKPASS", ""), ("GCM_INTERACTIVE", "never"), ("LC_ALL", "C")]);
        git.envs([("SSH_ASKPASS", "false"), ("SSH_ASKPASS_REQUIRE", "force")]);
        let names_ssh = |name| self.environment().var(name).is_some();
        if !["GIT_SSH", "GIT_SSH_COMMAND"].into_iter().any(names_ssh)
            && self.config("core.sshCommand").is_none()
        {
            git.env("GIT_SSH_COMMAND", QUIET_SSH);
        }
    }
}

/// Out of the hook's process group, which a host may end together with the hook.
#[cfg(unix)]
fn detached(command: &mut Command) -> &mut Command {
    std::os::unix::process::CommandExt::process_group(command, 0)
}

/// A child gets every inheritable handle, whatever its own streams are, and the host would wait
/// for the hook's pipes until the fetch had ended.
#[cfg(windows)]
#[expect(unsafe_code, reason = "the standard library cannot keep a handle from a child")]
fn detached(command: &mut Command) -> &mut Command {
    use std::os::windows::io::{AsRawHandle, RawHandle};
    const NEW_PROCESS_GROUP: u32 = 0x200;
    const NO_WINDOW: u32 = 0x0800_0000;
    const INHERIT: u32 = 1;
    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn SetHandleInformation(handle: RawHandle, mask: u32, flags: u32) -> i32;
    }
    for handle in
        [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()]
    {
        // SAFETY: it takes no pointer, and only fails on a handle that is not valid.
        unsafe { SetHandleInformation(handle, INHERIT, 0) };
    }
    std::os::windows::process::CommandExt::creation_flags(command, NEW_PROCESS_GROUP | NO_WINDOW)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The seconds until the next fetch, after one that took `took` seconds and printed `log`.
    fn next_after(doublings: u32, took: u64, log: &str) -> u64 {
        let file = tempfile::NamedTempFile::new().unwrap();
        let started = SystemTime::now() - Duration::from_secs(took);
        let header = Header { started, doublings, refreshed: None, looked_up: None, sought: None };
        fs::write(&file, serde_json::to_string(&header).unwrap() + "\n" + log).unwrap();
        interval(Attempt::read(file.path()).unwrap().doublings).as_secs()
    }

    #[test]
    fn a_remote_that_fails_or_is_slow_is_asked_ever_less_often_until_it_recovers() {
        let (done, failed) = ("forewarn: fetched\nforewarn: ended\n", "forewarn: ended\n");
        assert_eq!(
            [0, 2, 5, 6].map(|before| next_after(before, 0, failed)),
            [120, 240, 1920, 1920]
        );
        assert_eq!([0, 1, 2, 3].map(|before| next_after(before, 9, done)), [60, 120, 240, 240]);
        assert_eq!(next_after(6, 0, done), 30);
        assert_eq!(next_after(0, 40, ""), 120, "a script that was killed has failed");
    }
}
