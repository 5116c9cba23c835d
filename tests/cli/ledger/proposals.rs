//! `goal`, `proposed`, `ratify` and `reject`.

use super::*;

#[test]
fn a_proposed_reversal_flags_nothing_until_it_is_ratified() {
    let repo = project();
    let old = repo.decide("Sessions use JWT", LOGIN);
    let proposal = repo.record(&["reverse", &old, "Sessions use a cookie", "--proposed"]);
    assert!(repo.flagged().is_empty());

    let runs = [&["proposed"][..], &["ratify", &proposal], &["proposed"], &["reject", &proposal]];

    insta::assert_snapshot!(numbered(runs.map(|args| repo.forewarn(args).to_string()).join("\n")), @"
    d#1  Sessions use a cookie [proposed]
      scope: src/auth/login.ts
      2026-01-01, Dana; supersedes d#2

    Answer with `forewarn ratify ID` or `forewarn reject ID`.
    [exit 0]
    d#1 ratified: Sessions use a cookie

    now stale (1):
    was: Sessions use JWT (d#2)
    now: Sessions use a cookie (d#1)
      flagged  src/auth/login.ts
      Fix and commit each file that breaks the new rule. For those that hold:
        forewarn validate d#1 PATH...
    [exit 0]
    nothing proposed
    [exit 0]
    --- stderr
    error: d#1 is not a proposal that waits for an answer
    hint: `forewarn proposed` lists those that do
    [exit 2]
    ");
    assert_eq!(repo.flagged(), [LOGIN]);
}

#[test]
fn an_answer_changes_only_the_author_and_the_status() {
    let repo = project();
    let cases = [
        (
            "- id: d_1 # first\r\n  by: Sam  # a note\r\n  decision: Rule\r\n  ticket: 7\r\n  status: proposed\r\n",
            "- id: d_1 # first\r\n  by: Sam, ratified by Dana  # a note\r\n  decision: Rule\r\n  ticket: 7\r\n",
            "- id: d_1 # first\r\n  by: Sam, rejected by Dana  # a note\r\n  decision: Rule\r\n  ticket: 7\r\n  status: rejected\r\n",
        ),
        (
            "- status: 'proposed'\n  id: d_1\n  decision: |\n    status: proposed\n",
            "- id: d_1\n  by: unknown, ratified by Dana\n  decision: |\n    status: proposed\n",
            "- status: rejected\n  id: d_1\n  by: unknown, rejected by Dana\n  decision: |\n    status: proposed\n",
        ),
    ];
    for (proposed, ratified, rejected) in cases {
        for (command, expected) in [("ratify", ratified), ("reject", rejected)] {
            let around = |row: &str| {
                format!("# top\n{row}\n# between\n- id: d_2\n  decision: Other\n  status: proposed")
            };
            repo.write(LEDGER, around(proposed));

            repo.forewarn([command, "d_1"]).exits(0);

            assert_eq!(repo.read(LEDGER), around(expected));
        }
    }
}

#[test]
fn an_agent_only_proposes_a_goal_and_cannot_ratify_on_its_own() {
    let repo = project();
    let agent = repo.with_var("CLAUDECODE", "1");
    repo.forewarn(["goal", "The", "user's", "goal"]).exits(0);
    let goal = || repo.forewarn(["goal", "--json"]).json()["goal"].take();

    let proposed = agent.forewarn(["goal", "The agent's goal", "--json"]).exits(0).json();
    let id = proposed["recorded"]["id"].as_str().unwrap();
    refused(agent.forewarn(["ratify", id]), &["--user-approved"]);
    assert_eq!(goal()["text"], "The user's goal");
    assert_eq!(each(&repo.forewarn(["proposed", "--json"]).json()["goals"], "id"), [id]);

    agent.forewarn(["ratify", id, "--user-approved"]).exits(0);
    assert_eq!(goal()["text"], "The agent's goal");
    assert_eq!(goal()["by"], "Dana, ratified by Dana through an agent");
}

#[test]
fn a_proposal_on_another_branch_is_answered_there() {
    let repo = project();
    let branch = repo.worktree("feature");
    let id = repo.record(&["decide", "Maybe", "--proposed"]);
    repo.commit_all("Propose");

    refused(branch.forewarn(["ratify", &id]), &["only on main", "merge that branch"]);
    assert_eq!(branch.git(["status", "--porcelain"]), "");
}

#[test]
fn a_refused_answer_does_not_opt_in_a_branch_that_is_older_than_the_ledger() {
    let repo = TestRepo::new();
    repo.commit(LOGIN, "login\n");
    let branch = repo.worktree("old");
    let id = repo.record(&["decide", "Maybe", "--proposed"]);
    repo.commit_all("Propose");

    refused(branch.forewarn(["ratify", &id]), &["only on main"]);

    assert!(!branch.root.join(".trailstone").exists());
}

#[test]
fn a_ratified_goal_replaces_one_that_was_set_while_it_waited() {
    let repo = project();
    for _ in 0..2 {
        repo.forewarn(["init", "--goal", "Proposed first", "--proposed"]).exits(0);
    }
    repo.forewarn(["goal", "Set meanwhile"]).exits(0);
    let waiting = repo.forewarn(["proposed", "--json"]).json();
    let [id] = &each(&waiting["goals"], "id")[..] else { panic!("{waiting}") };

    repo.forewarn(["ratify", id]).exits(0);

    assert_eq!(repo.forewarn(["goal", "--json"]).json()["goal"]["text"], "Proposed first");
}

#[test]
fn an_agent_withdraws_its_own_proposal_and_rejects_a_persons_only_with_approval() {
    let repo = project();
    let agent = repo.with_var("FOREWARN_AGENT", "1");
    let own = agent.record(&["decide", "Its own", "--proposed"]);
    let persons = repo.record(&["decide", "A person's", "--proposed"]);
    agent.forewarn(["reject", &own]).exits(0);
    refused(agent.forewarn(["reject", &persons]), &["--user-approved"]);
    agent.forewarn(["reject", &persons, "--user-approved"]).exits(0);
}
