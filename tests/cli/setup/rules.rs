//! The marked blocks in `AGENTS.md` and its like.

use std::path::Path;

use super::{installs_and_comes_back, link, project};
use crate::support::TestRepo;

fn blocks(repo: &TestRepo, path: &str) -> Vec<String> {
    let text = repo.read(path);
    let names =
        text.lines().filter_map(|line| line.strip_prefix("<!-- forewarn:")?.strip_suffix(" -->"));
    names.map(str::to_owned).collect()
}

#[test]
fn an_old_block_is_brought_up_to_date_where_it_stands() {
    let repo = project();
    repo.write(
        "AGENTS.md",
        "# Top\n\n<!-- forewarn:rules -->\nOld.\n<!-- /forewarn:rules -->\n\n# End\n",
    );
    repo.forewarn(["install", "codex"]).exits(0);
    let text = repo.read("AGENTS.md");
    assert!(text.starts_with("# Top\n\n<!-- forewarn:rules -->\n\n## Decisions\n"), "{text}");
    assert!(text.ends_with("<!-- /forewarn:rules -->\n\n# End\n") && !text.contains("Old."));
    repo.forewarn(["uninstall"]).exits(0);
    assert_eq!(repo.read("AGENTS.md"), "# Top\n\n# End\n");
}

#[test]
fn a_formatted_block_is_left_alone_and_a_reworded_one_is_not() {
    let repo = project();
    repo.forewarn(["install", "codex"]).exits(0);
    let written = repo.read("AGENTS.md");
    let formatted = written.replace("\n  ", " ").replace("\n- ", "\n*   ");
    assert_ne!(formatted, written);
    for (text, expected) in
        [(&formatted, &formatted), (&written.replace("--why", "-why"), &written)]
    {
        repo.write("AGENTS.md", text);
        repo.forewarn(["install", "codex"]).exits(0);
        assert_eq!(&repo.read("AGENTS.md"), expected);
    }
}

#[test]
fn markers_in_an_example_are_the_users_text() {
    let repo = project();
    let example =
        "# Top\n\n```md\n<!-- forewarn:rules -->\nMine, é.\n<!-- /forewarn:rules -->\n```\n";
    for text in [example, "# A fence that is never closed\n\n```\n"] {
        repo.write("AGENTS.md", text);
        installs_and_comes_back(&repo, &["codex"], || {
            repo.forewarn(["install", "codex"]).exits(0);
            let installed = repo.read("AGENTS.md");
            assert!(installed.starts_with(text), "{installed}");
            assert_eq!(installed.matches("## Decisions").count(), 1);
        });
    }
}

#[test]
fn no_rules_leaves_the_file_alone() {
    let repo = project();
    installs_and_comes_back(&repo, &["codex", "--no-rules"], || {
        assert!(!repo.root.join("AGENTS.md").exists());
    });
}

#[test]
fn a_block_without_its_end_does_not_swallow_the_users_text() {
    let repo = project();
    let text = "# Top\n<!-- forewarn:rules -->\n# Mine\n";
    repo.write("AGENTS.md", text);
    for command in ["install", "uninstall"] {
        assert!(repo.forewarn([command, "codex"]).exits(2).stderr.contains("line 2 opens a block"));
        assert_eq!(repo.read("AGENTS.md"), text);
    }
}

#[test]
fn instructions_come_and_go_with_their_sources() {
    let repo = project();
    repo.forewarn(["install", "codex"]).exits(0);
    assert_eq!(blocks(&repo, "AGENTS.md"), ["rules"]);

    repo.commit_saying("a.txt", "a", "Pick a\n\nDecision: use-a\nDecision-Why: it is short");
    repo.forewarn(["memory", "init"]).exits(0);
    repo.forewarn(["journal", "init"]).exits(0);
    let settings = ".trailstone/forewarn.yml";
    repo.write(settings, "sources: [drift, trailers]\n");
    repo.forewarn(["install", "codex"]).exits(0);
    assert_eq!(
        blocks(&repo, "AGENTS.md"),
        ["rules", "trailers", "decision-memory", "drift", "trail-log"]
    );

    repo.write(settings, "sources: [trailers]\n");
    repo.forewarn(["install", "codex"]).exits(0);
    assert_eq!(blocks(&repo, "AGENTS.md"), ["rules", "trailers", "decision-memory", "trail-log"]);
}

