use serde_json::json;

use super::agent::*;

#[test]
fn six_hundred_flags_make_a_short_notice() {
    let (repo, old) = governed();
    for n in 2..600 {
        repo.write(&format!("src/auth/{n}.ts"), n.to_string());
    }
    repo.commit_all("More");
    repo.reverse(&old, NEW);
    assert!(Agent::new(&repo).starts("startup").informs("600 files").len() < 1_000);
    assert!(Agent::new(&repo).runs("rm -r src").interrupts("and many more files").len() < 3_000);
}

#[test]
fn a_reversal_after_the_last_edit_prolongs_the_turn_once_and_names_every_file() {
    let (repo, old) = governed();
    let mut agent = Agent::new(&repo);
    let files: Vec<_> = (0..55).map(|n| format!("src/auth/handler-{n}.ts")).collect();
    std::thread::scope(|scope| {
        for file in &files {
            scope.spawn(|| agent.edits(file));
        }
    });
    repo.reverse(&old, NEW);
    agent.thinks();
    agent.event("Stop", json!({"stop_hook_active": true})).is_silent();
    let notice = agent.stops().continues(NEW);
    assert!(files.iter().all(|file| notice.contains(file)), "{notice}");
    agent.stops().is_silent();
}

#[test]
fn an_agent_whose_commit_would_stay_flagged_gets_the_command_that_settles_it() {
    let (repo, old) = governed();
    let side = repo.worktree("side");
    repo.reverse(&old, NEW);
    let agent = Agent::new(&side);
    agent.edits(LOGIN).interrupts("which this checkout lacks");
    agent.edits(LOGIN).is_silent();
    let notice = agent.stops().continues("will not clear the flag");
    agent.stops().is_silent();
    follow_advice(&side, &notice);
    side.commit_all("Use cookies");
    assert_eq!(side.flagged(), [SESSION]);
}

#[test]
fn an_agent_that_has_settled_its_file_may_stop() {
    let (repo, old) = governed();
    let side = repo.worktree("side");
    repo.reverse(&old, NEW);
    let agent = Agent::new(&side);
    let notice = agent.edits(LOGIN).interrupts(NEW);
    agent.edits(LOGIN).is_silent();
    follow_advice(&side, &notice);
    agent.stops().is_silent();
}

#[test]
fn only_a_turn_that_changed_files_is_asked_for_its_decisions() {
    let (repo, _) = governed();
    let agent = Agent::new(&repo);
    agent.edits("README.md");
    agent.stops().is_silent();

    repo.write(".trailstone/forewarn.yml", "capture: true\n");
    agent.is_asked("why is this not working");
    agent.reads("README.md");
    agent.stops().is_silent();
    agent.edits("README.md");
    let request = agent.stops().continues("--proposed");
    agent.is_asked(&request).is_silent();
    agent.edits("README.md");
    agent.stops().is_silent();
    agent.edits("README.md");
    agent.event("Stop", json!({"stop_hook_active": true})).is_silent();
    agent.is_asked("What did you do?");
    agent.stops().is_silent();
    agent.is_asked("And now the rest");
    agent.edits("README.md");
    agent.stops().continues("--proposed");
}
