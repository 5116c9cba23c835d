//! Verification, transcripts and the commit hook.

use super::{LOG, each, entry, log_of, run};
use crate::support::TestRepo;

fn faults(repo: &TestRepo) -> Vec<String> {
    each(&run(repo, "journal verify --json").json()["problems"], "message")
}

fn two_entries() -> String {
    log_of(&[
        entry("2025-01-01 — a", "t", "first", "[!DECISION] One"),
        entry("2025-01-02 — b", "t", "second", "[!REALIZATION] Two"),
    ])
}

#[test]
fn verify_lists_every_fault() {
    let repo = TestRepo::new();
    assert_eq!(faults(&repo), ["there is no log"]);
    run(&repo, "journal init").exits(0);
    assert_eq!(faults(&repo), ["it has no entry"]);
    let faulty = b"## 2024-01-01 \x97 c\n- target: t\n- agent: TODO\n- outcome: o\n\
                   - session-file: trail/sessions/gone.md\n### 2024-01-02 - d\n## 2024-01-03 e\n";
    repo.write(LOG, [two_entries().as_bytes(), faulty].concat());
    repo.write("trail/sessions/x.md", "**Fidelity:** verbatim-structural\n");
    insta::assert_debug_snapshot!(faults(&repo), @r#"
    [
        "this line is not valid UTF-8, or holds U+FFFD",
        "the date goes back from 2025-01-02 to 2024-01-01",
        "2024-01-01/c has no skill",
        "a TODO is left",
        "its session-file, trail/sessions/gone.md, is not there",
        "this heading starts no entry",
        "this heading starts no entry",
        "its fidelity, \"verbatim-structural\", is unknown",
    ]
    "#);
    run(&repo, "journal verify").exits(1);
}

#[test]
fn generated_files_are_compared_by_content() {
    let repo = TestRepo::new();
    repo.write(LOG, two_entries());
    run(&repo, "journal history --write").exits(0);
    run(&repo, "journal learning --write").exits(0);
    repo.write(LOG, two_entries().replace('\n', "\r\n"));
    run(&repo, "journal verify").exits(0);
    repo.write(LOG, two_entries() + "\n[!REVERSAL] Three ends nothing\n");
    assert_eq!(faults(&repo), ["it does not match the log"; 2]);
}

#[test]
fn another_tools_history_passes_until_it_lags() {
    let repo = TestRepo::new();
    repo.write(LOG, two_entries());
    let lagging =
        "Auto-generated from `log.md`.\n\n| # | Date | Slug |\n|-|-|-|\n| ▸ 1 | 2025-01-01 | a |\n";
    repo.write("trail/history.md", lagging);
    assert_eq!(faults(&repo), ["it does not match the log"]);
    repo.write("trail/history.md", format!("{lagging}| ▸ 2 | 2025-01-02 | b |\n"));
    run(&repo, "journal verify").exits(0);
}

#[test]
fn committed_entries_may_not_change_but_the_last_may_grow() {
    let repo = TestRepo::new();
    let base = repo.commit(LOG, &two_entries().replace("second", "TODO"));
    repo.write(LOG, two_entries() + "\nMore.\n");
    run(&repo, "journal verify").exits(0);
    repo.write(LOG, two_entries().replace("2025-01-01 — a", "2025-01-01 — z"));
    assert_eq!(faults(&repo), ["the committed entry 2025-01-01/a is gone"]);
    repo.write(LOG, two_entries().replace("One", "Uno"));
    assert_eq!(faults(&repo), ["2025-01-01/a was changed after it was committed"]);
    repo.commit_all("Rewrite");
    run(&repo, "journal verify").exits(0);
    run(&repo, &format!("journal verify --against {base}")).exits(1);
}

#[test]
fn a_transcript_is_linked_with_its_fidelity_and_labelled_if_self_written() {
    for (options, is_labelled) in
        [("mixed", true), ("verbatim", false), ("reconstructed --author Dana", false)]
    {
        let repo = TestRepo::new();
        repo.write(LOG, entry("2025-01-01 — ../a: b", "t", "o", ""));
        repo.write("export.txt", "What was said\n");
        let attach = || run(&repo, &format!("journal attach export.txt --fidelity {options}"));
        attach().exits(0);
        attach().exits(2);
        let listed = &run(&repo, "journal transcripts --json").json()["transcripts"][0];
        assert_eq!(listed["file"], "trail/sessions/2025-01-01-a-b.md");
        assert_eq!(listed["entries"][0], "2025-01-01/../a: b");
        assert_eq!(listed["is_self_written"], is_labelled);
        assert!(options.starts_with(listed["fidelity"].as_str().unwrap()));
        run(&repo, "journal verify").exits(0);
    }
}

#[test]
fn a_committed_entry_takes_no_transcript() {
    let repo = TestRepo::new();
    repo.commit(LOG, &two_entries());
    let attach = repo.run("forewarn", ["journal", "attach", "-", "--fidelity", "mixed"], b"text");
    assert!(attach.exits(2).stderr.contains("append-only"));
    assert_eq!(repo.git(["status", "--porcelain"]), "");
}

#[test]
fn a_transcript_too_long_to_read_back_is_refused_whole() {
    let repo = TestRepo::new();
    repo.write(LOG, two_entries());
    repo.write("export.txt", "x\n".repeat(600_000));
    assert!(
        run(&repo, "journal attach export.txt --fidelity mixed").exits(2).stderr.contains("limit")
    );
    run(&repo, "journal verify").exits(0);
}

#[test]
fn a_log_that_links_to_itself_is_no_transcript() {
    let repo = TestRepo::new();
    repo.write(
        LOG,
        entry("2025-01-01 — a", "t\n- session-file: trail/log.md", "o", "[!DECISION] One"),
    );
    assert_eq!(each(&run(&repo, "journal markers --json").json()["markers"], "text"), ["One"]);
    run(&repo, "journal verify").exits(0);
}

#[test]
fn a_session_file_outside_the_repository_is_never_read() {
    let repo = TestRepo::new();
    std::fs::write(repo.home.join("x.md"), "[!DECISION] Secret\n").unwrap();
    repo.write(LOG, entry("2025-01-01 — a", "t\n- session-file: ../home/x.md", "o", ""));
    assert_eq!(run(&repo, "journal markers").stdout, "No marker matches.\n");
    assert_eq!(faults(&repo).len(), 1);
}

#[test]
fn the_commit_hook_wants_the_log_staged_with_watched_files() {
    let repo = TestRepo::new();
    repo.write("src/a.rs", "1\n");
    repo.write(".trailstone/forewarn.yml", "journal_paths: [/src/]\n");
    run(&repo, "journal init --hook").exits(0);
    repo.commit_all("Start");
    repo.commit("README.md", "Not watched\n");

    let commit = || repo.run("git", ["commit", "--all", "-m", "Change"], b"");
    repo.write("src/a.rs", "2\n");
    assert!(commit().exits(1).stderr.contains("src/a.rs"));
    run(&repo, "journal new --slug two").exits(0);
    repo.run("git", ["commit", "-m", "Only the code", "src/a.rs"], b"").exits(1);
    commit().exits(0);

    run(&repo, "journal hook uninstall").exits(0);
    repo.write("src/a.rs", "3\n");
    commit().exits(0);
}

#[test]
fn a_reversal_without_an_id_suspends_what_it_may_mean_until_it_is_answered() {
    let first = "[!DECISION] Cache thumbnails in Redis\n\n[!DECISION] Log as JSON";
    let second = "[!DECISION] Keep them on disk\n\n[!REVERSAL] Dropped Redis: it was slow";
    let in_force = |repo: &TestRepo| {
        let mut ids = each(&run(repo, "governing src/a.rs --json").json()["decisions"], "id");
        ids.sort();
        ids.iter().map(|id| &id[11..]).collect::<Vec<_>>().join(" ")
    };
    for (answer, expected) in [
        ("Disk, not 2025-01-01/a#1", "a#2 b#1 c#reversal-1"),
        ("2025-01-02/b#reversal-1 was of a mere plan", "a#1 a#2 b#1"),
    ] {
        let repo = TestRepo::new();
        repo.commit("src/a.rs", "a");
        let mut entries = vec![
            entry("2025-01-01 — a", "src/", "x", first),
            entry("2025-01-02 — b", "src/a.rs", "x", second),
        ];
        repo.commit(LOG, &log_of(&entries));
        assert_eq!(in_force(&repo), "a#2 b#1");
        assert_eq!(repo.flagged(), [""; 0]);
        let [question] = &faults(&repo)[..] else { panic!("{:?}", faults(&repo)) };
        assert!(question.contains("2025-01-01/a#1") && !question.contains("a#2"), "{question}");

        entries.push(entry("2025-01-03 — c", "src/", "x", &format!("[!REVERSAL] {answer}")));
        repo.commit(LOG, &log_of(&entries));
        assert_eq!((in_force(&repo).as_str(), faults(&repo).len()), (expected, 0));
    }
}

#[test]
fn a_new_entry_is_asked_which_decision_its_reversal_ends() {
    let repo = TestRepo::new();
    run(&repo, "journal new --slug a --target src --decision 'Use Redis'").exits(0);
    let asked = |text: &str| {
        let line = format!("journal new --slug b --target src --decision Disk --reversal '{text}'");
        run(&repo, &line).exits(0).stdout
    };
    assert!(asked("That was a mistake").contains("2026-01-01/a#1 \"Use Redis\""));
    assert!(!asked("A plan fell through; this ends nothing").contains("which decision"));
}
