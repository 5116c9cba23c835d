//! `list`, `show` and `governing`.

use forewarn_core::hooks::FetchOutcome;
use serde_json::json;

use super::*;
use crate::support::paths_in;

#[track_caller]
fn governing(repo: &TestRepo, args: &[&str]) -> Vec<String> {
    let answer = repo.forewarn(["governing", "--json"].iter().chain(args)).exits(0).json();
    each(&answer["decisions"], "text")
}

#[test]
fn list_and_show_tell_who_decided_what() {
    let (repo, old, new) = reversed_project();
    repo.with_var("CODEX_THREAD_ID", "1").record(&[
        "decide",
        "Maybe",
        "--why",
        "untried",
        "--proposed",
    ]);
    repo.forewarn(["validate", &new, LOGIN, "--note", "no header is read"]).exits(0);

    let runs = [&["list"][..], &["list", "--all"], &["show", &old], &["show", "a", "cookie"]];

    insta::assert_snapshot!(numbered(runs.map(|args| repo.forewarn(args).to_string()).join("\n")), @"
    d#1  Sessions use a cookie, not JWT
      scope: src/auth/
      2026-01-01, Dana; supersedes d#2
    [exit 0]
    d#2  Sessions use JWT [superseded]
      scope: src/auth/
      2026-01-01, Dana; superseded by d#1

    d#1  Sessions use a cookie, not JWT
      scope: src/auth/
      2026-01-01, Dana; supersedes d#2

    d#3  Maybe [proposed]
      why: untried
      scope: none
      2026-01-01, Dana; written by an agent
    [exit 0]
    d#2  Sessions use JWT [superseded]
      scope: src/auth/
      2026-01-01, Dana; superseded by d#1
      covers: 2 files
      written in: .trailstone/decisions.yml:4

    Replaced by
      d#1  Sessions use a cookie, not JWT
    [exit 0]
    d#1  Sessions use a cookie, not JWT
      scope: src/auth/
      2026-01-01, Dana; supersedes d#2
      covers: 2 files
      written in: .trailstone/decisions.yml:10

    Replaces
      d#2  Sessions use JWT [superseded]

    Validations
      v#4  src/auth/login.ts: holds (2026-01-01, Dana): no header is read
    [exit 0]
    ");
}

#[test]
fn governing_answers_for_every_way_to_name_a_path() {
    let repo = project();
    repo.decide("Broad", "src/**/*.ts");
    repo.decide("Narrow", LOGIN);
    let absolute = repo.root.join(LOGIN);

    for args in [&["./src/auth/login.ts"][..], &["README.md", LOGIN], &[absolute.to_str().unwrap()]]
    {
        assert_eq!(governing(&repo, args), ["Narrow", "Broad"]);
    }
    assert_eq!(governing(&repo.in_folder("src/auth"), &["login.ts"]), ["Narrow", "Broad"]);
    assert_eq!(governing(&repo, &["src/auth"]), ["Broad", "Narrow"]);
    assert_eq!(governing(&repo, &["src/api/"]), ["Broad"]);
    assert_eq!(governing(&repo, &["src/not/yet.ts"]), ["Broad"]);
    warned(&repo.forewarn(["governing", "scr/a.ts"]).exits(0), &["scr/a.ts does not exist"]);
    refused(repo.forewarn(["governing", "../a.ts"]), &["outside the repository"]);
}

#[test]
fn governing_shows_ids_flags_and_what_is_ungoverned() {
    let (repo, ..) = reversed_project();

    insta::assert_snapshot!(numbered(repo.forewarn(["governing", LOGIN, "README.md"])), @"
    d#1  Sessions use a cookie, not JWT
      scope: src/auth/
      2026-01-01, Dana; supersedes d#2
      governs: src/auth/login.ts

    ungoverned: README.md

    was: Sessions use JWT (d#2)
    now: Sessions use a cookie, not JWT (d#1)
      flagged  src/auth/login.ts
      Fix and commit each file that breaks the new rule. For those that hold:
        forewarn validate d#1 PATH...
    [exit 0]
    ");
}

#[test]
fn governing_says_what_only_waits_for_a_merge() {
    let repo = project();
    let old = repo.decide("Sessions use JWT", "src/auth/");
    repo.commit_all("Decide");
    let branch = repo.worktree("older");
    repo.reverse(&old, "Sessions use a cookie");
    repo.write(LOGIN, "cookie\n");
    repo.commit_all("Reverse and fix");

    insta::assert_snapshot!(numbered(branch.forewarn(["governing", "src/auth"])), @"
    d#1  Sessions use a cookie
      scope: src/auth/
      2026-01-01, Dana; supersedes d#2; from main, not in this checkout yet

    was: Sessions use JWT (d#2)
    now: Sessions use a cookie (d#1)
      flagged  src/auth/session.ts
      behind   src/auth/login.ts
      The reversal is on main, and this branch lacks it.
      Merge it before you commit a fix. Or, once a file holds and is committed:
        forewarn validate d#1 PATH...
      What is behind is settled on the default branch: merge that first.
    [exit 0]
    ");
}

#[test]
fn a_reviewer_gets_the_public_decisions_on_what_a_branch_changed() {
    let repo = project();
    repo.decide("On auth", "src/auth/");
    repo.decide("On the API", "src/api/");
    repo.record(&["decide", "Secret", "--scope", "src/auth/", "--private"]);
    repo.commit_all("Decide");
    let branch = repo.worktree("feature");
    branch.commit(LOGIN, "changed\n");
    repo.commit("src/api/orders.ts", "changed on main\n");

    assert_eq!(governing(&branch, &["--changed", "main"]), ["On auth"]);
    assert!(governing(&branch, &["--changed", "main", "src/api"]).is_empty());
    refused(branch.forewarn(["governing", "--changed", "nowhere"]), &["nowhere"]);
}

#[test]
fn the_past_is_asked_for_by_revision_or_by_date() {
    let repo = project();
    let old = on_day(&repo, "2026-02-01").decide("Old", "src/auth/");
    on_day(&repo, "2026-02-01").commit_all("Decide");
    let repo = on_day(&repo, "2026-03-01");
    repo.reverse(&old, "New");
    repo.commit_all("Reverse");
    repo.decide("Uncommitted", LOGIN);

    for (past, text) in [
        ("HEAD~1", "Old"),
        ("2026-02-01", "Old"),
        ("2026-03-01T11:00", "Old"),
        ("2026-03-01", "New"),
    ] {
        let listed = repo.forewarn(["list", "--json", "--as-of", past]).exits(0).json();
        assert_eq!(each(&listed["decisions"], "text"), [text], "{past}");
        assert_eq!(governing(&repo, &[LOGIN, "--as-of", past]), [text]);
    }
    refused(repo.forewarn(["list", "--as-of", "2020-01-01"]), &["no commit as old as"]);
    refused(repo.forewarn(["list", "--as-of", "01/02/2026"]), &["a date such as"]);
    let shallow = repo.cloned("shallow", &["--depth=1"]);
    refused(shallow.forewarn(["list", "--as-of", "2026-02-01"]), &["shallow"]);
}

#[test]
fn a_folder_that_is_gone_is_still_a_folder_in_the_past() {
    let repo = project();
    repo.decide("Typed", "src/**/*.ts");
    repo.commit_all("Decide");
    repo.git(["rm", "-r", "--quiet", "src/api"]);
    repo.commit_all("Drop the API");

    assert_eq!(governing(&repo, &["src/api", "--as-of", "HEAD~1"]), ["Typed"]);
}

#[test]
fn a_shallow_clone_still_learns_the_rules_and_that_its_flags_are_unknown() {
    let (repo, ..) = reversed_project();
    repo.commit_all("Reverse");
    repo.commit("README.md", "later\n");
    let shallow = repo.cloned("shallow", &["--depth=1"]);

    let run = shallow.forewarn(["governing", LOGIN, "--json"]).exits(0);

    assert_eq!(each(&run.json()["decisions"], "text"), ["Sessions use a cookie, not JWT"]);
    assert_eq!(
        (&run.json()["cannot_tell"], paths_in(&run.json()["flags"])),
        (&json!(true), vec![])
    );
    warned(&run, &["git fetch --unshallow"]);
    refused(shallow.forewarn(["why", LOGIN]), &["cannot tell"]);
    refused(shallow.forewarn(["validate", "--all"]), &["cannot tell"]);
}

#[test]
fn governing_fetches_for_the_next_question_and_says_when_it_cannot() {
    let origin = project();
    let [clone, cut_off] =
        ["clone", "cut-off"].map(|name| origin.cloned(name, &[]).with_var("FOREWARN_FETCH", "1"));
    cut_off.git(["remote", "set-url", "origin", origin.sibling("gone").to_str().unwrap()]);
    origin.decide("Pushed since", LOGIN);
    origin.commit_all("Decide");

    for repo in [&clone, &cut_off] {
        governing(repo, &[LOGIN]);
        while repo.checkout().last_fetch().unwrap().outcome == FetchOutcome::Running {
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
    }

    assert_eq!(governing(&clone, &[LOGIN]), ["Pushed since"]);
    warned(&cut_off.forewarn(["governing", LOGIN]).exits(0), &["the last fetch failed"]);
}
