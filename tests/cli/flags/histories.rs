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
    let flags = &repo.forewarn(["stale", "--json"]).json()["flags"];
    assert_eq!(paths_in(flags), [LOGIN]);
    assert_eq!(flags[0]["was"]["text"], "Sessions use cookies");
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
    assert!(repo.forewarn(["stale"]).stderr.contains("reversed in more than one way"));
    repo.forewarn(["reverse", &opaque, "--keep", &cookies]).exits(0);
    assert_eq!(repo.flagged(), [SESSION]);
}

#[test]
fn a_rescope_flags_only_what_it_newly_covers() {
    let (repo, jwt) = governed();
    repo.commit("src/api/orders.ts", "orders(cookie)\n");
    repo.record(&["reverse", &jwt, "--scope", "src/"]);
    assert_eq!(repo.flagged(), ["src/api/orders.ts"]);
}

#[test]
fn a_rescope_that_follows_a_moved_folder_flags_nothing() {
    let (repo, jwt) = governed();
    repo.git(["mv", "src/auth", "src/identity"]);
    repo.commit_all("Rename the folder");
    pad(&repo, 20);
    repo.record(&["reverse", &jwt, "--scope", "src/identity/"]);
    assert_eq!(repo.flagged(), NONE);
}

#[test]
fn work_done_while_a_reversal_was_only_proposed_is_flagged() {
    let (repo, jwt) = governed();
    let cookies = repo.record(&["reverse", &jwt, "Sessions use cookies", "--proposed"]);
    repo.commit_all("Propose");
    repo.as_author("Lee").commit(LOGIN, "login(jwt, refresh)\n");
    repo.commit(SESSION, "session(cookie)\n");
    repo.forewarn(["ratify", &cookies]).exits(0);
    repo.commit_all("Ratify");
    assert_eq!(repo.flagged(), [LOGIN]);
}

#[test]
fn a_commit_that_the_team_ignores_for_blame_clears_nothing() {
    let (repo, jwt) = governed();
    reverse_and_commit(&repo, &jwt);
    let formatting = repo.commit(LOGIN, "login(jwt);\n");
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
    repo.forewarn(["validate", &cookies, "--scope", LOGIN]).exits(0);
    assert_eq!(repo.flagged(), [SESSION]);
}

#[test]
fn a_validation_reaches_an_old_branch_only_below_the_fork() {
    let (repo, jwt) = governed();
    let side = repo.worktree("side");
    side.commit(LOGIN, "login(jwt, refresh)\n");
    pad(&side, 20);
    let cookies = repo.reverse(&jwt, "Sessions use cookies");
    repo.forewarn(["validate", &cookies, "--scope", "src/auth/"]).exits(0);
    repo.commit_all("Reverse and validate");
    assert_eq!(side.flagged(), [LOGIN]);
    assert_eq!(behind(&side), NONE);
}