#[test]
fn a_host_that_reads_its_own_file_gets_the_instructions_there_once() {
    let repo = project();
    repo.write(".trailstone/forewarn.yml", "sources: [drift]\n");
    repo.write("CLAUDE.md", "# Mine\n");
    repo.write("GEMINI.md", "@AGENTS.md\n");
    installs_and_comes_back(&repo, &["claude-code", "gemini"], || {
        assert_eq!(blocks(&repo, "CLAUDE.md"), ["drift"]);
        assert_eq!(repo.read("GEMINI.md"), "@AGENTS.md\n");
    });

    std::fs::remove_file(repo.root.join("GEMINI.md")).unwrap();
    link(Path::new("CLAUDE.md"), &repo.root.join("AGENTS.md"));
    installs_and_comes_back(&repo, &["claude-code"], || {
        assert_eq!(blocks(&repo, "CLAUDE.md"), ["rules", "drift"]);
    });
}

#[test]
fn gemini_gets_a_file_of_its_own_for_the_conventions() {
    let repo = project();
    repo.write(".trailstone/forewarn.yml", "sources: [drift]\n");
    installs_and_comes_back(&repo, &["claude-code", "gemini"], || {
        assert_eq!(blocks(&repo, "GEMINI.md"), ["drift"]);
        assert!(!repo.root.join("CLAUDE.md").exists());
    });
}

#[test]
fn an_agent_is_told_one_way_to_record_a_decision() {
    const WAYS: [&str; 5] =
        ["forewarn decide", "trail commit", "memory propose", "drift add", "journal new"];
    let told = |repo: &TestRepo, sources: &str| {
        repo.write(".trailstone/forewarn.yml", format!("sources: [{sources}]\n"));
        repo.forewarn(["install", "codex"]).exits(0);
        let text = repo.read("AGENTS.md");
        assert!(
            !text.contains("forewarn stale") && text.split_whitespace().count() < 750,
            "{text}"
        );
        WAYS.into_iter().filter(|way| text.contains(way)).collect::<Vec<_>>()
    };
    let repo = project();
    assert_eq!(told(&repo, ""), ["forewarn decide"]);
    assert!(told(&repo, "adr").is_empty() && repo.read("AGENTS.md").contains("a new ADR"));
    assert_eq!(told(&repo, "drift"), ["drift add"]);
    assert_eq!(told(&repo, "trail-log, drift"), ["journal new"]);
    repo.decide("Use a", "src/");
    assert_eq!(told(&repo, "trail-log, drift"), ["forewarn decide"]);
    assert_eq!(told(&repo, "drift, trail-log, decision-memory, trailers"), ["memory propose"]);
    assert_eq!(told(&repo, "trailers, decision-memory"), ["trail commit"]);
}

#[test]
fn install_alone_makes_the_hooks_tell_of_trailers() {
    for repo in [super::without_hosts(), project()] {
        repo.commit_saying("src/a.rs", "a", "Keep cents\n\nDecision: cents\nScope: src/");
        let planned = repo.forewarn(["install", "claude-code", "--dry-run"]).exits(0).stdout;
        assert!(planned.contains("forewarn.yml") && repo.git(["status", "--porcelain"]).is_empty());
        repo.forewarn(["install", "claude-code"]).exits(0);
        assert!(
            crate::adr::claude_writes(&repo, "PreToolUse", "src/a.rs")
                .to_string()
                .contains("Keep cents")
        );
        assert!(repo.forewarn(["install", "claude-code"]).stdout.contains("Nothing to change"));
    }
}
