//! What the push guard and the gate fail on, and what they only mention.

use forewarn_core::hooks::{Action, Change, Edit};
use forewarn_core::ops::{self, PushVerdict};
use forewarn_core::settings::Guard;
use forewarn_core::staleness::Selection;
use forewarn_core::{RepoPath, ledger};

use crate::support::*;

/// A clone of [`governed`], its origin, and the decision's id.
fn published() -> (TestRepo, TestRepo, String) {
    let (origin, jwt) = governed();
    (origin.cloned("clone", &[]), origin, jwt)
}

fn push(repo: &TestRepo, guard: Guard) -> PushVerdict {
    let checkout = repo.checkout();
    ops::judge_push(&checkout, checkout.tip().unwrap(), "main", guard).unwrap()
}

/// What blocks, and the backlog.
fn flags(repo: &TestRepo, guard: Guard) -> [Vec<String>; 2] {
    let PushVerdict { report, remarks, .. } = push(repo, guard);
    [paths_of(&report.flags), paths_of(&remarks.backlog.unwrap())]
}

fn departures(repo: &TestRepo) -> Vec<String> {
    let all = push(repo, Guard::Changed).remarks.departures.into_iter();
    all.map(|one| format!("{} > {}", one.path, one.moved_to.unwrap_or_default())).collect()
}

fn moved(repo: &TestRepo, from: &str, to: &str) {
    std::fs::create_dir_all(repo.root.join(to).parent().unwrap()).unwrap();
    repo.git(["mv", from, to]);
}

fn follow_moves(repo: &TestRepo) -> Vec<String> {
    ops::follow_moves(&repo.checkout()).unwrap().iter().map(|one| one.scope.to_string()).collect()
}

#[test]
fn a_reversal_goes_out_with_its_flags_as_a_backlog() {
    let (repo, _, jwt) = published();
    reverse_and_commit(&repo, &jwt);
    assert_eq!(flags(&repo, Guard::Changed), [&NONE[..], &BOTH]);
    assert_eq!(flags(&repo, Guard::All), [&BOTH[..], &NONE]);
}

#[test]
fn a_file_that_the_push_touches_blocks_it() {
    let (repo, _, jwt) = published();
    repo.commit(LOGIN, "login(jwt, refresh)\n");
    reverse_and_commit(&repo, &jwt);
    assert_eq!(flags(&repo, Guard::Changed), [[LOGIN], [SESSION]]);
}

#[test]
fn a_change_that_is_stepped_over_touches_nothing() {
    let (origin, _) = reversed();
    let repo = origin.cloned("clone", &[]);
    repo.commit(LOGIN, "login(jwt);\n");
    repo.as_author("dependabot[bot]").commit(SESSION, "session(jwt@2)\n");
    assert_eq!(flags(&repo, Guard::Changed), [&NONE[..], &BOTH]);
    moved(&repo, "src", "lib");
    repo.commit_all("Move");
    let backlog = ["lib/auth/login.ts", "lib/auth/session.ts"];
    assert_eq!(flags(&repo, Guard::Changed), [&NONE[..], &backlog]);
}

#[test]
fn undoing_a_published_fix_blocks_the_push() {
    let (origin, _) = reversed();
    origin.commit(LOGIN, "login(cookie)\n");
    let repo = origin.cloned("clone", &[]);
    repo.git(["revert", "--no-edit", "HEAD"]);
    assert_eq!(flags(&repo, Guard::Changed), [[LOGIN], [SESSION]]);
}

#[test]
fn a_first_push_has_only_a_backlog() {
    let (repo, _) = reversed();
    assert_eq!(flags(&repo, Guard::Changed), [&NONE[..], &BOTH]);
    assert_eq!(flags(&repo, Guard::All), [&BOTH[..], &NONE]);
}

#[test]
fn a_strict_gate_also_answers_for_the_reversals_that_it_adds() {
    let (repo, _, jwt) = published();
    reverse_and_commit(&repo, &jwt);
    let gate = |base, under_new_reversals| {
        let checkout = repo.checkout();
        let changed_since = Some(checkout.repo().resolve(base).unwrap());
        let selection = Selection { changed_since, under_new_reversals, ..Selection::default() };
        paths_of(&checkout.stale(&selection).unwrap().flags)
    };
    assert_eq!(
        [gate("HEAD~", false), gate("HEAD~", true), gate("HEAD", true)],
        [&NONE[..], &BOTH, &NONE]
    );
}

