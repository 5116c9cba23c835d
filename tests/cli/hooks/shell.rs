use super::agent::*;
use crate::support::TestRepo;

/// A command whose text does not show what it writes.
fn script(repo: &TestRepo, body: &str) -> String {
    let file = repo.sibling("codemod.sh");
    std::fs::write(&file, body).unwrap();
    format!("sh {}", file.display())
}

#[test]
fn a_shell_write_under_a_reversal_is_interrupted() {
    let (repo, _) = reversed();
    let agent = Agent::new(&repo);
    agent.runs("grep x src/auth/login.ts >&2; echo 'a > src/auth/b'").is_silent();
    let command = "cd src && sed -i.old s/jwt/cookie/ auth/login.ts";
    agent.runs(command).interrupts("this command was not run");
    agent.runs(command).is_silent();
    assert!(repo.read(LOGIN).starts_with("cookie"));
}

#[test]
fn deleting_a_folder_above_flagged_files_is_interrupted() {
    Agent::new(&reversed().0).runs("rm -r src").interrupts(SESSION);
}

#[test]
fn a_shell_read_tells() {
    Agent::new(&reversed().0).runs("sed -n 1,5p src/auth/login.ts").informs(OLD);
}

#[test]
fn what_a_script_changed_is_reported_and_what_was_already_dirty_is_not() {
    let (repo, _) = reversed();
    repo.write(SESSION, "a person's work\n");
    let agent = Agent::new(&repo);
    agent.runs(&script(&repo, "true")).is_silent();
    let notice = agent.runs(&script(&repo, "echo x >> src/auth/login.ts")).informs(LOGIN);
    assert!(notice.contains(NEW) && !notice.contains(SESSION), "{notice}");
}

#[test]
fn a_script_is_noticed_when_it_deletes_commits_or_changes_a_dirty_file() {
    for body in [
        "rm src/auth/login.ts",
        "echo x >src/auth/login.ts; git commit -qam x",
        "echo x >>src/auth/a",
    ] {
        let (repo, _) = governed();
        repo.write("src/auth/a", "dirty\n");
        Agent::new(&repo).runs(&script(&repo, body)).informs(OLD);
    }
}

#[test]
fn what_came_from_a_merge_is_not_put_down_to_the_agent() {
    for merge in
        ["git merge side", "git merge --no-ff --no-edit side", "git merge --no-ff --no-commit side"]
    {
        let (repo, _) = governed();
        repo.worktree("side").commit(LOGIN, "theirs\n");
        Agent::new(&repo).runs(&script(&repo, merge)).is_silent();
        assert_eq!(repo.read(LOGIN), "theirs\n");
    }
}

#[test]
fn a_file_that_a_script_changed_counts_at_the_end_of_the_turn() {
    let (repo, old) = governed();
    let agent = Agent::new(&repo);
    agent.runs(&script(&repo, "echo x >> src/auth/login.ts")).informs(OLD);
    repo.reverse(&old, NEW);
    agent.stops().continues(LOGIN);
}

#[test]
fn a_command_that_cannot_be_parsed_is_reported_afterwards() {
    let command = "cat <<E >src/auth/login.ts\nno closing tag\n";
    Agent::new(&reversed().0).runs(command).informs(NEW);
}

#[test]
fn a_huge_number_hides_no_write() {
    Agent::new(&reversed().0).runs("echo 99999999999>src/auth/login.ts").interrupts(NEW);
}

#[test]
fn clearing_away_what_git_never_had_is_not_interrupted() {
    let (repo, old) = governed();
    let side = repo.worktree("side");
    repo.reverse(&old, NEW);
    side.write("src/auth/__pycache__/a.pyc", "");
    let agent = Agent::new(&side);
    agent.runs("rm -rf src/auth/__pycache__ src/auth/gone.ts").is_silent();
    agent.stops().is_silent();
    agent.runs("rm -f src/auth/new.ts; echo a > src/auth/new.ts").interrupts(NEW);
}

#[test]
fn a_script_is_watched_in_the_checkout_that_it_runs_in() {
    let (repo, _) = reversed();
    let side = repo.worktree("side");
    let edit = script(&repo, "echo x >> src/auth/login.ts");
    Agent::new(&repo).runs(&format!("cd {} && {edit}", side.root.display())).informs(NEW);
}

/// A reversal on `main`, and a branch `old` that changed the flagged file before it.
fn reversed_with_an_old_branch() -> TestRepo {
    let (repo, old) = governed();
    repo.git(["switch", "--quiet", "--create", "old"]);
    repo.commit(LOGIN, "older\n");
    repo.git(["switch", "--quiet", "main"]);
    repo.reverse(&old, NEW);
    repo.commit_all("Reverse");
    repo
}

