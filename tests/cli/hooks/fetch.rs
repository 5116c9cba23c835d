use std::time::Duration;

use forewarn_core::hooks::FetchOutcome;

use super::agent::*;
use crate::support::TestRepo;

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

#[test]
fn a_clone_that_has_not_pulled_is_told_and_nothing_of_the_users_moves() {
    for options in [&[][..], &["--depth=1"], &["--filter=blob:none"]] {
        let (_origin, clone) = outdated_clone(options);
        let state = || (clone.git(["rev-parse", "origin/main"]), clone.read(".git/config"));
        let before = state();
        let agent = Agent::new(&clone);
        agent.reads("README.md").is_silent();
        assert_eq!(outcome_once_ended(&clone), FetchOutcome::Done);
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
fn fetching_can_be_turned_off() {
    let (_origin, clone) = outdated_clone(&[]);
    let agent = Agent::new(&clone.with_var("FOREWARN_FETCH", "0"));
    agent.edits(LOGIN).informs(OLD);
    agent.stops().is_silent();
    assert_eq!(clone.checkout().last_fetch(), None);
}

#[test]
fn an_origin_that_is_gone_is_reported_at_the_next_start() {
    let (_origin, clone) = outdated_clone(&[]);
    clone.git(["remote", "set-url", "origin", clone.sibling("gone").to_str().unwrap()]);
    let agent = Agent::new(&clone);
    agent.edits(LOGIN).informs(OLD);
    assert!(matches!(outcome_once_ended(&clone), FetchOutcome::Failed(_)));
    // The start is due a fetch of its own, which must not hide the outcome of the last.
    let stamp = std::fs::File::open(clone.root.join(".git/forewarn/fetch")).unwrap();
    stamp.set_modified(std::time::SystemTime::now() - Duration::from_mins(1)).unwrap();
    agent.starts("resume").informs("fetch failed, so teammates' decisions pushed after 2026-01-01");
    outcome_once_ended(&clone);
}

#[test]
fn a_stalled_origin_does_not_hold_up_an_edit() {
    let (_origin, clone) = outdated_clone(&[]);
    let gate = clone.sibling("gate");
    std::fs::write(&gate, "").unwrap();
    let stalling =
        format!("while [ -e '{}' ]; do sleep 0.1; done; git-upload-pack", gate.display());
    clone.git(["config", "remote.origin.uploadpack", &stalling]);
    Agent::new(&clone).edits(LOGIN).informs(OLD);
    assert_eq!(clone.checkout().last_fetch().unwrap().outcome, FetchOutcome::Running);
    std::fs::remove_file(gate).unwrap();
    assert_eq!(outcome_once_ended(&clone), FetchOutcome::Done);
}
