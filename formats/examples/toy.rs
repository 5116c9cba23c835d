//! A whole format in one file. `RULES.txt` has a rule on each line:
//!
//! ```text
//! ID | SCOPE | RULE | ID OF THE RULE THAT IT REPLACES
//! ```
//!
//! `cargo run -p forewarn-formats --example toy` builds a repository in which one rule is
//! reversed, and prints the flag that this raises.

use std::error::Error;
use std::fs;

use forewarn_core::format::{Format, Formats, Search, SourceFile};
use forewarn_core::staleness::Selection;
use forewarn_core::{
    Checkout, Decision, DecisionId, Environment, Location, Records, RepoPath, Result, Scope,
    Source, View, text,
};

const FILE: &str = "RULES.txt";

struct Toy;

impl Format for Toy {
    fn name(&self) -> &'static str {
        "toy"
    }

    fn description(&self) -> &'static str {
        "A rule on each line of `RULES.txt`."
    }

    fn find(&self, _search: &Search<'_>) -> Result<Vec<RepoPath>> {
        Ok(vec![RepoPath::new(FILE)])
    }

    fn parse(&self, files: &[SourceFile]) -> Records {
        let mut records = Records::default();
        for file in files {
            for (line, number) in text::decode(&file.bytes).lines().zip(1..) {
                let cells: Vec<&str> = line.split('|').map(str::trim).collect();
                let [id, scope, rule, replaced @ ..] = &cells[..] else { continue };
                records.decisions.push(Decision {
                    scope: Scope::new([*scope]),
                    supersedes: replaced.iter().copied().map(DecisionId::new).collect(),
                    // The engine reads this file's past to learn which commit added the rule.
                    location: Some(Location { file: file.path.to_string(), line: Some(number) }),
                    ..Decision::new(Source::Format(&Toy), *id, *rule)
                });
            }
        }
        records
    }
}

fn flags() -> Result<Vec<String>, Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    let root = folder.path();
    let path = Environment::of_process().var("PATH").unwrap_or_default().to_owned();
    let environment = Environment::empty(root)
        .with("PATH", path)
        .with_formats(Formats { list: &[&Toy], version: "1" });
    let git = |args: &str| environment.command("git").args(args.split(' ')).output();
    git("init")?;
    let old = "R1 | src/ | Sessions use JWT\n";
    let both = format!("{old}R2 | src/ | Sessions use cookies | R1\n");
    let commits =
        [(FILE, old), ("src/login.ts", "jwt"), (FILE, &both), ("src/logout.ts", "cookie")];
    fs::create_dir(root.join("src"))?;
    for (day, (file, content)) in (1..).zip(commits) {
        fs::write(root.join(file), content)?;
        git("add .")?;
        git(&format!(
            "-c user.name=A -c user.email=a@example.com commit -m Work --date=2025-01-0{day}T12:00:00Z"
        ))?;
    }

    let report =
        Checkout::discover(root, &environment, View::COMMAND)?.stale(&Selection::default())?;
    Ok(report.flags.iter().map(|flag| format!("{} predates {}", flag.path, flag.now.id)).collect())
}

#[expect(clippy::print_stdout, reason = "an example shows its result")]
fn main() -> Result<(), Box<dyn Error>> {
    println!("{}", flags()?.join("\n"));
    Ok(())
}

#[test]
fn only_the_file_from_before_the_reversal_is_flagged() {
    assert_eq!(flags().unwrap(), ["src/login.ts predates R2"]);
}
