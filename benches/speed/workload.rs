//! The repositories that are timed.

use std::fs;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use forewarn_core::Environment;

use crate::generate::{self, Shape};
use crate::measure::run;
use crate::validations::Validations;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Name {
    Usual,
    Large,
    /// The repository given with --real, and a ledger added to it
    Real,
    /// `usual` with ten times the ledger
    UsualTenfold,
    /// `large` with ten times the ledger
    LargeTenfold,
    /// `large` with its reversals spread over the last 40,000 commits
    Deep,
    /// `large` with hooks that read commit trailers
    Trailers,
    /// `usual` with 500 ADRs and a 5 MB trail log that hooks read
    Formats,
    /// 30,000 source files under 20 patterns, beside ripgrep
    Patterns,
    /// `usual` with 30 rule files
    RuleFiles,
    /// `usual` with 1,000 row files
    RowFiles,
    /// 200,000 files, 10,000 decisions and 5,000 validations
    Huge,
    /// A tenth of `huge`
    HugeTenth,
    /// 500 validations, added by 300 commits
    ManyRows,
    /// Ten times `many-rows`
    ManyRowsTenfold,
    /// 5,000 governed files, of which 1,800 are validated by name
    ManyPaths,
    /// Ten times `many-paths`
    ManyPathsTenfold,
}

impl Name {
    pub fn label(self) -> String {
        self.to_possible_value().unwrap().get_name().to_owned()
    }

    /// Which of each pair of targets a call is held to here, if either.
    pub fn column_for(self, call: &str) -> Option<usize> {
        let is_warm_hook = call.starts_with("hook, warm");
        match self {
            Self::Usual => Some(0),
            Self::Large | Self::Real => Some(1),
            Self::Formats | Self::RuleFiles | Self::RowFiles | Self::Huge | Self::HugeTenth => {
                is_warm_hook.then_some(1)
            }
            Self::Trailers => (is_warm_hook || call.starts_with("hook: after")).then_some(1),
            _ => None,
        }
    }

    /// How many floors a warm hook may take, where a feature has a limit of its own.
    pub fn warm_limit(self) -> Option<f64> {
        match self {
            Self::Formats | Self::RowFiles => Some(4.0),
            Self::RuleFiles => Some(2.5),
            _ => None,
        }
    }

    fn validations(self) -> Option<Validations> {
        match self {
            Self::ManyRows => Some(Validations::MANY_ROWS),
            Self::ManyRowsTenfold => Some(Validations::MANY_ROWS.tenfold()),
            Self::ManyPaths => Some(Validations::MANY_PATHS),
            Self::ManyPathsTenfold => Some(Validations::MANY_PATHS.tenfold()),
            _ => None,
        }
    }

    fn shape(self) -> Shape {
        let usual = Shape {
            files: 500,
            commits: 1000,
            decisions: 40,
            reversals: 3,
            spread: 500,
            validations: 0,
            sources: &[],
        };
        let large = Shape {
            files: 30_000,
            commits: 50_000,
            decisions: 1000,
            reversals: 20,
            spread: 5000,
            validations: 0,
            sources: &[],
        };
        match self {
            Self::Large | Self::Real | Self::Patterns => large,
            Self::UsualTenfold => Shape { decisions: 400, reversals: 30, ..usual },
            Self::LargeTenfold => Shape { decisions: 10_000, reversals: 200, ..large },
            Self::Deep => Shape { spread: 40_000, ..large },
            Self::Trailers => Shape { sources: &["trailers"], ..large },
            Self::RuleFiles => Shape { sources: &["rule-files"], ..usual },
            Self::Huge => Shape {
                files: 200_000,
                decisions: 10_000,
                reversals: 200,
                validations: 5000,
                ..large
            },
            Self::HugeTenth => {
                Shape { files: 20_000, commits: 5000, validations: 500, spread: 500, ..large }
            }
            Self::Formats => Shape { sources: &["adr", "trail-log"], ..usual },
            _ => usual,
        }
    }
}

pub struct Workload {
    pub name: Name,
    pub root: PathBuf,
    /// The same history, with no `.trailstone/`.
    pub not_opted_in: PathBuf,
    pub environment: Environment,
}

