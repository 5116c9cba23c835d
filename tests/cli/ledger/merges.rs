//! What we write comes whole through git's merges.

use forewarn_core::ledger;
use forewarn_core::ops::{self, Check, Draft};
use forewarn_core::{Records, Scope, Source};
use serde_json::json;

use super::*;

/// Commits in both checkouts, and merges `theirs` into `ours`.
pub fn merge(ours: &TestRepo, theirs: &TestRepo) {
    theirs.commit_all("Theirs");
    ours.commit_all("Ours");
    ours.git(["merge", "--quiet", "--no-edit", &theirs.git(["rev-parse", "HEAD"])]);
}

/// Two branches of `repo` that do not see each other's rows.
pub fn branches(repo: &TestRepo) -> [TestRepo; 2] {
    repo.commit_all("Base");
    [repo.worktree("ours"), repo.worktree("theirs")]
}

/// The records of a ledger, in an order and a form that a merge does not change.
pub fn contents(text: &str) -> Vec<String> {
    let Records { decisions, validations, goals, problems } =
        ledger::parse(text.as_bytes(), Source::Ledger, LEDGER);
    assert_eq!(problems, [], "{text}");
    let rows = [json!(decisions), json!(validations), json!(goals)];
    let unplaced = |mut row: Value| {
        row["location"].take();
        row.to_string()
    };
    let mut rows: Vec<String> =
        rows.iter().flat_map(|rows| rows.as_array().unwrap().clone()).map(unplaced).collect();
    rows.sort();
    rows
}

#[test]
fn look_alike_rows_survive_union_merges() {
    let repo = project();
    let old = repo.decide("Old", "src/auth/");
    let base = repo.read(LEDGER);
    let mut random = fastrand::Rng::with_seed(3);
    let checkouts = [repo.clone(), repo.with_var("CLAUDECODE", "1")];
    let mut side = |name: &str| {
        repo.write(LEDGER, &base);
        for _ in 0..random.usize(1..4) {
            let checkout = checkouts[random.usize(..2)].checkout();
            let old = checkout.decision_set().unwrap().find(&old)[0].clone();
            let (scope, remark) =
                (Scope::new(["src/auth/"]), random.bool().then(|| "The same".to_owned()));
            let draft = Draft {
                text: Some("Same".into()),
                why: remark.clone(),
                scope: scope.clone(),
                proposed: random.bool(),
                ..Draft::default()
            };
            match random.u8(..4) {
                0 => drop(ops::decide(&checkout, &draft).unwrap()),
                1 => drop(
                    ops::decide(
                        &checkout,
                        &Draft { proposed: true, supersedes: vec![old], ..draft },
                    )
                    .unwrap(),
                ),
                2 => drop(ops::set_goal(&checkout, "Same", draft.proposed).unwrap()),
                _ => drop(
                    ops::validate(
                        &checkout,
                        &[&old],
                        &Check { scope, wrong: random.bool(), note: remark, ..Check::default() },
                    )
                    .unwrap(),
                ),
            }
        }
        repo.write(name, repo.read(LEDGER));
        repo.read(name)
    };
    repo.write("base", &base);
    for _ in 0..60 {
        let (ours, theirs) = (side("ours"), side("theirs"));

        let merged = repo.git(["merge-file", "--union", "--stdout", "ours", "base", "theirs"]);

        let expected = ours + &theirs[base.len()..];
        assert_eq!(contents(&merged), contents(&expected), "{merged}");
    }
}

#[test]
fn two_branches_merge_and_rebase_with_every_row_whole() {
    for command in ["merge", "rebase"] {
        let [ours, theirs] = branches(&project());
        let mut expected = String::new();
        for side in [&ours, &theirs] {
            side.record(&["decide", "Same", "--why", "same", "--scope", "src/auth/", "--proposed"]);
            side.forewarn(["goal", "Same"]).exits(0);
            side.commit_all("Decide");
            expected += &side.read(LEDGER);
        }

        ours.git([command, "--quiet", "theirs"]);

        assert_eq!(contents(&ours.read(LEDGER)), contents(&expected));
    }
}

