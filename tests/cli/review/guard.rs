use super::*;
use crate::support::Run;

/// [`governed`], published and guarded.
fn guarded() -> (TestRepo, TestRepo, String) {
    let (repo, old) = governed();
    let origin = publish(&repo);
    guard(&repo);
    (repo, origin, old)
}

fn push(repo: &TestRepo, what: &[&str]) -> Run {
    repo.run("git", ["push", "--quiet", "origin"].iter().chain(what), b"")
}

/// Origin has the reversal, and the branch `old-rule` has work that does not know of it.
fn with_unaware_branch() -> (TestRepo, TestRepo, String) {
    let (repo, origin, old) = guarded();
    let new = reverse_and_commit(&repo, &old);
    push(&repo, &["--no-verify", "main"]).exits(0);
    repo.git(["switch", "--quiet", "-c", "old-rule", "HEAD~1"]);
    repo.commit(LOGIN, "more JWT\n");
    (repo, origin, new)
}

#[test]
fn a_refusal_shows_the_files_both_rules_and_the_ways_out() {
    let (repo, origin, old) = guarded();
    repo.commit(LOGIN, "more JWT\n");
    let new = reverse_and_commit(&repo, &old);
    let refusal = push(&repo, &["main"]).exits(1).stderr;
    assert_says(
        &refusal,
        &[LOGIN, SESSION, OLD_RULE, NEW_RULE, "forewarn validate", "FOREWARN_GUARD=warn"],
    );
    assert_ne!(origin.git(["rev-parse", "main"]), repo.git(["rev-parse", "main"]));

    repo.forewarn(["validate", &new, "src/auth"]).exits(0);
    repo.commit_all("Validate");
    assert_eq!(push(&repo, &["main"]).exits(0).stderr, "");
}

#[test]
fn a_reversal_is_pushed_at_once_and_names_who_it_concerns() {
    let (repo, _, old) = guarded();
    let side = repo.worktree("side").as_author("Lee");
    side.commit(LOGIN, "more JWT\n");
    push(&side, &["side"]).exits(0);
    let recorded = repo.forewarn(["reverse", &old, NEW_RULE]).exits(0).stdout;
    assert_says(&recorded, &["hits work in flight", "origin/side, by Lee: 1 flag"]);
    repo.commit_all("Reverse");
    let gate = ["stale", "--changed", "origin/main", "--json"];
    let backlog = &repo.forewarn(gate).exits(0).json()["backlog"];
    assert_eq!(crate::support::each(backlog, "last_author"), ["Dana", "Dana"]);
    repo.with_var("FOREWARN_GUARD", "all").forewarn(gate).exits(1);
    assert_says(&push(&repo, &["main"]).exits(0).stderr, &[LOGIN, "last changed by Dana"]);
    let branches = &repo.forewarn(["stale", "--branches", "--json"]).exits(1).json()["branches"];
    assert_eq!(crate::support::each(branches, "name"), ["side", "origin/side"]);
}

#[test]
fn the_pushed_branch_is_judged_and_not_the_one_checked_out() {
    let (repo, ..) = with_unaware_branch();
    repo.git(["branch", "clean", "main"]);
    push(&repo, &["clean"]).exits(0);
    repo.git(["switch", "--quiet", "clean"]);
    assert_says(&push(&repo, &["old-rule"]).exits(1).stderr, &["old-rule", LOGIN]);
    push(&repo, &["clean:second", "old-rule:third"]).exits(1);
}

#[test]
fn tags_and_deletions_pass() {
    let (repo, ..) = with_unaware_branch();
    push(&repo, &["main:doomed"]).exits(0);
    repo.git(["tag", "light"]);
    repo.git(["tag", "-m", "Annotated", "heavy"]);
    repo.git(["tag", "blob", "HEAD:README.md"]);
    assert_eq!(push(&repo, &["light", "heavy", "blob", ":doomed"]).exits(0).stderr, "");
}

#[test]
fn uncommitted_edits_and_validations_clear_nothing() {
    let (repo, _, new) = with_unaware_branch();
    repo.forewarn(["validate", &new, LOGIN]).exits(0);
    repo.write(LOGIN, "more JWT\n\n");
    push(&repo, &["old-rule"]).exits(1);
    repo.git(["restore", LOGIN]);
    repo.commit_all("Validate");
    push(&repo, &["old-rule"]).exits(0);
}

