//! `init`, `decide` and `reverse`.

use serde_json::json;

use super::*;
use crate::support::paths_in;

#[test]
fn init_keeps_what_is_there_and_changes_nothing_the_second_time() {
    let repo = TestRepo::new();
    repo.write(".gitignore", "target\r\ndist");
    repo.write(".gitattributes", "*.png binary\n");

    insta::assert_snapshot!(numbered(repo.forewarn(["init", "--goal", "An API"])), @"
    wrote .trailstone/decisions.yml
    wrote .gitattributes
    wrote .gitignore
    wrote .trailstone/forewarn.yml
    g#1 recorded as the goal
    The ledger is as public as the repository; --private keeps a decision here.
    Next: commit these files, run `forewarn install`, then `forewarn decide`.
    [exit 0]
    ");
    assert_eq!(repo.read(".gitignore"), "target\r\ndist\r\n.trailstone/private.yml\r\n");
    assert_eq!(repo.git(["check-attr", "merge", LEDGER]), format!("{LEDGER}: merge: union"));

    repo.commit_all("Start");
    repo.in_folder(".trailstone").forewarn(["init", "--goal", "An API"]).exits(0);
    assert_eq!(repo.git(["status", "--porcelain"]), "");
}

#[test]
fn the_rules_of_init_take_effect_in_files_that_were_saved_as_utf_16() {
    let repo = TestRepo::new();
    repo.write(".gitignore", utf16("target\r\n"));
    repo.write(".gitattributes", utf16(&format!("{LEDGER} merge=union\r\n")));

    repo.forewarn(["init"]).exits(0);

    assert_eq!(repo.read(".gitignore"), "target\r\n.trailstone/private.yml\r\n");
    assert_eq!(repo.git(["check-attr", "merge", LEDGER]), format!("{LEDGER}: merge: union"));
}

#[test]
fn a_reversal_names_what_it_flags_and_appends_one_row() {
    let repo = project().with_var("FOREWARN_NOW", "2026-02-01T10:00:00.5Z");
    let decided = repo.forewarn(["decide", "Sessions use JWT", "--scope", "src/auth/"]);
    let reversed = repo.forewarn(["reverse", "jwt", "Sessions use a cookie", "--why", "replay"]);

    insta::assert_snapshot!(numbered(format!("{decided}\n{reversed}\n{}", repo.read(LEDGER))), @r#"
    d#1 recorded
      scope: src/auth/ (covers 2 files)
    [exit 0]
    d#2 recorded (supersedes d#1)
      scope: src/auth/ (covers 2 files)

    now stale (2):
    was: Sessions use JWT (d#1)
    now: Sessions use a cookie (d#2)
      flagged  src/auth/login.ts
      flagged  src/auth/session.ts
      Fix and commit each file that breaks the new rule. For those that hold:
        forewarn validate d#2 PATH...
    [exit 0]
    # Decisions, and the files that each governs. forewarn and trailstone both read this file.
    # Add rows at the end. To change a decision, add a row that `supersedes` it.
    # A row's `# end` line keeps it whole when git merges two branches.
    - id: d#1
      decision: Sessions use JWT
      scope: ["src/auth/"]
      at: 2026-02-01T10:00:00.500Z
      by: Dana
      # end d#1
    - id: d#2
      decision: Sessions use a cookie
      why: replay
      scope: ["src/auth/"]
      at: 2026-02-01T10:00:00.500Z
      by: Dana
      supersedes: d#1
      # end d#2
    "#);
}

#[test]
fn a_scope_that_matches_nothing_is_recorded_with_the_nearest_path() {
    let repo = project();
    let cases = [
        ("src/atuh/", "src/auth/"),
        ("login.ts", LOGIN),
        ("src/Auth", "src/auth/"),
        ("scr/api/**/*.ts", "src/api/"),
        ("src/auth/sesion.ts", SESSION),
    ];
    for (typed, nearest) in cases {
        let run = repo.forewarn(["decide", "Rule", "--scope", typed]).exits(0);
        warned(&run, &[&format!("{typed} matches no file; the nearest path is {nearest}\n")]);
    }
    assert_eq!(decisions(&repo).len(), cases.len());
}

#[test]
fn a_file_that_is_not_committed_yet_counts_as_a_match() {
    let repo = project();
    repo.write("src/new/a.ts", "new\n");

    let run = repo.forewarn(["decide", "Rule", "--scope", "src/new/*.ts", "--json"]).exits(0);

    assert_eq!((&run.json()["covered"], run.stderr.as_str()), (&json!(1), ""));
}

#[test]
fn missing_and_broad_scopes_are_warned_of() {
    let repo = project();
    (0..16).for_each(|number| repo.write(&format!("src/many/{number}.ts"), "x\n"));
    repo.commit_all("Add many");

    warned(&repo.forewarn(["decide", "Rule"]).exits(0), &["governs no file"]);
    warned(&repo.forewarn(["decide", "Rule", "--scope", "src/"]), &["whole top-level folder"]);
    warned(&repo.forewarn(["decide", "Rule", "--scope", "src/many"]), &["covers 16 files"]);
}

#[test]
fn bad_decisions_are_refused_and_nothing_is_written() {
    let repo = project();
    let (long, brackets) = ("x".repeat(100_000), "[".repeat(2000));
    let cases: [(&[&str], &str); 7] = [
        (&["Rule", "--scope", "../elsewhere"], "outside the repository"),
        (&["Rule", "--scope", "src/auth,/etc"], "outside the repository"),
        (&["Rule", "--scope", ""], "it is empty"),
        (&["Rule", "--scope", &"{a,b}".repeat(20)], "braces expand"),
        (&["  "], "the text is empty"),
        (&[&long, &long, &long], "limit of 256 KiB"),
        (&[&brackets], "limit of 1000"),
    ];
    for (args, cause) in cases {
        refused(repo.forewarn(["decide"].iter().chain(args)), &[cause, "hint:"]);
    }
    assert_eq!(repo.git(["status", "--porcelain"]), "");
}

#[test]
fn no_write_takes_the_globs_of_a_ledger_past_their_limit() {
    let repo = project();
    // Each stands for 256 patterns, so that one such scope fits and two do not.
    let globs: Vec<_> = (0..120).map(|number| format!("{number}/{}", "{a,b}".repeat(8))).collect();
    let row = format!("- id: d_1\n  decision: Rule\n  scope: {}\n", json!(globs));
    repo.write(LEDGER, &row);

    refused(repo.forewarn(["reverse", "d_1", "New"]), &["all globs together"]);
    refused(repo.forewarn(["validate", "d_1", &globs.join(",")]), &["all globs together"]);

    assert_eq!(repo.read(LEDGER), row);
    repo.decide("Plain", LOGIN);
}

#[test]
fn an_unknown_or_ambiguous_reference_lists_the_candidates() {
    let repo = project();
    repo.decide("Sessions use JWT", "src/auth/");
    repo.decide("Sessions expire daily", "src/auth/");

    let runs = ["sessions", "expire hourly"].map(|typed| repo.forewarn(["reverse", typed, "New"]));

    insta::assert_snapshot!(numbered(format!("{}\n{}", runs[0], runs[1])), @r#"
    --- stderr
    error: "sessions" matches 2 decisions:
      d#1  Sessions use JWT
      d#2  Sessions expire daily
    hint: give one of these ids
    [exit 2]
    --- stderr
    error: no decision matches "expire hourly"; the closest are:
      d#2  Sessions expire daily
      d#1  Sessions use JWT
    hint: give an id, or a piece of the text; `forewarn list --all` shows them all
    [exit 2]
    "#);
}

#[test]
fn only_a_decision_in_force_can_be_reversed() {
    let (repo, old, new) = reversed_project();
    let proposal = repo.record(&["decide", "Maybe", "--proposed"]);

    refused(repo.forewarn(["reverse", &old, "Again"]), &[&format!("name {new} instead")]);
    refused(repo.forewarn(["reverse", &proposal, "No"]), &[&format!("forewarn reject {proposal}")]);
    refused(repo.forewarn(["reverse", &new]), &["already has this text and this scope"]);
    assert_eq!(decision(&repo, &repo.reverse("JWT", "Third"))["supersedes"], json!([new]));
}

#[test]
fn a_new_scope_alone_flags_only_the_files_that_it_adds() {
    let repo = project();
    let old = repo.record(&[
        "decide",
        "Errors are typed",
        "--why",
        "callers match",
        "--scope",
        "src/auth",
    ]);

    let run = repo.forewarn(["reverse", &old, "--scope", LOGIN, "src/api/", "--json"]).exits(0);

    assert_eq!(run.json()["decision"]["text"], "Errors are typed");
    assert_eq!(run.json()["decision"]["why"], "callers match");
    assert_eq!(paths_in(&run.json()["flags"]), ["src/api/orders.ts"]);
    warned(&run, &[&format!("leaves 1 file without the rule: {SESSION}")]);
}

#[test]
fn a_dry_run_shows_the_flags_and_writes_nothing() {
    let repo = project();
    let old = repo.decide("Sessions use JWT", "src/auth/");
    repo.commit_all("Decide");

    insta::assert_snapshot!(numbered(repo.forewarn(["reverse", &old, "Cookies", "--dry-run"])), @"
    Dry run: nothing is recorded (supersedes d#1)
      scope: src/auth/ (covers 2 files)
    would be stale (2):
      src/auth/login.ts
      src/auth/session.ts
    [exit 0]
    ");
    assert_eq!(repo.git(["status", "--porcelain"]), "");
}

#[test]
fn the_scope_can_come_from_the_diff() {
    let repo = project();
    refused(repo.forewarn(["decide", "Rule", "--from-diff"]), &["no file has uncommitted changes"]);
    repo.write(LOGIN, "changed\n");

    let id = repo.record(&["decide", "Rule", "--from-diff", "--scope", "README.md"]);

    assert_eq!(decision(&repo, &id)["scope"], json!(["README.md", LOGIN]));
}

#[cfg(unix)]
#[test]
fn a_link_cannot_lead_a_write_out_of_the_repository() {
    for (link, command) in [(".trailstone", "decide"), (LEDGER, "goal"), (".gitattributes", "init")]
    {
        let repo = TestRepo::new();
        let outside = repo.sibling("outside");
        std::fs::create_dir_all(&outside).unwrap();
        std::fs::write(outside.join("file"), "").unwrap();
        let (link, is_folder) = (repo.root.join(link), link == ".trailstone");
        std::fs::create_dir_all(link.parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(
            if is_folder { outside.clone() } else { outside.join("file") },
            link,
        )
        .unwrap();

        let text = (command != "init").then_some("Rule");
        refused(repo.forewarn([command].into_iter().chain(text)), &["link"]);
        assert_eq!(std::fs::read_dir(&outside).unwrap().count(), 1);
        assert_eq!(std::fs::read(outside.join("file")).unwrap(), b"");
    }
}

#[test]
fn a_bare_repository_is_read_and_never_written() {
    let (repo, ..) = reversed_project();
    let bare = repo.cloned("bare.git", &["--bare"]);

    for command in ["init", "decide Rule", "goal Aim", "validate JWT", "repair"] {
        refused(bare.forewarn(command.split(' ')), &["not inside a git checkout"]);
    }

    assert!(!bare.root.join(".trailstone").exists());
    assert!(bare.forewarn(["sources"]).exits(0).stdout.contains("1 in force"));
}
