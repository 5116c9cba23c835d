use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use forewarn_core::hooks::FetchOutcome;

use super::agent::*;
use super::deadlines::with_program;
use crate::support::{TestRepo, assert_says};

/// A clone that may fetch, and an origin that has since reversed the decision.
fn outdated_clone(options: &[&str]) -> (TestRepo, TestRepo) {
    let (origin, old) = governed();
    origin.git(["config", "uploadpack.allowFilter", "true"]);
    let clone = origin.cloned("clone", options).with_var("FOREWARN_FETCH", "1");
    origin.reverse(&old, NEW);
    origin.commit_all("Reverse");
    (origin, clone)
}

fn outcome_once_ended(clone: &TestRepo) -> FetchOutcome {
    let outcomes = (0..3_000).map(|_| {
        std::thread::sleep(Duration::from_millis(20));
        clone.checkout().last_fetch().unwrap().outcome
    });
    outcomes.into_iter().find(|outcome| *outcome != FetchOutcome::Running).unwrap()
}

/// Makes the last fetch look as if it had started `seconds` ago.
fn age_the_fetch(clone: &TestRepo, seconds: u64) {
    let stamp = std::fs::File::open(clone.root.join(".git/forewarn/fetch")).unwrap();
    stamp.set_modified(SystemTime::now() - Duration::from_secs(seconds)).unwrap();
}

/// Has the remote run `script` at each connection. Returns a file with a line for each.
fn on_connection(clone: &TestRepo, script: &str) -> PathBuf {
    let log = clone.sibling("connections");
    std::fs::write(&log, "").unwrap();
    let command = format!("echo $$ >>'{}'; {script}; git-upload-pack", log.display());
    clone.git(["config", "remote.origin.uploadpack", &command]);
    log
}

fn count(connections: &PathBuf) -> usize {
    std::fs::read_to_string(connections).unwrap().lines().count()
}

#[test]
fn a_clone_that_has_not_pulled_is_told_and_nothing_of_the_users_moves() {
    for options in [&[][..], &["--depth=1"], &["--filter=blob:none"]] {
        let (_origin, clone) = outdated_clone(options);
        let state = || (clone.git(["rev-parse", "origin/main"]), clone.read(".git/config"));
        let before = state();
        let agent = Agent::new(&clone);
        agent.edits(LOGIN).interrupts(NEW);
        assert_eq!(state(), before);
        assert!(!clone.root.join(".git/FETCH_HEAD").exists());
    }
}

#[test]
fn fetches_are_throttled_but_the_end_of_a_turn_has_its_own() {
    let (origin, old) = governed();
    let clone = origin.cloned("clone", &[]).with_var("FOREWARN_FETCH", "1");
    let agent = Agent::new(&clone);
    agent.edits(LOGIN).informs(OLD);
    outcome_once_ended(&clone);
    let first = clone.checkout().last_fetch();
    agent.edits(SESSION).is_silent();
    assert_eq!(clone.checkout().last_fetch(), first);
    origin.reverse(&old, NEW);
    origin.commit_all("Reverse");
    agent.stops().continues(NEW);
}

#[test]
fn a_write_waits_again_once_the_view_is_older_than_the_interval() {
    let (origin, old) = governed();
    let clone = origin.cloned("clone", &[]).with_var("FOREWARN_FETCH", "1");
    let agent = Agent::new(&clone);
    agent.edits(LOGIN).informs(OLD);
    outcome_once_ended(&clone);
    origin.reverse(&old, NEW);
    origin.commit_all("Reverse");
    age_the_fetch(&clone, 31);
    agent.edits(SESSION).interrupts(NEW);
}

#[test]
fn a_partial_clone_gets_the_ledger_of_a_commit_that_its_user_has_fetched() {
    let (_origin, clone) = outdated_clone(&["--filter=blob:none"]);
    clone.git(["fetch", "--quiet"]);
    let offline = Agent::new(&clone.with_var("FOREWARN_FETCH", "0")).with("session_id", "two");
    offline.reads(LOGIN).informs("decisions may be missing");
    Agent::new(&clone).edits(LOGIN).interrupts(NEW);
}

