//! Histories and ledgers made from a seed.

use std::fmt::Write as _;
use std::fs;
use std::io::{BufWriter, Write};
use std::process::Stdio;

use fastrand::Rng;
use jiff::Timestamp;

use crate::workload::Workload;

const LEDGER: &str = ".trailstone/decisions.yml";
/// The last commit is made at the start of 2026, and one is made each half hour.
const END: i64 = 1_767_225_600;
const SECONDS_PER_COMMIT: i64 = 1800;
const WORDS: [&str; 12] = [
    "sessions", "retries", "invoices", "cursors", "queues", "tokens", "exports", "locks",
    "schemas", "caches", "uploads", "alerts",
];

#[derive(Clone, Copy)]
pub struct Shape {
    pub files: usize,
    pub commits: usize,
    pub decisions: usize,
    pub reversals: usize,
    /// The reversals are spread evenly over this many of the last commits.
    pub spread: usize,
    pub sources: &'static [&'static str],
}

struct Ledger<'a> {
    rng: Rng,
    files: &'a [String],
    text: String,
    rows: usize,
    /// The id and scope of each decision that can still be reversed.
    in_force: Vec<(String, String)>,
}

impl<'a> Ledger<'a> {
    fn new(files: &'a [String], seed: u64) -> Self {
        Self {
            rng: Rng::with_seed(seed),
            files,
            text: String::new(),
            rows: 0,
            in_force: Vec::new(),
        }
    }

    fn id(&mut self, prefix: char) -> String {
        self.rows += 1;
        format!("{prefix}_{:03x}{:05x}", self.rng.u16(..0x1000), self.rows)
    }

    /// Appends a decision: a quarter have a glob, a quarter a file, and the rest a folder.
    fn decide(&mut self, second: i64) {
        // The last tenth of the files stays ungoverned.
        let file = &self.files[self.rng.usize(..self.files.len() * 9 / 10)];
        let scope = match (self.rows % 4, file.rsplit_once('/')) {
            (0, Some((folder, name))) => {
                format!("{folder}/**/*.{}", name.rsplit('.').next().unwrap())
            }
            (2 | 3, Some((folder, _))) => format!("{folder}/"),
            _ => file.clone(),
        };
        let id = self.append(&scope, second, "");
        self.in_force.push((id, scope));
    }

    /// Appends a reversal, and for every other one a validation of one file's worth of its work.
    fn reverse(&mut self, second: i64) {
        let broad: Vec<_> = (0..self.in_force.len())
            .filter(|at| self.in_force[*at].1.contains('*') || self.in_force[*at].1.ends_with('/'))
            .collect();
        let (old, scope) = self.in_force.swap_remove(broad[self.rng.usize(..broad.len())]);
        let new = self.append(&scope, second, &format!("  supersedes: {old}\n"));
        let folder = scope.split('*').next().unwrap();
        if let Some(file) =
            self.files.iter().find(|file| file.starts_with(folder)).filter(|_| self.rng.bool())
        {
            let (id, at) = (self.id('v'), Timestamp::from_second(second).unwrap());
            write!(self.text, "- id: {id}\n  kind: validation\n  decisionId: {new}\n  scope: [{file:?}]\n  at: {at}\n  by: Author 0\n  # end {id}\n").unwrap();
        }
    }

    fn append(&mut self, scope: &str, second: i64, link: &str) -> String {
        let (id, at) = (self.id('d'), Timestamp::from_second(second).unwrap());
        let (rule, why) = (words(&mut self.rng, 8), words(&mut self.rng, 10));
        let rows = self.rows;
        write!(self.text, "- id: {id}\n  decision: Rule {rows} on {rule}\n  why: {why}\n  scope: [{scope:?}]\n  at: {at}\n  by: Author 0\n{link}  # end {id}\n").unwrap();
        id
    }
}

fn words(rng: &mut Rng, count: usize) -> String {
    (0..count).map(|_| WORDS[rng.usize(..WORDS.len())]).collect::<Vec<_>>().join(" ")
}

/// Whether one of `count` events, spread evenly over `steps`, falls on `step`; and how many do.
fn due(step: usize, steps: usize, count: usize) -> usize {
    ((step + 1) * count).div_ceil(steps) - (step * count).div_ceil(steps)
}

