//! Fetching the default branch into a private ref.
//!
//! One empty file orders all processes. Its modification time is the start of the last fetch, and
//! its lock is handed to git as standard input, so it is held for exactly as long as git runs.

use std::fs::{self, File};
use std::io;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant, SystemTime};

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::{DefaultBranch, Repo};
use crate::files::Lock;
use crate::text;

const INTERVAL: Duration = Duration::from_secs(30);
const PATIENCE: Duration = Duration::from_secs(5);
/// A fetch that has run this long no longer keeps others from starting.
const STALLED: Duration = Duration::from_mins(10);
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

/// The fetches of one repository.
pub(crate) struct Fetches<'a> {
    pub repo: &'a Repo,
    pub branch: Option<&'a DefaultBranch>,
    pub state_folder: PathBuf,
}

impl Fetches<'_> {
    pub fn start_if_due(&self) {
        if self.can_fetch() && self.since_last_fetch().is_none_or(|age| age >= INTERVAL) {
            self.start_fetch(INTERVAL).ok();
        }
    }

    pub fn start_and_wait(&self) -> Option<FetchOutcome> {
        if !self.can_fetch() {
            return None;
        }
        let deadline = Instant::now() + PATIENCE;
        // One that is under way may have asked the remote before the push that matters.
        let mut git = None;
        while Instant::now() < deadline {
            if git.is_none() {
                git = self.start_fetch(Duration::ZERO).ok()?;
            } else if git.as_mut().is_some_and(has_ended) {
                return Some(self.ended_fetch());
            }
            std::thread::sleep(Duration::from_millis(2));
        }
        Some(FetchOutcome::Running)
    }

    pub fn last(&self) -> Option<LastFetch> {
        let stamp = File::open(self.stamp_file()).ok()?;
        let started = stamp.metadata().ok()?.modified().ok()?.try_into().ok()?;
        let is_running = Lock::file(stamp, &self.stamp_file(), Duration::ZERO).is_err();
        let outcome = if is_running { FetchOutcome::Running } else { self.ended_fetch() };
        Some(LastFetch { started, outcome })
    }

    fn can_fetch(&self) -> bool {
        self.repo.environment().may_fetch()
            && self.branch.is_some_and(|branch| branch.remote.is_some())
    }

    fn stamp_file(&self) -> PathBuf {
        self.state_folder.join("fetch")
    }

    fn errors_file(&self) -> PathBuf {
        self.state_folder.join("fetch.log")
    }

    fn since_last_fetch(&self) -> Option<Duration> {
        let started = fs::metadata(self.stamp_file()).ok()?.modified().ok()?;
        Some(started.elapsed().unwrap_or_else(|ahead| ahead.duration()))
    }

    fn ended_fetch(&self) -> FetchOutcome {
        let log = fs::read(self.errors_file()).unwrap_or_default();
        let log = text::decode(&log);
        let error = log
            .lines()
            .find_map(|line| line.strip_prefix("fatal: ").or_else(|| line.strip_prefix("error: ")));
        error.map_or(FetchOutcome::Done, |error| {
            FetchOutcome::Failed(text::clipped(&text::printable(error), 300).into_owned())
        })
    }

    /// `None` if another fetch runs, or began within `interval`.
    fn start_fetch(&self, interval: Duration) -> io::Result<Option<Child>> {
        let path = self.stamp_file();
        fs::create_dir_all(&self.state_folder)?;
        let stamp =
            File::options().read(true).write(true).create(true).truncate(false).open(&path)?;
        let is_locked = stamp.try_lock().is_ok();
        let age = self.since_last_fetch().unwrap_or_default();
        if !is_locked && age > STALLED {
            fs::remove_file(&path)?;
        }
        if !is_locked || (age < interval && self.errors_file().exists()) {
            return Ok(None);
        }
        stamp.set_modified(SystemTime::now())?;
        let errors = File::create(self.errors_file())?;
        let mut git = self.fetch_command().ok_or(io::ErrorKind::NotFound)?;
        // A child that kept the hook's own streams open would stall or fail the agent's call.
        git.stdin(stamp).stdout(Stdio::null()).stderr(errors);
        let started = detached(&mut git).spawn().inspect_err(|error| {
            fs::write(self.errors_file(), format!("fatal: cannot start git: {error}\n")).ok();
        });
        started.map(Some)
    }

    fn fetch_command(&self) -> Option<Command> {
        let branch = self.branch?;
        let remote = branch.remote.as_ref()?;
        // A partial clone's own filter would leave out the ledger.
        let is_partial = self.repo.config(&format!("remote.{remote}.partialCloneFilter")).is_some();
        let mut git = self.repo.program();
        git.args(["-c", "credential.interactive=false"])
            .args(["-c", "http.lowSpeedLimit=1", "-c", "http.lowSpeedTime=60"])
            .args(["-c", "fetch.writeCommitGraph=false"])
            .args(["fetch", "--quiet", "--no-tags", "--no-prune", "--no-recurse-submodules"])
            .args(is_partial.then_some("--filter=blob:limit=4m"))
            // An empty refmap keeps git from also moving the remote-tracking branch.
            .args(["--no-write-fetch-head", "--no-auto-gc", "--refmap=", "--"])
            .arg(remote)
            .arg(format!("+refs/heads/{}:{}", branch.name, branch.fetched_ref()))
            .envs([("GIT_TERMINAL_PROMPT", "0"), ("GIT_ASKPASS", ""), ("GCM_INTERACTIVE", "never")])
            .envs([("SSH_ASKPASS", "false"), ("SSH_ASKPASS_REQUIRE", "force"), ("LC_ALL", "C")]);
        // Nobody waits for this process, so it may get whatever objects it needs.
        git.env_remove("GIT_NO_LAZY_FETCH");
        let names_ssh = |name| self.repo.environment().var(name).is_some();
        if !["GIT_SSH", "GIT_SSH_COMMAND"].into_iter().any(names_ssh)
            && self.repo.config("core.sshCommand").is_none()
        {
            git.env("GIT_SSH_COMMAND", QUIET_SSH);
        }
        Some(git)
    }
}

fn has_ended(child: &mut Child) -> bool {
    !matches!(child.try_wait(), Ok(None))
}

/// Out of the hook's process group, which a host may end together with the hook.
#[cfg(unix)]
fn detached(command: &mut Command) -> &mut Command {
    std::os::unix::process::CommandExt::process_group(command, 0)
}

#[cfg(windows)]
fn detached(command: &mut Command) -> &mut Command {
    const NEW_PROCESS_GROUP: u32 = 0x200;
    const NO_WINDOW: u32 = 0x0800_0000;
    std::os::windows::process::CommandExt::creation_flags(command, NEW_PROCESS_GROUP | NO_WINDOW)
}
