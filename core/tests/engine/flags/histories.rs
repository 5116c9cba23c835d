//! Histories that make "who could have known" hard.

use super::*;

#[test]
fn a_file_being_worked_on_is_left_out() {
    let (repo, jwt) = governed();
    reverse_and_commit(&repo, &jwt);
    repo.write(LOGIN, "login(cookie)\n");
    assert_eq!(repo.flagged(), [SESSION]);
}

#[test]
fn a_rule_changed_back_flags_only_work_done_in_between() {
    let (repo, jwt) = governed();
    let cookies = reverse_and_commit(&repo, &jwt);
    repo.commit(LOGIN, "login(cookie)\n");
    repo.reverse(&cookies, "Sessions use JWT");
    let flags = repo.report().flags;
    assert_eq!(paths_of(&flags), [LOGIN]);
    assert_eq!(flags[0].was.text, "Sessions use cookies");
}

#[test]
fn a_rule_that_goes_back_and_forth_flags_what_follows_the_other_side() {
    let (repo, jwt) = governed();
    let mut in_force = reverse_and_commit(&repo, &jwt);
    repo.commit(LOGIN, "login(cookie)\n");
    for (rule, flagged) in [("JWT", LOGIN), ("cookies", SESSION)].repeat(2) {
        in_force = repo.reverse(&in_force, &format!("Sessions use {rule}"));
        repo.commit_all("Change our minds");
        assert_eq!(repo.flagged(), [flagged], "under {rule}");
    }
}

#[test]
fn settling_a_fork_flags_only_work_done_for_the_losing_side() {
    let (repo, jwt) = governed();
    let side = repo.worktree("side");
    side.write(SESSION, "session(opaque)\n");
    let opaque = side.reverse(&jwt, "Sessions are opaque ids");
    side.commit_all("Opaque ids");
    repo.write(LOGIN, "login(cookie)\n");
    let cookies = reverse_and_commit(&repo, &jwt);
    repo.git(["merge", "--no-edit", "side"]);
    assert!(repo.problems().contains("reversed in more than one way"));
    repo.record(&[&opaque, &cookies], Draft::default());
    assert_eq!(repo.flagged(), [SESSION]);
}

#[test]
fn a_rescope_flags_only_what_it_newly_covers() {
    let (repo, jwt) = governed();
    repo.commit("src/api/orders.ts", "orders(cookie)\n");
    repo.rescope(&jwt, "src/");
    assert_eq!(repo.flagged(), ["src/api/orders.ts"]);
}

#[test]
fn a_rescope_that_follows_a_moved_folder_flags_nothing() {
    let (repo, jwt) = governed();
    repo.git(["mv", "src/auth", "src/identity"]);
    repo.commit_all("Rename the folder");
    pad(&repo, 20);
    repo.rescope(&jwt, "src/identity/");
    assert_eq!(repo.flagged(), NONE);
}

#[test]
fn work_done_while_a_reversal_was_only_proposed_is_flagged() {
    let (repo, jwt) = governed();
    let cookies = repo.propose(&jwt, "Sessions use cookies");
    repo.commit_all("Propose");
    repo.as_author("Lee").commit(LOGIN, "login(jwt, refresh)\n");
    repo.commit(SESSION, "session(cookie)\n");
    repo.ratify(&cookies);
    repo.commit_all("Ratify");
    assert_eq!(repo.flagged(), [LOGIN]);
}

#[test]
fn a_commit_that_the_team_ignores_for_blame_clears_nothing() {
    let (repo, jwt) = governed();
    reverse_and_commit(&repo, &jwt);
    let formatting = repo.commit(LOGIN, "{ login(jwt) }\n");
    assert_eq!(repo.flagged(), [SESSION]);
    repo.commit(".git-blame-ignore-revs", &format!("\u{feff}# Formatting\r\n{formatting}\r\n"));
    assert_eq!(repo.flagged(), BOTH);
}