#[test]
fn a_ratification_survives_a_row_added_on_another_branch() {
    let theirs = "- id: d_1\n  at: 2026-01-01\n  by: Sam\n  decision: Rule\n  status: proposed\n";
    for (written_by_trailstone, ratified_on_ours) in
        [(false, true), (false, false), (true, true), (true, false)]
    {
        let repo = project();
        let id = if written_by_trailstone {
            repo.write(LEDGER, theirs);
            "d_1".to_owned()
        } else {
            repo.record(&["decide", "Rule", "--proposed"])
        };
        let sides = branches(&repo);
        sides[usize::from(!ratified_on_ours)].forewarn(["ratify", &id]).exits(0);
        let other = sides[usize::from(ratified_on_ours)].record(&["decide", "Other", "--proposed"]);

        merge(&sides[0], &sides[1]);

        assert_eq!(decision(&sides[0], &id)["status"], "active");
        assert_eq!(decision(&sides[0], &other)["status"], "proposed");
        let repaired = sides[0].forewarn(["repair", "--json"]).exits(0).json();
        assert!(written_by_trailstone || repaired["repairs"] == json!([]));
        assert!(!trailstone::read(&sides[0].read(LEDGER))[0].contains_key("status"));
    }
}

#[test]
fn two_people_may_answer_one_proposal() {
    for (their_answer, status) in [("ratify", "active"), ("reject", "proposed")] {
        let repo = project();
        let old = repo.decide("Old", LOGIN);
        let id = repo.with_var("CLAUDECODE", "1").record(&["reverse", &old, "New", "--proposed"]);
        let [ours, theirs] = branches(&repo);
        ours.forewarn(["ratify", &id]).exits(0);
        theirs.as_author("Sam").forewarn([their_answer, &id]).exits(0);

        merge(&ours, &theirs);

        assert_eq!(decision(&ours, &id)["status"], status);
        if status == "proposed" {
            warned(&ours.forewarn(["list"]), &["ratified on one branch and rejected on another"]);
            ours.forewarn(["ratify", &id]).exits(0);
        }
        ours.forewarn(["repair"]).exits(0);
        assert_eq!(ours.forewarn(["list"]).exits(0).stderr, "");
        assert_eq!(decision(&ours, &id)["by"], "Dana, ratified by Dana");
    }
}

#[test]
fn two_reversals_of_one_decision_are_shown_until_a_person_keeps_one() {
    let repo = project();
    let old = repo.decide("Sessions use JWT", "src/auth/");
    let [ours, theirs] = branches(&repo);
    let (cookies, ids) = (ours.reverse(&old, "Use cookies"), theirs.reverse(&old, "Use ids"));
    merge(&ours, &theirs);

    let forked = ours.forewarn(["list", "--json"]).exits(0);
    assert_eq!(each(&forked.json()["decisions"], "text"), ["Use cookies", "Use ids"]);
    warned(&forked, &[&cookies, &ids, "forewarn reverse"]);

    let kept = ours.record(&["reverse", &cookies, "--keep", &ids]);
    let settled = ours.forewarn(["list", "--json"]).exits(0);
    assert_eq!(each(&settled.json()["decisions"], "text"), ["Use ids"]);
    assert_eq!(settled.stderr, "");
    assert_eq!(trailstone::read(&ours.read(LEDGER))[3]["supersedes"], cookies.as_str());
    assert_eq!(ours.flagged(), [LOGIN, SESSION]);
    ours.forewarn(["validate", &kept]).exits(0);
    assert!(ours.flagged().is_empty());
}

#[test]
fn a_cherry_pick_gives_no_row_the_end_of_another_and_a_later_merge_cuts_none_short() {
    let repo = project();
    let old = repo.decide("Old", "src/auth/");
    let [ours, theirs] = branches(&repo);
    ours.decide("Ours", "src/api/");
    ours.commit_all("Ours");
    theirs.reverse(&old, "Skipped");
    theirs.commit_all("Skipped");
    theirs.decide("Picked", "src/db/");
    ours.git(["cherry-pick", &theirs.commit_all("Picked")]);
    let assert_in_force = |repo: &TestRepo, expected: &[&str]| {
        for is_repaired in [false, true] {
            let listed = repo.forewarn(["list", "--json"]).exits(0).json();
            let mut texts = each(&listed["decisions"], "text");
            texts.sort();
            assert_eq!(texts, expected, "{}", repo.read(LEDGER));
            assert_eq!(listed["warnings"] == json!([]), is_repaired, "{}", repo.read(LEDGER));
            repo.forewarn(["repair"]).exits(0);
        }
    };
    assert_in_force(&ours, &["Old", "Ours", "Picked"]);

    theirs.git(["merge", "--quiet", "--no-edit", "ours"]);
    assert_in_force(&theirs, &["Ours", "Picked", "Skipped"]);
}

