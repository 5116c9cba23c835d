//! Whatever happens to a cache, the answer is the one that no cache gives.

use std::fs::{self, File};
use std::path::PathBuf;

use forewarn_core::RepoPath;

use super::*;

fn warmed() -> TestRepo {
    let (repo, jwt) = governed();
    reverse_and_commit(&repo, &jwt);
    for number in 0..15 {
        repo.commit(LOGIN, &format!("login(cookie, {number})\n"));
    }
    answers(&repo);
    repo
}

fn cache(repo: &TestRepo) -> PathBuf {
    repo.root.join(".git/forewarn/cache")
}

fn cache_files(repo: &TestRepo) -> Vec<PathBuf> {
    fs::read_dir(cache(repo)).unwrap().map(|entry| entry.unwrap().path()).collect()
}

fn answers(repo: &TestRepo) -> [String; 3] {
    let path_status = repo.checkout().path_status(&RepoPath::new(SESSION)).unwrap();
    let decisions = serde_json::to_string(&repo.checkout().decision_set().unwrap().decisions);
    [
        serde_json::to_string(&repo.report()).unwrap(),
        decisions.unwrap(),
        serde_json::to_string(&path_status).unwrap(),
    ]
}

#[track_caller]
fn assert_same_as_uncached(repo: &TestRepo) {
    let cached = answers(repo);
    fs::remove_dir_all(cache(repo)).unwrap();
    assert_eq!(cached, answers(repo));
}

#[test]
fn a_damaged_memo_is_a_miss() {
    let repo = warmed();
    let expected = answers(&repo);
    let damages: [fn(&mut Vec<u8>); 4] = [
        Vec::clear,
        |bytes| bytes.truncate(bytes.len() / 2),
        |bytes| bytes.extend(b"more"),
        |bytes| *bytes.last_mut().unwrap() ^= 1,
    ];
    assert!(cache_files(&repo).iter().any(|file| file.ends_with("history-0")));
    for damage in damages {
        for file in cache_files(&repo) {
            let mut bytes = fs::read(&file).unwrap();
            damage(&mut bytes);
            fs::write(file, bytes).unwrap();
        }
        assert_eq!(answers(&repo), expected);
    }
}

#[test]
fn a_memo_in_anothers_slot_is_a_miss() {
    let repo = warmed();
    let files = cache_files(&repo);
    for pair in files.windows(2).rev() {
        fs::copy(&pair[0], &pair[1]).unwrap();
    }
    assert_same_as_uncached(&repo);
}

#[test]
fn a_cache_that_cannot_be_written_changes_nothing() {
    let repo = warmed();
    let expected = answers(&repo);
    // Permissions do not bind root, but a file in the folder's place does.
    fs::remove_dir_all(repo.root.join(".git/forewarn")).unwrap();
    repo.write(".git/forewarn", "");
    assert_eq!(answers(&repo), expected);
}

#[test]
fn racing_writers_all_get_the_answer() {
    let repo = warmed();
    fs::remove_dir_all(cache(&repo)).unwrap();
    std::thread::scope(|scope| {
        for _ in 0..16 {
            scope.spawn(|| assert_eq!(repo.flagged(), [SESSION]));
        }
    });
    assert_same_as_uncached(&repo);
}

#[test]
fn rewritten_history_is_judged_afresh() {
    let repo = warmed();
    repo.git(["reset", "--quiet", "--hard", "HEAD~15"]);
    repo.commit(SESSION, "session(cookie)\n");
    repo.git(["reflog", "expire", "--expire=now", "--all"]);
    repo.git(["gc", "--quiet", "--prune=now"]);
    assert_eq!(repo.flagged(), [LOGIN]);
    assert_same_as_uncached(&repo);
}

#[test]
fn a_ledger_changed_at_the_same_time_and_size_is_read_again() {
    let repo = warmed();
    let file = repo.root.join(LEDGER);
    // Once a stat is trusted, and once while it is not.
    std::thread::sleep(std::time::Duration::from_millis(2100));
    for (old, new) in [("cookies", "tickets"), ("tickets", "secrets")] {
        answers(&repo);
        let modified = fs::metadata(&file).unwrap().modified().unwrap();
        repo.write(LEDGER, repo.read(LEDGER).replace(old, new));
        File::options().write(true).open(&file).unwrap().set_modified(modified).unwrap();
        assert!(answers(&repo).iter().all(|answer| answer.contains(new)));
    }
}

#[test]
fn new_commits_replace_memos_and_add_none() {
    let repo = warmed();
    let count = |kind: &str| {
        let is_kind =
            |file: &&PathBuf| file.file_name().unwrap().to_str().unwrap().starts_with(kind);
        cache_files(&repo).iter().filter(is_kind).count()
    };
    let counts =
        || ["ruling", "report", "history", "holdings", "steps", "book", "inputs"].map(count);
    let before = counts();
    for number in 0..3 {
        repo.commit("README.md", &format!("Version {number}\n"));
        answers(&repo);
    }
    assert_eq!(counts(), before);
}

#[test]
fn a_missed_deadline_still_names_what_governs_and_is_not_remembered() {
    let repo = warmed();
    fs::remove_dir_all(cache(&repo)).unwrap();
    let verdict = |checkout: &forewarn_core::Checkout| {
        let path_status = checkout.path_status(&RepoPath::new(SESSION)).unwrap();
        assert_eq!(path_status.governing[0].text, "Sessions use cookies");
        path_status.reversed[0].verdict
    };
    let late = repo.checkout().viewed(forewarn_core::View::HOOK).unwrap();
    late.repo().set_deadline(std::time::Instant::now());
    assert_eq!(verdict(&late), forewarn_core::staleness::Verdict::CannotTell);
    let patient = repo.checkout().viewed(forewarn_core::View::HOOK).unwrap();
    assert_eq!(verdict(&patient), forewarn_core::staleness::Verdict::Flagged);
}
