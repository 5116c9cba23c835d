//! `forewarn demo`.

use std::fs;

use super::text;
use crate::support::TestRepo;

/// The demo makes its repository in the folder `temp` beside this one.
fn scratch() -> TestRepo {
    let scratch = TestRepo::new();
    fs::create_dir(scratch.sibling("temp")).unwrap();
    scratch.with_var("TMPDIR", scratch.sibling("temp"))
}

#[test]
fn the_demo_tells_its_story_and_leaves_nothing_behind() {
    let scratch = scratch();
    let run = scratch.forewarn(["demo"]).exits(0);
    let (_, held) = run.stdout.split_once("The edit is held").unwrap();
    let (notice, rest) = held.split_once("Its next edit lands").unwrap();
    assert!(notice.contains("refresh.ts:1: ") && notice.contains("a signed cookie"), "{run}");
    assert!(rest.contains("setSignedCookie") && rest.contains("src/auth/session.ts"), "{run}");
    assert_eq!(fs::read_dir(scratch.sibling("temp")).unwrap().count(), 0);
    assert_eq!(scratch.git(["status", "--porcelain", "--ignored"]), "");
}

#[test]
fn a_kept_repository_has_one_flag_left_to_try_commands_on() {
    let scratch = scratch().on_the_real_clock();
    let demo = scratch.forewarn(["demo", "--keep", "--json"]).exits(0).json();
    assert_eq!(scratch.at(text(&demo["kept"])).flagged(), ["src/auth/login.ts"]);
}

#[test]
fn the_demo_is_the_same_from_an_agents_shell_or_a_git_hook() {
    let scratch = scratch().with_var("CLAUDECODE", "1");
    let run = scratch.with_var("GIT_DIR", scratch.root.join(".git")).forewarn(["demo"]);
    assert!(run.exits(0).stdout.contains("The edit is held"));
    assert_eq!(scratch.git(["rev-list", "--all"]), "");
}
