use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use serde_json::json;

use super::agent::*;

#[test]
fn the_start_sums_up_and_does_not_count_as_telling() {
    let (repo, _) = reversed();
    repo.forewarn(["goal", "Sell tea online"]).exits(0);
    repo.record(&["decide", "Cache nothing", "--scope", "src/", "--proposed"]);
    let agent = Agent::new(&repo);
    let summary = agent.starts("startup").informs("Flagged: 2 files");
    for words in ["Sell tea online", "1 proposal", "--proposed"] {
        assert!(summary.contains(words), "{summary}");
    }
    agent.starts("startup").is_silent();
    agent.edits(LOGIN).interrupts(NEW);
}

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
fn a_subagent_is_told_although_its_parent_was() {
    let mut parent = Agent::new(&reversed().0);
    parent.edits(LOGIN).interrupts(NEW);
    parent.thinks();
    let child = parent.clone().with("agent_id", "child").with("agent_type", "general-purpose");
    child.event("SubagentStart", json!({})).informs("Flagged");
    child.edits(LOGIN).interrupts(NEW);
}

#[test]
fn a_compaction_forgets_and_a_resume_does_not() {
    let mut agent = Agent::new(&reversed().0);
    agent.edits(LOGIN).interrupts(NEW);
    agent.thinks();
    agent.starts("resume");
    agent.reads(LOGIN).is_silent();
    agent.starts("compact").informs("in force");
    agent.edits(LOGIN).interrupts(NEW);
}

#[test]
fn a_prompt_brings_the_decisions_on_paths_that_it_names() {
    let agent = Agent::new(&reversed().0);
    agent.is_asked("Tidy `@src/auth/login.ts:12`, please.").informs(OLD);
    agent.edits(LOGIN).is_silent();
}

#[test]
fn a_prompt_brings_news_on_files_that_were_touched() {
    let (repo, old) = governed();
    let mut agent = Agent::new(&repo);
    agent.reads(LOGIN).informs(OLD);
    repo.reverse(&old, NEW);
    agent.thinks();
    agent.is_asked("Go on").informs(NEW);
    agent.is_asked("Go on").is_silent();
}

#[test]
fn words_in_common_surface_a_decision_once_and_filler_never_does() {
    let (repo, _) = governed();
    repo.decide("Help users with this form", "README.md");
    let agent = Agent::new(&repo);
    agent.is_asked("help me with this typo").is_silent();
    agent.is_asked("Where is the session header set?").informs("matched by words only");
    agent.is_asked("Where is the session header set?").is_silent();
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

#[test]
fn state_is_pruned_after_a_week() {
    let (repo, _) = governed();
    let sessions = repo.root.join(".git/forewarn/sessions");
    fs::create_dir_all(&sessions).unwrap();
    for (name, days) in [("old", 8), ("recent", 6)] {
        let modified = SystemTime::now() - Duration::from_hours(24 * days);
        File::create(sessions.join(name)).unwrap().set_modified(modified).unwrap();
    }
    Agent::new(&repo).starts("startup");
    assert!(!sessions.join("old").exists() && sessions.join("recent").exists());
}

#[test]
fn a_compaction_does_not_make_finished_work_news_again() {
    let (repo, old) = governed();
    let mut agent = Agent::new(&repo);
    agent.edits(LOGIN).informs(OLD);
    repo.reverse(&old, NEW);
    agent.thinks();
    agent.edits(LOGIN).interrupts(NEW);
    repo.write(LOGIN, "fixed\n");
    repo.commit_all("Reverse and fix");
    agent.starts("compact");
    agent.stops().is_silent();
}
