//! ADRs, from finding them to interrupting an edit.

mod finding;
mod related;

use serde_json::{Value, json};

use crate::support::TestRepo;

/// The `field` of each decision that `list --all` shows.
pub fn listed(repo: &TestRepo, field: &str) -> Vec<String> {
    let answer = repo.forewarn(["list", "--all", "--json"]).exits(0).json();
    let mut decisions = answer["decisions"].as_array().unwrap().clone();
    decisions.sort_by_key(|one| one["id"].to_string());
    decisions.iter().map(|one| one[field].as_str().unwrap().to_owned()).collect()
}

/// Claude Code's hook, called for one tool. Returns its `hookSpecificOutput`.
pub fn claude_hook(repo: &TestRepo, event: &str, tool: &str, input: &Value) -> Value {
    let payload = json!({
        "session_id": "one", "transcript_path": repo.home.join(".claude/projects/p/one.jsonl"),
        "cwd": repo.root, "permission_mode": "default", "hook_event_name": event,
        "tool_name": tool, "tool_input": input, "tool_response": {},
        "tool_use_id": format!("toolu_{}", repo.environment().now().as_second()),
    });
    let run = repo.run("forewarn-claude-code", [""; 0], payload.to_string().as_bytes()).exits(0);
    serde_json::from_str::<Value>(&run.stdout).unwrap_or_default()["hookSpecificOutput"].clone()
}

pub fn claude_writes(repo: &TestRepo, event: &str, path: &str) -> Value {
    claude_hook(repo, event, "Write", &json!({"file_path": repo.root.join(path), "content": "new"}))
}

const POLL: &str = "# 3. Poll for jobs\n\nDate: 04/02/2025\n\n## Status\n\nAccepted\n";

#[test]
fn customary_and_configured_folders_are_read_before_any_init() {
    let repo = TestRepo::new();
    repo.write(".adr-dir", "notes/why\r\n");
    let packages =
        "project:\n  adrFolder: ./log\n  packages:\n  - {name: web, adrFolder: ./web/adr}\n";
    repo.write(".log4brains.yml", packages);
    for path in [
        "doc/adr/0001-a.md",
        "docs/decisions/ui/0002-b.md",
        "notes/why/0003-c.md",
        "log/20260131-d.md",
        "web/adr/20260131-e.md",
        ".archgate/adrs/ARCH-001-f.md",
        "tests/fixtures/docs/adr/0008-fixture.md",
        "doc/adr/README.md",
        "ADR/0004-h.md",
        "docs/architecture/adr-005-i.md",
        "docs/architecture/01-chapter.md",
        ".ank/entities/TASK-123456789012.md",
    ] {
        repo.write(path, "# Title\n");
    }
    let before = repo.git(["status", "--porcelain", "--untracked-files=all"]);
    assert_eq!(
        listed(&repo, "id"),
        ["0001", "0002", "0003", "0004", "20260131-d", "ARCH-001", "adr-005", "web/20260131-e"]
    );
    assert_eq!(repo.git(["status", "--porcelain", "--untracked-files=all"]), before);

    repo.write("rfc/0009-g.md", "# Title\n");
    repo.write(".trailstone/forewarn.yml", "adr_folders: [rfc/]\n");
    assert!(listed(&repo, "id").contains(&"0009".to_owned()));
}

#[cfg(unix)]
#[test]
fn nothing_outside_the_repository_is_read() {
    let repo = TestRepo::new();
    let outside = repo.at(repo.sibling("outside"));
    outside.write("0001-secret.md", "# Secret\n");
    repo.write(".adr-dir", "../outside\n");
    repo.write("docs/adr/0002-own.md", "# Own\n");
    let link = |target: &str, path: &str| {
        std::os::unix::fs::symlink(outside.root.join(target), repo.root.join(path))
    };
    link("", "adr").unwrap();
    link("0001-secret.md", "docs/adr/0003-link.md").unwrap();
    link("0001-secret.md", ".log4brains.yml").unwrap();
    assert_eq!(listed(&repo, "text"), ["Own"]);
}

#[test]
fn one_bad_file_costs_that_file_and_is_named() {
    let repo = TestRepo::new();
    repo.write("docs/adr/0001-binary.md", b"\x89PNG\0\0");
    repo.write("docs/adr/0003-poll.md", POLL);
    assert_eq!(listed(&repo, "id"), ["0003"]);
    assert!(repo.forewarn(["list"]).stderr.contains("docs/adr/0001-binary.md:1"));
}

fn polling_workers() -> TestRepo {
    let repo = TestRepo::new();
    repo.write("docs/adr/0003-poll.md", POLL);
    repo.write("worker/a.py", "poll()\n");
    repo.write("worker/b.py", "poll(2)\n");
    repo.write("web/c.py", "serve()\n");
    repo.write(".trailstone/forewarn.yml", "sources: [adr]\nscopes: {adr: {'0003': [worker/]}}\n");
    repo.commit_all("Poll");
    repo
}