#[test]
fn a_whitespace_change_that_honors_the_reversal_is_deliberate() {
    let (repo, jwt) = governed();
    let cookies = reverse_and_commit(&repo, &jwt);
    repo.commit_saying(LOGIN, "login(jwt)\n\n", &format!("Checked\n\nHonors: {cookies}."));
    assert_eq!(repo.flagged(), [SESSION]);
}

#[test]
fn resolving_a_conflict_is_no_review_unless_it_says_so() {
    let (repo, jwt) = governed();
    repo.worktree("side").commit(LOGIN, "login(jwt, refresh)\n");
    let cookies = reverse_and_commit(&repo, &jwt);
    repo.commit(LOGIN, "login(cookie)\n");
    repo.run("git", ["merge", "side"], b"").exits(1);
    repo.write(LOGIN, "login(cookie, refresh)\n");
    repo.commit_all("Merge");
    assert_eq!(repo.flagged(), BOTH);
    repo.git(["commit", "--amend", "-m", &format!("Merge\n\nHonors: {cookies}")]);
    assert_eq!(repo.flagged(), [SESSION]);
}

#[test]
fn an_octopus_merge_keeps_each_side_apart() {
    let (repo, jwt) = governed();
    repo.worktree("unaware").commit(LOGIN, "login(jwt, refresh)\n");
    reverse_and_commit(&repo, &jwt);
    repo.worktree("aware").commit(SESSION, "session(cookie)\n");
    repo.commit("README.md", "A better API\n");
    repo.git(["merge", "--no-edit", "aware", "unaware"]);
    assert_eq!(repo.git(["log", "-1", "--format=%p"]).split(' ').count(), 3);
    assert_eq!(repo.flagged(), [LOGIN]);
}

#[test]
fn a_criss_cross_merge_launders_nothing() {
    let (repo, jwt) = governed();
    let side = repo.worktree("side");
    repo.write(SESSION, "session(cookie)\n");
    reverse_and_commit(&repo, &jwt);
    let unaware = side.commit(LOGIN, "login(jwt, refresh)\n");
    side.git(["merge", "--no-edit", "main"]);
    repo.git(["merge", "--no-edit", &unaware]);
    repo.git(["merge", "--no-edit", "side"]);
    assert_eq!(repo.flagged(), [LOGIN]);
}

#[test]
fn an_edit_merged_into_a_moved_file_decides_for_it() {
    let (repo, jwt) = governed();
    reverse_and_commit(&repo, &jwt);
    repo.worktree("side").commit(LOGIN, "login(cookie)\n");
    repo.git(["mv", LOGIN, "src/login.ts"]);
    repo.commit_all("Move");
    repo.git(["merge", "--no-edit", "side"]);
    assert_eq!(repo.flagged(), [SESSION]);
}

#[test]
fn a_cherry_pick_keeps_its_date() {
    let (repo, jwt) = governed();
    let old_work = repo.worktree("side").commit(LOGIN, "login(jwt, refresh)\n");
    reverse_and_commit(&repo, &jwt);
    repo.git(["cherry-pick", &old_work]);
    assert_eq!(repo.flagged(), BOTH);
}

#[test]
fn reverting_the_reversal_ends_its_flags() {
    let (repo, jwt) = governed();
    reverse_and_commit(&repo, &jwt);
    repo.git(["revert", "--no-edit", "HEAD"]);
    assert_eq!(repo.flagged(), NONE);
}

#[test]
fn a_deleted_file_is_not_flagged_and_a_recreated_one_is_new() {
    let (repo, jwt) = governed();
    reverse_and_commit(&repo, &jwt);
    repo.git(["rm", "--quiet", LOGIN]);
    repo.commit_all("Delete");
    assert_eq!(repo.flagged(), [SESSION]);
    repo.commit(LOGIN, "login(jwt)\n");
    assert_eq!(repo.flagged(), [SESSION]);
}

