//! Real repositories with a pinned home, user and git configuration. The tests of the binaries
//! use this file too.

use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};
use std::{fmt, fs};

use forewarn_core::Environment;
use jiff::Timestamp;
use serde_json::Value;
use tempfile::TempDir;

/// One checkout. Its worktrees and clones share its scratch folder and its clock, which starts at
/// 2026-01-01 and moves on ten seconds with each program run.
#[derive(Clone)]
pub struct TestRepo {
    pub root: PathBuf,
    pub home: PathBuf,
    environment: Environment,
    clock: Option<Arc<AtomicI64>>,
    scratch: Arc<TempDir>,
}

/// What a program printed. Displays as stdout, stderr and the exit status in one block.
pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{self}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in:\n{self}"))
    }
}

impl fmt::Display for Run {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let divider = if self.stderr.is_empty() { "" } else { "--- stderr\n" };
        write!(formatter, "{}{divider}{}[exit {}]", self.stdout, self.stderr, self.status)
    }
}

impl TestRepo {
    /// An empty repository on `main`.
    pub fn new() -> Self {
        Self::initialised_with(&["--initial-branch=main"])
    }

    pub fn initialised_with(options: &[&str]) -> Self {
        let scratch = Arc::new(TempDir::new().unwrap());
        let folder = dunce::canonicalize(scratch.path()).unwrap();
        let (root, home) = (folder.join("repo"), folder.join("home"));
        fs::create_dir_all(&root).unwrap();
        fs::create_dir_all(&home).unwrap();
        let config = "[user]\nname = Dana\nemail = dana@example.com\n[gc]\nauto = 0\n\
                      [maintenance]\nauto = false\n[protocol \"file\"]\nallow = always\n";
        fs::write(home.join(".gitconfig"), config).unwrap();

        let outer = Environment::of_process();
        let outer_path = std::env::split_paths(outer.var("PATH").unwrap());
        let binaries = option_env!("CARGO_BIN_EXE_forewarn").map(Path::new).and_then(Path::parent);
        let path = std::env::join_paths(binaries.map(Path::to_owned).into_iter().chain(outer_path));
        let environment = Environment::empty(&root)
            .with("PATH", path.unwrap())
            .with("HOME", &home)
            .with("GIT_CONFIG_NOSYSTEM", "1")
            .with("FOREWARN_FETCH", "0")
            .with("TZ", "UTC");
        let clock = Some(Arc::new(AtomicI64::new(1_767_225_600)));
        let repo = Self { root, home, environment, clock, scratch };
        repo.git(["init", "--quiet", "--template="].iter().chain(options));
        // gix reads the home of the process, so an engine that runs in it cannot see this one.
        if binaries.is_none() { repo.as_author("Dana") } else { repo }
    }

    /// A path beside the repository.
    pub fn sibling(&self, name: &str) -> PathBuf {
        self.home.with_file_name(name)
    }

    /// The same setting, at another checkout.
    pub fn at(&self, root: impl Into<PathBuf>) -> Self {
        let mut other = Self { root: root.into(), ..self.clone() };
        other.environment.cwd.clone_from(&other.root);
        other
    }

    /// Runs programs from a folder of this checkout.
    pub fn in_folder(&self, folder: &str) -> Self {
        let mut other = self.clone();
        other.environment.cwd = self.root.join(folder);
        other
    }

    pub fn with_var(&self, name: &str, value: impl AsRef<OsStr>) -> Self {
        Self { environment: self.environment.clone().with(name, value.as_ref()), ..self.clone() }
    }

    pub fn as_author(&self, name: &str) -> Self {
        let email = format!("{}@example.com", name.to_lowercase());
        self.with_var("GIT_AUTHOR_NAME", name).with_var("GIT_AUTHOR_EMAIL", email)
    }

    pub fn on_the_real_clock(&self) -> Self {
        Self { clock: None, ..self.clone() }
    }

    /// A linked worktree on a new branch.
    pub fn worktree(&self, branch: &str) -> Self {
        let root = self.sibling(&branch.replace('/', "-"));
        self.git(["worktree", "add", "--quiet", "-b", branch, root.to_str().unwrap()]);
        self.at(root)
    }

    pub fn cloned(&self, name: &str, options: &[&str]) -> Self {
        let (url, root) = (format!("file://{}", self.root.display()), self.sibling(name));
        self.git(["clone", "--quiet", &url, root.to_str().unwrap()].iter().chain(options));
        self.at(root)
    }

    /// The environment of the next program run. Variables set by the test win over the clock.
    pub fn environment(&self) -> Environment {
        let Some(clock) = &self.clock else { return self.environment.clone() };
        let now = Timestamp::from_second(clock.fetch_add(10, Ordering::Relaxed)).unwrap();
        let names = ["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE", "FOREWARN_NOW"];
        let unset = names.into_iter().filter(|name| self.environment.var(name).is_none());
        unset.fold(self.environment.clone(), |all, name| all.with(name, now.to_string()))
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        self.environment().command(program)
    }

    pub fn run<S: AsRef<OsStr>>(
        &self,
        program: &str,
        args: impl IntoIterator<Item = S>,
        input: &[u8],
    ) -> Run {
        let mut command = self.command(program);
        command.args(args).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        let output = std::thread::scope(|scope| {
            scope.spawn(move || stdin.write_all(input).ok());
            child.wait_with_output().unwrap()
        });
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let status = output.status.code().unwrap_or(-1);
        Run { status, stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    /// Runs git, which must succeed, and returns its trimmed output.
    #[track_caller]
    pub fn git<S: AsRef<OsStr>>(&self, args: impl IntoIterator<Item = S>) -> String {
        self.run("git", args, b"").exits(0).stdout.trim().to_owned()
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let file = self.root.join(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, content).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    /// Writes one file and commits it alone. Returns the commit's id.
    pub fn commit(&self, path: &str, content: &str) -> String {
        self.commit_saying(path, content, &format!("Change {path}"))
    }

    pub fn commit_saying(&self, path: &str, content: &str, message: &str) -> String {
        self.write(path, content);
        self.git(["--literal-pathspecs", "add", "--", path]);
        self.git(["--literal-pathspecs", "commit", "--quiet", "-m", message, "--", path]);
        self.git(["rev-parse", "HEAD"])
    }

    pub fn commit_all(&self, message: &str) -> String {
        self.git(["add", "--all"]);
        self.git(["commit", "--quiet", "--allow-empty", "-m", message]);
        self.git(["rev-parse", "HEAD"])
    }
}

#[track_caller]
pub fn assert_says(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}