#[test]
fn a_missing_ledger_is_fetched_however_fresh_the_view_is() {
    let (origin, old) = governed();
    origin.git(["config", "uploadpack.allowFilter", "true"]);
    let clone = origin.cloned("clone", &["--filter=blob:none"]).with_var("FOREWARN_FETCH", "1");
    Agent::new(&clone).with("session_id", "earlier").edits(SESSION).informs(OLD);
    outcome_once_ended(&clone);
    origin.reverse(&old, NEW);
    origin.commit_all("Reverse");
    clone.git(["fetch", "--quiet"]);
    Agent::new(&clone).edits(LOGIN).interrupts(NEW);
}

#[test]
fn a_sparse_partial_clone_gets_the_records_that_it_never_checked_out() {
    let (origin, _) = reversed();
    origin.git(["config", "uploadpack.allowFilter", "true"]);
    let clone = origin.cloned("clone", &["--sparse", "--filter=blob:none"]);
    clone.git(["sparse-checkout", "set", "src"]);
    Agent::new(&clone).with("session_id", "offline").edits(LOGIN).interrupts("Cannot tell");
    Agent::new(&clone.with_var("FOREWARN_FETCH", "1")).edits(LOGIN).interrupts(NEW);
}

#[test]
fn a_ledger_that_cannot_be_had_holds_a_governed_write_once() {
    let (_origin, clone) = outdated_clone(&["--filter=blob:none"]);
    clone.git(["fetch", "--quiet"]);
    let connections = on_connection(&clone, "exit 1");
    let agent = Agent::new(&clone);
    agent.edits("README.md").informs("decisions may be missing");
    agent.edits(LOGIN).interrupts("Cannot tell");
    agent.edits(LOGIN).is_silent();
    agent.edits(SESSION).is_silent();
    assert_eq!(count(&connections), 1);
}

#[test]
fn a_lock_that_a_killed_fetch_left_stops_no_other() {
    let (_origin, clone) = outdated_clone(&[]);
    clone.write(".git/refs/forewarn/fetched/main.lock", "");
    Agent::new(&clone).edits(LOGIN).interrupts(NEW);
}

#[test]
fn a_shallow_clone_of_a_feature_gets_no_more_history_than_its_user_chose() {
    // With a depth of 3, the clone has the commit at which the two branches part.
    for (depth, verdict) in [("--depth=1", "Cannot tell"), ("--depth=3", "Flagged")] {
        let (origin, old) = governed();
        let ancient = origin.commit("README.md", "ancient\n");
        for number in 0..25 {
            origin.commit("README.md", &format!("{number}\n"));
        }
        origin.commit(LOGIN, "jwt\n");
        origin.worktree("feature").commit("feature.txt", "new\n");
        origin.reverse(&old, NEW);
        origin.commit_all("Reverse");
        let forge = origin.cloned("forge.git", &["--bare"]);
        let clone = forge.cloned("clone", &[depth, "--branch=feature"]);
        let clone = clone.with_var("FOREWARN_FETCH", "1");
        let state = || [".git/shallow", ".git/config"].map(|file| clone.read(file));
        let before = state();

        assert_says(&Agent::new(&clone).edits(LOGIN).interrupts(NEW), &[verdict]);
        assert_eq!(outcome_once_ended(&clone), FetchOutcome::Done);
        assert_eq!(state(), before);
        clone.run("git", ["cat-file", "-e", &ancient], b"").exits(1);
        clone.git(["fsck"]);

        origin.decide("Tests sit beside the code", "README.md");
        origin.commit_all("Decide");
        forge.git(["fetch", "--quiet", "origin", "main:main"]);
        age_the_fetch(&clone, 300);
        Agent::new(&clone).edits(SESSION);
        outcome_once_ended(&clone);
        Agent::new(&clone).reads("README.md").informs("Tests sit beside");
        clone.git(["gc", "--quiet"]);
        clone.git(["fetch", "--quiet", "origin", "main"]);
        clone.git(["log", "--all", "FETCH_HEAD"]);
        assert_eq!(clone.checkout().fetch_and_wait(), Some(FetchOutcome::Done));
        clone.git(["rev-parse", "--verify", "refs/forewarn/fetched/main^"]);
    }
}