#[test]
fn flags_that_the_push_does_not_touch_block_only_when_all_is_set() {
    let (repo, ..) = with_unaware_branch();
    repo.git(["switch", "--quiet", "main"]);
    repo.commit("README.md", "unrelated\n");
    push(&repo.with_var("FOREWARN_GUARD", "all"), &["main"]).exits(1);
    assert_says(&push(&repo, &["main"]).exits(0).stderr, &["not stopping for 2 flags"]);
}

#[test]
fn warn_lets_a_reversal_out_and_a_misspelt_mode_does_not() {
    let (repo, _, old) = guarded();
    reverse_and_commit(&repo, &old);
    assert_says(
        &push(&repo.with_var("FOREWARN_GUARD", "wran"), &["main"]).exits(1).stderr,
        &["wran"],
    );
    assert_says(
        &push(&repo.with_var("FOREWARN_GUARD", "warn"), &["main"]).exits(0).stderr,
        &[LOGIN],
    );
    repo.commit(".trailstone/forewarn.yml", "guard: all\n");
    push(&repo, &["main"]).exits(1);
}

#[test]
fn uncommitted_and_private_reversals_do_not_block() {
    for options in [&[][..], &["--private"]] {
        let (repo, _, old) = guarded();
        repo.commit(LOGIN, "more JWT\n");
        repo.record(&[&["reverse", &old, NEW_RULE], options].concat());
        assert_says(&push(&repo, &["main"]).exits(0).stderr, &["not stopping for 2 flags"]);
    }
}

#[test]
fn the_private_ledger_is_refused_anywhere_in_the_pushed_history() {
    let (repo, ..) = guarded();
    repo.write(PRIVATE, "- id: d_1\n  decision: SECRET\n  scope: README.md\n");
    repo.git(["add", "--force", PRIVATE]);
    let leak = repo.commit_all("Leak");
    repo.git(["rm", "--cached", "--quiet", PRIVATE]);
    repo.git(["commit", "--quiet", "-m", "Untrack"]);
    repo.git(["tag", "-m", "Release", "v1"]);
    for (mode, what) in [
        ("changed", "main"),
        ("warn", "main"),
        ("changed", "v1"),
        ("changed", "main:refs/for/main"),
    ] {
        let refusal = push(&repo.with_var("FOREWARN_GUARD", mode), &[what]).exits(1).stderr;
        assert_says(&refusal, &[PRIVATE, &leak[..10]]);
    }
}

#[test]
fn a_private_ledger_of_another_name_is_refused_even_in_a_merge_that_git_would_not_show() {
    let (repo, ..) = guarded();
    let repo = repo.with_var("FOREWARN_PRIVATE", "notes/mine.yml");
    repo.git(["config", "log.diffMerges", "off"]);
    repo.record(&["decide", "SECRET", "--private"]);
    repo.worktree("side").commit("side.txt", "side\n");
    repo.git(["merge", "--quiet", "--no-ff", "--no-commit", "side"]);
    repo.git(["add", "--force", "notes/mine.yml"]);
    repo.git(["commit", "--quiet", "-m", "Merge"]);
    assert_says(&push(&repo, &["main"]).exits(1).stderr, &["would publish notes/mine.yml"]);
}

#[test]
fn a_repair_is_pushed_although_origin_is_broken() {
    let (repo, ..) = guarded();
    let whole = repo.read(LEDGER);
    repo.commit(LEDGER, &format!("{whole}<<<<<<< HEAD\n"));
    assert_says(&push(&repo, &["main"]).exits(1).stderr, &[LEDGER]);
    push(&repo, &["--no-verify", "main"]).exits(0);
    repo.commit(LEDGER, &whole);
    push(&repo, &["main"]).exits(0);
}

#[test]
fn a_reversal_that_this_clone_has_not_pulled_is_fetched_first() {
    let (repo, origin, old) = guarded();
    let clone = origin.cloned("clone", &[]).as_author("Lee");
    guard(&clone);
    reverse_and_commit(&repo, &old);
    push(&repo, &["--no-verify", "main"]).exits(0);
    clone.git(["switch", "--quiet", "-c", "work"]);
    clone.commit(LOGIN, "more JWT\n");
    push(&clone, &["--dry-run", "work"]).exits(0);
    assert_says(
        &push(&clone.with_var("FOREWARN_FETCH", "1"), &["work"]).exits(1).stderr,
        &[NEW_RULE],
    );
}

