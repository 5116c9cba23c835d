//! Many writers at once, and writers that are killed.

use std::process::{Child, Stdio};
use std::time::Instant;

use forewarn_core::Source;
use forewarn_core::ledger;

use super::*;

fn start(repo: &TestRepo, args: &[&str]) -> Child {
    repo.command("forewarn").args(args).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

fn successes(children: Vec<Child>) -> usize {
    children
        .into_iter()
        .map(|mut child| child.wait().unwrap())
        .filter(std::process::ExitStatus::success)
        .count()
}

#[test]
fn writers_at_once_lose_no_row_and_no_ratification() {
    let repo = project();
    let proposals: Vec<String> =
        (0..10).map(|_| repo.record(&["decide", "Maybe", "--proposed"])).collect();

    let mut writers = Vec::new();
    for number in 0..50 {
        writers.push(start(&repo, &["decide", &format!("Rule {number}"), "--scope", LOGIN]));
        writers.extend(proposals.get(number).map(|id| start(&repo, &["ratify", id])));
        let secret = format!("Secret {number}");
        writers.extend((number < 4).then(|| start(&repo, &["decide", &secret, "--private"])));
    }

    assert_eq!(successes(writers), 64);
    assert_eq!(decisions(&repo).iter().filter(|one| one["status"] == "active").count(), 64);
}

#[test]
fn of_several_reversals_at_once_one_wins() {
    let repo = project();
    let old = repo.decide("Old", LOGIN);

    let writers = (0..8).map(|number| start(&repo, &["reverse", &old, &format!("New {number}")]));

    assert_eq!(successes(writers.collect()), 1);
    assert_eq!(decisions(&repo).len(), 2);
}

#[test]
fn a_killed_writer_leaves_the_old_ledger_or_the_new() {
    let repo = project();
    let filler = format!("# {}\n", "x".repeat(1000)).repeat(500);
    let before = format!(
        "{filler}- id: d_1\n  decision: Rule\n  status: proposed\n- id: d_2\n  decision: Old\n"
    );
    let mut random = fastrand::Rng::with_seed(1);
    let commands: [&[&str]; 5] = [
        &["decide", "New"],
        &["ratify", "d_1"],
        &["reverse", "d_2", "New"],
        &["validate", "d_2"],
        &["goal", "Aim"],
    ];
    for args in commands {
        repo.write(LEDGER, &before);
        let started = Instant::now();
        repo.forewarn(args).exits(0);
        let (duration, finished_length) = (started.elapsed(), repo.read(LEDGER).len());

        for _ in 0..8 {
            repo.write(LEDGER, &before);
            let mut writer = start(&repo, args);
            std::thread::sleep(duration.mul_f64(random.f64()));
            writer.kill().unwrap();
            writer.wait().unwrap();

            let after = repo.read(LEDGER);
            assert!(after == before || after.len() == finished_length, "{args:?}");
            assert_eq!(ledger::parse(after.as_bytes(), Source::Ledger, LEDGER).problems, []);
        }
    }

    repo.write(".trailstone/.forewarn-unfinished-Ab12Cd", "half a ledger");
    repo.decide("Afterwards", LOGIN);
    assert_eq!(repo.git(["status", "--porcelain"]), format!("M {LEDGER}"));
}

#[cfg(unix)]
#[test]
fn a_write_that_runs_out_of_space_keeps_the_old_ledger() {
    let repo = project();
    let before = format!("# {}\n- id: d_1\n  decision: Rule\n", "x".repeat(8000));
    repo.write(LEDGER, &before);

    let run = repo.run("sh", ["-c", "trap '' XFSZ; ulimit -f 4; exec forewarn decide New"], b"");

    refused(run, &["cannot write", "free space"]);
    assert_eq!(repo.read(LEDGER), before);
}

#[test]
fn a_merge_at_the_same_moment_loses_no_row_unless_a_command_says_so() {
    let repo = project();
    let filler = (0..200).map(|number| format!("- id: d_{number}\n  decision: Old rule\n"));
    let base = repo.commit(LEDGER, &filler.collect::<String>());
    let theirs = repo.commit(LEDGER, &(repo.read(LEDGER) + "- id: d_a\n  decision: Theirs\n"));
    let started = Instant::now();
    repo.forewarn(["decide", "Ours"]).exits(0);
    let (duration, mut random) = (started.elapsed(), fastrand::Rng::with_seed(5));
    for _ in 0..25 {
        repo.git(["reset", "--quiet", "--hard", &base]);
        let writer = start(&repo, &["decide", "Ours"]);
        std::thread::sleep(duration.mul_f64(random.f64()));
        let merge = repo.run("git", ["merge", "--ff-only", &theirs], b"");

        let (is_recorded, text) = (successes(vec![writer]) == 1, repo.read(LEDGER));
        assert_eq!(
            (text.contains("Ours"), text.contains("Theirs")),
            (is_recorded, merge.status == 0)
        );
    }
}

#[test]
fn a_write_waits_for_a_checkout_that_is_under_way() {
    let repo = project();
    let lock = repo.root.join(".git/index.lock");
    std::fs::write(&lock, "").unwrap();
    let writer = start(&repo, &["decide", "Ours"]);
    std::thread::sleep(std::time::Duration::from_millis(300));
    // As a checkout does it.
    std::fs::remove_file(repo.root.join(LEDGER)).unwrap();
    repo.write(LEDGER, "- id: d_a\n  decision: Theirs\n");
    std::fs::remove_file(lock).unwrap();

    assert_eq!(successes(vec![writer]), 1);
    assert_eq!(each(&decisions(&repo).into(), "text"), ["Theirs", "Ours"]);
}
