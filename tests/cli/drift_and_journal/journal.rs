//! Writing the log and reading it back.

use std::fs;

use super::{LOG, each, entry, log_of, run};
use crate::support::TestRepo;

fn with_three_runs() -> TestRepo {
    let repo = TestRepo::new();
    repo.write("src/thumbs/cache.rs", "fn by_hash() {}\n");
    let long = format!(
        "[!DECISION] Key by hash{}\n\n[!REALIZATION] Renames are common",
        ", not path".repeat(9)
    );
    let entries = [
        entry("2025-06-11 — thumbs", "src/thumbs/, the gallery", "cached | fast", &long),
        entry("2025-06-12 - look", "Docs", "Silence: all fine", ""),
        entry("2025-06-13 — docs", "docs", "reworded", "[!REVERSAL] Dropped the thumbs plan"),
    ];
    repo.commit(LOG, &log_of(&entries));
    repo.commit_all("Start");
    repo
}

#[test]
fn new_creates_the_log_and_appends_a_stub() {
    let repo = TestRepo::new();
    assert!(run(&repo, "journal summary").exits(2).stderr.contains("journal init"));
    insta::assert_snapshot!(run(&repo, "journal new --slug first --target src/"), @r"
    Appended 2026-01-01 — first to trail/log.md, lines 7-34.
    Fill in its 9 TODOs, then run `forewarn journal history --write`.
    [exit 0]
    ");
    let log = repo.read(LOG);
    assert_eq!((log.lines().nth(6), log.lines().count()), (Some("## 2026-01-01 — first"), 34));
    assert!(log.contains("- skill: improve\n") && log.contains("[!DECISION] TODO\n"));
    assert_eq!(each(&run(&repo, "list --all --json").json()["decisions"], "id"), [""; 0]);
}

#[test]
fn the_date_is_the_local_one_unless_a_time_zone_ahead_wrote_last() {
    let repo = TestRepo::new().with_var("TZ", "EST5");
    assert_eq!(run(&repo, "journal new --slug a --json").json()["entry"]["date"], "2025-12-31");
    repo.write(LOG, entry("2026-01-01 — ahead", "t", "o", ""));
    assert_eq!(run(&repo, "journal new --slug b --json").json()["entry"]["date"], "2026-01-01");
}

#[test]
fn appending_leaves_earlier_bytes_alone() {
    let repo = TestRepo::new();
    let old = b"\xef\xbb\xbf# Log\r\n\r\n## 2025-01-01 \x97 old\r\nno line end";
    repo.write(LOG, old);
    let answer = run(&repo, "journal new --slug new --json").exits(0).json();
    let new = fs::read(repo.root.join(LOG)).unwrap();
    assert!(
        new.strip_prefix(old).unwrap().starts_with("\r\n\r\n## 2026-01-01 — new\r\n".as_bytes())
    );
    assert_eq!(answer["entry"]["first_line"], 6);
    assert_eq!(each(&run(&repo, "journal history --json").json()["runs"], "slug"), ["old", "new"]);
}

#[test]
fn text_cannot_forge_or_hide_an_entry() {
    let repo = TestRepo::new();
    let text = "a\n## 2026-01-01 — forged\n```\n<!--";
    repo.forewarn(["journal", "new", "--slug", text, "--examination", text, "--decision", text])
        .exits(0);
    let history = run(&repo, "journal history --json");
    assert_eq!(history.stderr, "");
    assert_eq!(history.json()["totals"]["runs"], 1);
    assert_eq!(each(&history.json()["runs"][0]["markers"], "kind"), ["decision"]);
}

#[test]
fn writers_at_once_lose_no_entry() {
    let repo = TestRepo::new();
    repo.write("trail/history.md", "");
    std::thread::scope(|scope| {
        for number in 0..12 {
            let repo = &repo;
            scope.spawn(move || run(repo, &format!("journal new --slug s{number}")).exits(0));
        }
    });
    assert_eq!(repo.read(LOG).matches("# Trail log").count(), 1);
    assert!(repo.read("trail/history.md").ends_with("12 runs: 12 with changes, 0 silences\n"));
}

#[test]
fn the_newest_name_wins_and_trail_root_moves_the_search() {
    let repo = TestRepo::new();
    let slugs = |repo: &TestRepo| each(&run(repo, "journal history --json").json()["runs"], "slug");
    for name in [LOG, ".trail/log.md", ".trail/audit-trail.md"] {
        repo.write(name, entry(&format!("2025-01-01 — {name}"), "t", "o", ""));
        assert_eq!(slugs(&repo.in_folder("trail")), [name]);
    }
    repo.write("app/trail/log.md", entry("2025-01-01 — app", "t", "o", "[!DECISION] Moved"));
    for root in ["app".into(), repo.root.join("app")] {
        let moved = repo.with_var("TRAIL_ROOT", root);
        assert_eq!(slugs(&moved), ["app"]);
        assert_eq!(each(&run(&moved, "list --json").json()["decisions"], "text"), ["Moved"]);
    }
    assert_eq!(slugs(&TestRepo::new().with_var("TRAIL_ROOT", repo.root.join("app"))), ["app"]);
}

#[test]
fn history_shows_runs_silences_and_cut_markers() {
    let repo = with_three_runs();
    insta::assert_snapshot!(run(&repo, "journal history"), @r"
    ▸ Run 1  2025-06-11  thumbs
        outcome: cached | fast
        decided: Key by hash, not path, not path, not path, not path, not path, not path, not pa…
    · Run 2  2025-06-12  look
        outcome: Silence: all fine
    ▸ Run 3  2025-06-13  docs
        outcome: reworded
        REVERSAL: Dropped the thumbs plan

    3 runs: 2 with changes, 1 silence
    [exit 0]
    ");
    assert!(run(&repo, "journal history --target DOC").stdout.starts_with("· Run 1 "));
    assert!(run(&repo, "journal history --target nothing").exits(0).stdout.starts_with("No entry"));
}

#[test]
fn a_filter_never_shortens_the_written_history() {
    let repo = with_three_runs();
    run(&repo, "journal history --write --target docs").exits(0);
    let history = repo.read("trail/history.md");
    assert!(history.contains("| 2025-06-11 | thumbs | cached \\| fast |"), "{history}");
    assert_eq!(history.matches("not path").count(), 9);
}

#[test]
fn a_persons_own_file_is_never_overwritten_by_a_report() {
    let repo = with_three_runs();
    let notes = "# Lessons\n\nGenerated code is slow to review. Do not edit it.\n";
    repo.write("trail/learning.md", notes);
    run(&repo, "journal learning --write").exits(2);
    run(&repo, "journal new --slug a").exits(0);
    assert_eq!(repo.read("trail/learning.md"), notes);
}

#[test]
fn summary_prints_the_last_entry_cut_at_eighty_lines() {
    let repo = TestRepo::new();
    run(&repo, "journal init").exits(0);
    assert!(run(&repo, "journal summary").exits(0).stdout.contains("no entries"));
    repo.write(LOG, format!("## 2025-01-01 — a\n## 2024-01-01 — b\n{}", "line\n".repeat(89)));
    let summary = run(&repo, "journal summary").stdout;
    assert!(summary.starts_with("## 2024-01-01 — b\n"));
    assert!(summary.ends_with("line\n... 10 more lines, from trail/log.md:82\n"), "{summary}");
}

#[test]
fn markers_are_searched_across_the_log_and_the_transcripts() {
    let repo = with_three_runs();
    repo.write("trail/sessions/a.md", "# A\n\n- [!REVERSAL] The THUMBS were too big\n");
    insta::assert_snapshot!(run(&repo, "journal markers thumbs --kind reversal"), @r"
    trail/log.md:38: [!REVERSAL] Dropped the thumbs plan (2025-06-13/docs#reversal-1)
    trail/sessions/a.md:3: [!REVERSAL] The THUMBS were too big
    [exit 0]
    ");
    assert!(run(&repo, "journal learning").stdout.ends_with("1 realization, 1 reversal\n"));
}

#[test]
fn decisions_govern_their_target_and_only_a_quoted_id_reverses_one() {
    let repo = with_three_runs();
    let decisions = run(&repo, "list --all --json").json()["decisions"].clone();
    let mut statuses = each(&decisions, "status");
    statuses.sort();
    assert_eq!(statuses, ["active", "note", "note"]);
    let governing = run(&repo, "governing src/thumbs/cache.rs --json").json();
    assert_eq!(each(&governing["decisions"], "id"), ["2025-06-11/thumbs#1"]);

    run(&repo, "journal new --slug near --reversal 'Undoes 2025-06-11/thumbs#12'").exits(0);
    assert_eq!(repo.flagged(), [""; 0]);
    repo.commit_all("Miss");
    run(&repo, "journal new --slug hit --reversal 'Key by path (was `2025-06-11/thumbs#1`).'")
        .exits(0);
    repo.commit_all("Hit");
    assert_eq!(repo.flagged(), ["src/thumbs/cache.rs"]);
}