#[test]
fn after_an_install_a_cherry_pick_brings_only_the_rows_that_were_picked() {
    let repo = project();
    let old = repo.decide("Old", "src/auth/");
    repo.commit_all("Decide");
    repo.forewarn(["install", "git"]).exits(0);
    let release = repo.worktree("release/1");
    repo.reverse(&old, "Not picked");
    repo.commit_all("Reverse");
    repo.decide("Picked", LOGIN);

    release.git(["cherry-pick", &repo.commit_all("Decide again")]);

    assert_eq!(each(&decisions(&release).into(), "text"), ["Old", "Picked"]);

    // Where the driver has no answer, the union merge is still made.
    repo.commit(LEDGER, &(repo.read(LEDGER) + "- kind: other\n"));
    repo.git(["merge", "--quiet", "--no-edit", "release/1"]);
    assert_says(&repo.read(LEDGER), &["Not picked", "Picked", "kind: other"]);
}

#[test]
fn an_existing_ledger_is_told_of_row_files_and_gets_them_by_opting_in() {
    let repo = project();
    let branch = repo.worktree("feature");
    branch.decide("Early", LOGIN);
    assert_says(
        &branch.forewarn(["doctor"]).stdout,
        &["will conflict", "forewarn init --row-files"],
    );

    let runs =
        ["fold", "init --row-files", "fold", "decide Late --scope README.md", "fold --into-ledger"];
    let runs = runs.map(|line| branch.forewarn(line.split(' ')).to_string());

    insta::assert_snapshot!(numbered(runs.join("\n")), @"
    --- stderr
    error: this ledger has not opted in to row files
    hint: run `forewarn init --row-files`, once every teammate has upgraded
    [exit 2]
    wrote .trailstone/forewarn.yml
    1 decision in force. See `forewarn list`.
    The ledger is as public as the repository; --private keeps a decision here.
    Next: commit these files, run `forewarn install`, then `forewarn decide`.
    --- stderr
    warning: teammates must upgrade: an older forewarn stops at `row_files`, and trailstone sees a row file's row only after `forewarn fold`
    [exit 0]
    Moved 1 row to .trailstone/decisions.d/.
      To commit that: git add :/.trailstone
    [exit 0]
    d#1 recorded
      scope: README.md (covers 1 file)
    [exit 0]
    Folded 2 files into .trailstone/decisions.yml.
      To commit that: git add :/.trailstone
    [exit 0]
    ");
    assert!(!branch.forewarn(["doctor"]).stdout.contains("will conflict"));
}

#[test]
fn a_row_file_that_git_could_not_stage_is_named_when_it_is_written_and_at_a_push() {
    let repo = TestRepo::new();
    repo.commit(".trailstone/forewarn.yml", "row_files: true\n");
    repo.git(["switch", "--quiet", "--create", "feature"]);
    let warning = ["does not track 1 file", "git add :/.trailstone/decisions.d"];

    repo.write(".git/index.lock", "held");
    assert_says(&repo.forewarn(["goal", "An API"]).exits(0).stderr, &warning);
    std::fs::remove_file(repo.root.join(".git/index.lock")).unwrap();
    assert_says(&repo.forewarn(["guard", "origin"]).exits(0).stderr, &warning);

    repo.git(["add", ":/.trailstone/decisions.d"]);
    assert_eq!(repo.forewarn(["goal", "A web API"]).exits(0).stderr, "");
    assert_eq!(repo.forewarn(["guard", "origin"]).exits(0).stderr, "");
}

#[test]
fn a_push_names_a_ledger_that_was_never_added() {
    let repo = TestRepo::new();
    repo.commit("a.ts", "a");
    repo.decide("First", "a.ts");

    let said = repo.forewarn(["guard", "origin"]).exits(0).stderr;

    assert_says(&said, &["does not track 1 file", "`git add :/.trailstone/decisions.yml`"]);
}