#[test]
fn commits_with_a_clock_years_behind_hide_no_fix() {
    let (repo, jwt) = governed();
    reverse_and_commit(&repo, &jwt);
    repo.commit(LOGIN, "login(cookie)\n");
    let long_ago = "2001-01-01T00:00:00Z";
    pad(&repo.with_var("GIT_AUTHOR_DATE", long_ago).with_var("GIT_COMMITTER_DATE", long_ago), 20);
    assert_eq!(repo.flagged(), [SESSION]);
}

#[test]
fn a_validation_clears_a_reversal_dated_in_the_future() {
    let (repo, jwt) = governed();
    let ahead = repo.with_var("FOREWARN_NOW", "2040-01-01T00:00:00Z");
    let cookies = reverse_and_commit(&ahead, &jwt);
    assert_eq!(repo.flagged(), BOTH);
    repo.validate(&cookies, LOGIN);
    assert_eq!(repo.flagged(), [SESSION]);
}

#[test]
fn a_validation_reaches_an_old_branch_only_below_the_fork() {
    let (repo, jwt) = governed();
    let side = repo.worktree("side");
    side.commit(LOGIN, "login(jwt, refresh)\n");
    pad(&side, 20);
    let cookies = repo.reverse(&jwt, "Sessions use cookies");
    repo.validate(&cookies, "src/auth/");
    repo.commit_all("Reverse and validate");
    assert_eq!(side.flagged(), [LOGIN]);
    assert_eq!(side.behind(), NONE);
}

#[test]
fn a_validation_does_not_settle_another_authors_work_slid_beneath_it() {
    let (repo, jwt) = governed();
    let other = repo.worktree("other").as_author("Lee");
    let checker = repo.worktree("checker");
    let cookies = reverse_and_commit(&repo, &jwt);
    checker.validate(&cookies, "src/auth/");
    checker.commit_all("Validate");
    other.commit(LOGIN, "login(jwt, refresh)\n");
    checker.git(["rebase", "other"]);
    assert_eq!(checker.flagged(), [LOGIN]);
}

#[test]
fn one_commit_with_a_broken_ledger_spoils_nothing() {
    let (repo, jwt) = governed();
    reverse_and_commit(&repo, &jwt);
    let good = repo.read(LEDGER);
    repo.commit(LEDGER, &format!("{good}<<<<<<< ours\n- id: [\n"));
    repo.as_author("Lee").commit(LOGIN, "login(cookie)\n");
    repo.commit(LEDGER, &good);
    assert_eq!(repo.flagged(), [SESSION]);
}

#[test]
fn the_mailmap_says_who_is_one_person() {
    let (repo, jwt) = governed();
    repo.reverse(&jwt, "Sessions use cookies");
    repo.as_author("Laptop").commit(LOGIN, "login(cookie)\n");
    assert_eq!(repo.flagged(), BOTH);
    repo.commit(".mailmap", "<dana@example.com> <laptop@example.com>\n");
    assert_eq!(repo.flagged(), [SESSION]);
}

#[test]
fn a_private_reversal_knows_only_its_owners_later_work() {
    let (repo, jwt) = governed();
    let cookies = repo.record(&[&jwt], Draft { private: true, ..draft(NEW) });
    assert_eq!(repo.flagged(), BOTH);
    repo.commit(LOGIN, "login(cookie)\n");
    repo.as_author("Lee").commit(SESSION, "session(jwt, refresh)\n");
    assert_eq!(repo.flagged(), [SESSION]);
    repo.validate(&cookies, SESSION);
    assert_eq!(repo.flagged(), NONE);
}