impl Workload {
    /// Builds the repository once per seed, and puts it back as it was built.
    pub fn prepare(
        name: Name,
        seed: u64,
        real: Option<&str>,
        outer: &Environment,
        scratch: &Path,
    ) -> Self {
        let folder = scratch.join(format!("{}-{seed}", name.label()));
        let environment = Environment::empty(folder.join("repo"))
            .with_formats(forewarn_formats::FORMATS)
            .with("PATH", outer.var("PATH").unwrap())
            .with("HOME", &folder)
            .with("GIT_CONFIG_NOSYSTEM", "1")
            .with("FOREWARN_FETCH", "0")
            // A hook that gave up early would look fast.
            .with("FOREWARN_DEADLINE_MS", "600000");
        let workload = Self {
            name,
            root: folder.join("repo"),
            not_opted_in: folder.join("plain"),
            environment,
        };
        if !workload.not_opted_in.exists() {
            eprintln!("building {}", folder.display());
            fs::remove_dir_all(&folder).ok();
            fs::create_dir_all(&workload.root).unwrap();
            let config = "[user]\nname = Author 0\nemail = author0@example.com\n[gc]\nauto = 0\n[maintenance]\nauto = false\n";
            fs::write(folder.join(".gitconfig"), config).unwrap();
            workload.build(seed, real.filter(|_| name == Name::Real));
        }
        workload.git(&["reset", "--quiet", "--hard", "built"]);
        workload.git(&["clean", "--quiet", "-dfx"]);
        workload.git(&["prune", "--expire=now"]);
        fs::remove_dir_all(workload.root.join(".git/forewarn")).ok();
        workload
    }

    fn build(&self, seed: u64, real: Option<&str>) {
        assert!(real.is_some() || self.name != Name::Real, "the workload `real` needs --real URL");
        if let Some(url) = real {
            self.git(&["clone", "--quiet", "--single-branch", url, "."]);
            self.git(&["checkout", "--quiet", "-B", "main"]);
            self.git(&["remote", "remove", "origin"]);
            generate::add_ledger(self, &self.name.shape(), seed);
        } else if self.name == Name::Patterns {
            self.git(&["init", "--quiet", "--initial-branch=main"]);
            crate::patterns::build(self, seed);
        } else {
            self.git(&["init", "--quiet", "--initial-branch=main"]);
            match self.name.validations() {
                Some(validations) => validations.generate(self),
                None => generate::history(self, &self.name.shape(), seed),
            }
            self.git(&["repack", "-adfq"]);
            self.git(&["reset", "--quiet", "--hard"]);
            if self.name == Name::RowFiles {
                self.add_row_files();
            }
        }
        self.git(&["tag", "built"]);
        self.git(&["pack-refs", "--all"]);
        let plain = self.not_opted_in.to_str().unwrap();
        self.git(&["clone", "--quiet", "--no-checkout", ".", plain]);
        self.git(&["-C", plain, "remote", "remove", "origin"]);
        let before_the_ledger = if real.is_some() {
            "main~".to_owned()
        } else {
            self.git(&["rev-list", "--max-parents=0", "main"])
        };
        self.git(&["-C", plain, "update-ref", "refs/heads/main", before_the_ledger.trim()]);
    }

    fn add_row_files(&self) {
        let folder = self.root.join(forewarn_core::ledger::ROW_FOLDER);
        fs::create_dir_all(&folder).unwrap();
        for number in 0..1000 {
            let id = format!("d_f{number:07x}");
            let row = format!(
                "- id: {id}\n  decision: Branch rule {number}\n  scope: [\"docs/{number}/\"]\n  \
                 at: 2024-01-01T00:00:00.000Z\n  by: Author 0\n  # end {id}\n"
            );
            fs::write(folder.join(format!("{id}.yml")), row).unwrap();
        }
        self.git(&["add", "--all"]);
        self.git(&["commit", "--quiet", "-m", "Add row files"]);
    }

    pub fn git(&self, args: &[&str]) -> String {
        run(self.environment.command("git").args(args), b"")
    }
}