#[test]
fn work_is_reported_whatever_git_command_goes_with_it() {
    let repo = reversed_with_an_old_branch();
    let edit = script(&repo, "echo x >> src/auth/login.ts");
    repo.git(["branch", "start"]);
    repo.write(LOGIN, "stashed\n");
    repo.git(["stash", "--quiet"]);
    for command in [
        "git stash pop".to_owned(),
        format!("git checkout main && {edit}"),
        format!("git switch -c topic && {edit} && git commit -qam x"),
        format!("{edit} && git restore --staged ."),
        "git restore --source=old src".to_owned(),
        "git checkout old -- src".to_owned(),
        "git cherry-pick old".to_owned(),
    ] {
        Agent::new(&repo).with("session_id", &*command).runs(&command).informs(NEW);
        repo.git(["reset", "--quiet", "--hard", "start"]);
    }
}

#[test]
fn work_is_reported_wherever_the_script_leaves_head() {
    for command in [
        "git switch -c x && EDIT && git commit -qam x && git switch main",
        "git switch -c x && EDIT && git commit -qam x && git switch main && git merge x",
        "git switch -c x && EDIT && git commit -qam x && git switch main && git merge --no-ff --no-edit x",
        "EDIT && git commit -qam x && git switch -c y HEAD~",
        "git worktree add ../new && cd ../new && EDIT",
        "git worktree add ../new && cd ../new && EDIT && git commit -qam x",
    ] {
        let (repo, _) = reversed();
        let command = command.replace("EDIT", &script(&repo, "echo x >> src/auth/login.ts"));
        let notice = Agent::new(&repo).runs(&command).informs(NEW);
        assert!(!notice.contains(SESSION), "{command}: {notice}");
    }
}

#[test]
fn a_script_is_noticed_in_the_middle_of_a_merge() {
    let repo = reversed_with_an_old_branch();
    let agent = Agent::new(&repo);
    agent.runs("git merge --no-commit old").is_silent();
    agent.runs(&script(&repo, "echo x >> src/auth/login.ts")).informs(NEW);
}

#[test]
fn a_forbidden_line_that_was_stashed_before_the_turn_is_not_the_agents() {
    let (repo, _) = governed();
    repo.record(&["decide", "No moment", "--scope", "src/", "--forbid", "moment"]);
    repo.commit_all("Forbid");
    repo.write(LOGIN, "moment(1)\n");
    repo.write("src/new.ts", "moment(2)\n");
    repo.git(["stash", "--quiet", "--include-untracked"]);
    let agent = Agent::new(&repo);
    agent.is_asked("go").is_silent();
    let notice = agent.runs("git stash pop").informs("No moment");
    assert!(!notice.contains("moment("), "{notice}");
    agent.stops().is_silent();

    repo.git(["stash", "--quiet", "--include-untracked"]);
    agent.is_asked("again").is_silent();
    let both = script(&repo, "git stash pop; echo 'moment(3)' >> src/auth/login.ts");
    assert!(!agent.runs(&both).informs("moment(3)").contains("moment(1)"));
}

#[test]
fn what_a_checkout_or_a_merge_brings_is_never_reported() {
    for command in [
        "git checkout old",
        "git merge --no-edit old",
        "git reset --hard old",
        "git switch old && git switch main",
        "git worktree add ../new old && cd ../new && sync",
    ] {
        let agent = Agent::new(&reversed_with_an_old_branch());
        agent.is_asked("go").is_silent();
        agent.runs(command).is_silent();
        agent.stops().is_silent();
    }
}

#[test]
fn the_end_of_a_turn_reports_once_what_no_hook_saw_being_written() {
    let changes: [fn(&TestRepo); 3] = [
        |repo| repo.write(LOGIN, "by a job\n"),
        |repo| drop(repo.commit(LOGIN, "by a job\n")),
        |repo| std::fs::remove_file(repo.root.join(LOGIN)).unwrap(),
    ];
    for change in changes {
        let (repo, _) = reversed();
        let agent = Agent::new(&repo);
        agent.is_asked("go").is_silent();
        change(&repo);
        assert!(agent.stops().continues(NEW).contains(OLD));
        agent.is_asked("again").is_silent();
        repo.write(SESSION, "by a job\n");
        agent.stops().is_silent();
    }
}

#[test]
fn the_end_of_a_turn_leaves_out_the_work_of_people_and_of_other_sessions() {
    let (repo, _) = reversed();
    let (agent, other) = (Agent::new(&repo), Agent::new(&repo).with("session_id", "two"));
    agent.starts("startup").informs("Flagged");
    repo.write(SESSION, "a person's work\n");
    std::thread::sleep(std::time::Duration::from_millis(20));
    agent.is_asked("go").is_silent();
    other.edits(LOGIN).interrupts(NEW);
    other.edits(LOGIN).is_silent();
    agent.stops().is_silent();
}
