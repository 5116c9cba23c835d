//! Replays real migrations: records each as a reversal on the commit before it, with and without
//! patterns, and compares the flags with the files that the migration went on to change.

#![expect(clippy::unwrap_used, clippy::print_stdout, reason = "a benchmark reports, or stops")]

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use forewarn_core::{Environment, RepoPath, Scope};
use serde::Deserialize;
use serde_json::Value;

const LEAST_PRECISION: usize = 95;

#[derive(Parser)]
struct Args {
    /// Clone a repository from this URL or local path, and not from GitHub; may be repeated
    #[arg(long, value_name = "OWNER/NAME=SOURCE")]
    from: Vec<String>,
    /// The migrations to replay
    #[arg(long, value_name = "FILE", default_value = "benches/migrations/migrations.yml")]
    list: PathBuf,
    /// The program to judge with
    #[arg(long, value_name = "FILE", default_value = env!("CARGO_BIN_EXE_forewarn"))]
    program: PathBuf,
    /// Name each wrong flag and each missed file
    #[arg(long)]
    verbose: bool,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Migration {
    repository: String,
    commit: String,
    scope: Vec<String>,
    forbid: Vec<String>,
    /// Structural patterns, for a migration that `forbid` gets wrong.
    #[serde(default)]
    code: Vec<String>,
}

type Files = BTreeSet<String>;

/// How many files were flagged, changed, and both.
#[derive(Clone, Copy, Default)]
struct Score([usize; 3]);

impl Score {
    fn of(flagged: &Files, changed: &Files) -> Self {
        Self([flagged.len(), changed.len(), flagged.intersection(changed).count()])
    }

    fn add(&mut self, other: Self) {
        self.0.iter_mut().zip(other.0).for_each(|(sum, more)| *sum += more);
    }

    fn precision(self) -> usize {
        100 * self.0[2] / self.0[0].max(1)
    }

    fn cells(self) -> String {
        format!("{} | {}% | {}%", self.0[0], self.precision(), 100 * self.0[2] / self.0[1].max(1))
    }
}

struct Replay<'a> {
    args: &'a Args,
    environment: Environment,
}

impl Replay<'_> {
    fn run(&self, program: &Path, args: &[&str]) -> String {
        let output = self.environment.command(program).args(args).output().unwrap();
        let is_finding = output.status.code() == Some(1) && args[0] == "stale";
        assert!(
            output.status.success() || is_finding,
            "{args:?}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    }

    fn git(&self, args: &[&str]) -> String {
        self.run("git".as_ref(), args)
    }

    fn forewarn(&self, args: &[&str]) -> String {
        self.run(&self.args.program, args)
    }

    /// The files in scope that the commit edited, moved or deleted.
    fn changed(&self, Migration { commit, scope, .. }: &Migration) -> Files {
        let options = ["diff", "--name-only", "-z", "--no-renames", "--diff-filter=MD"];
        let names = self.git(&[&options[..], &[&format!("{commit}^"), commit]].concat());
        let scope = Scope::new(scope);
        names
            .split_terminator('\0')
            .filter(|name| scope.covers(&RepoPath::new(*name)))
            .map(str::to_owned)
            .collect()
    }

    fn flagged(&self, migration: &Migration, option: &str, patterns: &[String]) -> Files {
        self.git(&[
            "checkout",
            "--quiet",
            "--force",
            "-B",
            "main",
            &format!("{}^", migration.commit),
        ]);
        fs::remove_dir_all(self.environment.cwd.join(".trailstone")).ok();
        let scope = migration.scope.iter().map(String::as_str);
        self.forewarn(
            &["decide", "The old way", "--scope"].into_iter().chain(scope).collect::<Vec<_>>(),
        );
        let patterns = patterns.iter().flat_map(|pattern| [option, pattern]);
        self.forewarn(
            &["reverse", "The old way", "The new way"]
                .into_iter()
                .chain(patterns)
                .collect::<Vec<_>>(),
        );
        let answer: Value = serde_json::from_str(&self.forewarn(&["stale", "--json"])).unwrap();
        let flags = answer["flags"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|flag| flag["now"]["source"] == "ledger");
        flags.map(|flag| flag["path"].as_str().unwrap().to_owned()).collect()
    }
}

fn prepare<'a>(args: &'a Args, repository: &str) -> Replay<'a> {
    let (outer, scratch) =
        (Environment::of_process(), Path::new(env!("CARGO_TARGET_TMPDIR")).join("migrations"));
    let root = scratch.join(repository);
    if !root.exists() {
        let given =
            args.from.iter().find_map(|pair| pair.strip_prefix(repository)?.strip_prefix('='));
        let source =
            given.map_or_else(|| format!("https://github.com/{repository}"), str::to_owned);
        let (cloner, root) = (Replay { args, environment: outer.clone() }, root.to_str().unwrap());
        cloner.git(&["clone", "--quiet", "--no-checkout", &source, root]);
        // With a remote, a file that it has since changed would count as behind.
        cloner.git(&["-C", root, "remote", "remove", "origin"]);
    }
    let environment =
        Environment::empty(&root).with("PATH", outer.var("PATH").unwrap()).with("HOME", &scratch);
    Replay { args, environment }
}

fn main() -> ExitCode {
    let args = Args::parse();
    let migrations: Vec<Migration> =
        serde_yaml::from_slice(&fs::read(&args.list).unwrap()).unwrap();
    let mut is_precise = true;
    for (is_structural, one, other) in [(false, "without", "with"), (true, "text", "structural")] {
        println!(
            "| Migration | Pattern | Changed | Flags {one} | Precision | Recall | Flags {other} | Precision | Recall |"
        );
        println!("| --- | --- |{}", " --: |".repeat(7));
        let mut totals = [Score::default(); 2];
        for migration in migrations.iter().filter(|one| one.code.is_empty() != is_structural) {
            let Migration { repository, commit, forbid, code, .. } = migration;
            let replay = prepare(&args, repository);
            let ways = if is_structural {
                [("--forbid", &forbid[..]), ("--forbid-code", code)]
            } else {
                [("", &[][..]), ("--forbid", forbid)]
            };
            let changed = replay.changed(migration);
            let flagged =
                ways.map(|(option, patterns)| replay.flagged(migration, option, patterns));
            let scores = flagged.each_ref().map(|flagged| Score::of(flagged, &changed));
            totals.iter_mut().zip(scores).for_each(|(total, score)| total.add(score));
            let patterns = ways
                .iter()
                .filter(|way| !way.1.is_empty())
                .map(|way| format!("`{}`", way.1.join("`, `")));
            let patterns = patterns.collect::<Vec<_>>().join(" or ");
            println!(
                "| {repository} {commit} | {patterns} | {} | {} | {} |",
                changed.len(),
                scores[0].cells(),
                scores[1].cells()
            );
            if args.verbose {
                flagged[1].difference(&changed).for_each(|file| eprintln!("  wrong: {file}"));
                changed.difference(&flagged[1]).for_each(|file| eprintln!("  missed: {file}"));
            }
        }
        println!(
            "| all | | {} | {} | {} |\n",
            totals[0].0[1],
            totals[0].cells(),
            totals[1].cells()
        );
        is_precise &= totals[1].0[0] == 0 || totals[1].precision() >= LEAST_PRECISION;
    }
    if is_precise { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