#[test]
fn awkward_names_and_submodules_are_flagged_like_any_file() {
    let (repo, jwt) = governed();
    let names = ["src/auth/[id].ts", "src/auth/a b.ts", "src/auth/café.ts"];
    for name in names {
        repo.commit(name, name);
    }
    repo.git(["submodule", "--quiet", "add", repo.root.to_str().unwrap(), "src/auth/vendor"]);
    repo.commit_all("Add a submodule");
    reverse_and_commit(&repo, &jwt);
    assert_eq!(repo.flagged(), [&names[..], &BOTH, &["src/auth/vendor"]].concat());
    repo.write(names[0], "being worked on");
    repo.commit(names[1], "cookie");
    assert_eq!(repo.flagged(), [names[2], LOGIN, SESSION, "src/auth/vendor"]);
}

#[test]
fn a_reversal_right_after_a_commit_on_another_branch_is_dated_after_it() {
    let (repo, jwt) = governed();
    let (repo, side) = (repo.on_the_real_clock(), repo.worktree("side").on_the_real_clock());
    side.commit(LOGIN, "login(jwt, refresh)\n");
    reverse_and_commit(&repo, &jwt);
    side.git(["rebase", "main"]);
    assert_eq!(side.flagged(), BOTH);
}

#[test]
fn a_scope_that_is_widened_and_put_back_flags_nothing() {
    let (repo, jwt) = governed();
    let wider = repo.rescope(&jwt, "src/auth/,README.md");
    assert_eq!(repo.flagged(), ["README.md"]);
    let narrower = repo.rescope(&wider, "src/auth/");
    assert_eq!(repo.flagged(), NONE);
    repo.reverse(&narrower, "Sessions use cookies");
    assert_eq!(repo.flagged(), BOTH);
}

#[test]
fn a_rule_that_comes_back_wider_flags_the_files_that_are_new_to_it() {
    let (repo, jwt) = governed();
    let cookies = reverse_and_commit(&repo, &jwt);
    repo.record(&[&cookies], Draft { scope: scope("src/auth/,README.md"), ..draft(OLD) });
    assert_eq!(repo.flagged(), ["README.md"]);
}

#[test]
fn a_file_that_joined_the_old_rule_while_a_proposal_waited_is_flagged_by_it() {
    let (repo, jwt) = governed();
    let cookies = repo.propose(&jwt, "Sessions use cookies");
    let wider = repo.rescope(&jwt, "src/auth/,README.md");
    repo.validate(&wider, "");
    repo.commit_all("Widen");
    repo.ratify(&cookies);
    assert_eq!(repo.flagged(), ["README.md", LOGIN, SESSION]);
}

#[test]
fn a_validation_does_not_settle_the_next_reversal_that_was_only_proposed_then() {
    let (repo, jwt) = governed();
    let cookies = reverse_and_commit(&repo, &jwt);
    let server = repo.propose(&cookies, "Sessions live on the server");
    repo.validate(&cookies, "");
    repo.commit_all("These keep the cookie rule");
    assert_eq!(repo.flagged(), NONE);
    repo.ratify(&server);
    assert_eq!(repo.flagged(), BOTH);
    repo.commit_all("Ratify");
    assert_eq!(repo.flagged(), BOTH);
}

#[test]
fn no_commit_is_lost_where_threads_share_a_long_history() {
    let (repo, jwt) = governed();
    reverse_and_commit(&repo, &jwt);
    let (tip, start) = (repo.git(["rev-parse", "HEAD"]), repo.environment().now().as_second());
    let commit = |number: i64| {
        let from = if number == 0 { format!("from {tip}\n") } else { String::new() };
        let (date, path) = (start + number, format!("src/auth/{}/{number}.ts", number / 50));
        format!(
            "commit refs/heads/main\ncommitter A <a@example.com> {date} +0000\ndata 3\nAdd\n{from}\
             M 100644 inline {path}\ndata <<END\n{number}\nEND\n"
        )
    };
    let stream: String = (0..2101).map(commit).collect();
    repo.run("git", ["fast-import", "--quiet"], stream.as_bytes()).exits(0);
    repo.git(["reset", "--quiet", "--hard"]);
    assert_eq!(repo.flagged(), BOTH);
}
