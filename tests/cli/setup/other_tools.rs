//! Git LFS and Prettier, the real ones, which `.ci/run` installs.

use std::fs;

use super::write_script;
use crate::support::TestRepo;

const HOOK: &str = ".git/hooks/pre-push";

fn guarded() -> TestRepo {
    let repo = TestRepo::new();
    repo.commit(".trailstone/decisions.yml", "# Decisions\n");
    repo.git(["init", "--quiet", "--bare", "--initial-branch=main", "../origin.git"]);
    repo.git([
        "remote",
        "add",
        "origin",
        &format!("file://{}.git", repo.sibling("origin").display()),
    ]);
    repo.git(["push", "--quiet", "origin", "main"]);
    repo.git(["lfs", "install", "--skip-repo"]);
    repo.forewarn(["install", "git"]).exits(0);
    repo
}

fn commit_large_file(repo: &TestRepo) {
    repo.git(["lfs", "track", "*.bin"]);
    repo.write("model.bin", "weights");
    repo.commit_all("Add a model");
    assert!(repo.git(["show", "HEAD:model.bin"]).starts_with("version https://git-lfs"));
}

#[track_caller]
fn assert_a_clone_gets_the_file(repo: &TestRepo, branch: &str) {
    repo.git(["push", "--quiet", "origin", branch]);
    let clone = repo.at(repo.sibling("origin.git")).cloned("fresh", &["--branch", branch]);
    assert_eq!(clone.read("model.bin"), "weights");
}

#[test]
#[ignore = "needs git-lfs"]
fn lfs_that_is_adopted_after_the_guard_uploads_even_from_another_branch() {
    let repo = guarded();
    repo.git(["switch", "--quiet", "-c", "models"]);
    commit_large_file(&repo);
    repo.git(["switch", "--quiet", "main"]);
    assert_a_clone_gets_the_file(&repo, "models");
}

#[test]
#[ignore = "needs git-lfs"]
fn lfs_uploads_from_a_store_elsewhere() {
    for level in ["--local", "--global"] {
        let repo = guarded();
        repo.git(["config", level, "lfs.storage", repo.sibling("store").to_str().unwrap()]);
        repo.git(["switch", "--quiet", "-c", "models"]);
        commit_large_file(&repo);
        repo.git(["switch", "--quiet", "main"]);
        // A clone on this machine would find the file in a global store, uploaded or not.
        let push = repo.with_var("GIT_TRACE", "1").run("git", ["push", "origin", "models"], b"");
        assert!(push.exits(0).stderr.contains("trace: exec: git-lfs pre-push"), "{level}");
        assert_a_clone_gets_the_file(&repo, "models");
    }
}

#[test]
#[ignore = "needs git-lfs"]
fn lfs_uploads_through_the_hook_of_the_first_release() {
    let repo = guarded();
    let hook = r#"#!/bin/sh
# >>> forewarn guard
forewarn=$(command -v forewarn || true)
if [ -x "$forewarn" ] && forewarn_input=$(cat) && [ -n "$forewarn_input" ]; then
  printf '%s\n' "$forewarn_input" | "$forewarn" guard "$@" || exit
  exec <<FOREWARN
$forewarn_input
FOREWARN
fi
# <<< forewarn guard
"#;
    write_script(&repo, HOOK, hook);
    commit_large_file(&repo);
    assert_a_clone_gets_the_file(&repo, "main");
}

#[test]
#[ignore = "needs git-lfs"]
fn lfs_uploads_after_an_uninstall() {
    let repo = guarded();
    commit_large_file(&repo);
    repo.forewarn(["uninstall"]).exits(0);
    assert!(!repo.read(HOOK).contains("forewarn"));
    assert_a_clone_gets_the_file(&repo, "main");
}

#[test]
#[ignore = "needs git-lfs"]
fn lfs_is_run_once_beside_its_own_hook_and_never_where_it_is_not_used() {
    let repo = guarded();
    let uploads = |target: &str| {
        let run = repo.with_var("GIT_TRACE", "1").run("git", ["push", "origin", target], b"");
        run.exits(0).stderr.matches("trace: exec: git-lfs pre-push").count()
    };
    repo.git(["lfs", "env"]);
    assert_eq!(uploads("main:plain"), 0);
    repo.git(["lfs", "update", "--force"]);
    repo.forewarn(["install", "git"]).exits(0);
    commit_large_file(&repo);
    assert_eq!(uploads("main"), 1);
    assert_a_clone_gets_the_file(&repo, "main");
}

#[test]
#[ignore = "needs git-lfs"]
fn a_failed_upload_stops_the_push() {
    let repo = guarded();
    commit_large_file(&repo);
    fs::write(repo.sibling("origin.git/lfs"), "not a folder").unwrap();
    repo.run("git", ["push", "origin", "main"], b"").exits(1);
    assert_ne!(repo.git(["rev-parse", "origin/main"]), repo.git(["rev-parse", "main"]));
}

#[test]
#[ignore = "needs Prettier"]
fn prettier_and_install_leave_each_others_work_alone() {
    let repo = TestRepo::new();
    repo.commit(".trailstone/decisions.yml", "# Decisions\n");
    let sources = "sources: [trailers, decision-memory, drift, trail-log]\n";
    repo.write(".trailstone/forewarn.yml", sources);
    let install = ["install", "claude-code", "codex", "cursor", "gemini", "copilot", "--mcp"];
    repo.forewarn(install).exits(0);
    repo.run("prettier", ["--check", "AGENTS.md", "GEMINI.md"], b"").exits(0);
    for options in [&[][..], &["--prose-wrap=always", "--use-tabs"], &["--prose-wrap=never"]] {
        repo.run("prettier", ["--write", "."].iter().chain(options), b"").exits(0);
        repo.commit_all("Format");
        repo.forewarn(install).exits(0);
        assert_eq!(repo.git(["diff"]), "", "{options:?}");
    }
}
