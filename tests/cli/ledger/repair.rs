//! `repair`.

use serde_json::json;

use super::merges::{branches, contents, merge};
use super::*;

/// Appends rows in trailstone's layout, which share as many lines as they can.
fn append_look_alikes(repo: &TestRepo, random: &mut fastrand::Rng) -> String {
    let mut rows = String::new();
    for _ in 0..random.usize(1..4) {
        let id = format!(
            "{:08x}\n  at: 2025-06-01T10:00:{:02}.{:03}Z\n  by: Dana\n",
            random.u32(..),
            random.u8(..60),
            random.u16(..1000)
        );
        let mut maybe = |line: &'static str| if random.bool() { line } else { "" };
        let scope = ["  scope:\n    - src/auth/\n", maybe("    - src/api/\n")].concat();
        let (replaces, status, wrong) =
            (maybe("  supersedes: d_0\n"), maybe("  status: proposed\n"), maybe("  wrong: true\n"));
        let row = match random.u8(..4) {
            0 => format!("- kind: validation\n  id: v_{id}  decisionId: d_0\n{scope}{wrong}"),
            1 => format!("- kind: goal\n  id: g_{id}  decision: Aim {}\n{status}", random.u8(..2)),
            _ => format!(
                "- id: d_{id}  decision: Rule {}\n{scope}{replaces}{status}",
                random.u8(..2)
            ),
        };
        rows += &row;
    }
    repo.write(LEDGER, repo.read(LEDGER) + &rows);
    rows
}

/// Merges such rows in several ways, and checks that a repair gives back exactly both sides' rows.
fn repairs_every_merge(attributes: &str, seed: u64) {
    let base = "- id: d_0\n  decision: Old\n";
    let repo = project();
    repo.write(LEDGER, base);
    repo.write(".gitattributes", attributes);
    let [ours, theirs] = branches(&repo);
    let mut random = fastrand::Rng::with_seed(seed);
    let ways = [
        "merge --no-edit",
        "merge --no-commit",
        "rebase",
        "-c merge.conflictStyle=diff3 merge --no-edit",
    ];
    let mut repaired = 0;
    for way in ways.iter().cycle().take(24) {
        let mut expected = base.to_owned();
        for side in [&ours, &theirs] {
            side.git(["reset", "--quiet", "--hard", "main"]);
            expected += &append_look_alikes(side, &mut random);
            side.commit_all("Add rows");
        }
        ours.run("git", way.split(' ').chain(["theirs"]), b"");
        let merged = ours.read(LEDGER);

        let answer = ours.forewarn(["repair", "--json"]).exits(0).json();

        assert_eq!(contents(&ours.read(LEDGER)), contents(&expected), "{way}:\n{merged}");
        repaired += answer["repairs"].as_array().unwrap().len();
        ours.run("git", ["rebase", "--abort"], b"");
    }
    assert!(repaired >= 8, "only {repaired} merges did damage");
}

#[test]
fn rows_that_a_union_merge_ran_together_are_restored() {
    repairs_every_merge(&format!("{LEDGER} merge=union\n"), 1);
}

#[test]
fn conflict_markers_give_way_to_the_rows_of_both_sides() {
    repairs_every_merge("", 2);
}

