use serde_json::json;

use super::*;

/// Has the push guard show, and so log, the flags of `repo`'s HEAD.
fn show_flags(repo: &TestRepo) {
    let push =
        format!("HEAD {} refs/heads/work {}\n", repo.git(["rev-parse", "HEAD"]), "0".repeat(40));
    repo.with_var("FOREWARN_GUARD", "all")
        .run("forewarn", ["guard", "origin", "url"], push.as_bytes())
        .exits(1);
}

#[test]
fn each_flag_counts_once_with_what_became_of_it() {
    let (repo, old) = governed();
    for name in ["wrong", "open", "gone"] {
        repo.commit(&format!("src/auth/{name}.ts"), name);
    }
    let new = reverse_and_commit(&repo, &old);
    show_flags(&repo);
    show_flags(&repo);
    repo.commit(LOGIN, "cookie\n");
    repo.forewarn(["validate", &new, SESSION]).exits(0);
    repo.forewarn(["validate", &new, "src/auth/wrong.ts", "--wrong"]).exits(0);
    repo.git(["rm", "--quiet", "src/auth/gone.ts"]);
    repo.commit_all("Settle");

    let expected = json!({
        "total": 5, "by_surface": { "guard": 5 }, "interrupted": 0, "told_early": 0,
        "redone": 1, "holds": 1, "wrong": 1, "open": 1, "gone": 1, "unknown": 0, "precision": 33,
    });
    assert_eq!(repo.forewarn(["stats", "--json"]).exits(0).json()["totals"], expected);
    let report = repo.forewarn(["report", "--json"]).exits(0).json();
    assert_eq!(report["fires"], expected);
    assert_eq!(
        report["stale"],
        json!([{ "file": "src/auth/open.ts", "was": OLD_RULE, "now": NEW_RULE }])
    );
    assert_says(
        &repo.forewarn(["stats"]).stdout,
        &["5 flags shown", "33% (1 needed a change, 1 held as it was"],
    );
}

#[test]
fn a_flag_shown_in_a_worktree_counts_in_the_main_checkout() {
    let (repo, _) = reversed();
    assert_says(&repo.forewarn(["stats"]).exits(0).stdout, &["No flag has been shown"]);
    show_flags(&repo.worktree("work"));
    assert_eq!(repo.forewarn(["stats", "--json"]).json()["totals"]["open"], 2);
}

#[test]
fn an_id_of_any_length_is_listed() {
    let (repo, old) = governed();
    let id = "x".repeat(70_000);
    let row = format!("- id: {id}\n  at: 2026-01-02\n  decision: New\n  supersedes: {old}\n");
    repo.commit(LEDGER, &(repo.read(LEDGER) + &row));
    show_flags(&repo);
    assert!(repo.forewarn(["stats"]).exits(0).stdout.contains(&id));
}

#[test]
fn a_shallow_clone_reports_unknown_and_never_clean() {
    let (repo, _) = reversed();
    repo.commit("README.md", "later\n");
    show_flags(&repo);
    let clone = repo.cloned("shallow", &["--depth=1"]);
    clone.write(".git/forewarn/notices.jsonl", repo.read(".git/forewarn/notices.jsonl"));
    let report = clone.forewarn(["report", "--json"]).exits(0).json();
    assert_eq!((&report["stale"], &report["fires"]["unknown"]), (&json!(null), &json!(2)));
    assert_says(&clone.forewarn(["report"]).stdout, &["Flagged now: unknown"]);
}

#[test]
fn no_report_holds_private_text_and_an_anonymous_one_holds_none_at_all() {
    let start = TestRepo::new();
    start.commit("MARK.d/MARK/README", "x");
    start.commit("MARK.d/MARK.MARK", "y");
    start.commit("MARK.d/MARK.TS", "z");
    start.commit("hidden/a.ts", "z");
    let repo = start.cloned("MARK-repo", &["--origin=MARK-remote"]).as_author("MARK");
    repo.git(["config", "user.name", "MARK"]);
    repo.git(["config", "user.email", "MARK@example.com"]);
    repo.forewarn(["init", "--goal", "MARK goal"]).exits(0);
    repo.write(
        LEDGER,
        repo.read(LEDGER)
            + "- id: MARK_id\n  at: 2026-01-01\n  decision: MARK old\n  scope: [MARK.d/]\n",
    );
    let new = repo.record(&["reverse", "MARK_id", "MARK new", "--why", "MARK why"]);
    let secret = repo.record(&["decide", "SECRET old", "--scope", "hidden/", "--private"]);
    repo.record(&["reverse", &secret, "SECRET new"]);
    repo.commit_all("MARK subject");
    show_flags(&repo);
    repo.forewarn(["validate", &new, "MARK.d/MARK.MARK", "--note", "MARK note"]).exits(0);
    repo.write(
        LEDGER,
        repo.read(LEDGER) + "- id: d_1\n  at: 2026-01-01\n  decision: x\n  supersedes: MARK_none\n",
    );

    for json in [&[][..], &["--json"]] {
        let named = repo.forewarn(["report"].iter().chain(json)).exits(0).to_string();
        assert_says(&named, &["MARK-repo", "MARK goal", "MARK new", "MARK.d/MARK.TS"]);
        assert_never_says(&named, &["SECRET", "hidden"]);
        let anonymous = repo.forewarn(["report", "--anon"].iter().chain(json)).exits(0).to_string();
        assert_says(&anonymous, &["*.ts"]);
        assert_never_says(&anonymous, &["MARK", "SECRET", "README", "hidden", "example.com", &new]);
    }
}