#[test]
fn the_last_author_is_neither_a_formatter_nor_lost_in_old_history() {
    let (repo, jwt) = governed();
    repo.as_author("Lee").commit(LOGIN, "login(jwt, refresh)\n");
    pad(&repo, 14);
    reverse_and_commit(&repo, &jwt);
    repo.as_author("Sam").commit(LOGIN, "login(jwt, refresh);\n");
    let authors = repo.checkout().last_authors(&BOTH.map(RepoPath::new)).unwrap();
    assert_eq!(authors, ["Lee", "Dana"].map(|name| Some(name.to_owned())));
}

#[test]
fn only_a_move_out_of_the_scope_is_a_departure() {
    let (repo, ..) = published();
    moved(&repo, SESSION, "src/auth/deep/session.ts");
    moved(&repo, LOGIN, "lib/login.ts");
    moved(&repo, "README.md", "docs/README.md");
    repo.commit_all("Move");
    assert_eq!(departures(&repo), ["src/auth/login.ts > lib/login.ts"]);
}

#[test]
fn a_file_that_is_edited_as_it_leaves_is_followed_and_not_flagged() {
    let (repo, origin, _) = published();
    let body = "a long line that stays\n".repeat(9);
    origin.commit(LOGIN, &body);
    repo.git(["pull", "--quiet"]);
    moved(&repo, LOGIN, "lib/login.ts");
    repo.write("lib/login.ts", body + "import\n");
    repo.write("lib/other.ts", "other\n");
    repo.commit_all("Move");
    assert_eq!(departures(&repo), ["src/auth/login.ts > lib/login.ts"]);
    assert_eq!(follow_moves(&repo), ["lib/login.ts, src/auth/"]);
    assert_eq!(follow_moves(&repo), NONE);
    repo.commit_all("Follow");
    assert_eq!([departures(&repo), repo.flagged()], [NONE; 2]);
}

#[test]
fn a_deletion_is_a_departure_only_if_it_empties_an_entry() {
    let (repo, ..) = published();
    repo.git(["rm", "--quiet", LOGIN]);
    repo.commit_all("Delete");
    assert_eq!(departures(&repo), NONE);
    repo.git(["rm", "--quiet", SESSION]);
    repo.commit_all("Delete");
    assert_eq!(departures(&repo).len(), 2);
    assert_eq!(follow_moves(&repo), NONE);
}

#[test]
fn a_scope_follows_its_folder_and_keeps_its_flags() {
    let (repo, _) = reversed();
    repo.commit(LOGIN, "login(cookie)\n");
    moved(&repo, "src/auth", "src/identity");
    assert_eq!(follow_moves(&repo), ["src/identity/"], "a staged move is enough");
    repo.commit_all("Move");
    assert_eq!(repo.flagged(), ["src/identity/session.ts"]);
}

#[test]
fn a_folder_that_leaves_is_followed_as_one_entry() {
    let (repo, _) = governed();
    repo.write("src/auth/oauth/a.ts", "a\n");
    repo.write("src/auth/oauth/b.ts", "b\n");
    repo.commit_all("Add OAuth");
    moved(&repo, "src/auth/oauth", "src/oauth");
    repo.commit_all("Move");
    assert_eq!(follow_moves(&repo), ["src/auth/, src/oauth/"]);
}

#[test]
fn a_file_that_left_before_the_decision_is_not_followed() {
    let (repo, jwt) = governed();
    moved(&repo, LOGIN, "lib/login.ts");
    repo.commit_all("Move");
    reverse_and_commit(&repo, &jwt);
    assert_eq!(follow_moves(&repo), NONE);
}

#[test]
fn an_agent_is_told_once_that_its_move_leaves_a_scope() {
    let (repo, jwt) = governed();
    let mut agent = Agent::new(&repo);
    agent.reads(LOGIN).informs(OLD);
    agent.thinks();
    let moves = |from: &str, to: &str| {
        let edits = vec![Edit { path: to.into(), change: Change::MoveFrom(from.into()) }];
        let action = Action { writes: vec![from.into(), to.into()], edits, ..Action::default() };
        agent.uses(call(action, ""), || {})
    };
    moves(LOGIN, "src/auth/in.ts").is_silent();
    moves("src", "lib").informs(&format!("lib/auth/login.ts, {LOGIN} leaves the scope of {jwt}"));
    moves(LOGIN, "lib/login.ts").is_silent();
}

