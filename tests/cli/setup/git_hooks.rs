//! The push guard's place among other hooks, tried with real pushes.

use std::path::Path;

use super::{everything, installs_and_comes_back, link, project, without_forewarn, write_script};
use crate::support::{Run, TestRepo};

const HOOK: &str = ".git/hooks/pre-push";
const RECORDER: &str = "#!/bin/sh\n{ basename \"$0\"; echo \"$1\"; cat; } > ../seen\nexit 0\n";

fn pushed_project() -> TestRepo {
    let repo = project();
    repo.git(["init", "--quiet", "--bare", "--initial-branch=main", "../origin.git"]);
    repo.git(["remote", "add", "origin", "../origin.git"]);
    repo.commit("src/auth.ts", "jwt\n");
    repo.git(["push", "--quiet", "origin", "main"]);
    repo
}

fn push(repo: &TestRepo, branch: &str) -> Run {
    repo.run("git", ["push", "--quiet", "origin", branch], b"")
}

/// A branch that the guard refuses: it changes a file, and then reverses its decision.
fn add_stale_branch(repo: &TestRepo) {
    let branch = repo.worktree("stale");
    let id = branch.decide("Sessions use JWT", "src/");
    branch.write("src/auth.ts", "more jwt\n");
    branch.commit_all("Decide");
    branch.reverse(&id, "Sessions use cookies");
    branch.commit_all("Reverse");
}

#[track_caller]
fn assert_guarded(repo: &TestRepo) {
    let run = push(repo, "stale").exits(1);
    assert!(run.to_string().contains("Sessions use cookies"), "{run}");
}

/// Pushes two new branches, and checks what [`RECORDER`] was given.
#[track_caller]
fn assert_the_other_hook_ran(repo: &TestRepo) {
    repo.git(["push", "--quiet", "origin", "main:a", "main:b$(false)"]);
    let (tip, none) = (repo.git(["rev-parse", "main"]), "0".repeat(40));
    let lines =
        ["a", "b$(false)"].map(|name| format!("refs/heads/main {tip} refs/heads/{name} {none}\n"));
    assert_eq!(repo.read("../seen"), format!("pre-push\norigin\n{}", lines.concat()));
    push(repo, "main").exits(0);
    assert_eq!(repo.read("../seen"), "pre-push\norigin\n", "nothing to push is no input");
}

#[test]
fn the_guard_runs_beside_any_hook_which_still_gets_its_name_arguments_and_input() {
    let perl = "#!/usr/bin/env perl\nopen F, '>../seen'; $0 =~ s{.*/}{}; print F \"$0\\n$ARGV[0]\\n\", <STDIN>;\n";
    let setups: [&dyn Fn(&TestRepo); 5] = [
        &|repo| write_script(repo, HOOK, RECORDER),
        &|repo| write_script(repo, HOOK, &RECORDER.replace("/bin/sh", "/bin/sh -eu")),
        &|repo| write_script(repo, HOOK, &RECORDER.replace("#!/bin/sh\n", "")),
        &|repo| write_script(repo, HOOK, perl),
        &|repo| {
            write_script(repo, "scripts/check", RECORDER);
            link(Path::new("../../scripts/check"), &repo.root.join(HOOK));
        },
    ];
    for set_up in setups {
        let repo = pushed_project();
        add_stale_branch(&repo);
        set_up(&repo);
        installs_and_comes_back(&repo, &["git"], || {
            assert_guarded(&repo);
            assert_the_other_hook_ran(&repo);
        });
    }
}

#[test]
fn the_other_hook_can_still_refuse() {
    for script in ["#!/bin/sh\nexit 1\n", "#!/usr/bin/env perl\nexit 1;\n"] {
        let repo = pushed_project();
        write_script(&repo, HOOK, script);
        repo.forewarn(["install", "git"]).exits(0);
        push(&repo, "main:new").exits(1);
    }
}

#[test]
fn a_hook_that_was_switched_off_stays_off() {
    let repo = pushed_project();
    add_stale_branch(&repo);
    repo.write(HOOK, "#!/bin/sh\nexit 1\n");
    installs_and_comes_back(&repo, &["git"], || {
        push(&repo, "main:new").exits(0);
        assert_guarded(&repo);
    });
}

#[test]
fn it_lands_where_git_looks_from_a_subfolder_of_a_linked_worktree() {
    let repo = pushed_project();
    add_stale_branch(&repo);
    let linked = repo.worktree("linked");
    linked.in_folder("src").forewarn(["install", "git"]).exits(0);
    assert_guarded(&repo);
    assert_guarded(&linked);
    assert_eq!(linked.git(["status", "--porcelain"]), "");
}

