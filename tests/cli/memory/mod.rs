//! The decision memory, its session logs and the stop triggers.

mod clones;
mod entries;
mod sessions;
mod triggers;

use crate::drift_and_journal::run;
use crate::support::{Run, TestRepo};

const FILE: &str = "docs/DECISION_MEMORY.md";

/// Runs `forewarn memory` with arguments as a shell would split them.
fn memory(repo: &TestRepo, arguments: &str) -> Run {
    run(repo, &format!("memory {arguments}"))
}

#[track_caller]
fn propose(repo: &TestRepo, arguments: &str) -> String {
    let fields = "--category pattern --context C --decision D --rationale R --consequences Q";
    let answer = memory(repo, &format!("propose {arguments} {fields} --json")).exits(0).json();
    answer["decision"]["id"].as_str().unwrap().to_owned()
}

/// What `work` gives when eight threads do it at once, sorted.
fn at_once(work: impl Fn(usize) -> String + Sync) -> Vec<String> {
    let work = &work;
    let mut results: Vec<String> = std::thread::scope(|scope| {
        let threads: Vec<_> = (0..8).map(|index| scope.spawn(move || work(index))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    });
    results.sort();
    results
}

#[test]
fn init_is_safe_to_repeat_and_turns_no_trigger_on() {
    let repo = TestRepo::new();
    repo.write("CLAUDE.md", "Own rules\n");
    repo.write(".trailstone/forewarn.yml", "# ours\nsources: [adr]\n");
    assert!(memory(&repo, "init").exits(0).stdout.contains("rm -rf"));
    let settings = repo.checkout().settings().clone();
    assert_eq!(
        settings.sources.iter().map(|one| one.name()).collect::<Vec<_>>(),
        ["adr", "decision-memory"]
    );
    assert!(settings.stop_triggers.is_empty() && !settings.session_log);
    assert!(repo.root.join("docs/sessions").is_dir());
    assert!(repo.read("CLAUDE.md").starts_with("Own rules\n"));
    for rules in ["CLAUDE.md", "AGENTS.md"] {
        assert!(repo.read(rules).contains("[per DEC-nnn]"), "{rules}");
    }
    repo.commit_all("Set up");
    memory(&repo, "check").exits(0);
    memory(&repo, "init").exits(0);
    assert_eq!(repo.git(["status", "--porcelain"]), "");
}

#[test]
fn a_stop_trigger_outranks_the_score() {
    let repo = TestRepo::new();
    insta::assert_snapshot!(memory(&repo, "confidence 90 SECURITY irreversible"), @r"
    🟠 UNCERTAIN (45%): lay out options for your user to pick from
      90, -25 irreversible, -20 security
    [exit 0]
    ");
    assert_eq!(memory(&repo, "confidence 99 --trigger --json").json()["level"], "UNCLEAR");
    memory(&repo, "confidence 101").exits(2);
}
