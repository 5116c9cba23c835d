use super::{FILE, at_once, memory};
use crate::adr::claude_writes;
use crate::support::TestRepo;

const FIRST: &str = "docs/sessions/SES-2026-01-01-001.md";
const RECAP: &str = "docs/sessions/SES-2026-01-01-recap.md";
const ROLLUP: &str = "docs/sessions/SES-2026-01-rollup.md";

fn on(repo: &TestRepo, day: &str) -> TestRepo {
    repo.with_var("FOREWARN_NOW", format!("{day}T12:00:00Z"))
}

fn files(repo: &TestRepo) -> Vec<String> {
    let listing = std::fs::read_dir(repo.root.join("docs/sessions")).unwrap();
    let mut names: Vec<_> =
        listing.map(|file| file.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn a_task_has_one_log_that_ends_with_its_handoff() {
    let repo = TestRepo::new();
    repo.write(FILE, "### [DEC-007] Queue\n");
    memory(
        &repo,
        "log 'Queued a | b' --confidence 85 --decision 7 --file app/mail.py --agent codex",
    )
    .exits(0);
    memory(&repo, "log Guessed --decision DEC-008").exits(2);
    memory(&repo, "log Tested --confidence certain").exits(0);
    memory(&repo, "handoff --done 'Mail is queued' --next Retries").exits(0);
    insta::assert_snapshot!(repo.read(FIRST), @r"
    # Session Log: SES-2026-01-01-001

    **Date:** 2026-01-01
    **Agent:** codex

    ## Actions

    | Action | Confidence | Decisions | Files |
    | --- | --- | --- | --- |
    | Queued a \| b | 🔵 | [DEC-007] | app/mail.py |
    | Tested | 🟢 |  |  |

    ## Handoff

    - **Done:** Mail is queued
    - **Open:** nothing
    - **Next:** Retries
    ");
    memory(&repo, "log More --session SES-2026-01-01-001").exits(2);
    memory(&repo, "log More --session SES-../../../x").exits(2);
    assert_eq!(memory(&repo, "log More --json").json()["session"], "SES-2026-01-01-002");
    assert_eq!(
        memory(&on(&repo, "2026-01-02"), "log More --json").json()["session"],
        "SES-2026-01-02-001"
    );
}

#[test]
fn agents_at_once_share_no_number_and_lose_no_row() {
    let repo = TestRepo::new();
    repo.commit_all("Begin");
    let checkouts = [repo.clone(), repo.worktree("side")];
    let ids = at_once(|index| {
        memory(&checkouts[index % 2], "start --json").json()["session"].as_str().unwrap().into()
    });
    assert_eq!(ids, (1..=8).map(|number| format!("SES-2026-01-01-00{number}")).collect::<Vec<_>>());
    assert!(memory(&repo, "log Whose").exits(2).stderr.contains("--session"));

    at_once(|index| memory(&repo, &format!("log Row{index} --session host-id")).exits(0).stdout);
    assert_eq!(repo.read("docs/sessions/SES-2026-01-01-009.md").matches("| Row").count(), 8);
}

#[test]
fn hooks_fill_in_files_and_decisions_only_when_turned_on() {
    let repo = TestRepo::new();
    repo.write(FILE, "### [DEC-007] Queue\n**Scope:** app/\n");
    repo.write("app/__init__.py", "new");
    memory(&repo, "init").exits(0);
    repo.record(&["decide", "A secret", "--scope", "app/", "--private"]);
    claude_writes(&repo, "PostToolUse", "app/__init__.py");
    assert_eq!(files(&repo), [".gitkeep"]);

    memory(&repo, "init --session-log").exits(0);
    for path in ["app/__init__.py", "app/__init__.py", "other.py", FIRST] {
        claude_writes(&repo, "PostToolUse", path);
    }
    memory(&repo, "log Explained --session one").exits(0);
    insta::assert_snapshot!(repo.read(FIRST).split_once("--- |\n").unwrap().1, @r"
    | Edited |  | [DEC-007] | `app/__init__.py` |
    | Edited |  |  | other.py |
    | Explained |  |  |  |
    ");
}

#[test]
fn prune_removes_only_what_is_old_and_merged_as_it_stands() {
    let repo = TestRepo::new();
    for session in ["a", "b"] {
        memory(&repo, &format!("log Did-{session} --file {session}.py --session {session}"))
            .exits(0);
    }
    repo.write("docs/sessions/SES-2026-01-01-003.md", b"Caf\xe9\n");
    repo.write("docs/sessions/notes.md", "Ours\n");
    let later = on(&repo, "2026-01-09");
    assert_eq!(memory(&later, "prune --json").json()["kept"].as_array().unwrap().len(), 3);

    memory(&repo, "recap").exits(0);
    assert!(repo.read(RECAP).contains("- **Files:** a.py, b.py"));
    memory(&repo, "log Late --session b").exits(0);
    memory(&on(&repo, "2026-01-08"), "prune").exits(0);
    memory(&later, "prune --dry-run").exits(0);
    assert_eq!(files(&repo).len(), 5);
    assert_eq!(memory(&later, "prune --json").json()["removed"], serde_json::json!([FIRST]));
    assert_eq!(
        memory(&on(&repo, "2026-06-01"), "prune --json").json()["removed"],
        serde_json::json!([])
    );
    assert_eq!(files(&repo).len(), 4);
}

#[test]
fn rebuilding_gives_the_same_bytes_and_keeps_pruned_inputs_and_own_notes() {
    let repo = TestRepo::new();
    repo.write(FIRST, "# First\r\n<!-- end SES-2026-01-01-001 -->\r\n```\r\nTail\r\n");
    repo.write(RECAP, "A note by hand\n");
    memory(&repo, "rollup").exits(0);
    let before = [RECAP, ROLLUP].map(|file| repo.read(file));
    memory(&on(&repo, "2026-01-31"), "prune").exits(0);
    memory(&repo, "rollup 2026-01").exits(0);
    assert_eq!([RECAP, ROLLUP].map(|file| repo.read(file)), before);
    assert_eq!(memory(&repo, "start --json").json()["session"], "SES-2026-01-01-002");

    let much_later = on(&repo, "2026-02-01");
    memory(&much_later, "prune").exits(0);
    assert_eq!(files(&repo), ["SES-2026-01-01-002.md", "SES-2026-01-rollup.md"]);
    memory(&much_later, "rollup").exits(0);
    memory(&much_later, "prune").exits(0);
    assert_eq!(files(&repo), ["SES-2026-01-rollup.md"]);
    for kept in ["A note by hand", "Tail", "Session Log: SES-2026-01-01-002"] {
        assert_eq!(repo.read(ROLLUP).matches(kept).count(), 1, "{kept}");
    }
}

#[test]
fn a_log_from_another_clone_does_not_displace_a_pruned_one_with_its_number() {
    let repo = TestRepo::new();
    memory(&repo, "log Ours").exits(0);
    let theirs = repo.read(FIRST).replace("Ours", "Theirs");
    let later = on(&repo, "2026-03-01");
    for _ in 0..2 {
        memory(&later, "rollup").exits(0);
        memory(&later, "prune").exits(0);
        assert_eq!(files(&repo), ["SES-2026-01-rollup.md"]);
        repo.write(FIRST, &theirs);
    }
    let rollup = repo.read(ROLLUP);
    assert_eq!(["| Ours |", "| Theirs |"].map(|row| rollup.matches(row).count()), [1, 1]);
}