#[test]
fn silent_damage_is_reported_shown_and_mended_long_after_the_merge() {
    let [ours, theirs] = branches(&project());
    let row = |id: &str| {
        format!(
            "- id: {id}\n  decision: Rule {id}\n  scope:\n    - src/auth/\n  status: proposed\n"
        )
    };
    ours.write(LEDGER, ours.read(LEDGER) + &row("d_a"));
    theirs.write(LEDGER, theirs.read(LEDGER) + &row("d_b"));
    merge(&ours, &theirs);
    let whole = ours.git(["rev-parse", "--short=10", "HEAD^"]);
    ours.write(LEDGER, ours.read(LEDGER) + &row("d_c"));
    ours.commit_all("Go on");
    let clone = ours.cloned("clone", &[]);
    assert_eq!(decision(&clone, "d_a")["status"], "active");

    let runs =
        [&["sources"][..], &["repair", "--dry-run"]].map(|args| clone.forewarn(args).to_string());
    insta::assert_snapshot!(runs.join("\n").replace(&whole, "COMMIT"), @"
    ledger           1 in force, 2 proposed
      1 in force without a scope; `forewarn scope` gives one
      problem: .trailstone/decisions.yml:4: a merge moved some lines of d_a into another row
        run `forewarn repair`
    [exit 0]
    .trailstone/decisions.yml
      restored d_a as it was in commit COMMIT

    @@ -3,6 +3,9 @@
     # A row's `# end` line keeps it whole when git merges two branches.
     - id: d_a
       decision: Rule d_a
    +  scope:
    +    - src/auth/
    +  status: proposed
     - id: d_b
       decision: Rule d_b
       scope:

    Dry run: nothing was written.
    [exit 0]
    ");
    assert_eq!(clone.git(["status", "--porcelain"]), "");

    clone.forewarn(["repair"]).exits(0);
    assert_eq!(trailstone::read(&clone.read(LEDGER))[0], trailstone::read(&row("d_a"))[0]);
    clone.commit_all("Repair");
    assert!(!clone.forewarn(["sources"]).stdout.contains("problem"));

    // The same lines, removed on purpose this time.
    clone.commit(LEDGER, &ours.read(LEDGER));
    assert!(!clone.forewarn(["sources"]).stdout.contains("problem"));
    assert_eq!(clone.forewarn(["repair"]).stdout, "Nothing to repair.\n");
}

#[test]
fn an_edit_made_by_hand_is_not_undone() {
    let repo = project();
    let proposal = "- id: d_1\n  decision: Rule\n  scope:\n    - a\n    - b\n  status: proposed\n";
    repo.commit(LEDGER, proposal);
    let older = repo.worktree("older");
    repo.commit(LEDGER, &proposal.replace("    - b\n  status: proposed\n", ""));
    repo.commit(LEDGER, &(repo.read(LEDGER) + &proposal.replace("d_1", "d_2")));
    older.write(LOGIN, "changed\n");
    merge(&repo, &older);

    assert_eq!(repo.forewarn(["repair"]).exits(0).stdout, "Nothing to repair.\n");
}

#[test]
fn a_conflict_between_a_ratification_and_a_new_row_keeps_both() {
    let repo = project();
    repo.write(".gitattributes", "");
    repo.write(LEDGER, "- id: d_1\n  by: Sam\n  decision: Rule\n  status: proposed\n");
    let [ours, theirs] = branches(&repo);
    ours.decide("Other", LOGIN);
    theirs.forewarn(["ratify", "d_1"]).exits(0);
    for side in [&ours, &theirs] {
        side.commit_all("Change");
    }
    ours.run("git", ["merge", "theirs"], b"").exits(1);

    assert_eq!(ours.forewarn(["repair"]).exits(0).stderr, "");

    assert_eq!(each(&json!(decisions(&ours)), "status"), ["active", "active"]);
}

#[test]
fn unquoted_text_is_quoted_as_trailstone_read_it() {
    let repo = project();
    let before = "# kept\r\n- id: d_1\r\n  decision: The order is:\r\n  why: a\tb\r\n  scope:\r\n    - **/*.sql\r\n\
                  - id: d_2\r\n  decision: Rule: money is cents\r\n  why: \"already quoted\"\r\n  scope: [*.ts, src/]\r\n";
    repo.write(LEDGER, before);

    repo.forewarn(["repair"]).exits(0);

    let after = repo.read(LEDGER);
    assert_eq!(
        serde_yaml::from_str::<Vec<trailstone::Row>>(&after).unwrap(),
        trailstone::read(before)
    );
    assert_eq!(trailstone::read(&after), trailstone::read(before));
    assert!(after.starts_with("# kept\r\n") && !after.contains('\t'));
}

#[test]
fn copies_are_dropped_but_different_rows_with_one_id_both_stay() {
    let repo = project();
    let row = |text: &str| format!("- id: d_1\n  decision: {text}\n");
    repo.write(LEDGER, [row("One"), row("One"), "# a remark\n".into(), row("Two")].concat());

    warned(&repo.forewarn(["repair"]).exits(0), &["the id d_1 is already taken"]);

    assert_eq!(repo.read(LEDGER), row("One") + "# a remark\n" + &row("Two"));
}

#[test]
fn what_cannot_be_mended_is_named_and_nothing_is_written() {
    let repo = project();
    let text = "<<<<<<< ours\n- id: d_1\n  decision: One\n=======\n- id: d_2\n  why: no rule\n>>>>>>> theirs\n";
    repo.write(LEDGER, text);

    refused(repo.forewarn(["repair"]), &["decisions.yml:5: this row has no `decision`", "by hand"]);

    assert_eq!(repo.read(LEDGER), text);
}

#[test]
fn a_repair_can_be_pushed_while_origin_is_still_broken() {
    let origin = project();
    origin.commit(
        LEDGER,
        "<<<<<<< a\n- id: d_1\n  decision: One\n=======\n- id: d_2\n  decision: Two\n>>>>>>> b\n",
    );
    origin.git(["config", "receive.denyCurrentBranch", "updateInstead"]);
    let clone = origin.cloned("clone", &[]);
    clone.forewarn(["repair"]).exits(0);
    clone.forewarn(["install", "claude-code"]).exits(0);
    assert!(clone.root.join(".git/hooks/pre-push").exists());
    clone.commit_all("Repair");

    clone.git(["push", "--quiet"]);

    assert_eq!(decisions(&origin).len(), 2);
}

#[test]
fn a_fused_row_gets_its_own_kind_back() {
    let goal = |id: &str| format!("- kind: goal\n  id: g_{id}\n  decision: Aim {id}\n");
    let rule = "- id: d_1\n  decision: Rule\n  scope:\n    - src/\n";
    let [ours, theirs] = branches(&project());
    ours.write(LEDGER, ours.read(LEDGER) + &goal("a") + rule);
    theirs.write(LEDGER, theirs.read(LEDGER) + &goal("b"));
    merge(&ours, &theirs);
    refused(ours.forewarn(["list"]), &["`id` twice", "forewarn repair"]);

    ours.forewarn(["repair"]).exits(0);

    assert_eq!(contents(&ours.read(LEDGER)), contents(&(goal("a") + rule + &goal("b"))));
}

#[test]
fn a_row_that_was_rebased_in_another_clone_is_inferred_or_else_named() {
    let row = |id: &str, end: &str| {
        format!("- id: {id}\n  by: Sam\n  decision: Rule\n  scope:\n    - a\n{end}")
    };
    for (their_end, is_certain) in [("    - b\n", true), ("", false)] {
        let [ours, theirs] = branches(&project());
        let rows = [row("d_a", "  status: proposed\n"), row("d_b", their_end)];
        for (side, row) in [&ours, &theirs].into_iter().zip(&rows) {
            side.commit(LEDGER, &(side.read(LEDGER) + row));
        }
        theirs.git(["rebase", "--quiet", "ours"]);
        let clone = theirs.cloned("clone", &[]);

        let run = clone.forewarn(["repair"]).exits(0);

        assert_eq!(contents(&clone.read(LEDGER)) == contents(&rows.concat()), is_certain, "{run}");
        assert_eq!(run.stdout.contains("check d_b"), !is_certain, "{run}");
    }
}

#[test]
fn every_side_of_a_conflict_that_jj_wrote_is_kept() {
    let row = |lead: &str, id: &str| format!("{lead}- id: {id}\n{lead}  decision: Rule {id}\n");
    let (base, a, b, c) = (row("", "base"), row("", "a"), row("", "b"), row("", "c"));
    let changes = format!("{}{}{}", row(" ", "base"), row("-", "gone"), row("+", "a"));
    let styles = [
        format!("%%%%%%% diff from: x\n\\\\\\\\\\\\\\   to: y\n{changes}+++++++ z\n{base}{b}{c}"),
        format!("+++++++ #1\n{base}{a}------- base\n{base}+++++++ #2\n{base}{b}{c}"),
        format!("%%%%%%%%%%% #1\n{changes}+++++++++++ #2\n{b}%%%%%%%%%%% #3\n{}", row("+", "c")),
    ];
    for sides in styles {
        let repo = project();
        let conflict = format!("<<<<<<< conflict 1 of 1\n{sides}>>>>>>> conflict 1 of 1 ends\n");
        repo.write(LEDGER, row("", "first") + &conflict);
        refused(repo.forewarn(["list"]), &["conflict markers", "forewarn repair"]);

        repo.forewarn(["repair"]).exits(0);

        assert_eq!(repo.read(LEDGER), row("", "first") + &base + &a + &b + &c, "{sides}");
    }
}

#[test]
fn lines_that_were_deleted_by_hand_stay_deleted_although_the_next_row_has_them() {
    let repo = project();
    let (old, why) = ("- id: d_0\n  decision: Old\n", "  why: It is simple\n");
    let row = |id, why| format!("- id: {id}\n  decision: Rule {id}\n{why}  # end {id}\n");
    repo.commit(LEDGER, &format!("{old}{}", row("d_1", why)));
    repo.commit(LEDGER, &format!("{old}{}{}", row("d_1", ""), row("d_2", why)));
    assert_eq!(repo.forewarn(["repair"]).exits(0).stdout, "Nothing to repair.\n");
}
