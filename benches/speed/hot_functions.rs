//! Listing the functions that hooks run, which `shims/build.rs` has the linker put together.

use std::collections::BTreeMap;
use std::fs;

use crate::calls::{Call, State};
use crate::measure::Bench;

/// By each function's symbol, the number of calls that ran it.
#[derive(Default)]
pub struct HotFunctions(BTreeMap<String, usize>);

impl HotFunctions {
    pub fn record(&mut self, bench: &Bench, calls: &[Call<'_>]) {
        let is_quick = |call: &&Call<'_>| {
            matches!(call.state, State::Warm | State::AfterCommit | State::AfterPull)
                && ["hook", "event"].iter().any(|start| call.name.starts_with(start))
        };
        let folder = bench.workload.root.join(".git/callgrind");
        bench.let_files_settle();
        for call in calls.iter().filter(is_quick) {
            fs::create_dir_all(&folder).unwrap();
            bench.run_under(
                call,
                &[
                    "valgrind",
                    "--quiet",
                    "--tool=callgrind",
                    "--demangle=no",
                    "--compress-strings=no",
                    "--trace-children=yes",
                    "--trace-children-skip=*/git",
                    "--callgrind-out-file=.git/callgrind/%p",
                ],
            );
            let reports = fs::read_dir(&folder).unwrap();
            let text: String =
                reports.map(|file| fs::read_to_string(file.unwrap().path()).unwrap()).collect();
            let symbols = text.lines().filter_map(|line| line.strip_prefix("fn="));
            let mut names: Vec<_> = symbols.filter_map(without_hashes).collect();
            names.sort_unstable();
            names.dedup();
            for name in names {
                *self.0.entry(name).or_default() += 1;
            }
            fs::remove_dir_all(&folder).unwrap();
        }
    }

    /// What most calls run comes first.
    pub fn save(self) {
        let most = self.0.values().copied().max().expect("no call ran a Rust function");
        let mut names: Vec<_> = self.0.into_iter().collect();
        names.sort_by_key(|(_, calls)| *calls * 3 < most);
        let lines: String = names.into_iter().flat_map(|(name, _)| [name, "\n".into()]).collect();
        fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/shims/hot-functions.txt"), lines).unwrap();
    }
}

/// A symbol's hashes change with every version of the compiler and of each crate.
fn without_hashes(symbol: &str) -> Option<String> {
    let symbol = symbol.split('\'').next()?;
    if symbol.starts_with("_ZN") {
        return symbol.rsplit_once("17h").map(|(name, _)| format!("{name}17h*"));
    }
    // The standard library's own symbols name each crate as `Cs`, a hash and `_`.
    let mut parts = symbol.strip_prefix("_R")?.split("Cs");
    let start = format!("_R{}", parts.next()?);
    Some(parts.fold(start, |name, part| {
        format!("{name}Cs*{}", part.find('_').map_or("", |end| &part[end..]))
    }))
}
