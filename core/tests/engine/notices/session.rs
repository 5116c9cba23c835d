use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use forewarn_core::hooks::EventKind;
use forewarn_core::ops::{self, Draft};

use crate::support::*;

#[test]
fn the_start_sums_up_and_does_not_count_as_telling() {
    let (repo, _) = reversed();
    ops::set_goal(&repo.checkout(), "Sell tea online", false).unwrap();
    repo.record(&[], Draft { scope: scope("src/"), proposed: true, ..draft("Cache nothing") });
    let agent = Agent::new(&repo);
    let summary = agent.starts().informs("Flagged: 2 files");
    for words in ["Sell tea online", "1 proposal", "--proposed"] {
        assert!(summary.contains(words), "{summary}");
    }
    agent.starts().is_silent();
    agent.edits(LOGIN).interrupts(NEW);
}

#[test]
fn a_subagent_is_told_although_its_parent_was() {
    let mut parent = Agent::new(&reversed().0);
    parent.edits(LOGIN).interrupts(NEW);
    parent.thinks();
    let child = parent.subagent("child");
    child.starts().informs("Flagged");
    child.edits(LOGIN).interrupts(NEW);
}

#[test]
fn a_compaction_forgets_and_a_resume_does_not() {
    let mut agent = Agent::new(&reversed().0);
    agent.edits(LOGIN).interrupts(NEW);
    agent.thinks();
    agent.starts();
    agent.reads(LOGIN).is_silent();
    agent.send(EventKind::Restart).informs("in force");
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
    agent.is_asked("Where is the JWT of a session set?").informs("matched by words only");
    agent.is_asked("Where is the JWT of a session set?").is_silent();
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
    Agent::new(&repo).starts();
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
    agent.send(EventKind::Restart);
    agent.stops().is_silent();
}

#[test]
fn sessions_share_files_and_each_keeps_its_own_memory() {
    let (repo, _) = governed();
    let agents: Vec<_> =
        (0..600).map(|number| Agent::new(&repo).in_session(&number.to_string())).collect();
    for agent in &agents {
        agent.reads(LOGIN).informs(OLD);
    }
    for agent in &agents {
        agent.reads(SESSION).is_silent();
    }
    assert!(fs::read_dir(repo.root.join(".git/forewarn/sessions")).unwrap().count() < 600);
}
