//! Repositories that hold less than usual, or hold it differently.

use super::*;

/// A reversal, a fix to one file, and two commits on top.
fn half_fixed(repo: &TestRepo) {
    let jwt = govern(repo);
    pad(repo, 2);
    reverse_and_commit(repo, &jwt);
    repo.commit(LOGIN, "login(cookie)\n");
    pad(repo, 2);
}

#[test]
fn a_shallow_clone_cannot_tell_until_it_is_deep_enough() {
    let repo = TestRepo::new();
    half_fixed(&repo);
    let clone = repo.cloned("clone", &["--depth=1"]);
    for _ in 1..5 {
        assert_says(&refusal(&clone), &["cannot tell", "--unshallow"]);
        clone.git(["fetch", "--quiet", "--deepen=1"]);
    }
    assert_eq!(clone.git(["rev-parse", "--is-shallow-repository"]), "true");
    assert_eq!(clone.flagged(), [SESSION]);
}

#[test]
fn a_damaged_list_of_shallow_commits_is_an_error() {
    let repo = TestRepo::new();
    half_fixed(&repo);
    let clone = repo.cloned("clone", &["--depth=1"]);
    clone.write(".git/shallow", "nonsense\n");
    assert_says(&refusal(&clone), &["shallow"]);
}

#[test]
fn a_commit_with_a_malformed_signature_is_judged_like_any_other() {
    let repo = TestRepo::new();
    half_fixed(&repo);
    let [tree, parent] = ["HEAD^{tree}", "HEAD"].map(|name| repo.git(["rev-parse", name]));
    let object =
        format!("tree {tree}\nparent {parent}\nauthor nobody\ncommitter nobody\n\nImport\n");
    let write = ["hash-object", "-w", "--literally", "-t", "commit", "--stdin"];
    let commit = repo.run("git", write, object.as_bytes()).exits(0).stdout;
    repo.git(["update-ref", "HEAD", commit.trim()]);
    assert_eq!(repo.flagged(), [SESSION]);
}

#[test]
fn a_shallow_clone_with_no_reversal_is_clean() {
    assert_eq!(governed().0.cloned("clone", &["--depth=1"]).flagged(), NONE);
}

#[test]
fn a_shallow_clone_can_judge_a_branch_whose_changes_it_holds() {
    let repo = TestRepo::new();
    half_fixed(&repo);
    let clone = repo.cloned("clone", &["--depth=1"]);
    clone.git(["switch", "--quiet", "--create", "fix"]);
    clone.commit(SESSION, "session(cookie)\n");
    assert_eq!(changed(&clone, "origin/main").flags, []);
}

#[test]
fn a_partial_clone_fetches_what_it_lacks_or_says_that_it_cannot_tell() {
    for filter in ["--filter=blob:none", "--filter=tree:0"] {
        let repo = TestRepo::new();
        half_fixed(&repo);
        repo.git(["config", "uploadpack.allowFilter", "true"]);
        let clone = repo.cloned("clone", &[filter]);
        assert_says(&refusal(&clone), &["--refetch"]);
        assert_eq!(clone.with_var("FOREWARN_FETCH", "1").flagged(), [SESSION]);
    }
}

#[test]
fn a_sparse_checkout_judges_files_and_ledgers_that_it_leaves_out() {
    let repo = TestRepo::new();
    let jwt = govern(&repo);
    repo.git(["switch", "--quiet", "--create", "side"]);
    reverse_and_commit(&repo, &jwt);
    repo.git(["sparse-checkout", "set", "--sparse-index", "docs"]);
    assert!(!repo.root.join(LEDGER).exists());
    assert_eq!(repo.flagged(), BOTH);
}

#[test]
fn sha256_and_reftable_repositories_get_the_same_answer() {
    for format in ["--object-format=sha256", "--ref-format=reftable"] {
        let probe = TestRepo::new();
        if probe.run("git", ["init", format, "../probe"], b"").status != 0 {
            eprintln!("this git has no {format}");
            continue;
        }
        let repo = TestRepo::initialised_with(&["--initial-branch=main", format]);
        half_fixed(&repo);
        assert_eq!(repo.flagged(), [SESSION], "{format}");
        let side = repo.worktree("side");
        side.git(["reset", "--quiet", "--hard", "HEAD~4"]);
        assert_eq!(side.flagged(), [SESSION], "{format}");
        assert_eq!(side.behind(), [LOGIN], "{format}");
    }
}