/// Commits by five authors that change one to three files each. One in twenty is a merged side
/// commit, one in ten has a `Why:`, and one in a hundred opens a commitment.
pub fn history(workload: &Workload, shape: &Shape, seed: u64) {
    let name = |number: usize| {
        format!(
            "src/area{:02}/module{:02}/file{:02}.ts",
            number / 1000,
            number / 25 % 40,
            number % 25
        )
    };
    let files: Vec<_> = (0..shape.files).map(name).collect();
    let (mut rng, mut ledger) = (Rng::with_seed(seed), Ledger::new(&files, seed));
    let mut import = workload
        .environment
        .command("git")
        .args(["fast-import", "--quiet"])
        .stdin(Stdio::piped())
        .spawn()
        .unwrap();
    let mut stream = BufWriter::new(import.stdin.take().unwrap());
    let mut changes: Vec<_> = files.iter().map(|file| (file.clone(), source(file, 0))).collect();
    let is_side = |number: usize| number % 20 == 10;

    for number in 0..shape.commits {
        let second = END - i64::try_from(shape.commits - number).unwrap() * SECONDS_PER_COMMIT;
        let rows_before = ledger.rows;
        // Decisions come in at most 500 batches.
        let batch = shape.commits.div_ceil(500).max(2);
        if number % batch == 1 {
            (0..due(number / batch, shape.commits / batch, shape.decisions - shape.reversals))
                .for_each(|_| ledger.decide(second));
        }
        if let Some(step) = number.checked_sub(shape.commits - shape.spread) {
            (0..due(step, shape.spread, shape.reversals)).for_each(|_| ledger.reverse(second));
        }
        if ledger.rows > rows_before {
            changes.push((LEDGER.to_owned(), ledger.text.clone()));
        }
        if number == 1 {
            changes.extend(other_sources(shape, &files, &mut rng));
        }
        let touched: Vec<_> =
            (0..rng.usize(1..4)).map(|_| &files[rng.usize(..files.len())]).collect();
        // A merge brings in what the side commit changed, and nothing of its own.
        let is_merge = number > 0 && is_side(number - 1);
        changes.extend(
            touched
                .iter()
                .filter(|_| !is_merge)
                .map(|file| ((*file).clone(), source(file, number))),
        );

        let mut message = format!("Work on {}\n\n{}\n", words(&mut rng, 3), words(&mut rng, 20));
        if number % 10 == 3 {
            writeln!(message, "\nWhy: {}", words(&mut rng, 10)).unwrap();
        }
        if number % 100 == 3 {
            writeln!(
                message,
                "Commitment: rule-{number}\nType: decision\nScope: {0}\nCaused: {0}",
                touched[0]
            )
            .unwrap();
        }
        let (author, branch) = (rng.u8(..5), if is_side(number) { "side" } else { "main" });
        let signature = format!("Author {author} <author{author}@example.com> {second} +0000");
        write!(stream, "commit refs/heads/{branch}\nmark :{}\nauthor {signature}\ncommitter {signature}\ndata {}\n{message}", number + 1, message.len()).unwrap();
        if is_side(number) {
            writeln!(stream, "from :{number}").unwrap();
        } else if is_merge {
            writeln!(stream, "merge :{number}").unwrap();
        }
        for (path, content) in &changes {
            write!(stream, "M 100644 inline {path}\ndata {}\n{content}\n", content.len()).unwrap();
        }
        if !is_side(number) {
            changes.clear();
        }
    }
    drop(stream);
    assert!(import.wait().unwrap().success());
}

fn source(file: &str, version: usize) -> String {
    (0..30).fold(format!("// {file}\nexport const version = {version};\n"), |mut text, line| {
        writeln!(text, "export function step{line}(input: number) {{ return input + {line}; }}")
            .unwrap();
        text
    })
}

fn other_sources(shape: &Shape, files: &[String], rng: &mut Rng) -> Vec<(String, String)> {
    let mut added =
        vec![(".trailstone/forewarn.yml".to_owned(), format!("sources: {:?}\n", shape.sources))];
    let governed = &files[..files.len() * 9 / 10];
    for number in (1..=500).filter(|_| shape.sources.contains(&"adr")) {
        let scope = if number % 5 == 0 {
            format!("scope: [{}]\n", governed[rng.usize(..governed.len())])
        } else {
            String::new()
        };
        let [title, context, decision] = [5, 150, 60].map(|count| words(rng, count));
        let text = format!(
            "---\nstatus: accepted\n{scope}---\n# {title}\n\n## Context\n\n{context}\n\n## Decision\n\n{decision}\n"
        );
        added.push((format!("docs/adr/{number:04}-record.md"), text));
    }
    if shape.sources.contains(&"trail-log") {
        let mut log = "# Trail log\n".to_owned();
        while log.len() < 5 << 20 {
            let target = if rng.u8(..10) == 0 {
                governed[rng.usize(..governed.len())].clone()
            } else {
                words(rng, 4)
            };
            let [outcome, decision, action] = [8, 30, 200].map(|count| words(rng, count));
            let fields = format!(
                "- target: {target}\n- agent: model\n- skill: improve\n- outcome: {outcome}\n"
            );
            write!(log, "\n## 2025-06-01 — run-{}\n\n{fields}\n### Decision\n\n[!DECISION] {decision}\n\n### Action\n\n{action}\n", log.len()).unwrap();
        }
        added.push(("trail/log.md".to_owned(), log));
    }
    added
}

/// Commits a ledger on top of a real history, with reversals dated across its last commits.
pub fn add_ledger(workload: &Workload, shape: &Shape, seed: u64) {
    let files: Vec<_> =
        workload.git(&["ls-files", "-z"]).split_terminator('\0').map(str::to_owned).collect();
    let log = workload.git(&["log", "--format=%ct", &format!("--max-count={}", shape.spread)]);
    let dates: Vec<i64> = log.lines().rev().map(|line| line.parse().unwrap()).collect();
    let mut ledger = Ledger::new(&files, seed);
    (shape.reversals..shape.decisions).for_each(|_| ledger.decide(dates[0] - 1));
    (0..shape.reversals)
        .for_each(|number| ledger.reverse(dates[number * dates.len() / shape.reversals]));
    fs::create_dir_all(workload.root.join(".trailstone")).unwrap();
    fs::write(workload.root.join(LEDGER), ledger.text).unwrap();
    workload.git(&["add", "--force", LEDGER]);
    workload.git(&["commit", "--quiet", "-m", "Add a ledger"]);
}
