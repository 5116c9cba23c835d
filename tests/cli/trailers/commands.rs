//! What `active`, `log`, `show`, `commit` and `swarm` print.

use serde_json::json;

use super::{CENTS, FLOATS, bet, governing, record, resolve, say};
use crate::support::{Run, TestRepo};

fn shop() -> TestRepo {
    let repo = TestRepo::new();
    say(&repo, &format!("{FLOATS}\nGoal: Match the bank"));
    let cents = format!("{CENTS}\nSupersedes: float-prices\nWhy: sums have to match");
    repo.commit_saying("billing/money.rs", "i64", &cents);
    repo.commit_saying("billing/tax.rs", "", "Add tax\n\nHonors: integer-cents");
    say(&repo, "Try decimals\n\nChallenges: integer-cents");
    say(&repo, "A cache \x1b[2Jhelps\n\nCommitment: cache\nType: hypothesis");
    repo
}

fn commit(repo: &TestRepo, options: &str) -> Run {
    repo.forewarn(
        ["trail", "commit"]
            .into_iter()
            .map(str::to_owned)
            .chain(shell_words::split(options).unwrap()),
    )
}

#[test]
fn active_prints_a_line_per_record_or_nothing() {
    let repo = shop();
    let run = repo.in_folder("billing").forewarn(["trail", "active", "--scope", "new.rs"]);
    insta::assert_snapshot!(run, @r"
    integer-cents  constraint  Keep prices as integer cents  [billing/, **/*.sql]  contested
    [exit 0]
    ");
    assert_eq!(repo.forewarn(["trail", "active", "--scope", "README"]).to_string(), "[exit 0]");
    assert_eq!(governing(&repo, "."), ["integer-cents"]);
    assert_eq!(TestRepo::new().forewarn(["trail", "active"]).to_string(), "[exit 0]");
}

#[test]
fn global_options_may_come_before_the_subcommand() {
    let active = shop().forewarn(["trail", "--json", "-C", "billing", "active"]).exits(0).json();
    assert_eq!(active["records"][0]["id"], "integer-cents");
}

#[test]
fn log_lists_every_record_with_no_escape_code() {
    insta::assert_snapshot!(shop().forewarn(["trail", "log"]), @r"
    Goal: Match the bank
    9da6a64439  float-prices   decision    superseded  Keep prices as floats  (replaced by integer-cents)
    cdaa139131  integer-cents  constraint  active      Keep prices as integer cents  (contested)
    e0328da7cb  cache          hypothesis  note        A cache [2Jhelps  (type hypothesis needs Predicts or Invalidated-By)
    [exit 0]
    ");
}

#[test]
fn show_lists_the_commits_that_name_a_record() {
    let repo = shop();
    insta::assert_snapshot!(repo.forewarn(["trail", "show", "integer-cents"]), @r"
    integer-cents  Keep prices as integer cents
      status          active (contested)
      opened          cdaa139131 on 2026-01-01 by Dana
      scope           billing/, **/*.sql
      why             sums have to match
      supersedes      float-prices
      type            constraint
      caused          billing/money.rs
      contested by    0769bca3bb

      372def68c5  2026-01-01  Honors      Add tax
      0769bca3bb  2026-01-01  Challenges  Try decimals
    [exit 0]
    ");
    insta::assert_snapshot!(repo.forewarn(["trail", "show", "Integer-Cents"]), @r"
    --- stderr
    error: no commit opens a record called Integer-Cents
    hint: try `forewarn trail show integer-cents`
    [exit 2]
    ");
}

#[test]
fn commit_writes_trailers_that_pass_the_bar() {
    let repo = TestRepo::new();
    repo.write("billing/money.rs", "i64");
    repo.git(["add", "--all"]);
    let options = "-m 'Keep cents' -m 'Some prose.' --commitment cents --type Constraint --scope . \
                   --scope '*.sql' --alternative floats --alternative 'a|b' --why 'one\nHonors: two'";
    commit(&repo.in_folder("billing"), options).exits(0);

    insta::assert_snapshot!(repo.git(["log", "--format=%B"]), @r"
    Keep cents

    Some prose.

    Commitment: cents
    Type: constraint
    Scope: billing/, billing/**/*.sql
    Caused: billing/money.rs
    Alternatives: floats | a/b
    Why: one Honors: two
    ");
    assert_eq!(record(&repo, "cents")["status"], "active");
}

#[test]
fn commit_refuses_trailers_that_would_not_work() {
    let repo = shop();
    let head = repo.git(["rev-parse", "HEAD"]);
    let options = "-m Bet --commitment bet --type hypothesis --supersedes integer-cent";
    insta::assert_snapshot!(commit(&repo, options), @r"
    --- stderr
    error: nothing was committed
      bet is only a note: type hypothesis needs Predicts or Invalidated-By; supply that, or leave the record out and keep `Why:`
      `Supersedes: integer-cent` names no record; did you mean `Supersedes: integer-cents`?
    hint: correct the options, or stage the files that a new rule shaped
    [exit 2]
    ");
    let dry_run = commit(&repo, "-m Done --resolves integer-cents --outcome refuted --dry-run");
    assert_eq!(dry_run.stdout, "Done\n\nResolves: integer-cents\nOutcome: refuted\n");
    assert_eq!(repo.git(["rev-parse", "HEAD"]), head);
}

#[test]
fn commit_needs_a_staged_change_unless_it_bears_on_a_record() {
    let repo = shop();
    let run = commit(&repo, "-m 'Round down' --honors integer-cents --why fairer").exits(2);
    assert!(run.stderr.contains("git add"), "{run}");
    commit(&repo, "-m Done --resolves integer-cents --outcome refuted").exits(0);
}

#[test]
fn the_swarm_puts_contradictions_first() {
    let repo = TestRepo::new();
    bet(&repo, "batching");
    bet(&repo, "caching");
    let (left, right) = (repo.worktree("left"), repo.worktree("right"));
    resolve(&left, "caching", "confirmed");
    resolve(&right, "caching", "refuted");
    resolve(&right, "batching", "inconclusive");
    bet(&left, "sharding");

    insta::assert_snapshot!(repo.forewarn(["trail", "swarm"]), @r"
      hypothesis  opened      main  left       right
    ⚠ caching     6a93bed5e3  open  confirmed  refuted
      batching    5335001c87  open  open       inconclusive
      sharding    3e1143a3b5        open

    To try an alternative: git worktree add -b BRANCH FOLDER OPENING-COMMIT
    [exit 0]
    ");
    let rows = left.forewarn(["trail", "swarm", "--json"]).json()["hypotheses"].take();
    assert_eq!(rows[0]["verdicts"], json!(["open", "confirmed", "refuted"]));
    assert_eq!(rows[2]["verdicts"], json!([null, "open", null]));
}

#[test]
fn opposite_verdicts_stay_a_contradiction_until_a_later_commit_settles_them() {
    let repo = TestRepo::new();
    bet(&repo, "caching");
    let side = repo.worktree("side");
    resolve(&repo, "caching", "refuted");
    resolve(&side, "caching", "confirmed");
    repo.git(["merge", "--quiet", "--no-edit", "side"]);
    let merged = record(&repo, "caching");
    assert_eq!((&merged["outcome"], &merged["contradiction"]), (&json!(null), &json!(true)));
    assert!(repo.forewarn(["lint"]).exits(1).stdout.contains("contradiction: caching"));
    assert_eq!(super::log(&repo)["problems"].as_array().unwrap().len(), 1);

    commit(&repo, "-m Settled --resolves caching --outcome refuted").exits(0);
    assert_eq!(record(&repo, "caching")["outcome"], "refuted");
    repo.forewarn(["lint"]).exits(0);
}

#[test]
fn trailers_is_another_name_for_trail() {
    let repo = shop();
    let [trail, trailers] = ["trail", "trailers"].map(|name| repo.forewarn([name, "log"]).exits(0));
    assert_eq!(trail.stdout, trailers.stdout);
}