#[test]
fn a_git_client_without_the_shells_path_is_guarded_too() {
    let repo = pushed_project();
    add_stale_branch(&repo);
    repo.forewarn(["install", "git"]).exits(0);
    assert_guarded(&without_forewarn(&repo));
}

#[test]
fn a_shared_hooks_folder_gets_a_guard_that_lets_a_teammate_without_forewarn_push() {
    let repo = pushed_project();
    add_stale_branch(&repo);
    repo.git(["config", "core.hooksPath", ".githooks"]);
    write_script(&repo, ".githooks/pre-push", RECORDER);
    installs_and_comes_back(&repo.in_folder("src"), &["git"], || {
        assert_guarded(&repo);
        let teammate = without_forewarn(&repo);
        assert_eq!(push(&teammate, "stale").exits(0).stderr, "");
        assert_the_other_hook_ran(&teammate);
    });
}

/// Installs where another tool owns the hooks, and returns the step that is left to a person.
fn step_by_hand(repo: &TestRepo) -> String {
    let before = everything(repo);
    let answer = repo.forewarn(["install", "git", "--json"]).exits(0).json();
    assert_eq!(everything(repo), before);
    answer["left_to_do"][0].as_str().unwrap().to_owned()
}

#[test]
fn under_husky_it_gives_lines_that_work_when_pasted() {
    let repo = pushed_project();
    add_stale_branch(&repo);
    repo.git(["config", "core.hooksPath", ".husky/_"]);
    write_script(&repo, ".husky/_/pre-push", "#!/bin/sh\nsh -e .husky/pre-push \"$@\"\n");
    let step = step_by_hand(&repo);
    let (sentence, lines) = step.split_once('\n').unwrap();
    assert_eq!(sentence, "husky owns the hooks. Have .husky/pre-push run this first:");
    repo.write(".husky/pre-push", format!("{lines}\n{RECORDER}"));
    assert_guarded(&repo);
    assert_the_other_hook_ran(&repo);
    assert_eq!(repo.forewarn(["install", "git"]).stdout, "Nothing to change.\n");
}

#[test]
fn under_lefthook_it_gives_the_config_to_add() {
    let repo = project();
    repo.write("lefthook.yml", "pre-commit:\n");
    write_script(&repo, ".git/hooks/pre-commit", "#!/bin/sh\nlefthook run pre-commit\n");
    insta::assert_snapshot!(step_by_hand(&repo), @r#"
    lefthook owns the hooks. Add this to lefthook.yml, then run `lefthook install`:
    pre-push:
      commands:
        forewarn:
          run: "if command -v forewarn >/dev/null; then forewarn guard {0}; fi # {files}"
          files: echo lefthook.yml # or lefthook skips a push of any branch but the current one
          use_stdin: true
    "#);
}

#[test]
fn a_hooks_folder_that_other_repositories_share_is_not_touched() {
    let repo = project();
    repo.git(["config", "--global", "core.hooksPath", "~/hooks"]);
    assert!(
        step_by_hand(&repo).starts_with("core.hooksPath names a folder outside this repository")
    );
}

#[test]
fn a_hook_that_cannot_be_written_costs_only_the_guard() {
    let repo = project();
    repo.write(".git/hooks", "not a folder");
    let run = repo.forewarn(["install", "codex"]).exits(2);
    assert!(run.stderr.contains(".git/hooks") && !run.stdout.contains("pre-push"), "{run}");
    assert!(repo.read("AGENTS.md").contains("forewarn governing"));
}

#[test]
fn uninstall_removes_only_our_lines() {
    let repo = project();
    repo.forewarn(["install", "git"]).exits(0);
    repo.write(HOOK, repo.read(HOOK) + "forewarn stale\n");
    repo.forewarn(["uninstall"]).exits(0);
    assert_eq!(repo.read(HOOK), "#!/bin/sh\nforewarn stale\n");
}

#[test]
fn a_hook_that_already_calls_the_guard_is_the_users_own() {
    let repo = project();
    write_script(&repo, HOOK, "#!/bin/sh\nforewarn guard \"$@\"\n");
    let before = everything(&repo);
    repo.forewarn(["install", "git"]).exits(0);
    assert!(repo.forewarn(["uninstall"]).exits(0).stdout.contains("Take `forewarn guard` out of"));
    assert_eq!(everything(&repo), before);
}