#[test]
fn a_validation_does_not_settle_another_authors_work_slid_beneath_it() {
    let (repo, jwt) = governed();
    let other = repo.worktree("other").as_author("Lee");
    let checker = repo.worktree("checker");
    let cookies = reverse_and_commit(&repo, &jwt);
    checker.forewarn(["validate", &cookies, "--scope", "src/auth/"]).exits(0);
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
    let cookies = repo.record(&["reverse", &jwt, "Sessions use cookies", "--private"]);
    assert_eq!(repo.flagged(), BOTH);
    repo.commit(LOGIN, "login(cookie)\n");
    repo.as_author("Lee").commit(SESSION, "session(jwt, refresh)\n");
    assert_eq!(repo.flagged(), [SESSION]);
    repo.forewarn(["validate", &cookies, "--scope", SESSION]).exits(0);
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
fn an_adr_that_is_filed_away_does_not_date_its_reversal_anew() {
    let (repo, _) = governed();
    repo.commit("docs/adr/0001-jwt.md", "---\nscope: [src/auth/]\n---\n# JWT\n");
    repo.commit("docs/adr/0002-cookies.md", "---\nsupersedes: [\"0001\"]\n---\n# Cookies\n");
    repo.as_author("Lee").commit(LOGIN, "login(cookie)\n");
    assert_eq!(repo.flagged(), [SESSION]);
    repo.git(["mv", "docs/adr", "docs/decisions"]);
    repo.commit_all("Rename the folder");
    assert_eq!(repo.flagged(), [SESSION]);
}

#[test]
fn commits_in_the_second_before_an_adr_or_a_trailer_reverses_did_not_know() {
    let instant = "2026-06-01T00:00:00Z";
    let trailers = |slug| format!("Rule {slug}\n\nDecision: {slug}\nScope: src/auth/");
    for is_adr in [true, false] {
        let repo = TestRepo::new()
            .with_var("GIT_AUTHOR_DATE", instant)
            .with_var("GIT_COMMITTER_DATE", instant);
        let record = |path, text, message: &str| {
            repo.commit_saying(
                if is_adr { path } else { "notes" },
                text,
                if is_adr { "Decide" } else { message },
            )
        };
        for path in [LOGIN, SESSION, "src/auth/leaves.ts"] {
            repo.commit(path, path);
        }
        record("docs/adr/0001-jwt.md", "---\nscope: [src/auth/]\n---\n# JWT\n", &trailers("jwt"));
        repo.git(["mv", "src/auth/leaves.ts", "left.ts"]);
        repo.commit_all("Move");
        let reversal = format!("{}\nSupersedes: jwt", trailers("cookies"));
        record("docs/adr/0002-cookies.md", "---\nsupersedes: [1]\n---\n# Cookies\n", &reversal);
        assert_eq!(repo.flagged(), BOTH);
        repo.commit(LOGIN, "login(cookie)\n");
        assert_eq!(repo.flagged(), [SESSION]);
    }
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

#[cfg(unix)]
#[test]
fn adrs_behind_a_link_are_found_in_commits_too() {
    let (repo, _) = governed();
    repo.write("records/0001-jwt.md", "---\nscope: [src/auth/]\n---\n# JWT\n");
    repo.write("records/0002-cookies.md", "---\nsupersedes: [1]\n---\n# Cookies\n");
    std::os::unix::fs::symlink("records", repo.root.join("adr")).unwrap();
    repo.commit_all("Reverse");
    repo.as_author("Lee").commit(LOGIN, "login(cookie)\n");
    assert_eq!(repo.flagged(), [SESSION]);
}

#[test]
fn a_scope_that_is_widened_and_put_back_flags_nothing() {
    let (repo, _) = governed();
    repo.forewarn(["scope", "JWT", "src/auth/", "README.md"]).exits(0);
    assert_eq!(repo.flagged(), ["README.md"]);
    repo.forewarn(["scope", "JWT", "src/auth/"]).exits(0);
    assert_eq!(repo.flagged(), NONE);
    repo.reverse("JWT", "Sessions use cookies");
    assert_eq!(repo.flagged(), BOTH);
}

#[test]
fn a_rule_that_comes_back_wider_flags_the_files_that_are_new_to_it() {
    let (repo, jwt) = governed();
    let cookies = reverse_and_commit(&repo, &jwt);
    repo.record(&["reverse", &cookies, "Sessions use JWT", "--scope", "src/auth/,README.md"]);
    assert_eq!(repo.flagged(), ["README.md"]);
}

#[test]
fn a_file_that_joined_the_old_rule_while_a_proposal_waited_is_flagged_by_it() {
    let (repo, jwt) = governed();
    let cookies = repo.record(&["reverse", &jwt, "Sessions use cookies", "--proposed"]);
    repo.forewarn(["scope", &jwt, "src/auth/", "README.md"]).exits(0);
    repo.forewarn(["validate", "--all"]).exits(0);
    repo.commit_all("Widen");
    repo.forewarn(["ratify", &cookies]).exits(0);
    assert_eq!(repo.flagged(), ["README.md", LOGIN, SESSION]);
}

#[test]
fn a_validation_does_not_settle_the_next_reversal_that_was_only_proposed_then() {
    let (repo, jwt) = governed();
    let cookies = reverse_and_commit(&repo, &jwt);
    let server = repo.record(&["reverse", &cookies, "Sessions live on the server", "--proposed"]);
    repo.forewarn(["validate", &cookies]).exits(0);
    repo.commit_all("These keep the cookie rule");
    assert_eq!(repo.flagged(), NONE);
    repo.forewarn(["ratify", &server]).exits(0);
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
