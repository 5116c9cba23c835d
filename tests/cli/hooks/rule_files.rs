//! AGENTS.md and its like, in a repository that has had `forewarn install` and nothing else.

use std::fmt::Write;

use serde_json::json;

use super::agent::*;
use crate::support::{TestRepo, assert_says, paths_in};

const API: &str = "api/users.ts";
const RULES: &str = "# API\n\n- Return errors as JSON.\n- Paginate with offsets.\n";

fn team(files: &[(&str, &str)]) -> TestRepo {
    let repo = TestRepo::new();
    for (path, text) in [(API, "code\n"), ("web/page.ts", "code\n")].iter().chain(files) {
        repo.write(path, text);
    }
    repo.forewarn(["install", "claude-code"]).exits(0);
    repo.commit_all("Start");
    repo
}

fn reword(repo: &TestRepo, path: &str, from: &str, to: &str) {
    repo.commit(path, &repo.read(path).replace(from, to));
}

/// What Codex hears when it runs `command` in `folder`, in a session of its own.
fn codex_hears(repo: &TestRepo, folder: &str, command: &str) -> String {
    let payload = json!({
        "session_id": fastrand::u64(..).to_string(), "cwd": repo.root.join(folder),
        "hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": command},
    });
    let reply = repo
        .in_folder(folder)
        .run("forewarn-codex", [""; 0], payload.to_string().as_bytes())
        .exits(0)
        .stdout;
    assert!(!reply.contains("deny"), "{reply}");
    reply
}

#[test]
fn a_session_starts_with_what_its_branch_has_missed() {
    let main = team(&[("api/CLAUDE.md", RULES), ("api/GEMINI.md", RULES)]);
    let side = main.worktree("side");
    reword(&side, "api/CLAUDE.md", "JSON", "our own format");
    for file in ["api/CLAUDE.md", "api/GEMINI.md"] {
        reword(&main, file, "offsets", "cursors");
    }
    let agent = Agent::new(&side);
    let notice = agent.starts("startup").informs("api/CLAUDE.md and api/GEMINI.md");
    assert_says(
        &notice,
        &["removed: \"- Paginate with offsets.", "added:   \"- Paginate with cursors."],
    );
    assert!(!notice.contains("our own format") && notice.matches("cursors").count() == 1);
    let command = notice.split('`').find(|part| part.starts_with("git diff")).unwrap();
    assert_says(&side.in_folder("web").run("sh", ["-c", command], b"").stdout, &["+- Paginate"]);
    assert!(!agent.edits(API).text().unwrap_or_default().contains("cursors"));
    side.forewarn(["stale"]).exits(0);
    assert_says(&side.forewarn(["governing", API]).exits(0).stderr, &[command]);
}

#[test]
fn a_rule_that_the_default_branch_has_removed_is_not_given_as_one() {
    let main = team(&[("api/AGENTS.md", RULES), ("web/AGENTS.md", "Use tabs.\n")]);
    let side = main.worktree("side");
    reword(&main, "api/AGENTS.md", "offsets", "cursors");
    main.git(["rm", "--quiet", "web/AGENTS.md"]);
    main.commit_all("Drop a rule");
    let heard = codex_hears(&side, "", "cat api/users.ts web/page.ts");
    assert_says(&heard, &["> - Return errors as JSON.", "Paginate with cursors."]);
    assert!(
        !heard.contains("> - Paginate with offsets") && !heard.contains("> Use tabs"),
        "{heard}"
    );
}

#[test]
fn a_change_in_mid_session_holds_the_first_write_in_its_scope_once() {
    let origin = team(&[("api/CLAUDE.md", RULES)]);
    let clone = origin.cloned("clone", &[]);
    let mut agent = Agent::new(&clone);
    agent.starts("startup").informs("forewarn");
    reword(&origin, "api/CLAUDE.md", "offsets", "cursors");
    clone.git(["pull", "--quiet"]);
    agent.edits("web/page.ts").is_silent();
    agent.edits(API).interrupts("cursors");
    agent.edits("api/new.ts").interrupts("cursors");
    agent.thinks();
    agent.edits(API).is_silent();

    // The next is told against what the agent knows, even where it restores the first text.
    reword(&origin, "api/CLAUDE.md", "cursors", "offsets");
    let notice = Agent::new(&clone.with_var("FOREWARN_FETCH", "1")).edits("api/third.ts");
    notice.interrupts("removed: \"- Paginate with cursors.");
    agent.stops().is_silent();
}

#[test]
fn a_shallow_clone_of_a_branch_hears_of_a_change_too() {
    // The first fetch brings 20 commits, and the second 160.
    for (before, after) in [(0, 0), (25, 0), (140, 25)] {
        let origin = team(&[("CLAUDE.md", RULES)]);
        let pad = |count| {
            for _ in 0..count {
                origin.git(["commit", "--quiet", "--allow-empty", "--message=Pad"]);
            }
        };
        pad(before);
        reword(&origin.worktree("side"), "CLAUDE.md", "JSON", "our own format");
        reword(&origin, "CLAUDE.md", "offsets", "cursors");
        pad(after);
        let clone = origin.cloned("clone", &["--depth=1", "--branch=side"]);
        let notice =
            Agent::new(&clone.with_var("FOREWARN_FETCH", "1")).edits(API).interrupts("cursors");
        assert!(!notice.contains("our own format"), "{notice}");
    }
}

