//! What is kept under `.git/forewarn`: damaged, out of reach, or fought over.

use super::*;

fn answers(repo: &TestRepo) -> Vec<String> {
    let lines = ["list --all", "stale", "governing src", "history cookie", "lint"];
    lines.map(|line| run(repo, line).to_string()).into()
}

#[test]
fn no_damage_to_any_state_file_changes_an_answer_or_blocks_an_edit() {
    let repo = reversed().0.cloned("clone", &[]).with_var("FOREWARN_FETCH", "1");
    run(&repo, "install claude-code").exits(0);
    let agent = Agent::new(&repo);
    agent.starts("startup");
    agent.edits(LOGIN).interrupts(NEW);
    agent.runs("sh -c true; ./script");
    agent.stops();
    let repo = repo.with_var("FOREWARN_FETCH", "0");
    let expected = answers(&repo);

    let state = repo.root.join(".git/forewarn");
    let mut random = fastrand::Rng::with_seed(9);
    for round in 0..5 {
        for (path, mut bytes) in files_below(&state) {
            match round {
                0 => bytes.truncate(random.usize(..=bytes.len())),
                1 => random.fill(&mut bytes),
                2 => bytes = b"[]\n".into(),
                _ => bytes.clear(),
            }
            let file = state.join(path);
            fs::write(&file, bytes).unwrap();
            if round == 4 {
                fs::remove_file(&file).unwrap();
                fs::create_dir(file).unwrap();
            }
        }
        assert_eq!(answers(&repo), expected, "round {round}");
        run(&repo, "stats").exits(0);
        run(&repo, "install claude-code").exits(0);
        assert!(run(&repo, "doctor").status < 2);
        let edit = || {
            let input = serde_json::json!({"file_path": SESSION});
            let mut agent = Agent::new(&repo);
            let response = agent.tool("PreToolUse", "Write", &input);
            agent.thinks();
            response
        };
        assert!(edit().text().unwrap().contains(NEW), "round {round}");
        assert!(!matches!(edit(), forewarn_core::hooks::Response::Interrupt(_)), "round {round}");
    }
}

#[test]
fn hooks_and_writers_at_once_miss_no_reversal_and_lose_no_row() {
    let (repo, _) = reversed();
    run(&repo, "journal init").exits(0);
    let repo = &repo;
    std::thread::scope(|scope| {
        for number in 0..16 {
            for line in [
                format!("decide 'Rule {number}' --scope README.md"),
                format!("drift add --session s{number} topic 'Rule {number}'"),
                format!("journal new --slug s{number} --decision 'Rule {number}'"),
            ] {
                scope.spawn(move || run(repo, &line).exits(0));
            }
            scope.spawn(move || {
                Agent::new(repo)
                    .with("session_id", format!("a{number}"))
                    .edits(LOGIN)
                    .interrupts(NEW)
            });
        }
    });
    assert_eq!(run(repo, "list").exits(0).stdout.matches("Rule ").count(), 48);
    assert_eq!(repo.flagged(), [LOGIN, SESSION]);
}

/// Permissions do not bind root, so this mounts `.git` read-only in a namespace of its own.
#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs unprivileged user namespaces"]
fn everything_works_while_the_git_folder_is_read_only() {
    let sealed = |repo: &TestRepo, line: &str, input: &[u8]| {
        let script = format!("mount --bind -o ro .git .git && ! touch .git/a 2>&- && {line}");
        repo.run("unshare", ["-Urm", "sh", "-c", &script], input)
    };
    let repo = project();
    // `install` has a git hook to write.
    for line in WRITERS.iter().filter(|line| !line.starts_with("install")) {
        let status = i32::from(line.contains("classify"));
        sealed(&repo, &format!("forewarn {line}"), b"").exits(status);
    }
    let (repo, _) = reversed();
    for line in READERS.iter().chain(&EXPORTS) {
        let answer = sealed(&repo, &format!("forewarn {line}"), b"");
        assert!(answer.status < 2 && !answer.stdout.is_empty(), "{line}: {answer}");
    }
    let call = serde_json::json!({"tool_name": "Write", "tool_input": {"file_path": LOGIN}});
    let payload = Agent::new(&repo).payload("PreToolUse", call);
    let reply = sealed(&repo, "forewarn-claude-code", &payload).exits(0).stdout;
    assert!(reply.contains(NEW) && !reply.contains("permissionDecision"), "{reply}");
}