#[test]
fn an_editors_copy_of_the_private_ledger_is_a_leak_however_often_the_push_was_tried() {
    let (repo, _) = governed();
    let leak = || {
        let checkout = repo.checkout();
        let found = ops::find_leak(&checkout, &[checkout.tip().unwrap()], "origin").unwrap();
        found.map(|leak| leak.path.to_string())
    };
    assert_eq!(leak(), None);
    for name in ["private.yml~", ".private.yml.swp", "#Private.yml#"] {
        let path = format!("{}/{name}", ledger::FOLDER);
        repo.write(&path, "secret");
        repo.git(["add", "--force", &path]);
        repo.commit_all("Leak");
        assert_eq!([leak(), leak()], [Some(path.clone()), Some(path)]);
    }
}

fn branches_hit(repo: &TestRepo) -> Vec<String> {
    let all = repo.checkout().branches_hit(&Selection::default(), usize::MAX).unwrap();
    all.iter().map(|one| format!("{}: {}", one.name, paths_of(&one.flags).join(" "))).collect()
}

#[test]
fn a_reversal_hits_the_remote_branches_that_change_its_files_unaware() {
    let (repo, origin, jwt) = published();
    for (branch, path) in
        [("login", LOGIN), ("docs", "README.md"), ("release/1", LOGIN), ("landed", SESSION)]
    {
        origin.worktree(branch).commit(path, "changed\n");
    }
    origin.git(["merge", "--quiet", "--squash", "landed"]);
    origin.commit_all("Squash");
    let cookies = reverse_and_commit(&origin, &jwt);
    origin.worktree("fix").commit(LOGIN, "login(cookie)\n");
    repo.git(["fetch", "--quiet"]);
    assert_eq!(branches_hit(&repo), [format!("origin/login: {LOGIN}")]);
    let elsewhere = origin.at(origin.sibling("login"));
    elsewhere.validate(&cookies, LOGIN);
    elsewhere.commit_all("Validate");
    repo.git(["fetch", "--quiet"]);
    assert_eq!(branches_hit(&repo), NONE);
}

#[test]
fn a_reversal_hits_worktrees_committed_or_not() {
    let (repo, jwt) = governed();
    repo.worktree("one").commit(LOGIN, "login(jwt, refresh)\n");
    repo.worktree("two").write("src/auth/new.ts", "refresh(jwt)\n");
    repo.worktree("idle");
    assert_eq!(branches_hit(&repo), NONE);
    reverse_and_commit(&repo, &jwt);
    repo.worktree("aware").write(LOGIN, "login(cookie)\n");
    assert_eq!(branches_hit(&repo), [format!("one: {LOGIN}"), "two: src/auth/new.ts".to_owned()]);
}

#[test]
fn following_a_move_brings_no_other_file_under_the_rule() {
    let cases: [(&str, &[&str], &str); 8] = [
        ("a/**/*.py,!a/old/", &["a b"], "!b/old/, b/**/*.py"),
        ("a/,!a/old/", &["a/old a/legacy"], "!a/legacy/, a/"),
        ("a/,!a/old/3.py", &["a/old/3.py a/5.py"], "!a/5.py, a/"),
        // Files that leave an excluded folder for the one above come under the rule.
        ("a/,!a/old/", &["a/old/3.py a/3.py", "a/old/4.py a/4.py"], ""),
        (
            "a/",
            &["a/1.py lib/1.py", "a/2.py lib/2.py", "a/old lib/old"],
            "lib/1.py, lib/2.py, lib/old/",
        ),
        (
            "a/,!a/old/",
            &["a/1.py lib/1.py", "a/2.py lib/2.py", "a/old lib/old"],
            "!a/old/, lib/1.py, lib/2.py",
        ),
        ("a/", &["a b", "lib/own.py b/own.py"], "b/1.py, b/2.py, b/old/"),
        ("a/,lib/", &["a/1.py lib/1.py", "a/2.py lib/2.py", "a/old lib/old"], "lib/"),
    ];
    for (list, moves, expected) in cases {
        let repo = TestRepo::new();
        for path in ["a/1.py", "a/2.py", "a/old/3.py", "a/old/4.py", "lib/own.py"] {
            repo.write(path, path);
        }
        repo.decide("No floats", list);
        repo.commit_all("Decide");
        for (from, to) in moves.iter().filter_map(|pair| pair.split_once(' ')) {
            moved(&repo, from, to);
        }
        repo.commit_all("Move");
        assert_eq!(follow_moves(&repo).concat(), expected, "{list} {moves:?}");
        assert_eq!(follow_moves(&repo), NONE);
    }
}

#[test]
fn a_renamed_folder_is_followed_whole_although_it_has_gained_a_file() {
    let (repo, _) = governed();
    moved(&repo, "src/auth", "src/identity");
    repo.commit_all("Move");
    repo.commit("src/identity/logout.ts", "logout()\n");
    assert_eq!(follow_moves(&repo), ["src/identity/"]);
}