#[test]
fn whitespace_our_blocks_moves_and_the_branchs_own_edits_are_no_news() {
    let main = team(&[("CLAUDE.md", RULES), ("api/CLAUDE.md", "One rule.\n")]);
    let side = main.worktree("side");
    let agent = Agent::new(&side);
    agent.starts("startup").informs("forewarn");
    reword(&main, "CLAUDE.md", "- Return errors as", "\n  - Return  errors\r\n  as");
    reword(&main, "AGENTS.md", "Before you edit", "Ere you edit");
    main.git(["mv", "api/CLAUDE.md", "api/AGENTS.md"]);
    main.commit_all("Move");
    agent.edits(API).is_silent();
    reword(&side, "CLAUDE.md", "offsets", "cursors");
    agent.edits(API).is_silent();
    reword(&main, "CLAUDE.md", "offsets", "cursors");
    agent.edits(API).is_silent();

    let on_main = Agent::new(&main).with("session_id", "two");
    on_main.writes("CLAUDE.md", "A rule of the agent's.\n").is_silent();
    main.commit_all("Rewrite");
    on_main.edits("web/page.ts").is_silent();
}

#[test]
fn a_long_change_is_cut_on_both_sides() {
    let lines = |word| {
        (0..300).fold(String::new(), |mut text, number| {
            writeln!(text, "- {word} rule {number}").unwrap();
            text
        })
    };
    let main = team(&[("CLAUDE.md", &lines("Old"))]);
    let side = main.worktree("side");
    main.commit("CLAUDE.md", &lines("New"));
    let notice = Agent::new(&side).edits(API).interrupts("Not shown: 584 more lines");
    assert_says(&notice, &["Old rule 7", "New rule 7"]);
    assert!(notice.len() < 1_000, "{notice}");
}

#[test]
fn a_host_is_given_the_rules_that_it_does_not_load() {
    let cursor = "---\nglobs: api/**/*.ts\nalwaysApply: false\n---\nName routes in the plural.\n";
    let repo = team(&[
        ("AGENTS.md", "Run the tests.\n"),
        ("CLAUDE.md", "@AGENTS.md\n"),
        ("api/AGENTS.md", RULES),
        ("api/CLAUDE.md", &format!("{RULES}- Log every request.\n")),
        (".cursor/rules/api.mdc", cursor),
    ]);
    let heard = codex_hears(&repo, "", "echo x > api/v2/new.ts");
    assert_says(&heard, &["offsets", "Log every request", "in the plural"]);
    assert!(!heard.contains("Run the tests") && heard.matches("offsets").count() == 1, "{heard}");
    assert!(!codex_hears(&repo, "api", "cat users.ts").contains("offsets"));
    assert_eq!(codex_hears(&repo, "", "cat web/page.ts"), "");

    let mut claude = Agent::new(&repo);
    let heard = claude.reads(API).informs("in the plural");
    assert!(!heard.contains("offsets") && !heard.contains("Run the tests"), "{heard}");
    claude.thinks();
    claude.runs("echo x >> api/users.ts").is_silent();
    // It loads nothing for a command that writes.
    let other = |session: &str| claude.clone().with("session_id", session);
    other("two").runs("echo x >> api/users.ts").informs("Log every request");
    other("three").runs("echo api/made.ts | xargs touch").informs("Log every request");
}

#[test]
fn an_unreadable_rule_file_is_reported_once_and_the_rest_still_apply() {
    let repo = team(&[("api/GEMINI.md", RULES), (".cursor/rules/a.mdc", "---\nglobs: a\n")]);
    let agent = Agent::new(&repo);
    assert_says(&agent.edits(API).informs("offsets"), &[".cursor/rules/a.mdc: no `---` closes"]);
    agent.edits("web/page.ts").is_silent();
    assert_says(&repo.forewarn(["sources"]).exits(0).stdout, &["rule-files", "a.mdc: no `---`"]);
    assert_says(&repo.forewarn(["doctor"]).stdout, &["hooks read 1 rule file", "a.mdc: no `---`"]);
}

#[test]
fn commands_show_rule_files_unless_the_settings_turn_them_off() {
    let repo = team(&[("api/GEMINI.md", RULES)]);
    let governing =
        |path| paths_in(&repo.forewarn(["governing", path, "--json"]).json()["rule_files"]);
    assert_eq!([API, "api", ".", "web"].map(|path| governing(path).len()), [1, 1, 1, 0]);
    insta::assert_snapshot!(repo.forewarn(["governing", API]), @r"
    api/GEMINI.md  rule file, for api/
    [exit 0]
    ");
    repo.write(".trailstone/forewarn.yml", "rule_files: false\n");
    assert_eq!(governing(API), [""; 0]);
    Agent::new(&repo).edits(API).is_silent();
}