#[test]
fn a_release_branch_keeps_its_own_rules_from_any_checkout() {
    let (repo, ..) = with_unaware_branch();
    repo.git(["switch", "--quiet", "main"]);
    push(&repo, &["old-rule:release/1"]).exits(0);
}

#[test]
fn a_shallow_clone_is_told_how_to_go_on() {
    let (repo, origin, new) = with_unaware_branch();
    repo.git(["switch", "--quiet", "main"]);
    repo.commit("README.md", &new);
    push(&repo, &["main"]).exits(0);
    let clone = origin.cloned("shallow", &["--depth=1"]);
    guard(&clone);
    clone.commit("README.md", "again\n");
    assert_says(
        &push(&clone.with_var("FOREWARN_GUARD", "all"), &["main"]).exits(1).stderr,
        &["--unshallow"],
    );
    push(&clone, &["--dry-run", "main"]).exits(0);
    push(&clone.with_var("FOREWARN_GUARD", "warn"), &["main"]).exits(0);
}

#[test]
fn a_repository_without_a_ledger_is_left_alone() {
    let repo = TestRepo::new();
    repo.commit("a.txt", "a");
    publish(&repo);
    guard(&repo);
    repo.commit("a.txt", "b");
    assert_eq!(push(&repo, &["main"]).exits(0).stderr, "");
}

#[test]
fn pre_commit_names_the_push_in_variables() {
    let (repo, ..) = with_unaware_branch();
    let pushing = |branch: &str| {
        let repo = repo
            .with_var("PRE_COMMIT_REMOTE_NAME", "origin")
            .with_var("PRE_COMMIT_LOCAL_BRANCH", branch);
        repo.with_var("PRE_COMMIT_REMOTE_BRANCH", "refs/heads/work")
            .forewarn(["guard", "--pre-commit"])
    };
    pushing("refs/heads/old-rule").exits(1);
    pushing("refs/heads/main").exits(0);
}

#[test]
fn input_that_is_not_from_git_is_an_error() {
    let (repo, ..) = guarded();
    repo.run("forewarn", ["guard", "origin", "url"], b"refs/heads/main\n").exits(2);
}

#[test]
fn a_push_of_many_refs_starts_git_no_more_often_than_a_push_of_one() {
    let (repo, ..) = guarded();
    repo.commit("README.md", "more\n");
    let starts = |count: usize| {
        let trace = repo.sibling(&format!("trace-{count}"));
        let refs = (0..count).flat_map(|number| {
            let tag = format!("v{count}.{number}");
            repo.git(["tag", "-m", "Release", &tag]);
            [("tags", tag.clone()), ("heads", "HEAD".to_owned())].map(|(kind, name)| {
                format!("{name} {} refs/{kind}/{tag} 0\n", repo.git(["rev-parse", &name]))
            })
        });
        let input: String = refs.collect();
        let traced = repo.with_var("GIT_TRACE", &trace);
        traced.run("forewarn", ["guard", "origin"], input.as_bytes()).exits(0);
        std::fs::read_to_string(trace).unwrap().lines().count()
    };
    assert!(starts(1) >= starts(6));
}

#[test]
fn a_leak_is_pinned_on_the_ref_that_holds_it() {
    let (repo, ..) = guarded();
    repo.git(["branch", "a-clean"]);
    repo.git(["branch", "z-clean"]);
    repo.write(PRIVATE, "- id: d_1\n  decision: SECRET\n  scope: README.md\n");
    repo.git(["add", "--force", PRIVATE]);
    repo.commit_all("Leak");
    assert_says(&push(&repo, &["a-clean", "main", "z-clean"]).exits(1).stderr, &["refuses main"]);
    push(&repo, &["a-clean", "z-clean"]).exits(0);
}

