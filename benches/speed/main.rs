//! Times every shim event, command and MCP tool as whole processes, interleaved in one run, and
//! prints each against an empty program and against the least that trailstone's approach costs.

#![expect(clippy::unwrap_used, clippy::print_stdout, reason = "a benchmark reports, or stops")]

mod calls;
mod commands;
mod generate;
mod hooks;
mod hot_functions;
mod mcp;
mod measure;
mod patterns;
mod table;
mod tour;
mod validations;
mod workload;

use std::fs;
use std::path::{Path, PathBuf};

use clap::Parser;
use forewarn_core::Environment;

use crate::hot_functions::HotFunctions;
use crate::measure::Bench;
use crate::workload::{Name, Workload};

#[derive(Parser)]
struct Args {
    /// The workloads to build and time
    #[arg(value_enum, default_values = ["usual", "large"])]
    workloads: Vec<Name>,
    /// For the workload `real`: a repository with a long history, which is cloned
    #[arg(long, value_name = "URL")]
    real: Option<String>,
    /// What the workloads are built from
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// How often each quick call is timed; slow ones are timed less often
    #[arg(long, default_value_t = 100)]
    rounds: usize,
    /// Time only the calls whose names hold this text, or the whole `tour`; may be repeated.
    /// `sessions` weighs the state of 10,000 sessions
    #[arg(long, value_name = "TEXT")]
    only: Vec<String>,
    /// Time the binaries in this folder, and build none
    #[arg(long, value_name = "DIR")]
    binaries: Option<PathBuf>,
    /// Time nothing, and rewrite shims/hot-functions.txt. Needs valgrind, and the binaries of
    /// `cargo build --profile profiling`; give it the workloads usual, rule-files and patterns
    #[arg(long, requires = "binaries")]
    hot_functions: bool,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() {
    let args = Args::parse();
    let outer = Environment::of_process();
    let scratch = Path::new(env!("CARGO_TARGET_TMPDIR")).join("speed");
    fs::create_dir_all(&scratch).unwrap();
    let binaries = args.binaries.clone().unwrap_or_else(|| build_release(&outer));
    let floor = build_floor(&outer, &scratch);

    let mut hot_functions = args.hot_functions.then(HotFunctions::default);
    for name in &args.workloads {
        let workload = Workload::prepare(*name, args.seed, args.real.as_deref(), &outer, &scratch);
        let bench = Bench::new(workload, &dunce::canonicalize(&binaries).unwrap(), &floor);
        let mut calls =
            if *name == Name::Patterns { patterns::calls(&bench) } else { calls::all(&bench) };
        calls.retain(|call| {
            call.is_yardstick()
                || args.only.is_empty()
                || args.only.iter().any(|only| call.answers_to(only))
        });
        if let Some(hot_functions) = &mut hot_functions {
            hot_functions.record(&bench, &calls);
            continue;
        }
        let timings = bench.time(&calls, args.rounds);
        table::print(&bench, &calls, &timings);
        if args.only.iter().any(|only| only == "sessions") {
            hooks::print_session_state(&bench);
        }
    }
    if let Some(hot_functions) = hot_functions {
        hot_functions.save();
    }
}

fn build_release(outer: &Environment) -> PathBuf {
    measure::run(outer.command(env!("CARGO")).args(["build", "--release", "--locked"]), b"");
    Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("release")
}

/// An empty program, with the options of the release profile.
fn build_floor(outer: &Environment, scratch: &Path) -> PathBuf {
    let floor = scratch.join("floor");
    let options = ["opt-level=3", "lto=fat", "codegen-units=1", "strip=symbols", "panic=abort"];
    let mut rustc = outer.command("rustc");
    rustc.args(options.iter().flat_map(|option| ["-C", option])).arg("-o").arg(&floor).arg("-");
    measure::run(&mut rustc, b"fn main() {}");
    floor
}
