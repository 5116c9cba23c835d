//! What is timed. Each call checks its own reply, so that a failure cannot pass for speed.

use std::path::Path;
use std::time::Duration;

use forewarn_core::staleness::Selection;
use forewarn_core::{Checkout, RepoPath, Status, View};

use crate::measure::Bench;
use crate::{commands, hooks, tour};

const BASELINE: [(&str, &[&str]); 4] = [
    ("node", &["-e", "0"]),
    ("git", &["ls-files"]),
    ("git", &["status", "--porcelain", "-uno"]),
    ("git", &["log", "--format=%ct", "--name-only"]),
];

/// What the cache holds when a call is timed.
#[derive(Clone, Copy)]
pub enum State {
    Any,
    Warm,
    AfterCommit,
    /// Ten commits by others have arrived.
    AfterPull,
    /// The ledger has one more row.
    AfterRow,
    Cold,
    /// Whatever the call before it left. Such calls are all made, in the same few rounds.
    InTurn,
}

impl State {
    /// Pulls leave hundreds of loose commits, and a ledger that was just written is read again by
    /// every hook. So both are timed after all else.
    pub fn pass(self) -> u8 {
        match self {
            Self::AfterPull => 1,
            Self::AfterRow => 2,
            _ => 0,
        }
    }
}

/// Each pair is for a small repository and for a large one.
#[derive(Clone, Copy, PartialEq)]
pub enum Target {
    IsFloor,
    IsBaseline,
    /// At most this many times the floor.
    Floors([f64; 2]),
    /// The committed command, with the floor in place of the shim.
    IsShellFloor,
    /// At most this many times that.
    ShellFloors(f64),
    /// At least this many times faster than the baseline.
    Faster([u8; 2]),
    None,
}

pub struct Call<'a> {
    pub name: String,
    pub state: State,
    pub target: Target,
    pub weighs_heap: bool,
    pub run: Box<dyn Fn() -> Duration + 'a>,
}

impl<'a> Call<'a> {
    pub fn new(
        name: impl Into<String>,
        state: State,
        target: Target,
        run: impl Fn() -> Duration + 'a,
    ) -> Self {
        Self { name: name.into(), state, target, weighs_heap: false, run: Box::new(run) }
    }

    pub fn with_heap(self) -> Self {
        Self { weighs_heap: true, ..self }
    }

    /// Whether `--only TEXT` picks it.
    pub fn answers_to(&self, text: &str) -> bool {
        if matches!(self.state, State::InTurn) { text == "tour" } else { self.name.contains(text) }
    }

    pub fn is_yardstick(&self) -> bool {
        matches!(self.target, Target::IsFloor | Target::IsBaseline | Target::IsShellFloor)
    }
}

/// Files of each kind, and decisions to name.
pub struct Subjects {
    pub ungoverned: String,
    pub governed: String,
    pub flagged: String,
    pub reversal: String,
    pub in_force: String,
}

impl Subjects {
    fn find(bench: &Bench) -> &'static Self {
        let checkout =
            Checkout::discover(&bench.workload.root, &bench.environment, View::HOOK).unwrap();
        let flags = checkout.stale(&Selection::default()).unwrap().flags;
        let (decision_set, files) =
            (checkout.decision_set().unwrap(), checkout.repo().tracked().unwrap());
        let is_calm = |path: &RepoPath| {
            decision_set.covering(path, Status::Superseded).is_empty()
                && checkout.path_status(path).unwrap().reversed.is_empty()
        };
        let find = |is_governed| {
            let fits = |path: &&RepoPath| {
                decision_set.covering(path, Status::Active).is_empty() != is_governed
                    && is_calm(path)
            };
            files.iter().rev().find(fits).unwrap().to_string()
        };
        let flag = &flags[flags.len() / 2];
        eprintln!(
            "{} files, {} decisions, {} flags",
            files.len(),
            decision_set.decisions.len(),
            flags.len()
        );
        Box::leak(Box::new(Self {
            ungoverned: find(false),
            governed: find(true),
            flagged: flag.path.to_string(),
            reversal: flag.now.id.to_string(),
            in_force: decision_set.with_status(Status::Active).next().unwrap().id.to_string(),
        }))
    }
}

pub fn all(bench: &Bench) -> Vec<Call<'_>> {
    let subjects = Subjects::find(bench);
    let baseline = move || {
        BASELINE.iter().map(|(program, args)| succeeding(bench, program.as_ref(), args, "")).sum()
    };
    let mut calls = vec![
        Call::new("floor: an empty program", State::Warm, Target::IsFloor, move || {
            succeeding(bench, &bench.floor, &[], "")
        }),
        Call::new("baseline", State::Any, Target::IsBaseline, baseline),
    ];
    calls.extend(hooks::edits(bench, subjects));
    calls.extend(hooks::citing(bench));
    calls.extend(hooks::other_hosts(bench, subjects));
    calls.extend(hooks::other_events(bench, subjects));
    calls.extend(commands::reading_commands(bench, subjects));
    calls.extend(commands::writing_commands(bench, subjects));
    calls.extend(commands::mcp_tools(bench, subjects));
    calls.extend(tour::calls(bench, subjects));
    calls
}

/// Exit status 1 is a finding, and no failure.
pub fn succeeding(bench: &Bench, program: &Path, args: &[&str], input: &str) -> Duration {
    let (elapsed, status, text) = bench.timed(program, args, input);
    assert!(matches!(status, 0 | 1), "{} {args:?}: {text}", program.display());
    elapsed
}