#[test]
fn the_push_that_moves_a_scope_away_is_told_so_and_goes_through() {
    let (repo, _, old) = guarded();
    repo.git(["mv", "src/auth", "src/identity"]);
    repo.commit_all("Move");
    let told = push(&repo, &["--dry-run", "main"]).exits(0).stderr;
    assert_says(&told, &[&old, "src/auth", "forewarn lint"]);

    assert_says(&repo.forewarn(["stale", "--changed", "origin/main"]).exits(0).stdout, &[LOGIN]);
    assert_says(&repo.forewarn(["lint", "--fix"]).exits(0).stdout, &["now covers src/identity/"]);
    repo.commit_all("Re-scope");
    assert_eq!(push(&repo, &["main"]).exits(0).stderr, "");
}

#[test]
fn a_branch_that_lacks_the_reversal_is_given_steps_that_work_there() {
    for is_merged in [true, false] {
        let (repo, _, new) = with_unaware_branch();
        for run in [
            push(&repo, &["old-rule"]),
            repo.forewarn(["stale"]),
            repo.forewarn(["why", LOGIN]),
            repo.forewarn(["governing", LOGIN]),
        ] {
            assert_says(&run.to_string(), &["main, and this branch lacks it"]);
            assert_never_says(&run.to_string(), &["Fix and commit"]);
        }
        if is_merged {
            repo.git(["merge", "--quiet", "--no-edit", "main"]);
            assert_says(&repo.forewarn(["stale"]).stdout, &["Fix and commit"]);
            repo.commit(LOGIN, "cookie\n");
        } else {
            repo.commit(LOGIN, "cookie\n");
            repo.forewarn(["validate", &new, LOGIN]).exits(0);
            repo.commit_all("Validate");
        }
        push(&repo, &["old-rule"]).exits(0);
    }
}

/// A published commit that holds a reversal and its fixes.
fn reverse_fix_and_publish(repo: &TestRepo, old: &str) {
    repo.reverse(old, NEW_RULE);
    repo.write(LOGIN, "cookie\n");
    repo.write(SESSION, "cookie session\n");
    repo.commit_all("Move to cookies");
    push(repo, &["main"]).exits(0);
}

#[test]
fn a_reversal_that_the_default_branch_reverts_binds_nobody() {
    let (repo, origin, old) = guarded();
    reverse_fix_and_publish(&repo, &old);
    let teammate = origin.cloned("teammate", &[]);
    repo.git(["revert", "--no-edit", "HEAD"]);
    push(&repo, &["main"]).exits(0);
    teammate.git(["fetch", "--quiet"]);
    teammate.git(["switch", "--quiet", "-c", "work", "origin/main"]);
    teammate.forewarn(["stale"]).exits(0);
}

#[test]
fn a_branch_that_removes_a_reversal_is_told_how_to_undo_one() {
    let (repo, _, old) = guarded();
    reverse_fix_and_publish(&repo, &old);
    repo.git(["switch", "--quiet", "-c", "undo"]);
    repo.git(["revert", "--no-edit", "HEAD"]);
    for run in [push(&repo, &["undo"]), repo.forewarn(["stale"])] {
        assert_says(&run.exits(1).stderr, &["has removed", "restore its record and reverse it"]);
    }
}

#[test]
fn a_backport_is_judged_by_its_release() {
    let (repo, _, old) = guarded();
    let release = repo.worktree("release/1");
    release.commit(LOGIN, "a fix, with JWT\n");
    push(&release, &["release/1"]).exits(0);
    reverse_fix_and_publish(&repo, &old);
    release.git(["switch", "--quiet", "-c", "backport"]);
    release.commit(SESSION, "another\n");
    push(&release, &["backport"]).exits(0);
    push(&release, &["--force", "backport:main"]).exits(1);
}

#[test]
fn work_in_a_fork_does_not_answer_for_what_its_upstream_has() {
    let (repo, origin, old) = guarded();
    let upstream = origin.cloned("upstream.git", &["--bare"]);
    repo.git(["remote", "add", "upstream", upstream.root.to_str().unwrap()]);
    reverse_and_commit(&repo, &old);
    repo.git(["push", "--quiet", "--no-verify", "upstream", "main"]);
    repo.git(["switch", "--quiet", "-c", "docs"]);
    repo.commit("README.md", "more\n");
    push(&repo, &["docs"]).exits(0);
}
