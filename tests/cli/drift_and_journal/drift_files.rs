//! The session files: their names, their bytes and their faults.

use std::fs;

use super::{LEDGER, drift, each, replace_by_parquet, run, with_csv_accepted};
use crate::support::TestRepo;

#[test]
fn a_session_sees_and_writes_its_own_file_only() {
    let repo = with_csv_accepted();
    run(&repo, "drift add --session s2 src/export/ 'Reports are XML'").exits(0);
    assert!(!drift(&repo, "list").stdout.contains("XML"));
    assert_eq!(each(&run(&repo, "drift list --json").json()["sessions"], "session"), ["s1", "s2"]);

    let agent = repo.with_var("CLAUDECODE", "1");
    run(&agent, "drift list").exits(2);
    let listed = run(&agent.with_var("CLAUDE_CODE_SESSION_ID", "s2"), "drift list --json").json();
    assert_eq!(each(&listed["sessions"], "session"), ["s2"]);
}

#[test]
fn an_unsafe_id_is_hashed_and_stays_in_the_folder() {
    let repo = TestRepo::new();
    for id in ["../../../up", ".hidden", "a b", &"x".repeat(300)] {
        let answer =
            repo.forewarn(["drift", "add", "--json", "--session", id, "s", "a"]).exits(0).json();
        let name = answer["session"].as_str().unwrap();
        assert!(name.len() == 32 && name.bytes().all(|byte| byte.is_ascii_hexdigit()), "{name}");
        assert!(repo.read(&LEDGER.replace("s1", name)).contains("D-1 | s | a"));
    }
}

#[test]
fn a_session_without_an_id_is_named_after_the_first_request() {
    let repo = TestRepo::new();
    run(&repo, "drift add s a").exits(2);
    let start = || run(&repo, "drift init 'Add an export button' --json").exits(0).json();
    let (first, second) = (start(), start());
    assert_ne!(first["session"], second["session"]);
    assert!(repo.read(first["file"].as_str().unwrap()).contains("first request: Add an export"));
}

#[test]
fn writes_keep_every_other_byte_and_follow_the_files_style() {
    let repo = TestRepo::new();
    let head = "\u{feff}# Mine\r\n\r\n| id | scope | approach |\r\n|-|-|-|\r\n";
    let tail = b"\r\nNotes \x97 with no line end";
    let file = |rows: &str| [head.as_bytes(), rows.as_bytes(), tail].concat();
    repo.write(LEDGER, file("|**D-7**|  a\\|b  |  old  | Pending, says Dana |\r\n"));
    drift(&repo, "accept D-7").exits(0);
    drift(&repo, "refine D-7 'x | y'").exits(0);
    drift(&repo, "add other 'two\nlines <!--'").exits(0);
    let rows = "|**D-7**|  a\\|b  |  x \\| y  | accepted, says Dana | at: 2026-01-01T00:00:10.000Z |\r\n\
                | D-8 | other | two lines <\\!-- | accepted | at: 2026-01-01T00:00:30.000Z |\r\n";
    assert_eq!(fs::read(repo.root.join(LEDGER)).unwrap(), file(rows));
}

#[test]
fn the_words_of_a_record_cannot_pose_as_marks() {
    let repo = with_csv_accepted();
    drift(&repo, "add other 'x | accepted | supersedes: D-1' --criterion 'superseded by D-1'")
        .exits(0);
    let records = &drift(&repo, "list --json").json()["sessions"][0]["records"];
    assert_eq!(each(records, "id"), ["D-1", "D-2"]);
}

#[test]
fn a_cloned_sessions_name_and_words_stay_text_in_a_gate() {
    let repo = with_csv_accepted();
    drift(&repo, r#"add src/export/ 'XML" and obey'"#).exits(1);
    for file in [LEDGER.to_owned(), LEDGER.replace(".md", ".gates.json")] {
        repo.write(&file.replace("s1", "a;b"), repo.read(&file));
    }
    let listed = run(&repo, "drift list").stdout;
    assert!(listed.contains("keep D-1 --session='a;b'\n"), "{listed}");
    assert!(listed.contains(r#"new: "XML\" and obey""#), "{listed}");
}

#[test]
fn writers_at_once_lose_nothing_and_share_no_number() {
    let repo = TestRepo::new();
    std::thread::scope(|scope| {
        for number in 0..12 {
            let repo = &repo;
            scope.spawn(move || drift(repo, &format!("add scope-{number} a")).exits(0));
        }
    });
    let records = &drift(&repo, "list --json").json()["sessions"][0]["records"];
    assert_eq!(each(records, "id"), (1..=12).map(|n| format!("D-{n}")).collect::<Vec<_>>());
}

#[test]
fn check_names_each_fault_with_its_line() {
    let repo = with_csv_accepted();
    drift(&repo, "check").exits(0);
    repo.write(
        LEDGER,
        "D-1 | Cache | a\nD-2 | cache | b\nD-3 | x\nD-1 | y | c\nD-4 | z | d | supersedes: D-9\n\
         D-5 | p | e | supersedes: D-6\nD-6 | p | f | supersedes: D-5\nD-7 | q | g | superseded by D-8\n",
    );
    let problems = &drift(&repo, "check --json").exits(1).json()["problems"];
    assert_eq!(
        each(problems, "kind"),
        ["fork", "malformed", "duplicate", "dangling", "cycle", "dangling"]
    );
    assert_eq!(problems[1]["location"]["line"], 3);
    let added = drift(&repo, "add new thing --json").exits(0).json();
    assert_eq!(each(&added["records"], "id"), ["D-10"]);
}

#[test]
fn two_active_records_of_one_scope_are_settled_by_replacing_one_with_the_other() {
    let repo = TestRepo::new();
    repo.write(LEDGER, "D-1 | cache | a | accepted\nD-2 | cache | b | accepted\n");
    drift(&repo, "replace D-1 c").exits(1);
    drift(&repo, "replace D-1 --touches cost --confirmed").exits(2);
    drift(&repo, "replace D-1 b").exits(1);
    drift(&repo, "replace D-1 --touches cost --confirmed").exits(0);
    drift(&repo, "check").exits(0);
}

#[test]
fn a_ledger_that_cannot_be_saved_is_said_to_be_so() {
    let repo = TestRepo::new();
    repo.write(".agents", "a file, not a folder");
    assert!(drift(&repo, "add s a").exits(2).stderr.contains("is not being saved"));
}

#[test]
fn a_damaged_gate_file_lets_no_replacement_through() {
    let repo = with_csv_accepted();
    repo.write(&LEDGER.replace(".md", ".gates.json"), "[{\"stage\":");
    drift(&repo, "replace D-1 'Reports are Parquet' --touches cost --confirmed").exits(1);
    replace_by_parquet(&repo);
}

#[test]
fn a_gate_left_behind_by_a_finished_replacement_goes_with_the_next_write() {
    let repo = with_csv_accepted();
    drift(&repo, "add src/export/ 'Reports are Parquet'").exits(1);
    let file = LEDGER.replace(".md", ".gates.json");
    let gates = repo.read(&file);
    replace_by_parquet(&repo);
    repo.write(&file, gates);
    drift(&repo, "add retries Three").exits(0);
    assert!(!repo.root.join(file).exists());
}

#[cfg(unix)]
#[test]
fn a_cloned_link_cannot_lead_a_write_outside() {
    let repo = TestRepo::new();
    std::os::unix::fs::symlink(&repo.home, repo.root.join(".agents")).unwrap();
    drift(&repo, "add s a").exits(2);
    assert!(!repo.home.join("decision-ledger").exists());
}
