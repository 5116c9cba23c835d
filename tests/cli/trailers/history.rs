//! The memos never change an answer, and spare the walk.

use std::fs;

use super::{FLOATS, each, governing, import, log, say};
use crate::support::TestRepo;

fn plain_commits(repo: &TestRepo, count: usize) {
    import(repo, (0..count).map(|number| format!("Change {number}").into_bytes()));
}

#[test]
fn the_answer_is_the_same_with_and_without_memos() {
    let mut random = fastrand::Rng::with_seed(6);
    let repo = TestRepo::new();
    let mut commits = vec![say(&repo, FLOATS)];
    for step in 0..40 {
        let (earlier, slug) = (random.choice(&commits).unwrap().clone(), random.usize(..8));
        match random.usize(..8) {
            0 => plain_commits(&repo, 70),
            1 => drop(repo.git(["reset", "--quiet", "--hard", &earlier])),
            2 | 3 => drop(repo.git(["merge", "--quiet", "--no-ff", "--no-edit", &earlier])),
            4 => drop(say(&repo, &format!("End {step}\n\nResolves: r{slug}\nOutcome: refuted"))),
            5 => drop(say(&repo, &format!("Obey {step}\n\nHonors: r{slug}"))),
            _ => drop(say(&repo, &format!("Open {step}\n\nDecision: r{slug}\nWhy: {step}"))),
        }
        commits.push(repo.git(["rev-parse", "HEAD"]));

        let (cache, aside) = (repo.root.join(".git/forewarn"), repo.sibling("aside"));
        let answers = || (log(&repo), repo.forewarn(["list", "--all", "--json"]).stdout);
        let warm = answers();
        fs::rename(&cache, &aside).unwrap();
        assert_eq!(warm, answers(), "step {step}");
        fs::remove_dir_all(&cache).unwrap();
        fs::rename(&aside, &cache).unwrap();
    }
}

#[test]
fn old_commits_are_not_read_again() {
    let repo = TestRepo::new();
    let opener = say(&repo, FLOATS);
    plain_commits(&repo, 200);
    assert_eq!(governing(&repo, "billing"), ["float-prices"]);
    fs::remove_file(repo.root.join(".git/objects").join(&opener[..2]).join(&opener[2..])).unwrap();

    say(&repo, "One more\n\nDecision: next\nScope: billing/");
    assert_eq!(governing(&repo, "billing"), ["float-prices", "next"]);
    repo.git(["reset", "--quiet", "--hard", "HEAD~100"]);
    assert_eq!(governing(&repo, "billing"), ["float-prices"]);

    let honoring = say(&repo, "Obey\n\nHonors: float-prices");
    assert_eq!(each(&log(&repo)["records"][0]["events"], "commit"), [honoring]);
    repo.forewarn(["trail", "swarm"]).exits(0);
}

#[test]
fn an_amended_opener_is_forgotten() {
    let repo = TestRepo::new();
    repo.commit("README", "");
    say(&repo, FLOATS);
    assert_eq!(each(&log(&repo)["records"], "id"), ["float-prices"]);
    repo.git(["commit", "--quiet", "--amend", "--allow-empty", "-m", "New\n\nDecision: other"]);
    assert_eq!(each(&log(&repo)["records"], "id"), ["other"]);
}

#[test]
fn a_repository_with_longer_hashes_is_read_alike() {
    let repo = TestRepo::initialised_with(&["--initial-branch=main", "--object-format=sha256"]);
    say(&repo, FLOATS);
    plain_commits(&repo, 100);
    assert_eq!(governing(&repo, "billing"), ["float-prices"]);
}