#[test]
fn a_superseded_record_flags_its_files_and_interrupts_an_edit() {
    let repo = polling_workers();
    let proposal =
        "---\nstatus: proposed\ndate: 2020-01-01\nsupersedes: [\"0003\"]\n---\n# Push jobs\n";
    repo.commit("docs/adr/0009-push.md", proposal);
    repo.commit("worker/b.py", "poll(3)\n");
    assert_eq!(repo.flagged(), [""; 0]);

    repo.commit("docs/adr/0009-push.md", &proposal.replace("proposed", "accepted"));
    assert_eq!(repo.flagged(), ["worker/a.py", "worker/b.py"]);
    repo.commit("worker/a.py", "push()\n");
    assert_eq!(repo.flagged(), ["worker/b.py"]);

    let answer = claude_writes(&repo, "PreToolUse", "worker/b.py");
    assert_eq!(answer["permissionDecision"], "deny");
    let reason = answer["permissionDecisionReason"].as_str().unwrap();
    assert!(reason.contains("Poll for jobs") && reason.contains("Push jobs"), "{reason}");
}

#[test]
fn a_successor_with_the_same_title_named_only_by_the_old_record_flags() {
    let repo = polling_workers();
    repo.commit("docs/adr/0009-poll.md", "# 9. Poll for jobs\n");
    repo.commit("worker/a.py", "poll(9)\n");
    repo.commit(
        "docs/adr/0003-poll.md",
        &POLL.replace("Accepted", "Superceded by [9](0009-poll.md)"),
    );
    assert_eq!(repo.flagged(), ["worker/a.py", "worker/b.py"]);
}

#[test]
fn a_reversal_between_records_whose_numbers_repeat_elsewhere_is_dated_rightly() {
    let repo = polling_workers();
    repo.write("docs/adr/web/0003-serve.md", "---\nfiles: [web/]\n---\n# Serve pages\n");
    repo.write("docs/adr/0004-other.md", "# Other\n");
    repo.commit_all("Serve");
    repo.commit("docs/adr/web/0004-stream.md", "# Stream pages\n\nSupersedes: ADR-3\n");
    assert_eq!(repo.flagged(), ["web/c.py"]);
    repo.commit("web/c.py", "stream()\n");
    assert_eq!(repo.flagged(), [""; 0]);
}

#[test]
fn archiving_a_superseded_record_does_not_flag_a_fixed_file_again() {
    let repo = polling_workers();
    repo.commit("docs/adr/0009-push.md", "# Push jobs\n\nStatus: Accepted\nSupersedes: ADR-3\n");
    repo.commit("worker/a.py", "push()\n");
    repo.write("docs/adr/archive/README.md", "Old records\n");
    repo.git(["mv", "docs/adr/0003-poll.md", "docs/adr/archive/"]);
    repo.commit_all("Archive");
    assert_eq!(repo.flagged(), ["worker/b.py"]);
}

#[test]
fn the_default_branchs_record_with_a_number_that_a_branch_has_used_is_another_record() {
    let repo = polling_workers();
    let branch = repo.worktree("side");
    branch.commit("docs/adr/0004-serve.md", "---\nfiles: [web/]\n---\n# Serve pages\n");
    repo.write("docs/adr/0004-batch.md", "# Batch jobs\nStatus: Accepted\n");
    repo.forewarn(["scope", "0004", "worker/a.py"]).exits(0);
    repo.commit_all("Batch");
    repo.commit(
        "docs/adr/0005-stream.md",
        "# Stream jobs\n\nStatus: Accepted\nSupersedes: ADR-4\n",
    );
    assert_eq!(listed(&branch, "id"), ["0003", "0004", "0004+batch-jobs", "0005"]);
    assert_eq!(branch.flagged(), ["worker/a.py"]);
}

#[test]
fn a_successor_inherits_scopes_until_it_is_given_one() {
    let repo = polling_workers();
    repo.write("docs/adr/0004-serve.md", "---\nfiles: [web/]\nstatus: accepted\n---\n# Serve\n");
    repo.write("docs/adr/0009-push.md", "# Push\nStatus: accepted\nSupersedes: ADR-3\n");
    repo.commit("docs/adr/0002-all.md", "# All\nStatus: accepted\nSupersedes: ADR-9, ADR-4\n");
    let scope = || repo.forewarn(["list", "--json"]).json()["decisions"][0]["scope"].clone();
    assert_eq!(scope(), json!(["web/", "worker/"]));
    repo.forewarn(["scope", "0002", "web/"]).exits(0);
    assert_eq!(scope(), json!(["web/"]));
}
