//! Two clones give out the same numbers.

use super::{FILE, memory};
use crate::adr::{claude_writes, listed};
use crate::support::TestRepo;

/// Adds an active entry, and commits it.
fn decide(repo: &TestRepo, title: &str, options: &str) {
    let fields =
        format!("--category policy --context C --decision {title} --rationale R --consequences Q");
    let proposed = memory(repo, &format!("propose {title} {fields} {options} --json")).exits(0);
    memory(repo, &format!("approve {}", proposed.json()["decision"]["id"].as_str().unwrap()))
        .exits(0);
    repo.commit_all(title);
}

/// The default branch, whose DEC-001 governs mail, and a clone whose DEC-001 governs the web.
fn two_first_entries() -> (TestRepo, TestRepo) {
    let upstream = TestRepo::new();
    memory(&upstream, "init").exits(0);
    for path in ["mail/a.py", "mail/b.py", "web/a.py"] {
        upstream.write(path, "old\n");
    }
    upstream.commit_all("Start");
    let clone = upstream.cloned("clone", &[]);
    decide(&upstream, "Inline", "--scope mail/");
    decide(&clone, "Tokens", "--scope web/");
    (upstream, clone)
}

/// Merges the default branch, keeping the clone's entries and then the other side's.
fn merge_keeping_both(upstream: &TestRepo, clone: &TestRepo) {
    let (ours, theirs) = (clone.read(FILE), upstream.read(FILE));
    clone.run("git", ["merge", "origin/main"], b"").exits(1);
    clone.write(FILE, ours + &theirs[theirs.find("\n### ").unwrap()..]);
    clone.commit_all("Merge");
}

#[test]
fn each_entry_keeps_its_files_before_and_after_the_merge() {
    let (upstream, clone) = two_first_entries();
    decide(&upstream, "Queue", "--supersedes 1");
    upstream.commit("mail/a.py", "queued\n");
    clone.git(["fetch", "--quiet"]);
    assert_eq!(listed(&clone, "id"), ["DEC-001", "DEC-001+inline", "DEC-002"]);
    assert_eq!(listed(&clone, "status"), ["active", "superseded", "active"]);
    assert!(!clone.flagged().contains(&"web/a.py".to_owned()));
    assert!(
        clone.forewarn(["list"]).stderr.contains("origin/main has another record called DEC-001")
    );

    merge_keeping_both(&upstream, &clone);
    for remote_is_known in [true, false] {
        if !remote_is_known {
            clone.git(["remote", "remove", "origin"]);
        }
        assert_eq!(listed(&clone, "status"), ["active", "superseded", "active"]);
        assert_eq!(clone.flagged(), ["mail/b.py"]);
    }
}

#[test]
fn an_agent_hears_of_the_entry_that_governs_its_file_and_not_of_the_namesake() {
    let (_upstream, clone) = two_first_entries();
    clone.git(["fetch", "--quiet"]);
    let told = claude_writes(&clone, "PreToolUse", "mail/a.py").to_string();
    assert!(told.contains("[per DEC-001+inline]") && !told.contains("Tokens"), "{told}");
}

#[test]
fn reversals_with_one_number_keep_their_fixes_and_validations() {
    let (upstream, clone) = two_first_entries();
    decide(&clone, "Cookies", "--supersedes 1");
    decide(&upstream, "Queue", "--supersedes 1");
    upstream.commit("mail/a.py", "queued\n");
    upstream.forewarn(["validate", "DEC-002", "mail/b.py"]).exits(0);
    upstream.commit_all("Validate");
    clone.git(["fetch", "--quiet"]);
    merge_keeping_both(&upstream, &clone);
    assert_eq!(listed(&clone, "text"), ["Tokens", "Inline", "Cookies", "Queue"]);
    assert_eq!(clone.flagged(), ["web/a.py"]);
}

#[test]
fn renumbering_a_reversal_does_not_flag_a_fixed_file_again() {
    let (upstream, _) = two_first_entries();
    decide(&upstream, "Queue", "--supersedes 1");
    upstream.commit("mail/a.py", "queued\n");
    upstream.commit(FILE, &upstream.read(FILE).replace("DEC-002", "DEC-009"));
    assert_eq!(upstream.flagged(), ["mail/b.py"]);
}

#[test]
fn an_entry_that_a_branch_rewords_is_still_one_entry() {
    let (upstream, _) = two_first_entries();
    let branch = upstream.worktree("side");
    branch.commit(
        FILE,
        &branch.read(FILE).replace("**Decision:** Inline", "**Decision:** Inline, always"),
    );
    assert_eq!(listed(&branch, "text"), ["Inline, always"]);
}
