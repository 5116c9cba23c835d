//! `validate` and `why`.

use serde_json::json;

use super::*;
use crate::support::paths_in;

#[test]
fn a_validation_says_what_it_cleared_and_what_is_left() {
    let (repo, old, _) = reversed_project();

    let run =
        repo.in_folder("src/auth").forewarn(["validate", &old, "login.ts", "--note", "holds"]);

    insta::assert_snapshot!(numbered(format!("{run}\n{}", repo.read(LEDGER).rsplit("\n- ").next().unwrap())), @r#"
    v#1 recorded (checked against d#2)
      cleared  src/auth/login.ts
    1 flag left; see `forewarn stale`.
    [exit 0]
    id: v#1
      kind: validation
      decisionId: d#2
      scope: ["src/auth/login.ts"]
      at: 2026-01-01T00:01:40.000Z
      by: Dana
      note: holds
      # end v#1
    "#);
    assert_eq!(repo.flagged(), [SESSION]);
}

#[test]
fn a_directory_or_no_path_settles_every_file_of_a_reversal() {
    for args in [&["JWT", "src/auth"][..], &["JWT"], &["JWT", "--scope", "src/auth/*.ts"]] {
        let (repo, ..) = reversed_project();

        let answer = repo.forewarn(["validate", "--json"].iter().chain(args)).exits(0).json();

        assert_eq!(paths_in(&answer["cleared"]), [LOGIN, SESSION]);
        assert!(repo.flagged().is_empty());
    }
}

#[test]
fn a_validation_that_clears_nothing_says_so() {
    let (repo, old, _) = reversed_project();

    let run = repo.forewarn(["validate", &old, "src/auth/logni.ts"]).exits(0);

    warned(&run, &["cleared no flag", &format!("the nearest path is {LOGIN}")]);
    refused(repo.forewarn(["validate", &old, ""]), &["it is empty"]);
    refused(repo.forewarn(["validate", LOGIN]), &["name the decision before the paths"]);
    assert_eq!(repo.flagged(), [LOGIN, SESSION]);
}

#[test]
fn a_reversal_dated_in_the_future_can_be_validated() {
    let repo = project();
    let old = repo.decide("Old", "src/auth/");
    repo.with_var("FOREWARN_NOW", "2040-01-01T00:00:00Z").reverse(&old, "New");

    warned(&repo.forewarn(["validate", &old]).exits(0), &["dated in the future"]);

    assert!(repo.flagged().is_empty());
}

#[test]
fn init_lists_the_flags_and_one_command_accepts_them_all() {
    let (repo, ..) = reversed_project();
    repo.reverse(&repo.decide("Pages by offset", "src/api/"), "Pages by cursor");

    let run = repo.forewarn(["init"]).exits(0);
    insta::assert_snapshot!(numbered(&run), @"
    .trailstone/decisions.yml is already set up.
    2 decisions in force. See `forewarn list`.

    was: Pages by offset (d#1)
    now: Pages by cursor (d#2)
      flagged  src/api/orders.ts
      Fix and commit each file that breaks the new rule. For those that hold:
        forewarn validate d#2 PATH...

    was: Sessions use JWT (d#3)
    now: Sessions use a cookie, not JWT (d#4)
      flagged  src/auth/login.ts
      flagged  src/auth/session.ts
      Fix and commit each file that breaks the new rule. For those that hold:
        forewarn validate d#4 PATH...

    To accept 3 flags as a baseline:
      forewarn validate --all --note baseline
    [exit 0]
    ");

    repo.forewarn(["validate", "--all", "src/api"]).exits(0);
    assert_eq!(repo.flagged(), [LOGIN, SESSION]);
    repo.forewarn(run.stdout.lines().last().unwrap().split_whitespace().skip(1)).exits(0);
    assert!(repo.flagged().is_empty());
    assert_eq!(repo.forewarn(["validate", "--all", "--json"]).json()["validations"], json!([]));
}

#[test]
fn why_explains_a_flag_and_gives_the_command_that_settles_it() {
    let (repo, ..) = reversed_project();
    let auth = repo.in_folder("src/auth");
    let start = repo.git(["rev-parse", "--short=10", "HEAD~1"]);

    let run = auth.forewarn(["why", "login.ts"]).exits(0);
    auth.forewarn(run.stdout.lines().last().unwrap().split_whitespace().skip(1)).exits(0);

    let both = format!("{run}\n{}", auth.forewarn(["why", "login.ts"]));
    insta::assert_snapshot!(numbered(both.replace(&start, "COMMIT")), @"
    src/auth/login.ts: flagged

    was: Sessions use JWT (d#1)
    now: Sessions use a cookie, not JWT (d#2)
      reversed: 2026-01-01 00:01:30 UTC by Dana
      last change: 2026-01-01 00:00:30 UTC by Dana, COMMIT Start
      It could not have known: it was written before the reversal.
      Fix and commit the file if it breaks the new rule. If it holds:
        forewarn validate d#2 login.ts
    [exit 0]
    src/auth/login.ts: not flagged

    was: Sessions use JWT (d#1)
    now: Sessions use a cookie, not JWT (d#2)
      reversed: 2026-01-01 00:01:30 UTC by Dana
      last change: 2026-01-01 00:00:30 UTC by Dana, COMMIT Start
      It did not know, but the validation v#3 settles it.
    [exit 0]
    ");
}

#[test]
fn why_tells_a_change_that_knew_from_one_that_could_not() {
    let repo = project();
    let old = repo.decide("Old", "src/auth/");
    repo.commit_all("Decide");
    let unaware = repo.worktree("unaware").as_author("Sam");
    repo.reverse(&old, "New");
    repo.commit_all("Reverse");
    repo.commit(LOGIN, "fixed\n");
    unaware.commit(LOGIN, "more of the old\n");
    let finding = |repo: &TestRepo| {
        let why = repo.forewarn(["why", LOGIN, "--json"]).exits(0).json();
        json!([why["verdict"], why["reversals"][0]["changes"][0]["finding"]["reason"]])
    };

    assert_eq!(finding(&repo), json!(["clear", "held-reversal"]));
    assert_eq!(finding(&unaware), json!(["flagged", "written-without"]));
    assert!(repo.forewarn(["why", "README.md"]).stdout.contains("No decision governs it"));
    refused(repo.forewarn(["why", "src"]), &["is a folder"]);
}

#[test]
fn many_flags_are_summed_up_by_folder_in_a_report_and_once_they_are_cleared() {
    let repo = TestRepo::new();
    (0..30).for_each(|n| repo.write(&format!("src/{}/{n}.ts", ["api", "db"][n % 2]), "jwt"));
    let old = repo.decide("Use JWT", "src/");
    repo.commit_all("Start");
    repo.reverse(&old, "Use cookies");

    let report = repo.forewarn(["report"]).exits(0).stdout;
    insta::assert_snapshot!(&report[report.find("Flagged now").unwrap()..], @"
    Flagged now: 30
      was: Use JWT
      now: Use cookies
        src/api/ (15 files)
        src/db/ (15 files)
    ");
    let validated = repo.forewarn(["validate", "--all"]).exits(0).stdout;
    assert_eq!(
        validated.lines().skip(1).collect::<Vec<_>>(),
        ["  cleared  src/api/ (15 files)", "  cleared  src/db/ (15 files)"]
    );
}
