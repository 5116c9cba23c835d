//! Running and timing whole processes.

use std::cell::Cell;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};

use forewarn_core::Environment;

use crate::calls::{Call, State};
use crate::workload::Workload;

/// A call that takes longer than this is timed in proportionally fewer rounds.
const QUICK: Duration = Duration::from_millis(30);
const FEWEST_SAMPLES: usize = 5;

pub struct Bench {
    pub workload: Workload,
    pub environment: Environment,
    pub binaries: PathBuf,
    pub floor: PathBuf,
    /// A command that each timed process is run under.
    wrapper: Cell<&'static [&'static str]>,
    counter: Cell<usize>,
}

/// Runs a program that must succeed, and returns its output.
pub fn run(command: &mut Command, input: &[u8]) -> String {
    let output = finish(command, input);
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}

fn finish(command: &mut Command, input: &[u8]) -> Output {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(input).ok();
    child.wait_with_output().unwrap()
}

impl Bench {
    pub fn new(workload: Workload, binaries: &Path, floor: &Path) -> Self {
        let outer = std::env::split_paths(workload.environment.var("PATH").unwrap());
        let path = std::env::join_paths([binaries.to_owned()].into_iter().chain(outer)).unwrap();
        let environment = workload.environment.clone().with("PATH", path);
        let (binaries, floor) = (binaries.to_owned(), floor.to_owned());
        Self {
            workload,
            environment,
            binaries,
            floor,
            wrapper: Cell::new(&[]),
            counter: Cell::new(0),
        }
    }

    /// A number that no earlier call has had.
    pub fn unique(&self) -> usize {
        self.counter.replace(self.counter.get() + 1)
    }

    /// Times one process from its start to its exit. Returns its status, and all that it printed.
    pub fn timed(&self, program: &Path, args: &[&str], input: &str) -> (Duration, i32, String) {
        let mut command = match self.wrapper.get() {
            [] => self.environment.command(program),
            [wrapper, options @ ..] => {
                let mut command = self.environment.command(wrapper);
                command.args(options).arg(program);
                command
            }
        };
        command.args(args);
        let started = Instant::now();
        let output = finish(&mut command, input.as_bytes());
        let elapsed = started.elapsed();
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        (elapsed, output.status.code().unwrap_or(-1), text)
    }

    /// git and forewarn both distrust the stat of a file that was written a moment ago.
    pub fn let_files_settle(&self) {
        std::thread::sleep(Duration::from_secs(3));
        self.workload.git(&["status", "--porcelain"]);
    }

    /// The sorted times of each call.
    pub fn time(&self, calls: &[Call<'_>], rounds: usize) -> Vec<Vec<Duration>> {
        self.let_files_settle();
        let mut times = vec![Vec::<Duration>::new(); calls.len()];
        for (pass, round) in (0..3).flat_map(|pass| (0..rounds).map(move |round| (pass, round))) {
            for (call, times) in calls.iter().zip(&mut times) {
                if pass != call.state.pass() {
                    continue;
                }
                let slowness = match (call.state, times.first()) {
                    (State::InTurn, _) => rounds as u128,
                    (_, first) => {
                        first.map_or(1, |first| first.as_micros().div_ceil(QUICK.as_micros()))
                    }
                };
                let every = usize::try_from(slowness).unwrap().min(rounds / FEWEST_SAMPLES).max(1);
                if round % every == 0 {
                    times.push(self.in_state(call, || (call.run)()));
                }
            }
        }
        for times in &mut times {
            times.sort_unstable();
        }
        times
    }

    fn in_state<T>(&self, call: &Call<'_>, run: impl FnOnce() -> T) -> T {
        let cache = self.workload.root.join(".git/forewarn/cache");
        match call.state {
            State::Any | State::InTurn => run(),
            State::Warm => {
                (call.run)();
                run()
            }
            State::AfterCommit => {
                (call.run)();
                self.commit();
                run()
            }
            State::AfterPull => {
                (call.run)();
                self.pull();
                run()
            }
            State::AfterRow => {
                (call.run)();
                let rule = format!("Rule {}", self.unique());
                let forewarn = self.binaries.join("forewarn");
                assert_eq!(
                    self.timed(&forewarn, &["decide", &rule, "--scope", "CHANGES"], "").1,
                    0
                );
                run()
            }
            State::Cold => {
                let aside = cache.with_file_name("cache-aside");
                let was_there = fs::rename(&cache, &aside).is_ok();
                let result = run();
                if was_there {
                    fs::remove_dir_all(&cache).ok();
                    fs::rename(aside, cache).unwrap();
                }
                result
            }
        }
    }

    fn commit(&self) {
        fs::write(self.workload.root.join("CHANGES"), self.unique().to_string()).unwrap();
        self.workload.git(&["add", "CHANGES"]);
        self.workload.git(&["commit", "--quiet", "-m", "Change something"]);
    }

    fn pull(&self) {
        let mut stream = "reset refs/heads/theirs\nfrom refs/heads/main\n".to_owned();
        for _ in 0..10 {
            let (number, now) = (self.unique(), jiff::Timestamp::now().as_second());
            let file = format!("src/area00/pulled{}.md", number % 20);
            let author = format!("Author 1 <author1@example.com> {now} +0000");
            stream.extend([
                format!("commit refs/heads/theirs\ncommitter {author}\ndata <<.\nChange\n.\n"),
                format!("M 100644 inline {file}\ndata <<.\n{number}\n.\n"),
            ]);
        }
        let import = ["fast-import", "--quiet", "--force"];
        run(self.environment.command("git").args(import), stream.as_bytes());
        self.workload.git(&["pull", "--quiet", "--ff-only", ".", "theirs"]);
    }

    /// Makes a call with each of its processes started by `wrapper`.
    pub fn run_under(&self, call: &Call<'_>, wrapper: &'static [&'static str]) {
        self.in_state(call, || {
            self.wrapper.set(wrapper);
            (call.run)();
            self.wrapper.set(&[]);
        });
    }

    /// The most heap that a call's process held, in bytes. `None` without valgrind.
    pub fn peak_heap(&self, call: &Call<'_>) -> Option<u64> {
        self.environment.command("valgrind").arg("--version").output().ok()?;
        let report = self.workload.root.join(".git/massif");
        self.run_under(
            call,
            &[
                "valgrind",
                "--quiet",
                "--tool=massif",
                "--trace-children=yes",
                "--trace-children-skip=*/git",
                "--massif-out-file=.git/massif",
            ],
        );
        let sizes = fs::read_to_string(report).unwrap();
        let peak =
            sizes.lines().filter_map(|line| line.strip_prefix("mem_heap_B=")?.parse().ok()).max();
        // massif sees no allocation in a program that is linked statically.
        peak.filter(|bytes| *bytes > 0)
    }
}
