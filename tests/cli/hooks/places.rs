use super::agent::*;
use crate::support::TestRepo;

#[test]
fn nothing_is_said_or_written_where_nobody_opted_in() {
    let repo = TestRepo::new();
    repo.commit(LOGIN, "jwt\n");
    let agent = Agent::new(&repo);
    agent.starts("startup").is_silent();
    agent.edits(LOGIN).is_silent();
    agent.runs("make").is_silent();
    agent.stops().is_silent();
    agent.send("forewarn-claude-code", b"garbage").exits(0);
    assert!(!repo.root.join(".git/forewarn").exists() && !repo.home.join(".cache").exists());
}

#[cfg(unix)]
#[test]
fn a_link_is_governed_where_it_is_and_where_it_leads() {
    let (repo, _) = reversed();
    std::os::unix::fs::symlink("src/auth", repo.root.join("shortcut")).unwrap();
    std::os::unix::fs::symlink("../../README.md", repo.root.join("src/auth/notes")).unwrap();
    Agent::new(&repo).edits("shortcut/login.ts").interrupts(LOGIN);
    Agent::new(&repo).with("session_id", "two").edits("src/auth/notes").informs(NEW);
}

#[test]
fn a_file_in_a_submodule_is_governed_by_the_parent_too() {
    let (repo, _) = governed();
    let library = TestRepo::new();
    library.commit("lib.rs", "fn one() {}\n");
    repo.git(["submodule", "--quiet", "add", library.root.to_str().unwrap(), "vendor/library"]);
    repo.decide("Vendored code is never patched", "vendor/");
    Agent::new(&repo).edits("vendor/library/lib.rs").informs("never patched");
}

#[test]
fn a_worktree_inside_a_checkout_is_not_its_submodule() {
    let (repo, _) = governed();
    repo.git(["worktree", "add", "--quiet", "src/auth/nested"]);
    Agent::new(&repo).edits("src/auth/nested/README.md").is_silent();
}

#[test]
fn a_session_outside_the_repository_has_its_batches_and_its_turn_end() {
    let (repo, new) = reversed();
    let outside = repo.at(repo.sibling(""));
    let mut agent = Agent::new(&repo).with("cwd", outside.root.to_str().unwrap());
    let notice = agent.writes(SESSION, "first try").interrupts(NEW);
    agent.thinks();
    agent.edits(LOGIN).is_silent();
    follow_advice(&outside, &notice);
    assert!(repo.flagged().is_empty());
    repo.reverse(&new, "Sessions live on the server");
    agent.stops().continues("on the server");
}

#[test]
fn a_checkout_that_only_lacks_the_fix_is_told_to_merge() {
    let (repo, old) = governed();
    let side = repo.worktree("side");
    repo.reverse(&old, NEW);
    repo.write(LOGIN, "fixed\n");
    repo.commit_all("Reverse and fix");
    Agent::new(&side).edits(LOGIN).interrupts("main has already settled this. Merge it in");
}

#[test]
fn an_empty_git_folder_that_a_sandbox_left_is_no_work_tree() {
    let (repo, _) = reversed();
    std::fs::create_dir(repo.root.join("src/.git")).unwrap();
    Agent::new(&repo).edits(LOGIN).interrupts(NEW);
}
