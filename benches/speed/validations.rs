//! Workloads that are mostly validations. Each has a twin of ten times the size, which must cost
//! about ten times as much.

use std::fmt::Write as _;
use std::io::{BufWriter, Write};
use std::process::Stdio;

use jiff::Timestamp;

use crate::workload::Workload;

const START: i64 = 1_750_000_000;

/// One reversal over `files`, and then `commits` that each add some of the `rows`.
#[derive(Clone, Copy)]
pub struct Validations {
    pub files: usize,
    pub commits: usize,
    pub rows: usize,
    pub paths_per_row: usize,
}

impl Validations {
    pub const MANY_ROWS: Self = Self { files: 520, commits: 300, rows: 500, paths_per_row: 1 };
    pub const MANY_PATHS: Self = Self { files: 5000, commits: 2, rows: 18, paths_per_row: 100 };

    pub fn tenfold(self) -> Self {
        Self { files: self.files * 10, commits: self.commits * 10, rows: self.rows * 10, ..self }
    }

    pub fn generate(self, workload: &Workload) {
        let mut git = workload.environment.command("git");
        let mut import =
            git.args(["fast-import", "--quiet"]).stdin(Stdio::piped()).spawn().unwrap();
        let (mut stream, mut second) = (BufWriter::new(import.stdin.take().unwrap()), START);
        let mut commit = |changes: &mut dyn Iterator<Item = (&str, &str)>| {
            second += 60;
            let author = format!("Author 0 <author0@example.com> {second} +0000");
            writeln!(stream, "commit refs/heads/main\ncommitter {author}\ndata 4\nWork").unwrap();
            for (path, text) in changes {
                writeln!(stream, "M 100644 inline {path}\ndata {}\n{text}", text.len()).unwrap();
            }
            Timestamp::from_second(second + 1).unwrap()
        };
        let files: Vec<_> =
            (0..self.files).map(|n| format!("src/module{}/file{n}.ts", n / 50)).collect();
        let all = files.iter().map(String::as_str).chain(["lib/calm.ts", "README.md"]);
        let mut at = commit(&mut all.map(|path| (path, path)));
        let mut ledger = String::new();
        let rules =
            [("d_0", "lib/", ""), ("d_1", "src/", ""), ("d_2", "src/", "  supersedes: d_1\n")];
        for (id, scope, link) in rules {
            let fields =
                format!("decision: Rule {id}\n  scope: [{scope:?}]\n  at: {at}\n  by: Author 0");
            writeln!(ledger, "- id: {id}\n  {fields}\n{link}  # end {id}").unwrap();
        }
        let mut rows = files.chunks(self.paths_per_row).take(self.rows).enumerate();
        for number in 0..=self.commits {
            let due = |number: usize| number * self.rows / self.commits;
            for (row, paths) in rows.by_ref().take(due(number) - due(number.saturating_sub(1))) {
                let fields =
                    format!("decisionId: d_2\n  scope: {paths:?}\n  at: {at}\n  by: Author 0");
                writeln!(ledger, "- id: v_{row}\n  kind: validation\n  {fields}\n  # end v_{row}")
                    .unwrap();
            }
            at = commit(&mut [(".trailstone/decisions.yml", ledger.as_str())].into_iter());
        }
        drop(stream);
        assert!(import.wait().unwrap().success());
    }
}
