//! Which commits held a row, however the ledger was written.

use std::fs;

use super::*;

const ROW_FILE: &str = ".trailstone/decisions.d/cookies.yml";

/// Commits the reversal in a file of its own, and returns the ledger with that row folded in.
fn reverse_in_a_row_file(repo: &TestRepo, jwt: &str) -> String {
    let before = repo.read(LEDGER);
    repo.reverse(jwt, NEW);
    let after = repo.read(LEDGER);
    repo.write(LEDGER, &before);
    repo.commit(ROW_FILE, &after[before.len()..]);
    after
}

#[test]
fn folding_a_row_file_into_the_ledger_adds_nothing() {
    let (repo, jwt) = governed();
    let folded = reverse_in_a_row_file(&repo, &jwt);
    repo.as_author("Lee").commit(LOGIN, "login(cookie)\n");
    fs::remove_file(repo.root.join(ROW_FILE)).unwrap();
    repo.write(LEDGER, folded);
    repo.write(SESSION, "session(jwt, refresh)\n");
    // Dated before the reversal, it would be excused only as the commit that adds it.
    repo.with_var("GIT_AUTHOR_DATE", "2025-01-01T00:00:00Z").commit_all("Fold");
    assert_eq!(repo.flagged(), [SESSION]);
}

#[test]
fn work_done_while_a_reversal_was_reverted_did_not_know() {
    let (repo, _) = reversed();
    let lee = repo.as_author("Lee");
    lee.commit(LOGIN, "login(cookie)\n");
    repo.git(["revert", "--no-edit", "HEAD~"]);
    lee.commit(SESSION, "session(jwt, refresh)\n");
    repo.git(["revert", "--no-edit", "HEAD~"]);
    assert_eq!(repo.flagged(), [SESSION]);
}

#[test]
fn a_ledger_that_is_laid_out_anew_holds_the_same_rows() {
    let (repo, _) = reversed();
    let plain = repo.read(LEDGER);
    let rows: serde_json::Value = serde_yaml::from_str(&plain).unwrap();
    let indented = plain.replace('\n', "\n  ");
    let layouts =
        [rows.to_string(), indented, plain.replace('\n', "\r\n"), format!("\u{feff}{plain}")];
    for (number, layout) in layouts.iter().enumerate() {
        repo.commit(LEDGER, layout);
        repo.as_author("Lee").commit(LOGIN, &format!("login(cookie{number})\n"));
        assert_eq!(repo.flagged(), [SESSION], "{layout}");
    }
}

#[test]
fn a_ledger_that_was_overwritten_by_nonsense_counts_as_unchanged() {
    let (repo, _) = reversed();
    let good = repo.read(LEDGER);
    repo.commit(LEDGER, "- id: [\n");
    repo.as_author("Lee").commit(LOGIN, "login(cookie)\n");
    repo.commit(LEDGER, &good);
    assert_eq!(repo.flagged(), [SESSION]);
}

#[test]
fn a_new_row_reads_no_past_ledger() {
    let (repo, cookies) = reversed();
    let first = repo.git(["rev-parse", &format!("HEAD:{LEDGER}")]);
    for number in 0..10 {
        repo.validate(&cookies, &format!("src/auth/{number}.ts"));
        repo.commit_all("Validate");
    }
    assert_eq!(repo.flagged(), BOTH);
    fs::remove_file(repo.root.join(".git/objects").join(&first[..2]).join(&first[2..])).unwrap();
    repo.validate(&cookies, LOGIN);
    repo.commit_all("Validate");
    assert_eq!(repo.flagged(), [SESSION]);
}

#[test]
fn a_validation_covers_by_folder_by_glob_and_by_name() {
    for (list, left) in
        [("src", &NONE[..]), ("**/l*.ts", &[SESSION]), ("src/au,src/auth/session.ts", &[LOGIN])]
    {
        let (repo, cookies) = reversed();
        repo.validate(&cookies, list);
        assert_eq!(repo.flagged(), left, "{list}");
    }
}

#[test]
fn a_typed_row_that_is_dated_after_its_commit_is_found_however_its_id_is_spelt() {
    for id in ["id: cookies", "ID: cookies", "id: 'rule 2'"] {
        let (repo, jwt) = governed();
        let row = format!("- {id}\n  decision: {NEW}\n  supersedes: {jwt}\n  at: 2040-01-01\n");
        repo.write(LEDGER, repo.read(LEDGER) + &row);
        repo.write(LOGIN, "login(cookie)\n");
        repo.commit_all("Reverse and fix");
        pad(&repo, 14);
        assert_eq!(repo.flagged(), [SESSION], "{id}");
    }
}