#[test]
fn fetching_can_be_turned_off() {
    for by_config in [false, true] {
        let (_origin, mut clone) = outdated_clone(&[]);
        if by_config {
            clone.git(["config", "forewarn.fetch", "off"]);
        } else {
            clone = clone.with_var("FOREWARN_FETCH", "0");
        }
        let agent = Agent::new(&clone);
        assert!(!agent.edits(LOGIN).informs(OLD).contains("may be missing"));
        agent.stops().is_silent();
        assert!(!clone.root.join(".git/forewarn/fetch").exists());
    }
}

#[test]
fn a_remote_that_fails_is_backed_off_from_and_the_age_of_the_view_is_told() {
    let (_origin, clone) = outdated_clone(&[]);
    let connections = on_connection(&clone, "exit 1");
    let later = clone.with_var("FOREWARN_NOW", "2026-01-04T01:00:00Z");
    let agent = Agent::new(&later);
    let notice = agent.edits(LOGIN).informs(OLD);
    assert_says(&notice, &["fetch failed", "pushed after 2026-01-01", "this view is 3 days old"]);
    assert!(matches!(outcome_once_ended(&clone), FetchOutcome::Failed(_)));
    age_the_fetch(&clone, 100);
    agent.edits(SESSION).is_silent();
    agent.stops().is_silent();
    assert_eq!(count(&connections), 1);

    // The start is due a fetch of its own, which must not hide the outcome of the last.
    age_the_fetch(&clone, 121);
    agent.starts("resume").informs("fetch failed, so teammates' decisions pushed after 2026-01-01");
    outcome_once_ended(&clone);
    assert_eq!(count(&connections), 2);
}

#[test]
fn a_stalled_origin_holds_up_only_a_governed_write_and_only_for_a_while() {
    let (_origin, clone) = outdated_clone(&[]);
    let gate = clone.sibling("gate");
    std::fs::write(&gate, "").unwrap();
    on_connection(&clone, &format!("while [ -e '{}' ]; do sleep 0.1; done", gate.display()));
    let agent = Agent::new(&clone);
    agent.edits("README.md").is_silent();
    assert!(!agent.reads(LOGIN).informs(OLD).contains("slow"));
    agent.edits(LOGIN).informs("Fetching is slow");
    assert_eq!(clone.checkout().last_fetch().unwrap().outcome, FetchOutcome::Running);
    std::fs::remove_file(gate).unwrap();
    assert_eq!(outcome_once_ended(&clone), FetchOutcome::Done);
}

#[test]
fn a_stalled_fetch_is_ended_with_all_that_it_started() {
    let (_origin, clone) = outdated_clone(&[]);
    let connections = on_connection(&clone, "while :; do command -p sleep 0.1; done");
    // A `sleep` that cuts the deadline short: it ends once the remote has been reached.
    let reached =
        format!("until [ -s '{}' ]; do command -p sleep 0.1; done", connections.display());
    Agent::new(&with_program(&clone, "sleep", &reached)).reads("README.md").is_silent();
    let outcome = FetchOutcome::Failed("no answer within 30 seconds".to_owned());
    assert_eq!(outcome_once_ended(&clone), outcome);
    let remote = std::fs::read_to_string(connections).unwrap();
    let has_ended = |_| {
        std::thread::sleep(Duration::from_millis(20));
        let status = std::fs::read_to_string(format!("/proc/{}/status", remote.trim()));
        status.ok().is_none_or(|status| status.contains("zombie"))
    };
    assert!((0..500).any(has_ended));
}
