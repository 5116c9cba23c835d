//! Writers that are killed, or that meet a full disk.

use std::process::Stdio;
use std::time::Instant;

use super::*;

type Lengths = BTreeMap<PathBuf, usize>;

/// Ids are random, so files are compared by length.
fn lengths(repo: &TestRepo) -> Lengths {
    files_below(&repo.root).into_iter().map(|(path, bytes)| (path, bytes.len())).collect()
}

fn copy_of(repo: &TestRepo, name: &str) -> TestRepo {
    let copy = repo.at(repo.sibling(name));
    fs::remove_dir_all(&copy.root).ok();
    repo.run("cp", ["-R", ".", copy.root.to_str().unwrap()], b"").exits(0);
    copy
}

/// Has `interrupt` run each writer. Every file must then be the old one or the new one, and if
/// none is new, running the writer again must give what an undisturbed run gives.
fn assert_whole_after(mut interrupt: impl FnMut(&TestRepo, &str, std::time::Duration)) {
    let repo = project();
    for line in WRITERS {
        let (copy, old, started) = (copy_of(&repo, "copy"), lengths(&repo), Instant::now());
        let status = run(&repo, line).status;
        assert!(status < 2, "{line}");
        interrupt(&copy, line, started.elapsed());

        let (new, mut found) = (lengths(&repo), lengths(&copy));
        found.retain(|path, _| !path.to_string_lossy().contains(".forewarn-unfinished-"));
        for path in old.keys().chain(found.keys()) {
            let length = found.get(path);
            assert!(
                length == old.get(path) || length == new.get(path),
                "{line}: {}",
                path.display()
            );
        }
        if found == old {
            run(&copy, line).exits(status);
            assert_eq!(lengths(&copy), new, "{line}");
        }
    }
}

#[test]
fn a_writer_killed_at_any_moment_leaves_whole_files() {
    let mut random = fastrand::Rng::with_seed(9);
    assert_whole_after(|repo, line, duration| {
        let mut command = repo.command("forewarn");
        command.args(shell_words::split(line).unwrap()).stdout(Stdio::null()).stderr(Stdio::null());
        let mut writer = command.spawn().unwrap();
        std::thread::sleep(duration.mul_f64(random.f64()));
        writer.kill().unwrap();
        writer.wait().unwrap();
    });
}

#[test]
fn a_writer_killed_within_its_write_leaves_nothing_that_lasts() {
    assert_whole_after(|repo, line, _| {
        let script = format!("ulimit -c 0; ulimit -f 0; exec forewarn {line}");
        repo.run("sh", ["-c", &script], b"").exits(-1);
    });
}

#[test]
fn a_full_disk_is_reported_and_costs_nothing() {
    assert_whole_after(|repo, line, _| {
        let script = format!("trap '' XFSZ; ulimit -f 0; exec forewarn {line}");
        let refusal = repo.run("sh", ["-c", &script], b"").exits(2);
        assert!(refusal.to_string().contains("cannot write"), "{line}: {refusal}");
    });
}

#[test]
fn on_a_full_disk_a_hook_informs_and_never_refuses() {
    let (repo, _) = reversed();
    let call = serde_json::json!({"tool_name": "Write", "tool_input": {"file_path": LOGIN}});
    let payload = Agent::new(&repo).payload("PreToolUse", call);
    let script = "trap '' XFSZ; ulimit -f 0; exec forewarn-claude-code";
    let reply = repo.run("sh", ["-c", script], &payload).exits(0).stdout;
    assert!(reply.contains(NEW) && !reply.contains("permissionDecision"), "{reply}");
    Agent::new(&repo).edits(LOGIN).interrupts(NEW);
}

#[test]
fn a_hook_that_a_killed_install_moved_aside_runs_again_after_the_next() {
    let repo = project();
    repo.write(".git/hooks/pre-push", "#!/usr/bin/env -S echo mine\n");
    repo.run("chmod", ["+x", ".git/hooks/pre-push"], b"").exits(0);
    run(&repo, "init").exits(0);
    let killed = "ulimit -c 0; ulimit -f 0; exec forewarn install git";
    repo.run("sh", ["-c", killed], b"").exits(-1);

    run(&repo, "install git").exits(0);
    let hook = repo.run("git", ["hook", "run", "pre-push"], b"").exits(0);
    assert!(hook.stderr.contains("mine"), "{hook}");
}
