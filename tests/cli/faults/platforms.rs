//! The line ends, separators and spellings of Windows and macOS, as git's configuration has them.

use super::*;
use crate::support::paths_in;

fn governs(repo: &TestRepo, path: &str) -> bool {
    repo.forewarn(["governing", path]).exits(0).stdout.contains(NEW)
}

#[test]
fn a_checkout_with_crlf_gives_the_same_answers_and_keeps_its_line_ends() {
    let (origin, new) = reversed();
    for line in ["memory init", "journal init", "install claude-code"] {
        run(&origin, line).exits(0);
    }
    origin.commit_all("Set up");
    let repo = origin.cloned("windows", &["--config", "core.autocrlf=true"]);
    assert!(repo.read(LOGIN).ends_with("\r\n"));
    for line in ["list --all", "stale", "lint", "memory check", "journal verify"] {
        assert_eq!(run(&repo, line).to_string(), run(&origin, line).to_string());
    }
    Agent::new(&repo).edits(LOGIN).interrupts(NEW);
    run(&repo, "install claude-code").exits(0);
    assert_eq!(repo.git(["status", "--porcelain"]), "");

    repo.forewarn(["validate", &new, LOGIN]).exits(0);
    for line in [WRITERS[6], WRITERS[7], "journal new --slug a", "drift add --session s a b"] {
        run(&repo, line).exits(0);
    }
    for file in [LEDGER, SETTINGS, "docs/DECISION_MEMORY.md", "trail/log.md"] {
        assert!(!repo.read(file).replace("\r\n", "").contains('\n'), "{file}");
    }
    repo.commit_all("Check");
    assert_eq!(repo.flagged(), [SESSION]);
}

#[test]
fn a_path_may_be_typed_with_backslashes() {
    let (repo, _) = reversed();
    assert!(governs(&repo, r".\src\auth\login.ts"));
    let stale = repo.forewarn(["stale", r"src\auth\login.ts", "--json"]).exits(1).json();
    assert_eq!(paths_in(&stale["flags"]), [LOGIN]);
}

#[test]
fn letter_case_counts_only_where_git_says_so() {
    let (repo, _) = reversed();
    repo.git(["config", "core.ignoreCase", "true"]);
    assert!(governs(&repo, "SRC/Auth/new.ts"));
    let notice = Agent::new(&repo).edits("SRC/Auth/Login.TS").interrupts(NEW);
    assert!(notice.contains(LOGIN), "{notice}");
    assert!(run(&repo, "decide Rule --scope SRC/AUTH/").stdout.contains("src/auth/ (covers 2"));

    if cfg!(target_os = "linux") {
        repo.git(["mv", "README.md", "readme.md"]);
        assert!(run(&repo, "decide Rule --scope readme.md").stdout.contains("readme.md (covers 1"));
        repo.git(["config", "core.ignoreCase", "false"]);
        assert!(!governs(&repo, "SRC/Auth/login.ts"));
    }
}

#[test]
fn a_decomposed_name_is_the_composed_one_where_git_says_so() {
    let repo = project();
    repo.git(["config", "core.precomposeUnicode", "true"]);
    repo.write("caf\u{e9}/menu.ts", "a\n");
    let old = repo.decide(OLD, "cafe\u{301}/");
    repo.commit_all("Start");
    repo.reverse(&old, NEW);
    assert_eq!(repo.flagged(), ["caf\u{e9}/menu.ts"]);
    assert!(governs(&repo, "cafe\u{301}/menu.ts"));
    Agent::new(&repo).edits("cafe\u{301}/menu.ts").interrupts(NEW);
}

/// The link stands for a disk that overlooks letter case.
#[cfg(unix)]
#[test]
fn a_folder_of_records_is_read_under_the_spelling_that_git_has() {
    let repo = project();
    repo.commit("docs/ADR/0001-queues.md", "# Use queues\n\nStatus: Accepted\n");
    std::os::unix::fs::symlink("ADR", repo.root.join("docs/adr")).unwrap();
    let listed = run(&repo, "list --json").json();
    assert_eq!(listed["decisions"][0]["location"]["file"], "docs/ADR/0001-queues.md");
}
